"""What a target adds to a Plan, and what it cannot take."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import msgspec
from msgspec.structs import replace

from envbuild.catalog.compat import Match
from envbuild.catalog.contribution import PAYLOAD_HOME, Contribution, ShellStep
from envbuild.catalog.expectation import Service
from envbuild.catalog.signature import load_signature
from envbuild.catalog.targets import load_target, target_names
from envbuild.catalog.targets.job import load_job_layout
from envbuild.catalog.targets.kernel import kernel_file, kernel_text
from envbuild.catalog.targets.model import Target
from envbuild.errors import suggestion
from envbuild.messages import msg
from envbuild.plan.inputs import Inputs
from envbuild.plan.search_path import search_path_step
from envbuild.quoting import shell_words
from envbuild.recipe.model import Recipe, ServiceSpec

JOB_HOOK = "job"  # its folder below PAYLOAD_HOME
MAX_REQUEST_BYTES = 50_000  # it reaches the container as an argument


def checked_target(recipe: Recipe, inputs: Inputs) -> Target:
    typed = recipe.target
    if typed.lower() not in target_names():
        inputs.add_problem(typed, "unknown-name", msg("unknown target `{0}`", typed), suggestion(typed, target_names()))
        return load_target("generic")
    target = load_target(typed.lower())
    if target.needs_base_image and not recipe.base.image:
        what = msg("{0} needs a base image: {1}", typed, target.needs_base_image)
        inputs.add_problem(typed, "needs-base-image", what, msg("set `base: {image: REF}`"))
    for entry in recipe.files:
        if hidden := next((top for top in target.mounted_over if PurePosixPath(entry.to).is_relative_to(top)), ""):
            what = msg("{0} mounts over {1}, which hides this", target.title, hidden)
            inputs.add_problem(entry.to, "target-conflict", what, msg("put it under /opt"))
    _check_service(recipe, service_of(recipe, target), inputs)
    user, fixed = recipe.user, target.account
    if target.shared_home and user:
        what = msg("{0} runs a job as whoever submits it", target.title)
        inputs.add_problem(user, "target-conflict", what, msg("remove `user:`"))
    if fixed and user not in ("", fixed.name, str(fixed.uid), fixed.spec):
        what = msg("{0} runs jobs as {1} ({2}), not {3}", target.title, fixed.name, fixed.spec, user)
        inputs.add_problem(user, "target-conflict", what, msg("remove `user:`"))
    return target


def _check_service(recipe: Recipe, service: Service | None, inputs: Inputs) -> None:
    own, request = recipe.service or ServiceSpec(), recipe.smoke.request
    if service and not (recipe.cmd or recipe.entrypoint or recipe.base.image):
        at = recipe.healthcheck.test if recipe.healthcheck else own.port or own.health_path or recipe.target
        fix = msg("set `cmd:`, as in `cmd: python /opt/app/serve.py`")
        inputs.add_problem(at, "missing-key", msg("nothing starts the image's server"), fix)
    if (request or recipe.service) and not (service and service.port):
        at, fix = request.path if request else own.health_path, msg("set it, as in `service: {port: 8000}`")
        inputs.add_problem(at, "missing-key", msg("the port of the image's server is not known"), fix)
    if request and len(msgspec.json.encode(request, enc_hook=str)) > MAX_REQUEST_BYTES:
        what = msg("`smoke.request` is larger than {0} bytes", f"{MAX_REQUEST_BYTES:,}")
        fix = msg("send a smaller one here, and large ones from `smoke.tests`")
        inputs.add_problem(request.path, "too-large", what, fix)


def service_of(recipe: Recipe, target: Target) -> Service | None:
    if not (target.service or recipe.healthcheck or recipe.service):
        return None
    usual, own = target.service or Service(), recipe.service or ServiceSpec()
    exposed = tuple(int(port.partition("/")[0]) for port in recipe.expose if not port.endswith("udp"))
    return replace(
        usual,
        port=int(own.port or usual.port or next(iter(exposed), 0)),
        health_path=own.health_path or ("" if recipe.healthcheck else usual.health_path),
        needs_health_path=bool(own.health_path),
        health_command=recipe.healthcheck.test if recipe.healthcheck else "",
        health_seconds=_seconds(recipe.healthcheck.timeout if recipe.healthcheck else "") or usual.health_seconds,
        exposed=exposed,
    )


def _seconds(duration: str) -> float:
    units = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
    return sum(int(number) * units[unit] for number, unit in re.findall(r"(\d+)(ms|s|m|h)", duration))


def ports_of(recipe: Recipe, target: Target) -> tuple[str, ...]:
    """List the ports to expose. The server's own takes the place of the target's."""
    own = [recipe.service.port] if recipe.service and recipe.service.port else map(str, target.ports)
    return tuple(dict.fromkeys([*own, *recipe.expose]))


def without_fixed_caches(stack: Contribution, match: Match) -> Contribution:
    """Drop the stack's cache folders, to which nothing can be written on a read-only root."""
    caches = load_signature(match.stack_name).cache_variables
    return replace(stack, env=tuple(variable for variable in stack.env if variable.name not in caches), writable=())


def target_steps(name: str, match: Match, python: str) -> Iterator[ShellStep]:
    """Yield the target's own steps, which come after all others."""
    target = load_target(name)
    if target.kernel_folder and target.account:
        file, home = kernel_file(target), target.account.home
        first_folder = posixpath.join(home, PurePosixPath(file).relative_to(home).parts[0])
        commands = (
            shell_words("mkdir", "-p", posixpath.dirname(file)),
            shell_words("printf", r"%s\n", kernel_text(python, match.framework_name)) + f" > {shell_words(file)}",
            shell_words("chown", "-R", target.account.spec, first_folder),
        )
        yield ShellStep(name="kernel", title=msg("Register this Python as a notebook kernel"), commands=commands)
    if target.shared_home:
        caches, job_ids = load_signature(match.stack_name).cache_variables, load_job_layout(name).launch.job_id
        lines = [f"{PAYLOAD_HOME}/{JOB_HOOK}", f"import envbuild_job; envbuild_job.prepare({caches}, {job_ids})"]
        yield search_path_step("job", msg("Give each job caches of its own"), python, lines)
