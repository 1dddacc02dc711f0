"""The shape of a `rules.yaml`, and where those files are."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from envbuild.datafiles import Data, load_table, read_yaml, typed
from envbuild.errors import InputError, shown
from envbuild.messages import Message, msg, verbatim

_PACKAGE = Path(__file__).parents[1]
_CATALOG = ("targets", "stacks", "frameworks")
_FAMILIES = ("libraries", "builds", "network", "resources", "files", "processes", "python", "general")
_REMOVED_KEYS = ("not_after", "cleared_by", "otherwise", "otherwise_fix")

# cause: says why the job failed. error: says what failed; it is folded into any earlier failure.
# symptom: an error that is also folded into a cause that follows it closely.
# echo: says only that something failed; it is folded into any other failure.
# warning: the job goes on, but not as meant. false-success: looks like success, and is printed either way.
# harmless: looks like a failure, and is none.
# general: a kind of fault in any words. It has no `text`, and is tried on fatal lines that no other rule explains.
Kind = Literal["cause", "error", "symptom", "echo", "warning", "harmless", "false-success", "general"]
INSTALLABLE = ("library", "program")  # with such a subject, a fix may hold {install}


class Rule(Data):
    id: str
    cause: str  # may name the pattern's groups, as {name}; so may `fix`
    fix: str
    source: str
    example: str  # a log in which the rule is the first finding
    text: tuple[str, ...] = ()  # a line must hold one of these, literally
    kind: Kind = "cause"
    likely: bool = False
    pattern: str = ""  # that the line must also match
    unless: str = ""  # a pattern that the line must not match
    after: str = ""  # text that must have come shortly before
    at_end: bool = False  # it counts only if the log stops there
    recoverable: bool = False  # programs often try this and go on, so a warning or later progress excuses it
    subject: str = ""  # the group that names what is at fault
    checks: tuple[str, ...] = ()  # of an audit, which would find this fault in an image
    if_absent: str = ""  # the fix if an image does not hold the subject at all, or passes all of `checks`


class TimingRule(Data):
    """The line in which a device's software logs each run of a graph."""

    text: str
    pattern: str  # with the groups `name` and `time`
    seconds: float  # in one unit of `time`
    own_lines: str  # text that marks every line of that software
    source: str


class Wording(Data):
    """Programs' own words for a message that rules know. Every rule is also tried on what such a line means."""

    text: tuple[str, ...]
    pattern: str
    means: str  # may name the pattern's groups, as {name}
    source: str
    unless: str = ""


class Rules(Data):
    rules: tuple[Rule, ...] = ()
    wordings: tuple[Wording, ...] = ()
    timings: tuple[TimingRule, ...] = ()


def shipped_files() -> list[Path]:
    """List the shipped rule files, the general ones last: where two rules of a kind match a line, the first wins."""
    return [
        *(path for part in _CATALOG for path in sorted(_PACKAGE.glob(f"catalog/{part}/*/rules*.yaml"))),
        *(_PACKAGE / "explain" / "families" / family / "rules.yaml" for family in _FAMILIES),
    ]


def load_rules(own: Sequence[Path] = ()) -> Rules:
    tables = [_read_own(path) for path in own]
    tables += [load_table(path, Rules) for path in shipped_files()]
    by_id = {rule.id: rule for table in reversed(tables) for rule in table.rules}
    return Rules(
        rules=tuple(rule for table in tables for rule in table.rules if by_id[rule.id] is rule),
        wordings=tuple(wording for table in tables for wording in table.wordings),
        timings=tuple(timing for table in tables for timing in table.timings),
    )


def _read_own(path: Path) -> Rules:
    """Read a user's file of rules, and refuse it at its first mistake."""
    raw = read_yaml(path)
    for rule in raw.get("rules", ()) if isinstance(raw, dict) else ():
        if isinstance(rule, dict) and (removed := rule.keys() & _REMOVED_KEYS):
            what = msg("{0}: rules no longer have the key `{1}`", shown(path), min(removed))
            raise InputError("unknown-key", what, msg("remove it from the rule `{0}`", rule.get("id", "")))
    table = typed(raw, Rules, path)
    try:
        mistake = next(_mistakes(table), None)
    except re.error as error:
        mistake = verbatim(error)
    if mistake:
        raise InputError("bad-settings", msg("{0}: {1}", shown(path), mistake), msg("correct that rule"))
    return table


def _mistakes(table: Rules) -> Iterator[Message]:
    for rule in table.rules:
        named = _fields(rule.cause + rule.fix) - ({"install"} if rule.subject in INSTALLABLE else set())
        for name in (named | {rule.subject}) - {"", *_groups(rule)}:
            yield msg("the pattern of `{0}` has no group `{1}`", rule.id, name)
        if rule.kind != "general" and not _is_searchable(rule.text):
            yield msg("`{0}` needs `text` that is more than digits", rule.id)
        if rule.kind == "general" and (rule.text or not rule.pattern or not rule.likely):
            yield msg("the general rule `{0}` needs a `pattern` and `likely: true`, and no `text`", rule.id)
    for wording in table.wordings:
        for name in _fields(wording.means) - _groups(wording):
            yield msg("a wording's pattern has no group `{0}`", name)
        if not _is_searchable(wording.text):
            yield msg("a wording needs `text` that is more than digits")
    if any({"name", "time"} - set(re.compile(timing.pattern).groupindex) for timing in table.timings):
        yield msg("a timing's pattern needs the groups `name` and `time`")


def _groups(rule: Rule | Wording) -> set[str]:
    re.compile(rule.unless)  # so that a mistake in it shows now
    return set(re.compile(rule.pattern).groupindex)


def _fields(template: str) -> set[str]:
    return set(re.findall(r"(?<!\$)\{(\w+)\}", template))


def _is_searchable(texts: Sequence[str]) -> bool:
    return bool(texts) and all(text.strip("0123456789") for text in texts)
