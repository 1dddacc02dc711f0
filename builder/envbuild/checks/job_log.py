"""What envbuild-smoke printed, as a cluster's log holds it: once for each node, and not always whole."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from envbuild.checks.report import Check, CheckFinding, Timing, faulty, from_format_1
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
    """Find the reports among the lines, before and after each of which a cluster may put its own text."""
    reports, started, damaged = [], set(), 0
    for line in lines:
        started.update(re.findall(rf"{START_MARKER}([0-9a-f]{{12}})", line))
        for text in _report_texts(line):
            try:
                data = json.JSONDecoder().raw_decode(text)[0]
                report = msgspec.convert(data | {"checks": ()}, InImageReport)
                report = replace(report, checks=tuple(map(logged_check, data["checks"])))
                msgspec.json.encode(report)  # half of a surrogate pair is JSON, and no text
            except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
                damaged += 1
            else:
                reports.append(report)
    return JobLog(reports, max(damaged, len(started - {report.run for report in reports})))


def logged_check(data: dict[str, Any]) -> Check:
    """Read what `Result.as_data` in payload/results.py wrote, or an older image's check, which has its own detail."""
    findings = [one | {"subject": name} for one in data.get("findings", ()) for name in one.get("subjects", [""])]
    check = from_format_1(msgspec.convert({"detail": ""} | data, Check))
    return check.with_findings(msgspec.convert(findings, list[CheckFinding]))


def _report_texts(line: str) -> Iterator[str]:
    """Yield the text after each marker, unquoted if the log is JSON lines."""
    for text in line.split(MARKER)[1:]:
        if text.startswith('{\\"'):
            with suppress(ValueError):
                text = json.JSONDecoder().raw_decode(f'"{text}')[0]
        yield text


def merged(log: JobLog) -> InImageReport:
    """Merge the nodes' reports: each check as on the node where it went worst, and the check `log`."""
    reports = log.reports
    if not reports:
        absent = msg("the log holds no report of envbuild-smoke")
        cut_off = msg("the log holds no report of envbuild-smoke: it died, or the log is cut off")
        fix = msg("save the job's whole output; the report is its last line")
        raise InputError("log-incomplete", cut_off if log.unfinished else absent, fix)
    if len({(report.recipe, report.arch, report.twin, report.inputs) for report in reports}) > 1:
        fix = msg("save each job's output to a file of its own")
        raise InputError("wrong-log", msg("the log holds reports of different images"), fix)
    names = dict.fromkeys(check.id for report in reports for check in report.checks)
    checks = [_worst(name, reports) for name in names if name != "log"]
    whole = plural(len(reports), "{0} report, none cut off", "{0} reports, none cut off")
    own = Check(id="log", status="pass", detail=whole)
    if log.unfinished:
        checks = [check for check in checks if check.status == "fail"]  # a pass on some nodes is none for all
        detail = msg("{0} of the runs of envbuild-smoke gave no whole report", log.unfinished)
        fix = msg("`envbuild explain` may say why; import a whole log")
        own = faulty("log", CheckFinding(code="log-incomplete", detail=detail, fix=fix))
    loaded = tuple(sorted({path for report in reports for path in report.loaded}))
    return replace(reports[0], checks=(*checks, own), cards=max(report.cards for report in reports), loaded=loaded)


def _worst(name: str, reports: Sequence[InImageReport]) -> Check:
    absent = [Check(id=name, status="skip", detail=msg("not every report has it"))]
    found = [check for report in reports for check in [own for own in report.checks if own.id == name] or absent]
    # A code, such as `between-cards`, claims more than its absence.
    worst = min(found, key=lambda check: (_WORST_FIRST.index(check.status), bool(check.code)))
    # A waiver for one node's failure must not hide another's.
    findings = [finding for check in found for finding in check.findings or check.failures]
    return worst if worst.status == "skip" else worst.with_findings(findings)
