"""A Kubernetes Job that runs an image's own envbuild-smoke on a node with cards."""

import math
import re
from pathlib import Path
from typing import Any

from envbuild.catalog.contribution import PAYLOAD_HOME
from envbuild.catalog.stacks.model import Stack
from envbuild.checks.context import SmokeOptions, import_options
from envbuild.engines.model import SHARED_MEMORY_GIB
from envbuild.errors import InputError, shown
from envbuild.messages import msg
from envbuild.payload import own_script
from envbuild.plan.model import Plan
from envbuild.progress import say
from envbuild.recipe.model import SmokeSpec

MAX_NAME = 63
MAX_ARGUMENT, MAX_SCRIPT = 100_000, 200_000  # Linux limits one argument, and `kubectl apply` the whole Job


def smoke_job(plan: Plan, inputs: str, image: str, resource: str, options: SmokeOptions) -> dict[str, Any]:
    """Describe the Job. The cluster picks the cards, so only the number of `options.devices` counts."""
    name, arch = plan.repository, plan.arch
    ending = f"-{inputs}-{arch}"
    job_name = re.sub(r"[^a-z0-9]+", "-", f"smoke-{name}")[: MAX_NAME - len(ending)].rstrip("-") + ending
    program, *arguments = smoke_command(plan.smoke, options)
    container: dict[str, Any] = {
        "name": "smoke",
        "image": image,
        "command": [program],
        "args": arguments,
        "securityContext": {"allowPrivilegeEscalation": False},
        "volumeMounts": [{"name": "shared-memory", "mountPath": "/dev/shm"}],
    }
    shared_memory = {"medium": "Memory", "sizeLimit": f"{SHARED_MEMORY_GIB}Gi"}
    pod: dict[str, Any] = {
        "restartPolicy": "Never",
        "automountServiceAccountToken": False,
        "nodeSelector": {"kubernetes.io/arch": arch},
        # On the pod, time in the queue does not count; the margin is for pulling the image.
        "activeDeadlineSeconds": math.ceil(options.timeout) + 3600,
        "containers": [container],
        "volumes": [{"name": "shared-memory", "emptyDir": shared_memory}],
    }
    if resource:
        container["resources"] = {"limits": {resource: len(options.devices) or 1}}
        pod["tolerations"] = [{"key": resource, "operator": "Exists", "effect": "NoSchedule"}]
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": job_name, "labels": {"app.kubernetes.io/managed-by": "envbuild"}},
        "spec": {"backoffLimit": 0, "template": {"spec": pod}},
    }


def smoke_command(own: SmokeSpec, options: SmokeOptions) -> list[str]:
    """Return the command that a cluster runs, with the recipe's script packed into its arguments."""
    command = [
        f"{PAYLOAD_HOME}/bin/envbuild-smoke",
        f"--timeout={options.timeout:g}",
        f"--processes={options.processes}",
    ]
    command += import_options(own)
    if own.script and (own.code or own.data):
        say(msg("`smoke.code` and `smoke.data` do not travel in a Job, so it leaves the recipe's script out"))
        return command
    packed = own_script.pack(own.script, own.args) if own.script else ""
    if len(packed) > MAX_SCRIPT:
        raise InputError(
            "too-large",
            msg("{0} and the .py files beside it are too large for a Job", shown(Path(own.script))),
            msg("move it to a folder of its own, and put what it imports in the image with `files:`"),
        )
    pieces = (packed[start : start + MAX_ARGUMENT] for start in range(0, len(packed), MAX_ARGUMENT))
    return [*command, *(f"--packed-script={piece}" for piece in pieces)]


def usual_resource(stack: Stack, chip: str) -> str:
    if own := stack.chip(chip).kubernetes_resource:
        return own
    if others := ", ".join(stack.host.other_kubernetes_resources):
        say(msg("The Job asks for {0}; some clusters need --resource {1}", stack.host.kubernetes_resource, others))
    return stack.host.kubernetes_resource
