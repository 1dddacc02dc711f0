"""Installing CNToolkit and its libraries from the vendor's .deb files."""

from envbuild.catalog.contribution import Contribution, FileInput, ShellStep, Variable, or_fail
from envbuild.catalog.stacks.model import StackSelection
from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.quoting import shell_words

HOME = "/usr/local/neuware"
ENV = (
    Variable(name="NEUWARE_HOME", value=HOME),
    Variable(name="PATH", value=f"{HOME}/bin", prepend=True),
    Variable(name="LD_LIBRARY_PATH", value=f"{HOME}/lib64", prepend=True),
)
# Its parts come from its own repository, with no network, so what they need of the system must be there already.
APT = ("g++", "gcc", "libc6-dev-i386", "libgomp1", "libibverbs1", "make", "pciutils")
UBUNTU = {"2.31": "20.04", "2.39": "24.04"}  # by the base's glibc; otherwise 22.04
UNMET = "If a system package is missing above, add it to the recipe under `apt:`. This step has no network."
TIDY = "rm -rf /var/lib/apt/lists/* /var/log/apt /var/log/dpkg.log /var/cache/ldconfig/aux-cache"


def contribute(selection: StackSelection) -> Contribution:
    if selection.from_base:
        return Contribution(env=ENV)
    version = selection.release.version
    if not selection.release.settings:
        fix = msg(
            "start from the vendor's image: set `base: {image: …}` and `from: base` on the stack and the framework"
        )
        raise InputError("needs-base-image", msg("the packages of Neuware {0} are not published", version), fix)
    toolkit = _deb(selection, "cntoolkit", version)
    libraries = tuple(_deb(selection, name, release) for name, release in selection.release.settings.items())
    install_libraries = shell_words("dpkg", "-i", *(file.mounted for file in libraries))
    only_its_list = '-o Dir::Etc::SourceList="$(ls /etc/apt/sources.list.d/cntoolkit*.list)" -o Dir::Etc::SourceParts=-'
    install_toolkit = "DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends cntoolkit-cloud"
    toolkit_step = ShellStep(
        name="cntoolkit",
        title=msg("Install CNToolkit {0} from the apt repository that its package holds", version),
        commands=(
            shell_words("dpkg", "-i", toolkit.mounted),
            or_fail(
                "ls /etc/apt/sources.list.d/cntoolkit*.list",
                f"{toolkit.name} added no apt repository. Use CNToolkit's whole package, or start from Cambricon's "
                "image and set `from: base` on the stack. It holds:",
                show=shell_words("dpkg", "--contents", toolkit.mounted) + " | head -20",
            ),
            f"apt-get update {only_its_list}",
            or_fail(install_toolkit, UNMET),
            "rm -rf /var/cntoolkit-* /etc/apt/sources.list.d/cntoolkit*.list",
            TIDY,
        ),
        files=(toolkit.name,),
    )
    libraries_step = ShellStep(
        name="neuware-libraries",
        title=msg("Install CNNL, CNNL Extra, CNCL, CNCL-EP and mluops"),
        commands=(or_fail(install_libraries, UNMET), TIDY),
        files=tuple(file.name for file in libraries),
    )
    ncurses = 6 if "ubuntu:24.04" in selection.release.os else 5  # for its profiler
    apt = (*APT, f"libncurses{ncurses}", f"libtinfo{ncurses}")
    return Contribution(apt=apt, files=(toolkit, *libraries), steps=(toolkit_step, libraries_step), env=ENV)


def _deb(selection: StackSelection, name: str, version: str) -> FileInput:
    ubuntu = UBUNTU.get(selection.base.glibc, "22.04")
    # Some builds carry a date and a commit after the version.
    pattern = f"{name}_{version}[!0-9]*amd64.deb"
    return selection.vendor_file(f"{name}_{version}-1.ubuntu{ubuntu}_amd64.deb", pattern=pattern)
