"""The JSON Schema of recipes, for editors. It accepts the same short forms as the loader."""

from collections.abc import Mapping
from types import UnionType
from typing import Any

from envbuild.payload.messages import filled
from envbuild.recipe.convert import BOOLEANS
from envbuild.recipe.model import Recipe, RecipeSection
from envbuild.recipe.shapes import Kind, fields_of

Schema = dict[str, Any]
_NULL: Schema = {"type": "null"}
_REMOVAL: Schema = {"type": "object", "additionalProperties": _NULL, "minProperties": 1, "maxProperties": 1}


def schema_with(names: Mapping[str, str]) -> Schema:
    """Build the schema. `names` fills fields such as `{frameworks}` in its descriptions."""
    schema = _section(Recipe, names)
    schema["properties"]["only"] = {
        "description": "Keys for one architecture, such as `only: {arm64: {python: 3.7}}`.",
        "type": ["object", "null"],
        "additionalProperties": {"$ref": "#"},
    }
    header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "envbuild recipe"}
    return header | schema | {"patternProperties": {"^x-": {}}}


def _section(section: type[RecipeSection], names: Mapping[str, str]) -> Schema:
    # Nothing is `required`: any key may come from the recipe that this one extends.
    properties = {
        key: {"description": filled(field.kind.doc, names), "anyOf": [_value(field.kind, names), _NULL]}
        for key, field in fields_of(section).items()
    }
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _value(kind: Kind, names: Mapping[str, str]) -> Schema:
    if kind.base is UnionType:
        return {"anyOf": [_value(part, names) for part in kind.parts]}
    if kind.base is tuple:
        item = _value(kind.parts[0], names)
        return {"anyOf": [{"type": "array", "items": {"anyOf": [item, _REMOVAL]}}, item, {"type": "string"}]}
    if kind.base is dict:
        return {"type": "object", "additionalProperties": {"anyOf": [_value(kind.parts[1], names), _NULL]}}
    if kind.base is bool:
        return {"enum": [True, False, *BOOLEANS]}
    if kind.base is int:
        return {"type": "integer"}
    if kind.base is str:
        # An editor's YAML parser takes 3.10 for a number and `no` for a boolean.
        return {"type": ["string", "number", "boolean"]} | ({"pattern": kind.shape.pattern} if kind.shape else {})
    if kind.base.short_for:
        return {"anyOf": [_section(kind.base, names), _value(fields_of(kind.base)[kind.base.short_for].kind, names)]}
    return _section(kind.base, names)
