"""What differs between two states of a lock."""

from collections.abc import Mapping
from types import MappingProxyType

from envbuild.datafiles import Data
from envbuild.messages import msg
from envbuild.plan.pins import Entry, Sections

MAX_LISTED_ADDITIONS = 15


class Change(Data):
    section: str
    name: str
    before: str  # empty if it is new
    after: str  # empty if it is gone


def changes_between(
    before: Sections, after: Sections, in_base: Mapping[str, str] = MappingProxyType({})
) -> list[Change]:
    """`in_base` has the versions of the base's Python packages, which stand where the lock has none."""
    old, new = _by_name(before), _by_name(after)
    changes = []
    for key in sorted(old.keys() | new.keys()):
        was, now = old.get(key), new.get(key)
        if (was and was.sha256) != (now and now.sha256):
            rebuilt = bool(was and now and was.version == now.version)
            unpinned = msg("{0} (base)", in_base[key[1]]) if key[0] == "pip" and key[1] in in_base else ""
            labels = [_label(entry, rebuilt) or unpinned for entry in (was, now)]
            changes.append(Change(section=key[0], name=key[1], before=labels[0], after=labels[1]))
    return changes


def _by_name(sections: Sections) -> dict[tuple[str, str], Entry]:
    return {
        (name.partition(":")[0], entry.name + (entry.builds and msg(" (builds {0})", entry.builds))): entry
        for name, section in sections.items()
        for entry in section.entries
    }


def _label(entry: Entry | None, with_hash: bool) -> str:
    if not entry:
        return ""
    return f"{entry.version} {entry.sha256[:12]}".strip() if with_hash or not entry.version else entry.version


def change_table(changes: list[Change]) -> str:
    """Every move and removal, and the additions unless they are many."""
    added = [change for change in changes if not change.before]
    listed = changes if len(added) <= MAX_LISTED_ADDITIONS else [change for change in changes if change.before]
    rows = [(change.section, change.name, change.before or "-", "->", change.after or "-") for change in listed]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(lines if listed is changes else [*lines, msg("  {0} entries added", len(added))])
