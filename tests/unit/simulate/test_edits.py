"""Which edits a job can be given, and which need a build."""

import hashlib

import pytest

from envbuild.plan.locked import SnapshotFile
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from envbuild.simulate.edits import LocalProject
from envbuild.simulate.installed import Installed, Place, import_units

SITE = "/opt/python/lib/python3.11/site-packages"
SOURCE = (
    "src/mine/__init__.py src/mine/hot.py src/mine/op.cu src/mine/api.proto src/solo.py bin/tool share/table deps.in"
)


def file(path, content="built"):
    return SnapshotFile(path=path, mode=0o644, sha256=hashlib.sha256(content.encode()).hexdigest())


def edited(project, edit, is_compiled=True):
    """A project that was installed without `-e`, after that edit. `!NAME` deletes."""
    for name in SOURCE.split():
        project.write(name, name)
    project.write("setup.py", "from setuptools import setup; setup(name='mine', install_requires=read('deps.in'))")
    recipe = project.write("recipes/r.yaml", "pip: [..]")
    (before,) = BuildUnit(Workspace(project.folder), recipe).snapshots.values()
    (project / edit[1:]).unlink() if edit.startswith("!") else project.write(edit, "edited = 1")
    unit = BuildUnit(Workspace(project.folder), recipe)
    local = LocalProject(unit, None, *unit.plan.folders, before)
    built = (file("src/mine/hot.cpython-311.so"), file("src/mine/api_pb2.py")) if is_compiled else ()
    places = (
        Place(inside="/opt/src/mine", source=""),
        Place(inside=f"{SITE}/mine", source="src/mine", built=built),
        Place(inside=f"{SITE}/solo.py", source="src/solo.py"),
    )
    elsewhere = file(f"{SITE}/../../../bin/tool"), file(f"{SITE}/../../../share/renamed", "share/table")
    elsewhere += (file(f"{SITE}/rewritten.py"),)
    vars(local)["installed"] = Installed(places=places, elsewhere=elsewhere, is_compiled=is_compiled)
    return local


@pytest.mark.parametrize(
    "edit", ["src/mine/op.cu", "src/mine/hot.py", "src/mine/api.proto", "bin/tool", "share/table", "!src/solo.py"]
)
def test_what_the_build_has_made_something_of_needs_a_build(project, edit):
    assert edited(project, edit).needing_build(read_only_root=False) == [edit.lstrip("!")]


@pytest.mark.parametrize("edit", ["setup.py", "deps.in", "requirements/gpu.txt"])
def test_what_declares_the_project_needs_a_build(project, edit):
    assert edited(project, edit).changed_declarations == [edit]


@pytest.mark.parametrize(
    ("edit", "place", "is_whole"),
    [
        ("src/mine/op.cu", "mine", False),  # nothing was compiled, so it is for a compiler at run time
        ("src/solo.py", "solo.py", False),
        ("src/added/a.py", "added", False),
        ("!src/mine/hot.py", "mine", True),
    ],
)
def test_other_edits_go_wherever_the_image_holds_that_source(project, edit, place, is_whole):
    local = edited(project, edit, is_compiled=False)
    assert local.needing_build(read_only_root=False) == local.changed_declarations == []
    found = [(each.inside, each.is_whole) for each in local.replacements(read_only_root=False)]
    assert found == [("/opt/src/mine", is_whole), (f"{SITE}/{place}", is_whole)]


def test_a_module_that_the_build_rewrites_needs_a_build(project):
    assert edited(project, "src/rewritten.py").needing_build(read_only_root=False) == ["src/rewritten.py"]


def test_a_namespace_is_no_projects_own():
    names = ["a.py", "mine/x.py", "mine/sub/y.py", "google/mine/z.py"]
    assert import_units(names) == {"a.py", "mine", "google/mine"}
