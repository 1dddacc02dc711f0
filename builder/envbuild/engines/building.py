"""Building a context folder into an image."""

import re
import resource
import subprocess
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from envbuild.engines.engine import Engine, Image
from envbuild.engines.stopping import stop_build
from envbuild.errors import InputError, Unavailable
from envbuild.files import EPOCH
from envbuild.secrets import redact

_TAIL_LINES = 25


@dataclass(frozen=True)
class Builder:
    """Where a build runs and caches, if not on the engine itself."""

    name: str = ""  # a buildx builder
    cache_from: tuple[str, ...] = ()
    cache_to: tuple[str, ...] = ()


@dataclass(frozen=True)
class BuildRequest:
    context: Path
    dockerfile: Path
    tag: str
    arch: str
    stage: str = ""
    arguments: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    no_cache: bool = False
    builder: Builder = field(default_factory=Builder)


def rewrites_timestamps(engine: Engine, builder: Builder) -> bool:
    """Whether two builds can give one image ID."""
    if engine.name == "podman":
        return engine.at_least(5, 6)
    if not engine.buildx:
        return False
    report = engine.attempt("buildx", "inspect", *filter(None, [builder.name])).stdout
    version = re.search(r"(?im)^buildkit(?: version)?:\s*v?(\d+)\.(\d+)", report)
    # Docker's built-in builder ignores the option with its classic image store, and refuses it when it unpacks.
    built_in = re.search(r"(?m)^Driver:\s*docker\s*$", report)
    return bool(version and not built_in and (int(version[1]), int(version[2])) >= (0, 13))


def build_image(engine: Engine, request: BuildRequest, on_line: Callable[[str], None] = lambda line: None) -> Image:
    tail: deque[str] = deque(maxlen=_TAIL_LINES)
    started, steps = int(time.time()), set()
    # In a session of its own, Ctrl-C does not reach it, and it can be stopped in good order.
    with engine.start(
        _arguments(engine, request), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
    ) as process:
        assert process.stdout
        try:
            for raw in process.stdout:
                line = redact(raw.decode(errors="replace").rstrip())
                tail.append(line if len(line) <= 400 else f"{line[:200]} ... {line[-200:]}")
                steps.update(re.findall(r"^--> ([0-9a-f]{12})$", line))
                on_line(line)
        except BaseException:
            stop_build(engine, process, started, steps)
            raise
    if process.returncode:
        raise engine.error(f"the build of {request.tag} failed", "\n".join(tail))
    return engine.require_image(request.tag)


def _arguments(engine: Engine, request: BuildRequest) -> list[str]:
    builder = request.builder
    arguments = ["--file", str(request.dockerfile), "--tag", request.tag, "--platform", f"linux/{request.arch}"]
    arguments += ["--network", "host" if request.network else "none"]
    arguments += ["--target", request.stage] if request.stage else []
    arguments += ["--no-cache"] if request.no_cache else []
    arguments += [f"--build-arg={name}={value}" for name, value in request.arguments.items()]
    _check_builder(engine, builder)
    arguments += _cache_arguments(engine, builder)
    repeatable = rewrites_timestamps(engine, builder)
    if engine.name == "podman":
        arguments += ["--layers", "--format=docker", "--pull=never", "--force-rm", "--identity-label=false"]
        arguments += [
            f"--http-proxy={str(request.network).lower()}",
            *(f"--ulimit={each}" for each in process_limits()),
        ]
        arguments += [f"--source-date-epoch={EPOCH}", "--rewrite-timestamp"] if repeatable else []
        return ["build", *arguments, str(request.context)]
    arguments += ["--progress=plain"]
    if not engine.buildx:
        return ["build", *arguments, str(request.context)]
    arguments += ["--builder", builder.name] if builder.name else []
    arguments += ["--allow=network.host"] if builder.name and request.network else []
    if repeatable:
        arguments += [f"--build-arg=SOURCE_DATE_EPOCH={EPOCH}", "--output=type=docker,rewrite-timestamp=true"]
    else:
        arguments += ["--load"]
    return ["buildx", "build", "--provenance=false", *arguments, str(request.context)]


def _check_builder(engine: Engine, builder: Builder) -> None:
    if engine.name == "podman":
        if builder.name:
            raise InputError("--builder names a buildx builder, which Podman cannot use", "add --engine docker")
        return
    if not engine.buildx and (builder.name or builder.cache_to):
        raise Unavailable("--builder and --cache-to need Docker's buildx plug-in", "install docker-buildx")
    if builder.name and (found := engine.attempt("buildx", "inspect", builder.name)).returncode:
        raise InputError(
            f"buildx cannot use the builder `{builder.name}`: {redact(found.stderr.strip())}",
            "`docker buildx ls` lists the builders, and `docker buildx create` adds one",
        )


def _cache_arguments(engine: Engine, builder: Builder) -> list[str]:
    """A place is a registry reference, or for Docker anything that buildx takes (`type=…`)."""
    places = [("from", place) for place in builder.cache_from] + [("to", place) for place in builder.cache_to]
    if engine.name == "docker":
        # By default only the last stage's layers are exported, which would leave out the bootstrap.
        return [
            f"--cache-{way}=" + (f"type=registry,ref={place},mode=max" if way == "to" and "=" not in place else place)
            for way, place in places
        ]
    if special := next((place for _, place in places if "=" in place), None):
        raise InputError(f"Podman cannot use the cache `{special}`", "name a repository: REGISTRY/ORG/NAME")
    # Podman tags each layer itself. Like Docker, it is to accept plain HTTP on this machine alone.
    on_loopback = places and all(re.match(r"(localhost|127(\.\d+){3})(:\d+)?/", place) for _, place in places)
    arguments = [f"--cache-{way}={re.sub(r':[^/]*$', '', place)}" for way, place in places]
    return arguments + ["--tls-verify=false"] * bool(on_loopback)


def process_limits() -> list[str]:
    """Podman asks for more than many hosts allow, and then cannot start anything."""
    limits = []
    for name, kind in (("nofile", resource.RLIMIT_NOFILE), ("nproc", resource.RLIMIT_NPROC)):
        hard = resource.getrlimit(kind)[1]
        value = 1 << 20 if hard == resource.RLIM_INFINITY else min(hard, 1 << 20)
        limits.append(f"{name}={value}:{value}")
    return limits
