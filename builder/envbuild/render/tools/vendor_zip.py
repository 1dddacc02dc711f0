"""Taking an installer out of its publisher's zip. The host and download.py share this, so it imports no package."""

import os
import shutil
import tempfile
import zipfile
import zlib
from typing import IO, List, Optional

MAX_LISTED = 12
# zipfile raises the last two for a compression method that it lacks, and for a password.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


class UnexpectedZip(Exception):
    """Its text lists what was found in place of the installer."""


def extract_installer(archive: str, name: str, destination: str) -> None:
    """Write the installer `name` to `destination`.

    A publisher's download may hold a second zip with its signature, and the installer is then in that one.
    """
    found: List[str] = []
    try:
        with zipfile.ZipFile(archive) as outer, open(destination, "wb") as output:
            if _copy_member(outer, name, output, found):
                return
            inner_name = _choose(outer.namelist(), os.path.splitext(name)[0] + ".zip")
            if inner_name:
                # Beside the destination, since /tmp may be too small for gigabytes.
                with tempfile.TemporaryFile(dir=os.path.dirname(os.path.abspath(destination))) as copy:
                    shutil.copyfileobj(outer.open(inner_name), copy)
                    with zipfile.ZipFile(copy) as inner:
                        if _copy_member(inner, name, output, found, inner_name + "/"):
                            return
    except _UNREADABLE as error:
        found.append("({})".format(error))
    raise UnexpectedZip("\n".join(found) or "-")


def _copy_member(archive: zipfile.ZipFile, name: str, output: IO[bytes], found: List[str], prefix: str = "") -> bool:
    members = archive.namelist()
    found += [prefix + member for member in members[:MAX_LISTED]] + ["..."] * (len(members) > MAX_LISTED)
    member = _choose(members, name)
    if member:
        shutil.copyfileobj(archive.open(member), output)
    return bool(member)


def _choose(members: List[str], name: str) -> Optional[str]:
    """Return the member of that name, or else the only one with its extension."""
    same_kind = [member for member in members if member.endswith(os.path.splitext(name)[1])]
    candidates = [member for member in same_kind if member.rpartition("/")[2] == name] or same_kind
    return candidates[0] if len(candidates) == 1 else None
