from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from envbuild.api._batch import Batch
from envbuild.api._render import Rendered, render
from envbuild.cli import options
from envbuild.cli.output import conclude, print_table, print_text
from envbuild.errors import InputError
from envbuild.messages import msg, plural
from envbuild.project.workspace import Workspace
from envbuild.text import abbreviate

if TYPE_CHECKING:
    from envbuild.api._standalone import StandaloneContext


def command(
    recipes: options.Recipes = None,
    everything: options.All = False,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; fail if a Dockerfile is stale.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Write over a Dockerfile that was edited by hand.")] = False,
    folder: Annotated[
        Path | None,
        typer.Option("--standalone", metavar="DIR", help="Lock, and write a folder that builds with no envbuild."),
    ] = None,
    arch: Annotated[str, typer.Option("--arch", metavar="ARCH", help="With --standalone: amd64 or arm64.")] = "",
    twin: Annotated[bool, typer.Option("--cpu-twin", help="With --standalone: the CPU twin.")] = False,
    accept_license: options.AcceptLicense = None,
    vendor_dir: options.VendorDir = None,
    as_json: options.Json = False,
) -> None:
    """Validate recipes and write images/NAME/Dockerfile. That needs no network or engine.

    Example: envbuild render my-model
    """
    if folder:
        if not recipes or recipes[1:] or everything or check:
            raise InputError(
                "TODO", msg("--standalone takes one recipe"), msg("run `envbuild render RECIPE --standalone DIR`")
            )
        from envbuild.api._standalone import standalone

        workspace, recipe = Workspace(vendor_dir=vendor_dir), recipes[0]
        made = standalone(workspace, recipe, folder, arch=arch, twin=twin, accept_licenses=accept_license or ())
        conclude(Batch(1, [made]), "contexts", as_json, _show_standalone)
    if arch or twin or accept_license or vendor_dir:
        raise InputError(
            "TODO", msg("--arch, --cpu-twin, --accept-license and --vendor-dir go with --standalone"), msg("add that")
        )

    def show(results: list[Rendered]) -> None:
        changed = msg("STALE: run `envbuild render`") if check else "written"
        print_table(
            [(each.dockerfile, changed if each.changed else msg("up to date"), _gaps(each)) for each in results]
        )

    batch = render(Workspace(), recipes or (), everything=everything, check=check, force=force)
    conclude(batch, "images", as_json, show, failed=check and any(each.changed for each in batch.results))


def _show_standalone(results: "list[StandaloneContext]") -> None:
    for made in results:
        print_text(
            msg(
                "Wrote {0}, which downloads {1} when it is built",
                made.folder,
                plural(made.downloads, "{0} file", "{0} files"),
            )
        )
        if made.bundled:
            print_text(msg("It holds {0} itself", abbreviate(made.bundled)))


def _gaps(rendered: Rendered) -> str:
    kinds = dict.fromkeys("files" if name.startswith("file:") else name for name in rendered.unlocked)
    return msg("(not locked yet: {0})", ", ".join(kinds)) if kinds else ""
