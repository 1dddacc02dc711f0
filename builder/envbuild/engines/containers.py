"""Containers that never outlive their use. Files go in and out as tar streams, so the engine may be remote."""

import io
import subprocess
import tarfile
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import IO

from envbuild.archives import Content, write_tar
from envbuild.engines.engine import Engine, Image

LABEL = "dev.envbuild.container"
MAX_LINE = 1 << 20


@dataclass(frozen=True)
class ContainerSpec:
    image: Image
    command: tuple[str, ...] = ("/bin/true",)  # the image's entrypoint is never used
    user: str = ""
    workdir: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    network: str = "none"
    options: tuple[str, ...] = ()  # further arguments of `create`


class Container:
    def __init__(self, engine: Engine, name: str) -> None:
        self.engine = engine
        self.name = name

    def put(self, members: Mapping[str, Content], owner: tuple[int, int] = (0, 0)) -> None:
        """Copy in bytes, files and folders, by their paths in the container."""
        keep_owner = ["--archive=false"] if self.engine.name == "podman" else []
        arguments = ["cp", *keep_owner, "-", f"{self.name}:/"]
        with self.engine.start(
            arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL
        ) as copy:
            assert copy.stdin
            with suppress(BrokenPipeError):  # the engine's own message says more
                write_tar(copy.stdin, members, owner)
            complaint = copy.communicate()[1]
        if copy.returncode:
            raise self.engine.error("files could not be copied into a container", complaint.decode(errors="replace"))

    def read(self, path: str) -> dict[str, bytes]:
        """A small file, or the files of a small folder, by name. Empty if there is no such path."""
        follow = ["-L"] if self.engine.name == "docker" else []  # Podman always does
        with self.engine.start(
            ["cp", *follow, f"{self.name}:{path}", "-"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as copy:
            data = copy.communicate()[0]
        if copy.returncode or not data.strip(b"\0"):
            return {}
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            return {
                member.name: stream.read() for member in tar if member.isfile() and (stream := tar.extractfile(member))
            }

    def read_text(self, path: str) -> str:
        return b"\n".join(self.read(path).values()).decode(errors="replace")

    @contextmanager
    def export(self) -> Iterator[IO[bytes]]:
        """The whole file system as a tar stream. Nothing runs."""
        with self.engine.start(["export", self.name], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as export:
            assert export.stdout and export.stderr
            try:
                yield export.stdout
                while export.stdout.read(MAX_LINE):
                    pass
            except BaseException:
                export.kill()
                raise
            if export.wait():
                raise self.engine.error("the image could not be read", export.stderr.read().decode(errors="replace"))

    def run(self, on_line: Callable[[str], None], timeout: float | None = None) -> int | None:
        """Run it to its end, passing on each line of output. Returns its exit status, or None if time ran out."""
        late = threading.Event()

        def stop() -> None:
            late.set()
            self.engine.attempt("kill", self.name)

        timer = threading.Timer(timeout or threading.TIMEOUT_MAX, stop)
        with self.engine.start(
            ["start", "--attach", self.name], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            assert process.stdout
            timer.start()
            try:
                while line := process.stdout.readline(MAX_LINE):
                    on_line(line.decode(errors="replace").rstrip("\r\n"))
            except BaseException:
                process.kill()
                raise
            finally:
                timer.cancel()
        return None if late.is_set() else process.returncode

    def output(self, timeout: float = 600) -> tuple[int | None, str]:
        lines: list[str] = []
        return self.run(lines.append, timeout), "\n".join(lines)


@contextmanager
def container(engine: Engine, spec: ContainerSpec) -> Iterator[Container]:
    """Create one, without starting it; it is removed however the block ends."""
    name = f"envbuild-{uuid.uuid4().hex[:12]}"
    arguments = ["create", "--name", name, "--label", LABEL, "--pull=never", "--network", spec.network]
    arguments += ["--http-proxy=false"] if engine.name == "podman" else []  # a proxy's address may hold a password
    arguments += ["--user", spec.user] if spec.user else []
    arguments += ["--workdir", spec.workdir] if spec.workdir else []
    arguments += [f"--env={key}={value}" for key, value in spec.env.items()]
    try:
        engine.run(*arguments, *spec.options, "--entrypoint", spec.command[0], spec.image.id, *spec.command[1:])
        yield Container(engine, name)
    finally:
        at_once = ["--time=0"] if engine.name == "podman" else []
        # In a session of its own, so that a second Ctrl-C does not stop the removal.
        removal = ["rm", "--force", "--volumes", *at_once, name]
        engine.start(removal, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True).wait()
