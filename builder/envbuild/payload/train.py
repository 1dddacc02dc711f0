"""One training step in a process of its own. It writes down what it saw; judging that is another's job."""

import argparse
import importlib
import json
import os
from typing import List

from .measure import Job, used_by_this_process


def main(arguments: List[str]) -> int:
    parser = argparse.ArgumentParser(prog="train")
    parser.add_argument("--expect", required=True)
    parser.add_argument("--folder", required=True)
    parser.add_argument("--device", action="store_true")
    parser.add_argument("--rank", type=int, default=0)
    parser.add_argument("--world", type=int, default=0)
    asked = parser.parse_args(arguments)
    with open(asked.expect, encoding="utf-8") as stream:
        job = Job(json.load(stream), asked.device, asked.folder, asked.rank, asked.world)
    framework = importlib.import_module(job.expect["framework"])
    for adapter in job.probe["imports"] if job.on_device else ():
        importlib.import_module(adapter)
    facts = importlib.import_module(".train_" + job.expect["framework"], __package__).train(job)
    facts.update(used_by_this_process(job.expect), version=str(framework.__version__))
    with open(os.path.join(job.folder, "facts-{}.json".format(job.rank)), "w") as stream:
        json.dump(facts, stream)
    return 0
