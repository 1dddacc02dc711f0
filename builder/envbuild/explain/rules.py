"""The shape of a `rules.yaml`, and where those files are."""

import re
from collections.abc import Sequence
from pathlib import Path
from string import Formatter
from typing import Literal

from envbuild.datafiles import Data, load_table, read_yaml, typed
from envbuild.errors import InputError, shown
from envbuild.messages import msg

_PACKAGE = Path(__file__).parents[1]
_FAMILIES = ("libraries", "builds", "network", "resources", "files", "processes", "python", "general")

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
    not_after: str = ""  # text that must not have come just before that
    cleared_by: str = ""  # later text that withdraws it
    at_end: bool = False  # it counts only if the log stops there
    recoverable: bool = False  # programs often try this and go on, so a warning or later progress excuses it
    subject: str = ""  # the group that names what is at fault
    checks: tuple[str, ...] = ()  # of an audit, which would find this fault in an image
    otherwise: str = ""  # the cause that remains if an image passes those checks
    otherwise_fix: str = ""
    if_absent: str = ""  # the fix if an image does not hold the subject at all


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
    """Where two rules of a kind match one line, the earlier wins; so the general ones come last."""
    return [
        *sorted(_PACKAGE.glob("catalog/targets/*/rules*.yaml")),
        *sorted(_PACKAGE.glob("catalog/stacks/*/rules*.yaml")),
        *sorted(_PACKAGE.glob("catalog/frameworks/*/rules*.yaml")),
        *(_PACKAGE / "explain" / "families" / family / "rules.yaml" for family in _FAMILIES),
    ]


def load_rules(own: Sequence[Path] = ()) -> Rules:
    tables = [_checked(typed(read_yaml(path), Rules, path), path) for path in own]
    tables += [load_table(path, Rules) for path in shipped_files()]
    by_id = {rule.id: rule for table in reversed(tables) for rule in table.rules}
    rules = tuple(rule for table in tables for rule in table.rules if by_id[rule.id] is rule)
    return Rules(
        rules=rules,
        wordings=tuple(wording for table in tables for wording in table.wordings),
        timings=tuple(timing for table in tables for timing in table.timings),
    )


def _checked(table: Rules, path: Path) -> Rules:
    try:
        for rule in table.rules:
            re.compile(rule.unless)
            named = _names_in(rule.cause + rule.fix)
            if rule.subject in INSTALLABLE:
                named.discard("install")
            if rule.subject:
                named.add(rule.subject)
            if unknown := named - set(re.compile(rule.pattern).groupindex):
                raise ValueError(msg("the pattern of `{0}` has no group `{1}`", rule.id, unknown.pop()))
            if rule.kind != "general":
                _check_text(rule.text, f"`{rule.id}`")
            elif rule.text or not rule.pattern or not rule.likely:
                raise ValueError(
                    msg("the general rule `{0}` needs a `pattern` and `likely: true`, and no `text`", rule.id)
                )
        for wording in table.wordings:
            re.compile(wording.unless)
            if unknown := _names_in(wording.means) - set(re.compile(wording.pattern).groupindex):
                raise ValueError(msg("a wording's pattern has no group `{0}`", unknown.pop()))
            _check_text(wording.text, msg("a wording"))
        for timing in table.timings:
            if not {"name", "time"} <= set(re.compile(timing.pattern).groupindex):
                raise ValueError(msg("a timing's pattern needs the groups `name` and `time`"))
    except (re.error, ValueError) as error:
        raise InputError(
            "TODO", f"{shown(path)}: {error}", msg("correct that rule; write {{ and }} for braces")
        ) from None
    return table


def _names_in(template: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


def _check_text(texts: Sequence[str], owner: str) -> None:
    if not texts or not all(text.strip("0123456789") for text in texts):
        raise ValueError(msg("{0} needs `text` that is more than digits", owner))
