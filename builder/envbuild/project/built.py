"""Finding the image that was built from a unit's recipe, lock and files, by this or an earlier release."""

from collections.abc import Iterator
from typing import NamedTuple

from envbuild import __version__
from envbuild.engines.model import Image
from envbuild.errors import InputError
from envbuild.image_names import inputs_in, repository_for
from envbuild.messages import Message, msg
from envbuild.plan.locked import LockedPlan
from envbuild.progress import say
from envbuild.project.build_records import describe_changes, record_build, record_of, records_of, sources_of
from envbuild.project.unit import BuildUnit
from envbuild.text import abbreviate


class BuiltImage(NamedTuple):
    locked: LockedPlan  # as this release would build it
    image: Image
    tag: str

    @property
    def inputs(self) -> str:
        return inputs_in(self.tag)

    @property
    def is_earlier(self) -> bool:
        return self.tag != self.locked.tag


def find_built(unit: BuildUnit, inputs: str = "") -> BuiltImage | None:
    """Find the unit's latest image, or the one with that input hash."""
    return next(images_of(unit, inputs), None)


def images_of(unit: BuildUnit, inputs: str = "") -> Iterator[BuiltImage]:
    """Yield this release's image, then earlier ones'. A tag counts only while it leads to the ID that was recorded."""
    locked = unit.locked_plan
    if not locked or not (engine := unit.workspace.engine_at_hand()):
        return
    image = engine.image(locked.tag) if inputs in ("", locked.inputs) else None
    if image and record_of(unit, image, locked.tag):
        yield BuiltImage(locked, image, locked.tag)
    sources = sources_of(unit)
    for record in records_of(unit):
        is_wanted = record.sources == sources and record.tag != locked.tag and inputs in ("", inputs_in(record.tag))
        if is_wanted and (image := engine.image(record.tag)) and image.id == record.id:
            yield BuiltImage(locked, image, record.tag)
    for tag, image, changes in _unrecorded(unit, inputs):
        if changes == []:
            record_build(unit, image.id, tag, release="")
            yield BuiltImage(locked, image, tag)


def _unrecorded(unit: BuildUnit, inputs: str = "") -> Iterator[tuple[str, Image, list[Message] | None]]:
    """Yield the images under tags that no record names, each with `unrecorded.changes_since`."""
    from envbuild.project.unrecorded import changes_since

    plan, engine = unit.plan, unit.workspace.engine_at_hand()
    known = {record.tag for record in records_of(unit)}
    for name in engine.tags_of(plan.repository) if engine else ():
        tag = f"{plan.repository}:{name}"
        is_wanted = name == f"{inputs or inputs_in(tag)}-{plan.arch}" and tag not in known
        if engine and is_wanted and (image := engine.image(tag)):
            yield tag, image, changes_since(unit, engine, image, tag)


def what_changed(unit: BuildUnit) -> list[Message]:
    """Say why a unit has no image by this release, though one of its name was built. Empty if none was."""
    locked, engine = unit.locked_plan, unit.workspace.engine_at_hand()
    if locked and engine and (image := engine.image(locked.tag)):
        if record_of(unit, image, locked.tag):
            return [msg("a secret has changed")]  # nothing else keeps `build` from taking it
        return [msg("{0} is not the image that envbuild recorded under that tag", locked.tag)]
    unlocked = [msg("the lock is out of date ({0})", abbreviate(unit.unlocked))] if unit.unlocked else []
    upgraded = [msg("envbuild has changed, and is now {0}", __version__)]
    if record := next(records_of(unit), None):
        if locked and record.tag == locked.tag:
            return []  # it was removed
        return describe_changes(unit, record.sources, sources_of(unit)) or unlocked or upgraded
    found = [changes for _, _, changes in _unrecorded(unit) if changes is not None]
    return (min(found, key=len) or unlocked or upgraded) if found else []


def require_built(unit: BuildUnit, inputs: str = "") -> BuiltImage:
    if not (built := find_built(unit, inputs)):
        raise not_built(unit)
    if built.is_earlier:
        say(msg("Using {0}, which an earlier envbuild built from the same recipe, lock and files", built.tag))
    return built


def outdated(unit: BuildUnit, reasons: list[Message]) -> InputError:
    what = msg("{0} ({1}) needs a new build", unit.plan.image_name, unit.plan.arch)
    return InputError("image-outdated", what, *reasons, msg("run `envbuild build {0}`", unit.arguments))


def not_built(unit: BuildUnit) -> InputError:
    plan, engine, fix = unit.plan, unit.workspace.engine_at_hand(), msg("run `envbuild build {0}`", unit.arguments)
    if engine and any(tag.endswith(f"-{plan.arch}") for tag in engine.tags_of(plan.repository)):
        return outdated(unit, what_changed(unit))
    if engine and not plan.twin and engine.tags_of(repository_for(f"{plan.name}-cpu-twin")):
        fix = msg("add --cpu-twin to use that, or run `envbuild build {0}`", unit.arguments)
        return InputError("not-built", msg("only the CPU twin of {0} has been built", plan.name), fix)
    return InputError("not-built", msg("{0} has not been built ({1})", plan.image_name, plan.arch), fix)


def present_tag(unit: BuildUnit) -> str:
    """Return the tag of the image that is built, or else of the one that would be. Empty with no whole lock."""
    built = find_built(unit)
    return built.tag if built else unit.locked_plan.tag if unit.locked_plan else ""
