"""Whether the stack, the framework, its adapter and Python belong together."""

from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from envbuild.catalog.compat import Match, Matcher, VersionRequest
from envbuild.catalog.needs import is_within
from envbuild.catalog.versions import runs_on
from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, skipped, verdict
from envbuild.checks.report import Check
from envbuild.checks.static.conflicts import lost_files
from envbuild.image.inventory import ImageInventory
from envbuild.image.pairing import stack_mismatches
from envbuild.messages import msg
from envbuild.recipe.model import FrameworkSpec, StackSpec


def match_of(inventory: ImageInventory, project: Path) -> Match | None:
    """The rows of the compatibility data that are nearest to what the image holds."""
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
        yield _flavour_check(inventory)
    wanted = [part for part in inventory.signature.parts if not part.when or inventory.seen(part.when) is not None]
    if wanted:
        absent = (
            Fault(True, msg("missing: {0}", part.what), part.fix, part.what)
            for part in wanted
            if inventory.seen(part.markers) is None
        )
        yield verdict("stack-parts", absent, "; ".join(part.what for part in wanted))


def _compatibility(context: CheckContext, held: str) -> Check:
    inventory = context.inventory
    match = match_of(inventory, context.project)
    versions = {name: found.version for name, found in inventory.distributions.items()}
    findings = [Fault(*mismatch) for mismatch in stack_mismatches(inventory, context.stack, versions)]
    findings += _limits(context, match) if match else ()
    paired = any(pair.framework == inventory.framework for pair in context.stack.pairs)
    if (
        findings
        or (paired and inventory.stack_version)
        or (not context.stack.pairs and match and match.framework_release)
    ):
        return verdict("compatibility", findings, held)
    return skipped("compatibility", msg("{0}: the tables have nothing to compare that with", held))


def _flavour_check(inventory: ImageInventory) -> Check:
    findings = list(_flavour(inventory))
    if findings or inventory.framework in inventory.signature.flavours:
        return verdict("flavour", findings, msg("{0} is a build for {1}", inventory.framework, inventory.stack))
    return skipped("flavour", msg("no build of {0} is known to be made for {1}", inventory.framework, inventory.stack))


def _limits(context: CheckContext, match: Match) -> Iterator[Fault]:
    inventory, row = context.inventory, match.framework_release
    framework = f"{inventory.framework} {inventory.framework_version}"
    if not row:
        return
    if (
        inventory.python
        and inventory.python.version[:1].isdecimal()
        and not runs_on(row.python, inventory.python.version)
    ):
        cause = msg("{0} has no published build for Python {1}", framework, inventory.python.version)
        yield Fault(False, cause, msg("use Python {0}, unless this one was built from source", row.python))
    for pin in map(Requirement, row.pins):
        found = inventory.distributions.get(canonicalize_name(pin.name))
        if found and not is_within(found.version, pin.specifier):
            cause = msg("{0} does not work with {1} {2}", framework, found.name, found.version)
            yield Fault(found.name not in context.overridden, cause, f"install '{pin}'", found.name)


def _flavour(inventory: ImageInventory) -> Iterator[Fault]:
    held = inventory.flavours_of(inventory.framework)
    names = " and ".join(f"{each.name} {each.version}" for each in held)
    wanted = inventory.signature.flavours.get(inventory.framework)
    # A distribution whose compiled files another has replaced is there only in name.
    lost = lost_files(inventory.python) if inventory.python and len(held) > 1 else {}
    gone = {name for (name, _), paths in lost.items() if any(".so" in path for path in paths)}
    if wanted and inventory.seen(each for each in wanted.markers if each.distribution not in gone) is None:
        yield Fault(
            True,
            msg("{0} cannot use {1} cards: that takes {2}", names, inventory.stack, wanted.what),
            wanted.fix,
            inventory.framework,
        )
    wrapped = any(text.startswith(other.name) for each in held for text in each.requires for other in held[1:])
    if len(held) > 1 and not wrapped:
        yield Fault(
            False, msg("{0} have written over each other's files", names), msg("uninstall them all, and install one")
        )
