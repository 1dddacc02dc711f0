"""Completing a unit's lock, and filling the store with what it pins."""

from collections.abc import Collection

from envbuild.errors import InputError, Unavailable, shown
from envbuild.fetch.fetcher import PinsGone
from envbuild.lock.base_image import pinned_image
from envbuild.lock.os_packages import read_base_addresses
from envbuild.messages import msg
from envbuild.plan.locked import LockedPlan
from envbuild.plan.pins import FOLDER, NATIVE, entries_of
from envbuild.progress import warn
from envbuild.project.in_use import note_lock
from envbuild.project.lock_file import notice_additions
from envbuild.project.unit import BuildUnit
from envbuild.project.vendor_files import check_vendor_files
from envbuild.project.workspace import Workspace
from envbuild.render.native import native_entries


def download(unit: BuildUnit, keep_lock: bool) -> tuple[BuildUnit, LockedPlan]:
    """Complete the lock and fetch its files. A pin that has vanished is resolved again, unless the lock is kept."""
    note_lock(unit.workspace.store, unit.lock_path)
    tried: set[str] = set()
    vanished: Collection[str] = ()
    while True:
        try:
            unit = complete_lock(unit, keep_lock, vanished)
            assert unit.locked_plan
            check_vendor_files(unit)
            _download_inputs(unit.workspace, unit.locked_plan)
            return unit, unit.locked_plan
        except PinsGone as gone:
            if keep_lock or tried.issuperset(gone.names):
                raise
            tried.update(gone.names)
            warn(msg("{0}; resolving only that again", gone.what))
            vanished = gone.names


def complete_lock(unit: BuildUnit, keep_lock: bool, vanished: Collection[str] = ()) -> BuildUnit:
    fetcher = unit.workspace.fetcher(unit.plan)
    superseded = [name for name, section in unit.sections.items() if any(map(fetcher.is_superseded, section.entries))]
    outdated = [*unit.unlocked, *superseded, *vanished]
    if not outdated and any(entry.source == FOLDER for entry in entries_of(unit.sections, "pip")):
        from envbuild.project.locking import is_outdated_by_project

        outdated = ["pip"] if is_outdated_by_project(unit, keep_lock) else []
    if not outdated:
        notice_additions(unit)
        return unit
    from envbuild.project.locking import relock, with_checked_addresses  # the resolvers are slow to load

    if not keep_lock:
        return relock(unit, vanished)
    if checked := with_checked_addresses(unit):
        return checked
    what = msg("{0} is out of date ({1})", shown(unit.lock_path), ", ".join(outdated))
    raise InputError("lock-outdated", what, msg("run `envbuild lock {0}`", unit.arguments))


def _download_inputs(workspace: Workspace, locked: LockedPlan) -> None:
    plan, sections = locked.plan, locked.sections
    if plan.base.image:
        engine, fetcher, pins = workspace.engine(), workspace.fetcher(), entries_of(sections, "apt")
        image = pinned_image(engine, fetcher, sections["base"].entries[0], plan.arch)
        if not all(workspace.store.path(entry.sha256).exists() for entry in pins):
            read_base_addresses(engine, fetcher, image, plan.base.image, pins)
    fetcher = workspace.fetcher(plan)
    fetcher.fetch_sections({name: section for name, section in sections.items() if name != NATIVE})
    try:
        fetcher.fetch(native_entries(sections))
    except Unavailable as error:  # a mirror or a bundle may be for arm64 alone
        warn(msg("an x86 machine will install under emulation, which is slower: {0}", error.what))
