"""What stays out when a local folder is copied into an image."""

import os
import posixpath
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from envbuild import __version__
from envbuild.catalog.contribution import SOURCES
from envbuild.errors import InputError, shown
from envbuild.lock.model import is_lock
from envbuild.messages import Line, msg
from envbuild.plan.inputs import is_named
from envbuild.plan.model import Plan
from envbuild.project.ignored import IgnoreRules, is_job_output
from envbuild.project.workspace import SCHEMA_FILE, Workspace
from envbuild.recipe.find import SUFFIXES
from envbuild.recipe.projects.model import MAX_LOCK_BYTES
from envbuild.recipe.text import read_text
from envbuild.render.rendering import STANDALONE_PARTS, STANDALONE_RECORD, is_rendering
from envbuild.secrets import holds_secret

if TYPE_CHECKING:
    from pathspec import Pattern

_VARIABLES_FILE = re.compile(r"\.envrc|\.env\.[\w.-]+|[\w.-]*\.env")
_EXAMPLE = re.compile(r"example|sample|template")
_REPORT_FILES = ("report.json", "report.xml", "report.md")
_Rules = list[tuple[bool, "Pattern"]]  # whether it leaves out or brings back, and what


def is_output(path: Path) -> bool:
    """Whether envbuild wrote it: a lock, a rendering, a build context or reports."""
    if path.name in (".envbuild", SCHEMA_FILE, STANDALONE_RECORD):
        return True
    if path.name in STANDALONE_PARTS and path.with_name(STANDALONE_RECORD).is_file():
        return True
    if path.suffix == ".lock":
        beside_recipe = any(path.with_suffix(suffix).is_file() for suffix in SUFFIXES)
        return (beside_recipe or path.parent.name == "recipes") and is_lock(path)
    if os.path.isdir(path):
        return (path / ".envbuild-inputs").exists() or all((path / name).is_file() for name in _REPORT_FILES)
    return path.name.startswith("Dockerfile") and is_rendering(path)


def is_locked_recipe(path: Path) -> bool:
    return path.suffix in SUFFIXES and is_lock(path.with_suffix(".lock"))


def source_only(plan: Plan) -> set[str]:
    """Return the folders that go into the image as a local project's source, and in no other way."""
    as_projects = {(f"{SOURCES}/{name}", path) for name, path in plan.folders.items()}
    return set(plan.folders.values()) - {copy.path for copy in plan.copies if (copy.to, copy.path) not in as_projects}


class Exclusions:
    def __init__(self, workspace: Workspace, plan: Plan, root: Path) -> None:
        self.project, self.store, self.root = workspace.project, workspace.store.root, root
        self.is_package = str(root) in plan.folders.values()
        # What `files:` names is often what git ignores, such as weights.
        self.ignored = IgnoreRules(root, self.project) if str(root) in source_only(plan) else None
        # A recipe and its requirements files may hold a download's password.
        read = [Path(name) for name in plan.recipe_files if Path(name).is_relative_to(root)]
        self.private = {path for path in read if path.suffix in SUFFIXES or holds_secret(read_text(path))}
        # So may a project's lock and settings. Its pyproject.toml is needed, so a Plan refuses a login there.
        read = [Path(name) for name in (plan.project.read if plan.project else ()) if Path(name).is_relative_to(root)]
        others = (path for path in read if path.name != "pyproject.toml")
        self.private |= {path for path in others if holds_secret(read_text(path, MAX_LOCK_BYTES))}
        self.vendor_files = [file for file in plan.files if file.where_to_get]
        above = [folder for folder in root.parents if folder.is_relative_to(self.project)]
        files = (folder / ".dockerignore" for folder in (root, *above))
        self.ignore_files = {file.parent: read_text(file) for file in files if os.path.isfile(file)}

    @property
    def key(self) -> str:
        """What its verdicts depend on, besides the folder."""
        rules = [self.is_package, sorted(self.private), self.vendor_files, self.ignore_files]
        rules += [self.ignored.key] if self.ignored else []
        return ascii([__version__, _VARIABLES_FILE.pattern, self.project, self.store, *rules])

    def reason(self, path: Path) -> Line:
        """Say why a path stays out; empty if it goes in."""
        if path.name in (".git", "__pycache__"):
            return msg("git's and Python's own files")
        # A package is its code, and a change to a file of its recipe's `smoke:` must build nothing.
        if self.is_package and (path == self.project / "recipes" or (path / "pyvenv.cfg").is_file()):
            return msg("recipes and virtual environments")
        if path == self.store or is_output(path):
            return msg("envbuild's own output")
        if is_job_output(path):
            return msg("a job's output")
        # --vendor-dir does not count, since `smoke` must find the same tag without it.
        if path == self.project / "vendor" or self._is_vendor_file(path.name):
            return msg("vendor files")
        if path in self.private or (path.suffix in SUFFIXES and path.parent == self.project / "recipes"):
            return msg("recipes, which may hold secrets")
        if path.name == "envbuild.yaml" or (_VARIABLES_FILE.fullmatch(path.name) and not _EXAMPLE.search(path.name)):
            return msg("settings, which may hold secrets")
        if any(_is_ignored(path, folder, rules) for folder, rules in self._rules.items()):
            return msg("what .dockerignore names")
        return msg("what .gitignore or .envbuildignore names") if self.ignored and self.ignored.ignores(path) else ""

    def _is_vendor_file(self, name: str) -> bool:
        return any(is_named(file, name) or (file.zip and file.zip.name == name) for file in self.vendor_files)

    @cached_property
    def _rules(self) -> dict[Path, _Rules]:
        """The rules, by the folder of their file. A line that names the copied folder itself yields to the recipe."""
        found = {}
        for folder, text in self.ignore_files.items():
            rules, own_name = _parsed(text, folder / ".dockerignore"), self.root.relative_to(folder)
            if folder != self.root and all(ignores for ignores, _ in rules):
                rules = [rule for rule in rules if not _matches(rule[1], own_name)]
            found[folder] = rules
        return found


def _matches(pattern: "Pattern", name: Path) -> bool:
    """Whether the pattern matches that path, or a folder above it."""
    return any(pattern.match_file(part.as_posix()) is not None for part in (name, *name.parents[:-1]))


def _is_ignored(path: Path, folder: Path, rules: _Rules) -> bool:
    verdicts = [ignores for ignores, pattern in rules if _matches(pattern, path.relative_to(folder))]
    if not verdicts or not verdicts[-1]:
        return False
    # A later `!` line may bring back something in a folder.
    has_exceptions = not all(ignores for ignores, _ in rules)
    return not (has_exceptions and path.is_dir() and not path.is_symlink() and any(path.iterdir()))


def _parsed(text: str, file: Path) -> _Rules:
    """Read Docker's patterns. They are git's, but that each starts at the top folder and holds for all below."""
    from pathspec import PathSpec

    rules: _Rules = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            glob = posixpath.normpath("/" + line.strip().removeprefix("!").strip().lstrip("/"))
            try:
                (pattern,) = PathSpec.from_lines("gitignore", [glob]).patterns
            except (ValueError, re.error):
                what = msg("{0}:{1}: `{2}` is not a pattern", shown(file), number, line)
                raise InputError("bad-value", what, msg("correct it")) from None
            rules.append((not line.strip().startswith("!"), pattern))
    return rules
