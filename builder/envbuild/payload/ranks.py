"""Running one process for each rank: output marked by rank, signals passed on, and all stopped when one fails."""

import os
import re
import selectors
import signal
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from typing import Deque, Dict, List, NamedTuple, Optional

TAIL_LINES = 20
MAX_LINE = 1 << 16
POLL_SECONDS = 0.05
PARTIAL_LINE_SECONDS = 1.0  # for the rest of a line, before its start is shown by itself
STOPPING = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)
PASSED_ON = (*STOPPING, signal.SIGUSR1, signal.SIGUSR2)


class Start(NamedTuple):
    rank: int
    command: List[str]
    env: Dict[str, str]
    folder: str


def write(data: bytes) -> None:
    with suppress(BrokenPipeError):  # training goes on with no reader
        while data:
            data = data[os.write(sys.stdout.fileno(), data) :]


def say(message: str) -> None:
    write("envbuild-launch: {}\n".format(message).encode("utf-8", "surrogateescape"))


class Rank:
    def __init__(self, start: Start) -> None:
        self.number = start.rank
        self.mark = "[rank {}] ".format(start.rank).encode()
        self.tail: Deque[bytes] = deque(maxlen=TAIL_LINES)
        self.pending = b""
        self.pending_since = 0.0
        self.process = subprocess.Popen(
            start.command,
            env=start.env,
            cwd=start.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # a group of its own, so that its data loaders are stopped with it
        )
        assert self.process.stdout
        self.pipe = self.process.stdout.fileno()

    def relay(self) -> bool:
        """Pass on what it has written. False at the end of its output."""
        data = os.read(self.pipe, MAX_LINE)
        if not self.pending:
            self.pending_since = time.monotonic()
        *lines, self.pending = re.split(b"[\r\n]*\n|\r+(?=[^\r\n])", self.pending + data)
        if lines:
            self.pending_since = time.monotonic()
            self._show(lines)
        if not data or len(self.pending) > MAX_LINE:
            self.flush()
        return bool(data)

    def flush(self, older_than: float = 0) -> None:
        if self.pending and time.monotonic() - self.pending_since >= older_than:
            self._show([self.pending.rstrip(b"\r")])
            self.pending = b""

    def _show(self, lines: List[bytes]) -> None:
        marked = [self.mark + line + b"\n" for line in lines if line]
        self.tail.extend(marked)
        write(b"".join(marked))


class Supervisor:
    def __init__(self, grace: float) -> None:
        self.grace = grace
        self.ranks: List[Rank] = []
        self.selector = selectors.DefaultSelector()
        self.signals: Deque[int] = deque()
        self.kill_at = float("inf")
        self.stopped_by = 0
        self.failed: Optional[Rank] = None

    def run(self, starts: List[Start]) -> int:
        for number in PASSED_ON:
            signal.signal(number, lambda received, frame: self.signals.append(received))
        try:
            for start in starts:
                self.ranks.append(Rank(start))
                self.selector.register(self.ranks[-1].pipe, selectors.EVENT_READ, self.ranks[-1])
            while self._watch():
                self._relay(POLL_SECONDS)
        finally:
            self._send(signal.SIGKILL)
        self._drain()
        return self._conclude()

    def _send(self, number: int) -> None:
        for rank in self.ranks:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(rank.process.pid, number)

    def _stop(self, number: int) -> None:
        self._send(number)
        self.kill_at = min(self.kill_at, time.monotonic() + self.grace)

    def _watch(self) -> bool:
        """Act on signals and failures. False once every rank has ended."""
        while self.signals:
            number = self.signals.popleft()
            if number in STOPPING:
                self.stopped_by = self.stopped_by or number
                self._stop(number)
            else:
                for rank in self.ranks:
                    rank.process.send_signal(number)
        statuses = [rank.process.poll() for rank in self.ranks]
        if any(statuses) and not self.failed and not self.stopped_by:
            self.failed = next(rank for rank in self.ranks if rank.process.returncode)
            self._stop(signal.SIGTERM)
        if time.monotonic() >= self.kill_at:
            self._send(signal.SIGKILL)
        return None in statuses

    def _relay(self, timeout: float) -> bool:
        ready = self.selector.select(timeout)
        for key, _ in ready:
            if not key.data.relay():
                self.selector.unregister(key.fd)
        for rank in self.ranks:
            rank.flush(older_than=PARTIAL_LINE_SECONDS)
        return bool(ready)

    def _drain(self) -> None:
        """Relay what is left, up to a limit: a process that left its rank's group may hold the pipe open."""
        deadline = time.monotonic() + self.grace
        while self._relay(0) and time.monotonic() < deadline:
            pass
        for rank in self.ranks:
            rank.flush()

    def _conclude(self) -> int:
        if self.failed:
            status = self.failed.process.returncode
            say("the last lines of rank {}:".format(self.failed.number))
            write(b"".join(self.failed.tail))
            say("rank {} failed with {}".format(self.failed.number, _described(status)))
            return status if status > 0 else 128 - status
        if self.stopped_by:
            say("stopped by " + signal.Signals(self.stopped_by).name)
            return 128 + self.stopped_by
        return 0


def _described(status: int) -> str:
    if status > 0:
        return "status {}".format(status)
    names = {known.value: known.name for known in signal.Signals}
    return "status {} ({})".format(128 - status, names.get(-status, "signal {}".format(-status)))
