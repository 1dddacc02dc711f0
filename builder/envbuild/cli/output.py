"""Results on stdout, errors on stderr, and the exit status."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from unicodedata import east_asian_width

import msgspec
import typer

from envbuild.api._batch import Batch
from envbuild.errors import EnvbuildError, RecipeError
from envbuild.messages import msg, translated
from envbuild.progress import say
from envbuild.secrets import redact

T = TypeVar("T")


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
