from envbuild.api._batch import Batch
from envbuild.plan.assemble import architectures, read_recipe
from envbuild.project.affected import changed_since, is_affected
from envbuild.project.listing import Listed, listed_row
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from envbuild.recipe.find import buildable_in, shipped_folder


def list_recipes(workspace: Workspace, *, since: str = "", shipped: bool = True) -> Batch[Listed]:
    """List the project's recipes, then the shipped ones: a row for each architecture.

    With `since`, a git revision: only those of the project's that the changes since then can affect.
    """
    changed = changed_since(workspace.project, since) if since else None
    own = buildable_in(workspace.project / "recipes")
    others = buildable_in(shipped_folder()) if shipped and not since else {}
    paths = own | {name: path for name, path in others.items() if name not in own}
    batch: Batch[Listed] = Batch(len(paths))
    for name, path in paths.items():
        with batch.attempt(name):
            file = read_recipe(path.resolve(), workspace.project)
            units = [BuildUnit(workspace, file, arch) for arch in architectures(file)]
            # All of a recipe's architectures or none, since they are published together.
            if changed is None or any(is_affected(unit, changed) for unit in units):
                batch.results += [listed_row(unit, name not in own) for unit in units]
    return batch
