"""Ending a build early. Left to itself, Podman abandons the running step and its working containers."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from envbuild.engines.command_line import attempt


def cancel_build(build: "subprocess.Popen[bytes]") -> None:
    if _kill_running_step(build.pid):
        with suppress(subprocess.TimeoutExpired):
            build.communicate(timeout=10)  # it now fails, and tidies up as after any failure
    build.terminate()
    build.wait()


def remove_working_containers(program: str, storage: Path, mark: str) -> None:
    """Remove one build's containers. Only the mark among their options tells them from another's."""
    for process in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if f"--secret=id={mark},".encode() in process.read_bytes():  # it has outlived a killed envbuild
                _kill_running_step(int(process.parent.name))
                os.kill(int(process.parent.name), signal.SIGKILL)
    for state in storage.glob("*-containers/*/userdata/buildah.json"):
        with suppress(OSError):
            if mark.encode() in state.read_bytes():
                attempt(program, "rm", "--force", state.parents[1].name)


def _kill_running_step(build: int) -> bool:
    killed = False
    for pid in _descendants(build):
        with suppress(OSError):
            if os.readlink(f"/proc/{pid}/ns/pid") != os.readlink("/proc/self/ns/pid"):
                os.kill(pid, signal.SIGKILL)
                killed = True
    return killed


def _descendants(pid: int) -> Iterator[int]:
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listing.read_text().split()):
                yield child
                yield from _descendants(child)
