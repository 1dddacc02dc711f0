"""The extras and groups that bring a project its framework, or choose between its builds."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from envbuild.catalog.frameworks import load_framework
from envbuild.catalog.stacks import load_stack, stack_by_extra
from envbuild.catalog.versions import same_line, version_numbers
from envbuild.errors import RecipeError
from envbuild.plan.project import ProjectSoftware
from envbuild.recipe.model import ProjectSpec
from envbuild.recipe.projects import read_project
from envbuild.recipe.projects.model import Project

MAX_VARIANTS = 40  # of each kind, since the project is read again for each
UNKNOWN_CARD = "?"


class Variant(NamedTuple):
    """A project with one more extra or group."""

    name: str  # of that extra or group; empty for the project as it comes
    spec: ProjectSpec
    software: ProjectSoftware

    @property
    def stack(self) -> str:
        """The stack that it is for. Empty where nothing tells: a build with no label may well be for a card."""
        software, index = self.software, self.software.build_index
        label = software.framework.version.partition("+")[2] if software.framework else ""
        card = "" if software.stack == "cpu" else software.stack
        if label or index:
            if card or "cpu" in (label or (index.url if index else "")):
                return card or "cpu"
            return stack_by_extra(self.name) or (UNKNOWN_CARD if self.name else "")
        return stack_by_extra(self.name) or card

    @property
    def build(self) -> object:
        software = self.software
        return software.framework_name, software.framework, software.build_index, software.stack

    @property
    def packages(self) -> set[object]:
        return _packages(self.software.project)


def _packages(project: Project) -> set[object]:
    pins = ((pin.name, pin.version) for pin in project.locked)
    return {*project.requirements, *project.sources, *pins, *project.conda, *project.conda_locked}


class Variants:
    def __init__(self, spec: ProjectSpec, arch: str, framework: str = "") -> None:
        """`framework` is the one to prefer, where extras offer several."""
        self.arch, self.framework = arch, framework
        self.default = Variant("", spec, ProjectSoftware(read_project(spec), "", arch, framework))
        self.project = self.default.software.project

    def _read(self, name: str, **selection: tuple[str, ...]) -> Iterator[Variant]:
        spec = replace(self.default.spec, **selection)
        with suppress(RecipeError):  # such as one that conflicts with a default group, or is for another system
            yield Variant(name, spec, ProjectSoftware(read_project(spec), "", self.arch, self.framework))

    @cached_property
    def _by_group(self) -> dict[str, set[object]]:
        """The packages with each group alone. Each tool has its own rule for default groups, which these reveal."""
        names = list(self.project.groups)[:MAX_VARIANTS]
        return {name: variant.packages for name in names for variant in self._read(name, groups=(name,))}

    @cached_property
    def default_groups(self) -> list[str]:
        """The groups that the project comes with, and that must be named once any other is."""
        taken = [name for name, packages in self._by_group.items() if packages <= self.default.packages]
        bare = next(self._read("", groups=()), self.default).packages if taken else set()
        return [name for name in taken if self._by_group[name] - bare]

    @cached_property
    def offered(self) -> list[Variant]:
        """The variants that bring the framework or another build of it, or are rivals such as `cpu` and `gpu`."""
        if self.default.spec.extras:  # the user has chosen
            return []
        own = self.default.software.framework_name
        extras, groups = (
            [name for name in names if not own or stack_by_extra(name)][:MAX_VARIANTS]
            for names in (self.project.extras, self.project.groups)
        )
        kept = [name for name in self.default_groups if not stack_by_extra(name)]
        found = [variant for name in extras for variant in self._read(name, extras=(name,))]
        for name in (name for name in groups if name not in self.default_groups):
            found += self._read(name, groups=(*kept, name))
        named = {stack_by_extra(name) for name in (*extras, *groups)} - {""}
        wanted = own or self.framework
        return [
            variant
            for variant in found
            if not wanted or variant.software.framework_name in (wanted, own)
            if variant.build != self.default.build or (len(named) > 1 and stack_by_extra(variant.name))
        ]

    def cards(self) -> list[str]:
        """List the stacks that its extras and groups are for, the usual one first."""
        names = dict.fromkeys(variant.stack for variant in self.offered)
        known = (name for name in names if name not in ("", "cpu", UNKNOWN_CARD))
        return sorted(known, key=lambda name: not load_stack(name).signs.is_usual)

    def best(self, stack: str, version: str = "") -> Variant:
        """Return the one that fits that stack; else one that is for no stack, or for the CPU."""
        version = version or self.default.software.stack_version

        def rank(variant: Variant) -> tuple[object, ...]:
            software, fits = variant.software, variant.stack == stack
            release = software.stack_version if fits else ""
            return (
                bool(software.framework_name),
                bool(software.framework_name) and load_framework(software.framework_name).default,
                {"": 2, "cpu": 1, stack: 3}.get(variant.stack, 0),
                fits and bool(stack_by_extra(variant.name)),
                bool(release and version) and same_line(release, version),
                bool(release) and any(same_line(row.version, release) for row in load_stack(stack).releases),
                version_numbers(release),
                -len(variant.packages),
            )

        return max([self.default, *self.offered], key=rank)

    def left_out(self, chosen: Variant) -> tuple[list[str], list[str]]:
        """List the extras and the groups that it does not take."""
        held = self.default.packages if chosen.spec.groups is None else chosen.packages
        groups = [name for name, packages in self._by_group.items() if packages <= held]
        return (
            [name for name in self.project.extras if name not in chosen.spec.extras],
            [name for name in self.project.groups if name not in groups],
        )
