"""Reading inside conda packages, wheels and Debian packages."""

import bz2
import io
import json
import os
import re
import shutil
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import zstandard
from debian.arfile import ArFile
from debian.debfile import DebFile
from packaging.utils import canonicalize_name

from envbuild.errors import Unavailable
from envbuild.fetch.store import Store
from envbuild.files import CHUNK, EPOCH, digest_of
from envbuild.messages import msg
from envbuild.plan.pins import Entry

_DISTRIBUTION = re.compile(r"(?:^|/)site-packages/([^/-]+)-([^/-]+?)(?:-py[\d.]+)?\.(?:dist|egg)-info(?:/|$)")
_MERGED_INTO_USR = ("bin", "sbin", "lib", "lib64")
_NOT_SEEDED = re.compile(r"usr/share/(doc|man|info|locale|lintian)/.")


@contextmanager
def conda_tar(package: Path, part: str) -> Iterator[tarfile.TarFile]:
    if not zipfile.is_zipfile(package):
        with tarfile.open(package, "r|bz2") as tar:
            yield tar
        return
    with zipfile.ZipFile(package) as outer:
        inner = outer.open(next(name for name in outer.namelist() if name.startswith(f"{part}-")))
        with tarfile.open(fileobj=zstandard.ZstdDecompressor().stream_reader(inner), mode="r|") as tar:
            yield tar


def conda_distributions(package: Path) -> dict[str, str]:
    """Return the versions of the Python distributions that a conda package installs."""
    with conda_tar(package, "info") as tar:
        listing = next((tar.extractfile(member) for member in tar if member.name == "info/paths.json"), None)
        paths = [entry["_path"] for entry in json.load(listing)["paths"]] if listing else []
    return {canonicalize_name(match[1]): match[2] for path in paths if (match := _DISTRIBUTION.search(path))}


def extract_program(package: Path, file_name: str, program: str, destination: Path) -> None:
    """Take one executable out of a wheel or a conda package."""
    script = f"/scripts/{program}"
    with zipfile.ZipFile(package) if file_name.endswith(".whl") else conda_tar(package, "pkg") as archive:
        if isinstance(archive, zipfile.ZipFile):
            stream = next((archive.open(name) for name in archive.namelist() if name.endswith(script)), None)
        else:
            stream = next((archive.extractfile(member) for member in archive if member.name == f"bin/{program}"), None)
        if not stream:
            what = msg("{0} holds no bin/{1}", file_name, program)
            raise Unavailable("bad-package", what, msg("run `envbuild lock --update {0}`", program))
        with destination.open("wb") as out:
            shutil.copyfileobj(stream, out)
    destination.chmod(0o555)


def bunzip2(package: Path, destination: Path) -> None:
    try:
        source = import_module("indexed_bzip2").open(str(package), parallelization=os.cpu_count() or 1)
    except ImportError:  # it uses every core, but has wheels for few platforms
        source = bz2.open(package)  # noqa: SIM115
    with source, destination.open("wb") as out:
        shutil.copyfileobj(source, out, CHUNK)


def deb_control(package: Path) -> str:
    return str(DebFile(package).debcontrol().dump())


def write_seed(packages: Sequence[Path], destination: Path) -> None:
    """Write the packages' files as one root file system, in which dpkg can then install them properly."""
    with tarfile.open(destination, "w", format=tarfile.GNU_FORMAT) as seed, ThreadPoolExecutor(2) as pool:
        written: set[str] = set()
        for members in pool.map(_deb_members, packages):
            for member, data in members:
                if member.name not in written:
                    written.add(member.name)
                    seed.addfile(member, io.BytesIO(data))
        for name in _MERGED_INTO_USR:
            if f"usr/{name}" in written:
                link = tarfile.TarInfo(name)
                link.type, link.linkname, link.mode, link.mtime = tarfile.SYMTYPE, f"usr/{name}", 0o777, EPOCH
                seed.addfile(link)


def deb_files(package: Path) -> Iterator[tuple[tarfile.TarInfo, bytes]]:
    with package.open("rb") as outer:
        part = next(part for part in ArFile(fileobj=outer).getmembers() if part.name.startswith("data.tar"))
        with tarfile.open(fileobj=io.BytesIO(part.read()), mode="r|*") as tar:
            for member in tar:
                stream = tar.extractfile(member) if member.isfile() else None
                yield member, stream.read() if stream else b""


def _deb_members(package: Path) -> list[tuple[tarfile.TarInfo, bytes]]:
    members = []
    for member, data in deb_files(package):
        name = member.name.removeprefix("./")
        if name in ("", ".") or _NOT_SEEDED.match(name) or (name in _MERGED_INTO_USR and member.issym()):
            continue
        member.name = _in_usr(name)
        if member.islnk():
            member.linkname = _in_usr(member.linkname.removeprefix("./"))
        members.append((member, data))
    return members


def _in_usr(name: str) -> str:
    return f"usr/{name}" if name.split("/")[0] in _MERGED_INTO_USR else name


def seed_archive(store: Store, entries: Sequence[Entry]) -> Path:
    packages = [store.path(entry.sha256) for entry in entries]
    return store.derived(digest_of(["seed", [entry.sha256 for entry in entries]]), lambda to: write_seed(packages, to))
