"""The user's own copies of a vendor's files, against the lock."""

from pathlib import Path

from envbuild.errors import InputError, shown
from envbuild.fetch.store import Store
from envbuild.files import digest_of, file_sha256
from envbuild.messages import msg
from envbuild.plan.pins import entries_of, file_section
from envbuild.project.unit import BuildUnit


def check_vendor_files(unit: BuildUnit) -> None:
    """Refuse a copy that is not the pinned file, since the store's would be built in its place."""
    for file in (file for file in unit.plan.files if file.where_to_get):
        for pin in entries_of(unit.sections, file_section(file.name)):
            local = unit.workspace.fetcher(unit.plan).local_copy(file, pin)
            if local and (found := _remembered_sha256(unit.workspace.store, local)) != pin.sha256:
                what = msg("{0} is not the pinned file: its sha256 is {1}, not {2}", shown(local), found, pin.sha256)
                command = f"envbuild lock {unit.arguments} --update {file.name}"
                fix = msg("if it was cut short, get it again or remove it; to use it, run `{0}`", command)
                raise InputError("hash-mismatch", what, fix)


def _remembered_sha256(store: Store, path: Path) -> str:
    """Hash a file. An installer has gigabytes, so it is read again only when it has been written to."""
    status = path.stat()
    key = digest_of(["sha256", ascii(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    return store.derived(key, lambda note: note.write_text(file_sha256(path))).read_text()
