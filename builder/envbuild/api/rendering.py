from collections.abc import Sequence

from envbuild.api.batch import Batch, RecipeName
from envbuild.build.job import Job
from envbuild.datafiles import Data
from envbuild.errors import shown
from envbuild.planner.assemble import architectures
from envbuild.progress import warn
from envbuild.recipe.load import RecipeFile
from envbuild.render.rendering import present_text
from envbuild.workspace import Workspace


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
            file = RecipeFile(path, workspace.project)
            jobs = [Job(workspace, file, arch) for arch in architectures(file)]
            for warning in dict.fromkeys(warning for job in jobs for warning in job.plan.warnings):
                warn(warning)
            for job in jobs:
                changed = present_text(job.dockerfile) != job.text if check else job.render(force)
                where = shown(job.dockerfile)
                batch.results.append(
                    Rendered(
                        recipe=file.name,
                        arch=job.plan.arch,
                        dockerfile=where,
                        changed=changed,
                        unlocked=tuple(job.unlocked),
                    )
                )
    if not check:
        workspace.remember("render", [(path, "", False) for path in paths])
    return batch
