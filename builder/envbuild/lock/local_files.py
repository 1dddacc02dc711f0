"""Pins of files that lie on this machine, where they can be rebuilt under the same name."""

import os
from pathlib import Path

from envbuild.files import file_sha256, path_of_url
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry


def has_changed(plan: Plan, section: str, entry: Entry) -> bool:
    """Whether a local file differs from its pin. An absent one does not: the store may hold it."""
    path = next(filter(os.path.isfile, _places(plan, section, entry)), None)
    return path is not None and file_sha256(path) != entry.sha256


def _places(plan: Plan, section: str, entry: Entry) -> list[Path]:
    if section.startswith("file:"):
        file = plan.file(section.removeprefix("file:"))
        if file.sha256 or file.git:  # the recipe itself says which bytes; a repository is pinned by its commit
            return []
        return [Path(file.path)] if file.path else _if_local(file.url)
    folders = _if_local(plan.declared_address(entry.source))
    return [folder / below / entry.file for folder in folders for below in (entry.path, entry.name)]


def _if_local(url: str) -> list[Path]:
    return [path_of_url(url)] if url.startswith("file:") else []
