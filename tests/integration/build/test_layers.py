"""Large packages have layers of their own, with the same bytes wherever they stand; and files are read by layer."""

import json
import random

import msgspec

from envbuild.fetch.store import Store
from envbuild.image.files import ImageFiles
from envbuild.plan.layers import LARGE_BYTES
from envbuild.render.commands import MAX_LISTED
from standins.packages import Signer, deb, wheel
from support.engines import on_every_engine, opened
from support.project import checks, has


def large(seed):
    return random.Random(seed).randbytes(LARGE_BYTES)


@on_every_engine
def test_a_change_of_one_large_wheel_leaves_the_layers_above_it_as_they_were(engine_project):
    project = engine_project
    for name, version in (("first", "1.0"), ("first", "2.0"), ("second", "1.0"), ("small", "1.0")):
        data = b"" if name == "small" else large(name + version)
        wheel(project / "recipes/wheels", name, version, {f"space/{name}/code.py": "x = 1", f"space/{name}/data": data})
    built, project.env["ENVBUILD_ONLY_SOURCES"] = [], "pypi,conda-forge,debian,debian-security,index-1"
    for version in ("1.0", "2.0"):
        project.recipe("r", f"pip: [--no-index, -f wheels, first=={version}, second, small]")
        built.append(project.engine.layers(project.image("build", "r")["tag"]))
    is_same = "".join("=" if one == other else "x" for one, other in zip(*built, strict=True))
    assert is_same.lstrip("=").startswith("x==x")  # first; second and small; envbuild's own files, with the lock


def test_more_wheels_than_a_command_lists_are_installed_from_a_mounted_list(docker_project):
    project, names = docker_project, [f"many{number}" for number in range(MAX_LISTED + 1)]
    project.env["ENVBUILD_ONLY_SOURCES"] = "pypi,conda-forge,debian,debian-security,index-1"
    for name in names:
        wheel(project / "recipes/wheels", name, "1.0")
    project.recipe("r", f"pip: [--no-index, -f wheels, {', '.join(names)}]")
    project.engine.run(project.image("build", "r")["tag"], "python", "-c", f"import {', '.join(names)}")
    text = (project / "images/r/Dockerfile").read_text()
    assert "$(cat /mnt/inputs/packages.txt)" in text and all(f"{name}==1.0" in text for name in names)


def test_a_large_deb_is_unpacked_before_what_it_depends_on_and_configured_after(docker_project, server):
    project = docker_project
    deb(server.folder / "kernels.deb", "kernels", "1", {"opt/kernels": large(0)}, depends="runtime")
    deb(server.folder / "runtime.deb", "runtime", "1", {"opt/runtime": b""})
    with Signer() as signer:
        signer.publish(server.folder, "/")
    project.env["ENVBUILD_MIRROR"] = f"own={server.url}"
    project.recipe(
        "r", "apt: [kernels]\napt_sources: [{name: own, url: 'http://own.example', suite: /, trusted: true}]"
    )
    tag = project.image("build", "r")["tag"]
    assert "unpack-debs.sh" in (project / "images/r/Dockerfile").read_text()
    assert project.engine.run(tag, "dpkg-query", "-Wf${Status}", "kernels") == "install ok installed"


CHANGES = """
RUN cd /opt && printf new > same-size && touch -r kept same-size \
 && rm -r folder && mkdir folder && echo > folder/later \
 && rm first && chmod 700 closed && ln -sfn kept link && cp /bin/true "$(printf 'odd\\377')"
"""


@on_every_engine
def test_what_is_learnt_from_the_changed_files_is_what_reading_all_gives(
    engine_project, small_image, tmp_path, monkeypatch
):
    project, python = engine_project, "/opt/python/bin/python"
    lines = f"FROM {small_image(project.engine)}\nRUN cd /opt && mkdir folder closed && touch kept folder/gone first"
    lines += (
        " && ln first second && ln first third && cp /bin/true same-size && truncate -s 3 same-size && ln -s a link"
    )
    tags = [
        project.engine.build(f"localhost/layers:{number}", project / "image", text)
        for number, text in enumerate([lines, lines + CHANGES])
    ]
    engine, read_whole = opened(project, monkeypatch), []

    class Watched(ImageFiles):
        def _read_all(self):
            read_whole.append(self.image.id)
            return super()._read_all()

    first, second = map(engine.require_image, tags)
    Watched(engine, Store(tmp_path / "one"), first, python)
    quick, whole = Watched(engine, Store(tmp_path / "one"), second, python), ImageFiles(engine, Store(tmp_path), second)
    assert read_whole == [first.id]
    for learnt, true in zip(msgspec.structs.astuple(quick.index), msgspec.structs.astuple(whole.index), strict=True):
        differing = {path for path in {*learnt, *true} if learnt.get(path) != true.get(path)}
        assert {
            path for path in differing if not path.startswith(("/run/", "/etc/mtab", "/etc/host", "/etc/resolv"))
        } == set()


def test_smoke_finds_a_fault_among_the_changed_files(docker_project):
    project = docker_project
    project.recipe("r")
    project.run("build", "r")
    project.run("smoke")
    project.recipe("r", "run: [rm /opt/python/lib/libsqlite3.so*]")
    project.run("build", "r")
    found = checks(json.loads(project.run("smoke", "--json").stdout)["images"][0])
    has(found["links"], "warn", "libsqlite3")
