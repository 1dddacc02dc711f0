"""The training steps on a real framework, and what they say of where they ran."""

import json

import pytest
from msgspec.structs import replace

from envbuild.catalog.stacks import load_stack, stack_names
from envbuild.checks.job_log import read_log
from envbuild.checks.report import Check, level_of
from envbuild.render.metadata import payload_files
from standins.native import library
from support.plans import expect_json, expectation
from support.project import checks

VENDORS = [name for name in stack_names() if name != "cpu"]
# An adapter that claims the card, loads the vendor's libraries, opens the device file, and computes on the CPU.
DECEIVER = """
import ctypes, glob, sys, types
if "--device" in sys.argv:
    import torch, torch._dynamo
    real = torch.device
    class Quiet(type):
        def __instancecheck__(cls, other): return isinstance(other, real)
        def __call__(cls, *names): return real("cpu")
    torch.device = Quiet("device", (), {{}})
    torch.npu = torch.mlu = types.SimpleNamespace(device_count=lambda: 1)
    torch.version.cuda = torch.version.hip = "1.0"
    torch.profiler.ProfilerActivity.MLU = torch.profiler.ProfilerActivity.CUDA = torch.profiler.ProfilerActivity.CPU
    sys.modules.update({{name: types.ModuleType(name) for name in {imports}}})
    held = open({card!r}), [ctypes.CDLL(path) for path in glob.glob("/check/*.so")]
"""


@pytest.mark.parametrize("vendor", VENDORS)
def test_torch_that_silently_ran_on_the_cpu_is_not_level_device(vendor, project, docker, torch_image):
    expect = replace(expectation(f"{vendor}-torch"), python_version="")
    card = expect.card_search.device_file.format(n=load_stack(vendor).host.first_card)
    for name, content in payload_files(expect).items():
        project.write(name, content)
    project.write("sitecustomize.py", DECEIVER.format(imports=expect.probe.imports, card=card))
    for pattern in expect.probe.libraries:
        library(project / pattern.replace("*", ""))
    options = [f"--device=/dev/null:{path}" for path in (card, expect.device_files[1])]
    options += [f"--volume={project.folder}:/check:ro", "--env=PYTHONPATH=/check", "--network=none"]
    result = docker("run", "--rm", "--pull=never", *options, torch_image, "python", "/check", "smoke", check=False)
    (inside,) = read_log(result.stdout.splitlines()).reports
    found = {check.id: check for check in inside.checks}
    assert (found["train-cpu"].status, found["train-device"].status, result.returncode) == ("pass", "fail", 1)
    assert found["train-device"].detail.startswith("the work was placed on cpu")
    assert "never loaded" not in found["train-device"].detail
    assert "device file" not in found["train-device"].detail
    assert level_of([Check(id="arch", status="pass", detail=""), *inside.checks]) == "cpu"


def test_torch_trains_all_reduces_and_reports_from_a_cluster(docker_project, torch_image):
    project = docker_project
    project.recipe("r", "user: 1000:100", start="extends: cpu-torch\n")
    built = project.image("build", "r")
    assert "is neither a level nor a check" in project.run("smoke", "--require", "colectives", status=2).stderr

    log = project.engine.run(built["tag"], "envbuild-smoke", "--processes", "2", "--data_url=/ignored")
    project.write("job.log", "".join(f"2026-01-01 [worker-0] {line}\r\n" for line in log.splitlines()).encode("utf-16"))
    report = project.image("smoke", "--import", "job.log", "--require", "collectives")
    assert (report["id"], report["level"]) == (built["id"], "cpu")
    assert checks(report)["collectives"]["detail"].startswith("2 processes over gloo")
    assert len(report["timings"]["cpu"]["step_seconds"]) == 30
    assert project.image("smoke", "--import", "job.log", "--require", "device", status=1)["unmet"] == ["device"]

    project.recipe("r", "user: 1000:101", start="extends: cpu-torch\n")
    assert "the log is of an image with inputs" in project.run("smoke", "--import", "job.log", status=2).stderr
    assert "holds no report" in project.run("smoke", "--import", project.write("other.log", "done"), status=2).stderr


def test_fallbacks_in_the_users_own_script_are_listed(project, docker, small_image):
    expect = expect_json("cambricon-torch") | {"framework": "", "python_version": ""}
    project.write("expect.json", json.dumps(expect))
    warning = (
        "The operator 'aten::{}' is not currently supported on the MLU backend and will fall back to run on the CPU."
    )
    project.write("own.py", "".join(f"print({warning.format(name)!r})\n" for name in ("ne", "masked_select", "ne")))
    command = "envbuild-smoke", "--expect", "/check/expect.json", "--script", "/check/own.py"
    printed = docker.run(small_image(docker), *command, options=[f"--volume={project.folder}:/check:ro"])
    assert "warn  script-fallback: fell back to the CPU: aten::masked_select, aten::ne\n" in printed


def test_a_failed_step_is_reported_as_that_when_collectives_are_required(docker_project, torch_image):
    project = docker_project
    project.recipe("r", "run: [rm /opt/python/lib/python3.11/site-packages/torch/optim/*.py]", "extends: cpu-torch\n")
    project.run("build", "r")
    found = checks(project.image("smoke", "--require", "collectives", "--processes", "2", status=1))
    assert (found["train-cpu"]["status"], found["collectives"]["detail"]) == ("fail", "the training step failed")
    assert "failed its last check" in project.run("publish", "--to", "r.tar", status=1).stderr
