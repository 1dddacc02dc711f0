"""Errors that say where, what and what to do, and the exit status of each kind."""

import errno
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from envbuild.messages import Line, Message, joined, msg, verbatim


class EnvbuildError(Exception):
    """`code` is stable, and indexes docs/troubleshooting.md. The subject defaults to the first argument of `what`."""

    exit_status = 1

    def __init__(self, code: str, what: Message, *fixes: Line, subject: str = "") -> None:
        super().__init__(what)
        self.code, self.what, self.fix = code, what, joined(fixes)
        self.subject = subject or subject_of(what)

    @property
    def message(self) -> Message:
        return joined([self.what, self.fix])

    def __str__(self) -> str:
        return indented(self.message)


def subject_of(what: Message) -> str:
    """Return its first argument that is not itself a message."""
    return next((value for value in verbatim(what).arguments.values() if not isinstance(value, Message)), "")


def indented(text: str) -> str:
    """Indent every line but the first."""
    return "\n  ".join(text.splitlines())


def nested(message: Message) -> Message:
    """Like `indented`, for a message that is quoted in another. Joined lines move in; a sentence keeps its template."""
    is_sentence = any(map(str.isalpha, message.template))
    arguments = {
        name: nested(value) if isinstance(value, Message) else value.replace("\n", "\n  ")
        for name, value in message.arguments.items()
    }
    return Message(message.template if is_sentence else message.template.replace("\n", "\n  "), arguments)


class Failed(EnvbuildError):
    """A build or a check failed."""


class InputError(EnvbuildError):
    """A recipe, lock or argument is wrong."""

    exit_status = 2


class Unavailable(EnvbuildError):
    """Something is missing on this machine: an engine, the network, a vendor file, consent to a licence."""

    exit_status = 3


def as_unavailable(error: OSError) -> Unavailable:
    path = str(error.filename or "")
    place = path and f" ({path})"
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        fix = msg("free some space (`envbuild cache prune`), then run the command again")
        return Unavailable("disk-full", msg("the disk is full{0}", place), fix, subject=path)
    fix = msg("check that path and who may use it; ENVBUILD_CACHE moves the store")
    return Unavailable("os-error", verbatim(f"{error.strerror or error}{place}"), fix, subject=path)


class Position(NamedTuple):
    file: Path
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join([shown(self.file), *(str(number) for number in (self.line, self.column) if number)])


class Problem(NamedTuple):
    """A mistake at one place in a file."""

    where: Position
    code: str
    what: Message
    fix: Line = ""

    @property
    def subject(self) -> str:
        return subject_of(self.what)

    @property
    def message(self) -> Message:
        return joined([msg("{0}: {1}", self.where, self.what), self.fix])

    def __str__(self) -> str:
        return indented(self.message)


class RecipeError(InputError):
    """Every mistake found in one reading."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        what = joined(problem.message for problem in self.problems)
        super().__init__("invalid-recipe", what, subject=shown(self.problems[0].where.file))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def shown(path: Path) -> str:
    """Return a path as the user would type it from here."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def suggestion(typed: str, known: Iterable[str]) -> Message:
    from difflib import get_close_matches

    names = list(known)
    close = get_close_matches(typed.lower(), names, n=1)
    return msg("did you mean `{0}`?", close[0]) if close else msg("choose from: {0}", ", ".join(names))
