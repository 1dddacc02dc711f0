"""What envbuild-smoke printed, as a cluster's log holds it: once for each node, and not always whole."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from envbuild.checks.report import Check, Timing
from envbuild.datafiles import Data
from envbuild.errors import InputError
from envbuild.messages import msg, plural
from envbuild.payload.smoke import MARKER, START_MARKER

COMMON_START = "ENVBUILD-"  # of both markers
_WORST_FIRST = ("fail", "skip", "warn", "pass")


class InImageReport(Data, forbid_unknown_fields=False):
    """The line that envbuild-smoke ends with."""

    checks: tuple[Check, ...]
    recipe: str = ""
    arch: str = ""
    twin: bool = False
    framework: str = ""
    inputs: str = ""
    run: str = ""  # as in its first line
    cards: int = 0
    gpu: str = ""
    script: tuple[str, ...] = ()  # see `own_script.identity`
    timings: dict[str, Timing] = msgspec.field(default_factory=dict)
    loaded: tuple[str, ...] = ()  # libraries that the step loaded and that share a name with a replaced one


class JobLog(NamedTuple):
    reports: list[InImageReport]
    unfinished: int  # runs that began and gave no whole report


def read_log(lines: Iterable[str]) -> JobLog:
    """Clusters put their own text before and after each line."""
    reports, started, damaged = [], set(), 0
    for line in lines:
        started.update(re.findall(rf"{START_MARKER}([0-9a-f]{{12}})", line))
        for text in _report_texts(line):
            try:
                report = msgspec.convert(json.JSONDecoder().raw_decode(text)[0], InImageReport)
                msgspec.json.encode(report)  # half of a surrogate pair is JSON, and no text
            except (ValueError, RecursionError):
                damaged += 1
            else:
                reports.append(report)
    return JobLog(reports, max(damaged, len(started - {report.run for report in reports})))


def _report_texts(line: str) -> Iterator[str]:
    """In a JSON-lines log, a report is inside a string."""
    for text in line.split(MARKER)[1:]:
        if text.startswith('{\\"'):
            with suppress(ValueError):
                text = json.JSONDecoder().raw_decode(f'"{text}')[0]
        yield text


def merged(log: JobLog) -> InImageReport:
    """Each check as on the node where it went worst, and the check `log`."""
    if not log.reports:
        why = msg(": it died, or the log is cut off") if log.unfinished else ""
        raise InputError(
            "TODO",
            msg("the log holds no report of envbuild-smoke{0}", why),
            msg("save the job's whole output; the report is its last line"),
        )
    first = log.reports[0]
    if len({(each.recipe, each.arch, each.twin, each.inputs) for each in log.reports}) > 1:
        raise InputError(
            "TODO", msg("the log holds reports of different images"), msg("save each job's output to a file of its own")
        )
    names = dict.fromkeys(check.id for report in log.reports for check in report.checks)
    checks = [_worst(name, log.reports) for name in names if name != "log"]
    if log.unfinished:
        # What passed on some nodes is not shown for all.
        checks = [check for check in checks if check.status == "fail"]
        detail = msg("{0} of envbuild-smoke gave no whole report", plural(log.unfinished, "{0} run", "{0} runs"))
        checks.append(
            Check(id="log", status="fail", detail=detail, fix=msg("`envbuild explain` may say why; import a whole log"))
        )
    else:
        checks.append(
            Check(
                id="log",
                status="pass",
                detail=msg("{0}, none cut off", plural(len(log.reports), "{0} report", "{0} reports")),
            )
        )
    return replace(
        first,
        checks=tuple(checks),
        cards=max(each.cards for each in log.reports),
        loaded=tuple(sorted({path for each in log.reports for path in each.loaded})),
    )


def _worst(name: str, reports: Sequence[InImageReport]) -> Check:
    absent = [Check(id=name, status="skip", detail=msg("not every report has it"))]
    found = [check for report in reports for check in [each for each in report.checks if each.id == name] or absent]
    worst = min(found, key=lambda check: _WORST_FIRST.index(check.status))
    # A waiver for one node's failure must not hide another's.
    return replace(worst, findings=tuple(dict.fromkeys(finding for check in found for finding in check.failures)))
