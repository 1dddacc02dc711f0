"""A Docker container."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import IO, Any

from docker import APIClient
from docker.errors import APIError
from docker.types import DeviceRequest, Mount

from envbuild.archives import Content, piped_tar
from envbuild.engines.docker.calls import SDK_ERRORS, failing_as, message_of, stream_of
from envbuild.engines.model import SHARED_MEMORY_GIB, ContainerSpec
from envbuild.engines.protocol import CONTAINER_LABEL, Container, Engine, OnLine, by_destination, pass_on_lines
from envbuild.files import CHUNK
from envbuild.messages import msg


def host_settings(spec: ContainerSpec) -> dict[str, Any]:
    """Return the arguments of the SDK's `create_host_config`."""
    mounts = [Mount(folder, None, no_copy=True) for folder in spec.empty_folders]
    mounts += [Mount(inside, str(here), "bind", read_only=True) for inside, here in spec.read_only.items()]
    mounts += [Mount(inside, str(here), "bind") for inside, here in spec.shared.items()]
    settings: dict[str, Any] = {"mounts": mounts, "group_add": list(spec.groups)}
    if spec.read_only_root:
        settings.update(read_only=True, tmpfs=dict.fromkeys(("/tmp", "/var/tmp"), "exec,mode=1777"))
    if spec.uses_host_files:
        settings["security_opt"] = ["label=disable"]
    if spec.network_of:
        settings["network_mode"] = f"container:{spec.network_of}"
    else:
        settings.update(network_mode=spec.network or "none", extra_hosts=dict(spec.hosts))
    for port in spec.ports:
        settings.setdefault("port_bindings", {}).setdefault(port.inside, []).append((port.address, port.outside))
    cards = spec.cards
    if cards is None:
        return settings
    settings["shm_size"] = SHARED_MEMORY_GIB << 30
    if cards.all_at_once:
        settings["device_requests"] = [DeviceRequest(count=-1, capabilities=[["gpu"]])]
    elif cards.toolkit_device:
        settings["device_requests"] = [DeviceRequest(device_ids=list(map(str, cards.numbers)), capabilities=[["gpu"]])]
    else:
        mounts += [Mount(inside, here, "bind", read_only=True) for here, inside in cards.mounts]
        settings["devices"] = [f"{here}:{inside}:rwm" for here, inside in cards.devices]
        settings["group_add"] += cards.groups
    return settings


class DockerContainer(Container):
    def __init__(self, engine: Engine, client: APIClient, spec: ContainerSpec, name: str, platform: str | None) -> None:
        self.engine, self.client, self.name = engine, client, name
        self.only_writable = spec.empty_folders if spec.read_only_root else ()
        with failing_as(self.engine, msg("a container could not be created")):
            self.client.create_container(
                spec.image.id,
                name=self.name,
                platform=platform,
                labels=[CONTAINER_LABEL],
                entrypoint=list(spec.command),
                user=spec.user or None,
                working_dir=spec.workdir or None,
                environment=spec.variables,
                hostname=None if spec.network_of else spec.hostname,
                host_config=self.client.create_host_config(**host_settings(spec)),
                ports=[port.inside for port in spec.ports],
                stdin_open=spec.interactive,
                tty=spec.terminal,
                use_config_proxy=False,  # a proxy's address may hold a password
            )

    def put(self, members: Mapping[str, Content], owner: tuple[int, int] = (0, 0)) -> None:
        what = msg("files could not be copied into a container")
        for destination, below in by_destination(members, self.only_writable).items():
            with piped_tar(below, owner) as tar, failing_as(self.engine, what):
                self.client.put_archive(self.name, destination, iter(partial(tar.read, CHUNK), b""))

    @contextmanager
    def archive(self, path: str, follow_link: bool = False) -> Iterator[IO[bytes]]:
        with failing_as(self.engine, msg("{0} could not be copied out of a container", path)):
            chunks, found = self.client.get_archive(self.name, path, CHUNK)
            if follow_link and found["linkTarget"]:
                stream_of(chunks).read()  # the daemon holds the container until an archive has been read
                chunks, _ = self.client.get_archive(self.name, found["linkTarget"], CHUNK)
            with _read_to_the_end(chunks) as stream:
                yield stream

    @contextmanager
    def export(self) -> Iterator[IO[bytes]]:
        what = msg("the image could not be read")
        with failing_as(self.engine, what), _read_to_the_end(self.client.export(self.name, CHUNK)) as stream:
            yield stream

    def start(self) -> None:
        with failing_as(self.engine, msg("a container could not be started")):
            self.client.start(self.name)

    def attach(self, on_line: OnLine) -> int:
        with failing_as(self.engine, msg("a container could not be run")):
            output = self.client.attach(self.name, stream=True)
            with closing(output):
                try:
                    self.client.start(self.name)
                except APIError as error:  # such as a command that the image lacks
                    on_line(message_of(error))
                    return 1
                pass_on_lines(stream_of(output), on_line)
            return int(self.client.wait(self.name)["StatusCode"])

    def execute(self, command: Sequence[str]) -> tuple[int, str]:
        try:
            process = self.client.exec_create(self.name, list(command))["Id"]
            output = self.client.exec_start(process).decode(errors="replace")
            status = self.client.exec_inspect(process)["ExitCode"]
        except SDK_ERRORS as error:
            return 1, str(error)
        return 1 if status is None else status, output

    def stop(self, grace_seconds: int) -> None:
        with suppress(*SDK_ERRORS):
            self.client.stop(self.name, grace_seconds)


@contextmanager
def _read_to_the_end(chunks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    """Read on after the tar's end mark, since only the end of the answer tells whether it was whole."""
    with stream_of(chunks) as stream:
        yield stream
        while stream.read(CHUNK):
            pass
