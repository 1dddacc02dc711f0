"""Naming the package indexes that a project's files give by address."""

import re
from collections.abc import Sequence
from typing import Literal
from urllib.parse import urlsplit

from envbuild.messages import msg
from envbuild.recipe.model import Index
from envbuild.recipe.projects.model import ProjectFile, refusal
from envbuild.recipe.text import Text, address_fault, real_path
from envbuild.secrets import without_login

Place = Literal["before", "instead", "after"]  # of an index, as against PyPI
NO_PACKAGE = "envbuild-no-package"


def is_pypi(url: str) -> bool:
    """Whether it is PyPI itself, by its present or its former host name."""
    if address_fault(url):
        return False
    url = without_login(url)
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


def declared_index(
    file: ProjectFile, name: str, url: str, place: Place, packages: Sequence[str], flat: bool = False
) -> Index:
    """Return an index that the file declares. `packages` are known to come from it."""
    where = file.text(url, near=name).where
    if not re.match(r"\w+://|\$\{", url):
        url = real_path(file.path.parent / url).as_uri()
    elif fault := address_fault(url):
        what = msg("the source `{0}` has no usable address: {1}", name, fault)
        raise refusal(Text(name, where), file.path, "bad-address", what, msg("correct it"))
    name = "pypi" if place == "instead" else source_name(name)
    # Only an index that is for certain packages comes after PyPI, so one that is for none gets a name that none has.
    own = tuple(dict.fromkeys(packages)) or (NO_PACKAGE,)
    return Index(url=Text(url, where), name=name, flat=flat, packages=own if place == "after" else ())


def index_of_build(version: str, indexes: Sequence[Index]) -> str:
    """Name the index of a version such as 2.1+cu118, which PyPI cannot have, for a lock that does not say."""
    if not (label := version.partition("+")[2]):
        return ""
    labelled = [index for index in indexes if label in index.url.split("/")] or indexes
    return labelled[0].name if len(labelled) == 1 else ""
