"""What a Python project declares in pyproject.toml, setup.cfg or setup.py. Nothing of the project is run."""

import ast
import configparser
import os
import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from envbuild.errors import Position, Problem, RecipeError
from envbuild.lookalikes import toml_lookalike
from envbuild.messages import msg
from envbuild.recipe.text import read_text, too_large

DECLARING_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
MAX_KEY_PARTS = 1_000  # the TOML parser's memory grows with the square of their number
_SOURCE_KEYS = {"source", "sources", "index", "index-url", "extra-index-url", "find-links"}


class Declaration(NamedTuple):
    file: Path
    text: str
    name: str = ""
    requires: tuple[str, ...] | None = None  # None if only running the project's build would tell
    python: str = ""  # a version specifier
    extras: tuple[str, ...] = ()
    has_commands: bool = False
    names_sources: bool = False  # it tells some tool where to get packages, which pip would seek on PyPI


class _Project(msgspec.Struct, rename="kebab"):
    name: str = ""
    dependencies: list[str] = []
    dynamic: list[str] = []
    requires_python: str = ""
    optional_dependencies: dict[str, Any] = {}
    scripts: dict[str, Any] = {}


class _Pyproject(msgspec.Struct, rename="kebab"):
    project: _Project | None = None
    tool: dict[str, Any] = {}
    dependency_groups: dict[str, Any] = {}


def declaration_in(folder: Path) -> Declaration | None:
    """Read what the project in a folder declares. None if pip could not install that folder."""
    found = (read_declaration(folder / name) for name in DECLARING_FILES if os.path.isfile(folder / name))
    return next(filter(None, found), None)


def read_declaration(path: Path) -> Declaration | None:
    """Read one of DECLARING_FILES. None if it only sets up other tools."""
    text = read_text(path)
    try:
        return {".toml": _pyproject, ".cfg": _setup_cfg}.get(path.suffix.lower(), _setup_py)(path, text)
    except RecursionError:
        raise too_large(Position(path), msg("the file is nested too deeply")) from None
    except msgspec.DecodeError as error:
        where, what = Position(path), msg("cannot be read: {0}", error)
    except configparser.Error as error:  # its message quotes the line, which may hold a password
        line = getattr(error, "lineno", 0) or getattr(error, "errors", [(0, "")])[0][0]
        where, what = Position(path, line), msg("cannot be read: expected `[section]` or `key = value`")
    raise RecipeError([toml_lookalike(path, text) or Problem(where, "bad-syntax", what, msg("correct it"))])


def check_key_lengths(path: Path, toml: str) -> None:
    """Refuse a dotted key that would exhaust the parser."""
    if re.search(rf"""(?m)^[ \t\[]*(?:[\w"' -]+\.){{{MAX_KEY_PARTS}}}""", toml):
        raise too_large(Position(path), msg("a key has more than {0} parts", f"{MAX_KEY_PARTS:,}"))


def _pyproject(path: Path, text: str) -> Declaration | None:
    check_key_lengths(path, text)
    content = msgspec.toml.decode(text, type=_Pyproject)
    names_sources = any(isinstance(table, dict) and table.keys() & _SOURCE_KEYS for table in content.tool.values())
    if project := content.project:
        requires = None if "dependencies" in project.dynamic else tuple(project.dependencies)
        extras = (*project.optional_dependencies, *content.dependency_groups)
        python, has_commands = project.requires_python, bool(project.scripts)
        return Declaration(path, text, project.name, requires, python, extras, has_commands, names_sources)
    poetry = msgspec.convert(content.tool.get("poetry", {}), dict[str, Any])
    return Declaration(path, text, str(poetry.get("name", "")), names_sources=names_sources) if poetry else None


def _setup_cfg(path: Path, text: str) -> Declaration | None:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    if not (name := parser.get("metadata", "name", fallback="")):
        return None
    lines = parser.get("options", "install_requires", fallback="file:")
    requires = None if lines.startswith("file:") else tuple(filter(None, lines.splitlines()))
    python = parser.get("options", "python_requires", fallback="")
    return Declaration(path, text, name, requires, python, has_commands=parser.has_section("options.entry_points"))


def _setup_py(path: Path, text: str) -> Declaration:
    given = setup_arguments(text)
    if given is None:
        return Declaration(path, text)
    config = path.with_name("setup.cfg")
    is_elsewhere = given.keys() & {"**", "pbr"} or (os.path.isfile(config) and "install_requires" in read_text(config))
    requires, extras = given.get("install_requires", None if is_elsewhere else []), given.get("extras_require")
    if requires and not _requirements_are_fixed(text):
        requires = None
    return Declaration(
        path,
        text,
        name=str(given.get("name") or ""),
        requires=tuple(map(str, requires)) if isinstance(requires, list | tuple) else None,
        python=str(given.get("python_requires") or ""),
        extras=tuple(map(str, extras)) if isinstance(extras, dict) else (),
        has_commands="entry_points" in given or "scripts" in given,
    )


def _requirements_are_fixed(source: str) -> bool:
    """Whether `install_requires` is given once, as a literal or a variable that no other statement names."""
    nodes = list(ast.walk(parse_python(source) or ast.Module([], [])))
    values = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "install_requires"]
    names = [value.id for value in values if isinstance(value, ast.Name)]
    return len(values) == 1 and sum(isinstance(node, ast.Name) and node.id in names for node in nodes) <= 2


def parse_python(source: str | bytes) -> ast.Module | None:
    with warnings.catch_warnings(), suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        warnings.simplefilter("ignore")  # of escapes in old code
        return ast.parse(source)
    return None


def setup_arguments(source: str | bytes) -> dict[str, Any] | None:
    """Return the keywords of the call to `setup`. One that is computed has the value None."""
    if not (tree := parse_python(source)):
        return None
    assigned = {_name(node.targets[0]): node.value for node in tree.body if isinstance(node, ast.Assign)}
    assigned.pop("", None)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", _name(node.func)) == "setup":
            return {item.arg or "**": _literal(assigned.get(_name(item.value), item.value)) for item in node.keywords}
    return None


def _name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else ""


def _literal(node: ast.expr) -> Any:
    with suppress(ValueError, TypeError, RecursionError):
        return ast.literal_eval(node)
    return None
