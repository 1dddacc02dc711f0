"""ROCm, on stand-ins and on what Debian has of the real thing."""

import re
import subprocess

import pytest

from envbuild.project.workspace import Workspace
from standins import vendors
from standins.native import library
from standins.packages import Signer, deb, sdist, wheel
from support.project import checks, has
from support.sources import repository
from support.stacks import loads, reaches
from support.trials import after, visiting

heavy = pytest.mark.heavy


def test_rocm_comes_from_its_apt_repository_with_writable_caches(project, server):
    vendors.rocm_repository(server.folder / "rocm-3.3")
    project.recipe("r", "stack: {name: rocm, version: 3.3}\nuser: 1000")
    tag = project.image("build", "r")["tag"]
    assert loads(project, tag, "libMIOpen.so.1", "libhip_hcc.so.3", "librccl.so.1")
    assert loads(project, tag, "libMIOpen.so", "librocblas.so")  # TensorFlow opens them by these names
    assert (
        project.engine.run(tag, "sh", "-c", 'touch "$MIOPEN_USER_DB_PATH/db" && readlink /opt/rocm')
        == "/opt/rocm-3.3.0\n"
    )
    assert "/var/cache/miopen" in reaches(project, "static")["writable"]["detail"]


@heavy
def test_packages_that_install_elsewhere_stop_the_build_and_are_listed(project, server):
    vendors.rocm_repository(server.folder / "rocm-3.3", home="opt/amd-3.3")
    project.recipe("r", "stack: {name: rocm, version: 3.3}")
    said = project.run("build", "r", status=1).stderr
    assert "put no library in /opt/rocm/lib" in said
    assert "/opt/amd-3.3" in said


@heavy
def test_rocm_10_torch_brings_rocm_and_each_packages_kernels(project, server):
    vendors.rocm_10_index(server.folder / "amd")
    wheel(server.folder / "amd/needs-vision", "needs-vision", "1", requires=["torchvision"])
    project.env["ENVBUILD_MIRROR"] = f"rocm-wheels={server.url}/amd"
    recipe = "stack: {name: rocm, version: 10.0, chip: mi300}\nframework: {name: torch, version: 2.13.0}\n"
    project.recipe("r", recipe, start="")
    project.run("lock", "r")
    assert not any("torchvision" in name for name in project.lock("r")["pip"])
    project.recipe("r", f"{recipe}pip: [needs-vision]", start="")
    tag = project.image("build", "r")["tag"]
    project.engine.run(tag, "python", "-c", "import torch, amd_torch_device_gfx942, amd_torchvision_device_gfx942")
    has(checks(project.image("audit", tag, "--static"))["links"], "pass")


@heavy
def test_tensorflow_gets_a_python_that_amd_builds_it_for(project, server):
    """AMD's folder for ROCm 6.3 has no wheel for Python 3.11, the usual default."""
    for python in ("cp310", "cp312"):
        wheel(server.folder / "amd", "tensorflow-rocm", "2.17.0", tag=f"{python}-{python}-manylinux_2_28_x86_64")
    for name in ("rocm-ml-libraries", "rccl", "rocminfo", "rocm-device-libs"):
        deb(server.folder / f"apt/pool/{name}.deb", name, "6.3.0")
    with Signer() as signer:
        signer.publish(server.folder / "apt", "jammy")
        (server.folder / "apt/rocm.gpg.key").write_bytes(signer.public_key)
    project.env["ENVBUILD_MIRROR"] = f"rocm-wheels-6.3={server.url}/amd rocm-6.3={server.url}/apt"
    project.recipe("r", "stack: {name: rocm, version: 6.3}\nframework: tensorflow", start="")
    assert "Chose Python 3.10" in project.run("lock", "r").stderr
    assert "-cp310-" in project.lock("r")["pip"]["tensorflow-rocm"]["file"]


@heavy
def test_rocm_10_comes_from_its_own_repository_for_one_chip(project, server):
    files = {"opt/rocm/core-10.0/lib/libMIOpen.so.1": vendors.compiled("libMIOpen.so.1")}
    deb(server.folder / "pool/amdrocm.deb", "amdrocm10.0-gfx942", "10.0.0", files)
    with Signer() as signer:
        signer.publish(server.folder, "stable")
        (server.folder / "packages.gpg").write_bytes(signer.public_key)
    project.env["ENVBUILD_MIRROR"] = f"rocm-10.0={server.url}"
    project.recipe("r", "stack: {name: rocm, version: 10.0, chip: mi300}")
    tag = project.image("build", "r")["tag"]
    assert loads(project, tag, "libMIOpen.so.1")
    assert checks(project.image("audit", tag, "--static"))["compatibility"]["detail"].startswith("rocm 10.0")


def sid(project):
    """A recipe's line for Debian's unstable suite, which alone has MIOpen and HIP 6."""
    project.env["ENVBUILD_MIRROR"] += f" sid={Workspace(project.folder).sources.address('debian')}"
    key = "/usr/share/keyrings/debian-archive-keyring.gpg"
    return f"apt_sources: [{{name: sid, url: 'https://sid.example', suite: sid, key: {key}}}]"


@heavy
def test_debians_miopen_and_rocblas(project):
    project.recipe("r", f"base: {{debian: trixie}}\n{sid(project)}\napt: [libmiopen1]", start="")
    tag = project.image("build", "r")["tag"]
    found = checks(project.image("audit", tag, "--gpu", "gfx90a"))
    assert found["compatibility"]["detail"].startswith("rocm ")
    assert (found["gpu-code"]["status"], found["kernel-compile"]["status"]) == ("pass", "pass")
    assert "of MIOpen's headers" in found["kernel-compile"]["detail"]
    lacking = checks(project.image("audit", tag, "--static", "--gpu", "gfx902", status=1))["gpu-code"]["detail"]
    assert re.search(r"rocblas/[\d.]+/library has no code for gfx902, only for gfx803, ", lacking)

    path = "/usr/lib/x86_64-linux-gnu/libMIOpen.so.1"
    original = project.engine("run", "--rm", "--pull=never", "--network=none", tag, "cat", path, text=False).stdout
    project.write("libMIOpen.so", original.replace(b"miopenStatusSuccess", b"miopenStatusPatched"))
    project.run("patch", tag, "--replace", "libMIOpen.so=libMIOpen.so", "--tag", "localhost/miopen:patched")
    ask = "import ctypes as c; f = c.CDLL('libMIOpen.so.1').miopenGetErrorString; f.restype = c.c_char_p; print(f(0))"
    assert project.engine.run("localhost/miopen:patched", "python", "-c", ask) == "b'miopenStatusPatched'\n"


RCCL_FUNCTIONS = """AllGather AllReduce Broadcast CommAbort CommCount CommDestroy CommGetAsyncError CommInitRank
    GetErrorString GetUniqueId GroupEnd GroupStart Recv Reduce ReduceScatter Send"""
DEBIANS_ROCM = """
base: {debian: trixie}
python: "3.10"
apt: [libmiopen-dev, librocblas-dev, libhipblaslt-dev, libhipfft-dev, librocrand-dev, rocm-device-libs-21, lld-21]
files: [{from: ../librccl.so.1, to: /usr/lib/librccl.so.1}]
run:
  - mkdir /opt/rocm
  - ln -s /usr/lib/llvm-21/lib/clang/21/amdgcn /opt/rocm/amdgcn
  - ln -s /usr/lib/llvm-21 /opt/rocm/llvm
"""


@heavy
def test_amds_tensorflow_trains_on_debians_rocm(project):
    """All is real but RCCL: Debian's needs HIP 5, which cannot be installed beside its MIOpen."""
    library(project / "librccl.so.1", "".join(f"int nccl{name}() {{ return 1; }}" for name in RCCL_FUNCTIONS.split()))
    project.recipe("rocm", DEBIANS_ROCM + sid(project), start="")
    recipe = f"""
        base: {{image: '{project.image("build", "rocm")["tag"]}'}}
        python: base
        stack: {{name: rocm, version: 6.0, from: base}}
        framework: {{name: tensorflow, version: 2.14}}
    """
    project.recipe("r", recipe, start="")
    tag = project.image("build", "r")["tag"]
    found = reaches(project, "cpu", "r")
    has(found["train-cpu"], "pass", "tensorflow 2.14.0.600 trained")
    has(found["compatibility"], "warn", "is untried with rocm 6.")
    has(found["device-libraries"], "pass", "libMIOpen.so", "librocblas.so", "libamdhip64.so", "libhipblaslt.so")
    has(found["kernel-compile"], "pass", "hipRTC compiled a kernel for gfx90a", "of MIOpen's headers", "ld.lld links")

    found = after(project.engine, tag, "rm /usr/lib/*/libamdhip64.so /usr/lib/*/libhipblaslt.so /opt/rocm/llvm")
    has(found["device-libraries"], "fail", "cannot open libamdhip64.so", "cannot open libhipblaslt.so", "-dev")
    has(found["kernel-compile"], "fail", "no ld.lld in /opt/rocm/llvm/bin")
    assert found["train-cpu"]["status"] == "fail"
    found = after(project.engine, tag, "unset ROCM_PATH; rm /usr/lib/*/libMIOpen.so")
    has(found["device-libraries"], "fail", "cannot open libMIOpen.so")
    has(found["kernel-compile"], "fail", "no ocml.bc in /opt/rocm-6.0.0/amdgcn/bitcode")


@heavy
def test_two_copies_of_llvm_crash_hiprtc_and_the_advice_works(project):
    """Debian's comgr links to a shared LLVM, whose functions this TensorFlow's own copy replaces."""
    recipe = """
        base: {debian: trixie}
        python: "3.10"
        apt: [libamdhip64-5, librccl1, librocblas0]
        pip: [tensorflow-rocm==2.13.0.570]
    """
    project.recipe("r", recipe, start="")
    tag = project.image("build", "r")["tag"]
    smoke = visiting(project, "rocm-torch", framework_module="tensorflow")
    has(after(project.engine, tag, "", **smoke)["kernel-compile"], "fail", "status -11", "libLLVM-17.so.1 and Tensor")
    advice = (
        """echo "import ctypes; ctypes.CDLL('libamd_comgr.so.2')" > /opt/python/lib/python3.10/site-packages/a.pth"""
    )
    has(after(project.engine, tag, advice, **smoke)["kernel-compile"], "pass", "hipRTC compiled")


@heavy
def test_tritons_amd_backend_compiles_beside_debians_hip(project):
    """Its launcher cannot be loaded without a card, which is no fault."""
    recipe = f"base: {{debian: trixie}}\n{sid(project)}\napt: [libamdhip64-dev, gcc, libc6-dev]\npip: [triton==3.8.0]"
    project.recipe("r", recipe, start="extends: cpu-torch\n")
    tag, smoke = project.image("build", "r")["tag"], visiting(project, "rocm-torch")
    found = after(project.engine, tag, "", **smoke)["kernel-compile"]
    assert (found["status"], "compiled a kernel for gfx90a, and its launcher" in found["detail"]) == ("pass", True)
    assert (
        "Failed to find C compiler"
        in after(project.engine, tag, "rm /usr/bin/gcc", **smoke)["kernel-compile"]["detail"]
    )


@heavy
def test_debians_rccl_has_code_for_some_cards(project):
    project.recipe("r", "base: {debian: trixie}\napt: [librccl1]", start="")
    tag = project.image("build", "r")["tag"]
    assert checks(project.image("audit", tag, "--static", "--gpu", "gfx90a"))["gpu-code"]["status"] == "pass"
    assert (
        "librccl" in checks(project.image("audit", tag, "--static", "--gpu", "gfx950", status=1))["gpu-code"]["detail"]
    )


@heavy
def test_rocm_tf115_with_the_real_wheel(project, server, debian_as):
    debian_as("ubuntu:18.04")
    vendors.rocm_repository(server.folder / "rocm-3.3")
    tag = project.image("build", "rocm-tf115")["tag"]
    assert "tensorflow-rocm==1.15.3" in project.engine.run(tag, "pip", "list", "--format=freeze").replace("_", "-")
    assert loads(project, tag, "libhip_hcc.so.3", "libmcwamp.so.3")


@heavy
def test_rocm_torch(project, server):
    for version, python in (("2.13.0", "cp311"), ("2.13.0", "cp312"), ("2.14.0", "cp311")):
        vendors.torch_wheel(server.folder / "pytorch-rocm7.2/torch", f"{version}+rocm7.2", python, ["libMIOpen.so"])
    project.run("build", "rocm-torch")
    chosen = project.lock("rocm-torch")["pip"]["torch"]
    assert (chosen["source"], chosen["file"].split("-")[1:3]) == ("pytorch-rocm7.2", ["2.13.0+rocm7.2", "cp311"])


@pytest.fixture
def detection_sources(project):
    """git's own settings send the recipe's two repositories to local stand-ins."""
    setup = "from setuptools import setup\nsetup(name='DLLogger', version='1.0.0', packages=['dllogger'])"
    logger = repository(project, "git/NVIDIA/dllogger", {"setup.py": setup, "dllogger/__init__.py": ""})
    proto = 'syntax = "proto2";\nmessage Box { optional float x = 1; }\n'
    models = repository(project, "git/tensorflow/models", {"research/object_detection/protos/box.proto": proto})
    subprocess.run(["git", "-C", logger, "tag", "v1.0.0"], check=True)
    subprocess.run(["git", "-C", models, "branch", "r1.13.0"], check=True)
    rewrite = f"url.{(project / 'git').as_uri()}/.insteadOf"
    project.env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": rewrite, "GIT_CONFIG_VALUE_0": "https://github.com/"}


ALL_REDUCE = """
import dllogger, horovod.tensorflow as hvd, pycocotools.mask, SimpleITK, tensorflow as tf
from object_detection.protos import box_pb2
hvd.init()
print("sum", tf.Session().run(hvd.allreduce(tf.constant(hvd.rank() + 1.0), op=hvd.Sum)))
"""


@heavy
def test_the_detection_twin_builds_horovod_and_all_reduces(project, detection_sources):
    project.recipe("detection", "base: {debian: bookworm}", start="extends: rocm-tf115-detection\n")
    tag = project.image("build", "detection", "--cpu-twin")["tag"]
    pinned = project.lock("detection", "amd64-cpu-twin")["pip"]
    assert [pinned[name]["file"] for name in ("horovod", "pycocotools")] == [
        "horovod-0.28.1.tar.gz",
        "pycocotools-2.0.4.tar.gz",
    ]
    mpirun = "mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "2", "python", "-c", ALL_REDUCE
    assert project.engine.run(tag, *mpirun).count("sum 3.0") == 2
    reaches(project, "cpu")


@heavy
def test_the_detection_recipe_itself(project, server, debian_as, detection_sources):
    """Horovod cannot be compiled against stand-in ROCm, so its stand-in checks the variables that it is built with."""
    debian_as("ubuntu:18.04")
    vendors.rocm_repository(server.folder / "rocm-3.3")
    asked = "assert 'bdist_wheel' not in sys.argv or os.environ['HOROVOD_GPU'] == 'ROCM'"
    setup = f"import os, sys, setuptools\n{asked}\nsetuptools.setup(name='horovod', version='0.28.1')"
    sdist(server.folder / "own/horovod", "horovod", "0.28.1", {"setup.py": setup})
    project.env["ENVBUILD_MIRROR"] += f" own={server.url}/own"
    project.recipe(
        "detection", "indexes: [{name: own, url: 'https://own.example'}]", start="extends: rocm-tf115-detection\n"
    )
    tag = project.image("build", "detection")["tag"]
    assert (
        project.engine.run(tag, "sh", "-c", "python -c 'import pycocotools.mask' && echo $MIOPEN_DEBUG_DISABLE_FIND_DB")
        == "1\n"
    )
