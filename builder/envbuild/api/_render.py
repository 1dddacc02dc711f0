from collections.abc import Sequence

from envbuild.api._batch import Batch, RecipeName
from envbuild.datafiles import Data
from envbuild.errors import shown
from envbuild.plan.assemble import architectures, read_recipe
from envbuild.progress import warn
from envbuild.project.lock_file import notice_additions
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from envbuild.render.rendering import present_text


class Rendered(Data, omit_defaults=False):
    recipe: str
    arch: str
    dockerfile: str
    changed: bool  # with `check`: it is stale
    unlocked: tuple[str, ...]


def render(
    workspace: Workspace,
    recipes: Sequence[RecipeName] = (),
    *,
    everything: bool = False,
    check: bool = False,
    force: bool = False,
) -> Batch[Rendered]:
    """Validate recipes and write `images/NAME/`. With none named, all of the project's."""
    paths = [workspace.find(recipe) for recipe in recipes] if recipes and not everything else workspace.all_recipes()
    batch: Batch[Rendered] = Batch(len(paths))
    for path in paths:
        with batch.attempt(path.stem):
            file = read_recipe(path, workspace.project)
            units = [BuildUnit(workspace, file, arch) for arch in architectures(file)]
            for warning in dict.fromkeys(warning for unit in units for warning in unit.plan.warnings):
                warn(warning)
            for unit in units:
                notice_additions(unit)
                changed = present_text(unit.dockerfile) != unit.text if check else unit.render(force)
                arch, path_text, unlocked = unit.plan.arch, shown(unit.dockerfile), tuple(unit.unlocked)
                batch.results.append(
                    Rendered(recipe=file.name, arch=arch, dockerfile=path_text, changed=changed, unlocked=unlocked)
                )
    if not check:
        workspace.remember("render", [(path, "", False) for path in paths])
    return batch
