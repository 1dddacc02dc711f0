"""Checks, and the level that they prove."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import force_setattr

from envbuild.checks.registry import LEVELS, check_kind
from envbuild.datafiles import Data
from envbuild.messages import Message, message_from, msg, plural, translated
from envbuild.payload import device_path

Status = Literal["pass", "warn", "fail", "skip"]


class _WithMessages(Data, omit_defaults=False, forbid_unknown_fields=False):
    """`detail` and `fix` are stored in English, and in `messages` as the templates that they were made from."""

    messages: dict[str, Any] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("detail", "fix"):
            if isinstance(text := getattr(self, name), Message):
                force_setattr(self, "messages", self.messages | {name: text.as_data()})
                force_setattr(self, name, str(text))

    def message(self, name: Literal["detail", "fix"]) -> Message:
        return message_from(getattr(self, name), self.messages.get(name))

    def __hash__(self) -> int:
        return hash(self.message("detail"))


class CheckFinding(_WithMessages):
    code: str = ""  # empty in reports of format 1
    subject: str = ""  # what it is about: a package, a path, a variable
    status: Literal["warn", "fail"] = "fail"
    detail: str = ""  # these two are empty where only the check's own say it
    fix: str = ""
    waived: str = ""  # the recipe's reason for accepting it
    missing: tuple[str, ...] = ()  # the names of the libraries or symbols that are not found


class Check(_WithMessages):
    id: str
    status: Status
    detail: str
    fix: str = ""
    findings: tuple[CheckFinding, ...] = ()
    needs_card: bool = False  # it was tried, and is a `skip` only since there was no card

    @property
    def failures(self) -> tuple[CheckFinding, ...]:
        """Waived or not. A failed check that lists none is one itself, with no subject."""
        listed = tuple(finding for finding in self.findings if finding.status == "fail")
        return listed or ((CheckFinding(),) if self.status == "fail" else ())

    @property
    def waivers(self) -> dict[str, str]:
        """The reasons, by subject."""
        return {finding.subject or self.id: finding.waived for finding in self.findings if finding.waived}

    def shown_lines(self) -> list[str]:
        """In the user's language. Where something was run, the lines after the first are its own output."""
        first, *rest = self.detail.splitlines() or [""]
        is_quoted = check_kind(self.id).level != "static"
        fixes = (translated(msg("fix: {0}", line)) for line in self.fix.splitlines())
        waived = (translated(msg("waived for {0}: {1}", subject, reason)) for subject, reason in self.waivers.items())
        return [translated(first), *(rest if is_quoted else map(translated, rest)), *fixes, *waived]


class Timing(Data):
    startup_seconds: float
    step_seconds: tuple[float, ...]
    losses: tuple[float | None, ...] = ()  # none where it is not finite


class Report(Data, omit_defaults=False, forbid_unknown_fields=False):
    format: int = 2  # format 1 has no `findings`
    recipe: str
    tag: str
    id: str
    arch: str
    twin: bool = False
    target: str = "generic"
    level: str
    passed: bool
    required: tuple[str, ...]
    unmet: tuple[str, ...] = ()  # of `required`
    checks: tuple[Check, ...]
    timings: dict[str, Timing] = msgspec.field(default_factory=dict)  # by `cpu` and `device`
    unproven: str = ""  # one line on what no check here could show

    @property
    def verdict(self) -> str:
        if self.unmet:
            return msg("FAILED: level {0}, and {1} is required", self.level, ", ".join(self.unmet))
        if self.passed and (waived := sum(len(check.waivers) for check in self.checks)):
            return msg("passed: level {0}, with {1} waived", self.level, plural(waived, "{0} finding", "{0} findings"))
        return msg("passed: level {0}", self.level) if self.passed else msg("FAILED: level {0}", self.level)


def level_of(checks: Sequence[Check]) -> str:
    status = {check.id: check.status for check in checks}
    static = [check.status for check in checks if check_kind(check.id).level == "static"]
    if "fail" in static or status.get("versions") == "fail":
        return "none"
    if status.get("train-device") == "pass" and status.get("train-cpu") != "fail":
        return "device"
    if status.get("train-cpu") == "pass":
        return "cpu"
    return "static" if static else "none"


def unmet_requirements(required: Sequence[str], level: str, checks: Sequence[Check]) -> tuple[str, ...]:
    """A requirement is a level, or the id of a check that must pass rather than be skipped."""
    status = {check.id: check.status for check in checks}
    return tuple(
        name
        for name in required
        if (LEVELS.index(level) < LEVELS.index(name) if name in LEVELS else status.get(name) != "pass")
    )


def unproven_line(checks: Sequence[Check], for_cards: bool, twin: bool) -> str:
    return device_path.unproven({check.id: (check.status, check.detail) for check in checks}, for_cards, twin)
