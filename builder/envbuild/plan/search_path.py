"""A step that puts folders on Python's search path, whatever a job does to PYTHONPATH."""

from collections.abc import Sequence

from envbuild.catalog.contribution import FRAMEWORK, ShellStep
from envbuild.messages import Message
from envbuild.quoting import shell_words

_SITE_PACKAGES = "import site; print(site.getsitepackages()[0])"


def search_path_step(name: str, title: Message, python: str, lines: Sequence[str]) -> ShellStep:
    """Make a step that writes a .pth file. Each line is a folder, or an `import` to run as Python starts."""
    site = shell_words(python, "-B", "-c", _SITE_PACKAGES)
    commands = (
        f'site="$({site})"',
        'mkdir -p "$site"',
        shell_words("printf", r"%s\n", *lines) + f' > "$site/envbuild-{name}.pth"',
    )
    return ShellStep(name=name, title=title, commands=commands, after=FRAMEWORK)
