"""`smoke.waive`: accepting single findings, each with a reason that the report shows."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from envbuild.checks.registry import CHECKS, check_kind
from envbuild.checks.report import Check
from envbuild.errors import Position, Problem, RecipeError, suggestion
from envbuild.messages import msg
from envbuild.progress import warn
from envbuild.recipe.model import Waiver
from envbuild.recipe.text import position_of


def validate_waivers(waivers: Iterable[Waiver], recipe: Path) -> None:
    problems = []
    for name in (waiver.check for waiver in waivers):
        where = position_of(name, Position(recipe))
        if name not in CHECKS:
            what = msg("there is no check `{0}`", name)
            problems.append(Problem(where, "unknown-name", what, suggestion(name, CHECKS)))
        elif not CHECKS[name].waivable:
            what = msg("`{0}` cannot be waived: the training step and your script have to run and pass", name)
            problems.append(Problem(where, "not-waivable", what, msg("remove this entry")))
    if problems:
        raise RecipeError(problems)


def with_waivers(check: Check, waivers: Iterable[Waiver]) -> Check:
    """Apply these waivers in place of any earlier ones. A check with every failure waived is a warning."""
    if not (check.failures and check_kind(check.id).waivable):
        return check
    reasons = {waiver.subject or check.id: str(waiver.reason) for waiver in waivers if waiver.check == check.id}
    failures = [replace(finding, waived=reasons.get(finding.subject or check.id, "")) for finding in check.failures]
    warnings = [finding for finding in check.findings if finding.status != "fail"]
    status = "warn" if all(finding.waived for finding in failures) else "fail"
    return replace(check, status=status, findings=(*failures, *warnings))


def warn_of_unused_waivers(checks: Sequence[Check], waivers: Iterable[Waiver]) -> None:
    """Warn of each waiver for which `with_waivers` found no failure, in a check that ran."""
    ran = {check.id: check.waivers for check in checks if check.status != "skip"}
    for waiver in waivers:
        if waiver.check in ran and (subject := waiver.subject or waiver.check) not in ran[waiver.check]:
            warn(msg("`smoke.waive` names `{0}`, for which `{1}` did not fail", subject, waiver.check))
