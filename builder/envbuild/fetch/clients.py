"""What the user has already told pip, uv, conda and apt."""

import configparser
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from envbuild.arch import host_root
from envbuild.datafiles import read_yaml
from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.settings import config_folder

DISTRIBUTION_SOURCES = ("debian", "debian-security", "ubuntu", "ubuntu-ports")
APT_SOURCE_FILES = ("sources.list", "sources.list.d/debian.sources", "sources.list.d/ubuntu.sources")
APT_TEMPLATES = Path("/usr/share/python-apt/templates")
_MEND = msg("mend that file")


def pip_setting(name: str) -> str:
    if value := os.environ.get("PIP_" + name.upper().replace("-", "_")):
        return value
    home = Path.home()
    shared = [Path(folder) / "pip/pip.conf" for folder in os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")]
    own = [home / ".pip/pip.conf", home / "Library/Application Support/pip/pip.conf", config_folder() / "pip/pip.conf"]
    named = os.environ.get("PIP_CONFIG_FILE", "")
    files = [*shared, Path("/etc/pip.conf"), *own, Path(sys.prefix) / "pip.conf", Path(named)]
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read([] if named == os.devnull else files, encoding="utf-8-sig")
    except (configparser.Error, UnicodeError) as error:
        raise InputError("bad-settings", msg("pip's settings cannot be read: {0}", error), _MEND) from None
    keys = ((section, key) for section in ("install", "global") for key in (name, name.replace("-", "_")))
    return next((parser.get(*key) for key in keys if parser.has_option(*key)), "")


def python_index() -> str:
    for variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"):
        if address := os.environ.get(variable):
            return address
    for path in (Path("uv.toml"), config_folder() / "uv/uv.toml", Path("/etc/uv/uv.toml")):
        try:
            table: dict[str, Any] = msgspec.toml.decode(path.read_bytes()) if path.is_file() else {}
        except msgspec.DecodeError as error:
            raise InputError("bad-settings", msg("{0} cannot be read: {1}", path, error), _MEND) from None
        defaults = [index.get("url") for index in table.get("index", []) if index.get("default")]
        if address := next(iter(defaults), None) or table.get("index-url") or table.get("pip", {}).get("index-url"):
            return str(address)
    return pip_setting("index-url")


def conda_channel(name: str) -> str:
    if alias := os.environ.get("CONDA_CHANNEL_ALIAS"):
        return f"{alias.rstrip('/')}/{name}"
    home = Path.home()
    named, shared = Path(os.environ.get("CONDARC", "")), Path("/etc/conda/.condarc")
    files = [named, home / ".mambarc", home / ".condarc", config_folder() / "conda/.condarc", shared]
    for table in (read_yaml(path) for path in files if path.is_file()):
        if not isinstance(table, dict):
            continue
        channels = [*(table.get("mirrored_channels") or {}).get(name, []), *(table.get("channels") or [])]
        if found := next((url for url in channels if "://" in url and url.rstrip("/").endswith(f"/{name}")), ""):
            return str(found)
        if parent := (table.get("custom_channels") or {}).get(name) or table.get("channel_alias"):
            return f"{parent.rstrip('/')}/{name}"
    return ""


def apt_addresses(text: str) -> Iterator[tuple[str, str]]:
    """Yield the source name and address of each distribution's archive, from any of apt's formats."""
    for line in re.findall(r"(?m)^(?:deb\s|URIs:|BaseURI(?:-\w+)?:).*", text):
        for address in re.findall(r"(?:https?|file)://\S+", line):
            host, *folders = address.partition("://")[2].rstrip("/").split("/")
            name = folders[-1] if folders else "debian-security" if host.startswith("security.debian.") else ""
            if name in DISTRIBUTION_SOURCES:
                yield name, address


def apt_archive(name: str) -> str:
    """Find an archive's address in the host's apt sources, or else in python-apt's defaults."""
    apt = host_root() / "etc/apt"
    # Other files in sources.list.d are third parties', whose addresses may end in /debian too.
    files = [apt / name for name in APT_SOURCE_FILES] + [APT_TEMPLATES / "Debian.info", APT_TEMPLATES / "Ubuntu.info"]
    texts = (path.read_text(errors="replace") for path in files if path.is_file() and os.access(path, os.R_OK))
    return next((address for text in texts for found, address in apt_addresses(text) if found == name), "")
