"""`extends` with several parents, and recipes that are only extended."""

import json

import pytest
import yaml

from envbuild import api
from envbuild.errors import InputError
from envbuild.lock.resolve import Update
from envbuild.plan.pins import python_versions
from envbuild.project.locking import _context
from envbuild.project.unit import BuildUnit
from envbuild.recipe.load import MAX_EXTENDED
from support.plans import plan_of, refusal
from support.sources import commit

VENDORS = {"amd": "rocm-torch", "huawei": "ascend-torch", "nvidia": "cuda-torch"}


@pytest.fixture
def vendors(project):
    project.write("recipes/_common.yaml", "env: {SHARED: 1}")
    for name, parent in VENDORS.items():
        project.write(f"recipes/{name}.yaml", f"extends: [{parent}, _common]")
    return project


@pytest.mark.parametrize("parents", ["[left, right]", "[left, root, right, left]", "[root, ./left.yaml, right]"])
def test_a_later_parent_wins_and_a_shared_ancestor_counts_once(project, parents):
    project.write("recipes/tool", "")
    project.write("recipes/root.yaml", "{run: [root], files: [{from: tool, to: /t}], env: {A: root, B: root}}")
    project.write("recipes/left.yaml", "{extends: root, run: [left], env: {A: left, B: left}, pip: [six<2, lxml]}")
    project.write("recipes/right.yaml", "{extends: root, run: [right], env: {B: '${B}:right'}, pip: [six>=1]}")
    plan = plan_of(project, f"extends: {parents}\nrun: [own]")
    assert plan.recipe.run == ("root", "left", "right", "own")
    assert len(plan.copies) == 1
    assert plan.recipe.env == {"A": "left", "B": "left:right"}
    assert plan.recipe.pip == ("lxml", "six>=1")


@pytest.mark.parametrize(
    ("parents", "place", "words"),
    [
        ("[cpu-torch, loop]", "loop.yaml:1:22", "has a cycle: r.yaml -> loop.yaml -> r.yaml"),
        ("[cpu-torch, lop]", "r.yaml:1:22", "did you mean `loop`"),
        ("[cpu-torch, common]", "r.yaml:1:22", "did you mean `_common`"),
        ("[cpu-torch, [loop]]", "r.yaml:1:22", "a recipe or a list of recipes"),
        ("{name: loop}", "r.yaml:1:10", "a recipe or a list of recipes"),
    ],
)
def test_a_bad_parent_is_refused_at_its_place(project, parents, place, words):
    project.write("recipes/_common.yaml", "{}")
    project.write("recipes/loop.yaml", "extends: [cpu-torch, r]")
    said = refusal(project, f"extends: {parents}")
    assert place in said and words in said


def test_the_number_of_ancestors_is_limited(project):
    names = [project.write(f"recipes/p{number}.yaml", "run: [a]").stem for number in range(MAX_EXTENDED + 1)]
    assert len(plan_of(project, f"extends: {names[1:] * 2}").recipe.run) == MAX_EXTENDED
    assert "more than 64 recipes" in refusal(project, f"extends: {names}")


def test_the_digests_of_the_sources_cover_each_parent_and_its_place(project):
    def sources(parents):
        return json.dumps(plan_of(project, f"extends: {parents}").hashes.sources)

    project.write("recipes/_common.yaml", "pip: [six]")
    orders = ["cuda-torch", "[cpu-torch, cuda-torch]", "[cuda-torch, _common]", "[_common, cuda-torch]"]
    assert len(set(map(sources, orders))) == len(orders)
    assert sources("[cuda-torch]") == sources("cuda-torch")


def test_a_parent_for_other_software_gives_its_pins_last(project):
    workspace = api.Workspace(project.folder)
    old = yaml.load(workspace.find("cpu-tf115").read_text(), yaml.BaseLoader)
    software = {key: old.get(key) for key in ("python", "framework", "stack")}
    path = project.write("recipes/r.yaml", json.dumps({"extends": ["cpu-tf115", "cuda-torch"], **software}))
    unit = BuildUnit(workspace, path)
    wanted = unit.saved_sections(workspace.find("cpu-tf115"))
    assert next(filter(None, _context(unit, Update(), {}).starting_pins)) == wanted
    hints = _context(BuildUnit(workspace, path, "amd64", twin=True), Update(), {}).hints
    other = python_versions(unit.saved_sections(workspace.find("cuda-torch")))
    assert hints == other | python_versions(wanted) != python_versions(wanted) | other


def test_only_the_vendors_recipes_are_selected(vendors):
    workspace = api.Workspace(vendors.folder)
    assert {rendered.recipe for rendered in api.render(workspace, everything=True).results} == set(VENDORS)
    assert {row.recipe for row in api.list_recipes(workspace, shipped=False).results} == set(VENDORS)
    env = {"_ENVBUILD_COMPLETE": "complete_bash", "COMP_WORDS": "envbuild build ", "COMP_CWORD": "2"}
    offered = vendors.run(env=env).stdout.split()
    assert "amd" in offered and "_common" not in offered

    workspace.remember("render", [(vendors / "recipes/_common.yaml", "", False)])  # as an earlier release did
    assert workspace.recall("render") == []


def test_a_change_to_the_shared_part_puts_just_its_users_in_the_matrix(vendors):
    vendors.write("recipes/other.yaml", "extends: cpu-torch")
    commit(vendors)
    vendors.write("recipes/_common.yaml", "env: {SHARED: 2}")
    matrix = api.ci_matrix(api.Workspace(vendors.folder), since="HEAD")
    assert {entry.recipe for entry in (*matrix.include, *matrix.not_built)} == set(VENDORS)


@pytest.mark.parametrize("command", ["build", "lock", "render", "smoke", "publish", "shell"])
def test_naming_the_shared_part_is_refused(vendors, command):
    for name in ("_common", "recipes/_common.yaml"):
        said = vendors.run(command, name, *(["--to=registry.example/a"] * (command == "publish")), status=2).stderr
        assert "[only-extended]" in said and "`extends:`" in said


def test_init_writes_a_shared_part_and_a_list_of_parents(project):
    assert "`extends:`" in project.run("init", "_common").stdout
    with pytest.raises(InputError, match="can only be extended"):
        api.render(api.Workspace(project.folder))
    project.write("requirements.txt", "torch==1.13.0\nsix")
    sources = ["--from=ascend-torch", "--from=_common", "--from=requirements.txt"]
    notes = project.json("init", "mine", *sources)["notes"]
    text = (project / "recipes/mine.yaml").read_text()
    assert yaml.safe_load(text) == {"description": "mine", "extends": ["ascend-torch", "_common"], "pip": ["six"]}
    assert "ascend-torch + _common has its own `framework:`" in "".join(notes)
    assert plan_of(project, text).expect == plan_of(project, "extends: ascend-torch\npip: [six]").expect
