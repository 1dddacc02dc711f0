"""Trials that suit any stack."""

import ctypes
import importlib
import importlib.util
import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Dict, List, Mapping, Sequence
from unittest import SkipTest

from .libraries import loaded_library, open_library, strings_in
from .messages import Message, joined, msg

_ELF_HEADER_SIZE = 64


def import_modules(
    expect: Dict[str, Any], modules: Sequence[str], late: Sequence[str] = (), loads: Sequence[str] = ()
) -> Message:
    """Import `modules`, and those of `late` that this release has. `loads` must then be in the process."""
    names, printed = list(modules), io.StringIO()
    with redirect_stdout(printed if loads else sys.stdout):  # such a module only prints why a library did not load
        for name in modules:
            importlib.import_module(name)
    for name in late:
        if importlib.util.find_spec(name.partition(".")[0]) and importlib.util.find_spec(name):
            importlib.import_module(name)
            names.append(name)
    for library in loads:
        if not loaded_library(library):
            what = msg("{0} imported, but did not load {1}", names[-1], library)
            raise ImportError(joined([what, printed.getvalue().strip()]))
    if not names:
        raise SkipTest(msg("this release has no {0}", ", ".join(late)))
    return msg("imported {0}", ", ".join(names))


def open_libraries(expect: Dict[str, Any], opened: Sequence[Mapping[str, Any]], modules: Sequence[str] = ()) -> Message:
    """Open libraries. Each entry has `names`, or a `pattern` for names that the library `by` holds as strings."""
    for name in modules:
        importlib.import_module(name)
    found = open_each(opened)
    if not found:
        raise SkipTest(msg("no library that opens others by name is loaded"))
    return msg("opened {0}", ", ".join(found))


def open_each(opened: Sequence[Mapping[str, Any]]) -> List[str]:
    """Return the names opened, or raise OSError with all that fail. Skip an entry whose `by` is not loaded."""
    found, faults = [], []
    for entry in opened:
        caller = loaded_library(entry["by"]) if "by" in entry else None
        if "by" in entry and not caller:
            continue
        for name in _names_in(caller, entry["pattern"]) if caller and "pattern" in entry else entry["names"]:
            try:
                open_library(name, caller)
                found.append(name)
            except OSError as error:
                opener = os.path.basename(caller) if caller else msg("a job")
                faults.append(msg("{0} cannot open {1} ({2})", opener, name, error))
    if faults:
        raise OSError(joined(faults))
    return found


def _names_in(caller: str, pattern: str) -> List[str]:
    """List the names in a library. One that is split into parts adds its own major version to their names."""
    major = "".join(re.findall(r"\.so(\.\d+)", os.path.basename(caller)))
    return sorted({name + major if name.endswith(".so") else name for name in strings_in(caller, pattern)})


def run_compiler(*command: str) -> None:
    """Run a compiler. What it prints goes to the trial's log."""
    try:
        status = subprocess.call(command)
    except FileNotFoundError:
        raise FileNotFoundError(msg("the compiler `{0}` is not on PATH", command[0])) from None
    if status:
        raise RuntimeError(msg("`{0}` ended with status {1}", " ".join(command), status))


def compile_object(*command: str, output: str) -> None:
    """Run a compiler or linker with `-o output`, and fail unless it wrote an object file there."""
    run_compiler(*command, "-o", output)
    require_object(Path(output).read_bytes() if os.path.isfile(output) else b"", "`{}`".format(command[0]))


def require_object(code: bytes, compiler: str) -> None:
    """Fail unless `code` is ELF, the format of host and device code alike."""
    if not code.startswith(b"\x7fELF") or len(code) <= _ELF_HEADER_SIZE:
        raise RuntimeError(msg("{0} reported success, but wrote no object file", compiler))


def returned_bytes(compiler: ctypes.CDLL, getter: str, program: ctypes.c_void_p) -> bytes:
    """Read a run-time compiler's code or log, through the C functions `getter` and `getter`Size."""
    size = ctypes.c_size_t()
    getattr(compiler, getter + "Size")(program, ctypes.byref(size))
    buffer = ctypes.create_string_buffer(size.value + 1)
    getattr(compiler, getter)(program, buffer)
    return buffer.raw[: size.value]


def write_source(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def compile_cxx(expect: Dict[str, Any]) -> Message:
    source = write_source("host.cpp", "#include <vector>\nint size() { return std::vector<int>(1).size(); }\n")
    compile_object(os.environ.get("CXX", "g++"), "-shared", "-fPIC", source, output="host.so")
    return msg("C++ compiles and links")
