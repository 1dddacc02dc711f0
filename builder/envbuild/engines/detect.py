"""Finding out which engine works here, and exactly why another does not."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from envbuild.arch import canonical_arch, host_root
from envbuild.engines.command_line import at_least, attempt
from envbuild.engines.model import Image
from envbuild.engines.protocol import Engine
from envbuild.errors import InputError, Unavailable, suggestion
from envbuild.messages import msg
from envbuild.payload.cards import WSL_GPU
from envbuild.secrets import redact

ENGINE_NAMES = ("docker", "podman")
_DOCKER_SOCKET = "unix:///var/run/docker.sock"


def choose_engine(wanted: str, embedded: Callable[[str], Engine | None]) -> Engine | None:
    """The first that works. `embedded` is the last resort, and is told why it is needed."""
    if wanted not in ("", "embedded", *ENGINE_NAMES):
        raise InputError("TODO", msg("unknown engine `{0}`", wanted), suggestion(wanted, (*ENGINE_NAMES, "embedded")))
    faults = []
    for name in (name for name in ENGINE_NAMES if wanted in ("", name)):
        try:
            return probe(name)
        except Unavailable as fault:
            # Someone who points at a daemon means that one.
            if name == "docker" and (wanted or os.environ.get("DOCKER_HOST") or os.environ.get("DOCKER_CONTEXT")):
                raise
            faults.append(fault)
    if sys.platform == "win32" and faults:
        raise faults[0]
    if sys.platform != "linux":
        raise Unavailable("TODO", msg("no container engine works here"), "\n".join(map(str, faults)))
    return embedded("; ".join(fault.what.partition(" (")[0] for fault in faults))


def probe(name: str) -> Engine:
    """Raises Unavailable if that engine cannot build images."""
    if sys.platform == "win32":
        raise Unavailable(
            "TODO", msg("on Windows, envbuild reaches an engine only from WSL 2"), msg("install and run it there")
        )
    program = shutil.which(name)
    if not program:
        raise Unavailable("TODO", msg("{0} is not installed", name), msg("install {0}", name))
    return _probe_docker(program) if name == "docker" else probe_podman(program)


def _info(program: str, form: str) -> tuple[dict[str, Any], str]:
    try:
        result = subprocess.run([program, "info", "--format", form], capture_output=True, errors="replace", timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return {}, str(error)
    try:
        info = json.loads(result.stdout)
    except ValueError:
        info = {}
    complaint = " ".join(info.get("ServerErrors") or result.stderr.strip().splitlines()[-1:])
    return info, redact(complaint)


def image_on_docker(wanted: str, tag: str) -> Image | None:
    """A shortcut for a build with nothing to do, which takes less time than loading the SDK. None proves nothing."""
    program = shutil.which("docker")
    if not program or wanted not in ("", "docker") or sys.platform == "win32":
        return None
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(_info, program, "{{json .}}")
        found = attempt(program, "image", "inspect", "--", tag)
    try:
        _check_docker(*asked.result())
    except Unavailable:
        return None
    return None if found.returncode else Image.from_inspection(json.loads(found.stdout)[0])


def _has_buildx(client: dict[str, Any]) -> bool:
    return any(plugin.get("Name") == "buildx" and not plugin.get("Err") for plugin in client.get("Plugins") or ())


def _check_docker(info: dict[str, Any], complaint: str) -> None:
    if not info.get("ServerVersion"):
        denied = "permission denied" in complaint.lower()
        fix = msg("join the `docker` group, or use rootless Docker") if denied else msg("start the Docker daemon")
        raise Unavailable("TODO", msg("docker is only a client here: no daemon answers ({0})", complaint), fix)
    if not at_least(info["ServerVersion"], 20, 10):
        raise Unavailable("TODO", msg("Docker {0} is too old", info["ServerVersion"]), msg("use Docker 20.10 or later"))
    client = info.get("ClientInfo") or {}
    # From 23 on, the client names its own version here, and leaves BuildKit to the plug-in.
    if not _has_buildx(client) and client.get("Version"):
        raise Unavailable(
            "TODO", msg("the docker {0} client has no buildx plug-in", client["Version"]), msg("install docker-buildx")
        )


def _probe_docker(program: str) -> Engine:
    """The command is asked, since builds need it to work, and only it knows its plug-ins and its context."""
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(_info, program, "{{json .}}")
        from envbuild.engines.docker.engine import DockerEngine  # the SDK loads while the command answers

    info, complaint = asked.result()
    if "host" in info:  # Podman's `docker` wrapper
        return probe_podman(program)
    _check_docker(info, complaint)
    client = info.get("ClientInfo") or {}
    if client.get("Context", "default") == "default":
        endpoint = os.environ.get("DOCKER_HOST") or _DOCKER_SOCKET
    else:
        endpoint = attempt(program, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}").stdout.strip()
    in_desktop = "Docker Desktop" in info.get("OperatingSystem", "")
    on_this_machine = sys.platform == "linux" and endpoint.startswith("unix:")
    uses_containerd = "io.containerd.snapshotter" in str(info.get("DriverStatus"))
    return DockerEngine(
        program=program,
        endpoint=endpoint,
        version=info["ServerVersion"],
        arch=canonical_arch(info.get("Architecture", "")),
        context=client.get("Context", "default"),
        local=on_this_machine and not in_desktop,
        has_host_cards=on_this_machine and (not in_desktop or (host_root() / WSL_GPU[1:]).exists()),
        data_folder=info.get("DockerRootDir", ""),
        has_buildx=_has_buildx(client),
        uses_containerd=uses_containerd,
    )


def probe_podman(program: str, embedded: bool = False) -> Engine:
    from envbuild.engines.podman.engine import PodmanEngine

    info, complaint = _info(program, "json")
    if "host" not in info:
        raise Unavailable("TODO", msg("podman does not work here ({0})", complaint), msg("see what `podman info` says"))
    if not at_least(info["version"]["Version"], 4, 3):
        raise Unavailable(
            "TODO", msg("Podman {0} is too old", info["version"]["Version"]), msg("use Podman 4.3 or later")
        )
    return PodmanEngine(
        program=program,
        version=info["version"]["Version"],
        arch=canonical_arch(info["host"]["arch"]),
        local=not info["host"].get("serviceIsRemote"),
        has_host_cards=not info["host"].get("serviceIsRemote"),
        rootless=bool(info["host"].get("security", {}).get("rootless")),
        data_folder=info.get("store", {}).get("graphRoot", ""),
        embedded=embedded,
    )
