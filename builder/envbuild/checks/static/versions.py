"""Whether the stack, the framework, its adapter and Python belong together."""

from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from envbuild.catalog.compat import Match, Matcher, VersionRequest
from envbuild.catalog.frameworks import FrameworkRelease
from envbuild.catalog.needs import is_within
from envbuild.catalog.versions import runs_on
from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, skipped, verdict
from envbuild.checks.report import Check
from envbuild.checks.static.conflicts import lost_files
from envbuild.image.inventory import ImageInventory
from envbuild.image.pairing import stack_mismatches
from envbuild.messages import joined, msg, verbatim
from envbuild.recipe.model import FrameworkSpec, StackSpec


def match_of(inventory: ImageInventory, project: Path) -> Match | None:
    """Return the rows of the compatibility data that are nearest to what the image holds."""
    stack = StackSpec(name=inventory.stack, version=inventory.stack_version)
    framework = FrameworkSpec(name=inventory.framework, version=inventory.framework_version, origin="base")
    request = VersionRequest(stack, framework if inventory.framework else None)
    return Matcher(request, project, project).match(inventory.image.arch, "", twin=False)


def check_versions(context: CheckContext) -> Iterator[Check]:
    inventory = context.inventory
    stack = f"{inventory.stack} {inventory.stack_version}".strip()
    parts = [stack, f"{inventory.framework} {inventory.framework_version}".strip()]
    if inventory.python:
        parts.append(f"Python {inventory.python.version}")
    held = ", ".join(filter(None, parts))
    if not inventory.framework_version:
        yield skipped("compatibility", msg("{0}: there is no framework release to compare with", held))
    else:
        yield _compatibility(context, held)
        yield _flavour(inventory)
    wanted = [part for part in inventory.signature.parts if not part.when or inventory.seen(part.when) is not None]
    if wanted:
        absent = (part for part in wanted if inventory.seen(part.markers) is None)
        faults = (Fault("part-missing", msg("missing: {0}", part.what), part.fix, part.what) for part in absent)
        yield verdict("stack-parts", faults, joined((part.what for part in wanted), "; "))


def _compatibility(context: CheckContext, held: str) -> Check:
    inventory = context.inventory
    match = match_of(inventory, context.project)
    versions = {name: found.version for name, found in inventory.distributions.items()}
    faults = [
        Fault("incompatible" if is_known_bad else "untried", cause, fix, name, is_known_bad)
        for is_known_bad, cause, fix, name in stack_mismatches(inventory, context.stack, versions)
    ]
    row = match and match.framework_release
    faults += _limits(context, row) if row else ()
    paired = any(pair.framework == inventory.framework for pair in context.stack.pairs)
    if faults or (paired and inventory.stack_version) or (row and not context.stack.pairs):
        return verdict("compatibility", faults, verbatim(held))
    return skipped("compatibility", msg("{0}: the tables have nothing to compare that with", held))


def _limits(context: CheckContext, row: FrameworkRelease) -> Iterator[Fault]:
    inventory, python = context.inventory, context.inventory.python
    framework = f"{inventory.framework} {inventory.framework_version}"
    if python and python.version[:1].isdecimal() and not runs_on(row.python, python.version):
        cause = msg("{0} has no published build for Python {1}", framework, python.version)
        fix = msg("use Python {0}, unless this one was built from source", row.python)
        yield Fault("untried", cause, fix, fatal=False)
    for pin in map(Requirement, row.pins):
        found = inventory.distributions.get(canonicalize_name(pin.name))
        if found and not is_within(found.version, pin.specifier):
            cause = msg("{0} does not work with {1} {2}", framework, found.name, found.version)
            fatal = found.name not in context.overridden
            yield Fault("incompatible", cause, msg("install '{0}'", pin), found.name, fatal)


def _flavour(inventory: ImageInventory) -> Check:
    held, faults = inventory.flavours_of(inventory.framework), []
    names = ", ".join(f"{flavour.name} {flavour.version}" for flavour in held)
    wanted = inventory.signature.flavours.get(inventory.framework)
    # A distribution whose compiled files another has replaced is there only in name.
    lost = lost_files(inventory.python) if inventory.python and len(held) > 1 else {}
    gone = {name for (name, _), paths in lost.items() if any(".so" in path for path in paths)}
    if wanted and inventory.seen(marker for marker in wanted.markers if marker.distribution not in gone) is None:
        cause = msg("{0} cannot use {1} cards: that takes {2}", names, inventory.stack, wanted.what)
        faults.append(Fault("wrong-flavour", cause, wanted.fix, inventory.framework))
    wrapped = any(text.startswith(other.name) for flavour in held for text in flavour.requires for other in held[1:])
    if len(held) > 1 and not wrapped:
        cause = msg("{0} have written over each other's files", names)
        faults.append(Fault("files-overwritten", cause, msg("uninstall them all, and install one"), fatal=False))
    if faults or wanted:
        return verdict("flavour", faults, msg("{0} is a build for {1}", inventory.framework, inventory.stack))
    return skipped("flavour", msg("no build of {0} is known to be made for {1}", inventory.framework, inventory.stack))
