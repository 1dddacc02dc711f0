"""What the store knows of each image that was built: its ID, and what it was made from."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from envbuild import __version__
from envbuild.datafiles import Data
from envbuild.engines.model import Image
from envbuild.errors import shown
from envbuild.files import digest_of, write_if_changed
from envbuild.messages import Message, msg
from envbuild.plan.locked import Snapshot
from envbuild.plan.own_request import FILE, RECIPE_KEY, file_key
from envbuild.plan.pins import CHOICES, FOLDER, NATIVE, Sections
from envbuild.project.exclusions import source_only
from envbuild.project.unit import BuildUnit
from envbuild.text import abbreviate

LOCK_SECTION = "lock:"
MAX_NAMED_FILES = 2_000  # of one folder; a larger one is recorded only as a whole


class BuildRecord(Data, omit_defaults=False, forbid_unknown_fields=False):
    format: int = 1
    id: str
    tag: str
    envbuild: str  # the release that built it; empty for one that kept no records
    sources: dict[str, str]  # see `sources_of`
    secrets: str = ""  # see `secrets_digest`
    environment: dict[str, str] = msgspec.field(default_factory=dict)  # see `environment_of`
    projects: dict[str, str] = msgspec.field(default_factory=dict)  # their snapshots' digests, by Plan.folders' keys


@lru_cache(maxsize=2)  # a unit never changes, and one build asks several times
def sources_of(unit: BuildUnit, without: tuple[str, ...] = ()) -> dict[str, str]:
    """Hash the recipe's keys, the lock's sections and the local files: all of an image but envbuild's part."""
    plan, expect = unit.plan, unit.plan.expect
    sources = plan.hashes.sources | pin_digests(unit.lock if unit.unlocked else unit.sections)
    releases = expect.stack_version, expect.chip, expect.framework_version, plan.python_version
    sources[f"{LOCK_SECTION}{CHOICES}"] = digest_of(releases)[:16]
    for path, snapshot in unit.snapshots.items():
        if path not in without:
            sources |= _file_digests(file_key(Path(path), unit.file.path), snapshot)
    return sources


def environment_of(unit: BuildUnit) -> dict[str, str]:
    """Hash what `sources_of` does, but for the source of local projects."""
    return sources_of(unit, tuple(source_only(unit.plan)))


def pin_digests(sections: Sections) -> dict[str, str]:
    """Hash each section's pins. A local project counts by its files, and the native installers leave no trace."""
    pins = {
        name: sorted((pin.name, "" if pin.source == FOLDER else pin.sha256, pin.layer) for pin in section.entries)
        for name, section in sections.items()
        if section.entries and name != NATIVE
    }
    return {LOCK_SECTION + name: digest_of(listed)[:16] for name, listed in pins.items()}


def _file_digests(key: str, snapshot: Snapshot) -> dict[str, str]:
    files = snapshot.files if snapshot.is_folder and len(snapshot.files) <= MAX_NAMED_FILES else ()
    named = {f"{key}/{file.path}": digest_of([file.link, file.mode, file.sha256])[:16] for file in files}
    return {key: snapshot.digest[:16], **named}


def describe_changes(unit: BuildUnit, before: Mapping[str, object], after: Mapping[str, object]) -> list[Message]:
    """Say in the user's words what differs between two states of `sources_of`."""
    changed = sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))

    def below(prefix: str) -> list[str]:
        return [name.removeprefix(prefix) for name in changed if name.startswith(prefix)]

    keys, sections, files = below(RECIPE_KEY), below(LOCK_SECTION), below(FILE)
    folders = {name[:place] for name in files for place, character in enumerate(name) if character == "/"}
    paths = [shown(Path(os.path.normpath(unit.file.path.parent / name))) for name in files if name not in folders]
    return [
        *([msg("the recipe has changed ({0})", abbreviate(keys))] if keys else []),
        *([msg("these files have changed: {0}", abbreviate(paths))] if paths else []),
        *([msg("the lock has changed ({0})", abbreviate(sections))] if sections else []),
    ]


def secrets_digest(unit: BuildUnit) -> str:
    """Hash the values of `secrets:`, with a salt that never leaves the store. Empty unless all are set."""
    values = [os.environ.get(name, "") for name in unit.plan.secrets]
    if not values or not all(values):
        return ""
    store = unit.workspace.store
    salt = store.folder("builds") / "salt"
    with store.exclusively(digest_of("salt")):
        if not salt.exists():
            write_if_changed(salt, os.urandom(16).hex())
    return digest_of([salt.read_text(), ascii(values)])[:16]


def _folder(unit: BuildUnit) -> Path:
    return unit.workspace.store.root / "builds" / f"{unit.plan.repository}-{unit.plan.arch}"


def _path(unit: BuildUnit, image_id: str) -> Path:
    return _folder(unit) / f"{image_id.removeprefix('sha256:')}.json"


def record_build(unit: BuildUnit, image_id: str, tag: str, release: str = __version__, secrets: str = "") -> None:
    record = BuildRecord(id=image_id, tag=tag, envbuild=release, sources=sources_of(unit), secrets=secrets)
    for name, path in unit.plan.folders.items():
        snapshot = unit.snapshots[path]
        record.projects[name] = snapshot.digest
        if not (listing := _folder(unit) / f"{record.projects[name]}.files").exists():
            write_if_changed(listing, msgspec.msgpack.encode(replace(snapshot, notes=())))
    record = replace(record, environment=environment_of(unit)) if record.projects else record
    write_if_changed(_path(unit, image_id), msgspec.json.encode(record))
    os.utime(_path(unit, image_id))  # `records_of` goes by it


def built_source(unit: BuildUnit, record: BuildRecord) -> dict[str, Snapshot]:
    """Return the local projects as they went into that image. Empty unless all of them are known."""
    with suppress(OSError, KeyError, msgspec.DecodeError):
        paths = {name: _folder(unit) / f"{record.projects[name]}.files" for name in unit.plan.folders}
        return {name: msgspec.msgpack.decode(path.read_bytes(), type=Snapshot) for name, path in paths.items()}
    return {}


def record_of(unit: BuildUnit, image: Image, tag: str) -> BuildRecord | None:
    """Return the record, if that very image was built under that tag."""
    return next((record for record in _read([_path(unit, image.id)]) if record.tag == tag), None)


def records_of(unit: BuildUnit) -> Iterator[BuildRecord]:
    """Yield the records of all images of its name and architecture, the latest first."""
    return _read(sorted(_folder(unit).glob("*.json"), key=lambda path: path.stat().st_mtime_ns, reverse=True))


def _read(paths: Iterable[Path]) -> Iterator[BuildRecord]:
    for path in paths:
        with suppress(OSError, msgspec.DecodeError):  # then the image is not trusted, and is built again
            yield msgspec.json.decode(path.read_bytes(), type=BuildRecord)
