"""Locks and reports that earlier releases wrote, and what a later release does to today's."""

import json
import shutil

import msgspec
import pytest
from msgspec.structs import replace

from envbuild import __version__
from envbuild.catalog import stacks
from envbuild.catalog.contribution import STACK, Package
from envbuild.checks.context import own_inputs
from envbuild.checks.gate import GateRequest, passing_report
from envbuild.checks.results import carry_over_failures, load_report, load_results
from envbuild.errors import EnvbuildError, Failed, InputError
from envbuild.fetch.store import Store
from envbuild.lock import migration
from envbuild.lock.keys import is_sealed
from envbuild.lock.model import read_lock
from envbuild.plan.assemble import architectures, read_recipe
from envbuild.project.build_records import sources_of
from envbuild.project.download import complete_lock
from envbuild.project.lock_file import with_recorded_lock
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from envbuild.recipe import load
from envbuild.recipe.model import SmokeSpec
from support.project import REPOSITORY

RELEASED = REPOSITORY / "tests/released"


def unit_of(project, name):
    return BuildUnit(Workspace(project.folder, offline=True), project / f"recipes/{name}.yaml")


def completed(project, name, keep_lock=False):
    """The unit as `build` leaves it before it downloads."""
    unit = unit_of(project, name)
    return complete_lock(unit if keep_lock else with_recorded_lock(unit), keep_lock)


def pins(sections):
    return {name: section.entries for name, section in sections.items() if section.entries}


def as_released(project, release):
    shutil.copytree(RELEASED / release, project / "recipes")
    for name in ("word.txt", "code/a.txt", "own.py"):
        project.write(f"recipes/{name}", "")


@pytest.mark.parametrize(("release", "python"), [("0.1.0", "3.11"), ("0.2.0", "3.9")])
def test_a_released_lock_is_used_as_it_is_and_migrated_once_with_its_pins(project, monkeypatch, release, python):
    as_released(project, release)
    path = project / "recipes/old.lock"
    written, before = path.read_bytes(), pins(read_lock(path).platforms["amd64"])
    kept = completed(project, "old", keep_lock=True)
    assert (pins(kept.sections), kept.plan.python_version, path.read_bytes()) == (before, python, written)

    completed(project, "old")
    assert read_lock(path).format == 2 and read_lock(path).platforms["amd64"]["choices"].envbuild == __version__
    monkeypatch.setattr(migration, "_matching", None)  # it is not needed again
    assert unit_of(project, "old").locked_plan.tag == kept.locked_plan.tag


def test_a_bundles_lock_is_taken_after_an_attempt_without_it(project, monkeypatch, tmp_path):
    monkeypatch.setenv("ENVBUILD_CACHE", str(tmp_path / "store"))
    as_released(project, "0.2.0")
    brought = (project / "recipes/old.lock").rename(tmp_path / "old.lock")
    with pytest.raises(EnvbuildError, match="offline"):
        completed(project, "old")
    shutil.copy(brought, Store(tmp_path / "store").folder("locks"))
    assert pins(completed(project, "old").sections) == pins(read_lock(brought).platforms["amd64"])


@pytest.mark.parametrize("keep_lock", [True, False])
def test_what_a_later_release_has_added_to_a_released_lock_is_a_notice(project, capsys, keep_lock):
    as_released(project, "0.1.0")
    before = pins(read_lock(project / "recipes/cuda-torch.lock").platforms["amd64"])
    for _ in range(2):
        assert pins(completed(project, "cuda-torch", keep_lock).sections) == before
        said = capsys.readouterr().err
        assert "as envbuild 0.1.0 wrote it" in said and "would add g++, gcc, libc6-dev" in said
    shutil.copy(RELEASED / "0.1.0/cuda-torch.lock", project / "recipes")
    with (project / "recipes/cuda-torch.yaml").open("a") as recipe:
        recipe.write("apt: [gcc]")
    assert unit_of(project, "cuda-torch").unlocked == ["apt"]


def test_changed_requests_of_a_released_lock_are_told_from_an_edit(project):
    as_released(project, "0.1.0")
    lock = read_lock(project / "recipes/ascend-torch.lock").platforms["arm64"]
    assert migration._matching(unit_of(project, "ascend-torch").plan, lock, False).keys() == lock.keys()
    with (project / "recipes/ascend-torch.yaml").open("a") as recipe:
        recipe.write("pip: [tornado]")
    assert "pip" not in migration._matching(unit_of(project, "ascend-torch").plan, lock, False)


@pytest.mark.parametrize("line", ["--index-url https://index.invalid/simple", "--no-index", "--require-hashes"])
@pytest.mark.parametrize("is_migrated", [False, True])
def test_a_changed_recipe_does_not_pass_for_an_old_lock(project, line, is_migrated):
    as_released(project, "0.2.0")
    completed(project, "old", keep_lock=not is_migrated)
    project.run("render", "old")
    recipe = project / "recipes/old.yaml"
    recipe.write_text(recipe.read_text().replace("[six", f"['{line}', six"))
    assert "STALE" in project.run("render", "old", "--check", status=1).stdout
    with pytest.raises(EnvbuildError, match=r"out of date \(pip\)|lacks pip"):
        completed(project, "old", keep_lock=True)


@pytest.fixture
def locked_today(project):
    for suffix in (".yaml", ".lock"):
        project.write(f"recipes/r{suffix}", (REPOSITORY / f"recipes/cuda-torch{suffix}").read_bytes())
    project.write("recipes/more.txt", "")
    with (project / "recipes/r.yaml").open("a") as recipe:
        recipe.write("pip: [-r more.txt]\n")
    return completed(project, "r")


@pytest.fixture
def upgraded(locked_today, monkeypatch):
    """The stack now brings two more packages."""
    contribute = stacks.contribute

    def more(*arguments):
        given = contribute(*arguments)
        added = Package(layer=STACK, name="tqdm", requirement="tqdm")
        return replace(given, apt=(*given.apt, "pciutils"), packages=(*given.packages, added))

    monkeypatch.setattr(stacks, "contribute", more)


def test_a_package_that_a_new_release_would_add_is_a_notice(project, locked_today, upgraded, capsys):
    written = (project / "recipes/r.lock").read_bytes()
    with (project / "recipes/r.yaml").open("a") as recipe:
        recipe.write("env: {A: b}  # no concern of the lock\n")
    for keep_lock in (True, False):
        assert pins(completed(project, "r", keep_lock).sections) == pins(locked_today.sections)
        assert "would add pciutils, tqdm" in capsys.readouterr().err
    assert (project / "recipes/r.lock").read_bytes() == written


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("r.yaml", "pip: [", "pip: [six, "),
        ("r.yaml", "pip: [", "run: [{pip: [six]}]\npip: ["),
        ("r.yaml", "pip: [", "target: modelarts-notebook\npip: ["),
        ("r.yaml", "13.0}", "12.6}"),
        ("more.txt", "", "six"),
        ("r.lock", '"pip": {"inputs": "', '"pip": {"inputs": "0'),
    ],
)
def test_an_edit_is_never_taken_for_an_upgrade(project, upgraded, file, old, new):
    path = project / "recipes" / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=r"is out of date \(.*pip"):
        completed(project, "r", keep_lock=True)


@pytest.mark.parametrize("edit", ["", "apt: [git]"])
def test_recorded_defaults_stay_when_the_tables_grow(project, edit):
    project.write("recipes/r.yaml", "stack: cuda\nframework: tensorflow\n")
    project.write("recipes/r.lock", (REPOSITORY / "recipes/cuda-tf2.lock").read_bytes())
    before = completed(project, "r").plan.expect
    row = {"framework": "tensorflow", "version": "2.99.0", "stack": ["12.8"], "source": "a test"}
    project.write("compat/cuda.yaml", json.dumps({"pairs": [row]}))
    project.write("recipes/r.yaml", f"stack: cuda\nframework: tensorflow\n{edit}")
    unit = unit_of(project, "r")
    assert (unit.plan.expect, unit.unlocked) == (before, ["apt"] if edit else [])
    assert unit.plan_for({}).expect.framework_version == "2.99.0"


def test_a_recorded_default_yields_to_another_framework_release(project):
    project.write("recipes/r.yaml", "stack: cuda\nframework: tensorflow\n")
    project.write("recipes/r.lock", (REPOSITORY / "recipes/cuda-tf2.lock").read_bytes())
    completed(project, "r")
    for text in ("framework: {name: tensorflow, version: 2.15}", "framework: tensorflow\npip: [tensorflow==2.15.1]"):
        project.write("recipes/r.yaml", f"stack: cuda\n{text}")
        unit = unit_of(project, "r")
        assert unit.plan.expect.stack_version == unit.plan_for({}).expect.stack_version != "12.5"


def test_an_edit_is_seen_where_the_projects_recipes_are_the_shipped_ones(project, monkeypatch):
    """As in a checkout of envbuild."""
    monkeypatch.setattr(load, "shipped_folder", lambda: project / "recipes")
    for suffix in (".yaml", ".lock"):
        project.write(f"recipes/r{suffix}", (REPOSITORY / f"recipes/cuda-torch{suffix}").read_bytes())
    before = sources_of(completed(project, "r"))
    with (project / "recipes/r.yaml").open("a") as recipe:
        recipe.write("pip: [six]")
    assert unit_of(project, "r").unlocked == ["pip"] and sources_of(unit_of(project, "r")) != before


def test_shipped_locks_are_as_this_release_would_write_them():
    workspace = Workspace(REPOSITORY)
    for file in (read_recipe(path, REPOSITORY) for path in workspace.all_recipes()):
        for unit in (BuildUnit(workspace, file, arch) for arch in architectures(file)):
            assert not unit.behind and (unit.unlocked or is_sealed(unit.plan, unit.lock)), file.name
            choices = unit.plan.search.all_choices
            assert unit.planner.plan(choices).search.all_choices == choices
            assert not migration.is_format_1(unit.saved_sections(file.path))


def stored(tmp_path, release):
    """A store with that release's report, and its results if it kept any."""
    store, report = Store(tmp_path / "store"), json.loads((RELEASED / release / "report.json").read_text())
    for name, folder in (("report.json", "reports"), ("results.json", "results")):
        if (RELEASED / release / name).exists():
            shutil.copy(RELEASED / release / name, store.folder(folder) / f"{report['id'][7:]}.json")
    return store, report


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_released_report_opens_whole_and_opens_the_gate(tmp_path, release):
    store, written = stored(tmp_path, release)
    read = json.loads(msgspec.json.encode(load_report(store, written["id"])))
    assert {key: read[key] for key in written if key != "checks"} | {"checks": written["checks"]} == written
    passed = passing_report(store, written["id"], GateRequest("old", "", ["static"], against_recipe=True))
    kept = {check.id: (check.status, check.detail, check.fix) for check in passed.checks}
    assert kept == {check["id"]: (check["status"], check["detail"], check["fix"]) for check in written["checks"]}


def test_released_collectives_between_cards_stay_proven(tmp_path):
    store, report = stored(tmp_path, "0.2.0")
    (path,) = store.root.glob("results/*")
    results = json.loads(path.read_text())
    check = {"id": "collectives", "status": "pass", "detail": "2 ranks agree between cards"}
    path.write_text(json.dumps(results | {"results": [*results["results"], {"check": check, "inputs": {}}]}))
    assert load_results(store, report["id"]).results[-1].check.code == "between-cards"


def test_a_released_result_of_the_script_counts_as_far_as_its_digest_shows(tmp_path):
    store, report = stored(tmp_path, "0.2.0")
    (tmp_path / "own.py").write_text("import six; assert open('/opt/word.txt').read().strip() == 'carried'\n")
    own = SmokeSpec(script=str(tmp_path / "own.py"))

    def gate(own):
        return passing_report(
            store, report["id"], GateRequest("old", "", ["static"], ["script"], own_inputs(own, store))
        )

    assert gate(own).passed
    with_data = replace(own, data=str(RELEASED))  # 0.2.0 did not look at it
    with pytest.raises(Failed, match="no pass for the recipe's present script"):
        gate(with_data)
    (path,) = store.root.glob("results/*")
    path.write_text(path.read_text().replace('"id":"script","status":"pass"', '"id":"script","status":"fail"'))
    carry_over_failures(store, report["id"], with_data)
    assert load_results(store, report["id"]).format == 2
    with pytest.raises(Failed, match=r"failed an earlier check \(script\)"):
        gate(with_data)
