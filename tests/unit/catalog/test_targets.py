"""A platform's limits."""

import subprocess

import pytest

from envbuild.catalog.targets import size_limits
from support.plans import refusal


@pytest.mark.parametrize(
    ("target", "layers", "fatal"),
    [
        ("modelarts", [9, 5], []),
        ("modelarts", [9, 9], [False]),
        ("modelarts", [11], [False]),
        ("modelarts", [51], [True, True]),
        ("modelarts", [8, 8, 8, 8], [True]),
        ("modelarts-v1", [5, 5], [True]),
    ],
)
def test_sizes(target, layers, fatal):
    sizes = [(gigabytes * 10**9, "RUN x") for gigabytes in layers]
    breaches = [each for limits in size_limits(target) for each in limits.breaches(sum(layers) * 10**9, lambda: sizes)]
    assert [each.refused for each in breaches] == fatal


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("target: modelarts-inference", "r.yaml:1:9: nothing starts the image's server"),
        ("healthcheck: 'true'", "r.yaml:1:14: nothing starts the image's server"),
        ("target: slurm\nuser: 1000", "runs a job as whoever submits it"),
        ("expose: [70000]", "a port such as 8080"),
        ("cmd: serve\nhealthcheck: {test: 'true', interval: 30}", "a duration such as 30s"),
        ("target: modelarts-notebook\nfiles: [{from: r.yaml, to: /home/ma-user/work/}]", "which hides this"),
    ],
)
def test_what_a_target_cannot_take(project, content, said):
    assert said in refusal(project, content)


def test_a_batch_script_is_for_its_target_and_keeps_text_as_text(project):
    project.write("recipes/r.yaml", "stack: ascend")
    assert "set `target: slurm`" in project.run("smoke", "r", "--sbatch", status=2).stderr
    project.write("recipes/r.yaml", "stack: ascend\ntarget: slurm")
    script = project.run("smoke", "r", "--sbatch", "--devices=0,1", "--image=a/b:1\ntouch made").stdout
    assert "#SBATCH --gres=npu:2" in script
    project.write("apptainer", '#!/bin/sh\necho "$@"; env').chmod(0o755)
    env = {"PATH": f"{project.folder}:/usr/bin:/bin", "ASCEND_RT_VISIBLE_DEVICES": "1"}
    env |= dict.fromkeys(("PYTHONPATH", "PYTHONHOME", "CC", "CXX", "CPATH"), "/modules/of/the/cluster")
    said = subprocess.check_output(["bash", "-c", script, "job", "my.sif"], cwd=project.folder, env=env, text=True)
    assert said.startswith("exec my.sif /opt/envbuild/bin/envbuild-smoke ")
    assert "/modules/" not in said and "ASCEND_RT_VISIBLE_DEVICES=1" in said
    assert not (project / "made").exists()
    assert "--resource cannot be" in project.run("smoke", "r", "--sbatch", "--resource=a b", status=2).stderr
