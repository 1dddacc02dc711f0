"""Making sure of `as_of`. The resolver cannot apply it to files with no date, nor to a page of links."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from envbuild.catalog.contribution import FRAMEWORK
from envbuild.errors import Unavailable
from envbuild.fetch.fetcher import PARALLEL_DOWNLOADS
from envbuild.lock.uv import ResolvedPackage, ResolverRequest, own_days
from envbuild.lock.wheels import Chooser
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry


def fixed_by(request: ResolverRequest, entries: Sequence[Entry]) -> set[str]:
    """The names of those whose very version it asks for."""
    lines = [*(line for group in request.groups.values() for line in group), *request.constraints, *request.overrides]
    versions = {entry.name: entry.version for entry in entries}
    names: set[str] = set()
    for line in lines:
        with suppress(InvalidRequirement):  # a file or folder
            wanted = Requirement(line)
            name = canonicalize_name(wanted.name)
            exact = [each for each in wanted.specifier if each.operator in ("==", "===") and "*" not in each.version]
            if name in versions and any(each.contains(versions[name], prereleases=True) for each in exact):
                names.add(name)
    return names


def fixed_by_framework(plan: Plan, pins: Iterable[ResolvedPackage], entries: Iterable[Entry]) -> set[str]:
    """Its companions, and what it and they require from the index that the tables name for it."""
    vendors = {index.name for index in plan.indexes} - plan.addresses.keys()
    parts = {entry.name for entry in entries if entry.source in vendors}
    users = {*plan.companions, *(each.name for each in plan.packages if each.layer == FRAMEWORK), *parts}
    required = {pin.name for pin in pins if users.intersection(pin.needed_by)}
    return {*plan.companions, *(parts & required)}


def check_dates(
    plan: Plan, chooser: Chooser, entries: Sequence[Entry], fixed: Collection[str], later_days: Mapping[str, str]
) -> None:
    """Refuse a release that the resolver was free to choose, unless its index shows that it is early enough."""
    as_of, last_days = plan.recipe.as_of, own_days(plan.recipe.as_of, later_days)
    if not as_of:
        return
    is_local = {source: chooser.fetcher.address(source).startswith("file:") for source in {e.source for e in entries}}
    chosen = [entry for entry in entries if entry.name not in fixed and not is_local[entry.source]]
    with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
        days = list(pool.map(chooser.release_day, chosen))
    doubtful = [e for e, day in zip(chosen, days, strict=True) if not day or day > last_days.get(e.name, as_of)]
    if not doubtful:
        return
    source, builds = doubtful[0].source, doubtful[0].builds
    names = ", ".join(f"{entry.name} {entry.version}" for entry in doubtful if entry.source == source)
    place = f"`{{name: {builds}, build_requires: [NAME==VERSION]}}`" if builds else "`NAME==VERSION`"
    ways = [msg("give each the version that you want, as {0} under `pip:`", place), msg("or remove `as_of:`")]
    if not (days[chosen.index(doubtful[0])] or chooser.fetcher.is_flat(source)):
        ways.append(msg("or lock with a copy of that index that gives upload times: ENVBUILD_MIRROR={0}=URL", source))
    raise Unavailable(
        "TODO",
        msg("the index `{0}` does not show that these were out by {1}: {2}", source, as_of, names),
        "\n".join(ways),
    )
