"""Which recipes, or which image, a command means."""

from collections.abc import Sequence
from pathlib import Path

from envbuild.engines.model import Image
from envbuild.errors import InputError, shown
from envbuild.messages import msg
from envbuild.progress import say
from envbuild.project.workspace import Selection, Workspace
from envbuild.recipe.find import find_recipe, require_buildable
from envbuild.text import listing


def select(
    workspace: Workspace,
    recipes: Sequence[Path | str],
    everything: bool,
    after: str,
    arch: str = "",
    twin: bool = False,
) -> list[Selection]:
    """Return the recipes named, or those of the last `after` command, or all of the project's."""
    if recipes and not everything:
        return [(workspace.find(recipe), arch, twin) for recipe in recipes]
    if not everything and (last := workspace.recall(after)):
        say(msg("From the last {0}: {1}", after, listing(path.stem for path, _, _ in last)))
        chosen = ((path, arch or ("" if twin else was), twin or was_twin) for path, was, was_twin in last)
        return list(dict.fromkeys(chosen))
    paths = workspace.all_recipes()
    say(msg("Every recipe in {0}: {1}", shown(workspace.project / "recipes"), ", ".join(path.stem for path in paths)))
    return [(path, arch, twin) for path in paths]


def recipe_or_image(workspace: Workspace, name: Path | str, to_extend: bool = False) -> Path | Image:
    """Find a recipe's file; or, where there is none of that name, a local image."""
    try:
        path = find_recipe(str(name), workspace.project)
    except InputError as error:
        engine = None if str(name).startswith("-") else workspace.engine_at_hand()
        if image := engine and engine.image(str(name)):
            return image
        what = msg("{0}, nor is there a local image of that name", error.what)
        raise InputError(error.code, what, error.fix, subject=str(name)) from None
    return path if to_extend else require_buildable(path)
