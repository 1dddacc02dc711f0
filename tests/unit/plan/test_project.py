"""What a Plan takes from a project's lock: its stack, releases and Python, and what another stack swaps."""

import shutil

import pytest
import tomli_w

from envbuild.lock.keys import inputs_hash
from envbuild.plan.pins import Section
from support.plans import plan_of, refusal
from support.project import Project

CUDA_12_8 = {
    "torch": "2.9.1",
    "torchvision": "0.24.1",
    "triton": "3.5.1",
    "nvidia-cuda-runtime-cu12": "12.8.90",
    "numpy": "2.2.6",
    "timm": "1.0.15",
}


def locked(project, versions, python=">=3.10", declared=("torch==2.9.1", "timm"), indexes=None, markers=None):
    packages = [
        {
            "name": name,
            "version": version,
            "wheels": [
                {
                    "url": f"https://files.example/{name.replace('-', '_')}-{version}-py3-none-any.whl",
                    "hashes": {"sha256": "0" * 64},
                }
            ],
        }
        | ({"index": indexes[name]} if name in (indexes or ()) else {})
        | ({"marker": markers[name]} if name in (markers or ()) else {})
        for name, version in versions.items()
    ]
    lock = {"lock-version": "1.0", "created-by": "test", "requires-python": python, "packages": packages}
    project.write("pylock.toml", tomli_w.dumps(lock))
    project.write("pyproject.toml", tomli_w.dumps({"project": {"name": "app", "dependencies": list(declared)}}))


def software(plan):
    return plan.expect.stack, plan.expect.stack_version, plan.expect.framework_version, plan.python_version


def requirements(plan):
    return [package.requirement for package in plan.packages]


def test_a_recipe_of_one_line_has_the_locks_stack_framework_and_python(project):
    locked(project, CUDA_12_8)
    project.write(".python-version", "3.12.4\n")
    plan = plan_of(project, "project: ..")
    assert software(plan) == ("cuda", "12.8", "2.9.1", "3.12")
    assert plan.search.builds[0] == "project" and not plan.search.framework_is_open
    assert not plan.project.swapped and not plan.folders and not plan.warnings


@pytest.mark.parametrize(
    ("keys", "framework", "wanted"),
    [
        ("stack: ascend\narch: arm64", "2.9.0", "torch==2.9.0"),
        ("stack: {name: ascend, version: 8.3.RC1}\narch: arm64", "2.8.0", "torch==2.8.0"),
        ("stack: rocm", "2.9.1", "torch==2.9.1+rocm6.4"),
        ("stack: {name: cuda, version: 12.6}", "2.9.1", "torch==2.9.1+cu126"),
        ("stack: cuda\nframework: {name: torch, version: 2.8}", "2.8.0", "torch==2.8.0"),
    ],
)
def test_another_stack_takes_the_nearest_framework_and_swaps_only_its_part(project, keys, framework, wanted):
    locked(project, CUDA_12_8)
    plan = plan_of(project, f"project: ..\n{keys}")
    assert plan.expect.framework_version == framework and not plan.warnings
    assert [text for text in requirements(plan) if text.startswith("torch=")] == [wanted]
    assert plan.project.swapped == ("nvidia-cuda-runtime-cu12", "torch", "torchvision", "triton")
    assert plan.project.optional == ("nvidia-cuda-runtime-cu12", "triton")


def test_a_build_that_the_tables_lack_is_taken_from_the_projects_index_alone(project):
    index = "https://download.pytorch.org/whl/cu118"
    versions = {"torch": "2.4.1+cu118", "jinja2": "3.1.4"}
    locked(project, versions, declared=["torch"], indexes=dict.fromkeys(versions, index))
    plan = plan_of(project, "project: ..\nstack: cuda")
    assert software(plan) == ("cuda", "11.8", "2.4.1", "3.11") and plan.search.builds == ("project",)
    assert "torch==2.4.1+cu118" in requirements(plan) and "gcc" in plan.apt
    assert [(one.url, one.packages) for one in plan.indexes] == [(index, ("torch",))]
    assert not plan_of(project, "project: ..\nstack: ascend\narch: arm64").indexes


def test_an_adapter_in_the_lock_decides_the_stack_and_its_release(project):
    locked(project, CUDA_12_8 | {"torch": "2.7.1", "torch-npu": "2.7.1.post2"}, declared=["torch-npu"])
    plan = plan_of(project, "project: ..\narch: arm64")
    assert software(plan)[:3] == ("ascend", "8.5.0", "2.7.1") and "torch-npu==2.7.1.post2" in requirements(plan)


def test_the_python_is_one_that_the_project_and_the_stack_allow(project):
    locked(project, {"six": "1.16.0"}, python=">=3.9,<3.11", declared=["six"])
    assert plan_of(project, "project: ..").python_version == "3.10"
    said = refusal(project, "project: ..\npython: 3.11")
    assert "r.yaml:2:9: the project needs Python" in said and "pylock.toml:3" in said and "`python: 3.10`" in said

    locked(project, CUDA_12_8 | {"torch": "2.6.0"})
    project.write(".python-version", "3.13")
    assert plan_of(project, "project: ..\nstack: ascend").python_version == "3.11"


def test_a_python_that_the_locked_framework_lacks_takes_the_nearest_release(project):
    locked(project, {"torch": "1.8.1"}, python=">=3.6", declared=["torch"])
    assert software(plan_of(project, "project: ..")) == ("cpu", "", "1.8.1", "3.9")
    assert software(plan_of(project, "project: ..\npython: 3.11")) == ("cpu", "", "2.0", "3.11")


def test_a_limit_on_the_patch_release_goes_to_conda(project):
    locked(project, {"six": "1.16.0"}, python=">=3.10,<3.10.13", declared=["six"])
    assert plan_of(project, "project: ..").conda == ("python <3.10.13,>=3.10",)


def test_a_locked_projects_own_limit_yields_to_the_stack(project):
    locked(project, CUDA_12_8 | {"torch": "2.1.2"}, declared=["torch", "numpy>=2.2"])
    plan = plan_of(project, "project: ..\nstack: ascend")
    assert "numpy<2" in plan.constraints and "numpy" in requirements(plan) and "numpy" not in plan.project.swapped


def test_the_recipe_says_which_of_two_frameworks_is_meant(project):
    locked(project, {"torch": "2.7.1", "tensorflow": "2.18.0"}, declared=["torch", "tensorflow"])
    plan = plan_of(project, "project: ..\nframework: tensorflow")
    assert (plan.expect.framework, plan.expect.framework_version) == ("tensorflow", "2.18.0")
    assert "torch" in requirements(plan)


def test_a_recipe_for_the_cpu_stays_one(project):
    locked(project, CUDA_12_8)
    assert plan_of(project, "extends: cpu-torch\nproject: ..").expect.stack == "cpu"


def test_markers_are_judged_for_the_image(project):
    markers = {"colorama": "sys_platform == 'win32'", "tomli": "python_version < '3.11'"}
    locked(project, {"six": "1.16.0", "colorama": "0.4.6", "tomli": "2.0.1"}, declared=["six"], markers=markers)
    for python, names in {"3.10": {"six", "tomli"}, "3.12": {"six"}}.items():
        assert {pin.name for pin in plan_of(project, f"project: ..\npython: {python}").project.locked} == names


def test_the_hashes_follow_the_lock_and_not_the_checkout(project, tmp_path):
    def hashes(project):
        plan = plan_of(project, "project: ..")
        return inputs_hash(plan, "pip", {"conda": Section(inputs="", entries=())}), plan.hashes

    locked(project, CUDA_12_8)
    before = hashes(project)
    shutil.copytree(project, tmp_path / "elsewhere")
    with (tmp_path / "elsewhere/pyproject.toml").open("a") as file:
        file.write("[tool.ruff]\nline-length = 99\n")
    assert hashes(Project(tmp_path / "elsewhere")) == before

    locked(project, CUDA_12_8 | {"numpy": "2.2.5"})
    pip, moved = hashes(project)
    assert pip != before[0] and moved.request != before[1].request and moved.software == before[1].software
    locked(project, CUDA_12_8 | {"torch": "2.9.0"})
    assert hashes(project)[1].software != before[1].software


PYPROJECT = """
[project]
name = "app"
version = "1"
dependencies = ["six"]
[project.optional-dependencies]
train = ["tqdm"]
all = ["app[train]; python_version >= '3.8'", "rich"]
[dependency-groups]
dev = ["pytest"]
docs = ["mkdocs", {include-group = "dev"}]
cuda = ["timm"]
[tool.uv]
default-groups = ["dev", "cuda"]
constraint-dependencies = ["idna<3.8"]
override-dependencies = ["urllib3==1.26.18"]
"""


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        ("", ["six", "timm"]),
        (", groups: []", ["six"]),
        (", groups: [docs], extras: [all]", ["six", 'tqdm; python_version >= "3.8"', "rich", "mkdocs", "pytest"]),
    ],
)
def test_with_no_lock_the_declared_groups_and_extras_are_taken(project, keys, wanted):
    project.write("pyproject.toml", PYPROJECT)
    plan = plan_of(project, f"project: {{path: ..{keys}}}")
    assert [package.requirement for package in plan.packages if package.layer == "packages"] == wanted
    assert "idna<3.8" in plan.constraints and plan.overrides == ("urllib3==1.26.18",)
    assert plan.expect.framework == ("torch" if "timm" in wanted else "")


@pytest.mark.parametrize(
    ("more", "keys", "is_installed"),
    [
        ("", "", False),
        ("[build-system]", "", True),
        ("[build-system]", ", install: false", False),
        ("", ", install: true", True),
    ],
)
def test_only_a_package_is_installed(project, more, keys, is_installed):
    project.write("pyproject.toml", PYPROJECT + more)
    assert plan_of(project, f"project: {{path: ..{keys}}}").editable == (("/opt/src/app",) if is_installed else ())


def test_with_no_lock_sources_and_workspace_members_are_followed(project):
    project.write(
        "pyproject.toml",
        """
        [project]
        name = "app"
        dependencies = ["lib[fast]", "secret"]
        [tool.uv]
        workspace = {members = ["packages/*"]}
        index = [{name = "Our Index", url = "https://index.example/simple", explicit = true}]
        [tool.uv.sources]
        lib = {workspace = true}
        secret = {index = "Our Index"}
        tool = {git = "https://git.example/tool", tag = "v1"}
        unused = {git = "https://git.example/unused"}
        """,
    )
    project.write("packages/lib/pyproject.toml", '[project]\nname = "lib"\nversion = "1"\ndependencies = ["tool"]')
    plan = plan_of(project, "project: ..")
    assert requirements(plan) == ["secret", "lib[fast]", "tool"] and plan.editable == ("/opt/src/lib",)
    assert [(file.git, file.ref) for file in plan.files] == [("https://git.example/tool", "v1")]
    assert [(index.name, index.packages) for index in plan.indexes] == [("our-index", ("secret",))]


@pytest.mark.parametrize(
    ("files", "text", "words"),
    [
        ({}, "project: ../nowhere", "r.yaml:1:10: "),
        ({"setup.py": ""}, "project: ..", "other projects go under `pip:`"),
        ({"pyproject.toml": "[tool.ruff]"}, "project: ..", "under `pip:` instead"),
        ({"pyproject.toml": "a" + ".a" * 5000 + " = 1"}, "project: ..", "a key has more than"),
        ({"pyproject.toml": PYPROJECT}, "project: {path: .., extras: [trian]}", "did you mean `train`?"),
        ({"pyproject.toml": PYPROJECT}, "project: {path: .., extras: [docs]}", "move it to `groups:`"),
        ({"pyproject.toml": PYPROJECT.replace('"six"', '"six=1"')}, "project: ..", "pyproject.toml:5:1: "),
        ({"pyproject.toml": PYPROJECT, "uv.lock": "<<<<<<< HEAD\n"}, "project: ..", "uv.lock: uv cannot read it"),
        ({"pylock.toml": "lock-version = '1.0'"}, "project: ..", "pylock.toml: cannot be read"),
    ],
)
def test_mistakes_are_named(project, files, text, words):
    for name, content in files.items():
        project.write(name, content)
    assert words in refusal(project, text)
