"""A page of the manual as a reader follows it: files to save, and commands with the output that is shown."""

import re
from typing import NamedTuple

_BLOCK = re.compile(r'(?ms)^```(?:\w+ title="([^"]+)"|console)\n(.*?)^```')


class Step(NamedTuple):
    file: str
    command: str
    text: str  # the file's, or the command's output


def steps_of(page):
    for file, text in _BLOCK.findall(page.read_text()):
        if file:
            yield Step(file, "", text)
        else:
            yield from (Step("", *found) for found in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", text))


def is_shown(shown, printed):
    """`...` stands for any text in a line, or alone for any lines. A slow step says that it goes on, at any time."""
    lines = (
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )
    return bool(
        re.fullmatch("".join(lines), re.sub(r"(?m)^  \[.*(running|after \d+ s|进行|\d+ 秒.*)\]\n", "", printed))
    )
