"""A unit as a row of `envbuild list`."""

from envbuild.datafiles import Data
from envbuild.errors import shown
from envbuild.plan.pins import entries_of, file_section
from envbuild.project.readiness import ci_skip_reason
from envbuild.project.unit import BuildUnit


class Listed(Data, omit_defaults=False):
    recipe: str
    arch: str
    path: str
    shipped: bool  # and not in this project
    description: str
    stack: str
    framework: str
    target: str
    locked: bool
    download_bytes: int = 0  # of what is locked
    unknown_sizes: int = 0  # vendor files that `download_bytes` leaves out, since the lock has no size for them
    obstacle: str  # why an unattended machine cannot build it; empty if it can


def listed_row(unit: BuildUnit, shipped: bool) -> Listed:
    plan, expect = unit.plan, unit.plan.expect
    vendor_pins = [entries_of(unit.sections, file_section(file.name)) for file in plan.files if file.where_to_get]
    return Listed(
        recipe=plan.name,
        arch=plan.arch,
        path=shown(unit.file.path),
        shipped=shipped,
        description=plan.description,
        stack=f"{expect.stack} {expect.stack_version}".strip(),
        framework=f"{expect.framework} {expect.framework_version}".strip(),
        target=expect.target,
        locked=not unit.unlocked,
        download_bytes=sum(entry.size for section in unit.sections.values() for entry in section.entries),
        unknown_sizes=sum(not (pins and pins[0].size) for pins in vendor_pins),
        obstacle=ci_skip_reason(unit),
    )
