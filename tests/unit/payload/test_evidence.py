"""Verdicts on what a step reported. `integration/payload/test_training.py` tests that the reports are true."""

import re

import pytest

from envbuild.checks.report import Check, level_of
from envbuild.payload import evidence
from envbuild.payload.evidence import Outcome
from support.plans import expect_json, expectation
from support.trials import on_the_host

GOOD = {
    "version": "2.7.1",
    "losses": [2.0, 1.0],
    "step_seconds": [0.01, 0.01, 0.02],
    "queued_seconds": [0, 0, 0],
    "startup_seconds": 30.0,
    "weights_changed": True,
    "checkpoint": True,
    "placement": ["mlu:0"],
    "kernels": 40,
    "builds": [],
    "libraries": ["/usr/local/neuware/lib64/libcnnl.so.2"],
    "device_files": ["/dev/cambricon_dev0"],
    "fp16_losses": [1.0],
}


def verdicts(facts=None, recipe="cambricon-torch", on_device=True, **outcome):
    seen = Outcome(0, GOOD | (facts or {}), "", [], False)._replace(**outcome)
    return {check.id: on_the_host(check) for check in evidence.training_checks(seen, expect_json(recipe), on_device)}


def test_when_all_evidence_agrees_the_level_is_device():
    found = verdicts()
    assert {check.status for check in found.values()} == {"pass"}
    assert found["times-device"].detail == "start-up 30.0 s; then a step takes 10.0 ms (median), 20.0 ms at the slowest"
    assert level_of([Check(id="arch", status="pass", detail=""), *found.values()]) == "device"


@pytest.mark.parametrize(
    ("change", "name", "status", "words"),
    [
        ({"facts": {"losses": [2.0, float("nan")]}}, "train-device", "fail", "not finite"),
        ({"facts": {"losses": [2.0, 2.0]}}, "train-device", "fail", "did not fall"),
        ({"facts": {"weights_changed": False}}, "train-device", "fail", "weights did not change"),
        ({"facts": {"checkpoint": False}}, "train-device", "fail", "checkpoint"),
        ({"facts": {"placement": []}}, "train-device", "fail", "no placement"),
        ({"facts": {"kernels": 0}}, "train-device", "fail", "no kernel"),
        ({"facts": {"libraries": []}}, "train-device", "fail", "libcnnl.so* was never loaded"),
        ({"facts": {"device_files": []}}, "train-device", "fail", "no device file"),
        ({"fell_back": ["aten::convolution"]}, "train-device", "fail", "aten::convolution fell back"),
        ({"fell_back": ["aten::_ctc_loss"]}, "fallback", "warn", "aten::_ctc_loss"),
        ({"status": -6, "tail": "Aborted"}, "train-device", "fail", "status -6\nAborted"),
        ({"status": None}, "train-device", "fail", "ran out of time"),
        ({"facts": {"step_seconds": [0.01, 0.01, 28.0]}}, "times-device", "warn", "stalled"),
        ({"facts": {"step_seconds": [0.01, 0.01, 3.0], "queued_seconds": [0, 0, 2.9]}}, "times-device", "pass", "busy"),
        ({"facts": {"fp16_losses": [float("inf")]}}, "fp16-device", "fail", "not finite"),
        ({"recipe": "rocm-torch", "facts": {"builds": ["cuda"]}}, "train-device", "fail", "not a hip build"),
        ({"recipe": "ascend-mindspore", "facts": {"placement": ["CPU"]}}, "train-device", "fail", "placed on CPU"),
        ({"recipe": "ascend-tf115"}, "train-device", "fail", "never logged a finished step"),
        ({"recipe": "cambricon-mlu270"}, "train-device", "fail", "differs from the CPU's by 200%"),
        (
            {
                "recipe": "ascend-torch",
                "on_device": False,
                "status": 1,
                "tail": "ImportError: libascend_hal.so: cannot open shared object file",
            },
            "train-cpu",
            "skip",
            "only a host with the driver",
        ),
    ],
)
def test_each_kind_of_evidence_can_fail(change, name, status, words):
    check = verdicts(**change)[name]
    assert (check.status, words in check.detail) == (status, True), check
    assert bool(check.findings) == (status in ("fail", "warn"))
    assert all(finding.code and finding.subject and finding.detail for finding in check.findings)


@pytest.mark.parametrize(
    ("second", "words"),
    [({"total": 2.0}, "wrong sum"), ({"fingerprint": 9.0}, "different weights"), ({"checkpoint": False}, "checkpoint")],
)
def test_collectives_can_fail(second, words):
    rank = GOOD | {"total": 3.0, "fingerprint": 5.0, "backend": "cncl"}
    check = evidence.collectives_check(
        [Outcome(0, facts, "", [], False) for facts in (rank, rank | second)], on_device=True
    )
    assert (check.status, words in check.text) == ("fail", True)


def test_a_check_that_looked_at_nothing_is_skipped():
    cuda = {"placement": ["cuda:0"], "builds": ["cuda"], "libraries": ["/lib/libcuda.so.1", "/lib/libcudnn.so.9"]}
    assert verdicts(cuda, "cuda-torch")["fallback"].status == "skip"
    unplaced = {
        "placement": [],
        "placement_expected": False,
        "placement_unknown": True,
        "libraries": ["libascendcl.so"],
    }
    assert verdicts(unplaced, "ascend-mindspore")["train-device"].status == "skip"
    alone = GOOD | {"total": 1.0, "fingerprint": 5.0, "backend": "nccl"}
    assert evidence.collectives_check([Outcome(0, alone, "", [], False)], on_device=True).status == "skip"


@pytest.mark.parametrize(
    ("paths", "status"),
    [(["/usr/lib/libcuda.so.1"], "pass"), (["/usr/local/cuda/lib64/stubs/libcuda.so"], "fail"), ([], "skip")],
)
def test_a_stub_that_the_step_loaded_fails(paths, status):
    assert evidence.loaded_check(paths, expect_json("cuda-torch")).status == status


def test_both_wordings_of_torch_npus_fallback_warning_are_read():
    """As libtorch_npu.so 2.7.1.post2 has them."""
    log = """CAUTION: The operator 'aten::triu_indices' is not currently supported on the NPU backend and will fall back to run
CAUTION: The operator aten::logit, aten::logit_ and aten::logit.out is currently not supported on the NPU backend. Now this operator will fallback to run on the CPU
CAUTION: The operator aten::_masked_softmax is currently not supported on the NPU backend.Now this operator will fallback to run on the CPU"""  # noqa: E501
    patterns = expectation("ascend-torch").probe.fallback_patterns
    found = [name for pattern in patterns for name in re.findall(pattern, log)]
    assert found == ["aten::triu_indices", "aten::logit", "aten::_masked_softmax"]


TRACEBACK = "Traceback (most recent call last):\n  File 'a.py', line 1\n"
NO_DRIVER = "libcuda.so.1: cannot open shared object file"


@pytest.mark.parametrize(
    ("output", "is_for_the_driver"),
    [
        (f"{TRACEBACK}ImportError: {NO_DRIVER}", True),
        (f"serve: error while loading shared libraries: {NO_DRIVER}\n", True),
        (
            f"{TRACEBACK}ImportError: {NO_DRIVER}\n\nThe above exception was the direct cause of the following "
            f"exception:\n\n{TRACEBACK}RuntimeError: no backend",
            True,
        ),
        (f"W dso_loader.cc:64] dlerror: {NO_DRIVER}\n{TRACEBACK}ModuleNotFoundError: No module named 'a'", False),
        (f"{TRACEBACK}OSError: {NO_DRIVER}\nusing the CPU\n{TRACEBACK}KeyError: 'model'", False),
        (f"W dso_loader.cc:64] dlerror: {NO_DRIVER}", False),
    ],
)
def test_only_the_error_that_ended_a_process_can_excuse_it(output, is_for_the_driver):
    assert (NO_DRIVER in evidence.final_error(output)) == is_for_the_driver
