"""The files that go with an image: its bill of materials and its report."""

from pathlib import Path

import msgspec

from envbuild.checks.formats import FORMATS, write_report
from envbuild.checks.registry import LEVELS
from envbuild.checks.report import Report
from envbuild.errors import EnvbuildError
from envbuild.files import write_if_changed
from envbuild.image.files import ImageFiles
from envbuild.messages import msg
from envbuild.progress import activity, warn
from envbuild.project.workspace import Workspace
from envbuild.publish.candidate import Candidate
from envbuild.publish.registry import Manifest, Repository

SBOM_FILE, SBOM_TYPE = "sbom.cdx.json", "application/vnd.cyclonedx+json"
REPORT_TYPE = FORMATS[0].media_type
MAX_REPORT_BYTES = 50_000_000
# A change of format gives an image another ID than its report names. The attachment then records the earlier one.
_CONVERTED_FROM = "dev.envbuild.converted-from"


def write_evidence(workspace: Workspace, candidate: Candidate, parent: Path | None) -> Path:
    from envbuild.publish.sbom import sbom_text  # its library is slow to load

    folder = (parent or workspace.private("evidence")) / f"{candidate.name}-{candidate.image.arch}"
    with activity(msg("Listing the packages of {0}", candidate.local_tag)):
        files = ImageFiles(workspace.engine(), workspace.store, candidate.image)
        write_if_changed(folder / SBOM_FILE, sbom_text(candidate, files))
    write_report(candidate.report, folder)
    return folder


def attach_evidence(repository: Repository, manifest: Manifest, image_id: str, folder: Path) -> bool:
    """Return False if the registry refuses, in whatever words: the same login has just read the image back."""
    origin = {} if image_id in manifest.image_ids else {_CONVERTED_FROM: image_id}
    try:
        repository.attach(manifest.digest, [(folder / SBOM_FILE, SBOM_TYPE)], {})
        repository.attach(manifest.digest, [(folder / form.file, form.media_type) for form in FORMATS], origin)
    except EnvbuildError as refusal:
        said = refusal.fix.arguments.get("0", "")  # `fault` puts the registry's own words first, and advice after them
        warn(msg("{0} refused the attachments, so the evidence is only on this machine: {1}", repository.host, said))
        return False
    return True


def attached_reports(repository: Repository, manifest: Manifest) -> list[Report | None]:
    """Read the reports of all its publications. None stands for one that is damaged, or another image's."""
    return [_report(repository, found, manifest) for found in repository.attachments(manifest.digest, REPORT_TYPE)]


def _report(repository: Repository, attachment: Manifest, subject: Manifest) -> Report | None:
    layer = next((part for part in attachment.content.get("layers", ()) if part["mediaType"] == REPORT_TYPE), None)
    if not layer or layer["size"] > MAX_REPORT_BYTES:
        return None
    try:
        report = msgspec.json.decode(repository.blob(layer["digest"]), type=Report)
    except (msgspec.DecodeError, RecursionError):
        return None
    earlier_id = attachment.content.get("annotations", {}).get(_CONVERTED_FROM)
    return report if report.id in (*subject.image_ids, earlier_id) and report.level in LEVELS else None
