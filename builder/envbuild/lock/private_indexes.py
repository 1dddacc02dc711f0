"""Refusing a lock in which PyPI's package may have taken the place of a private one of the same name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from packaging.utils import canonicalize_name
from packaging.version import VERSION_PATTERN, Version
from pypi_simple import ACCEPT_JSON_PREFERRED

from envbuild.catalog.contribution import FRAMEWORK, STACK
from envbuild.errors import InputError, Unavailable
from envbuild.fetch.clients import pip_setting
from envbuild.fetch.fetcher import Fetcher
from envbuild.fetch.http import Forbidden, NotFound
from envbuild.fetch.pypi import offered
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry
from envbuild.secrets import without_login

EXTRA_INDEX = "pip-extra-index"  # its name for `only_sources`


def without_pypis_versions(fetcher: Fetcher, plan: Plan) -> Iterator[str]:
    """Yield constraints that keep a package to the index that the user ties it to, where no lock does that."""

    def versions(source: str, name: str) -> set[Version]:
        texts = {(file.version or "").partition("+")[0] for file in fetcher.offered(source, name)}
        return {Version(text) for text in texts if re.fullmatch(VERSION_PATTERN, text, re.X | re.I)}

    asked = {package.name for package in plan.packages if package.layer not in (STACK, FRAMEWORK)}
    asked -= {pin.name for pin in plan.project.locked} if plan.project else set()
    has_pypi = "--no-index" not in plan.pip_flags
    for index in (
        index for index in plan.indexes if has_pypi and index.name in plan.addresses and index.name != "pypi"
    ):
        for name in sorted(asked.intersection(map(canonicalize_name, index.packages))):
            if others := versions("pypi", name) - versions(index.name, name):
                yield name + ",".join(f"!={version}" for version in sorted(others))


def check_indexes_were_read(fetcher: Fetcher, plan: Plan, entries: Sequence[Entry]) -> None:
    """Refuse a lock if an index gave no package because it refused uv, which then passes over it."""
    unused = {index.name for index in plan.indexes if index.name in plan.addresses and not index.flat}
    unused -= {"pypi", *(entry.source for entry in entries)}
    login = msg("put its login in ~/.netrc, or in its address as `${VAR}`")
    for name in sorted(unused) if "--no-index" not in plan.pip_flags else ():
        address = fetcher.address(name)
        if urlsplit(address).hostname in fetcher.sources.settings.headers:
            what = msg("the index `{0}` gave no package, and the resolver cannot send it `headers`", name)
            raise Unavailable("login-refused", what, login)
        if not address.startswith("file:") and all(_is_refused(fetcher, f"{address}/{page}") for page in ("", "pip/")):
            what = msg("the index `{0}` refuses every request, so PyPI's packages would be taken", name)
            raise Unavailable("login-refused", what, login)


def _is_refused(fetcher: Fetcher, url: str) -> bool:
    try:
        with suppress(NotFound):
            fetcher.http.page(url, ACCEPT_JSON_PREFERRED)
    except Forbidden:
        return True
    return False


def check_extra_indexes(fetcher: Fetcher, plan: Plan, entries: Sequence[Entry]) -> None:
    """Refuse a lock if pip's `extra-index-url`, which no lock uses, has its own builds of what is asked for."""
    declared = {without_login(index.url).rstrip("/") for index in plan.indexes}
    extra = [url.rstrip("/") for url in pip_setting("extra-index-url").split()]
    asked = {package.name for package in plan.packages if package.layer not in (STACK, FRAMEWORK)}
    asked &= {entry.name for entry in entries if entry.source == "pypi"}
    for address in extra if fetcher.sources.allows(EXTRA_INDEX) else ():
        for name in sorted(asked) if without_login(address) not in declared else ():
            try:
                own = {file.filename for file in offered(fetcher.http, address, False, name, bool)}
            except Unavailable:
                break  # pip would go on without it too
            if own and own.isdisjoint(file.filename for file in fetcher.offered("pypi", name)):
                what = msg("pip's `extra-index-url` {0} has another {1} than PyPI", without_login(address), name)
                other = msg("to take PyPI's, lock with PIP_CONFIG_FILE=/dev/null and no PIP_EXTRA_INDEX_URL")
                fix = msg("add that address under `indexes:`")
                raise InputError("index-undeclared", what, fix, other, subject=name)
