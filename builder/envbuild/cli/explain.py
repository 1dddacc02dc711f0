import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from envbuild.api._explain import explain
from envbuild.cli import options
from envbuild.cli.output import print_json, print_text
from envbuild.errors import InputError
from envbuild.explain import described
from envbuild.messages import msg, plural


def command(
    log: Annotated[str, typer.Argument(metavar="[LOG]", help="A file, plain or gzipped. Unset or -: stdin.")] = "-",
    rules: Annotated[
        list[Path] | None, typer.Option(exists=True, dir_okay=False, metavar="FILE", help="Rules of your own.")
    ] = None,
    image: Annotated[
        str, typer.Option("--image", metavar="IMAGE", help="The job's image, whose files then choose among causes.")
    ] = "",
    engine: options.EngineName = None,
    as_json: options.Json = False,
) -> None:
    """Find the causes and fixes in a failed job's log, and its true step times.

    Example: envbuild explain job.log
    """
    if log == "-" and sys.stdin.isatty():
        raise InputError("bad-option", msg("there is no log to read"), msg("name a file, or pipe the log in"))
    workspace = None
    if image:
        from envbuild.project.workspace import Workspace

        workspace = Workspace(engine=engine)
    result = explain(sys.stdin.buffer if log == "-" else log, rules or (), image=image, workspace=workspace)
    if as_json:
        print_json(msgspec.structs.asdict(result))
        return
    nothing = plural(result.lines, "No known failure in {0} line.", "No known failure in {0} lines.")
    failures = described(result.findings, result.fatal_lines)
    summary = failures or [nothing if result.lines else msg("The log is empty.")]
    for line in [*summary, *result.notes, *(steps.message for steps in result.steps)]:
        print_text(line)
