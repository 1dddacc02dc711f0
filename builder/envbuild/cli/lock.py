import sys
from typing import Annotated

import typer

from envbuild.api._lock import Locked, lock
from envbuild.cli import options
from envbuild.cli.output import conclude, print_text
from envbuild.lock.changes import lock_summary
from envbuild.lock.project_differences import comparison_lines
from envbuild.messages import joined, msg
from envbuild.project.workspace import Workspace


def command(
    context: typer.Context,
    names: options.Recipes = None,
    update: Annotated[
        bool, typer.Option("--update", help="Move the packages named after it, or all, to their newest.")
    ] = False,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Show what would change, and write nothing. With --update: what is outdated."),
    ] = False,
    trust_pins: Annotated[
        bool, typer.Option("--trust-pins", help="Keep a lock of envbuild 0.1.0 without asking the recipe's addresses.")
    ] = False,
    everything: options.All = False,
    arch: Annotated[
        str, typer.Option("--arch", metavar="ARCH", help="amd64 or arm64. Unset: all that the recipe lists.")
    ] = "",
    twin: options.Twin = False,
    vendor_dir: options.VendorDir = None,
    engine: options.EngineName = None,
    as_json: options.Json = False,
) -> None:
    """Pin every input in NAME.lock, keeping the pins that are there, and render again.

    Example: envbuild lock my-model --update numpy
    """
    # The parser pools all names; those typed after --update are packages.
    recipes, packages = names or [], None
    if update:
        earlier = sys.argv[sys.argv.index("lock") + 1 : sys.argv.index("--update")]
        count = len(context.command.make_context("lock", earlier, resilient_parsing=True).params["names"] or ())
        recipes, packages = recipes[:count], recipes[count:]
    workspace = Workspace(engine=engine, vendor_dir=vendor_dir)
    batch = lock(
        workspace,
        recipes,
        everything=everything,
        arch=arch,
        twin=twin,
        update=packages,
        trust_pins=trust_pins,
        dry_run=dry_run,
    )
    conclude(batch, "locks", as_json, _show)


def _show(results: list[Locked]) -> None:
    for locked in results:
        where, changes = (locked.lock, locked.platform), locked.changes
        if not locked.failed:
            changed = msg("{0} ({1}): would change", *where) if locked.dry_run else msg("{0} ({1}): changed", *where)
            title = changed if changes else msg("{0} ({1}): unchanged", *where)
        else:
            title = msg("{0} ({1}): FAILED; the lock is as it was", *where)
            if changes and locked.dry_run:
                title = msg("{0} ({1}): FAILED; only the pins that could be resolved would be saved", *where)
            elif changes:
                title = msg("{0} ({1}): FAILED; only the pins that could be resolved are saved", *where)
            changes = tuple(change for change in changes if change.before)
        lines = lock_summary(changes, {} if locked.failed else locked.versions)
        print_text(joined([title, *lines, *comparison_lines(locked.project)], "\n  "))
