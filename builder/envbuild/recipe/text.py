"""Text as people save it, and strings that remember where they were typed."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from envbuild.errors import Position, Problem, RecipeError
from envbuild.messages import msg
from envbuild.text import encoding_of

MAX_FILE_BYTES = 1_000_000
MAX_REQUIREMENTS_BYTES = 10_000_000  # files with hashes are long


class Text(str):
    where: Position

    def __new__(cls, value: str, where: Position) -> "Text":
        text = super().__new__(cls, value)
        text.where = where
        return text


def position_of(value: object, default: Position) -> Position:
    where: Position = getattr(value, "where", default)
    return where


def local_path(value: str) -> Path:
    """A path from a recipe, taken from the folder of the file that holds it."""
    folder = value.where.file.parent if isinstance(value, Text) else Path.cwd()
    return folder / os.path.expanduser(value.replace("\\", "/").replace("\0", "?"))


def real_path(path: Path) -> Path:
    """`Path.resolve` raises on a loop of links; this leaves a path that does not exist."""
    return Path(os.path.realpath(path))


def address_fault(url: str) -> str:
    """Why no client could use it. Empty if one may."""
    if re.search(r"\s", url) and not url.startswith(("file:", "git+file:")):
        return msg("it holds a space")
    try:
        parts = urlsplit(re.sub(r"\$\{\w+\}", "0", url))
        _ = parts.port
    except ValueError:  # its message may quote a password
        return msg("its host or port is malformed")
    return msg("it has no host") if parts.scheme in ("http", "https") and not parts.hostname else ""


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """Read UTF-8, UTF-16 or GBK, with or without a byte-order mark, with any line ends."""
    try:
        with path.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise RecipeError(
            [Problem(Position(path), "TODO", msg("cannot be read: {0}", error.strerror), msg("check the path"))]
        ) from None
    if len(data) > limit:
        raise RecipeError(
            [
                Problem(
                    Position(path),
                    "TODO",
                    msg("is larger than {0} bytes", f"{limit:,}"),
                    msg("is this the right file?"),
                )
            ]
        )
    try:
        return data.decode(encoding_of(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise RecipeError(
            [Problem(Position(path), "TODO", msg("is not UTF-8, UTF-16 or GBK text"), msg("save it as UTF-8"))]
        ) from None
