from typing import Annotated

import typer

from envbuild.api._batch import Batch
from envbuild.api._patch import patch, replacement
from envbuild.cli import options
from envbuild.cli.output import conclude, print_table
from envbuild.messages import msg
from envbuild.project.workspace import Workspace


def command(
    image: Annotated[str, typer.Argument(metavar="IMAGE", help="Any image that the engine holds.")],
    tag: Annotated[str, typer.Option("--tag", "-t", metavar="TAG", help="The name of the patched image.")],
    replace: Annotated[
        list[str] | None,
        typer.Option(metavar="LIB=FILE", help="A library's name, or its path in the image, and the new file."),
    ] = None,
    restore: Annotated[list[str] | None, typer.Option(metavar="LIB", help="Put the original back.")] = None,
    target: Annotated[str, typer.Option(metavar="NAME", help="Give the image that platform's user and home.")] = "",
    force: Annotated[bool, typer.Option("--force", help="Replace although a check refuses; it is recorded.")] = False,
    engine: options.EngineName = None,
    as_json: options.Json = False,
) -> None:
    """Replace libraries in anyone's image, or fit it to a platform, in one added layer. Nothing in it is run.

    Example: envbuild patch their/image:1.0 --replace libexample.so=./libexample.so --tag my/image:fixed
    """
    wanted = [replacement(text, force) for text in replace or ()]
    built = patch(Workspace(engine=engine), image, tag, replace=wanted, restore=restore or (), target=target)
    conclude(Batch(1, [built]), "images", as_json, lambda _: print_table([(built.tag, msg("patched"), built.id[:19])]))
