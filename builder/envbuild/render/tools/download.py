"""The first stage of a standalone build: download the files in downloads.json, check each, and put it in its place.

MIRRORS="SOURCE=URL ..." gives sources other addresses. It needs only the standard library, tar and dpkg-deb.
"""

import hashlib
import html
import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPException
from typing import Any, Dict, List
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urljoin, urlsplit
from urllib.request import Request, urlopen

from vendor_zip import UnexpectedZip, extract_installer  # type: ignore[import-not-found]

HERE = os.path.dirname(os.path.abspath(__file__))
ATTEMPTS = 4
MERGED_INTO_USR = ("bin", "sbin", "lib", "lib64")
NOT_SEEDED = ("doc", "man", "info", "locale", "lintian")
Item = Dict[str, Any]


class DownloadError(Exception):
    pass


class Downloader:
    def __init__(self, listing: Dict[str, Any], folder: str) -> None:
        self.folder, self.trusted_hosts = folder, listing["trusted_hosts"]
        self.mirrors = dict(word.partition("=")[::2] for word in os.environ.get("MIRRORS", "").split())
        self.sources = dict(listing["sources"], **self.mirrors)
        self.verifying = ssl.create_default_context()
        if os.path.exists(os.path.join(HERE, "ca.pem")):
            self.verifying.load_verify_locations(os.path.join(HERE, "ca.pem"))

    def open(self, url: str, headers: Dict[str, str]) -> Any:
        is_trusted = {urlsplit(url).hostname, urlsplit(url).netloc} & set(self.trusted_hosts)
        context = ssl._create_unverified_context() if is_trusted else self.verifying
        return urlopen(Request(url, headers=dict({"User-Agent": "envbuild"}, **headers)), timeout=60, context=context)

    def url_of(self, item: Item) -> str:
        if item.get("url") and item["source"] not in self.mirrors:
            return str(item["url"])
        address = str(self.sources[item["source"]]).rstrip("/")
        if "project" not in item:
            return "{}/{}".format(address, quote(item["path"]))
        page = address if address.endswith(".html") else "{}/{}".format(address, item["project"]).rstrip("/") + "/"
        with self.open(page, {"Accept": "text/html"}) as response:
            for link in re.findall(r"""(?i)href=["']?([^"'\s>]+)""", response.read().decode("utf-8", "replace")):
                url = urljoin(response.url, html.unescape(link)).partition("#")[0]
                if unquote(urlsplit(url).path).endswith("/" + item["file"]):
                    return str(url)
        raise DownloadError("{} does not list {}".format(item["source"], item["file"]))

    def fetch(self, item: Item) -> None:
        path = os.path.join(self.folder, item["sha256"])
        for attempt in range(1, ATTEMPTS + 1):
            digest = hashlib.sha256()
            try:
                with self.open(self.url_of(item), item.get("headers", {})) as response, open(path, "wb") as out:
                    for chunk in iter(partial(response.read, 1 << 20), b""):
                        digest.update(chunk)
                        out.write(chunk)
                    if getattr(response, "length", 0):
                        raise HTTPException("the answer was cut short")
                break
            except (OSError, HTTPException) as error:
                if attempt == ATTEMPTS or (isinstance(error, HTTPError) and error.code < 429):
                    what = "{} could not be downloaded from {}: {}"
                    raise DownloadError(what.format(item["file"], item["source"], error)) from None
                time.sleep(attempt)
        if digest.hexdigest() != item["sha256"]:
            what = "{} is not the pinned file: its sha256 is {}, not {}"
            raise DownloadError(what.format(item["file"], digest.hexdigest(), item["sha256"]))
        print("ok", item["file"], flush=True)


def copy(package: str, place: str) -> None:
    shutil.copyfile(package, place)


def take_installer(package: str, place: str) -> None:
    name = os.path.basename(place)
    try:
        extract_installer(package, name, place)
    except UnexpectedZip as found:
        what = "error: {} could not be taken out of its publisher's zip, which holds:\n{}\n  {}"
        fix = "put the installer itself in the project's vendor folder, then lock and render the recipe again"
        sys.exit(what.format(name, found, fix))


def take_from_zip(package: str, place: str) -> None:
    """Extract the program from a wheel."""
    with zipfile.ZipFile(package) as archive, open(place, "wb") as out:
        ending = "/scripts/" + os.path.basename(place)
        shutil.copyfileobj(archive.open(next(name for name in archive.namelist() if name.endswith(ending))), out)


def take_from_tar(package: str, place: str) -> None:
    """Extract the program from a conda package."""
    with tarfile.open(package) as archive, open(place, "wb") as out:
        member = archive.extractfile("bin/" + os.path.basename(place))
        assert member
        shutil.copyfileobj(member, out)


def seed(package: str, root: str) -> None:
    """Unpack a package into a root file system, where dpkg can then install it properly."""
    for name in MERGED_INTO_USR:
        if not os.path.lexists(os.path.join(root, name)):
            os.makedirs(os.path.join(root, "usr", name), exist_ok=True)
            os.symlink("usr/" + name, os.path.join(root, name))
    files = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", package])
    left_out = ["--exclude=./usr/share/{}/*".format(name) for name in NOT_SEEDED]
    subprocess.run(["tar", "-x", "--keep-directory-symlink", "-C", root, *left_out], input=files, check=True)
    for name in MERGED_INTO_USR:
        if not os.listdir(os.path.join(root, "usr", name)):
            os.remove(os.path.join(root, name))
            os.rmdir(os.path.join(root, "usr", name))


def main(destination: str) -> None:
    with open(os.path.join(HERE, "downloads.json"), encoding="utf-8") as stream:
        listing = json.load(stream)
    items: List[Item] = listing["files"]
    actions = {action.__name__: action for action in (copy, take_installer, take_from_zip, take_from_tar, seed)}
    with tempfile.TemporaryDirectory() as folder:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(Downloader(listing, folder).fetch, {item["sha256"]: item for item in items}.values()))
        for item in items:
            place = os.path.join(destination, item["to"])
            os.makedirs(os.path.dirname(place), exist_ok=True)
            actions[item["how"]](os.path.join(folder, item["sha256"]), place)
            if item["how"] != "seed":
                os.chmod(place, 0o644 if item["how"] == "copy" else 0o755)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except DownloadError as failure:
        sys.exit('error: {}\n  for another mirror, add --build-arg MIRRORS="SOURCE=URL"'.format(failure))
