"""Giving a job the present source of the local projects in its image, with no build."""

import hashlib
import posixpath
import re
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from envbuild.archives import Content, Single
from envbuild.engines.model import Image
from envbuild.fetch.store import Store
from envbuild.plan.locked import Snapshot, SnapshotFile
from envbuild.plan.pins import FOLDER, entries_of
from envbuild.project.unit import BuildUnit
from envbuild.recipe.declaration import DECLARING_FILES, declaration_in
from envbuild.simulate.installed import Installed, Place, import_units, read_installed

_DECLARING = (*DECLARING_FILES, "MANIFEST.in", "requirements*.txt", "requirements/*.txt")
_COMPILER_INPUT = re.compile(
    r".*\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|tpp|s|asm|cu|cuh|hip|mlu|asc|cce|pyx|pxd|pxi|i|rs|go|zig|f|f\d\d|pyf|cmake)"
    r"(\.in)?|CMakeLists\.txt|Makefile|meson[._].*|Cargo\.(toml|lock)|go\.(mod|sum)",
    re.I,
)
_NOT_REQUIREMENTS = (".py", ".md", ".rst")
_EMPTY = hashlib.sha256().hexdigest()


class Replacement(NamedTuple):
    """The files for one place of the image."""

    inside: str
    is_whole: bool  # then an empty folder must hide the image's; otherwise they are laid over it
    files: dict[str, Content]
    owner: tuple[int, int]


@dataclass(frozen=True)
class LocalProject:
    """A project in an image, as it was built and as it is now."""

    unit: BuildUnit
    image: Image
    name: str  # a key of Plan.folders
    before: Snapshot
    without: Collection[Path] = ()  # the job's data and output, which are no source

    @property
    def folder(self) -> Path:
        return Path(self.unit.plan.folders[self.name])

    @property
    def store(self) -> Store:
        return self.unit.workspace.store

    @cached_property
    def installed(self) -> Installed:
        unit = self.unit
        pins = (pin.name for pin in entries_of(unit.sections, "pip") if (pin.source, pin.path) == (FOLDER, self.name))
        engine, python = unit.workspace.engine(), unit.plan.python
        return read_installed(self.store, engine, self.image, python, self.name, next(pins, ""), self.before)

    @cached_property
    def _old(self) -> dict[str, SnapshotFile]:
        return {file.path: file for file in self.before.files}

    @cached_property
    def _new(self) -> dict[str, SnapshotFile]:
        below = (path.relative_to(self.folder) for path in self.without if self.folder in path.parents)
        skipped = tuple(f"{path.as_posix()}/" for path in below)
        files = self.unit.snapshots[str(self.folder)].files
        return {file.path: file for file in files if file.path in self._old or not f"{file.path}/".startswith(skipped)}

    @cached_property
    def changed(self) -> list[str]:
        """The files that are new, edited or gone."""
        old, new = self._old, self._new
        files = {name for side in (old, new) for name, file in side.items() if not file.is_folder}
        return sorted(name for name in files if old.get(name) != new.get(name))

    @property
    def changed_declarations(self) -> list[str]:
        """The changed files that say what the project needs, or how it is built."""
        declared = declaration_in(self.folder) if self.changed else None
        paths = [self.folder / name for name in DECLARING_FILES] if declared and declared.requires is None else []
        # Only its build knows which files it reads, so any that it names counts.
        text = b"".join(path.read_bytes() for path in paths if path.is_file()).decode(errors="replace")
        named = set(re.findall(r"[\w.-]+\.\w+", text))
        return [
            name
            for name in self.changed
            if any(fnmatch(name, pattern) for pattern in _DECLARING)
            or (posixpath.basename(name) in named and not name.endswith(_NOT_REQUIREMENTS))
        ]

    def needing_build(self, read_only_root: bool) -> list[str]:
        """List the changed files that a copy cannot bring into effect."""
        if not self.changed:
            return []
        stuck = {place.source for place in self.modules if read_only_root}
        gone = [place for place in self.places if place.source and place.source not in self._new]
        return [
            name
            for name in self.changed
            if name in stuck or any(place.path_of(name) for place in gone) or self._is_built_from(name)
        ]

    def _is_built_from(self, name: str) -> bool:
        installed, path = self.installed, PurePosixPath(name)
        old, new, built = self._old.get(name), self._new.get(name), installed.built
        if name in built:  # `shell` lends the folder such files
            return bool(old) or not new or new.sha256 != built[name].sha256
        if installed.is_compiled and _COMPILER_INPUT.fullmatch(path.name):
            return True
        if path.suffix == ".proto" and any(other.endswith("_pb2.py") for other in built):
            return True
        if path.suffix == ".in" and name.removesuffix(".in") in built:
            return True
        if path.suffix == ".py" and any(f"/{name}".endswith(f"/{module}.py") for module in self._converted_modules):
            return True
        if not old or not old.sha256:
            return False
        # It is installed under another name too. A script's first line is rewritten, so its name has to tell.
        copies = (file for file in (*built.values(), *installed.elsewhere) if file.sha256 != _EMPTY)
        return any(file.sha256 == old.sha256 or file.path.endswith(f"/bin/{path.name}") for file in copies)

    @cached_property
    def _converted_modules(self) -> list[str]:
        """The paths, with no suffix, of modules that may stand for a Python file, as Cython's and mypyc's do."""
        paths = [path for path in self.installed.built if path.endswith(".so")]
        paths += [file.path.rpartition("-packages/")[2] for file in self.installed.elsewhere]
        return [re.sub(r"\.[^/]*$", "", path) for path in paths if path.endswith((".so", ".py"))]

    @property
    def modules(self) -> list[Place]:
        """The places that are single files."""
        return [place for place in self.places if place.source in self._new and not self._new[place.source].is_folder]

    @cached_property
    def places(self) -> list[Place]:
        """Where the image holds the project, and where the packages that are new would be installed."""
        places = list(self.installed.places)
        for place in self.installed.places[1:]:
            site, _, unit = place.inside.rpartition("-packages/")
            if not f"/{place.source}".endswith(f"/{unit}"):
                continue  # it was renamed
            root = place.source.removesuffix(unit)
            # At the project's top lie scripts and tests too, so there only a namespace can gain a package.
            within = root or unit.partition("/")[0] + "/"
            new = (name for name in self.changed if name.startswith(within) and name.endswith(".py"))
            homeless = [name for name in new if name not in self._old and not any(p.path_of(name) for p in places[1:])]
            for added in sorted(import_units(name.removeprefix(root) for name in homeless)):
                places.append(Place(inside=f"{site}-packages/{added}", source=root + added))
        return places

    def built_below(self, folder: Path) -> dict[str, Content]:
        """Return the files that its build made and that belong in that folder, by their names there."""
        if not (folder.is_relative_to(self.folder) or self.folder.is_relative_to(folder)):
            return {}
        paths = {self.folder / name: file for name, file in self.installed.built.items()}
        return {
            path.relative_to(folder).as_posix(): self._stored(file)
            for path, file in paths.items()
            if path.is_relative_to(folder)
        }

    def replacements(self, read_only_root: bool) -> Iterator[Replacement]:
        """Yield what to put in place of the image's older copies."""
        now = int(time.time())
        for place in self.places if self.changed else ():
            if not (changed := [name for name in self.changed if place.path_of(name)]):
                continue
            # An engine can add a file to a container, and cannot delete one.
            is_whole = place not in self.modules and (read_only_root or not all(map(self._can_overwrite, changed)))
            names = self._new if is_whole else changed
            files: dict[str, Content] = {place.inside: Single(self.folder / place.source)}
            # With the image's fixed time, an edit that keeps the size could leave the old bytecode valid.
            files |= {path: Single(self.folder / name, mtime=now) for name in names if (path := place.path_of(name))}
            if is_whole:
                files |= {place.path_of(file.path) or "": self._stored(file) for file in place.built}
            yield Replacement(place.inside, is_whole, files, place.owner)

    def _can_overwrite(self, name: str) -> bool:
        return name not in self._old or bool(self._old[name].sha256 and name in self._new and self._new[name].sha256)

    def _stored(self, file: SnapshotFile) -> Single:
        return Single(self.store.path(file.sha256), file.mode)
