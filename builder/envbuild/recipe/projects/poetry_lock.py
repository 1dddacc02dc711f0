"""poetry.lock. From format 2.1 on, each entry has its groups and marker; before, they follow from its dependencies."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from poetry.core.constraints.version import parse_constraint
from poetry.core.factory import Factory

from envbuild.messages import msg
from envbuild.recipe.projects.locations import file_location, git_location
from envbuild.recipe.projects.lock_graph import Edge, LockEntry, all_of, sha256_of
from envbuild.recipe.projects.model import ProjectFile, refusal
from envbuild.recipe.projects.poetry_versions import python_specifier, specifier_of
from envbuild.recipe.requirement_line import file_name, requirement_name


class _File(msgspec.Struct):
    file: str = ""
    hash: str = ""


class _Source(msgspec.Struct):
    type: str = ""
    url: str = ""
    reference: str = ""  # an index's name, or a git ref
    resolved_reference: str = ""
    subdirectory: str = ""


class _Dependency(msgspec.Struct):
    version: str = "*"
    markers: str = ""
    python: str = ""
    platform: str = ""
    optional: bool = False
    extras: list[str] = []


class _Package(msgspec.Struct):
    name: str
    version: str
    python_versions: str = msgspec.field(default="*", name="python-versions")
    groups: list[str] | None = None
    markers: str | dict[str, str] = ""  # by group, where they differ
    files: list[_File] | None = None
    develop: bool = False
    source: _Source = msgspec.field(default_factory=_Source)
    dependencies: dict[str, str | _Dependency | list[str | _Dependency]] = {}
    extras: dict[str, list[str]] = {}


class _Metadata(msgspec.Struct, rename="kebab"):
    lock_version: str = "1.0"
    files: dict[str, list[_File]] = {}  # format 1
    hashes: dict[str, list[str]] = {}  # before that


class _Lock(msgspec.Struct):
    metadata: _Metadata  # it comes last, so a lock that was cut short has none
    package: list[_Package] = []


class PoetryLock(ProjectFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        lock = self.toml(_Lock)
        if (version := lock.metadata.lock_version).partition(".")[0] not in ("1", "2"):
            what = msg("its format, {0}, is not known", version)
            raise refusal(self.text(version), path, "bad-project-lock", what, msg("upgrade envbuild"))
        self.packages = lock.package
        self.has_markers = all(package.groups is not None for package in lock.package)
        from_indexes = (package.source for package in lock.package if not self._is_direct(package))
        self.indexes = {source.reference.lower() or "pypi": source.url for source in from_indexes}
        self._files = {canonicalize_name(name): files for name, files in lock.metadata.files.items()}
        self._hashes = {canonicalize_name(name): hashes for name, hashes in lock.metadata.hashes.items()}
        self._counts = Counter(canonicalize_name(package.name) for package in lock.package)

    def entries(self, groups: Collection[str], explicit: Collection[str]) -> Iterator[LockEntry]:
        """Yield the entries that these groups may need. `explicit` names the indexes of that priority."""
        for package in self.packages:
            entry = self._entry(package)
            entry.is_explicit = bool(entry.location) or entry.origin in explicit
            if not self.has_markers:
                entry.dependencies = list(self._edges(package))
                with suppress(ValueError):  # old packages have ranges that no tool reads today
                    entry.python = SpecifierSet(python_specifier(package.python_versions))
                yield entry
            elif own := [group for group in package.groups or () if canonicalize_name(group) in groups]:
                given = package.markers
                markers = [given.get(group, "") for group in own] if isinstance(given, dict) else [given]
                entry.marker = " or ".join(markers) if all(markers) else ""
                if entry.marker != "<empty>":
                    yield entry

    @staticmethod
    def _is_direct(package: _Package) -> bool:
        return package.source.type in ("git", "directory", "file", "url")

    def _entry(self, package: _Package) -> LockEntry:
        name, source = canonicalize_name(package.name), package.source
        listed = self._files.get(name, []) if package.files is None else package.files
        entry = LockEntry(name, package.version, origin=source.reference.lower() or "pypi")
        entry.files = {file.file: digest for file in listed if (digest := sha256_of(file.hash))}
        entry.hashes = tuple(filter(None, map(sha256_of, self._hashes.get(name, ()))))
        if source.type == "git":
            commit = source.resolved_reference or source.reference
            entry.location = git_location(source.url, commit, source.subdirectory)
            entry.origin = git_location(source.url, source.reference)
        elif self._is_direct(package):
            digest = entry.files.get(file_name(source.url), "")
            entry.location = file_location(self.path.parent, source.url, source.subdirectory, digest)
            entry.origin = file_location(self.path.parent, source.url)
            entry.editable = package.develop and source.type == "directory"
        return entry

    def _edges(self, package: _Package) -> Iterator[Edge]:
        own = canonicalize_name(package.name)
        for typed, listed in package.dependencies.items():
            name = canonicalize_name(typed)
            for given in listed if isinstance(listed, list) else [listed]:
                wanted = _Dependency(given) if isinstance(given, str) else given
                marker = all_of(wanted.markers, self._old_marker(name, wanted))
                if wanted.optional and not re.search(r"\bextra\b", marker):
                    extras = [extra for extra, lines in package.extras.items() if name in map(requirement_name, lines)]
                    marker = all_of(marker, " or ".join(f'extra == "{extra}"' for extra in extras or ["-"]))
                specifier = SpecifierSet()
                if self._counts[name] > 1:  # else there is nothing to choose
                    with suppress(ValueError):
                        specifier = SpecifierSet(specifier_of(parse_constraint(wanted.version)))
                if "<empty>" not in marker:
                    yield Edge(name, specifier, frozenset(map(canonicalize_name, wanted.extras)), marker)
        for extra, lines in package.extras.items():  # an extra may be made of others
            for line in (line for line in lines if requirement_name(line) == own):
                others = re.findall(r"[\w.-]+", line.partition("[")[2].partition("]")[0])
                yield Edge(own, extras=frozenset(map(canonicalize_name, others)), marker=f'extra == "{extra}"')

    def _old_marker(self, name: str, wanted: _Dependency) -> str:
        """Return the marker that the keys `python` and `platform` stand for."""
        if not (wanted.python or wanted.platform):
            return ""
        keys: dict[str, Any] = {"python": wanted.python, "platform": wanted.platform}
        try:
            return str(Factory.create_dependency(name, keys).marker)
        except ValueError as error:
            raise self.unreadable(error) from None
