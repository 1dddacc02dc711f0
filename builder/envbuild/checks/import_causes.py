"""Fixes for failed imports. Where a static check has found the cause already, it is not given twice."""

import re
from collections.abc import Sequence

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from envbuild.checks.in_image import known_fix
from envbuild.checks.report import Check, CheckFinding
from envbuild.messages import Message, msg

_ABOUT_PACKAGES = ("needs", "conflicts", "requirements")
_MISSED_BY_LOADER = re.compile(r"[\w.+-]+(?=: cannot open shared)|(?<=undefined symbol: )\w+")


def with_causes(imports: Check, static: Sequence[Check]) -> Check:
    return imports.with_findings(replace(finding, fix=_fix(finding, static)) for finding in imports.findings)


def _fix(failed: CheckFinding, static: Sequence[Check]) -> Message:
    missed = _MISSED_BY_LOADER.findall("\n".join(failed.quoted))
    for check in static:
        if check.id in _ABOUT_PACKAGES:
            is_same = any(canonicalize_name(finding.subject) == failed.subject for finding in check.failures)
        else:
            is_same = any(finding.names(name) for finding in check.failures for name in missed)
        if is_same:
            return msg("see `{0}`, which found the cause", check.id)
    own = failed.message("fix")
    return own if failed.code == "import-clash" else known_fix(failed) or own
