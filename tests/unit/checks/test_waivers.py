"""A waiver accepts one finding, and only while the recipe has it."""

import json

import pytest

from envbuild.checks.gate import GateRequest, passing_report
from envbuild.checks.job_log import merged, read_log
from envbuild.checks.report import Check, CheckFinding, Report, faulty
from envbuild.checks.results import RunScope, record_run
from envbuild.checks.waivers import with_waivers
from envbuild.errors import Failed
from envbuild.fetch.store import Store
from envbuild.messages import msg
from envbuild.payload import results
from envbuild.payload.smoke import MARKER
from envbuild.recipe.model import Waiver


def waiver(name, subject=""):
    return Waiver(check=name, subject=subject, reason="it is not used")


def links(*subjects):
    return faulty("links", *(CheckFinding(subject=subject, detail=f"{subject} is broken") for subject in subjects))


@pytest.mark.parametrize(
    ("waivers", "status"),
    [
        ([waiver("links", "a")], "fail"),
        ([waiver("links")], "fail"),
        ([waiver("links", "*")], "fail"),
        ([waiver("links", "a"), waiver("imports", "b")], "fail"),
        ([waiver("links", "a"), waiver("links", "b")], "warn"),
    ],
)
def test_each_finding_needs_its_own(waivers, status):
    assert with_waivers(links("a", "b"), waivers).status == status


@pytest.mark.parametrize(
    "check", [Check(id="tests", status="fail", detail="1 failed"), faulty("tests", CheckFinding(detail="1 failed"))]
)
def test_a_finding_about_the_whole_check_needs_no_subject_and_fails_again_without_its_waiver(check):
    waived = with_waivers(check, [waiver("tests")])
    assert (waived.status, waived.shown_lines()[-1]) == ("warn", "waived for tests: it is not used")
    assert with_waivers(waived, []).status == "fail"


@pytest.mark.parametrize("name", ["train-cpu", "train-device", "script", "start", "log"])
def test_the_training_step_and_the_script_cannot_be_waived(project, name):
    assert with_waivers(Check(id=name, status="fail", detail=""), [waiver(name)]).status == "fail"
    project.write("recipes/r.yaml", f"smoke:\n  waive: [{{check: {name}, reason: slow}}]")
    assert f"r.yaml:2:19: `{name}` cannot be waived" in project.run("smoke", "r", status=2).stderr


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{check: link, reason: x}", "links"),
        ("{check: links, subject: cv2}", "needs `reason`"),
        ("{check: links, reason: ' '}", "says why"),
    ],
)
def test_a_wrong_entry_is_refused(project, entry, message):
    project.write("recipes/r.yaml", f"smoke: {{waive: [{entry}]}}")
    assert message in project.run("smoke", "r", status=2).stderr


def test_a_waiver_for_one_node_does_not_hide_anothers_failure():
    findings = [results.Finding("import-failed", msg("it hung"), subjects=[name]) for name in ("a", "b")]
    nodes = [{"checks": [results.faulty("imports", finding).as_data()]} for finding in findings]
    imports = merged(read_log(MARKER + json.dumps(node) for node in nodes)).checks[0]
    assert with_waivers(imports, [waiver("imports", "a")]).status == "fail"
    assert with_waivers(imports, [waiver("imports", "a"), waiver("imports", "b")]).status == "warn"


def test_the_gate_judges_a_cards_result_by_todays_waivers(tmp_path):
    store, image = Store(tmp_path), "sha256:" + "1" * 64
    runs = [(links("on-card"), True), (with_waivers(links("here"), [waiver("links", "here")]), False)]
    for result, on_cards in runs:
        report = Report(
            recipe="r", tag="r:1", id=image, arch="amd64", level="", passed=True, required=(), checks=(result,)
        )
        record_run(store, report, {}, RunScope(on_cards=on_cards))

    def gate(*subjects):
        waivers = [waiver("links", subject) for subject in subjects]
        return passing_report(store, image, GateRequest("r:1", "envbuild smoke r", ["static"], waivers=waivers))

    for subjects in ([], ["here"], ["on-card"]):
        with pytest.raises(Failed, match="links"):
            gate(*subjects)
    assert gate("here", "on-card").verdict == "passed: level static, with 1 finding waived"
