"""The workflow's own commands, run here."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from envbuild.ci.workflow import workflow_text
from envbuild.project.affected import WORKFLOW
from support import registry as registries
from support.project import REPOSITORY, Project
from support.registry import PASSWORD, USER, program, proxy_to, refuse_oci, with_own_logins
from support.sources import commit, git

registry = registries.registry


def test_actionlint_accepts_the_workflows(project):
    def lint(*paths):
        return subprocess.run([program("actionlint"), *paths], capture_output=True, text=True)

    assert "ENVBUILD_REQUIREMENT" in project.run("init", "--ci").stderr
    result = lint(project / WORKFLOW, *(REPOSITORY / ".github/workflows").iterdir())
    assert result.returncode == 0, result.stdout
    assert (REPOSITORY / WORKFLOW).read_text() == workflow_text(".")
    assert lint(project.write("broken.yml", workflow_text(".").replace("steps.list", "steps.lost"))).returncode == 1


def run_workflow(project, event, payload, *options, ghcr="", done=()):
    """act reads the workflow, and runs its steps on this machine. Actions and the install of envbuild are left out.

    The jobs in `done` do nothing.
    """
    workflow, temp = yaml.safe_load((project / WORKFLOW).read_text()), project.folder.parent
    workflow["on"] = workflow.pop(True)  # as YAML 1.1 reads that key
    workflow["defaults"] = {"run": {"working-directory": str(project.folder)}}
    workflow["env"]["GHCR"] = ghcr
    for name, job in workflow["jobs"].items():
        steps = [step for step in job["steps"] if "run" in step and step.get("name") != "Install envbuild"]
        for step in steps:
            step["run"] = f"GITHUB_STEP_SUMMARY={temp}/summary\n{step['run']}"
        job["steps"] = [{"run": "true"}] if name in done else steps
    (temp / "workflow.yml").write_text(yaml.safe_dump(workflow, sort_keys=False))
    (temp / "event.json").write_text(json.dumps(payload | {"repository": {"default_branch": "trunk"}}))
    env = os.environ | project.env | {"ACT_DISABLE_VERSION_CHECK": "1", "XDG_CACHE_HOME": str(temp / "act")}
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    command = [program("act"), event, "--workflows", temp / "workflow.yml", "--eventpath", temp / "event.json"]
    command += ["--platform=ubuntu-24.04=-self-hosted", "--no-cache-server"]
    command += [f"--env=GITHUB_REPOSITORY={USER}/models", f"--secret=GITHUB_TOKEN={PASSWORD}", *options]
    ran = subprocess.run(command, cwd=project.folder, env=env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout[-3000:] + ran.stderr[-3000:]


def test_the_workflows_own_commands_publish_what_a_change_affects(docker, tmp_path, registry):
    project = Project(tmp_path / "project", with_own_logins(docker, tmp_path))
    project.run("init", "--ci")
    project.recipe("untouched")
    base = commit(project)
    project.recipe("flow", "target: modelarts\n")
    project.recipe("private", "extends: cambricon-torch\n", start="")
    project.run("lock", "flow")
    commit(project)
    run_workflow(project, "pull_request", {"number": 1, "pull_request": {"base": {"sha": base}}}, ghcr=registry.host)
    summary = (tmp_path / "summary").read_text()
    assert "NOT BUILT" in summary and re.findall(r"### (\w+):\S+: (\w+)", summary) == [("flow", "passed")]
    (tmp_path / "summary").unlink()
    run_workflow(project, "push", {"ref": "refs/heads/main", "before": base}, "--job=plan")
    assert not (tmp_path / "summary").exists()  # here, main is a branch like any other
    assert registry.get("_catalog").json()["repositories"] == []

    with proxy_to(registry) as swr:
        swr.intercept = refuse_oci
        push = "push", {"ref": "refs/heads/trunk", "before": base}, f"--var=SWR_DESTINATION={swr.host}/org"
        secrets = f"--secret=SWR_USERNAME={USER}", f"--secret=SWR_PASSWORD={PASSWORD}"
        run_workflow(project, *push, *secrets, "--job=release", ghcr=registry.host)
        assert 'auth"' not in (tmp_path / "docker/config.json").read_text()
        assert "latest" not in registry.tags("org/flow")
        run_workflow(project, *push, *secrets, "--job=join", ghcr=registry.host, done=["release"])

    proven = json.loads((project / "evidence/flow-amd64/report.json").read_text())
    for name in (f"{USER}/flow", "org/flow"):
        assert registry.manifest(name, "latest")["config"]["digest"] == proven["id"]


@pytest.mark.heavy
def test_the_weekly_job_pushes_a_branch_with_newer_pins(docker_project, tmp_path):
    """`gh` is a stand-in that records its arguments; the remote is a folder."""
    project = docker_project
    project.run("init", "--ci")
    for requirement in ("six==1.15.0", "six"):  # the second lock keeps the first one's pin
        project.recipe("old", f"pip: [{requirement}]\n")
        project.run("lock", "old")
    commit(project)
    git(project, "init", "--bare", tmp_path / "origin")
    git(project, "remote", "add", "origin", tmp_path / "origin")
    keep_body = f'[ "$1" != pr ] || cp "$RUNNER_TEMP/body" {tmp_path}'
    project.write("../bin/gh", f'#!/bin/sh\necho "$@" >> {tmp_path}/asked\n{keep_body}\n').chmod(0o755)
    project.env["PATH"] = f"{tmp_path}/bin:{project.env['PATH']}"

    run_workflow(project, "schedule", {}, "--job=update-locks")  # act reads the matrix of a job that is skipped

    assert "recipes/old.lock" in git(project, "diff", "--name-only", "HEAD~", "origin/envbuild/locks")
    assert "pr create --head envbuild/locks" in (tmp_path / "asked").read_text()
    assert re.search(r"six +1\.15\.0 ", (tmp_path / "body").read_text())
