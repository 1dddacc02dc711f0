"""Which cards a machine or a container has. A device file alone is no card: an MI300X has eight render nodes."""

import glob
import os
import re
import subprocess
import sys
from typing import Any, Dict, List, Mapping, NamedTuple, Sequence

from . import EXPECT_FILE, HOME, read_json, read_text

COUNT_SECONDS = 300
WSL_GPU = "/dev/dxg"
WSL_PROGRAMS = "/usr/lib/wsl/lib"


class DeviceFile(NamedTuple):
    path: str
    description: str = ""  # what the driver says of its card, such as the UUID


def find_device_files(search: Mapping[str, Any], root: str = "/") -> Dict[int, DeviceFile]:
    """Find device files by card number. `search` is a `CardSearch`, and `root` holds /dev, /proc and /sys."""
    root, pattern = root.rstrip("/"), search["device_file"]
    if not pattern or (search["control"] and not os.path.exists(root + search["control"])):
        return _under_wsl(search["wsl_listing"], root)
    listing = _matching(root, search["listing"]) if search["listing"] else []
    if listing:
        listed = []
        for description in map(read_text, listing):  # the driver refuses to describe a card that a container lacks
            match = re.search(search["listing_pattern"], description)
            if match and os.path.exists(root + pattern.format(n=match.group(1))):
                listed.append(DeviceFile(pattern.format(n=match.group(1)), description))
        return dict(enumerate(listed))
    found = {}
    for path in _matching(root, pattern.format(n="[0-9]*")):
        match = re.fullmatch(pattern.format(n=r"(\d+)"), path[len(root) :])
        if match:
            found[int(match.group(1)) - search["first"]] = DeviceFile(match.group(0))
    return found


def _under_wsl(command: Sequence[str], root: str) -> Dict[int, DeviceFile]:
    if not command or not os.path.exists(root + WSL_GPU):
        return {}
    env = dict(os.environ, PATH=root + WSL_PROGRAMS + os.pathsep + os.environ.get("PATH", ""))
    try:
        printed = subprocess.check_output(command, env=env, stderr=subprocess.DEVNULL, timeout=60)
    except (OSError, subprocess.SubprocessError):  # the card is another maker's
        return {}
    lines = re.findall(r"(?m)^GPU \d+.*", printed.decode("utf-8", "replace"))
    return {number: DeviceFile(WSL_GPU, line) for number, line in enumerate(lines)}


def _matching(root: str, pattern: str) -> List[str]:
    """List the paths, shorter first, so that node 10 follows node 9."""
    return sorted(glob.glob(glob.escape(root) + pattern), key=lambda path: (len(path), path))


def visible_cards(cards: Mapping[int, DeviceFile], search: Mapping[str, Any], env: Mapping[str, str]) -> List[int]:
    """Apply the visible-devices variables to the cards. Each variable counts within what the one before left."""
    numbers = sorted(cards)
    for spellings in search["visible_variables"]:
        value = next((env[name] for name in spellings if name in env), None)
        if value is not None:
            numbers = _selected(cards, numbers, value)
    return numbers


def _selected(cards: Mapping[int, DeviceFile], numbers: List[int], value: str) -> List[int]:
    chosen: List[int] = []
    for word in (word.strip() for word in value.split(",")):
        if word.isdecimal():
            named = numbers[int(word) : int(word) + 1]
        elif re.match(r"[A-Z]+-\w", word):
            named = [number for number in numbers if word in cards[number].description]
            if not named:
                return numbers  # a partition or a UUID that only the vendor's runtime can place
        else:
            named = []
        if not named or named[0] in chosen:
            break  # as runtimes do, at the first entry that is no card
        chosen.append(named[0])
    return chosen


def count_from_files(expect: Mapping[str, Any]) -> int:
    search = expect["card_search"]
    return len(visible_cards(find_device_files(search), search, os.environ))


def count_cards() -> int:
    """Count the cards that the framework sees, or else those that the driver's files show."""
    try:
        expect = read_json(EXPECT_FILE)
    except OSError:
        return 0
    count = count_from_files(expect)
    if not (count and expect["framework"]):
        return count
    try:
        printed = subprocess.check_output([sys.executable, HOME, "count"], timeout=COUNT_SECONDS)
    except subprocess.SubprocessError:
        return count
    seen = re.search(rb"(?m)^cards (\d+)$", printed)
    return int(seen.group(1)) if seen and int(seen.group(1)) else count
