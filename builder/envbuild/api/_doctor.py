from envbuild.checks.machine import machine_checks
from envbuild.checks.report import Check
from envbuild.project.workspace import Workspace


def doctor(workspace: Workspace) -> list[Check]:
    """Check what this machine can do: engine, emulation, disk, mirrors and cards. It changes nothing."""
    return machine_checks(workspace)
