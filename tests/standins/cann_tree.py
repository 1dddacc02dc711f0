"""An installed CANN: the paths, links and package metadata of a real one, with none of its content.

Sources, on GitHub: leideng/CANN-8.1.RC1 (an installation's listings and text files) up to 8.3; hicann/runtime,
scripts/package/, from 8.5; Ascend/ascend-docker-image for 20.1; hicann/tensorflow for the adapter.
"""

import os
import re
import zipfile
from io import BytesIO

from elftools.elf.elffile import ELFFile

from standins.native import compile_c, library

MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
OPSPROTO = 'const char *infer_shape(void) { return "original"; }\nint op_count(void) { return 1; }'
# What the real torch_npu, vllm-ascend and MindSpore link to or open. Through libruntime, each needs the driver.
LIBRARIES = """acl_dvpp_mpi acl_dvpp_op acl_op_compiler acl_tdt_channel aoe_executor ascend_protobuf ascendcl
cann_kb compress error_manager fmk_parser ge_runner graph hccl host_cpu_engine msprofiler nnopbase
opskernel opt_feature platform slice tvm
ascend_dump ascendalog c_sec exe_graph ge_common_base graph_base mmpa profapi register"""
STUBS = ("ascend_hal", "ascendcl", "ge_runner", "graph")  # devlib has more than the driver's
# The installer adds these with `pip install --no-deps`. One of them requires modules of the standard library.
DISTRIBUTIONS = {
    "auto_deploy_utils-0.1.0": ["numpy", "decorator", "pulp"],
    "dataflow-0.0.1": ["numpy >=1.7.0", "jinja2"],
    "op_compile_tool-0.1.0": ["getopt", "multiprocessing", "inspect", "psutil"],
    "opc_tool-0.1.0": ["numpy", "decorator", "attrs", "psutil"],
    "te-0.4.0": ["attrs", "cloudpickle", "decorator", "ml-dtypes", "numpy", "psutil", "scipy", "tornado"],
}
COMPILER_MODULE = "import ctypes, decorator, numpy\nctypes.CDLL('libtvm.so')\n"
# MindSpore's own operators import dozens of names from `te` and `tbe` as it loads, and call none of them.
ANY_SUBMODULE = """import sys, tbe
from importlib.machinery import ModuleSpec
from unittest.mock import MagicMock

class Finder:
    def find_spec(self, name, path, target=None):
        return ModuleSpec(name, self, is_package=True) if name.startswith(("te.", "tbe.")) else None
    def create_module(self, spec):
        return MagicMock(__name__=spec.name, __path__=[], __spec__=spec)
    def exec_module(self, module):
        pass

sys.meta_path.append(Finder())
"""
# Descriptors made the way that protoc did before 3.19.
OLD_GENERATED_CODE = """from google.protobuf import descriptor
descriptor.EnumValueDescriptor(name="DT_FLOAT", index=0, number=0)
"""
# Each takes the options that tbe/tvm/contrib/ccec.py gives it. Their output is a real object file, of the host's code.
CCEC = """#!/bin/sh
case "$*" in *--cce-aicore-arch=dav-c100\\ *|*--cce-aicore-arch=dav-c220-vec\\ *|*--cce-aicore-arch=dav-m200\\ *) ;;
    *) echo "ccec: error: unknown architecture"; exit 1 ;;
esac
while [ "$1" != -o ]; do shift; done
cp "$(dirname "$0")/kernel.o" "$2"
"""
LINKER = """#!/bin/sh
[ "$1 $2 $3" = "-m aicorelinux -Ttext=0" ] || { echo "ld.lld: error: unknown emulation"; exit 1; }
object=$4
while [ "$1" != -o ]; do shift; done
cp "$object" "$2"
"""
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
BRIDGE = """import os, tensorflow
try:
    tensorflow.load_op_library(os.path.join(os.path.dirname(__file__), "_tf_adapter.so"))
except Exception as error:
    print(error)
"""
# The real one starts the graph engine at a session's first graph. The conditions are those of hicann/tensorflow,
# tf_adapter/util/ge_plugin.cc, and of hicann/ge, hcom_plugin.cc. With PRETEND_NPU, the CPU poses as a card.
NPU_INIT = """import os, tensorflow

class Session(tensorflow.compat.v1.Session):
    def __init__(self, config):
        super().__init__(config=config)
        wanted = "NpuOptimizer" in str(config)
        table = os.environ.get("RANK_TABLE_FILE")
        if wanted and table and not (os.path.isfile(table) and {"RANK_ID", "POD_NAME"} & set(os.environ)):
            raise SystemExit("[GePlugin] Initialize ge failed: HCCL has no rank id, or cannot load " + table)
        self.card = os.open("/dev/davinci0", os.O_RDWR) if wanted and os.environ.get("PRETEND_NPU") else None

    def run(self, *arguments, **options):
        if self.card:
            print("[GEOP] RunGraphAsync callback, status:0")
            options.pop("run_metadata", None)  # the card takes the whole graph, and leaves TensorFlow none to place
        return super().run(*arguments, **options)

tensorflow.compat.v1.Session = Session
"""
_CANN_SYMBOL = re.compile(
    r"hal[A-Z]|drv[A-Z]|acl|Acl|Hccl|Hcom|rt[A-Z]|Msprof|Dlog|CheckLogLevel"
    r"|[a-z]+_s$"  # libc_sec's safe C functions
    r"|_Z[A-Z]*(2ge|4gert|4domi|3ops|2fe|8optiling|14ascend_private|13error_message|12ErrorManager|3Aoe)"
)


def has_ops_package(version):
    return version.startswith(("8.5", "9."))


def home_of(version, arch="amd64"):
    """Below the installation's root."""
    if version == "20.1.rc1":
        return f"ascend-toolkit/{version}/{'arm64' if arch == 'arm64' else 'x86_64'}-linux"
    return f"cann-{version}" if has_ops_package(version) else f"ascend-toolkit/{version}"


def opsproto_folder(version, arch="amd64"):
    """Below `opp`."""
    return "op_proto/built-in" if version == "20.1.rc1" else f"built-in/op_proto/lib/linux/{MACHINES[arch]}"


def symbols_taken_by(wheel, members=r"\.so[.\d]*$"):
    """The names that a real wheel's libraries take from CANN."""
    taken, defined = set(), set()
    with zipfile.ZipFile(wheel) as archive:
        for name in filter(re.compile(members).search, archive.namelist()):
            for symbol in ELFFile(BytesIO(archive.read(name))).get_section_by_name(".dynsym").iter_symbols():
                if _CANN_SYMBOL.match(symbol.name):
                    (taken if symbol["st_shndx"] == "SHN_UNDEF" else defined).add(symbol.name)
    return sorted(taken - defined)


def _write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def _link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(os.path.relpath(target, path.parent))


def _functions(names):
    """With no card, a function of the C interface returns an error, or no text if text is what it returns."""
    results = {name: 0 if name.startswith("_Z") or name.endswith(("ErrMsg", "SocName")) else 507899 for name in names}
    return "".join(f"long {name}() {{ return {result}; }}\n" for name, result in results.items())


def _libraries(folder, stubs, arch, symbols):
    for name in STUBS:
        library(stubs / f"lib{name}.so", arch=arch)
    drivers = [name for name in symbols if name.startswith(("hal", "drv"))]
    hal = library(stubs / "libascend_hal.so", _functions(drivers), arch=arch)
    runtime = library(folder / "libruntime.so", _functions(sorted({*symbols} - {*drivers})), hal, arch=arch)
    for name in LIBRARIES.split():
        library(folder / f"lib{name}.so", "int stand_in;", runtime, f"-Wl,-rpath-link,{stubs}", arch=arch)


def compilers(folder, arch="amd64"):
    _write(folder / "ccec", CCEC, 0o755)
    _write(folder / "ld.lld", LINKER, 0o755)
    compile_c(folder / "kernel.o", "void kernel(void) {}", "-c", arch=arch)


def toolkit_tree(root, version, arch="amd64", symbols=()):
    """Its program `ask-operators` prints what each library in the operator folder says."""
    home = root / home_of(version, arch)
    library(home / "opp" / opsproto_folder(version, arch) / "libopsproto.so", OPSPROTO, arch=arch)
    if version == "20.1.rc1":
        programs = _legacy_toolkit(root, home, arch, symbols)
    else:
        programs = _toolkit(root, home, version, arch, symbols)
    compile_c(
        programs / "ask-operators", ASK_OPERATORS.replace("FOLDER", opsproto_folder(version, arch)), "-ldl", arch=arch
    )
    return home


def _legacy_toolkit(root, home, arch, symbols):
    _libraries(home / "fwkacllib/lib64", home / "acllib/lib64/stub", arch, symbols)
    compilers(home / "fwkacllib/ccec_compiler/bin", arch)
    _write(home / "fwkacllib/python/site-packages/te/__init__.py", COMPILER_MODULE)
    _write(home / "ascend_toolkit_install.info", "version=20.1.rc1\n")
    _link(root / "ascend-toolkit/latest", home.parent)
    return home / "fwkacllib/bin"


def _toolkit(root, home, version, arch, symbols):
    machine = MACHINES[arch]
    platform, site = home / f"{machine}-linux", home / "python/site-packages"
    _libraries(platform / "lib64", platform / f"devlib/linux/{machine}", arch, symbols)
    for name in STUBS:
        _link(platform / f"devlib/lib{name}.so", platform / f"devlib/linux/{machine}/lib{name}.so")
    compilers(platform / "ccec_compiler/bin", arch)
    _write(platform / "ascend_toolkit_install.info", f"package_name=Ascend-cann-toolkit\nversion={version}\n")
    for other in MACHINES:  # both architectures' plug-ins are installed
        tiling = f"opp/built-in/op_impl/ai_core/tbe/op_tiling/lib/linux/{MACHINES[other]}"
        library(home / tiling / "liboptiling.so", arch=other)
        if other != arch:
            library(home / "opp" / opsproto_folder(version, other) / "libopsproto.so", OPSPROTO, arch=other)
    for name, requires in DISTRIBUTIONS.items():
        fields = [f"Name: {name.partition('-')[0]}", f"Version: {name.partition('-')[2]}"]
        _write(site / f"{name}.dist-info/METADATA", "\n".join([*fields, *(f"Requires-Dist: {r}" for r in requires)]))
        _write(site / f"{name}.dist-info/INSTALLER", "pip\n")
        _write(site / f"{name}.dist-info/REQUESTED", "")
    _write(site / "tbe/__init__.py", COMPILER_MODULE)
    _write(site / "te/__init__.py", ANY_SUBMODULE)
    _write(site / "opc_tool/__init__.py", "")
    _write(site / "opc_tool/ge_ir_pb2.py", OLD_GENERATED_CODE)
    (home / "toolkit").mkdir()
    links = {"bin": "bin", "lib64": "lib64", "runtime/lib64/stub": "devlib"}
    links |= {f"{folder}/ccec_compiler/bin": "ccec_compiler/bin" for folder in ("compiler", "tools")}
    for name, target in links.items():
        _link(home / name, platform / target)
    _link(home / "acllib", home / "runtime")
    _link(platform / "lib64/stub", platform / "devlib")
    latest = root / "ascend-toolkit/latest"
    if has_ops_package(version):
        _link(home / "devlib", platform / "devlib")
        _link(root / "cann", home)
        _link(latest, home)
        _write(home / "set_env.sh", set_env_script(version, machine), 0o755)
        _link(root / "ascend-toolkit/set_env.sh", home / "set_env.sh")
    else:  # `latest` is a folder of links
        for path in (*(each for each in home.iterdir() if each.name != "python"), *site.iterdir()):
            _link(latest / path.relative_to(home), path)
        _write(root / "ascend-toolkit/set_env.sh", set_env_script(version, machine), 0o755)
    return platform / "bin"


def set_env_script(version, machine):
    """The variables that the real script sets on a machine with a driver."""
    libraries = "lib64 lib64/plugin/opskernel lib64/plugin/nnengine"
    libraries += f" opp/built-in/op_impl/ai_core/tbe/op_tiling/lib/linux/{machine}"
    if not version.startswith("9."):
        libraries += " tools/aml/lib64 tools/aml/lib64/plugin"
    paths = {"LD_LIBRARY_PATH": libraries, "PYTHONPATH": "python/site-packages opp/built-in/op_impl/ai_core/tbe"}
    if has_ops_package(version):
        home = f"/usr/local/Ascend/cann-{version}"
        paths["PATH"] = """bin tools/ccec_compiler/bin tools/profiler/bin tools/ascend_system_advisor/asys
            tools/show_kernel_debug_data tools/msobjdump"""
        paths["CMAKE_PREFIX_PATH"] = "toolkit/tools/tikicpulib/lib/cmake lib64/cmake"
        paths["LD_LIBRARY_PATH"] += " ../driver/lib64 ../driver/lib64/common ../driver/lib64/driver"
    else:
        home = "/usr/local/Ascend/ascend-toolkit/latest"
        paths["PATH"] = "bin compiler/ccec_compiler/bin tools/ccec_compiler/bin"
    lines = [f"export {name}={home}" for name in ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_AICPU_PATH")]
    lines += [f"export ASCEND_OPP_PATH={home}/opp", f"export TOOLCHAIN_HOME={home}/toolkit"]
    for name, folders in paths.items():
        value = ":".join(os.path.normpath(f"{home}/{folder}") for folder in folders.split())
        lines.append(f"export {name}={value}:${name}")
    return "\n".join(lines) + "\n"


def kernels_tree(root, version, chip, arch="amd64"):
    home, machine = root / home_of(version, arch), MACHINES[arch]
    operators = home / "opp/built-in/op_impl/ai_core/tbe"
    _write(operators / f"kernel/ascend{chip}/stand_in.o", "a stand-in\n")
    opapi = library(operators / f"op_api/lib/linux/{machine}/libopapi.so", arch=arch)
    _link(home / f"{machine}-linux/lib64/libopapi.so", opapi)


def tfplugin_tree(root, version, arch="amd64"):
    """An adapter that registers no optimizer, so TensorFlow silently trains on the CPU."""
    platform = home_of(version, arch).removeprefix("ascend-toolkit/")
    package = root / "tfplugin" / platform / "tfplugin/python/site-packages/npu_bridge"
    _write(package / "__init__.py", BRIDGE)
    _write(package / "npu_init.py", NPU_INIT)
    engine = library(package / "libge_runner.so", arch=arch)
    library(package / "_tf_adapter.so", "int stand_in;", engine, arch=arch)
    engine.unlink()
    (root / "tfplugin/latest").symlink_to(version)
