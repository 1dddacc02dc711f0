"""pylock.toml, the standard lock file, which uv also exports its own as."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from packaging.pylock import Package, PackageSdist, PackageWheel, Pylock, PylockValidationError
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from envbuild.files import path_of_url
from envbuild.messages import msg
from envbuild.recipe.model import Index, ProjectSpec
from envbuild.recipe.projects.indexes import index_name, source_name
from envbuild.recipe.projects.lock_graph import python_limits
from envbuild.recipe.projects.model import LockedPackage, PackageSource, Project, ProjectFile, check_selection, refusal
from envbuild.recipe.projects.pyproject import Pyproject
from envbuild.recipe.text import real_path

_SELECTOR = re.compile(r'"([^"]+)" (not )?in (extras|dependency_groups)')


def read_pylock(path: Path, spec: ProjectSpec) -> Project:
    file = ProjectFile(path)
    lock = parse_pylock(file, file.toml(dict))
    project = Project(file=path, folder=path.parent)
    if (path.parent / "pyproject.toml").is_file():
        pyproject = Pyproject(path.parent)
        # The lock decides which groups there are, and may have one for the main dependencies.
        extras = tuple(name for name in spec.extras if canonicalize_name(name) in pyproject.extras)
        groups = tuple(name for name in spec.groups or () if canonicalize_name(name) in pyproject.groups)
        project = pyproject.project(ProjectSpec(path=spec.path, extras=extras, groups=groups))
    project.file, project.read = path, [*project.read, path]
    project.extras, project.groups = lock.extras or (), lock.dependency_groups or ()
    check_selection(spec, project)
    declare_indexes(project, lock)
    add_pylock(project, file, lock, spec.extras, [*(lock.default_groups or ()), *(spec.groups or ())])
    return project


def declare_indexes(project: Project, lock: Pylock, only_unhashed: bool = False) -> None:
    """Add the lock's indexes that the project does not declare; or only those that have a package with no hash."""
    urls = [(package, _index_url(project, package)) for package in lock.packages]
    for url in dict.fromkeys(url for package, url in urls if not (only_unhashed and _hashes(package))):
        if not index_name(url, project.indexes) and (name := index_name(url, project.indexes, declare=True)):
            own = [package for package, address in urls if address == url]
            is_flat = any(_folder_of(project, entry) == url for entry in _files(own[0]))
            name = source_name(path_of_url(url).name) if url.startswith("file:") else name  # alike in every checkout
            project.indexes.append(Index(url=url, name=name, flat=is_flat, packages=tuple(entry.name for entry in own)))


def parse_pylock(file: ProjectFile, content: dict[str, Any]) -> Pylock:
    try:
        return Pylock.from_dict(content)
    except PylockValidationError as error:
        raise file.unreadable(error) from None


def add_pylock(
    project: Project, file: ProjectFile, lock: Pylock, extras: Collection[str] = (), groups: Collection[str] = ()
) -> None:
    """Add the lock's packages, and its Pythons. Its paths start at the project's folder."""
    selected = {"extras": set(map(canonicalize_name, extras)), "dependency_groups": set(map(canonicalize_name, groups))}

    def decided(test: re.Match[str]) -> str:
        holds = (canonicalize_name(test[1]) in selected[test[3]]) != bool(test[2])
        return 'os_name != ""' if holds else 'os_name == ""'

    limits = lock.requires_python or SpecifierSet()
    if lock.environments:
        limits &= python_limits(file, [str(marker) for marker in lock.environments])
    if limits:
        project.python_range = file.text(str(limits), near="requires-python")
    for package in lock.packages:
        marker = _SELECTOR.sub(decided, str(package.marker or ""))
        if package.directory and real_path(project.folder / package.directory.path) == project.folder:
            project.is_package = True
        elif package.is_direct:
            editable = bool(package.directory and package.directory.editable)
            project.sources.append(PackageSource(package.name, _location(project, package), marker, editable))
        else:
            project.locked.append(_from_index(project, package, marker))


def _files(package: Package) -> list[PackageWheel | PackageSdist]:
    return [*(package.wheels or ()), *filter(None, [package.sdist])]


def _hashes(package: Package) -> dict[str, str]:
    return {file.filename: file.hashes["sha256"] for file in _files(package) if "sha256" in file.hashes}


def _folder_of(project: Project, file: PackageWheel | PackageSdist) -> str:
    """Return the address of the folder that holds a file. Empty unless that is on this machine."""
    if file.path:
        return real_path((project.folder / file.path).parent).as_uri()
    return real_path(path_of_url(file.url).parent).as_uri() if file.url and file.url.startswith("file:") else ""


def _index_url(project: Project, package: Package) -> str:
    """Return the address of its index, or else of the local folder that holds its files. Empty if the lock has none."""
    if package.index and package.index.startswith("file:"):
        return real_path(path_of_url(package.index)).as_uri()
    return package.index or next((_folder_of(project, file) for file in _files(package)), "")


def _from_index(project: Project, package: Package, marker: str) -> LockedPackage:
    if not package.version:
        fix = msg("write the lock again with its own tool")
        raise refusal(None, project.file, "bad-value", msg("{0} has no version", package.name), fix)
    return LockedPackage(
        name=package.name,
        version=str(package.version),
        marker=marker,
        index=index_name(_index_url(project, package), project.indexes),
        files=_hashes(package),
    )


def _location(project: Project, package: Package) -> str:
    source = package.vcs or package.archive or package.directory
    assert source
    address = getattr(source, "url", "") or real_path(project.folder / str(source.path)).as_uri()
    fragments = [f"subdirectory={source.subdirectory}"] if source.subdirectory else []
    if package.vcs:
        address = f"{package.vcs.type}+{address}@{package.vcs.commit_id}"
    elif package.archive and "sha256" in package.archive.hashes:
        fragments.append(f"sha256={package.archive.hashes['sha256']}")
    return address + ("#" + "&".join(fragments) if fragments else "")
