"""A script's pass holds only for the files that the script was given."""

import pytest

from envbuild.checks.context import own_inputs
from envbuild.fetch.store import Store
from envbuild.recipe.model import SmokeSpec


@pytest.fixture
def digest(project):
    for name in ("train.py", "config.json", "data/a.bin", "recipes/r.yaml"):
        project.write(name, "1")
    project.write("recipes/r.lock", '{"format": 1, "platforms": {}}')
    own = SmokeSpec(script=str(project / "train.py"), code=str(project.folder), data=str(project / "data"))
    return lambda: own_inputs(own, Store(project / "store"))["script"]


@pytest.mark.parametrize("name", ["config.json", "weights/model.pt", "Makefile", "data/a.bin", "data/b.bin"])
def test_any_file_of_the_code_and_the_datas_listing_count(project, digest, name):
    before = digest()
    project.write(name, "22")
    assert digest() != before


def test_data_behind_a_link_counts(project, digest, tmp_path):
    (tmp_path / "far").mkdir()
    for link, target in ((project / "data/deep/far", tmp_path / "far"), (tmp_path / "far/back", project / "data")):
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(target)
    before = digest()
    (tmp_path / "far/new.bin").write_text("1")
    assert digest() != before


def test_a_file_that_moves_to_another_folder_counts(project, digest):
    project.write("a/labels.txt", "")
    before = digest()
    (project / "a").rename(project / "b")
    assert digest() != before


def test_what_envbuild_itself_writes_and_the_recipe_do_not(project, digest):
    before = digest()
    for name in ("out/r/report.json", "out/r/report.xml", "out/r/report.md", ".envbuild/a", "store/results/a"):
        project.write(name, "new")
    project.write("recipes/r.yaml", "smoke: {waive: []}")
    assert digest() == before
