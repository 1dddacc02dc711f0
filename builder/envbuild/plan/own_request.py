"""Digests of what the user wrote, apart from what envbuild adds. They tell an edit from an upgrade."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from envbuild.catalog.contribution import Package
from envbuild.files import digest_of, path_of_url
from envbuild.plan.model import RequestHashes
from envbuild.plan.project import ProjectSoftware
from envbuild.recipe.load import RecipeFile
from envbuild.recipe.model import PipStep, Recipe
from envbuild.recipe.projects.model import Project
from envbuild.recipe.text import read_text
from envbuild.secrets import identity_of

RECIPE_KEY, FILE = "recipe:", "file:"  # how the digests' names start
_ADDRESS = re.compile(r"""://[^\s"']+""")
_NOT_ASKED_OF_A_PROJECT = ("file", "folder", "read", "extras", "groups")
_NOT_IN_THE_IMAGE = ("schema", "smoke")
# `files` and the commands of `run` make no request of a resolver.
_NOT_RESOLVED = (
    *("description", "env", "labels", "user", "workdir", "entrypoint", "cmd", "expose", "healthcheck", "service"),
    *("network", "secrets", "not_secret", "arch", "replace", "files", "run"),
)


def request_hashes(
    recipe: Recipe,
    packages: Sequence[Package],
    sources: dict[str, str],
    real_versions: Mapping[str, str],
    followed: ProjectSoftware | None,
) -> RequestHashes:
    stack = recipe.stack
    releases = [stack.name, stack.version, stack.chip, stack.origin, recipe.framework, recipe.python, recipe.as_of]
    software = digest_of([*releases, *([followed.software_key()] if followed else ())])[:16]
    asked: Sequence[object] = packages
    if followed:  # what a Plan takes of the project depends on the choices, and this hash must not
        asked = [project_digest(followed.project), sources.get(f"{RECIPE_KEY}pip"), sources.get(f"{RECIPE_KEY}run")]
    resolved = {name: digest for name, digest in sources.items() if name.removeprefix(RECIPE_KEY) not in _NOT_RESOLVED}
    pip_steps = [(place, step.pip) for place, step in enumerate(recipe.run) if isinstance(step, PipStep)]
    projects = [package.declaration for package in packages if package.declaration]
    return RequestHashes(
        packages=digest_of([asked, recipe.conda, recipe.overrides, stack.name, recipe.as_of])[:16],
        software=software,
        request=digest_of([resolved, software, pip_steps, projects, dict(real_versions)])[:16],
        sources=sources,
    )


def source_digests(file: RecipeFile, arch: str, requirements: Iterable[Path], project: Path | None) -> dict[str, str]:
    """Hash each key of the recipe, each requirements file and each of the project's tables, alike on any machine."""
    values = {key: value for key, value in file.own_values(arch).items() if key not in _NOT_IN_THE_IMAGE}
    texts = {RECIPE_KEY + key: json.dumps(value) for key, value in values.items()}
    for path in requirements:
        texts[file_key(path, file.path)] = read_text(path).encode().decode("latin-1")  # its bytes, were it UTF-8
    for path in project.glob("compat/*.yaml") if project else ():
        texts[f"{FILE}compat/{path.name}"] = path.read_text("latin-1")
    return {
        name: digest_of(_ADDRESS.sub(lambda found: identity_of(found[0]), text))[:16] for name, text in texts.items()
    }


def project_digest(project: Project) -> str:
    """Hash what a project's files say of the selected dependencies, alike in any checkout."""
    said = {key: value for key, value in vars(project).items() if key not in _NOT_ASKED_OF_A_PROJECT}
    text = msgspec.json.encode(said, enc_hook=str).decode()
    text = re.sub(r'file:///[^"#@]*', lambda url: project.portable(path_of_url(url[0])), text)
    return digest_of(_ADDRESS.sub(lambda found: identity_of(found[0]), text))[:16]


def file_key(path: Path, recipe: Path) -> str:
    return FILE + Path(os.path.relpath(path, recipe.parent)).as_posix()
