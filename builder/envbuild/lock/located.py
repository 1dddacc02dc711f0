"""Python packages that are named by a file, a repository or a folder, laid out for the resolver."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

import tomli_w
from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from envbuild.archives import write_tar
from envbuild.catalog.contribution import Package, SourceBuild
from envbuild.errors import InputError
from envbuild.fetch.snapshots import restore
from envbuild.files import digest_of, link_or_copy
from envbuild.lock.source_files import FOLDER_ARCHIVE, CoreMetadata, SourceFiles, read_archive
from envbuild.lock.source_metadata import SourceMetadata
from envbuild.lock.uv import ResolvedPackage
from envbuild.messages import msg
from envbuild.plan.locked import Snapshot
from envbuild.plan.model import Plan
from envbuild.plan.pins import FOLDER, Entry, Sections, file_section, mounted_name
from envbuild.plan.user_pins import applies
from envbuild.recipe.requirement_line import requirement_name

Snapshots = Callable[[], Mapping[str, Snapshot]]
_ADDRESS = re.compile(r"^([^@;]+)@\s*\S+?(?=;?(?:\s|$))")


class LocatedPackages:
    def __init__(self, plan: Plan, snapshots: Snapshots, metadata: SourceMetadata) -> None:
        self.fetcher, self.plan, self.snapshots, self.metadata = metadata.fetcher, plan, snapshots, metadata
        self.by_url: dict[str, Entry] = {}
        self.folders: dict[str, SourceFiles] = {}

    def line(self, package: Package, resolved: Sections, scratch: Path) -> str:
        """Return a package's requirement for the resolver, which is empty if its marker leaves it out."""
        if not (package.folder or package.file):
            return package.requirement
        platform = self.metadata.platform
        requirement = Requirement(package.requirement or _requirement_at(package, "any"))
        if not applies(requirement, platform.python, platform.arch):
            return ""
        store = self.fetcher.store
        path = scratch / "located" / digest_of([package.folder, package.file, package.subdir])[:8]
        build = package.build or SourceBuild()
        if package.folder:
            with self._packed(package) as source:
                metadata = self.metadata.read(source, build)
            self.folders[package.folder] = source
            digest = package.declaration if source.has_static_requirements else _requirements_hash(metadata)
            entry = Entry(name=package.folder, source=FOLDER, path=package.folder, sha256=digest)
            _write_project(path, self._by_name(self._without_limits(package, metadata)))
        else:
            wanted = self.plan.file(package.file)
            file = self.fetcher.fetch_file(wanted, resolved[file_section(package.file)].entries[0])
            entry, stored = replace(file, subdir=package.subdir), store.path(file.sha256)
            if entry.file.endswith(".whl"):
                if wanted.pattern:
                    entry = replace(entry, version=_version_inside(stored, entry.file))
                link_or_copy(stored, path := path / mounted_name(entry))
            else:
                named = replace(entry, name=package.name or package.file.removesuffix(".git.tar"), version="")
                _write_project(path, self._by_name(self.metadata.read(read_archive(stored, named), build)))
        self.by_url[unquote(path.as_uri())] = entry
        return _requirement_at(package, path.as_uri())

    def _without_limits(self, package: Package, metadata: CoreMetadata) -> CoreMetadata:
        """Drop a project's own limits on the packages that the stack decides."""
        project = self.plan.project
        loosened = project.loosened if project and package.folder in project.folders else ()
        return replace(
            metadata, requires=[line for line in metadata.requires if requirement_name(line) not in loosened]
        )

    def _by_name(self, metadata: CoreMetadata) -> CoreMetadata:
        """Drop the address from each requirement that the Plan locates itself, or the resolver would see two."""
        located = {package.name for package in self.plan.packages if package.folder or package.file}
        lines = [_ADDRESS.sub(r"\1", line) if requirement_name(line) in located else line for line in metadata.requires]
        return replace(metadata, requires=lines)

    def entries(self, pins: Iterable[ResolvedPackage]) -> list[Entry]:
        files = [(pin, self.by_url[unquote(pin.url)]) for pin in pins if unquote(pin.url) in self.by_url]
        return [replace(file, name=pin.name, version=_version(file)) for pin, file in files]

    def has_changed(self, entry: Entry) -> bool:
        """Whether a local project now requires something else than when `entry` was locked."""
        package = next(package for package in self.plan.packages if package.folder == entry.path)
        with self._packed(package) as source:
            if source.has_static_requirements:  # the section's own hash covers pyproject.toml
                return False
            metadata = self.metadata.read(source, package.build or SourceBuild())
        return _requirements_hash(metadata) != entry.sha256

    @contextmanager
    def _packed(self, package: Package) -> Iterator[SourceFiles]:
        """Pack a local project as an archive, with the files that would go into the image."""
        snapshot, store = self.snapshots()[self.plan.folders[package.folder]], self.fetcher.store
        name = package.name or package.folder
        entry = Entry(name=name, source=FOLDER, file=FOLDER_ARCHIVE, sha256=snapshot.digest)
        with store.scratch() as scratch:
            (scratch / "project").mkdir()
            restore(store, snapshot, scratch / "project")
            with (archive := scratch / FOLDER_ARCHIVE).open("wb") as stream:
                write_tar(stream, {".": scratch / "project"})
            yield read_archive(archive, entry)


def _requirements_hash(metadata: CoreMetadata) -> str:
    """Hash what a project requires. Its version is left out, since that is often kept in the code."""
    return digest_of([metadata.name, sorted(metadata.requires), metadata.extras, metadata.python])


def _write_project(folder: Path, metadata: CoreMetadata) -> None:
    """Write a project that only states that metadata. The resolver sees it in the package's place."""
    project = {
        "name": metadata.name,
        "version": metadata.version,
        "dependencies": list(metadata.requires),
        "optional-dependencies": {extra: [] for extra in metadata.extras},
    } | ({"requires-python": metadata.python} if metadata.python else {})
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pyproject.toml").write_text(tomli_w.dumps({"project": project}), encoding="utf-8")


def _requirement_at(package: Package, url: str) -> str:
    if not (package.requirement or package.name):
        extras = f"[{','.join(package.extras)}]" if package.extras else ""
        return url + extras + (package.marker and f" ; {package.marker}")
    requirement = Requirement(package.requirement or package.name)
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return f"{requirement.name}{extras} @ {url}" + (f" ; {requirement.marker}" if requirement.marker else "")


def _version(file: Entry) -> str:
    return str(parse_wheel_filename(mounted_name(file))[1]) if file.file.endswith(".whl") else ""


def _version_inside(wheel: Path, name: str) -> str:
    """Read the version from the name of the wheel's .dist-info folder."""
    with suppress(BadZipFile), ZipFile(wheel) as archive:
        if found := re.search(r"(?m)^[^/\n]+-([^/\n-]+)\.dist-info/", "\n".join(archive.namelist())):
            return found[1]
    raise InputError("file-damaged", msg("{0} is not a whole wheel", name), msg("download it again"))
