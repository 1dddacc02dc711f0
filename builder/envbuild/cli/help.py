"""Help and usage errors in the user's language."""

from typing import Any

from rich.console import Group
from rich.table import Table
from typer import rich_utils

from envbuild.messages import msg, translated

_TYPERS_OWN = (
    "ARGUMENTS_PANEL_TITLE",
    "OPTIONS_PANEL_TITLE",
    "COMMANDS_PANEL_TITLE",
    "ERRORS_PANEL_TITLE",
    "REQUIRED_LONG_STRING",
)


class _FoldingTable(Table):
    """Chinese has no spaces to break at, and rich would cut a long sentence short."""

    def add_row(self, *cells: Any, **options: Any) -> None:
        super().add_row(*cells, **options)
        for column in self.columns:
            column.overflow = "fold"


def translate_help(command: Any) -> None:
    """typer knows only gettext's global domain and the locale, so its own words are set here."""
    for name in _TYPERS_OWN:
        setattr(rich_utils, name, translated(getattr(rich_utils, name)))
    vars(rich_utils).update(Table=_FoldingTable, Columns=lambda items: Group(*items))
    rich_utils.RICH_HELP = translated(msg("Try '{command_path} {help_option}' for help."))
    show = rich_utils.rich_format_error

    def show_translated(self: Any) -> None:
        message = translated(self.format_message())
        self.format_message = lambda: message
        show(self)

    rich_utils.rich_format_error = show_translated
    _translate(command)


def _translate(command: Any) -> None:
    command.help = "\n\n".join(translated(" ".join(part.split())) for part in (command.help or "").split("\n\n"))
    for parameter in command.get_params(command.context_class(command)):
        parameter.help = parameter.help and translated(parameter.help)
    for inner in getattr(command, "commands", {}).values():
        _translate(inner)
