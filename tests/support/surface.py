"""What programs and scripts could rely on today, as lines like those of `released/surface.txt`."""

import dataclasses
import inspect
import typing

import msgspec
import typer

from envbuild import api
from envbuild.cli import application

# What each command prints with --json: the result of that function, and the key that a list of them is under.
PRINTED = {
    **{name: (name, "images.") for name in ("build", "patch", "publish", "smoke", "audit")},
    "explain": ("explain", ""),
    "run": ("run", ""),
    "list": ("list_recipes", "include."),
    "list --matrix": ("ci_matrix", ""),
}


def keys(kind, prefix):
    """The JSON keys of a type and of all that it holds."""
    for inner in typing.get_args(kind):
        yield from keys(inner, prefix)
    if inspect.isclass(kind) and issubclass(kind, msgspec.Struct):
        for field in msgspec.structs.fields(kind):
            yield prefix + field.encode_name
            yield from keys(field.type, f"{prefix}{field.encode_name}.")


def result_of(function):
    return inspect.signature(getattr(api, function)).return_annotation


def api_lines():
    for name in api.__all__:
        yield f"api {name}"
        signature = inspect.signature(getattr(api, name))
        for place, parameter in enumerate(signature.parameters.values()):
            yield f"api {name}({parameter.name}=)"
            if parameter.kind != parameter.KEYWORD_ONLY:
                yield f"api {name}({parameter.name} at {place})"
        if batch := typing.get_origin(signature.return_annotation):
            fields = dataclasses.fields(batch) if dataclasses.is_dataclass(batch) else ()
            yield from (f"api {name}().{field.name}" for field in fields)
            yield from keys(signature.return_annotation, f"api {name}().results.")


def command_lines(command, name="envbuild"):
    yield f"command {name}"
    yield from (f"command {name} {flag}" for option in command.params for flag in option.opts)
    for word, inner in getattr(command, "commands", {}).items():
        yield from command_lines(inner, f"{name} {word}")


def surface():
    printed = (keys(result_of(function), f"json {name}: {key}") for name, (function, key) in PRINTED.items())
    return set(api_lines()).union(command_lines(typer.main.get_command(application([]))), *printed)
