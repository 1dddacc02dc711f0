"""A project's uv.lock, made by the real uv from an index on loopback, decides the pins."""

import hashlib
import subprocess
import sys

import pytest
from uv import find_uv_bin

from standins.packages import wheel
from support.project import checks

RELEASES = {
    "eb-top": {"1.0": ["eb-low>=1", "eb-forced>=2"], "2.0": ["eb-low"]},
    "eb-low": {"1.0": [], "1.1": [], "1.2": [], "1.3": [], "2.0": []},
    "eb-forced": {"1.0": [], "2.0": []},
    "eb-extra": {"1.0": [], "2.0": []},
    "eb-late": {"1.0": ["eb-low>=1.2"]},
}
PYPROJECT = """
[project]
name = "app"
version = "1"
requires-python = ">=3.10"
dependencies = ["eb-top>=1"]
[project.optional-dependencies]
train = ["eb-extra>=1"]
[tool.uv]
index = [{{name = "own", url = "{}"}}]
constraint-dependencies = ["eb-low>=1.1"]
override-dependencies = ["eb-forced==1.0"]
"""
LOCKED = {"eb-top": "1.0", "eb-low": "1.1", "eb-forced": "1.0"}


def uv(project, *arguments):
    command = [find_uv_bin(), *arguments, "--quiet", "--no-cache", "--python", sys.executable]
    return subprocess.run(command, cwd=project, check=True, stdout=subprocess.PIPE, text=True).stdout


def offer(server, name):
    """Write the project's page, with the hashes of its files."""
    files = sorted((server.folder / name).glob("*.whl"))
    links = (
        f'<a href="{file.name}#sha256={hashlib.sha256(file.read_bytes()).hexdigest()}">{file.name}</a>'
        for file in files
    )
    (server.folder / name / "index.html").write_text("\n".join(links))


@pytest.fixture
def app(docker_project, server, monkeypatch):
    for name, releases in RELEASES.items():
        for version, requires in releases.items():
            wheel(server.folder / name, name, version, requires=requires)
        offer(server, name)
    docker_project.env["ENVBUILD_MIRROR"] = f"own={server.url}"
    docker_project.write("pyproject.toml", PYPROJECT.format(server.url))
    uv(docker_project, "lock", "--resolution=lowest")
    docker_project.recipe("r", "project: ..")
    return docker_project


def versions(project):
    return {name: entry["version"] for name, entry in project.lock("r")["pip"].items()}


def differences(project, *options):
    (locked,) = project.json("lock", "r", *options)["locks"]
    return {row["name"]: (row["locked"], row["taken"], row["reason"]) for row in locked["project"]["differences"]}


def test_the_lock_has_the_projects_versions_and_follows_its_file(app):
    assert "3 packages are as uv.lock has them" in app.run("lock", "r").stdout and versions(app) == LOCKED
    assert "uv.lock decides the version of eb-low" in app.run("lock", "r", "--update", "eb-low").stderr
    assert versions(app) == LOCKED

    uv(app, "lock", "--resolution=lowest", "--upgrade-package=eb-low==1.2")
    rendered = (app / "images/r/Dockerfile").read_text()
    assert "out of date (pip)" in app.run("build", "r", "--locked", status=2).stderr
    assert (app / "images/r/Dockerfile").read_text() == rendered
    app.recipe("r", "project: {path: .., extras: [train]}")
    assert not differences(app) and versions(app) == LOCKED | {"eb-low": "1.2", "eb-extra": "1.0"}


def test_what_the_recipe_forces_moves_least_and_says_why(app):
    app.recipe("r", "project: ..\npip: [eb-late]")
    found = differences(app)
    assert found.keys() == {"eb-low", "eb-late"} and versions(app)["eb-top"] == "1.0"
    assert found["eb-low"][:2] == ("1.1", "1.2") and "depend" in found["eb-low"][2] and "eb-late" in found["eb-low"][2]
    assert differences(app) == found  # the lock keeps the reason


def test_a_file_that_is_not_the_locked_one_is_refused(app, server):
    wheel(server.folder / "eb-low", "eb-low", "1.1", files={"eb_low.py": "other"})
    offer(server, "eb-low")
    said = app.run("lock", "r", status=2).stderr
    assert "eb_low-1.1-py3-none-any.whl from `own` is not the file that uv.lock pins" in said


@pytest.mark.heavy
def test_the_image_has_what_uv_installs_and_a_workspace_member_is_editable(app):
    build = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    app.write("lib/pyproject.toml", f'[project]\nname = "lib"\nversion = "1"\ndependencies = ["eb-extra<2"]\n{build}')
    app.write("lib/src/lib/__init__.py", "")
    text = (app / "pyproject.toml").read_text().replace('["eb-top>=1"]', '["eb-top>=1", "lib"]')
    app.write("pyproject.toml", text + 'workspace = {members = ["lib"]}\nsources = {lib = {workspace = true}}\n')
    uv(app, "sync")
    listing = "import importlib.metadata as m, lib; print(*sorted(f'{d.name}=={d.version}' for d in m.distributions()))"
    own = subprocess.check_output([app / ".venv/bin/python", "-c", listing], text=True).split()
    app.run("build", "r")
    held = app.run("run", "r", "--", "python", "-c", listing).stdout.split()
    assert "lib==1" in own and [line for line in held if line.startswith(("eb-", "lib", "app"))] == own
    assert checks(app.image("smoke", "r"))["requirements"]["status"] in ("pass", "warn")


def test_pypis_package_does_not_replace_one_of_that_name_in_the_projects_index(docker_project, server):
    wheel(server.folder / "six", "six", "1.16.0")
    offer(server, "six")
    docker_project.env["ENVBUILD_MIRROR"] = f"own={server.url}"
    source = f'source = [{{name = "own", url = "{server.url}", priority = "explicit"}}]\n'
    docker_project.write("pyproject.toml", f'[tool.poetry]\n{source}dependencies.six = {{source = "own"}}')
    docker_project.recipe("r", "project: ..")
    docker_project.run("lock", "r")
    assert versions(docker_project) == {"six": "1.16.0"}  # PyPI has a later one

    # pdm.lock names no index, so only the hash tells.
    (own,) = (server.folder / "six").glob("*.whl")
    files = f'files = [{{file = "{own.name}", hash = "sha256:{hashlib.sha256(own.read_bytes()).hexdigest()}"}}]'
    docker_project.write("pyproject.toml", f'[project]\ndependencies = ["six"]\n[tool.pdm]\n{source}')
    docker_project.write("pdm.lock", f'[metadata]\n[[package]]\nname = "six"\nversion = "1.16.0"\n{files}')
    docker_project.run("lock", "r", "--update")
    assert docker_project.lock("r")["pip"]["six"]["source"] == "own"


def test_a_local_package_that_names_another_by_address_gets_the_one_that_is_pinned(docker_project):
    table = '[project]\nname = "{}"\nversion = "1"\ndependencies = [{}]\n'
    docker_project.write("lib/pyproject.toml", table.format("lib", ""))
    pdm = "[tool.pdm]\ndistribution = true"
    docker_project.write("pyproject.toml", table.format("app", '"lib @ file:///${PROJECT_ROOT}/lib"') + pdm)
    docker_project.recipe("r", "project: ..")
    docker_project.run("lock", "r")
    assert docker_project.lock("r")["pip"].keys() == {"app", "lib"}


def test_a_release_with_none_of_the_locked_files_is_refused(app, server):
    file = server.folder / "eb-low/eb_low-1.1-py3-none-any.whl"
    file.write_bytes(file.read_bytes() + b"\0")
    file.rename(file.with_name("eb_low-1.1-py2.py3-none-any.whl"))
    offer(server, "eb-low")
    assert "`own` has eb-low 1.1, but none of the files that uv.lock pins" in app.run("lock", "r", status=2).stderr


def test_an_added_package_is_written_as_it_is_read_again(app):
    """The image holds the lock, so a difference would change the tag at the next build."""
    app.write("lib/pyproject.toml", '[project]\nname = "lib"\nversion = "1"')
    app.recipe("r", "project: ..\npip: [../lib]")
    app.run("lock", "r")
    assert '"reason": ""' not in (app / "recipes/r.lock").read_text()
    assert "differs from r in no Python package" in app.run("lock", "r", "--cpu-twin").stderr
