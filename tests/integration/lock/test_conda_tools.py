"""An image of a project has the packages that the real pixi or conda-lock installs."""

import os
import subprocess
import sys

import pytest
from uv import find_uv_bin

from envbuild.fetch.formats import extract_program
from envbuild.lock.conda import pin_tools
from envbuild.lock.installers import MICROMAMBA
from envbuild.project.workspace import Workspace

pytestmark = pytest.mark.heavy

PIXI = """
[workspace]
channels = ["conda-forge"]
platforms = ["linux-64"]
conda-pypi-map = {conda-forge = "names.json"}
[dependencies]
python = "3.11.*"
pip = "*"
pyyaml = "*"
idna = "<3.8"
[pypi-dependencies]
requests = "<2.32"
"""
ENVIRONMENT = """
channels: [conda-forge, nodefaults]
platforms: [linux-64]
dependencies: [python=3.11, pip, pyyaml, idna<3.8, {pip: [requests<2.32]}]
"""
LISTING = """
import glob, importlib.metadata as m, json, sys
records = (json.load(open(path)) for path in glob.glob(sys.prefix + "/conda-meta/*.json"))
print(*sorted(f"{row['name']}={row['version']}={row['build']}" for row in records))
print(*sorted({f"{dist.name}=={dist.version}" for dist in m.distributions()}))
"""


@pytest.fixture
def tool(docker_project, tmp_path_factory):
    """Run a program in the project. Each tool gets its table of names from a file, since it would download one."""
    home = tmp_path_factory.mktemp("tools")
    fetcher = Workspace(docker_project.folder).fetcher()
    entry = pin_tools(fetcher, [MICROMAMBA], "amd64", "2.36")["micromamba"]
    fetcher.fetch([entry])
    extract_program(fetcher.store.path(entry.sha256), entry.file, "micromamba", home / "micromamba")
    docker_project.write("names.json", "{}")
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env |= {"PATH": f"{home}/pixi/bin:{home}:{env['PATH']}", "XDG_CACHE_HOME": str(home)}
    env |= dict.fromkeys(["MAMBA_ROOT_PREFIX", "PIXI_HOME"], str(home))

    def run(*command):
        words = [str(word).replace("HOME", str(home)) for word in command]
        return subprocess.check_output(words, cwd=docker_project, env=env, text=True)

    return run


def assert_same_packages(project, own):
    project.write("recipes/conda-tools.yaml", "project: ..")
    (locked,) = project.json("lock", "conda-tools")["locks"]
    assert not locked["project"]["differences"]
    project.run("build", "conda-tools")
    held = project.run("run", "conda-tools", "--", "python", "-c", LISTING).stdout
    assert "requests==2.31.0" in own.split() and held.split() == own.split()


def test_pixi(docker_project, tool):
    tool("micromamba", "create", "--yes", "--quiet", "--prefix=HOME/pixi", "--channel=conda-forge", "pixi>=0.60,<0.70")
    docker_project.write("pixi.toml", PIXI)
    docker_project.write("names.json", '{"idna": "idna"}')
    tool("pixi", "install")
    own = tool(docker_project / ".pixi/envs/default/bin/python", "-c", LISTING)
    assert_same_packages(docker_project, own)


def test_conda_lock(docker_project, tool):
    conda_lock = [find_uv_bin(), "tool", "run", "--quiet", "--python", sys.executable, "conda-lock>=3,<5"]
    docker_project.write("environment.yml", ENVIRONMENT)
    names = (docker_project / "names.json").as_uri()
    tool(*conda_lock, "lock", "--conda=HOME/micromamba", f"--pypi_to_conda_lookup_file={names}")
    tool(*conda_lock, "install", "--conda=HOME/micromamba", "--prefix=HOME/env")
    assert_same_packages(docker_project, tool("HOME/env/bin/python", "-c", LISTING))
