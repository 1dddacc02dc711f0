"""The GPU architectures that a library holds code for. A stack's `gpu_code.py` knows its maker's format."""

from collections.abc import Collection
from importlib import import_module
from typing import IO

from envbuild.catalog.stacks import stack_modules

_FORMATS = [import_module(name) for name in stack_modules("gpu_code")]
SECTIONS = tuple(section for maker in _FORMATS for section in maker.SECTIONS)


def targets_in(stream: IO[bytes], start: int, size: int) -> set[str]:
    """Return the architectures in one ELF section. Empty means unknown."""
    return {target for maker in _FORMATS for target in maker.targets_in(stream, start, size)}


def targets_in_name(name: str) -> set[str]:
    return {target for maker in _FORMATS for target in maker.targets_in_name(name)}


def card_target(text: str) -> str:
    """Return the usual name for any spelling of an architecture. Empty if it is none."""
    return next(filter(None, (maker.card_target(text.strip().lower()) for maker in _FORMATS)), "")


def is_comparable(code: Collection[str], card: str) -> bool:
    """Tell whether `serves` can judge it: not another maker's code, nor code for a whole family of cards."""
    return any(maker.is_comparable(code, card) for maker in _FORMATS if maker.card_target(card))


def serves(code: Collection[str], card: str) -> bool:
    return any(maker.serves(code, card) for maker in _FORMATS if maker.card_target(card))
