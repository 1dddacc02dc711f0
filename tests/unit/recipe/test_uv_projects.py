"""What is read from a uv.lock that the real uv made of local files, and from a pylock.toml."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from envbuild.lock.keys import inputs_hash
from envbuild.plan.pins import Section
from envbuild.project.exclusions import Exclusions
from envbuild.project.workspace import Workspace
from standins.packages import wheel
from support.plans import plan_of, refusal
from support.project import Project

APP = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = ["six"]\n'


def lock(project, settings, head=APP):
    project.write("pyproject.toml", f"{head}[tool.uv]\n{settings}\n")
    command = [find_uv_bin(), "lock", "--quiet", "--no-cache", "--offline", "--python", sys.executable]
    subprocess.run(command, cwd=project, check=True)


def written_lock(project, head=""):
    """Write what uv does for an index that gives no hashes."""
    project.write("pyproject.toml", APP)
    project.write(
        "uv.lock",
        f"""version = 1\nrequires-python = ">=3.10"\n{head}
[[package]]\nname = "app"\nversion = "1"\nsource = {{ virtual = "." }}\ndependencies = [{{ name = "six" }}]
[[package]]\nname = "six"\nversion = "1.0"\nsource = {{ registry = "https://corp.example/simple" }}
sdist = {{ url = "https://corp.example/six-1.0.tar.gz" }}
wheels = [
    {{ url = "https://corp.example/six-1.0-py3-none-any.whl", size = 9 }},
    {{ url = "https://corp.example/six-1.0-py2-none-any.whl", hash = "sha256:{"a" * 64}" }},
]
""",
    )


def pins(project, text="project: .."):
    return {pin.name: pin for pin in plan_of(project, text).project.locked}


def hashes(project):
    plan = plan_of(project, "project: ..")
    return inputs_hash(plan, "pip", {name: Section(inputs="", entries=()) for name in names(plan)}), plan.hashes


def names(plan):
    return ["conda", *(f"file:{file.name}" for file in plan.files)]


def test_a_file_with_no_hash_is_pinned_by_its_version(project):
    written_lock(project)
    six = pins(project)["six"]
    assert six.version == "1.0" and six.files == {"six-1.0-py2-none-any.whl": "a" * 64}


def test_an_undeclared_index_is_a_mirror_of_pypi_only_if_hashes_can_show_it(project):
    written_lock(project)
    assert pins(project)["six"].index == ""
    lines = (project / "uv.lock").read_text().splitlines()
    project.write("uv.lock", "\n".join(line for line in lines if "hash" not in line))
    assert pins(project)["six"].index == "corp.example"


def test_an_index_in_uv_toml_is_no_mirror_of_pypi(project):
    written_lock(project)
    project.write("uv.toml", '[[index]]\nname = "corp"\nurl = "https://corp.example/simple"')
    assert pins(project)["six"].index == "corp"


@pytest.mark.parametrize("path", ["..", "../member"])
def test_a_package_from_a_local_folder_of_wheels_keeps_to_it(project, path):
    wheel(project / "../轮 子", "six", "1.16.0")
    project.write("member/pyproject.toml", APP.replace("app", "member"))
    lock(project, 'index = [{name = "own", url = "../轮 子", format = "flat"}]\nworkspace.members = ["member"]')
    assert pins(project, f"project: {path}")["six"].index == "own"


def test_a_pylock_that_names_files_by_path_takes_them_from_that_folder(project):
    wheel(project / "wheels", "six", "1.16.0")
    file = f'{{path = "wheels/six-1.16.0-py3-none-any.whl", hashes.sha256 = "{"a" * 64}"}}'
    package = f'{{name = "six", version = "1.16.0", wheels = [{file}]}}'
    project.write("pylock.toml", f'lock-version = "1.0"\ncreated-by = "pip"\npackages = [{package}]')
    (index,) = plan_of(project, "project: ..").indexes
    assert (index.name, index.flat, index.url) == ("wheels", True, (project / "wheels").as_uri())
    assert pins(project)["six"].index == "wheels"


def test_the_python_is_one_that_the_locks_environments_cover(project):
    written_lock(project, "supported-markers = [\"python_full_version >= '3.13'\"]")
    assert plan_of(project, "project: ..").python_version == "3.13"
    assert "set `python: 3.13`" in refusal(project, "project: ..\npython: 3.11")


def test_a_lock_for_another_system_is_refused(project):
    written_lock(project, "supported-markers = [\"sys_platform == 'darwin'\"]")
    assert "uv.lock: it is not for Linux" in refusal(project, "project: ..")


def test_a_lock_for_arm64_alone_gives_its_versions_to_amd64(project):
    wheel(project / "wheels", "six", "1.0")
    lock(project, "no-index = true\nfind-links = ['wheels']\nenvironments = [\"platform_machine == 'aarch64'\"]")
    assert pins(project, "project: ..\narch: amd64")["six"].version == "1.0"


@pytest.mark.parametrize("is_absolute", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        'sources.six.index = "own"\n[[tool.uv.index]]\nname = "own"\nformat = "flat"\nurl = "{}"',
        'sources.six.path = "{}/six-1.16.0-py3-none-any.whl"',
    ],
)
def test_a_checkout_elsewhere_has_the_same_hashes(tmp_path, settings, is_absolute):
    first, second = Project(tmp_path / "first"), Project(tmp_path / "deeper/项目 #2")
    folder = tmp_path / "shared" if is_absolute else first / "wheels"
    wheel(folder, "six", "1.16.0")
    lock(first, settings.format(folder if is_absolute else "wheels"))
    shutil.copytree(first, second, dirs_exist_ok=True)
    assert hashes(first) == hashes(second)


def test_a_login_in_the_projects_files_does_not_go_into_the_image(project):
    index = 'index = [{name = "corp", url = "https://bob:%s@corp.example/simple"}]'
    package = f"{APP}[build-system]\n[tool.uv]\n"
    project.write("pyproject.toml", package + index % "s3cretpw")
    said = refusal(project, "project: ..")
    assert "pyproject.toml:8:1: " in said and "`${VAR}`" in said and "s3cretpw" not in said
    assert not plan_of(project, "project: {path: .., install: false}").folders

    project.write("pyproject.toml", package + index % "${PASSWORD}")
    project.write("uv.toml", index % "s3cretpw")
    plan = plan_of(project, "project: ..")
    private = Exclusions(Workspace(project), plan, Path(project)).private
    assert project / "uv.toml" in private and project / "pyproject.toml" not in private
