"""What would stop a build, found before any large download."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from envbuild.arch import host_can_run
from envbuild.catalog.contribution import FileInput, ShellStep
from envbuild.errors import InputError, Unavailable, nested, shown
from envbuild.fetch.fetcher import Fetcher, as_locked, zip_of
from envbuild.messages import Line, joined, msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry, entries_of, file_section, is_zipped
from envbuild.progress import warn
from envbuild.project.readiness import lacks_consent
from envbuild.project.unit import BuildUnit
from envbuild.render.tools.find_secrets import SHORTEST, is_too_short


def preflight(unit: BuildUnit, accepted_licences: Collection[str]) -> None:
    """Raise one error that names every obstacle, with the code of the first."""
    plan = unit.plan
    _notice_crlf(unit)
    _check_secrets(plan)
    if obstacles := list(_obstacles(unit, accepted_licences)):
        lines = [nested(obstacle.message) for obstacle in obstacles]
        if not plan.twin:
            fix = msg("`envbuild build {0} --cpu-twin` works now: the same image without the vendor's parts", plan.name)
            lines.append(fix)
        what = msg("{0} ({1}) cannot be built yet", plan.image_name, plan.arch)
        raise Unavailable(obstacles[0].code, what, *lines, subject=obstacles[0].subject)


def _obstacles(unit: BuildUnit, accepted_licences: Collection[str]) -> Iterator[Unavailable]:
    plan, fetcher = unit.plan, unit.workspace.fetcher(unit.plan)
    if unaccepted := lacks_consent(unit, accepted_licences):
        what = msg("the licence is not accepted: {0}", plan.licence)
        fix = msg("once you have read it, add --accept-license {0}", plan.expect.stack)
        yield Unavailable("licence-not-accepted", what, fix, subject=plan.expect.stack)
    for file in (file for file in plan.files if file.where_to_get):
        pin = next(iter(entries_of(unit.sections, file_section(file.name))), None)
        if _is_here(fetcher, file, pin):
            continue
        # Without consent, the vendor is not contacted at all.
        if reason := msg("{0} is not here yet", file.name) if unaccepted else _why_not_downloadable(fetcher, file, pin):
            yield Unavailable("file-missing", reason, fetcher.how_to_supply(file))
    engine = unit.workspace.engine_at_hand()
    if not (engine.can_run(plan.arch) if engine else host_can_run(plan.arch)):
        fix = msg("install qemu-user-static (registered with binfmt_misc), or build on an {0} machine", plan.arch)
        yield Unavailable("no-emulation", msg("this machine cannot run {0} programs", plan.arch), fix)
    for name in plan.secrets:
        if not os.environ.get(name):
            yield Unavailable("host-variable-unset", msg("the secret {0} is not set", name), msg("export it"))


def _check_secrets(plan: Plan) -> None:
    """Refuse a value that the search of each layer could not find."""
    for name in plan.secrets:
        if name not in plan.recipe.not_secret and os.environ.get(name) and is_too_short(os.environ[name]):
            what = msg("the secret {0} is too short to be kept out of the image", name)
            fix = msg(
                "use {0} characters or more; if it is no secret (a user name), add `not_secret: [{1}]`", SHORTEST, name
            )
            raise InputError("secret-too-short", what, fix)


def _is_here(fetcher: Fetcher, file: FileInput, pin: Entry | None) -> bool:
    if pin and (fetcher.local_copy(as_locked(file, pin)) or fetcher.store.path(pin.sha256).exists()):
        return True
    return bool(fetcher.local_copy(file) or (not pin and file.zip and fetcher.local_copy(zip_of(file))))


def _why_not_downloadable(fetcher: Fetcher, file: FileInput, pin: Entry | None) -> Line:
    name = file.name
    try:
        if file.zip and (not pin or is_zipped(pin)) and not fetcher.has_only_unzipped(file):
            file = zip_of(file)
        if not (url := fetcher.file_url(file)):
            return msg("{0} is missing, and has no public address", name)
        fetcher.http.size(url, file.headers)
    except Unavailable as error:
        return msg("{0} is missing, and cannot be downloaded: {1}", name, error.what)
    return ""


def _crlf_scripts(unit: BuildUnit) -> Iterator[tuple[Path, bytes]]:
    for root in (Path(copy.path) for copy in unit.plan.copies if copy.path):
        for file in (file for file in unit.snapshots[str(root)].files if file.crlf_start):
            yield root / file.path if root.is_dir() else root, file.crlf_start


def _notice_crlf(unit: BuildUnit) -> None:
    plan = unit.plan
    commands = [command for step in plan.user_steps if isinstance(step, ShellStep) for command in step.commands]
    words = set(re.split(r"[\s/;&|'\"]+", " ".join([*commands, *(plan.entrypoint or ()), *(plan.command or ())])))
    for path, first in _crlf_scripts(unit):
        what = msg("{0}:1: this script has CRLF line ends, so Linux cannot start it", shown(path))
        fix = msg("save it with LF line ends (`dos2unix`, or `* text eol=lf` in .gitattributes)")
        if path.name in words and b"python" not in first:
            raise InputError("crlf-script", what, fix)
        warn(joined([what, fix]))
