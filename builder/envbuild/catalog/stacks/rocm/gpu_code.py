"""Clang's offload bundles: the architectures that one holds, and which cards they serve."""

import re
import struct
import zlib
from collections.abc import Collection, Iterator
from typing import IO

import zstandard

SECTIONS = (b".hip_fatbin", b".kernel")
_BUNDLE, _COMPRESSED_BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB"
_HEAD = 1 << 18  # holds a bundle's list of entries, and a whole zstd block


def targets_in(stream: IO[bytes], start: int, size: int) -> set[str]:
    """Return the architectures in a section, such as gfx906."""
    stream.seek(start)
    head = stream.read(min(size, _HEAD))
    try:
        return set(_bundle_targets(_inflated(head))) if head.startswith((_BUNDLE, _COMPRESSED_BUNDLE)) else set()
    except (struct.error, zlib.error, zstandard.ZstdError):
        return set()


def _inflated(head: bytes) -> bytes:
    if not head.startswith(_COMPRESSED_BUNDLE):
        return head
    version, method = struct.unpack_from("<HH", head, 4)
    data = head[{1: 20, 2: 24}.get(version, 32) :]
    if method == 0:
        return zlib.decompressobj().decompress(data, 1 << 14)
    return zstandard.ZstdDecompressor().stream_reader(data).read(1 << 14)


def _bundle_targets(head: bytes) -> Iterator[str]:
    """Read only the first bundle: one build gives each source file the same targets."""
    place = len(_BUNDLE) + 8
    for _ in range(struct.unpack_from("<Q", head, len(_BUNDLE))[0]):
        (length,) = struct.unpack_from("<16xQ", head, place)
        name, place = head[place + 24 : place + 24 + length], place + 24 + length
        if match := re.search(rb"gfx[0-9a-f]+(?:(?:-\d+)?-generic)?", name):
            yield match[0].decode()


def targets_in_name(name: str) -> set[str]:
    return set(re.findall("gfx[0-9a-f]+", name))


def card_target(text: str) -> str:
    """Return the usual name of `gfx90a:xnack-`, or of the kernel's `90402`."""
    if re.fullmatch(r"\d{5,6}", text):
        return f"gfx{int(text) // 10000}{int(text) // 100 % 100:x}{int(text) % 100:x}"
    return match[1] if (match := re.fullmatch(r"(gfx[0-9a-f]{3,4})(:.*)?", text)) else ""


def is_comparable(code: Collection[str], card: str) -> bool:
    own = [target for target in code if target.startswith("gfx")]
    return card in own or (bool(own) and not any(target.endswith("generic") for target in own))


def serves(code: Collection[str], card: str) -> bool:
    return card in code
