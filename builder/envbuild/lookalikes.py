"""Characters that come with pasted text and look like the right ones, as the cause of a file that cannot be read."""

import re
from collections.abc import Iterable
from pathlib import Path

import yaml

from envbuild.errors import Position, Problem
from envbuild.messages import msg

_FENCE = msg("a Markdown fence"), msg("remove this line")
_SPACE = msg("a non-breaking or full-width space"), msg("type a plain space")
_IN_YAML = (
    (re.compile(r"^(```)"), *_FENCE),
    (re.compile(r"^ *(\t)"), msg("a tab is used for indentation"), msg("YAML indents with spaces only")),
    (re.compile(r"^[\s-]*[\w.-]+\s*(：)"), msg("a full-width colon `：`"), msg("type `:` and a space instead")),
    (re.compile(r"^[ -]*(?:[\w.-]+:)?([\u00a0\u3000])"), *_SPACE),
    (re.compile(r"^\s*[a-z_]+(:)[^\s/]"), msg("no space after the colon"), msg("write `key: value`")),
)
_AS_YAML_SPACE = re.compile(r"(?:^-?|:|(?=.$))([\u00a0\u3000])")
_IN_TOML = re.compile(r'''(?s)""".*?"""|"[^"\n]*"|'[^'\n]*'|#[^\n]*|(```|[\u00a0\u3000])''')


def lookalikes(path: Path, text: str) -> list[Problem]:
    """Find the likely causes in YAML that is known to be wrong."""
    return [
        Problem(Position(path, number, match.start(1) + 1), "bad-character", what, fix)
        for number, line in enumerate(text.split("\n"), 1)
        for pattern, what, fix in _IN_YAML
        if (match := pattern.match(line))
    ]


def syntax_problems(path: Path, text: str, error: yaml.YAMLError) -> list[Problem]:
    """Say why YAML did not parse: by its lookalikes, or else in the parser's words."""
    mark = getattr(error, "problem_mark", None)
    where = Position(path, mark.line + 1, mark.column + 1) if mark else Position(path)
    what = getattr(error, "problem", None) or str(error).splitlines()[0]
    fix = msg("check the indentation, and quote values that hold : # [ { or *")
    return lookalikes(path, text) or [Problem(where, "bad-syntax", msg("not valid YAML: {0}", what), fix)]


def swallowed_spaces(path: Path, events: Iterable[yaml.Event]) -> list[Problem]:
    """Find the spaces that were meant as syntax, and that the parser took into an unquoted key or value."""
    return [
        Problem(Position(path, mark.line + 1, mark.column + match.start(1) + 1), "bad-character", *_SPACE)
        for event in events
        if isinstance(event, yaml.ScalarEvent) and not event.style and (mark := event.start_mark)
        if (match := _AS_YAML_SPACE.search(event.value))
    ]


def toml_lookalike(path: Path, text: str) -> Problem | None:
    """Find the first fence or odd space of a TOML or INI file, outside comments and strings."""
    if not (found := next((match for match in _IN_TOML.finditer(text) if match[1]), None)):
        return None
    where = Position(path, text.count("\n", 0, found.start()) + 1, found.start() - text.rfind("\n", 0, found.start()))
    return Problem(where, "bad-character", *(_FENCE if found[1] == "```" else _SPACE))
