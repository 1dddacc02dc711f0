"""uv's projects: its settings in pyproject.toml, its workspaces, and uv.lock, which uv itself reads."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from envbuild.errors import RecipeError
from envbuild.messages import msg, verbatim
from envbuild.recipe.model import Index, PipSource, ProjectSpec
from envbuild.recipe.projects.indexes import is_pypi, source_name
from envbuild.recipe.projects.model import PackageSource, Project, ProjectFile, refusal
from envbuild.recipe.projects.pylock import add_pylock, declare_indexes, parse_pylock
from envbuild.recipe.projects.pyproject import Pyproject
from envbuild.recipe.requirement_line import requirement_name
from envbuild.recipe.text import real_path
from envbuild.secrets import redact

# With --frozen it reads the lock alone: it needs no Python, and builds nothing.
_EXPORT = "export --frozen --offline --no-cache --no-config --color=never --format=pylock.toml --no-default-groups"
# A file whose index gives no hash. The export would download it for one, so it is given a blank that is dropped again.
_UNHASHED = re.compile(r"(?m)^((?:\s*|sdist = )\{ )(?=(?:url|path|filename) = )(?!.*\bhash = )")
_BLANK = "0" * 64
_LOCAL_INDEX = re.compile(r'(?<=\{ registry = ")(?!/|\w+://)')  # the start of a path from the lock's folder


class _Index(msgspec.Struct):
    url: str
    name: str = ""
    explicit: bool = False  # only for the packages that name it
    default: bool = False  # in PyPI's place
    format: str = ""


class _Source(msgspec.Struct):
    index: str = ""
    path: str = ""
    url: str = ""
    git: str = ""
    rev: str = ""
    tag: str = ""
    branch: str = ""
    subdirectory: str = ""
    workspace: bool | str = False
    editable: bool | None = None
    marker: str = ""
    extra: str = ""
    group: str = ""


class _Workspace(msgspec.Struct):
    members: list[str] = []
    exclude: list[str] = []


class _Settings(msgspec.Struct, rename="kebab"):
    package: bool | None = None
    workspace: _Workspace | None = None
    default_groups: list[str] | str = []
    dev_dependencies: list[str] = []
    sources: dict[str, _Source | list[_Source]] = {}
    index: list[_Index] = []
    index_url: str = ""
    extra_index_url: list[str] = []
    find_links: list[str] = []
    constraint_dependencies: list[str] = []
    override_dependencies: list[str | dict[str, Any]] = []
    exclude_dependencies: list[str | dict[str, Any]] = []
    dependency_metadata: list[dict[str, Any]] = []
    prerelease: str = ""
    exclude_newer: Any = ""
    no_build_isolation_package: list[str] = []
    extra_build_dependencies: dict[str, list[str | dict[str, Any]]] = {}
    extra_build_variables: dict[str, dict[str, str]] = {}


def workspace_root(folder: Path) -> Path:
    """Return the root of the workspace that the folder is a member of, or else the folder."""
    parent = next((parent for parent in folder.parents if os.path.isfile(parent / "pyproject.toml")), None)
    with suppress(RecipeError):  # another project's mistakes are no concern here
        if parent and folder in _members(Pyproject(parent)):
            return parent
    return folder


def _members(root: Pyproject) -> list[Path]:
    workspace = root.tool("uv", _Settings).workspace or _Workspace()

    def matching(globs: list[str]) -> set[Path]:
        folders = (root.path.parent.glob(f"{glob.strip('/')}/pyproject.toml") for glob in globs)
        return {real_path(file.parent) for files in folders for file in files}

    return sorted(matching(workspace.members) - matching(workspace.exclude))


def read_uv_project(path: Path, spec: ProjectSpec) -> Project:
    """Read the project beside that uv.lock or pyproject.toml. A member of a workspace has its root's lock."""
    own, top = Pyproject(path.parent), workspace_root(path.parent)
    root = own if top == path.parent else Pyproject(top)
    settings, shared = own.tool("uv", _Settings), root.tool("uv", _Settings)
    if settings.dev_dependencies:
        own.groups[canonicalize_name("dev")] = [
            *own.groups.get(canonicalize_name("dev"), ()),
            *settings.dev_dependencies,
        ]
    defaults = own.groups if settings.default_groups == "all" else settings.default_groups
    groups = [name for name in defaults if name != "dev"] if spec.groups is None else list(spec.groups)
    project = own.project(spec, groups)
    project.read = list(dict.fromkeys([own.path, root.path]))
    project.is_package = project.is_package if settings.package is None else settings.package
    _add_settings(project, root, shared)
    selected = {("extra", canonicalize_name(name)) for name in spec.extras}
    selected |= {("group", canonicalize_name(name)) for name in groups}
    sources = [source for file in dict.fromkeys([own, root]) for source in _sources(file, selected)]
    declaring: dict[ProjectFile, _Settings] = {own: settings, root: shared}
    if os.path.isfile(top / "uv.toml"):
        config = ProjectFile(top / "uv.toml")
        declaring = {config: config.toml(_Settings), **declaring}
        project.read.append(config.path)
    project.indexes = list(_indexes(declaring, sources))
    if os.path.isfile(lock := top / "uv.lock"):
        project.file, project.read = lock, [*project.read, lock]
        options = [*(f"--extra={name}" for name in spec.extras), *(f"--group={name}" for name in groups)]
        _add_lock(project, [own, root], options)
    else:
        own.without_lock(project, spec)
        needed = map(requirement_name, project.requirements) if own.is_static else dict(sources)
        _add_sources(project, root, sources, list(needed))
        project.as_of = root.day(shared.exclude_newer)
    return project


def _add_settings(project: Project, root: Pyproject, settings: _Settings) -> None:
    overrides, excludes = settings.override_dependencies, settings.exclude_dependencies
    project.constraints = [root.text(line) for line in settings.constraint_dependencies]
    project.overrides = [root.text(line) for line in overrides if isinstance(line, str)]
    project.excluded = [requirement_name(line) for line in excludes if isinstance(line, str)]
    only_for_uv = {
        "override-dependencies": [table for table in overrides if isinstance(table, dict)],
        "exclude-dependencies": [table for table in excludes if isinstance(table, dict)],
        "dependency-metadata": settings.dependency_metadata,
        "prerelease": settings.prerelease,
    }
    project.uv_settings = {key: value for key, value in only_for_uv.items() if value}
    tools, variables = settings.extra_build_dependencies, settings.extra_build_variables
    for name in dict.fromkeys([*settings.no_build_isolation_package, *tools, *variables]):
        # What must match the run-time version is the image's own, so that build is not isolated either.
        at_run_time = any(isinstance(tool, dict) and tool.get("match-runtime") for tool in tools.get(name, ()))
        project.builds[canonicalize_name(name)] = PipSource(
            env={key: root.text(value) for key, value in variables.get(name, {}).items()},
            build_requires=tuple(root.text(tool) for tool in tools.get(name, ()) if isinstance(tool, str)),
            isolation=not (at_run_time or name in settings.no_build_isolation_package),
        )


def _sources(file: Pyproject, selected: set[tuple[str, Any]]) -> Iterator[tuple[str, _Source]]:
    """Yield the sources that hold for these extras and groups. Their paths are whole."""
    for name, listed in file.tool("uv", _Settings).sources.items():
        for source in listed if isinstance(listed, list) else [listed]:
            limits = {(key, canonicalize_name(getattr(source, key))) for key in ("extra", "group")}
            if all(limit in selected for limit in limits if limit[1]):
                path = source.path and str(real_path(file.path.parent / source.path))
                yield canonicalize_name(name), replace(source, path=path)


def _indexes(files: dict[ProjectFile, _Settings], sources: list[tuple[str, _Source]]) -> Iterator[Index]:
    """Yield the indexes that these files declare. Of two with one name, the first counts."""
    numbers, seen = count(1), set()
    for file, settings in files.items():
        listed = [*settings.index, *(_Index(url) for url in settings.extra_index_url)]
        listed += [_Index(url, format="flat") for url in settings.find_links]
        listed += [_Index(settings.index_url, default=True)] if settings.index_url else []
        for index, number in zip(listed, numbers, strict=False):
            own = tuple(dict.fromkeys(name for name, source in sources if index.name and source.index == index.name))
            url = index.url if "://" in index.url else real_path(file.path.parent / index.url).as_uri()
            name = "pypi" if index.default and not index.explicit else source_name(index.name or f"index-{number}")
            if name not in seen and not is_pypi(url) and (own or not index.explicit):
                packages = own if index.explicit else ()
                yield Index(url=file.text(url), name=name, flat=index.format == "flat", packages=packages)
            seen.add(name)


def _add_lock(project: Project, manifests: list[Pyproject], options: list[str]) -> None:
    """Have uv export a copy of the lock, beside copies of the project's and its workspace's pyproject.toml."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
    command, file = [find_uv_bin(), *_EXPORT.split(), *options], ProjectFile(project.file)
    texts = {manifest.path: manifest.content for manifest in manifests}
    start = json.dumps(f"{file.path.parent}/", ensure_ascii=False)[1:-1]
    with_whole_paths = _LOCAL_INDEX.sub(lambda _: start, file.content)
    texts[file.path] = _UNHASHED.sub(rf'\1hash = "sha256:{_BLANK}", ', with_whole_paths)
    with tempfile.TemporaryDirectory() as scratch:
        folder = scratch / project.folder.relative_to(file.path.parent)
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            (scratch / path.relative_to(file.path.parent)).write_text(text, encoding="utf-8")
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        said = done.stderr.strip().replace(scratch, str(file.path.parent))
        what = msg("uv cannot read it: {0}", verbatim(redact(said)[-1000:]))
        fix = msg("check the recipe's `extras:` and `groups:`, or run `uv lock`")
        raise refusal(None, project.file, "bad-project-lock", what, fix)
    project.is_package = False  # the lock says
    exported = done.stdout.replace(f'sha256 = "{_BLANK}"', 'blank = ""')
    lock = parse_pylock(file, msgspec.toml.decode(exported))
    declare_indexes(project, lock, only_unhashed=True)  # nothing could show that these are mirrors of PyPI
    add_pylock(project, file, lock)


def _add_sources(project: Project, root: Pyproject, sources: list[tuple[str, _Source]], pending: list[str]) -> None:
    """With no lock, add the sources of the `pending` packages, and of what the local ones among them require."""
    members = {canonicalize_name(Pyproject(folder).declared.name): folder for folder in _members(root)}
    members[canonicalize_name(root.declared.name)] = root.path.parent
    seen = {project.name}
    while pending:
        if (name := pending.pop(0)) in seen:
            continue
        seen.add(name)
        for source in (source for known, source in sources if known == name and not source.index):
            folder = members.get(canonicalize_name(name)) if source.workspace else Path(source.path)
            if not folder:
                what = msg("{0} is no member of the workspace", name)
                raise refusal(root.text(name), root.path, "bad-value", what, msg("correct it"))
            ref = source.rev or source.tag or source.branch
            remote = source.url or (source.git and f"git+{source.git.removeprefix('git+')}{ref and f'@{ref}'}")
            location = (remote or folder.as_uri()) + (source.subdirectory and f"#subdirectory={source.subdirectory}")
            editable = bool(source.workspace) if source.editable is None else source.editable
            project.sources.append(PackageSource(name, location, source.marker, editable))
            if not remote and os.path.isfile(folder / "pyproject.toml"):
                inner = Pyproject(folder)
                sources = [*sources, *(entry for entry in _sources(inner, set()) if entry[0] not in dict(sources))]
                pending += map(requirement_name, inner.declared.dependencies)
                project.read.append(inner.path)
