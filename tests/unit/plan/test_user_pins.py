"""The user's pins beside the framework's, and what a recipe that leaves things open gets."""

import pytest
from packaging.requirements import Requirement

from envbuild.errors import RecipeError
from envbuild.plan.user_pins import applies
from support.plans import plan_of, refusal


@pytest.mark.parametrize(
    ("start", "pin"),
    [
        ("framework: {name: torch, version: 2.7.1}", "pip: [torch==2.4.1]"),
        ("framework: {name: torch, version: 2.7.1}", "pip: [torchvision==0.15.2]"),
        ("framework: {name: torch, version: 2.7.1}", "conda: [torchaudio=2.1]"),
        ("framework: {name: torch, version: 2.1.0}", "pip: [numpy>=2]"),
        ("framework: {name: tensorflow, version: 1.15.5}", "pip: [protobuf==4.21.0]"),
        ("framework: {name: torch, version: 2.7.1}", "pip: [torch-npu==2.1.0]\nstack: ascend"),
    ],
)
def test_a_conflict_names_both_lines(project, start, pin):
    with pytest.raises(RecipeError) as caught:
        plan_of(project, f"{start}\n{pin}")
    assert {problem.code for problem in caught.value.problems} == {"pin-conflict"}
    assert "r.yaml:1:" in str(caught.value)
    assert "r.yaml:2:" in str(caught.value)


def test_a_conflict_in_a_requirements_file_is_refused_at_render(project):
    project.write("requirements.txt", "six\ntorchvision==0.15.2\n")
    project.recipe("r", "pip: [-r ../requirements.txt]", start="extends: cpu-torch\n")
    said = project.run("render", "r", status=2).stderr
    assert "requirements.txt:2:" in said
    assert "cpu-torch.yaml:" in said


@pytest.mark.parametrize("pin", ["torch>=2", "torchvision<1", "'torch==1.8; sys_platform == \"win32\"'"])
def test_a_pin_that_fits_is_kept(project, pin):
    plan = plan_of(project, f"framework: {{name: torch, version: 2.7.1}}\npip: [{pin}]")
    assert plan.expect.framework_version == "2.7.1"


@pytest.mark.parametrize(
    ("recipe", "version", "python"),
    [
        ("framework: torch\npip: [torchvision==0.10.0]", "1.9", "3.9"),
        ("framework: torch\nas_of: 2020-05-04", "1.5", "3.7"),
        ("framework: {name: torch, version: 0.4.1}", "0.4.1", "3.7"),
        ("framework: {name: torch, version: 1.2.0}\nstack: {name: cuda, version: '10.0'}", "1.2.0", "3.7"),
        ("framework: {name: tensorflow, version: 1.4.1}", "1.4.1", "3.6"),
        ("framework: {name: tensorflow, version: 1.12.0}\nstack: {name: cuda, version: '9.0'}", "1.12.0", "3.6"),
    ],
)
def test_old_frameworks_get_a_python_that_has_their_wheels(project, recipe, version, python):
    plan = plan_of(project, recipe)
    assert (plan.expect.framework_version, plan.python_version) == (version, python)


def test_a_framework_from_after_the_day_is_refused(project):
    assert "came out on 2025-04-23" in refusal(project, "framework: {name: torch, version: 2.7.1}\nas_of: 2021-01-01")
    assert "there is no day" in refusal(project, "as_of: 2021-02-30")


def test_a_companion_comes_from_where_the_framework_does(project):
    on_cpu = plan_of(project, "extends: cpu-torch\npip: [torchvision]")
    assert "torchvision 0.22.*" in on_cpu.conda
    on_card = plan_of(project, "extends: cuda-torch\nconda: [torchvision]")
    assert not [spec for spec in on_card.conda if "torch" in spec]
    assert "torchvision" in [package.name for package in on_card.packages]


def test_markers_are_evaluated_for_the_image():
    requirement = Requirement("a; python_version < '3.8' and platform_machine == 'aarch64' and extra == 'x'")
    assert applies(requirement, "3.7.99", "arm64", "x")
    for other in (("3.8", "arm64", "x"), ("", "arm64", "x"), ("3.7", "amd64", "x"), ("3.7", "arm64", "")):
        assert not applies(requirement, *other)
