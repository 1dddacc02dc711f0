"""Print how many cards the framework sees. It has a process of its own, so that the launcher holds no card."""

from typing import List

from . import EXPECT_FILE, read_json
from .train import import_framework


def main(arguments: List[str]) -> int:
    expect = read_json(EXPECT_FILE)
    print("cards {}".format(import_framework(expect, on_device=True).card_count(expect["probe"]["device"])))
    return 0
