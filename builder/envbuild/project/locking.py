"""Bringing a unit's lock file up to date."""

from contextlib import suppress
from typing import NamedTuple

from envbuild.errors import EnvbuildError, InputError, Unavailable
from envbuild.fetch.fetcher import Vanished
from envbuild.lock.changes import Change, changes_between
from envbuild.lock.conflicts import companion_warnings, conflict_warnings
from envbuild.lock.defaults import Defaults
from envbuild.lock.keys import missing_sections, section_names, with_choices
from envbuild.lock.migration import is_format_1, lacks_addresses
from envbuild.lock.model import read_lock
from envbuild.lock.needs import need_warnings
from envbuild.lock.resolve import Locking, Resolver, Update
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import CHOICES, Choices, Sections, python_versions
from envbuild.plan.twin import differences
from envbuild.progress import say, warn
from envbuild.project.in_use import note_lock
from envbuild.project.lock_file import exclusive_lock, imported_lock, save_lock
from envbuild.project.unit import BuildUnit
from envbuild.project.vendor_base import base_to_fit


class LockUpdate(NamedTuple):
    unit: BuildUnit  # with the new lock
    changes: list[Change]
    failures: list[EnvbuildError]  # why any section is still absent


def update_lock(unit: BuildUnit, update: Update, write: bool = True) -> LockUpdate:
    """Write every entry that can be resolved."""
    workspace, plan = unit.workspace, unit.plan
    note_lock(workspace.store, unit.lock_path)
    with exclusive_lock(unit):
        before = unit.in_current_format(unit.saved_sections(unit.file.path))
        starting_pins = [imported_lock(unit), *(unit.saved_sections(parent) for parent in unit.file.chain[1:])]
        if update.everything:
            plan = unit.plan_with(Choices())
        elif not before and (start := next(filter(None, starting_pins), None)):
            plan = unit.plan_for(unit.in_current_format(start))
        # A twin that has no real lock of its own to follow starts from that of what it extends.
        real = [unit.saved_sections(each, arch) for each in unit.file.chain for arch in unit.real_architectures]
        locking = Locking(
            workspace.engine,
            update,
            lambda: unit.snapshots,
            before,
            starting_pins,
            _neighbours(unit),
            {},
            _versions(real),
            {},
        )

        def make(choices: Choices) -> Plan:
            return unit.plan if choices == unit.plan.choices else unit.plan_with(choices)

        base = base_to_fit(workspace, plan, locking)
        plan = base.fitted(make) if base else plan
        plan, (sections, failed) = Defaults(make, workspace.fetcher, locking).settle(plan)
        if base:
            base.check(plan, sections, failed)
        failures = list(failed.values())
        # What could not be resolved again stays as it was, so that its pins are there for the next attempt.
        pins = {name: before[name] for name in section_names(plan) if name in before} | dict(sections)
        after = with_choices(plan, pins, is_whole=not missing_sections(plan, sections))
        locked = unit.with_lock({**sections, CHOICES: after[CHOICES]}, plan)
        moves_choices = failed.keys() & {"conda", "pip"} and plan.all_choices != unit.plan.all_choices
        if before and (moves_choices or (failed and unit.behind)):
            after, locked = before, unit
        if write and not (
            failed and is_format_1(unit.saved_sections(unit.file.path)) and not changes_between(before, after)
        ):
            save_lock(unit, after)
    if write and not failures:
        conflicts = (*companion_warnings(plan, sections), *conflict_warnings(sections, workspace.store))
        for message in (*need_warnings(plan, sections), *conflicts):
            warn(message)
        if plan.twin and changes_between(before, after):
            say(twin_account(locked))
    return LockUpdate(locked, changes_between(before, after, locking.in_base), failures)


def has_changed_project(unit: BuildUnit) -> bool:
    """Whether a local project's requirements are no longer those that were locked. Its build may have to be asked."""
    workspace, sections = unit.workspace, unit.sections
    locking = Locking(workspace.engine, Update(), lambda: unit.snapshots, sections, [], [], {}, {}, {})
    resolver = Resolver(unit.plan, workspace.fetcher(unit.plan), locking)
    resolver.resolved = dict(sections)
    return resolver.has_changed_project(sections["pip"])


def twin_account(unit: BuildUnit) -> str:
    """How a locked twin differs from the real image."""
    plan = unit.plan
    if not plan.real_versions:
        return msg("{0} itself is not locked, so its twin's versions may differ from those that it will get", plan.name)
    lines = differences(plan.real_versions, python_versions(unit.sections))
    return msg("The twin differs from {0}:", plan.name) + "".join(
        f"\n  {line}" for line in lines or [msg("in no Python package")]
    )


def _versions(locks: list[Sections]) -> dict[str, str]:
    return next((python_versions(lock) for lock in locks if "pip" in lock), {})


def incomplete(unit: BuildUnit, failures: list[EnvbuildError]) -> EnvbuildError:
    if gone := next((failure for failure in failures if isinstance(failure, Vanished)), None):
        return gone
    missing = ", ".join(unit.unlocked) or msg("an update")
    kind = InputError if any(isinstance(failure, InputError) for failure in failures) else Unavailable
    reasons = list(dict.fromkeys(map(str, failures)))
    if kind is Unavailable and lacks_addresses(unit.plan, unit.saved_sections(unit.file.path) or imported_lock(unit)):
        reasons.append(
            msg(
                "the lock does not record which addresses its pins came from; if the recipe's have not changed "
                "since, run `envbuild lock {0} --trust-pins`",
                unit.arguments,
            )
        )
    return kind(
        "TODO",
        msg("the lock of {0} ({1}) lacks {2}", unit.plan.image_name, unit.plan.arch, missing),
        "\n".join(reasons),
    )


def _neighbours(unit: BuildUnit) -> list[Sections]:
    found: list[Sections] = []
    for path in dict.fromkeys(
        [unit.lock_path, unit.file.path.with_suffix(".lock"), *sorted(unit.lock_path.parent.glob("*.lock"))]
    ):
        with suppress(InputError):  # another recipe's lock, or another tool's, is no concern here
            found += read_lock(path).platforms.values()
    # A user's own file may differ from a neighbour's of the same name.
    return [{name: section for name, section in each.items() if not name.startswith("file:")} for each in found]
