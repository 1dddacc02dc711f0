"""Digests of what the user wrote, apart from what envbuild adds. They tell an edit from an upgrade."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from envbuild.catalog.contribution import Package
from envbuild.files import digest_of
from envbuild.recipe.load import RecipeFile
from envbuild.recipe.model import PipStep, Recipe
from envbuild.secrets import identity_of

RECIPE_KEY, FILE = "recipe:", "file:"  # how the digests' names start
_ADDRESS = re.compile(r"""://[^\s"']+""")
_NOT_IN_THE_IMAGE = ("schema", "smoke")
# `files` and the commands of `run` make no request of a resolver.
_NOT_RESOLVED = (
    *("description", "env", "labels", "user", "workdir", "entrypoint", "cmd", "expose", "healthcheck", "service"),
    *("network", "secrets", "not_secret", "arch", "replace", "files", "run"),
)


def own_digests(file: RecipeFile, arch: str, requirements: Iterable[Path], project: Path | None) -> dict[str, str]:
    """Of each key of the recipe, each requirements file and each of the project's tables. The same on any machine."""
    values = {key: value for key, value in file.own_values(arch).items() if key not in _NOT_IN_THE_IMAGE}
    texts = {RECIPE_KEY + key: json.dumps(value) for key, value in values.items()}
    for path in requirements:
        texts[file_key(path, file.path)] = path.read_text("latin-1")
    for path in project.glob("compat/*.yaml") if project else ():
        texts[f"{FILE}compat/{path.name}"] = path.read_text("latin-1")
    return {
        name: digest_of(_ADDRESS.sub(lambda found: identity_of(found[0]), text))[:16] for name, text in texts.items()
    }


def file_key(path: Path, recipe: Path) -> str:
    return FILE + Path(os.path.relpath(path, recipe.parent)).as_posix()


def software_hash(recipe: Recipe) -> str:
    stack = recipe.stack
    return digest_of(
        [stack.name, stack.version, stack.chip, stack.origin, recipe.framework, recipe.python, recipe.as_of]
    )[:16]


def request_hash(
    own: Mapping[str, str], recipe: Recipe, packages: Iterable[Package], real_versions: Mapping[str, str]
) -> str:
    resolved = {name: digest for name, digest in own.items() if name.removeprefix(RECIPE_KEY) not in _NOT_RESOLVED}
    pip_steps = [(place, step.pip) for place, step in enumerate(recipe.run) if isinstance(step, PipStep)]
    projects = [package.declaration for package in packages if package.declaration]
    return digest_of([resolved, software_hash(recipe), pip_steps, projects, dict(real_versions)])[:16]
