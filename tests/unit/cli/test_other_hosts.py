"""Hosts that the tests cannot be: simulated by taking away what those lack."""

import os
import sys

import pytest

from envbuild import api
from envbuild.engines import embedded
from envbuild.errors import Unavailable
from envbuild.fetch import clients

# The standard library and the dependencies are loaded first, as they would be for their own system.
PRETEND = """
import asyncio, os, runpy, shutil, signal, socket, ssl, subprocess, sys, tempfile, urllib.request, zoneinfo
import filelock, requests, typer
sys.platform = sys.argv.pop(1)
if sys.platform == "win32":
    sys.modules.update(fcntl=None, resource=None, pwd=None, grp=None)
    del signal.SIGHUP, signal.SIGPIPE, signal.SIGKILL, socket.AF_UNIX, os.geteuid
runpy.run_module("envbuild", run_name="__main__")
"""


@pytest.mark.parametrize(("platform", "advice"), [("win32", "WSL 2"), ("darwin", "install docker")])
def test_what_needs_no_engine_works_and_the_rest_says_what_it_needs(project, platform, advice):
    project.program, project.env["PATH"] = [sys.executable, "-c", PRETEND, platform], str(project / "empty")
    project.env["ENVBUILD_ENGINE"] = ""
    project.run("init", "mine", "--from", "cpu-torch")
    assert "written" in project.run("render", "mine").stdout
    assert "properties" in project.json("schema")
    assert "no module `a`" in project.run("explain", input="ModuleNotFoundError: No module named 'a'\n").stdout
    for command in (["build", "cpu-torch"], ["audit", "any"], ["doctor", "--offline"]):
        ran = project.run(*command, status=3)
        assert advice in ran.stdout + ran.stderr


def test_a_host_with_no_debian_address_is_given_the_line_to_write(project, monkeypatch):
    for name in ("ENVBUILD_HOST_ROOT", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(project.folder))
    monkeypatch.setenv("ENVBUILD_ONLY_SOURCES", "debian")
    monkeypatch.setattr(clients, "APT_TEMPLATES", project / "none")
    monkeypatch.setattr("envbuild.api._doctor._engines", lambda workspace: [])
    (note,) = api.init(api.Workspace(project.folder), "mine").notes
    (check,) = [check for check in api.doctor(api.Workspace(project.folder)) if check.id == "debian"]
    for said in (note, check.fix):
        assert "`mirror: china`" in said and str(project / "envbuild/envbuild.yaml") in said
    project.write("envbuild/envbuild.yaml", "mirror: china")
    assert api.init(api.Workspace(project.folder), "other").notes == ()


def test_ubuntus_limit_on_user_namespaces_is_named(project, monkeypatch):
    monkeypatch.setenv("ENVBUILD_HOST_ROOT", str(project.folder))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    project.write("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n")
    with pytest.raises(Unavailable, match="user namespaces") as caught:
        embedded.check_rootless()
    assert "apt install podman" in caught.value.fix


def test_one_recipes_os_error_does_not_end_the_others(project):
    for name in "ab":
        project.write(f"recipes/{name}.yaml", "extends: cpu-torch")
    project.write("envbuild.yaml", "images_folder: images")
    project.write("images/a", "a file in its folder's place")
    result = project.json("render", "--all", status=3)
    assert [each["recipe"] for each in (*result["errors"], *result["images"])] == ["a", "b"]
