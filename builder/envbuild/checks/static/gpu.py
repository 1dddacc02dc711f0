"""Whether the image holds compiled code for the card."""

import posixpath
from collections.abc import Iterator

from envbuild.catalog.stacks import load_stack, stack_names
from envbuild.catalog.stacks.host import find_cards, read_from_host
from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, skipped, verdict
from envbuild.checks.report import Check
from envbuild.errors import InputError
from envbuild.image.gpu_code import card_target, is_comparable, serves, targets_in_name
from envbuild.messages import msg
from envbuild.text import matches_any


def named_card(typed: str) -> str:
    """Return the architecture for a card's name, or for any spelling of an architecture."""
    names: dict[str, str] = {}
    for stack in map(load_stack, stack_names()):
        targets = stack.chip_aliases | {name: chip.compile_target for name, chip in stack.chips.items()}
        names |= {name: arch for name, arch in targets.items() if arch == card_target(arch) and not name[0].isdecimal()}
    if card := names.get(typed.lower()) or card_target(typed):
        return card
    cards = ", ".join(f"{name} ({target})" for name, target in names.items())
    fix = msg("give a card or an architecture, such as: {0}", cards)
    raise InputError("bad-option", msg("--gpu cannot be `{0}`", typed), fix)


def _compiled(context: CheckContext) -> dict[str, tuple[bool, set[str]]]:
    """Return, for each path that holds GPU code, whether training needs it, and its architectures."""
    inventory, signature = context.inventory, context.inventory.signature
    every = {
        path: (matches_any(name, signature.gpu_libraries), set(elf.gpu_code))
        for path, elf in sorted(context.files.index.elf_files.items())
        if elf.gpu_code
        and ".so" in (name := posixpath.basename(path))
        and not matches_any(name, signature.gpu_unlisted)
    }
    held = {path: every[path] for path in every if path in inventory.in_use}
    if not any(vital for vital, _ in held.values()):  # no framework tells which are the optional ones
        held = {path: (True, code) for path, (_, code) in (held or every).items()}
    for paths in filter(None, (inventory.paths([pattern]) for pattern in signature.gpu_lists)):
        code = {name for path in paths for name in targets_in_name(posixpath.basename(path))}
        held[posixpath.dirname(paths[0])] = True, code
        break  # the framework's own copy comes first, and is the one in use
    return held


def _listing(code: set[str]) -> str:
    return ", ".join(sorted(code, key=lambda name: (name[0] == "c", len(name), name)))


def check_gpu_code(context: CheckContext) -> Iterator[Check]:
    source, held = context.inventory.signature.host_card, _compiled(context)
    if context.options.gpu:
        cards = [named_card(context.options.gpu)]
    elif source:
        here = context.engine.local and find_cards(context.stack.host).numbers
        cards = sorted(set(filter(None, map(card_target, read_from_host(source))))) if here else []
    else:
        return
    code = {name for vital, names in held.values() if vital for name in names}
    if not code:
        yield skipped("gpu-code", msg("no library lists its GPU architectures"))
    elif not cards:
        yield skipped("gpu-code", msg("no card is here or named with --gpu; there is code for {0}", _listing(code)))
    elif any(name.endswith("generic") for name in code) and not code.issuperset(cards):
        yield skipped("gpu-code", msg("the code is for whole families of cards: {0}", _listing(code)))
    else:
        faults = (_lacks_code(path, *held[path], card) for card in cards for path in held)
        good = msg("{0} libraries have code that runs on {1}", len(held), ", ".join(cards))
        yield verdict("gpu-code", filter(None, faults), good)


def _lacks_code(path: str, vital: bool, code: set[str], card: str) -> Fault | None:
    if not (vital or is_comparable(code, card)) or serves(code, card):
        return None
    library = path if vital else msg("{0} (optional)", path)
    cause = msg("{0} has no code for {1}, only for {2}", library, card, _listing(code))
    fix = msg("install a build that includes {0}, or use a card that this one supports", card)
    return Fault("gpu-code-missing", cause, fix, path, vital)
