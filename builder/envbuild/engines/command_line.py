"""Running an engine's own command, and the part of a build that is the same on both."""

import os
import re
import subprocess
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any

from envbuild.engines.build_log import DONE
from envbuild.engines.model import BuildRequest
from envbuild.secrets import redact

_TAIL_LINES = 25


def command_env(program: str) -> dict[str, str]:
    path = os.pathsep.join([str(Path(program).parent), os.environ.get("PATH", "")])
    return {**os.environ, "PATH": path, "DOCKER_BUILDKIT": "1", "DOCKER_CLI_HINTS": "false"}


def at_least(version: str, *wanted: int) -> bool:
    return tuple(map(int, re.findall(r"\d+", version)[:3])) >= wanted


def attempt(program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [program, *arguments], env=command_env(program), stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )


def start_command(program: str, arguments: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.Popen([program, *arguments], env=command_env(program), **options)


def common_build_options(request: BuildRequest) -> list[str]:
    options = ["--file", str(request.dockerfile), "--tag", request.tag, "--platform", f"linux/{request.arch}"]
    options += ["--network", "host" if request.network else "none"]
    if request.stage:
        options += ["--target", request.stage]
    if request.no_cache:
        options.append("--no-cache")
    options += [f"--secret=id={name},env={name}" for name in request.secrets]
    return options + [f"--build-arg={name}={value}" for name, value in request.arguments.items()]


def run_build(
    program: str,
    arguments: Sequence[str],
    on_line: Callable[[str], None],
    cancel: Callable[["subprocess.Popen[bytes]"], None],
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    folder: Path | None = None,
) -> str | None:
    """Run a long command, passing on each line of its output. Return the last lines if it failed."""
    tail: deque[str] = deque(maxlen=_TAIL_LINES)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    # In a session of its own, Ctrl-C does not reach it, and it can be stopped in good order.
    with start_command(program, arguments, stdin=stdin, cwd=folder, start_new_session=True, **streams) as process:
        try:
            for raw in process.stdout or ():
                line = redact(raw.decode(errors="replace").rstrip())
                tail.append(line if len(line) <= 400 else f"{line[:200]} ... {line[-200:]}")
                if DONE.fullmatch(line) and not any(" ERROR" in kept for kept in tail):
                    tail.clear()  # a finished step is not why the build fails
                on_line(line)
        except BaseException:
            cancel(process)
            raise
    return "\n".join(tail) if process.returncode else None
