"""Reading the project that a recipe names. Each tool's files have a module, and a row in READERS."""

import os
import re
from importlib import import_module
from pathlib import Path

from envbuild.errors import Position, shown
from envbuild.messages import msg
from envbuild.recipe.model import ProjectSpec
from envbuild.recipe.projects.model import Project, refusal
from envbuild.recipe.text import Text, local_path, read_text, real_path

# A folder is read by the first of these that it holds. Readers are imported late, since their libraries are large.
READERS = {
    "uv.lock": "uv.read_uv_project",
    "poetry.lock": "poetry.read_poetry_project",
    "pdm.lock": "pdm.read_pdm_project",
    "pylock.toml": "pylock.read_pylock",
    "pylock.*.toml": "pylock.read_pylock",
    "Pipfile.lock": "pipenv.read_pipenv_project",
    "pixi.lock": "pixi.read_pixi_project",
    "conda-lock.y*ml": "conda_lock.read_conda_lock",
    "*.conda-lock.y*ml": "conda_lock.read_conda_lock",
    "pixi.toml": "pixi.read_pixi_project",
    "Pipfile": "pipenv.read_pipenv_project",
    "pyproject.toml": "tools.read_pyproject",
}


def project_files(folder: Path) -> list[Path]:
    """List the files that a project in that folder can be read by, in order of preference."""
    return [path for glob in READERS for path in sorted(folder.glob(glob)) if os.path.isfile(path)]


def read_project(spec: ProjectSpec) -> Project:
    """Read the dependencies that `spec` selects. Nothing of the project is run. Raises RecipeError."""
    path = real_path(local_path(spec.path))
    if not os.path.exists(path):
        fix = msg("paths start at the folder of the file that names them")
        raise refusal(spec.path, path, "file-missing", msg("{0} does not exist", shown(path)), fix)
    file = next(iter(project_files(path)), path) if path.is_dir() else path
    if not (reader := next((reader for glob, reader in READERS.items() if file.match(glob)), "")):
        fix = msg("name one of {0}, or its folder; other projects go under `pip:`", ", ".join(READERS))
        raise refusal(spec.path, path, "not-a-project", msg("{0} is no project that can be read", shown(path)), fix)
    project = read_with(reader, file, spec)
    if not project.python:
        _add_python_version(project)
    return project


def read_with(reader: str, file: Path, spec: ProjectSpec) -> Project:
    module, _, function = reader.partition(".")
    project: Project = getattr(import_module(f"{__name__}.{module}"), function)(file, spec)
    return project


def _add_python_version(project: Project) -> None:
    """Take the Python from .python-version, as uv and pyenv do. It may also name an environment, which says nothing."""
    for path in (folder / ".python-version" for folder in (project.folder, project.file.parent)):
        if os.path.isfile(path) and (found := re.search(r"(?m)^\s*(?:c?python[-@]?)?(3\.\d+)\b", read_text(path))):
            project.python = Text(found[1], Position(path, 1, 1))
            project.read.append(path)
            return
