"""Pinning the amd64 builds of an arm64 image's Python and installers, which an x86 machine need not emulate."""

from collections.abc import Iterator

from envbuild.fetch.fetcher import Fetcher
from envbuild.lock import conda
from envbuild.lock.wheels import Platform, WheelChooser
from envbuild.plan.pins import Entry, Sections

GLIBC = "2.28"  # the image has no C library for amd64, so they bring one
_KEPT = ("python", "sysroot_linux-64", "libgcc")


def resolve_native(fetcher: Fetcher, sections: Sections, fresh: bool) -> Iterator[Entry]:
    """Pin the very same versions as for arm64, so that they write the same bytes."""
    versions = {entry.name: entry.version for name in ("conda", "tools") for entry in sections[name].entries}
    specs = [f"python =={versions['python']}", f"sysroot_linux-64 {GLIBC}.*", "libgcc"]
    records = conda.solve(fetcher, specs, "amd64", GLIBC, fresh=fresh)
    yield from (conda.entry_of(record) for record in records if record.name.normalized in _KEPT)
    records = conda.solve(fetcher, [f"micromamba =={versions['micromamba']}"], "amd64", GLIBC)
    yield from (conda.entry_of(record) for record in records if record.name.normalized == "micromamba")
    yield WheelChooser(fetcher, Platform("3.11", "amd64", GLIBC)).choose("uv", versions["uv"], ["pypi"], False, ())
