"""What must hold of an image that is published already, before it is joined, signed or given a floating tag."""

from collections.abc import Sequence

from envbuild.checks.registry import LEVELS
from envbuild.checks.report import unmet_requirements
from envbuild.engines.model import DOCKER_MANIFEST
from envbuild.errors import Failed
from envbuild.image_names import inputs_in
from envbuild.messages import msg
from envbuild.plan.labels import INPUTS_VARIABLE
from envbuild.publish.evidence import attached_reports
from envbuild.publish.registry import Manifest, Repository

_REPLACE = msg("publish an image that passed in its place, with `--if-taken replace`")


class Unproven(Failed):
    """It is the right image, but nothing shows that it meets `--require`."""


def check_image(repository: Repository, tag: str, manifest: Manifest, arch: str, docker_only: bool) -> None:
    """Refuse an image that is not what its tag says."""
    reference, inputs = repository.reference(tag), inputs_in(tag)
    if not (image := repository.image(manifest)) or image.arch != arch:
        raise Failed("wrong-image", msg("{0} is not an image for {1}", reference, arch), _REPLACE)
    # The tag of an image that no recipe made holds the start of its ID.
    is_named_by_id = any(image_id.startswith(f"sha256:{inputs}") for image_id in manifest.image_ids)
    if image.env.get(INPUTS_VARIABLE) != inputs and not is_named_by_id:
        raise Failed("wrong-image", msg("{0} was not built from the inputs that its tag names", reference), _REPLACE)
    if docker_only and manifest.media_type != DOCKER_MANIFEST:
        what = msg("{0} has an OCI manifest, and its target's registry takes only Docker's", reference)
        raise Failed("wrong-image", what, _REPLACE)


def proven_level(repository: Repository, tag: str, manifest: Manifest, require: Sequence[str]) -> str:
    """Return the level of the attached reports, if there are any. Refuse an image that they do not vouch for."""
    reference, attached = repository.reference(tag), attached_reports(repository, manifest)
    reports = [report for report in attached if report]
    if attached and not reports:
        what = msg("the report that is attached to {0} is damaged, or another image's", reference)
        raise Failed("wrong-image", what, _REPLACE)
    if not all(report.passed for report in reports):
        what = msg("{0} failed its checks, by the report that is attached to it", reference)
        raise Failed("check-failed", what, _REPLACE)
    required = ", ".join(require)
    if require and not reports:
        what = msg("{0} has no attached report, so nothing shows that it meets --require {1}", reference, required)
        fix = msg("where the registry refuses attachments, give --require to `smoke` and leave it out here")
        raise Unproven("level-not-reached", what, _REPLACE, fix)
    level = max((report.level for report in reports), key=LEVELS.index, default="")
    if reports and all(unmet_requirements(require, report.level, report.checks) for report in reports):
        what = msg("{0} reached level {1}, and does not meet --require {2}", reference, level, required)
        raise Unproven("level-not-reached", what, _REPLACE, msg("or ask for less with --require"))
    return level
