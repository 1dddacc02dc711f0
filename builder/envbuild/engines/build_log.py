"""Reading from BuildKit's or Buildah's output which RUN instruction is under way, and how it ended."""

import re
from collections.abc import Sequence
from os.path import commonprefix

# BuildKit repeats a heading whenever it turns to another instruction, so each line belongs to the latest heading.
HEADING = re.compile(r"(?:#\d+ (?=[a-z]+ to )|#\d+ \[[^\]]*\] |(?:\[\d+/\d+\] )?STEP \d+/\d+: )(?:RUN (?P<run>.*))?")
CACHED = re.compile(r"#\d+ CACHED|--> Using cache \w+")
DONE = re.compile(r"#\d+ DONE [\d.]+s|--> [0-9a-f]{11,}")


def run_instructions(dockerfile: str) -> list[str]:
    return re.findall(r"(?m)^RUN ((?:.*\\\n)*.*)", dockerfile)


def best_matches(printed: str, instructions: Sequence[str]) -> list[int]:
    """Return the places of the instructions that agree longest with a printed one.

    An engine may print an instruction with its quotes removed and its variables expanded.
    """
    lengths = [len(commonprefix([_bare(printed), _bare(text)])) for text in instructions]  # noqa: RUF071
    return [place for place, length in enumerate(lengths) if length == max(lengths)]


def _bare(text: str) -> str:
    return re.sub(r"\W", "", text)
