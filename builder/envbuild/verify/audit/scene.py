"""What a static check is given, and how its findings become a Check."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import msgspec
from packaging.utils import canonicalize_name

from envbuild.imagefs.files import ImageFiles
from envbuild.imagefs.survey import Survey
from envbuild.plan import PAYLOAD_HOME
from envbuild.secrets import redact
from envbuild.stacks import load_stack
from envbuild.stacks.model import Stack
from envbuild.targets import Target
from envbuild.verify.report import Check
from envbuild.verify.subject import SmokeOptions, Subject

SHOWN = 8
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class _Overrides(msgspec.Struct):
    overrides: tuple[str, ...] = ()


@dataclass(frozen=True)
class Scene:
    subject: Subject
    options: SmokeOptions
    files: ImageFiles
    survey: Survey
    target: Target

    @cached_property
    def stack(self) -> Stack:
        return load_stack(self.survey.stack, self.subject.project)

    @cached_property
    def overridden(self) -> set[str]:
        """The distributions whose versions the image's recipe forces."""
        try:
            forced = msgspec.json.decode(self.files.text(f"{PAYLOAD_HOME}/recipe.json"), type=_Overrides).overrides
        except (msgspec.DecodeError, UnicodeError):
            return set()
        return {canonicalize_name(re.split(r"[^\w.-]", text.strip())[0]) for text in forced}


class Finding(NamedTuple):
    fatal: bool
    cause: str
    fix: str


def _plain(text: str) -> str:
    """Names come from the image, and must not steer a terminal."""
    return redact(_CONTROL.sub("?", text))


def verdict(name: str, findings: Iterable[Finding], otherwise: str) -> Check:
    found = sorted(dict.fromkeys(findings), key=lambda finding: not finding.fatal)
    if not found:
        return Check(id=name, status="pass", detail=_plain(otherwise))
    lines = [_plain(each.cause) for each in found[:SHOWN]] + [f"and {len(found) - SHOWN} more"] * (len(found) > SHOWN)
    fixes = dict.fromkeys(_plain(each.fix) for each in found[:SHOWN])
    return Check(id=name, status="fail" if found[0].fatal else "warn", detail="\n".join(lines), fix="\n".join(fixes))


def skipped(name: str, reason: str) -> Check:
    return Check(id=name, status="skip", detail=_plain(reason))
