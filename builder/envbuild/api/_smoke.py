from collections.abc import Iterable, Sequence

from envbuild.api._batch import Batch, RecipeName
from envbuild.checks.context import SmokeOptions
from envbuild.checks.job_log import merged, read_log
from envbuild.checks.registry import check_requirement_names
from envbuild.checks.report import Report
from envbuild.checks.smoke import import_checks, run_checks
from envbuild.checks.subjects import context_of_unit
from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.project.built import find_built
from envbuild.project.runs import as_a_run
from envbuild.project.selection import select
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace

__all__ = ["Report", "SmokeOptions", "import_report", "smoke"]


@as_a_run
def smoke(
    workspace: Workspace,
    recipes: Sequence[RecipeName] = (),
    *,
    everything: bool = False,
    arch: str = "",
    twin: bool = False,
    options: SmokeOptions = SmokeOptions(),
) -> Batch[Report]:
    """Check built images and train in them. A failed check is no error: see each report's `passed`."""
    check_requirement_names(options.require)
    selections = select(workspace, recipes, everything, "build", arch, twin)
    batch: Batch[Report] = Batch(len(selections))
    for selection in selections:
        with batch.attempt(selection[0].stem):
            batch.results.append(run_checks(context_of_unit(BuildUnit(workspace, *selection), options)))
    return batch


@as_a_run
def import_report(
    workspace: Workspace, log: Iterable[str], recipe: RecipeName = "", *, options: SmokeOptions = SmokeOptions()
) -> Report:
    """Take what `envbuild-smoke` printed on another machine as the report of the very image that ran there."""
    check_requirement_names(options.require)
    job_log = read_log(log)
    inside = merged(job_log)
    built = [path for path, _, _ in workspace.recall("build") if path.stem == inside.recipe]
    unit = BuildUnit(workspace, workspace.find(recipe or next(iter(built), inside.recipe)), inside.arch, inside.twin)
    present = unit.locked_plan.inputs if unit.locked_plan else msg("an incomplete lock")
    if present != inside.inputs and not (inside.inputs and find_built(unit, inside.inputs)):
        logged = inside.inputs or "?"
        what = msg("the log is of an image with inputs {0}, and {1} now has {2}", logged, unit.plan.name, present)
        fix = msg("run the job again with the present image, or check out the recipe that it was built from")
        raise InputError("wrong-log", what, fix, subject=unit.plan.name)
    return import_checks(context_of_unit(unit, options, inside.inputs), job_log)
