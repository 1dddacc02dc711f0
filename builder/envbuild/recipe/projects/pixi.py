"""pixi's projects: one environment of pixi.lock, which rattler reads, or with no lock of the manifest."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from packaging.utils import canonicalize_name
from rattler import CondaLockedBinaryPackage, Environment, LockFile, PypiLockedPackage
from rattler.exceptions import ParseCondaLockError

from envbuild.messages import msg
from envbuild.recipe.model import ProjectSpec
from envbuild.recipe.projects.locked_files import add_conda, add_wheel, platforms_to_read
from envbuild.recipe.projects.model import PackageSource, Project, ProjectFile, check_selection, refusal
from envbuild.recipe.projects.pixi_manifest import DEFAULT, Manifest, add_conda_source
from envbuild.recipe.text import real_path


def read_pixi_project(path: Path, spec: ProjectSpec) -> Project:
    """Read the project beside that lock or manifest."""
    folder = path.parent
    has_manifest = any(os.path.isfile(folder / name) for name in ("pixi.toml", "pyproject.toml"))
    manifest = Manifest(folder) if has_manifest else None
    file = ProjectFile(folder / "pixi.lock") if os.path.isfile(folder / "pixi.lock") else None
    locked = _environments(file) if file else {}
    names = sorted(locked if file or not manifest else {DEFAULT, *manifest.tables.environments})
    name = _selected(spec, path, names)
    project = manifest.project(name, bool(file)) if manifest else Project(file=path, folder=folder)
    project.groups = [name for name in names if name != DEFAULT]
    if file:
        project.file, project.read = file.path, [*project.read, file.path]
        _add_lock(project, file, locked[name])
    return project


def _environments(file: ProjectFile) -> dict[str, Environment]:
    try:
        return dict(LockFile.from_path(file.path).environments())
    except ParseCondaLockError as error:
        raise file.unreadable(error) from None


def _selected(spec: ProjectSpec, path: Path, names: Collection[str]) -> str:
    check_selection(spec, Project(file=path, folder=path.parent, groups=names))
    asked = spec.groups or (DEFAULT,)
    found = [name for name in names if canonicalize_name(name) in map(canonicalize_name, asked)]
    if len(found) != 1:
        what = msg("an image holds one of pixi's environments")
        raise refusal(asked[-1], path, "bad-value", what, msg("name one of {0} in `groups:`", ", ".join(names)))
    return found[0]


def _add_lock(project: Project, file: ProjectFile, environment: Environment) -> None:
    ordered = sorted(environment.platforms(), key=lambda platform: platform.name, reverse=True)
    platforms = {str(platform.subdir): platform for platform in ordered}
    for subdir, marker in platforms_to_read(platforms).items():
        for package in environment.packages(platforms[subdir]) or ():
            if isinstance(package, PypiLockedPackage):
                _add_pypi(project, file, package, marker)
            elif isinstance(package, CondaLockedBinaryPackage):
                record = package.repo_data_record()
                sha256, purl = (record.sha256 or b"").hex(), re.search(r"pkg:pypi/([\w.-]+)", record.to_json())
                add_conda(project, file, subdir, package.location, sha256, record.depends, purl[1] if purl else "")
            else:
                add_conda_source(project, file, package.name, package.location)


def _add_pypi(project: Project, file: ProjectFile, package: PypiLockedPackage, marker: str) -> None:
    name, location = canonicalize_name(package.name), package.location
    if location.startswith("git+"):
        project.sources.append(PackageSource(name, _git_location(location), marker))
    elif location.startswith("direct+"):
        project.sources.append(PackageSource(name, location.removeprefix("direct+"), marker))
    elif urlsplit(location).scheme in ("http", "https"):
        sha256 = b""
        with suppress(AttributeError):  # rattler's, where there is no hash
            sha256 = (package.hashes and package.hashes.sha256) or b""
        add_wheel(project, file, name, package.version, location, sha256.hex(), marker)
    elif (path := real_path(project.folder / location)) == project.folder:
        project.is_package = True
    elif all(source.name != name for source in project.sources):  # the manifest says whether it is editable
        project.sources.append(PackageSource(name, location if "://" in location else path.as_uri(), marker))


def _git_location(location: str) -> str:
    """Spell `git+URL?subdirectory=FOLDER#COMMIT` as pip does. Early locks do so themselves."""
    parts = urlsplit(location)
    if not parts.fragment or "=" in parts.fragment:
        return location
    address = parts._replace(path=parts.path.partition("@")[0], query="", fragment="").geturl()
    folder = parse_qs(parts.query).get("subdirectory")
    return f"{address}@{parts.fragment}" + (f"#subdirectory={folder[0]}" if folder else "")
