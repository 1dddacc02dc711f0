"""conda-lock.yml. rattler's reader refuses some real ones, and leaves out their categories."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import yaml
from packaging.utils import canonicalize_name

from envbuild.errors import RecipeError
from envbuild.recipe.conda_line import conda_name
from envbuild.recipe.model import ProjectSpec
from envbuild.recipe.projects.locked_files import add_conda, add_wheel, platforms_to_read
from envbuild.recipe.projects.model import CondaRequirement, PackageSource, Project, ProjectFile, check_selection

T = TypeVar("T")
MAIN = "main"


class _Package(msgspec.Struct):
    name: str
    version: str
    manager: Literal["conda", "pip"]
    platform: str
    url: str
    dependencies: dict[str, str] = {}
    hash: dict[str, str] = {}
    source: dict[str, str] | str = ""
    category: str = MAIN


class _Metadata(msgspec.Struct):
    sources: list[str] = []


class _Lock(msgspec.Struct):
    metadata: _Metadata
    package: list[_Package]
    version: Literal["1"] = "1"


class _Environment(msgspec.Struct):
    dependencies: list[Any] = []


def read_conda_lock(path: Path, spec: ProjectSpec) -> Project:
    """Read the category `main`, and those that `groups:` names."""
    file = ProjectFile(path)
    lock = _yaml(file, _Lock)
    categories = sorted({MAIN, *(package.category for package in lock.package)})
    project = Project(file=path, folder=path.parent, groups=categories, read=[path])
    check_selection(spec, project)
    selected = set(map(canonicalize_name, (MAIN, *(spec.groups or ()))))
    platforms = platforms_to_read({package.platform for package in lock.package})
    # A package has an entry for each of its categories.
    packages = {
        (package.platform, package.manager, package.name): package
        for package in lock.package
        if package.platform in platforms and canonicalize_name(package.category) in selected
    }
    for package in packages.values():
        marker, sha256 = platforms[package.platform], package.hash.get("sha256", "")
        if package.manager == "conda":
            depends = (f"{name} {limit}".strip() for name, limit in package.dependencies.items())
            add_conda(project, file, package.platform, package.url, sha256, depends)
        elif isinstance(package.source, dict) or package.url.startswith("git+"):
            project.sources.append(PackageSource(canonicalize_name(package.name), package.url, marker))
        else:
            add_wheel(project, file, package.name, package.version, package.url, sha256, marker)
    for source in lock.metadata.sources:
        _add_asked(project, path.parent / source)
    return project


def _yaml(file: ProjectFile, kind: type[T]) -> T:
    try:
        return msgspec.convert(yaml.load(file.content, yaml.CBaseLoader), kind)  # 3.10 stays text
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        raise file.unreadable(error) from None


def _add_asked(project: Project, path: Path) -> None:
    """Note which packages an environment.yml asks for, since the lock does not say. They stay when others go."""
    if path.suffix in (".yml", ".yaml") and os.path.isfile(path):
        with suppress(RecipeError):  # it may be a template, and the lock is whole without it
            file = ProjectFile(path)
            names = {conda_name(line) for line in _yaml(file, _Environment).dependencies if isinstance(line, str)}
            own = (pin for pin in project.conda_locked if pin.name in names)
            project.conda += [CondaRequirement(file.text(pin.name), pin.platform) for pin in own]
            project.read.append(path)
