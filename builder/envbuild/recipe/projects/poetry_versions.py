"""Poetry's version constraints as standard specifiers."""

from collections.abc import Iterator
from itertools import pairwise

from poetry.core.constraints.version import Version, VersionConstraint, VersionRange, VersionUnion, parse_constraint


def specifier_of(constraint: VersionConstraint) -> str:
    """A specifier has no "or", so alternatives become their whole span, less the versions and series between them."""
    if constraint.is_empty():
        raise ValueError("a constraint allows no version")
    if isinstance(constraint, Version):
        return f"=={constraint.text}"
    if not isinstance(constraint, VersionUnion):
        return "" if constraint.is_any() else str(constraint)
    first, last = constraint.ranges[0], constraint.ranges[-1]
    span = specifier_of(VersionRange(first.min, last.max, first.include_min, last.include_max))
    gaps = [(lower.max, upper.min) for lower, upper in pairwise(constraint.ranges)]
    holes = [hole for start, end in gaps if start and end for hole in _between(start, end)]
    excluded = [f"!={hole}" for hole in dict.fromkeys(holes) if not constraint.allows_any(parse_constraint(hole))]
    return ",".join(filter(None, [span, *excluded]))


def python_specifier(text: str) -> str:
    """As in the wheels that Poetry builds, a bare `3.9` is every release of that line."""
    constraint = parse_constraint(text or "*")
    parts = constraint.flatten()
    lines = [
        parse_constraint(f"{part}.*") if isinstance(part, Version) and part.precision < 3 else part for part in parts
    ]
    return specifier_of(VersionUnion.of(*lines))


def _between(start: Version, end: Version) -> Iterator[str]:
    if start.release == end.release:  # poetry-core may put `.dev0` on an upper bound
        yield end.text
        return
    lower, upper = start.release.to_parts(), end.release.to_parts()
    for depth, limit in enumerate(upper):
        first = lower[depth] if depth < len(lower) and lower[:depth] == upper[:depth] else 0
        for number in range(max(first, limit - 100), limit):  # a part may be a date
            yield ".".join(map(str, [*upper[:depth], number, "*"]))
