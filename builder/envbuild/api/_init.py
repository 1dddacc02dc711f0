from collections.abc import Sequence
from pathlib import Path

from envbuild.api._batch import RecipeName
from envbuild.datafiles import Data
from envbuild.errors import InputError, shown
from envbuild.importing.new_recipe import write_recipe
from envbuild.messages import msg
from envbuild.plan.assemble import read_recipe
from envbuild.project.workspace import Workspace
from envbuild.recipe.find import SUFFIXES, recipes_in


class Started(Data, omit_defaults=False):
    recipe: str
    path: str
    notes: tuple[str, ...]  # what could not be carried over, and what this machine lacks for it


def init(workspace: Workspace, name: str, sources: Sequence[RecipeName] = ()) -> Started:
    """Write `recipes/NAME.yaml`: blank, or from one or more recipes, dependency files, folders and images."""
    folder = workspace.project / "recipes"
    stem = Path(name).stem if name.lower().endswith(SUFFIXES) else name
    if not stem or stem.startswith((".", "-")) or "/" in name or "\\" in name:
        raise InputError(
            "TODO",
            msg("`{0}` cannot name a recipe", name),
            msg("use a plain name such as my-model; it goes in recipes/"),
        )
    if stem in recipes_in(folder):
        raise InputError(
            "TODO",
            msg("{0} already exists", shown(recipes_in(folder)[stem])),
            msg("choose another name, or edit that file"),
        )
    notes = write_recipe(workspace, folder / f"{stem}.yaml", list(filter(None, sources)))
    if not read_recipe(folder / f"{stem}.yaml", workspace.project).common.base.image:
        notes += _debian_notes(workspace)
    return Started(recipe=stem, path=shown(folder / f"{stem}.yaml"), notes=tuple(notes))


def _debian_notes(workspace: Workspace) -> list[str]:
    from envbuild.fetch.clients import apt_archive
    from envbuild.fetch.sources import NoAddress

    return [] if "debian" in workspace.settings.mirrors or apt_archive("debian") else [str(NoAddress("debian"))]
