"""Keeping conda's pins when packages are added. A resolver only prefers a pin, and gives it up for a newer release.

An added package steps back to keep a pin, but stays in its major version: much older releases set no upper limits, so
they resolve with anything and then do not work.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from envbuild.messages import Message, msg
from envbuild.text import abbreviate


class Addition(NamedTuple):
    """Versions by name, where packages were added to a lock."""

    pins: Mapping[str, str]  # those that the newest releases would move
    newest: Mapping[str, str]  # of the added packages, and of what they bring
    asked: Collection[str]  # the names that the recipe has

    @property
    def floors(self) -> list[str]:
        """A limit for each added release, in a spelling that conda and pip share. `9e` and `9rc1` are less than 9."""
        majors = {name: re.fullmatch(r"(\d+)(\.\d+)*", version) for name, version in self.newest.items()}
        return [f"{name} >={major[1]}" for name, major in majors.items() if major]

    def notices(self, chosen: Mapping[str, str]) -> Iterator[Message]:
        """Say which releases were passed over, and which pins had to move all the same."""
        pins = {f"{name} {version}": chosen.get(name) == version for name, version in self.pins.items()}
        kept, moved = [pin for pin in pins if pins[pin]], [pin for pin in pins if not pins[pin]]
        newest = {name: version for name, version in self.newest.items() if name in self.asked}
        older = [name for name, version in newest.items() if chosen.get(name, version) != version]
        if kept and older:
            taken = [msg("{0} {1} instead of {2}", name, chosen[name], newest[name]) for name in older]
            yield msg("Took {0}, to keep conda's {1}", abbreviate(taken), abbreviate(kept))
        if moved and newest:
            added = [f"{name} {chosen.get(name, version)}" for name, version in newest.items()]
            yield msg("conda's {0} cannot stay, now that the recipe has {1}", abbreviate(moved), abbreviate(added))
