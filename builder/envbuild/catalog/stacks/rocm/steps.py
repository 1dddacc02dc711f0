"""Installing ROCm from AMD's apt repository."""

from envbuild.catalog.contribution import Contribution, ShellStep, Variable, or_fail
from envbuild.catalog.stacks.model import StackSelection
from envbuild.messages import msg
from envbuild.recipe.model import AptSource

REPOSITORY = "https://repo.radeon.com/rocm"
CACHE = "/var/cache/miopen"
SUITES = {"2.31": "focal", "2.39": "noble", "2.41": "noble"}  # by the base's glibc; otherwise jammy
CORE_REPOSITORY = "https://stable.repo.amd.com/rocm"  # from ROCm 10
CORE_SYSTEMS = {"2.39": "ubuntu2404", "2.41": "debian13"}  # otherwise ubuntu2204
# XLA links its kernels with the device libraries, and MIOpen's include the C++ library's headers.
PACKAGES = "rocm-ml-libraries rccl rocminfo rocm-device-libs g++"
# TensorFlow opens libNAME.so, a link that AMD puts in -dev packages, which the libraries only recommend.
LINK_NAMES = (
    "for library in {folder}/lib*.so.*; do name=${{library%%.so.*}}.so; "
    '[ -e "$name" ] || ln -sf "${{library##*/}}" "$name"; done'
)


def contribute(selection: StackSelection) -> Contribution:
    settings, version = selection.release.settings, selection.release.version
    env = [Variable(name=name, value=CACHE) for name in ("MIOPEN_USER_DB_PATH", "MIOPEN_CUSTOM_CACHE_DIR")]
    home = f"/opt/rocm/core-{version}" if settings.get("layout") == "core" else "/opt/rocm"
    folders = [f"{home}/{folder}" for folder in settings.get("library_folders", "lib lib64").split()]
    if selection.install or selection.from_base:
        env += [
            Variable(name="ROCM_PATH", value=home),
            Variable(name="PATH", value=f"{home}/bin", prepend=True),
            Variable(name="LD_LIBRARY_PATH", value=":".join(folders), prepend=True),
        ]
    if not selection.install:
        return Contribution(env=tuple(env), writable=(CACHE,))
    # Horovod, built from source, then uses the cards and RCCL. A CPU twin has none of these, and gets a CPU build.
    horovod = {"HOROVOD_GPU": "ROCM", "HOROVOD_ROCM_HOME": home, "HOROVOD_GPU_OPERATIONS": "NCCL"}
    env += [Variable(name=name, value=value) for name, value in horovod.items()]
    source, packages = _repository(selection)
    register = ShellStep(
        name="rocm",
        title=msg("Make the ROCm {0} libraries known to the loader", version),
        commands=(
            f"[ -e /opt/rocm ] || ln -s /opt/rocm-{version}* /opt/rocm",
            or_fail(
                f"ls {home}/lib/lib*.so.* > /dev/null",
                f"AMD's packages put no library in {home}/lib. If ROCm is elsewhere, start from an image that holds it "
                "and set `from: base` on the stack. Found:",
                show="ls -d /opt/* /opt/rocm*/*",
            ),
            LINK_NAMES.format(folder=f"{home}/lib"),
            f"printf '%s\\n' {' '.join(folders)} > /etc/ld.so.conf.d/rocm.conf",
            "ldconfig",
            "rm -f /var/cache/ldconfig/aux-cache",
        ),
    )
    return Contribution(apt=packages, apt_sources=(source,), steps=(register,), env=tuple(env), writable=(CACHE,))


def _repository(selection: StackSelection) -> tuple[AptSource, tuple[str, ...]]:
    """Return the repository, and the packages to take from it."""
    settings, version, glibc = selection.release.settings, selection.release.version, selection.base.glibc
    if settings.get("layout") == "core":
        url = f"{CORE_REPOSITORY}/core/packages/{CORE_SYSTEMS.get(glibc, 'ubuntu2204')}"
        suite, key = "stable", f"{CORE_REPOSITORY}/gpg/packages.gpg"
        packages = f"amdrocm{version}{selection.chip and '-'}{selection.chip} g++"
    else:
        url, key = f"{REPOSITORY}/apt/{version}", f"{REPOSITORY}/rocm.gpg.key"
        suite, packages = settings.get("suite") or SUITES.get(glibc, "jammy"), settings.get("packages", PACKAGES)
    # Without the priority, Ubuntu's own rocminfo and hipcc outrank AMD's.
    return AptSource(name=f"rocm-{version}", url=url, suite=suite, key=key, priority=600), tuple(packages.split())
