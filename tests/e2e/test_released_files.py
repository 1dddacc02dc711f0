"""What the last release wrote opens and works, and every JSON key that it printed is still printed."""

import json
import os
import shutil
import subprocess

import pytest

from standins.packages import wheel
from support.project import REPOSITORY, Project, checks
from support.registry import tiny_image

RELEASED = "de20b59"
RECIPE = """
    python: 3.11
    target: modelarts
    pip: [six]
    files: [{from: word.txt, to: /opt/}]
    smoke: {script: own.py}
"""


@pytest.fixture
def released(tmp_path):
    """The variables with which the released code runs in place of today's."""
    folder = tmp_path / "released"
    folder.mkdir()
    archive = subprocess.run(["git", "-C", REPOSITORY, "archive", RELEASED, "builder", "recipes"], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the commit {RELEASED}; `git fetch --unshallow` brings it")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return {"PYTHONPATH": str(folder / "builder")}


def keys(value, path=""):
    if isinstance(value, dict):
        return {path, *(key for name, inner in value.items() for key in keys(inner, f"{path}.{name}"))}
    return {path, *(key for inner in value for key in keys(inner, path))} if isinstance(value, list) else {path}


def test_files_and_keys_of_the_last_release(docker, tmp_path, released):
    project = Project(tmp_path / "project", docker)
    project.env["ENVBUILD_CACHE"] = str(tmp_path / "store")
    project.write("recipes/word.txt", "carried")
    project.write("recipes/own.py", "import six\nassert open('/opt/word.txt').read() == 'carried'")
    project.write("recipes/old.yaml", RECIPE)
    project.write("job.log", "ModuleNotFoundError: No module named 'absent'\n")
    foreign = tiny_image(project)
    commands = [
        (0, "render", "old"),
        (0, "lock", "old"),
        (0, "fetch", "old"),
        (0, "build", "old"),
        (0, "smoke"),
        (0, "smoke", "--kubernetes", "--image", "registry.invalid/old:1"),
        (0, "run", "old", "true"),
        (0, "publish", "old", "--to", "old.tar"),
        (0, "audit", foreign, "--static"),
        (0, "patch", foreign, "--target", "modelarts", "--tag", "localhost/released:patched"),
        (0, "list"),
        (0, "doctor", "--offline"),
        (0, "explain", "job.log"),
        (0, "cache", "size"),
        (0, "cache", "prune", "--dry-run"),
        (0, "schema"),
        (2, "render", "absent"),
    ]

    def printed(env):
        return {tuple(words): project.json(*words, status=status, env=env) for status, *words in commands}

    before = printed(released)
    (old,) = before["build", "old"]["images"]
    project.run("cache", "export", "old", "old.bundle", env=released)
    log = docker.run(old["tag"], "envbuild-smoke")
    lock = (project / "recipes/old.lock").read_bytes()

    # Its report still opens the gate, whole, and its images can still be checked.
    project.run("publish", foreign, "--to", "foreign.tar", "--evidence", "evidence")
    (evidence,) = (project / "evidence").glob("*/report.json")
    (audited,) = before["audit", foreign, "--static"]["images"]
    kept = checks(json.loads(evidence.read_text()))
    assert kept.keys() == checks(audited).keys()
    assert all(check.items() <= kept[name].items() for name, check in checks(audited).items())
    assert project.image("audit", old["tag"])["passed"]
    project.write("old.log", log)
    assert old["tag"].split(":")[1][:12] in project.run("smoke", "--import", "old.log", status=2).stderr

    # Its recipe, lock, rendering and store build with no network.
    project.run("build", "old", "--locked", "--offline")
    assert (project / "recipes/old.lock").read_bytes() == lock
    (project / "recipes/old.lock").unlink()  # so that `lock` has changes to tell of
    after = printed({})
    assert checks(after["smoke",]["images"][0])["script"]["status"] == "pass"
    assert {command: lost for command in before if (lost := keys(before[command]) - keys(after[command]))} == {}

    # So does its bundle, with nothing else.
    elsewhere = Project(tmp_path / "elsewhere", docker)
    elsewhere.env["ENVBUILD_CACHE"] = str(tmp_path / "empty")
    shutil.copytree(project / "recipes", elsewhere / "recipes", ignore=shutil.ignore_patterns("*.lock"))
    elsewhere.run("cache", "import", project / "old.bundle")
    elsewhere.run("fetch", "old", "--offline")
    assert elsewhere.image("build", "old", "--offline")["tag"] == after["build", "old"]["images"][0]["tag"]


def test_a_released_lock_with_addresses_keeps_its_pins_where_the_bytes_match(project, server, released):
    for index in ("cpu", "cu126"):
        wheel(server.folder / index / "frame", "frame", f"1.0+{index}")
    server.intercept = lambda request: "/get" in request.path and request.reply(200, request.path.encode())
    project.env["ENVBUILD_ONLY_SOURCES"] = os.environ["ENVBUILD_ONLY_SOURCES"] + ",index-1"
    path = project / "recipes/r.lock"

    def declare(index, revision):
        download = f"{{url: '{server.url}/get?rev={revision}', to: /a}}"
        project.recipe("r", f"pip: ['--extra-index-url {server.url}/{index}', frame]\nfiles: [{download}]")

    declare("cpu", 1)
    project.run("fetch", "r", env=released)
    old, pins = path.read_bytes(), project.lock("r")
    wheel(server.folder / "cpu/frame", "frame", "2.0+cpu")

    assert "could not be checked" in project.run("fetch", "r", "--offline").stderr
    assert "does not record the recipe's addresses" in project.run("fetch", "r", "--locked").stderr
    assert path.read_bytes() == old
    project.run("fetch", "r")
    assert path.read_bytes() != old and project.lock("r") == pins
    assert "addresses" not in project.run("fetch", "r", "--locked", "--offline").stderr

    path.write_bytes(old)
    declare("cu126", 2)
    assert "outdated: file:get, pip" in project.run("fetch", "r", "--locked", status=2).stderr
    project.run("fetch", "r")
    assert project.lock("r")["pip"]["frame"]["version"] == "1.0+cu126"
    assert (project / "images/r/inputs/amd64/files-1/get").read_text() == "/get?rev=2"
