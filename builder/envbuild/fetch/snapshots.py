"""Snapshots of local files in the store, so that what is copied into an image is what was hashed."""

import os
import re
import shutil
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from envbuild.datafiles import Data
from envbuild.errors import InputError, Unavailable, shown
from envbuild.fetch.store import Store
from envbuild.files import digest_of, file_sha256, plain_mode, write_if_changed
from envbuild.messages import Line, Message, message_from, msg
from envbuild.plan.locked import Snapshot, SnapshotFile
from envbuild.text import abbreviate

WhyLeftOut = Callable[[Path], Line]  # empty for what goes in
COARSEST_CLOCK_SECONDS = 2  # FAT's
_Stamp = tuple[int, int, int, int]


class _SavedSnapshot(Data):
    """A folder's last snapshot, with the stamp of every path that was looked at for it."""

    snapshot: Snapshot
    stamps: dict[str, _Stamp | None]  # by path below the folder; none where it is too recent to be trusted
    left_out: tuple[str, ...]
    notes: list[tuple[str, Any]]  # the snapshot's, each as text and as data, so that it can still be translated


def take_snapshot(store: Store, root: Path, why_left_out: WhyLeftOut, rules: object = "") -> Snapshot:
    """Copy a file or folder into the store. `rules` is what `why_left_out` depends on, apart from the folder."""
    if not root.is_dir():
        file, notes = _regular_file(store, root, root.name), tuple(_warnings([root], [], root.parent))
        return Snapshot(files=(file,), is_folder=False, root=str(root), notes=notes)
    saved, last = store.folder("snapshots") / digest_of([ascii(root), rules]), None
    with suppress(OSError, msgspec.DecodeError):
        last = msgspec.msgpack.decode(saved.read_bytes(), type=_SavedSnapshot)
    if not (last and _is_unchanged(root, last, why_left_out)):
        last = _Walk(store, root, why_left_out, last).run()
        with suppress(UnicodeError):  # in the name of something that is left out
            write_if_changed(saved, msgspec.msgpack.encode(last))
    return replace(last.snapshot, notes=tuple(message_from(*note) for note in last.notes))


def _stamp(path: str) -> _Stamp:
    status = os.lstat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_unchanged(root: Path, last: _SavedSnapshot, why_left_out: WhyLeftOut) -> bool:
    """Compare the stamps with the saved ones. A folder's own stamp shows that something was added to it."""
    top = f"{root}/"
    try:
        is_same = all(_stamp(top + name) == stamp for name, stamp in last.stamps.items())
    except OSError:
        return False
    return is_same and all(why_left_out(root / name) for name in last.left_out)


class _Walk:
    def __init__(self, store: Store, root: Path, why_left_out: WhyLeftOut, last: _SavedSnapshot | None) -> None:
        self.store, self.root, self.why_left_out = store, root, why_left_out
        self.earlier = {file.path: (last.stamps[file.path], file) for file in last.snapshot.files} if last else {}
        self.stamps: dict[str, _Stamp | None] = {}
        self.left_out: dict[Message, list[str]] = {}  # by reason
        # A file can change again within one tick of the file system's clock, and keep its stamp.
        self.trusted_before = time.time_ns() - COARSEST_CLOCK_SECONDS * 10**9

    def run(self) -> _SavedSnapshot:
        root = self.root
        self._record_stamp(".")
        chosen = self._chosen("")
        with self.store.scratch() as scratch:
            files = tuple(self._file(name, scratch) for name in chosen)
        notes = [msg("left out {0}: {1}", reason, abbreviate(names)) for reason, names in self.left_out.items()]
        links = [root / file.path for file in files if file.link]
        notes += _warnings([root / file.path for file in files if not file.link], links, root)
        snapshot = Snapshot(files=files, is_folder=True, root=str(root))
        left_out = tuple(name for names in self.left_out.values() for name in names)
        as_data = [(str(note), note.as_data()) for note in notes]
        return _SavedSnapshot(snapshot=snapshot, stamps=self.stamps, left_out=left_out, notes=as_data)

    def _record_stamp(self, name: str) -> None:
        stamp = _stamp(f"{self.root}/{name}")
        self.stamps[name] = stamp if max(stamp[2:]) < self.trusted_before else None

    def _chosen(self, folder: str) -> list[str]:
        """List what goes in. A folder of which nothing is left stays out: envbuild may have made it for its output."""
        chosen: list[str] = []
        for entry in sorted(os.scandir(self.root / folder), key=lambda entry: entry.name):
            name = folder + entry.name
            if reason := self.why_left_out(Path(entry.path)):
                self.left_out.setdefault(reason, []).append(name)
                if entry.name.endswith("ignore"):  # its rules count although it stays out
                    self._record_stamp(name)
                continue
            self._record_stamp(name)
            if not entry.is_dir(follow_symlinks=False):
                chosen.append(name)
            elif (inside := self._chosen(f"{name}/")) or not os.listdir(entry.path):
                chosen += [name, *inside]
        return chosen

    def _file(self, name: str, scratch: Path) -> SnapshotFile:
        stamp, file = self.earlier.get(name, (None, None))
        if file and stamp and stamp == self.stamps[name]:
            return file
        return _describe(self.store, self.root / name, name, scratch)


def _warnings(paths: list[Path], links: list[Path], root: Path) -> Iterator[Message]:
    def names(among: Iterable[Path]) -> str:
        return abbreviate([path.relative_to(root).as_posix() for path in among])

    if private := names(path for path in paths if not path.stat().st_mode & stat.S_IROTH):
        yield msg("every user of the image can read {0}, which only some can here", private)
    if outward := names(path for path in links if not Path(os.path.realpath(path)).is_relative_to(root)):
        yield msg("links that lead out of the folder stay links: {0}", outward)


def _describe(store: Store, path: Path, name: str, scratch: Path) -> SnapshotFile:
    link = os.readlink(path) if path.is_symlink() else ""
    if re.search("[\ud800-\udfff]", name + link):
        what = msg("the name of {0} is not UTF-8, which engines insist on", shown(path))
        fix = msg("rename it (`convmv -f gbk -t utf8 -r --notest` renames a folder's files)")
        raise InputError("bad-encoding", what, fix, msg("or list it in .dockerignore"))
    if link:
        return SnapshotFile(path=name, mode=0o777, link=link)
    if not path.is_file():
        return SnapshotFile(path=name, mode=plain_mode(path), is_folder=path.is_dir())
    return _regular_file(store, path, name, scratch)


def _regular_file(store: Store, path: Path, name: str, scratch: Path | None = None) -> SnapshotFile:
    """Put a file in the store. Its hash is that of the copy, even if the file changes meanwhile."""
    if not store.path(sha256 := file_sha256(path)).is_file():
        sha256 = store.add(path, scratch)
    with path.open("rb") as stream:
        first = stream.readline(500)
    is_crlf_script = first.endswith(b"\r\n") and (first.startswith(b"#!") or path.suffix == ".sh")
    return SnapshotFile(path=name, mode=plain_mode(path), sha256=sha256, crlf_start=first if is_crlf_script else b"")


def stored_file(store: Store, file: SnapshotFile, snapshot: Snapshot) -> Path:
    original = Path(snapshot.root, file.path) if snapshot.is_folder else Path(snapshot.root)
    if not (store.has(file.sha256) or (original.is_file() and store.add(original) == file.sha256)):
        what = msg("the store has lost its copy of {0}", file.path)
        raise Unavailable("file-missing", what, msg("run the command again"))
    return store.path(file.sha256)


def restore(store: Store, snapshot: Snapshot, folder: Path) -> None:
    for file in snapshot.files:
        if file.link:
            (folder / file.path).symlink_to(file.link)
        elif file.is_folder:
            (folder / file.path).mkdir()
        elif file.sha256:
            shutil.copyfile(stored_file(store, file, snapshot), folder / file.path)
            (folder / file.path).chmod(file.mode)
