"""Results on stdout, errors on stderr, and the exit status."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar
from unicodedata import east_asian_width

import msgspec
import typer

from envbuild.api._batch import Batch
from envbuild.errors import EnvbuildError, RecipeError
from envbuild.messages import msg, translated
from envbuild.progress import say, wrapped
from envbuild.secrets import redact

if TYPE_CHECKING:
    from envbuild.checks.report import Check, Report

T = TypeVar("T")
_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "skip": "bright_black"}


def print_json(result: dict[str, Any]) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(result, enc_hook=str)) + b"\n")
    sys.stdout.flush()


def print_text(text: str) -> None:
    print(translated(text))


def _width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def print_table(rows: Sequence[Sequence[str]], quoted: int | None = None) -> None:
    """The column `quoted` holds someone else's words, and is not translated."""
    rows = [[cell if column == quoted else translated(cell) for column, cell in enumerate(row)] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip())


def _described(error: EnvbuildError) -> dict[str, Any]:
    return {
        "code": error.code,
        "subject": redact(error.subject),
        "message": redact(error.what),
        "fix": redact(error.fix),
        "status": error.exit_status,
    }


def report_error(error: EnvbuildError, as_json: bool = False) -> None:
    problems = error.problems if isinstance(error, RecipeError) else ()
    for message in [problem.message for problem in problems] or [msg("error: {0}", error.message)]:
        say(message)
    if as_json:
        print_json({"errors": [_described(error)]})


def conclude(batch: Batch[T], key: str, as_json: bool, show: Callable[[list[T]], None], failed: bool = False) -> None:
    """Print a batch's results and errors, then exit with the status of the first error."""
    for _, error in batch.errors:
        report_error(error)
    if as_json:
        errors = [{"recipe": name, **_described(error)} for name, error in batch.errors]
        print_json({key: batch.results} | ({"errors": errors} if errors else {}))
    else:
        show(batch.results)
        if batch.size > 1:
            print_table([(name, "FAILED", redact(error.what).splitlines()[0]) for name, error in batch.errors])
    raise typer.Exit(1 if failed else batch.errors[0][1].exit_status if batch.errors else 0)


def print_checks(checks: "Iterable[Check]") -> None:
    checks = list(checks)
    width = max((len(check.id) for check in checks), default=0)
    for check in checks:
        lines = check.shown_lines()
        status, margin = typer.style(check.status, fg=_COLOURS[check.status]), " " * (width + 10)
        text = wrapped("\n".join(margin + line for line in lines), sys.stdout)
        typer.echo(f"  {status}  {check.id:{width}}  {text.removeprefix(margin)}")


def _waiver_entries(checks: "Iterable[Check]") -> list[str]:
    """For the findings that fail, as YAML. None if the image would fail with them all the same."""
    from envbuild.checks.registry import check_kind

    failed = [check for check in checks if check.status == "fail"]
    if not all(check_kind(check.id).waivable for check in failed):
        return []
    entries = (
        f"{{check: {check.id}" + (finding.subject and f", subject: {json.dumps(finding.subject)}") + "}"
        for check in failed
        for finding in check.failures
        if not finding.waived
    )
    return list(dict.fromkeys(entries))


def print_reports(reports: "list[Report]", has_recipe: bool = True) -> None:
    for report in reports:
        title = msg("{0} (a CPU twin: no vendor part is in it)", report.tag) if report.twin else report.tag
        typer.secho(translated(title), bold=True)
        print_checks(report.checks)
        if has_recipe and (entries := _waiver_entries(report.checks)):
            print_text(
                msg("To accept a finding that does not matter to your job, add it to `smoke.waive` with a `reason:`")
            )
            print("".join(f"  - {entry}\n" for entry in entries), end="")
        typer.secho(translated(report.verdict), fg="green" if report.passed else "red", bold=True)
        if report.unproven:
            typer.echo(wrapped(translated(report.unproven), sys.stdout))
    if len(reports) > 1:
        print()
        print_table([(report.tag, report.verdict) for report in reports])
