"""Look at this container's server from inside, or send it a request. It prints what it saw, and judges nothing."""

import http.client
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any, Dict, Iterator, List, Tuple

_LISTENING = "0A"
ANSWER_SECONDS = 10
MAX_ANSWER_BYTES, SHOWN_CHARACTERS = 10_000_000, 300


def _listeners() -> Iterator[Tuple[int, bool]]:
    """Yield each port, and whether only this machine can reach it."""
    for table in ("tcp", "tcp6"):
        with suppress(FileNotFoundError), open("/proc/net/" + table) as stream:
            for row in (line.split() for line in stream):
                if row[3] == _LISTENING:
                    address, _, port = row[1].partition(":")  # in little-endian words
                    yield int(port, 16), address.endswith("7F") or address == "01000000".rjust(32, "0")


def _ask(port: int, path: str, body: str = "", seconds: float = ANSWER_SECONDS) -> Tuple[int, str]:
    """Return the answer's status and text; or 0 and the error, where there is no answer."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=seconds)
    try:
        headers = {"Content-Type": _content_type(body)} if body else {}
        connection.request("POST" if body else "GET", path, body.encode() or None, headers)
        answer = connection.getresponse()
        return answer.status, answer.read(MAX_ANSWER_BYTES).decode(errors="replace")
    except (OSError, http.client.HTTPException) as error:
        return 0, str(error)
    finally:
        connection.close()


def _content_type(body: str) -> str:
    with suppress(ValueError):
        json.loads(body)
        return "application/json"
    return "text/plain; charset=utf-8"


def _answer(port: int, request: Dict[str, str], seconds: float) -> Dict[str, Any]:
    status, text = _ask(port, request["path"], request.get("body", ""), seconds)
    spellings = [text]
    with suppress(ValueError):  # JSON may have any character as an escape
        spellings.append(json.dumps(json.loads(text), ensure_ascii=False))
    is_expected = any(request.get("expect", "") in spelling for spelling in spellings)
    return {"status": status, "start": " ".join(text[:SHOWN_CHARACTERS].split()), "is_expected": is_expected}


def _run_health_command(line: str, seconds: float) -> Dict[str, Any]:
    with tempfile.TemporaryFile() as output:  # a pipe would be held open by a child that outlives the shell
        try:
            result = subprocess.run(["/bin/sh", "-c", line], stdout=output, stderr=output, timeout=seconds)
        except subprocess.TimeoutExpired:
            return {"health_status": None}
        output.seek(0)
        said = output.read().decode(errors="replace").strip().rpartition("\n")[2][:200]
    return {"health_status": result.returncode, "health_output": said}


def main(arguments: List[str]) -> int:
    service = json.loads(arguments[0])
    if arguments[1:]:
        request = json.loads(os.fsencode(arguments[1]).decode())  # UTF-8, whatever the locale
        json.dump(_answer(service["port"], request, float(arguments[2])), sys.stdout)
        return 0
    with open("/proc/1/status") as stream:
        first = {name: value.strip() for name, _, value in (line.partition(":") for line in stream)}
    listeners = list(_listeners())
    # A program may also block the signal and wait for it.
    expected = int(first["SigCgt"], 16) | int(first["SigBlk"], 16)
    seen: Dict[str, Any] = {
        "ports": sorted({port for port, is_local in listeners if not is_local}),
        "local_ports": sorted({port for port, is_local in listeners if is_local}),
        "status": _ask(service["port"], service["health_path"])[0] if service["health_path"] else 0,
        "first_process": first["Name"],
        "expects_term": bool(expected >> (signal.SIGTERM - 1) & 1),
    }
    if service["health_command"]:
        seen.update(_run_health_command(service["health_command"], service["health_seconds"]))
    json.dump(seen, sys.stdout)
    return 0
