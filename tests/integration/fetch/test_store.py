"""The store under a command that is stopped, a disk that fills up, and pruning."""

import signal
import subprocess

import pytest

from envbuild.fetch.store import Store
from support.downloads import DATA, SHA256, downloading_recipe, in_turn, stall
from support.engines import wait_until
from support.project import Project


@pytest.fixture
def tiny_disk(tmp_path):
    (tmp_path / "store").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200k", "tiny", tmp_path / "store"], check=True)
    yield
    subprocess.run(["umount", tmp_path / "store"], check=True)


def test_a_full_disk_is_foreseen_or_reported(project, server, tmp_path, tiny_disk):
    downloading_recipe(project, server, tmp_path)
    said = project.run("fetch", "cpu-torch", status=3).stderr
    assert "downloading needs about" in said
    assert "ENVBUILD_CACHE" in said
    assert "the disk is full" in project.run("lock", "r", status=3).stderr
    assert not list(tmp_path.glob("store/blobs/*"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stop_in_mid_download_leaves_nothing_half_written(project, server, tmp_path, number):
    downloading_recipe(project, server, tmp_path)
    in_turn(server, stall)
    with project.start("lock", "r") as process:
        wait_until(lambda: list(tmp_path.glob("store/partial/*")))
        process.send_signal(number)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode in (130, -signal.SIGKILL)
    assert not [*tmp_path.glob("store/blobs/*"), *project.folder.glob("recipes/r.lock*")]
    project.run("lock", "r")
    assert project.lock("r")["file:data"]["data"]["sha256"] == SHA256


def test_prune_keeps_what_another_projects_lock_names(project, server, tmp_path):
    downloading_recipe(project, server, tmp_path)
    (project / "recipes").rename(project / "envs")
    project.run("lock", "envs/r.yaml")
    other, pinned = Project(tmp_path / "other"), Store(tmp_path / "store").path(SHA256)
    other.run("cache", "prune", env=project.env)
    assert pinned.exists()
    (project / "envs/r.lock").unlink()
    other.run("cache", "prune", env=project.env)
    assert not pinned.exists()


def test_prune_removes_only_envbuilds_own_unused_files(project, server, tmp_path):
    downloading_recipe(project, server, tmp_path)
    project.run("lock", "r")
    store = Store(tmp_path / "store")
    project.run("cache", "prune")
    unused = store.path(store.add(project.write("other", "no lock names this")))
    foreign = [
        project.write(store.root / name, "mine") for name in ("notes.txt", "blobs/thesis.pdf", "scratch/draft", "uv/x")
    ]
    project.write("poetry.lock", "[[package]]")
    assert project.json("cache", "prune", "--dry-run")["files"] == 1
    assert unused.exists()
    project.run("cache", "prune")
    assert (unused.exists(), store.path(SHA256).exists()) == (False, True)
    assert project.json("cache", "size")["folders"]["blobs"] == len(DATA) + len("mine")
    project.run("cache", "prune", "--all")
    assert not store.path(SHA256).exists()
    assert all(path.exists() for path in foreign)
