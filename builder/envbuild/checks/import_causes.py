"""Fixes for failed imports. Where a static check has found the cause already, it is not given twice."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from envbuild.checks.report import Check
from envbuild.explain import findings_in
from envbuild.messages import msg

_ABOUT_PACKAGES = ("needs", "conflicts", "requirements")


def with_causes(imports: Check, static: Sequence[Check]) -> Check:
    if imports.status not in ("fail", "warn"):
        return imports
    fixes = []
    for line in imports.detail.splitlines():
        packages, _, error = line.partition(": ")
        if same := next((check for check in static if check.status == "fail" and _tells(check, packages, error)), None):
            fixes.append(msg("for {0}, see `{1}`", packages, same.id))
        elif packages != "not tried":
            fixes += [f"{each.cause} {each.fix}" for each in findings_in([error])[:1]]
    return replace(imports, fix="\n".join([*dict.fromkeys(fixes), imports.fix]))


def _tells(check: Check, packages: str, error: str) -> bool:
    if check.id in _ABOUT_PACKAGES:
        return packages.split()[0].rstrip(",") in (line.split()[0] for line in check.detail.splitlines())
    missing = re.findall(r"([\w.+-]+): cannot open shared", error) + re.findall(r"undefined symbol: (\w+)", error)
    return any(name in check.detail for name in missing)
