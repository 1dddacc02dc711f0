from envbuild.api.batch import Batch
from envbuild.build.job import Job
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


def list_recipes(workspace: Workspace) -> Batch[Listed]:
    """The project's recipes, then the shipped ones: a row for each architecture."""
    own = recipes_in(workspace.project / "recipes")
    paths = own | {name: path for name, path in recipes_in(shipped_folder()).items() if name not in own}
    batch: Batch[Listed] = Batch(len(paths))
    for name, path in paths.items():
        with batch.attempt(name):
            file = RecipeFile(path.resolve(), workspace.project)
            batch.results += [_row(Job(workspace, file, arch), name not in own) for arch in architectures(file)]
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
    )
