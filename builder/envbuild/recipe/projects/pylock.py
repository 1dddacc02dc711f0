"""pylock.toml, the standard lock file, which uv also exports its own as."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from packaging.pylock import Package, PackageSdist, PackageWheel, Pylock, PylockValidationError
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from envbuild.messages import msg
from envbuild.recipe.model import Index, ProjectSpec
from envbuild.recipe.projects.indexes import index_name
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
    for url in dict.fromkeys(package.index for package in lock.packages if package.index):
        if name := index_name(url, project.indexes, declare=True):
            packages = tuple(package.name for package in lock.packages if package.index == url)
            project.indexes.append(Index(url=url, name=name, packages=packages))
    add_pylock(project, file, lock, spec.extras, [*(lock.default_groups or ()), *(spec.groups or ())])
    return project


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


def _from_index(project: Project, package: Package, marker: str) -> LockedPackage:
    files: list[PackageWheel | PackageSdist] = [*(package.wheels or ()), *filter(None, [package.sdist])]
    if not package.version:
        fix = msg("write the lock again with its own tool")
        raise refusal(None, project.file, "bad-value", msg("{0} has no version", package.name), fix)
    return LockedPackage(
        name=package.name,
        version=str(package.version),
        marker=marker,
        index=index_name(package.index or "", project.indexes),
        files={file.filename: file.hashes["sha256"] for file in files if "sha256" in file.hashes},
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
