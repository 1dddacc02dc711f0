"""One trial of the accelerator's code path, in a process of its own.

A trial is a function of the expectation and of its arguments in the stack's data. It returns what it proved,
raises SkipTest if it has nothing to look at, and raises anything else to fail.
"""

import importlib
import os
import sys
import traceback
from typing import List
from unittest import SkipTest

from . import read_json, write_facts
from .messages import msg
from .results import own_message, packed


def main(arguments: List[str]) -> int:
    expect_file, folder, number, gpu = arguments
    expect = read_json(expect_file)
    expect["compile_target"] = gpu or expect["compile_target"]
    trial = expect["trials"][int(number)]
    module, _, function = trial["run"].rpartition(".")
    os.chdir(folder)  # compilers leave files behind
    try:
        key, said = "proved", getattr(importlib.import_module("envbuild." + module), function)(expect, **trial["args"])
    except SkipTest as reason:
        key, said = "skipped", own_message(reason) or str(reason)
    except Exception as error:
        while error.__cause__ and isinstance(error.__cause__, Exception):
            error = error.__cause__
        key, said = "error", "".join(traceback.format_exception_only(type(error), error)).strip()
        if own_message(error):
            said = msg("{0}: {1}", type(error).__name__, own_message(error))
    write_facts({key: packed(said)}, folder)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)  # an adapter's exit hooks talk to the card
