"""Checks, and the level that they prove."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from envbuild.checks.registry import LEVELS, check_kind
from envbuild.datafiles import Data
from envbuild.language import translated
from envbuild.payload import device_path
from envbuild.text import counted

Status = Literal["pass", "warn", "fail", "skip"]


class CheckFinding(Data, omit_defaults=False, forbid_unknown_fields=False):
    subject: str = ""  # what it is about: a package, a path, a variable
    status: Literal["warn", "fail"] = "fail"
    detail: str = ""  # these two are empty where only the check's own say it
    fix: str = ""
    waived: str = ""  # the recipe's reason for accepting it


class Check(Data, omit_defaults=False, forbid_unknown_fields=False):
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
        fixes = (translated(f"fix: {line}") for line in self.fix.splitlines())
        waived = (translated(f"waived for {subject}: {reason}") for subject, reason in self.waivers.items())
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
            return f"FAILED: level {self.level}, and {', '.join(self.unmet)} is required"
        if self.passed and (waived := sum(len(check.waivers) for check in self.checks)):
            return f"passed: level {self.level}, with {counted(waived, 'finding')} waived"
        return f"passed: level {self.level}" if self.passed else f"FAILED: level {self.level}"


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
