"""Reading a log once, in constant memory, and noting which rules match where."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from envbuild.explain.decoding import BLOCK, decoded, without_colours
from envbuild.explain.findings import Explanation, FatalLine, Finding
from envbuild.explain.folding import FAILURES, Hit, excerpt, false_successes, fold
from envbuild.explain.rules import Rule, Wording, load_rules
from envbuild.explain.search import TextSearch
from envbuild.explain.steps import StepTimes
from envbuild.explain.tail import LAST_LINES, Suspect, Tail, is_raised, is_relayed, is_remark, is_warning

_PRECEDENCE = {"cause": 0, "harmless": 0, "warning": 1, "symptom": 2, "echo": 3, "error": 4, "false-success": 5}
_CHAINED = "he above exception"  # in both of Python's ways to link tracebacks
SHORTLY = 500  # lines
SHOWN = 5  # fatal lines
_UNKNOWN_EXCEPTION = "python-exception"  # the rule that only quotes it


class Reader:
    def __init__(self, own_rules: Sequence[Path] = ()) -> None:
        table = load_rules(own_rules)
        self.general = [rule for rule in table.rules if rule.kind == "general"]
        specific = (rule for rule in table.rules if rule.kind != "general")
        self.rules = sorted(specific, key=lambda rule: _PRECEDENCE[rule.kind])
        self.marks = {text: 0 for rule in self.rules for text in (rule.after, rule.not_after, rule.cleared_by) if text}
        self.marks[_CHAINED] = 0
        self.rules_for: dict[str, list[int]] = {text: [] for text in self.marks}
        for index, rule in enumerate(self.rules):
            for text in rule.text:
                self.rules_for.setdefault(text, []).append(index)
        self.wordings = table.wordings
        for wording in self.wordings:
            for text in wording.text:
                self.rules_for.setdefault(text, [])
        self.search = TextSearch(self.rules_for)
        self.tail = Tail()
        self.timers = [StepTimes(timing) for timing in table.timings]
        self.hits: dict[str, Hit] = {}
        self.remarks: dict[str, Hit] = {}  # of recoverable rules, in lines that were logged as warnings
        self.lines = 0
        self.waiting = bytearray()

    def add_line(self, line: str) -> None:
        self.waiting += line.removesuffix("\n").encode(errors="replace") + b"\n"
        if len(self.waiting) >= BLOCK:
            self._flush()

    def add_block(self, block: bytes) -> None:
        block = without_colours(block)
        number, counted = self.lines + 1, 0
        for (start, end), texts in sorted(self.search.places(block).items()):
            number += block.count(b"\n", counted, start)
            counted = start
            self._judge(number, decoded(block[start:end]), texts)
        for timer in self.timers:
            timer.add_block(block, self.lines + 1)
        self.tail.add_block(block, self.lines + 1)
        self.lines += block.count(b"\n")

    def conclude(self, has_failed: bool = True) -> Explanation:
        """Unless the caller knows that the program failed, a failure is reported only if the log shows one."""
        self._flush()
        hits = [self._by_meaning(hit) for hit in self.hits.values() if self._stands(hit)]
        is_explained = any(hit.rule.kind in ("cause", "error", "symptom", "general") for hit in hits)
        suspects = [] if is_explained else self.tail.suspects(self._is_known)
        has_failed |= any(hit.rule.kind in FAILURES for hit in hits)
        if not has_failed and not any(suspect.is_error and suspect.is_telling for suspect in suspects):
            suspects = [suspect for suspect in suspects if suspect.is_error]
        # An echo that suggests a cause, such as a kill, is better evidence than a general rule.
        has_lead = any(hit.rule.kind == "echo" and hit.rule.likely for hit in hits)
        if not has_lead and (general := self._general_hit([each for each in suspects if each.is_telling])):
            hits.append(general)
            suspects = [each for each in suspects if each.line != general.line]
        findings = fold(hits)
        last_warnings = [] if findings or suspects else self._last_warnings()
        if not (last_warnings or suspects or any(hit.rule.kind in FAILURES for hit in hits)):
            suspects = self.tail.closing_complaint(self._is_known)
            if general := self._general_hit(suspects):
                last_warnings, suspects = [replace(general.finding(), severity="warning")], []
        buffered = [finding for timer in self.timers if (finding := timer.buffering())]
        return Explanation(
            findings=(*last_warnings, *findings, *buffered),
            steps=tuple(steps for timer in self.timers for steps in timer.summary()),
            notes=tuple(false_successes(hits, findings)),
            lines=self.lines,
            fatal_lines=tuple(FatalLine(line=each.line, text=excerpt(each.text)) for each in suspects[-SHOWN:]),
        )

    def _flush(self) -> None:
        self.add_block(bytes(self.waiting))
        self.waiting.clear()

    def _judge(self, number: int, line: str, texts: list[str]) -> None:
        for text in texts:
            if text in self.marks:
                self.marks[text] = number
        for rule, match, found_by in self._matches(number, line, texts):
            # A message may itself mention warnings or a log level, so only what stands before it counts.
            before = line[: min((line.find(text) for text in found_by if text in line), default=0)]
            if not (rule.recoverable and is_remark(before)) or is_relayed(line):
                self._note(self.hits, rule, number, line, match)
                return
            if is_warning(before):
                self._note(self.remarks, rule, number, line, match)

    def _matches(self, number: int, line: str, texts: list[str]) -> Iterator[tuple[Rule, re.Match[str], Sequence[str]]]:
        """The rules that match a line or what it means, best first, each with the texts that led to it."""
        meant, found_by = self._meaning(line, texts)
        direct = self._rules_with(texts)
        indirect = self._rules_with(text for text in self.rules_for if text in meant) if meant else set()
        for index in sorted(direct | indirect):
            rule = self.rules[index]
            if index in direct and (match := self._match(rule, number, line)):
                yield rule, match, rule.text
            elif index in indirect and (match := self._match(rule, number, meant)):
                yield _at_second_hand(rule, line), match, found_by

    def _rules_with(self, texts: Iterable[str]) -> set[int]:
        return {index for text in texts for index in self.rules_for[text]}

    def _meaning(self, line: str, texts: list[str]) -> tuple[str, Sequence[str]]:
        for wording in self.wordings:
            if any(text in wording.text for text in texts) and (match := _match_in(wording, line)):
                return wording.means.format(**match.groupdict("")), wording.text
        return "", ()

    def _note(self, hits: dict[str, Hit], rule: Rule, number: int, line: str, match: re.Match[str]) -> None:
        # A first-hand line replaces a second-hand one, which might not stand.
        if rule.id not in hits or (hits[rule.id].rule.at_end and not rule.at_end):
            hits[rule.id] = Hit(rule, number, line, self.marks[_CHAINED])
        hits[rule.id].add(number, match.groupdict(""))

    def _by_meaning(self, hit: Hit) -> Hit:
        """A general rule may know the kind of an exception that would otherwise only be quoted."""
        if hit.rule.id == _UNKNOWN_EXCEPTION and (general := self._general_hit([Suspect(hit.line, hit.whole_text)])):
            general.count = hit.count
            return general
        return hit

    def _general_hit(self, suspects: Sequence[Suspect]) -> Hit | None:
        for rule in self.general:
            for suspect in suspects:
                if match := _match_in(rule, suspect.text):
                    hit = Hit(rule, suspect.line, suspect.text, chained_at=0)
                    hit.add(suspect.line, match.groupdict(""))
                    return hit
        return None

    def _last_warnings(self) -> list[Finding]:
        """A warning that a log ends on, with nothing else wrong, is what its reader is asking about."""
        last = (hit for hit in self.remarks.values() if self.lines - hit.line < LAST_LINES and self._stands(hit))
        return [replace(hit.finding(), severity="warning") for hit in last][:1]

    def _match(self, rule: Rule, number: int, line: str) -> re.Match[str] | None:
        if rule.after:
            before = self.marks[rule.after]
            excuse = self.marks.get(rule.not_after, 0)
            if not before or number - before > SHORTLY or (excuse and excuse >= before - 1):
                return None
        return _match_in(rule, line)

    def _is_known(self, line: str) -> bool:
        """Whether a rule has already had its say on that line."""
        rules = (hit.rule for hit in self.hits.values())
        return any(any(text in line for text in rule.text) and _match_in(rule, line) for rule in rules)

    def _stands(self, hit: Hit) -> bool:
        withdrawn = self.marks.get(hit.rule.cleared_by, 0) >= hit.last_line
        may_go_on = hit.rule.recoverable or hit.rule.at_end
        if may_go_on and not is_raised(hit.text) and self.tail.last_progress() > hit.last_line:
            return False
        return not withdrawn and not (hit.rule.at_end and self.lines - hit.last_line >= LAST_LINES)


def _at_second_hand(rule: Rule, line: str) -> Rule:
    """A program's own words may hide another reason, or report a probe that does no harm."""
    kind = "symptom" if rule.kind == "cause" else rule.kind
    return replace(rule, kind=kind, likely=True, recoverable=True, at_end=not is_raised(line))


def _match_in(rule: Rule | Wording, line: str) -> re.Match[str] | None:
    return None if rule.unless and re.search(rule.unless, line) else re.search(rule.pattern, line)
