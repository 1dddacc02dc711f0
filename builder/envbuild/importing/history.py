"""The day on which a project's files last changed, from git."""

import subprocess
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

RECENT = timedelta(days=180)  # a project that is looked after is meant to get current packages


def last_changed(folder: Path, files: Sequence[Path | str]) -> str:
    """Empty if git does not know, or if that was recently. `files` are paths or git's patterns."""

    def git(*arguments: str) -> str:
        # A downloaded repository's settings may name programs to run.
        command = [
            "git",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "log.showSignature=false",
            *arguments,
            "--",
            *map(str, files),
        ]
        try:
            return subprocess.run(command, cwd=folder, capture_output=True, errors="replace").stdout.strip()
        except OSError:
            return ""

    day = git("log", "-1", "--format=%cd", "--date=short")
    return day if day and day < (date.today() - RECENT).isoformat() else ""
