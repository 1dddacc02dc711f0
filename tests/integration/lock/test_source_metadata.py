"""What a source package requires is read without running its code on this machine."""

import os

import pytest

from envbuild.lock.settings import ResolveSettings
from envbuild.lock.uv import MetadataNeeded, ResolverRequest, compile_pins
from envbuild.lock.wheels import Platform
from envbuild.project.workspace import Workspace
from standins.packages import sdist, wheel
from support.sources import on_small

# It needs no build requirement, so nothing that is withheld from the resolver would keep it from running.
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import os, runpy
def prepare_metadata_for_build_wheel(folder, config_settings=None):
    lines = ["Metadata-Version: 2.1", "Name: curious", "Version: 1.0"]
    lines += ["Requires-Dist: " + name for name in runpy.run_path("setup.py")["requires"]]
    os.mkdir(folder + "/curious-1.0.dist-info")
    with open(folder + "/curious-1.0.dist-info/METADATA", "w") as stream:
        stream.write("\\n".join(lines))
    return "curious-1.0.dist-info"
"""
CURIOUS = """
import contextlib, os, urllib.request
requires = ["ran"]
if "MADE_UP_TOKEN" in os.environ:
    requires.append("saw-variable")
if os.path.exists({private!r}):
    requires.append("saw-file")
with contextlib.suppress(OSError):
    open({outside!r}, "w").close()
with contextlib.suppress(OSError):
    urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open({url!r}, timeout=5)
"""


def offer(project, *names):
    for name in names:
        wheel(project / "recipes/links", name, "1.0")
    project.env["ENVBUILD_ONLY_SOURCES"] = os.environ["ENVBUILD_ONLY_SOURCES"] + ",index-1"


@pytest.mark.parametrize("line", ["curious", "../curious"])
def test_a_packages_code_reaches_nothing_of_this_machines(docker_project, server, tmp_path, line):
    project, outside = docker_project, tmp_path / "outside"
    private = project.write("private.txt", "made up")
    setup = CURIOUS.format(private=str(private), outside=str(outside), url=f"{server.url}/reached")
    files = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "setup.py": setup}
    sdist(project / "recipes/links", "curious", "1.0", files)
    for name, content in files.items():
        project.write(f"curious/{name}", content)
    wheel(project / "recipes/links", "curious", "0.9")  # which is no reason to pass over the source
    offer(project, "ran", "saw-variable", "saw-file")
    project.recipe("r", f"pip: [--no-index, --find-links links, {line}]")
    project.run("lock", "r", env={"MADE_UP_TOKEN": "made up"})
    assert (set(project.lock("r")["pip"]), outside.exists(), server.requests) == ({"curious", "ran"}, False, [])


def test_static_metadata_needs_no_engine(project):
    files = {"pyproject.toml": PYPROJECT, "PKG-INFO": "Metadata-Version: 2.2\nName: a\nVersion: 1\nRequires-Dist: b\n"}
    sdist(project / "recipes", "a", "1", files)
    table = "[project]\nname = 'b'\nversion = '1'\ndependencies = ['c']\nrequires-python = '>=3.11'\n"
    sdist(project / "recipes/links", "b", "1", {"pyproject.toml": PYPROJECT + table})
    offer(project, "c")
    project.recipe("r", "pip: [--no-index, --find-links links, a-1.tar.gz]")
    project.run("lock", "r", env={"ENVBUILD_ENGINE": "docker", "DOCKER_HOST": f"unix://{project.folder}/absent"})
    assert set(project.lock("r")["pip"]) == {"a", "b", "c"}


def test_a_build_requirement_cannot_name_a_file_of_this_machine(project):
    private = project.write("private.txt", "made-up")
    pyproject = f"[project]\nname = 'a'\nversion = '1'\n[build-system]\nrequires = ['-r {private}']\n"
    project.write("a/real.toml", pyproject)
    (project / "a/pyproject.toml").symlink_to("real.toml")
    project.recipe("r", "pip: [--no-index, ../a]")
    assert "names no package of an index" in project.run("lock", "r", status=2).stderr


def test_a_release_for_a_later_python_than_this_machines_is_not_passed_over(project, server, monkeypatch):
    files = sdist(server.folder / "late", "late", "2.0", {"setup.py": ""}), wheel(server.folder / "late", "late", "1.0")
    links = (f'<a href="{file.name}" data-requires-python="&gt;=3.14">{file.name}</a>' for file in files)
    (server.folder / "late/index.html").write_text("".join(links))
    monkeypatch.setenv("ENVBUILD_MIRROR", f"pypi={server.url}")
    fetcher, request = Workspace(project.folder).fetcher(), ResolverRequest({"user": ["late"]})
    with pytest.raises(MetadataNeeded, match=r"late 2\.0"):
        compile_pins(fetcher, Platform("3.14.0", "amd64", "2.36"), request, project.folder, ResolveSettings())


@pytest.mark.heavy
def test_a_package_that_needs_a_program_is_taken_at_its_record(docker_project, small_image):
    project = docker_project
    files = {"setup.py": "import subprocess; subprocess.run(['made-up-config'])"}
    sdist(project / "recipes", "needy", "1.0", files)
    on_small(project, small_image, "r", "pip: [needy-1.0.tar.gz]")
    assert "no network or compiler" in project.run("lock", "r", status=2).stderr
    files |= {"PKG-INFO": "Name: needy\nVersion: 1.0\n", "needy.egg-info/PKG-INFO": ""}
    sdist(project / "recipes", "needy", "1.0", files | {"needy.egg-info/requires.txt": "six\n"})
    assert "that it records" in project.run("lock", "r").stderr
    assert set(project.lock("r")["pip"]) == {"needy", "six"}
