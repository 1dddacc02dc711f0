"""One project with a CUDA uv.lock, made from PyPI, is locked for three vendors. AMD's torch is a stand-in."""

import subprocess
import sys

import pytest
from uv import find_uv_bin

from standins.packages import wheel

PYPROJECT = """
[project]
name = "app"
version = "1"
requires-python = "==3.11.*"
dependencies = ["torch==2.9.1", "torchvision", "timm==1.0.15", "einops==0.7.0"]
"""
RECIPES = {
    "nvidia": "project: ..\n",
    "huawei": "project: ..\nstack: ascend\ntarget: modelarts\n",
    "amd": "project: ..\nstack: rocm\n",
}


@pytest.mark.heavy
def test_three_short_recipes_keep_all_but_the_accelerators_part(docker_project, server):
    project = docker_project
    project.write("pyproject.toml", PYPROJECT)
    subprocess.run([find_uv_bin(), "lock", "--quiet", "--python", sys.executable], cwd=project, check=True)
    for name, text in RECIPES.items():
        project.write(f"recipes/{name}.yaml", text)
    wheel(server.folder / "torch", "torch", "2.9.1+rocm6.4", requires=["sympy", "pytorch-triton-rocm==3.5.1"])
    wheel(server.folder / "torchvision", "torchvision", "0.24.1+rocm6.4", requires=["torch==2.9.1+rocm6.4", "pillow"])
    wheel(server.folder / "pytorch-triton-rocm", "pytorch-triton-rocm", "3.5.1")
    project.env["ENVBUILD_MIRROR"] = f"pytorch-rocm6.4={server.url}"

    def differences(*arguments):
        (locked,) = project.json("lock", *arguments)["locks"]
        assert (locked["versions"]["timm"], locked["versions"]["einops"]) == ("1.0.15", "0.7.0")
        assert locked["project"]["same"] > 20
        return {row["name"]: row for row in locked["project"]["differences"]}

    def moved(rows):
        return {name: row["taken"] for name, row in rows.items() if row["locked"] and row["taken"]}

    assert not differences("nvidia")
    amd = differences("amd")
    assert moved(amd) == {"torch": "2.9.1+rocm6.4", "torchvision": "0.24.1+rocm6.4"}
    assert not amd["triton"]["taken"] and not amd["nvidia-cudnn-cu12"]["taken"]
    assert {row["reason"] for row in amd.values()} == {"the image has torch 2.9.1, built for rocm 6.4 on amd64"}
    huawei = differences("huawei")
    assert moved(huawei) == {"torch": "2.9.0", "torchvision": "0.24.0"} and huawei["torch-npu"]["taken"]
    assert "both conda" not in project.run("lock", "huawei", "--cpu-twin").stderr
    twin = differences("huawei", "--cpu-twin")
    assert moved(twin).keys() <= {"torch", "torchvision"} and "torch-npu" not in twin

    matrix = project.json("list", "--matrix", env={"ENVBUILD_ACCEPT_LICENSE": "ascend"})
    assert sorted(row["recipe"] for row in matrix["include"]) == sorted(RECIPES)
