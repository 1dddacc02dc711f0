"""Processor architectures, by the names that container engines use."""

import platform

MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
CONDA_SUBDIRS = {"amd64": "linux-64", "arm64": "linux-aarch64"}
_SPELLINGS = {"amd64": "amd64", "x86_64": "amd64", "x86-64": "amd64", "x64": "amd64"} | {
    "arm64": "arm64",
    "aarch64": "arm64",
}


def canonical_arch(name: str) -> str:
    """`amd64` or `arm64` for any of their spellings; any other name comes back in lower case."""
    name = name.lower().removeprefix("linux/")
    return _SPELLINGS.get(name, name)


def host_arch() -> str:
    return canonical_arch(platform.machine())
