"""A line that asks for a conda package, as rattler's lenient parser reads it."""

import re
from typing import TYPE_CHECKING

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from envbuild.messages import Line, msg, verbatim

if TYPE_CHECKING:
    from rattler import MatchSpec

CHANNEL = "conda-forge"


def match_spec(line: str) -> "MatchSpec":
    """Parse it. Raises ValueError, with rattler's reason, if it is not valid."""
    # Late, since it is slow to load and most recipes have no `conda:`.
    from rattler import MatchSpec
    from rattler.exceptions import InvalidMatchSpecError

    try:
        return MatchSpec(str(line))
    except InvalidMatchSpecError as error:
        raise ValueError(str(error).splitlines()[0]) from None


def conda_name(line: str) -> str:
    """Return the package's name in a valid line, without loading rattler."""
    return re.split(r"[^\w.-]", line.partition("[")[0].rpartition(":")[2].strip())[0].lower()


def conda_fault(line: str) -> Line:
    """Say why a recipe cannot have this line. Empty if it can."""
    try:
        spec = match_spec(line)
    except ValueError as error:
        return msg("{0}; write NAME, NAME=1.2, NAME<2 or NAME=1.2=BUILD", verbatim(str(error)))
    if "://" in line or (spec.channel and spec.channel.name != CHANNEL):
        return msg("packages come from conda-forge, by name; write `{0}`", name_and_version(spec))
    return ""


def name_and_version(spec: "MatchSpec") -> str:
    return f"{spec.name.normalized} {spec.version or ''}".strip()


def pip_specifier(versions: str) -> SpecifierSet | None:
    """Spell the versions of a parsed line as pip does. None if it cannot, as with `1.2|1.4`."""
    clauses = (clause for clause in versions.split(",") if clause != "*")
    try:
        return SpecifierSet(",".join(f"=={clause}" if clause[:1].isdigit() else clause for clause in clauses))
    except InvalidSpecifier:
        return None
