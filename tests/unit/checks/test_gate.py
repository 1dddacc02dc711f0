"""Results merge, and the gate reads them."""

import re
import tempfile
from pathlib import Path

import msgspec
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from envbuild.checks.gate import GateRequest, passing_report
from envbuild.checks.registry import CHECKS
from envbuild.checks.report import Check, Report, level_of
from envbuild.checks.results import RunScope, record_run
from envbuild.errors import Failed, InputError
from envbuild.fetch.store import Store
from support.project import REPOSITORY

IMAGE = "sha256:" + "1" * 64
SMOKE = {"arch": "pass", "start": "pass", "train-cpu": "pass", "train-device": "skip", "script": "pass"}
AUDIT = {"arch": "pass", "train-cpu": "skip", "train-device": "skip"}


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def report_of(statuses):
    checks = tuple(
        Check(id=name, status=status.removesuffix(" for a card"), detail="", needs_card=status == "skip for a card")
        for name, status in statuses.items()
    )
    passed = "fail" not in statuses.values()
    return Report(
        recipe="r", tag="r:1", id=IMAGE, arch="amd64", level=level_of(checks), passed=passed, required=(), checks=checks
    )


def smoke(store, statuses=SMOKE, on_cards=False, **inputs):
    inputs = {"gpu": "", "script": "first", "tests": ""} | inputs
    record_run(store, report_of(statuses), inputs, RunScope(on_cards=on_cards))


def audit(store, statuses=AUDIT, stack="cuda"):
    record_run(store, report_of(statuses), {"gpu": "", "stack": stack}, RunScope(against_recipe=False))


def gate(store, required="cpu", script="first"):
    request = GateRequest("r:1", "envbuild smoke r", [required], ["script"], {"script": script}, against_recipe=True)
    return passing_report(store, IMAGE, request)


def gate_without_recipe(store):
    return passing_report(store, IMAGE, GateRequest("other:1", "envbuild audit other:1", ["static"]))


@pytest.mark.parametrize("failed", ["script", "start", "train-cpu", "train-device", "kernel-compile"])
def test_an_audit_erases_no_failure_of_a_smoke(store, failed):
    smoke(store, SMOKE | {failed: "fail"})
    audit(store, AUDIT | {failed: "pass"}, stack="cpu")
    for publish in (lambda: gate(store, "static"), lambda: gate_without_recipe(store)):
        with pytest.raises(Failed, match=rf"failed an earlier check \({failed}\)"):
            publish()
    smoke(store, SMOKE | {failed: "pass"})
    assert gate(store).passed


def test_an_audit_does_not_stand_for_a_recipes_smoke(store):
    audit(store, SMOKE)
    assert gate_without_recipe(store).passed
    with pytest.raises(Failed, match="has not been checked against its recipe"):
        gate(store, "static")


def test_a_run_with_no_card_keeps_what_the_cards_showed(store):
    smoke(store, SMOKE | {"train-device": "pass", "script": "fail"}, on_cards=True)
    smoke(store)
    with pytest.raises(Failed, match=r"earlier check \(script\)"):
        gate(store)
    smoke(store, SMOKE | {"train-device": "pass"}, on_cards=True)
    smoke(store)
    assert gate(store, "device").level == "device"


@pytest.mark.parametrize("required", ["static", "cpu"])
def test_the_recipes_script_must_have_passed_as_it_is_now(store, required):
    smoke(store)
    with pytest.raises(Failed, match="no pass for the recipe's present script"):
        gate(store, required, script="edited")
    smoke(store, script="edited")
    assert gate(store, required, script="edited").passed


def test_a_failure_for_another_card_or_on_one_machine_does_not_stay(store):
    smoke(store, SMOKE | {"gpu-code": "fail", "driver": "fail"}, gpu="sm_120")
    with pytest.raises(Failed, match="failed its last check"):
        gate(store)
    smoke(store, SMOKE | {"gpu-code": "skip"})
    assert {check.id: check.status for check in gate(store).checks} == SMOKE | {"gpu-code": "skip"}


def test_a_pass_for_another_card_does_not_hide_a_failure_for_the_recipes(store):
    smoke(store, SMOKE | {"kernel-compile": "fail"})
    smoke(store, SMOKE | {"kernel-compile": "pass"}, gpu="sm_70")
    with pytest.raises(Failed, match="kernel-compile"):
        gate(store)


def test_absent_is_not_passed(store):
    with pytest.raises(Failed, match="has not been checked"):
        gate(store)
    smoke(store)
    for required in ("collectives", "train-device", "device"):
        with pytest.raises(Failed, match=f"{required} is required"):
            gate(store, required)


def test_a_report_alone_keeps_its_failures_and_the_passes_that_need_no_script(store):
    saved = store.folder("reports") / f"{'1' * 64}.json"
    saved.write_bytes(msgspec.json.encode(report_of(SMOKE)))
    assert gate_without_recipe(store).level == "cpu"
    with pytest.raises(Failed, match="no pass for the recipe's present script"):
        gate(store)
    saved.write_bytes(msgspec.json.encode(report_of(SMOKE | {"script": "fail"})))
    audit(store)
    with pytest.raises(Failed, match=r"earlier check \(script\)"):
        gate(store)
    smoke(store)
    assert gate(store).passed


def test_damaged_results_do_not_forget_a_failure(store):
    smoke(store, SMOKE | {"train-device": "fail"}, on_cards=True)
    smoke(store)
    (store.root / "results" / f"{'1' * 64}.json").write_text('{"format": 2, "res')
    with pytest.raises(InputError, match="is damaged"):
        gate(store)


class Gate(RuleBasedStateMachine):
    """Many sequences, on written-out results. tests/integration/publish/test_gate.py runs the real commands."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.store, self.script = Store(Path(self.folder.name)), "first"
        self.history = []  # (where, what was checked, whether it passed), oldest first
        self.last_passed = False

    def teardown(self):
        self.folder.cleanup()

    @rule(script=st.sampled_from(["first", "second"]))
    def edit(self, script):
        self.script = script

    @rule(
        where=st.sampled_from(["audit", "here", "cards"]), failing=st.sampled_from(["", "", "", "train-cpu", "script"])
    )
    def check(self, where, failing):
        names = {
            "audit": ["train-cpu"],
            "here": ["train-cpu", "script"],
            "cards": ["train-cpu", "script", "train-device"],
        }
        statuses = {name: "fail" if name == failing else "pass" for name in names[where]}
        if where == "audit":
            audit(self.store, AUDIT | statuses)
        else:
            smoke(self.store, AUDIT | statuses, on_cards=where == "cards", script=self.script)
        self.history += [
            (where, self.script if name == "script" else name, status == "pass") for name, status in statuses.items()
        ]
        self.last_passed = "fail" not in statuses.values()

    def is_good(self, what):
        """Each failure has a later pass from a run that saw as much, and some pass is not an audit's."""
        rank = ["audit", "here", "cards"].index
        runs = [(rank(where), passed) for where, name, passed in self.history if name == what]
        mended = (any(later >= seen and ok for later, ok in runs[n:]) for n, (seen, _) in enumerate(runs))
        return all(passed or is_mended for (_, passed), is_mended in zip(runs, mended, strict=True)) and any(
            seen and passed for seen, passed in runs
        )

    @invariant()
    def it_opens_exactly_when_the_model_does(self):
        for level, needed in (("cpu", ["train-cpu"]), ("device", ["train-cpu", "train-device"])):
            try:
                opened = gate(self.store, level, self.script).passed
            except Failed:
                opened = False
            assert opened == (self.last_passed and all(map(self.is_good, [*needed, self.script])))


TestGate = Gate.TestCase
TestGate.settings = settings(max_examples=60, stateful_step_count=12)


def test_a_mistyped_requirement_stops_before_anything_runs(project):
    for command in (["smoke", "cpu-torch"], ["audit", "any"], ["publish", "cpu-torch", "--to", "x.tar"]):
        assert "collectives" in project.run(*command, "--require", "colectives", status=2).stderr


def test_every_check_in_the_code_is_registered_and_in_the_manual():
    folders = [REPOSITORY / "builder/envbuild" / name for name in ("checks", "payload")]
    paths = [path for folder in folders for path in folder.rglob("*.py") if path.stem not in ("machine", "formats")]
    made = r"""\b(?:verdict|skipped|check|fallback_check|Check)\(\s*(?:id=)?"([\w-]+)","""
    emitted = {name for path in paths for name in re.findall(made, path.read_text())}
    assert len(emitted) > 25 and emitted <= CHECKS.keys()
    manual = "".join((REPOSITORY / "docs" / page).read_text() for page in ("smoke.md", "audit.md", "replacing.md"))
    assert [
        name for name in CHECKS if f"`{name}`" not in manual and f"`{name.partition('-')[0]}-*`" not in manual
    ] == []


def test_a_server_must_have_been_tried_and_may_say_that_it_needs_a_card(store):
    request = GateRequest("r:1", "envbuild smoke r", ["cpu"], ["script", "service"], against_recipe=True)
    smoke(store, SMOKE | {"script": "skip for a card"})
    with pytest.raises(Failed, match="no pass for the recipe's present service"):
        passing_report(store, IMAGE, request)
    smoke(store, SMOKE | {"service": "skip"})  # as where this machine cannot run the image
    with pytest.raises(Failed, match="no pass for the recipe's present service"):
        passing_report(store, IMAGE, request)
    smoke(store, SMOKE | {"service": "skip for a card"})
    assert passing_report(store, IMAGE, request).passed
