"""CANN's makeself installers. They take the flags that Huawei documents, and refuse any other."""

import hashlib
import io
import json
import subprocess
import tempfile
import zipfile
from pathlib import Path

from standins.cann_tree import MACHINES, has_ops_package, home_of, kernels_tree, tfplugin_tree, toolkit_tree
from standins.native import library

INSTALL = """#!/bin/bash
set -eu
root= install= quiet= everyone=
for flag in "$@"; do
    case $flag in
        --install) install=1 ;;
        --quiet) quiet=1 ;;
        --install-for-all) everyone=1 ;;
        --install-path=*) root=${{flag#*=}} ;;
        {more_flags}) ;;
        *) echo "[ERROR] unsupported parameter: $flag"; exit 1 ;;
    esac
done
[ "$quiet" ] || {{ echo 'Do you accept the EULA to install CANN?[Y/N]'; exit 1; }}
[ "$install" ] || {{ echo '[ERROR] no action'; exit 1; }}
root=${{root:-/usr/local/Ascend}}
python3 -m pip --version > /dev/null
{precondition} || {{ echo '[ERROR] a prerequisite is not installed'; exit 1; }}
chmod -R u=rwX,g=rX,o=${{everyone:+rX}} tree
mkdir -p "$root" /etc/Ascend
cp -a tree/. "$root"
echo "Install_Path=$root" > /etc/Ascend/ascend_cann_install.info
"""


def installers(folder, version, chip="910", arch="amd64", tfplugin=False, symbols=()):
    """`symbols` are for a real adapter to link to."""
    machine, legacy = MACHINES[arch], version == "20.1.rc1"
    flags = "--check" + "|--install-username=root|--install-usergroup=root" * legacy
    toolkit_first = f'[ -d "$root/{home_of(version, arch)}" ]'
    made = [
        _installer(
            folder / f"Ascend-cann-toolkit_{version}_linux-{machine}.run",
            flags,
            "true",
            lambda root: toolkit_tree(root, version, arch, symbols),
        )
    ]
    if not legacy:
        name = f"Ascend-cann-{chip}-ops" if has_ops_package(version) else f"Ascend-cann-kernels-{chip}"
        suffix = "linux" if version == "7.0.RC1" else f"linux-{machine}"
        made.append(
            _installer(
                folder / f"{name}_{version}_{suffix}.run",
                flags,
                toolkit_first,
                lambda root: kernels_tree(root, version, chip, arch),
            )
        )
    if tfplugin:
        name = f"Ascend-{'fwk' if legacy else 'cann'}-tfplugin_{version}_linux-{machine}.run"
        # Huawei's Dockerfiles make these before they run it.
        driver = (
            "grep -q ^Version= /usr/local/Ascend/driver/version.info && grep -q ^UserName= /etc/ascend_install.info"
        )
        if not legacy:
            driver += " && id HwHiAiUser"
        made.append(
            _installer(
                folder / name,
                flags + "|--force" * (not legacy),
                driver,
                lambda root: tfplugin_tree(root, version, arch),
            )
        )
    return made


def nnal_installer(folder, version, arch="amd64"):
    """As in Huawei's Dockerfiles, it finds the toolkit by the variables of set_env.sh."""

    def fill(root):
        for abi in (0, 1):
            library(root / f"nnal/atb/{version}/atb/cxx_abi_{abi}/lib/libatb.so", arch=arch)
        (root / "nnal/atb/latest").symlink_to(version)

    path = folder / f"Ascend-cann-nnal_{version}_linux-{MACHINES[arch]}.run"
    return _installer(path, "--check", '[ -d "${ASCEND_HOME_PATH:-}" ]', fill)


def published_zip(installer, folder):
    """The installer as Huawei's bucket has it: in a zip, which is in a zip of the same name with its signature.

    test_vendor_zip.py holds this against Huawei's own code. The signature files are empty.
    """
    name, inner = installer.with_suffix(".zip").name, io.BytesIO()
    with zipfile.ZipFile(inner, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(installer, installer.name)
    with zipfile.ZipFile(folder / name, "w") as archive:
        for member, content in {name: inner.getvalue(), f"{name}.cms": "", f"{name}.crl": ""}.items():
            archive.writestr(zipfile.ZipInfo(member), content)  # undated, so that images share layers
    return folder / name


def serve_zips(project, server, installers):
    """Make the server the project's mirror of Huawei's bucket, and give the project the hashes of its zips."""
    zips = [published_zip(installer, server.folder) for installer in installers]
    hashes = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in zips}
    project.write("compat/ascend.yaml", json.dumps({"hashes": hashes}))
    project.env["ENVBUILD_MIRROR"] = f"{project.env.get('ENVBUILD_MIRROR', '')} ascend={server.url}".strip()
    project.env["ENVBUILD_ACCEPT_LICENSE"] = "ascend"
    server.intercept = lambda request: "hiascend" not in request.headers.get("Referer", "") and request.reply(403)


def _installer(path, more_flags, precondition, fill):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as content:
        fill(Path(content, "tree"))
        Path(content, "install.sh").write_text(INSTALL.format(more_flags=more_flags, precondition=precondition))
        Path(content, "install.sh").chmod(0o755)
        subprocess.run(
            ["makeself", "--quiet", "--nox11", content, path, "A stand-in for CANN", "./install.sh"], check=True
        )
    # Huawei's header hands every flag to the script; makeself's own wants `--` first. The lengths must be equal.
    data = path.read_bytes()
    comment = data.split(b"\n")[1]
    path.write_bytes(data.replace(comment, b'set -- --quiet -- "$@"'.ljust(len(comment)), 1))
    return path
