"""A report as one HTML page that needs nothing else, to hand to a colleague or to a vendor's support."""

from collections.abc import Sequence
from typing import NamedTuple

from envbuild.checks.formats import LEVEL_MEANINGS, UNPRINTABLE
from envbuild.checks.report import Report
from envbuild.image.space import Share
from envbuild.messages import Message, is_english, msg, translated
from envbuild.progress import size_text
from envbuild.templates import render_template

PAGE_FILE = "report.html"
WIDTH, HEIGHT = 360, 140  # of a plot, inside its axes
_WORST_FIRST = ("fail", "warn", "pass")


class Plot(NamedTuple):
    title: str
    points: str  # as SVG takes them
    top: str  # the value at the upper edge; the lower one is 0
    steps: int


def _plot(title: Message, values: Sequence[float | None]) -> Plot:
    top = max((value for value in values if value), default=1)
    step = WIDTH / max(len(values) - 1, 1)
    points = (f"{n * step:.1f},{HEIGHT * (1 - value / top):.1f}" for n, value in enumerate(values) if value is not None)
    return Plot(translated(title), " ".join(points), f"{top:.3g}", len(values))


def _plots(report: Report) -> list[Plot]:
    plots = []
    for where, timing in report.timings.items():
        place = msg("the CPU") if where == "cpu" else msg("the accelerator")
        if timing.losses:
            plots.append(_plot(msg("Loss on {0}", place), timing.losses))
        startup = f"{timing.startup_seconds:.1f}"
        title = msg("Milliseconds for each step on {0}, after {1} s of start-up", place, startup)
        plots.append(_plot(title, [seconds * 1000 for seconds in timing.step_seconds]))
    return plots


def as_page(report: Report, total: int, folders: Sequence[Share]) -> str:
    titles = {
        "unproven": msg("What was not proven"),
        "tried": msg("What was checked"),
        "plots": msg("The training step"),
        "space": msg("What takes the space: {0} in all", size_text(total)),
        "step": msg("Number of the step"),
        "twin": msg("It is a CPU twin: no vendor part is in it."),
    }
    page = render_template(
        "checks/report.html.j2",
        report=report,
        language="en" if is_english() else "zh",
        verdict=translated(report.verdict),
        meaning=translated(LEVEL_MEANINGS[report.level]),
        unproven=translated(report.message("unproven")),
        titles={name: translated(text) for name, text in titles.items()},
        tried=[check for status in _WORST_FIRST for check in report.checks if check.status == status],
        skipped=[check for check in report.checks if check.status == "skip"],
        plots=_plots(report),
        width=WIDTH,
        height=HEIGHT,
        folders=[(share.name, size_text(share.size), 100 * share.size / folders[0].size) for share in folders],
    )
    return UNPRINTABLE.sub("", page)
