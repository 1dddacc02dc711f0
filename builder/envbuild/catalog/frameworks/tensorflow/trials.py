"""Trials of how TensorFlow finds the card's libraries, through its own C++ functions."""

import ctypes
import importlib
import os
import re
import tempfile
from typing import Any, Dict, Mapping, Optional, Sequence
from unittest import SkipTest

from envbuild.payload.libraries import loaded_library
from envbuild.payload.messages import Message, joined, msg
from envbuild.payload.trials import open_each

_LIBRARIES = ("libtensorflow_framework.so*", "libtensorflow_cc.so*", "_pywrap_tensorflow_internal.so")


class Returned(ctypes.Structure):
    """Room for a C++ object that a function returns."""

    _fields_ = (("words", ctypes.c_size_t * 16),)


def exported_function(*symbols: str) -> Optional[Any]:
    """Return the first of these functions that the imported TensorFlow has."""
    for path in filter(None, map(loaded_library, _LIBRARIES)):
        library = ctypes.CDLL(path, os.RTLD_LAZY | os.RTLD_NOLOAD)
        for symbol in symbols:
            if hasattr(library, symbol):
                function = getattr(library, symbol)
                function.restype = Returned
                return function
    return None


def _loader_function(name: str) -> Optional[Any]:
    """Return a function of TensorFlow's DsoLoader, which moved to the `tsl` namespace in 2.11."""
    spaces = ("3tsl", "15stream_executor")
    return exported_function(*("_ZN{}8internal9DsoLoader{}{}Ev".format(space, len(name), name) for space in spaces))


def import_with_jit() -> Any:
    """Import TensorFlow, or raise SkipTest for a release that compiles nothing unless asked to."""
    tensorflow = importlib.import_module("tensorflow")
    if [int(number) for number in tensorflow.__version__.split(".")[:2]] < [2, 11]:
        raise SkipTest(msg("TensorFlow {0} uses XLA only on request", tensorflow.__version__))
    return tensorflow


def open_gpu_libraries(
    expect: Dict[str, Any], also: Sequence[str] = (), then: Sequence[Mapping[str, Any]] = ()
) -> Message:
    """Open the libraries without which TensorFlow registers no GPU.

    `also` names further functions of its loader, for what every job opens later; a release may lack some of them.
    `then` is what those libraries open in their turn, as for `open_each`.
    """
    # The status that the loader returns differs from release to release; its log does not, and names the libraries.
    os.environ.update(TF_CPP_MIN_LOG_LEVEL="0", TF_CPP_VMODULE="dso_loader=2")
    importlib.import_module("tensorflow")
    loader = _loader_function("MaybeTryDlopenGPULibraries")
    if not loader:
        raise SkipTest(msg("this TensorFlow does not export its loader"))
    with tempfile.TemporaryFile() as log:
        stderr = os.dup(2)
        os.dup2(log.fileno(), 2)
        for function in filter(None, [loader, *map(_loader_function, also)]):
            function()
        os.dup2(stderr, 2)
        log.seek(0)
        said = log.read().decode(errors="replace")
    missing = re.findall(r"Could not (?:load dynamic|dlopen) library '([^']+)'; dlerror: ([^;\n]*)", said)
    if missing:
        faults = (msg("TensorFlow cannot open {0} ({1})", name, error) for name, error in missing)
        raise OSError(joined([*faults, msg("so it cannot train on the card")]))
    opened = re.findall(r"Successfully opened dynamic library (\S+)", said)
    if not opened:
        raise SkipTest(msg("TensorFlow's loader named no library"))
    parts = open_each(then)
    if parts:
        return msg("TensorFlow's own loader opened {0}, which open {1}", ", ".join(opened), ", ".join(parts))
    return msg("TensorFlow's own loader opened {0}", ", ".join(opened))
