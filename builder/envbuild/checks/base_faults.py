"""Faults that the base image already had, in something that the recipe does not use. They only warn."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from envbuild.checks.context import CheckContext
from envbuild.checks.registry import check_kind
from envbuild.checks.report import Check, CheckFinding
from envbuild.checks.static.requirements import required_by
from envbuild.checks.static.run import static_checks
from envbuild.errors import Unavailable
from envbuild.messages import msg
from envbuild.progress import warn


def without_base_faults(context: CheckContext, checks: Sequence[Check]) -> list[Check]:
    """Turn such faults into warnings that say so. The base is read only if a finding may be one."""
    if not context.base or not any(check.findings for check in checks):
        return list(checks)
    used = _used_distributions(context)

    def is_unused(about: str, subject: str) -> bool:
        if about == "driver":
            return not context.stack.host.cards
        # A file that belongs to no package may be the interpreter, or the stack's.
        return about == "package" and subject[:1] not in ("", "/") and canonicalize_name(subject) not in used

    suspects = {
        (check.id, finding)
        for check in checks
        for finding in check.findings
        if is_unused(check_kind(check.id).about, finding.subject)
    }
    if not suspects:
        return list(checks)
    try:
        base = dataclasses.replace(context, image=context.base(), base=None)
    except Unavailable as error:
        warn(msg("the base image's own faults cannot be told from the recipe's: {0}", error.what))
        return list(checks)
    earlier = {(check.id, finding.detail) for check in static_checks(base) for finding in check.findings}

    def judged(name: str, finding: CheckFinding) -> CheckFinding:
        if (name, finding) not in suspects or (name, finding.detail) not in earlier:
            return finding
        cause, subject = finding.message("detail"), finding.subject
        detail = msg("{0}; the base image already had this, and the recipe does not use {1}", cause, subject)
        return replace(finding, status="warn", detail=detail)

    return [check.with_findings(judged(check.id, finding) for finding in check.findings) for check in checks]


def _used_distributions(context: CheckContext) -> set[str]:
    """Return what the recipe asks for or installs, its framework with its adapter, and all that those require."""
    inventory, expect = context.inventory, context.expect
    flavour = inventory.signature.flavours.get(inventory.framework)
    named = [*expect.imports.distributions, *expect.distributions, *([flavour.adapter] if flavour else [])]
    named += [distribution.name for distribution in inventory.flavours_of(inventory.framework)]
    named += map(inventory.owner_of, inventory.essential)
    return set(required_by(inventory, {canonicalize_name(name): expect.extras.get(name, ()) for name in named}))
