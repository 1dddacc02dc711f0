"""Progress on stderr: bars on a terminal, plain lines elsewhere."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from envbuild.secrets import redact

if TYPE_CHECKING:
    from rich.progress import Progress

_guard = threading.RLock()
_display: "Progress | None" = None


def say(message: str) -> None:
    with _guard:
        if _display:
            _display.console.print(redact(message), markup=False, highlight=False, soft_wrap=True)
        else:
            print(redact(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"warning: {message}")


def size_text(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} B"


@contextmanager
def activity(title: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show work under way. Call the yielded function with each amount done."""
    if not sys.stderr.isatty():
        say(f"{title} ...")
        yield lambda amount: None
        return
    global _display
    started = time.monotonic()
    with _guard:
        display = _display = _display or _start_display()
        task = display.add_task(redact(title), total=total)
    try:
        yield lambda amount: display.advance(task, amount)
        say(f"{title} ({time.monotonic() - started:.1f} s)")
    finally:
        with _guard:
            display.remove_task(task)
            if not display.tasks:
                display.stop()
                _display = None


def _start_display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    display.start()
    return display
