"""One file that carries a build across an air gap: inputs, installers, lock, base image and the embedded engine."""

import json
import re
import shutil
import sys
import tarfile
from pathlib import Path

from envbuild.archives import Content, write_tar
from envbuild.engines import embedded
from envbuild.errors import InputError, shown
from envbuild.fetch.store import Store, require_space
from envbuild.files import CHUNK, atomic_write, file_sha256, write_if_changed
from envbuild.lock.base_image import local_name, pinned_image, saved_base
from envbuild.lock.model import Lock, lock_text, read_lock
from envbuild.lock.programs import pins_path, program_pins
from envbuild.messages import msg
from envbuild.plan.pins import NATIVE, entries_of
from envbuild.progress import activity, warn
from envbuild.project.download import download
from envbuild.project.lock_file import with_recorded_lock
from envbuild.project.unit import BuildUnit

FORMAT = 1
MAX_CONTENTS_BYTES = 20_000_000  # of the list of its files
_CONTENTS = "envbuild-bundle.json"
_MEMBER = re.compile(r"blobs/[0-9a-f]{64}|bases/[0-9a-f]{64}\.tar|locks/[^/]+\.lock|programs/[\w-]+\.json")


def export_bundle(unit: BuildUnit, destination: Path, locked: bool) -> int:
    """Write the bundle, and return the number of files in it."""
    workspace, store = unit.workspace, unit.workspace.store
    unit, _ = download(unit if locked else with_recorded_lock(unit), locked)
    entries = [entry for section in unit.sections.values() for entry in section.entries if entry.file]
    workspace.fetcher().fetch(entries_of(unit.sections, NATIVE))  # the other machine may be an x86 one
    files: dict[str, Path] = {}
    if sys.platform == "linux":
        engine_entries = program_pins(workspace.fetcher(), embedded.PROGRAM, embedded.SPECS)
        workspace.fetcher().fetch(engine_entries)
        entries += engine_entries
        pins = pins_path(store, embedded.PROGRAM)
        files[pins.relative_to(store.root).as_posix()] = pins
    else:
        warn(msg("the embedded engine is for Linux, and is left out; the other machine needs Docker or Podman"))
    with store.scratch() as scratch:
        files[f"locks/{unit.plan.name}.lock"] = scratch / "lock"
        write_if_changed(scratch / "lock", lock_text(Lock(platforms={unit.plan.platform: unit.lock})))
        if unit.plan.base.image:
            pin, engine = unit.sections["base"].entries[0], workspace.engine()
            pinned_image(engine, workspace.fetcher(), pin, unit.plan.arch)
            engine.save(local_name(pin, unit.plan.arch), scratch / "base.tar")
            files[saved_base(store, pin).relative_to(store.root).as_posix()] = scratch / "base.tar"
        hashes = {name: file_sha256(path) for name, path in files.items()}
        hashes |= {f"blobs/{entry.sha256}": entry.sha256 for entry in entries}
        files |= {f"blobs/{entry.sha256}": store.path(entry.sha256) for entry in entries}
        size = sum(path.stat().st_size for path in files.values())
        require_space(destination.absolute().parent, size, msg("the bundle"), msg("free some, or write it elsewhere"))
        members: dict[str, Content] = {_CONTENTS: json.dumps({"format": FORMAT, "files": hashes}).encode(), **files}
        with activity(msg("Writing {0}", destination)), atomic_write(destination) as draft, draft.open("wb") as stream:
            write_tar(stream, members)
    return len(files)


def import_bundle(store: Store, source: Path) -> int:
    """Every file is checked against its hash before it enters the store. Returns their number."""
    require_space(store.root, source.stat().st_size, msg("the bundle"))
    what = msg("{0} is damaged, cut short, or not an envbuild bundle", shown(source))
    damaged = InputError("file-damaged", what, msg("copy or export it again"))
    try:
        with activity(msg("Reading {0}", source)), tarfile.open(source, "r|*") as tar, store.scratch() as scratch:
            members = ((member, stream) for member in tar if member.isfile() and (stream := tar.extractfile(member)))
            member, stream = next(members)
            if member.name != _CONTENTS or member.size > MAX_CONTENTS_BYTES:
                raise damaged
            contents = json.load(stream)
            if contents["format"] > FORMAT:
                what = msg("{0} is from a later envbuild", shown(source))
                raise InputError("envbuild-too-old", what, msg("upgrade envbuild on this machine"))
            pending = dict(contents["files"])
            for member, stream in members:
                if not _MEMBER.fullmatch(name := member.name) or name not in pending:
                    raise damaged
                require_space(store.root, member.size, msg("the bundle"))
                with (scratch / "member").open("wb") as out:
                    shutil.copyfileobj(stream, out, CHUNK)
                sha256 = file_sha256(scratch / "member")
                if pending.pop(name) != sha256:
                    raise damaged
                _take(store, name, scratch / "member", sha256)
    except (tarfile.TarError, StopIteration, KeyError, ValueError, TypeError, EOFError, RecursionError):
        raise damaged from None
    if pending:
        raise damaged
    return len(contents["files"])


def _take(store: Store, name: str, file: Path, sha256: str) -> None:
    if name.startswith("blobs/"):
        store.adopt(file, sha256)
    elif name.startswith("locks/"):  # another architecture's bundle may have come before
        platforms = read_lock(store.root / name).platforms | read_lock(file).platforms
        write_if_changed(store.root / name, lock_text(Lock(platforms=platforms)))
    else:
        with atomic_write(store.root / name) as draft:
            file.replace(draft)
