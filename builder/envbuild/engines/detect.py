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
from envbuild.messages import Message, joined, msg
from envbuild.payload.cards import WSL_GPU
from envbuild.secrets import redact

ENGINE_NAMES = ("docker", "podman")
_CHOICES = (*ENGINE_NAMES, "embedded")
_DOCKER_SOCKET = "unix:///var/run/docker.sock"


def choose_engine(wanted: str, embedded: Callable[[Message], Engine | None]) -> Engine | None:
    """Return the first engine that works. `embedded` is the last resort, and is told why it is needed."""
    if wanted not in ("", *_CHOICES):
        raise InputError("unknown-name", msg("unknown engine `{0}`", wanted), suggestion(wanted, _CHOICES))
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
        raise Unavailable("no-engine", msg("no container engine works here"), *(fault.message for fault in faults))
    return embedded(joined((fault.what for fault in faults), "; "))


def probe(name: str) -> Engine:
    """Return that engine, or raise Unavailable if it cannot build images."""
    if sys.platform == "win32":
        what = msg("on Windows, envbuild reaches an engine only from WSL 2")
        raise Unavailable("no-engine", what, msg("install and run it there"))
    program = shutil.which(name)
    if not program:
        raise Unavailable("no-engine", msg("{0} is not installed", name), msg("install {0}", name))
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
    """Look for an image without loading the SDK, for a build with nothing to do. None proves nothing."""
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
        raise Unavailable("no-engine", msg("docker is only a client here: no daemon answers ({0})", complaint), fix)
    _require_version("Docker", info["ServerVersion"], 20, 10)
    client = info.get("ClientInfo") or {}
    # From 23 on, the client names its own version here, and leaves BuildKit to the plug-in.
    if not _has_buildx(client) and client.get("Version"):
        what = msg("the docker {0} client has no buildx plug-in", client["Version"])
        raise Unavailable("no-buildx", what, msg("install docker-buildx"))


def _require_version(name: str, version: str, major: int, minor: int) -> None:
    if not at_least(version, major, minor):
        fix = msg("use {0} {1}.{2} or later", name, major, minor)
        raise Unavailable("engine-too-old", msg("{0} {1} is too old", name, version), fix)


def _probe_docker(program: str) -> Engine:
    """Ask the `docker` command, since builds need it to work, and only it knows its plug-ins and its context."""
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
        uses_containerd="io.containerd.snapshotter" in str(info.get("DriverStatus")),
    )


def probe_podman(program: str, embedded: bool = False) -> Engine:
    from envbuild.engines.podman.engine import PodmanEngine

    info, complaint = _info(program, "json")
    if "host" not in info:
        fix = msg("see what `podman info` says")
        raise Unavailable("no-engine", msg("podman does not work here ({0})", complaint), fix)
    _require_version("Podman", info["version"]["Version"], 4, 3)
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
