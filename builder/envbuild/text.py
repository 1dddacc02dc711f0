"""Text for people, and text from them."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from unicodedata import east_asian_width

from envbuild.messages import Message, joined, msg

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030")


def abbreviate(names: Sequence[str], limit: int = 5) -> Message:
    first = joined(names[:limit], ", ")
    return msg("{0} and {1} more", first, len(names) - limit) if len(names) > limit else first


def listing(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


def display_width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def encoding_of(data: bytes) -> str:
    """Tell UTF-8, UTF-16 and GBK apart. With every encoding to choose from, short GBK text is misread."""
    if data.isascii() and b"\0" not in data:
        return "utf-8"  # chardet would say the same, after loading for half as long as a whole `render` takes
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="gb18030")
    return found["encoding"] or "utf-8"


def matches_any(name: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)
