"""Whether the framework, or its adapter, goes with the stack that an image holds."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from envbuild.catalog.frameworks import load_framework
from envbuild.catalog.pairing import pairing, releases_of
from envbuild.catalog.stacks.model import Flavour, Stack
from envbuild.image.inventory import ImageInventory
from envbuild.messages import msg


class Mismatch(NamedTuple):
    is_known_bad: bool  # or else only untried
    cause: str
    fix: str
    distribution: str


def stack_mismatches(inventory: ImageInventory, stack: Stack, versions: Mapping[str, str]) -> Iterator[Mismatch]:
    """`versions` are those of the Python distributions that the image holds, or that it is to hold."""
    pairs = [pair for pair in stack.pairs if pair.framework == inventory.framework]
    # Where wheels bring the stack's libraries, their own requirements say which go together.
    in_wheels = all(stack.flavours.get(pair.flavour or pair.framework, Flavour()).bundled for pair in pairs)
    if (
        inventory.bundled
        or not inventory.stack_version
        or not pairs
        or (in_wheels and not inventory.paths(inventory.signature.folders))
    ):
        return
    flavour = inventory.signature.flavours.get(inventory.framework)
    adapter = flavour.adapter if flavour and flavour.adapter in versions else ""
    if adapter:
        name, version = adapter, versions[adapter].partition("+")[0]
        own = [pair for pair in pairs if pair.adapter == version]
    else:
        held = (versions.get(name, "") for name in load_framework(inventory.framework).distributions)
        releases = (re.match(r"\d+(\.\d+){0,2}", version) for version in held)
        name, version = inventory.framework, next((release[0] for release in releases if release), "")
        own = [pair for pair in pairs if pair.version == version]
    found = pairing(stack, pairs, own, inventory.stack_version)
    if found.is_known_good:
        return
    title, ways = f"{inventory.stack} {inventory.stack_version}", []
    if found.fitting:
        fitting = dict.fromkeys(pair.adapter if adapter else pair.version for pair in found.fitting)
        ways.append(msg("{0} goes with {1} {2}", title, name, ", ".join(fitting)))
    if own:
        ways.append(msg("{0} {1} goes with {2} {3}", name, version, inventory.stack, releases_of(own)))
    bad = found.is_known_bad and not in_wheels
    cause = msg("{0} {1} {2} with {3}", name, version, "does not go" if bad else "is untried", title)
    yield Mismatch(bad, cause, "; ".join(ways) or msg("it may work: run the checks on a card"), name)
