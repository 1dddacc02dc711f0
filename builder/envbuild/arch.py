"""Processor architectures, by the names that container engines use, and which of them this machine runs."""

import os
import platform
from pathlib import Path

MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
CONDA_SUBDIRS = {"amd64": "linux-64", "arm64": "linux-aarch64"}
_ALIASES = {"x86_64": "amd64", "x86-64": "amd64", "x64": "amd64", "aarch64": "arm64"}


def canonical_arch(name: str) -> str:
    """Return `amd64` or `arm64` for any of their spellings; any other name comes back in lower case."""
    name = name.lower().removeprefix("linux/")
    return _ALIASES.get(name, name)


def host_arch() -> str:
    return canonical_arch(platform.machine())


def host_root() -> Path:
    """Where the host's /dev, /proc and /etc are. `ENVBUILD_HOST_ROOT` says so if envbuild runs in a container."""
    return Path(os.environ.get("ENVBUILD_HOST_ROOT", "/"))


def host_can_run(arch: str) -> bool:
    handler = host_root() / f"proc/sys/fs/binfmt_misc/qemu-{MACHINES.get(arch, arch)}"
    return arch == host_arch() or (handler.exists() and handler.read_text().startswith("enabled"))
