"""The times of the files in a gzipped layer."""

import hashlib
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from zlib_ng import gzip_ng

from envbuild.files import CHUNK, EPOCH

_PAX_TIMES = ("mtime", "atime", "ctime")


def has_later_times(layer: Path) -> bool:
    with gzip_ng.open(layer, "rb") as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
        return any(member.mtime > EPOCH for member in _members(tar))


def clamp_times(layer: Path, clamped: Path) -> str:
    """Write the layer with no time after the epoch. Return the sha256 of the uncompressed result."""
    with (
        gzip_ng.open(layer, "rb") as source,
        tarfile.open(fileobj=source, mode="r:") as old,
        clamped.open("wb") as file,
        gzip_ng.GzipNGFile("", "wb", 6, file, mtime=0) as compressed,
    ):
        hashed = _Hashed(compressed)
        with tarfile.TarFile(fileobj=cast(IO[bytes], hashed), mode="w", copybufsize=CHUNK) as new:
            for member in _members(old):
                member.mtime = min(int(member.mtime), EPOCH)
                member.pax_headers = {key: text for key, text in member.pax_headers.items() if key not in _PAX_TIMES}
                new.addfile(member, old.extractfile(member) if member.isfile() else None)
                _forget_members(new)
    return hashed.digest.hexdigest()


def _members(tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    while member := tar.next():
        yield member
        _forget_members(tar)


def _forget_members(tar: tarfile.TarFile) -> None:
    """Drop the headers that tarfile keeps, of which a vendor's toolkit has hundreds of thousands."""
    tar.members.clear()  # type: ignore[attr-defined]


class _Hashed:
    def __init__(self, stream: gzip_ng.GzipNGFile) -> None:
        self.stream, self.digest, self.tell = stream, hashlib.sha256(), stream.tell

    def write(self, data: bytes) -> None:
        self.digest.update(data)
        self.stream.write(data)
