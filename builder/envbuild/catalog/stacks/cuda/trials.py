"""Trials of CUDA's run-time compilers. This runs inside images."""

import ctypes
import importlib
import os
import re
import shutil
import subprocess
from typing import Any, Dict, List
from unittest import SkipTest

from envbuild.catalog.frameworks.tensorflow.trials import exported_function, import_with_jit
from envbuild.payload.libraries import loaded_library, open_library, strings_in
from envbuild.payload.messages import Message, msg
from envbuild.payload.trials import compile_object, open_libraries, require_object, returned_bytes, write_source

_KERNEL = b'extern "C" __global__ void twice(float *x) { x[threadIdx.x] *= 2; }'
_PTX = ".version 6.0\n.target sm_60\n.address_size 64\n.visible .entry nothing() { ret; }\n"
_LIBDEVICE = "nvvm/libdevice/libdevice.10.bc"
_STRING_SIZE = 32  # of libstdc++'s std::string, which starts with a pointer to its text


def _nvrtc_names() -> List[str]:
    """Find NVRTC's names in torch. Some releases hold only the start, and add CUDA's major version at run time."""
    torch, caller = importlib.import_module("torch"), loaded_library("libtorch_cuda.so")
    names = strings_in(caller, r"libnvrtc\.so[.\d]+") if caller else []
    return [name + torch.version.cuda.split(".")[0] if name.endswith(".") else name for name in names]


def open_with_nvrtc(expect: Dict[str, Any], opened: List[Dict[str, Any]]) -> Message:
    return open_libraries(expect, [{"by": "libtorch_cuda.so", "names": _nvrtc_names()}, *opened])


def compile_with_nvrtc(expect: Dict[str, Any]) -> Message:
    """Compile a kernel as torch does many element-wise operators, at their first use."""
    names, caller = _nvrtc_names(), loaded_library("libtorch_cuda.so")
    if not names:
        raise SkipTest(msg("this torch does not name NVRTC"))
    nvrtc, program, target = open_library(names[0], caller), ctypes.c_void_p(), expect["compile_target"]
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), _KERNEL, b"twice.cu", 0, None, None)
    if nvrtc.nvrtcCompileProgram(program, 1, (ctypes.c_char_p * 1)(b"--gpu-architecture=" + target.encode())):
        log = returned_bytes(nvrtc, "nvrtcGetProgramLog", program).rstrip(b"\0").decode(errors="replace")
        raise RuntimeError(msg("NVRTC cannot compile for {0}: {1}", target, log))
    if hasattr(nvrtc, "nvrtcGetCUBIN"):
        require_object(returned_bytes(nvrtc, "nvrtcGetCUBIN", program), "NVRTC")
    elif b".entry" not in returned_bytes(nvrtc, "nvrtcGetPTX", program):  # before CUDA 11.1, it writes only PTX
        require_object(b"", "NVRTC")
    return msg("NVRTC compiled a kernel for {0}", target)


def compile_with_nvcc(expect: Dict[str, Any]) -> Message:
    """Compile as torch's cpp_extension does, which refuses a compiler of another major version than its own."""
    home, target = os.environ.get("CUDA_HOME", "/usr/local/cuda"), expect["compile_target"]
    nvcc = os.path.join(home, "bin", "nvcc")
    source = write_source("twice.cu", _KERNEL.decode())
    compile_object(nvcc, "-arch=" + target, "-Xcompiler=-fPIC", "-c", source, output="twice.o")
    compile_object("g++", "-shared", "twice.o", "-L" + os.path.join(home, "lib64"), "-lcudart", output="twice.so")
    release = re.findall(r"release (\d+\.\d+)", subprocess.check_output([nvcc, "--version"]).decode())[0]
    wanted = importlib.import_module("torch").version.cuda if expect["framework"] == "torch" else release
    if wanted and wanted.partition(".")[0] != release.partition(".")[0]:
        raise RuntimeError(msg("nvcc is of CUDA {0}, and torch of CUDA {1}", release, wanted))
    return msg("nvcc {0} compiled and linked a kernel for {1}", release, target)


def _cuda_roots(tensorflow: Any) -> List[str]:
    """List where XLA looks, in its order."""
    given = re.findall(r"--xla_gpu_cuda_data_dir=(\S+)", os.environ.get("XLA_FLAGS", ""))
    candidates = exported_function("_ZN3tsl18CandidateCudaRootsB5cxx11Ev")
    if not candidates:
        beside = os.path.join(os.path.dirname(tensorflow.__path__[0]), "nvidia", "cuda_nvcc")
        return [*given, "/usr/local/cuda", beside]
    first, end = candidates().words[:2]  # a std::vector
    own = (ctypes.c_char_p.from_address(place).value for place in range(first, end, _STRING_SIZE))
    return [*given, *(os.path.normpath(os.fsdecode(root)) for root in own if root)]


def compile_with_ptxas(expect: Dict[str, Any]) -> Message:
    """Compile as XLA does, which Keras uses for its optimizers and TensorFlow for some operators."""
    roots = _cuda_roots(import_with_jit())
    if not any(os.access(os.path.join(root, _LIBDEVICE), os.R_OK) for root in roots):
        raise FileNotFoundError(msg("XLA finds no {0} in {1}", _LIBDEVICE, ", ".join(roots)))
    folders = [*(os.path.join(root, "bin") for root in roots), os.environ.get("PATH", "")]
    ptxas = shutil.which("ptxas", path=os.pathsep.join(folders))
    if not ptxas:
        raise FileNotFoundError(msg("XLA finds no ptxas on PATH or in {0}", ", ".join(roots)))
    target = expect["compile_target"]
    compile_object(ptxas, "-arch=" + target, write_source("nothing.ptx", _PTX), output="nothing.cubin")
    return msg("XLA finds libdevice, and its ptxas compiled for {0}", target)
