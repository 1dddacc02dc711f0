"""The day on which a project's files last changed, from git."""

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

from envbuild.errors import Unavailable
from envbuild.fetch.git import git_output

RECENT = timedelta(days=180)  # a project that is looked after is meant to get current packages


def last_changed(folder: Path, files: Sequence[Path | str]) -> str:
    """Empty if git does not know, or if that was recently. `files` are paths or git's patterns."""

    try:
        day = git_output(folder, "log", "-1", "--format=%cd", "--date=short", "--", *map(str, files))
    except Unavailable:
        return ""
    return day if day and day < (date.today() - RECENT).isoformat() else ""
