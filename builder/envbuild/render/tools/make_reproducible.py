"""Make what was installed since a marker file was made the same bytes in every build: its bytecode, and its times.

A job's user cannot write bytecode, and would otherwise compile the framework at every start. With fixed times, a
package's layer is the same on an engine that rewrites none. This runs inside images.
"""

import os
import subprocess
import sys
import sysconfig
from typing import Iterable, Iterator, List


def changed_folders(since: float) -> Iterator[str]:
    """Yield the folders that have new files. Of /usr, which holds much else, only Python's own are searched."""
    roots = {os.path.realpath(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib", "scripts")}
    ahead = sorted(roots) if sys.prefix in ("/usr", "/usr/local") else [os.path.realpath(sys.prefix)]
    seen = set()
    while ahead:
        folder = ahead.pop()
        if folder not in seen and os.path.isdir(folder):
            seen.add(folder)
            ahead += [entry.path for entry in os.scandir(folder) if entry.is_dir(follow_symlinks=False)]
            if os.lstat(folder).st_ctime >= since:
                yield folder


def new_entries(folders: Iterable[str], since: float) -> List[str]:
    entries = (entry for folder in folders for entry in os.scandir(folder))
    return sorted(entry.path for entry in entries if entry.stat(follow_symlinks=False).st_ctime >= since)


def compile_all(paths: List[str], python: List[str]) -> bool:
    own_tests = os.path.join(os.path.realpath(sysconfig.get_path("stdlib")), "test", "")  # not worth their bytecode
    places = tuple(os.path.realpath(sysconfig.get_path(name)) + "/" for name in ("stdlib", "purelib", "platlib"))
    paths = [path for path in paths if path.startswith(places) and not path.startswith(own_tests)]
    for path in (path for path in paths if path.endswith(".pyc") and "/__pycache__/" in path):
        os.remove(path)  # it was checked by a time that the image will not keep
    sources = [path for path in paths if path.endswith(".py") and os.path.isfile(path)]
    command = [*python, "-B", "-S", os.path.join(os.path.dirname(__file__), "compile_files.py")]
    return not sources or not subprocess.run(command, input=os.fsencode("\0".join(sources))).returncode


def main(marker: str, compiling_python: List[str]) -> None:
    since, epoch = os.stat(marker).st_ctime, int(os.environ["SOURCE_DATE_EPOCH"])
    folders = set(changed_folders(since))
    if not compile_all(new_entries(folders, since), compiling_python):
        sys.exit(1)
    folders.update(filter(os.path.isdir, [os.path.join(folder, "__pycache__") for folder in folders]))
    paths = set(new_entries(folders, since))
    for folder in folders:  # a layer holds every folder on the way to its files
        while folder != "/":
            paths.add(folder)
            folder = os.path.dirname(folder)
    for path in paths:
        os.utime(path, (epoch, epoch), follow_symlinks=False)


if __name__ == "__main__":
    # Before 3.11, the bytes that a Python writes depend on the processor that it was built for.
    main(sys.argv[1], sys.argv[2:] if sys.argv[2:] and sys.version_info >= (3, 11) else [sys.executable])
