"""The target `modelarts-notebook`, with the real ipykernel."""

from support.project import checks, has
from support.trials import after

KERNEL = "/home/ma-user/.local/share/jupyter/kernels/envbuild/kernel.json"


def test_a_kernel_answers_and_a_foreign_image_is_told_and_patched(docker_project, torch_image):
    project = docker_project
    project.recipe("r", "target: modelarts-notebook", start="extends: cpu-torch\n")
    tag = project.image("build", "r")["tag"]
    printed = project.run("smoke", "r", "--verbose").stdout
    assert "the kernel `envbuild` started, and a cell imported torch 2.7.1" in printed
    assert "X86_64" in printed.partition("Architecture")[2]
    shadow = "mkdir /shadow; echo 'raise OSError(7)' > /shadow/torch.py; export PYTHONPATH=/shadow"
    assert "`import torch; print" in after(project.engine, tag, shadow)["kernel"]["detail"]

    lines = f"FROM {tag}\nUSER 0\nRUN rm -r /home/ma-user/.local\n"
    foreign = project.engine.build("localhost/no-kernel:1", project / "foreign", lines)
    has(checks(project.image("audit", foreign, "--static", status=1))["target-kernel"], "fail", "envbuild patch")
    project.run("patch", foreign, "--target=modelarts-notebook", "--tag=localhost/kernel:1")
    has(checks(project.image("audit", "localhost/kernel:1", "--static"))["target-kernel"], "pass")
    assert project.engine.run("localhost/kernel:1", "cat", KERNEL) == project.engine.run(tag, "cat", KERNEL).strip()


def test_an_image_with_no_ipykernel_cannot_be_a_notebook(docker_project, small_image):
    project, plain = docker_project, small_image(docker_project.engine)
    said = project.run("patch", plain, "--target=modelarts-notebook", "--tag=localhost/kernel:2").stderr
    assert "has no ipykernel" in said
    found = checks(project.image("audit", "localhost/kernel:2", status=1))
    has(found["target-kernel"], "fail", "install ipykernel")
    assert (found["kernel"]["status"], "jupyter_client" in found["kernel"]["detail"]) == ("fail", True)
