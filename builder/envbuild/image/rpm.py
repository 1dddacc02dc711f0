"""Reading an RPM database with no rpm: SQLite, openEuler's ndb, and the Berkeley DB of EulerOS and Kylin."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from envbuild.errors import Failed
from envbuild.image.tree import Tree
from envbuild.messages import msg

_FOLDERS = ("/usr/lib/sysimage/rpm", "/var/lib/rpm")
_NAME, _VERSION, _RELEASE, _EPOCH, _PROVIDES, _REQUIRE_FLAGS, _REQUIRES = 1000, 1001, 1002, 1003, 1047, 1048, 1049
_ARCH, _SOURCE_RPM = 1022, 1044
_INT32 = 4
_WHILE_INSTALLING = 0x1000000 | 0x2000 | 0x600 | 0xA0  # rpmlib(), and for the scripts %verify, %pre, %post and %*trans
_HASH_PAGES, _OFF_PAGE, _PAGE_HEADER = (2, 13), 3, 26


class RpmPackage(NamedTuple):
    name: str
    version: str  # [EPOCH:]VERSION-RELEASE
    provides: list[str]
    requires: list[str]
    arch: str
    source_rpm: str  # the file's name


class DamagedDatabase(Failed):
    pass


def database_path(tree: Tree) -> str:
    """Return the path of the RPM database, if the image has one."""
    return next((path for folder in _FOLDERS for name in _READERS if (path := tree.real(f"{folder}/{name}"))), "")


def rpm_packages(name: str, file: Path) -> list[RpmPackage]:
    """Read a copy of the database. `name` is its path in the image, which tells its format."""
    try:
        packages = [_package(header) for header in _READERS[name.rpartition("/")[2]](file)]
    except (struct.error, sqlite3.Error, LookupError, ValueError) as error:
        what = msg("{0} cannot be read: {1}", name, error.args[0])
        raise DamagedDatabase("file-damaged", what, msg("run `rpm --rebuilddb` in the image")) from None
    return [package for package in packages if package.name != "gpg-pubkey"]


def _package(header: bytes) -> RpmPackage:
    count, _ = struct.unpack_from(">II", header)
    index, data = header[8 : 8 + 16 * count], header[8 + 16 * count :]
    tags = {tag: (kind, place, number) for tag, kind, place, number in struct.iter_unpack(">IIII", index)}

    def values(tag: int) -> list[str]:
        kind, place, number = tags.get(tag, (0, 0, 0))
        if kind == _INT32:
            return list(map(str, struct.unpack_from(f">{number}I", data, place)))
        return [text.decode(errors="replace") for text in data[place:].split(b"\0", number)[:number]]

    epoch = "".join(f"{number}:" for number in values(_EPOCH) if number != "0")
    needs = zip(values(_REQUIRES), values(_REQUIRE_FLAGS), strict=True)
    requires = [name for name, flags in needs if not int(flags) & _WHILE_INSTALLING]
    version = f"{epoch}{values(_VERSION)[0]}-{values(_RELEASE)[0]}"
    arch, source_rpm = "".join(values(_ARCH)), "".join(values(_SOURCE_RPM))
    return RpmPackage(values(_NAME)[0], version, values(_PROVIDES), requires, arch, source_rpm)


def _from_sqlite(file: Path) -> Iterator[bytes]:
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?immutable=1", uri=True)) as database:
        yield from (blob for (blob,) in database.execute("SELECT blob FROM Packages"))


def _from_ndb(file: Path) -> Iterator[bytes]:
    """Yield the headers. Slots come first; each names a package's 16-byte blocks, which start with their length."""
    data = file.read_bytes()
    magic, slot_pages = struct.unpack_from("<4s8xI", data)
    if magic != b"RpmP":
        raise ValueError(msg("it is not an ndb file"))
    for number, block in struct.iter_unpack("<4xII4x", data[32 : 4096 * slot_pages]):
        if number:
            (length,) = struct.unpack_from("<12xI", data, 16 * block)
            yield data[16 * (block + 1) : 16 * (block + 1) + length]


def _from_berkeley(file: Path) -> Iterator[bytes]:
    """Yield the headers. A hash page lists keys and values in turn; a large value lies in a chain of pages."""
    data = file.read_bytes()
    magic, size = struct.unpack_from("<12xI4xI", data)
    if magic != 0x061561:
        raise ValueError(msg("it is not a Berkeley DB hash file"))
    pages = [data[start : start + size] for start in range(0, len(data), size)]
    for page in (page for page in pages if page[25] in _HASH_PAGES):
        places = struct.unpack_from(f"<{struct.unpack_from('<H', page, 20)[0]}H", page, _PAGE_HEADER)
        for key, value in zip(places[::2], places[1::2], strict=True):
            if page[value] == _OFF_PAGE:
                following, length = struct.unpack_from("<4xII", page, value)
                parts: list[bytes] = []
                while following and len(parts) < len(pages):
                    parts.append(pages[following][_PAGE_HEADER:])
                    (following,) = struct.unpack_from("<16xI", pages[following])
                yield b"".join(parts)[:length]
            elif any(page[key + 1 : key + 5]):  # key 0 holds the count
                yield page[value + 1 : key]


_READERS = {"rpmdb.sqlite": _from_sqlite, "Packages.db": _from_ndb, "Packages": _from_berkeley}
