"""The one rule for whether a framework's release goes with a stack's. Planning and `audit` both ask it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from envbuild.catalog.stacks.model import CompatRow, Stack
from envbuild.catalog.versions import line_of, same_line, same_release, starts_with, version_numbers
from envbuild.text import listing


class Pairing(NamedTuple):
    fitting: Sequence[CompatRow]  # the rows of the stack's release
    is_known_good: bool
    is_known_bad: bool  # the data knows both sides, and pairs each with another line; it does not list all that works


def pairing(stack: Stack, rows: Sequence[CompatRow], own: Sequence[CompatRow], stack_version: str) -> Pairing:
    """Compare `own` with a release of the stack. `rows` are all that the stack has for that framework."""
    fitting = [row for row in rows if any(_is_that_release(known, stack_version) for known in row.stack)]
    interchangeable = [line for row in own for line in stack.flavour_of(row).interchangeable]
    lines = [stack_version, *interchangeable] if line_of(stack_version) in interchangeable else [stack_version]
    near = any(same_line(version, line) for row in own for version in row.stack for line in lines)
    return Pairing(fitting, any(row in fitting for row in own), bool(own and fitting) and not near)


def _is_that_release(known: str, found: str) -> bool:
    return same_release(known, found) or starts_with(found, known)


def releases_of(pairs: Iterable[CompatRow]) -> str:
    return listing(sorted((version for pair in pairs for version in pair.stack), key=version_numbers))
