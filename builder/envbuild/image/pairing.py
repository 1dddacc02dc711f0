"""Whether the framework, or its adapter, goes with the stack that an image holds."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from envbuild.catalog.frameworks import load_framework
from envbuild.catalog.pairing import pairing, releases_of
from envbuild.catalog.stacks.model import Stack
from envbuild.catalog.versions import first_release
from envbuild.image.inventory import ImageInventory
from envbuild.messages import Message, joined, msg
from envbuild.text import listing


class Mismatch(NamedTuple):
    is_known_bad: bool  # or else only untried
    cause: Message
    fix: Message
    distribution: str


def stack_mismatches(inventory: ImageInventory, stack: Stack, versions: Mapping[str, str]) -> Iterator[Mismatch]:
    """Compare the stack with the versions of the Python distributions that the image holds, or is to hold."""
    pairs = [pair for pair in stack.pairs if pair.framework == inventory.framework]
    # Where wheels bring the stack's libraries, their own requirements say which go together.
    in_wheels = all(stack.flavour_of(pair).bundled for pair in pairs)
    is_from_wheels = inventory.bundled or (in_wheels and not inventory.paths(inventory.signature.folders))
    if is_from_wheels or not inventory.stack_version or not pairs:
        return
    flavour = inventory.signature.flavours.get(inventory.framework)
    adapter = flavour.adapter if flavour and flavour.adapter in versions else ""
    if adapter:
        name, version = adapter, versions[adapter].partition("+")[0]
        own = [pair for pair in pairs if pair.adapter == version]
    else:
        held = (versions.get(name, "") for name in load_framework(inventory.framework).distributions)
        name, version = inventory.framework, first_release(held)
        own = [pair for pair in pairs if pair.version == version]
    found = pairing(stack, pairs, own, inventory.stack_version)
    if found.is_known_good:
        return
    title, package = f"{inventory.stack} {inventory.stack_version}", f"{name} {version}"
    fitting = listing(pair.adapter if adapter else pair.version for pair in found.fitting)
    ways = [
        msg("{0} goes with {1} {2}", title, name, fitting) if found.fitting else "",
        msg("{0} goes with {1} {2}", package, inventory.stack, releases_of(own)) if own else "",
    ]
    bad = found.is_known_bad and not in_wheels
    cause = msg("{0} does not go with {1}", package, title) if bad else msg("{0} is untried with {1}", package, title)
    yield Mismatch(bad, cause, joined(ways, "; ") or msg("it may work: run the checks on a card"), name)
