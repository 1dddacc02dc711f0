"""What this machine can do."""

import shutil
from collections.abc import Iterator

from envbuild.arch import MACHINES, host_arch, host_can_run
from envbuild.catalog.stacks import load_stack, stack_names
from envbuild.catalog.stacks.host import find_cards, judge_driver
from envbuild.checks.report import Check
from envbuild.engines.detect import ENGINE_NAMES, probe
from envbuild.engines.embedded import check_rootless
from envbuild.engines.model import Builder
from envbuild.errors import Unavailable
from envbuild.messages import msg
from envbuild.progress import size_text
from envbuild.project.workspace import Workspace
from envbuild.secrets import redact

COMFORTABLE_BYTES = 20 * 10**9
_PROBES = {"pypi": "pip/", "conda-forge": "noarch/repodata.json", "debian": "dists/bookworm/InRelease"}


def machine_checks(workspace: Workspace) -> list[Check]:
    return [*_engines(workspace), *_emulation(), _disk(workspace), *_sources(workspace), *_cards(workspace)]


def _engines(workspace: Workspace) -> Iterator[Check]:
    for name in ENGINE_NAMES:
        try:
            yield Check(id=name, status="pass", detail=f"{name} {probe(name).version}")
        except Unavailable as fault:
            yield Check(id=name, status="warn" if shutil.which(name) else "skip", detail=fault.what, fix=fault.fix)
    try:
        if engine := workspace.engine_at_hand():
            promise = (
                msg("the same image ID")
                if engine.rewrites_timestamps(Builder())
                else msg("the same files, but not the same image ID")
            )
            kind = msg("the embedded ") if engine.embedded else ""
            yield Check(
                id="engine",
                status="pass",
                detail=msg("{0}{1} {2}; two builds give {3}", kind, engine.name, engine.version, promise),
            )
        else:
            check_rootless()
            yield Check(
                id="engine", status="pass", detail=msg("none yet; the first build fetches Podman from conda-forge")
            )
    except Unavailable as fault:
        yield Check(id="engine", status="fail", detail=fault.what, fix=fault.fix)


def _emulation() -> Iterator[Check]:
    for arch in MACHINES.keys() - {host_arch()}:
        if host_can_run(arch):
            yield Check(id=arch, status="pass", detail=msg("{0} programs run under emulation", arch))
        else:
            yield Check(
                id=arch,
                status="warn",
                detail=msg("{0} images cannot be built here", arch),
                fix=msg("install qemu-user-static"),
            )


def _disk(workspace: Workspace) -> Check:
    free = shutil.disk_usage(workspace.store.folder("blobs")).free
    detail = msg("{0} free for the store, {1}", size_text(free), workspace.store.root)
    if free < COMFORTABLE_BYTES:
        return Check(
            id="disk",
            status="warn",
            detail=detail,
            fix=msg("a vendor image takes 10 to 20 GB; ENVBUILD_CACHE moves the store"),
        )
    return Check(id="disk", status="pass", detail=detail)


def _sources(workspace: Workspace) -> Iterator[Check]:
    fetcher = workspace.fetcher()
    for name, path in _PROBES.items():
        try:
            address = fetcher.address(name)
            if not address.startswith("file:"):
                fetcher.http.size(f"{address}/{path}")
            yield Check(id=name, status="pass", detail=redact(address))
        except Unavailable as fault:
            yield Check(id=name, status="skip" if workspace.offline else "warn", detail=fault.what, fix=fault.fix)


def _cards(workspace: Workspace) -> Iterator[Check]:
    stacks = {name: load_stack(name, workspace.project) for name in stack_names()}
    found = {name: cards for name, stack in stacks.items() if (cards := find_cards(stack.host)).numbers}
    if not found:
        yield Check(id="cards", status="skip", detail=msg("no accelerator; `smoke` can reach level cpu here"))
    for name, cards in found.items():
        verdicts = {release.version: judge_driver(cards.driver, release)[0] for release in stacks[name].releases}
        too_new = [version for version, status in verdicts.items() if status in ("warn", "fail")]
        detail = msg("cards {0}; driver {1}", ", ".join(map(str, cards.numbers)), cards.driver or "of unknown version")
        if too_new:
            detail += msg(", older than {0} {1} should have", name, ", ".join(too_new))
        yield Check(id=name, status="warn" if too_new else "pass", detail=detail)
