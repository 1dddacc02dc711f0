from pathlib import Path
from typing import Annotated

import typer

from envbuild.api.batch import Batch
from envbuild.api.proving import import_report, smoke
from envbuild.cli import options
from envbuild.cli.output import conclude, print_reports
from envbuild.verify.subject import SmokeOptions
from envbuild.workspace import Workspace


def command(
    recipes: options.Recipes = None,
    everything: options.All = False,
    arch: options.Arch = "",
    twin: options.Twin = False,
    require: options.Require = None,
    devices: options.Devices = "",
    processes: Annotated[
        int, typer.Option(min=0, help="With no card, try torch's collectives over this many CPU processes.")
    ] = 0,
    timeout: options.Timeout = 900,
    log: Annotated[
        Path | None,
        typer.Option("--import", exists=True, dir_okay=False, help="Read envbuild-smoke's output from a job's log."),
    ] = None,
    engine: options.EngineName = None,
    as_json: options.Json = False,
) -> None:
    """Check a built image and train in it, as its own user. With no recipe named: those of the last build.

    Example: envbuild smoke cuda-torch --require device --devices 0,1
    """
    workspace = Workspace(engine=engine)
    how = SmokeOptions(tuple(require or ()), options.card_numbers(devices), processes, timeout)
    if log:
        with log.open(encoding="utf-8", errors="replace") as lines:
            batch = Batch(1, [import_report(workspace, lines, recipes[0] if recipes else "", options=how)])
    else:
        batch = smoke(workspace, recipes or (), everything=everything, arch=arch, twin=twin, options=how)
    conclude(batch, "images", as_json, print_reports, failed=not all(report.passed for report in batch.results))
