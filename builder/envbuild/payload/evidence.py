"""Judging what a training step saw. Pure, so that every verdict can be tested without a card."""

import math
import os
import re
import statistics
from typing import Any, Dict, Iterable, List, Mapping, NamedTuple, Optional

from .measure import Facts, matches
from .messages import msg

STALL_FACTOR, STALL_SECONDS = 10, 1.0
BETWEEN_CARDS = msg(" between cards")
QUANTIZED_ERROR = 0.1
# If one of these fell back, the card did not do the work.
_HEAVY_OPERATOR = re.compile(r"conv|matmul|linear|\b(add)?mm\b", re.I)


class Outcome(NamedTuple):
    """Of one process."""

    status: Optional[int]  # None if time ran out
    facts: Facts
    tail: str
    fell_back: List[str]
    log_matched: bool


def check(name: str, status: str, detail: str, fix: str = "") -> Dict[str, str]:
    return {"id": name, "status": status, "detail": detail, "fix": fix}


def about(subjects: Iterable[str], result: Dict[str, str]) -> Dict[str, Any]:
    """A failed check, with the names by which a recipe can waive each of its findings."""
    return {**result, "findings": [{"subject": subject} for subject in subjects if result["status"] == "fail"]}


def crash(outcome: Outcome) -> str:
    if outcome.status is None:
        return msg("it ran out of time\n") + outcome.tail
    return msg("it ended with status {0}\n{1}", outcome.status, outcome.tail) if outcome.status else ""


def needs_card(name: str, detail: str) -> Dict[str, Any]:
    """The only skip of the recipe's own script, kernel or server that does not stop publishing."""
    return {**check(name, "skip", detail), "needs_card": True}


def final_error(output: str) -> str:
    """The last exception with those that led to it, or the loader's refusal. Empty if the output ends with neither.

    A framework logs that the driver is missing whatever else goes wrong, so only this can excuse a failure.
    """
    last_chain = re.split(r"(?<!exception:\n\n)(?<!occurred:\n\n)Traceback \(most recent call last\):", output)[-1]
    errors = re.findall(r"(?m)(?:^|failed with )([\w.]*(?:Error|Exception): .*)", last_chain)
    return "\n".join(errors or re.findall(r"error while loading shared libraries: .*\Z", output.rstrip()))


def missing_driver_library(output: str, expect: Mapping[str, Any]) -> str:
    """The driver's library that the loader missed, if it missed no other."""
    missing = re.findall(r"([\w.+-]+): cannot open shared", output)
    return str(missing[0]) if missing and all(matches(name, expect["host_libraries"]) for name in missing) else ""


def training_faults(facts: Facts, inference: bool) -> List[str]:
    losses = facts["losses"]
    faults = [] if facts["checkpoint"] else [msg("the checkpoint did not load back as it was saved")]
    if not all(map(math.isfinite, losses)):
        return [*faults, msg("the loss is not finite")]
    if inference:
        if max(losses) > QUANTIZED_ERROR:
            faults.append(msg("its output differs from the CPU's by {0}", format(max(losses), ".0%")))
        return faults
    if not losses[-1] < 0.9 * losses[0]:
        faults.append(msg("the loss did not fall ({0} to {1})", format(losses[0], ".3f"), format(losses[-1], ".3f")))
    if not facts.get("weights_changed", True):
        faults.append(msg("the weights did not change"))
    return faults


def device_faults(outcome: Outcome, expect: Dict[str, Any]) -> List[str]:
    """Every kind of evidence must agree, since each alone can be fooled."""
    facts, probe = outcome.facts, expect["probe"]
    faults = []
    elsewhere = [place for place in facts["placement"] if probe["device"].lower() not in place.lower()]
    if elsewhere:
        faults.append(msg("the work was placed on ") + ", ".join(elsewhere))
    elif not facts["placement"] and facts.get("placement_expected", True):
        faults.append(msg("no placement was recorded"))
    if probe["build"] and probe["build"] not in facts.get("builds", ()):
        faults.append(msg("this {0} is not a {1} build", expect["framework"], probe["build"]))
    if probe["profiler"] and not facts.get("kernels"):
        faults.append(msg("the profiler saw no kernel on the card"))
    if probe["log_evidence"] and not outcome.log_matched:
        faults.append(msg("the adapter never logged a finished step"))
    loaded = [os.path.basename(path) for path in facts["libraries"]]
    faults += [
        glob + msg(" was never loaded")
        for glob in probe["libraries"]
        if not any(matches(name, [glob]) for name in loaded)
    ]
    if not facts["device_files"]:
        faults.append(msg("the process held no device file open"))
    heavy = [name for name in outcome.fell_back if _HEAVY_OPERATOR.search(name)]
    if heavy:
        faults.append(msg("{0} fell back to the CPU", ", ".join(heavy)))
    return faults


def training_checks(outcome: Outcome, expect: Dict[str, Any], on_device: bool) -> List[Dict[str, str]]:
    where = "device" if on_device else "cpu"
    name, facts, inference = "train-" + where, outcome.facts, expect["probe"]["inference"]
    if crash(outcome) or not facts:
        driver = "" if on_device else missing_driver_library(final_error(outcome.tail), expect)
        if driver:
            reason = msg("the framework needs {0}, which only a host with the driver supplies", driver)
            return [check(name, "skip", reason)]
        return [check(name, "fail", crash(outcome) or msg("it ended without a result\n") + outcome.tail)]
    faults = training_faults(facts, inference) + (device_faults(outcome, expect) if on_device else [])
    if faults:
        return [check(name, "fail", "; ".join(faults))]
    if on_device and facts.get("placement_unknown"):
        return [check(name, "skip", msg("the step ran, but this release does not tell on which device"))]
    result = msg(
        "loss {0} to {1}, weights changed", format(facts["losses"][0], ".3f"), format(facts["losses"][-1], ".3f")
    )
    detail = msg(
        "{0} {1} {2} on {3}: {4}, checkpoint loads",
        expect["framework"],
        facts["version"],
        "ran inference" if inference else "trained",
        expect["probe"]["device"] if on_device else "the CPU",
        "relative error {:.2g}".format(max(facts["losses"])) if inference else result,
    )
    checks = [
        check(name, "pass", detail),
        timing_check("times-" + where, facts),
        _half_check("fp16-" + where, facts, on_device),
    ]
    if on_device and (expect["probe"]["fallback_patterns"] or "on_cpu" in facts):
        checks.append(fallback_check("fallback", sorted({*outcome.fell_back, *facts.get("on_cpu", ())})))
    elif on_device:
        checks.append(check("fallback", "skip", msg("this framework does not tell which operators ran on the CPU")))
    return checks


def timing_check(name: str, facts: Facts) -> Dict[str, str]:
    median, slowest = statistics.median(facts["step_seconds"]), max(facts["step_seconds"])
    detail = msg(
        "start-up {0} s; then a step takes {1} ms (median), {2} ms at the slowest",
        format(facts["startup_seconds"], ".1f"),
        format(median * 1000, ".1f"),
        format(slowest * 1000, ".1f"),
    )
    limit = max(STALL_FACTOR * median, STALL_SECONDS)
    if any(seconds - queued > limit for seconds, queued in zip(facts["step_seconds"], facts["queued_seconds"])):
        return check(
            name, "warn", detail + msg(": it stalled"), msg("look for recompilation, or another job on the card")
        )
    return check(name, "pass", detail + (msg(", while the machine was busy") if slowest > limit else ""))


def _half_check(name: str, facts: Facts, on_device: bool) -> Dict[str, str]:
    if "fp16_losses" in facts:
        finite = all(map(math.isfinite, facts["fp16_losses"]))
        return (
            check(name, "pass", msg("steps in fp16 work"))
            if finite
            else check(name, "fail", msg("the fp16 loss is not finite"))
        )
    status = "warn" if on_device and "fp16_error" in facts else "skip"
    return check(
        name, status, msg("not supported here: ") + facts.get("fp16_error", msg("this stack has no fp16 training"))
    )


def fallback_check(name: str, operators: List[str]) -> Dict[str, str]:
    if not operators:
        return check(name, "pass", msg("no operator was seen to fall back to the CPU"))
    fix = msg("each costs a copy off the card and back; replace it, or use a later adapter")
    return check(name, "warn", msg("fell back to the CPU: ") + ", ".join(operators), fix)


def loaded_check(paths: List[str], expect: Dict[str, Any]) -> Dict[str, str]:
    """`paths` are the libraries of the step on the card."""
    own = [path for path in paths if matches(os.path.basename(path), expect["vendor_libraries"])]
    stubs = [path for path in own if set(path.split("/")[:-1]).intersection(expect["stub_folder_names"])]
    if stubs:
        fix = msg("take its folder off LD_LIBRARY_PATH and ld.so.conf, so that the real one is found")
        return about(
            stubs, check("loaded", "fail", msg("the step on the card loaded a stub: ") + ", ".join(stubs), fix)
        )
    return check(
        "loaded", "pass" if own else "skip", ", ".join(own) or msg("no step on a card loaded a vendor library")
    )


def collectives_check(outcomes: List[Outcome], on_device: bool) -> Dict[str, str]:
    crashed = [outcome for outcome in outcomes if crash(outcome) or not outcome.facts]
    if crashed:
        first = max(crashed, key=lambda outcome: (outcome.status or 0) > 0)  # the others were stopped because of it
        return check("collectives", "fail", crash(first) or msg("a process ended without a result"))
    ranks, world = [outcome.facts for outcome in outcomes], len(outcomes)
    faults = {fault for facts in ranks for fault in training_faults(facts, False)}
    if any(facts["total"] != world * (world + 1) / 2 for facts in ranks):
        faults.add(msg("the all-reduce gave a wrong sum"))
    if not all(math.isclose(facts["fingerprint"], ranks[0]["fingerprint"], rel_tol=1e-6) for facts in ranks):
        faults.add(msg("the processes ended with different weights"))
    if faults:
        return check("collectives", "fail", "; ".join(sorted(faults)))
    if world == 1:
        return check("collectives", "skip", msg("{0} starts, but one process exchanges nothing", ranks[0]["backend"]))
    detail = "{} process(es) over {}{}: all-reduce, a data-parallel step, and its checkpoint loads on a CPU"
    return check("collectives", "pass", detail.format(world, ranks[0]["backend"], BETWEEN_CARDS if on_device else ""))
