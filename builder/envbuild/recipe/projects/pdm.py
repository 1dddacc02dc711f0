"""PDM's projects. A newer pdm.lock gives each entry its groups and marker; an older one is walked."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import msgspec
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from envbuild.messages import msg
from envbuild.recipe.model import ProjectSpec
from envbuild.recipe.projects.indexes import Place, declared_index, index_of_build, is_pypi
from envbuild.recipe.projects.locations import file_location, git_location, is_folder
from envbuild.recipe.projects.lock_graph import Edge, LockEntry, Selection, add_selection, all_of, select, sha256_of
from envbuild.recipe.projects.model import PackageSource, Project, ProjectFile, refusal
from envbuild.recipe.projects.poetry_versions import python_specifier
from envbuild.recipe.projects.pyproject import Pyproject
from envbuild.recipe.requirement_line import LineError, file_name, parse_wanted, requirement_name
from envbuild.recipe.text import Text


class _Source(msgspec.Struct):
    name: str
    url: str = ""  # else it is in the user's own settings
    type: str = "index"
    username: str = ""
    password: str = ""
    include_packages: list[str] = []
    exclude_packages: list[str] = []


class _Resolution(msgspec.Struct, rename="kebab"):
    overrides: dict[str, str] = {}
    excludes: list[str] = []
    allow_prereleases: bool = False
    respect_source_order: bool = False
    exclude_newer: Any = ""


class _Settings(msgspec.Struct, rename="kebab"):
    distribution: bool = True
    package_type: str = "library"
    dev_dependencies: dict[str, list[str]] = {}
    source: list[_Source] = []
    resolution: _Resolution = msgspec.field(default_factory=_Resolution)
    overrides: dict[str, str] = {}  # their place in PDM 1


class _File(msgspec.Struct):
    file: str = ""
    url: str = ""
    hash: str = ""


class _Package(msgspec.Struct):
    name: str
    version: str = ""
    extras: list[str] = []  # an entry of its own holds what these add
    groups: list[str] | None = None
    sections: list[str] | None = None  # the groups, in the first formats
    marker: str = ""
    requires_python: str = ""
    dependencies: list[str] | dict[str, Any] = []
    files: list[_File] = []
    git: str = ""
    ref: str = ""
    revision: str = ""
    url: str = ""
    path: str = ""
    subdirectory: str = ""
    editable: bool = False


class _Target(msgspec.Struct):
    requires_python: str = ""


class _Metadata(msgspec.Struct):
    lock_version: str = "1"
    groups: list[str] | None = None
    targets: list[_Target] = []
    files: dict[str, list[_File]] = {}  # by name and version, before format 4.3


class _Lock(msgspec.Struct):
    metadata: _Metadata
    package: list[_Package] = []


def read_pdm_project(path: Path, spec: ProjectSpec) -> Project:
    """Read the project beside that pdm.lock or pyproject.toml."""
    file = Pyproject(path.parent)
    settings: _Settings = file.tool("pdm", _Settings)
    for name, lines in {"default": [], **settings.dev_dependencies}.items():
        file.groups[canonicalize_name(name)] = [*file.groups.get(canonicalize_name(name), ()), *lines]
    project = file.project(spec)
    project.is_package = bool(project.name) and settings.distribution and settings.package_type == "library"
    _add_resolution(project, file, settings)
    sources = _take_sources(project)
    if os.path.isfile(lock := path.parent / "pdm.lock"):
        groups = {"default", *map(canonicalize_name, [*spec.extras, *(spec.groups or ())])}
        _add_lock(project, file, ProjectFile(lock), groups, sources)
    else:
        file.without_lock(project, spec)
        project.sources = [source for source in sources if source.name]
        project.requirements += [file.text(_unnamed(source), near="-e ") for source in sources if not source.name]
        _add_indexes(project, file, {requirement_name(line): "" for line in project.requirements}, is_locked=False)
        project.as_of = file.day(settings.resolution.exclude_newer)
    return project


def _add_resolution(project: Project, file: Pyproject, settings: _Settings) -> None:
    project.excluded = [canonicalize_name(name) for name in settings.resolution.excludes]
    project.requirements = [line for line in project.requirements if requirement_name(line) not in project.excluded]
    for name, value in (settings.overrides | settings.resolution.overrides).items():
        joint = " @ " if "://" in value else "==" if value[:1].isdigit() else ""
        line = name if value == "*" else name + joint + _expanded(value, project.folder)
        project.overrides.append(file.at_key(line, name))
    if settings.resolution.allow_prereleases:
        project.uv_settings = {"prerelease": "allow"}


def _expanded(text: str, folder: Path) -> str:
    """Fill in the project's folder, as PDM's and Hatch's backends write it."""
    text = re.sub(r"file:///?\$\{PROJECT_ROOT\}|\{root:uri\}", lambda _: folder.as_uri(), text)
    return text.replace("${PROJECT_ROOT}", ".")


def _location(folder: Path, address: str, subdirectory: str = "", sha256: str = "") -> str:
    address = _expanded(address, folder)
    address = unquote(address.removeprefix("file://")) if address.startswith("file:///") else address
    return file_location(folder, address, subdirectory, sha256)


def _take_sources(project: Project) -> list[PackageSource]:
    """Leave only the name of each requirement that has a location, and return the locations. Some have no name."""
    lines, project.requirements, sources = project.requirements, [], []
    for line in lines:
        words = Text(_expanded(line, project.folder).removeprefix("-e ").strip(), line.where)
        try:
            wanted = parse_wanted(words, [])
        except LineError:  # it is reported with the recipe's mistakes
            wanted = None
        if not (wanted and wanted.location):
            project.requirements.append(line)
            continue
        if wanted.ref:
            location = git_location(wanted.location, wanted.ref, wanted.subdir)
        else:
            location = _location(project.folder, wanted.location, wanted.subdir, "".join(wanted.hashes[:1]))
        name, marker = "", wanted.marker
        if wanted.requirement:
            name, marker = canonicalize_name(wanted.requirement.name), str(wanted.requirement.marker or "")
            project.requirements.append(Text(str(wanted.requirement), line.where))
        sources.append(PackageSource(name, location, marker, line.startswith("-e ") and is_folder(location)))
    return sources


def _unnamed(source: PackageSource) -> str:
    return f"{'-e ' * source.editable}{source.location}{source.marker and f' ; {source.marker}'}"


def _add_lock(
    project: Project, pyproject: Pyproject, file: ProjectFile, groups: Collection[str], sources: list[PackageSource]
) -> None:
    lock = file.toml(_Lock)
    if (version := lock.metadata.lock_version).partition(".")[0] not in ("1", "2", "3", "4"):
        what = msg("its format, {0}, is not known", version)
        raise refusal(file.text(version), file.path, "bad-project-lock", what, msg("upgrade envbuild"))
    for group in sorted(set(groups) - set(map(canonicalize_name, lock.metadata.groups or groups))):
        what, fix = msg("it was locked without `{0}`", group), msg("run `pdm lock -G :all`")
        raise refusal(None, file.path, "bad-project-lock", what, fix)
    if not (pyproject.is_static or all(package.groups or package.sections for package in lock.package)):
        what = msg("{0} does not list the project's dependencies", pyproject.path.name)  # so no walk can start
        raise refusal(None, file.path, "bad-project-lock", what, msg("write the lock again with its own tool"))
    if lock.metadata.targets:
        try:
            pythons = python_specifier(" || ".join(target.requires_python or "*" for target in lock.metadata.targets))
        except ValueError as error:
            raise file.unreadable(error) from None
        limits = dict.fromkeys(filter(None, [*project.python_range.split(","), *pythons.split(",")]))
        project.python_range = file.at_key(",".join(limits), "requires_python")
    selection = _select(project, file, lock, groups, sources)
    origins = {entry.name: entry.origin for entry in selection if not entry.location}
    chosen = _add_indexes(project, pyproject, origins, is_locked=True)
    for entry in selection:
        entry.origin = chosen.get(entry.name) or index_of_build(entry.version, project.indexes)
    add_selection(project, file, selection, {index.name: index.name for index in project.indexes})


def _select(
    project: Project, file: ProjectFile, lock: _Lock, groups: Collection[str], sources: list[PackageSource]
) -> Selection:
    skipped = {project.name, *project.excluded}
    packages = [package for package in lock.package if canonicalize_name(package.name) not in skipped]
    has_markers = all(package.groups or package.sections for package in packages)
    entries: dict[tuple[str, str, str], LockEntry] = {}
    for package in packages:
        if has_markers and not any(
            canonicalize_name(name) in groups for name in package.groups or package.sections or ()
        ):
            continue
        new = _entry(project.folder, package, lock.metadata)
        entry = entries.setdefault((new.name, new.version, new.location.partition("#")[0]), new)
        entry.files |= new.files
        if not has_markers:
            extras = all_of(*(f'extra == "{extra}"' for extra in package.extras))
            entry.dependencies += [
                edge._replace(marker=all_of(edge.marker, extras)) for edge in _edges(package.dependencies)
            ]
        elif entry is new:
            entry.marker = package.marker
        else:
            entry.marker = entry.marker and package.marker and f"{entry.marker} or {package.marker}"
    if has_markers:
        return select(file, list(entries.values()))
    roots = list(_edges(project.requirements))
    for source in (source for source in sources if not source.name):
        address = re.sub(r"(@[^/]*)?(#.*)?$", "", source.location)
        same = (entry for entry in entries.values() if re.match(rf"{re.escape(address)}([@#]|$)", entry.location))
        roots += [Edge(entry.name, marker=source.marker) for entry in same]
    return select(file, list(entries.values()), roots)


def _entry(folder: Path, package: _Package, metadata: _Metadata) -> LockEntry:
    entry = LockEntry(canonicalize_name(package.name), package.version, python=_specifier(package.requires_python))
    spellings = (package.name, package.name.lower(), entry.name)
    files = package.files or [
        file for name in spellings for file in metadata.files.get(f"{name} {package.version}", ())
    ]
    entry.files = {file.file or file_name(file.url): digest for file in files if (digest := sha256_of(file.hash))}
    entry.origin = next((file.url for file in files), "")
    if package.git:
        entry.location = git_location(package.git, package.revision or package.ref, package.subdirectory)
    elif address := package.path or package.url:
        entry.location = _location(folder, address, package.subdirectory, entry.files.get(file_name(address), ""))
        entry.editable = package.editable and is_folder(entry.location)
    return entry


def _edges(lines: Collection[str]) -> Iterator[Edge]:
    """Parse requirements leniently: old packages have specifiers that no tool reads today."""
    for line in lines:
        words, _, marker = line.removeprefix("-e ").partition("; " if "://" in line else ";")
        if found := re.match(r"\s*([\w.-]+)\s*(?:\[(.*?)\])?(.*)", words.rpartition("#egg=")[2]):
            extras = frozenset(map(canonicalize_name, re.findall(r"[\w.-]+", found[2] or "")))
            yield Edge(canonicalize_name(found[1]), _specifier(found[3].strip(" ()")), extras, marker.strip())


def _specifier(text: str) -> SpecifierSet:
    with suppress(InvalidSpecifier):
        return SpecifierSet(text)
    return SpecifierSet()


def _add_indexes(project: Project, file: Pyproject, addresses: dict[str, str], is_locked: bool) -> dict[str, str]:
    """Add the sources, and return the index of each package that is tied to one.

    `addresses` has the known packages, each with the address of a file if the lock gives one.
    """
    settings: _Settings = file.tool("pdm", _Settings)
    names = [source.name for source in settings.source]
    chosen: dict[str, str] = {}
    for number, source in enumerate(settings.source):
        if not source.url or is_pypi(source.url):
            continue
        url, folder = _expanded(source.url, project.folder), source.url.rstrip("/").removesuffix("/simple") + "/"
        own = [
            name for name in addresses if _matches(name, source.include_packages) or addresses[name].startswith(folder)
        ]
        # With no lock, a pattern may also be meant for packages that only others need, which PyPI must not supply.
        is_open = not is_locked and any("*" in pattern for pattern in source.include_packages)
        is_later = settings.resolution.respect_source_order and "pypi" not in names[number:]
        is_limited = (source.include_packages or source.exclude_packages or is_later) and not is_open
        place: Place = "instead" if source.name == "pypi" else "after" if is_limited else "before"
        if source.username:
            login = ":".join(quote(word, safe="${}") for word in filter(None, (source.username, source.password)))
            url = url.replace("://", f"://{login}@", 1)
        if own or is_open or "*" not in source.exclude_packages:
            index = declared_index(file, source.name, url, place, own, flat=source.type == "find_links")
            project.indexes.append(index)
            chosen = dict.fromkeys(own, index.name) | chosen
    return chosen


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, canonicalize_name(pattern)) for pattern in patterns)
