"""Reading a log once, in constant memory, and noting which rules match where."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from envbuild.explain.decoding import BLOCK, decoded, without_colours
from envbuild.explain.findings import Explanation, FatalLine, Finding
from envbuild.explain.folding import FAILURES, Hit, excerpt, fold
from envbuild.explain.rules import Rule, Wording, load_rules
from envbuild.explain.search import TextSearch
from envbuild.explain.steps import StepTimes
from envbuild.explain.tail import IGNORED, LAST_LINES, Suspect, Tail, is_error, is_raised, is_remark, is_warning
from envbuild.messages import Message, msg
from envbuild.payload.messages import filled

_PRECEDENCE = {"cause": 0, "harmless": 0, "warning": 1, "symptom": 2, "echo": 3, "error": 4, "false-success": 5}
_CHAINED = "he above exception"  # in both of Python's ways to link tracebacks
_TRACEBACK = "Traceback (most recent call last)"
# A child's exception, which a supervisor logged as INFO like all of that child's output.
_RELAYED = re.compile(r"\bINFO\W+(?:(?:[a-z_]+\.)+[A-Z][a-z]\w+|[A-Z]\w+(?:Error|Exception)): ")
AFTER_WITHIN = 500  # lines
MAX_SHOWN = 5  # fatal lines
_UNKNOWN_EXCEPTION = "python-exception"  # the rule that only quotes it
_SYNTAX_ERROR, _INSTALLED = "syntax-refused", "Successfully installed"


class Reader:
    def __init__(self, own_rules: Sequence[Path] = ()) -> None:
        table = load_rules(own_rules)
        self.general = [rule for rule in table.rules if rule.kind == "general"]
        specific = (rule for rule in table.rules if rule.kind != "general")
        self.rules = sorted(specific, key=lambda rule: _PRECEDENCE[rule.kind])
        watched = {_CHAINED, _TRACEBACK, _INSTALLED, IGNORED, *(rule.after for rule in self.rules if rule.after)}
        self.last_seen = dict.fromkeys(watched, 0)  # the number of the last line that held each
        self.rules_for: dict[str, list[int]] = {}
        for index, rule in enumerate(self.rules):
            for text in rule.text:
                self.rules_for.setdefault(text, []).append(index)
        self.wordings = table.wordings
        self.search = TextSearch(watched.union(self.rules_for, *(wording.text for wording in self.wordings)))
        self.tail = Tail()
        self.timers = [StepTimes(timing) for timing in table.timings]
        self.hits: dict[str, Hit] = {}
        self.remarks: dict[str, Hit] = {}  # of recoverable rules, in lines that were logged as warnings
        self.waiting = bytearray()

    def add_line(self, line: str) -> None:
        self.waiting += line.removesuffix("\n").encode(errors="replace") + b"\n"
        if len(self.waiting) >= BLOCK:
            self._flush()

    def add_block(self, block: bytes) -> None:
        block = without_colours(block)
        number, counted = self.tail.lines + 1, 0
        for (start, end), texts in sorted(self.search.places(block).items()):
            number += block.count(b"\n", counted, start)
            counted = start
            self._match_line(number, decoded(block[start:end]), texts)
        for timer in self.timers:
            timer.add_block(block, self.tail.lines + 1)
        self.tail.add_block(block)

    def conclude(self, has_failed: bool = True) -> Explanation:
        """Return what was found. Unless the caller knows that the program failed, only the log can show a failure."""
        self._flush()
        hits = [self._classified(hit) for hit in self.hits.values() if self._still_counts(hit)]
        is_explained = any(hit.rule.kind in ("cause", "error", "symptom", "general") for hit in hits)
        suspects = [] if is_explained else self.tail.suspects(self._is_known)
        has_failed |= any(hit.rule.kind in FAILURES for hit in hits)
        if not has_failed and not any(is_error(suspect.text) and suspect.is_strong for suspect in suspects):
            suspects = [suspect for suspect in suspects if is_error(suspect.text)]
        # An echo that suggests a cause, such as a kill, is better evidence than a general rule.
        has_lead = any(hit.rule.kind == "echo" and hit.rule.likely for hit in hits)
        if not has_lead and (general := self._general_hit([suspect for suspect in suspects if suspect.is_strong])):
            hits.append(general)
            suspects = [suspect for suspect in suspects if suspect.line != general.line]
        findings = fold(hits)
        failures = [hit for hit in hits if hit.rule.kind in FAILURES]
        last_warnings = [] if findings or suspects else self._last_warnings()
        if not (last_warnings or suspects or failures):
            suspects = self.tail.trouble_at_end(self._is_known)
            if general := self._general_hit(suspects):
                last_warnings, suspects = [replace(general.finding(), severity="warning")], []
        buffered = [finding for timer in self.timers if (finding := timer.buffering())]
        misleading = [hit for hit in hits if failures and hit.rule.kind == "false-success"]
        return Explanation(
            findings=(*last_warnings, *findings, *buffered),
            steps=tuple(steps for timer in self.timers for steps in timer.summary()),
            notes=tuple(msg("line {0}: {1}", hit.last_line, Message(hit.rule.cause, {})) for hit in misleading),
            lines=self.tail.lines,
            fatal_lines=tuple(FatalLine(line=line, text=excerpt(text)) for line, text, _ in suspects[-MAX_SHOWN:]),
        )

    def _flush(self) -> None:
        self.add_block(bytes(self.waiting))
        self.waiting.clear()

    def _match_line(self, number: int, line: str, texts: list[str]) -> None:
        self.last_seen.update((text, number) for text in texts if text in self.last_seen)
        if self.last_seen[IGNORED] and self.last_seen[IGNORED] >= self.last_seen[_TRACEBACK] - 1:
            self.last_seen[_TRACEBACK] = 0  # Python goes on after such a traceback
        for rule, match, found_by in self._matches(number, line, texts):
            # A message may itself mention warnings or a log level, so only what stands before it counts.
            before = line[: min((line.find(text) for text in found_by if text in line), default=0)]
            if not (rule.recoverable and is_remark(before)) or _RELAYED.search(line):
                self._record(self.hits, rule, number, line, match)
                return
            if is_warning(before):
                self._record(self.remarks, rule, number, line, match)

    def _matches(self, number: int, line: str, texts: list[str]) -> Iterator[tuple[Rule, re.Match[str], Sequence[str]]]:
        """Yield the rules that match a line or what it means, best first, each with the texts that led to it."""
        meant, found_by = self._meaning(line, texts)
        direct = self._rules_with(texts)
        indirect = self._rules_with(text for text in self.rules_for if text in meant) if meant else set()
        for index in sorted(direct | indirect):
            rule = self.rules[index]
            if rule.after and self.last_seen[rule.after] < max(1, number - AFTER_WITHIN):
                continue
            if index in direct and (match := _match_in(rule, line)):
                yield rule, match, rule.text
            elif index in indirect and (match := _match_in(rule, meant)):
                yield _weakened(rule, line), match, found_by

    def _rules_with(self, texts: Iterable[str]) -> set[int]:
        return {index for text in texts for index in self.rules_for.get(text, ())}

    def _meaning(self, line: str, texts: list[str]) -> tuple[str, Sequence[str]]:
        for wording in self.wordings:
            if any(text in wording.text for text in texts) and (match := _match_in(wording, line)):
                return filled(wording.means, match.groupdict("")), wording.text
        return "", ()

    def _record(self, hits: dict[str, Hit], rule: Rule, number: int, line: str, match: re.Match[str]) -> None:
        # A direct match replaces one through a wording, which counts only at the log's end.
        if rule.id not in hits or (hits[rule.id].rule.at_end and not rule.at_end):
            hits[rule.id] = Hit(rule, number, line, self.last_seen[_CHAINED])
        hits[rule.id].add(number, match.groupdict(""))

    def _classified(self, hit: Hit) -> Hit:
        """Replace an exception that is only quoted with a general rule's hit, if one knows its kind."""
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
        """Return the warning that the log ends on. With nothing else wrong, that is what the user is asking about."""
        last = (hit for hit in self.remarks.values() if self.tail.lines - hit.line < LAST_LINES)
        return [replace(hit.finding(), severity="warning") for hit in last if self._still_counts(hit)][:1]

    def _is_known(self, line: str) -> bool:
        """Whether a rule that has matched in this log matches that line."""
        rules = (hit.rule for hit in self.hits.values())
        return any(any(text in line for text in rule.text) and _match_in(rule, line) for rule in rules)

    def _still_counts(self, hit: Hit) -> bool:
        if hit.rule.id == _SYNTAX_ERROR and self.last_seen[_INSTALLED] > hit.last_line:
            return False  # pip shows the files that it cannot compile, and goes on
        may_go_on = hit.rule.recoverable or hit.rule.at_end
        if may_go_on and not is_raised(hit.text) and self.tail.last_progress > hit.last_line:
            return False
        return not (hit.rule.at_end and self.tail.lines - hit.last_line >= LAST_LINES)


def _weakened(rule: Rule, line: str) -> Rule:
    """Make a rule less sure for a match through a wording, which may hide another reason or be a harmless probe."""
    kind = "symptom" if rule.kind == "cause" else rule.kind
    return replace(rule, kind=kind, likely=True, recoverable=True, at_end=not is_raised(line))


def _match_in(rule: Rule | Wording, line: str) -> re.Match[str] | None:
    return None if rule.unless and re.search(rule.unless, line) else re.search(rule.pattern, line)
