"""Files by their sha256. An entry appears whole or not at all, so several processes can share a store."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from envbuild.errors import Unavailable
from envbuild.files import file_sha256, write_if_changed
from envbuild.journal import note_path
from envbuild.messages import Line, Message, msg
from envbuild.progress import size_text, warn

RESOLVER_CACHE = "envbuild-uv"
LARGE_FILE = 16 << 20


def default_cache() -> Path:
    if moved := os.environ.get("ENVBUILD_CACHE"):
        return Path(moved).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("envbuild")


def require_space(folder: Path, needed: int, purpose: Message, fix: Line = "") -> None:
    """Refuse work that would fill the disk. The default fix is for a folder of the store."""
    existing = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if (free := shutil.disk_usage(existing).free) < needed:
        what = msg("{0} needs about {1} in {2}, and {3} is free", purpose, size_text(needed), folder, size_text(free))
        fix = fix or msg("free some, or move the store with ENVBUILD_CACHE")
        raise Unavailable("disk-full", what, fix, subject=str(folder))


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._verified: set[str] = set()

    def folder(self, name: str) -> Path:
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return self.root / name

    def path(self, sha256: str) -> Path:
        return self.root / "blobs" / sha256

    def has(self, sha256: str) -> bool:
        """Whether the entry is there and undamaged. A damaged one is dropped."""
        path = self.path(sha256)
        if sha256 in self._verified:
            return True
        if not path.is_file():
            return False
        if not self._verify(path, sha256):
            warn(msg("the store's copy of {0} is damaged, so it is dropped", sha256[:12]))
            path.unlink(missing_ok=True)
            return False
        self._verified.add(sha256)
        return True

    def adopt(self, file: Path, sha256: str) -> None:
        """Move in a file of the store's own file system, whose hash has just been computed."""
        file.chmod(0o444)
        os.replace(file, self.folder("blobs") / sha256)
        self._verified.add(sha256)
        self._note_verified(self.path(sha256))

    def _verify(self, path: Path, sha256: str) -> bool:
        """Check a file's hash. A large file is read again only if it has changed since it was last checked."""
        with suppress(OSError):
            if (self.root / "sound" / path.name).read_text() == _stamp(path):
                return True
        if file_sha256(path) != sha256:
            return False
        self._note_verified(path)
        return True

    def _note_verified(self, path: Path) -> None:
        if path.stat().st_size >= LARGE_FILE:
            with suppress(OSError):  # a store may be read-only
                write_if_changed(self.root / "sound" / path.name, _stamp(path))

    def add(self, source: Path, folder: Path | None = None) -> str:
        """Copy a file in; a link would let a later edit of the original change the entry.

        `folder` is a scratch folder for many such calls. Making one takes longer than copying a small file.
        """
        with nullcontext(folder) if folder else self.scratch() as scratch:
            shutil.copyfile(source, scratch / "copy")
            sha256 = file_sha256(scratch / "copy")
            self.adopt(scratch / "copy", sha256)
        return sha256

    def derived(self, key: str, make: Callable[[Path], object]) -> Path:
        """Return a file that `make` writes once from other entries. Its name ends in its hash, so that damage shows."""
        for path in self.folder("derived").glob(f"{key}-*"):
            if self._verify(path, path.name.rpartition("-")[2]):
                return path
            path.unlink(missing_ok=True)
        with self.scratch() as scratch:
            make(scratch / "made")
            path = self.root / "derived" / f"{key}-{file_sha256(scratch / 'made')}"
            os.replace(scratch / "made", path)
        return path

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="envbuild-", dir=self.folder("scratch")) as folder:
            note_path(Path(folder))
            yield Path(folder)

    @contextmanager
    def exclusively(self, key: str) -> Iterator[None]:
        """Keep other processes and threads out of one piece of work."""
        from filelock import FileLock

        with FileLock(self.folder("busy") / f"{key}.lock"):
            yield
