"""The lines of pip's requirements files. Each keeps the meaning that it has for pip, or is refused by name."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from envbuild.errors import Position, Problem, RecipeError
from envbuild.messages import msg
from envbuild.recipe.model import Index
from envbuild.recipe.requirement_line import LineError, Options, Wanted, parse_requirement, parse_wanted, split_options
from envbuild.recipe.text import Text, address_fault, local_path, read_text, real_path, too_large

MAX_INCLUDED_FILES, MAX_LINES = 100, 10_000
MAX_BYTES = 10_000_000  # files with hashes are long
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*")


@dataclass
class Requirements:
    problems: list[Problem]
    wanted: list[Wanted] = field(default_factory=list)
    constraints: list[Text] = field(default_factory=list)
    constraint_hashes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by distribution
    indexes: list[Index] = field(default_factory=list)
    index_folders: dict[str, Text] = field(default_factory=dict)  # local indexes as they were typed, by address
    trusted_hosts: list[str] = field(default_factory=list)
    resolver_options: list[str] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)  # --no-index, --prefer-binary, --require-hashes
    files: list[Path] = field(default_factory=list)
    _reading: list[Path] = field(default_factory=list)

    def add(self, text: Text, as_constraint: bool = False) -> None:
        try:
            words, options = split_options(_COMMENT.sub("", text).strip())
            if words:
                self._requirement(Text(words, text.where), options, as_constraint)
            else:
                for name, value in options:
                    self._option(name, Text(value, text.where), as_constraint)
        except LineError as error:
            self.problems.append(Problem(text.where, error.code, error.what, error.fix))

    def parse(self, text: Text) -> Requirement | None:
        try:
            return parse_requirement(text)
        except LineError as error:
            self.problems.append(Problem(text.where, error.code, error.what, error.fix))
            return None

    def _requirement(self, words: Text, options: Options, as_constraint: bool, editable: bool = False) -> None:
        wanted = parse_wanted(words, options)._replace(editable=editable)
        if not as_constraint:
            self.wanted.append(wanted)
        elif wanted.location or editable or not wanted.requirement:
            raise LineError(msg("a constraint cannot name an address or a file"), msg("make it a requirement"))
        else:
            self.constraints.append(Text(str(wanted.requirement), wanted.where))
            if wanted.hashes:
                name = canonicalize_name(wanted.requirement.name)
                self.constraint_hashes[name] = (*self.constraint_hashes.get(name, ()), *wanted.hashes)

    def _option(self, name: str, value: Text, as_constraint: bool) -> None:
        if name == "--pre":
            self.resolver_options.append("--prerelease=allow")
        elif name in ("--no-index", "--prefer-binary", "--require-hashes"):
            self.flags.add(name)
        elif name in ("--requirement", "--constraint"):
            if "://" in value:
                fix = msg("save that file beside this one, and name it")
                raise LineError(msg("`{0}` cannot read an address", name), fix)
            self._include(real_path(local_path(value)), as_constraint or name == "--constraint")
        elif name in ("--index-url", "--extra-index-url", "--find-links"):
            self._index(name, value)
        elif name == "--trusted-host":
            self.trusted_hosts.append(str(value))
        elif name in ("--no-binary", "--only-binary"):
            self.resolver_options += [f"{name}={package.strip()}" for package in value.split(",")]
        elif name == "--editable":
            folder = value.where.file.parent / value.partition("[")[0]
            is_bare_folder = re.fullmatch(r"\w[\w./-]*(\[.*\])?", value) and os.path.isdir(folder)
            line = Text(f"./{value}", value.where) if is_bare_folder else value
            self._requirement(line, [], as_constraint, editable=True)
        else:
            fix = msg("end the line before it with a backslash")
            raise LineError(msg("`{0}` belongs after a requirement", name), fix)

    def _index(self, option: str, value: Text) -> None:
        url: str = value
        if not re.match(r"\w+://|\$\{", value):
            url = real_path(local_path(value)).as_uri()
            self.index_folders[url] = value
        elif fault := address_fault(value):
            what = msg("`{0} {1}` is not a usable address: {2}", option, value, fault)
            raise LineError(what, msg("correct it"), "bad-address")
        if option == "--index-url":  # the last one holds
            self.indexes = [index for index in self.indexes if index.name != "pypi"]
        name = "pypi" if option == "--index-url" else ""
        self.indexes.append(Index(url=url, name=name, flat=option == "--find-links"))

    def _include(self, path: Path, as_constraint: bool) -> None:
        if path in self._reading:
            raise LineError(msg("{0} includes itself", path.name), msg("remove this line"))
        if len(self.files) >= MAX_INCLUDED_FILES:
            what = msg("more than {0} files are included", MAX_INCLUDED_FILES)
            raise LineError(what, msg("remove this line"), "too-large")
        if not os.path.isfile(path):
            fix = msg("paths start at the file that names them")
            raise LineError(msg("{0} does not exist", path), fix, "file-missing")
        try:
            lines = logical_lines(path)
        except RecipeError as error:
            self.problems += error.problems
            return
        self.files.append(path)
        self._reading.append(path)
        for line in lines:
            self.add(line, as_constraint)
        self._reading.pop()


def logical_lines(path: Path) -> list[Text]:
    """Read a file's lines, joining those that end in a backslash and dropping comments and empty ones."""
    lines, pending, start = [], "", 0
    for number, line in enumerate([*read_text(path, MAX_BYTES).split("\n"), ""], 1):
        start = start if pending else number
        if line.lstrip().startswith("#"):
            line = ""
        if line.rstrip().endswith("\\"):
            pending += line.rstrip()[:-1]
        elif pending or line.strip():
            lines.append(Text(pending + line, Position(path, start, 1)))
            pending = ""
        if len(lines) > MAX_LINES:
            raise too_large(Position(path, number, 1), msg("the file has more than {0} requirements", f"{MAX_LINES:,}"))
    return lines
