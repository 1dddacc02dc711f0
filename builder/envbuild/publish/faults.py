"""Telling a registry's transient error from a refusal, and trying again."""

import re
import time
from collections.abc import Callable
from typing import TypeVar

from envbuild.errors import EnvbuildError, Failed, Unavailable
from envbuild.messages import msg
from envbuild.progress import warn
from envbuild.secrets import redact

T = TypeVar("T")
PAUSES = (1, 3)  # seconds; the engines and oras also try again by themselves
_BAD_LOGIN = re.compile(
    r"unauthorized|authentication required|no basic auth|credential not found|invalid username", re.I
)
# Registries also say this of a full quota, a missing organization, or a kind of manifest that they do not take.
_DENIED = re.compile(r"\bdenied\b|forbidden", re.I)
_PULL_POLICY = re.compile(r"projectpolicyviolation", re.I)  # Harbor's
_UNTRUSTED = re.compile(r"x509:|HTTP response to HTTPS client", re.I)
_TRANSIENT = re.compile(
    r"connection (?:refused|reset)|broken pipe|\bEOF\b|timeout|timed out|closed network connection|no such host"
    r"|unreachable|temporary failure|too ?many ?requests|(?:status(?: ?code)?:?|HTTP) (?:429|5\d\d)\b"
    r"|internal server error|bad gateway|service unavailable|gateway time-out"
    r"|blob upload (?:unknown|invalid)|connection broken|server closed",
    re.I,
)


class TransientError(Unavailable):
    """Trying again may help."""


class Denied(Unavailable):
    """The login is wrong, or the registry does not allow the request."""


def fault(what: str, output: str, login_advice: str) -> EnvbuildError:
    said = redact("\n".join(output.strip().splitlines()[-3:]))
    words = re.sub(r"\S+/\S+", "", said)  # without addresses, where a repository's name may hold any word
    if _BAD_LOGIN.search(words):
        return Denied("TODO", msg("{0}: the registry refused the login", what), f"{said}\n{login_advice}")
    if _DENIED.search(words):
        return Denied(
            "TODO",
            msg("{0}: the registry refused it", what),
            msg("{0}\nif that is about the login, {1}", said, login_advice),
        )
    if _PULL_POLICY.search(words):
        fix = msg(
            "wait for its scan, or sign it with `cosign sign`, which that policy lets through; then run this again"
        )
        return Failed(
            "TODO", msg("{0}: it is there, and the registry's policy forbids pulling it", what), f"{said}\n{fix}"
        )
    if _UNTRUSTED.search(words):
        fix = msg("put its certificate authority in /etc/docker/certs.d/HOST/ca.crt, or add --insecure")
        return Unavailable("TODO", msg("{0}: the registry is not trusted", what), f"{said}\n{fix}")
    if _TRANSIENT.search(words):
        return TransientError(
            "TODO",
            msg("{0}: the registry does not answer", what),
            msg("{0}\nrun it again; what has arrived is not sent twice", said),
        )
    return Failed("TODO", what, said)


def with_retries(work: Callable[[], T]) -> T:
    for pause in PAUSES:
        try:
            return work()
        except TransientError as error:
            warn(msg("{0}; trying again in {1} s", error.what, pause))
            time.sleep(pause)
    return work()
