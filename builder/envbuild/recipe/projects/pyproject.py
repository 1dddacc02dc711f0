"""The standard tables of pyproject.toml: dependencies, extras and groups."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from envbuild.messages import msg
from envbuild.recipe.model import ProjectSpec
from envbuild.recipe.projects.model import Project, ProjectFile, check_selection, refusal
from envbuild.recipe.requirements import Requirements
from envbuild.recipe.text import Text


class _Project(msgspec.Struct, rename="kebab"):
    name: str = ""
    dependencies: list[str] = []
    dynamic: list[str] = []
    requires_python: str = ""
    optional_dependencies: dict[str, list[str]] = {}


class _Tables(msgspec.Struct, rename="kebab"):
    project: _Project | None = None
    dependency_groups: dict[str, list[str | dict[str, str]]] = {}
    build_system: dict[str, Any] | None = None
    tool: dict[str, Any] = {}


class Pyproject(ProjectFile):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "pyproject.toml")
        self.tables = self.toml(_Tables)
        self.declared = self.tables.project or _Project()
        self.extras = {canonicalize_name(name): lines for name, lines in self.declared.optional_dependencies.items()}
        self.groups = {canonicalize_name(name): lines for name, lines in self.tables.dependency_groups.items()}

    @property
    def is_static(self) -> bool:
        """Whether it lists its dependencies, so that no build has to be asked."""
        return bool(self.tables.project) and "dependencies" not in self.declared.dynamic

    def tool(self, name: str, kind: type[Any]) -> Any:
        try:
            return msgspec.convert(self.tables.tool.get(name, {}), kind)
        except msgspec.ValidationError as error:
            raise self.unreadable(f"[tool.{name}]: {error}") from None

    def project(self, spec: ProjectSpec, default_groups: Iterable[str] = ()) -> Project:
        """Return what it declares for the recipe's extras and groups."""
        project = Project(
            file=self.path,
            folder=self.path.parent,
            name=canonicalize_name(self.declared.name),
            is_package=bool(self.tables.project and self.tables.build_system is not None),
            python_range=self.text(self.declared.requires_python),
            extras=list(self.extras),
            groups=list(self.groups),
            read=[self.path],
        )
        check_selection(spec, project)
        lines = [*self.declared.dependencies, *(f"{project.name}[{extra}]" for extra in spec.extras)]
        for group in default_groups if spec.groups is None else spec.groups:
            lines += self._group(canonicalize_name(group), ())
        project.requirements = list(dict.fromkeys(self._without_itself(map(self.text, lines), project.name, set())))
        return project

    def without_lock(self, project: Project, spec: ProjectSpec) -> None:
        """Refuse a project that only a lock could tell the dependencies of, or have its build tell them."""
        if not (self.is_static or (self.tables.project and spec.install is not False)):
            what = msg("{0} does not list the project's dependencies, and there is no lock", self.path.name)
            raise refusal(spec.path, self.path, "not-a-project", what, msg("name that folder under `pip:` instead"))
        project.is_package |= not self.is_static

    def day(self, exclude_newer: object) -> Text | str:
        """Return the day that a tool's `exclude-newer` starts with. Empty if it is no date."""
        found = re.match(r"\d{4}-\d\d-\d\d", str(exclude_newer))
        return self.text(found[0]) if found else ""

    def _group(self, name: str, including: tuple[str, ...]) -> Iterator[str]:
        if name in including or name not in self.groups:
            what = msg("the group `{0}` does not exist, or includes itself", name)
            raise refusal(self.text(name), self.path, "bad-value", what, msg("correct it"))
        for line in self.groups[canonicalize_name(name)]:
            if isinstance(line, str):
                yield line
            else:
                yield from self._group(canonicalize_name(line.get("include-group", "")), (*including, name))

    def _without_itself(self, lines: Iterable[Text], name: str, seen: set[str]) -> Iterator[Text]:
        """Put an extra's lines in the place of a line by which the project asks for that extra of its own."""
        for line in lines:
            requirement = Requirements([]).parse(line)
            if not (requirement and canonicalize_name(requirement.name) == name):
                yield line  # a mistake in it is reported with the recipe's
                continue
            for extra in sorted(set(map(canonicalize_name, requirement.extras)) - seen):
                inner = self._without_itself(map(self.text, self.extras.get(extra, ())), name, seen | {extra})
                yield from (_limited(text, requirement) for text in inner)


def _limited(line: Text, outer: Requirement) -> Text:
    if not outer.marker or not (inner := Requirements([]).parse(line)):
        return line
    inner.marker = inner.marker & outer.marker if inner.marker else outer.marker
    return Text(str(inner), line.where)
