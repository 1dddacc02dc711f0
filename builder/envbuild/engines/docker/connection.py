"""Reaching the daemon that the `docker` command would."""

import atexit
import shutil
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

from docker import APIClient

from envbuild.engines.command_line import start_command
from envbuild.journal import note_path


def connect(program: str, endpoint: str) -> APIClient:
    """Connect the SDK: to all but a local socket through the command, so that contexts, TLS and ssh work as there."""
    address = endpoint if endpoint.startswith("unix:") else f"unix://{_relay(program)}"
    client = APIClient(address, version="auto", timeout=None)  # type: ignore[arg-type]
    client.trust_env = False  # or a proxy meant for downloads would be asked for the daemon
    return client


def _relay(program: str) -> Path:
    """Serve a private socket whose every connection is handed to `docker system dial-stdio`."""
    folder = tempfile.mkdtemp(prefix="envbuild-")
    note_path(Path(folder))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"{folder}/socket")
    listener.listen()

    def serve() -> None:
        while True:
            with listener.accept()[0] as connection:
                streams = {"stdin": connection, "stdout": connection, "stderr": subprocess.DEVNULL}
                dialer = start_command(program, ["system", "dial-stdio"], **streams)
            threading.Thread(target=dialer.wait, daemon=True).start()

    threading.Thread(target=serve, daemon=True).start()
    return Path(folder, "socket")
