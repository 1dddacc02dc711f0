"""A script for a cluster's queue that runs an image's own envbuild-smoke on a node with cards."""

import math
import re

from envbuild.catalog.stacks.model import Stack
from envbuild.catalog.targets import target_names
from envbuild.catalog.targets.job import load_job_layout
from envbuild.checks.context import SmokeOptions
from envbuild.checks.kubernetes import smoke_command
from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.templates import render_template
from envbuild.text import listing

SPARE_MINUTES = 5


def smoke_script(plan: Plan, stack: Stack, image: str, arguments: str, resource: str, options: SmokeOptions) -> str:
    """Write the script. `image` is empty if it is not published, and `arguments` name the recipe in a command."""
    if not (template := load_job_layout(plan.expect.target).batch_script):
        fitting = listing(name for name in target_names() if load_job_layout(name).batch_script)
        fix = msg("set `target: {0}`", fitting)
        raise InputError("wrong-target", msg("{0} is not made for a cluster's queue", plan.name), fix)
    if not re.fullmatch(r"[\w:.-]*", resource, re.A):
        fix = msg("give it as --gres takes it, with no count: gpu:a100")
        raise InputError("bad-option", msg("--resource cannot be `{0}`", resource), fix, subject="--resource")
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
        command=smoke_command(plan.smoke, options),
    )
