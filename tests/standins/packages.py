"""Wheels, source archives, Debian packages, and the repositories that serve them."""

import base64
import gzip
import hashlib
import io
import re
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path


def _bytes(content):
    return (
        content.read_bytes() if isinstance(content, Path) else content.encode() if isinstance(content, str) else content
    )


def wheel(folder, name, version, files=None, requires=(), tag="py3-none-any"):
    stem = f"{name.replace('-', '_')}-{version}"
    files = {f"{name.replace('-', '_')}/__init__.py": f"__version__ = {version!r}\n"} if files is None else files
    metadata = [
        "Metadata-Version: 2.1",
        f"Name: {name}",
        f"Version: {version}",
        *(f"Provides-Extra: {extra}" for extra in sorted({*re.findall(r"extra == .([\w-]+)", " ".join(requires))})),
        *(f"Requires-Dist: {each}" for each in requires),
    ]
    content = {path: _bytes(data) for path, data in files.items()}
    content[f"{stem}.dist-info/METADATA"] = "\n".join([*metadata, ""]).encode()
    content[f"{stem}.dist-info/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    digests = {
        path: base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        for path, data in content.items()
    }
    record = [f"{path},sha256={digests[path]},{len(data)}\n" for path, data in content.items()]
    content[f"{stem}.dist-info/RECORD"] = "".join([*record, f"{stem}.dist-info/RECORD,,\n"]).encode()
    Path(folder).mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(Path(folder, f"{stem}-{tag}.whl"), "w") as archive:
        for path, data in content.items():
            archive.writestr(zipfile.ZipInfo(path), data)
    return Path(archive.filename)


def sdist(folder, name, version, files):
    Path(folder).mkdir(parents=True, exist_ok=True)
    with tarfile.open(Path(folder, f"{name}-{version}.tar.gz"), "w:gz") as archive:
        for path, content in files.items():
            info = tarfile.TarInfo(f"{name}-{version}/{path}")
            info.size, info.mtime = len(_bytes(content)), 1_600_000_000
            archive.addfile(info, io.BytesIO(_bytes(content)))
    return Path(archive.name)


def deb(path, name, version, files=None, depends=""):
    with tempfile.TemporaryDirectory() as root:
        Path(root).chmod(0o755)
        control = (
            f"Package: {name}\nVersion: {version}\nArchitecture: amd64\nMaintainer: none\nDescription: a stand-in\n"
        )
        for member, content in {
            "DEBIAN/control": control + (depends and f"Depends: {depends}\n"),
            **(files or {}),
        }.items():
            Path(root, member).parent.mkdir(parents=True, exist_ok=True)
            Path(root, member).write_bytes(_bytes(content))
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            ["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", root, path], check=True, capture_output=True
        )
    return Path(path)


def package_list(root):
    return subprocess.run(
        ["dpkg-scanpackages", "--multiversion", "."], cwd=root, check=True, capture_output=True
    ).stdout


class Signer:
    """A throw-away OpenPGP key."""

    def __init__(self):
        self.home = tempfile.mkdtemp(prefix="gpg-")
        self._gpg("--passphrase=", "--quick-generate-key", "stand-in repository", "ed25519", "sign", "never")
        self.public_key = self._gpg("--armor", "--export")

    def _gpg(self, *arguments, data=None):
        command = ["gpg", "--homedir", self.home, "--batch", "--pinentry-mode=loopback", *arguments]
        return subprocess.run(command, input=data, check=True, capture_output=True).stdout

    def publish(self, root, suite):
        """Make the .deb files below `root` an apt repository. A suite of `/` makes it flat."""
        folder, name = (
            (root, "Packages.gz") if suite == "/" else (root / "dists" / suite, "main/binary-amd64/Packages.gz")
        )
        listing = gzip.compress(package_list(root))
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(listing)
        plain = gzip.decompress(listing)
        sums = "".join(
            f" {hashlib.sha256(data).hexdigest()} {len(data)} {path}\n"
            for path, data in ((name, listing), (name[:-3], plain))
        )
        named = "" if suite == "/" else f"Codename: {suite}\nComponents: main\n"
        release = f"{named}Date: Thu, 01 Jan 2026 00:00:00 UTC\nArchitectures: amd64\nSHA256:\n{sums}"
        (folder / "InRelease").write_bytes(self._gpg("--clearsign", data=release.encode()))

    def __enter__(self):
        return self

    def __exit__(self, *details):
        subprocess.run(["gpgconf", "--homedir", self.home, "--kill", "all"], check=True)
        shutil.rmtree(self.home, ignore_errors=True)
