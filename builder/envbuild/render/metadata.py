"""What every image carries in /opt/envbuild: its commands, what its checks expect, its recipe and its lock."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from envbuild.lock.freshness import entries_of
from envbuild.lock.model import Lock, Sections, lock_text
from envbuild.plan import PAYLOAD_HOME, Expectation, Plan
from envbuild.quoting import shell_words
from envbuild.secrets import without_login
from envbuild.stacks import stack_folder

PAYLOAD = Path(__file__).parents[1] / "payload"
COMMANDS = ("smoke", "launch")
_ENTRY = b"""import importlib
import sys

sys.dont_write_bytecode = True
sys.exit(importlib.import_module("envbuild_payload." + sys.argv[1]).main(sys.argv[2:]))
"""


def payload_files(expect: Expectation, home: str = PAYLOAD_HOME) -> dict[str, bytes]:
    """By their paths below `home`. `python HOME smoke` runs the checks."""
    sources = {path.name: path for path in sorted(PAYLOAD.glob("*.py"))}
    if expect.probe.hooks:
        sources["hooks.py"] = stack_folder(expect.stack) / "hooks.py"
    files = {f"envbuild_payload/{name}": path.read_bytes() for name, path in sources.items()}
    for command in COMMANDS:
        files[f"bin/envbuild-{command}"] = (
            f'#!/bin/sh\nexec {shell_words(expect.python, home, command)} "$@"\n'.encode()
        )
    described = msgspec.structs.asdict(expect) | {"probe": msgspec.structs.asdict(expect.probe)}
    return files | {"__main__.py": _ENTRY, "expect.json": _json(described)}


def expectation(plan: Plan, sections: Sections) -> Expectation:
    conda = entries_of(sections, "conda")
    from_conda = {name: version for entry in conda for name, version in entry.provides.items()}
    debs = [entry for name in ("base", "apt") for entry in entries_of(sections, name) if entry.file]
    return replace(
        plan.expect,
        distributions=from_conda
        | {entry.name: entry.version for entry in entries_of(sections, "pip") if not entry.builds},
        conda={entry.name: entry.version for entry in conda},
        debs={entry.name: entry.version for entry in debs},
    )


def metadata_files(plan: Plan, sections: Sections) -> dict[str, bytes]:
    recipe = msgspec.to_builtins(plan.recipe, enc_hook=str)
    return payload_files(expectation(plan, sections)) | {
        "recipe.json": _json(_without_places(recipe)),
        "recipe.lock": lock_text(Lock(platforms={plan.platform: sections})).encode(),
    }


def _without_places(recipe: dict[str, Any]) -> Any:
    """Where packages come from may hold a password, and must not change the image."""
    recipe["pip"] = [entry for entry in recipe.get("pip", ()) if not (isinstance(entry, str) and _names_index(entry))]
    for key in ("indexes", "apt_sources"):
        recipe[key] = [{name: value for name, value in entry.items() if name != "url"} for entry in recipe.get(key, ())]
    recipe.get("stack", {}).pop("files", None)
    return _without_logins({key: value for key, value in recipe.items() if value != []})


def _names_index(line: str) -> bool:
    return line.lstrip().startswith(("-i", "-f", "--index-url", "--extra-index-url", "--find-links", "--trusted-host"))


def _without_logins(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_logins(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_logins(item) for item in value]
    return without_login(value) if isinstance(value, str) and "://" in value else value


def _json(data: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(data, enc_hook=str), indent=1) + b"\n"
