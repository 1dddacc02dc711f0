import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

from envbuild.api.batch import Batch, RecipeName
from envbuild.build.job import Job, select
from envbuild.build.pipeline import BuildOptions, Built, built_as, complete_context, download, finish, prepare
from envbuild.datafiles import Data
from envbuild.engines.engine import Image
from envbuild.errors import shown
from envbuild.workspace import Selection, Workspace

Prepared = tuple[Job, Image | None]


class Fetched(Data):
    recipe: str
    arch: str
    context: str
    dockerfile: str


def fetch(
    workspace: Workspace,
    recipes: Sequence[RecipeName] = (),
    *,
    everything: bool = False,
    arch: str = "",
    twin: bool = False,
    options: BuildOptions = BuildOptions(),
) -> Batch[Fetched]:
    """Download every input and fill the build context."""
    selections = select(workspace, recipes, everything, "render", arch, twin)
    batch: Batch[Fetched] = Batch(len(selections))
    for selection in selections:
        with batch.attempt(selection[0].stem):
            job = Job(workspace, *selection)
            download(job, options.locked)
            with complete_context(job, options):
                folder, file = shown(job.context), shown(job.dockerfile)
                batch.results.append(Fetched(recipe=job.plan.name, arch=job.plan.arch, context=folder, dockerfile=file))
    return batch


def build(
    workspace: Workspace,
    recipes: Sequence[RecipeName] = (),
    *,
    everything: bool = False,
    arch: str = "",
    twin: bool = False,
    options: BuildOptions = BuildOptions(),
) -> Batch[Built]:
    """Lock, render, fetch and build, each as far as needed. One recipe downloads while the one before it builds."""
    selections = select(workspace, recipes, everything, "render", arch, twin)
    batch: Batch[Built] = Batch(len(selections))
    # Before the work, so that after a failure `smoke` cannot pass on an earlier build's image.
    workspace.remember("build", selections)

    def prepared(selection: Selection) -> Prepared:
        job = Job(workspace, *selection)
        return job, prepare(job, options)

    ahead: Callable[[], Prepared] | None = None
    for place, selection in enumerate(selections):
        ready, ahead = ahead or partial(prepared, selection), None
        with batch.attempt(selection[0].stem):
            job, existing = ready()
            if not existing and place + 1 < len(selections):
                ahead = _in_background(partial(prepared, selections[place + 1]))
            if options.verify:
                from envbuild.build.verifying import build_twice

                batch.results.append(build_twice(job, options))
            else:
                batch.results.append(built_as(job, existing or finish(job, options), up_to_date=bool(existing)))
    return batch


def _in_background(work: Callable[[], Prepared]) -> Callable[[], Prepared]:
    """A daemon thread, so that Ctrl-C does not wait for it."""
    future: Future[Prepared] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future.result
