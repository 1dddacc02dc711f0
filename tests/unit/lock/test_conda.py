"""Lines of `conda:`, with the real rattler on a channel in a folder."""

import json

import pytest

from envbuild.errors import Position
from envbuild.lock import conda
from envbuild.plan.user_pins import conda_pins
from envbuild.project.workspace import Workspace
from support.plans import plan_of, refusal

# Each build, with what it depends on.
BUILDS = {
    "python-3.8.5-0": [],
    "python-3.11.2-0": [],
    "tool-13.1-mkl_0": [],
    "old-1.0-py38": ["python >=3.8,<3.9.0a0"],
    "old-1.4-py311": ["python >=3.11,<3.12.0a0"],
    "jpeg-8-0": [],
    "jpeg-9-0": [],
    "pillow-11.0-0": ["python", "jpeg 8.*"],
    "pillow-12.0-0": ["python", "jpeg 9.*"],
    "gallery-3.0-0": [],
    "gallery-6.0-0": ["pillow >=12"],
    "viewer-2.0-0": ["jpeg 8.*"],
    "viewer-2.1-0": ["jpeg 9.*"],
}


@pytest.fixture
def solve(project, monkeypatch):
    """Return the pins for those lines, by name."""
    records = {}
    for stem, depends in BUILDS.items():
        fields = dict(zip(("name", "version", "build"), stem.split("-"), strict=True))
        records[f"{stem}.conda"] = fields | {"build_number": 0, "depends": depends, "sha256": "0" * 64}
    project.write("channel/linux-64/repodata.json", json.dumps({"packages.conda": records}))
    project.write("channel/noarch/repodata.json", "{}")
    monkeypatch.setenv("ENVBUILD_MIRROR", f"conda-forge={(project / 'channel').as_uri()}")

    def solve(*lines, python="3.11", keep=(), update=False):
        plan, fetcher = (
            plan_of(project, f"python: {python}\nconda: {json.dumps(lines)}", arch="amd64"),
            Workspace(project.folder).fetcher(),
        )
        found, _ = conda._solve(fetcher, [f"python {python}.*", *plan.conda], "amd64", "2.36", keep, update, plan)
        return {record.name.normalized: conda._entry_of(record) for record in found}

    return solve


@pytest.mark.parametrize(
    "line",
    [
        "tool=13.*",
        "tool >=13.*",
        "tool 13.1 mkl_0",
        "tool=13.1=mkl_0",
        "tool=*=mkl*",
        "conda-forge::tool",
        "conda-forge/linux-64::tool>=13, <14",
        "tool[version='>=13',build=mkl*]",
        "Tool=12|13.1",
    ],
)
def test_any_line_that_conda_takes_is_taken(solve, line):
    assert solve(line)["tool"].version == "13.1"


def test_a_bad_line_is_named_with_its_place(project):
    text = refusal(project, "conda:\n- tool>>1\n- pytorch::faiss=1.7\n")
    assert "r.yaml:2:3: `conda` cannot be 'tool>>1'" in text
    assert "r.yaml:3:3" in text and "write `faiss 1.7.*`" in text


def test_a_line_with_a_channel_takes_the_place_of_its_parents(project):
    project.write("recipes/parent.yaml", "conda: [tool=12]")
    assert plan_of(project, "extends: parent\nconda: ['conda-forge::tool=13']").conda == ("conda-forge::tool=13",)


def test_versions_count_as_pins_in_any_spelling(project):
    recipe = plan_of(project, "conda: ['conda-forge::a=1.2', 'b 1.2 py_0', 'c[version=\">=1,<2\"]', 'd=1|2']").recipe
    pins = conda_pins(recipe, Position(project.folder))
    assert [str(pin.requirement) for pin in pins] == ["a==1.2.*", "b==1.2", "c<2,>=1"]


def test_what_the_channel_lacks_leads_to_the_nearest(solve):
    with pytest.raises(conda.Unsolvable) as caught:
        solve("old=1.0", "tool=12", "absent")
    for words in ("write `python: 3.8`", "or write `old=1.4` at ", "write `tool=13.1` at ", "check the name at "):
        assert words in caught.value.fix
    with pytest.raises(conda.Unsolvable, match=r"write `python: 3\.8\.5`"):
        solve(python="3.8.1")


def test_a_pin_moves_only_when_it_is_forced_or_updated(solve):
    before = solve("pillow<12")
    after = solve("viewer", "pillow", keep=before.values())
    assert after.items() >= before.items() and after["viewer"].version == "2.0"
    assert solve("viewer=2.1", "pillow", keep=before.values())["pillow"].version == "12.0"
    others = [entry for entry in after.values() if entry.name != "viewer"]
    assert solve("viewer", "pillow", keep=others, update=True)["viewer"].version == "2.1"


def test_an_added_package_stays_in_its_major_version(solve):
    after = solve("gallery", keep=solve("pillow<12").values())
    assert (after["gallery"].version, after["pillow"].version) == ("6.0", "12.0")
