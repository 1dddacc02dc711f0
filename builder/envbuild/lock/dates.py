"""Making sure of `as_of`. The resolver cannot apply it to files with no date, nor to a page of links."""

from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from envbuild.catalog.contribution import FRAMEWORK
from envbuild.errors import Unavailable
from envbuild.fetch.fetcher import PARALLEL_DOWNLOADS
from envbuild.lock.source_metadata import SourceMetadata
from envbuild.lock.uv import ResolvedPackage, ResolverRequest, own_days
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry


def fixed_by(request: ResolverRequest, entries: Sequence[Entry]) -> set[str]:
    """Return the names of the entries whose exact version the request asks for."""
    lines = [*(line for group in request.groups.values() for line in group), *request.constraints, *request.overrides]
    versions = {entry.name: entry.version for entry in entries}
    names: set[str] = set()
    for line in lines:
        with suppress(InvalidRequirement):  # a file or folder
            wanted = Requirement(line)
            name = canonicalize_name(wanted.name)
            exact = [spec for spec in wanted.specifier if spec.operator in ("==", "===") and "*" not in spec.version]
            if name in versions and any(spec.contains(versions[name], prereleases=True) for spec in exact):
                names.add(name)
    return names


def fixed_by_framework(plan: Plan, pins: Iterable[ResolvedPackage], entries: Iterable[Entry]) -> set[str]:
    """Return the framework's companions, and what it and they require from the index that the tables name."""
    vendors = {index.name for index in plan.indexes} - plan.addresses.keys()
    parts = {entry.name for entry in entries if entry.source in vendors}
    users = {*plan.companions, *(package.name for package in plan.packages if package.layer == FRAMEWORK), *parts}
    required = {pin.name for pin in pins if users.intersection(pin.needed_by)}
    return {*plan.companions, *(parts & required)}


def check_dates(metadata: SourceMetadata, entries: list[Entry], fixed: Collection[str]) -> None:
    """Refuse a release that the resolver was free to choose, unless its index shows that it is early enough."""
    if not (as_of := metadata.as_of):
        return
    fetcher, last_days = metadata.fetcher, own_days(as_of, metadata.later_days)
    remote = (entry for entry in entries if not fetcher.address(entry.source).startswith("file:"))
    chosen = [entry for entry in remote if entry.name not in fixed]
    with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
        dated = zip(chosen, pool.map(metadata.chooser.release_day, chosen), strict=True)
        doubtful = [(entry, day) for entry, day in dated if not day or day > last_days.get(entry.name, as_of)]
    if not doubtful:
        return
    first, day = doubtful[0]
    source = first.source
    names = ", ".join(f"{entry.name} {entry.version}" for entry, _ in doubtful if entry.source == source)
    place = f"`{{name: {first.builds}, build_requires: [NAME==VERSION]}}`" if first.builds else "`NAME==VERSION`"
    ways = [msg("give each the version that you want, as {0} under `pip:`", place), msg("or remove `as_of:`")]
    if not (day or fetcher.is_flat(source)):
        ways.append(msg("or lock with a copy of that index that gives upload times: ENVBUILD_MIRROR={0}=URL", source))
    what = msg("the index `{0}` does not show that these were out by {1}: {2}", source, as_of, names)
    raise Unavailable("date-unknown", what, *ways)
