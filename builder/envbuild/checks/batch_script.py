"""A script for a cluster's queue that runs an image's own envbuild-smoke on a node with cards."""

import math
import re

from envbuild.catalog.contribution import PAYLOAD_HOME
from envbuild.catalog.stacks.model import Stack
from envbuild.catalog.targets import target_names
from envbuild.catalog.targets.job import load_job_layout
from envbuild.checks.context import SmokeOptions
from envbuild.checks.kubernetes import script_arguments
from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.templates import render_template
from envbuild.text import listing

SPARE_MINUTES = 5


def smoke_script(plan: Plan, stack: Stack, image: str, arguments: str, resource: str, options: SmokeOptions) -> str:
    """`image` is empty if it has not been published. `arguments` name the recipe in a command."""
    if not (template := load_job_layout(plan.expect.target).batch_script):
        fitting = listing(name for name in target_names() if load_job_layout(name).batch_script)
        raise InputError(
            "TODO", msg("{0} is not made for a cluster's queue", plan.name), msg("set `target: {0}`", fitting)
        )
    if not re.fullmatch(r"[\w:.-]*", resource, re.A):
        raise InputError(
            "TODO",
            msg("--resource cannot be `{0}`", resource),
            msg("give it as --gres takes it, with no count: gpu:a100"),
        )
    command = [
        f"{PAYLOAD_HOME}/bin/envbuild-smoke",
        f"--timeout={options.timeout:g}",
        f"--processes={options.processes}",
    ]
    name = f"smoke-{plan.repository}"
    make = f"apptainer build {name}.sif docker://{image}" if image else f"envbuild publish {arguments} --to {name}.sif"
    return render_template(
        f"catalog/targets/{template}",
        name=name,
        minutes=math.ceil(options.timeout / 60) + SPARE_MINUTES,
        resource=resource or (stack.host.batch_resource if stack.host.cards else ""),
        cards=len(options.devices) or 1,
        make=make,
        host=stack.host,
        command=[*command, *script_arguments(plan.smoke)],
    )
