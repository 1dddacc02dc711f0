from pathlib import Path
from typing import Annotated

import typer

from envbuild.api._cache import Tally, cache_export, cache_import, cache_prune, cache_size
from envbuild.cli import options
from envbuild.cli.output import print_json, print_table, print_text
from envbuild.messages import Message, msg, plural
from envbuild.progress import size_text
from envbuild.project.workspace import Workspace

command = typer.Typer()


@command.callback(invoke_without_command=True)
def _cache(context: typer.Context, as_json: options.Json = False) -> None:
    """Look after the store of downloads, and carry it across an air gap.

    Example: envbuild cache size
    """
    if not context.invoked_subcommand:
        size(as_json)


@command.command()
def size(as_json: options.Json = False) -> None:
    """Show how large the store is.

    Example: envbuild cache size
    """
    workspace = Workspace()
    sizes = cache_size(workspace)
    if as_json:
        print_json({"path": workspace.store.root, "bytes": sum(sizes.values()), "folders": sizes})
    else:
        rows = [*sizes.items(), (str(workspace.store.root), sum(sizes.values()))]
        print_table([(size_text(size), name) for name, size in rows])


@command.command()
def prune(
    everything: Annotated[
        bool, typer.Option("--all", help="Also what locks name, those of other projects too.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how much.")] = False,
    as_json: options.Json = False,
) -> None:
    """Remove the downloads that no lock names, in any project. Images and reports stay.

    Example: envbuild cache prune --dry-run
    """
    tally = cache_prune(Workspace(), everything=everything, dry_run=dry_run)
    _show(msg("Would remove {0}", _amount(tally)) if dry_run else msg("Removed {0}", _amount(tally)), tally, as_json)


@command.command()
def export(
    recipe: Annotated[str, typer.Argument(autocompletion=options.recipe_names)],
    file: Annotated[Path, typer.Argument(dir_okay=False)],
    arch: options.Arch = "",
    twin: options.Twin = False,
    locked: options.Locked = False,
    vendor_dir: options.VendorDir = None,
    engine: options.EngineName = None,
    as_json: options.Json = False,
) -> None:
    """Write one file with which a machine that has no network builds the same image.

    Example: envbuild cache export cpu-tf115 bundle.tar
    """
    workspace = Workspace(engine=engine, vendor_dir=vendor_dir)
    tally = cache_export(workspace, recipe, file, arch=arch, twin=twin, locked=locked)
    _show(msg("Exported {0}", _amount(tally)), tally, as_json)


@command.command("import")
def import_(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], as_json: options.Json = False) -> None:
    """Fill the store from an exported file; then build with --offline.

    Example: envbuild cache import bundle.tar
    """
    tally = cache_import(Workspace(), file)
    _show(msg("Imported {0}", _amount(tally)), tally, as_json)


def _amount(tally: Tally) -> Message:
    return plural(tally.files, "{0} file, {1}", "{0} files, {1}", size_text(tally.bytes))


def _show(outcome: Message, tally: Tally, as_json: bool) -> None:
    if as_json:
        print_json(tally)
    else:
        print_text(outcome)
