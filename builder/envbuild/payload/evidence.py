"""Judging what a training step saw. Pure, so that every verdict can be tested without a card."""

import math
import os
import re
import statistics
from typing import Any, Dict, Iterator, List, Mapping, NamedTuple, Optional

from .measure import Facts, matches
from .messages import Message, msg, verbatim
from .results import Finding, Result, faulty, unpacked

STALL_FACTOR, STALL_SECONDS = 10, 1.0
BETWEEN_CARDS = "between-cards"  # the code of a pass of `collectives` that ran on cards
QUANTIZED_ERROR = 0.1
# If one of these fell back, the card did not do the work.
_HEAVY_OPERATOR = re.compile(r"conv|matmul|linear|\b(add)?mm\b", re.I)


class Outcome(NamedTuple):
    """How one child process ended, and what it left."""

    status: Optional[int]  # None if time ran out
    facts: Facts
    tail: str
    fell_back: List[str]
    log_matched: bool


def crash(outcome: Outcome) -> Optional[Finding]:
    """Describe a process that failed or ran out of time."""
    if outcome.status is None:
        return Finding("timed-out", msg("it ran out of time"), output=outcome.tail)
    ended = Finding("crashed", msg("it ended with status {0}", outcome.status), output=outcome.tail)
    return ended if outcome.status else None


def no_result(outcome: Outcome) -> Finding:
    """Describe a process that should have left facts, and did not end well or left none."""
    return crash(outcome) or Finding("crashed", msg("it ended without a result"), output=outcome.tail)


def final_error(output: str) -> str:
    """Return the last exception with those that led to it, or the loader's refusal, or "".

    A framework logs that the driver is missing whatever else goes wrong, so only this can excuse a failure.
    """
    last_chain = re.split(r"(?<!exception:\n\n)(?<!occurred:\n\n)Traceback \(most recent call last\):", output)[-1]
    errors = re.findall(r"(?m)^([\w.]*(?:Error|Exception): .*)", last_chain)
    return "\n".join(errors or re.findall(r"error while loading shared libraries: .*\Z", output.rstrip()))


def missing_driver_library(output: str, expect: Mapping[str, Any]) -> str:
    """Return the driver's library that the loader missed, if it missed no other."""
    missing = re.findall(r"([\w.+-]+): cannot open shared", output)
    return str(missing[0]) if missing and all(matches(name, expect["host_libraries"]) for name in missing) else ""


def _wrong_result(detail: Message) -> Finding:
    fix = msg("install a build of the framework that suits this processor or card, and its own libraries")
    return Finding("wrong-result", detail, fix)


def training_faults(facts: Facts, inference: bool) -> Iterator[Message]:
    losses = facts["losses"]
    if not facts["checkpoint"]:
        yield msg("the checkpoint did not load back as it was saved")
    if not all(map(math.isfinite, losses)):
        yield msg("the loss is not finite")
    elif inference:
        if max(losses) > QUANTIZED_ERROR:
            yield msg("its output differs from the CPU's by {0}", format(max(losses), ".0%"))
    else:
        if not losses[-1] < 0.9 * losses[0]:
            yield msg("the loss did not fall ({0} to {1})", format(losses[0], ".3f"), format(losses[-1], ".3f"))
        if not facts.get("weights_changed", True):
            yield msg("the weights did not change")


def device_faults(outcome: Outcome, expect: Dict[str, Any]) -> Iterator[Message]:
    """Yield each sign that the card did not do the work. All kinds must agree, since each alone can be fooled."""
    facts, probe = outcome.facts, expect["probe"]
    elsewhere = [place for place in facts["placement"] if probe["device"].lower() not in place.lower()]
    if elsewhere:
        yield msg("the work was placed on {0}", ", ".join(elsewhere))
    elif not facts["placement"] and facts.get("placement_expected", True):
        yield msg("no placement was recorded")
    if probe["build"] and probe["build"] not in facts.get("builds", ()):
        yield msg("this {0} is not a {1} build", expect["framework"], probe["build"])
    if probe["profiler"] and not facts.get("kernels"):
        yield msg("the profiler saw no kernel on the card")
    if probe["log_evidence"] and not outcome.log_matched:
        yield msg("the adapter never logged a finished step")
    for glob in probe["libraries"]:
        if not any(matches(os.path.basename(path), [glob]) for path in facts["libraries"]):
            yield msg("{0} was never loaded", glob)
    if not facts["device_files"]:
        yield msg("the process held no device file open")
    heavy = [name for name in outcome.fell_back if _HEAVY_OPERATOR.search(name)]
    if heavy:
        yield msg("{0} fell back to the CPU", ", ".join(heavy))


def training_checks(outcome: Outcome, expect: Dict[str, Any], on_device: bool) -> List[Result]:
    where = "device" if on_device else "cpu"
    name, facts, probe = "train-" + where, outcome.facts, expect["probe"]
    if crash(outcome) or not facts:
        driver = "" if on_device else missing_driver_library(final_error(outcome.tail), expect)
        if driver:
            reason = msg("the framework needs {0}, which only a host with the driver supplies", driver)
            return [Result(name, "skip", reason)]
        findings = [no_result(outcome)]
    else:
        findings = list(map(_wrong_result, training_faults(facts, probe["inference"])))
        if on_device:
            fix = msg("install the stack's build of the framework and its adapter, and give the container its card")
            findings += [Finding("card-not-used", detail, fix) for detail in device_faults(outcome, expect)]
    if findings:
        return [faulty(name, *(finding._replace(subjects=[expect["framework"]]) for finding in findings))]
    if on_device and facts.get("placement_unknown"):
        return [Result(name, "skip", msg("the step ran, but this release does not tell on which device"))]
    checks = [
        Result(name, "pass", _what_trained(facts, expect, probe["device"] if on_device else msg("the CPU"))),
        timing_check("times-" + where, facts),
        _half_check("fp16-" + where, facts, on_device),
    ]
    if on_device and (probe["fallback_patterns"] or "on_cpu" in facts):
        checks.append(fallback_check("fallback", sorted({*outcome.fell_back, *facts.get("on_cpu", ())})))
    elif on_device:
        checks.append(Result("fallback", "skip", msg("this framework does not tell which operators ran on the CPU")))
    return checks


def _what_trained(facts: Facts, expect: Dict[str, Any], place: str) -> Message:
    release, losses = "{} {}".format(expect["framework"], facts["version"]), facts["losses"]
    if expect["probe"]["inference"]:
        error = format(max(losses), ".2g")
        return msg("{0} ran inference on {1}: relative error {2}, checkpoint loads", release, place, error)
    first, last = format(losses[0], ".3f"), format(losses[-1], ".3f")
    return msg("{0} trained on {1}: loss {2} to {3}, weights changed, checkpoint loads", release, place, first, last)


def timing_check(name: str, facts: Facts) -> Result:
    median, slowest = statistics.median(facts["step_seconds"]), max(facts["step_seconds"])
    figures = (format(figure, ".1f") for figure in (facts["startup_seconds"], median * 1000, slowest * 1000))
    times = msg("start-up {0} s; then a step takes {1} ms (median), {2} ms at the slowest", *figures)
    limit = max(STALL_FACTOR * median, STALL_SECONDS)
    if any(seconds - queued > limit for seconds, queued in zip(facts["step_seconds"], facts["queued_seconds"])):
        fix = msg("look for recompilation, or another job on the card")
        return faulty(name, Finding("step-stalled", msg("a step stalled: {0}", times), fix, status="warn"))
    return Result(name, "pass", msg("the machine was busy: {0}", times) if slowest > limit else times)


def _half_check(name: str, facts: Facts, on_device: bool) -> Result:
    if "fp16_losses" in facts:
        if all(map(math.isfinite, facts["fp16_losses"])):
            return Result(name, "pass", msg("steps in fp16 work"))
        return faulty(name, _wrong_result(msg("the fp16 loss is not finite")))
    if "fp16_error" not in facts:
        return Result(name, "skip", msg("this stack has no fp16 training"))
    detail = msg("not supported here: {0}", unpacked(facts["fp16_error"]))
    finding = Finding("no-fp16", detail, msg("train in fp32, or use a later release of the framework"), status="warn")
    return faulty(name, finding) if on_device else Result(name, "skip", detail)


def fallback_check(name: str, operators: List[str]) -> Result:
    if not operators:
        return Result(name, "pass", msg("no operator was seen to fall back to the CPU"))
    detail = msg("fell back to the CPU: {0}", ", ".join(operators))
    fix = msg("each costs a copy off the card and back; replace it, or use a later adapter")
    return faulty(name, Finding("cpu-fallback", detail, fix, operators, status="warn"))


def loaded_check(paths: List[str], expect: Dict[str, Any]) -> Result:
    """Look for stubs among the libraries that the step on the card loaded."""
    own = [path for path in paths if matches(os.path.basename(path), expect["vendor_libraries"])]
    stubs = [path for path in own if set(path.split("/")[:-1]).intersection(expect["stub_folder_names"])]
    if stubs:
        detail = msg("the step on the card loaded a stub: {0}", ", ".join(stubs))
        fix = msg("take its folder off LD_LIBRARY_PATH and ld.so.conf, so that the real one is found")
        return faulty("loaded", Finding("stub-loaded", detail, fix, stubs))
    if not own:
        return Result("loaded", "skip", msg("no step on a card loaded a vendor library"))
    return Result("loaded", "pass", verbatim(", ".join(own)))


def collectives_check(outcomes: List[Outcome], on_device: bool) -> Result:
    name = "collectives"
    crashed = [outcome for outcome in outcomes if crash(outcome) or not outcome.facts]
    if crashed:
        first = max(crashed, key=lambda outcome: (outcome.status or 0) > 0)  # the others were stopped because of it
        return faulty(name, no_result(first))
    ranks, world = [outcome.facts for outcome in outcomes], len(outcomes)
    faults = {fault for facts in ranks for fault in training_faults(facts, False)}
    if any(facts["total"] != world * (world + 1) / 2 for facts in ranks):
        faults.add(msg("the all-reduce gave a wrong sum"))
    if not all(math.isclose(facts["fingerprint"], ranks[0]["fingerprint"], rel_tol=1e-6) for facts in ranks):
        faults.add(msg("the processes ended with different weights"))
    if faults:
        return faulty(name, *map(_wrong_result, sorted(faults)))
    backend = ranks[0]["backend"]
    if world == 1:
        return Result(name, "skip", msg("{0} starts, but one process exchanges nothing", backend))
    proved = msg("all-reduce, a data-parallel step, and its checkpoint loads on a CPU")
    if on_device:
        detail = msg("{0} processes over {1} between cards: {2}", world, backend, proved)
        return Result(name, "pass", detail, code=BETWEEN_CARDS)
    return Result(name, "pass", msg("{0} processes over {1}: {2}", world, backend, proved))
