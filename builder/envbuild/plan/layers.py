"""Giving large packages layers of their own, which registries and nodes then hold once, and push side by side."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from envbuild.messages import msg
from envbuild.plan.pins import Entry
from envbuild.plan.steps import AddMountPoints, InstallConda, InstallDebs, InstallWheels, SetVariables, Step
from envbuild.text import abbreviate

# Of downloads. Unpacked, they are up to four times as large.
LARGE_BYTES, MAX_SHARED_BYTES = 40_000_000, 500_000_000
# Docker allows 125 layers, and a base image may have dozens.
MAX_OWN_LAYERS, LAYER_BUDGET = 24, 70
_InstallStep = InstallConda | InstallDebs | InstallWheels


def with_own_layers(steps: Sequence[Step]) -> Iterator[Step]:
    """Split the largest packages off their steps. The rest of a step stays together, as far as it fits."""
    room = LAYER_BUDGET - 1 - sum(not isinstance(step, SetVariables) for step in steps)
    entries = [entry for step in steps if isinstance(step, _InstallStep) for entry in _movable(step)]
    largest = sorted(entries, key=lambda entry: -entry.size)[: max(0, min(room, MAX_OWN_LAYERS))]
    alone = [entry for entry in largest if entry.size >= LARGE_BYTES]
    room -= len(alone)
    has_mount_points = False
    for step in steps:
        if not isinstance(step, _InstallStep) or not (movable := _movable(step)):
            yield step
            continue
        groups = [[entry] for entry in movable if entry in alone]
        full = _full_groups([entry for entry in movable if entry not in alone])[: max(0, room)]
        room -= len(full)
        if (groups or full) and not has_mount_points:
            has_mount_points = True
            yield AddMountPoints()
        for group in (*groups, *full):
            yield _own_step(step, group)
        moved = [entry for group in (*groups, *full) for entry in group]
        if rest := [entry for entry in step.inputs if entry not in moved]:
            yield _narrowed(step, rest)


def _movable(step: _InstallStep) -> list[Entry]:
    """Return the packages that may leave the step: not Python itself, and no build tools."""
    if isinstance(step, InstallWheels):
        return [entry for entry in step.inputs if entry.file.endswith(".whl") and not entry.builds]
    if isinstance(step, InstallDebs):  # one must stay, with which apt configures them all
        return sorted(step.inputs, key=lambda entry: entry.size)[1:]
    return [] if step.name == "python" else list(step.inputs)


def _full_groups(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Fill layers with the largest packages first, until the rest fits one layer."""
    groups: list[list[Entry]] = []
    left = sorted(entries, key=lambda entry: entry.size)
    while len(left) > 1 and sum(entry.size for entry in left) > MAX_SHARED_BYTES:
        groups.append([left.pop()])
        while len(left) > 1 and sum(entry.size for entry in (*groups[-1], left[-1])) <= MAX_SHARED_BYTES:
            groups[-1].append(left.pop())
    return groups


def _own_step(step: _InstallStep, entries: Sequence[Entry]) -> Step:
    first = entries[0]
    names = abbreviate([f"{entry.name} {entry.version}" for entry in entries], 1)
    part = replace(_narrowed(step, entries), name=f"{step.name}-{first.name}", title=msg("Install {0}", names))
    if isinstance(part, InstallDebs):
        return replace(part, only_unpacks=True, title=msg("Unpack {0}", names))
    return replace(part, sources=(), imports_framework=False) if isinstance(part, InstallWheels) else part


def _narrowed(step: _InstallStep, entries: Sequence[Entry]) -> _InstallStep:
    if isinstance(step, InstallWheels):
        pins = [f"{entry.name}=={entry.version}" for entry in entries if not entry.builds]
        return replace(step, inputs=tuple(entries), requirements=tuple(pin for pin in step.requirements if pin in pins))
    return replace(step, inputs=tuple(entries))
