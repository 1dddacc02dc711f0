"""Tar files that repeat byte for byte, and unpacking within limits."""

import io
import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from envbuild.errors import InputError
from envbuild.files import CHUNK, EPOCH, plain_mode, walk
from envbuild.messages import Message, msg
from envbuild.text import encoding_of

MAX_UNPACKED_BYTES = 64 * 10**9
MAX_UNPACKED_FILES = 1_000_000
MAX_EXPANSION = 500  # times the archive's own size; it applies from 100 MB unpacked
_ENCRYPTED, _UTF8_NAME, _MADE_ON_UNIX, _MAX_PATH = 0x1, 0x800, 3, 4096
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_UNPACK_YOURSELF = msg("unpack it yourself and name the folder with `from:`")


class Single(NamedTuple):
    """One file, link or folder. Unlike with a Path, a link is not followed, and a folder comes empty."""

    path: Path
    mode: int = 0  # of a file; unset: as its own says
    mtime: int = EPOCH


Content = bytes | Path | Single


def write_tar(stream: IO[bytes], members: Mapping[str, Content], owner: tuple[int, int] = (0, 0)) -> None:
    """Write bytes, files and whole folders under the given names, with fixed times, modes and owner."""
    with tarfile.open(fileobj=stream, mode="w|", format=tarfile.GNU_FORMAT) as tar:
        for name, content, mode, mtime in _expanded(members):
            info = tarfile.TarInfo(name.lstrip("/"))
            info.mtime, (info.uid, info.gid) = mtime, owner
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
                info.size, info.mode = content.stat().st_size, mode or plain_mode(content)
                with content.open("rb") as data:
                    tar.addfile(info, data)


@contextmanager
def piped_tar(members: Mapping[str, Content], owner: tuple[int, int] = (0, 0)) -> Iterator[IO[bytes]]:
    """Yield what `write_tar` writes, as a stream for an engine to read."""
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


def _expanded(members: Mapping[str, Content]) -> Iterator[tuple[str, bytes | Path, int, int]]:
    for name, content in members.items():
        if isinstance(content, Single):
            yield name, *content
            continue
        root = content.resolve() if isinstance(content, Path) else content
        yield name, root, 0, EPOCH
        if isinstance(root, Path) and root.is_dir():
            below = ((f"{name}/{path.relative_to(root).as_posix()}", path) for path in walk(root))
            # A link that is a member too is followed, and Podman does not put a folder over a link.
            kept = ((inner, path) for inner, path in below if not (inner in members and path.is_symlink()))
            yield from ((inner, path, 0, EPOCH) for inner, path in kept)


def unpack(archive: Path, destination: Path, name: str) -> None:
    """Unpack a zip or tar file as `unzip` and `tar` would. One that is too large or reaches outside is refused."""
    limit = _SizeLimit(name, archive.stat().st_size)
    destination.mkdir(parents=True, exist_ok=True)
    try:
        with refusing_damage(name):
            (_untar if tarfile.is_tarfile(archive) else _unzip)(archive, destination, limit)
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        what = msg("{0} holds a file and a folder of one name", name)
        raise InputError("file-damaged", what, msg("pack it again")) from None


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """Turn whatever a damaged zip or tar file raises, under any compression, into an error that names the file."""
    try:
        yield
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # the system's; gzip's and bzip2's have no number
            raise
        reason = error.args[0] if error.args and isinstance(error.args[0], Message) else error
        fix = msg("it must be a whole zip or tar file whose paths stay inside it")
        raise InputError("file-damaged", msg("{0} cannot be unpacked: {1}", name, reason), fix) from None


def _untar(archive: Path, destination: Path, limit: "_SizeLimit") -> None:
    with tarfile.open(archive) as tar:
        for member in tar:
            limit.add(member.size)
            extract_inside(tar, member, destination)
        # tarfile takes a damaged header for the end. Reading on also lets gzip compare its checksum.
        assert tar.fileobj
        tar.fileobj.seek(tar.offset)
        if tar.fileobj.read(tarfile.BLOCKSIZE) not in (b"", bytes(tarfile.BLOCKSIZE)):
            raise tarfile.ReadError(msg("it is cut short or damaged"))
        while rest := tar.fileobj.read(CHUNK):
            limit.add(len(rest))


def extract_inside(tar: tarfile.TarFile, member: tarfile.TarInfo, destination: Path) -> None:
    """Extract one member. Raises TarError for a device, and for a path or link that leads out of `destination`."""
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
        raise tarfile.TarError(msg("{0} is a device, or leads outside the destination", repr(member.name)))
    member.name, member.mode = member.name.lstrip("/"), 0o755 if member.isdir() else member.mode & 0o755 | 0o600
    owner = destination.stat()
    member.uid, member.gid, member.uname, member.gname = owner.st_uid, owner.st_gid, "", ""
    tar.extract(member, destination)


def _unzip(archive: Path, destination: Path, limit: "_SizeLimit") -> None:
    with zipfile.ZipFile(archive) as zipped:
        members, links = zipped.infolist(), {}
        for member in members:
            limit.add(member.file_size)
            if member.flag_bits & _ENCRYPTED:
                raise InputError("unsupported-archive", msg("{0} has a password", limit.name), _UNPACK_YOURSELF)
            if member.compress_type not in _METHODS:
                what = msg("{0} uses a rare compression, such as Deflate64", limit.name)
                raise InputError("unsupported-archive", what, _UNPACK_YOURSELF)
        for member, name in zip(members, _member_names(members), strict=True):
            if ".." in name.split("/"):
                raise zipfile.BadZipFile(msg("{0} leads outside the destination", repr(name)))
            path, mode = destination / name.lstrip("/"), member.external_attr >> 16
            (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
            if stat.S_ISLNK(mode) and member.file_size < _MAX_PATH:
                links[path] = os.fsdecode(zipped.read(member))
            elif not name.endswith("/"):
                with zipped.open(member) as source, path.open("wb") as out:
                    shutil.copyfileobj(source, out, CHUNK)
                path.chmod(0o755 if mode & stat.S_IXUSR else 0o644)
    for path, target in links.items():  # last, so that nothing is written through one
        path.symlink_to(target)
    for path, target in links.items():
        if target.startswith("/") or not Path(os.path.realpath(path)).is_relative_to(destination.resolve()):
            raise zipfile.BadZipFile(msg("the link {0} leads outside the destination", repr(path.name)))


def _member_names(members: list[zipfile.ZipInfo]) -> Iterator[str]:
    """Decode the names. With no UTF-8 flag, zipfile takes the maker's encoding for cp437. Windows may write `\\`."""
    raw = {member: member.orig_filename.encode("cp437") for member in members if not member.flag_bits & _UTF8_NAME}
    encoding = encoding_of(b"\n".join(raw.values()))
    for member in members:
        try:
            name = raw[member].decode(encoding) if member in raw else member.filename
        except UnicodeError:
            raise zipfile.BadZipFile(msg("its names are neither UTF-8 nor GBK")) from None
        if "\0" in name:
            raise zipfile.BadZipFile(msg("a name in it is damaged"))
        yield name.replace("\\", "/") if member.create_system != _MADE_ON_UNIX else name


class _SizeLimit:
    def __init__(self, name: str, packed: int) -> None:
        self.name = name
        self.max_bytes = min(MAX_UNPACKED_BYTES, max(10**8, packed * MAX_EXPANSION))
        self.size = self.count = 0

    def add(self, size: int) -> None:
        self.size += size
        self.count += 1
        if self.size > self.max_bytes or self.count > MAX_UNPACKED_FILES:
            limits = f"{self.max_bytes:,}", f"{MAX_UNPACKED_FILES:,}"
            what = msg("{0} unpacks to more than {1} bytes or {2} files", self.name, *limits)
            raise InputError("too-large", what, _UNPACK_YOURSELF)
