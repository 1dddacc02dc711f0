"""Fail if a secret is in anything that changed since a marker file was made. This runs inside images.

usage: find_secrets.py MARKER NAME...
"""

import base64
import json
import mmap
import os
import re
import sys
from typing import Iterator, List, Set
from urllib.parse import quote, quote_plus

MOUNTED = "/run/secrets"
SHORTEST = 6  # a shorter value turns up by chance
_SECRET_PART = re.compile(r"(?i)(?:passw\w*|token|secret)\W+([^\s\"']+)|((?=[\w+/=-]*\d)[\w+/=-]{16,})")


def spellings(secret: str) -> Set[str]:
    """How programs write it down. Of several lines, those that any key or netrc file has are not looked for."""
    lines = [line.strip() for line in secret.splitlines() if line.strip() and not line.startswith("-----")]
    parts = {max(lines, key=len, default="")}
    if len(lines) > 1:
        parts.update("".join(groups) for line in lines for groups in _SECRET_PART.findall(line))
    found = set()
    for part in (part for part in parts if len(part) >= SHORTEST):
        data = os.fsencode(part)
        found |= {part, quote(data, safe=""), quote(data), quote_plus(data), json.dumps(part)[1:-1]}
        # In base64 it may start at any of three offsets. The letters at its ends depend on its neighbours.
        found |= {base64.b64encode(data[start : start + (len(data) - start) // 3 * 3]).decode() for start in range(3)}
    return {text for text in found if len(text) >= SHORTEST}


def changed_since(since: float, folder: str, device: int) -> Iterator[str]:
    for entry in os.scandir(folder):
        status = entry.stat(follow_symlinks=False)
        is_folder = entry.is_dir(follow_symlinks=False)
        if entry.path == MOUNTED or (is_folder and status.st_dev != device):
            continue
        if status.st_ctime > since:
            yield entry.path
        if is_folder:
            yield from changed_since(since, entry.path, device)


def holds(path: str, needles: List[bytes]) -> bool:
    """In its name, its target or its content."""
    names = os.fsencode(path + (os.readlink(path) if os.path.islink(path) else ""))
    if any(needle in names for needle in needles):
        return True
    if os.path.islink(path) or not os.path.isfile(path) or not os.path.getsize(path):
        return False
    with open(path, "rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(needle) >= 0 for needle in needles)


def main(marker: str, names: List[str]) -> None:
    paths = list(changed_since(os.stat(marker).st_mtime, "/", os.stat("/").st_dev))
    for name in names:
        with open(os.path.join(MOUNTED, name), "rb") as stream:
            needles = [os.fsencode(text) for text in spellings(os.fsdecode(stream.read()))]
        found = " ".join(path for path in paths if holds(path, needles))
        if found:
            sys.exit(
                "The secret {} would stay in the image. In the same command, remove it from: {}".format(name, found)
            )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
