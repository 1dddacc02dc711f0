"""Huawei publishes hashes for the zips that hold its installers. These zips and their hashes are the tests' own."""

import zipfile

import pytest

from envbuild.files import file_sha256
from standins import cann

TOOLKIT = "Ascend-cann-toolkit_8.5.0_linux-x86_64"


@pytest.fixture(scope="module")
def installers(tmp_path_factory):
    return cann.installers(tmp_path_factory.mktemp("cann"), "8.5.0", "910b")


@pytest.fixture
def project(docker_project, server, installers):
    """The server stands for Huawei's."""
    cann.serve_zips(docker_project, server, installers)
    docker_project.recipe("r", "stack: {name: ascend, version: 8.5.0}")
    return docker_project


def pinned_file(project):
    return project.lock("r")[f"file:{TOOLKIT}.run"][f"{TOOLKIT}.run"]["file"]


@pytest.mark.heavy
def test_the_zip_is_pinned_unseen_and_its_installer_is_run(project, server):
    project.run("lock", "r", env={"ENVBUILD_MIRROR": ""})
    assert (pinned_file(project), server.requests) == (f"{TOOLKIT}.zip", [])
    assert project.engine.run(project.image("build", "r", "--locked")["tag"], "ask-operators") == "original\n"


def test_a_first_download_that_is_not_the_publishers_is_refused(project, server, cache):
    (cache / "blobs" / file_sha256(server.folder / f"{TOOLKIT}.zip")).unlink(missing_ok=True)
    with zipfile.ZipFile(server.folder / f"{TOOLKIT}.zip", "a") as archive:
        archive.writestr("added", "")
    said = project.run("build", "r", status=3).stderr
    assert f"{TOOLKIT}.zip" in said and "sha256" in said


def test_the_users_own_installer_takes_the_zips_place(project, installers):
    project.run("lock", "r")
    (project / "vendor").symlink_to(installers[0].parent)
    assert f"is out of date (file:{TOOLKIT}.run" in project.run("fetch", "r", "--locked", status=2).stderr
    project.run("fetch", "r")
    assert pinned_file(project) == f"{TOOLKIT}.run"


def test_a_zip_in_the_vendor_folder_needs_no_download(project, server):
    (project / "vendor").symlink_to(server.folder)
    project.run("fetch", "r", env={"ENVBUILD_MIRROR": ""})
    assert (pinned_file(project), server.requests) == (f"{TOOLKIT}.zip", [])
