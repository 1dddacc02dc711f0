from typing import Annotated

import typer

from envbuild.api._inspect import diff
from envbuild.cli import options
from envbuild.cli.output import print_json, print_table, print_text
from envbuild.messages import msg
from envbuild.progress import size_text
from envbuild.project.workspace import Workspace

MAX_FOLDERS = 10
_HELP = msg("A local image, a lock file, or a recipe for its lock.")


def command(
    first: Annotated[str, typer.Argument(metavar="A", help=_HELP, autocompletion=options.recipe_names)],
    second: Annotated[str, typer.Argument(metavar="B", help="Another.", autocompletion=options.recipe_names)],
    arch: options.Arch = "",
    twin: Annotated[
        bool, typer.Option("--cpu-twin", help="Take twins; of a recipe that is named twice, as B alone.")
    ] = False,
    engine: options.EngineName = None,
    as_json: options.Json = False,
) -> None:
    """Show what differs between two images or locks: packages, variables, settings and the size of folders.

    Example: envbuild diff old.lock my-model
    """
    compared = diff(Workspace(engine=engine), first, second, arch=arch, twin=twin)
    if as_json:
        print_json(compared)
        return
    rows = [(row.kind, row.name, row.first or "-", "->", row.second or "-") for row in compared.differences]
    print_table(rows or [(msg("No package differs"),)])
    if folders := compared.folders[:MAX_FOLDERS]:
        print()
        print_text(msg("Folders whose size differs ({0} of {1})", len(folders), len(compared.folders)))
        changes = [(("+" if folder.size > 0 else "-") + size_text(abs(folder.size)), folder.name) for folder in folders]
        print_table([(change.rjust(10), name) for change, name in changes])
