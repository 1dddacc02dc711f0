"""Writing a unit's part of its lock file, where nothing has to be resolved."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from envbuild import __version__
from envbuild.errors import shown
from envbuild.files import digest_of, write_if_changed
from envbuild.lock.keys import with_choices
from envbuild.lock.migration import is_format_1
from envbuild.lock.model import Lock, lock_text, read_lock
from envbuild.messages import joined, msg
from envbuild.plan.pins import CHOICES, Sections, python_versions
from envbuild.progress import say
from envbuild.project.unit import BuildUnit
from envbuild.recipe.conda_line import conda_name
from envbuild.text import abbreviate, listing


def exclusive_lock(unit: BuildUnit) -> AbstractContextManager[object]:
    return unit.workspace.store.exclusively(digest_of(["lock", unit.lock_path]))


def imported_lock(unit: BuildUnit) -> Sections:
    """Read the lock that `cache import` brought."""
    return read_lock(unit.workspace.store.root / "locks" / f"{unit.plan.name}.lock").platforms.get(unit.platform, {})


def save_lock(unit: BuildUnit, sections: Sections) -> None:
    """Write the unit's platform, unless only the release that wrote it would change. Hold `exclusive_lock`."""
    if not _is_saved(unit, sections):
        unit.keep_earlier_dockerfile()
        platforms = read_lock(unit.lock_path).platforms | {unit.platform: sections}
        write_if_changed(unit.lock_path, lock_text(Lock(platforms=platforms)))


def _is_saved(unit: BuildUnit, sections: Sections) -> bool:
    saved = unit.saved_sections(unit.file.path)
    if not saved or is_format_1(saved):
        return False
    return sections == {**saved, CHOICES: replace(saved[CHOICES], envbuild=sections[CHOICES].envbuild)}


def with_recorded_lock(unit: BuildUnit, trust_addresses: bool = False, write: bool = True) -> BuildUnit:
    """Write a whole lock in the current format, for the recipe as it is now. With none, that of a bundle is taken."""
    saved = unit.saved_sections(unit.file.path)
    ready = unit
    if trust_addresses or not saved:
        ready = unit.with_lock(unit.in_current_format(saved or imported_lock(unit), trust_addresses))
    if ready.unlocked:
        return unit
    lock = ready.lock if ready.behind else with_choices(ready.plan, ready.sections, is_whole=True)
    if _is_saved(unit, lock):
        return ready
    with suppress(OSError), exclusive_lock(unit):  # the project may be read-only, and no pin is lost
        if write and unit.saved_sections(unit.file.path) == saved:  # or else another run has written it meanwhile
            save_lock(unit, lock)
    return unit.with_lock(lock, ready.plan)


def notice_additions(unit: BuildUnit) -> None:
    """Say what `envbuild lock` would add to a lock that another release wrote."""
    if unit.unlocked or not unit.behind:
        return
    names = list(dict.fromkeys(_additions(unit)))
    lock, release, command = shown(unit.lock_path), unit.lock[CHOICES].envbuild, f"envbuild lock {unit.arguments}"
    line = msg("envbuild {0} would resolve {1} again; `{2}` does that", __version__, listing(unit.behind), command)
    if names:
        added = abbreviate(names)
        line = msg("envbuild {0} would add {1}; `{2}` does that, and gives a new image", __version__, added, command)
    say(joined([msg("{0} is used as envbuild {1} wrote it", lock, release), line]))


def _additions(unit: BuildUnit) -> Iterator[str]:
    plan = unit.plan
    pinned = {entry.name for section in unit.sections.values() for entry in section.entries}
    pinned |= python_versions(unit.sections).keys()
    asked = {
        "apt": [name for name in plan.apt if name not in plan.recipe.apt],
        "conda": map(conda_name, plan.conda),
        "pip": [canonicalize_name(package.name) for package in plan.packages if package.name and not package.marker],
    }
    return (name for section in unit.behind for name in asked[section] if name not in pinned)
