"""Expanding variables in a Dockerfile's text, and splitting its shell lines into commands. Nothing is run."""

import re
import shlex
from collections.abc import Callable, Iterator
from typing import NamedTuple

from envbuild.errors import Position, Problem, RecipeError
from envbuild.importing.hiding import is_secret
from envbuild.messages import msg

MAX_EXPANDED_CHARACTERS = 200_000
# Two of Unicode's noncharacters keep what shlex would forget.
UNKNOWN = "\ufdd0"  # the `$` of a value that only a build could tell, as against a literal one
_QUOTED = "\ufdd1"  # so that ";" is a word, and ; an operator

_VARIABLE = r"\$(?:(?P<name>[A-Za-z_]\w*)|\{(?P<braced>\w+)(?!\w)(?P<modifier>(?:[^{}]|\{[^{}]*\})*)\})"
_QUOTING = r"""'(?P<single>[^']*)'|"(?P<double>(?:\\.|[^"\\])*)"|\\(?P<escaped>.#*)"""
_ESCAPE_IN_QUOTES = r"""\\(?P<escaped>["\\$`])"""
_COMPUTED = r"(?P<computed>`[^`]*`|\$(?=\S))"
_COMMENT_OR_DESCRIPTOR = r"(?<![^\s;&|()])(?P<ignored>#.*|\d+(?=[<>]))"
_OPERATOR = re.compile(r"&&|\|\||&?[<>]+[&|]?|[;&|()]")
_CLOSERS = {"(": ")", "{": "}", "if": "fi", "case": "esac", "for": "done", "while": "done", "until": "done"}
_BEFORE_COMMAND = (";", "&&", "||", "|", "&", "(", ")", "{", "!", "if", "then", "elif", "else", "while", "do")


class Command(NamedTuple):
    words: list[str]
    is_simple: bool = True  # one program that always runs: no pipe, loop, condition or input
    outputs: tuple[str, ...] = ()  # the files that `>` writes


def reference(name: str) -> str:
    """Return the text that stands for a variable whose value is not known."""
    return f"{UNKNOWN}{{{name}}}"


class Expander:
    """Expands variables. `lookup` gives a variable's value, its `reference`, or None if it is not set.

    `words` and `commands` raise ValueError if a quote is left open.
    """

    def __init__(self, lookup: Callable[[str], str | None], where: Position) -> None:
        self.lookup, self.where = lookup, where
        self._expanded = 0

    def value(self, text: str) -> str:
        """Expand the text as one word, by Docker's rules."""
        return re.sub(f"{_QUOTING}|{_VARIABLE}", self._piece, text)

    def words(self, text: str) -> list[str]:
        """Split an instruction into words, by Docker's rules."""
        return shlex.split(re.sub(f"{_QUOTING}|{_VARIABLE}", lambda piece: shlex.quote(self._piece(piece)), text))

    def commands(self, text: str) -> list[Command]:
        """Split a shell line into commands. A variable that the line itself sets is not known."""
        assigned = {"".join(names) for names in re.findall(r"(?<![^\s;&(])(?:(\w+)=(?!=)|(?:for|read) (\w+))", text)}

        def requoted(piece: re.Match[str]) -> str:
            if piece["ignored"]:
                return ""
            value = self._piece(piece, assigned)
            if piece["name"] or piece["braced"]:  # outside quotes, its value is split into words
                return re.sub(r"\S+", lambda word: shlex.quote(_QUOTED + word[0]), value)
            return shlex.quote(_QUOTED + value)

        text = re.sub(f"{_QUOTING}|{_VARIABLE}|{_COMPUTED}|{_COMMENT_OR_DESCRIPTOR}", requoted, text)
        lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        tokens = [part for word in lexer for part in (_OPERATOR.findall(word) if _OPERATOR.match(word) else [word])]
        return list(_commands(tokens))

    def _piece(self, piece: re.Match[str], assigned: set[str] | None = None) -> str:
        """Return what a quoted text, an escape or a variable stands for. `assigned` is None outside a shell."""
        groups = piece.groupdict()
        if name := groups["name"] or groups["braced"]:
            modifier = groups["modifier"] or ""
            is_tail = assigned is None and piece.end() == len(piece.string)
            if is_tail and modifier in (f":+:${name}", f":+:${{{name}}}") and self.lookup(name) == reference(name):
                return f":{reference(name)}"  # a recipe drops that colon too if the variable is not set
            return reference(name) if name in (assigned or ()) else self._variable(name, modifier)
        if quoted := groups.get("double"):
            pattern = f"{_ESCAPE_IN_QUOTES}|{_VARIABLE}" + ("" if assigned is None else f"|{_COMPUTED}")
            return re.sub(pattern, lambda inner: self._piece(inner, assigned), quoted)
        if computed := groups.get("computed"):
            return UNKNOWN if computed == "$" else f"{UNKNOWN}({computed[1:-1]})"
        return groups.get("single") or groups["escaped"] or ""

    def _variable(self, name: str, modifier: str) -> str:
        value = self.lookup(name)
        if modifier:
            found = re.fullmatch(r"(:?)([-+?])(.*)", modifier)
            if not found or value == reference(name) or is_secret(name, found[3]):
                return reference(f"{name}:…")
            is_set = bool(value) if found[1] else value is not None
            if found[2] == "+":
                value = self.value(found[3]) if is_set else ""
            elif found[2] == "-" and not is_set:
                value = self.value(found[3])
        self._expanded += len(value or "")
        if self._expanded > MAX_EXPANDED_CHARACTERS:
            what = msg("its variables expand to more than {0} characters", f"{MAX_EXPANDED_CHARACTERS:,}")
            raise RecipeError([Problem(self.where, "too-large", what, msg("look for a variable that repeats itself"))])
        return reference(name) if value is None else value


def _commands(tokens: list[str]) -> Iterator[Command]:
    """Group tokens into commands. A compound one, such as `if … fi`, stays in one piece."""
    command: list[str] = []
    closers: list[str] = []
    is_fallback = is_tested = False
    for token in [*tokens, ";"]:
        if not closers and token in (";", "&&", "||"):
            if command:
                yield _command(command, is_conditional=is_fallback or is_tested)
            is_tested = token != ";" and (is_tested or command[:1] in (["["], ["[["], ["test"]))
            command, is_fallback = [], token == "||"
            continue
        if token in ("(", ")") or not command or command[-1] in _BEFORE_COMMAND:
            if token in _CLOSERS:
                closers.append(_CLOSERS[token])
            elif closers[-1:] == [token]:
                closers.pop()
        command.append(token)
    if command:
        yield _command(command, is_conditional=True)


def _command(tokens: list[str], is_conditional: bool) -> Command:
    words, outputs, rest = [], [], iter(tokens)
    for token in rest:
        if _OPERATOR.fullmatch(token) and ">" in token:
            target = next(rest, "").replace(_QUOTED, "")
            if not (target.startswith("/dev/") or (token.endswith("&") and target.isdecimal())):
                outputs.append(target)
        else:
            words.append(token)
    is_simple = not (is_conditional or tokens[0] in _CLOSERS or any(map(_OPERATOR.fullmatch, words)))
    return Command([word.replace(_QUOTED, "") for word in words], is_simple, tuple(outputs))
