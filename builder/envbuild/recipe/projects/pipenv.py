"""Pipenv's projects. Their categories are the groups, and Pipfile.lock lists all that each needs."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from packaging.markers import default_environment
from packaging.utils import canonicalize_name

from envbuild.messages import msg
from envbuild.recipe.model import ProjectSpec
from envbuild.recipe.projects.indexes import Place, declared_index, index_of_build, is_pypi
from envbuild.recipe.projects.locations import file_location, git_location, is_folder
from envbuild.recipe.projects.lock_graph import LockEntry, add_selection, all_of, select, sha256_of
from envbuild.recipe.projects.model import PackageSource, Project, ProjectFile, check_selection, refusal
from envbuild.secrets import redact

T = TypeVar("T")
_GROUPS = {"packages": "default", "dev-packages": "dev", "develop": "dev"}
_NOT_CATEGORIES = ("source", "requires", "scripts", "pipenv", "pipfile", "build-system", "_meta")


class _Source(msgspec.Struct):
    url: str
    name: str = ""


class _Requires(msgspec.Struct):
    python_version: str = ""
    python_full_version: str = ""


class _Options(msgspec.Struct):
    allow_prereleases: bool = False


class _Settings(msgspec.Struct):
    source: list[_Source] = []
    sources: list[_Source] = []  # as the lock calls them
    requires: _Requires = msgspec.field(default_factory=_Requires)
    pipenv: _Options = msgspec.field(default_factory=_Options)


class _Package(msgspec.Struct):
    version: str = ""
    extras: list[str] = []
    markers: str = ""
    index: str = ""
    hashes: list[str] = []
    git: str = ""
    hg: str = ""
    svn: str = ""
    bzr: str = ""
    ref: str = ""
    subdirectory: str = ""
    path: str = ""
    file: str = ""
    editable: bool = False


class _PipenvFile(ProjectFile):
    """A Pipfile or its lock, which have the same shape."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.is_lock = path.name == "Pipfile.lock"
        try:
            tables = msgspec.json.decode(self.content, type=dict) if self.is_lock else self.toml(dict)
        except (msgspec.DecodeError, RecursionError) as error:
            raise self.unreadable(error) from None
        self.settings = self._convert(
            tables.get("_meta") if self.is_lock else tables, _Settings, "_meta" * self.is_lock
        )
        categories = {name: table for name, table in tables.items() if name not in _NOT_CATEGORIES}
        self.groups = {canonicalize_name(_GROUPS.get(name, name)): table for name, table in categories.items()}

    def _convert(self, value: object, kind: type[T], key: str) -> T:
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            raise self.unreadable(f"{key}: {error}" if key else error) from None

    def packages(self, groups: list[str]) -> Iterator[tuple[str, _Package]]:
        for group in groups:
            for name, given in self._convert(
                self.groups.get(canonicalize_name(group), {}), dict[str, Any], group
            ).items():
                table = {"version": given} if isinstance(given, str) else given
                package = self._convert(table, _Package, name)
                # A marker's variable may be a key, as in `sys_platform = "== 'linux'"`.
                tests = [f"{key} {table[key]}" for key in default_environment() if key in table]
                package.markers = all_of(package.markers, *tests)
                package.version = "" if package.version.strip() == "*" else package.version.strip()
                if "://" in package.version:
                    package.file, package.version = package.version, ""
                name, _, extras = name.partition("[")
                package.extras += re.findall(r"[\w.-]+", extras)
                yield name, package


def read_pipenv_project(path: Path, spec: ProjectSpec) -> Project:
    """Read the Pipfile and the Pipfile.lock in that file's folder. Either may be missing."""
    paths = (path.parent / name for name in ("Pipfile", "Pipfile.lock"))
    files = [_PipenvFile(path) for path in paths if os.path.isfile(path)]
    first, last = files[0], files[-1]
    project = Project(file=first.path, folder=path.parent, read=[file.path for file in files if not file.is_lock])
    project.groups = sorted({"default", *(group for file in files for group in file.groups)})
    check_selection(spec, project)
    groups = list(dict.fromkeys(["default", *map(canonicalize_name, spec.groups or ())]))
    _add_python(project, first)
    if first.settings.pipenv.allow_prereleases:
        project.uv_settings = {"prerelease": "allow"}
    indexes = _add_indexes(project, first, list(last.packages(groups)))
    if not first.is_lock:
        for name, package in first.packages(groups):
            _add_declared(project, first, name, package, has_lock=last.is_lock)
    if last.is_lock:
        for group in (group for group in groups if group not in last.groups):
            what, fix = msg("it was locked without `{0}`", group), msg("run `pipenv lock`")
            raise refusal(None, last.path, "bad-project-lock", what, fix)
        # Of two entries for one package the later is taken, and Pipenv prefers the default category's.
        entries = list(_entries(project, last, groups[::-1], indexes))
        add_selection(project, last, select(last, entries), {index.name: index.name for index in project.indexes})
    return project


def _add_python(project: Project, file: _PipenvFile) -> None:
    requires = file.settings.requires
    if found := re.match(r"(\d)\.\d+", requires.python_full_version or requires.python_version):
        project.python = file.at_key(found[0], "python_full_version", "python_version")
        if found[1] != "3":
            project.python_range = file.at_key(f"=={found[0]}.*", "python_full_version", "python_version")


def _add_indexes(project: Project, file: _PipenvFile, packages: list[tuple[str, _Package]]) -> dict[str, str]:
    """The first source is for every package, the others for those that name them. Return our names for Pipenv's."""
    sources, names = file.settings.source or file.settings.sources, {"pypi": ""}
    has_pypi = any(is_pypi(source.url) for source in sources)
    for number, source in enumerate(sources):
        names[source.name] = ""
        if not is_pypi(url := _with_variables(source.url)):
            own = [canonicalize_name(name) for name, package in packages if package.index == source.name != ""]
            place: Place = "after" if number else "before" if has_pypi else "instead"
            index = declared_index(file, source.name or f"index-{number + 1}", url, place, own, url.endswith(".html"))
            project.indexes.append(index)
            names[source.name] = index.name
    for name in (package.index for _, package in packages if package.index and package.index not in names):
        what, fix = msg("there is no source `{0}`", redact(name)), msg("declare it, or correct the name")
        raise refusal(file.text(name), file.path, "unknown-name", what, fix)
    return names


def _with_variables(url: str) -> str:
    """Write `$NAME` as `${NAME}`, and drop the quotes with which Pipenv lets one be wrapped."""
    return re.sub(r"""(['"]?)\$(?:\{(\w+)\}|([A-Za-z_]\w*))\1""", lambda found: f"${{{found[2] or found[3]}}}", url)


def _location(folder: Path, package: _Package) -> str:
    if package.git:
        url = _with_variables(package.git).partition("#")[0]
        return git_location(url, "" if url.endswith(f"@{package.ref}") else package.ref, package.subdirectory)
    for system in (system for system in ("hg", "svn", "bzr") if getattr(package, system)):
        return f"{system}+{getattr(package, system).removeprefix(f'{system}+')}"  # refused by name later
    if not (address := _with_variables(package.path or package.file)):
        return ""
    digests = list(filter(None, map(sha256_of, package.hashes)))
    address = re.sub(r"^file:(?!//)", "", address)
    return file_location(folder, address, package.subdirectory, digests[0] if len(digests) == 1 else "")


def _limits(package: _Package, version: str = "") -> str:
    extras = f"[{','.join(package.extras)}]" if package.extras else ""
    version = f"=={version}" if version[:1].isdigit() else version
    return f"{extras}{version}{package.markers and f' ; {package.markers}'}"


def _is_unnamed(name: str, location: str) -> bool:
    """Whether the key is only the start of a hash, as old Pipenv wrote for a path or an address."""
    return bool(location and re.fullmatch("[0-9a-f]{7}", name))


def _add_unnamed(project: Project, file: ProjectFile, name: str, package: _Package, location: str) -> None:
    line = f"{'-e ' * (package.editable and is_folder(location))}{location}{_limits(package)}"
    project.requirements.append(file.at_key(line, name))


def _add_declared(project: Project, file: ProjectFile, name: str, package: _Package, has_lock: bool) -> None:
    location = _location(project.folder, package)
    if location == project.folder.as_uri() and (has_lock or not package.extras):
        project.name, project.is_package = canonicalize_name(name), True
    elif _is_unnamed(name, location):
        if not has_lock:
            _add_unnamed(project, file, name, package, location)
    else:
        project.requirements.append(file.at_key(name + _limits(package, "" if location else package.version), name))
        if location and not has_lock:
            editable = package.editable and is_folder(location)
            project.sources.append(PackageSource(canonicalize_name(name), location, package.markers, editable))


def _entries(project: Project, file: _PipenvFile, groups: list[str], indexes: dict[str, str]) -> Iterator[LockEntry]:
    for name, package in file.packages(groups):
        location, hashes = _location(project.folder, package), tuple(filter(None, map(sha256_of, package.hashes)))
        # Old Pipenv could copy a range into the lock. The hashes then prove or refute that it stands for its start.
        exact = re.fullmatch(rf"(?:===?{'|[>~]=' if hashes else ''})?\s*(\d[^,*]*)", package.version)
        if location == project.folder.as_uri():
            project.name, project.is_package = canonicalize_name(name), True
        elif _is_unnamed(name, location):
            _add_unnamed(project, file, name, package, location)
        elif not (location or exact or package.hashes):  # pip takes the newest that fits
            project.requirements.append(file.at_key(name + _limits(package, package.version), name))
        else:
            entry = LockEntry(canonicalize_name(name), exact[1] if exact else package.version or "*", package.markers)
            entry.hashes, entry.location, entry.editable = hashes, location, package.editable and is_folder(location)
            entry.origin = indexes.get(package.index) or index_of_build(entry.version, project.indexes)
            yield entry
