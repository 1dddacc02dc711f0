"""Unpacking DTK from the vendor's archive."""

from envbuild.catalog.contribution import Contribution, ShellStep, Variable, or_fail
from envbuild.catalog.stacks.model import StackSelection
from envbuild.messages import msg
from envbuild.quoting import shell_words

HOME = "/opt/dtk"
UNPACKED = "/opt/.dtk"
CACHE = "/var/cache/miopen"
APT = ("g++", "gcc", "libdrm-amdgpu1", "libdw1", "libelf1", "libgfortran5", "libgomp1", "libnuma1", "libpciaccess0")
# What env.sh sets, for jobs that start with no shell. /opt/hyhal is the host's driver.
LIBRARY_FOLDERS = (
    *(f"{HOME}/{name}" for name in ("dcc/gcvm/lib", "hip/lib", "llvm/lib", "lib", "lib64")),
    "/opt/hyhal/lib",
    "/opt/hyhal/lib64",
    f"{HOME}/dushmem/lib",
    f"{HOME}/opencl/lib",
    f"{HOME}/.hyhal/rocm_smi/lib",  # torch links to a librocm_smi64 that not every host's driver has
)
ENV = (
    Variable(name="ROCM_PATH", value=HOME),
    Variable(name="DTKROOT", value=HOME),
    Variable(name="HYHAL_PATH", value="/opt/hyhal"),
    Variable(name="HIP_PATH", value=f"{HOME}/hip"),
    Variable(name="MIOPEN_FIND_MODE", value="3"),
    Variable(name="MIOPEN_USER_DB_PATH", value=CACHE),
    Variable(name="MIOPEN_CUSTOM_CACHE_DIR", value=CACHE),
    Variable(name="PATH", value=f"{HOME}/bin:{HOME}/llvm/bin:{HOME}/hip/bin:/opt/hyhal/bin", prepend=True),
    Variable(name="LD_LIBRARY_PATH", value=":".join(LIBRARY_FOLDERS), prepend=True),
)


def contribute(selection: StackSelection) -> Contribution:
    if selection.from_base:
        return Contribution(env=ENV, writable=(CACHE,))
    version, settings = selection.release.version, selection.release.settings
    archive = selection.vendor_file(f"DTK-{version}-{settings.get('system', 'Ubuntu22.04')}-x86_64.tar.gz")
    # Any further folder that this release's own env.sh names is made known to the loader. With no driver mounted,
    # as here, those include DTK's own copy of it, in .hyhal. The host's precedes that, being on LD_LIBRARY_PATH.
    own_folders = f". {HOME}/env.sh > /dev/null; echo $LD_LIBRARY_PATH | tr : '\\n'"
    unpack = ShellStep(
        name="dtk",
        title=msg("Unpack DTK {0}, and make its libraries known to the loader", version),
        commands=(
            f"mkdir {UNPACKED}",
            shell_words("tar", "--no-same-owner", "-xf", archive.mounted, "-C", UNPACKED),
            # The name of its top folder may carry a build's suffix.
            f"set -- {UNPACKED}/*/env.sh",
            or_fail(
                '[ $# = 1 -a -f "$1" ]',
                f"{archive.name} should hold one folder with an env.sh. Pack DTK's folder so, or start from Hygon's "
                "image and set `from: base` on the stack. It holds:",
                show=f"find {UNPACKED} -mindepth 1 -maxdepth 2 -printf '%P\\n' | head -20",
            ),
            'mv -T "${1%/*}" ' + shell_words(f"/opt/dtk-{version}"),
            f"rm -r {UNPACKED}",
            shell_words("ln", "-s", f"dtk-{version}", HOME),
            f"{shell_words('bash', '-c', own_folders)} > /etc/ld.so.conf.d/dtk.conf",
            "ldconfig",
            "rm -f /var/cache/ldconfig/aux-cache",
        ),
        files=(archive.name,),
    )
    apt = (*APT, *settings.get("apt", "").split())
    return Contribution(apt=apt, files=(archive,), steps=(unpack,), env=ENV, writable=(CACHE,))
