"""One training step in a process of its own. It records what it saw, and evidence.py judges that."""

import argparse
import importlib
import sys
from typing import Any, Dict, List

from . import read_json, write_facts
from .measure import TrainingJob, used_by_this_process


def import_framework(expect: Dict[str, Any], on_device: bool) -> Any:
    """Import the framework, and return the `train.py` of its folder."""
    for name in [expect["framework_module"], *(expect["probe"]["imports"] if on_device else ())]:
        importlib.import_module(name)
    return importlib.import_module("envbuild.catalog.frameworks.{}.train".format(expect["framework"]))


def main(arguments: List[str]) -> int:
    parser = argparse.ArgumentParser(prog="train")
    parser.add_argument("expect")
    parser.add_argument("folder")
    parser.add_argument("--device", action="store_true")
    parser.add_argument("--rank", type=int, default=0)
    parser.add_argument("--world", type=int, default=0)
    asked = parser.parse_args(arguments)
    job = TrainingJob(read_json(asked.expect), asked.device, asked.folder, asked.rank, asked.world)
    framework = import_framework(job.expect, job.on_device)
    facts = framework.train(job)
    facts.update(used_by_this_process(job.expect), version=str(sys.modules[job.expect["framework_module"]].__version__))
    if job.on_device and not job.probe["inference"]:
        facts["cards"] = framework.card_count(job.probe["device"])
    write_facts(facts, job.folder, job.rank)
    return 0
