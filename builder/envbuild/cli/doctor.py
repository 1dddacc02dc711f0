import typer

from envbuild.api._doctor import doctor
from envbuild.cli import options
from envbuild.cli.output import print_json
from envbuild.cli.reports import print_checks
from envbuild.errors import Unavailable
from envbuild.project.workspace import Workspace


def command(offline: options.Offline = False, engine: options.EngineName = None, as_json: options.Json = False) -> None:
    """Show what this machine can do: engine, emulation, disk, mirrors and cards.

    Example: envbuild doctor
    """
    checks = doctor(Workspace(engine=engine, offline=offline))
    if as_json:
        print_json({"checks": checks})
    else:
        print_checks(checks)
    raise typer.Exit(Unavailable.exit_status if any(check.status == "fail" for check in checks) else 0)
