"""Building one unit: whatever of lock, render and fetch is still needed, then the engine."""

from typing import NamedTuple

from envbuild.build.model import BuildOptions, Built, built_as
from envbuild.engines.model import Image
from envbuild.messages import joined, msg
from envbuild.plan.locked import LockedPlan
from envbuild.progress import say, warn
from envbuild.project.build_records import record_build, record_of, records_of, secrets_digest, sources_of
from envbuild.project.built import find_built, what_changed
from envbuild.project.lock_file import notice_additions, with_recorded_lock
from envbuild.project.unit import BuildUnit
from envbuild.project.vendor_files import check_vendor_files


class Prepared(NamedTuple):
    unit: BuildUnit
    locked: LockedPlan
    existing: Image | None = None  # there is nothing to build


def prepare(unit: BuildUnit, options: BuildOptions) -> Prepared:
    """Do the host's share of a build: lock, render and download."""
    for warning in unit.plan.warnings:
        warn(warning)
    if not (options.locked and unit.unlocked):  # that is refused, and must leave the committed rendering as it is
        unit.render()  # so that an edited Dockerfile stops the work before it starts
    unit = unit if options.locked else with_recorded_lock(unit)
    may_exist, was_locked = not (options.no_cache or options.verify), not unit.unlocked
    if may_exist and (ready := _if_built(unit)):
        notice_additions(unit)
        return ready
    from envbuild.build.preflight import preflight
    from envbuild.project.download import download

    preflight(unit, options.accept_licenses)
    unit, locked = download(unit, options.locked)
    unit.render()
    ready = _if_built(unit) if may_exist and not was_locked else None
    return ready or Prepared(unit, locked)


def _if_built(unit: BuildUnit) -> Prepared | None:
    """Find the image if it needs no build: the tag leads to the recorded one, which had the present secrets."""
    locked = unit.locked_plan
    image = unit.workspace.image_at_hand(locked.tag) if locked else None
    record = record_of(unit, image, locked.tag) if locked and image else None
    if not (locked and image and record) or secrets_digest(unit) not in ("", record.secrets):
        return None
    check_vendor_files(unit)
    record_build(unit, image.id, locked.tag, record.envbuild, record.secrets)  # the recipe may be spelt otherwise now
    return Prepared(unit, locked, image)


def finish(prepared: Prepared, options: BuildOptions) -> Built:
    """Do the engine's share of a build, and record the image."""
    unit, locked, existing = prepared
    if existing:
        if locked.plan.network:
            say(msg("The commands of {0} were not run again; `--no-cache` repeats their downloads", locked.plan.name))
        return built_as(locked, existing, up_to_date=True)
    from envbuild.build.engine_build import build_image
    from envbuild.build.reproducibility import build_twice

    if options.verify:
        built = build_twice(unit, locked, options)
    else:
        if not options.no_cache:
            _say_why(unit)
        built = built_as(locked, build_image(unit, locked, options))
    record_build(unit, built.id, locked.tag, secrets=secrets_digest(unit))
    return built


def _say_why(unit: BuildUnit) -> None:
    last = next(records_of(unit), None)
    if reasons := what_changed(unit):
        say(joined([msg("{0} ({1}) needs a new build", unit.plan.image_name, unit.plan.arch), *reasons]))
    # An earlier release's image counts only if the sources are unchanged, and looking for it would slow each edit.
    if (not last or last.sources == sources_of(unit)) and (built := find_built(unit)) and built.is_earlier:
        say(msg("{0} stays, with its results; `envbuild publish {0}` publishes that one", built.tag))
