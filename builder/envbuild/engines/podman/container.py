"""A Podman container."""

import fcntl
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from envbuild.archives import Content, write_tar
from envbuild.catalog.stacks.host import Cards
from envbuild.engines.command_line import attempt, start_command
from envbuild.engines.model import DEFAULT_NETWORK, SHARED_MEMORY_GIB, ContainerSpec
from envbuild.engines.protocol import CONTAINER_LABEL, Container, Engine, OnLine, by_destination, pass_on_lines
from envbuild.files import CHUNK
from envbuild.messages import Message, msg
from envbuild.templates import render_template


def call(engine: Engine, what: Message, *arguments: str) -> str:
    """Run Podman and return its output. `what` is the error if it fails."""
    result = attempt(engine.program, *arguments)
    if result.returncode:
        raise engine.error(what, result.stderr)
    return result.stdout


def card_options(cards: Cards, rootless: bool) -> list[str]:
    options = [f"--shm-size={SHARED_MEMORY_GIB}g"]
    if cards.toolkit_device:
        names = ["all"] if cards.all_at_once else cards.numbers
        return options + [f"--device={cards.toolkit_device}={name}" for name in names]
    options += [f"--device={here}:{inside}" for here, inside in cards.devices]
    options += [f"--volume={here}:{inside}:ro" for here, inside in cards.mounts]
    if rootless and cards.groups:
        # Its group numbers are not the host's, and only crun can leave it the caller's own groups.
        return [*options, "--group-add=keep-groups", "--runtime=crun"]
    return options + [f"--group-add={group}" for group in cards.groups]


def _bind(here: Path, inside: str, *flags: str) -> str:
    """Make the option for a bind mount, whose value is a row of CSV."""
    fields = "type=bind", f"src={here}", f"dst={inside}", *flags
    return "--mount=" + ",".join('"' + field.replace('"', '""') + '"' for field in fields)


def remove_container(program: str, name: str) -> None:
    def run(*arguments: str) -> list[str]:
        # In a session of its own, so that a second Ctrl-C does not stop the removal.
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "start_new_session": True}
        return start_command(program, arguments, **options).communicate()[0].decode().split()

    run("rm", "--force", "--volumes", "--time=0", name)
    if volumes := run("volume", "ls", "--quiet", f"--filter=name={name}-"):
        run("volume", "rm", "--force", *volumes)


class PodmanContainer(Container):
    def __init__(self, engine: Engine, spec: ContainerSpec, name: str, rootless: bool) -> None:
        self.engine, self.name = engine, name
        # Podman fills every unnamed volume from the image.
        self.volumes = {folder: f"{self.name}-{number}" for number, folder in enumerate(spec.empty_folders)}
        options = ["--name", self.name, "--label", CONTAINER_LABEL, "--pull=never"]
        options.append("--http-proxy=false")  # a proxy's address may hold a password
        if spec.network_of:
            options += [f"--network=container:{spec.network_of}", "--no-hosts"]
        else:
            options += [f"--add-host={name}:{address}" for name, address in spec.hosts.items()]
            options += [f"--network={spec.network or 'none'}"] if spec.network != DEFAULT_NETWORK else []
        options += [f"--publish={port.address}:{port.outside}:{port.inside}" for port in spec.ports]
        flags = {"--interactive": spec.interactive, "--tty": spec.terminal, "--read-only": spec.read_only_root}
        options += [flag for flag, is_set in flags.items() if is_set]
        hostname = "" if spec.network_of else spec.hostname
        values = {"--hostname": hostname, "--user": spec.user, "--workdir": spec.workdir}
        options += [f"{option}={value}" for option, value in values.items() if value]
        if spec.uses_host_files:
            options.append("--security-opt=label=disable")
        if spec.cards is not None:
            options += card_options(spec.cards, rootless)
        options += [f"--env={name}={value}" for name, value in spec.variables.items()]
        options += [f"--volume={name}:{folder}:nocopy,U" for folder, name in self.volumes.items()]
        options += [_bind(here, inside, "readonly") for inside, here in spec.read_only.items()]
        options += [_bind(here, inside) for inside, here in spec.shared.items()]
        if "--group-add=keep-groups" not in options:  # which allows no other
            options += [f"--group-add={group}" for group in spec.groups]
        arguments = ["create", *options, "--entrypoint", spec.command[0], spec.image.id, *spec.command[1:]]
        call(self.engine, msg("a container could not be created"), *arguments)
        if spec.network_of:  # it shares the namespace, but not /etc/hosts
            self.put({"/etc/hosts": render_template("engines/podman/hosts.j2", hosts=spec.hosts).encode()})

    def put(self, members: Mapping[str, Content], owner: tuple[int, int] = (0, 0)) -> None:
        # Podman writes to a stopped container's volume only when that is the destination.
        for destination, below in by_destination(members, self.volumes).items():
            command = ["cp", "--archive=false", "-", f"{self.name}:{destination}"]
            with self._start(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as copy:
                assert copy.stdin
                with suppress(BrokenPipeError):  # the engine's own message says more
                    write_tar(copy.stdin, below, owner)
                complaint = copy.communicate()[1].decode(errors="replace")
            if copy.returncode:
                raise self.engine.error(msg("files could not be copied into a container"), complaint)

    def archive(self, path: str, follow_link: bool = False) -> AbstractContextManager[IO[bytes]]:
        # Podman always follows a link.
        return self._reading(msg("{0} could not be copied out of a container", path), "cp", f"{self.name}:{path}", "-")

    def export(self) -> AbstractContextManager[IO[bytes]]:
        return self._reading(msg("the image could not be read"), "export", self.name)

    @contextmanager
    def _reading(self, what: Message, *arguments: str) -> Iterator[IO[bytes]]:
        with self._start(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as process:
            assert process.stdout and process.stderr
            with suppress(OSError, AttributeError):  # lets the engine work ahead of the reader
                fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, CHUNK)
            try:
                yield process.stdout
                while process.stdout.read(CHUNK):
                    pass
            except BaseException:
                process.kill()
                raise
            if process.wait():
                raise self.engine.error(what, process.stderr.read().decode(errors="replace"))

    def start(self) -> None:
        call(self.engine, msg("a container could not be started"), "start", self.name)

    def attach(self, on_line: OnLine) -> int:
        with self._start(["start", "--attach", self.name], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            assert process.stdout
            try:
                pass_on_lines(process.stdout, on_line)
            except BaseException:
                process.kill()
                raise
        return process.returncode

    def execute(self, command: Sequence[str]) -> tuple[int, str]:
        result = attempt(self.engine.program, "exec", self.name, *command)
        return result.returncode, result.stdout + result.stderr

    def stop(self, grace_seconds: int) -> None:
        attempt(self.engine.program, "stop", f"--time={grace_seconds}", self.name)

    def _start(self, arguments: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
        return start_command(self.engine.program, arguments, **options)
