"""Refusing a lock in which PyPI's package may have taken the place of a private one of the same name."""

from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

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


def check_indexes_were_read(fetcher: Fetcher, plan: Plan, entries: Sequence[Entry]) -> None:
    """uv passes over an index that refuses it. One that gave no package may have done so."""
    unused = {index.name for index in plan.indexes if index.name in plan.addresses and not index.flat}
    unused -= {"pypi", *(entry.source for entry in entries)}
    login = msg("put its login in ~/.netrc, or in its address as `${VAR}`")
    for name in sorted(unused) if "--no-index" not in plan.pip_flags else ():
        address = fetcher.address(name)
        if urlsplit(address).hostname in fetcher.sources.settings.headers:
            raise Unavailable(
                "TODO", msg("the index `{0}` gave no package, and the resolver cannot send it `headers`", name), login
            )
        if not address.startswith("file:") and all(_is_refused(fetcher, f"{address}/{page}") for page in ("", "pip/")):
            raise Unavailable(
                "TODO", msg("the index `{0}` refuses every request, so PyPI's packages would be taken", name), login
            )


def _is_refused(fetcher: Fetcher, url: str) -> bool:
    try:
        with suppress(NotFound):
            fetcher.http.page(url, ACCEPT_JSON_PREFERRED)
    except Forbidden:
        return True
    return False


def check_extra_indexes(fetcher: Fetcher, plan: Plan, entries: Sequence[Entry]) -> None:
    """pip's `extra-index-url` is no part of a lock. That matters if it has its own builds of what is asked for."""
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
            if own and own.isdisjoint(
                file.filename for file in offered(fetcher.http, fetcher.address("pypi"), False, name, bool)
            ):
                raise InputError(
                    "TODO",
                    msg("pip's `extra-index-url` {0} has another {1} than PyPI", without_login(address), name),
                    msg(
                        "add that address under `indexes:`; to take PyPI's, lock with PIP_CONFIG_FILE=/dev/null and no "
                        "PIP_EXTRA_INDEX_URL"
                    ),
                )
