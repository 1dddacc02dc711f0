"""Starting the image's Jupyter kernel as a notebook server would, and running one cell in it."""

import importlib
import json
import os
import shutil
import sys
from typing import Any, Dict, List

from . import read_json, write_facts
from .messages import msg
from .results import packed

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
    return ""


def _run_cell(expect: Dict[str, Any]) -> Dict[str, Any]:
    """Return the facts. The platform's server has a Python of its own, so it does not look below this one's prefix."""
    jupyter, module = importlib.import_module("jupyter_client"), expect["framework_module"]
    folders = [expect["kernel_folder"], *SYSTEM_KERNELS]
    specs = jupyter.kernelspec.KernelSpecManager(kernel_dirs=folders, ensure_native_kernel=False)
    name = _own_kernel(specs)
    if not name:
        return {"absent": packed(msg("no kernel in {0} starts {1}", ", ".join(folders), sys.executable))}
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
        return {"cell": cell, "error": "{}: {}".format(reply.get("ename"), reply.get("evalue"))}
    printed = "".join(sent["content"]["text"] for sent in messages if sent["content"].get("name") == "stdout")
    imported = printed.strip().rpartition("\n")[2]
    return {"proved": packed(msg("the kernel `{0}` started, and a cell imported {1}", name, imported))}


def main(arguments: List[str]) -> int:
    expect_file, folder = arguments
    write_facts(_run_cell(read_json(expect_file)), folder)
    return 0
