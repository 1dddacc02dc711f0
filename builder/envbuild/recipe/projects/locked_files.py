"""What the locks of conda environments have in common: each lists the files of some platforms, by address."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from envbuild.arch import CONDA_SUBDIRS, MACHINES
from envbuild.recipe.conda_line import conda_fault
from envbuild.recipe.projects.model import LockedConda, LockedPackage, Project, ProjectFile

_ADDRESS = re.compile(r"(?:.*/)?([^/]+)/([^/]+)/([\w.-]+)-([\w.+!]+)-([\w.+]+)\.(?:conda|tar\.bz2)")


def platforms_to_read(listed: Collection[str]) -> dict[str, str]:
    """Select the platforms that an image can have, or else the nearest. Return each with its marker for pip."""
    own = {subdir: f'platform_machine == "{MACHINES[arch]}"' for arch, subdir in CONDA_SUBDIRS.items()}
    if own.keys() <= set(listed):
        return own
    nearest = sorted(listed, key=lambda name: (name not in own, not name.startswith("linux"), name))
    return dict.fromkeys(nearest[:1], "")


def add_conda(
    project: Project, file: ProjectFile, platform: str, url: str, sha256: str, depends: Iterable[str], on_pypi: str = ""
) -> None:
    path = unquote(urlsplit(url).path)
    if not (found := _ADDRESS.fullmatch(path)):
        raise file.unreadable(path)
    channel, subdir, name, version, build = found.groups()
    if fault := conda_fault(f"{name} =={version} {build}"):
        raise file.unreadable(fault)
    pin = LockedConda(
        name=name.lower(),
        version=version,
        build=build,
        platform=platform,
        channel=channel,
        is_noarch=subdir == "noarch",
        file=path.rpartition("/")[2],
        sha256=sha256,
        depends=tuple(depends),
        on_pypi=on_pypi,
    )
    project.conda_locked.append(pin)
    if pin.name == "python" and not project.python:
        project.python = file.text(version, near=pin.file)


def add_wheel(project: Project, file: ProjectFile, name: str, version: str, url: str, sha256: str, marker: str) -> None:
    """Add a package from an index: the one that is declared for it, or else one on the host of its file."""
    try:
        Version(version)
    except InvalidVersion as error:
        raise file.unreadable(error) from None
    name, address = canonicalize_name(name), urlsplit(url)
    own = [index for index in project.indexes if name in index.packages]
    hosts = [index for index in project.indexes if urlsplit(index.url).hostname == address.hostname]
    above = [index for index in hosts if address.path.startswith(urlsplit(index.url).path)]
    index = next((index.name for index in (*above, *own, *hosts) if index.name != "pypi"), "")
    files = {unquote(address.path).rpartition("/")[2]: sha256} if sha256 else {}
    project.locked.append(LockedPackage(name=name, version=version, marker=marker, index=index, files=files))
