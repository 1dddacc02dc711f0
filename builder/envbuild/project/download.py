"""Completing a unit's lock, and filling the store with what it pins."""

from collections.abc import Collection

from envbuild.errors import InputError, Unavailable, shown
from envbuild.fetch.fetcher import Vanished
from envbuild.lock.base_image import pinned_image
from envbuild.lock.os_packages import learn_addresses
from envbuild.plan.locked import LockedPlan
from envbuild.plan.pins import FOLDER, NATIVE, entries_of
from envbuild.progress import say, warn
from envbuild.project.in_use import note_lock
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from envbuild.render.native import native_entries


def download(unit: BuildUnit, keep_lock: bool) -> tuple[BuildUnit, LockedPlan]:
    """A pin that has vanished upstream is resolved again, unless the lock is to be kept as it is."""
    note_lock(unit.workspace.store, unit.lock_path)
    tried: set[str] = set()
    vanished: Collection[str] = ()
    while True:
        try:
            unit = _relock(unit, vanished) if vanished else unit
            unit = complete_lock(unit, keep_lock)
            assert unit.locked_plan
            _download_inputs(unit.workspace, unit.locked_plan)
            return unit, unit.locked_plan
        except Vanished as gone:
            if keep_lock or tried.issuperset(gone.names):
                raise
            tried.update(gone.names)
            warn(f"{gone.what}; resolving only that again")
            vanished = gone.names


def complete_lock(unit: BuildUnit, keep_lock: bool) -> BuildUnit:
    fetcher = unit.workspace.fetcher(unit.plan)
    superseded = [name for name, section in unit.sections.items() if any(map(fetcher.is_superseded, section.entries))]
    outdated = [*unit.unlocked, *superseded] or _outdated_by_project(unit, keep_lock)
    if not keep_lock:
        return _relock(unit, ()) if outdated or unit.unverified else unit
    if outdated := outdated or _refuted(unit):
        command = f"envbuild lock {unit.arguments}"
        raise InputError(f"{shown(unit.lock_path)} lacks or has outdated: {', '.join(outdated)}", f"run `{command}`")
    return unit


def _outdated_by_project(unit: BuildUnit, keep_lock: bool) -> list[str]:
    """`pip`, if a local project's requirements have changed. A lock that is to be kept passes if no pin would move."""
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


def _refuted(unit: BuildUnit) -> list[str]:
    """The unverified sections whose pins the recipe's addresses do not give."""
    if not unit.unverified:
        return []
    from envbuild.lock.resolve import Update
    from envbuild.project.locking import update_lock

    say(f"{shown(unit.lock_path)} does not record the recipe's addresses; `envbuild lock {unit.arguments}` adds them")
    checked = update_lock(unit, Update(), write=False).unit
    return [name for name in unit.unverified if checked.sections.get(name) != unit.sections[name]]


def _relock(unit: BuildUnit, names: Collection[str]) -> BuildUnit:
    from envbuild.lock.changes import change_table
    from envbuild.lock.resolve import Update
    from envbuild.project.locking import incomplete, update_lock

    unit, changes, failures = update_lock(unit, Update(names=names))
    if changes:
        say(f"Changed {shown(unit.lock_path)} ({unit.plan.platform}):\n{change_table(changes)}")
    if failures:
        raise incomplete(unit, failures)
    return unit


def _download_inputs(workspace: Workspace, locked: LockedPlan) -> None:
    plan, sections = locked.plan, locked.sections
    if plan.base.image:
        image = pinned_image(workspace.engine(), workspace.fetcher(), sections["base"].entries[0], plan.arch)
        if not all(workspace.store.path(entry.sha256).exists() for entry in entries_of(sections, "apt")):
            learn_addresses(workspace.engine(), workspace.fetcher(), image, plan.base.image, sections["apt"].entries)
    fetcher = workspace.fetcher(plan)
    fetcher.fetch_sections({name: section for name, section in sections.items() if name != NATIVE})
    try:
        fetcher.fetch(native_entries(sections))
    except Unavailable as error:  # a mirror or a bundle may be for arm64 alone
        warn(f"an x86 machine will install under emulation, which is slower: {error.what}")
