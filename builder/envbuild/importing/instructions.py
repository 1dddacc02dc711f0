"""Splitting a Dockerfile into its instructions."""

import io
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dockerfile_parse import DockerfileParser

from envbuild.errors import Position
from envbuild.messages import msg
from envbuild.recipe.text import read_text, too_large

MAX_INSTRUCTIONS = 2_000
MAX_INSTRUCTION_CHARACTERS = 50_000
_HERE_DOCUMENT = re.compile(r"""'[^']*'|"[^"]*"|(?<!\S)\d?<<-?\s?["']?([A-Za-z_][\w.-]*)["']?""")


class Instruction(NamedTuple):
    name: str
    flags: dict[str, list[str]]  # the values of each leading `--name=value`
    value: str
    where: Position

    @property
    def array(self) -> list[str] | None:
        """Return the words of the JSON form. None for any other, which Docker gives to a shell."""
        with suppress(ValueError, RecursionError):
            if isinstance(words := json.loads(self.value), list) and all(isinstance(word, str) for word in words):
                return words
        return None


def read_instructions(path: Path) -> list[Instruction]:
    parser = DockerfileParser(fileobj=io.BytesIO(_for_parser(read_text(path)).encode()), env_replace=False)
    instructions: list[Instruction] = []
    for entry in parser.structure:
        if entry["instruction"] == "COMMENT":
            continue
        where, value = Position(path, entry["startline"] + 1, 1), entry["value"].strip()
        if len(instructions) >= MAX_INSTRUCTIONS or len(value) > MAX_INSTRUCTION_CHARACTERS:
            limits = f"{MAX_INSTRUCTIONS:,}", f"{MAX_INSTRUCTION_CHARACTERS:,}"
            raise too_large(where, msg("the file has over {0} instructions, or one of over {1} characters", *limits))
        flags: dict[str, list[str]] = {}
        while entry["instruction"] not in ("CMD", "ENTRYPOINT") and (flag := re.match(r"--([\w-]+)=?(\S*)\s*", value)):
            flags.setdefault(flag[1], []).append(flag[2])
            value = value[flag.end() :]
        instructions.append(Instruction(entry["instruction"], flags, value, where))
    return instructions


def _for_parser(text: str) -> str:
    """Turn here-documents and empty lines into comments, since the parser misreads both."""
    lines = text.split("\n")
    last_seen = {line.strip(): number for number, line in enumerate(lines)}
    delimiters: list[str] = []
    is_continued = False
    for number, line in enumerate(lines):
        line = line.strip()
        if delimiters and not is_continued:
            lines[number] = "#"
            if line == delimiters[0]:
                del delimiters[0]
        elif not line:
            lines[number] = "#"
        elif not line.startswith("#"):
            delimiters += [name for name in _HERE_DOCUMENT.findall(line) if name and last_seen.get(name, 0) > number]
            is_continued = line.endswith("\\")
    return "\n".join([*lines, "", ""])  # an empty line ends a last instruction that has a backslash too many
