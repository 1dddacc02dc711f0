"""Typed YAML tables: envbuild's own, and a project's additions to them."""

from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
import yaml
from typing_extensions import dataclass_transform

from envbuild.errors import InputError, shown
from envbuild.lookalikes import lookalikes, swallowed_spaces, syntax_problems
from envbuild.messages import Message, joined, msg
from envbuild.text import encoding_of

T = TypeVar("T")
MAX_BYTES = 1_000_000
_PACKAGE = Path(__file__).parent

# The base loader leaves every scalar as text, so that 3.10 is not 3.1.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _KeywordsOnly(msgspec.StructMeta):
    """Makes every subclass keyword-only. Unlike a struct's other options, `kw_only` is not inherited."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> "_KeywordsOnly":
        return super().__new__(cls, name, bases, namespace, kw_only=True, **options)


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(msgspec.field,))
class Data(msgspec.Struct, metaclass=_KeywordsOnly, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Plain immutable data."""


def read_yaml(path: Path) -> Any:
    """Parse a table. The caller must not change it, since a shipped one is parsed only once."""
    return _read_shipped(path) if path.is_relative_to(_PACKAGE) else _read_user_table(path)


@cache
def _read_shipped(path: Path) -> Any:
    return yaml.load(path.read_bytes(), Loader=_Loader) or {}


def _read_user_table(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        what = msg("{0} is larger than {1} bytes", shown(path), f"{MAX_BYTES:,}")
        raise InputError("too-large", what, msg("is this the right file?"))
    data = path.read_bytes()
    try:
        text = data.decode(encoding_of(data))
        table = yaml.load(text, Loader=_Loader) or {}
    except UnicodeDecodeError:
        what = msg("{0} is not UTF-8, UTF-16 or GBK text", shown(path))
        raise InputError("bad-encoding", what, msg("save it as UTF-8")) from None
    except yaml.YAMLError as error:
        problems = syntax_problems(path, text, error)
    else:
        events = yaml.parse(text, Loader=_Loader)
        problems = swallowed_spaces(path, events) if isinstance(table, dict) else lookalikes(path, text)
        if not problems:
            return table
    what = joined(msg("{0}: {1}", problem.where, problem.what) for problem in problems)
    raise InputError(problems[0].code, what, *dict.fromkeys(problem.fix for problem in problems), subject=shown(path))


def typed(raw: Any, kind: type[T], path: Path) -> T:
    try:
        return msgspec.convert(raw, kind, strict=False, dec_hook=lambda _, prose: Message(prose, {}))
    except msgspec.ValidationError as error:
        what = msg("{0}: {1}", shown(path), error)
        raise InputError("bad-settings", what, msg("correct or remove that key")) from None


def load_table(path: Path, kind: type[T], *additions: Path | None) -> T:
    """Load a shipped table. The lists of each addition that exists are appended, and its maps are merged in."""
    paths = (path, *(addition for addition in additions if addition and addition.is_file()))
    is_shipped = all(file.is_relative_to(_PACKAGE) for file in paths)
    table: T = (_shipped_table if is_shipped else _merged_table)(paths, cast(Any, kind))
    return table


def _merged_table(paths: tuple[Path, ...], kind: Any) -> Any:
    raw = dict(read_yaml(paths[0]))
    for addition in paths[1:]:
        for key, value in typed(read_yaml(addition), dict, addition).items():
            before = raw.get(key)
            if isinstance(before, list) and isinstance(value, list):
                raw[key] = before + value
            else:
                raw[key] = before | value if isinstance(before, dict) and isinstance(value, dict) else value
    return typed(raw, kind, paths[-1])


_shipped_table = cache(_merged_table)
