"""How the faults that a static check finds become a Check."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from envbuild.checks.report import Check, CheckFinding
from envbuild.messages import msg
from envbuild.secrets import redact

SHOWN = 8
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Fault(NamedTuple):
    fatal: bool
    cause: str
    fix: str
    subject: str = ""  # the package, path or variable by which `smoke.waive` names it


def _plain(text: str) -> str:
    """Names come from the image, and must not steer a terminal."""
    return redact(_CONTROL.sub("?", text))


def verdict(name: str, faults: Iterable[Fault], otherwise: str) -> Check:
    found = tuple(
        CheckFinding(subject=_plain(subject), status="fail" if fatal else "warn", detail=_plain(cause), fix=_plain(fix))
        for fatal, cause, fix, subject in sorted(dict.fromkeys(faults), key=lambda fault: not fault.fatal)
    )
    if not found:
        return Check(id=name, status="pass", detail=_plain(otherwise))
    lines = [finding.detail for finding in found[:SHOWN]]
    if len(found) > SHOWN:
        lines.append(msg("and {0} more", len(found) - SHOWN))
    fixes = dict.fromkeys(finding.fix for finding in found[:SHOWN])
    return Check(id=name, status=found[0].status, detail="\n".join(lines), fix="\n".join(fixes), findings=found)


def skipped(name: str, reason: str) -> Check:
    return Check(id=name, status="skip", detail=_plain(reason))
