"""This machine's cards and driver, for one stack."""

import os
import re
import subprocess
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import asdict

from envbuild.arch import host_root
from envbuild.catalog.stacks.model import Host, Release
from envbuild.errors import InputError
from envbuild.messages import msg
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
    """The `wanted` ones, or else those that the visible-devices variables leave."""
    root = host_root()

    def existing(*patterns: str) -> list[str]:
        return [f"/{path.relative_to(root)}" for pattern in patterns for path in sorted(root.glob(pattern[1:]))]

    search = asdict(host.card_search)
    cards = find_device_files(search, str(root))
    if absent := sorted(set(wanted) - set(cards)):
        found = ", ".join(map(str, sorted(cards))) or "none"
        raise InputError(
            "TODO",
            msg("this machine has no card {0} for this image's stack", absent[0]),
            msg("cards found: {0}", found),
        )
    numbers = wanted or tuple(visible_cards(cards, search, os.environ))
    if not numbers:
        return Cards()
    if cards[numbers[0]].path == WSL_GPU:
        choice = host.visible_variables[0][0], ",".join(map(str, numbers))
        return Cards(numbers=numbers, toolkit_device=host.toolkit_device, all_at_once=True, env=(choice,))
    devices = [*(cards[number].path for number in numbers), *existing(*host.control, *host.optional)]
    return Cards(
        numbers=numbers,
        driver=_driver_version(host, root),
        toolkit_device=host.toolkit_device,
        devices=tuple((str(root / path[1:]), path) for path in devices),
        mounts=tuple((str(root / path[1:]), path) for path in existing(*host.mounts)),
        groups=tuple(sorted({(root / path[1:]).stat().st_gid for path in devices} - {0})),
    )


def _driver_version(host: Host, root: Path) -> str:
    if not (driver := host.driver):
        return ""
    try:
        if driver.file:
            text = (root / driver.file[1:]).read_text(errors="replace")
        else:
            text = subprocess.run(driver.command, capture_output=True, text=True, timeout=20).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
    match = re.search(driver.pattern, text)
    return match[1] if match else ""


def judge_driver(found: str, release: Release | None) -> tuple[Literal["pass", "warn", "fail", "skip"], str]:
    """A check's status, and why."""
    if not found:
        return "skip", msg("the driver's version could not be read")
    if not release or not (release.driver or release.driver_minimum):
        return "skip", msg("driver {0}; no requirement is known for this release", found)
    if release.driver_minimum and _order(found) < _order(release.driver_minimum):
        return "fail", msg(
            "driver {0} is older than {1}, which {2} needs", found, release.driver_minimum, release.version
        )
    if release.driver and _order(found) < _order(release.driver):
        return "warn", msg(
            "driver {0} is older than {1}, which the vendor pairs with {2}", found, release.driver, release.version
        )
    return "pass", msg("driver {0} suits {1}", found, release.version)


def _order(version: str) -> list[int]:
    """A release candidate (25.0.RC1) comes before the numbered releases of its line (25.0.0)."""
    numbers = re.findall(r"(rc)?(\d+)", version.lower())
    return [int(number) - 1000 if rc else int(number) for rc, number in numbers]
