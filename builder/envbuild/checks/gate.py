"""Whether an image may be published: every required check has a current pass, and none has a current failure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from envbuild.checks.registry import check_kind
from envbuild.checks.report import Check, Report, level_of, unmet_requirements, unproven_line
from envbuild.checks.results import CheckInputs, ImageResults, load_report, load_results
from envbuild.checks.waivers import with_waivers
from envbuild.errors import Failed
from envbuild.fetch.store import Store
from envbuild.messages import msg
from envbuild.recipe.model import Waiver


@dataclass(frozen=True)
class GateRequest:
    name: str  # of the image, for messages
    command: str  # the one that checks it
    required: Sequence[str]  # levels, and checks that must pass
    own_checks: Sequence[str] = ()  # the recipe's script, tests, kernel and server, as they are now
    inputs: CheckInputs = field(default_factory=dict)
    against_recipe: bool = False  # an audit's passes do not count
    waivers: Sequence[Waiver] = ()  # as the recipe has them now, whatever they were when a check ran


def passing_report(store: Store, image_id: str, request: GateRequest) -> Report:
    """All current results as one report. Raises Failed, and says what is missing."""
    name, command = request.name, request.command
    last = load_report(store, image_id)
    if not last:
        raise Failed("TODO", msg("{0} has not been checked, so it is not published", name), msg("run `{0}`", command))
    if not last.passed:
        failed = ", ".join(_failed(last.checks) or last.unmet)
        raise Failed(
            "TODO",
            msg("{0} failed its last check ({1}), so it is not published", name, failed),
            msg("`{0}` says why", command),
        )
    report = _merged(last, load_results(store, image_id), request)
    if failed := ", ".join(_failed(report.checks)):
        raise Failed(
            "TODO",
            msg("{0} failed an earlier check ({1}) that has not passed since, so it is not published", name, failed),
            msg("run `{0}` where that check runs, or `envbuild smoke --import` the log of such a run", command),
        )
    if not any(check_kind(check.id).lasting for check in report.checks):
        raise Failed(
            "TODO",
            msg("{0} has not been checked against its recipe, so it is not published", name),
            msg("run `{0}`", command),
        )
    if unmet := unmet_requirements(request.required, report.level, report.checks):
        raise Failed(
            "TODO",
            msg(
                "{0} reached level {1}, and {2} is required, so it is not published",
                name,
                report.level,
                ", ".join(unmet),
            ),
            msg("run `{0} --require {1}` where that can pass, or ask for less with --require", command, unmet[0]),
        )
    tried = [check.id for check in report.checks if check.status != "skip" or check.needs_card]
    if absent := [name for name in request.own_checks if name not in tried]:
        raise Failed(
            "TODO",
            msg("{0} has no pass for the recipe's present {1}, so it is not published", name, " and ".join(absent)),
            msg("run `{0}` where it can be tried; a change to any file of `smoke.code` takes a new run", command),
        )
    return report


def _failed(checks: Iterable[Check]) -> list[str]:
    return [check.id for check in checks if check.status == "fail"]


def _merged(last: Report, results: ImageResults, request: GateRequest) -> Report:
    lasting = results.current(request.inputs, request.against_recipe, request.waivers)
    local = (with_waivers(check, request.waivers) for check in last.checks if not check_kind(check.id).lasting)
    checks = (*lasting, *local)
    unproven = unproven_line(checks, for_cards=bool(last.unproven), twin=last.twin)
    return replace(last, checks=checks, level=level_of(checks), timings=results.timings, unproven=unproven)
