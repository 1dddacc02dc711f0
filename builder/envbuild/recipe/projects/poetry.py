"""Poetry's projects. poetry-core reads what they declare."""

import logging
import os
from collections.abc import Collection, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal

import msgspec
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from poetry.core.factory import Factory
from poetry.core.masonry.utils.module import Module
from poetry.core.packages.dependency import Dependency
from poetry.core.packages.directory_dependency import DirectoryDependency
from poetry.core.packages.project_package import ProjectPackage
from poetry.core.packages.vcs_dependency import VCSDependency
from poetry.core.pyproject.toml import PyProjectTOML

from envbuild.errors import RecipeError
from envbuild.messages import msg
from envbuild.recipe.model import Index, ProjectSpec
from envbuild.recipe.projects.indexes import Place, declared_index, is_pypi
from envbuild.recipe.projects.locations import file_location, git_location
from envbuild.recipe.projects.lock_graph import Edge, add_selection, all_of, select, without_extras
from envbuild.recipe.projects.model import PackageSource, Project, check_selection, refusal
from envbuild.recipe.projects.poetry_lock import PoetryLock
from envbuild.recipe.projects.poetry_versions import python_specifier, specifier_of
from envbuild.recipe.projects.pyproject import Pyproject
from envbuild.secrets import redact

# It warns of a missing folder in any group. One that is needed gets an error of ours.
logging.getLogger("poetry.core").addHandler(logging.NullHandler())
_PROJECT_KEYS = ("dependencies", "optional-dependencies", "dynamic", "requires-python")
_POETRY_KEYS = ("dependencies", "dev-dependencies", "group", "extras", "packages", "readme")


class _Source(msgspec.Struct):
    name: str
    url: str = ""  # PyPI has none
    priority: Literal["default", "primary", "secondary", "supplemental", "explicit"] = "primary"
    default: bool = False
    secondary: bool = False

    def __post_init__(self) -> None:
        self.name = self.name.lower()
        self.priority = "default" if self.default else "secondary" if self.secondary else self.priority


class _Settings(msgspec.Struct, rename="kebab"):
    name: str = ""
    package_mode: bool = True
    source: list[_Source] = []


class _Declarations(PyProjectTOML):
    """The keys that matter here, so that poetry-core refuses no project for its licence or its authors."""

    def __init__(self, file: Pyproject) -> None:
        super().__init__(file.path)
        self.tables = file.toml(dict)
        for parent, key, kept in (
            (self.tables, "project", _PROJECT_KEYS),
            (self.tables.setdefault("tool", {}), "poetry", _POETRY_KEYS),
        ):
            parent[key] = {name: value for name, value in parent.get(key, {}).items() if name in kept}

    @property
    def data(self) -> dict[str, Any]:
        return self.tables


def read_poetry_project(path: Path, spec: ProjectSpec) -> Project:
    """Read the project beside that poetry.lock or pyproject.toml."""
    file = Pyproject(path.parent)
    settings: _Settings = file.tool("poetry", _Settings)
    own = file.tables.tool.get("poetry", {})
    if not (file.is_static or "dependencies" in own or (own and not file.tables.project)):
        what = msg("{0} does not list the project's dependencies", file.path.name)
        raise refusal(spec.path, file.path, "not-a-project", what, msg("name that folder under `pip:` instead"))
    groups = list(dict.fromkeys(map(canonicalize_name, ["main", *(spec.groups or ())])))
    project = Project(file=file.path, folder=path.parent, read=[file.path])
    try:
        package = _package(file)
        project.name, project.extras = package.name, list(package.extras)
        project.groups = sorted({"main", *package.dependency_group_names(include_optional=True)})
        check_selection(spec, project)
        python = package.python_versions
        project.python_range = file.at_key(python_specifier(python), "python", "requires-python")
        wanted = list(_wanted(package, groups, spec.extras))
        project.requirements = list(dict.fromkeys(file.at_key(_line(edge), one.pretty_name) for one, edge in wanted))
        if not os.path.isfile(lock_path := path.parent / "poetry.lock"):
            _add_sources(project, wanted)
    except RecipeError:
        raise
    except Exception as error:  # poetry-core trusts the shape of its input, and lets its parser's own errors through
        raise file.unreadable(redact(str(error).partition("\n")[0])) from None
    project.is_package = settings.package_mode and file.tables.build_system is not None and _has_code(package)
    roots = [edge for _, edge in wanted]
    if os.path.isfile(lock_path):
        _add_lock(project, file, PoetryLock(lock_path), roots, groups, spec.extras)
        return project
    known = {source.name for source in settings.source} | {"pypi"}
    for name in (one.source_name for one, _ in wanted if one.source_name and one.source_name.lower() not in known):
        what, fix = msg("there is no source `{0}`", name), msg("declare it, or correct the name")
        raise refusal(file.text(name), file.path, "unknown-name", what, fix)
    origins = [(edge.name, edge.origin) for edge in roots]
    project.indexes = list(_indexes(file, settings.source, roots, origins).values())
    return project


def _package(file: Pyproject) -> ProjectPackage:
    package = ProjectPackage(file.declared.name or file.tool("poetry", _Settings).name or "unnamed", "0")
    Factory.configure_package(package, _Declarations(file), file.path.parent)
    return package


def _has_code(package: ProjectPackage) -> bool:
    """Whether Poetry finds what it needs to install it. `poetry init` declares a package even for a few scripts."""
    try:
        module = Module(package.name, str(package.root_dir), package.packages)
        return all(include.elements for include in module.includes) and all(map(os.path.isfile, package.readmes))
    except (ValueError, KeyError, NotImplementedError):
        return False


def _wanted(
    package: ProjectPackage, groups: Collection[str], extras: Collection[str]
) -> Iterator[tuple[Dependency, Edge]]:
    """Yield the dependencies of these groups and extras."""
    tables = (package.dependency_group(name) for name in groups if package.has_dependency_group(name))
    declared = [dependency for table in tables for dependency in table.dependencies_for_locking]
    selected = set(map(canonicalize_name, extras))

    def is_asked(dependency: Dependency) -> bool:
        is_conditional = "extra" in str(dependency.marker) and not dependency.in_extras
        return is_conditional or not dependency.is_optional() or not selected.isdisjoint(dependency.in_extras)

    for _ in package.extras:  # an extra may be made of others
        selected |= {extra for own in declared if own.name == package.name and is_asked(own) for extra in own.extras}
    for one in declared:
        marker = None if one.marker.is_empty() else without_extras(str(one.marker), selected)
        if marker is not None and one.name != package.name and is_asked(one):
            specifier = SpecifierSet("" if one.is_direct_origin() else specifier_of(one.constraint))
            origin = _location(one).partition("#")[0] or (one.source_name or "").lower()
            yield one, Edge(one.name, specifier, one.extras, marker, origin)


def _line(edge: Edge) -> str:
    extras = f"[{','.join(sorted(edge.extras))}]" if edge.extras else ""
    return f"{edge.name}{extras}{edge.specifier}{edge.marker and f' ; {edge.marker}'}"


def _location(dependency: Dependency) -> str:
    url, subdirectory = dependency.source_url or "", dependency.source_subdirectory or ""
    if isinstance(dependency, VCSDependency):
        return git_location(dependency.source, dependency.reference, subdirectory)
    return file_location(Path(), url, subdirectory) if dependency.is_direct_origin() else ""


def _add_sources(project: Project, wanted: list[tuple[Dependency, Edge]]) -> None:
    """With no lock, add the sources of what the project requires, and of what its local packages do."""
    pending = [(dependency, edge.marker) for dependency, edge in wanted]
    for dependency, marker in pending:
        if not (location := _location(dependency)) or dependency.name == project.name:
            continue
        folder = dependency if isinstance(dependency, DirectoryDependency) else None
        if all((source.name, source.marker) != (dependency.name, marker) for source in project.sources):
            project.sources.append(PackageSource(dependency.name, location, marker, bool(folder and folder.develop)))
        path = folder and folder.full_path / "pyproject.toml"
        if path and os.path.isfile(path) and path not in project.read:
            project.read.append(path)
            inner = _wanted(_package(Pyproject(path.parent)), ["main"], dependency.extras)
            pending += [(one, all_of(marker, edge.marker)) for one, edge in inner]


def _add_lock(
    project: Project,
    file: Pyproject,
    lock: PoetryLock,
    roots: list[Edge],
    groups: Collection[str],
    extras: Collection[str],
) -> None:
    sources: list[_Source] = file.tool("poetry", _Settings).source
    entries = list(lock.entries(groups, [source.name for source in sources if source.priority == "explicit"]))
    selection = select(lock, entries, None if lock.has_markers else roots, extras)
    selection = {entry: marker for entry, marker in selection.items() if entry.name != project.name}
    known = {source.name for source in sources}
    sources += [_Source(name, url, "supplemental") for name, url in lock.indexes.items() if name not in known]
    if "pypi" in lock.indexes:  # then the lock alone says which packages are not PyPI's
        sources.insert(0, _Source("pypi", priority="default"))
    indexes = _indexes(file, sources, roots, [(entry.name, entry.origin) for entry in selection])
    project.indexes = list(indexes.values())
    add_selection(project, lock, selection, {name: index.name for name, index in indexes.items()})


def _indexes(
    file: Pyproject, sources: list[_Source], roots: list[Edge], origins: list[tuple[str, str]]
) -> dict[str, Index]:
    """Return the indexes by Poetry's names for them. `origins` pairs packages with the source that each comes from."""
    ordered = sorted(sources, key=lambda source: source.priority != "default")
    primary = [source for source in ordered if source.priority in ("default", "primary")]
    first = list(takewhile(lambda source: source.url and not is_pypi(source.url), primary))
    # A primary source turns PyPI off. Before Poetry 2 it did not, and so one that is named for a package is no mirror.
    mirrors = [one for one in first if one.priority == "default" or all(edge.origin != one.name for edge in roots)]
    has_pypi = any(not source.url or is_pypi(source.url) for source in ordered if source.priority != "explicit")
    indexes = {}
    for source in (source for source in ordered if source.url and not is_pypi(source.url)):
        own = [name for name, origin in origins if origin == source.name]
        if own or source.priority != "explicit":
            place: Place = (
                "instead" if [source] == mirrors[-1:] and not has_pypi else "before" if source in first else "after"
            )
            indexes[source.name] = declared_index(file, source.name, source.url, place, own)
    return indexes
