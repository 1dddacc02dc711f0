"""The folder of amd64 programs with which an x86 machine installs into an arm64 image."""

import re
from collections.abc import Sequence
from pathlib import Path

from envbuild.arch import host_arch
from envbuild.fetch.formats import conda_tar, extract_program
from envbuild.fetch.store import Store
from envbuild.files import CHUNK
from envbuild.plan.pins import NATIVE, Entry, Sections, entries_of
from envbuild.render.commands import NATIVE_TOOLS

# What is taken from the conda packages. The rest of Python's library is the image's own.
_MEMBERS = re.compile(
    r"bin/(?P<python>python)3\.\d+"
    r"|.*/lib-dynload/(?P<module>(?:unicodedata|_multibytecodec|_codecs_\w+)\..*)"
    r"|lib/(?P<gcc>libgcc_s\.so\.1)"
    r"|.*/sysroot/lib64/(?P<glibc>ld|libc|libdl|libm|libpthread|libresolv|librt|libutil)-[\d.]+\.so"
)
_SONAMES = {"ld": "ld.so", "libc": "libc.so.6", "libdl": "libdl.so.2", "libm": "libm.so.6"}
_SONAMES |= {"libpthread": "libpthread.so.0", "libresolv": "libresolv.so.2"}
_SONAMES |= {"librt": "librt.so.1", "libutil": "libutil.so.1"}
_USUAL_LOADER = b"/lib64/ld-linux-x86-64.so.2\0"


def native_entries(sections: Sections) -> tuple[Entry, ...]:
    """Return the pins of the amd64 programs on an x86 machine. No other machine downloads them."""
    return entries_of(sections, NATIVE) if host_arch() == "amd64" else ()


def write_native(store: Store, entries: Sequence[Entry], folder: Path) -> None:
    (folder / "README").write_text("Programs for amd64, if any, that install faster than emulated ones.\n")
    for entry in entries:
        package = store.path(entry.sha256)
        if entry.name in ("micromamba", "uv"):
            extract_program(package, entry.file, entry.name, folder / entry.name)
        else:
            _extract_members(package, folder)
        if entry.name in ("micromamba", "python", "uv"):
            _use_own_loader(folder / entry.name)


def _extract_members(package: Path, folder: Path) -> None:
    with conda_tar(package, "pkg") as tar:
        for member in tar:
            if member.isfile() and (found := _MEMBERS.fullmatch(member.name)) and (data := tar.extractfile(member)):
                name = next(filter(None, found.groups()))
                path = folder / _SONAMES.get(name, name)
                path.write_bytes(data.read())
                path.chmod(0o755)


def _use_own_loader(program: Path) -> None:
    """Point a program at the mounted loader. Starting it through that would not do: micromamba runs itself again."""
    program.chmod(0o755)
    with program.open("r+b") as stream:
        stream.seek(stream.read(CHUNK).index(_USUAL_LOADER))
        stream.write(f"{NATIVE_TOOLS}/ld.so".encode().ljust(len(_USUAL_LOADER), b"\0"))
