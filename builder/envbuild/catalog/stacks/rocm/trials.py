"""Trials of ROCm's run-time compilers. This runs inside images."""

import ctypes
import importlib
import mmap
import os
import re
import shutil
from typing import Any, Dict, List, Optional, Sequence
from unittest import SkipTest

from envbuild.catalog.frameworks.tensorflow.trials import exported_function, import_with_jit
from envbuild.payload.libraries import loaded_library, open_library
from envbuild.payload.messages import Message, msg
from envbuild.payload.trials import compile_object, require_object, returned_bytes, write_source

_MAJORS = (".7", ".6", ".5", "")
_KERNEL = 'extern "C" __global__ void twice(float *x) { x[threadIdx.x] *= 2; }\n'
# MIOpen defines the first when it calls hipRTC; from ROCm 7, the second.
_RUN_TIME_MACROS = ("MIOPEN_DONT_USE_HIP_RUNTIME_HEADERS", "MIOPEN_HIP_RUNTIME_COMPILE")
_STANDARD_INCLUDE = rb"#include <(?:type_traits|limits|utility|cstdint|initializer_list)>"
_CONDITION_OR_INCLUDE = r"(?m)^[ \t]*#[ \t]*(?:if|el|endif|include[ \t]*<).*"


def _library(name: str, versions: Sequence[str]) -> Optional[str]:
    """Return the path of the framework's own copy, or else of the system's."""
    for version in () if loaded_library(name + "*") else versions:
        try:
            open_library(name + version)
            break
        except OSError as error:
            if not str(error).startswith(name):  # it is there, and lacks another library
                raise
    return loaded_library(name + "*")


def _system_includes(miopen: str) -> List[str]:
    """Return the conditions and includes of each header, held in MIOpen as text, that may need the C++ library."""
    headers = set()
    with open(miopen, "rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for match in re.finditer(_STANDARD_INCLUDE, content):
            text = content[content.rfind(b"\0", 0, match.start()) + 1 : content.find(b"\0", match.end())]
            headers.add(text.decode(errors="replace").replace("\\\n", " "))
    return [
        "\n".join(re.findall(_CONDITION_OR_INCLUDE, text))
        for text in sorted(headers)
        if any(macro in text for macro in _RUN_TIME_MACROS)
    ]


def _flat_version(hip: ctypes.CDLL) -> int:
    number = ctypes.c_int()
    hip.hipRuntimeGetVersion(ctypes.byref(number))
    return number.value // 10**7 * 10**9 + number.value // 10**5 % 100 * 10**6 + number.value % 10**5


def compile_with_hiprtc(expect: Dict[str, Any], runtime: str = "libamdhip64.so") -> Message:
    """Compile a kernel as MIOpen does most of its own, at their first use."""
    if expect["framework"]:
        importlib.import_module(expect["framework_module"])
    miopen = _library("libMIOpen.so", (".1", ""))
    hip = _library(runtime, _MAJORS)
    holder = _library("libhiprtc.so", _MAJORS) or hip
    hiprtc = ctypes.CDLL(holder) if holder else None
    if not (hip and hiprtc and hasattr(hiprtc, "hiprtcCompileProgram")):
        raise SkipTest(msg("this release has no hipRTC"))
    target, version = expect["compile_target"], _flat_version(ctypes.CDLL(hip))
    options = ["--offload-arch=" + target, "-std=c++17", f"-DHIP_PACKAGE_VERSION_FLAT={version}"]
    options += ["-D" + macro for macro in _RUN_TIME_MACROS]
    if version < 6001024000:
        options.append("-DWORKAROUND_DONT_USE_CUSTOM_LIMITS=1")  # as MIOpen does
    includes = _system_includes(miopen) if miopen else []
    source, program = "\n".join([*includes, _KERNEL]).encode(), ctypes.c_void_p()
    words = (ctypes.c_char_p * len(options))(*map(str.encode, options))
    if hiprtc.hiprtcCreateProgram(ctypes.byref(program), source, b"twice.cpp", 0, None, None):
        raise RuntimeError(msg("hipRTC cannot compile for {0}: it could not start its compiler, libamd_comgr", target))
    _explain_possible_crash()
    if hiprtc.hiprtcCompileProgram(program, len(options), words):
        log = returned_bytes(hiprtc, "hiprtcGetProgramLog", program).rstrip(b"\0").decode(errors="replace")
        raise RuntimeError(msg("hipRTC cannot compile for {0}: {1}", target, log))
    require_object(returned_bytes(hiprtc, "hiprtcGetCode", program), "hipRTC")
    if includes:
        return msg("hipRTC compiled a kernel for {0}, with what {1} of MIOpen's headers include", target, len(includes))
    return msg("hipRTC compiled a kernel for {0}", target)


def _explain_possible_crash() -> None:
    """Print the cause beforehand: a crash is reported with the end of the log, and success without it."""
    llvm, tensorflow = loaded_library("libLLVM*"), loaded_library("libtensorflow_framework.so*")
    if llvm and tensorflow:
        print(
            os.path.basename(llvm),
            "and TensorFlow both define LLVM's functions, which can crash hipRTC, in jobs too. Use AMD's "
            "build of comgr, or load libamd_comgr with ctypes.CDLL before importing TensorFlow.",
            flush=True,
        )


def _tensorflow_folder(function: str, default: str) -> str:
    """Ask TensorFlow, whose default is the folder of the ROCm that it was built with, such as /opt/rocm-6.0.0."""
    ask = exported_function(*(f"_ZN3tsl{len(function)}{function}{abi}Ev" for abi in ("B5cxx11", "")))
    if not ask:
        return default
    # It builds a std::string where the first argument points. In either C++ ABI, that starts with its text's address.
    text, ask.restype = (ctypes.c_char_p * 4)(), None
    ask(text)
    return os.fsdecode(text[0] or b"")


def link_as_xla(expect: Dict[str, Any]) -> Message:
    """Find the device libraries and run ld.lld, where XLA does: it looks for neither on a search path."""
    import_with_jit()
    home = _tensorflow_folder("RocmRoot", os.environ.get("ROCM_PATH", "/opt/rocm"))
    bitcode = _tensorflow_folder("RocdlRoot", os.path.join(home, "amdgcn", "bitcode"))
    if not os.access(os.path.join(bitcode, "ocml.bc"), os.R_OK):
        raise FileNotFoundError(msg("XLA finds no {0} in {1}", "ocml.bc", bitcode))
    folders = [os.path.join(top, "bin") for top in (os.environ.get("LLVM_PATH"), os.path.join(home, "llvm")) if top]
    linker = shutil.which("ld.lld", path=os.pathsep.join(folders))
    if not linker:
        raise FileNotFoundError(msg("XLA finds no {0} in {1}", "ld.lld", ", ".join(folders)))
    data = write_source("data", "any file will do")
    compile_object(linker, "-shared", "-m", "elf_x86_64", "--format=binary", data, output="data.so")
    return msg("XLA's device libraries are in {0}, and its ld.lld links", bitcode)
