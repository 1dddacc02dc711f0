"""The one rule for whether a framework's release goes with a stack's. Planning and `audit` both ask it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from envbuild.catalog.stacks.model import CompatRow, Stack
from envbuild.catalog.versions import line_of, same_line, same_release, starts_with, version_numbers
from envbuild.text import listing


class Pairing(NamedTuple):
    own: Sequence[CompatRow]  # the rows of the framework's release
    fitting: Sequence[CompatRow]  # the rows of the stack's release
    stack_version: str
    interchangeable: Sequence[str]  # lines of the stack

    @property
    def is_known_good(self) -> bool:
        return any(row in self.fitting for row in self.own)

    @property
    def is_known_bad(self) -> bool:
        """Tell whether the data knows both sides, and pairs each with another line. It does not list all that works."""
        lines = [self.stack_version]
        if line_of(self.stack_version) in self.interchangeable:
            lines += self.interchangeable
        near = any(same_line(version, line) for row in self.own for version in row.stack for line in lines)
        return bool(self.own and self.fitting) and not near


def pairing(stack: Stack, rows: Sequence[CompatRow], own: Sequence[CompatRow], stack_version: str) -> Pairing:
    """Compare `own` with a release of the stack. `rows` are all that the stack has for that framework."""
    fitting = [row for row in rows if any(_is_that_release(known, stack_version) for known in row.stack)]
    return Pairing(own, fitting, stack_version, [line for row in own for line in stack.flavour_of(row).interchangeable])


def _is_that_release(known: str, found: str) -> bool:
    return same_release(known, found) or starts_with(found, known)


def releases_of(pairs: Iterable[CompatRow]) -> str:
    return listing(sorted((version for pair in pairs for version in pair.stack), key=version_numbers))
