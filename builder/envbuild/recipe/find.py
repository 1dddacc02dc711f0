"""Finding recipes: by path, by name in the project, or among those shipped."""

import os
from pathlib import Path

from envbuild.errors import InputError, suggestion
from envbuild.messages import msg

SUFFIXES = (".yaml", ".yml")


def shipped_folder() -> Path:
    package = Path(__file__).parents[1]
    in_wheel = package / "shipped"
    return in_wheel if in_wheel.is_dir() else package.parents[1] / "recipes"


def recipes_in(folder: Path) -> dict[str, Path]:
    paths = sorted(folder.iterdir(), reverse=True) if folder.is_dir() else []
    found = {path.stem: path for path in paths if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")}
    return dict(sorted(found.items()))


def is_only_extended(path: Path) -> bool:
    """Whether a recipe is only a part of others, with no lock or image of its own."""
    return path.name.startswith("_") or path.resolve().name.startswith("_")


def buildable_in(folder: Path) -> dict[str, Path]:
    return {name: path for name, path in recipes_in(folder).items() if not is_only_extended(path)}


def require_buildable(path: Path) -> Path:
    if is_only_extended(path):
        what = msg("`{0}` can only be extended, since its name starts with `_`", path.stem)
        fix = msg("name a recipe that has it under `extends:`, or rename it without the `_`")
        raise InputError("only-extended", what, fix)
    return path


def find_recipe(argument: str, project: Path, named_in: Path | None = None) -> Path:
    """Find a recipe by path or name. For `extends`, paths start at the recipe `named_in`, which is not a match."""
    here = named_in.parent if named_in else project
    folders = [*([here] if named_in else []), project / "recipes", shipped_folder()]
    if os.path.isfile(here / argument):
        return (here / argument).resolve()
    for path in (folder / f"{argument}{suffix}" for folder in folders for suffix in SUFFIXES):
        if os.path.isfile(path) and path.resolve() != named_in:
            return path.resolve()
    if (suffix := Path(argument).suffix)[1:].isalpha() and suffix not in SUFFIXES:
        raise InputError("file-missing", msg("there is no file {0}", argument), msg("check the path"))
    known = dict.fromkeys(name for folder in folders for name in (recipes_in if named_in else buildable_in)(folder))
    what = msg("there is no recipe or file `{0}`", argument)
    raise InputError("unknown-recipe", what, suggestion(Path(argument).stem, known))
