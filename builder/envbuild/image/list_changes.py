"""Runs in a container, in Python 3.6 or later: what differs from an image that shares layers with this one.

A file of a shared layer is the very same file on the engine's disk, with its inode and its time of change.
"""

import json
import os
import re
import stat
import sys
import tarfile
from typing import Dict, Iterator, Set, Tuple

# What every engine mounts. Anything else, such as a VOLUME, would hide files of the image.
USUAL_MOUNTS = re.compile(r"/(proc|sys|dev|run/secrets)(/.*)?|/etc/(hosts|hostname|resolv\.conf)|/run/\.containerenv|/")


def _name(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _walk(skipped: Set[str]) -> Iterator[Tuple[str, os.stat_result]]:
    ahead = ["/"]
    while ahead:
        for entry in os.scandir(ahead.pop()):
            if entry.path not in skipped:
                status = entry.stat(follow_symlinks=False)
                yield entry.path, status
                if stat.S_ISDIR(status.st_mode):
                    ahead.append(entry.path)


def main(work: str, max_bytes: int) -> None:
    with open("/proc/self/mounts") as stream:
        mounts = {line.split()[1] for line in stream}
    if not all(map(USUAL_MOUNTS.fullmatch, mounts)):
        sys.exit(1)
    with open(work + "/known.json") as stream:
        known: Dict[str, str] = json.load(stream)
    changed, stamps, size = [], {}, 0
    for path, status in _walk(mounts | {work}):
        if stat.S_ISDIR(status.st_mode):
            stamp = "%o:%d:%d" % (status.st_mode, status.st_uid, status.st_gid)
        else:
            stamp = "%x:%x:%x" % (status.st_ino, status.st_ctime_ns, status.st_size)
        if known.pop(_name(path), "") != stamp:
            stamps[_name(path)] = stamp
            changed.append(path)
            size += status.st_size
    if size <= max_bytes:
        with tarfile.open(work + "/changed.tar", "w", format=tarfile.GNU_FORMAT) as tar:
            for path in sorted(changed):
                tar.add(path, recursive=False)
    with open(work + "/changes.json", "w") as stream:
        json.dump({"stamps": stamps, "gone": list(known), "has_files": size <= max_bytes}, stream)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
