"""CANN's makeself installers. They take the flags that Huawei documents, and refuse any other."""

import subprocess
import tempfile
from pathlib import Path

from standins.native import compile_c, library

MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
OPSPROTO = 'const char *infer_shape(void) { return "original"; }\nint op_count(void) { return 1; }'
# What torch_npu's and MindSpore's real wheels link to.
LIBRARIES = """acl_dvpp_mpi acl_dvpp_op acl_op_compiler acl_tdt_channel aoe_executor ascend_protobuf ascendcl
cann_kb compress error_manager fmk_parser ge_runner graph hccl host_cpu_engine msprofiler
opskernel opt_feature platform slice"""
# As the graph engine does, it loads every library in the operator folder.
ASK_OPERATORS = r"""
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    char pattern[4096];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/FOLDER/*.so*", getenv("ASCEND_OPP_PATH"));
    if (glob(pattern, 0, NULL, &found)) return 1;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        void *library = dlopen(found.gl_pathv[i], RTLD_NOW);
        if (!library) { puts(dlerror()); return 1; }
        puts(((const char *(*)(void))dlsym(library, "infer_shape"))());
    }
    return 0;
}
"""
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


def home_of(version, arch="amd64"):
    """Below the installation's root."""
    if version == "20.1.rc1":
        return f"ascend-toolkit/{version}/{'arm64' if arch == 'arm64' else 'x86_64'}-linux"
    return f"cann-{version}" if _has_ops_package(version) else f"ascend-toolkit/{version}"


def _has_ops_package(version):
    return version.startswith(("8.5", "9."))


def opsproto_folder(version, arch="amd64"):
    """Below `opp`."""
    return "op_proto/built-in" if version == "20.1.rc1" else f"built-in/op_proto/lib/linux/{MACHINES[arch]}"


def toolkit_tree(root, version, arch="amd64"):
    """Its program `ask-operators` prints what each library in the operator folder says."""
    home, legacy = root / home_of(version, arch), version == "20.1.rc1"
    runtime = home / "fwkacllib" if legacy else home
    for name in LIBRARIES.split():
        library(runtime / f"lib64/lib{name}.so", arch=arch)
    folder = opsproto_folder(version, arch)
    library(home / "opp" / folder / "libopsproto.so", OPSPROTO, arch=arch)
    compile_c(runtime / "bin/ask-operators", ASK_OPERATORS.replace("FOLDER", folder), "-ldl", arch=arch)
    platform = home if legacy else home / f"{MACHINES[arch]}-linux"
    library(platform / ("acllib/lib64/stub" if legacy else "devlib") / "libascend_hal.so", arch=arch)
    (platform / "ascend_toolkit_install.info").write_text(f"version={version}\n")
    (root / "ascend-toolkit").mkdir(exist_ok=True)
    (root / "ascend-toolkit/latest").symlink_to(f"../cann-{version}" if _has_ops_package(version) else version)
    if _has_ops_package(version):
        (root / "cann").symlink_to(f"cann-{version}")
    return home


def kernels_tree(root, version, chip, arch="amd64"):
    kernel = root / home_of(version, arch) / f"opp/built-in/op_impl/ai_core/tbe/kernel/ascend{chip}/stand_in.o"
    kernel.parent.mkdir(parents=True)
    kernel.write_text("a stand-in\n")


def tfplugin_tree(root, version, arch="amd64"):
    """An adapter that registers no optimizer, so TensorFlow silently trains on the CPU."""
    platform = home_of(version, arch).removeprefix("ascend-toolkit/")
    package = root / "tfplugin" / platform / "tfplugin/python/site-packages/npu_bridge"
    package.mkdir(parents=True)
    for name in ("__init__.py", "npu_init.py"):
        (package / name).write_text('"""A stand-in."""\n')
    (root / "tfplugin/latest").symlink_to(version)


def installers(folder, version, chip="910", arch="amd64", tfplugin=False):
    machine, legacy = MACHINES[arch], version == "20.1.rc1"
    flags = "--check" + "|--install-username=root|--install-usergroup=root" * legacy
    toolkit_first = f'[ -d "$root/{home_of(version, arch)}" ]'
    made = [
        _installer(
            folder / f"Ascend-cann-toolkit_{version}_linux-{machine}.run",
            flags,
            "true",
            lambda root: toolkit_tree(root, version, arch),
        )
    ]
    if not legacy:
        name = f"Ascend-cann-{chip}-ops" if _has_ops_package(version) else f"Ascend-cann-kernels-{chip}"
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
        driver = "[ -e /usr/local/Ascend/driver/version.info ] && [ -e /etc/ascend_install.info ]"
        made.append(
            _installer(
                folder / name,
                flags + "|--force" * (not legacy),
                driver,
                lambda root: tfplugin_tree(root, version, arch),
            )
        )
    return made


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
