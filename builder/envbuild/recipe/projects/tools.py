"""Telling which tool a pyproject.toml is written for."""

import os
from pathlib import Path

from envbuild.recipe.model import ProjectSpec
from envbuild.recipe.projects import READERS, read_with
from envbuild.recipe.projects.model import Project
from envbuild.recipe.projects.pyproject import Pyproject
from envbuild.recipe.projects.uv import workspace_root

# A table with none of these keys only sets up a build backend.
_KEYS = {
    "poetry": ("dependencies", "dev-dependencies", "group", "source", "package-mode", "name"),
    "pdm": ("dev-dependencies", "source", "resolution", "overrides", "distribution", "package-type"),
    "pixi": ("workspace", "project"),
}


def read_pyproject(path: Path, spec: ProjectSpec) -> Project:
    return read_with(READERS[f"{_tool_of(path.parent)}.lock"], path, spec)


def _tool_of(folder: Path) -> str:
    """Return `uv`, `poetry`, `pdm` or `pixi`: by the lock beside it, or else by its settings. uv reads others."""
    for tool in ("uv", *_KEYS):
        if os.path.isfile(folder / f"{tool}.lock"):
            return tool
    file = Pyproject(folder)
    if ("uv" in file.tables.tool and file.is_static) or workspace_root(folder) != folder:
        return "uv"
    if str((file.tables.build_system or {}).get("build-backend")).startswith("poetry."):
        return "poetry"  # all that Poetry 2 leaves of itself
    return next((tool for tool, keys in _KEYS.items() if file.tool(tool, dict).keys() & set(keys)), "uv")
