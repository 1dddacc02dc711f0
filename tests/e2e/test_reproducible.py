"""The same image from the same lock: elsewhere, later, with no network, and without root."""

import os
import shutil
import subprocess
import sys

import pytest

from standins.native import library
from standins.packages import sdist, wheel
from support.engines import on_every_engine, remove_with_mounts
from support.project import REPOSITORY, Project
from support.sources import on_small

EXTENSION = {
    "setup.py": "from setuptools import Extension, setup\n"
    "setup(name='fast', version='1.0', ext_modules=[Extension('fast', ['fast.c'])])",
    "fast.c": """#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", __FILE__ " " __DATE__ " " __TIME__};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
""",
}
RECIPE = """
    apt: [gcc, libc6-dev]
    pip: [six, fast-1.0.tar.gz, holder-1.0-py3-none-any.whl]
    files: [{from: tools, to: /opt/tools}]
    replace: [{library: libheld.so, with: fix/libheld.so}]
    user: 1000:100
"""


@pytest.mark.heavy
def test_an_air_gapped_machine_builds_the_same_image_id(tmp_path, scratch, podman):
    here = Project(tmp_path / "here", podman)
    here.recipe("same", RECIPE)
    here.write("recipes/tools/run.sh", "#!/bin/sh\n").chmod(0o775)
    sdist(here / "recipes", "fast", "1.0", EXTENSION)
    wheel(here / "recipes", "holder", "1.0", {"holder/libheld.so": library(tmp_path / "libheld.so")})
    library(here / "recipes/fix/libheld.so", "int stand_in(void) { return 1; }")
    first = here.image("build", "same")
    here.run("cache", "export", "same", tmp_path / "bundle.tar")

    # Another folder, umask, time zone and file dates; an empty store, no engine, no lock, and no route.
    there = Project(tmp_path / "另一台 机器")
    shutil.copytree(here / "recipes", there / "recipes", ignore=shutil.ignore_patterns("*.lock"))
    subprocess.run(
        "chmod -R go= recipes; find recipes -exec touch -d 2031-05-06 {} +", shell=True, cwd=there.folder, check=True
    )
    there.env = {"ENVBUILD_CACHE": str(scratch / "gap"), "TZ": "Asia/Shanghai", "ENVBUILD_MIRROR": "china"}
    there.program = ["unshare", "--net", *there.program]
    try:
        assert "offline" in there.run("build", "same", "--offline", "--engine=embedded", status=3).stderr
        (tmp_path / "cut.tar").write_bytes((tmp_path / "bundle.tar").open("rb").read(3_000_000))
        assert "damaged, cut short" in there.run("cache", "import", tmp_path / "cut.tar", status=2).stderr
        there.run("cache", "import", tmp_path / "bundle.tar", umask=0o077)
        second = there.image("build", "same", "--offline", "--no-cache", "--engine=embedded", umask=0o077)
    finally:
        remove_with_mounts(scratch / "gap")
    assert (second["tag"], second["id"]) == (first["tag"], first["id"])
    assert (there / "recipes/same.lock").read_text() == (here / "recipes/same.lock").read_text()


@on_every_engine
@pytest.mark.heavy
def test_verify_says_what_the_engine_promises_and_names_unstable_files(engine_project, small_image):
    project = engine_project
    on_small(project, small_image, "steady", "run: [echo steady > /opt/steady]")
    promised = "all that this engine can promise" if project.engine.kind == "docker" else "with the same image ID"
    assert promised in project.run("build", "steady", "--verify").stdout
    on_small(project, small_image, "steady", "run: ['echo steady > /opt/steady; date +%N > /opt/stamp']")
    assert project.image("build", "steady", "--verify", status=1)["differences"] == ["/opt/stamp (content)"]
    assert ":held" not in project.engine("images", "--format={{.Repository}}:{{.Tag}}").stdout


@pytest.mark.heavy
@pytest.mark.parametrize("recipe", ["cpu-tf115", "cpu-torch"])
@on_every_engine
def test_shipped_recipes_repeat(engine_project, recipe):
    verified = engine_project.image("build", recipe, "--verify")["verified"]
    assert verified == ("same-files" if engine_project.engine.kind == "docker" else "same-id")


@pytest.mark.heavy
def test_a_user_who_is_not_root_builds_and_smokes_with_the_embedded_engine(scratch, cache, podman):
    """The user exists only in a mount namespace of the test's own."""
    home, uid = scratch / "ann", 4242
    project = Project(home / "project")
    uv = [sys.executable, "-m", "uv", "--quiet", "--system-certs"]
    subprocess.run([*uv, "venv", "--python", "/usr/bin/python3", home / "venv"], check=True)
    subprocess.run(
        [*uv, "pip", "install", "--link-mode=copy", "--python", home / "venv/bin/python", REPOSITORY], check=True
    )
    project.recipe("r", "user: 1000:100")
    shutil.copytree("/etc", home / "etc", symlinks=True)
    with (home / "etc/passwd").open("a") as passwd:
        passwd.write(f"ann:x:{uid}:{uid}::{home}:/bin/sh\n")
    subprocess.run(["chown", "-R", f"{uid}:{uid}", home, "--from=0"], check=True)
    subprocess.run(["chown", "-R", "0:0", home / "etc"], check=True)
    become = f'mount --bind {home}/etc /etc && exec setpriv --reuid={uid} --regid={uid} --clear-groups "$@"'
    project.program = ["unshare", "--mount", "sh", "-c", become, "sh", home / "venv/bin/envbuild"]
    project.env = {
        "HOME": str(home),
        "ENVBUILD_CACHE": str(home / "cache"),
        "USER": "ann",
        "LOGNAME": "ann",
        "PATH": "/usr/bin:/bin",
    }
    project.env |= {"ENVBUILD_ENGINE": "embedded", "XDG_RUNTIME_DIR": str(home)}
    assert "/etc/subuid" in project.run("build", "r", status=3).stderr
    for name in ("subuid", "subgid"):
        (home / "etc" / name).write_text("ann:300000:65536\n")
    try:
        project.run("build", "r")
        assert project.image("smoke")["passed"]
        project.run("shell", "r", "--code=.", input="touch made")
    finally:
        for pause in home.rglob("pause.pid"):  # the process that keeps rootless Podman's namespace
            os.kill(int(pause.read_text()), 15)
    assert (project / "recipes/r.lock").stat().st_uid == (project / "made").stat().st_uid == uid
