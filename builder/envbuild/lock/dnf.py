"""RPM packages, resolved by the base's own dnf in a container with no network, from lists that the host downloads."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

import msgspec
from msgspec.structs import replace

from envbuild.archives import Content
from envbuild.datafiles import Data
from envbuild.engines.model import ContainerSpec, Image
from envbuild.engines.protocol import Engine
from envbuild.errors import InputError, Unavailable
from envbuild.fetch.fetcher import Fetcher
from envbuild.fetch.http import NotFound
from envbuild.messages import msg, verbatim
from envbuild.plan.pins import Entry
from envbuild.progress import warn
from envbuild.recipe.model import DnfSource
from envbuild.secrets import redact
from envbuild.text import abbreviate, listing

_WORK = "/envbuild"
_NO_DNF = 42
# dnf's first line names the Python that has its modules, which need not be the one on PATH.
_START = f"""python=$(sed -n '1s/^#! *//p' "$(command -v dnf-3 || command -v dnf)" 2> /dev/null)
[ "$python" ] || exit {_NO_DNF}
exec $python -I {_WORK}/ask.py "$@"
"""
_LISTS = ("primary", "filelists", "modules")
_REPOMD = "http://linux.duke.edu/metadata/repo"  # the XML namespace
_NO_BINARIES = re.compile(r"(?i)source|debug")


class NoDnf(InputError):
    """The base has another package manager, or none."""

    def __init__(self, reference: str) -> None:
        fix = msg("remove `dnf:`; on Debian and Ubuntu, write `apt:`")
        super().__init__("base-mismatch", msg("{0} has no dnf", reference), fix)


class RpmRepository(Data):
    """A repository of the base's, as its dnf describes it, or one that the recipe adds."""

    name: str
    url: str = ""
    keys: tuple[str, ...] = ()  # addresses, or `file://` paths in the base
    signed: bool = True
    optional: bool = False  # its `skip_if_unavailable`
    source: str = ""
    path: str = "."  # below the source's address


class _Package(Data):
    name: str
    version: str
    repository: int
    location: str
    checksum: str


class _DnfResult(Data):
    repositories: tuple[RpmRepository, ...] = ()
    lacking: tuple[str, ...] = ()
    packages: tuple[_Package, ...] = ()
    unknown: tuple[str, ...] = ()
    conflict: str = ""
    unsigned: tuple[str, ...] = ()


class RpmBase:
    def __init__(self, engine: Engine, fetcher: Fetcher, image: Image, reference: str) -> None:
        self.engine, self.fetcher, self.image, self.reference = engine, fetcher, image, reference
        self.repositories: list[RpmRepository] = []

    def _run_dnf(self, action: str, files: Mapping[str, Content], /, **arguments: object) -> _DnfResult:
        command = "/bin/sh", "-c", _START, "dnf", action, json.dumps(arguments)
        spec = ContainerSpec(self.image, command, user="0:0", env={"LC_ALL": "C", "LD_LIBRARY_PATH": ""})
        with self.engine.container(spec) as box:
            box.put({f"{_WORK}/ask.py": Path(__file__).parent / "dnf_files/ask.py", **files})
            status, output = box.output()
        if result := re.search(r"(?m)^ENVBUILD-ANSWER (.*)", output):
            return msgspec.json.decode(result[1], type=_DnfResult)
        if status == _NO_DNF:
            raise NoDnf(self.reference)
        what = msg("the dnf of {0} failed", self.reference)
        raise Unavailable("resolver-failed", what, verbatim(redact(output[-1500:])))

    def describe(self, wanted: Sequence[str] = ()) -> tuple[str, ...]:
        """Read the base's own repositories, and return those of `wanted` that it lacks."""
        with self.engine.container(ContainerSpec(self.image)) as box:
            system = "".join(re.findall(r'(?m)^ID="?(\w+)', box.read_text("/etc/os-release"))).lower() or "rpm"
            if not (box.read("/usr/bin/dnf-3") or box.read("/usr/bin/dnf")):
                raise NoDnf(self.reference)
        if not self.engine.can_run(self.image.arch):
            what = msg("this machine cannot run the {0} dnf", self.image.arch)
            raise Unavailable("no-emulation", what, msg("install qemu-user-static"))
        result, known = self._run_dnf("describe", {}, wanted=wanted), dict[str, str]()
        for own in (own for own in result.repositories if own.url and not _NO_BINARIES.search(own.name)):
            root, path = split_at_release(own.url)
            source = system if known.setdefault(system, root) == root else re.sub(r"\W", "-", f"{system}-{own.name}")
            self.fetcher.sources.from_base[source] = root
            self.repositories.append(replace(own, source=source, path=path))
        return result.lacking

    def resolve(
        self, wanted: list[str], optional: list[str], extra: dict[DnfSource, bytes], keep: list[Entry], fresh: bool
    ) -> list[Entry]:
        """Pin what dnf would install. `optional` are a stack's needs, whose names this system may not know."""
        repositories: list[RpmRepository] = []
        files: dict[str, Content] = {}
        added = [RpmRepository(name=own.name, source=own.name, signed=not own.trusted) for own in extra]
        for repository in (*self.repositories, *added):
            try:
                lists = self._lists(repository, fresh)
            except NotFound as error:
                if repository not in self.repositories:
                    raise
                self._leave_out(repository, error)
                continue
            files |= {f"{_WORK}/{len(repositories)}/{name}": content for name, content in lists.items()}
            repositories.append(repository)
        folders = [f"{_WORK}/{number}" for number in range(len(repositories))]
        for kept in ({entry.name: entry.version for entry in keep}, {}):
            result = self._run_dnf("resolve", files, folders=folders, wanted=wanted, optional=optional, keep=kept)
            if not (kept and (result.conflict or set(result.unknown) & set(wanted))):
                break
        if result.conflict:
            what = msg("dnf cannot install {0}", listing([*wanted, *optional]))
            raise InputError("unresolvable", what, verbatim(result.conflict.strip()), msg("correct `dnf:`"))
        if unknown := [spec for spec in wanted if spec in result.unknown]:
            fix = msg("correct `dnf:`, or add a repository that has it under `dnf_sources:`")
            what = msg("no repository of {0} has {1}", self.reference, listing(unknown))
            raise InputError("unresolvable", what, fix, subject=unknown[0])
        if names := listing(result.unknown):
            warn(msg("no repository has {0}, which the image needs; add its package under `dnf:`", names))
        offers = ((package, repositories[package.repository]) for package in result.packages)
        found = [(self._entry(package, repository), repository) for package, repository in offers]
        self.fetcher.fetch(entry for entry, _ in found)
        self._verify(found, list(extra.values()))
        return [replace(entry, size=self.fetcher.store.path(entry.sha256).stat().st_size) for entry, _ in found]

    def _leave_out(self, repository: RpmRepository, error: NotFound) -> None:
        """Warn of a missing repository that is optional. Refuse any other, which may have the security updates."""
        source, path = repository.source, repository.path
        if not repository.optional:
            what = msg("the source `{0}` has no {1}, which {2} uses: {3}", source, path, self.reference, error.what)
            fix = msg("name a mirror that has it, as in ENVBUILD_MIRROR={0}=URL, or disable it in the base", source)
            raise Unavailable("not-at-source", what, fix) from None
        warn(msg("the source `{0}` has no {1}, so that repository is left out", source, path))

    def _address(self, repository: RpmRepository, path: str) -> str:
        return f"{self.fetcher.address(repository.source)}/{posixpath.normpath(f'{repository.path}/{path}')}"

    def _lists(self, repository: RpmRepository, fresh: bool) -> dict[str, Content]:
        """Download the lists that resolving needs, with a repomd.xml that names no others. dnf checks their hashes."""
        address = self._address(repository, "repodata/repomd.xml")
        try:
            index = ElementTree.parse(self.fetcher.http.index(address, fresh)).getroot()
        except ElementTree.ParseError:
            what = msg("{0} is no list of an RPM repository", redact(address))
            raise Unavailable("bad-source", what, msg("check its address")) from None
        lists: dict[str, Content] = {}
        for data in index.findall("{*}data"):
            location = data.find("{*}location")
            if location is None or data.get("type") not in _LISTS:
                index.remove(data)
                continue
            name = f"repodata/{posixpath.basename(location.get('href', ''))}"
            lists[name] = self.fetcher.http.index(self._address(repository, location.get("href", "")), fresh)
            location.attrib = {"href": name}
        ElementTree.register_namespace("", _REPOMD)
        return lists | {"repodata/repomd.xml": ElementTree.tostring(index)}

    def _entry(self, package: _Package, repository: RpmRepository) -> Entry:
        kind, _, digest = package.checksum.partition(":")
        sha256 = digest if kind == "sha256" else self.fetcher.http.download(self._address(repository, package.location))
        path, file = posixpath.split(posixpath.normpath(f"{repository.path}/{package.location}"))
        fields = {"name": package.name, "version": package.version, "path": path or ".", "file": file, "sha256": sha256}
        try:
            return msgspec.convert(fields | {"source": repository.source}, Entry)
        except msgspec.ValidationError as error:
            what = msg("`{0}` lists a package that cannot be pinned: {1}", repository.source, error)
            raise Unavailable("bad-source", what) from None

    def _verify(self, found: Sequence[tuple[Entry, RpmRepository]], own_keys: Sequence[bytes]) -> None:
        signed = [(entry, repository) for entry, repository in found if repository.signed]
        if not signed:
            return
        store = self.fetcher.store
        files: dict[str, Content] = {f"{_WORK}/{entry.file}": store.path(entry.sha256) for entry, _ in signed}
        packages, in_base = list(files), []
        keys: list[Content] = [key for key in own_keys if key]
        for source, url in sorted({(repository.source, url) for _, repository in signed for url in repository.keys}):
            if url.startswith("file:"):
                in_base.append(urlsplit(url).path)
            else:  # a mirror holds the key too
                root = self.fetcher.sources.from_base[source].partition("://")[2]
                below = url.partition(root)[2]
                keys.append(self.fetcher.http.index(self.fetcher.address(source) + below if below else url))
        files |= {f"{_WORK}/key-{number}": key for number, key in enumerate(keys)}
        result = self._run_dnf("verify", files, keys=[*in_base, *files.keys() - set(packages)], files=packages)
        if names := [posixpath.basename(path) for path in result.unsigned]:
            what = msg("no known key has signed {0}", abbreviate(names))
            raise Unavailable("untrusted-source", what, msg("check that source's key and mirror"), subject=names[0])


def split_at_release(url: str) -> tuple[str, str]:
    """Split a repository's address into the distribution's archive, which a mirror can stand for, and the rest."""
    found = re.fullmatch(r"(\w+://[^/]*(?:/[^/\d]+(?=/))*)/(.*)", url.rstrip("/") + "/")
    return (found[1], found[2].strip("/") or ".") if found else (url, ".")
