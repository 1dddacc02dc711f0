"""Stand-ins for AMD's apt repository, Cambricon's packages, and the wheels that only vendors' indexes have."""

import gzip
import tempfile
from pathlib import Path

from envbuild.archives import write_tar
from standins.native import library
from standins.packages import Signer, deb, package_list, sdist, wheel

ROCM_3_3 = {
    "rocm-dev": ("hip/lib/libhip_hcc.so.3", "lib/libmcwamp.so.3", "lib/libhsa-runtime64.so.1"),
    "rocm-libs": ("lib/librocblas.so.0", "lib/librocfft.so.0", "lib/librocrand.so.1"),
    "miopen-hip": ("lib/libMIOpen.so.1",),
    "rccl": ("rccl/lib/librccl.so.1",),
}
NEUWARE_PARTS = ("cnrt", "cndrv", "cndev", "cnbin", "cnrtc", "cnpapi")
NEUWARE_LIBRARIES = {"cnnl": "2.1.829", "cnnlextra": "2.2.7", "cncl": "1.29.4", "cnclep": "1.1.1", "mluops": "1.8.1"}


def compiled(name, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        return library(Path(folder, Path(name).name), *arguments).read_bytes()


def rocm_repository(root, home="opt/rocm-3.3.0"):
    """As in later releases, the links named libNAME.so are in none of these packages."""
    for package, names in ROCM_3_3.items():
        files = {f"{home}/{name}": compiled(name) for name in names}
        deb(root / f"pool/{package}_3.3.0_amd64.deb", package, "3.3.0", files)
    with Signer() as signer:
        signer.publish(root, "xenial")
        (root / "rocm.gpg.key").write_bytes(signer.public_key)


def rocm_10_index(root):
    """As ROCm/TheRock builds them: torch has no search path to ROCm's wheels, and `rocm` is only a source archive."""
    version, build, tag = "10.0.0", "+rocm10.0.0", "py3-none-linux_x86_64"
    with tempfile.TemporaryDirectory() as scratch:
        hip = library(Path(scratch, "libamdhip64.so.7"))
        beside = "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../../_rocm_sdk_core/lib"
        miopen = library(Path(scratch, "libMIOpen.so.1"), "int stand_in;", hip, beside)
        module = library(Path(scratch, "_C.so"), "int stand_in;", hip, miopen)
        for name, path in (("core", hip), ("libraries", miopen)):
            files = {f"_rocm_sdk_{name}/__init__.py": "", f"_rocm_sdk_{name}/lib/{path.name}": path}
            wheel(root / f"rocm-sdk-{name}", f"rocm-sdk-{name}", version, files, tag=tag)
        preload = """import ctypes, glob, os
for path in sorted(glob.glob(os.path.dirname(__file__) + "/../_rocm_sdk_*/lib/*")):
    ctypes.CDLL(path, ctypes.RTLD_GLOBAL)
"""
        torch = {
            "torch/__init__.py": "import ctypes\nfrom . import _rocm_init\nctypes.CDLL(__path__[0] + '/_C.so')\n",
            "torch/_rocm_init.py": preload,
            "torch/_C.so": module,
            "torch/version.py": "hip = '10.0.0'\n",
        }
        for name, release, files, needs in (
            ("torch", "2.13.0", torch, f"rocm[libraries]=={version}"),
            ("torchvision", "0.28.0", None, "torch"),
        ):
            kernels = f"amd-{name}-device-gfx942"
            wheel(root / kernels, kernels, release + build, tag=tag)
            requires = [needs, f'{kernels}=={release}{build}; extra == "device-gfx942"']
            wheel(root / name, name, release + build, files, requires, "cp311-cp311-linux_x86_64")
    setup = f"""import setuptools
setuptools.setup(name="rocm", version="{version}", py_modules=[], install_requires=["rocm-sdk-core=={version}"],
                 extras_require={{"libraries": ["rocm-sdk-libraries=={version}"]}})"""
    sdist(root / "rocm", "rocm", version, {"setup.py": setup})


def dtk_archive(path, top="dtk-26.04"):
    """As with the real one, only bash can read env.sh, which takes DTK's own copy of the driver if none is mounted."""
    env_sh = b"""DTK=$(dirname "${BASH_SOURCE[0]}") HYHAL_PATH=/opt/hyhal
[[ -d $HYHAL_PATH/lib ]] || HYHAL_PATH=$DTK/.hyhal
folders=("$DTK/hip/lib" "$DTK/lib" "$HYHAL_PATH/lib" "$DTK/extra/lib")
export LD_LIBRARY_PATH=$(IFS=:; echo "${folders[*]}")
"""
    libraries = ["hip/lib/libgalaxyhip.so.5", "lib/libMIOpen.so.1", "extra/lib/libextra.so.1"]
    libraries += [".hyhal/lib/libhsa-runtime64.so.1", ".hyhal/rocm_smi/lib/librocm_smi64.so.2"]
    members = {f"{top}/{name}": compiled(name) for name in libraries} | {f"{top}/env.sh": env_sh}
    path.parent.mkdir(parents=True, exist_ok=True)
    with gzip.GzipFile(path, "wb", mtime=0) as stream:
        write_tar(stream, members)


def neuware_packages(folder, version="4.4.3", also_needs=()):
    """As with the real one, the cntoolkit package holds no library, only an apt repository."""

    def with_library(path, name, release, depends=""):
        files = {f"usr/local/neuware/lib64/lib{name}.so": compiled(f"lib{name}.so")}
        return deb(path, name, release, files, depends)

    with tempfile.TemporaryDirectory() as inner:
        for part in NEUWARE_PARTS:
            with_library(Path(inner, f"{part}_{version}_amd64.deb"), part, version)
        needs = ", ".join([*NEUWARE_PARTS, "libncurses5", "libtinfo5", "libc6-dev-i386", *also_needs])
        stamp = {"usr/local/neuware/version.txt": f"Neuware Version {version}\n"}
        deb(Path(inner, f"cntoolkit-cloud_{version}_amd64.deb"), "cntoolkit-cloud", version, stamp, needs)
        files = {f"var/cntoolkit-{version}/{path.name}": path for path in Path(inner).iterdir()}
        files[f"var/cntoolkit-{version}/Packages.gz"] = gzip.compress(package_list(inner))
        files["etc/apt/sources.list.d/cntoolkit.list"] = f"deb [trusted=yes] file:///var/cntoolkit-{version} ./\n"
        deb(folder / f"cntoolkit_{version}-1.ubuntu22.04_amd64.deb", "cntoolkit", version, files)
    for name, release in NEUWARE_LIBRARIES.items():
        build = "20251127_150207-v2.1.12-0.rc0-3-g54aaee8" if name == "cnnl" else "1"
        with_library(folder / f"{name}_{release}-{build}.ubuntu22.04_amd64.deb", name, release, "cnrt")


def torch_wheel(folder, version, python, libraries=()):
    """It has the name, the version and the bundled libraries of one. It cannot train."""
    files = {
        "torch/__init__.py": f"__version__ = {version!r}\n",
        **{f"torch/lib/{name}": compiled(name) for name in libraries},
    }
    return wheel(folder, "torch", version, files, tag=f"{python}-{python}-manylinux_2_28_x86_64")


def torch_npu_wheel(folder):
    """As the real 2.7.1.post2: torch loads it unasked, it links to CANN, and its torchair needs pkg_resources."""
    with tempfile.TemporaryDirectory() as scratch:
        hccl = library(Path(scratch, "libhccl.so"))
        native = library(Path(scratch, "libtorch_npu.so"), "int stand_in;", hccl).read_bytes()
    files = {
        "torch_npu/__init__.py": "import ctypes\nctypes.CDLL(__path__[0] + '/lib/libtorch_npu.so')\n_autoload = int\n",
        "torch_npu/lib/libtorch_npu.so": native,
        "torch_npu/dynamo/__init__.py": "",
        "torch_npu/dynamo/torchair/__init__.py": "import pkg_resources\n",
        "torch_npu-2.7.1.post2.dist-info/entry_points.txt": "[torch.backends]\ntorch_npu = torch_npu:_autoload\n",
    }
    return wheel(folder, "torch-npu", "2.7.1.post2", files)
