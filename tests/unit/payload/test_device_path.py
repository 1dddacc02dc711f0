"""Judging the trials of the accelerator's code path."""

import pytest

from envbuild.payload import device_path
from envbuild.payload.evidence import Outcome, collectives_check
from support.plans import expect_json
from support.trials import on_the_host

TRIAL = {"check": "adapter", "run": "payload.trials.import_modules", "fix": "mend it", "optional": False}


@pytest.mark.parametrize(
    ("outcome", "has_card", "status", "words"),
    [
        (
            Outcome(0, {"error": "OSError: libascend_hal.so: cannot open shared object"}, "", [], False),
            False,
            "skip",
            "driver",
        ),
        (
            Outcome(0, {"error": "OSError: libascend_hal.so: cannot open shared object"}, "", [], False),
            True,
            "fail",
            "hal",
        ),
        (
            Outcome(0, {"error": "x.so: undefined symbol: halHostRegister"}, "", [], False),
            False,
            "skip",
            "halHostRegister",
        ),
        (Outcome(0, {"error": "x.so: undefined symbol: aclInit"}, "", [], False), False, "fail", "aclInit"),
        (
            Outcome(0, {"error": "no libdevice"}, "libascend_hal.so: cannot open shared", [], False),
            False,
            "fail",
            "libdevice",
        ),
        (Outcome(-11, {}, "Segmentation fault", [], False), False, "fail", "status -11"),
        (Outcome(None, {}, "", [], False), False, "fail", "ran out of time"),
    ],
)
def test_only_what_needs_the_driver_is_excused(outcome, has_card, status, words):
    check = on_the_host(device_path.judge_trial(TRIAL, outcome, expect_json("ascend-torch"), has_card))
    assert (check.status, words in check.detail) == (status, True)
    expected = [("import_modules", "mend it")] if status == "fail" else []
    assert [(finding.subject, finding.fix) for finding in check.findings] == expected


def test_the_last_line_names_what_was_not_shown():
    passed = dict.fromkeys([*device_path.CHECKS, "train-device"], ("pass", ""))
    rank = {"losses": [2, 1], "checkpoint": True, "total": 3, "fingerprint": 1}
    over = {}
    for backend, on_device in (("gloo", False), ("nccl", True)):
        found = collectives_check([Outcome(0, rank | {"backend": backend}, "", [], False)] * 2, on_device)
        over[backend] = {"collectives": (found.status, found.code)}
    assert device_path.unproven(passed | over["nccl"], for_cards=True, twin=False) == ""
    assert device_path.unproven(passed | over["gloo"], True, False) == "Not proven: collectives between cards."
    assert device_path.unproven(passed | {"kernel-compile": ("skip", "")}, True, False).endswith(
        "Not tried: kernel-compile."
    )
    assert device_path.unproven({}, for_cards=False, twin=False) == ""
    unneeded = device_path.combined("adapter", [], with_stubs=False)
    assert (
        device_path.unproven(passed | over["nccl"] | {"adapter": (unneeded.status, unneeded.code)}, True, False) == ""
    )
