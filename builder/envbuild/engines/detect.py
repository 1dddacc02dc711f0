"""Finding out which engine works here, and exactly why another does not."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from typing import Any

from envbuild.arch import canonical_arch
from envbuild.engines.engine import Engine
from envbuild.errors import Unavailable
from envbuild.secrets import redact

ENGINE_NAMES = ("docker", "podman")


def probe(name: str, program: str | None = None) -> Engine:
    """Raises Unavailable if that engine cannot build images."""
    program = program or shutil.which(name)
    if not program:
        raise Unavailable(f"{name} is not installed", f"install {name}")
    return _docker(program) if name == "docker" else _podman(program)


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


def _docker(program: str) -> Engine:
    info, complaint = _info(program, "{{json .}}")
    if "host" in info:  # Podman's `docker` wrapper
        return _podman(program)
    if not info.get("ServerVersion"):
        denied = "permission denied" in complaint.lower()
        fix = "join the `docker` group, or use rootless Docker" if denied else "start the Docker daemon"
        raise Unavailable(f"docker is only a client here: no daemon answers ({complaint})", fix)
    client = info.get("ClientInfo") or {}
    endpoint = os.environ.get("DOCKER_HOST", "")
    engine = Engine(
        name="docker",
        program=program,
        version=info["ServerVersion"],
        arch=canonical_arch(info.get("Architecture", "")),
        rootless="name=rootless" in (info.get("SecurityOptions") or ()),
        buildx=any(plugin.get("Name") == "buildx" and not plugin.get("Err") for plugin in client.get("Plugins") or ()),
        data_folder=info.get("DockerRootDir", ""),
        info=info,
    )
    if not engine.at_least(20, 10):
        raise Unavailable(f"Docker {engine.version} is too old", "use Docker 20.10 or later")
    # From 23 on, the client names its own version here, and leaves BuildKit to the plug-in.
    if not engine.buildx and client.get("Version"):
        raise Unavailable(f"the docker {client['Version']} client has no buildx plug-in", "install docker-buildx")
    if not endpoint and client.get("Context", "default") != "default":
        endpoint = engine.attempt("context", "inspect", "--format", "{{.Endpoints.docker.Host}}").stdout
    in_desktop = "Docker Desktop" in info.get("OperatingSystem", "")
    return replace(
        engine, local=sys.platform == "linux" and not in_desktop and (endpoint or "unix:").startswith("unix:")
    )


def _podman(program: str) -> Engine:
    info, complaint = _info(program, "json")
    if "host" not in info:
        raise Unavailable(f"podman does not work here ({complaint})", "see what `podman info` says")
    engine = Engine(
        name="podman",
        program=program,
        version=info["version"]["Version"],
        arch=canonical_arch(info["host"]["arch"]),
        local=not info["host"].get("serviceIsRemote"),
        rootless=bool(info["host"].get("security", {}).get("rootless")),
        data_folder=info.get("store", {}).get("graphRoot", ""),
        info=info,
    )
    if not engine.at_least(4, 3):
        raise Unavailable(f"Podman {engine.version} is too old", "use Podman 4.3 or later")
    return engine
