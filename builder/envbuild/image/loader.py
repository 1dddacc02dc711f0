"""What glibc's loader would do in an image: the same search order, breadth first, reusing what is loaded."""

import copy
import posixpath
import re
import struct
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from envbuild.arch import MACHINES
from envbuild.image.elf import Elf, symbol_hash
from envbuild.image.tree import Identity, Tree

_CACHE_MAGIC = b"glibc-ld.so.cache1.1"


class Loaded(NamedTuple):
    path: str  # with links followed
    elf: Elf
    origin: str  # the folder that it was found in
    rpath: tuple[str, ...]  # its own, then that of whatever loaded it


class Need(NamedTuple):
    by: str
    name: str
    version: str = ""  # set if the library is there, but lacks this version of its symbols
    found: str = ""


class Shadow(NamedTuple):
    by: str
    name: str
    found: str
    meant: str


@dataclass
class LoadResult:
    objects: dict[str, Loaded] = field(default_factory=dict)  # the root and all that it needs
    unmet: list[Need] = field(default_factory=list)
    shadows: list[Shadow] = field(default_factory=list)


class Loader:
    def __init__(self, tree: Tree, arch: str, env: Mapping[str, str], who: Identity) -> None:
        self.tree, self.arch, self.who = tree, arch, who
        self.library_path = [path for path in re.split("[:;]", env.get("LD_LIBRARY_PATH", "")) if path[:1] == "/"]
        self.preloads = re.findall(r"[^\s:]+", f"{env.get('LD_PRELOAD', '')} {tree.text('/etc/ld.so.preload')}")
        triplet = f"{MACHINES.get(arch, arch)}-linux-gnu"
        multiarch = [f"/lib/{triplet}", f"/usr/lib/{triplet}"]
        self.system = [*(multiarch if tree.real(multiarch[0]) else ["/lib64", "/usr/lib64"]), "/lib", "/usr/lib"]
        if tree.glob("/lib/ld-musl-*"):
            self.system.append("/usr/local/lib")
        self._exports = cache(lambda path: tree.index.elf_files[path].exported())

    @cached_property
    def cache(self) -> dict[str, list[str]]:
        """Parse ld.so.cache. The loader never reads ld.so.conf, so a folder counts only once ldconfig has run."""
        data = self.tree.index.texts.get(self.tree.real("/etc/ld.so.cache"), b"")
        data = data[max(data.find(_CACHE_MAGIC), 0) :]
        found: dict[str, list[str]] = {}
        if data.startswith(_CACHE_MAGIC) and len(data) >= 48:
            count = min(struct.unpack_from("<I", data, 20)[0], (len(data) - 48) // 24)
            for places in struct.iter_unpack("<4xII12x", data[48 : 48 + count * 24]):
                name, path = (data[at : data.find(0, at)].decode(errors="replace") for at in places)
                found.setdefault(name, []).append(path)
        return found

    def usable(self, path: str) -> bool:
        elf = self.tree.elf(path)
        return bool(elf and elf.arch == self.arch and not elf.damage and not self.tree.barrier(self.who, path))

    def own_folders(self, search: str, origin: str) -> tuple[str, ...]:
        folders = (re.sub(r"\$ORIGIN\b|\$\{ORIGIN\}", lambda _: origin, folder) for folder in search.split(":"))
        return tuple(folder for folder in folders if folder.startswith("/"))

    def candidates(self, name: str, by: Loaded | None = None) -> Iterator[str]:
        """Yield every path that is tried, in order."""
        if "/" in name:
            yield from self.own_folders(name, by.origin if by else "/")
            return
        runpath = self.own_folders(by.elf.runpath, by.origin) if by else ()
        for folder in (*(by.rpath if by and not by.elf.runpath else ()), *self.library_path, *runpath):
            yield f"{folder}/{name}"
        yield from self.cache.get(name, ())
        yield from (f"{folder}/{name}" for folder in self.system)

    def find(self, name: str, by: Loaded | None = None) -> str:
        return next(filter(self.usable, self.candidates(name, by)), "")

    def undefined(self, names: Iterable[str], among: Iterable[str]) -> list[str]:
        """Return the names that none of those libraries defines."""
        return _not_exported(names, map(self._exports, among))

    def defined_nowhere(self, names: Iterable[str]) -> list[str]:
        """Return the names that no file of the image defines. All files' symbols are too many to keep."""
        return _not_exported(names, (elf.exported() for elf in self.tree.index.elf_files.values()))


def _not_exported(names: Iterable[str], exports: Iterator[set[int]]) -> list[str]:
    """Return the names that are in none of the sets, reading no more of those than needed."""
    wanted = {symbol_hash(name): name for name in names}
    left = set(wanted)
    while left and (defined := next(exports, None)) is not None:
        left -= left & defined
    return sorted(wanted[number] for number in left)


class Process:
    """A running program, as far as its libraries go."""

    def __init__(self, loader: Loader, program: str = "") -> None:
        self.loader = loader
        self.names: dict[str, Loaded] = {}  # by path, soname and the name that was asked for
        self.rpath: tuple[str, ...] = ()
        self.start = LoadResult()
        if real := program and loader.usable(program) and loader.tree.real(program):
            for path in filter(None, map(loader.find, loader.preloads)):
                self.start.objects |= self.load(path).objects
            started = self.load(real)
            self.start = LoadResult(self.start.objects | started.objects, started.unmet, started.shadows)
            self.rpath = started.objects[real].rpath

    def fork(self) -> "Process":
        twin = copy.copy(self)
        twin.names = dict(self.names)
        return twin

    def assume_loaded(self, outcome: LoadResult) -> None:
        for loaded in outcome.objects.values():
            self.names.setdefault(loaded.path, loaded)
            self.names.setdefault(loaded.elf.soname or loaded.path, loaded)

    def _admit(self, path: str, inherited: tuple[str, ...], elf: Elf | None = None) -> Loaded:
        real, origin = self.loader.tree.real(path), posixpath.dirname(path)
        if elf or real not in self.names:
            elf = elf or self.loader.tree.index.elf_files[real]
            own = () if elf.runpath else self.loader.own_folders(elf.rpath, origin)
            self.names[real] = Loaded(real, elf, origin, (*own, *inherited))
            self.names.setdefault(elf.soname or real, self.names[real])
        return self.names[real]

    def load(self, path: str, instead: Elf | None = None) -> LoadResult:
        """Load as dlopen would, leaving nothing behind on failure. With `instead`, as if that file were there."""
        before, outcome = dict(self.names), LoadResult()
        root = self._admit(path, self.rpath, instead)
        outcome.objects[root.path] = root
        ahead = deque([root])
        while ahead:
            one = ahead.popleft()
            for name in one.elf.needed:
                if not (other := self.names.get(name) or self._search(name, one, outcome)):
                    outcome.unmet.append(Need(one.path, name))
                elif other.path not in outcome.objects:
                    outcome.objects[other.path] = other
                    ahead.append(other)
            for name, version in one.elf.needed_versions:
                if (other := self.names.get(name)) and other.elf.versions and version not in other.elf.versions:
                    outcome.unmet.append(Need(one.path, name, version, other.path))
        if outcome.unmet:
            self.names = before
        return outcome

    def _search(self, name: str, by: Loaded, outcome: LoadResult) -> Loaded | None:
        loader = self.loader
        if not (path := loader.find(name, by)):
            return None
        found = self.names[name] = self._admit(path, by.rpath)
        if posixpath.dirname(path) in loader.library_path:
            # What would have been taken but for LD_LIBRARY_PATH: the library's own copy, or the system's.
            others = (at for at in loader.candidates(name, by) if posixpath.dirname(at) not in loader.library_path)
            meant = loader.tree.real(next(filter(loader.usable, others), "")) if "/" not in name else ""
            if meant in loader.tree.index.elf_files and loader.tree.index.elf_files[meant] != found.elf:
                outcome.shadows.append(Shadow(by.path, name, found.path, meant))
        return found
