"""The checks of the accelerator's code path: judging the stack's trials, and saying what is left unproven."""

import glob
import os
import re
from string import Template
from typing import Any, Dict, List, Mapping, Sequence, Tuple

from .evidence import BETWEEN_CARDS, Outcome, about, check, crash, missing_driver_library
from .measure import matches
from .messages import msg

CHECKS = ("adapter", "device-libraries", "kernel-compile")
_NOTHING_TO_TRY = {
    "adapter": msg("no adapter is needed"),
    "device-libraries": msg("no library is known to be opened by name"),
    "kernel-compile": msg("no run-time compiler is known"),
}
_WORST_FIRST = ("fail", "warn", "pass", "skip")


def link_driver_stubs(expect: Mapping[str, Any], folder: str) -> bool:
    """Only the driver's: the vendor's folder has stubs of the stack too, which would hide a library that is missing."""
    for stubs in expect["stub_folders"]:
        for path in glob.glob(os.path.join(glob.escape(Template(stubs).safe_substitute(os.environ)), "*")):
            link = os.path.join(folder, os.path.basename(path))
            if matches(os.path.basename(path), expect["host_libraries"]) and not os.path.lexists(link):
                os.symlink(path, link)
    return bool(os.listdir(folder))


def judge_trial(
    trial: Mapping[str, Any], outcome: Outcome, expect: Mapping[str, Any], has_card: bool
) -> Dict[str, str]:
    name, title, facts = trial["check"], trial["run"].rpartition(".")[2], outcome.facts
    if "proved" in facts:
        return check(name, "pass", facts["proved"])
    if "skipped" in facts:
        return check(name, "skip", facts["skipped"])
    if "error" in facts:
        # A framework logs that the driver is missing whatever else goes wrong, so only the error itself can excuse.
        cause = facts["error"]
        compilers_said = [line for line in outcome.tail.splitlines() if re.search(r"\b(error|fatal)\b", line)]
        detail = "\n".join([cause[:1500], *compilers_said[:4]])
    else:
        cause, detail = "", "{}: {}".format(title, crash(outcome) or msg("it gave no result"))
    driver = "" if has_card else missing_driver_library(cause, expect) or _missing_driver_symbol(cause, expect)
    if driver:
        return check(name, "skip", msg("it needs {0}, which only a host with the driver supplies", driver))
    # An image with no framework is a base for others, which may yet add what is missing.
    is_needed = expect["framework"] and not trial["optional"]
    return about([title], check(name, "fail" if is_needed else "warn", detail, trial["fix"]))


def _missing_driver_symbol(output: str, expect: Mapping[str, Any]) -> str:
    """A stub need not have every function of the driver."""
    missing = re.findall(r"undefined symbol: (\w+)", output)
    return str(missing[0]) if missing and all(re.fullmatch(expect["host_symbols"], name) for name in missing) else ""


def combined(name: str, results: Sequence[Dict[str, Any]], with_stubs: bool) -> Dict[str, str]:
    """One check from the results of its trials."""
    if not results:
        return check(name, "skip", _NOTHING_TO_TRY[name])
    results = sorted(results, key=lambda result: _WORST_FIRST.index(result["status"]))
    status = results[0]["status"]
    if status in ("fail", "warn"):
        faults = [result for result in results if result["status"] in ("fail", "warn")]
        result = check(name, status, "\n".join(_distinct(faults, "detail")), "\n".join(_distinct(faults, "fix")))
        return about([finding["subject"] for fault in faults for finding in fault["findings"]], result)
    detail = "; ".join(_distinct(results, "detail"))
    if with_stubs and status == "pass":
        detail += msg(" (with the vendor's driver stubs)")
    return check(name, status, detail)


def _distinct(results: Sequence[Dict[str, str]], key: str) -> List[str]:
    return list(dict.fromkeys(result[key] for result in results))


def unproven(results: Mapping[str, Tuple[str, str]], for_cards: bool, twin: bool) -> str:
    """One line, or nothing. `results` holds each check's status and detail."""
    if twin:
        return msg("Not proven by a twin: the vendor's software, and all that needs a card.")
    if not for_cards:
        return ""
    nothing = ("skip", "")
    needs_card = []
    trained = results.get("train-device", nothing)[0] == "pass"
    if not trained:
        needs_card += [msg("that the host's driver accepts the image"), msg("training on the card")]
    status, detail = results.get("collectives", nothing)
    if status != "pass" or BETWEEN_CARDS not in detail:
        needs_card.append(msg("collectives between cards"))
    untried = [
        name
        for name in CHECKS
        if results.get(name, nothing)[0] == "skip" and results.get(name, nothing)[1] != _NOTHING_TO_TRY["adapter"]
    ]
    parts = []
    if needs_card:
        parts.append(
            "{}: {}.".format(msg("Not proven") if trained else msg("Not proven with no card"), ", ".join(needs_card))
        )
    if untried:
        parts.append(msg("Not tried: {0}.", ", ".join(untried)))
    return " ".join(parts)
