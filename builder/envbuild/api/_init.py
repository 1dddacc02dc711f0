from collections.abc import Sequence
from pathlib import Path

from envbuild.api._batch import RecipeName
from envbuild.datafiles import Data
from envbuild.errors import InputError, Problem, shown
from envbuild.importing.new_recipe import write_recipe
from envbuild.messages import Message, msg
from envbuild.plan.assemble import read_recipe
from envbuild.project.workspace import Workspace
from envbuild.recipe.find import SUFFIXES, recipes_in


class Started(Data, omit_defaults=False):
    recipe: str
    path: str
    notes: tuple[Message, ...]  # what could not be carried over, and what this machine lacks for it
    problems: tuple[Problem, ...]  # what `render` would refuse in the recipe as it was written


def init(workspace: Workspace, name: str, sources: Sequence[RecipeName] = ()) -> Started:
    """Write `recipes/NAME.yaml`: blank, or from one or more recipes, dependency files, folders and images."""
    folder = workspace.project / "recipes"
    stem = Path(name).stem if name.lower().endswith(SUFFIXES) else name
    if not stem or stem.startswith((".", "-")) or "/" in name or "\\" in name:
        fix = msg("use a plain name such as my-model; it goes in recipes/")
        raise InputError("bad-name", msg("`{0}` cannot name a recipe", name), fix)
    if existing := recipes_in(folder).get(stem):
        fix = msg("choose another name, or edit that file")
        raise InputError("file-exists", msg("{0} already exists", shown(existing)), fix)
    path = folder / f"{stem}.yaml"
    notes, problems = write_recipe(workspace, path, list(filter(None, sources)))
    if not (problems or read_recipe(path, workspace.project).common.base.image):
        notes += _debian_notes(workspace)
    return Started(recipe=stem, path=shown(path), notes=tuple(notes), problems=tuple(problems))


def _debian_notes(workspace: Workspace) -> list[Message]:
    from envbuild.fetch.clients import apt_archive
    from envbuild.fetch.sources import NoAddress

    return [] if "debian" in workspace.settings.mirrors or apt_archive("debian") else [NoAddress("debian").message]
