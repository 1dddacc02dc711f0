"""Whether each installed distribution has what it requires, as `pip check` would tell."""

import sys
from collections.abc import Iterator

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from envbuild.arch import MACHINES
from envbuild.catalog.frameworks import framework_names, framework_providing, load_framework, release_in_conda
from envbuild.catalog.needs import is_within
from envbuild.catalog.stacks import wheels_of_others
from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, skipped, verdict
from envbuild.checks.report import Check
from envbuild.image.python import Distribution
from envbuild.text import matches_any

# The standard library of some Pythons has these, and others need the distribution.
_ALSO_ON_PYPI = {"contextvars", "dataclasses", "graphlib", "zoneinfo"}


def check_requirements(context: CheckContext) -> Iterator[Check]:
    held = context.inventory.distributions
    if not held:
        yield skipped("requirements", "the image has no Python distributions")
        return
    findings = (finding for each in held.values() for finding in _broken(context, each))
    yield verdict("requirements", findings, f"all {len(held)} Python distributions have what they require")


def _applying(context: CheckContext, distribution: Distribution) -> Iterator[Requirement]:
    assert context.inventory.python
    version = context.inventory.python.version
    environment = {
        "python_version": version,
        "python_full_version": f"{version}.99",  # no file tells the patch number, and markers ask for a least one
        "platform_machine": MACHINES.get(context.inventory.image.arch, ""),
        "platform_system": "Linux",
        "sys_platform": "linux",
        "os_name": "posix",
        "extra": "",
    }
    for text in distribution.requires:
        try:
            if "extra ==" not in text and (not (each := Requirement(text)).marker or each.marker.evaluate(environment)):
                yield each
        except (ValueError, UndefinedComparison, UndefinedEnvironmentName):
            continue  # old metadata that installers ignore as well


def _broken(context: CheckContext, distribution: Distribution) -> Iterator[Fault]:
    inventory = context.inventory
    adapters = [flavour.adapter for flavour in inventory.signature.flavours.values()]
    asked = (
        distribution.requested
        or distribution.name in adapters
        or distribution in inventory.flavours_of(inventory.framework)
    )
    # conda and apt keep to their own metadata, which may differ from the wheel's.
    asked = asked and distribution.installer in ("pip", "uv")
    # A vendor's installer adds all its tools' wheels without their requirements; `adapter` imports those that matter.
    from_vendor = distribution.name not in adapters and inventory.is_vendors(distribution.location)
    left_out = wheels_of_others(inventory.stack) if context.expect.recipe else ()
    for requirement in _applying(context, distribution):
        name = canonicalize_name(requirement.name)
        if name not in inventory.distributions and name in sys.stdlib_module_names and name not in _ALSO_ON_PYPI:
            continue
        found = inventory.distributions.get(name)
        if found and is_within(found.version, requirement.specifier):
            continue
        if not found and any(
            name in load_framework(f).distributions and inventory.flavours_of(f) for f in framework_names()
        ):
            continue  # another flavour provides the module
        if not found and not framework_providing(distribution.name) and matches_any(name, left_out):
            continue  # `lock` leaves out what serves only another stack's cards
        wanted = f"{requirement.name}{requirement.specifier}"
        cause = f"{distribution.name} {distribution.version} requires {wanted}, "
        cause += f"and {found.version} is installed" if found else "which is not installed"
        if name in context.overridden:
            yield Fault(False, cause, "the recipe's `overrides:` asks for that")
        elif (
            found
            and found.installer == "conda"
            and is_within(release_in_conda(name, found.version), requirement.specifier)
        ):
            yield Fault(False, cause, "it is that release, with conda's build number; do not let pip replace it")
        elif from_vendor:
            yield Fault(False, cause, f"only if you use that tool of the vendor's: install '{wanted}'")
        else:
            yield Fault(asked, cause, f"install '{wanted}'")
