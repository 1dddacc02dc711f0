"""Naming the package indexes that a project's files give by address."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from envbuild.recipe.model import Index
from envbuild.secrets import without_login


def is_pypi(url: str) -> bool:
    """Whether it is PyPI itself, by its present or its former host name."""
    return (urlsplit(url).hostname or "").split(".")[0] == "pypi" and _domain(url) in ("pypi", "python")


def _domain(url: str) -> str:
    *_, domain, top = ["", "", *(urlsplit(url).hostname or "").split(".")]
    return domain if top == "org" else ""


def source_name(typed: str) -> str:
    """Return a name that a lock and the mirror settings can hold. `pypi` is kept for what takes PyPI's place."""
    name = re.sub(r"[^a-z0-9.]+", "-", typed.lower()).strip("-.") or "index"
    return "pypi-other" if name == "pypi" else name


def index_name(url: str, indexes: Sequence[Index], declare: bool = False) -> str:
    """Return the name of the index at that address; empty for PyPI.

    One that the project does not declare is its author's mirror of PyPI, unless `declare` asks for a new name.
    """
    if not url or is_pypi(url):
        return ""
    same = (index.name for index in indexes if without_login(index.url).rstrip("/") == without_login(url).rstrip("/"))
    parts = urlsplit(url)
    name = next(same, source_name(f"{parts.hostname or ''}{parts.path}".removesuffix("/simple")) if declare else "")
    return "" if name == "pypi" else name
