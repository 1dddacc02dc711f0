"""Build the project in the working folder into a wheel, through its PEP 517 backend. This runs inside images."""

import ast
import importlib
import os
import re
import sys
from typing import Any


def build_system_value(key: str, default: Any) -> Any:
    """Read a value of pyproject.toml as a Python literal, since old Pythons have no TOML reader."""
    if not os.path.exists("pyproject.toml"):
        return default
    with open("pyproject.toml", encoding="utf-8") as stream:
        match = re.search(r"(?m)^\s*" + key + r"""\s*=\s*(\[[^\]]*\]|"[^"]*"|'[^']*')""", stream.read())
    return ast.literal_eval(match.group(1)) if match else default


def main(destination: str) -> None:
    sys.path[0:1] = [os.path.abspath(path) for path in build_system_value("backend-path", [])]
    module, _, attributes = build_system_value("build-backend", "setuptools.build_meta:__legacy__").partition(":")
    backend: Any = importlib.import_module(module)
    for attribute in filter(None, attributes.split(".")):
        backend = getattr(backend, attribute)
    os.mkdir(destination)
    backend.build_wheel(destination)


if __name__ == "__main__":
    main(sys.argv[1])
