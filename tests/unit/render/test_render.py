"""Renderings: pure, committed, and never written over someone's edit."""

import re

import pytest
from msgspec.structs import replace

from envbuild.lock.model import read_lock
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from envbuild.render.dockerfile import dockerfile
from support.project import REPOSITORY, Project


def test_committed_renderings_are_fresh():
    assert not any(image["changed"] for image in Project(REPOSITORY).json("render", "--all", "--check")["images"])


def test_rendering_needs_no_network_engine_or_store(project):
    project.run(
        "render",
        "ascend-tf115",
        "cuda-torch",
        env={"PATH": "", "ENVBUILD_CACHE": "/proc/none", "ENVBUILD_ONLY_SOURCES": "none"},
    )
    for name in ("ascend-tf115/Dockerfile", "ascend-tf115/Dockerfile.amd64", "cuda-torch/Dockerfile"):
        assert (project / "images" / name).read_text() == (REPOSITORY / "images" / name).read_text()
    assert "protobuf==3.20.3" in (project / "images/ascend-tf115/Dockerfile.amd64").read_text()


def test_renderings_keep_to_syntax_1_2_and_locks_hold_no_address():
    for path in REPOSITORY.glob("images/*/Dockerfile*"):
        assert not re.search(r"# syntax=|<<|RUN --network", path.read_text()), path
    for path in REPOSITORY.glob("recipes/*.lock"):
        assert "://" not in path.read_text(), path


def test_check_fails_on_a_stale_rendering_and_writes_nothing(project):
    project.recipe("r")
    project.run("render", "r")
    before = (project / "images/r/Dockerfile").read_text()
    project.recipe("r", "env: {A: b}")
    assert "STALE" in project.run("render", "--all", "--check", status=1).stdout
    assert (project / "images/r/Dockerfile").read_text() == before


@pytest.mark.parametrize("command", ["render", "build"])
def test_an_edited_dockerfile_stops_the_work(project, command):
    project.recipe("r")
    project.run("render", "r")
    path = project / "images/r/Dockerfile"
    path.write_text(edited := path.read_text() + "RUN echo mine\n")
    assert "was edited by hand" in project.run(command, "r", status=2).stderr
    assert path.read_text() == edited
    project.run("render", "r", "--force")
    assert "mine" not in path.read_text()


def test_crlf_from_git_is_no_edit(project):
    project.recipe("r")
    project.run("render", "r")
    path = project / "images/r/Dockerfile"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    project.recipe("r", "env: {A: b}")
    assert project.image("render", "r")["changed"]


def test_all_goes_on_past_a_failure(project):
    project.recipe("a", "pyton: 3")
    project.recipe("b")
    result = project.run("render", "--all", status=2)
    assert re.search(r"images/b/Dockerfile +written.*\na +FAILED", result.stdout)


def test_a_long_list_shows_what_was_asked_for_and_counts_the_rest(project):
    project.run("render", "ascend-torch")
    text = (project / "images/ascend-torch/Dockerfile").read_text()
    for asked in ("cmake=", "python=3.11.", "protobuf==", "torch==", "torch-npu=="):
        assert asked in text
    assert not re.search("libasan|ncurses|markupsafe", text)
    assert set(re.findall(r"\d+ \w+: see `(\w+)` in the lock", text)) == {"base", "apt", "conda", "pip"}


@pytest.mark.parametrize("field", ["version", "file", "sha256"])
@pytest.mark.parametrize("section, name", [("base", "sed"), ("apt", "libasan8"), ("conda", "tk"), ("pip", "idna")])
def test_a_pin_that_is_not_shown_still_changes_the_text(project, section, name, field):
    workspace = Workspace(project.folder)
    unit = BuildUnit(workspace, workspace.find("ascend-torch"), "arm64")
    sections = read_lock(REPOSITORY / "recipes/ascend-torch.lock").platforms["arm64"]
    before = dockerfile(unit.plan, sections)
    assert f" {name}=" not in before
    entries = [
        replace(entry, **{field: "9" + getattr(entry, field)}) if entry.name == name else entry
        for entry in sections[section].entries
    ]
    assert dockerfile(unit.plan, {**sections, section: replace(sections[section], entries=tuple(entries))}) != before
