"""What a project's Python code imports and calls, by file and line. Nothing is run, and old code need not parse."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from envbuild.errors import Position
from envbuild.recipe.text import Text

MAX_FILES = 5000
MAX_BYTES = 1_000_000  # of each file; a longer one is data
_SKIPPED = re.compile(r"\..*|__pycache__|site-packages|node_modules|build|dist|docs?|tests?|third_party|venv")
_COMMENT_OR_STRING = re.compile(
    r"""(?P<prose>\#.*|"{3}(?s:.*?)(?:"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z))|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
)
_IMPORT = re.compile(r"(?m)^([ \t]*)(?:from[ \t]+(\w[\w.]*)[ \t]+)?import\b[ \t]*(\([\w\s,]*|(?:[\w.,* \t]|\\\n)+)")


class Import(NamedTuple):
    name: str  # dotted; `from a import b` gives a.b
    where: Position
    is_indented: bool  # and so often optional

    @property
    def module(self) -> str:
        return self.name.partition(".")[0]


class PythonSource:
    """The code below some folders, less tests, documentation and environments."""

    def __init__(self, *folders: Path) -> None:
        self.folders = folders

    @cached_property
    def files(self) -> dict[Path, str]:
        """Each file's code. Comments and triple-quoted strings are blank, and lines keep their numbers."""
        found = {}
        for path in islice((path for folder in self.folders for path in _python_files(folder)), MAX_FILES):
            with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as stream:
                found[path] = _COMMENT_OR_STRING.sub(_without_prose, stream.read(MAX_BYTES))
        return found

    def search(self, pattern: str) -> Iterator[Text]:
        """Yield each piece of code that matches."""
        return (Text(match[0], where) for match, where in self._matches(re.compile(pattern)))

    @cached_property
    def imports(self) -> list[Import]:
        """What it imports from other packages: neither its own modules nor the standard library's."""
        found = []
        for match, where in self._matches(_IMPORT):
            for name in re.findall(r"(?:^|,)[\s(\\]*(\w[\w.]*|\*)", match[3]):
                found.append(Import(f"{match[2]}.{name}" if match[2] else name, where, bool(match[1])))
        return [entry for entry in found if entry.module not in sys.stdlib_module_names and not self._is_own(entry)]

    def _matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], Position]]:
        for path, code in self.files.items():
            line, counted = 1, 0
            for match in pattern.finditer(code):
                line, counted = line + code.count("\n", counted, match.start()), match.start()
                yield match, Position(path, line)

    @cached_property
    def _script_folders(self) -> set[Path]:
        """The folders that Python may be started in: those that are no package, and those with a script."""
        folders = {folder for path in self.files for folder in path.parents if self._holds(folder)}
        plain = {folder for folder in folders if folder / "__init__.py" not in self.files}
        return plain | {path.parent for path, code in self.files.items() if "__main__" in code}

    def _holds(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self.folders))

    def _is_own(self, entry: Import) -> bool:
        """Whether Python finds it from a script beside or above the file, from the root, or in src/."""
        file, (module, inner, *_) = entry.where.file, (*entry.name.split("."), "")
        roots = {*self._script_folders.intersection(file.parents), *self.folders}
        for root in (*roots, *(folder / "src" for folder in self.folders)):
            start = os.path.join(root, module)
            # A folder with no __init__.py gives way to an installed package, so it must hold what is imported.
            inside = [f"{start}/{inner}.py", f"{start}/{inner}/"] if inner else []
            paths = [f"{start}.py", f"{start}/__init__.py", *inside]
            if any(path != str(file) and os.path.exists(path) for path in paths):
                return True
        return False


def _without_prose(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n") if match["prose"] else match[0]


def _python_files(folder: Path) -> Iterator[Path]:
    for top, folders, names in os.walk(folder):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in folders
        folders[:] = sorted(name for name in folders if not is_environment and not _SKIPPED.fullmatch(name))
        paths = (Path(top, name) for name in sorted(names) if name.endswith(".py") and name != "setup.py")
        yield from filter(os.path.isfile, paths)
