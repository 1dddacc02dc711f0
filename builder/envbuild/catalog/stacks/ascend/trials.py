"""Trials of CANN's operator compiler and of MindSpore's plug-in. This runs inside images."""

import importlib
import importlib.util
import re
from typing import Any, Dict

from envbuild.payload.libraries import loaded_library, open_library
from envbuild.payload.messages import Message, joined, msg
from envbuild.payload.trials import compile_object, import_modules, write_source

_KERNEL = 'extern "C" __global__ [aicore] void nothing(__gm__ float *x) {}\n'


def import_operator_compiler(expect: Dict[str, Any]) -> Message:
    """Import what the graph engine does at a job's first operator. The oldest releases have no `tbe`."""
    modules = [name for name in ("tbe", "te") if importlib.util.find_spec(name)]
    if not modules:
        raise ImportError(msg("neither `tbe` nor `te` is on PYTHONPATH"))
    return import_modules(expect, modules)


def load_mindspore_plugin(expect: Dict[str, Any]) -> Message:
    """Ask MindSpore for its plug-in. It keeps quiet about one that does not load, and computes on the CPU."""
    importlib.import_module("mindspore")
    context = importlib.import_module("mindspore._c_expression").MSContext.get_instance()
    if not context.is_pkg_support_device("Ascend"):
        errors = [line for line in context.load_plugin_error().splitlines() if "ascend" in line]
        # The other errors follow from the first.
        raise ImportError(joined([msg("MindSpore did not load its Ascend plug-in."), *errors[:1]], " "))
    return msg("MindSpore loaded its Ascend plug-in")


def open_atb(expect: Dict[str, Any]) -> Message:
    """Open ATB and check its C++ ABI. The other build loads as well, and fails at a job's first fused operator."""
    open_library("libatb.so", None)
    path = loaded_library("libatb.so") or ""
    found = re.search(r"/cxx_abi_(\d)/", path)
    framework = expect["framework"]
    if not found or framework not in ("torch", "mindspore"):
        return msg("opened {0}", "libatb.so")
    wanted = _cxx11_abi(framework)
    if int(found.group(1)) != wanted:
        raise ImportError(msg("{0} needs ATB's cxx_abi_{1}, and the loader finds {2}", framework, wanted, path))
    return msg("opened libatb.so, of {0}'s C++ ABI", framework)


def _cxx11_abi(framework: str) -> int:
    if framework == "torch":
        return int(importlib.import_module("torch").compiled_with_cxx11_abi())
    # MindSpore does not say, but the names of its symbols do.
    with open(str(importlib.import_module("mindspore._c_expression").__file__), "rb") as library:
        return int(b"St7__cxx1112basic_string" in library.read())


def compile_with_ccec(expect: Dict[str, Any]) -> Message:
    """Compile with the programs and options of `tbe/tvm/contrib/ccec.py`, which looks for both on PATH."""
    target, source = expect["compile_target"], write_source("nothing.cce", _KERNEL)
    compile_object("ccec", "-c", "-O2", source, "--cce-aicore-arch=" + target, "--cce-aicore-only", output="nothing.o")
    compile_object("ld.lld", "-m", "aicorelinux", "-Ttext=0", "nothing.o", "-n", "-static", output="linked.o")
    return msg("ccec compiled a kernel for {0}", target)
