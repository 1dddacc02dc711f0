"""Every download: with the host's proxy, CA and logins, resumed and retried where that helps."""

import gzip
import hashlib
import os
import shutil
import ssl
import threading
import time
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import requests
import urllib3
from urllib3.util.ssl_match_hostname import CertificateError

from envbuild import __version__, secrets
from envbuild.errors import Unavailable
from envbuild.fetch import clients
from envbuild.fetch.sources import expand_host_variables
from envbuild.fetch.store import Store
from envbuild.files import CHUNK, atomic_write, file_sha256, path_of_url, write_if_changed
from envbuild.messages import msg
from envbuild.settings import Settings

READ_BYTES = 1 << 16  # TLS hands over 16 kB at a time, and larger buffers fragment each thread's heap
ATTEMPTS = 4
FIRST_PAUSE = 0.5  # seconds; it doubles
INDEX_LIFETIME = 600  # seconds for which a package list is trusted without asking again

T = TypeVar("T")


class NotFound(Unavailable):
    """The server answers, and does not have it."""


class Forbidden(Unavailable):
    pass


class WrongBytes(Unavailable):
    """A file's hash is not the wanted one. `kept` is where it lies."""

    def __init__(self, url: str, found: str, wanted: str, kept: Path) -> None:
        super().__init__(
            "TODO",
            secrets.redact(msg("{0} has the wrong bytes: its sha256 is {1}, not {2}", url, found, wanted)),
            msg("check the mirror and proxy; if the publisher changed the file, run `envbuild lock --update NAME`"),
        )
        self.kept = kept


class _TransientError(Exception):
    """A fault that another attempt may not meet."""

    def __init__(self, what: str, pause: float = 0) -> None:
        super().__init__("TODO", what)
        self.pause = pause


class _Session(requests.Session):
    own_headers: Mapping[str, Mapping[str, str]] = {}

    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        """A header meant for one host must not follow a redirect to another."""
        super().rebuild_auth(prepared_request, response)  # type: ignore[no-untyped-call,unused-ignore]
        before = urlsplit(response.request.url or "").hostname or ""
        if urlsplit(prepared_request.url or "").hostname != before:
            for name in self.own_headers.get(before, ()):
                prepared_request.headers.pop(name, None)


def ca_bundle() -> str:
    variables = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
    named = next(filter(None, map(os.environ.get, variables)), "") or clients.pip_setting("cert")
    system = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")
    return named or next(filter(os.path.isfile, system), "")


class Http:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.store = store
        self.trusted_hosts = {*settings.trusted_hosts, *clients.pip_setting("trusted-host").split()}
        self.ca_bundle = ca_bundle()
        self.proxy = clients.pip_setting("proxy")
        self._local = threading.local()

    def page(self, url: str, accept: str) -> requests.Response:
        return self._retrying(url, lambda: self._request("GET", url, {"Accept": accept}, stream=False))

    def size(self, url: str, headers: Mapping[str, str] | None = None) -> int:
        """Its size, or 0 if the server does not say. Nothing of the body is read."""
        if url.startswith("file:"):
            return _local_file(url).stat().st_size
        plain = {"Accept-Encoding": "identity", **(headers or {})}
        with self._retrying(url, lambda: self._request("GET", url, plain)) as response:
            return int(response.headers.get("Content-Length", 0))

    def index(self, url: str, fresh: bool = False) -> Path:
        """A list that changes over time, kept for a few minutes and then asked about again."""
        if url.startswith("file:"):
            return _local_file(url)
        path = self.store.folder("indexes") / hashlib.sha256(secrets.identity_of(url).encode()).hexdigest()
        if not fresh and path.exists() and time.time() - path.stat().st_mtime < INDEX_LIFETIME:
            return path
        tag = path.with_suffix(".etag")

        def refresh() -> None:
            known = {"If-None-Match": tag.read_text()} if tag.exists() and path.exists() else {}
            with self._request("GET", url, known) as response:
                if response.status_code == 304:
                    path.touch()
                    return
                with atomic_write(path) as draft, draft.open("wb") as out:
                    out.writelines(response.iter_content(CHUNK))
                write_if_changed(tag, response.headers.get("ETag", '""'))

        self._retrying(url, refresh)
        return path

    def authentic(self, url: str) -> Path:
        """A small file as its host has it now: over HTTPS at every hop, and whatever `trusted_hosts` says."""
        if url.startswith("file:"):
            return _local_file(url)
        url = urlsplit(url)._replace(scheme="https").geturl()
        response = self._retrying(url, lambda: self._request("GET", url, {}, stream=False, always_verify=True))
        if not all(hop.url.startswith("https:") for hop in (*response.history, response)):
            raise Unavailable("TODO", secrets.redact(msg("{0} leads to plain HTTP", url)), msg("use another mirror"))
        path = self.store.folder("indexes") / hashlib.sha256(response.content).hexdigest()
        write_if_changed(path, response.content)
        return path

    def download(
        self,
        url: str,
        sha256: str = "",
        headers: Mapping[str, str] | None = None,
        advance: Callable[[float], None] = lambda amount: None,
    ) -> str:
        """Put a file in the store and return its hash, which must be `sha256` if that is given."""
        if url.startswith("file:"):
            found = self.store.add(_local_file(url))
            if sha256 and found != sha256:
                raise WrongBytes(url, found, sha256, _local_file(url))
            return found
        key = sha256 or hashlib.sha256(url.encode()).hexdigest()
        partial = self.store.folder("partial") / key
        with self.store.exclusively(key):
            if sha256 and self.store.has(sha256):
                return sha256
            for last_try in (False, True):
                if not sha256 or last_try:  # with no hash to check it by, an earlier run's part cannot be trusted
                    partial.unlink(missing_ok=True)
                encoding = self._retrying(
                    url, lambda: self._continue(url, partial, headers or {}, advance), lambda: _size_of(partial)
                )
                found = file_sha256(partial)
                if encoding not in ("", "identity") and found != sha256:
                    found = self._decode(url, partial, encoding, sha256)
                if found == sha256 or not sha256:
                    self.store.adopt(partial, found)
                    return found
            # It may have taken hours, and it shows what the server sent. Nothing is built from that folder.
            raise WrongBytes(url, found, sha256, partial.replace(self.store.folder("rejected") / sha256))

    def _continue(self, url: str, partial: Path, headers: Mapping[str, str], advance: Callable[[float], None]) -> str:
        """Returns the encoding that the bytes came in."""
        held = _size_of(partial)
        wanted = {"Accept-Encoding": "identity", **headers, **({"Range": f"bytes={held}-"} if held else {})}
        with self._request("GET", url, wanted) as response:
            if response.status_code == 416:  # nothing is left to send; the hash decides
                return ""
            with partial.open("ab" if response.status_code == 206 else "wb") as out:
                # read1 hands over what has arrived, so that a cut connection loses nothing.
                while chunk := response.raw.read1(READ_BYTES):
                    out.write(chunk)
                    advance(len(chunk))
            return response.headers.get("Content-Encoding", "").lower()

    def _decode(self, url: str, file: Path, encoding: str, sha256: str) -> str:
        """For a server that encodes although it was asked not to. Returns the hash of what `file` then holds."""
        with self.store.scratch() as scratch:
            try:
                with gzip.open(file) as packed, (scratch / "plain").open("wb") as plain:
                    packed_twice = packed.peek(2).startswith(b"\x1f\x8b")
                    # Many servers also say `gzip` of a .gz file that they send as it is.
                    if not (sha256 or packed_twice) and urlsplit(url).path.endswith((".gz", ".tgz")):
                        return file_sha256(file)
                    shutil.copyfileobj(packed, plain, CHUNK)
            except (gzip.BadGzipFile, EOFError, zlib.error):
                file.unlink()
                what = secrets.redact(msg("{0} comes in the encoding `{1}`, which cannot be undone", url, encoding))
                raise Unavailable("TODO", what, msg("download it yourself, and name the file")) from None
            os.replace(scratch / "plain", file)
        return file_sha256(file)

    def _request(
        self, method: str, url: str, headers: Mapping[str, str], stream: bool = True, always_verify: bool = False
    ) -> requests.Response:
        parts = urlsplit(url)
        secrets.remember(parts.password or parts.username or "")
        if not hasattr(self._local, "session"):
            self._local.session = _Session()
            self._local.session.own_headers = self.settings.headers
        own = {
            name: expand_host_variables(text)
            for name, text in self.settings.headers.get(parts.hostname or "", {}).items()
        }
        trusted = not always_verify and bool({parts.hostname, parts.netloc.rpartition("@")[2]} & self.trusted_hosts)
        if trusted:
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        response: requests.Response = self._local.session.request(
            method,
            url,
            headers={"User-Agent": f"envbuild/{__version__}", **headers, **own},
            stream=stream,
            timeout=(min(15, self.settings.timeout), self.settings.timeout),
            verify=False if trusted else self.ca_bundle or True,
            proxies={"all": self.proxy} if self.proxy else None,
        )
        status = response.status_code
        if status < 400 or status == 416:
            return response
        response.close()
        what = secrets.redact(msg("{0} answers {1} {2}", url, status, response.reason))
        if status in (404, 410):
            raise NotFound("TODO", what, msg("check the address, or the mirror that stands for it"))
        if status in (408, 429) or status >= 500:
            pause = response.headers.get("Retry-After", "")
            raise _TransientError(f"{status} {response.reason}", min(int(pause), 60) if pause.isdigit() else 0)
        raise (Forbidden if status == 403 else Unavailable)(
            what, msg("if it needs a login, put that in ~/.netrc, or a header under `headers:` in envbuild.yaml")
        )

    def _retrying(self, url: str, attempt: Callable[[], T], progress: Callable[[], int] = lambda: 0) -> T:
        """An attempt that gets further than any before it starts the count again."""
        failures, furthest = 0, progress()
        while True:
            try:
                return attempt()
            except ValueError as error:
                raise Unavailable(
                    "TODO", secrets.redact(msg("{0} is not a usable address: {1}", url, error)), msg("correct it")
                ) from None
            except (_TransientError, requests.RequestException, urllib3.exceptions.HTTPError) as error:
                cause = _root_cause(error)
                failures = 1 if progress() > furthest else failures + 1
                furthest = max(furthest, progress())
                if isinstance(cause, ssl.SSLCertVerificationError | CertificateError):
                    fix = msg("name your CA in SSL_CERT_FILE, or list the host under `trusted_hosts:` in envbuild.yaml")
                    raise Unavailable(
                        "TODO", secrets.redact(msg("{0} cannot be trusted: {1}", url, cause)), fix
                    ) from None
                if failures == ATTEMPTS:
                    said = str(cause) or type(cause).__name__
                    raise Unavailable(
                        "TODO",
                        secrets.redact(msg("{0} could not be downloaded in {1} attempts: {2}", url, ATTEMPTS, said)),
                        msg("check the network and proxy, or name a mirror; what has arrived is kept, so run it again"),
                    ) from None
                time.sleep(max(getattr(error, "pause", 0), FIRST_PAUSE * 2 ** (failures - 1)))


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _root_cause(error: BaseException) -> BaseException:
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    return error


def _local_file(url: str) -> Path:
    path = path_of_url(url)
    if not path.is_file():
        raise NotFound(
            "TODO", msg("{0} does not exist", path), msg("check the address, or the mirror that stands for it")
        )
    return path
