"""What vouches for the package lists that a system is bootstrapped from."""

import hashlib
import socket
import ssl
import subprocess

import pytest

from envbuild.errors import Unavailable
from envbuild.fetch import http
from envbuild.fetch.fetcher import Fetcher
from envbuild.fetch.sources import Sources
from envbuild.fetch.store import Store
from envbuild.lock import debian
from envbuild.lock.apt import binary_key, resolve_seed
from envbuild.settings import Settings
from standins.packages import Signer, deb


@pytest.fixture
def seed(server, tmp_path, monkeypatch):
    """Resolves against a signed mirror, on a host with no keyring. The mirror's key is in `mirror.gpg`."""
    with Signer() as signer:
        for folder, suite in (("debian", "bookworm"), ("debian-security", "bookworm-security")):
            deb(server.folder / folder / "apt.deb", "apt", "1.0")
            signer.publish(server.folder / folder, suite)
        (tmp_path / "mirror.gpg").write_bytes(binary_key(signer.public_key))
    monkeypatch.setattr(debian, "HOST_KEYRING", tmp_path / "absent.gpg")
    monkeypatch.setattr(http, "ATTEMPTS", 1)

    def resolve(url=server.url, **settings):
        mirrors = {name: f"{url}/{name}" for name in ("debian", "debian-security")}
        sources = Sources(Settings(mirrors=mirrors, timeout=2, **settings), False)
        entries = resolve_seed(Fetcher(Store(tmp_path / "store"), sources), "bookworm", "amd64", (), True)
        return [entry.name for entry in entries]

    return resolve


def add_https(server, folder):
    """On the same port. Returns its certificate."""
    pem, key, accept = folder / "own.pem", folder / "key", server.get_request
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, key)

    def either():
        connection, peer = accept()
        is_tls = connection.recv(1, socket.MSG_PEEK) == b"\x16"
        return context.wrap_socket(connection, server_side=True) if is_tls else connection, peer

    server.get_request = either
    return pem


def test_plain_http_alone_is_refused_unless_the_settings_allow_it(seed):
    with pytest.raises(Unavailable, match="allow_unverified_debian: true"):
        seed()
    assert seed(allow_unverified_debian=True) == ["apt"]


def test_https_with_a_checked_certificate_needs_no_keyring(seed, server, tmp_path, monkeypatch):
    pem, secure = add_https(server, tmp_path), server.url.replace("http:", "https:")
    with pytest.raises(Unavailable, match="cannot be verified"):
        seed(secure, trusted_hosts=("127.0.0.1",))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(pem))
    assert seed(secure) == seed(server.url) == seed(server.folder.as_uri()) == ["apt"]

    server.intercept = lambda request: (
        isinstance(request.connection, ssl.SSLSocket)
        and request.reply(302, headers={"Location": server.url + request.path})
    )
    with pytest.raises(Unavailable, match="leads to plain HTTP"):
        seed(secure)


def test_only_what_the_signature_covers_is_taken(seed, server, tmp_path, monkeypatch):
    monkeypatch.setattr(debian, "HOST_KEYRING", tmp_path / "mirror.gpg")
    assert seed() == ["apt"]
    release = server.folder / "debian/dists/bookworm/InRelease"
    signed = release.read_text()
    unsigned = signed.partition("\n\n")[2].partition("-----BEGIN PGP SIGNATURE")[0]
    for text in (unsigned, f"{unsigned}\n{signed}"):
        release.write_text(text)
        with pytest.raises(Unavailable, match="is not signed by Debian"):
            seed()


def test_a_mirror_with_no_security_archive_is_refused_unless_the_settings_allow_it(seed, server):
    (server.folder / "debian-security/dists/bookworm-security/InRelease").unlink()
    with pytest.raises(Unavailable, match="ENVBUILD_MIRROR=debian-security=URL"):
        seed(server.folder.as_uri())
    assert seed(server.folder.as_uri(), allow_no_security_updates=True) == ["apt"]


def test_a_list_that_has_moved_on_is_taken_by_its_hash(seed, server):
    (listed,) = server.folder.glob("debian-security/dists/*/main/binary-amd64/Packages*")
    content = listed.read_bytes()
    listed.write_bytes(content + b"\n")
    with pytest.raises(Unavailable, match="does not match its release file"):
        seed(allow_unverified_debian=True)
    (listed.parent / "by-hash/SHA256").mkdir(parents=True)
    (listed.parent / "by-hash/SHA256" / hashlib.sha256(content).hexdigest()).write_bytes(content)
    assert seed(allow_unverified_debian=True) == ["apt"]
