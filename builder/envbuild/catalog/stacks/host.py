"""This machine's cards and driver, for one stack."""

import os
import re
import subprocess
from typing import Literal, NamedTuple

from msgspec.structs import asdict

from envbuild.arch import host_root
from envbuild.catalog.stacks.model import Host, HostQuery, Release
from envbuild.errors import InputError
from envbuild.messages import Message, msg
from envbuild.payload.cards import WSL_GPU, find_device_files, visible_cards


class Cards(NamedTuple):
    numbers: tuple[int, ...] = ()
    driver: str = ""
    toolkit_device: str = ""  # a CDI name: the container toolkit passes them, so the fields below do not count
    devices: tuple[tuple[str, str], ...] = ()  # the path here, and in the container
    mounts: tuple[tuple[str, str], ...] = ()
    groups: tuple[int, ...] = ()  # by number: a group's name means another id inside the image
    all_at_once: bool = False  # WSL cannot pass single cards, so a variable in `env` chooses
    env: tuple[tuple[str, str], ...] = ()


def find_cards(host: Host, wanted: tuple[int, ...] = ()) -> Cards:
    """Find the `wanted` cards, or else those that the visible-devices variables leave."""
    root = host_root()

    def existing(*patterns: str) -> list[str]:
        return [f"/{path.relative_to(root)}" for pattern in patterns for path in sorted(root.glob(pattern[1:]))]

    search = asdict(host.card_search)
    cards = find_device_files(search, str(root))
    if absent := sorted(set(wanted) - set(cards)):
        fix = msg("cards found: {0}", ", ".join(map(str, sorted(cards))) or msg("none"))
        raise InputError("no-card", msg("this machine has no card {0} for this image's stack", absent[0]), fix)
    numbers = wanted or tuple(visible_cards(cards, search, os.environ))
    if not numbers:
        return Cards()
    if cards[numbers[0]].path == WSL_GPU:
        choice = host.visible_variables[0][0], ",".join(map(str, numbers))
        return Cards(numbers=numbers, toolkit_device=host.toolkit_device, all_at_once=True, env=(choice,))
    devices = [*(cards[number].path for number in numbers), *existing(*host.control, *host.optional)]
    return Cards(
        numbers=numbers,
        driver=next(iter(read_from_host(host.driver)), "") if host.driver else "",
        toolkit_device=host.toolkit_device,
        devices=tuple((str(root / path[1:]), path) for path in devices),
        mounts=tuple((str(root / path[1:]), path) for path in existing(*host.mounts)),
        groups=tuple(sorted({(root / path[1:]).stat().st_gid for path in devices} - {0})),
    )


def read_from_host(query: HostQuery) -> list[str]:
    """Return all that the query's pattern captures, or nothing if this machine cannot answer."""
    try:
        if query.file:
            text = "\n".join(path.read_text(errors="replace") for path in host_root().glob(query.file[1:]))
        else:
            text = subprocess.run(query.command, capture_output=True, text=True, timeout=20).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    return re.findall(query.pattern, text)


def judge_driver(found: str, release: Release | None) -> tuple[Literal["pass", "warn", "fail", "skip"], Message]:
    """Compare the driver's version with the release's. Return a check's status, and why."""
    if not found:
        return "skip", msg("the driver's version could not be read")
    if not release or not (release.driver or release.driver_minimum):
        return "skip", msg("driver {0}; no requirement is known for this release", found)
    version, least, paired = release.version, release.driver_minimum, release.driver
    if _order(found) < _order(least):
        return "fail", msg("driver {0} is older than {1}, which {2} needs", found, least, version)
    if _order(found) < _order(paired):
        return "warn", msg("driver {0} is older than {1}, which the vendor pairs with {2}", found, paired, version)
    return "pass", msg("driver {0} suits {1}", found, version)


def _order(version: str) -> list[int]:
    """Make a sort key, in which a release candidate (25.0.RC1) precedes the releases of its line (25.0.0)."""
    numbers = re.findall(r"(rc)?(\d+)", version.lower())
    return [int(number) - 1000 if rc else int(number) for rc, number in numbers]
