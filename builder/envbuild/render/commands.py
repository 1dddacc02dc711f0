"""What a step runs, and the helper scripts that are mounted for it."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from envbuild.files import digest_of, file_sha256
from envbuild.plan.model import Plan
from envbuild.plan.pins import NATIVE, Sections, entries_of
from envbuild.plan.steps import (
    AddRunUser,
    BootstrapDebian,
    BuildFromSource,
    InstallConda,
    InstallDebs,
    InstallRpms,
    InstallWheels,
    RunShell,
    RunStep,
    SourceArchive,
    WriteLoginProfile,
)
from envbuild.quoting import shell_words

TOOLS, NATIVE_TOOLS = "/mnt/tools", "/mnt/native"
_PACKAGE = Path(__file__).parents[1]
_SCRIPTS = _PACKAGE / "render" / "tools"
Command = str | tuple[str, ...]  # shell text, or words to quote


class HelperScripts(NamedTuple):
    scripts: tuple[Path, ...]
    program: str = ""  # from the lock's `tools`


_SETTLING = ("native.sh", "settle.py", "compile_files.py")
HELPER_SCRIPTS = {
    "dpkg": HelperScripts(
        tuple(_SCRIPTS / name for name in ("bootstrap.sh", "install-debs.sh", "unpack-debs.sh", "tidy-dpkg.sh"))
    ),
    "rpm": HelperScripts((_SCRIPTS / "install-rpms.sh",)),
    "conda": HelperScripts(
        tuple(_SCRIPTS / name for name in ("install-conda.sh", "prefer-conda-cxx.sh", *_SETTLING)), "micromamba"
    ),
    "pip": HelperScripts(
        tuple(
            _SCRIPTS / name
            for name in (
                "install-wheels.sh",
                "install-source.sh",
                "uv.sh",
                "build_wheel.py",
                "editable_wheel.py",
                *_SETTLING,
            )
        ),
        "uv",
    ),
    "accounts": HelperScripts((_PACKAGE / "payload" / "accounts.py",)),
    "login": HelperScripts((_SCRIPTS / "login-profile.sh",)),
    "secrets": HelperScripts((_SCRIPTS / "with-secrets.sh", _SCRIPTS / "find_secrets.py")),
}
_HELPERS_BY_STEP: dict[type[RunStep], str] = {
    BootstrapDebian: "dpkg",
    InstallDebs: "dpkg",
    InstallRpms: "rpm",
    InstallConda: "conda",
    InstallWheels: "pip",
    BuildFromSource: "pip",
    AddRunUser: "accounts",
    WriteLoginProfile: "login",
}


def helpers_of(step: RunStep) -> str:
    """A key of HELPER_SCRIPTS; empty if it needs none."""
    return "secrets" if secrets_of(step) else _HELPERS_BY_STEP.get(type(step), "")


def mounts_native(step: RunStep, sections: Sections) -> bool:
    return NATIVE in sections and helpers_of(step) in ("conda", "pip")


def secrets_of(step: RunStep) -> tuple[str, ...]:
    return step.secrets if isinstance(step, RunShell) else ()


def commands_of(step: RunStep, python: str) -> list[Command]:
    match step:
        case BootstrapDebian():
            return [f"sh {TOOLS}/bootstrap.sh"]
        case InstallDebs(only_unpacks=True):
            return [f"sh {TOOLS}/unpack-debs.sh"]
        case InstallDebs():
            return [f"sh {TOOLS}/install-debs.sh"]
        case InstallRpms():
            return [f"sh {TOOLS}/install-rpms.sh"]
        case InstallConda():
            into = ("--into", step.base_python) if step.base_python else ()
            return [("sh", f"{TOOLS}/install-conda.sh", *into, *step.packages)]
        case InstallWheels():
            builds = [_build_command(source, python) for source in step.sources]
            wheels = ("sh", f"{TOOLS}/install-wheels.sh", python, *step.requirements)
            return [wheels, *builds] if step.requirements else builds
        case BuildFromSource():
            return [_build_command(step.source, python)]
        case AddRunUser():
            return [shell_words(python, "-B", f"{TOOLS}/accounts.py", *_account_options(step))]
        case WriteLoginProfile():
            return [("sh", f"{TOOLS}/login-profile.sh", step.path, *step.variables)]
        case RunShell() if step.secrets:
            names = " ".join(step.secrets), " ".join(step.searched)
            return [("sh", f"{TOOLS}/with-secrets.sh", python, *names, "\n".join(step.commands))]
        case RunShell():
            return list(step.commands)
    raise TypeError(f"no command is known for {type(step).__name__}")


def _build_command(source: SourceArchive, python: str) -> Command:
    isolation = "isolated" if source.build.isolation else "shared"
    command: tuple[str, ...] = (
        "sh",
        f"{TOOLS}/install-source.sh",
        python,
        isolation,
        source.file,
        source.subdir or ".",
    )
    if source.build.env:
        command = ("env", *(f"{name}={value}" for name, value in source.build.env.items()), *command)
    return *command, *source.build_requires


def _account_options(step: AddRunUser) -> Iterator[str]:
    yield from ("--workdir", step.workdir)
    if step.account:
        for name in ("name", "uid", "group", "gid", "home"):
            if (value := getattr(step.account, name)) not in ("", None):
                yield from (f"--{name}", str(value))
    for folder in step.caches:
        yield from ("--cache", folder)


def exports_of(step: RunStep, plan: Plan) -> list[str]:
    """Assignments that let the framework import, and extensions compile, with no card. None stays in the image."""
    if not step.imports_framework or plan.twin:
        return []
    exports = [f"{name}={shell_words(value)}" for name, value in (plan.expect.probe.cpu_env | plan.build_env).items()]
    if stubs := ":".join(plan.expect.stub_folders):
        exports.append(f'LD_LIBRARY_PATH="${{LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}}{stubs}"')
    return exports


def inputs_digest(step: RunStep, sections: Sections) -> str:
    """It changes when anything that the step mounts does."""
    helpers = HELPER_SCRIPTS.get(helpers_of(step), HelperScripts(()))
    program = [entry.sha256 for entry in entries_of(sections, "tools") if entry.name == helpers.program]
    if mounts_native(step, sections):
        program += [entry.sha256 for entry in sections[NATIVE].entries]
    return digest_of([[(entry.file, entry.sha256) for entry in step.inputs], program, _scripts_digest(helpers)])[:16]


@cache
def _scripts_digest(helpers: HelperScripts) -> list[str]:
    return [file_sha256(script) for script in helpers.scripts]
