"""Tar files that repeat byte for byte, and unpacking within limits."""

import io
import os
import stat
import tarfile
import zipfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from envbuild.errors import InputError
from envbuild.files import EPOCH, plain_mode, walk

MAX_UNPACKED_BYTES = 64 * 10**9
MAX_UNPACKED_FILES = 1_000_000
MAX_EXPANSION = 500  # times the archive's own size; it applies from 100 MB unpacked

Content = bytes | Path


def write_tar(stream: IO[bytes], members: Mapping[str, Content], owner: tuple[int, int] = (0, 0)) -> None:
    """Write bytes, files and whole folders under the given names, with fixed times, modes and owner."""
    with tarfile.open(fileobj=stream, mode="w|", format=tarfile.GNU_FORMAT) as tar:
        for name, content in _expanded(members):
            info = tarfile.TarInfo(name.lstrip("/"))
            info.mtime, (info.uid, info.gid) = EPOCH, owner
            if isinstance(content, bytes):
                info.size, info.mode = len(content), 0o755 if content.startswith(b"#!") else 0o644
                tar.addfile(info, io.BytesIO(content))
            elif content.is_symlink():
                info.type, info.linkname, info.mode = tarfile.SYMTYPE, os.readlink(content), 0o777
                tar.addfile(info)
            elif content.is_dir():
                info.type, info.mode = tarfile.DIRTYPE, 0o755
                tar.addfile(info)
            elif content.is_file():
                info.size, info.mode = content.stat().st_size, plain_mode(content)
                with content.open("rb") as data:
                    tar.addfile(info, data)


@contextmanager
def piped_tar(members: Mapping[str, Content], owner: tuple[int, int] = (0, 0)) -> Iterator[IO[bytes]]:
    """What `write_tar` writes, as a stream for an engine to read."""
    reading, writing = os.pipe()

    def write() -> None:
        with suppress(BrokenPipeError), open(writing, "wb") as stream:  # the engine's own message says more
            write_tar(stream, members, owner)

    with ThreadPoolExecutor(1) as pool:
        written = pool.submit(write)
        try:
            with open(reading, "rb") as tar:
                yield tar
        finally:
            written.result()  # a file that cannot be read is the cause of whatever the engine says


def _expanded(members: Mapping[str, Content]) -> Iterator[tuple[str, Content]]:
    for name, content in members.items():
        root = content.resolve() if isinstance(content, Path) else content
        yield name, root
        if isinstance(root, Path) and root.is_dir():
            yield from ((f"{name}/{path.relative_to(root).as_posix()}", path) for path in walk(root))


def unpack(archive: Path, destination: Path, name: str) -> None:
    """Unpack a zip or tar file, refusing one that is too large or that reaches outside `destination`."""
    budget = _Budget(name, archive.stat().st_size)
    destination.mkdir(parents=True, exist_ok=True)
    try:
        if tarfile.is_tarfile(archive):
            with tarfile.open(archive) as tar:
                for member in tar:
                    budget.spend(member.size)
                    extract_inside(tar, member, destination)
        else:
            _unzip(archive, destination, budget)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise InputError(
            f"{name} cannot be unpacked: {error}", "it must be a whole zip or tar file whose paths stay inside it"
        ) from None


def extract_inside(tar: tarfile.TarFile, member: tarfile.TarInfo, destination: Path) -> None:
    """Raises TarError for a device, and for a path or link that leads out of `destination`."""
    if hasattr(tarfile, "data_filter"):
        tar.extract(member, destination, filter="data")
        return
    # Debian 12's Python 3.11.2 predates the filters.
    path = destination / member.name.lstrip("/")
    targets = [path]
    if member.linkname:
        targets.append((path.parent if member.issym() else destination) / member.linkname)
    inside = all(Path(os.path.realpath(target)).is_relative_to(destination.resolve()) for target in targets)
    if member.isdev() or not inside or member.linkname.startswith("/"):
        raise tarfile.TarError(f"{member.name!r} is a device, or leads outside the destination")
    member.name, member.mode = member.name.lstrip("/"), 0o755 if member.isdir() else member.mode & 0o755 | 0o600
    owner = destination.stat()
    member.uid, member.gid, member.uname, member.gname = owner.st_uid, owner.st_gid, "", ""
    tar.extract(member, destination)


def _unzip(archive: Path, destination: Path, budget: "_Budget") -> None:
    with zipfile.ZipFile(archive) as zipped:
        for member in zipped.infolist():
            budget.spend(member.file_size)
        for member in zipped.infolist():
            written = Path(zipped.extract(member, destination))
            if member.external_attr >> 16 & stat.S_IXUSR:
                written.chmod(0o755)


class _Budget:
    def __init__(self, name: str, packed: int) -> None:
        self.name = name
        self.limit = min(MAX_UNPACKED_BYTES, max(10**8, packed * MAX_EXPANSION))
        self.size = self.count = 0

    def spend(self, size: int) -> None:
        self.size += size
        self.count += 1
        if self.size > self.limit or self.count > MAX_UNPACKED_FILES:
            raise InputError(
                f"{self.name} unpacks to more than {self.limit:,} bytes or {MAX_UNPACKED_FILES:,} files",
                "if that is meant, unpack it yourself and name the folder with `from:`",
            )
