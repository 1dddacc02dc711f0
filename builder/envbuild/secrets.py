"""Keeps passwords out of everything that envbuild prints or stores."""

import re

_USERINFO = re.compile(r"(?<=://)[^/\s]*@")
_PASSWORD = re.compile(r"://[^/\s:@]*:[^/\s]+@")
_QUERY = re.compile(r"(?<=[?&])([\w.-]*(?:token|key|secret|signature|password|credential)[\w.-]*=)[^&\s'\"]+", re.I)
_known: set[str] = set()


def remember(secret: str) -> None:
    """Hide this value from now on, wherever it turns up."""
    if len(secret) >= 6:
        _known.add(secret)


def redact(text: str) -> str:
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, "***")
    return _QUERY.sub(r"\1***", _USERINFO.sub("***@", text))


def without_login(url: str) -> str:
    """The address with neither user, password nor query."""
    return _USERINFO.sub("", url).partition("?")[0]


def holds_password(text: str) -> bool:
    return bool(_PASSWORD.search(text))
