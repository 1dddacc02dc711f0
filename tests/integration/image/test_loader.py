"""The model of the loader, against the real one."""

import json

import pytest

from envbuild import api
from envbuild.image.files import ImageFiles
from envbuild.image.inventory import ImageInventory

DLOPEN_EACH = """
import ctypes, json, os, sys
for path in json.load(sys.stdin):
    if not os.fork():
        try:
            ctypes.CDLL(path)
            error = ""
        except OSError as caught:
            error = str(caught)
        os.write(1, ("\\nLOAD " + json.dumps([path, error]) + "\\n").encode())
        os._exit(0)
    os.wait()
"""


def disagreements(project, tag, monkeypatch):
    """Between the loader's model and a real dlopen, of each module and plug-in in a process of its own."""
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    workspace = api.Workspace(project.folder)
    image = workspace.engine().require_image(tag)
    inventory = ImageInventory(ImageFiles(workspace.engine(), workspace.store, image))
    foreseen = {}
    for path, outcome in inventory.first_loads.items():
        among = [*inventory.process.start.objects, *outcome.objects]
        unbound = (inventory.loader.undefined(each.elf.imported(), among) for each in outcome.objects.values())
        foreseen[path] = bool(outcome.unmet or any(unbound))
    command = "run", "--rm", "--interactive", "--network=none", tag, "python", "-c", DLOPEN_EACH
    lines = project.engine(*command, input=json.dumps(list(foreseen))).stdout.splitlines()
    real = dict(json.loads(line[5:]) for line in lines if line.startswith("LOAD "))
    assert len(real) > 50
    print(f"{tag}: {len(real)} of {len(foreseen)} opened, {sum(map(bool, real.values()))} failed")
    return {path: real.get(path) for path in foreseen if path not in real or bool(real[path]) != foreseen[path]}


def test_the_link_check_agrees_with_dlopen(docker_project, torch_image, monkeypatch):
    assert disagreements(docker_project, torch_image, monkeypatch) == {}


@pytest.mark.heavy
@pytest.mark.parametrize("recipe", ["cpu-tf115", "cuda-torch", "cuda-tf2"])
def test_shipped_recipes_get_no_false_fail(recipe, docker_project, monkeypatch):
    tag = docker_project.image("build", recipe)["tag"]
    assert docker_project.image("audit", tag, "--static", "--gpu", "a100")["level"] == "static"
    assert disagreements(docker_project, tag, monkeypatch) == {}
