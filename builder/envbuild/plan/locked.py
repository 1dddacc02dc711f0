"""The LockedPlan: all that goes into an image, fixed. Its hash is the image's tag."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from envbuild.datafiles import Data
from envbuild.files import digest_of
from envbuild.plan.model import Plan
from envbuild.plan.pins import Section
from envbuild.plan.steps import Step


class SnapshotFile(Data, array_like=True, gc=False):
    path: str  # below the snapshot's folder
    mode: int
    sha256: str = ""  # of a regular file, which the store holds
    link: str = ""
    is_folder: bool = False
    crlf_start: bytes = b""  # the first line of a script that has Windows line ends


class Snapshot(Data):
    """A local file or folder as it was when it was read. Later edits do not reach it."""

    files: tuple[SnapshotFile, ...]
    is_folder: bool
    root: str  # where it was taken
    notes: tuple[str, ...] = ()  # how it differs from the original

    @property
    def digest(self) -> str:
        """A hash of its names, contents and execute bits."""
        if not self.is_folder:
            return digest_of([self.files[0].mode, self.files[0].sha256])
        return digest_of([(file.path, file.link or [file.mode, file.sha256]) for file in self.files])


@dataclass(frozen=True)
class LockedPlan:
    plan: Plan
    sections: Mapping[str, Section]  # none is missing
    snapshots: Mapping[str, Snapshot]  # by the paths in `plan.local_paths`
    steps: tuple[Step, ...]
    dockerfile: str
    metadata: Mapping[str, bytes]  # the files of /opt/envbuild

    @cached_property
    def inputs(self) -> str:
        """A hash of everything that goes into the image."""
        digests = [snapshot.digest for snapshot in self.snapshots.values()]
        return digest_of([self.dockerfile, dict(self.metadata), digests])[:12]

    @property
    def tag(self) -> str:
        return f"{self.plan.repository}:{self.inputs}-{self.plan.arch}"
