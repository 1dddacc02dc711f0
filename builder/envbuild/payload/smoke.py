"""envbuild-smoke: prove this image where it runs. `envbuild smoke --import LOG` reads the last line back."""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from fnmatch import fnmatch
from typing import IO, Any, Deque, Dict, Iterator, List, Set

from . import HOME, device_path, evidence, inventory, own_script
from .cards import count_from_files
from .evidence import Outcome, check
from .importer import Importer
from .imports import imports_check
from .messages import msg

MARKER = "ENVBUILD-REPORT "
START_MARKER = "ENVBUILD-START "  # a log that has it and no report is of a run that died
TAIL_LINES = 12
MAX_TRIALS_AT_ONCE = 3
# torchrun's, which Kubernetes' training operators set too. A stack's data adds its own.
RANK_VARIABLES = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE", "GROUP_RANK", "TORCHELASTIC_*")
SKIP_STATUS, SKIP_WORD = 77, "SKIP: "  # how a script says that it cannot run here


class SmokeRun:
    def __init__(self, expect_path: str, seconds: float) -> None:
        with open(expect_path, encoding="utf-8") as stream:
            self.expect: Dict[str, Any] = json.load(stream)
        self.expect_path = os.path.abspath(expect_path)
        self.probe = self.expect["probe"]
        self.for_cards = bool(self.expect["card_search"]["device_file"])
        self.seconds, self.deadline = seconds, time.monotonic() + seconds
        self.checks: List[Dict[str, str]] = []
        self.facts: Dict[str, Any] = {}
        self.libraries: Set[str] = set()
        self.script_run: List[str] = []  # see own_script.identity

    def note(self, *checks: Dict[str, str]) -> None:
        for each in checks:
            self.checks.append(each)
            line = "{status:4}  {id}: {detail}\n".format(**each)
            sys.stdout.buffer.write(line.encode("utf-8", "replace"))
            sys.stdout.flush()

    def environment(self, variables: Dict[str, str]) -> Dict[str, str]:
        """What is started here is no rank of the platform's job, so it does not get the variables that say so."""
        patterns = [*RANK_VARIABLES, *self.expect["rank_variables"]]
        kept = {name: value for name, value in os.environ.items() if not any(fnmatch(name, each) for each in patterns)}
        return {**kept, **self.expect["loopback_env"], **variables}

    def run(self, commands: List[List[str]], variables: Dict[str, str], folder: str) -> List[Outcome]:
        """Run them side by side; when one fails or time is up, stop the rest."""
        env = self.environment(variables)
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
            self.libraries.update(facts.get("libraries", ()))
        return Outcome(status, facts, "\n".join(tail), sorted(fell_back), matched)

    def variables(self, on_device: bool) -> Dict[str, str]:
        return dict(self.probe["env" if on_device else "cpu_env"])

    def own_command(self, module: str, folder: str) -> List[str]:
        return [sys.executable, HOME, module, "--expect", self.expect_path, "--folder", folder]

    def train(self, on_device: bool, world: int = 0, verbose: bool = False) -> List[Outcome]:
        variables = self.variables(on_device)
        if verbose:
            variables.update(self.probe["log_env"])
        with tempfile.TemporaryDirectory() as folder:
            command = [*self.own_command("train", folder), "--world", str(world)]
            if on_device:
                command.append("--device")
            return self.run([[*command, "--rank", str(rank)] for rank in range(world or 1)], variables, folder)

    def train_and_judge(self, on_device: bool) -> bool:
        outcome = self.train(on_device)[0]
        if on_device and outcome.facts and self.probe["log_evidence"] and not outcome.log_matched:
            # Verbose logging slows every step and buries errors, so it gets a run of its own.
            outcome = outcome._replace(log_matched=self.train(on_device, verbose=True)[0].log_matched)
        checks = evidence.training_checks(outcome, self.expect, on_device)
        if outcome.facts and self.expect["framework_version"] and not self.facts:
            self.note(inventory.framework_version_check(self.expect, outcome.facts["version"]))
        self.note(*checks)
        if outcome.facts:
            self.facts["device" if on_device else "cpu"] = outcome.facts
        return checks[0]["status"] == "pass"

    def framework(self, cards: int, processes: int) -> None:
        if not self.expect["framework"]:
            self.note(
                *(check(name, "skip", msg("the image has no framework")) for name in ("train-cpu", "train-device"))
            )
            return
        trained = self.train_and_judge(on_device=False)
        if cards and self.probe["device"]:
            trained = self.train_and_judge(on_device=True)
        elif self.for_cards:
            self.note(check("train-device", "skip", msg("no {0} card is visible", self.expect["stack"])))
        else:
            self.note(check("train-device", "skip", msg("the image is for the CPU")))
        on_card = self.facts.get("device", {})
        if trained and self.expect["cpu_backend"] and not self.probe["inference"]:
            self.note(self.collectives(on_card.get("cards", 0), processes))
        elif self.expect["cpu_backend"] and not self.probe["inference"]:
            self.note(check("collectives", "skip", msg("the training step failed")))
        if self.expect["vendor_libraries"]:
            self.note(evidence.loaded_check(on_card.get("libraries", []), self.expect))

    def collectives(self, cards: int, processes: int) -> Dict[str, str]:
        """`cards` is the number that the framework sees."""
        if cards < 2 <= processes:
            return evidence.collectives_check(self.train(on_device=False, world=processes), on_device=False)
        if cards:
            return evidence.collectives_check(self.train(on_device=True, world=cards), on_device=True)
        return check("collectives", "skip", msg("there is no card; `--processes 2` tries them on the CPU"))

    @contextmanager
    def driver_stubs(self, has_card: bool) -> Iterator[Dict[str, str]]:
        """The variables that put them on the loader's path; none if there is a real driver, or no stub."""
        with tempfile.TemporaryDirectory() as stubs:
            linked = not has_card and device_path.link_driver_stubs(self.expect, stubs)
            path = ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), stubs]))
            yield {"LD_LIBRARY_PATH": path} if linked else {}

    def imports(self, has_card: bool) -> None:
        with self.driver_stubs(has_card) as stubs:
            importer = Importer(self.environment({**self.variables(has_card), **stubs}), self.seconds, self.deadline)
            self.note(imports_check(self.expect, importer, has_card))

    def kernel(self, has_card: bool) -> None:
        with self.driver_stubs(has_card) as stubs, tempfile.TemporaryDirectory() as folder:
            variables = {**self.variables(has_card), **stubs}
            outcome = self.run([self.own_command("kernel", folder)], variables, folder)[0]
        if outcome.facts:
            self.note(check("kernel", "pass", outcome.facts["detail"]))
        elif not has_card and evidence.missing_driver_library(evidence.final_error(outcome.tail), self.expect):
            self.note(evidence.needs_card("kernel", msg("the kernel started, and the framework needs the driver")))
        else:
            self.note(check("kernel", "fail", evidence.crash(outcome)))

    def try_device_path(self, has_card: bool, gpu: str) -> None:
        with self.driver_stubs(has_card) as stubs:
            variables = {**self.variables(on_device=True), **stubs}
            trials = self.expect["trials"]
            # Each imports the framework in a process of its own. A card may admit only one at a time.
            with ThreadPoolExecutor(1 if has_card else min(MAX_TRIALS_AT_ONCE, len(os.sched_getaffinity(0)))) as pool:
                outcomes = [pool.submit(self.run_trial, number, variables, gpu) for number in range(len(trials))]
                for name in device_path.CHECKS:
                    results = [
                        device_path.judge_trial(trial, outcome.result(), self.expect, has_card)
                        for trial, outcome in zip(trials, outcomes)
                        if trial["check"] == name
                    ]
                    self.note(device_path.combined(name, results, with_stubs=bool(stubs)))

    def run_trial(self, number: int, variables: Dict[str, str], gpu: str) -> Outcome:
        with tempfile.TemporaryDirectory() as folder:
            command = [*self.own_command("trial", folder), "--number", str(number), "--gpu", gpu]
            return self.run([command], variables, folder)[0]

    def script(self, command: List[str], on_device: bool) -> None:
        started = time.monotonic()
        self.script_run = own_script.identity(command[0], command[1:])
        # Libraries import the adapter wherever it is installed, so with no card the script needs the stubs too.
        with self.driver_stubs(on_device) as stubs, tempfile.TemporaryDirectory() as folder:
            outcome = self.run([[sys.executable, *command]], {**self.variables(on_device), **stubs}, folder)[0]
        name, crash = os.path.basename(command[0]), evidence.crash(outcome)
        said = outcome.tail.rpartition("\n")[2]
        if outcome.status == SKIP_STATUS and said.startswith(SKIP_WORD):
            reason = "{}: {}".format(name, said[len(SKIP_WORD) :])
            lacks_card = not on_device and (self.for_cards or self.expect["twin"])
            self.note(evidence.needs_card("script", reason) if lacks_card else check("script", "skip", reason))
        elif crash:
            self.note(check("script", "fail", "{}: {}".format(name, crash)))
        else:
            self.note(
                check("script", "pass", msg("{0} succeeded in {1} s", name, format(time.monotonic() - started, ".1f")))
            )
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
    parser = argparse.ArgumentParser(prog="envbuild-smoke", description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--processes", type=int, default=0, help="with no card, try collectives over this many CPU processes"
    )
    parser.add_argument("--timeout", type=float, default=1800, help="seconds for everything")
    parser.add_argument("--gpu", default="", metavar="ARCH", help="compile kernels for it, not for the recipe's card")
    parser.add_argument("--add-import", action="append", default=[], metavar="MODULE", help="import this too")
    parser.add_argument("--skip-import", action="append", default=[], metavar="MODULE", help="do not import this")
    parser.add_argument("--code", help=argparse.SUPPRESS)
    parser.add_argument("--expect", default=os.path.join(HOME, "expect.json"), help=argparse.SUPPRESS)
    parser.add_argument("--packed-script", action="append", help=argparse.SUPPRESS)
    parser.add_argument("--script", nargs=argparse.REMAINDER, help="your own script and its arguments; it comes last")
    asked = parser.parse_known_args(arguments)[0]  # a platform may add arguments of its own
    run = os.urandom(6).hex()
    print(START_MARKER + run, flush=True)
    smoke = SmokeRun(asked.expect, asked.timeout)
    smoke.expect["imports"]["modules"] += asked.add_import
    smoke.expect["imports"]["exempt"] += asked.skip_import
    smoke.note(inventory.versions_check(smoke.expect), inventory.writable_check(smoke.expect))
    cards = count_from_files(smoke.expect)
    if inventory.temporary_folder():  # else `writable` has failed, and nothing can be tried
        if smoke.for_cards:
            smoke.try_device_path(bool(cards), asked.gpu)
        smoke.framework(cards, asked.processes)
        smoke.imports(bool(cards))
        if smoke.expect["kernel_folder"]:
            smoke.kernel(bool(cards))
        with tempfile.TemporaryDirectory() as folder:
            command = own_script.unpack("".join(asked.packed_script), folder) if asked.packed_script else asked.script
            if command:
                os.chdir(asked.code or os.curdir)
                smoke.script(command, bool(cards))
    results = {each["id"]: (each["status"], each["detail"]) for each in smoke.checks}
    unproven = device_path.unproven(results, smoke.for_cards, smoke.expect["twin"])
    if unproven:
        print(unproven)
    report = {name: smoke.expect[name] for name in ("recipe", "arch", "twin", "framework")}
    timings = {
        where: {
            "startup_seconds": round(each["startup_seconds"], 3),
            "step_seconds": [round(s, 5) for s in each["step_seconds"]],
            "losses": [round(loss, 5) if math.isfinite(loss) else None for loss in each["losses"]],
        }
        for where, each in smoke.facts.items()
    }
    report.update(
        inputs=os.environ.get("ENVBUILD_INPUTS", ""),
        run=run,
        cards=cards,
        gpu=asked.gpu,
        script=smoke.script_run,
        checks=smoke.checks,
        timings=timings,
        loaded=smoke.loaded_replacements(),
    )
    print(MARKER + json.dumps(report), flush=True)
    return int(any(each["status"] == "fail" for each in smoke.checks))
