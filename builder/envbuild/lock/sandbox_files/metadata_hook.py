"""Print the metadata of the project in the working folder, from its PEP 517 backend. This runs in a container.

usage: metadata_hook.py STAND_INS_AS_JSON BACKEND [BACKEND_PATH...]
"""

import glob
import importlib
import json
import os
import sys
import tempfile
import zipfile
from typing import Any


def report(label: str, value: object) -> None:
    sys.stdout.flush()
    os.write(1, "\nENVBUILD-{} {}\n".format(label, json.dumps(value)).encode())


def read_metadata(backend: Any, folder: str) -> bytes:
    if hasattr(backend, "prepare_metadata_for_build_wheel"):
        backend.prepare_metadata_for_build_wheel(folder)
        with open(glob.glob(folder + "/*.dist-info/METADATA")[0], "rb") as stream:
            return stream.read()
    with zipfile.ZipFile(os.path.join(folder, backend.build_wheel(folder))) as wheel:
        return wheel.read(next(name for name in wheel.namelist() if name.endswith(".dist-info/METADATA")))


def main(hook: str, stand_ins: str, name: str, *paths: str) -> None:
    if json.loads(stand_ins):
        importlib.import_module("stand_ins").install(json.loads(stand_ins))
    sys.path[0:1] = [os.path.abspath(path) for path in paths]
    module, _, attributes = name.partition(":")
    backend: Any = importlib.import_module(module)
    for attribute in filter(None, attributes.split(".")):
        backend = getattr(backend, attribute)
    if hook == "REQUIRES":
        report(hook, list(getattr(backend, "get_requires_for_build_wheel", list)()))
    else:
        text = read_metadata(backend, tempfile.mkdtemp()).decode(errors="replace").replace("\r\n", "\n")
        report(hook, text.partition("\n\n")[0])


if __name__ == "__main__":
    # PEP 517 gives each hook a process of its own.
    if os.fork() == 0:
        main("REQUIRES", *sys.argv[1:])
    elif os.wait()[1] == 0:
        main("METADATA", *sys.argv[1:])
    else:
        sys.exit(1)
