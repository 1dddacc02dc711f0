"""Results on stdout, errors on stderr, and the exit status."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import msgspec
import typer

from envbuild.api._batch import Batch
from envbuild.errors import EnvbuildError, Problem, RecipeError, shown
from envbuild.messages import joined, msg, translated
from envbuild.progress import say
from envbuild.secrets import redact
from envbuild.text import display_width

T = TypeVar("T")


def print_json(result: dict[str, Any] | msgspec.Struct) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(result, enc_hook=str)) + b"\n")
    sys.stdout.flush()


def print_text(text: str) -> None:
    print(translated(text))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    rows = [list(map(translated, row)) for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (width - display_width(cell)) for cell, width in zip(row, widths, strict=True))
        print("  ".join(cells).rstrip())


def _fault_json(fault: EnvbuildError | Problem) -> dict[str, Any]:
    texts = {"code": fault.code, "subject": fault.subject, "message": fault.what, "fix": fault.fix}
    return {key: redact(text) for key, text in texts.items()}


def _error_json(error: EnvbuildError) -> dict[str, Any]:
    data = _fault_json(error) | {"status": error.exit_status}
    if isinstance(error, RecipeError):
        data["problems"] = [
            problem.where._asdict() | {"file": shown(problem.where.file)} | _fault_json(problem)
            for problem in error.problems
        ]
    return data


def report_error(error: EnvbuildError, as_json: bool = False) -> None:
    if isinstance(error, RecipeError):
        for problem in error.problems:
            say(joined([msg("{0}: {1} [{2}]", problem.where, problem.what, problem.code), problem.fix]))
    else:
        say(joined([msg("error: {0} [{1}]", error.what, error.code), error.fix]))
    if as_json:
        print_json({"errors": [_error_json(error)]})


def conclude(batch: Batch[T], key: str, as_json: bool, show: Callable[[list[T]], None], failed: bool = False) -> None:
    """Print a batch's results and errors, then exit with the status of the first error."""
    for _, error in batch.errors:
        report_error(error)
    if as_json:
        errors = [{"recipe": name, **_error_json(error)} for name, error in batch.errors]
        print_json({key: batch.results} | ({"errors": errors} if errors else {}))
    else:
        show(batch.results)
        if batch.size > 1:
            reasons = [(name, redact(translated(error.what)).partition("\n")[0]) for name, error in batch.errors]
            print_table([(name, msg("FAILED"), reason) for name, reason in reasons])
    raise typer.Exit(1 if failed else batch.errors[0][1].exit_status if batch.errors else 0)
