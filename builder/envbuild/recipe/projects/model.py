"""What a project's own files say of its dependencies, whichever tool wrote them."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from packaging.utils import canonicalize_name

from envbuild.datafiles import Data
from envbuild.errors import Position, Problem, RecipeError, suggestion
from envbuild.lookalikes import toml_lookalike
from envbuild.messages import Message, msg
from envbuild.recipe.declaration import check_key_lengths
from envbuild.recipe.model import Index, PipSource, ProjectSpec
from envbuild.recipe.text import Text, position_of, read_text

T = TypeVar("T")
MAX_LOCK_BYTES = 30_000_000


class LockedPackage(Data):
    """One Python package of a project's lock."""

    name: str  # normalized
    version: str = ""
    marker: str = ""  # on Python and the platform; groups and extras are decided already
    index: str = ""  # the name of one of the project's indexes; empty for PyPI
    files: dict[str, str] = msgspec.field(default_factory=dict)  # sha256, by file name
    hashes: tuple[str, ...] = ()  # sha256, where the lock names no files


class LockedConda(Data):
    """One conda package of a project's lock."""

    name: str
    version: str
    build: str
    platform: str  # that of its environment, such as linux-64
    channel: str
    is_noarch: bool = False
    file: str = ""
    sha256: str = ""
    depends: tuple[str, ...] = ()
    on_pypi: str = ""  # its name there, if the lock says


class CondaRequirement(NamedTuple):
    line: Text
    platform: str = ""  # empty for all


class PackageSource(NamedTuple):
    """A package that comes from a repository, an address or a folder."""

    name: str  # normalized
    location: str  # as a requirements file has it; a path is whole
    marker: str = ""
    editable: bool = False


@dataclass
class Project:
    """The dependencies of the groups and extras that the recipe asks for."""

    file: Path  # its lock; with none, the file that declares them
    folder: Path
    name: str = ""
    is_package: bool = False  # its own tool would install it
    python_range: Text | str = ""  # a version specifier
    python: Text | str = ""  # the one version that it names
    requirements: list[Text] = field(default_factory=list)  # as it declares them
    locked: list[LockedPackage] = field(default_factory=list)  # those from indexes, indirect ones too
    conda: list[CondaRequirement] = field(default_factory=list)  # as it declares them
    conda_locked: list[LockedConda] = field(default_factory=list)
    system: list[str] = field(default_factory=list)  # what it requires of the machine, by name
    sources: list[PackageSource] = field(default_factory=list)
    indexes: list[Index] = field(default_factory=list)  # each has a name; `pypi` takes PyPI's place
    constraints: list[Text] = field(default_factory=list)
    overrides: list[Text] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    builds: dict[str, PipSource] = field(default_factory=dict)  # how to build a package that has no wheel
    uv_settings: dict[str, Any] = field(default_factory=dict)  # that only uv can apply, as in uv.toml
    as_of: Text | str = ""
    extras: Collection[str] = ()  # all that it has
    groups: Collection[str] = ()  # likewise
    read: list[Path] = field(default_factory=list)  # every file that says any of this

    @property
    def has_lock(self) -> bool:
        return bool(self.locked or self.conda_locked)

    def portable(self, path: Path) -> str:
        """Spell a path alike in every checkout: whole where the project's files have it so, and else from `file`."""
        # uv.lock repeats a requirement's index with a whole path, however it was typed.
        texts = (re.sub(r', index = "[^"]*"', "", read_text(file, MAX_LOCK_BYTES)) for file in self.read)
        is_whole = any(str(path) in text or path.as_uri() in text for text in texts)
        return str(path) if is_whole else os.path.relpath(path, self.file.parent)


class ProjectFile:
    """One of a project's files. Its parser keeps no places, so a value is found again by its text."""

    def __init__(self, path: Path) -> None:
        self.path, self.content = path, read_text(path, MAX_LOCK_BYTES)

    def text(self, value: str, near: str = "") -> Text:
        """Return the value, with the first place where it, or else `near`, stands."""
        spellings = (form for word in filter(None, (value, near)) for form in (f'"{word}"', f"'{word}'", word))
        start = next((found for found in map(self.content.find, spellings) if found >= 0), None)
        line = 0 if start is None else self.content.count("\n", 0, start) + 1
        return Text(value, Position(self.path, line, line and 1))

    def at_key(self, value: str, *keys: str) -> Text:
        """Return the value, with the first place of one of these keys, or else of a requirement of that name."""
        names = "|".join(map(re.escape, keys))
        patterns = (rf"""(?im)^[ \t]*["']?(?:{names})["']?[ \t]*[=:](?!=)""", rf"""(?i)["'](?:{names})(?![\w.-])""")
        found = next(filter(None, (re.search(pattern, self.content) for pattern in patterns)), None)
        line = self.content.count("\n", 0, found.start()) + 1 if found else 0
        return Text(value, Position(self.path, line, line and 1))

    def toml(self, kind: type[T]) -> T:
        check_key_lengths(self.path, self.content)
        try:
            return msgspec.toml.decode(self.content, type=kind)
        except (msgspec.DecodeError, RecursionError) as error:
            lookalike = toml_lookalike(self.path, self.content)
            raise RecipeError([lookalike]) if lookalike else self.unreadable(error) from None

    def unreadable(self, reason: object) -> RecipeError:
        fix = msg("correct it; write a lock again with its own tool, and look for merge markers")
        return RecipeError([Problem(Position(self.path), "bad-syntax", msg("cannot be read: {0}", reason), fix)])


def refusal(at: object, file: Path, code: str, what: Message, fix: Message) -> RecipeError:
    return RecipeError([Problem(position_of(at, Position(file)), code, what, fix)])


def check_selection(spec: ProjectSpec, project: Project) -> None:
    """Refuse an extra or a group that the project does not have."""
    kinds: Mapping[str, tuple[Iterable[str], Collection[str]]] = {
        "extras": (spec.extras, project.extras),
        "groups": (spec.groups or (), project.groups),
    }
    for key, (asked, known) in kinds.items():
        for name in (name for name in asked if canonicalize_name(name) not in map(canonicalize_name, known)):
            other = next(other for other in kinds if other != key)
            fix = suggestion(name, known) if known else msg("it has none; remove `{0}:`", key)
            if canonicalize_name(name) in map(canonicalize_name, kinds[other][1]):
                fix = msg("move it to `{0}:`", other)
            raise refusal(
                name,
                project.file,
                "unknown-name",
                msg("`{1}:` names `{0}`, which the project does not have", name, key),
                fix,
            )
