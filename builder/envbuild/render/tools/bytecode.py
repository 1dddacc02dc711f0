"""Compile the Python files installed since a marker file was made, to the same bytes every time.

A job's user cannot write bytecode, and would otherwise compile the framework at every start.
This runs inside images.
"""

import os
import py_compile
import sys
import sysconfig
import warnings
from typing import Iterator, List

# What a process has compiled before changes the bytes that it writes, so each batch gets a fresh one.
BATCH = 100


def new_sources(root: str, since: float) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        for name in names:
            path = os.path.join(folder, name)
            if name.endswith((".py", ".pyc")) and os.lstat(path).st_ctime >= since:
                if name.endswith(".py"):
                    yield path
                elif os.path.basename(folder) == "__pycache__":
                    os.remove(path)  # it was checked by a time that the image will not keep
        # The standard library's own tests are not worth their bytecode.
        folders[:] = [
            name for name in folders if os.path.join(folder, name) != os.path.join(sysconfig.get_path("stdlib"), "test")
        ]


def compile_batch(paths: List[str]) -> None:
    warnings.simplefilter("ignore")
    epoch = int(os.environ["SOURCE_DATE_EPOCH"])
    for path in paths:
        try:
            if sys.version_info < (3, 7):  # from 3.7, SOURCE_DATE_EPOCH makes the check a hash
                os.utime(path, (epoch, epoch))
            py_compile.compile(path, doraise=True)
        except (py_compile.PyCompileError, OSError):
            pass  # packages ship templates and Python 2 files, which nothing imports


def main(marker: str) -> None:
    since = os.stat(marker).st_ctime
    roots = {os.path.realpath(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")}
    sources = sorted({path for root in roots for path in new_sources(root, since)})
    running, statuses = 0, []
    for start in range(0, len(sources), BATCH):
        if running == len(os.sched_getaffinity(0)):
            statuses.append(os.wait()[1])
            running -= 1
        if os.fork() == 0:
            compile_batch(sources[start : start + BATCH])
            os._exit(0)
        running += 1
    statuses += [os.wait()[1] for _ in range(running)]
    sys.exit(any(statuses))


if __name__ == "__main__":
    main(sys.argv[1])
