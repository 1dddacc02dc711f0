from envbuild.api.batch import Batch
from envbuild.build.affected import changed_since, is_affected
from envbuild.build.job import Job
from envbuild.build.obstacles import obstacle
from envbuild.datafiles import Data
from envbuild.errors import shown
from envbuild.planner.assemble import architectures
from envbuild.recipe.catalog import recipes_in, shipped_folder
from envbuild.recipe.load import RecipeFile
from envbuild.workspace import Workspace


class Listed(Data, omit_defaults=False):
    recipe: str
    arch: str
    path: str
    shipped: bool  # and not in this project
    description: str
    stack: str
    framework: str
    target: str
    locked: bool
    obstacle: str  # why an unattended machine cannot build it; empty if it can


def list_recipes(workspace: Workspace, *, since: str = "", shipped: bool = True) -> Batch[Listed]:
    """The project's recipes, then the shipped ones: a row for each architecture.

    With `since`, a git revision: only those of the project's that the changes since then can affect.
    """
    changed = changed_since(workspace.project, since) if since else None
    own = recipes_in(workspace.project / "recipes")
    others = recipes_in(shipped_folder()) if shipped and not since else {}
    paths = own | {name: path for name, path in others.items() if name not in own}
    batch: Batch[Listed] = Batch(len(paths))
    for name, path in paths.items():
        with batch.attempt(name):
            file = RecipeFile(path.resolve(), workspace.project)
            jobs = [Job(workspace, file, arch) for arch in architectures(file)]
            # All of a recipe's architectures or none, since they are published together.
            if changed is None or any(is_affected(job, changed) for job in jobs):
                batch.results += [_row(job, name not in own) for job in jobs]
    return batch


def _row(job: Job, shipped: bool) -> Listed:
    plan, expect = job.plan, job.plan.expect
    return Listed(
        recipe=plan.name,
        arch=plan.arch,
        path=shown(job.file.path),
        shipped=shipped,
        description=" ".join(plan.recipe.description.split()),
        stack=f"{expect.stack} {expect.stack_version}".strip(),
        framework=f"{expect.framework} {expect.framework_version}".strip(),
        target=expect.target,
        locked=not job.unlocked,
        obstacle=obstacle(job),
    )
