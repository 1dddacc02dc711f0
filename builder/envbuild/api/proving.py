from collections.abc import Iterable, Sequence

from envbuild.api.batch import Batch, RecipeName
from envbuild.build.job import Job, select
from envbuild.build.pipeline import require_built
from envbuild.errors import InputError
from envbuild.render.metadata import expectation
from envbuild.verify.inside import last_report
from envbuild.verify.report import Report
from envbuild.verify.smoke import conclude, prove
from envbuild.verify.static import static_checks
from envbuild.verify.subject import SmokeOptions, Subject
from envbuild.workspace import Workspace


def subject_of(job: Job) -> Subject:
    workspace, image = job.workspace, require_built(job)
    expect = expectation(job.plan, job.sections)
    return Subject(workspace.engine(), workspace.store, workspace.project, image, job.tag, expect, job.plan.smoke)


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
    selections = select(workspace, recipes, everything, "build", arch, twin)
    batch: Batch[Report] = Batch(len(selections))
    for selection in selections:
        with batch.attempt(selection[0].stem):
            batch.results.append(prove(subject_of(Job(workspace, *selection)), options))
    return batch


def import_report(
    workspace: Workspace, log: Iterable[str], recipe: RecipeName = "", *, options: SmokeOptions = SmokeOptions()
) -> Report:
    """Take what `envbuild-smoke` printed on another machine as the report of the very image that ran there."""
    if not (inside := last_report(log)):
        raise InputError(
            "the log holds no report of envbuild-smoke", "save the job's whole output; the report is its last line"
        )
    built = [path for path, _, _ in workspace.recall("build") if path.stem == inside.recipe]
    job = Job(workspace, workspace.find(recipe or next(iter(built), inside.recipe)), inside.arch, inside.twin)
    if job.inputs != inside.inputs:
        what = (
            f"the log is of an image with inputs {inside.inputs or 'unknown'}, and {job.plan.name} now has {job.inputs}"
        )
        raise InputError(
            what, "run the job again with the present image, or check out the recipe that it was built from"
        )
    subject = subject_of(job)
    return conclude(subject, options, static_checks(subject, options), inside)
