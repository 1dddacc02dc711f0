"""A log of any size and encoding as blocks of bytes in which ASCII text is itself."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from envbuild.messages import msg
from envbuild.progress import warn
from envbuild.text import encoding_of

BLOCK = 1 << 20
_COLOURS = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")
_NO_BREAK = re.compile(rb"(?<![\x80-\xff])(?:\xc2\xa0)+")  # after such a byte, it may be half of a GBK character
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufeff]")


def blocks_of(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield blocks that end at a line's end, unless the line is longer than a block."""
    rest, has_line_feeds = b"", False
    for chunk in _without_utf16(_chunks(stream)):
        # Among line feeds, a carriage return is a progress bar's.
        has_line_feeds = has_line_feeds or b"\n" in chunk
        if not has_line_feeds:
            chunk = chunk.replace(b"\r", b"\n")
        chunk = rest + chunk
        end = chunk.rfind(b"\n") + 1
        if not end and len(chunk) > BLOCK:
            end = chunk.rfind(b"\r") + 1 or len(chunk) - 4096
        rest = chunk[end:]
        yield _with_plain_spaces(chunk[:end])
    yield _with_plain_spaces(rest) + b"\n" if rest else b""


def _with_plain_spaces(block: bytes) -> bytes:
    """Replace no-break spaces, which a log has if it was copied from a web page."""
    return _NO_BREAK.sub(lambda run: b" " * (len(run[0]) // 2), block) if b"\xc2\xa0" in block else block


def lines_with(marker: str, path: Path) -> Iterator[str]:
    with path.open("rb") as stream:
        for block in blocks_of(stream):
            yield from (decoded(line) for line in block.splitlines() if marker.encode() in line)


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    source = gzip.GzipFile(fileobj=buffered) if buffered.peek(2).startswith(b"\x1f\x8b") else None
    try:
        # `read1` gives what could be unpacked before a cut; `read` would drop it.
        while chunk := source.read1(BLOCK) if source else buffered.read(BLOCK):
            yield chunk
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        warn(msg("the log was read only in part: {0}", error))


def _without_utf16(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Convert UTF-16 to UTF-8. UTF-8 and GBK stay as they are, since one log may hold both."""
    decoder = None
    for number, chunk in enumerate(chunks):
        if number == 0 and (encoding := encoding_of(chunk[:4096])).lower().startswith("utf-16"):
            decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
        yield decoder.decode(chunk).encode() if decoder else chunk


def without_colours(block: bytes) -> bytes:
    return _COLOURS.sub(b"", block) if b"\x1b" in block else block


def decoded(line: bytes) -> str:
    return line.decode(encoding_of(line), errors="replace")


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text).strip()
