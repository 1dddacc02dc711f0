"""Mounting the user's own folders in a shell, so that edits show on both sides and new files are the user's."""

import filecmp
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from envbuild.archives import Single
from envbuild.engines.model import ContainerSpec
from envbuild.engines.protocol import Container, Engine
from envbuild.errors import Failed, shown
from envbuild.journal import note_path
from envbuild.messages import joined, msg, verbatim
from envbuild.progress import say, warn
from envbuild.simulate.edits import LocalProject
from envbuild.simulate.node import ids_of
from envbuild.text import abbreviate

HOME, _NAME = "/envbuild-home", "you"  # of a caller who is not the job's user
_UNMAPPED = 65534  # the kernel's stand-in for an owner that a user namespace lacks


class Accounts(NamedTuple):
    caller: tuple[int, int]  # as a container sees the owner of the caller's files
    job: tuple[int, int]
    passwd: str

    def entry(self, uid: int) -> list[str] | None:
        rows = (line.split(":") for line in self.passwd.splitlines())
        return next((row for row in rows if len(row) == 7 and row[2] == str(uid)), None)


def probe_mounts(engine: Engine, job: ContainerSpec, folders: Sequence[Path]) -> Accounts | None:
    """Look at a new file of each folder from a container. None, with a warning, if they cannot be shared.

    That tells who the caller is in there, be the engine rootless or in a virtual machine.
    """
    with ExitStack() as stack:
        mounts, marks = {f"/envbuild-probe/{number}": folder for number, folder in enumerate(folders)}, []
        for inside, folder in mounts.items():
            try:
                mark = Path(stack.enter_context(tempfile.NamedTemporaryFile(prefix="envbuild-", dir=folder)).name)
            except OSError:
                warn(msg("{0} cannot be written, so the shell gets a copy of it", shown(folder)))
                return None
            note_path(mark)
            marks.append(f"{inside}/{mark.name}")
        probe = ContainerSpec(job.image, ("stat", "-c", "%u:%g", *marks), user="0", read_only=mounts)
        with suppress(Failed), engine.container(probe) as box:
            status, said = box.output()
            uid, _, gid = said.rpartition("\n")[2].partition(":")
            if status == 0 and int(uid) != _UNMAPPED:
                account = ids_of(box, job.user or job.image.user)
                return Accounts((int(uid), int(gid)), account, box.read_text("/etc/passwd"))
    names = abbreviate([shown(folder) for folder in folders])
    what = msg("{0} cannot mount {1} as yours, so the shell gets a copy; edits will not show", engine.name, names)
    warn(joined([what, msg("use an engine on this machine, with no userns-remap, and share the folder with it")]))
    return None


def as_the_caller(spec: ContainerSpec, accounts: Accounts) -> ContainerSpec:
    """Put the caller in the place of the job's user, with that user's group."""
    (uid, gid), (job_uid, job_gid) = accounts.caller, accounts.job
    spec = replace(spec, user=f"{uid}:{gid}", groups=(str(job_gid),))
    if uid == job_uid:
        return spec
    job = accounts.entry(job_uid)
    say(msg("You are user {0} here, so that new files are yours; a job runs as {1}", uid, job[0] if job else job_uid))
    if uid == 0:
        return replace(spec, env={"HOME": job[5] if job else "/root", **spec.env})
    # Only root could write to the job's home.
    return replace(spec, env={"HOME": HOME, "USER": _NAME, **spec.env})


def introduce(box: Container, spec: ContainerSpec, accounts: Accounts) -> None:
    """Give the caller the home that `as_the_caller` named, and an account."""
    uid, gid = accounts.caller
    if spec.env.get("HOME") == HOME:
        with tempfile.TemporaryDirectory() as empty:
            box.put({HOME: Path(empty)}, accounts.caller)
        if not accounts.entry(uid):
            box.put({"/etc/passwd": f"{accounts.passwd.rstrip()}\n{_NAME}:x:{uid}:{gid}::{HOME}:/bin/sh\n".encode()})


@contextmanager
def handing_over(engine: Engine, spec: ContainerSpec, accounts: Accounts) -> Iterator[None]:
    """Afterwards, give the caller the files that a shell of another user has made in the shared folders."""
    since = f"@{time.time() - 1:.0f}"
    try:
        yield
    finally:
        made = "-xdev", "-uid", str(accounts.job[0]), "-newerct", since
        chown = "-exec", "chown", "-h", "{}:{}".format(*accounts.caller), "{}", "+"
        command = "find", *spec.shared, *made, *chown
        with engine.container(ContainerSpec(spec.image, command, user="0", shared=spec.shared)) as box:
            status, said = box.output()
        if status != 0:
            warn(msg("the files that the shell made could not be given to you: {0}", verbatim(said)))


@contextmanager
def with_projects(spec: ContainerSpec, projects: Sequence[LocalProject]) -> Iterator[ContainerSpec]:
    """Mount each project wherever the image holds it, and lend it what its build made, as `pip install -e` would."""
    places = {place.inside: project.folder / place.source for project in projects for place in project.places}
    shared = {**spec.shared, **{inside: here for inside, here in places.items() if here.is_dir()}}
    read_only = dict(spec.read_only)
    with ExitStack() as stack:
        lent = []
        for project in projects:
            for name, file in project.installed.built.items():
                path, copy = project.folder / name, stack.enter_context(project.store.scratch()) / "built"
                shutil.copyfile(project.store.path(file.sha256), copy)
                copy.chmod(file.mode)
                if os.path.lexists(path):  # such as one that was compiled for this machine; it is only hidden
                    views = ((inside, here) for inside, here in shared.items() if path.is_relative_to(here))
                    read_only |= {str(inside / path.relative_to(here)): copy for inside, here in views}
                else:
                    stack.enter_context(_lent(copy, path))
                    lent.append(shown(path))
        if lent:
            say(msg("Until you leave, your folder also holds the image's {0}", abbreviate(lent)))
        yield replace(spec, shared=shared, read_only=read_only)


def link_modules(box: Container, projects: Sequence[LocalProject]) -> None:
    """Replace installed top-level modules with links. A mounted file would not follow an editor that renames."""
    with tempfile.TemporaryDirectory() as folder:
        for project in projects:
            for place in project.modules:
                (link := Path(folder, "link")).symlink_to(f"{project.places[0].inside}/{place.source}")
                box.put({place.inside: Single(link)})
                link.unlink()


@contextmanager
def _lent(copy: Path, path: Path) -> Iterator[None]:
    """Put a file there while the block runs. It stays if it has been changed, as by a compiler."""
    new_folders = [folder for folder in path.parents if not folder.exists()]
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(copy, path)
    try:
        yield
    finally:
        with suppress(OSError):
            if filecmp.cmp(copy, path, shallow=False):
                path.unlink()
            for folder in new_folders:
                folder.rmdir()
