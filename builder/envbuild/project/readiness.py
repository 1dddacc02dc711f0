"""Why an unattended machine cannot build a unit, told without the network or an engine."""

from collections.abc import Collection

from envbuild.catalog.stacks import find_stack
from envbuild.messages import Message, joined, msg
from envbuild.plan.pins import file_section
from envbuild.project.unit import BuildUnit
from envbuild.text import abbreviate


def lacks_consent(unit: BuildUnit, accepted: Collection[str] = ()) -> bool:
    """Whether its stack has a licence that neither these names nor the settings accept."""
    stacks = map(find_stack, (*accepted, *unit.workspace.settings.accept_licenses))
    return bool(unit.plan.licence) and unit.plan.expect.stack not in stacks


def ci_skip_reason(unit: BuildUnit) -> Message:
    """Say why CI skips it, if it does. A lock that an edit has left behind is no reason: that build should fail."""
    plan, workspace = unit.plan, unit.workspace
    reasons = []
    if lacks_consent(unit):
        reasons.append(msg("the licence of {0} is not accepted", plan.expect.stack))
    vendor_files = [file for file in plan.files if file.where_to_get]
    missing = [
        file.name
        for file in vendor_files
        if not (file.url or file.source in workspace.settings.mirrors or workspace.fetcher(plan).local_copy(file))
    ]
    if missing:
        reasons.append(msg("there is no public address for {0}", _first_and_count(missing)))
    vendor_wheels = {package.file for package in plan.packages} & {file.name for file in vendor_files}
    has_own_index = any(index.name != "pypi" for index in plan.indexes)
    from_vendor = {"base": plan.base.image, "apt": plan.os_sources, "pip": has_own_index or vendor_wheels}
    from_vendor |= {file_section(file.name): True for file in vendor_files}
    ever_locked = unit.saved_sections(unit.file.path)
    never = [name for name in unit.unlocked if name not in ever_locked]
    if any(map(from_vendor.get, never)):
        names = [name.removeprefix("file:") for name in never]
        reasons.append(msg("the lock has never pinned {0}", _first_and_count(names)))
    return joined(reasons, "; ")


def _first_and_count(names: list[str]) -> Message:
    return msg("{0} and {1}", *names) if len(names) == 2 else abbreviate(names, 1)
