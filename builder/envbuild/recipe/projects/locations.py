"""Writing a package's repository, address or path as a requirements file has it."""

import re
from pathlib import Path

from envbuild.recipe.requirement_line import ARCHIVE_SUFFIXES
from envbuild.recipe.text import real_path


def git_location(url: str, ref: str = "", subdirectory: str = "") -> str:
    """The address may be in git's short form, USER@HOST:PATH."""
    url = url.removeprefix("git+")
    url = re.sub(r"^(?:ssh://)?([\w.-]+@[\w.-]+):(?!\d+/)/?", r"ssh://\1/", url)
    return _with_fragment(f"git+{url}{ref and f'@{ref}'}", subdirectory=subdirectory)


def file_location(folder: Path, address: str, subdirectory: str = "", sha256: str = "") -> str:
    """Locate an archive or a folder. A path starts at `folder`."""
    if "://" not in address:
        address = real_path(folder / address.replace("\\", "/").replace("\0", "?")).as_uri()
    return _with_fragment(address, subdirectory=subdirectory, sha256=sha256)


def is_folder(location: str) -> bool:
    return location.startswith("file:") and not location.partition("#")[0].endswith(ARCHIVE_SUFFIXES)


def _with_fragment(address: str, **values: str) -> str:
    address, _, fragment = address.partition("#")
    given = {key: value for key, _, value in (part.partition("=") for part in fragment.split("&"))}
    parts = [f"{key}={value or given[key]}" for key, value in values.items() if value or given.get(key)]
    return address + ("#" + "&".join(parts) if parts else "")
