from envbuild.api.listing import Listed, list_recipes
from envbuild.cli import options
from envbuild.cli.output import conclude, print_table
from envbuild.workspace import Workspace


def command(as_json: options.Json = False) -> None:
    """List this project's recipes and the shipped ones.

    Example: envbuild list --json
    """
    conclude(list_recipes(Workspace()), "include", as_json, _show)


def _show(rows: list[Listed]) -> None:
    table = [("RECIPE", "ARCH", "STACK", "FRAMEWORK", "DESCRIPTION")]
    for name, row in {row.recipe: row for row in rows}.items():
        arches = ",".join(each.arch for each in rows if each.recipe == name)
        table.append((name + " (shipped)" * row.shipped, arches, row.stack, row.framework, row.description))
    print_table(table)
