"""Fail if a secret is in anything that changed since a marker file was made. This runs inside images.

usage: find_secrets.py check NAME...          before the command: can each be searched for?
       find_secrets.py search MARKER NAME...  after it
"""

import base64
import importlib
import json
import os
import re
import sys
import tarfile
import tempfile
import zipfile
import zlib
from contextlib import suppress
from itertools import chain
from typing import IO, Callable, Dict, Iterator, List, Optional, Set
from urllib.parse import quote, quote_plus

MOUNTED = "/run/secrets"
SHORTEST = 6  # a shorter value turns up by chance
CHUNK = 1 << 20
DEEPEST = 8  # archives inside archives
_SECRET_PART = re.compile(r"(?i)(?:passw\w*|token|secret)\W+([^\s\"']+)|((?=[\w+/=-]*\d)[\w+/=-]{16,})")
_PASSWORD = re.compile(r"(?i)\bpassword\W+(\w[^\s\"']*)")

Chunks = Iterator[bytes]


class Unsearchable(Exception):
    """A file holds compressed data that cannot be read here."""


def _lines(secret: str) -> List[str]:
    return [line.strip() for line in secret.splitlines() if line.strip() and not line.startswith("-----")]


def spellings(secret: str) -> Set[str]:
    """Return the forms in which programs write a secret, less the lines that any key or netrc file has."""
    lines = _lines(secret)
    parts = {max(lines, key=len, default="")}
    if len(lines) > 1:
        parts.update("".join(groups) for line in lines for groups in _SECRET_PART.findall(line))
    found = set()
    for part in (part for part in parts if len(part) >= SHORTEST):
        data = os.fsencode(part)
        found |= {part, quote(data, safe=""), quote(data), quote_plus(data), json.dumps(part)[1:-1]}
        # In base64 it may start at any of three offsets. The letters at its ends depend on its neighbours.
        found |= {base64.b64encode(data[start : start + (len(data) - start) // 3 * 3]).decode() for start in range(3)}
    return {text for text in found if len(text) >= SHORTEST}


def is_too_short(secret: str) -> bool:
    """Return whether the value, or a password among its lines, is too short to search for."""
    lines = _lines(secret)
    passwords = [word for line in lines for word in _PASSWORD.findall(line)] if len(lines) > 1 else []
    return bool(secret.strip()) and (not spellings(secret) or any(len(word) < SHORTEST for word in passwords))


def changed_since(since: float, folder: str, device: int) -> Iterator[str]:
    for entry in os.scandir(folder):
        status = entry.stat(follow_symlinks=False)
        is_folder = entry.is_dir(follow_symlinks=False)
        if entry.path == MOUNTED or (is_folder and status.st_dev != device):
            continue
        if status.st_ctime > since:
            yield entry.path
        if is_folder:
            yield from changed_since(since, entry.path, device)


def _read_chunks(read: Callable[[int], bytes]) -> Chunks:
    """Yield as much as can be read. Packages ship damaged archives for tests, and any data may start like one."""
    while True:
        try:
            chunk = read(CHUNK)
        except MemoryError:
            raise
        except Exception:  # each decompressor has errors of its own
            return
        if not chunk:
            return
        yield chunk


def _inflated(stream: IO[bytes]) -> Chunks:
    """Decompress gzip, or zlib as in git's objects. One stream may follow another."""
    data = stream.read(CHUNK)
    with suppress(zlib.error):
        while data:
            inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
            while not inflater.eof:
                chunk = inflater.decompress(data, CHUNK)
                if not (chunk or data):
                    return
                yield chunk
                data = b"" if inflater.eof else inflater.unconsumed_tail or stream.read(CHUNK)
            data = inflater.unused_data + stream.read(CHUNK)


def _decompressed(module: str, stream: IO[bytes]) -> Chunks:
    try:
        return _read_chunks(importlib.import_module(module).open(stream).read1)
    except ImportError:  # a Python that was built from source may lack it
        raise Unsearchable from None


def _zip_members(stream: IO[bytes]) -> Iterator[Chunks]:
    damage = zipfile.BadZipFile, ValueError, OSError
    try:
        with suppress(*damage), zipfile.ZipFile(stream) as archive:
            for member in archive.infolist():
                with suppress(*damage), archive.open(member) as content:
                    yield _read_chunks(content.read)
    except RuntimeError:  # encrypted, or of a method that this Python lacks
        raise Unsearchable from None


def _tar_members(stream: IO[bytes]) -> Iterator[Chunks]:
    with suppress(tarfile.TarError), tarfile.open(fileobj=stream, mode="r:") as archive:
        for member in archive:
            content = archive.extractfile(member) if member.isfile() else None
            if content:
                yield _read_chunks(content.read)


def _unreadable(stream: IO[bytes]) -> Iterator[Chunks]:
    raise Unsearchable


Unpacker = Callable[[IO[bytes]], Iterator[Chunks]]
_UNPACKERS: Dict[bytes, Unpacker] = {  # by a pattern of the first bytes
    rb".{257}ustar": _tar_members,
    rb"PK\x03\x04": _zip_members,
    rb"\x1f\x8b|\x78[\x01\x5e\x9c\xda]": lambda stream: iter([_inflated(stream)]),
    rb"BZh[1-9]": lambda stream: iter([_decompressed("bz2", stream)]),
    rb"\xfd7zXZ\x00": lambda stream: iter([_decompressed("lzma", stream)]),
    rb"\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|7z\xbc\xaf\x27\x1c|Rar!\x1a\x07": _unreadable,  # zstd, lz4, 7z and rar
}


def _unpacker(start: bytes) -> Optional[Unpacker]:
    return next((unpack for pattern, unpack in _UNPACKERS.items() if re.match(pattern, start, re.S)), None)


def _in_bytes(chunks: Chunks, needles: Dict[bytes, str]) -> Set[str]:
    found: Set[str] = set()
    overlap, window = max(map(len, needles), default=1), b""
    for chunk in chunks:
        window = window[-overlap:] + chunk
        found.update(name for needle, name in needles.items() if needle in window)
    return found


def secrets_in(stream: IO[bytes], needles: Dict[bytes, str], depth: int = 0) -> Set[str]:
    """Name the secrets in a file, or in whatever is packed in it. `needles` gives each spelling its name."""
    unpack = _unpacker(stream.read(512))
    stream.seek(0)
    found = _in_bytes(iter(lambda: stream.read(CHUNK), b""), needles)
    stream.seek(0)
    if unpack and depth == DEEPEST:
        raise Unsearchable
    for chunks in unpack(stream) if unpack else ():
        start = b""
        for chunk in chunks:
            start += chunk
            if len(start) >= 512:
                break
        if _unpacker(start):
            with tempfile.TemporaryFile() as inner:  # a zip is read from its end
                inner.writelines(chain([start], chunks))
                inner.seek(0)
                found |= secrets_in(inner, needles, depth + 1)
        else:
            found |= _in_bytes(chain([start], chunks), needles)
    return found


def secrets_at(path: str, needles: Dict[bytes, str]) -> Set[str]:
    """Name the secrets in a file's name, link target or content."""
    found = _in_bytes(iter([os.fsencode(path + (os.readlink(path) if os.path.islink(path) else ""))]), needles)
    if os.path.islink(path) or not os.path.isfile(path):
        return found
    with open(path, "rb") as stream:
        return found | secrets_in(stream, needles)


def _value(name: str) -> str:
    with open(os.path.join(MOUNTED, name), "rb") as stream:
        return os.fsdecode(stream.read())


def check(names: List[str]) -> None:
    for name in names:
        if is_too_short(_value(name)):
            sys.exit(
                "The secret {0} is too short to be kept out of the image. Use {1} characters or more; "
                "if it is no secret, add `not_secret: [{0}]` to the recipe".format(name, SHORTEST)
            )


def search(marker: str, names: List[str]) -> None:
    needles = {os.fsencode(text): name for name in names for text in spellings(_value(name))}
    places: Dict[str, List[str]] = {}
    unsearched = []
    for path in list(changed_since(os.stat(marker).st_mtime, "/", os.stat("/").st_dev)) if needles else ():
        try:
            for name in secrets_at(path, needles):
                places.setdefault(name, []).append(path)
        except Unsearchable:
            unsearched.append(path)
    leak = "The secret {} would stay in the image. In the same command, remove it from: {}"
    faults = [leak.format(name, " ".join(paths)) for name, paths in sorted(places.items())]
    if unsearched:
        faults.append(
            "These archives cannot be searched for secrets. In the same command, unpack or remove them; "
            "or bring them in under `files:`: {}".format(" ".join(unsearched))
        )
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    if sys.argv[1] == "check":
        check(sys.argv[2:])
    else:
        search(sys.argv[2], sys.argv[3:])
