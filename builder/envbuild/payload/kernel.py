"""Starting the image's Jupyter kernel as a notebook server would, and running one cell in it."""

import argparse
import importlib
import json
import os
import shutil
import sys
from typing import Any, Dict, List

from .messages import msg

SYSTEM_KERNELS = ("/usr/local/share/jupyter/kernels", "/usr/share/jupyter/kernels")
START_SECONDS = 120


def program_of(kernel_json: str) -> str:
    try:
        return str(json.loads(kernel_json)["argv"][0])
    except (ValueError, LookupError, TypeError):
        return ""


def _own_kernel(specs: Any) -> str:
    for name in specs.find_kernel_specs():
        program = shutil.which("".join(specs.get_kernel_spec(name).argv[:1]))
        if program and os.path.samefile(program, sys.executable):
            return str(name)
    raise SystemExit(msg("no kernel in {0} starts {1}", ", ".join(specs.kernel_dirs), sys.executable))


def _run_cell(expect: Dict[str, Any]) -> str:
    """The server is the platform's, with a Python of its own, so it does not look below this one's prefix."""
    jupyter, module = importlib.import_module("jupyter_client"), expect["framework_module"]
    folders = [expect["kernel_folder"], *SYSTEM_KERNELS]
    specs = jupyter.kernelspec.KernelSpecManager(kernel_dirs=folders, ensure_native_kernel=False)
    name = _own_kernel(specs)
    manager = jupyter.KernelManager(kernel_name=name, kernel_spec_manager=specs)
    manager.start_kernel()
    client = manager.client()
    messages: List[Dict[str, Any]] = []
    try:
        client.start_channels()
        client.wait_for_ready(START_SECONDS)
        cell = "import {0}; print('{0}', {0}.__version__)".format(module or "IPython")
        reply = client.execute_interactive(cell, output_hook=messages.append)["content"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    if reply["status"] != "ok":
        raise SystemExit(msg("the cell `{0}` failed with {1}: {2}", cell, reply.get("ename"), reply.get("evalue")))
    printed = "".join(each["content"]["text"] for each in messages if each["content"].get("name") == "stdout")
    return msg("the kernel `{0}` started, and a cell imported {1}", name, printed.strip().rpartition("\n")[2])


def main(arguments: List[str]) -> int:
    parser = argparse.ArgumentParser(prog="kernel")
    parser.add_argument("--expect", required=True)
    parser.add_argument("--folder", required=True)
    asked = parser.parse_args(arguments)
    with open(asked.expect, encoding="utf-8") as stream:
        detail = _run_cell(json.load(stream))
    with open(os.path.join(asked.folder, "facts-0.json"), "w") as stream:
        json.dump({"detail": detail}, stream)
    return 0
