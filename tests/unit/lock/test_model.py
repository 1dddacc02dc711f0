"""Reading and writing locks."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envbuild.errors import InputError
from envbuild.lock.model import lock_text, read_lock
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from support.project import REPOSITORY


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text.replace('"format": 2', '"format": 3'), "from a later envbuild"),
        (lambda text: text.replace('"base"', '<<<<<<< ours\n"base"'), "merge markers"),
        (lambda text: text.replace('"file": "apt_', '"file": "../apt_'), "is damaged"),
    ],
)
def test_a_lock_that_cannot_be_read_is_left_alone(project, damage, said):
    project.recipe("r")
    text = damage((REPOSITORY / "recipes/cpu-torch.lock").read_text())
    path = project.write("recipes/r.lock", text.encode())
    assert said in project.run("lock", "r", status=2).stderr
    assert path.read_text() == text


def test_shipped_locks_read_and_write_back_whole():
    for path in REPOSITORY.glob("recipes/*.lock"):
        assert lock_text(read_lock(path)) == path.read_text(), path


def test_a_huge_file_is_not_read(project):
    with project.write("r.lock", "").open("wb") as stream:
        stream.truncate(500_000_000)
    with pytest.raises(InputError, match="larger than"):
        read_lock(project / "r.lock")


SHIPPED = (REPOSITORY / "recipes/cpu-torch.lock").read_bytes()
JUNK = st.binary(max_size=4) | st.sampled_from([b"[" * 5000, b"\\ud800", b"null", b'"', b"-1", b"1e999", b"\n<<<<<<<"])


@settings(max_examples=settings().max_examples // 3)
@given(st.integers(0, len(SHIPPED)), st.integers(0, 300), JUNK)
def test_any_damage_gives_a_dockerfile_or_a_message(fuzzed_project, place, lost, added):
    recipe = fuzzed_project.write("recipes/damaged.yaml", "extends: cpu-torch")
    fuzzed_project.write("recipes/damaged.lock", SHIPPED[:place] + added + SHIPPED[place + lost :])
    try:
        assert "FROM " in BuildUnit(Workspace(fuzzed_project.folder), recipe).text
    except InputError as error:
        assert "damaged.lock" in error.what


@pytest.mark.parametrize("section", ["base", "file:a"])
def test_a_section_that_must_hold_one_entry_and_is_empty_is_damage(project, section):
    project.write("r.lock", json.dumps({"format": 1, "platforms": {"amd64": {section: {"inputs": "", "entries": []}}}}))
    with pytest.raises(InputError, match="is damaged"):
        read_lock(project / "r.lock")
