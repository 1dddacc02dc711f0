"""A compiler passes only if it wrote an object file."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from envbuild.catalog.frameworks.torch import trials as torch_trials
from envbuild.catalog.stacks.cuda import trials as cuda_trials
from envbuild.catalog.stacks.rocm import trials as rocm_trials
from envbuild.payload import trials
from standins.native import library

IDLE_COMPILERS = {
    "nothing": "exit 0",
    "empty": 'for output; do :; done; : > "$output"',
    "text": 'for output; do :; done; seq 100 > "$output"',
    "magic": r'for output; do :; done; printf "\177ELF" > "$output"',
}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_a_real_compiler_passes(tmp_path):
    trials.compile_object("gcc", "-c", trials.write_source("one.c", "int one;"), output="one.o")
    assert (tmp_path / "one.o").stat().st_size


@pytest.mark.parametrize("writes", IDLE_COMPILERS)
def test_a_compiler_that_only_exits_with_0_fails(tmp_path, monkeypatch, writes):
    monkeypatch.setenv("CXX", script(tmp_path / "g++", IDLE_COMPILERS[writes]))
    with pytest.raises(RuntimeError, match=r"g\+\+` reported success, but wrote no object file"):
        trials.compile_cxx({})


@pytest.mark.parametrize(
    ("program", "trial"),
    [
        ("bin/nvcc", cuda_trials.compile_with_nvcc),
        ("bin/ptxas", cuda_trials.compile_with_ptxas),
        ("llvm/bin/ld.lld", rocm_trials.link_as_xla),
        ("bin/cc", lambda expect: torch_trials._compile_extension()),
    ],
    ids=["nvcc", "ptxas", "ld.lld", "extension"],
)
def test_each_trial_checks_its_compilers_output(tmp_path, monkeypatch, program, trial):
    script(tmp_path / program, "exit 0")
    for bitcode in ("nvvm/libdevice/libdevice.10.bc", "amdgcn/bitcode/ocml.bc"):
        script(tmp_path / bitcode, "")
    variables = {"CUDA_HOME": "{}", "ROCM_PATH": "{}", "CC": "{}/bin/cc", "XLA_FLAGS": "--xla_gpu_cuda_data_dir={}"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(tmp_path))
    monkeypatch.setitem(sys.modules, "tensorflow", SimpleNamespace(__version__="2.14.0", __path__=["/absent/x"]))
    with pytest.raises(RuntimeError, match=f"{program}` reported success, but wrote no object file"):
        trial({"compile_target": "sm_80", "framework": ""})


@pytest.mark.parametrize(
    ("name", "functions", "trial"),
    [
        ("hipRTC", "hipRuntimeGetVersion hiprtcGetCode hiprtcGetCodeSize", "rocm.trials.compile_with_hiprtc"),
        ("NVRTC", "nvrtcGetCUBIN nvrtcGetCUBINSize", "cuda.trials.compile_with_nvrtc"),
    ],
)
def test_a_run_time_compiler_that_returns_no_code_fails(tmp_path, name, functions, trial):
    """It runs in a process of its own, since a loaded library stays loaded."""
    names = [*functions.split(), f"{name.lower()}CreateProgram", f"{name.lower()}CompileProgram"]
    source = 'char name[] = "libnvrtc.so.12";' + "".join(f"int {each}(void) {{ return 0; }}" for each in names)
    for file in ("libamdhip64.so.7", "libhiprtc.so.7", "libnvrtc.so.12", "libtorch_cuda.so"):
        library(tmp_path / file, source)
    (tmp_path / "torch.py").write_text("import ctypes; ctypes.CDLL('libtorch_cuda.so')")
    code = f"""import torch, envbuild.catalog.stacks.{trial.rpartition(".")[0]}
envbuild.catalog.stacks.{trial}(dict(framework="", compile_target="any"))"""
    result = subprocess.run([sys.executable, "-c", code], env={"LD_LIBRARY_PATH": "."}, capture_output=True, text=True)
    assert f"{name} reported success, but wrote no object file" in result.stderr
