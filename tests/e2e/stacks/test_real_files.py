"""The recipes that need no vendor file."""

from io import BytesIO

import pytest

from envbuild.image.elf import read_elf
from support.project import checks
from support.stacks import loads, reaches
from support.trials import after

heavy = pytest.mark.heavy


def test_from_base_installs_nothing_and_checks_what_is_there(project, torch_image):
    recipe = f"base: {{image: '{torch_image}'}}\nframework: {{name: torch, version: VERSION, from: base}}\n"
    project.recipe("r", recipe.replace("VERSION", "2.7"), start="")
    project.run("build", "r")
    assert [name for name, entries in project.lock("r").items() if entries] == ["base"]
    assert reaches(project, "cpu")["framework"]["detail"].startswith("torch 2.7.1")
    project.recipe("r", recipe.replace("VERSION", "2.4"), start="")
    assert "the base holds torch 2.7.1, not 2.4" in project.run("build", "r", status=2).stderr


def test_a_library_with_no_search_path_gets_the_cxx_runtime_that_condas_libraries_need(docker, torch_image):
    found = r"readlink -f $(ldd /usr/bin/apt-get | sed -n 's/.*libstdc++.* => \([^ ]*\).*/\1/p')"
    loaded, own = docker.run(torch_image, "sh", "-c", f"{found} /opt/python/lib/libstdc++.so.6").split()
    assert loaded == own
    assert docker.run(torch_image, "apt-get", "--version").startswith("apt ")


@heavy
@pytest.mark.parametrize("name", ["cpu-tf115", "cpu-torch", "cpu-paddle", "cuda-torch", "cuda-tf2"])
def test_recipes_from_real_files_train(project, name):
    project.run("build", name, "--locked")
    found = reaches(project, "cpu")
    assert found["train-device"]["status"] == "skip"
    if name.startswith("cuda"):
        assert (found["device-libraries"]["status"], found["kernel-compile"]["status"]) == ("pass", "pass")


SITE = "/opt/python/lib/python3.11/site-packages"


@heavy
@pytest.mark.parametrize(
    ("name", "damage", "words"),
    [
        (
            "cuda-tf2",
            f"rm /etc/ld.so.conf.d/cuda.conf {SITE}/nvidia/cuda_nvcc/nvvm/libdevice/*; ldconfig",
            {"device-libraries": "TensorFlow cannot open libcusolver.so.11", "kernel-compile": "libdevice.10.bc"},
        ),
        (
            "cuda-tf2",
            f"rm {SITE}/nvidia/cudnn/lib/libcudnn_cnn.so.9 {SITE}/nvidia/cuda_nvcc/bin/ptxas",
            {"device-libraries": "cannot open libcudnn_cnn.so.9", "kernel-compile": "no ptxas"},
        ),
        ("cuda-torch", "rm /usr/bin/gcc", {"kernel-compile": "Failed to find C compiler"}),
        (
            "cuda-torch",
            f"rm {SITE}/nvidia/cu13/lib/libnvrtc-builtins.so.*",
            {"device-libraries": "cannot open libnvrtc-builtins", "kernel-compile": "NVRTC cannot compile"},
        ),
    ],
)
def test_faults_behind_the_cpu_step_fail_the_cuda_recipes(project, name, damage, words):
    project.recipe("r", f"run: ['{damage}']", start=f"extends: {name}\n")
    project.run("build", "r")
    found = checks(project.image("smoke", status=1))
    assert found["train-cpu"]["status"] == "pass"
    for check, said in words.items():
        assert (found[check]["status"], said in found[check]["detail"]) == ("fail", True), found[check]


@heavy
def test_cuda_with_no_framework(project):
    project.recipe("r", "stack: {name: cuda, version: 13.0}")
    assert loads(project, project.image("build", "r")["tag"], "libcudart.so.13", "libcudnn.so.9", "libnccl.so.2")


EXTENSION = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
modules = [CUDAExtension("twice", ["twice.cu"])]
setup(name="twice", version="1", ext_modules=modules, cmdclass={"build_ext": BuildExtension})
"""
KERNEL = """
#include <ATen/cuda/CUDAContext.h>
#include <pybind11/pybind11.h>
__global__ void twice(float *x) { x[threadIdx.x] *= 2; }
void launch(size_t x) { twice<<<1, 32, 0, at::cuda::getCurrentCUDAStream()>>>((float *)x); }
PYBIND11_MODULE(twice, module) { module.def("launch", launch); }
"""


@heavy
@pytest.mark.parametrize(
    ("start", "release"),
    [
        ("extends: cuda-llm\nstack: {chip: h100}\n", "13.0"),
        ("stack: {name: cuda, chip: h100, with: [nvcc]}\nframework: {name: torch, version: 2.9.1}\n", "12.8"),
    ],
    ids=["cuda-llm", "cuda-12"],
)
def test_an_extension_compiles_for_sm_90_with_no_card(project, start, release):
    project.write("recipes/twice/setup.py", EXTENSION)
    project.write("recipes/twice/twice.cu", KERNEL)
    project.recipe("r", "pip: [./twice]", start=start)
    tag = project.image("build", "r")["tag"]
    found = reaches(project, "cpu")
    assert f"nvcc {release} compiled and linked a kernel for sm_90" in found["kernel-compile"]["detail"]
    assert "twice" in found["imports"]["detail"]
    assert found["script"]["status"] == "pass" if "llm" in start else "script" not in found
    read = "run", "--rm", "--pull=never", "--network=none", tag, "sh", "-c", f"cat {SITE}/twice.*.so"
    extension = project.engine(*read, text=False).stdout
    assert read_elf(BytesIO(extension), len(extension)).gpu_code == ("sm_90",)
    broken = after(project.engine, tag, "rm /usr/local/cuda/lib64/libcudart.so")["kernel-compile"]
    assert (broken["status"], "-lcudart" in broken["detail"]) == ("fail", True)
