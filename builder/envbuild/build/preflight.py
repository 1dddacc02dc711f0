"""What would stop a build, found before any large download."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from envbuild.arch import host_can_run
from envbuild.catalog.contribution import FileInput, ShellStep
from envbuild.errors import InputError, Unavailable, shown
from envbuild.fetch.fetcher import Fetcher, as_locked, zip_of
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry, entries_of, file_section, is_zipped
from envbuild.progress import warn
from envbuild.project.readiness import lacks_consent
from envbuild.project.unit import BuildUnit
from envbuild.render.tools.find_secrets import SHORTEST, is_too_short


def preflight(unit: BuildUnit, accepted_licences: Collection[str]) -> None:
    plan, workspace = unit.plan, unit.workspace
    _notice_crlf(unit)
    _check_secrets(plan)
    obstacles = []
    if unaccepted := lacks_consent(unit, accepted_licences):
        obstacles.append(
            msg(
                "the licence is not accepted: {0}\n  once you have read it, add --accept-license {1}",
                plan.licence,
                plan.expect.stack,
            )
        )
    fetcher = workspace.fetcher(plan)
    for file in (file for file in plan.files if file.where_to_get and not _at_hand(unit, fetcher, file)):
        # Without consent, the vendor is not contacted at all.
        if reason := msg("it is not here yet") if unaccepted else _why_not_downloadable(unit, fetcher, file):
            obstacles.append(f"{file.name}: {reason}\n  " + fetcher.how_to_supply(file).replace("\n", "\n  "))
    engine = workspace.engine_at_hand()
    if not (engine.can_run(plan.arch) if engine else host_can_run(plan.arch)):
        obstacles.append(
            msg(
                "this machine cannot run {0} programs\n  install qemu-user-static (registered with binfmt_misc), or "
                "build on an {0} machine",
                plan.arch,
            )
        )
    obstacles += [
        msg("the secret {0} is not set\n  export it", name) for name in plan.secrets if not os.environ.get(name)
    ]
    if obstacles:
        if not plan.twin:
            obstacles.append(
                msg("`envbuild build {0} --cpu-twin` works now: the same image without the vendor's parts", plan.name)
            )
        raise Unavailable(
            "TODO", msg("{0} ({1}) cannot be built yet", plan.image_name, plan.arch), "\n".join(obstacles)
        )


def _check_secrets(plan: Plan) -> None:
    """Refuse a value that the search of each layer could not find."""
    for name in plan.secrets:
        if name not in plan.recipe.not_secret and os.environ.get(name) and is_too_short(os.environ[name]):
            raise InputError(
                "TODO",
                msg("the secret {0} is too short to be kept out of the image", name),
                msg(
                    "use {0} characters or more; if it is no secret (a user name), add `not_secret: [{1}]`",
                    SHORTEST,
                    name,
                ),
            )


def _locked(unit: BuildUnit, file: FileInput) -> Entry | None:
    return next(iter(entries_of(unit.sections, file_section(file.name))), None)


def _at_hand(unit: BuildUnit, fetcher: Fetcher, file: FileInput) -> bool:
    locked = _locked(unit, file)
    local = fetcher.local_copy(as_locked(file, locked))
    if locked and (local or fetcher.store.path(locked.sha256).exists()):
        return True
    return bool(fetcher.local_copy(file) or (not locked and file.zip and fetcher.local_copy(zip_of(file))))


def _why_not_downloadable(unit: BuildUnit, fetcher: Fetcher, file: FileInput) -> str:
    locked = _locked(unit, file)
    try:
        if file.zip and (not locked or is_zipped(locked)) and not fetcher.has_only_unzipped(file):
            file = zip_of(file)
        if not (url := fetcher.file_url(file)):
            return msg("it is missing, and has no public address")
        fetcher.http.size(url, file.headers)
    except Unavailable as error:
        return msg("it is missing, and {0}", error.what)
    return ""


def _crlf_scripts(unit: BuildUnit) -> Iterator[tuple[Path, bytes]]:
    for root in (Path(copy.path) for copy in unit.plan.copies if copy.path):
        for file in (file for file in unit.snapshots[str(root)].files if file.crlf_start):
            yield root / file.path if root.is_dir() else root, file.crlf_start


def _notice_crlf(unit: BuildUnit) -> None:
    plan = unit.plan
    commands = [command for step in unit.plan.user_steps if isinstance(step, ShellStep) for command in step.commands]
    words = set(re.split(r"[\s/;&|'\"]+", " ".join([*commands, *(plan.entrypoint or ()), *(plan.command or ())])))
    for path, first in _crlf_scripts(unit):
        what = msg("{0}:1: this script has CRLF line ends, so Linux cannot start it", shown(path))
        fix = msg("save it with LF line ends (`dos2unix`, or `* text eol=lf` in .gitattributes)")
        if path.name in words and b"python" not in first:
            raise InputError("TODO", what, fix)
        warn(f"{what}; {fix}")
