"""Writing an image to a file, whole or not at all."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from envbuild.engines.model import Image
from envbuild.engines.protocol import Engine
from envbuild.errors import Failed, shown
from envbuild.fetch.store import require_space
from envbuild.files import atomic_write
from envbuild.messages import Line, msg, verbatim
from envbuild.project.workspace import Workspace
from envbuild.publish.programs import run_program

FILE_FORMATS = {".oci.tar": "oci", ".tar": "docker-archive", ".sif": "sif"}


def file_format(destination: str) -> str:
    """Return the format that a file's ending names, or nothing for a registry."""
    return next((kind for suffix, kind in FILE_FORMATS.items() if destination.lower().endswith(suffix)), "")


def export(workspace: Workspace, image: Image, name: str, path: Path) -> None:
    """Write an image to a file. `name` is the NAME:TAG that the image gets when it is loaded."""
    engine, kind = workspace.engine(), file_format(path.name)
    require_space(path.parent, image.size, msg("writing {0}", path.name), msg("free some, or write it elsewhere"))
    with atomic_write(path) as draft, workspace.store.scratch() as scratch:
        if kind == "docker-archive":
            with engine.named(image, name):
                save_archive(engine, image, name, draft)
            return
        save_archive(engine, image, image.id, scratch / "image.tar")
        # Both programs take a colon in a path for the start of a tag, so they work in the scratch folder.
        if kind == "oci":
            failure = skopeo_copy(workspace, scratch / "image.tar", f"oci-archive:made:{name}", [])
        else:
            arguments = ["--quiet", "build", "--disable-cache", "made", "docker-archive:image.tar"]
            result = run_program(workspace, "apptainer", arguments, {"APPTAINER_TMPDIR": str(scratch)}, scratch)
            failure = _failure(result)
        if failure:
            raise Failed("export-failed", msg("{0} could not be written", shown(path)), failure)
        shutil.move(scratch / "made", draft)


def save_archive(engine: Engine, image: Image, reference: str, path: Path) -> None:
    require_space(path.parent, image.size, msg("saving the image"))
    engine.save(reference, path)


def skopeo_copy(workspace: Workspace, archive: Path, place: str, options: Sequence[str]) -> Line:
    """Copy, and return what went wrong. No signature policy applies: the source is the engine's own archive."""
    arguments = ["--insecure-policy", f"--tmpdir={archive.parent}", "copy", "--quiet", *options]
    env = {} if Path("/etc/containers/registries.conf").exists() else {"CONTAINERS_REGISTRIES_CONF": os.devnull}
    source = f"docker-archive:{archive.name}"
    return _failure(run_program(workspace, "skopeo", [*arguments, source, place], env, archive.parent))


def _failure(result: "subprocess.CompletedProcess[bytes]") -> Line:
    said = result.stderr.decode(errors="replace").strip()[-2000:]
    return (verbatim(said) or msg("exit status {0}", result.returncode)) if result.returncode else ""
