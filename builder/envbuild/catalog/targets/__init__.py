"""Targets: who a job runs as on a platform, and in which folders."""

from functools import cache
from pathlib import Path

from msgspec.structs import replace

from envbuild.catalog.expectation import Expectation
from envbuild.catalog.targets.model import RegistryRules, Target
from envbuild.catalog.targets.sizes import SizeLimits
from envbuild.datafiles import load_table
from envbuild.errors import InputError, suggestion
from envbuild.messages import msg

_ROOT = Path(__file__).parent


@cache
def target_names() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in _ROOT.glob("*/data.yaml")))


def target_folder(name: str) -> Path:
    return _ROOT / name


def load_target(name: str) -> Target:
    return load_table(_ROOT / name / "data.yaml", Target)


def require_target(typed: str) -> Target:
    if typed.lower() not in target_names():
        raise InputError("unknown-name", msg("unknown target `{0}`", typed), suggestion(typed, target_names()))
    return load_target(typed.lower())


def with_target(expect: Expectation, name: str) -> Expectation:
    target = load_target(name)
    return replace(expect, target=name, kernel_folder=target.kernel_folder, service=target.service)


def target_modules(module: str) -> list[str]:
    """Return the dotted name of that module, for each target that has one."""
    return [f"{__name__}.{name}.{module}" for name in target_names() if (_ROOT / name / f"{module}.py").exists()]


def registries() -> list[RegistryRules]:
    paths = (_ROOT / name / "registry.yaml" for name in target_names())
    return [load_table(path, RegistryRules) for path in paths if path.is_file()]


def size_limits(name: str) -> list[SizeLimits]:
    """Return the platform's own limits, and those of the registry that it pulls from."""
    return [load_target(name), *(registry for registry in registries() if name in registry.targets)]
