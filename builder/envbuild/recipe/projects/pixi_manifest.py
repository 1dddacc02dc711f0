"""pixi.toml, or `[tool.pixi]` in pyproject.toml: what one of its environments declares."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import field
from msgspec.structs import replace
from packaging.utils import canonicalize_name

from envbuild.messages import msg
from envbuild.recipe.conda_line import conda_fault, match_spec, pip_specifier
from envbuild.recipe.model import Index, PipSource, ProjectSpec
from envbuild.recipe.projects.indexes import index_name, is_pypi
from envbuild.recipe.projects.locked_files import platforms_to_read
from envbuild.recipe.projects.model import CondaRequirement, PackageSource, Project, ProjectFile, refusal
from envbuild.recipe.projects.pyproject import Pyproject
from envbuild.recipe.text import real_path

DEFAULT = "default"


class _Conda(msgspec.Struct):
    version: str = "*"
    build: str = ""
    path: str = ""
    git: str = ""
    url: str = ""


class _Pypi(msgspec.Struct):
    version: str = "*"
    extras: list[str] = []
    index: str = ""
    path: str = ""
    editable: bool = False
    url: str = ""
    git: str = ""
    rev: str = ""
    tag: str = ""
    branch: str = ""
    subdirectory: str = ""
    markers: str = field(default="", name="env-markers")


class _PypiOptions(msgspec.Struct, rename="kebab"):
    index_url: str = ""
    extra_index_urls: list[str] = []
    find_links: list[dict[str, str]] = []
    no_build_isolation: list[str] | bool = []
    dependency_overrides: dict[str, str | _Pypi] = {}


class _Target(msgspec.Struct, rename="kebab"):
    dependencies: dict[str, str | _Conda] = {}
    host_dependencies: dict[str, str | _Conda] = {}
    build_dependencies: dict[str, str | _Conda] = {}
    pypi_dependencies: dict[str, str | _Pypi] = {}


class _Feature(_Target, rename="kebab"):
    target: dict[str, _Target] = {}
    platforms: list[Any] = []
    system_requirements: dict[str, Any] = {}
    pypi_options: _PypiOptions = field(default_factory=_PypiOptions)


class _Environment(msgspec.Struct, rename="kebab"):
    features: list[str] = []
    no_default_feature: bool = False


class _Manifest(_Feature, rename="kebab"):
    workspace: _Feature | None = None
    project: _Feature | None = None  # its former name
    feature: dict[str, _Feature] = {}
    environments: dict[str, list[str] | _Environment] = {}


class Manifest:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pyproject = None if os.path.isfile(folder / "pixi.toml") else Pyproject(folder)
        self.file = self.pyproject or ProjectFile(folder / "pixi.toml")
        self.tables: _Manifest = self.pyproject.tool("pixi", _Manifest) if self.pyproject else self.file.toml(_Manifest)
        self.workspace = self.tables.workspace or self.tables.project or _Feature()

    def project(self, environment: str, has_lock: bool) -> Project:
        """Return what the environment declares. Where its packages come from is left to a lock, if there is one."""
        listed = self.tables.environments.get(environment, [])
        own = _Environment(listed) if isinstance(listed, list) else listed
        project = self._standard_tables(own)
        features = [self.tables.feature[name] for name in own.features if name in self.tables.feature]
        features += [] if own.no_default_feature else [self.tables]
        for options in (feature.pypi_options for feature in (*features, self.workspace)):
            self._add_options(project, options)
        project.system = sorted({name for feature in features for name in feature.system_requirements})
        names = [name if isinstance(name, str) else name.get("platform", "") for name in self.workspace.platforms]
        for platform, marker in platforms_to_read(names or ["linux-64"]).items():
            for feature in features:
                conda, pypi = _for_platform(feature, platform)
                for name, wanted in conda.items():
                    self._add_conda(project, name, wanted, platform if marker else "", has_lock)
                for name, package in pypi.items():
                    self._add_pypi(project, name, package, marker, has_lock)
        return project

    def _standard_tables(self, environment: _Environment) -> Project:
        """Read pyproject.toml's dependencies. Each of its extras and groups is a feature too."""
        file, names = self.pyproject, [canonicalize_name(name) for name in environment.features]
        known = {*map(canonicalize_name, self.tables.feature), *([*file.extras, *file.groups] if file else ())}
        for name in (name for name in environment.features if canonicalize_name(name) not in known):
            what = msg("the feature `{0}` does not exist", name)
            raise refusal(self.file.text(name), self.file.path, "bad-value", what, msg("correct it"))
        if not file:
            return Project(file=self.file.path, folder=self.folder, read=[self.file.path])
        if environment.no_default_feature:
            file.declared.dependencies = []
        extras, groups = (tuple(name for name in names if name in table) for table in (file.extras, file.groups))
        project = file.project(ProjectSpec(path=str(self.folder), extras=extras, groups=groups))
        project.is_package, project.extras = False, ()  # pixi installs it only as a dependency
        return project

    def _add_options(self, project: Project, options: _PypiOptions) -> None:
        if options.index_url and not is_pypi(options.index_url):
            project.indexes.append(Index(url=self.file.text(options.index_url), name="pypi"))
        for url in options.extra_index_urls:
            self._add_index(project, url)
        for link in options.find_links:
            url = link.get("url") or real_path(self.folder / link.get("path", "")).as_uri()
            self._add_index(project, url, flat=True)
        for name in options.no_build_isolation if isinstance(options.no_build_isolation, list) else ():
            project.builds[canonicalize_name(name)] = PipSource(isolation=False)
        for name, package in options.dependency_overrides.items():
            project.overrides.append(self.file.at_key(_requirement(name, _as_table(package), ""), name))

    def _add_index(self, project: Project, url: str, packages: Sequence[str] = (), flat: bool = False) -> None:
        if not (name := index_name(url, project.indexes, declare=True)):
            return
        known = next((index for index in project.indexes if index.name == name), None)
        if not known:
            project.indexes.append(Index(url=self.file.text(url), name=name, flat=flat, packages=tuple(packages)))
        elif known.packages:
            more = replace(known, packages=tuple(dict.fromkeys([*known.packages, *packages])))
            project.indexes[project.indexes.index(known)] = more

    def _add_conda(self, project: Project, name: str, wanted: _Conda, platform: str, has_lock: bool) -> None:
        line = self.file.at_key(f"{name} {wanted.version} {wanted.build}".strip().removesuffix(" *"), name)
        if wanted.path or wanted.git or wanted.url:
            if not has_lock:
                add_conda_source(project, self.file, name, wanted.path)
            return
        if fault := conda_fault(line):
            raise refusal(line, self.file.path, "bad-value", msg("`{0}` is no conda package", line), fault)
        project.conda.append(CondaRequirement(line, platform))
        if name == "python" and (limits := pip_specifier(match_spec(line).version or "")):
            both = dict.fromkeys(filter(None, [*project.python_range.split(","), *str(limits).split(",")]))
            project.python_range = self.file.at_key(",".join(sorted(both)), name)
            if not has_lock and (one := re.fullmatch(r"==(3\.\d+)(\.[\d.*]+)?", str(limits))):
                project.python = self.file.at_key(one[1], name)

    def _add_pypi(self, project: Project, name: str, package: _Pypi, marker: str, has_lock: bool) -> None:
        marker = f"({package.markers}) and {marker}" if package.markers and marker else package.markers or marker
        path = real_path(self.folder / package.path)
        if package.path and path == self.folder:
            project.is_package = True
            if self.pyproject and package.extras:
                spec = ProjectSpec(path=str(path), extras=tuple(package.extras), groups=())
                project.requirements += self.pyproject.project(spec).requirements
            return
        project.requirements.append(self.file.at_key(_requirement(name, package, marker), name))
        if package.index:
            self._add_index(project, package.index, [canonicalize_name(name)])
        ref = package.rev or package.tag or package.branch
        remote = package.url or (package.git and f"git+{package.git.removeprefix('git+')}{ref and f'@{ref}'}")
        if package.path or (remote and not has_lock):
            location = (remote or path.as_uri()) + (package.subdirectory and f"#subdirectory={package.subdirectory}")
            project.sources.append(PackageSource(canonicalize_name(name), location, marker, package.editable))


def add_conda_source(project: Project, file: ProjectFile, name: str, path: str) -> None:
    """Take a package that pixi would build, if it is the project itself and pip can build it too."""
    if not (
        path and real_path(project.folder / path) == project.folder and (project.folder / "pyproject.toml").exists()
    ):
        what = msg("the conda package {0} comes from no channel", name)
        fix = msg("choose an environment without it, or list the packages under `conda:` and `pip:`")
        raise refusal(file.text(name), file.path, "not-available", what, fix)
    project.is_package = True


def _targets(feature: _Feature, platform: str) -> Iterator[_Target]:
    """Yield the tables that hold for the platform, the most specific last."""
    system = platform.partition("-")[0]
    selectors = [*(() if system == "win" else ["unix"]), system, platform]
    yield feature
    yield from (feature.target[name] for name in selectors if name in feature.target)


def _for_platform(feature: _Feature, platform: str) -> tuple[dict[str, _Conda], dict[str, _Pypi]]:
    conda: dict[str, str | _Conda] = {}
    pypi: dict[str, str | _Pypi] = {}
    for target in _targets(feature, platform):
        conda |= target.dependencies | target.host_dependencies | target.build_dependencies
        pypi |= target.pypi_dependencies
    return (
        {name.lower(): _Conda(wanted) if isinstance(wanted, str) else wanted for name, wanted in conda.items()},
        {name: _as_table(package) for name, package in pypi.items()},
    )


def _as_table(package: str | _Pypi) -> _Pypi:
    return _Pypi(package) if isinstance(package, str) else package


def _requirement(name: str, package: _Pypi, marker: str) -> str:
    extras = f"[{','.join(package.extras)}]" if package.extras else ""
    return f"{name}{extras}{'' if package.version == '*' else package.version}{marker and f' ; {marker}'}"
