"""Findings on their way from an image's log to the terminal."""

import json

import msgspec
import pytest

from envbuild.checks.in_image import explained
from envbuild.checks.job_log import merged, read_log
from envbuild.checks.report import Check, CheckFinding, Report, faulty, unproven_line
from envbuild.cli.reports import print_reports
from envbuild.messages import msg
from envbuild.payload import results
from envbuild.payload.smoke import MARKER
from support.project import REPOSITORY
from support.trials import on_the_host

PASSES = [Check(id=name, status="pass", detail="it is well") for name in ("arch", "train-cpu")]
SKIPS = [Check(id=name, status="skip", detail="there is no card") for name in ("train-device", "collectives")]


def report_of(*checks, unmet=()):
    passed = not unmet and all(check.status != "fail" for check in checks)
    image = {"recipe": "r", "tag": "r:1", "id": "sha256:1", "arch": "amd64"}
    return Report(**image, level="cpu", passed=passed, required=unmet, unmet=unmet, checks=checks)


def from_nodes(*nodes):
    return merged(read_log(MARKER + json.dumps({"checks": checks}) for checks in nodes)).checks


def test_each_finding_has_its_fix_below_it_and_the_rest_takes_two_lines(capsys):
    findings = [
        CheckFinding(subject="b", status="warn", detail="b is odd", fix="leave b"),
        CheckFinding(subject="a", detail="a is broken", fix="mend a", output="its last words"),
    ]
    print_reports([report_of(*PASSES, faulty("links", *findings), *SKIPS)], verbose=False, has_recipe=False)
    assert capsys.readouterr().out.splitlines() == [
        "r:1",
        "  fail  links  a is broken",
        "               its last words",
        "               fix: mend a",
        "               warning: b is odd",
        "               fix: leave b",
        "  pass  2 checks (--verbose lists them)",
        "  skip  train-device, collectives",
        "FAILED: links (level reached: cpu)",
    ]


def test_a_skip_that_leaves_a_requirement_unmet_gives_its_reason(capsys):
    print_reports([report_of(*SKIPS, unmet=("device",))], verbose=False)
    assert capsys.readouterr().out.splitlines()[1:] == [
        "  skip  train-device  there is no card",
        "  skip  collectives",
        "FAILED: device is required (level reached: cpu)",
    ]


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_verbose_shows_every_check_of_a_released_report_as_it_was_written(capsys, release):
    report = msgspec.json.decode((REPOSITORY / "tests/released" / release / "report.json").read_bytes(), type=Report)
    print_reports([report], verbose=True)
    printed = capsys.readouterr().out
    assert all(f"  {check.detail}\n" in printed for check in report.checks)


def test_an_older_images_failure_shows_as_it_was_written():
    written = {"id": "imports", "status": "fail", "detail": "a: broken\nb: broken", "fix": "mend them"}
    assert explained(from_nodes([written])[0]).shown_lines() == ["a: broken", "b: broken", "fix: mend them"]


def test_a_log_says_each_text_once_and_keeps_its_template():
    detail, fix = msg("it ended with status {0}", 3), msg("mend it")
    result = results.faulty("imports", results.Finding("crashed", detail, fix, ["a", "b"], "its last words"))
    assert json.dumps(result.as_data()).count("its last words") == 1
    check = msgspec.json.decode(msgspec.json.encode(on_the_host(result)), type=Check)
    assert (check.detail, check.fix) == ("it ended with status 3\nits last words", "mend it")
    kept = [(finding.code, finding.subject, finding.message("detail").template) for finding in check.findings]
    assert kept == [("crashed", name, detail.template) for name in "ab"]


@pytest.mark.parametrize(
    "detail", [msg("it fetched {0}", "https://me:hunter2@a/b"), msg("{0}://me:hunter2@a/b", "ftp")]
)
def test_a_secret_is_hidden_in_the_templates_data_too(detail):
    failed = results.faulty("script", results.Finding("crashed", detail, output=detail), note=detail)
    for result in (failed, results.Result("script", "pass", detail)):
        assert b"hunter2" not in msgspec.json.encode(explained(on_the_host(result)))


def test_collectives_are_proven_between_cards_only_if_every_node_has_that_code():
    trained = {"id": "train-device", "status": "pass", "detail": ""}
    said = {"id": "collectives", "status": "pass", "detail": "2 processes agree"}
    coded = said | {"code": "between-cards"}
    of_format_1 = said | {"detail": "2 processes over nccl between cards"}
    for nodes, is_proven in (([coded], True), ([of_format_1], True), ([said], False), ([coded, said], False)):
        checks = from_nodes(*([trained, check] for check in nodes))
        assert ("collectives" not in unproven_line(checks, for_cards=True, twin=False)) == is_proven
