from collections.abc import Sequence
from typing import Any

from envbuild.api.batch import Batch, RecipeName
from envbuild.api.publishing import published_as
from envbuild.build.job import Job, select
from envbuild.errors import InputError
from envbuild.stacks import load_stack
from envbuild.verify.kubernetes import smoke_job
from envbuild.verify.subject import SmokeOptions
from envbuild.workspace import Workspace


def kubernetes_jobs(
    workspace: Workspace,
    recipes: Sequence[RecipeName] = (),
    *,
    everything: bool = False,
    arch: str = "",
    twin: bool = False,
    image: str = "",
    resource: str = "",
    options: SmokeOptions = SmokeOptions(),
) -> Batch[dict[str, Any]]:
    """Jobs whose logs `import_report` reads. Unset, `image` is where it was published, `resource` the stack's."""
    selections = select(workspace, recipes, everything, "build", arch, twin)
    if image and len(selections) > 1:
        raise InputError(f"--image is for one recipe, not {len(selections)}", "name one")
    batch: Batch[dict[str, Any]] = Batch(len(selections))
    for selection in selections:
        with batch.attempt(selection[0].stem):
            job = Job(workspace, *selection)
            if not (reference := image or published_as(workspace, job.tag)):
                raise InputError(
                    f"{job.tag} has not been published from here, so a cluster cannot pull it",
                    f"run `envbuild publish {job.arguments} --to REGISTRY/ORG`, or say where it is with --image",
                )
            wanted = resource or load_stack(job.plan.expect.stack, workspace.project).host.kubernetes_resource
            batch.results.append(smoke_job(job.repository, job.inputs, job.plan.arch, reference, wanted, options))
    return batch
