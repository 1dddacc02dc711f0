"""The check `service`: start the image's own command as a platform would, call it, and stop it."""

import re
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from http import HTTPStatus
from typing import NamedTuple, TypeVar

import msgspec

from envbuild.catalog.expectation import Service
from envbuild.catalog.stacks.host import Cards
from envbuild.checks.context import CheckContext
from envbuild.checks.in_image import explained, payload_of
from envbuild.checks.report import Check
from envbuild.checks.start import started_as_a_job
from envbuild.datafiles import Data
from envbuild.engines.protocol import Container
from envbuild.messages import msg
from envbuild.payload.evidence import final_error, missing_driver_library
from envbuild.recipe.model import SmokeRequest
from envbuild.text import listing

POLL_SECONDS = 0.3
PATIENCE_SECONDS = 60  # with a server that listens, but not as it should: it may open one port before it has loaded
KILLED = 137
_STILL_LOADING = (0, HTTPStatus.INTERNAL_SERVER_ERROR, HTTPStatus.SERVICE_UNAVAILABLE)
T = TypeVar("T")


class Sighting(Data):
    """What payload/server.py prints."""

    ports: tuple[int, ...] = ()
    local_ports: tuple[int, ...] = ()
    status: int = 0
    health_fault: str = ""
    first_process: str = ""
    expects_term: bool = False


class Answer(Data):
    """What payload/server.py prints for a request."""

    status: int = 0
    start: str = ""  # of its text; or the error, where there is no status
    is_expected: bool = False


class _Lack(NamedTuple):
    cause: str
    fix: str
    seconds: float = float("inf")  # for which it may yet mend itself


def lack_in(seen: Sighting, service: Service) -> _Lack | None:
    others = listing(map(str, sorted({*seen.ports, *seen.local_ports})))
    for port in filter(None, (service.port, *service.exposed)):
        if port in seen.local_ports and port not in seen.ports:
            return _Lack(
                msg("it listens on port {0} only for callers inside the container", port), msg("listen on 0.0.0.0"), 0
            )
        if port not in seen.ports and others:
            return _Lack(
                msg("it listens on port {0}, not on {1}", others, port),
                msg("listen on 0.0.0.0:{0}, or name the right port under `service:` or `expose:`", port),
                PATIENCE_SECONDS,
            )
        if port not in seen.ports:
            return _Lack(
                msg("nothing listens on port {0}", port), msg("listen on 0.0.0.0:{0}, or give it more --timeout", port)
            )
    if service.health_path and seen.status != HTTPStatus.OK:
        lack = _health_lack(seen, service)
        if lack.seconds or service.needs_health_path:
            return lack
    if seen.health_fault:
        fix = msg("correct `healthcheck:`, and see that the image has the program that it runs")
        return _Lack(msg("its health check {0}", seen.health_fault), fix, PATIENCE_SECONDS if others else float("inf"))
    return None


def _health_lack(seen: Sighting, service: Service) -> _Lack:
    path = service.health_path
    cause = (
        msg("GET {0} gives status {1}", path, seen.status) if seen.status else msg("GET {0} gets no HTTP answer", path)
    )
    fix = msg("answer GET {0} with status 200 once the model is loaded, or set `service: {health_path: PATH}`", path)
    return (
        _Lack(cause, fix) if seen.status in _STILL_LOADING else _Lack(msg("it has no health check: {0}", cause), fix, 0)
    )


def check_service(context: CheckContext, cards: Cards) -> Check:
    service, image = context.expect.service, context.image
    assert service
    if not (command := (*image.entrypoint, *image.cmd)):
        return Check(
            id="service", status="fail", detail=msg("the image has no command"), fix=msg("set ENTRYPOINT or CMD")
        )
    env = {} if cards.numbers else context.expect.probe.cpu_env
    home, payload = payload_of(context)
    tail: deque[str] = deque(maxlen=12)
    with started_as_a_job(context, command, cards, env) as box, ThreadPoolExecutor(1) as pool:
        if payload:
            box.put(payload)
        running = pool.submit(box.attach, tail.append)
        try:
            check = _Server(context, service, box, running, home).judge(tail, bool(cards.numbers))
        finally:
            while not running.done():  # one that was still starting is not stopped by the first attempt
                box.stop(0)
                wait([running], POLL_SECONDS)
    return explained(check)


def _title(request: SmokeRequest) -> str:
    return f"{'POST' if request.body else 'GET'} {request.path}"


class _Server:
    def __init__(
        self, context: CheckContext, service: Service, box: Container, running: Future[int], home: str
    ) -> None:
        self.context, self.service, self.box, self.running = context, service, box, running
        asked = msgspec.json.encode(msgspec.structs.asdict(service), enc_hook=str).decode()
        self.probe = context.expect.python, home, "server", asked
        self.started = time.monotonic()

    def judge(self, tail: Sequence[str], has_card: bool) -> Check:
        seen, lack = self._wait_until_ready()
        start_seconds, request = time.monotonic() - self.started, self.context.own.request
        error = ""
        if self.running.done():
            lack = _Lack(msg("its command ended with status {0} before it answered", self.running.result()), "")
            error = final_error("\n".join(tail))
        if request and not lack and (lack := self._send(request)):
            wait([self.running], POLL_SECONDS)  # for its traceback
            error = final_error("\n".join(list(tail))) or lack.cause
        if not has_card and self._wants_a_card(error):
            detail = msg("the server needs a card, and there is none")
            return Check(id="service", status="skip", detail=detail, needs_card=True)
        if lack:
            return Check(id="service", status="fail", detail="\n".join([lack.cause, *tail]), fix=lack.fix)
        stopping, ignored = time.monotonic(), self._stop(seen)
        stopped = [] if ignored else [msg("SIGTERM stopped it in {0} s", f"{time.monotonic() - stopping:.1f}")]
        sent = msg("{0} answered as expected", _title(request)) if request else msg("no `smoke.request` was sent")
        detail = "; ".join([self._readiness(seen, start_seconds), sent, *stopped])
        warnings = [ignored] if ignored else []
        if self.service.health_path and seen.status != HTTPStatus.OK:
            warnings.append(_health_lack(seen, self.service))
        if self.context.target.service and not tail:
            warnings.append(
                _Lack(msg("it printed nothing"), msg("log to standard output: the platform keeps no other log"))
            )
        return Check(
            id="service",
            status="warn" if warnings else "pass",
            detail="; ".join([*(warning.cause for warning in warnings), detail]),
            fix="\n".join(warning.fix for warning in warnings),
        )

    def _readiness(self, seen: Sighting, seconds: float) -> str:
        if seen.status == HTTPStatus.OK:
            return msg("GET {0} answered after {1} s", self.service.health_path, f"{seconds:.1f}")
        if self.service.health_command:
            return msg("its health check passed after {0} s", f"{seconds:.1f}")
        return msg("it listened on port {0} after {1} s", self.service.port, f"{seconds:.1f}")

    def _probe(self, kind: type[T], *arguments: str) -> T | _Lack:
        status, output = self.box.execute((*self.probe, *arguments))
        try:
            return msgspec.json.decode("" if status else output[output.find("{") : output.rfind("}") + 1], type=kind)
        except msgspec.DecodeError:
            return _Lack(msg("it cannot be looked at: {0}", output.strip()[-200:]), "")

    def _wait_until_ready(self) -> tuple[Sighting, _Lack | None]:
        seen, lack = Sighting(), None
        first_seen: dict[str, float] = {}
        while not wait([self.running], POLL_SECONDS).done:
            now, found = time.monotonic(), self._probe(Sighting)
            seen, lack = (seen, found) if isinstance(found, _Lack) else (found, lack_in(found, self.service))
            if not lack or now - first_seen.setdefault(lack.cause, now) >= lack.seconds:
                break
            if now - self.started > self.context.options.timeout:
                return seen, lack._replace(
                    cause=msg("after {0} s, {1}", f"{self.context.options.timeout:g}", lack.cause)
                )
        return seen, lack

    def _send(self, request: SmokeRequest) -> _Lack | None:
        """It is sent again while the server says that it is not ready, as one with no health check may."""
        text, deadline = (
            msgspec.json.encode(request, enc_hook=str).decode(),
            self.started + self.context.options.timeout,
        )
        while True:
            answer = self._probe(Answer, text, str(max(deadline - time.monotonic(), 1)))
            is_loading = isinstance(answer, Answer) and answer.status == HTTPStatus.SERVICE_UNAVAILABLE
            if not is_loading or time.monotonic() > deadline or wait([self.running], POLL_SECONDS).done:
                break
        title, fix = _title(request), msg("mend the server, or correct `smoke.request`")
        if isinstance(answer, _Lack):
            return _Lack(msg("{0} ended the server", title), fix) if wait([self.running], 1).done else answer
        if not answer.status:
            return _Lack(msg("{0} gets no HTTP answer: {1}", title, answer.start), fix)
        if answer.status // 100 != 2:
            return _Lack(msg("{0} gives status {1}\n{2}", title, answer.status, answer.start), fix)
        return (
            None
            if answer.is_expected
            else _Lack(msg("the answer to {0} lacks `{1}`\n{2}", title, request.expect, answer.start), fix)
        )

    def _wants_a_card(self, output: str) -> bool:
        excused = self.context.expect.imports
        patterns = (re.search(pattern, output) for pattern in excused.no_card_errors)
        return bool(missing_driver_library(output, {"host_libraries": excused.host_libraries})) or any(patterns)

    def _stop(self, seen: Sighting) -> _Lack | None:
        fix = msg("end on SIGTERM, once open requests are answered; a shell that starts the server must `exec` it")
        # The kernel drops a signal for which a container's first process has no handler, so a short wait will do.
        seconds = int(min(self.service.stop_seconds if seen.expects_term else 3, self.context.options.timeout))
        self.box.stop(seconds)
        if self.running.result() != KILLED:
            return None
        if seen.expects_term:
            return _Lack(msg("it ignores SIGTERM: it was still running {0} s later", seconds), fix)
        return _Lack(msg("it ignores SIGTERM: its first process, {0}, has no handler for it", seen.first_process), fix)
