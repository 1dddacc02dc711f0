"""Completing a unit's lock, and filling the store with what it pins."""

from collections.abc import Collection

from envbuild.errors import InputError, Unavailable, shown
from envbuild.fetch.fetcher import PinsGone
from envbuild.lock.base_image import pinned_image
from envbuild.lock.migration import lacks_addresses
from envbuild.lock.os_packages import read_base_addresses
from envbuild.messages import joined, msg
from envbuild.plan.asked import asked_versions
from envbuild.plan.locked import LockedPlan
from envbuild.plan.pins import FOLDER, NATIVE, entries_of
from envbuild.progress import say, warn
from envbuild.project.in_use import note_lock
from envbuild.project.lock_file import notice_additions, with_recorded_lock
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
            unit = _relock(unit, vanished) if vanished else unit
            unit = complete_lock(unit, keep_lock)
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


def complete_lock(unit: BuildUnit, keep_lock: bool) -> BuildUnit:
    unit = unit if keep_lock else with_recorded_lock(unit)
    fetcher = unit.workspace.fetcher(unit.plan)
    superseded = [name for name, section in unit.sections.items() if any(map(fetcher.is_superseded, section.entries))]
    outdated = [*unit.unlocked, *superseded] or _outdated_by_project(unit, keep_lock)
    if not outdated:
        notice_additions(unit)
        return unit
    if not keep_lock:
        return _relock(unit, ())
    if checked := _with_checked_addresses(unit):
        return checked
    what = msg("{0} is out of date ({1})", shown(unit.lock_path), ", ".join(outdated))
    raise InputError("lock-outdated", what, msg("run `envbuild lock {0}`", unit.arguments))


def _outdated_by_project(unit: BuildUnit, keep_lock: bool) -> list[str]:
    """Return `pip` if a local project's requirements have changed. A lock that is kept passes if no pin would move."""
    projects = {entry.name for entry in entries_of(unit.sections, "pip") if entry.source == FOLDER}
    if not projects:
        return []
    from envbuild.lock.resolve import Update
    from envbuild.project.locking import has_changed_project, update_lock

    if not has_changed_project(unit):
        return []
    if keep_lock:
        _, changes, failures = update_lock(unit, Update(), write=False)
        if not failures and all(change.name in projects and change.after for change in changes):
            return []
    return ["pip"]


def _with_checked_addresses(unit: BuildUnit) -> BuildUnit | None:
    """Resolve a lock that does not record the recipe's addresses. Return the unit if they give the same pins."""
    if not lacks_addresses(unit.plan, unit.saved_sections(unit.file.path)):
        return None
    from envbuild.lock.resolve import Update
    from envbuild.project.locking import lock_failure, update_lock

    checked, changes, failures = update_lock(unit, Update(), write=False)
    if failures:
        raise lock_failure(checked, failures)
    lock = shown(unit.lock_path)
    say(msg("{0} does not record the recipe's addresses; `envbuild lock {1}` adds them", lock, unit.arguments))
    return None if changes else checked


def _relock(unit: BuildUnit, names: Collection[str]) -> BuildUnit:
    from envbuild.lock.changes import lock_summary
    from envbuild.lock.resolve import Update
    from envbuild.project.locking import lock_failure, update_lock

    unit, changes, failures = update_lock(unit, Update(names=names))
    if shown_changes := [change for change in changes if change.before or not failures]:
        lines = lock_summary(shown_changes, {} if failures else asked_versions(unit.plan, unit.sections))
        say(joined([msg("Changed {0} ({1}):", shown(unit.lock_path), unit.platform), *lines]))
    if failures:
        raise lock_failure(unit, failures)
    return unit


def _download_inputs(workspace: Workspace, locked: LockedPlan) -> None:
    plan, sections = locked.plan, locked.sections
    if plan.base.image:
        image = pinned_image(workspace.engine(), workspace.fetcher(), sections["base"].entries[0], plan.arch)
        if not all(workspace.store.path(entry.sha256).exists() for entry in entries_of(sections, "apt")):
            read_base_addresses(
                workspace.engine(), workspace.fetcher(), image, plan.base.image, sections["apt"].entries
            )
    fetcher = workspace.fetcher(plan)
    fetcher.fetch_sections({name: section for name, section in sections.items() if name != NATIVE})
    try:
        fetcher.fetch(native_entries(sections))
    except Unavailable as error:  # a mirror or a bundle may be for arm64 alone
        warn(msg("an x86 machine will install under emulation, which is slower: {0}", error.what))
