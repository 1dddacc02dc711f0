"""Finding causes and fixes in a log. The rules are data: `rules.yaml` here, and in each stack's and target's folder."""

from collections.abc import Iterable

from envbuild.explain.findings import Explanation, Finding, Steps, described
from envbuild.explain.reader import Reader

__all__ = ["Explanation", "Finding", "Reader", "Steps", "described", "findings_in"]


def findings_in(lines: Iterable[str]) -> list[Finding]:
    """The first real cause comes first. `described` turns findings into lines to print."""
    reader = Reader()
    for line in lines:
        reader.add_line(line)
    return list(reader.conclude().findings)
