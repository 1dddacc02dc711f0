"""What `.gitignore` and `.envbuildignore` files keep out of a copy of the user's code."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from envbuild.errors import Unavailable
from envbuild.fetch.git import git_output

if TYPE_CHECKING:
    from pathspec import Pattern

GIT_FILE, OWN_FILE = IGNORE_FILES = ".gitignore", ".envbuildignore"
# pathspec also matches all below what a pattern names, and git does not. This ends both patterns and paths.
_END = "\0"
_OUTPUT_MARK = b"# A job's output. envbuild never takes this folder for code.\n*\n"


def mark_as_output(folder: Path) -> None:
    (folder / GIT_FILE).write_bytes(_OUTPUT_MARK)


def is_job_output(path: Path) -> bool:
    """Whether it is a folder that `mark_as_output` has marked, or the mark itself."""
    return _bytes_of(path if path.name == GIT_FILE else path / GIT_FILE) == _OUTPUT_MARK


class IgnoreRules:
    """The rules for what lies below `root`. A file that git tracks is never ignored, unless `.envbuildignore` says so.

    Files above `root` count up to the top of its repository, or with none up to `project`. A user's settings for git
    do not count, since a tag must be the same on every machine.
    """

    def __init__(self, root: Path, project: Path) -> None:
        self._patterns, self._tracked, self._by_git = cache(_patterns), cache(_tracked), cache(self._git_ignores)
        self._is_repository = cache(lambda folder: os.path.lexists(folder / ".git"))
        self.root = root
        repositories = filter(self._is_repository, (root, *root.parents))
        self.top = next(repositories, project if root.is_relative_to(project) else root)
        if self.ignores(root):  # it was asked for by name
            self.top = root
            self._by_git.cache_clear()

    @property
    def key(self) -> object:
        """What its verdicts depend on, besides the files below `root`."""
        above = [folder for folder in self.root.parents if folder.is_relative_to(self.top)]
        texts = [_bytes_of(folder / name) for folder in above for name in IGNORE_FILES]
        return texts, sorted(self._tracked(self.top)) if self._is_repository(self.top) else []

    def ignores(self, path: Path) -> bool:
        for named in (path, *self._folders_above(path)[:-1]):
            if (verdict := self._verdict(OWN_FILE, named)) is not None:
                return verdict
        if not (self._by_git(path) or is_job_output(path)):
            return False
        repository = next(filter(self._is_repository, self._folders_above(path)), None)
        return not (repository and path in self._tracked(repository))

    def _git_ignores(self, path: Path) -> bool:
        if path == self.top or self._is_repository(path.parent):
            return bool(self._verdict(GIT_FILE, path))
        return self._by_git(path.parent) or bool(self._verdict(GIT_FILE, path))

    def _folders_above(self, path: Path) -> list[Path]:
        """List them from the nearest to the top."""
        return list(path.parents)[: len(path.parts) - len(self.top.parts)]

    def _verdict(self, file: str, path: Path) -> bool | None:
        """Return what the last line that names this very path says, in the nearest file that has one."""
        name = f"{path.name}/{_END}"
        for folder in self._folders_above(path):
            for pattern, only_folders in self._patterns(folder, file):
                if pattern.match_file(name) and not (only_folders and (path.is_symlink() or not os.path.isdir(path))):
                    return pattern.include
            if file == GIT_FILE and self._is_repository(folder):
                break
            name = f"{folder.name}/{name}"
        return None


def _bytes_of(file: Path) -> bytes:
    with suppress(OSError):
        return file.read_bytes() if file.is_file() else b""
    return b""


def _patterns(folder: Path, file: str) -> list[tuple["Pattern", bool]]:
    """Read a file's patterns, the last first, each with whether it names only folders."""
    found: list[tuple[Pattern, bool]] = []
    for line in os.fsdecode(_bytes_of(folder / file)).removeprefix("\ufeff").split("\n"):
        glob = re.sub(r"(?<!\\) +$", "", line.removesuffix("\r"))
        sign, glob, only_folders = "!" * glob.startswith("!"), glob.removeprefix("!"), glob.endswith("/")
        if (glob := glob.removesuffix("/")) and not line.startswith("#"):
            from pathspec import GitIgnoreSpec

            glob = re.sub(r"/\*\*$", "/**/*", glob if "/" in glob else f"**/{glob}")
            with suppress(ValueError, re.error):  # git passes over such a line too
                (pattern,) = GitIgnoreSpec.from_lines([f"{sign}{glob}/{_END}"]).patterns
                found.append((pattern, only_folders))
    return found[::-1]


def _tracked(repository: Path) -> set[Path]:
    """Return the files that git tracks although a `.gitignore` names them, and the folders that hold them."""
    try:
        listed = git_output(
            repository, "ls-files", "-z", "--cached", "--ignored", f"--exclude-per-directory={GIT_FILE}"
        )
    except Unavailable:  # no git
        return set()
    files = [Path(name) for name in (listed or "").split("\0") if name]
    return {repository / path for file in files for path in (file, *file.parents)}
