"""NVIDIA's fat binaries: the architectures that one holds, and which cards they serve."""

import re
import struct
from collections.abc import Collection, Iterator
from typing import IO

SECTIONS = (b".nv_fatbin",)
_FATBIN_MAGIC = 0xBA55ED50


def targets_in(stream: IO[bytes], start: int, size: int) -> set[str]:
    """Return the architectures in a section, such as sm_80 and compute_90."""
    try:
        return set(_fatbin_targets(stream, start, start + size))
    except struct.error:
        return set()


def _fatbin_targets(stream: IO[bytes], place: int, end: int) -> Iterator[str]:
    while place + 16 <= end:
        stream.seek(place)
        magic, _, header, body = struct.unpack("<IHHQ", stream.read(16))
        if magic == 0:  # padding
            place += 4
            continue
        if magic != _FATBIN_MAGIC or header < 16:
            return
        entry, place = place + header, place + header + body
        while entry + 32 <= min(place, end):
            stream.seek(entry)
            kind, header, payload, number = struct.unpack("<H2xIQ12xI", stream.read(32))
            if kind in (1, 2):
                yield f"{'compute' if kind == 1 else 'sm'}_{number}"
            entry += max(header + payload, 32)


def targets_in_name(name: str) -> set[str]:
    return set(re.findall(r"sm_\d+", name))


def card_target(text: str) -> str:
    """Return the usual name of `8.6` or `sm86`."""
    match = re.fullmatch(r"(?:sm_?|compute_)?(\d{1,2})\.?(\d)[af]?", text)
    return f"sm_{match[1]}{match[2]}" if match else ""


def is_comparable(code: Collection[str], card: str) -> bool:
    return any(target.startswith(("sm_", "compute_")) for target in code)


def serves(code: Collection[str], card: str) -> bool:
    """Tell whether the card runs it: a cubin runs on later minor versions of its major, and PTX on any later card."""
    wanted = int(card.removeprefix("sm_"))
    held = [(kind, int(number)) for kind, _, number in (target.partition("_") for target in code) if number]
    return any(number <= wanted and (kind == "compute" or number // 10 == wanted // 10) for kind, number in held)
