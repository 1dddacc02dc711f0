from pathlib import Path
from typing import Annotated, Any

import typer

from envbuild.api._init import init
from envbuild.cli import options
from envbuild.cli.output import print_json, print_text
from envbuild.errors import InputError, RecipeError
from envbuild.messages import joined, msg
from envbuild.progress import warn
from envbuild.project.workspace import Workspace
from envbuild.recipe.find import is_only_extended


def command(
    name: Annotated[str | None, typer.Argument(help="The new recipe's name.")] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(
            "--from",
            help="A recipe to extend, a folder, a lock or dependency file, a Dockerfile or an image. Several combine.",
            autocompletion=options.recipe_names,
        ),
    ] = None,
    ci: Annotated[
        bool, typer.Option("--ci", help="Write a GitHub workflow that builds, proves and publishes.")
    ] = False,
    install: Annotated[
        str, typer.Option(metavar="REQUIREMENT", help="With --ci: how pip gets envbuild. Unset: as this copy came.")
    ] = "",
    as_json: options.Json = False,
) -> None:
    """Start a recipe in ./recipes/, or a workflow for those that are there.

    Example: envbuild init my-model --from .
    """
    if name is None and (source or not ci):
        fix = msg("run `envbuild init NAME`, or `envbuild init --ci`")
        raise InputError("bad-option", msg("the new recipe needs a name"), fix)
    if install and not ci:
        raise InputError("bad-option", msg("--install describes a workflow"), msg("add --ci"))
    workspace, lines, started = Workspace(), [], None
    result: dict[str, Any] = {"notes": ()}
    if ci:  # first, since it can be repeated if the recipe is then refused
        from envbuild.api._ci import init_ci

        workflow = init_ci(workspace, install)
        result = {"workflow": workflow.path, "notes": workflow.notes}
        lines.append(msg("Wrote {0}; commit it with your recipes and their locks", workflow.path))
    if name is not None:
        started = init(workspace, name, source or ())
        result |= {"recipe": started.recipe, "path": started.path, "notes": result["notes"] + started.notes}
        if is_only_extended(Path(started.path)):
            lines.append(
                msg("Wrote {0}; edit it, then add `{1}` to a recipe's `extends:`", started.path, started.recipe)
            )
        else:
            lines.append(msg("Wrote {0}; edit it, then run `envbuild build {1}`", started.path, started.recipe))
    for note in result["notes"]:
        warn(note)
    if not as_json:
        print_text(joined(lines))
    if started and started.problems:
        raise RecipeError(started.problems)
    if as_json:
        print_json(result)
