"""What earlier releases built and stored works, and every JSON key that the last one printed is still printed."""

import json
import os
import re
import shutil
import subprocess

import pytest

from standins.packages import wheel
from support.project import REPOSITORY, Project, checks
from support.registry import tiny_image
from support.sources import on_small

COMMITS = {"0.1.0": "de20b59", "0.2.0": "1337ebb"}
OWN = """
    env: {B: b, A: a}
    files: [{from: word.txt, to: /opt/}, {from: code, to: /opt/code}]
    smoke: {script: own.py}
"""


def released(tmp_path, release):
    """The variables with which the released code runs in place of today's."""
    folder, commit = tmp_path / "released", COMMITS[release]
    folder.mkdir()
    archive = subprocess.run(["git", "-C", REPOSITORY, "archive", commit, "builder", "recipes"], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the commit {commit}; `git fetch --unshallow` brings it")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return {"PYTHONPATH": str(folder / "builder"), "PYTHONDONTWRITEBYTECODE": ""}


def write_files(project):
    project.write("recipes/word.txt", "carried")
    project.write("recipes/code/sub/a.txt", str(project.folder))
    project.write("recipes/own.py", "assert open('/opt/word.txt').read() == 'carried'")


def own_store(project, folder, cache=None):
    """With the tests' downloads, if their cache is given."""
    project.env["ENVBUILD_CACHE"] = str(folder)
    if cache and (cache / "blobs").is_dir():
        subprocess.run(["cp", "-rl", cache / "blobs", folder.mkdir() or folder], capture_output=True)


def keys(value, path=""):
    if isinstance(value, dict):
        return {path, *(key for name, inner in value.items() for key in keys(inner, f"{path}.{name}"))}
    return {path, *(key for inner in value for key in keys(inner, path))} if isinstance(value, list) else {path}


@pytest.mark.parametrize("release", COMMITS)
def test_an_earlier_releases_image_is_used_with_its_results(docker_project, small_image, tmp_path, release):
    use_an_earlier_image(docker_project, small_image, released(tmp_path, release))


@pytest.mark.heavy
@pytest.mark.parametrize("engine", ["containerd", "podman"], indirect=True)
def test_an_earlier_image_on_the_other_engines(engine_project, small_image, tmp_path):
    use_an_earlier_image(engine_project, small_image, released(tmp_path, "0.2.0"))


def use_an_earlier_image(project, small_image, earlier):
    engine, name = project.engine, f"old{os.urandom(4).hex()}"
    write_files(project)
    lines = f"FROM {small_image(engine)} AS small\nRUN rm -r /opt/envbuild\n"
    if engine.name == "podman":  # there, those releases let a base's input hash stand
        lines += "FROM scratch\nCOPY --from=small / /\nENV PATH=/opt/python/bin:/usr/sbin:/usr/bin"
    plain = engine.build("localhost/plain:1", project / "plain", lines)
    recipe = project.recipe(name, OWN, start=f"base: {{image: '{plain}'}}\npython: base\n")
    tag = project.image("build", name, env=earlier)["tag"]
    # No card is here, so the real log gets a made-up result of one.
    card = json.dumps({"id": "train-device", "status": "pass", "detail": "written by a test"})
    log = re.sub(r'\{[^{}]*"id": ?"train-device"[^{}]*\}', card, engine.run(tag, "envbuild-smoke"))
    project.write("card.log", log)
    assert project.image("smoke", "--import", "card.log", env=earlier)["level"] == "device"
    project.run("render", name)

    def refusal(path, edit):
        text = path.read_text()
        path.write_text(text + edit)
        said = project.run("smoke", status=2).stderr
        path.write_text(text)
        return said

    # Before the first use and after it, when there is a record.
    for file_said in (
        "one of its files has changed (word.txt, code)",
        "these files have changed: recipes/code/sub/a.txt",
    ):
        assert "the recipe has changed (labels)" in refusal(recipe, "labels: {a: b}")
        assert file_said in refusal(project / "recipes/code/sub/a.txt", "edited")
        report = project.image("smoke")
        assert (report["tag"], checks(report)["script"]["status"]) == (tag, "pass")
    assert project.run("run", name, "cat", "/opt/word.txt").stdout.strip() == "carried"
    on_a_card = "--to", "old.tar", "--dry-run", "--require", "device"
    assert tag.split(":")[1] in project.run("publish", *on_a_card).stdout

    said = project.run("build", name).stderr
    assert "envbuild has changed" in said and f"{tag} stays, with its results" in said
    assert project.image("smoke")["tag"] != tag
    assert f"or run `envbuild publish {tag}`" in project.run("publish", *on_a_card, status=1).stderr
    assert project.image("smoke", "--import", "card.log")["tag"] == tag
    assert tag.split(":")[1] in project.run("publish", tag, *on_a_card).stdout


def test_an_earlier_image_that_was_changed_under_its_tag_is_not_taken(docker_project, small_image, tmp_path):
    project, engine, name = docker_project, docker_project.engine, f"old{os.urandom(4).hex()}"
    on_small(project, small_image, name, "")
    tag = project.image("build", name, env=released(tmp_path, "0.2.0"))["tag"]
    container = engine("create", "--pull=never", tag).stdout.strip()
    engine("commit", container, tag)
    engine("rm", container)
    assert "needs a new build" in project.run("smoke", status=2).stderr


@pytest.mark.parametrize("release", COMMITS)
def test_an_earlier_releases_store_and_bundle_build_with_no_network(docker_project, cache, tmp_path, release):
    project, earlier = docker_project, released(tmp_path, release)
    own_store(project, tmp_path / "store", cache)
    write_files(project)
    shutil.copy(REPOSITORY / "tests/released" / release / "old.yaml", project / "recipes")
    lock = project.write("recipes/old.lock", (REPOSITORY / "tests/released" / release / "old.lock").read_bytes())
    project.run("cache", "export", "old", "old.bundle", env=earlier)
    written = lock.read_bytes()
    tag = project.image("build", "old", "--locked", "--offline")["tag"]
    assert lock.read_bytes() == written

    elsewhere = Project(tmp_path / "elsewhere", project.engine)
    own_store(elsewhere, tmp_path / "empty")
    shutil.copytree(project / "recipes", elsewhere / "recipes", ignore=shutil.ignore_patterns("*.lock"))
    elsewhere.run("cache", "import", project / "old.bundle")
    assert elsewhere.image("build", "old", "--offline")["tag"] == tag


def test_the_json_keys_of_the_last_release(docker_project, small_image, tmp_path):
    project, earlier = docker_project, released(tmp_path, "0.2.0")
    write_files(project)
    on_small(project, small_image, "old", OWN + "    target: modelarts\n    pip: [six]")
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

    before = printed(earlier)
    (project / "recipes/old.lock").unlink()  # so that `lock` has changes to tell of
    after = printed({})
    for printed_by in (before, after):  # a key may come to take more forms, which the schema nests deeper
        printed_by["schema",] = dict.fromkeys(printed_by["schema",]["properties"])
    assert {command: lost for command in before if (lost := keys(before[command]) - keys(after[command]))} == {}


def test_a_released_lock_with_addresses_keeps_its_pins_where_the_bytes_match(project, server, tmp_path):
    for index in ("cpu", "cu126"):
        wheel(server.folder / index / "frame", "frame", f"1.0+{index}")
    server.intercept = lambda request: "/get" in request.path and request.reply(200, request.path.encode())
    project.env["ENVBUILD_ONLY_SOURCES"] = os.environ["ENVBUILD_ONLY_SOURCES"] + ",index-1"
    path = project / "recipes/r.lock"

    def declare(index, revision):
        download = f"{{url: '{server.url}/get?rev={revision}', to: /a}}"
        project.recipe("r", f"pip: ['--extra-index-url {server.url}/{index}', frame]\nfiles: [{download}]")

    declare("cpu", 1)
    project.run("fetch", "r", env=released(tmp_path, "0.1.0"))
    old, pins = path.read_bytes(), project.lock("r")
    wheel(server.folder / "cpu/frame", "frame", "2.0+cpu")

    for options in (["--offline"], ["--offline", "--locked"]):
        assert "`envbuild lock r --arch amd64 --trust-pins`" in project.run("fetch", "r", *options, status=3).stderr
    assert "does not record the recipe's addresses" in project.run("fetch", "r", "--locked").stderr
    assert path.read_bytes() == old
    project.run("fetch", "r")
    assert path.read_bytes() != old and project.lock("r") == pins | {"choices": {}}
    assert "addresses" not in project.run("fetch", "r", "--locked", "--offline").stderr

    path.write_bytes(old)
    project.run("lock", "r", "--trust-pins", "--dry-run", env={"ENVBUILD_ONLY_SOURCES": "git"})
    assert path.read_bytes() == old
    project.run("lock", "r", "--trust-pins", env={"ENVBUILD_ONLY_SOURCES": "git"})
    project.run("fetch", "r", "--locked", "--offline")
    assert project.lock("r") == pins | {"choices": {}}

    path.write_bytes(old)
    declare("cu126", 2)
    assert "out of date (file:get, pip)" in project.run("fetch", "r", "--locked", status=2).stderr
    project.run("fetch", "r")
    assert project.lock("r")["pip"]["frame"]["version"] == "1.0+cu126"
    assert (project / "images/r/inputs/amd64/files-1/get").read_text() == "/get?rev=2"
