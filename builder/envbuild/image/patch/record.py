"""The record of replacements, which an image carries."""

import msgspec

from envbuild.catalog.contribution import PAYLOAD_HOME
from envbuild.datafiles import Data
from envbuild.errors import InputError
from envbuild.image.tree import Tree
from envbuild.messages import msg

RECORD = f"{PAYLOAD_HOME}/replaced.json"
ORIGINALS = f"{PAYLOAD_HOME}/originals"  # named by hash alone, so that nothing takes one for a library


class Replaced(Data, omit_defaults=False, forbid_unknown_fields=False):
    library: str
    path: str
    old_sha256: str
    new_sha256: str
    original: str  # where it is kept
    forced: tuple[str, ...] = ()  # the refusals that were overridden


class _Record(Data, omit_defaults=False, forbid_unknown_fields=False):
    replaced: tuple[Replaced, ...] = ()


def read_record(tree: Tree) -> dict[str, Replaced]:
    """Return the replacements that the image records, by path."""
    try:
        record = msgspec.json.decode(tree.index.texts.get(tree.real(RECORD), b"{}"), type=_Record)
    except (msgspec.DecodeError, UnicodeError) as error:
        what = msg("the image's {0} is damaged: {1}", RECORD, error)
        raise InputError("file-damaged", what, msg("start from the unpatched image")) from None
    return {entry.path: entry for entry in record.replaced}


def record_bytes(entries: dict[str, Replaced]) -> bytes:
    record = _Record(replaced=tuple(entries[path] for path in sorted(entries)))
    return msgspec.json.format(msgspec.json.encode(record, enc_hook=str), indent=1) + b"\n"
