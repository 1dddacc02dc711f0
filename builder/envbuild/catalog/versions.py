"""Comparing versions as vendors write them."""

import re
from collections.abc import Iterable

from packaging.specifiers import SpecifierSet


def starts_with(version: str, start: str) -> bool:
    return f"{version.lower()}.".startswith(f"{start.lower()}.") or not start


def same_release(known: str, typed: str) -> bool:
    """Tell whether the typed version means the known one: `6.2` is `6.2.0`, and `8.5` finds `8.5.0`."""
    return starts_with(known, typed) or f"{known}.0" == typed


def runs_on(specifier: str, python: str) -> bool:
    return not (specifier and python) or SpecifierSet(specifier).contains(python)


def version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def first_release(versions: Iterable[str]) -> str:
    """Return the first version that starts with numbers, without its build's suffixes."""
    return next((found[0] for version in versions if (found := re.match(r"\d+(\.\d+){0,2}", version))), "")


def same_line(first: str, second: str) -> bool:
    """Tell whether they differ at most after their second number."""
    return version_numbers(first)[:2] == version_numbers(second)[:2]


def line_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def specifier_for(version: str) -> str:
    """Make a pin, in which `2.7` stands for any 2.7.x."""
    return f"=={version}" if version.count(".") >= 2 else f"=={version}.*"


def never_meet(first: SpecifierSet, second: SpecifierSet) -> bool:
    return not any(clause.operator == "===" for clause in (*first, *second)) and first.is_disjoint(second)


def exact_version(specifier: SpecifierSet) -> str:
    """Return the one release, or line of releases, that it allows, less any build's name; nothing for a range."""
    for clause in specifier:
        if clause.operator == "==":
            return clause.version.partition("+")[0].removesuffix(".*")
        if clause.operator == "~=" and clause.version.count(".") >= 2:
            return line_of(clause.version)
    return ""
