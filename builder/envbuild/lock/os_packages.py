"""A Plan's OS packages, from whichever package manager its base has."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from envbuild.catalog.os_packages import load_os_packages, package_holding, rpm_names
from envbuild.engines.model import Image
from envbuild.engines.protocol import Engine
from envbuild.errors import InputError
from envbuild.fetch.fetcher import Fetcher
from envbuild.lock.apt import KeyReader, resolve_apt
from envbuild.lock.base_image import NoApt, lacking_files, read_system
from envbuild.lock.dnf import NoDnf, RpmBase
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry, is_rpm
from envbuild.progress import warn
from envbuild.text import listing


def read_base_addresses(engine: Engine, fetcher: Fetcher, image: Image, reference: str, pins: Sequence[Entry]) -> None:
    """Read from a base image the addresses of the repositories that hold its pinned packages."""
    if any(map(is_rpm, pins)):
        RpmBase(engine, fetcher, image, reference).describe()
    else:
        read_system(engine, fetcher.sources, image, reference)


def resolve_on_image(
    plan: Plan, engine: Engine, fetcher: Fetcher, image: Image, key: KeyReader, keep: list[Entry], fresh: bool
) -> list[Entry]:
    plan = _less_what_base_holds(plan, engine, image)
    if not (plan.apt or plan.dnf):
        return []
    rpm_base = RpmBase(engine, fetcher, image, plan.base.image)
    if plan.dnf or plan.dnf_sources:
        return _with_dnf(plan, rpm_base, key, keep, fresh)
    try:
        system = read_system(engine, fetcher.sources, image, plan.base.image)
    except NoApt as no_apt:
        with suppress(NoDnf):
            return _with_dnf(plan, rpm_base, key, keep, fresh)
        if plan.recipe.apt or plan.apt_sources:
            raise
        names = listing(plan.apt)
        warn(msg("{0}, so it must itself hold what Debian calls {1}; `envbuild smoke` tries them", no_apt.what, names))
        return []
    return resolve_apt(fetcher, engine, system, plan, key, keep, fresh)


def _less_what_base_holds(plan: Plan, engine: Engine, image: Image) -> Plan:
    """Drop the packages that were added for files which the base has, however it got them."""
    if not plan.needed_apt:
        return plan
    lacking = set(map(package_holding, lacking_files(engine, image, plan.search.choices.os_files)))
    return replace(plan, apt=tuple(name for name in plan.apt if name in lacking or name not in plan.needed_apt))


def _with_dnf(plan: Plan, base: RpmBase, key: KeyReader, keep: list[Entry], fresh: bool) -> list[Entry]:
    needed = [*rpm_names(plan.apt), *(load_os_packages().rpm_basics if plan.stack_steps else ())]
    lacking = base.describe([*plan.dnf, *needed])
    if plan.recipe.apt:
        fix = msg("write `dnf: [{0}]` in place of `apt:`", ", ".join(rpm_names(plan.recipe.apt)))
        raise InputError("base-mismatch", msg("{0} has dnf, and no apt", base.reference), fix)
    if plan.apt_sources:
        what = msg("{0} has dnf, and `{1}` is an apt repository", base.reference, plan.apt_sources[0].name)
        fix = msg("use an Ubuntu base, or a base that holds the stack, with `from: base`")
        raise InputError("base-mismatch", what, fix)
    if not lacking:
        return []
    wanted = [name for name in lacking if name in plan.dnf]
    optional = [name for name in lacking if name not in plan.dnf]
    return base.resolve(wanted, optional, {source: key(source.key) for source in plan.dnf_sources}, keep, fresh)
