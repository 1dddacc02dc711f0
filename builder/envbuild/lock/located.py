"""Python packages that are named by a file, a repository or a folder, laid out for the resolver."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from envbuild.archives import unpack
from envbuild.catalog.contribution import Package
from envbuild.errors import InputError
from envbuild.fetch.fetcher import Fetcher
from envbuild.fetch.snapshots import restore
from envbuild.files import link_or_copy
from envbuild.lock.source_files import SourceFiles, read_folder
from envbuild.lock.source_metadata import prepare_tree
from envbuild.lock.uv import ResolvedPackage
from envbuild.plan.locked import Snapshot
from envbuild.plan.model import Plan
from envbuild.plan.pins import FOLDER, Entry, Sections, file_section, mounted_name

Snapshots = Callable[[], Mapping[str, Snapshot]]


class LocatedPackages:
    def __init__(self, fetcher: Fetcher, plan: Plan, snapshots: Snapshots) -> None:
        self.fetcher, self.plan, self.snapshots = fetcher, plan, snapshots
        self.by_url: dict[str, Entry] = {}
        self.folders: dict[str, SourceFiles] = {}

    def line(self, package: Package, resolved: Sections, scratch: Path) -> str:
        """Its requirement, for the resolver."""
        if package.folder:
            entry = Entry(name=package.folder, source=FOLDER, path=package.folder, sha256=package.declaration)
            path = self._copied(package, scratch)
        elif package.file:
            file = self.fetcher.fetch_file(
                self.plan.file(package.file), resolved[file_section(package.file)].entries[0]
            )
            entry = replace(file, subdir=package.subdir)
            if self.plan.file(package.file).pattern and entry.file.endswith(".whl"):
                entry = replace(entry, version=_version_inside(self.fetcher.store.path(entry.sha256), entry.file))
            path = self._laid_out(entry, package, scratch)
        else:
            return package.requirement
        if path.is_dir():
            name = package.name or package.folder or package.file.removesuffix(".git.tar")
            prepare_tree(path, name, package.build.build_requires if package.build else ())
        self.by_url[unquote(path.as_uri())] = entry
        return _at(package, path.as_uri())

    def entries(self, pins: Iterable[ResolvedPackage]) -> list[Entry]:
        files = [(pin, self.by_url[unquote(pin.url)]) for pin in pins if unquote(pin.url) in self.by_url]
        return [replace(file, name=pin.name, version=_version(file)) for pin, file in files]

    def _copied(self, package: Package, scratch: Path) -> Path:
        """Asking a project what it needs writes into its folder."""
        path = scratch / "folders" / package.folder
        if not path.exists():
            path.mkdir(parents=True)
            restore(self.fetcher.store, self.snapshots()[self.plan.folders[package.folder]], path)
            self.folders[package.folder] = read_folder(path)
        return path

    def _laid_out(self, file: Entry, package: Package, scratch: Path) -> Path:
        path, stored = scratch / "files" / mounted_name(file), self.fetcher.store.path(file.sha256)
        if file.file.endswith(".whl") or not (file.source == "git" or file.subdir or package.build):
            link_or_copy(stored, path)
            return path
        if not path.exists():
            unpack(stored, path, file.file)
        if file.source != "git":  # a source archive has one folder at its top
            path = next(filter(Path.is_dir, sorted(path.iterdir())), path)
        return path / file.subdir


def _at(package: Package, url: str) -> str:
    if not (package.requirement or package.name):
        extras = f"[{','.join(package.extras)}]" if package.extras else ""
        return url + extras + (package.marker and f" ; {package.marker}")
    requirement = Requirement(package.requirement or package.name)
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return f"{requirement.name}{extras} @ {url}" + (f" ; {requirement.marker}" if requirement.marker else "")


def _version(file: Entry) -> str:
    return str(parse_wheel_filename(mounted_name(file))[1]) if file.file.endswith(".whl") else ""


def _version_inside(wheel: Path, name: str) -> str:
    """The version in the name of the wheel's .dist-info folder."""
    try:
        with ZipFile(wheel) as archive:
            found = re.search(r"(?m)^[^/\n]+-([^/\n-]+)\.dist-info/", "\n".join(archive.namelist()))
    except BadZipFile:
        found = None
    if not found:
        raise InputError(f"{name} is not a whole wheel", "download it again")
    return found[1]
