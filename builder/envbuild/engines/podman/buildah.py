"""The command line of a Podman build."""

import os
import re
import resource

from envbuild.engines.command_line import common_build_options
from envbuild.engines.model import Builder, BuildRequest
from envbuild.errors import InputError
from envbuild.files import EPOCH
from envbuild.messages import msg


def buildah_arguments(request: BuildRequest, rewrite_timestamps: bool, mark: str) -> list[str]:
    """Make the command line. `mark` names an unused secret, which marks the build and leaves no trace in the image."""
    if request.builder.name:
        what = msg("--builder names a buildx builder, which Podman cannot use")
        raise InputError("bad-option", what, msg("add --engine docker"))
    options = [*common_build_options(request), *_cache_options(request.builder)]
    options += ["--layers", "--format=docker", "--pull=never", "--force-rm", "--identity-label=false"]
    options += [f"--http-proxy={str(request.network).lower()}", *(f"--ulimit={limit}" for limit in process_limits())]
    # With SELinux enforcing, Buildah before 1.44 denies a step its own bind mounts.
    options += ["--security-opt=label=disable", f"--secret=id={mark},src={os.devnull}"]
    if rewrite_timestamps:
        options += [f"--source-date-epoch={EPOCH}", "--rewrite-timestamp"]
    return ["build", *options, str(request.context)]


def _cache_options(builder: Builder) -> list[str]:
    places = [("from", place) for place in builder.cache_from] + [("to", place) for place in builder.cache_to]
    if special := next((place for _, place in places if "=" in place), None):
        fix = msg("name a repository: REGISTRY/ORG/NAME")
        raise InputError("bad-option", msg("Podman cannot use the cache `{0}`", special), fix)
    # Podman tags each layer itself. Like Docker, it is to accept plain HTTP on this machine alone.
    options = [f"--cache-{way}={re.sub(r':[^/]*$', '', place)}" for way, place in places]
    if places and all(re.match(r"(localhost|127(\.\d+){3})(:\d+)?/", place) for _, place in places):
        options.append("--tls-verify=false")
    return options


def process_limits() -> list[str]:
    """Return limits that this host allows. Podman's own are often higher, and then it cannot start anything."""
    limits = []
    for name, kind in (("nofile", resource.RLIMIT_NOFILE), ("nproc", resource.RLIMIT_NPROC)):
        hard = resource.getrlimit(kind)[1]
        value = 1 << 20 if hard == resource.RLIM_INFINITY else min(hard, 1 << 20)
        limits.append(f"{name}={value}:{value}")
    return limits
