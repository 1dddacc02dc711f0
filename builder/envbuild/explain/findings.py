"""What a log turned out to say."""

from collections.abc import Iterable, Sequence
from typing import Literal

from envbuild.datafiles import Data
from envbuild.messages import msg, plural


class Finding(Data, omit_defaults=False):
    line: int  # counted from 1
    cause: str
    fix: str
    id: str
    severity: Literal["failure", "warning"]
    likely: bool  # the cause is inferred, not confirmed; `cause` then says so too
    text: str  # of that line
    source: str
    count: int = 1  # of lines like it
    echoes: int = 0  # other lines that only follow from it
    subject: str = ""  # the library, program, module, package or symbol at fault, if the rule names one
    evidence: str = ""  # what an image's files say about it, if an image was given


class FatalLine(Data, omit_defaults=False):
    """A line that looks like the end of a job, and that no rule knows."""

    line: int
    text: str


class Steps(Data, omit_defaults=False):
    """The times of one graph, as the device's own software logged them."""

    name: str
    count: int
    first_seconds: float
    median_seconds: float  # of the later ones, if there are any: the first includes compilation

    def __str__(self) -> str:
        if self.count == 1:
            return msg("{0} ran once on the device, in {1}", self.name, _seconds(self.first_seconds))
        return msg(
            "{0} ran {1} times on the device: {2} a step (median), after {3} for the first",
            self.name,
            f"{self.count:,}",
            _seconds(self.median_seconds),
            _seconds(self.first_seconds),
        )


class Explanation(Data, omit_defaults=False):
    findings: tuple[Finding, ...]
    steps: tuple[Steps, ...]
    notes: tuple[str, ...]
    lines: int
    fatal_lines: tuple[FatalLine, ...] = ()  # only if no specific rule says what failed


def _seconds(time: float) -> str:
    return f"{time:.1f} s" if time >= 1 else msg("{0} ms", f"{time * 1000:.1f}")


def described_fatal(lines: Sequence[FatalLine]) -> list[str]:
    if not lines:
        return []
    heading = msg("No rule knows these lines, which are the last that look fatal:")
    return [heading, *(msg("  line {0}: {1}", each.line, each.text) for each in lines)]


def described(findings: Iterable[Finding]) -> list[str]:
    lines = []
    for each in findings:
        folded = each.count - 1 + each.echoes
        lines += [
            msg("line {0}: {1}", each.line, each.text),
            f"  {'cause' if each.severity == 'failure' else 'warning'}: {each.cause}",
            *([msg("  image: {0}", each.evidence)] if each.evidence else []),
            msg("  fix: {0}", each.fix),
            msg("  source: {0}", each.source),
        ]
        if folded:
            lines.append(
                msg("  folded away: {0} of the same trouble", plural(folded, "{0} more line", "{0} more lines"))
            )
    return lines
