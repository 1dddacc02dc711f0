from typing import Annotated

import typer

from envbuild.api._build import build
from envbuild.build.model import BuildOptions, Built
from envbuild.cli import options
from envbuild.cli.output import conclude, print_table
from envbuild.engines.model import Builder
from envbuild.messages import msg
from envbuild.project.workspace import Workspace

_OUTCOMES = {
    "": msg("built"),
    "same-id": msg("built twice, with the same image ID"),
    "same-files": msg("built twice, with the same contents, owners and modes: all that this engine can promise"),
    "differs": msg("built twice, and the two DIFFER"),
}


def command(
    recipes: options.Recipes = None,
    everything: options.All = False,
    arch: options.Arch = "",
    twin: options.Twin = False,
    locked: options.Locked = False,
    offline: options.Offline = False,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Skip the engine's layer cache; the store is still used.")
    ] = False,
    verify: Annotated[bool, typer.Option("--verify", help="Build twice, and name the files that differ.")] = False,
    accept_license: options.AcceptLicense = None,
    builder: Annotated[str, typer.Option(metavar="NAME", help="A buildx builder to build on.")] = "",
    cache_from: Annotated[
        list[str] | None, typer.Option(metavar="REF", help="A registry cache to take layers from.")
    ] = None,
    cache_to: Annotated[
        list[str] | None, typer.Option(metavar="REF", help="A registry cache to put layers in.")
    ] = None,
    vendor_dir: options.VendorDir = None,
    engine: options.EngineName = None,
    as_json: options.Json = False,
) -> None:
    """Lock, render and fetch as needed, then build. With no recipe named: those of the last render.

    Example: envbuild build my-model --cpu-twin
    """
    workspace = Workspace(engine=engine, vendor_dir=vendor_dir, offline=offline)
    how = BuildOptions(
        locked=locked,
        no_cache=no_cache,
        verify=verify,
        accept_licenses=accept_license or (),
        builder=Builder(builder, tuple(cache_from or ()), tuple(cache_to or ())),
    )
    batch = build(workspace, recipes or (), everything=everything, arch=arch, twin=twin, options=how)
    conclude(batch, "images", as_json, _show, failed=any(built.differences for built in batch.results))


def _show(results: list[Built]) -> None:
    current = msg("is up to date: nothing changed")
    print_table(
        [(built.tag, built.id[:19], current if built.up_to_date else _OUTCOMES[built.verified]) for built in results]
    )
    for built in results:
        print_table([("", f"{built.recipe}:", difference) for difference in built.differences])
