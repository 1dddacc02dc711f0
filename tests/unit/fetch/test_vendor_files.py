"""A vendor's download that is not as expected: the error shows what came and the way round, and the file is kept."""

import hashlib
import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from envbuild.build.engine_build import _download_bytes
from envbuild.errors import InputError, Unavailable
from envbuild.lock.resolve import Update
from envbuild.plan.assemble import read_recipe
from envbuild.project.locking import update_lock
from envbuild.project.unit import BuildUnit
from envbuild.project.vendor_files import check_vendor_files
from envbuild.project.workspace import Workspace
from envbuild.render.context import _mounted
from support.project import REPOSITORY

STEM = "Ascend-cann-toolkit_8.5.0_linux-x86_64"
RUN, ZIP = f"{STEM}.run", f"{STEM}.zip"
INSTALLER = b"#!/bin/sh\necho installed\n"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


NESTED = zipped({ZIP: zipped({RUN: INSTALLER, f"{STEM}.sh": ""}), f"{ZIP}.cms": "", f"{ZIP}.crl": ""})
LAYOUTS = {
    "nested": NESTED,
    "flat": zipped({RUN: INSTALLER, f"{RUN}.cms": ""}),
    "among others": zipped({"docs.zip": "", ZIP: zipped({"patch.run": "", f"folder/{RUN}": INSTALLER})}),
    "named otherwise": zipped({"inner.zip": zipped({"toolkit.run": INSTALLER})}),
}
SURPRISES = {
    "no installer": (zipped({ZIP: zipped({"setup.tar.gz": ""}), f"{ZIP}.cms": ""}), f"{ZIP}/setup.tar.gz"),
    "two installers": (zipped({"a.run": "", "b.run": ""}), "b.run"),
    "damaged inside": (zipped({ZIP: "text"}), "not a zip file"),
    "no zip": (b"7z\xbc\xaf", "not a zip file"),
}


@pytest.fixture
def huawei(project, server, tmp_path, monkeypatch):
    """`publish` sets what the server sends and what its hash is said to be. `installer` locks, fetches and unzips."""
    monkeypatch.setenv("ENVBUILD_MIRROR", f"ascend={server.url}")
    monkeypatch.setenv("ENVBUILD_CACHE", str(tmp_path / "store"))
    recipe = project.write("recipes/r.yaml", "stack: {name: ascend, version: 8.5.0}\narch: amd64")

    def publish(served, hashed=None):
        (server.folder / ZIP).write_bytes(served)
        project.write("compat/ascend.yaml", json.dumps({"hashes": {ZIP: hashlib.sha256(hashed or served).hexdigest()}}))

    def locked():
        unit = BuildUnit(Workspace(project.folder), read_recipe(recipe, project.folder), "amd64")
        return update_lock(unit, Update()).unit

    def installer():
        unit = locked()
        fetcher, (pin,) = unit.workspace.fetcher(unit.plan), unit.sections[f"file:{RUN}"].entries
        fetcher.fetch_file(unit.plan.file(RUN), pin)
        return _mounted(fetcher.store, pin).read_bytes()

    return SimpleNamespace(publish=publish, locked=locked, installer=installer)


def kept_file(error):
    return Path(re.search(r"is kept as (\S+)", error.value.fix)[1]).read_bytes()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_installer_is_taken_out_of_its_zip(huawei, layout):
    huawei.publish(LAYOUTS[layout])
    assert huawei.installer() == INSTALLER


@pytest.mark.parametrize("surprise", SURPRISES)
def test_a_zip_of_another_shape_is_shown_and_kept_and_the_way_round_works(huawei, project, surprise):
    content, shown = SURPRISES[surprise]
    huawei.publish(content)
    with pytest.raises(InputError, match=re.escape(shown)) as error:
        huawei.installer()
    assert kept_file(error) == content
    assert f"in the vendor folder as {RUN}" in error.value.fix
    project.write(f"vendor/{RUN}", INSTALLER)
    assert huawei.installer() == INSTALLER


def test_a_copy_that_is_not_the_pinned_file_is_refused_until_the_pin_is_moved(huawei, project):
    huawei.publish(NESTED)
    project.write(f"vendor/{RUN}", INSTALLER)
    check_vendor_files(huawei.locked())
    mended = INSTALLER.replace(b"installed", b"INSTALLED")  # of the same size
    project.write(f"vendor/{RUN}", mended)
    with pytest.raises(InputError, match="is not the pinned file") as error:
        check_vendor_files(huawei.locked())
    assert f"--update {RUN}" in error.value.fix
    check_vendor_files(update_lock(huawei.locked(), Update(names=[RUN])).unit)
    assert huawei.installer() == mended


def test_a_zip_with_another_hash_is_kept_unused_and_a_corrected_table_moves_the_pin(huawei):
    huawei.publish(NESTED, hashed=b"an earlier upload")
    with pytest.raises(Unavailable, match="has the wrong bytes") as error:
        huawei.installer()
    assert kept_file(error) == NESTED
    assert "put the installer in the vendor folder" in error.value.fix
    huawei.publish(NESTED)
    assert huawei.installer() == INSTALLER


@pytest.mark.parametrize("reply", ["<!DOCTYPE html>Sign in", "<?xml ?><Error>Sign in</Error>", '{"error": "Sign in"}'])
def test_a_servers_reply_in_place_of_the_zip_is_shown(huawei, reply):
    huawei.publish(reply.encode(), hashed=NESTED)
    with pytest.raises(Unavailable, match=r"a web page.*Sign in") as error:
        huawei.installer()
    assert kept_file(error) == reply.encode()


def test_a_wheel_that_was_cut_short_is_not_pinned(project):
    name = "npu_bridge-1.15.0-py3-none-manylinux2014_x86_64.whl"
    project.write(f"vendor/{name}", NESTED[:100])
    project.write(
        "recipes/r.yaml", "stack: {name: ascend, version: 9.1.0}\nframework: {name: tensorflow, version: 1.15}"
    )
    assert f"{name} is empty, damaged" in project.run("lock", "r", "--arch=amd64", status=3).stderr
    assert not any(name in lock.read_text() for lock in project.folder.glob("recipes/*.lock"))


def test_room_for_unzipping_is_checked_before_the_download(huawei, monkeypatch, tmp_path):
    huawei.publish(NESTED)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=2 * len(NESTED)))
    with pytest.raises(Unavailable, match="downloading needs about"):
        huawei.installer()
    assert not list(tmp_path.glob("store/blobs/*"))


def test_a_builds_disk_check_counts_a_zip_whose_size_the_lock_lacks(huawei):
    huawei.publish(NESTED)
    huawei.installer()
    unit = huawei.locked()
    section = unit.sections[f"file:{RUN}"]
    assert section.entries[0].size == 0
    assert _download_bytes(SimpleNamespace(sections={f"file:{RUN}": section}), unit.workspace.store) == len(NESTED)


def standalone_download(folder, server, content):
    """Run the first stage of a standalone build."""
    (server.folder / ZIP).write_bytes(content)
    tools = shutil.copytree(REPOSITORY / "builder/envbuild/render/tools", folder / "tools")
    item = {"file": ZIP, "sha256": hashlib.sha256(content).hexdigest(), "source": "ascend", "path": ZIP}
    files = [item | {"to": f"cann/{RUN}", "how": "take_installer"}]
    listing = {"sources": {"ascend": server.url}, "trusted_hosts": [], "files": files}
    (tools / "downloads.json").write_text(json.dumps(listing))
    return subprocess.run([sys.executable, "-S", tools / "download.py", folder], capture_output=True, text=True)


def test_a_standalone_build_unzips_in_the_same_way(tmp_path, server):
    assert standalone_download(tmp_path / "good", server, NESTED).returncode == 0
    assert (tmp_path / "good/cann" / RUN).read_bytes() == INSTALLER
    content, shown = SURPRISES["no installer"]
    failed = standalone_download(tmp_path / "bad", server, content)
    assert failed.returncode and shown in failed.stderr and "Traceback" not in failed.stderr
