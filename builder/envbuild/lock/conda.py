"""Python itself, and other conda-forge packages, solved by rattler."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import rattler
import zstandard
from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from rattler import RepoDataRecord, SparseRepoData
from rattler.exceptions import InvalidMatchSpecError, InvalidVersionError, SolverError

from envbuild.arch import CONDA_SUBDIRS
from envbuild.catalog.frameworks import conda_distribution, framework_providing
from envbuild.catalog.needs import is_within
from envbuild.catalog.versions import same_line
from envbuild.errors import InputError, Unavailable
from envbuild.fetch.fetcher import Fetcher
from envbuild.fetch.formats import conda_distributions
from envbuild.fetch.http import NotFound
from envbuild.lock.installed import BasePython, CondaPackage
from envbuild.lock.kept_pins import Addition
from envbuild.lock.nearest_conda import conda_advice
from envbuild.lock.project_conda_pins import CondaPins, Search
from envbuild.lock.settings import resolve_settings, resolver_advice
from envbuild.messages import Message, joined, msg, verbatim
from envbuild.plan.framework import conda_spec
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry
from envbuild.plan.project_conda import as_wheel
from envbuild.progress import say
from envbuild.recipe.conda_line import CHANNEL, conda_name, match_spec
from envbuild.recipe.projects.model import LockedConda
from envbuild.text import listing

SOURCE = CHANNEL
_Solve = Callable[[list[str]], list[RepoDataRecord]]  # with those limits


@contextmanager
def _repodata(fetcher: Fetcher, arch: str, fresh: bool) -> Iterator[list[SparseRepoData]]:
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
                tables.append(opened.enter_context(SparseRepoData(channel, subdir, path)))
            except OSError as error:
                what = msg("{0}/{1} is not a conda channel: {2}", address, subdir, error)
                raise Unavailable("bad-source", what, msg("check that mirror")) from None
        yield tables


class Unsolvable(Unavailable):
    """The channel was read, and has no set of packages that meets the request."""


def _solve(
    fetcher: Fetcher,
    specs: Sequence[str],
    arch: str,
    glibc: str,
    keep: Collection[Entry] = (),
    fresh: bool = False,
    plan: Plan | None = None,
    installed: Collection[CondaPackage] = (),
) -> tuple[list[RepoDataRecord], dict[str, str]]:
    """Solve for a recipe, or with no `plan` for envbuild's own tools. Also say why any differ from its project's.

    The pins in `keep` stay wherever they can. What is `installed` cannot move, and is left out of the result.
    pip's versions and `as_of` hold only where the channel allows, since its builds lag behind PyPI's.
    """
    virtual = {"__glibc": glibc, "__linux": "4.18", "__unix": "0"} | (plan.conda_virtual if plan else {})
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in virtual.items()
    ]
    with _repodata(fetcher, arch, fresh) as tables:
        lacking = list(_not_in_channel(plan, tables))
        by_pip = [CondaPackage(pin.name, pin.version, "pypi_0") for pin, is_in_pip in lacking if is_in_pip]
        fixed = list(_as_records({package.name: package for package in (*by_pip, *installed)}.values(), arch))
        names = {record.name.normalized for record in fixed}
        keep = [entry for entry in keep if entry.name not in names]
        kept = [record for entry in keep for record in _records(tables, entry.name) if record.file_name == entry.file]

        project = CondaPins(plan, partial(_records, tables), names) if plan and plan.project else None
        own = project.same if project else {}
        kept = [record for record in kept if record.name.normalized not in own]
        preferred = (project.preferred() if project else {}) | {record.name.normalized: record for record in kept}

        def solve_with(
            limits: list[str], more: Sequence[str] = (), only: Sequence[RepoDataRecord] = ()
        ) -> list[RepoDataRecord]:
            solving = rattler.solve_with_sparse_repodata(
                [match_spec(spec) for spec in (*specs, *more)],
                [] if only else tables,
                locked_packages=list(preferred.values()),
                pinned_packages=fixed,
                additional_packages=only,
                virtual_packages=system,
                constraints=limits,
            )
            return [record for record in asyncio.run(solving) if record.name.normalized not in names]

        try:
            records = solve_with([])
        except SolverError as error:
            what = msg("conda-forge (or its mirror here) has no set of {0} for {1}", ", ".join(specs), arch)
            output = "\n".join(line[:200] for line in str(error).strip().splitlines()[:15])
            fix = _advice(plan, specs, tables, installed, output) if plan else msg("use a fuller mirror")
            if wheels := [as_wheel(pin) for pin, is_in_pip in lacking if not is_in_pip and pin.name in output]:
                lines = ", ".join(f"{wheel.name}=={wheel.version}" for wheel in wheels)
                fix = msg("it has no version of {0}; if PyPI has the same package, add it under `pip:`", lines)
            raise Unsolvable("unresolvable", what, verbatim(output), fix) from None
        limits = list(_unmet_constraints(plan, [*own.values(), *records], tables)) if plan else []
        limits, records = _apply_soft_constraints([], limits, records, solve_with)
        more: list[str] = []
        if project:
            search = Search(project, records, limits, solve_with)
            search.hold()
            records, limits, more = search.records, search.limits, search.specs
        records = _hold_pins(kept, set(map(conda_name, specs)), limits, records, partial(solve_with, more=more), fresh)
        return records, project.reasons(records) if project else {}


def _not_in_channel(plan: Plan | None, tables: Sequence[SparseRepoData]) -> Iterator[tuple[LockedConda, bool]]:
    """Yield each of a project's packages that the channel has no version of, and whether `pip:` names it."""
    if plan and plan.project and (conda := plan.project.conda):
        known = {name for table in tables for name in table.package_names()}
        for pin in (pin for pin in conda.locked if pin.name not in known and pin.name not in conda.left_out):
            yield pin, pin.name in conda.also_in_pip


def _advice(
    plan: Plan, specs: Sequence[str], tables: Sequence[SparseRepoData], installed: Iterable[CondaPackage], output: str
) -> Message:
    """Name the nearest to each package that the channel lacks; if it has them all, say what to loosen."""
    held = {package.name: package.version for package in installed}
    python = held.get("python", plan.python_version)
    lacking = joined(
        conda_advice(plan, line, list(_records(tables, conda_name(line))), python)
        for line in specs
        if conda_name(line) not in held
    )
    return lacking or resolver_advice(resolve_settings(plan), output, is_pip=False)


def _hold_pins(
    kept: Sequence[RepoDataRecord],
    asked: Collection[str],
    limits: list[str],
    records: list[RepoDataRecord],
    solve_with: _Solve,
    is_update: bool,
) -> list[RepoDataRecord]:
    """Put back each pin that the records move and that can stay; see lock/kept_pins.py."""
    before = {record.name.normalized: record for record in kept}
    after = {record.name.normalized: record for record in records}
    moved = [name for name in before if name in after and before[name].file_name != after[name].file_name]
    if "python" in moved and not same_line(str(before["python"].version), str(after["python"].version)):
        return records  # little can stay, and finding out takes a solution for each pin
    # What an update has brought is meant to be the newest.
    settled = [after[name] for name in after if name not in moved and (name in before or is_update)]
    # Python packages first, since their versions are what the user's code sees.
    moved.sort(key=lambda name: "python" not in map(conda_name, before[name].depends))

    def title(record: RepoDataRecord) -> str:
        name = record.name.normalized
        is_rebuilt = name in moved and before[name].version == after[name].version
        return f"{record.version} {record.build}" if is_rebuilt else str(record.version)

    added = {name: title(after[name]) for name in after if name not in before}
    addition = Addition({name: title(before[name]) for name in moved}, added, asked)
    met = [*limits, *addition.floors, *map(_exactly, settled)]
    _, records = _apply_soft_constraints(met, [_exactly(before[name]) for name in moved], records, solve_with)
    if not (is_update or limits):  # otherwise those may be why a pin moves
        for notice in addition.notices({record.name.normalized: title(record) for record in records}):
            say(notice)
    return records


def _exactly(record: RepoDataRecord) -> str:
    return f"{record.name.normalized} =={record.version} {record.build}"


def _as_records(installed: Iterable[CondaPackage], arch: str) -> Iterator[RepoDataRecord]:
    """Yield what is installed as records of the channel, with no dependencies, since a base's need not be met."""
    channel, subdir = rattler.Channel(SOURCE).base_url, CONDA_SUBDIRS[arch]
    for name, version, build in installed:
        with suppress(InvalidVersionError):
            record = rattler.PackageRecord(name, version, rattler.BuildString(build), 0, subdir)
            file = f"{name}-{record.version}-{build}.conda"
            yield RepoDataRecord(record, file, f"{channel}{subdir}/{file}", channel)


def _records(tables: Sequence[SparseRepoData], name: str) -> Iterator[RepoDataRecord]:
    for table in tables:
        yield from table.load_records(rattler.PackageName(name), rattler.PackageFormatSelection.BOTH)


def _unmet_constraints(plan: Plan, records: list[RepoDataRecord], tables: list[SparseRepoData]) -> Iterator[str]:
    """Yield a spec for each Python package of the wrong version or date.

    The interpreter and the libraries stay current: old builds of those do not run on a current system.
    """
    needs, versions, as_of = _needs(records), _soft_constraints(plan), plan.recipe.as_of
    interpreter = _interpreter(needs) - {"setuptools"}  # old code imports it, and new ones lack pkg_resources
    for record in records:
        name = record.name.normalized
        if name in interpreter or "python" not in needs[name]:
            continue
        if (wanted := versions.get(canonicalize_name(name))) and not is_within(str(record.version), wanted):
            yield conda_spec(name, wanted)
        if as_of:
            then = [build.version for build in _records(tables, name) if str(build.timestamp or "")[:10] <= as_of]
            if then and max(then) < record.version:
                yield f"{name} <={max(then)}"


def _apply_soft_constraints(
    met: list[str], limits: list[str], records: list[RepoDataRecord], solve_with: _Solve
) -> tuple[list[str], list[RepoDataRecord]]:
    """Add all the limits to those that the records meet; failing that, each that can be. Return what then holds."""
    with suppress(SolverError, InvalidMatchSpecError):
        return [*met, *limits], solve_with([*met, *limits]) if limits else records
    for limit in limits:
        with suppress(SolverError, InvalidMatchSpecError):
            records, met = solve_with([*met, limit]), [*met, limit]
    return met, records


def pin_tools(fetcher: Fetcher, specs: Sequence[str], arch: str, glibc: str, fresh: bool = False) -> dict[str, Entry]:
    """Pin packages for envbuild's own use, with all that they depend on. Return them by name."""
    records, _ = _solve(fetcher, specs, arch, glibc, fresh=fresh)
    return {record.name.normalized: _entry_of(record) for record in records}


def _entry_of(record: RepoDataRecord, layer: str = "", reason: str = "") -> Entry:
    if not record.sha256:
        what = msg("the channel gives no sha256 for {0}", record.file_name)
        raise Unavailable("bad-source", what, msg("use a complete mirror"))
    return Entry(
        name=record.name.normalized,
        version=str(record.version),
        source=SOURCE,
        path=record.subdir,
        file=record.file_name,
        size=record.size or 0,
        sha256=record.sha256.hex(),
        layer=layer,
        reason=reason,
    )


def resolve_python(
    fetcher: Fetcher, plan: Plan, glibc: str, keep: Collection[Entry], fresh: bool, base: BasePython | None
) -> list[Entry]:
    """Pin Python with the recipe's conda packages; or, with `base`, what those add to its conda environment."""
    if base and not base.conda:
        what = msg("`conda:` needs a Python of conda's, and the base's {0} is none", plan.python)
        raise InputError("base-mismatch", what, msg("use `pip:`, or set `python:` to a version"))
    specs = plan.conda if base else [f"python {plan.python_version}.*", "pip", *plan.conda]
    installed = [*_from_pip(plan), *(base.as_conda_packages() if base else ())]
    records, reasons = _solve(fetcher, specs, plan.arch, glibc, keep, fresh, plan, installed)
    entries = _entries(fetcher, records, keep, reasons)
    for entry in entries:
        if base and (held := sorted(entry.provides.keys() & base.versions.keys())):
            what = msg("conda's {0} would write over the base's {1} {2}", entry.name, held[0], base.versions[held[0]])
            raise InputError("pin-conflict", what, msg("take {0} from `pip:` instead", listing(plan.conda)))
    return entries


def _from_pip(plan: Plan) -> Iterator[CondaPackage]:
    """Yield what pip installs in place of a project's conda packages, so that none that needs one brings it back."""
    conda = plan.project.conda if plan.project else None
    versions = {pin.name: pin.version for pin in conda.locked} if conda else {}
    versions |= {name: limit.strip("=.*") for name, limit in plan.companions.items()}
    for name in conda.from_pip if conda else ():
        is_framework = framework_providing(conda_distribution(name)) == plan.expect.framework != ""
        if version := plan.expect.framework_version if is_framework else versions.get(name):
            yield CondaPackage(name, version, "pypi_0")


def _entries(
    fetcher: Fetcher, records: Sequence[RepoDataRecord], keep: Collection[Entry], reasons: dict[str, str]
) -> list[Entry]:
    needs = _needs(records)
    interpreter = _interpreter(needs) if "python" in needs else set()
    entries = [
        _entry_of(record, "python" if name in interpreter else "conda", reasons.get(name, ""))
        for name, record in zip(needs, records, strict=True)
    ]
    known = {entry.sha256: entry.provides for entry in keep}
    unread = [entry for entry in entries if "python" in needs[entry.name] and entry.sha256 not in known]
    fetcher.fetch(unread)
    known |= {entry.sha256: conda_distributions(fetcher.store.path(entry.sha256)) for entry in unread}
    return [replace(entry, provides=known.get(entry.sha256, {})) for entry in entries]


def _soft_constraints(plan: Plan) -> dict[str, SpecifierSet]:
    """Return the versions that pip's side allows. Where conda brings another, pip has to write over it."""
    versions = {name: SpecifierSet(f"=={version.partition('+')[0]}") for name, version in plan.real_versions.items()}
    for pin in (pin for pin in plan.project.locked if pin.name not in plan.project.swapped) if plan.project else ():
        versions.setdefault(pin.name, SpecifierSet(f"=={pin.version.partition('+')[0]}"))
    for text in (*plan.constraints, *(package.requirement for package in plan.packages if package.requirement)):
        requirement = Requirement(text)
        if (name := canonicalize_name(requirement.name)) not in plan.real_versions and not requirement.marker:
            versions[name] = versions.get(name, SpecifierSet()) & requirement.specifier
    return versions


def _needs(records: Iterable[RepoDataRecord]) -> dict[str, set[str]]:
    return {
        record.name.normalized: {str(rattler.MatchSpec(spec).name.normalized) for spec in record.depends}
        for record in records
    }


def _interpreter(needs: dict[str, set[str]]) -> set[str]:
    """Return Python and pip, with all that they need."""
    reached, pending = set(), ["python", "pip"]
    while pending:
        if (name := pending.pop()) in needs and name not in reached:
            reached.add(name)
            pending += needs[name]
    return reached
