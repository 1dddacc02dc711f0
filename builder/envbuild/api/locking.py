from collections.abc import Sequence

from envbuild.api.batch import Batch, RecipeName
from envbuild.build.job import Job, select
from envbuild.build.locking import incomplete, lock_job
from envbuild.datafiles import Data
from envbuild.errors import InputError, shown, suggestion
from envbuild.lock.changes import Change
from envbuild.lock.resolve import Update
from envbuild.planner.assemble import architectures
from envbuild.recipe.load import RecipeFile
from envbuild.workspace import Workspace


class Locked(Data, omit_defaults=False):
    recipe: str
    platform: str
    lock: str
    changes: tuple[Change, ...]
    unlocked: tuple[str, ...]


def lock(
    workspace: Workspace,
    recipes: Sequence[RecipeName] = (),
    *,
    everything: bool = False,
    arch: str = "",
    twin: bool = False,
    update: Sequence[str] | None = None,
) -> Batch[Locked]:
    """Pin what is not pinned yet, for every architecture, and render again.

    `update` names pins to give up; an empty list gives up all. What cannot be resolved stays absent: see `errors`.
    """
    selections = select(workspace, recipes, everything, "render", arch, twin)
    batch: Batch[Locked] = Batch(len(selections))
    jobs: list[Job] = []
    for path, chosen, _ in selections:
        with batch.attempt(path.stem):
            file = RecipeFile(path, workspace.project)
            jobs += [Job(workspace, file, each, twin) for each in ([chosen] if chosen or twin else architectures(file))]
    pinned = [entry for job in jobs for section in job.locked(job.file.path).values() for entry in section.entries]
    for name in update or ():
        if not any(map(Update(names=[name]).covers, pinned)):
            raise InputError(
                f"nothing named `{name}` is locked", suggestion(name, sorted({entry.name for entry in pinned}))
            )
    for job in jobs:
        with batch.attempt(job.plan.name):
            changes, failures = lock_job(job, Update(everything=update is not None and not update, names=update or ()))
            job.render()
            where, unlocked = shown(job.lock_path), tuple(job.unlocked)
            batch.results.append(
                Locked(
                    recipe=job.plan.name,
                    platform=job.plan.platform,
                    lock=where,
                    changes=tuple(changes),
                    unlocked=unlocked,
                )
            )
            batch.errors += [(job.plan.name, incomplete(job, failures))] if failures else []
    return batch
