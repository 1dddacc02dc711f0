from typing import Annotated

import msgspec
import typer

from envbuild.api.starting import init
from envbuild.cli import options
from envbuild.cli.output import print_json
from envbuild.progress import warn
from envbuild.workspace import Workspace


def command(
    name: Annotated[str, typer.Argument(help="The new recipe's name.")],
    source: Annotated[
        str,
        typer.Option(
            "--from",
            help="A recipe to extend, a requirements.txt or an environment.yml.",
            autocompletion=options.recipe_names,
        ),
    ] = "",
    as_json: options.Json = False,
) -> None:
    """Start a recipe in ./recipes/.

    Example: envbuild init my-model --from ascend-tf115
    """
    started = init(Workspace(), name, source)
    for note in started.notes:
        warn(note)
    if as_json:
        print_json(msgspec.structs.asdict(started))
    else:
        print(f"Wrote {started.path}; edit it, then run `envbuild build {started.recipe}`")
