"""Where an image holds a local project's files, and what its build added to them. An image is read once."""

import csv
import hashlib
import posixpath
import re
import tarfile
from base64 import urlsafe_b64decode
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec
from packaging.utils import canonicalize_name

from envbuild.catalog.contribution import SOURCES
from envbuild.datafiles import Data
from envbuild.engines.model import ContainerSpec, Image
from envbuild.engines.protocol import Container, Engine
from envbuild.fetch.store import Store
from envbuild.files import digest_of
from envbuild.messages import msg
from envbuild.plan.locked import Snapshot, SnapshotFile
from envbuild.simulate.node import require_runnable

_FORMAT = 1  # of what is kept in the store
_LIST_DISTRIBUTIONS = """import glob, sys
for folder in filter(None, sys.path):
    print(*glob.glob(glob.escape(folder) + "/*.dist-info"), sep="\\n")"""


class Place(Data):
    """A folder or module of the image that is a copy of one in the project."""

    inside: str
    source: str  # below the project; empty for the whole of it
    owner: tuple[int, int] = (0, 0)
    built: tuple[SnapshotFile, ...] = ()  # what it holds besides, or otherwise, by paths below the project

    def path_of(self, name: str) -> str | None:
        """Return where it holds a file of the project, if that belongs in it."""
        if name == self.source:
            return self.inside
        prefix = f"{self.source}/" if self.source else ""
        return f"{self.inside}/{name.removeprefix(prefix)}" if name.startswith(prefix) else None


class Installed(Data):
    places: tuple[Place, ...]  # the first is the whole project; the rest are in site-packages
    elsewhere: tuple[SnapshotFile, ...] = ()  # the install's other files, such as scripts, by their paths in the image
    is_compiled: bool = False

    @property
    def built(self) -> dict[str, SnapshotFile]:
        return {file.path: file for place in self.places for file in place.built}


def read_installed(
    store: Store, engine: Engine, image: Image, python: str, name: str, distribution: str, source: Snapshot
) -> Installed:
    """`source` is the project as it was built into the image, and `name` its folder's name there."""

    def write(path: Path) -> None:
        require_runnable(engine, image)
        with engine.container(ContainerSpec(image, (python, "-I", "-c", _LIST_DISTRIBUTIONS), user="0")) as box:
            status, listed = box.output()
            if status != 0:
                raise engine.error(msg("the image could not be read"), listed)
            found = (line for line in listed.splitlines() if _distribution_at(line) == distribution)
            installed = _Reader(store, box, source).read(name, next(found, ""))
            path.write_bytes(msgspec.msgpack.encode(installed))

    saved = store.derived(f"installed-{digest_of([_FORMAT, image.id, name])[:32]}", write)
    return msgspec.msgpack.decode(saved.read_bytes(), type=Installed)


def _distribution_at(line: str) -> str | None:
    return canonicalize_name(posixpath.basename(line).partition("-")[0]) if line.endswith(".dist-info") else None


def import_units(names: Iterable[str]) -> set[str]:
    """Return the top-level modules among those files, and their outermost folders that hold a file themselves.

    A folder that holds only folders is a namespace, which other distributions may share.
    """
    holders = {posixpath.dirname(name) or name for name in names}
    return {unit for unit in holders if holders.isdisjoint(map(str, Path(unit).parents))}


class _Reader:
    def __init__(self, store: Store, box: Container, source: Snapshot) -> None:
        self.store, self.box, self.is_compiled = store, box, False
        self.hashes = {file.path: file.sha256 for file in source.files if file.sha256}
        self.by_hash: dict[str, list[str]] = defaultdict(list)
        for path, sha256 in self.hashes.items():
            self.by_hash[sha256].append(path)

    def read(self, name: str, dist_info: str) -> Installed:
        places, site = [self._place(f"{SOURCES}/{name}", "")], posixpath.dirname(dist_info)
        files = self._recorded(dist_info) if dist_info else {}  # a marker may have left the project out
        for unit in sorted(import_units(path for path in files if not path.startswith(("../", "/")))):
            own = {path: sha256 for path, sha256 in files.items() if f"{path}/".startswith(f"{unit}/")}
            if (origin := self._origin(unit, own)) is not None:
                places.append(self._place(f"{site}/{unit}", origin))
                files = {path: sha256 for path, sha256 in files.items() if path not in own}
        rest = tuple(SnapshotFile(path=f"{site}/{path}", mode=0, sha256=sha256) for path, sha256 in files.items())
        return Installed(places=tuple(places), elsewhere=rest, is_compiled=self.is_compiled)

    def _recorded(self, dist_info: str) -> dict[str, str]:
        """Return the sha256 of each installed file, by its path from site-packages."""
        self.is_compiled |= "Root-Is-Purelib: false" in self.box.read_text(f"{dist_info}/WHEEL")
        rows = csv.reader(self.box.read_text(f"{dist_info}/RECORD").splitlines())
        return {
            path: urlsafe_b64decode(digest.removeprefix("sha256=") + "==").hex()
            for path, digest, _ in rows
            if digest.startswith("sha256=") and not re.search(r"\.dist-info/|__pycache__/", path)
        }

    def _origin(self, unit: str, files: Mapping[str, str]) -> str | None:
        """Find what in the project the unit was copied from: that with most of its files, its name, the nearest."""
        votes: Counter[str] = Counter()
        for path, sha256 in files.items():
            below = path.removeprefix(unit)
            same = (name for name in self.by_hash.get(sha256, ()) if f"/{name}".endswith(below or f"/{unit}"))
            votes.update(f"/{name}".removesuffix(below)[1:] for name in same)
        ranked = ((-count, not f"/{name}".endswith(f"/{unit}"), len(name), name) for name, count in votes.items())
        return min(ranked)[-1] if votes else None

    def _place(self, inside: str, origin: str) -> Place:
        built, owners = [], []
        with self.box.archive(inside) as stream, tarfile.open(None, "r|", stream) as tar, self.store.scratch() as work:
            for member in tar:
                owners.append((member.uid, member.gid))
                name = posixpath.join(origin, member.name.lstrip("/").partition("/")[2]).rstrip("/")
                content = tar.extractfile(member) if member.isfile() and "/__pycache__/" not in f"/{name}" else None
                if not content:
                    continue
                data = content.read()
                if hashlib.sha256(data).hexdigest() != self.hashes.get(name):
                    self.is_compiled |= data.startswith(b"\x7fELF")
                    (work / "built").write_bytes(data)
                    mode = 0o755 if member.mode & 0o100 else 0o644
                    built.append(SnapshotFile(path=name, mode=mode, sha256=self.store.add(work / "built")))
        return Place(inside=inside, source=origin, owner=owners[0], built=tuple(built))
