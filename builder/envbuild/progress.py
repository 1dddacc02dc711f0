"""Progress on stderr: one live line on a terminal; elsewhere a line for each step, and a heartbeat."""

import re
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TextIO

from envbuild.errors import indented
from envbuild.messages import Message, msg, translated
from envbuild.secrets import redact
from envbuild.text import display_width

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

HEARTBEAT_SECONDS = 30.0
# A line may break after any Chinese character. A command in backticks stays whole, so that it can be copied.
_WORD = re.compile(r" *（?(?:(?:`[^`]*`|[^\s（\u4e00-\u9fff])+|\S[，。；：、？）]*)")


@dataclass(eq=False)
class Task:
    """A step that is under way."""

    title: Message
    total: float | None = None
    done: float = 0
    started: float = field(default_factory=time.monotonic)

    def advance(self, amount: float) -> None:
        with _lock:
            self.done += amount

    @property
    def percent(self) -> int:
        """Never 100: a task that is complete is no longer shown."""
        return min(int(100 * self.done / (self.total or 1)), 99)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started


_lock = threading.RLock()
_tasks: list[Task] = []  # the last is the current one
_live: "Live | None" = None
_last_said = 0.0
_paused = threading.Event()


def say(message: Message) -> None:
    """Show a message on stderr, with its later lines indented."""
    global _last_said
    text = wrapped(indented(redact(translated(message))), sys.stderr)
    with _lock:
        _last_said = time.monotonic()
        if _live:
            _live.console.out(text, highlight=False)
        else:
            print(text, file=sys.stderr, flush=True)


def warn(message: Message) -> None:
    say(msg("warning: {0}", message))


def wrapped(text: str, stream: TextIO) -> str:
    """Break long lines between words if the stream is a terminal, which would break them in mid-word."""
    if not stream.isatty():
        return text
    width, lines = shutil.get_terminal_size().columns, []
    for line in text.split("\n"):
        indent = " " * min(len(line) - len(line.lstrip()) or 2, width // 2)
        lines.append("")
        for word in _WORD.findall(line):
            if lines[-1].strip() and display_width(lines[-1] + word) > width:
                lines.append(indent + word.lstrip())
            else:
                lines[-1] += word
    return "\n".join(lines)


def size_text(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} B"


@contextmanager
def activity(name: Message, total: float | None = None) -> Iterator[Task]:
    """Show a step while it runs, and leave one line for it."""
    if not sys.stderr.isatty():
        say(msg("{0} ...", name))
    with under_way(Task(name, total)) as task:
        yield task
    if sys.stderr.isatty():
        say(msg("{0} ({1} s)", name, f"{task.seconds:.1f}"))


@contextmanager
def under_way(task: Task) -> Iterator[Task]:
    """Make the live line and the heartbeat tell of this task."""
    global _live
    with _lock:
        _tasks.append(task)
        if not _live and sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live

            _live = Live(
                console=Console(stderr=True),
                get_renderable=_live_line,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            _live.start(refresh=True)
    try:
        yield task
    finally:
        with _lock:
            _tasks.remove(task)
            if _live and not _tasks:
                _live.stop()
                _live = None


def _live_line() -> "Table":
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    line = Table.grid(padding=(0, 2))
    for task in _tasks[-1:]:
        title = Text(redact(translated(task.title)), no_wrap=True, overflow="ellipsis")
        bar = (ProgressBar(completed=task.percent, width=20), f"{task.percent}%") if task.total else ()
        line.add_row(title, *bar, f"{task.seconds:.0f} s")
    for column in line.columns[1:]:  # on a narrow terminal, only the title gives way
        column.no_wrap = True
    return line


def start_heartbeat(interval: float = HEARTBEAT_SECONDS) -> None:
    """From now on, name the current step whenever nothing has been shown for that long."""
    global _last_said
    _last_said = time.monotonic()

    def beat() -> None:
        global _last_said
        while True:
            time.sleep(interval / 60)
            with _lock:
                if (_live and not _live.console.is_dumb_terminal) or _paused.is_set():
                    _last_said = time.monotonic()
                elif time.monotonic() - _last_said > interval:
                    say(msg("  [{0}]", _state_of(_tasks[-1]) if _tasks else msg("still running")))

    threading.Thread(target=beat, daemon=True).start()


def _state_of(task: Task) -> Message:
    if task.total:
        return msg("{0}: {1}% after {2} s", task.title, task.percent, int(task.seconds))
    return msg("{0}: still running after {1} s", task.title, int(task.seconds))


@contextmanager
def heartbeat_paused() -> Iterator[None]:
    """Keep quiet while a job or a shell has the terminal."""
    _paused.set()
    try:
        yield
    finally:
        _paused.clear()
