"""The files that go with an image: its bill of materials and its report."""

from pathlib import Path

from envbuild.checks.formats import FORMATS, write_report
from envbuild.errors import EnvbuildError
from envbuild.files import write_if_changed
from envbuild.image.files import ImageFiles
from envbuild.progress import activity, warn
from envbuild.project.workspace import Workspace
from envbuild.publish.candidate import Candidate
from envbuild.publish.registry import Repository

SBOM_FILE, SBOM_TYPE = "sbom.cdx.json", "application/vnd.cyclonedx+json"


def write_evidence(workspace: Workspace, candidate: Candidate, parent: Path) -> Path:
    from envbuild.publish.sbom import sbom_text  # its library is slow to load

    folder = parent / f"{candidate.name}-{candidate.image.arch}"
    with activity(f"Listing the packages of {candidate.local_tag}"):
        files = ImageFiles(workspace.engine(), workspace.store, candidate.image)
        write_if_changed(folder / SBOM_FILE, sbom_text(candidate, files))
    write_report(candidate.report, folder)
    return folder


def attach_evidence(repository: Repository, digest: str, folder: Path) -> bool:
    """False if the registry refuses, in whatever words: the image has just been read back with the same login."""
    try:
        repository.attach(digest, [(folder / SBOM_FILE, SBOM_TYPE)])
        repository.attach(digest, [(folder / form.file, form.media_type) for form in FORMATS])
    except EnvbuildError as refusal:
        said = refusal.fix.partition("\n")[0]
        warn(f"{repository.host} refused the attachments, so the evidence is only on this machine: {said}")
        return False
    return True
