"""Reading requirements that the pip of their day accepted and today's standards do not, such as `pytz (>=2011k)`."""

import re
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, Specifier, SpecifierSet

_PARTS = re.compile(r"\s*([\w.-]+\s*(?:\[[^]]*\])?)\s*((?:[(<>=!~][^;]*)?)(?:;(.*))?", re.S)
_CLAUSE = re.compile(r"""(===?|[<>!~]=|[<>]|=)?[\s'"]*([^\s'",()<>=!~]+)""")
_UNQUOTED_NUMBER = re.compile(r"""("[^"]*"|'[^']*')|\b(\d[\d.]*)""")


def lenient_requirement(text: str) -> Requirement:
    """Parse a line of `Requires-Dist`, mending its versions and marker. Raises InvalidRequirement if that fails."""
    try:
        return Requirement(text)
    except InvalidRequirement:
        if not (parts := _PARTS.fullmatch(text)):
            raise
    name, versions, marker = parts.groups("")
    marker = _UNQUOTED_NUMBER.sub(lambda found: found[1] or f'"{found[2]}"', marker.strip())
    return Requirement(f"{name}{lenient_specifier(versions)}" + (marker and f"; {marker}"))


def lenient_specifier(text: str) -> SpecifierSet:
    """Parse limits on a version, with or without commas. Each that is not valid becomes the nearest that is."""
    with suppress(InvalidSpecifier):
        return SpecifierSet(text)
    return SpecifierSet(",".join(_mended(operator, version) for operator, version in _CLAUSE.findall(text)))


def _mended(operator: str, version: str) -> str:
    """Cut the version to its leading numbers. With none, as in `>dev`, there is no limit."""
    with suppress(InvalidSpecifier):
        return str(Specifier(operator + version))
    numbers = re.match(r"\d+(\.\d+)*", version)
    if not numbers or operator == "!=":  # no release that can be installed has such a version
        return ""
    if operator in ("", "=", "=="):
        return f"=={numbers[0]}.*"
    return (">=" if operator == "~=" else operator) + numbers[0]
