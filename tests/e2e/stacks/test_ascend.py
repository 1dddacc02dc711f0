"""CANN, on a stand-in, with the real frameworks and adapters."""

import re

import pytest

from standins import cann
from standins.cann_tree import symbols_taken_by
from standins.host import host_with
from standins.native import library
from standins.packages import wheel
from support.plans import plan_of
from support.project import checks, has
from support.stacks import reaches
from support.trials import after, visiting
from support.wheels import real_wheel

heavy = pytest.mark.heavy


def test_a_base_with_no_apt_is_told_what_it_must_hold(project, small_image):
    lines = f"FROM {small_image(project.engine)}\nRUN rm /var/lib/dpkg/status\n"
    base = project.engine.build("localhost/no-apt:1", project / "base", lines)
    cann.installers(project / "vendor", "8.5.0", "910b")
    recipe = f"base: {{image: '{base}'}}\npython: base\nstack: {{name: ascend, version: 8.5.0}}\n"
    project.recipe("r", recipe, start="")
    assert re.search(r"has no apt, so it must itself hold .* g\+\+, gcc", project.run("lock", "r").stderr)
    project.recipe("r", recipe + "apt: [git]", start="")
    assert "remove `apt:`" in project.run("lock", "r", status=2).stderr


@pytest.mark.heavy
def test_nnal_is_installed_after_the_toolkit_and_its_abi_is_held_against_torchs(project, torch_image):
    cann.installers(project / "vendor", "8.5.0", "910b")
    cann.nnal_installer(project / "vendor", "8.5.0")
    recipe = "stack: {name: ascend, version: 8.5.0, with: [nnal]}"
    project.recipe("r", recipe)
    tag = project.image("build", "r")["tag"]
    assert "opened libatb.so" in reaches(project, "static")["device-libraries"]["detail"]
    assert "libatb.so" in after(project.engine, tag, "rm -r /usr/local/Ascend/nnal")["device-libraries"]["detail"]

    # The real torch 2.7.1 has the C++11 ABI.
    smoke = visiting(project, "ascend-torch", trials=plan_of(project, recipe, "plain.yaml").expect.trials[-1:])
    library(project / "check/cxx_abi_0/lib/libatb.so")
    found = after(project.engine, torch_image, "export LD_LIBRARY_PATH=/check/cxx_abi_0/lib", **smoke)
    assert "torch needs ATB's cxx_abi_1" in found["device-libraries"]["detail"]


@heavy
def test_the_twin_of_ascend_llm_takes_the_lora_step(project):
    project.run("build", "ascend-llm", "--cpu-twin")
    assert reaches(project, "cpu")["script"]["status"] == "pass"


@heavy
def test_ascend_paddle_with_the_real_framework_and_a_stand_in_plug_in(project, server):
    cann.installers(project / "vendor", "8.0.0", "910b")
    cann.nnal_installer(project / "vendor", "8.0.0")
    plugin = library(project / "libpaddle-custom-npu.so", "int stand_in;", library(project / "libatb.so"))
    files = {"paddle_custom_device/libpaddle-custom-npu.so": plugin.read_bytes()}
    wheel(server.folder / "paddle-custom-npu", "paddle-custom-npu", "3.2.0", files)
    project.env["ENVBUILD_MIRROR"] += f" paddle-npu={server.url}"
    tag = project.image("build", "ascend-paddle", "--arch", "amd64")["tag"]
    assert "opened libpaddle-custom-npu.so" in reaches(project, "cpu")["adapter"]["detail"]
    broken = after(project.engine, tag, "rm -r /usr/local/Ascend/nnal")["adapter"]
    assert (broken["status"], "libatb.so" in broken["detail"]) == ("fail", True)


@heavy
def test_ascend_tf115_legacy(project):
    cann.installers(project / "vendor", "20.1.rc1", tfplugin=True)
    tag = project.image("build", "ascend-tf115-legacy", "--arch", "amd64")["tag"]
    reaches(project, "cpu")
    opp = "/home/HwHiAiUser/Ascend/ascend-toolkit/20.1.rc1/x86_64-linux/opp"
    assert project.engine.run(tag, "sh", "-c", "echo $ASCEND_OPP_PATH; ask-operators").split() == [opp, "original"]


@heavy
def test_ascend_mindspore(project, cache):
    linked_in = r"plugin/(libmindspore_(ops_)?ascend|ascend/lib(d_coll|mindspore_(ascend|graph)))[^/]*$"
    symbols = symbols_taken_by(real_wheel(cache, "mindspore==2.7.2"), linked_in)
    cann.installers(project / "vendor", "8.5.0", "910b", symbols=symbols)
    cann.nnal_installer(project / "vendor", "8.5.0")
    project.recipe("r", "stack: {with: [nnal]}", start="extends: ascend-mindspore\n")
    tag = project.image("build", "r", "--arch", "amd64")["tag"]
    found = reaches(project, "cpu")
    assert "of mindspore's C++ ABI" in found["device-libraries"]["detail"]
    assert "mindspore 2.7.2 trained" in found["train-cpu"]["detail"]
    assert "MindSpore loaded its Ascend plug-in" in found["adapter"]["detail"]
    other_abi = "export LD_LIBRARY_PATH=$ATB_HOME_PATH/../cxx_abi_1/lib:$LD_LIBRARY_PATH"
    broken = after(project.engine, tag, f"rm $ASCEND_HOME_PATH/lib64/libcann_kb.so; {other_abi}")
    has(broken["adapter"], "fail", "libcann_kb.so")
    has(broken["device-libraries"], "fail", "mindspore needs ATB's cxx_abi_0")

    # The plug-in loads and there is a device file, but nothing can compute on it.
    host = host_with(project / "host", "/dev/davinci_manager", "/dev/davinci0", group=1000)
    report = project.image("smoke", "--timeout", "300", status=1, env={"ENVBUILD_HOST_ROOT": str(host)})
    assert (report["level"], checks(report)["train-device"]["status"]) == ("cpu", "fail")


@heavy
def test_ascend_torch_trains_on_arm64_under_emulation(project, emulation, cache, server, tmp_path):
    symbols = symbols_taken_by(real_wheel(cache, "torch-npu==2.7.1.post2", "aarch64"))
    cann.serve_zips(project, server, cann.installers(tmp_path, "8.5.0", "910b", arch="arm64", symbols=symbols))
    project.run("render", "ascend-torch")
    built = project.image("build")
    assert project.engine.run(built["tag"], "uname", "-m") == "aarch64\n"
    found = reaches(project, "cpu", "--timeout", "2000")
    assert "torch 2.7.1" in found["train-cpu"]["detail"]
    assert "imported torch, torch_npu, torch_npu.dynamo.torchair" in found["adapter"]["detail"]
    assert "ccec compiled a kernel" in found["kernel-compile"]["detail"]


@heavy
@pytest.mark.parametrize(
    ("name", "version", "adapters", "script"),
    [
        ("ascend-llm", "9.0.0", ["torch-npu==2.10.0"], "pass"),
        ("ascend-vllm", "8.5.1", ["torch-npu==2.9.0", "vllm-ascend==0.18.0"], "skip"),
    ],
)
def test_the_llm_recipes_on_arm64_under_emulation(project, emulation, cache, name, version, adapters, script):
    symbols = sorted({symbol for each in adapters for symbol in symbols_taken_by(real_wheel(cache, each, "aarch64"))})
    cann.installers(project / "vendor", version, "910b", arch="arm64", symbols=symbols)
    cann.nnal_installer(project / "vendor", version, "arm64")
    project.run("build", name)
    assert reaches(project, "cpu", "--timeout", "3000")["script"]["status"] == script
