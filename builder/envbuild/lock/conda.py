"""Python itself, and other conda-forge packages, solved by rattler."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from types import MappingProxyType
from typing import NamedTuple

import rattler
import zstandard
from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from rattler.exceptions import InvalidMatchSpecError, InvalidVersionError, SolverError

from envbuild.arch import CONDA_SUBDIRS
from envbuild.catalog.needs import is_within
from envbuild.errors import InputError, Unavailable
from envbuild.fetch.fetcher import Fetcher
from envbuild.fetch.formats import conda_distributions
from envbuild.fetch.http import NotFound
from envbuild.lock.advice import resolver_advice
from envbuild.lock.installed import BasePython, CondaPackage
from envbuild.messages import msg
from envbuild.plan.framework import conda_spec
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry
from envbuild.text import listing

SOURCE = "conda-forge"
_INTERPRETER = ("python", "pip")


@contextmanager
def _repodata(fetcher: Fetcher, arch: str, fresh: bool) -> Iterator[list[rattler.SparseRepoData]]:
    address, channel = fetcher.address(SOURCE), rattler.Channel(SOURCE)
    # Windows removes no file that is still open.
    with fetcher.store.scratch() as scratch, ExitStack() as opened:
        tables = []
        for subdir in (CONDA_SUBDIRS[arch], "noarch"):
            try:
                packed = fetcher.http.index(f"{address}/{subdir}/repodata.json.zst", fresh)
                with packed.open("rb") as source, (scratch / subdir).open("wb") as out:
                    zstandard.ZstdDecompressor().copy_stream(source, out)
                path = scratch / subdir
            except (NotFound, zstandard.ZstdError):
                path = fetcher.http.index(f"{address}/{subdir}/repodata.json", fresh)
            try:
                tables.append(opened.enter_context(rattler.SparseRepoData(channel, subdir, path)))
            except OSError as error:
                raise Unavailable(
                    "TODO", msg("{0}/{1} is not a conda channel: {2}", address, subdir, error), msg("check that mirror")
                ) from None
        yield tables


class Unsolvable(Unavailable):
    def __init__(self, specs: Sequence[str], arch: str, said: str, advice: str) -> None:
        super().__init__(
            "TODO",
            msg("conda-forge (or its mirror here) has no set of {0} for {1}", ", ".join(specs), arch),
            f"{said}\n{advice}",
        )


class Wishes(NamedTuple):
    """Limits on Python packages that are kept to where the channel allows. Its builds lag behind PyPI's."""

    versions: Mapping[str, SpecifierSet] = MappingProxyType({})
    as_of: str = ""


def solve(
    fetcher: Fetcher,
    specs: Sequence[str],
    arch: str,
    glibc: str,
    keep: Collection[Entry] = (),
    fresh: bool = False,
    wishes: Wishes | None = None,
    installed: Collection[CondaPackage] = (),
) -> list[rattler.RepoDataRecord]:
    """`keep` are earlier pins, which stay wherever they can. What is `installed` cannot move, and is left out."""
    virtual = {"__glibc": glibc, "__linux": "4.18", "__unix": "0"} | (
        fetcher.plan.conda_virtual if fetcher.plan else {}
    )
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in virtual.items()
    ]
    with _repodata(fetcher, arch, fresh) as tables:
        kept = [record for entry in keep for record in _records(tables, entry.name) if record.file_name == entry.file]
        fixed = list(_as_records(installed, arch))
        names = {record.name.normalized for record in fixed}

        def within(limits: list[str]) -> list[rattler.RepoDataRecord]:
            solving = rattler.solve_with_sparse_repodata(
                specs,
                tables,
                locked_packages=[record for record in kept if record.name.normalized not in names],
                pinned_packages=fixed,
                virtual_packages=system,
                constraints=limits,
            )
            return [record for record in asyncio.run(solving) if record.name.normalized not in names]

        try:
            records = within([])
        except InvalidMatchSpecError as error:
            raise InputError(
                "TODO", msg("a conda package is misspelt: {0}", error), msg("write NAME, NAME=1.2 or NAME<2")
            ) from None
        except SolverError as error:
            said = "\n".join(line[:200] for line in str(error).strip().splitlines()[:15])
            raise Unsolvable("TODO", specs, arch, said, resolver_advice(fetcher.plan, said, is_pip=False)) from None
        return _granting(list(_unmet(wishes, records, tables)), records, within) if wishes else records


def _as_records(installed: Iterable[CondaPackage], arch: str) -> Iterator[rattler.RepoDataRecord]:
    """With no dependencies, since a base's own need not be met. They count as the channel's, whatever gave them."""
    channel, subdir = rattler.Channel(SOURCE).base_url, CONDA_SUBDIRS[arch]
    for name, version, build in installed:
        with suppress(InvalidVersionError):
            record = rattler.PackageRecord(name, version, rattler.BuildString(build), 0, subdir)
            file = f"{name}-{record.version}-{build}.conda"
            yield rattler.RepoDataRecord(record, file, f"{channel}{subdir}/{file}", channel)


def _records(tables: Sequence[rattler.SparseRepoData], name: str) -> Iterator[rattler.RepoDataRecord]:
    for table in tables:
        yield from table.load_records(rattler.PackageName(name), rattler.PackageFormatSelection.BOTH)


def _unmet(
    wishes: Wishes, records: Sequence[rattler.RepoDataRecord], tables: Sequence[rattler.SparseRepoData]
) -> Iterator[str]:
    """The interpreter and the libraries stay current: old builds of those do not run on a current system."""
    needs = _needs(records)
    interpreter = _closure(needs, _INTERPRETER) - {"setuptools"}  # old code imports it, and new ones lack pkg_resources
    for record in records:
        name = record.name.normalized
        if name in interpreter or "python" not in needs[name]:
            continue
        if (wanted := wishes.versions.get(canonicalize_name(name))) and not is_within(str(record.version), wanted):
            yield conda_spec(name, wanted)
        if wishes.as_of:
            then = [each.version for each in _records(tables, name) if str(each.timestamp or "")[:10] <= wishes.as_of]
            if then and max(then) < record.version:
                yield f"{name} <={max(then)}"


def _granting(
    limits: list[str],
    records: list[rattler.RepoDataRecord],
    within: Callable[[list[str]], list[rattler.RepoDataRecord]],
) -> list[rattler.RepoDataRecord]:
    """All of them if that can be solved, or else each that can be added to those before it."""
    with suppress(SolverError, InvalidMatchSpecError):
        return within(limits) if limits else records
    granted: list[str] = []
    for limit in limits:
        with suppress(SolverError, InvalidMatchSpecError):
            records = within([*granted, limit])
            granted.append(limit)
    return records


def entry_of(record: rattler.RepoDataRecord, layer: str = "") -> Entry:
    if not record.sha256:
        raise Unavailable(
            "TODO", msg("the channel gives no sha256 for {0}", record.file_name), msg("use a complete mirror")
        )
    return Entry(
        name=record.name.normalized,
        version=str(record.version),
        source=SOURCE,
        path=record.subdir,
        file=record.file_name,
        size=record.size or 0,
        sha256=record.sha256.hex(),
        layer=layer,
    )


def resolve_python(
    fetcher: Fetcher, plan: Plan, glibc: str, keep: Collection[Entry], fresh: bool, base: BasePython | None
) -> list[Entry]:
    """Python with the recipe's conda packages; or, with `base`, what those add to its conda environment."""
    if not base:
        specs = [f"python {plan.python_version}.*", "pip", *plan.conda]
        return _entries(fetcher, solve(fetcher, specs, plan.arch, glibc, keep, fresh, _wishes(plan)), keep)
    if not base.conda:
        what = msg("`conda:` needs a Python of conda's, and the base's {0} is none", plan.python)
        raise InputError("TODO", what, msg("use `pip:`, or set `python:` to a version"))
    from_pip = (CondaPackage(name, one.version, "pypi_0") for name, one in base.distributions.items())
    installed = {package.name: package for package in (*from_pip, *base.conda)}.values()
    entries = _entries(
        fetcher, solve(fetcher, plan.conda, plan.arch, glibc, keep, fresh, _wishes(plan), installed), keep
    )
    for entry in entries:
        if held := sorted(entry.provides.keys() & base.versions.keys()):
            what = msg("conda's {0} would write over the base's {1} {2}", entry.name, held[0], base.versions[held[0]])
            raise InputError("TODO", what, msg("take {0} from `pip:` instead", listing(plan.conda)))
    return entries


def _entries(fetcher: Fetcher, records: Sequence[rattler.RepoDataRecord], keep: Collection[Entry]) -> list[Entry]:
    needs = _needs(records)
    interpreter = _closure(needs, _INTERPRETER) if "python" in needs else set()
    entries = [entry_of(record, "python" if record.name.normalized in interpreter else "conda") for record in records]
    known = {entry.sha256: entry.provides for entry in keep}
    unread = [entry for entry in entries if "python" in needs[entry.name] and entry.sha256 not in known]
    fetcher.fetch(unread)
    known |= {entry.sha256: conda_distributions(fetcher.store.path(entry.sha256)) for entry in unread}
    return [replace(entry, provides=known.get(entry.sha256, {})) for entry in entries]


def _wishes(plan: Plan) -> Wishes:
    """Where conda brings a version that pip's side rules out, pip has to write over it."""
    versions = {name: SpecifierSet(f"=={version.partition('+')[0]}") for name, version in plan.real_versions.items()}
    for text in (*plan.constraints, *(package.requirement for package in plan.packages if package.requirement)):
        requirement = Requirement(text)
        if (name := canonicalize_name(requirement.name)) not in plan.real_versions and not requirement.marker:
            versions[name] = versions.get(name, SpecifierSet()) & requirement.specifier
    return Wishes(versions, plan.recipe.as_of)


def _needs(records: Iterable[rattler.RepoDataRecord]) -> dict[str, set[str]]:
    return {record.name.normalized: {_name(spec) for spec in record.depends} for record in records}


def _name(spec: str) -> str:
    return str(rattler.MatchSpec(spec).name.normalized)


def _closure(needs: dict[str, set[str]], roots: Iterable[str]) -> set[str]:
    reached, pending = set(), list(roots)
    while pending:
        if (name := pending.pop()) in needs and name not in reached:
            reached.add(name)
            pending += needs[name]
    return reached
