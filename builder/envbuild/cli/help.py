"""Help and usage errors in the user's language."""

import sys
from functools import partialmethod
from typing import Any

from rich.console import Group
from rich.table import Table
from typer import rich_utils
from typer._click import exceptions
from typer._click.formatting import HelpFormatter

from envbuild.errors import suggestion
from envbuild.messages import Message, joined, msg, translated, verbatim

# The help of the options that typer adds, listed so that it gets into the catalog.
_TYPERS_HELP = (
    msg("Show this message and exit."),
    msg("Install completion for the current shell."),
    msg("Show completion for the current shell, to copy it or customize the installation."),
)


class _FoldingTable(Table):
    """Chinese has no spaces to break at, and rich would cut a long sentence short."""

    def add_row(self, *cells: Any, **options: Any) -> None:
        super().add_row(*cells, **options)
        for column in self.columns:
            column.overflow = "fold"


def translate_help(command: Any) -> None:
    """Translate the help of a command and of all below it, and replace typer's own words."""
    words = {
        "ARGUMENTS_PANEL_TITLE": msg("Arguments"),
        "OPTIONS_PANEL_TITLE": msg("Options"),
        "COMMANDS_PANEL_TITLE": msg("Commands"),
        "ERRORS_PANEL_TITLE": msg("Error"),
        "REQUIRED_LONG_STRING": msg("[required]"),
        "DEFAULT_STRING": msg("[default: {}]"),
        "RICH_HELP": msg("Try '{command_path} {help_option}' for help."),
    }
    vars(rich_utils).update({name: translated(text) for name, text in words.items()})
    write_usage = partialmethod(HelpFormatter.write_usage, prefix=translated(msg("Usage: {0}", "")))
    HelpFormatter.write_usage = write_usage  # type: ignore[method-assign,assignment]
    show = rich_utils.rich_format_error

    def show_translated(error: Any) -> None:
        text = translated(_usage_message(error))
        error.format_message = lambda: text
        show(error)

    vars(rich_utils).update(Table=_FoldingTable, Columns=lambda items: Group(*items), rich_format_error=show_translated)
    _translate(command)


def _translate(command: Any, parent: Any = None) -> None:
    context = command.context_class(command, parent, **command.context_settings)  # the help option is made from it
    paragraphs = (" ".join(part.split()) for part in (command.help or "").split("\n\n"))
    command.help = "\n\n".join(translated(Message(paragraph, {})) for paragraph in paragraphs)
    for parameter in command.get_params(context):
        parameter.help = parameter.help and translated(Message(parameter.help, {}))
    for inner in getattr(command, "commands", {}).values():
        _translate(inner, context)


def _usage_message(error: Any) -> Message:
    """Word a usage error from its type and fields, since the parser has only finished English."""
    match error:
        case exceptions.NoSuchOption(option_name=name, possibilities=close):
            return joined([msg("No such option: {0}", name), suggestion(name, close) if close else ""])
        case exceptions.BadOptionUsage(option_name=name) if any(word.startswith(f"{name}=") for word in sys.argv):
            return msg("Option {0} does not take a value.", name)
        case exceptions.BadOptionUsage(option_name=name):
            return msg("Option {0} requires an argument.", name)
        case exceptions.BadParameter(param=parameter, ctx=context) if parameter and context:
            name = parameter.get_error_hint(context)
            if isinstance(error, exceptions.MissingParameter):
                return msg("{0} is required.", name)
            return msg("Invalid value for {0}: {1}", name, _wanted(parameter.type) or error.message)
        case exceptions.UsageError(ctx=context) if context and (names := getattr(context.command, "commands", None)):
            typed = [word for word in sys.argv[1:] if not word.startswith("-")][context.command_path.count(" ") :]
            return (
                joined([msg("No such command: {0}", typed[0]), suggestion(typed[0], names)])
                if typed
                else msg("Missing command.")
            )
    return verbatim(error.format_message())


def _wanted(kind: Any) -> Message | None:
    if kind.name == "file":
        return msg("give a file that exists") if kind.exists else msg("give a file, not a folder")
    if kind.name == "directory":
        return msg("give a folder, not a file")
    if hasattr(kind, "choices"):
        return msg("choose from: {0}", ", ".join(kind.choices))
    return msg("give a number, {0} or more", kind.min) if hasattr(kind, "min") else None
