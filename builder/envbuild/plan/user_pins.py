"""The versions that the user asks for, held against those that the stack and the framework need."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from packaging.markers import InvalidMarker, Marker, UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from envbuild.arch import MACHINES
from envbuild.catalog.versions import line_of, never_meet
from envbuild.errors import Position, Problem
from envbuild.messages import msg
from envbuild.recipe.conda_line import conda_name, match_spec, pip_specifier
from envbuild.recipe.model import PipSource, PipStep, Recipe
from envbuild.recipe.requirements import Requirements
from envbuild.recipe.text import Text, position_of


class UserPin(NamedTuple):
    name: str
    requirement: Requirement
    where: Position


class RequiredPin(NamedTuple):
    requirement: str
    needed_by: str  # the stack or the framework, with its version
    where: Position  # the line of the recipe that brings it


def user_pins(recipe: Recipe, start: Position) -> list[UserPin]:
    """List the user's pip requirements, less those that `overrides:` forces. `Inputs` reports any mistakes."""
    lines = Requirements([])
    later = [entry for step in recipe.run if isinstance(step, PipStep) for entry in step.pip]
    for entry in (*recipe.pip, *later):
        text = entry.name if isinstance(entry, PipSource) else entry
        lines.add(Text(text, position_of(text, start)))
    asked = [(line.requirement, line.where) for line in lines.wanted if line.requirement]
    asked += [(Requirement(text), text.where) for text in lines.constraints]
    forced = {canonicalize_name(line.name) for text in recipe.overrides if (line := lines.parse(Text(text, start)))}
    pins = [UserPin(canonicalize_name(requirement.name), requirement, where) for requirement, where in asked]
    return [pin for pin in pins if pin.name not in forced]


def conda_pins(recipe: Recipe, start: Position) -> Iterator[UserPin]:
    """Yield the user's conda packages that pip's syntax can say too."""
    for line in recipe.conda:
        if (specifier := pip_specifier(match_spec(line).version or "")) is not None:
            with suppress(InvalidRequirement):  # conda's names may start with `_`
                requirement = Requirement(f"{conda_name(line)}{specifier}")
                yield UserPin(canonicalize_name(requirement.name), requirement, position_of(line, start))


def applies(requirement: Requirement, python: str, arch: str, extra: str = "") -> bool:
    """Evaluate its marker for Linux, never for the host. False too if it asks for a Python that is not known yet."""
    return not requirement.marker or _evaluate(requirement.marker, python, arch, extra)


@cache
def marker_holds(marker: str, python: str, arch: str) -> bool:
    """Like `applies`. A line of Python stands for a late release of it, as conda-forge's is."""
    with suppress(InvalidMarker):
        return not marker or _evaluate(Marker(marker), python if python.count(".") > 1 else f"{python}.99", arch, "")
    return False


def _evaluate(marker: Marker, python: str, arch: str, extra: str) -> bool:
    environment = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": extra}
    environment |= {"python_version": line_of(python), "python_full_version": python}
    environment["platform_machine"] = MACHINES.get(arch, "")
    with suppress(ValueError, UndefinedComparison, UndefinedEnvironmentName):
        return bool(python or "python" not in str(marker)) and marker.evaluate(environment)
    return False


def specifiers_by_name(pins: Iterable[UserPin]) -> dict[str, SpecifierSet]:
    specifiers: dict[str, SpecifierSet] = {}
    for pin in pins:
        specifiers[pin.name] = specifiers.get(pin.name, SpecifierSet()) & pin.requirement.specifier
    return specifiers


def conflicts(pins: Iterable[UserPin], required: Iterable[RequiredPin]) -> Iterator[Problem]:
    needs = [(Requirement(text), owner, where) for text, owner, where in required]
    for pin in pins:
        for needed, owner, where in needs:
            if canonicalize_name(needed.name) == pin.name and never_meet(pin.requirement.specifier, needed.specifier):
                what = msg("`{0}` conflicts with {1} ({2}), which needs `{3}`", pin.requirement, owner, where, needed)
                yield Problem(pin.where, "pin-conflict", what, msg("remove this pin, or change one of the two lines"))
                break
