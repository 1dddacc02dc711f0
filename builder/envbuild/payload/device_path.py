"""The checks of the accelerator's code path: judging the stack's trials, and saying what is left unproven."""

import glob
import os
import re
from string import Template
from typing import Any, Mapping, Sequence, Tuple

from .evidence import BETWEEN_CARDS, Outcome, missing_driver_library, no_result
from .measure import matches
from .messages import Message, joined, msg
from .results import Finding, Result, faulty, unpacked

CHECKS = ("adapter", "device-libraries", "kernel-compile")
_NOTHING_TO_TRY = {
    "adapter": msg("no adapter is needed"),
    "device-libraries": msg("no library is known to be opened by name"),
    "kernel-compile": msg("no run-time compiler is known"),
}
NOT_NEEDED = "not-needed"  # the code of a skip that leaves nothing unproven


def link_driver_stubs(expect: Mapping[str, Any], folder: str) -> bool:
    """Link only the driver's stubs into the folder. Those of the stack would hide a library that is missing."""
    for stubs in expect["stub_folders"]:
        for path in glob.glob(os.path.join(glob.escape(Template(stubs).safe_substitute(os.environ)), "*")):
            link = os.path.join(folder, os.path.basename(path))
            if matches(os.path.basename(path), expect["host_libraries"]) and not os.path.lexists(link):
                os.symlink(path, link)
    return bool(os.listdir(folder))


def judge_trial(trial: Mapping[str, Any], outcome: Outcome, expect: Mapping[str, Any], has_card: bool) -> Result:
    name, title, facts = trial["check"], trial["run"].rpartition(".")[2], outcome.facts
    if "proved" in facts:
        return Result(name, "pass", unpacked(facts["proved"]))
    if "skipped" in facts:
        return Result(name, "skip", unpacked(facts["skipped"]))
    if "error" in facts:
        # A framework logs that the driver is missing whatever else goes wrong, so only the error itself can excuse.
        error = unpacked(facts["error"])
        driver = "" if has_card else missing_driver_library(error, expect) or _missing_driver_symbol(error, expect)
        if driver:
            return Result(name, "skip", msg("it needs {0}, which only a host with the driver supplies", driver))
        compilers_said = [line for line in outcome.tail.splitlines() if re.search(r"\b(error|fatal)\b", line)]
        shortened = error.with_arguments(lambda text: text[:1500])
        finding = Finding("trial-failed", shortened, output="\n".join(compilers_said[:4]))
    else:
        finding = no_result(outcome)
        finding = finding._replace(detail=msg("{0}: {1}", title, finding.detail))
    # An image with no framework is a base for others, which may yet add what is missing.
    status = "fail" if expect["framework"] and not trial["optional"] else "warn"
    return faulty(name, finding._replace(fix=Message(trial["fix"], {}), subjects=[title], status=status))


def _missing_driver_symbol(output: str, expect: Mapping[str, Any]) -> str:
    """Return the driver's function that a stub lacks, if nothing else is missing."""
    missing = re.findall(r"undefined symbol: (\w+)", output)
    return str(missing[0]) if missing and all(re.fullmatch(expect["host_symbols"], name) for name in missing) else ""


def combined(name: str, results: Sequence[Result], with_stubs: bool) -> Result:
    """Make one check of the results of its trials."""
    if not results:
        return Result(name, "skip", _NOTHING_TO_TRY[name], code=NOT_NEEDED if name == "adapter" else "")
    findings = [finding for result in results for finding in result.findings]
    if findings:
        return faulty(name, *findings)
    results = sorted(results, key=lambda result: result.status != "pass")
    detail = joined(dict.fromkeys(result.detail for result in results), "; ")
    if with_stubs and results[0].status == "pass":
        detail = msg("{0} (with the vendor's driver stubs)", detail)
    return Result(name, results[0].status, detail)


def unproven(results: Mapping[str, Tuple[str, str]], for_cards: bool, twin: bool) -> Message:
    """Say in one line, which may be empty, what was not shown. `results` holds each check's status and code."""
    if twin:
        return msg("Not proven by a twin: the vendor's software, and all that needs a card.")
    sentences = []
    if results.get("train-device", ("skip", ""))[0] != "pass":
        sentences.append(
            msg(
                "Not proven with no card: that the host's driver accepts the image, training on the card, "
                "collectives between cards."
            )
        )
    elif results.get("collectives") != ("pass", BETWEEN_CARDS):
        sentences.append(msg("Not proven: collectives between cards."))
    untried = [name for name in CHECKS if results.get(name, ("skip", "")) == ("skip", "")]
    if untried:
        sentences.append(msg("Not tried: {0}.", ", ".join(untried)))
    return joined(sentences if for_cards else [], " ")
