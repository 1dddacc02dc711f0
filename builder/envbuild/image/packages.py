"""The packages that an image holds, according to the records of dpkg, RPM, conda and Python."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from debian.deb822 import Deb822

from envbuild.image.files import ImageFiles
from envbuild.image.python import read_distribution
from envbuild.image.rpm import DamagedDatabase, database_path, rpm_packages
from envbuild.image.tree import Tree
from envbuild.progress import warn

_DPKG_STATUS = "/var/lib/dpkg/status"
_CONDA_RECORD = re.compile(r"/conda-meta/([^/]+)-([^/-]+)-([^/-]+)\.json$")


class InstalledPackage(NamedTuple):
    kind: str  # the type of its package URL: deb, rpm, conda, pypi or generic
    name: str
    version: str
    location: str  # of its record
    arch: str = ""
    build: str = ""
    source_name: str = ""  # of the source package, under which distributions publish their advisories
    source_version: str = ""


def os_release(files: ImageFiles) -> dict[str, str]:
    text = files.read("/etc/os-release") or files.read("/usr/lib/os-release")
    return dict(re.findall(r"""(?m)^(\w+)=["']?([^"'\n]*)""", text.decode(errors="replace")))


def installed_packages(files: ImageFiles) -> list[InstalledPackage]:
    return [*os_packages(files), *conda_packages(files), *_python_packages(files), *_python_releases(files)]


def os_packages(files: ImageFiles) -> list[InstalledPackage]:
    return [*_debs(files), *_rpms(files)]


def _debs(files: ImageFiles) -> Iterator[InstalledPackage]:
    status = files.read(_DPKG_STATUS).decode(errors="replace")
    for fields in Deb822.iter_paragraphs(status, use_apt_pkg=False):
        name, version = fields.get("Package"), fields.get("Version")
        if name and version and not fields.get("Status", "").endswith(("not-installed", "config-files")):
            source, _, source_version = fields.get("Source", name).partition(" ")
            package = InstalledPackage("deb", name, version, _DPKG_STATUS, fields.get("Architecture", ""))
            yield package._replace(source_name=source, source_version=source_version.strip("() ") or version)


def _rpms(files: ImageFiles) -> Iterator[InstalledPackage]:
    path = database_path(files)
    try:
        packages = rpm_packages(path, files.copy_of(path)) if path else []
    except DamagedDatabase as error:
        warn(error.what)
        return
    for rpm in packages:
        found = re.fullmatch(r"(.+)-([^-]+-[^-]+)\.(?:no)?src\.rpm", rpm.source_rpm)
        source, version = found.groups() if found else ("", "")
        yield InstalledPackage("rpm", rpm.name, rpm.version, path, rpm.arch, source_name=source, source_version=version)


def conda_packages(tree: Tree) -> Iterator[InstalledPackage]:
    """Yield the packages of every conda environment."""
    for path in tree.nodes:
        if found := _CONDA_RECORD.search(path):
            yield InstalledPackage("conda", found[1], found[2], path, build=found[3])


def _python_packages(tree: Tree) -> Iterator[InstalledPackage]:
    """Yield the distributions of every interpreter, with the copies that one package bundles of another."""
    for path in tree.nodes:
        if path.endswith((".dist-info", ".egg-info", ".egg/EGG-INFO")) and (found := read_distribution(tree, path)):
            yield InstalledPackage("pypi", found.name, found.version, path)


def _python_releases(files: ImageFiles) -> Iterator[InstalledPackage]:
    """Find the interpreters that no package manager installed, by their headers."""
    for path in files.nodes:
        found = re.fullmatch(r"(.*)/include/python\d[\w.]*/patchlevel\.h", path)
        # /usr is the OS's. conda keeps `conda-meta` in an environment, and `info` in a package that it has unpacked.
        if not found or found[1] == "/usr" or any(files.real(f"{found[1]}/{name}") for name in ("conda-meta", "info")):
            continue
        if version := re.search(rb'#define\s+PY_VERSION\s+"([\w.]+)', files.read(path)):
            yield InstalledPackage("generic", "python", version[1].decode(), found[1] or "/")
