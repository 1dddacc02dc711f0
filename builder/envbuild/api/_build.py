import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

from envbuild.api._batch import Batch, RecipeName
from envbuild.build.model import BuildOptions, Built
from envbuild.build.pipeline import Prepared, finish, prepare
from envbuild.engines.model import Builder
from envbuild.project.runs import as_a_run
from envbuild.project.selection import select
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Selection, Workspace

__all__ = ["BuildOptions", "Builder", "Built", "build"]


@as_a_run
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
        return prepare(BuildUnit(workspace, *selection), options)

    ahead: Callable[[], Prepared] | None = None
    for place, selection in enumerate(selections):
        ready, ahead = ahead or partial(prepared, selection), None
        with batch.attempt(selection[0].stem):
            current = ready()
            if not current.existing and place + 1 < len(selections):
                ahead = _in_background(partial(prepared, selections[place + 1]))
            batch.results.append(finish(current, options))
    return batch


def _in_background(work: Callable[[], Prepared]) -> Callable[[], Prepared]:
    """Start it in a daemon thread, so that Ctrl-C does not wait for it. Return what waits for its result."""
    future: Future[Prepared] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future.result
