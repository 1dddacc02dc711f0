"""Which OS packages a lock's Python packages call for, and which of two builds is kept."""

import pytest

from envbuild.lock.conflicts import conflict_warnings
from envbuild.lock.needs import needed_files
from envbuild.lock.rivals import choose_builds, without_rivals
from envbuild.lock.uv import ResolvedPackage
from envbuild.plan.assemble import Planner, read_recipe
from envbuild.plan.pins import Choices, Entry, Section
from envbuild.project.workspace import Workspace
from support.plans import plan_of

PLAIN, HEADLESS, CONTRIB = "opencv-python", "opencv-python-headless", "opencv-contrib-python"


def section(*names, version="5", **more):
    entries = (Entry(name=name, version=version, source="pypi", sha256="0" * 64, **more) for name in names)
    return Section(inputs="", entries=tuple(entries))


def pin(name, *users):
    return ResolvedPackage(name, "5", "", users, [], False, False)


@pytest.mark.parametrize(
    ("recipe", "locked", "conda", "files"),
    [
        ("pip: [top]", PLAIN, "", {"libGL.so.1", "libgthread-2.0.so.0"}),
        ("pip: [top]", HEADLESS, "", set()),
        ("pip: [top]", "pytesseract", "", {"tesseract"}),
        ("pip: [top]", "pytesseract", "tesseract", set()),
        ("pip: [top]", "openai-whisper", "", set()),
        ("pip: [openai-whisper]", "openai-whisper", "", {"ffmpeg"}),
        ("pip: [pydub]", "pydub", "", set()),
        ("pip: [pyspark]", "pyspark", "", {"java"}),
        ("pip: [pyspark]", "pyspark", "openjdk", set()),
        ("pip: [pyspark]\napt: [openjdk-11-jre]", "pyspark", "", set()),
    ],
)
def test_what_is_needed(project, recipe, locked, conda, files):
    sections = {"pip": section(locked), "conda": section(*conda.split())}
    assert needed_files(plan_of(project, recipe), sections).keys() == files


@pytest.mark.parametrize(
    ("recipe", "apt"),
    [
        ("pip: [top]", ("libgl1",)),
        ("apt: [libgl1=1.6.0-1]", ("libgl1=1.6.0-1",)),
        ("apt: [libgl1: null]", ()),
        ("only: {amd64: {apt: [libgl1: null]}}", ()),
        ("extends: _declines", ()),
        ("extends: _declines\napt: [libgl1]", ("libgl1",)),
    ],
)
def test_the_recipe_has_the_last_word(project, recipe, apt):
    project.write("recipes/_declines.yaml", "apt: [libgl1: null]")
    file = read_recipe(project.write("recipes/r.yaml", recipe), project.folder)
    assert Planner(file, project.folder).plan(Choices(os_files=("libGL.so.1",))).apt == apt


@pytest.mark.parametrize(
    ("named", "in_file", "indirect", "present", "left_out"),
    [
        ([], [], [PLAIN, HEADLESS], [], {PLAIN: HEADLESS}),
        ([], [], [CONTRIB, HEADLESS], [], {HEADLESS: CONTRIB}),
        ([PLAIN], [], [CONTRIB, HEADLESS], [], {CONTRIB: PLAIN, HEADLESS: PLAIN}),
        ([PLAIN, HEADLESS], [], [], [], {PLAIN: HEADLESS}),
        ([], [PLAIN], [HEADLESS], [], {HEADLESS: PLAIN}),
        ([], [PLAIN], [CONTRIB], [], {PLAIN: CONTRIB}),
        ([], [], [HEADLESS], [PLAIN], {HEADLESS: PLAIN}),
        ([HEADLESS], [], [], [PLAIN], {}),
        ([], ["onnxruntime-gpu"], [], ["onnxruntime"], {}),
        ([], [], ["onnxruntime", "onnxruntime-gpu"], [], {"onnxruntime": "onnxruntime-gpu"}),
        ([], [], ["jwt", "pyjwt"], [], {}),
    ],
)
def test_which_build_is_kept(project, named, in_file, indirect, present, left_out):
    project.write("recipes/more.txt", "\n".join(["top", *in_file]))
    plan = plan_of(project, f"pip: {['-r more.txt', *named]}")
    pins = [*(pin(name, "-r user.in") for name in (*named, *in_file)), *(pin(name, "top") for name in indirect)]
    assert choose_builds(plan, pins, present) == left_out


def test_what_only_the_other_build_needs_goes_with_it():
    pins = [pin("xgboost", "top"), pin("xgboost-cpu", "-r user.in"), pin("numpy", "xgboost", "xgboost-cpu")]
    pins.append(pin("nccl", "-c constraints.txt", "xgboost"))
    rest = {each.name: each.needed_by for each in without_rivals(pins, {"xgboost": "xgboost-cpu"})}
    assert rest.keys() == {"xgboost-cpu", "numpy"} and "top" in rest["xgboost-cpu"]


@pytest.mark.parametrize(("name", "count"), [("packaging", 0), ("six", 1)])
def test_what_comes_with_python_may_be_replaced(project, name, count):
    sections = {"pip": section(name), "conda": section(name, version="6", provides={name: "6"})}
    assert len(list(conflict_warnings(sections, Workspace(project.folder).store))) == count
