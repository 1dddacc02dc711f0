"""From the rules that matched to findings: the first real cause first, and its echoes folded into it."""

from collections.abc import Sequence

from envbuild.catalog.os_packages import install_advice
from envbuild.explain.decoding import printable
from envbuild.explain.findings import Finding, marked_likely
from envbuild.explain.rules import INSTALLABLE, Rule
from envbuild.messages import Message
from envbuild.secrets import redact

MAX_VALUES = 40
MAX_TEXT = 300
DETAILS_WITHIN = 60  # lines after a symptom
FAILURES = ("cause", "error", "symptom", "echo", "general")


class Hit:
    """Every line that one rule matched."""

    def __init__(self, rule: Rule, line: int, text: str, chained_at: int) -> None:
        self.rule = rule
        self.chained_at = chained_at  # the last line before it that links two tracebacks
        self.line = self.last_line = line
        self.whole_text = text
        self.text = excerpt(text, rule.text)
        self.count = 0
        self.values: dict[str, dict[str, None]] = {}

    def add(self, line: int, groups: dict[str, str]) -> None:
        self.count += 1
        self.last_line = line
        # A warning lists all that it names, such as operators. Of a failure, the first is what matters.
        if self.rule.kind == "warning" or self.count == 1:
            for name, value in groups.items():
                if len(known := self.values.setdefault(name, {})) < MAX_VALUES:
                    known[value] = None

    def finding(self, echoes: int = 0) -> Finding:
        rule = self.rule
        values = {name: redact(printable(", ".join(known))) for name, known in self.values.items()}
        subject = values.get(rule.subject, "")
        if rule.subject in INSTALLABLE:
            values.setdefault("install", install_advice([subject.rpartition("/")[2]]))
        cause = Message(rule.cause, values)
        return Finding(
            line=self.line,
            cause=marked_likely(cause) if rule.likely else cause,
            fix=Message(rule.fix, values),
            code=rule.id,
            id=rule.id,
            severity="warning" if rule.kind == "warning" else "failure",
            likely=rule.likely,
            text=self.text,
            source=rule.source,
            count=self.count,
            echoes=echoes,
            subject=subject,
        )


def excerpt(line: str, texts: Sequence[str] = ()) -> str:
    """Return a line without secrets or control characters, cut to the part around the first of the texts."""
    line = redact(printable(line))
    if len(line) <= MAX_TEXT:
        return line
    start = max(0, min((line.find(text) for text in texts if text in line), default=0) - MAX_TEXT // 3)
    before, after = "... " if start else "", " ..." if start + MAX_TEXT < len(line) else ""
    return before + line[start : start + MAX_TEXT] + after


def fold(hits: Sequence[Hit]) -> list[Finding]:
    ordered = sorted(hits, key=lambda hit: hit.line)
    failures = [hit for hit in ordered if hit.rule.kind in FAILURES]
    candidates = [hit for hit in failures if hit.rule.kind != "echo"] or failures
    cause = next((hit for hit in candidates if hit.rule.kind == "cause"), None)
    if cause and _leads_to(candidates[0], cause):
        candidates = candidates[candidates.index(cause) :]
    kept = candidates[:1] + [hit for hit in candidates[1:] if hit.rule.kind == "cause"]
    echoes = sum(hit.count for hit in failures if hit not in kept)
    warnings = [hit for hit in ordered if hit.rule.kind == "warning"]
    return [hit.finding(echoes if hit in kept[:1] else 0) for hit in kept + warnings]


def _leads_to(error: Hit, cause: Hit) -> bool:
    """Whether both lines are parts of one message, so that the later one explains the earlier."""
    distance = cause.line - error.line
    if error.rule.kind == "symptom":
        return distance <= DETAILS_WITHIN
    return (error.text.endswith(":") and distance <= 3) or 0 < cause.chained_at - error.line <= 3
