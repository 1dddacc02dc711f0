"""What `lock` chooses where a recipe is silent, and how old projects and source packages resolve."""

import json
import os

import pytest

from standins.packages import sdist, wheel


def versions(project, section="pip", platform="amd64"):
    return {name: entry["version"] for name, entry in project.lock("r", platform)[section].items()}


def test_as_of_limits_pypi_and_conda_forge(project):
    project.recipe("r", "as_of: 2023-03-01\npip: [requests]\nconda: [tqdm]")
    project.run("lock", "r")
    assert (versions(project)["requests"], versions(project)["urllib3"]) == ("2.28.2", "1.26.14")
    assert versions(project, "conda")["tqdm"] == "4.64.1"
    assert versions(project, "conda")["setuptools"] == "67.4.0"


@pytest.mark.heavy
def test_a_source_package_of_an_old_day_gets_tools_that_can_build_it(docker_project):
    project = docker_project
    project.recipe("r", "python: 3.6\nas_of: 2018-10-31\npip: [termcolor, setuptools==39.1.0]", start="")
    project.run("lock", "r")
    entries = json.loads((project / "recipes/r.lock").read_text())["platforms"]["amd64"]["pip"]["entries"]
    assert [each["version"][:3] for each in entries if each["name"] == "setuptools" and "builds" in each] == ["41."]


def test_conda_takes_the_version_that_a_pip_package_needs(project):
    project.recipe("r", "conda: [idna]\npip: [requests==2.25.1]")
    assert "comes from both" not in project.run("lock", "r").stderr
    assert versions(project, "conda")["idna"] == "2.10"
    assert "idna" not in versions(project)


def dated(path, day):
    """List a file on its project's page, with the day of its upload."""
    with (path.parent / "index.html").open("a") as page:
        page.write(f'<a href="{path.name}" data-upload-time="{day}T12:00:00Z">{path.name}</a>')


def test_with_as_of_an_index_with_no_dates_gives_only_exact_versions(project, index):
    index("one", "2.0", requires=["two", "near"])
    index("two", "3.0")
    wheel(project / "recipes/wheels", "near", "1.0")
    project.env["ENVBUILD_ONLY_SOURCES"] = "conda-forge,index-1"
    project.recipe("r", "as_of: 2023-03-01\npip: [--find-links wheels, one==2.0]")
    said = project.run("lock", "r", status=3).stderr
    assert "were out by 2023-03-01: two 3.0\n" in said and "ENVBUILD_MIRROR=pypi=URL" in said
    project.recipe("r", "as_of: 2023-03-01\npip: [--find-links wheels, one==2.0, two==3.0]")
    project.run("lock", "r")
    assert versions(project) == {"one": "2.0", "two": "3.0", "near": "1.0"}


def test_as_of_holds_on_an_index_that_dates_only_some_projects_and_on_a_page_of_links(project, index, server):
    for version, day in (("1.0", "2020-01-01"), ("2.0", "2024-01-01")):
        dated(index("one", version), day)
    dated(index("private", "1.0"), "2020-01-01")
    dated(wheel(server.folder / "own/pip", "pip", "1.0"), "2020-01-01")
    wheel(server.folder / "own/private", "private", "1.0")
    project.env["ENVBUILD_ONLY_SOURCES"] = "conda-forge,index-1"
    project.recipe("r", f"as_of: 2023-03-01\nindexes: ['{server.url}/own']\npip: [one, private==1.0]")
    project.run("lock", "r")
    assert versions(project) == {"one": "1.0", "private": "1.0"}
    assert project.lock("r")["pip"]["private"]["source"] == "index-1"

    project.recipe("r", f"as_of: 2023-03-01\npip: [--find-links {server.url}/one, one>1]")
    assert "were out by 2023-03-01: one 2.0" in project.run("lock", "r", status=3).stderr


def test_as_of_needs_no_dates_for_what_the_tables_take_from_a_vendors_index(project, server):
    wheel(server.folder / "torch", "torch", "1.12.1+cu113", requires=["six==0.1"])
    wheel(server.folder / "torchvision", "torchvision", "0.13.1+cu113", requires=["torch==1.12.1+cu113"])
    wheel(server.folder / "six", "six", "0.1")
    project.env["ENVBUILD_MIRROR"] = f"pytorch-cu113={server.url}"
    start = "python: 3.10\nstack: {name: cuda, version: 11.3}\nframework: {name: torch, version: 1.12.1}\n"
    project.recipe("r", "as_of: 2022-10-01\npip: [torchvision]", start=start)
    project.run("lock", "r")
    assert versions(project)["torchvision"] == "0.13.1+cu113" and versions(project)["six"] == "0.1"


def test_python_defaults_to_one_that_has_the_wheels(project):
    project.recipe("r", "pip: [numpy==1.19.5]", start="")
    assert "Chose Python 3.9" in project.run("lock", "r").stderr
    assert versions(project, "conda")["python"].startswith("3.9.")
    assert "Chose" not in project.run("lock", "r").stderr

    project.recipe("r", "pip: [numpy==1.19.99]", start="")
    ran = project.run("lock", "r", status=2)
    said = ran.stderr
    assert "FAILED" in ran.stdout and "changed" not in ran.stdout
    assert "write `numpy==1.19.5` at recipes/r.yaml:1:" in said
    assert "`python:`" not in said
    assert "`framework:`" not in said


def test_a_cpu_recipe_takes_nvidias_wheels_only_when_asked(project, index):
    index("booster", "1.0", requires=["nvidia-nccl-cu12"])
    index("nvidia-nccl-cu12", "2.0")
    project.recipe("r", "pip: [booster]")
    assert "Left out nvidia-nccl-cu12" in project.run("lock", "r").stderr
    assert set(versions(project)) == {"booster"}
    project.recipe("r", "pip: [booster, nvidia-nccl-cu12]")
    project.run("lock", "r")
    assert set(versions(project)) == {"booster", "nvidia-nccl-cu12"}


SETUP = """
import sys
import pyflakes
from setuptools import Extension, setup
assert sys.version_info[:2] == (3, 7), sys.version
setup(name="picky", version="1.0", install_requires=["mccabe"], ext_modules=[Extension("picky", ["picky.c"])])
"""


def test_a_source_package_is_asked_with_the_images_python_and_gets_a_compiler(docker_project, server):
    project = docker_project
    sdist(server.folder / "picky", "picky", "1.0", {"setup.py": SETUP, "picky.c": ""})
    project.env["ENVBUILD_ONLY_SOURCES"] = os.environ["ENVBUILD_ONLY_SOURCES"] + ",own"
    start = f"extends: cpu-tf115\nframework: null\nindexes: [{{name: own, url: '{server.url}', packages: [picky]}}]\n"
    project.recipe("r", "pip: [picky]", start=start)
    said = project.run("lock", "r", status=2).stderr
    assert "No module named 'pyflakes'" in said
    assert "build_requires" in said
    project.recipe("r", "pip: [{name: picky, build_requires: [pyflakes]}]", start=start)
    project.run("lock", "r")
    assert set(versions(project)) == {"picky", "mccabe"}
    assert "gcc" in versions(project, "apt")


def test_a_source_build_may_require_other_packages_than_the_wheel(project, index, server):
    index("engine", "1.0", requires=["absent"])
    index("plain", "1.0")
    sdist(server.folder / "engine", "engine", "1.0", {"setup.py": "", "requirements/common.txt": "plain  # why\n"})
    project.recipe("r", "pip: [{name: engine==1.0, requires_from: requirements/commons.txt}]")
    assert "requirements/common.txt" in project.run("lock", "r", status=2).stderr
    project.recipe("r", "pip: [{name: engine==1.0, requires_from: requirements/common.txt}]")
    index("setuptools", "80.0")
    index("wheel", "1.0")
    project.run("lock", "r")
    assert set(versions(project)) == {"engine", "plain"}


def test_a_source_package_that_fails_is_named_before_the_default_that_it_kept_from_being_tried(docker_project, server):
    project = docker_project
    sdist(server.folder / "online", "online", "1.0", {"setup.py": "raise SystemExit('no download')"})
    project.env["ENVBUILD_ONLY_SOURCES"] = os.environ["ENVBUILD_ONLY_SOURCES"] + ",own"
    index = f"indexes: [{{name: own, url: '{server.url}', packages: [online]}}]\n"
    project.recipe("r", "python: 3.11\nframework: mindspore\npip: [online]", start=index)
    assert "Failed to build `online==1.0`" in project.run("lock", "r", status=2).stderr


@pytest.mark.heavy
def test_a_framework_that_comes_indirectly_takes_no_nvidia_wheels(project):
    project.recipe("r", "pip: [timm]", start="")
    project.run("lock", "r")
    assert not [name for name in versions(project) if name.startswith(("nvidia", "torch"))]
    assert {"pytorch", "torchvision"} <= versions(project, "conda").keys()


@pytest.mark.heavy
def test_without_pytorchs_index_a_cuda_11_build_comes_from_conda_forge(project):
    recipe = "stack: {name: cuda, version: '11.3'}\nframework: {name: torch, version: 1.11.0}\npip: [torchvision]"
    project.recipe("r", recipe, start="")
    assert "from conda-forge" in project.run("lock", "r").stderr
    pinned = project.lock("r")["conda"]
    assert all("cuda112" in pinned[name]["file"] for name in ("pytorch", "torchvision"))
    assert pinned["cudatoolkit"]["version"].startswith("11.3.")


@pytest.mark.heavy
def test_an_exact_pin_accepts_conda_forges_build_number_and_an_untried_source_is_named(project):
    wheel(project / "recipes", "strict", "1.0", requires=["torch==2.1.2"])
    wheel(project / "recipes", "stricter", "1.0", requires=["torchvision==0.16.2"])
    start = "python: 3.11\nframework: {name: torch, version: 2.1.2}\n"
    project.recipe("r", "pip: [strict-1.0-py3-none-any.whl]", start=start)
    project.run("lock", "r")
    assert project.lock("r")["conda"]["pytorch"]["provides"]["torch"].startswith("2.1.2.post")
    assert "torch" not in versions(project)
    project.recipe("r", "pip: [stricter-1.0-py3-none-any.whl]", start=start)
    assert "ENVBUILD_MIRROR=pytorch-cpu=URL" in project.run("lock", "r", status=2).stderr


@pytest.mark.heavy
def test_where_no_source_has_the_release_of_that_day_the_next_is_taken(project):
    project.recipe("r", "framework: torch\nas_of: 2018-05-25", start="")
    assert "and torch 1.0" in project.run("lock", "r").stderr
    assert versions(project)["torch"] == "1.0.0"
    project.run("render", "r")
    project.recipe("asked", "framework: {name: torch, version: 0.4}\nas_of: 2018-05-25", start="")
    assert "torch 1.0" not in project.run("lock", "asked", status=3).stderr
