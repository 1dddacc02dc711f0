"""Commands that need an engine or a download."""

import os
import pty

import pytest

from envbuild import api
from support.project import checks


def test_a_client_with_no_daemon_is_called_that(docker_project, tmp_path):
    env = {"DOCKER_HOST": f"unix://{tmp_path}/none"}
    assert "only a client here" in docker_project.run("build", "cpu-torch", status=3, env=env).stderr
    assert checks(docker_project.json("doctor", "--offline", status=3, env=env))["engine"]["status"] == "fail"


def test_a_client_with_no_buildx_is_called_that(docker_project):
    from envbuild.lock.programs import install_program

    prefix = install_program(api.Workspace(docker_project.folder).fetcher(), "docker-cli", ["docker-cli >=23"])
    env = {"PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
    assert "has no buildx plug-in" in docker_project.run("build", "cpu-torch", status=3, env=env).stderr


def test_doctor_reports_engine_mirrors_and_cards(docker_project, server):
    for name in ("dev/davinci_manager", "dev/davinci3"):
        docker_project.write(f"host/{name}", "")
    docker_project.write("host/usr/local/Ascend/driver/version.info", "Version=25.2.0\n")
    env = {"ENVBUILD_HOST_ROOT": str(docker_project / "host"), "ENVBUILD_MIRROR": f"pypi={server.url}"}
    found = checks(docker_project.json("doctor", env=env))
    assert "the same files, but not the same image ID" in found["engine"]["detail"]
    assert (found["pypi"]["status"], found["conda-forge"]["status"], found["arm64"]["status"]) == (
        "warn",
        "pass",
        "warn",
    )
    assert found["ascend"]["detail"].startswith("cards 3; driver 25.2.0, older than ascend 8.3.RC1, 8.5.0")


def test_a_live_line_on_a_terminal_and_plain_lines_elsewhere(project, server):
    (server.folder / "data").write_bytes(b"x" * 100_000)
    for name in ("plain", "bars"):
        project.recipe(name, f"files: [{{url: '{server.url}/data', to: /opt/data}}]")
    assert project.run("lock", "plain").stderr == "Downloading data ...\n"
    reading, writing = pty.openpty()
    with project.start("lock", "bars", stderr=writing, env={"TERM": "xterm", "LANG": "C.UTF-8"}) as process:
        process.communicate()
    shown = os.read(reading, 1 << 16).decode()
    os.close(reading), os.close(writing)
    assert "Downloading data  0 s" in shown
    assert shown.endswith(" s)\r\n")


def test_the_python_api_builds_and_smokes(docker_project, monkeypatch):
    for name, value in docker_project.env.items():
        monkeypatch.setenv(name, value)
    docker_project.recipe("through-api")
    workspace = api.Workspace(docker_project.folder)
    (built,) = api.build(workspace, ["through-api"]).results
    (report,) = api.smoke(workspace).results
    assert (report.id, report.level, report.passed) == (built.id, "static", True)
    with pytest.raises(api.EnvbuildError, match="no recipe"):
        api.render(workspace, ["none"])
    assert all(getattr(api, name) for name in api.__all__)
