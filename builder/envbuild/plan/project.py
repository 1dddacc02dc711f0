"""A recipe's project: the stack, framework and Python that it is for, and the part of its lock that a Plan keeps."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import starmap

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from envbuild.arch import MACHINES
from envbuild.catalog import stacks
from envbuild.catalog.frameworks import (
    conda_distribution,
    framework_names,
    framework_providing,
    is_framework_index,
    load_framework,
)
from envbuild.catalog.pythons import PYTHONS, preferred_pythons
from envbuild.catalog.signature import adapters_of
from envbuild.catalog.versions import line_of, never_meet, version_numbers
from envbuild.errors import Position
from envbuild.messages import msg
from envbuild.plan.project_conda import CondaPackages
from envbuild.plan.user_pins import UserPin, marker_holds
from envbuild.recipe.load import RecipeFile
from envbuild.recipe.model import Index, ProjectSpec, Recipe
from envbuild.recipe.projects import read_project
from envbuild.recipe.projects.model import LockedPackage, Project, refusal
from envbuild.recipe.requirement_line import requirement_name
from envbuild.recipe.requirements import Requirements
from envbuild.recipe.text import Text


@lru_cache(maxsize=8)
def project_of(file: RecipeFile, spec: ProjectSpec) -> Project:
    """Read a project once for each reading of its recipe, although many Plans are made of that."""
    return read_project(spec)


def with_project_defaults(recipe: Recipe, project: Project, arch: str) -> Recipe:
    """Fill in the stack and the day from the project, where the recipe is silent."""
    if not isinstance(recipe.stack.name, Text):  # a default has no place in the file
        recipe = replace(recipe, stack=replace(recipe.stack, name=ProjectSoftware(project, "", arch).stack or "cpu"))
    return replace(recipe, as_of=recipe.as_of or project.as_of)


def locked_for(locked: Iterable[LockedPackage], python: str, arch: str) -> dict[str, LockedPackage]:
    """Select a lock's packages, by name. A lock that has none for that architecture gives those of the other."""
    found = ({pin.name: pin for pin in locked if marker_holds(pin.marker, python, own)} for own in (arch, *MACHINES))
    return next(filter(None, found), {})


def pythons_of(project: Project) -> list[str]:
    """List the Pythons that the project allows: the one that it names, then those nearest to it or most usual."""
    try:
        limits = SpecifierSet(project.python_range)
    except InvalidSpecifier:
        what = msg("`{0}` is no range of Python versions", project.python_range)
        raise refusal(project.python_range, project.file, "bad-value", what, msg("correct it")) from None
    pythons = list(dict.fromkeys([*preferred_pythons(), *PYTHONS[1:]]))
    if project.python:
        pythons.sort(key=lambda python: abs(version_numbers(python)[1] - version_numbers(project.python)[1]))
    if allowed := [python for python in pythons if not never_meet(limits, SpecifierSet(f"=={python}.*"))]:
        return allowed
    what = msg("the project needs Python {0}, and an image has 3.6 or later", project.python_range)
    raise refusal(project.python_range, project.file, "not-available", what, msg("correct it"))


class ProjectSoftware:
    """What a project is made for, on one Python and architecture."""

    def __init__(self, project: Project, python: str, arch: str, preferred: str = "") -> None:
        """`preferred` is the recipe's framework, which counts if the project has several."""
        self.project, self.pythons, self.arch, self.preferred = project, pythons_of(project), arch, preferred
        self.python = python or self.pythons[0]
        parsed = ((line, Requirements([]).parse(line)) for line in project.requirements)
        self.declared: list[tuple[Text, Requirement]] = [(line, wanted) for line, wanted in parsed if wanted]
        self.conda = CondaPackages(project, arch)
        self.declared += self.conda.requirements()
        self.names = {canonicalize_name(wanted.name) for _, wanted in self.declared if self.needs(wanted.marker)}
        self.names |= {canonicalize_name(pypi) for name in self.conda.asked if (pypi := conda_distribution(name))}
        # Where both have a package, pip's is installed over conda's.
        self.from_conda = [pin for pin in self.conda.wheels() if all(pin.name != own.name for own in project.locked)]
        self.locked = [*project.locked, *self.from_conda] if project.has_lock else list(self._exact_builds())
        self.pins = locked_for(self.locked, self.python, arch)
        self.framework_name = self._framework()
        own = load_framework(self.framework_name).distributions if self.framework_name else ()
        self.framework = next((self.pins[name] for name in own if name in self.pins), None)
        self.framework_version = self.framework.version.partition("+")[0] if self.framework else ""
        conda_names = {pin.name for pin in self.from_conda} | {wanted.name for _, wanted in self.conda.requirements()}
        self.has_conda_framework = bool(self.framework and self.framework.name in conda_names)
        self.stack, self.stack_version = self._stack()

    def on(self, python: str, arch: str) -> "ProjectSoftware":
        is_same = python in ("", self.python) and arch == self.arch
        return self if is_same else ProjectSoftware(self.project, python or self.python, arch, self.preferred)

    def limits(self) -> Iterator[UserPin]:
        """Yield the limits that the stack must keep to. Whatever the project pins may move, so it sets none."""
        companions = load_framework(self.framework_name).companions if self.framework_name else {}
        for line, wanted in self.declared:
            name = canonicalize_name(wanted.name)
            is_pinned = name in self.pins
            if not (is_pinned or self.comes_with_build(name) or name in map(requirement_name, self.project.overrides)):
                yield UserPin(name, wanted, line.where)
        for pin in (pin for pin in self.pins.values() if pin.name in companions):
            is_pure = load_framework(self.framework_name).is_pure_companion(pin.name, pin.version)
            text = f"{pin.name}=={pin.version}" if is_pure else pin.name
            yield UserPin(pin.name, Requirement(text), Position(self.project.file))

    def adapter_pins(self) -> dict[str, SpecifierSet]:
        own = adapters_of(self.framework_name) & self.pins.keys()
        return {name: SpecifierSet(f"=={self.pins[name].version}") for name in own}

    def needs(self, marker: object) -> bool:
        return marker_holds(str(marker or ""), self.python, self.arch)

    def _exact_builds(self) -> Iterator[LockedPackage]:
        """With no lock, an exact version of a framework or its companion stands for a locked one."""
        companions = {name for framework in framework_names() for name in load_framework(framework).companions}
        for _, wanted in self.declared:
            name, limits = canonicalize_name(wanted.name), list(wanted.specifier)
            is_exact = len(limits) == 1 and limits[0].operator == "==" and "*" not in limits[0].version
            if is_exact and (framework_providing(name) or name in companions):
                yield LockedPackage(name=name, version=limits[0].version, marker=str(wanted.marker or ""))

    def _framework(self) -> str:
        def rank(name: str) -> tuple[bool, ...]:
            framework = load_framework(name)
            users = {*framework.companions, *framework.needed_by} if not self.project.has_lock else set()
            names = self.names | self.conda.asked
            is_declared = not self.names.isdisjoint(framework.distributions)
            is_held = not self.pins.keys().isdisjoint(framework.distributions) or not names.isdisjoint(users)
            return name == self.preferred and (is_declared or is_held), is_declared, is_held, framework.default

        best = max(framework_names(), key=rank)
        return best if any(rank(best)[:3]) else ""

    @cached_property
    def build_index(self) -> Index | None:
        """The index that has the project's build of its framework, unless that is PyPI."""
        if self.project.has_lock:
            own = self.framework.index if self.framework else ""
            return next((index for index in self.project.indexes if own and index.name == own), None)
        names = set(load_framework(self.framework_name).distributions) if self.framework_name else set()
        indexes = (index for index in self.project.indexes if is_framework_index(index.url))
        return next((index for index in indexes if not index.packages or names.intersection(index.packages)), None)

    def _stack(self) -> tuple[str, str]:
        """Return the stack and its version, by the first sign of one. Both are empty where nothing tells."""
        label = self.framework.version.partition("+")[2] if self.framework else ""
        address = re.sub(r"/(\w+\.html)?$", "", self.build_index.url) if self.build_index else ""
        extras = [extra for _, wanted in self.declared if self.needs(wanted.marker) for extra in sorted(wanted.extras)]
        versions = dict.fromkeys(sorted(self.names), "") | {name: pin.version for name, pin in self.pins.items()}
        signs = [("packages", name, version) for name, version in versions.items()]
        # A vendor's adapter comes with a build for the CPU, or with PyPI's, which is for another vendor.
        known = adapters_of(self.framework_name)
        adapters = [sign for sign in signs if sign[1] in known]
        builds = [("builds", text, "") for text in (label, address)]
        runtimes = [("runtimes", name, version) for _, name, version in signs]
        strong, weak = [*adapters, *builds, *runtimes], [*signs, *(("builds", text, "") for text in extras)]
        by_conda = None if label else self.conda.stack()
        for found in (*starmap(stacks.stack_by_sign, strong), by_conda, *starmap(stacks.stack_by_sign, weak)):
            if found:
                return found
        return ("cpu", "") if self.project.has_lock or "cpu" in (label, address.rpartition("/")[2]) else ("", "")

    @cached_property
    def indexes(self) -> list[Index]:
        """The project's indexes, less those of a framework's builds."""
        others = (index for index in self.project.indexes if not is_framework_index(index.url))
        return [index for index in others if not (index == self.build_index and self._is_labelled(index))]

    def _is_labelled(self, index: Index) -> bool:
        """Whether all that is locked from it is built for one stack."""
        return all(self.is_for_build(pin) for pin in self.pins.values() if pin.index == index.name)

    def is_for_build(self, pin: LockedPackage) -> bool:
        """Whether it belongs to one build of the framework, and may have to change with that."""
        label = pin.version.partition("+")[2]
        if label == "cpu" or stacks.stack_by_sign("builds", label) or self.comes_with_build(pin.name):
            return True
        framework = load_framework(self.framework_name) if self.framework_name else None
        return bool(framework and pin.name in (*framework.distributions, *framework.companions))

    def comes_with_build(self, name: str) -> bool:
        """Whether it is of no use without the cards, or the build of the framework, that it came for."""
        brought = load_framework(self.framework_name).brings if self.framework_name else ()
        return name in brought or stacks.is_vendors_wheel(name)

    def own_build_indexes(self) -> tuple[Index, ...]:
        if not (index := self.build_index) or index in self.indexes:
            return ()
        names = [pin.name for pin in self.pins.values() if self.is_for_build(pin) and pin.index in (index.name, "")]
        own = [name for name in names if self.pins[name].index or not self.project.has_lock]
        return (replace(index, packages=tuple(own)),)

    def software_key(self) -> object:
        """All that the choice of releases depends on, whichever Python is chosen."""
        builds = [(pin.name, pin.version, pin.marker) for pin in self.locked if self.is_for_build(pin)]
        by_conda = [self.conda.stack()] if self.conda.pins or self.conda.lines else []
        return builds, self.pythons, line_of(self.project.python), self.framework_name, *by_conda
