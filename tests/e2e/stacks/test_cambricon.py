"""Cambricon Neuware, on stand-ins."""

import pytest

from standins import vendors
from standins.packages import wheel
from support.project import checks
from support.stacks import loads

heavy = pytest.mark.heavy


def test_cntoolkit_is_installed_in_two_steps(project):
    vendors.neuware_packages(project / "downloads/neuware")
    project.recipe("r", "stack: {name: cambricon, version: 4.4.3}")
    assert "developer.cambricon.com" in project.run("build", "r", status=3).stderr
    tag = project.image("build", "r", "--vendor-dir", "downloads")["tag"]
    assert loads(project, tag, "libcnrt.so", "libcnnl.so", "libcncl.so", "libcnclep.so", "libmluops.so")
    assert "cntoolkit" not in project.engine.run(tag, "ls", "/var", "/etc/apt/sources.list.d")


@heavy
def test_a_part_that_needs_another_system_package_names_the_way_round(project):
    vendors.neuware_packages(project / "vendor", also_needs=["libyaml-0-2"])
    project.recipe("r", "stack: {name: cambricon, version: 4.4.3}")
    said = project.run("build", "r", status=1).stderr
    assert "Depends: libyaml-0-2" in said
    assert "add it to the recipe under `apt:`" in said
    project.recipe("r", "stack: {name: cambricon, version: 4.4.3}\napt: [libyaml-0-2]")
    tag = project.image("build", "r")["tag"]
    assert checks(project.image("audit", tag, "--static"))["compatibility"]["detail"].startswith("cambricon 4.4.3")


@heavy
def test_cambricon_torch(project, server, debian_as):
    debian_as("ubuntu:22.04")
    vendors.neuware_packages(project / "vendor")
    for torch in ("2.6.0", "2.7.1", "2.8.0"):  # the table must pick the pair, among what a vendor's folder holds
        vendors.torch_wheel(server.folder / "pytorch-cpu/torch", f"{torch}+cpu", "cp310")
        wheel(
            project / "vendor", "torch-mlu", f"1.29.2+torch{torch}", requires=["torch"], tag="cp310-cp310-linux_x86_64"
        )
    tag = project.image("build", "cambricon-torch")["tag"]
    printed = project.engine.run(
        tag, "python", "-c", "import torch, torch_mlu; print(torch.__version__, torch_mlu.__version__)"
    )
    assert printed == "2.7.1+cpu 1.29.2+torch2.7.1\n"


@heavy
def test_cambricon_mlu270_runs_inference_on_python_3_6(project):
    """The stand-in for the vendor's image holds the real torch 1.3.0, where the vendor's has it."""
    venv = "/torch/venv3/pytorch"
    project.recipe(
        "old",
        f"python: 3.6\npip: [torch==1.3.0]\nrun: [python -m venv --system-site-packages --without-pip {venv}]",
        start="",
    )
    base = "yellow.hub.cambricon.com/pytorch/pytorch:0.15.602-ubuntu18.04"
    project.engine("tag", project.image("build", "old")["tag"], base)
    project.run("build", "cambricon-mlu270")
    project.engine("rmi", base)
    found = checks(project.image("smoke", status=1))  # it fails, since the stand-in holds no Neuware
    assert found["train-cpu"]["detail"].startswith("torch 1.3.0 ran inference on the CPU")
