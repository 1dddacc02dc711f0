"""Progress on stderr: bars on a terminal, plain lines elsewhere."""

import re
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from envbuild.errors import indented
from envbuild.messages import Message, msg, translated, verbatim
from envbuild.secrets import redact

if TYPE_CHECKING:
    from rich.progress import Progress

_guard = threading.RLock()
_display: "Progress | None" = None
_last_said = 0.0
_under_way: list[str] = []  # titles
_how_far: dict[str, str] = {}  # by title
_hushed = threading.Event()
MAX_SILENCE = 4.0  # seconds
_NEARLY = 0.99  # a bar is full only when it goes


def say(message: Message) -> None:
    """Show a message on stderr, with its later lines indented."""
    global _last_said
    text = wrapped(indented(redact(translated(message))), sys.stderr)
    with _guard:
        _last_said = time.monotonic()
        if _display:
            _display.console.print(text, markup=False, highlight=False, soft_wrap=True)
        else:
            print(text, file=sys.stderr, flush=True)


def wrapped(text: str, stream: TextIO) -> str:
    """A terminal would break lines in mid-word. A command in backticks stays whole, so that it can be copied."""
    if not stream.isatty():
        return text
    width, lines = shutil.get_terminal_size().columns, []
    for line in text.split("\n"):
        indent = " " * min(len(line) - len(line.lstrip()) or 2, width // 2)
        lines.append("")
        for word in re.findall(r" *(?:`[^`]*`|\S)+", line):
            if lines[-1].strip() and len(lines[-1] + word) > width:
                lines.append(indent + word.lstrip())
            else:
                lines[-1] += word
    return "\n".join(lines)


def keep_talking(interval: float = MAX_SILENCE) -> None:
    """From now on, say that work goes on whenever nothing has been shown for that long."""
    global _last_said
    started = _last_said = time.monotonic()

    def watch() -> None:
        global _last_said
        while True:
            time.sleep(interval / 8)
            with _guard:
                if _display or _hushed.is_set():  # a bar has a clock of its own
                    _last_said = time.monotonic()
                elif time.monotonic() - _last_said > interval:
                    title = _under_way[-1] if _under_way else "Working"
                    state = _how_far.get(title, "still going")
                    say(f"  {title.strip()}: {state}, {time.monotonic() - started:.0f} s in all")

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def hushed() -> Iterator[None]:
    """While the terminal is a job's or a shell's."""
    _hushed.set()
    try:
        yield
    finally:
        _hushed.clear()


def note_progress(text: str) -> None:
    """Where there is no bar, the next line that says that work goes on tells how far it is."""
    _how_far[_under_way[-1] if _under_way else ""] = text


def warn(message: Message) -> None:
    say(msg("warning: {0}", message))


def size_text(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} B"


@contextmanager
def activity(name: Message, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show work under way. Call the yielded function with each amount done."""
    title = redact(translated(name))
    if not sys.stderr.isatty():
        say(verbatim(f"{title} ..."))
        _under_way.append(title)
        try:
            yield lambda amount: None
        finally:
            _under_way.remove(title)
        return
    global _display
    started = time.monotonic()
    with _guard:
        display = _display = _display or _start_display()
        task = display.add_task(title, total=total or None)
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done
        with _guard:
            done += amount
            display.update(task, completed=min(done, (total or 0) * _NEARLY))

    try:
        yield advance
        say(verbatim(f"{title} ({time.monotonic() - started:.1f} s)"))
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
