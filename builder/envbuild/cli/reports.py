"""Checks and reports in the terminal."""

import json
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from envbuild.checks.registry import check_kind
from envbuild.checks.report import Check, Report
from envbuild.cli.output import print_table, print_text
from envbuild.messages import msg, plural, translated
from envbuild.progress import wrapped

Verbose = Annotated[bool, typer.Option("--verbose", help="List every check, also those that pass or are skipped.")]
_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "skip": "bright_black"}


def _print_row(status: str, title: str, lines: Sequence[str]) -> None:
    margin = " " * (len(status) + len(title) + 4)
    text = wrapped("\n".join(margin + line for line in lines), sys.stdout).removeprefix(margin)
    typer.echo(f"  {typer.style(status, fg=_COLOURS[status])}  {title}{text}")


def print_checks(checks: Sequence[Check], verbose: bool = True) -> None:
    width = max((len(check.id) for check in checks), default=0)
    for check in checks:
        _print_row(check.status, f"{check.id:{width}}  ", check.shown_lines(verbose))


def _print_briefly(report: Report) -> None:
    """Print failures, warnings and skips that leave a requirement unmet, then one line each for the other checks."""
    required = {*report.unmet, *(f"train-{level}" for level in report.unmet)}
    faults = [check for status in ("fail", "warn") for check in report.checks if check.status == status]
    skips = [check for check in report.checks if check.status == "skip"]
    print_checks([*faults, *(check for check in skips if check.id in required)], verbose=False)
    if passes := sum(check.status == "pass" for check in report.checks):
        counted = plural(passes, "{0} check (--verbose shows it)", "{0} checks (--verbose lists them)")
        _print_row("pass", "", [translated(counted)])
    if names := [check.id for check in skips if check.id not in required]:
        _print_row("skip", "", [", ".join(names)])


def _waiver_entries(checks: Sequence[Check]) -> list[str]:
    """Return YAML that waives each failure, or nothing if the image would fail all the same."""
    failed = [check for check in checks if check.status == "fail"]
    if not all(check_kind(check.id).waivable for check in failed):
        return []
    subjects = [(check.id, finding.subject) for check in failed for finding in check.failures if not finding.waived]
    return [
        f"{{check: {name}}}" if subject in ("", name) else f"{{check: {name}, subject: {json.dumps(subject)}}}"
        for name, subject in dict.fromkeys(subjects)
    ]


def print_reports(reports: list[Report], verbose: bool, has_recipe: bool = True) -> None:
    for report in reports:
        title = msg("{0} (a CPU twin: no vendor part is in it)", report.tag) if report.twin else report.tag
        typer.secho(translated(title), bold=True)
        if verbose:
            print_checks(report.checks)
        else:
            _print_briefly(report)
        if has_recipe and (entries := _waiver_entries(report.checks)):
            advice = msg(
                "To accept a finding that does not matter to your job, add it to `smoke.waive` with a `reason:`"
            )
            print_text(advice)
            print("".join(f"  - {entry}\n" for entry in entries), end="")
        typer.secho(translated(report.verdict), fg="green" if report.passed else "red", bold=True)
        if report.unproven:
            typer.echo(wrapped(translated(report.message("unproven")), sys.stdout))
    if len(reports) > 1:
        print()
        print_table([(report.tag, report.verdict) for report in reports])
