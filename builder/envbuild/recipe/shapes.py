"""The recipe's types in the form that the validator and the schema both walk."""

from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

import msgspec

from envbuild.recipe.model import Doc, RecipeSection, Shape

# These lists are the words of one command, so a string is split, and `extends` replaces them whole.
COMMAND_KEYS = ("entrypoint", "cmd", "args")


class Kind(NamedTuple):
    base: Any  # str, bool, int, tuple, dict, a RecipeSection, or UnionType
    parts: tuple["Kind", ...] = ()
    shape: Shape | None = None
    doc: str = ""


class Field(NamedTuple):
    attribute: str
    kind: Kind
    required: bool


def kind_of(annotation: Any) -> Kind:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        kind = kind_of(arguments[0])
        for note in arguments[1:]:
            kind = kind._replace(doc=note.text) if isinstance(note, Doc) else kind._replace(shape=note)
        return kind
    parts = tuple(kind_of(argument) for argument in arguments if argument not in (NoneType, Ellipsis))
    if origin in (Union, UnionType):
        return parts[0] if len(parts) == 1 else Kind(UnionType, parts)
    return Kind(origin or annotation, parts)


@cache
def fields_of(section: type[RecipeSection]) -> dict[str, Field]:
    """Return a section's fields, by their keys in YAML."""
    return {
        field.encode_name: Field(field.name, kind_of(field.type), field.required)
        for field in msgspec.structs.fields(section)
    }
