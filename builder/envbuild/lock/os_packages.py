"""A Plan's OS packages, from whichever package manager its base has."""

from collections.abc import Callable, Sequence

from envbuild.catalog.os_packages import load_os_packages, rpm_names
from envbuild.engines.model import Image
from envbuild.engines.protocol import Engine
from envbuild.errors import InputError
from envbuild.fetch.fetcher import Fetcher
from envbuild.lock.apt import resolve_apt
from envbuild.lock.base_image import NoApt, read_system
from envbuild.lock.dnf import NoDnf, RpmBase
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry, is_rpm
from envbuild.progress import warn
from envbuild.text import listing

KeyReader = Callable[[str], bytes]


def learn_addresses(engine: Engine, fetcher: Fetcher, image: Image, reference: str, pins: Sequence[Entry]) -> None:
    """Of the repositories that a base image names, where its pinned packages are."""
    if any(map(is_rpm, pins)):
        RpmBase(engine, fetcher, image, reference).describe()
    else:
        read_system(engine, fetcher.sources, image, reference)


def resolve_on_image(
    plan: Plan, engine: Engine, fetcher: Fetcher, image: Image, key: KeyReader, keep: list[Entry], fresh: bool
) -> list[Entry]:
    if plan.dnf or plan.dnf_sources:
        try:
            return _with_dnf(plan, RpmBase(engine, fetcher, image, plan.base.image), key, keep, fresh)
        except NoDnf as error:
            raise InputError("TODO", error.what, msg("remove `dnf:`; on Debian and Ubuntu, write `apt:`")) from None
    try:
        system = read_system(engine, fetcher.sources, image, plan.base.image)
    except NoApt as no_apt:
        try:
            return _with_dnf(plan, RpmBase(engine, fetcher, image, plan.base.image), key, keep, fresh)
        except NoDnf:
            if plan.recipe.apt or plan.apt_sources:
                raise no_apt from None
            names = listing(plan.apt)
            warn(
                msg(
                    "{0}, so it must itself hold what Debian calls {1}; `envbuild smoke` tries them", no_apt.what, names
                )
            )
            return []
    extra = [(source, key(source.key)) for source in plan.apt_sources]
    return resolve_apt(fetcher, engine, system, plan.arch, plan.apt, extra, keep, fresh)


def _with_dnf(plan: Plan, base: RpmBase, key: KeyReader, keep: list[Entry], fresh: bool) -> list[Entry]:
    needed = [*rpm_names(plan.apt), *(load_os_packages().rpm_basics if plan.stack_steps else ())]
    lacking = base.describe([*plan.dnf, *needed])
    if plan.recipe.apt:
        fix = msg("write `dnf: [{0}]` in place of `apt:`", ", ".join(rpm_names(plan.recipe.apt)))
        raise InputError("TODO", msg("{0} has dnf, and no apt", base.reference), fix)
    if plan.apt_sources:
        what = msg("{0} has dnf, and `{1}` is an apt repository", base.reference, plan.apt_sources[0].name)
        raise InputError("TODO", what, msg("use an Ubuntu base, or a base that holds the stack, with `from: base`"))
    if not lacking:
        return []
    wanted, optional = (
        [each for each in lacking if each in plan.dnf],
        [each for each in lacking if each not in plan.dnf],
    )
    return base.resolve(wanted, optional, [(source, key(source.key)) for source in plan.dnf_sources], keep, fresh)
