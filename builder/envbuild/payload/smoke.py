"""envbuild-smoke: prove this image where it runs. `envbuild smoke --import LOG` reads the last line back."""

import argparse
import glob
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import deque
from typing import IO, Any, Deque, Dict, List, Set

from . import evidence, inventory
from .evidence import Outcome, check
from .measure import matches

MARKER = "ENVBUILD-REPORT "
HOME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
TAIL_LINES = 12


class Smoke:
    def __init__(self, expect_path: str, seconds: float) -> None:
        with open(expect_path, encoding="utf-8") as stream:
            self.expect: Dict[str, Any] = json.load(stream)
        self.expect_path = expect_path
        self.probe = self.expect["probe"]
        self.deadline = time.monotonic() + seconds
        self.checks: List[Dict[str, str]] = []
        self.facts: Dict[str, Any] = {}
        self.libraries: Set[str] = set()

    def note(self, *checks: Dict[str, str]) -> None:
        for each in checks:
            self.checks.append(each)
            line = "{status:4}  {id}: {detail}\n".format(**each)
            sys.stdout.buffer.write(line.encode("utf-8", "replace"))
            sys.stdout.flush()

    def cards(self) -> int:
        pattern = self.expect["cards"]
        present = pattern and all(os.path.exists(path) for path in self.expect["device_files"][1:2])
        return len(glob.glob(pattern.format(n="[0-9]*"))) if present else 0

    def run(self, commands: List[List[str]], on_device: bool, folder: str) -> List[Outcome]:
        """Run them side by side; when one fails or time is up, stop the rest."""
        env = dict(os.environ, GLOO_SOCKET_IFNAME="lo", **self.probe["env" if on_device else "cpu_env"])
        logs = [tempfile.TemporaryFile(dir=folder) for _ in commands]  # noqa: SIM115
        processes = [subprocess.Popen(each, stdout=log, stderr=log, env=env) for each, log in zip(commands, logs)]
        while time.monotonic() < self.deadline:
            statuses = [process.poll() for process in processes]
            if any(statuses) or None not in statuses:
                break
            time.sleep(0.05)
        late = time.monotonic() >= self.deadline
        outcomes = []
        for rank, (process, log) in enumerate(zip(processes, logs)):
            running = process.poll() is None
            process.kill()
            status = process.wait()
            outcomes.append(
                self._outcome(
                    None if running and late else status, log, os.path.join(folder, "facts-{}.json".format(rank))
                )
            )
        return outcomes

    def _outcome(self, status: Any, log: IO[bytes], facts_path: str) -> Outcome:
        tail: Deque[str] = deque(maxlen=TAIL_LINES)
        fell_back: Set[str] = set()
        matched = False
        with log:
            log.seek(0)
            for raw in log:
                line = raw.decode("utf-8", "replace").rstrip()
                tail.append(line[:240])
                fell_back.update(
                    name for pattern in self.probe["fallback_patterns"] for name in re.findall(pattern, line)
                )
                matched = matched or bool(re.search(self.probe["log_evidence"], line))
        facts = {}
        if os.path.exists(facts_path):
            with open(facts_path) as stream:
                facts = json.load(stream)
            self.libraries.update(facts["libraries"])
        return Outcome(status, facts, "\n".join(tail), sorted(fell_back), matched)

    def train(self, on_device: bool, world: int = 0) -> List[Outcome]:
        with tempfile.TemporaryDirectory() as folder:
            command = [
                sys.executable,
                HOME,
                "train",
                "--expect",
                self.expect_path,
                "--folder",
                folder,
                "--world",
                str(world),
            ]
            command += ["--device"] * on_device
            return self.run([[*command, "--rank", str(rank)] for rank in range(world or 1)], on_device, folder)

    def train_and_judge(self, on_device: bool) -> bool:
        outcome = self.train(on_device)[0]
        checks = evidence.training_checks(outcome, self.expect, on_device)
        if outcome.facts and self.expect["framework_version"] and not self.facts:
            self.note(inventory.framework_version_check(self.expect, outcome.facts["version"]))
        self.note(*checks)
        if outcome.facts:
            self.facts["device" if on_device else "cpu"] = {
                name: outcome.facts[name] for name in ("startup_seconds", "step_seconds")
            }
        return checks[0]["status"] == "pass"

    def framework(self, cards: int, processes: int) -> None:
        if not self.expect["framework"]:
            self.note(*(check(name, "skip", "the image has no framework") for name in ("train-cpu", "train-device")))
            return
        trained = self.train_and_judge(on_device=False)
        if cards and self.probe["device"]:
            trained = self.train_and_judge(on_device=True)
        else:
            reason = (
                "no {} card is visible".format(self.expect["stack"])
                if self.expect["cards"]
                else "the image is for the CPU"
            )
            self.note(check("train-device", "skip", reason))
        if self.expect["framework"] == "torch" and not self.probe["inference"]:
            if trained and (cards or processes):
                self.note(evidence.collectives_check(self.train(bool(cards), cards or processes)))
            elif trained:
                self.note(check("collectives", "skip", "there is no card; `--processes 2` tries them on the CPU"))
        if self.expect["vendor_libraries"]:
            own = [
                path
                for path in sorted(self.libraries)
                if matches(os.path.basename(path), self.expect["vendor_libraries"])
            ]
            self.note(check("loaded", "pass" if own else "skip", ", ".join(own) or "the step loaded no vendor library"))

    def script(self, command: List[str], on_device: bool) -> None:
        started = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            outcome = self.run([[sys.executable, *command]], on_device, folder)[0]
        name, crash = os.path.basename(command[0]), evidence.crash(outcome)
        if crash:
            self.note(check("script", "fail", "{}: {}".format(name, crash)))
        else:
            self.note(check("script", "pass", "{} ended well in {:.1f} s".format(name, time.monotonic() - started)))
        if outcome.fell_back or (on_device and self.probe["fallback_patterns"]):
            self.note(evidence.fallback_check("script-fallback", outcome.fell_back))

    def loaded_replacements(self) -> List[str]:
        """The loaded libraries whose names a record of replacements mentions; all of them would be too many."""
        path = "/opt/envbuild/replaced.json"
        if not os.path.exists(path):
            return []
        with open(path, encoding="utf-8") as stream:
            record = stream.read()
        return sorted(each for each in self.libraries if os.path.basename(each).partition(".so")[0] + ".so" in record)


def main(arguments: List[str]) -> int:
    parser = argparse.ArgumentParser(prog="envbuild-smoke", description=__doc__)
    parser.add_argument(
        "--processes", type=int, default=0, help="with no card, try collectives over this many CPU processes"
    )
    parser.add_argument("--timeout", type=float, default=1800, help="seconds for everything")
    parser.add_argument("--expect", default=os.path.join(HOME, "expect.json"), help=argparse.SUPPRESS)
    parser.add_argument("--script", nargs=argparse.REMAINDER, help="your own script and its arguments; it comes last")
    asked = parser.parse_known_args(arguments)[0]  # a platform may add arguments of its own
    smoke = Smoke(asked.expect, asked.timeout)
    smoke.note(inventory.versions_check(smoke.expect), inventory.writable_check(smoke.expect))
    smoke.framework(smoke.cards(), asked.processes)
    if asked.script:
        smoke.script(asked.script, bool(smoke.cards()))
    report = {name: smoke.expect[name] for name in ("recipe", "arch", "twin", "framework")}
    timings = {
        where: {
            "startup_seconds": round(each["startup_seconds"], 3),
            "step_seconds": [round(s, 5) for s in each["step_seconds"]],
        }
        for where, each in smoke.facts.items()
    }
    report.update(
        inputs=os.environ.get("ENVBUILD_INPUTS", ""),
        checks=smoke.checks,
        timings=timings,
        loaded=smoke.loaded_replacements(),
    )
    print(MARKER + json.dumps(report), flush=True)
    return int(any(each["status"] == "fail" for each in smoke.checks))
