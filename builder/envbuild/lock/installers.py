"""Pinning the installers, which run during the build, on any base, and stay out of the image."""

from collections.abc import Iterable
from importlib.metadata import version as installed_version

from envbuild.fetch.fetcher import Fetcher
from envbuild.lock.conda import pin_tools
from envbuild.lock.wheels import Platform, WheelChooser
from envbuild.plan.pins import Entry, Sections

MICROMAMBA = "micromamba >=2,<3"
_OLDEST_GLIBC = "2.17"
_NATIVE_GLIBC = "2.28"  # the image has no C library for amd64, so the native installers bring one


def uv_wheel(fetcher: Fetcher, version: str, arch: str, glibc: str = _OLDEST_GLIBC) -> Entry:
    return WheelChooser(fetcher, Platform("3.11", arch, glibc)).choose("uv", version, ["pypi"], False, ())


def resolve_installers(fetcher: Fetcher, arch: str, keep: Iterable[Entry], fresh: bool) -> list[Entry]:
    kept = {entry.name: entry for entry in keep}
    micromamba = kept.get("micromamba") or pin_tools(fetcher, [MICROMAMBA], arch, _OLDEST_GLIBC, fresh)["micromamba"]
    return [micromamba, kept.get("uv") or uv_wheel(fetcher, installed_version("uv"), arch)]


def resolve_native(fetcher: Fetcher, sections: Sections, fresh: bool) -> list[Entry]:
    """Pin amd64 builds of an arm64 image's Python and installers. The very same versions write the same bytes."""
    versions = {entry.name: entry.version for name in ("conda", "tools") for entry in sections[name].entries}
    specs = [f"python =={versions['python']}", f"sysroot_linux-64 {_NATIVE_GLIBC}.*", "libgcc"]
    pins = pin_tools(fetcher, specs, "amd64", _NATIVE_GLIBC, fresh)
    micromamba = pin_tools(fetcher, [f"micromamba =={versions['micromamba']}"], "amd64", _NATIVE_GLIBC)["micromamba"]
    uv = uv_wheel(fetcher, versions["uv"], "amd64", _NATIVE_GLIBC)
    return [pins["python"], pins["sysroot_linux-64"], pins["libgcc"], micromamba, uv]
