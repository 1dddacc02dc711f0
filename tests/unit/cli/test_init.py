"""`init --from`: each kind of file that a project keeps its needs in."""

import re

import pytest
import yaml

from envbuild import api
from envbuild.project.unit import BuildUnit
from support.sources import repository


def started_from(project, name, content):
    project.write(name, content)
    return started(project, name)


def started(project, *sources):
    notes = project.json("init", "mine", *(f"--from={source}" for source in sources))["notes"]
    project.run("render", "mine")
    return yaml.safe_load((project / "recipes/mine.yaml").read_text()), "\n".join(notes)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("nope.txt", "there is no file nope.txt"),
        ("Dockerfile", "there is no recipe or file `Dockerfile`"),
        ("cpu-toch.yaml", "did you mean `cpu-torch`?"),
    ],
)
def test_init_from_what_is_not_there(project, source, words):
    assert words in project.run("init", "mine", "--from", source, status=2).stderr


def test_init_from_a_recipe_extends_it(project):
    project.run("init", "mine", "--from", "ascend-tf115")
    rows = [row for row in project.json("list")["include"] if row["recipe"] == "mine"]
    assert [(row["arch"], row["stack"]) for row in rows] == [("arm64", "ascend 7.0.RC1"), ("amd64", "ascend 7.0.RC1")]


def test_init_from_requirements_says_what_it_left_out(project):
    lines = "tensorflow-gpu==1.15.2\npandas<1.4  # why\n-e .\nsix @ file:///tmp/build/six/work\n-i https://me:hunter22@index.example/simple\n"
    recipe, notes = started_from(project, "requirements.txt", lines.encode("utf-16"))
    assert recipe["framework"] == {"name": "tensorflow", "version": "1.15.2"}
    assert recipe["pip"] == ["pandas<1.4", "six", "--index-url ${INDEX_URL_1}"]
    assert recipe["stack"] == "cuda"
    assert re.findall(r"requirements.txt:(\d):1: left out", notes) == ["3", "4", "5"]
    assert "hunter22" not in notes + (project / "recipes/mine.yaml").read_text()


def test_init_from_a_conda_environment(project):
    content = """
        name: ocr
        channels: [pytorch, conda-forge]
        dependencies:
          - python=3.10
          - pytorch=2.4.1=py3.10_cpu_0
          - _libgcc_mutex=0.1
          - scipy>=1.9
          - pip: [editdistance==0.8.1]
        variables: {PRICE: $5}
    """
    recipe, notes = started_from(project, "environment.yml", content)
    assert recipe == {
        "description": "mine",
        "stack": "cpu",
        "python": "3.10",
        "framework": {"name": "torch", "version": "2.4.1"},
        "conda": ["scipy>=1.9"],
        "pip": ["editdistance==0.8.1"],
        "env": {"PRICE": "$$5"},
    }
    for words in ("the channel `pytorch`", "the build `py3.10_cpu_0`", "_libgcc_mutex"):
        assert words in notes


def test_a_recipe_and_requirements_combine(project):
    project.write("requirements.txt", "torch==1.8.1\ntorchvision==0.9.1\nlmdb\n")
    recipe, notes = started(project, "ascend-torch", "requirements.txt")
    assert recipe == {"description": "mine", "extends": "ascend-torch", "pip": ["torchvision", "lmdb"]}
    assert "left out the project's torch 1.8.1" in notes
    assert "left out the version of `torchvision==0.9.1`" in notes


@pytest.mark.parametrize(
    ("name", "content", "stack", "framework"),
    [
        ("requirements.txt", "torch-npu==2.7.1", "ascend", "torch"),
        ("requirements.txt", "torch==2.1.2+cu118", "cuda", "torch"),
        ("requirements.txt", "tensorflow-gpu==1.12.0", "cuda", "tensorflow"),
        ("requirements.txt", "timm", "cpu", "torch"),
        ("environment.yml", "dependencies: [pytorch, pytorch-cuda=11.7]", "cuda", "torch"),
        ("environment.yml", "dependencies: [pytorch=1.2.0, cudatoolkit=10.0]", "cuda", "torch"),
    ],
)
def test_the_stack_and_the_framework_are_seen(project, name, content, stack, framework):
    recipe, _ = started_from(project, name, content)
    assert (in_words(recipe).split(", ")[1].split()[0], recipe["framework"]["name"]) == (stack, framework)


def test_a_setup_py_gives_its_dependencies_and_its_python(project):
    content = """
        setup(
            python_requires="<3.11",
            install_requires=["torch>=2", "lmdb; sys_platform == 'linux'"],
            extras_require={"dev": ["ruff"]},
        )
    """
    recipe, notes = started_from(project, "setup.py", content)
    assert recipe["pip"] == ["torch>=2", "lmdb; sys_platform == 'linux'"]
    assert recipe["python"] == "3.10"
    assert "optional groups dev" in notes


def test_an_explicit_list_keeps_what_wheels_can_give(project):
    files = "python-3.6.5-hc3d631a_2 pytorch-0.4.1-py36_cuda9.0.176_1 mkl-2018.0.2-1 zlib-1.2.11-ha838bed_2"
    files += " tqdm-4.23.0-py36_0 h5py-2.7.1-py36h3585f63_0 libpng-1.6.34-hb9fc6fc_0"
    lines = [f"https://channel.example/linux-64/{name}.tar.bz2" for name in files.split()]
    recipe, notes = started_from(project, "packages.txt", "\n".join(["# platform: linux-64", "@EXPLICIT", *lines]))
    assert (recipe["python"], recipe["framework"]["version"], recipe["stack"]["name"]) == ("3.6", "0.4.1", "cuda")
    assert recipe["pip"] == ["tqdm==4.23.0", "h5py==2.7.1"]
    assert "libpng" in notes
    assert "channel.example" not in str(recipe)


def test_a_dockerfile_gives_its_last_stage(project):
    project.write("needs.txt", "lmdb\n")
    content = """
        ARG TORCH=2.4.1
        FROM golang:1 AS tool
        RUN apt-get install -y unrelated
        FROM pytorch/pytorch:${TORCH}-cuda12.1-cudnn9-runtime
        ENV MODE="a b" HF_TOKEN=hunter22hunter22
        WORKDIR /app
        COPY needs.txt .
        RUN apt-get update && apt-get install -y --no-install-recommends \\
            git ffmpeg && rm -rf /var/lib/apt/lists/*
        RUN pip install --no-cache-dir -r needs.txt "tqdm>=4" && ./prepare.sh
        CMD ["python", "train.py"]
    """
    recipe, notes = started_from(project, "Dockerfile", content)
    assert recipe == {
        "description": "mine",
        "base": {"image": "pytorch/pytorch:2.4.1-cuda12.1-cudnn9-runtime"},
        "stack": {"name": "cuda", "version": "12.1", "from": "base"},
        "python": "base",
        "framework": {"name": "torch", "version": "2.4.1", "from": "base"},
        "apt": ["git", "ffmpeg"],
        "pip": ["-r ../needs.txt", "tqdm>=4"],
        "env": {"MODE": "a b"},
        "files": [{"from": "../needs.txt", "to": "/app/"}],
        "workdir": "/app",
        "cmd": ["python", "train.py"],
    }
    assert "Dockerfile:11:1: left out `./prepare.sh`" in notes
    assert "HF_TOKEN" in notes
    assert "hunter22" not in notes


def from_dockerfile(project, content, *others):
    """In this process, for speed."""
    project.write("Dockerfile", content)
    notes = api.init(api.Workspace(project.folder), "mine", [*others, "Dockerfile"]).notes
    return yaml.safe_load((project / "recipes/mine.yaml").read_text()), "\n".join(notes)


def in_words(recipe):
    values = (recipe.get(key, "-") for key in ("arch", "stack", "python", "framework"))
    return ", ".join(" ".join(value.values()) if isinstance(value, dict) else "".join(value) for value in values)


# Names from public projects, on a host that does not exist.
@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (
            "atelier/pytorch_2_1_ascend:pytorch_2.1.0-cann_8.0.rc1-py_3.9-hce_2.0.2312-aarch64-snt9b-20240516142953",
            "arm64, ascend 8.0.rc1 910b base, base, torch 2.1.0 base",
        ),
        (
            "atelier/pytorch_cuda:pytorch_2.7.1-cuda_12.8-py_3.12-ubuntu_22.04-x86_64-20260417112518-aabfd52",
            "amd64, cuda 12.8 base, base, torch 2.7.1 base",
        ),
        ("ascendhub/mindie:2.0.RC2-800I-A2-py311-openeuler24.03-lts", "-, ascend 910b base, base, torch base"),
        ("ascend/cann:8.2.rc1-a3-ubuntu22.04-py3.11", "-, ascend 8.2.rc1 a3 base, base, torch"),
        ("rocm/pytorch:rocm6.2.3_ubuntu22.04_py3.10_pytorch_release_2.3.0", "-, rocm 6.2 base, base, torch 2.3.0 base"),
        ("nvidia/pytorch:24.01-py3", "-, cuda base, base, torch base"),
        ("nvidia/cuda:12.1.0-runtime-ubuntu22.04", "-, cuda 12.1 base, -, torch"),
        ("dcu/admin/base/pytorch:2.4.1-ubuntu22.04-dtk25.04-py3.10", "-, dtk 25.04 base, base, torch 2.4.1 base"),
        ("dcu/admin/base/dtk:22.10.1-centos7.6-py39", "-, dtk 22.10.1 base, base, torch"),
        ("pytorch:v25.01-torch2.5.0-torchmlu1.24.1-ubuntu22.04-py310", "-, cambricon base, base, torch 2.5.0 base"),
        ("team/scanner:1", "-, -, base, torch base"),
        ("centos:7", "-, cpu, -, torch"),
    ],
)
def test_a_vendors_base_is_kept_and_a_guess_is_called_one(project, image, expected):
    recipe, notes = from_dockerfile(project, f"FROM registry.invalid/{image}\nRUN pip install timm\n")
    assert (recipe["base"], in_words(recipe)) == ({"image": f"registry.invalid/{image}"}, expected)
    assert "Dockerfile:1:1: it is a guess" in notes


def test_a_version_that_is_not_known_is_not_expected_of_the_base(project):
    from_dockerfile(project, "FROM registry.invalid/nvidia/pytorch:24.01-py3")
    expect = BuildUnit(api.Workspace(project.folder), project / "recipes/mine.yaml").plan.expect
    assert (expect.stack, expect.stack_version, expect.framework, expect.framework_version) == ("cuda", "", "torch", "")


def test_args_choose_the_stage_and_its_base(project):
    content = """
        ARG MIRROR="" CANN=8.2.rc1
        ARG KIND=npu
        FROM python:3.9 AS base-cpu
        FROM --platform=linux/arm64 ${MIRROR}team/pytorch:2.1.0-cann${CANN} AS base-npu
        RUN yum install -y git && yum clean all
        FROM base-${KIND}
        USER ma-user
        RUN /opt/envs/torch/bin/pip install torch==2.5.1 torch-npu lmdb
    """
    recipe, notes = from_dockerfile(project, content)
    assert recipe["base"] == {"image": "team/pytorch:2.1.0-cann8.2.rc1"}
    assert in_words(recipe) == "arm64, ascend 8.2.rc1 base, /opt/envs/torch/bin/python3, torch 2.1.0 base"
    assert (recipe["dnf"], recipe["pip"], recipe["user"]) == (["git"], ["lmdb"], "ma-user")
    assert "left out the project's torch 2.5.1" in notes


@pytest.mark.parametrize(
    ("lines", "python"),
    [
        ("ENV PATH=/opt/conda/envs/a/bin:$PATH", {"path": "/opt/conda/envs/a/bin/python3"}),
        ("RUN python3 -m venv /opt/a && /opt/a/bin/pip install lmdb", "base"),
    ],
)
def test_only_an_environment_of_the_base_gives_its_python(project, lines, python):
    assert from_dockerfile(project, f"FROM team/pytorch:2.1.0\n{lines}\n")[0]["python"] == python


def test_what_the_dockerfile_installs_is_not_expected_of_the_base(project):
    content = "FROM team/tools:1\nRUN apt-get install -y python3.10 python3-pip\nRUN pip3 install torch==2.7.1\n"
    assert in_words(from_dockerfile(project, content)[0]) == "-, cpu, 3.10, torch 2.7.1"


def test_a_recipe_takes_the_place_of_another_vendors_base(project):
    content = "FROM pytorch/pytorch:2.4.1-cuda12.1-cudnn9-runtime\nRUN pip install lmdb\n"
    recipe, notes = from_dockerfile(project, content, "ascend-torch")
    assert recipe == {"description": "mine", "extends": "ascend-torch", "pip": ["lmdb"]}
    assert "left out the base pytorch/pytorch" in notes


def test_a_dockerfile_gives_its_ports_and_health_check(project):
    content = """
        FROM python:3.11
        RUN pip install flask
        EXPOSE 8000 9000-9010
        HEALTHCHECK --interval=30s --retries=2 CMD ["curl", "--fail", "localhost:8000/a b"]
        CMD flask run
    """
    recipe, notes = started_from(project, "Dockerfile", content)
    assert [str(port) for port in recipe["expose"]] == ["8000"]
    assert {key: str(value) for key, value in recipe["healthcheck"].items()} == {
        "test": "curl --fail 'localhost:8000/a b'",
        "interval": "30s",
        "retries": "2",
    }
    assert "EXPOSE 9000-9010" in notes


def test_a_folder_that_declares_nothing_gives_its_imports_and_its_day(project, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-05-04T12:00:00Z")
    files = {
        "train.py": "import os, cv2\nimport torch\nfrom lib import model\nprint 'old'\n",
        "lib/model.py": "import yaml\n",
    }
    recipe, notes = started(project, repository(project, "ocr", files))
    assert "remove it and run `envbuild lock NAME --update`" in notes
    assert (recipe["framework"], recipe["as_of"]) == ({"name": "torch"}, "2020-05-04")
    assert [name.lower().removesuffix("-headless") for name in recipe["pip"]] == ["opencv-python", "pyyaml"]


def test_an_old_project_on_a_new_recipe_gets_neither_its_day_nor_its_range(project, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-05-04T12:00:00Z")
    folder = repository(project, "ocr", {"requirements.txt": "torch>=1.2,<1.6\ntorchvision<0.7\nlmdb\n"})
    recipe, notes = started(project, "ascend-torch", folder)
    assert recipe == {"description": "mine", "extends": "ascend-torch", "pip": ["torchvision", "lmdb"]}
    assert "left out `as_of: 2020-05-04`" in notes
    assert "left out the project's torch<1.6,>=1.2" in notes


def test_a_recipe_with_a_mistake_is_written_and_its_errors_are_printed(project):
    project.write("environment.yml", "dependencies: [python=3.12, tensorflow=1.15]")
    done = project.run("init", "mine", "--from", "environment.yml", status=2)
    assert "Wrote recipes/mine.yaml" in done.stdout
    assert re.search(r"recipes/mine.yaml:\d+:\d+: tensorflow 1.15 has no build for Python 3.12", done.stderr)
    assert yaml.safe_load((project / "recipes/mine.yaml").read_text())["python"] == "3.12"
    errors = project.json("init", "other", "--from", "environment.yml", status=2)["errors"]
    assert [error["code"] for error in errors] == ["invalid-recipe"]


def test_a_package_installs_itself(project):
    project.write("setup.py", "setup(name='ocr', install_requires=['torch==2.7.1'])")
    recipe, _ = started(project, ".")
    assert (recipe["pip"], recipe["framework"]["version"]) == (["-e .."], "2.7.1")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("requirements.txt", "# nothing yet\n"),
        ("requirements.txt", "not a requirement at all\n"),
        ("environment.yml", "name: ocr\ndependencies: [\n"),
        ("pyproject.toml", "[tool.ruff]\nline-length = 100\n"),
        ("pyproject.toml", "[project\n"),
        ("Dockerfile", "FROM ubuntu:22.04\n"),
        ("Dockerfile", "ARG BASE\nFROM $BASE\nRUN pip install lmdb\n"),
        ("notes/a.txt", ""),
    ],
)
def test_no_empty_or_broken_recipe_is_written(project, name, content):
    project.write(name, content)
    source = name.partition("/")[0]
    assert source in project.run("init", "mine", "--from", source, status=2).stderr
    assert not (project / "recipes").exists()
