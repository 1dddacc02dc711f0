"""The stand-in for Huawei's zip, held against the unpacking code of Huawei's own ascend-deployer."""

import subprocess
import sys
import zipfile

import pytest

from envbuild.render.tools.vendor_zip import extract_installer
from standins.cann import published_zip
from support.wheels import real_wheel

# Only Huawei can sign a zip, so that check is replaced by one that its three files are there.
UNPACK = """
import os, sys, jobs
def has_signature(data, crl):
    assert all(map(os.path.isfile, (data, data + ".cms", crl)))
resources = jobs.ResourcePkg()
resources.resource_path, resources.verify_hmac = sys.argv[2], has_signature
resources.handle_zip_pkg(sys.argv[1])
"""


@pytest.fixture
def unpacked_by_huawei(cache, tmp_path):
    with zipfile.ZipFile(real_wheel(cache, "ascend-deployer==26.0.0")) as wheel:
        wheel.extractall(tmp_path / "deployer")

    def unpack(archive):
        command = [sys.executable, "-c", UNPACK, archive, tmp_path / "resources"]
        subprocess.run(command, cwd=tmp_path / "deployer/ascend_deployer", env={"HOME": tmp_path}, check=True)
        return {path.name: path.read_bytes() for path in tmp_path.glob("resources/run_from_cann_zip/*")}

    return unpack


@pytest.fixture
def installer(tmp_path):
    path = tmp_path / "Ascend-cann-toolkit_8.5.0_linux-x86_64.run"
    path.write_text("#!/bin/sh\necho installed\n")
    return path


def test_huawei_and_envbuild_take_the_same_installer_out_of_the_stand_in(unpacked_by_huawei, installer, tmp_path):
    archive = published_zip(installer, tmp_path)
    extract_installer(str(archive), installer.name, str(tmp_path / "ours"))
    assert unpacked_by_huawei(archive) == {installer.name: installer.read_bytes()}
    assert (tmp_path / "ours").read_bytes() == installer.read_bytes()


def test_huawei_finds_no_installer_in_a_flat_zip(unpacked_by_huawei, installer):
    with zipfile.ZipFile(installer.with_suffix(".zip"), "w") as archive:
        for suffix in ("", ".cms", ".crl"):
            archive.write(installer, installer.name + suffix)
    assert unpacked_by_huawei(installer.with_suffix(".zip")) == {}
