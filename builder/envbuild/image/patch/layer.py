"""A tar file to lay over an image, which repeats byte for byte and leaves existing folders as they are."""

import io
import posixpath
import tarfile
from collections.abc import Sequence
from pathlib import Path

from envbuild.files import EPOCH
from envbuild.image.scan import FILE, FOLDER, FileNode
from envbuild.image.tree import Tree, parents


class PatchLayer:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.entries: dict[str, tuple[FileNode, bytes | Path | None]] = {}
        self.hard_links: dict[str, str] = {}

    def _real(self, path: str) -> str:
        """Follow the image's links, since a folder in the layer would take the place of a link of that name."""
        folder, name = posixpath.split(path)
        return self.tree.real(path) or posixpath.join(self._real(folder), name)

    def put(self, path: str, content: bytes | Path | None, like: FileNode | None = None) -> None:
        """Add a file, or with no content a folder. Unless `like` is given, what is there keeps owner and mode."""
        path = self._real(path)
        for folder in parents(path):
            self.entries.setdefault(folder, (self.tree.nodes.get(folder) or FileNode(FOLDER), None))
        self.entries[path] = like or self.tree.nodes.get(path) or FileNode(FILE, 0o644), content

    def put_linked(self, paths: Sequence[str], content: bytes | Path) -> None:
        """Add one file under several names."""
        first, *others = sorted(map(self._real, paths))
        for path in (first, *others):
            self.put(path, content)
        self.hard_links |= dict.fromkeys(others, first)

    def write(self, destination: Path) -> None:
        with tarfile.open(destination, "w", format=tarfile.GNU_FORMAT) as tar:
            for path, (node, content) in sorted(self.entries.items()):
                info = tarfile.TarInfo(path.lstrip("/"))
                info.mtime, info.mode, info.uid, info.gid = EPOCH, node.mode, node.uid, node.gid
                if path in self.hard_links:
                    info.type, info.linkname = tarfile.LNKTYPE, self.hard_links[path].lstrip("/")
                    tar.addfile(info)
                elif content is None:
                    info.type = tarfile.DIRTYPE
                    tar.addfile(info)
                else:
                    info.size = len(content) if isinstance(content, bytes) else content.stat().st_size
                    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as data:
                        tar.addfile(info, data)
