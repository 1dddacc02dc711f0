"""With containerd's image store, envbuild itself gives a build's layers fixed times."""

import os
import uuid

import pytest

from envbuild.archives import piped_tar
from envbuild.engines.docker import engine as docker
from envbuild.engines.docker import layout
from envbuild.engines.model import BuildRequest, TimestampRewriteDirs
from envbuild.files import EPOCH
from support.engines import opened
from support.images import new_tag
from support.project import Project

ODD_FILES = r"""
import os
os.chdir("/opt")
for name in (b"plain", "数据".encode(), b"latin-\xe9", b"long" * 60):
    open(name, "wb").write(name)
os.link("plain", "hard")
os.symlink("far/" * 60, "soft")
os.mkfifo("pipe")
os.chown("plain", 3_000_000, 100)
os.chmod("plain", 0o4750)
os.utime("数据", (1000, 1000))
os.setxattr("数据", "security.capability", bytes.fromhex("0100000200a00000" + "00" * 12))
os.remove("/usr/bin/tac")
"""
LISTING = """
import os
for name in sorted(os.listdir(b"/opt")):
    path = b"/opt/" + name
    status, is_link = os.lstat(path), os.path.islink(path)
    content = os.readlink(path) if is_link else os.path.isfile(path) and open(path, "rb").read()
    attributes = [os.getxattr(path, each) for each in ([] if is_link else os.listxattr(path))]
    print(name, status.st_mode, status.st_uid, status.st_gid, status.st_nlink, content, attributes)
print(os.path.exists("/usr/bin/tac"))
"""


def test_only_times_change_and_never_a_bases(containerd, small_image, tmp_path):
    base = containerd.build(new_tag(), tmp_path / "base", f"FROM {small_image(containerd)}\nRUN touch /today")
    project = Project(tmp_path / 'a, "b"', containerd)
    project.write("recipes/odd.py", ODD_FILES)
    steps = "files: [{from: odd.py, to: /srv/}]\nrun: [python /srv/odd.py]"
    project.recipe("r", steps, start=f"base: {{image: '{base}'}}\npython: base\n")

    def times(tag):
        return list(map(int, containerd.run(tag, "stat", "-c%Y", "/opt/plain", "/opt/数据", "/today").split()))

    built = project.image("build", "r")
    plain, old, today = times(built["tag"])
    assert (plain, old, today > EPOCH) == (EPOCH, 1000, True)
    assert containerd.layers(built["tag"])[: len(containerd.layers(base))] == containerd.layers(base)
    fixed = containerd.run(built["tag"], "python", "-c", LISTING)
    assert project.image("build", "r", "--no-cache")["id"] == built["id"]
    assert not list(project.folder.glob(".envbuild/*/blobs"))

    project.write("envbuild.yaml", "same_image_id: false")
    project.run("build", "r", "--no-cache")
    assert times(built["tag"])[0] > EPOCH
    assert containerd.run(built["tag"], "python", "-c", LISTING) == fixed


@pytest.fixture
def build(containerd_project, monkeypatch):
    """Builds an image of one layer for each name. Returns it, and how many layers were read and how many sent."""
    project, engine = containerd_project, opened(containerd_project, monkeypatch)
    read, sent, unique = [], [], uuid.uuid4().hex
    has_later_times = layout.has_later_times
    monkeypatch.setattr(layout, "has_later_times", lambda blob: read.append(blob) or has_later_times(blob))
    # Beside the layers, an archive has two files of the layout, a manifest and a configuration.
    monkeypatch.setattr(docker, "piped_tar", lambda members: sent.append(len(members) - 4) or piped_tar(members))

    def run(*names, on_line=lambda line: None):
        for name in names:
            project.write(f"context/{name}", name + unique)
        dockerfile = project.write("context/Dockerfile", "FROM scratch\n" + "".join(f"COPY {n} /\n" for n in names))
        dirs = TimestampRewriteDirs(project / "scratch", project / "notes")
        read.clear()
        image = engine.build(BuildRequest(dockerfile.parent, dockerfile, new_tag(), "amd64", same_id=dirs), on_line)
        project.engine("save", "--output", project / "whole.tar", image.tags[0])
        return image, len(read), sent[-1]

    return run


def test_a_layer_is_read_and_sent_once_while_an_image_holds_it(build, containerd_project):
    first, *counts = build("a", "b")
    assert counts == [2, 2]
    second, *counts = build("a", "b", "c")
    assert (counts, second.layers[:2]) == ([1, 1], first.layers)

    containerd_project.engine("rmi", *first.tags, *second.tags)
    again, *counts = build("a", "b")
    assert (counts, again.id) == ([2, 2], first.id)

    for note in (containerd_project / "notes").iterdir():
        os.truncate(note, 5)
    assert build("a", "b", "c")[1:] == (3, 3)


def test_layers_are_sent_after_all_if_their_image_goes_during_the_build(build, containerd):
    first = build("a", "b")[0]
    tags = list(first.tags)
    second, *counts = build("a", "b", "c", on_line=lambda line: tags and containerd("rmi", tags.pop()))
    assert (counts[1], second.layers[:2]) == (3, first.layers)
