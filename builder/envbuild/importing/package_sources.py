"""Where a pyproject.toml tells uv, Poetry or PDM to get packages. Without that, a private name is sought on PyPI."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from envbuild.errors import Position, Problem, RecipeError
from envbuild.messages import msg
from envbuild.recipe.declaration import Declaration
from envbuild.recipe.requirements import Requirements
from envbuild.recipe.text import Text

_UV_SETTINGS = ("override-dependencies", "constraint-dependencies", "find-links", "exclude-newer", "prerelease", "pip")


class _Index(msgspec.Struct):
    name: str = ""
    url: str = ""
    explicit: bool = False  # only for the packages that name it


class _Source(msgspec.Struct):
    index: str = ""
    path: str = ""
    url: str = ""
    git: str = ""
    rev: str = ""
    tag: str = ""
    branch: str = ""
    subdirectory: str = ""
    marker: str = ""


class _Uv(msgspec.Struct, rename="kebab"):
    index: list[_Index] = []
    index_url: str = ""
    extra_index_url: list[str] = []
    sources: dict[str, _Source | list[_Source]] = {}


class _OtherTool(msgspec.Struct):
    source: list[_Index] = []


class _Tools(msgspec.Struct):
    uv: _Uv = msgspec.field(default_factory=_Uv)
    poetry: _OtherTool = msgspec.field(default_factory=_OtherTool)
    pdm: _OtherTool = msgspec.field(default_factory=_OtherTool)


@dataclass
class PackageSources:
    requirements: list[tuple[Text, Requirement | None]]  # as typed, and parsed if it is valid
    indexes: list[tuple[Text, list[str]]] = field(default_factory=list)  # each with the packages that name it
    lines: dict[str, Text] = field(default_factory=dict)  # for a requirements file, by package
    unknown: dict[str, Position] = field(default_factory=dict)  # packages whose source is not understood
    others: list[Text] = field(default_factory=list)  # settings that change what is installed


def _located(text: str, path: Path, content: str) -> Text:
    """Return the text, at its first place in the file. The parsers keep no places."""
    start = next((found for found in map(content.find, (f'"{text}"', f"'{text}'", text)) if found >= 0), None)
    return Text(text, Position(path) if start is None else Position(path, content.count("\n", 0, start) + 1, 1))


def package_sources(declared: Declaration) -> PackageSources:
    path, content = declared.file, declared.text
    lines = (_located(text, path, content) for text in declared.requires or ())
    found = PackageSources([(line, Requirements([]).parse(line)) for line in lines])
    try:
        tools = msgspec.convert(dict(declared.tools), _Tools)
    except msgspec.ValidationError as error:
        what = msg("cannot be read: {0}", error)
        raise RecipeError([Problem(Position(path), "bad-syntax", what, msg("correct it"))]) from None
    uv, indexed = tools.uv, {}
    indexes = [*uv.index, *tools.poetry.source, *tools.pdm.source]
    indexes += [_Index(url=url) for url in (uv.index_url, *uv.extra_index_url)]
    needed = {canonicalize_name(parsed.name): parsed for _, parsed in found.requirements if parsed}
    for typed, source in uv.sources.items():
        name = canonicalize_name(typed)
        if name not in needed and declared.requires is not None:
            continue  # of an optional group
        where = _located(typed, path, content).where
        extras = f"[{','.join(sorted(needed[name].extras))}]" if name in needed and needed[name].extras else ""
        marker = f" ; {needed[name].marker}" if name in needed and needed[name].marker else ""
        if isinstance(source, list) or source.marker:
            found.unknown[name] = where
        elif source.index and any(index.name == source.index and index.url for index in indexes):
            indexed[name] = source.index
        elif source.path:
            start = "" if source.path.startswith((".", "/")) else "./"
            found.lines[name] = Text(f"{start}{source.path}{extras}{marker}", where)
        elif source.url or source.git:
            ref = source.rev or source.tag or source.branch
            address = source.url or f"git+{source.git.removeprefix('git+')}{ref and f'@{ref}'}"
            address += source.subdirectory and f"#subdirectory={source.subdirectory}"
            found.lines[name] = Text(f"{name}{extras} @ {address}{marker}", where)
        else:
            found.unknown[name] = where
    for index in indexes:
        packages = [str(name) for name, wanted in indexed.items() if wanted == index.name]
        if index.url and (packages or not index.explicit):
            found.indexes.append((_located(index.url, path, content), packages if index.explicit else []))
    found.others = [_located(key, path, content) for key in _UV_SETTINGS if key in declared.tools.get("uv", ())]
    return found
