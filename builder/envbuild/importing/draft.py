"""A recipe in the making: what each of a project's files has told, and what could not be carried over."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from envbuild.catalog.frameworks import (
    find_framework,
    framework_names,
    framework_providing,
    is_framework_index,
    load_framework,
)
from envbuild.catalog.pythons import preferred_pythons
from envbuild.catalog.stacks import load_stack, stack_by_extra, stack_by_sign, stack_of_wheel
from envbuild.catalog.versions import exact_version, line_of, never_meet, specifier_for, starts_with, version_numbers
from envbuild.engines.model import Image
from envbuild.errors import Position, Problem, RecipeError
from envbuild.importing.hiding import has_token_in_path, hidden, is_secret
from envbuild.messages import Message, msg
from envbuild.plan.user_pins import applies
from envbuild.project.python_source import PythonSource
from envbuild.recipe.declaration import Declaration, declaration_in
from envbuild.recipe.model import ProjectSpec
from envbuild.recipe.projects import read_project
from envbuild.recipe.projects.model import Project, ProjectFile
from envbuild.recipe.requirement_line import INDEX_OPTIONS, Wanted, split_options
from envbuild.recipe.requirements import Requirements, logical_lines
from envbuild.recipe.text import Text, local_path, too_large

OLDEST_PYTHON = [3, 6]
MAX_ENTRIES = 10_000  # packages and files
# Why something was left out.
NO_KEY = msg("a recipe has no key for it")
SECRET = msg("it may hold a secret; set it when the job starts")
NOT_KNOWN = msg("only a build could tell its value")


@dataclass
class FromLine:
    """A Dockerfile's base, if it is no plain system, and what the later lines show of it."""

    where: Position
    reference: str
    image: Image | None  # if the engine has it
    arch: str = ""
    user: str = ""
    uses_python: bool = False
    installs_python: bool = False
    makes_environment: bool = False
    python: str = ""  # of the environment that its commands or its PATH name


class _PipLine(NamedTuple):
    """A requirement that goes under `pip:`, unless `stack:` or `framework:` takes it over."""

    requirement: Requirement
    where: Position
    line: str  # empty if a project brings it
    has_hashes: bool


class Draft:
    def __init__(self, destination: Path, image_at_hand: Callable[[str], Image | None] = lambda _: None) -> None:
        self.destination = destination  # the new recipe's folder
        self.image_at_hand = image_at_hand
        self.keys: dict[str, Any] = {}
        self.notes: list[Message] = []
        self.read: list[Path] = []  # the files that say what the project needs
        self.named: set[str] = set()  # distributions
        self.limits: dict[str, SpecifierSet] = {}  # on some of those
        self.pip_lines: dict[str, str] = {}  # for those of them that are under `pip:`
        self.followed: tuple[ProjectSpec, Project] | None = None  # under `project:`
        self.installs: dict[str, tuple[Path, tuple[str, ...]]] = {}  # local projects and extras, by their `pip:` lines
        self.code = PythonSource()
        self.hints: list[tuple[str, str]] = []  # stacks and versions, which count where no surer sign is found
        self.stack_is_guess = False
        self.from_line: FromLine | None = None
        self.base_workdir = ""  # where the project's command ran, if no WORKDIR says
        self.framework_range = SpecifierSet()
        self.python_range = SpecifierSet()
        self.conditional: list[_PipLine] = []  # their markers ask for the image's Python or architecture
        self._framework_requests: list[tuple[Requirement, Position]] = []
        self._index_variables: list[str] = []  # the addresses that they stand for
        self._entries = 0
        self._is_trial = False

    def remark(self, what: Message) -> None:
        """Add a note, with the credentials in its arguments hidden."""
        self.notes.append(what.with_arguments(hidden))

    def note(self, where: Position | Path, what: Message) -> None:
        """Add a note about one place in the project."""
        place = where if isinstance(where, Position) else Position(where)
        self.notes.append(msg("{0}: {1}", place, what.with_arguments(hidden)))

    def leave_out(self, where: Position, what: str, why: Message) -> None:
        # Hidden before it is cut short, since a part of a token is not recognised.
        self.note(where, msg("left out `{0}`: {1}", hidden(" ".join(what.split()))[:100], why))

    def count(self, where: Position, entries: int = 1) -> None:
        self.check_room(where, entries)
        self._entries += entries

    def check_room(self, where: Position, entries: int) -> None:
        if self._entries + entries > MAX_ENTRIES:
            raise too_large(where, msg("the project names more than {0} packages and files", f"{MAX_ENTRIES:,}"))

    def add(self, key: str, item: Any) -> None:
        if item not in self.keys.setdefault(key, []):
            self.keys[key].append(item)

    def is_empty(self) -> bool:
        return not any(map(self.keys.get, ("extends", "project", "base", "stack", "framework", "apt", "conda", "pip")))

    def relative(self, path: Path) -> str:
        text = Path(os.path.relpath(path, self.destination)).as_posix()
        return text if text.startswith(".") else f"./{text}"

    def python(self, version: str, where: Position) -> None:
        """Set `python:`, without the patch release: conda-forge lacks some, and nothing depends on one."""
        if version_numbers(version)[:2] >= OLDEST_PYTHON:
            if (earlier := self.keys.get("python")) not in (None, line_of(version)):
                self.note(where, msg("Python {0} takes the place of {1}: an image has one", line_of(version), earlier))
            self.keys["python"] = line_of(version)
        elif version != "3":
            self.note(where, msg("left out Python {0}: an image has 3.6 or later", version))

    def python_in_range(self, candidates: Sequence[str]) -> str:
        """Return the first of those Pythons that the project allows, or else the first of all."""
        return next((python for python in candidates if self.python_range.contains(f"{python}.99")), candidates[0])

    def detect_stack(self, kind: str, text: str, own_version: str = "") -> bool:
        """Set `stack:` if the text is a sign of one, and return whether it is. `kind` is a field of Signs."""
        if found := stack_by_sign(kind, text, own_version):
            stack = self.keys.setdefault("stack", {"name": found[0]})
            if stack["name"] == found[0] and found[1]:
                stack.setdefault("version", found[1])
        return bool(found)

    def _detect_build(self, text: str) -> None:
        """Take a hint from a local version, or from the address of an index or a file."""
        words = re.split(r"[-/+]|\.html", unquote(text))
        self.hints += [("cpu", "")] if "cpu" in words else filter(None, (stack_by_sign("builds", w) for w in words))

    def imported_framework(self) -> str:
        """Return the framework that the code imports most, if any."""
        by_module = {load_framework(name).module or name: name for name in framework_names()}
        used = Counter(by_module.get(entry.module, "") for entry in self.code.imports if not entry.is_indented)
        return next((name for name, _ in used.most_common() if name), "")

    def framework(self, name: str, version: str = "") -> bool:
        """Set `framework:`. Return False if the project has another one already."""
        framework = self.keys.setdefault("framework", {"name": name})
        if framework["name"] == name and version and starts_with(version, framework.get("version", "")):
            framework["version"] = version
        return bool(framework["name"] == name)

    def takes_over(self, requirement: Requirement, where: Position) -> bool:
        """Record a requirement. Return whether `stack:` or `framework:` now stands for it, so that it needs no line."""
        name = canonicalize_name(requirement.name)
        self.named.add(name)
        self.limits[name] = requirement.specifier
        version = exact_version(requirement.specifier)
        is_vendors = self.detect_stack("packages", name, version)
        if stack := stack_of_wheel(name):
            self.hints.append(stack_by_sign("runtimes", name, version) or (stack, ""))
        if not (framework := framework_providing(name) or find_framework(name)):
            if is_vendors:
                self._stack_package(requirement, where)
            return is_vendors
        for build in (*requirement.extras, *(limit.version.partition("+")[2] for limit in requirement.specifier)):
            self.detect_stack("builds", build)
        if not self.framework(framework, version):
            if framework != self.imported_framework():
                self._second_framework(requirement, where)
                return False
            for earlier, place in self._framework_requests:
                self._second_framework(earlier, place)
                self.add("pip", re.sub(r"\+\w[\w.]*", "", str(earlier)))
            del self.keys["framework"]
            self.framework_range, self._framework_requests = SpecifierSet(), []
            self.framework(framework, version)
        if not version:
            self.framework_range &= requirement.specifier
        self._framework_requests.append((requirement, where))
        return True

    def _second_framework(self, requirement: Requirement, where: Position) -> None:
        what = msg("`{0}` is a second framework: it is installed, and `smoke` does not train with it", requirement)
        self.note(where, what)

    def _offer(self, wanted: _PipLine) -> None:
        """Give a requirement to `stack:` or `framework:`, or else to `pip:`."""
        marker = str(wanted.requirement.marker or "")
        if re.search("python|machine", marker) and Draft(self.destination).takes_over(wanted.requirement, wanted.where):
            self.conditional.append(wanted)
        else:
            self._place(wanted, self.keys.get("python") or preferred_pythons("")[0], "amd64")

    def _place(self, wanted: _PipLine, python: str, arch: str) -> None:
        name = canonicalize_name(wanted.requirement.name)
        if applies(wanted.requirement, python, arch) and self.takes_over(wanted.requirement, wanted.where):
            if wanted.has_hashes:
                what = msg("left out the hashes of {0}: `stack:` and `framework:` choose its file", name)
                self.note(wanted.where, what)
        elif wanted.line:
            self.add("pip", wanted.line)
            self.pip_lines[name] = wanted.line

    def finish(self, python: str, arch: str) -> None:
        """Judge what had to wait until all files were read. `python` is empty if no other recipe gives one."""
        python = python or self.keys.get("python", "")
        by_python = (line for line in self.conditional if "python" in str(line.requirement.marker))
        if not python and (first := next(by_python, None)):
            python = self.keys["python"] = self.python_in_range(preferred_pythons())
            self.note(first.where, msg("the markers are judged for Python {0}, since no file names one", python))
        for wanted in self.conditional:
            self._place(wanted, python, arch)
        # An adapter outweighs these, since it comes with a build for the CPU, or with another vendor's wheels.
        if card := next((name for name, _ in self.hints if name != "cpu"), ""):
            stack = self.keys.setdefault("stack", {"name": card})
            if len(versions := {version for name, version in self.hints if version and name == stack["name"]}) == 1:
                stack.setdefault("version", versions.pop())
        for name in framework_names():  # a package such as a companion implies its framework
            if self.named.intersection([*load_framework(name).companions, *load_framework(name).needed_by]):
                self.framework(name)
        chosen = self.keys.get("framework", {}).get("version", "")
        for requirement, where in self._framework_requests if chosen else ():
            exact, limits = exact_version(requirement.specifier), requirement.specifier
            release = SpecifierSet(specifier_for(".".join(map(str, version_numbers(chosen)[:3]))))
            if not starts_with(chosen, exact) or (not exact and never_meet(limits, release)):
                self.leave_out(where, str(requirement), msg("another line asks for {0}", chosen))

    def _stack_package(self, requirement: Requirement, where: Position) -> None:
        """Take the framework and the releases from a vendor's package, such as an adapter, of the recipe's stack."""
        name, version = canonicalize_name(requirement.name), exact_version(requirement.specifier)
        stack = load_stack(self.keys["stack"]["name"])
        if not any(re.fullmatch(sign, name) for sign in stack.signs.packages):
            self.leave_out(where, str(requirement), msg("it is not for {0}", self.keys["stack"]["name"]))
            return
        for pair in reversed(stack.pairs):
            flavour = stack.flavours[pair.flavour or pair.framework]
            if any(text.startswith(f"{name}==") for part in flavour.parts for text in part.requires):
                self.framework(pair.framework)
                if pair.adapter == version:
                    self.framework(pair.framework, pair.version)
                    self.keys["stack"].setdefault("version", pair.stack[-1])
            elif name.replace("-", "_") in (module.partition(".")[0] for module in flavour.probe.imports):
                self.framework(pair.framework, line_of(pair.version))

    def requirements_file(self, path: Path) -> None:
        if path not in self.read:
            self.read.append(path)
            for line in logical_lines(path):
                self.pip_line(Text(" ".join(line.split()), line.where))

    def pip_line(self, line: Text) -> None:
        plain = re.sub(r"(^|\s)#.*", "", line).strip()
        if not plain:
            return
        self.count(line.where)
        problems: list[Problem] = []
        parsed = Requirements(problems)
        parsed.add(line)
        if parsed.files:
            self._include(plain, parsed)
        elif problems:
            self.leave_out(line.where, plain, problems[0].what)
        elif not parsed.wanted:
            for option, value in split_options(plain)[1]:
                self._pip_option(option, Text(value, line.where))
        elif is_secret("", plain.replace("==", " ")):  # `zope.password==4.3` assigns nothing
            self.leave_out(line.where, plain, msg("it holds a password or token; use ${VAR}"))
        else:
            self._requirement(plain, parsed.wanted[0])

    def _pip_option(self, option: str, value: Text) -> None:
        if option not in INDEX_OPTIONS:
            self.add("pip", f"{option} {value}".strip())
        elif url := self.index(value):
            chosen = [line for line in self.keys.get("pip", ()) if line.startswith("--index-url ")]
            if option == "--index-url" and chosen not in ([], [f"{option} {url}"]):
                self.note(value.where, msg("`{0}` is now an extra index: a recipe has one `--index-url`", url))
                option = "--extra-index-url"
            self.add("pip", f"{option} {url}")

    def index(self, url: Text) -> str:
        """Return an index's address as the recipe gives it. Empty if the recipe does without that index."""
        self._detect_build("/".join(url.split("/")[3:]))
        if is_framework_index(url):
            self.leave_out(url.where, url, msg("`stack:` and `framework:` choose that index"))
            return ""
        if not re.match(r"\w+://|\$\{", url):
            return self.relative(local_path(url))
        return self.index_variable(url, url.where) if is_secret("", url) or has_token_in_path(url) else str(url)

    def index_variable(self, url: str, where: Position) -> str:
        """Return a variable for a secret address. With no index at all, private names would be sought on PyPI."""
        if url not in self._index_variables:
            self._index_variables.append(url)
        name = f"INDEX_URL_{self._index_variables.index(url) + 1}"
        self.leave_out(where, url, msg("it may hold a password or token; set {0} to that address when you lock", name))
        return f"${{{name}}}"

    def _include(self, plain: str, parsed: Requirements) -> None:
        """Include a file as a file, unless some of it belongs under other keys or has to be left out."""
        path = parsed.files[0]
        if plain.startswith(("-c", "--constraint")):
            self.add("pip", f"-c {os.path.relpath(path, self.destination)}")
            return
        if self._is_trial:  # a trial within each trial would double the work at every level
            self.requirements_file(path)
            return
        trial = Draft(self.destination)
        trial.read, trial._is_trial = list(self.read), True
        trial.requirements_file(path)
        if trial.notes or trial.conditional or trial.hints or trial.installs or trial.keys.keys() - {"pip"}:
            self.requirements_file(path)
        elif path not in self.read:
            self.read.append(path)
            self.named |= trial.named
            self.limits |= trial.limits
            self.add("pip", f"-r {os.path.relpath(path, self.destination)}")

    def _requirement(self, plain: str, wanted: Wanted) -> None:
        requirement, location, where = wanted.requirement, wanted.location, wanted.where
        name = requirement.name if requirement else ""
        if not requirement or applies(requirement, "", "amd64"):
            self._detect_build(location.rpartition("/")[2] if ".whl" in location else "")
            self._detect_build(str(requirement.specifier).partition("+")[2] if requirement else "")
            extras = (*wanted.extras, *(requirement.extras if requirement else ()))
            self.hints += [(stack, "") for stack in map(stack_by_extra, extras) if stack not in ("", "cpu")]
        if wanted.is_folder and (os.path.isdir(location) or not location.startswith("/")):
            self.project(local_path(location), where, wanted.editable, wanted.extras)
        elif not wanted.ref and location.startswith(("file:", "/")):
            if name:  # `pip freeze` writes so what conda has installed
                self.note(where, msg("left out the address of {0}: it is a path of another machine", name))
                self.pip_line(Text(name, where))
            else:
                self.leave_out(where, plain, msg("it is a path of another machine"))
        elif location:
            self.named |= {canonicalize_name(name)} if name else set()
            line = plain if "://" in location else plain.replace(location, self.relative(local_path(location)))
            self.add("pip", line)
        elif requirement:
            is_companion = any(name.lower() in load_framework(other).companions for other in framework_names())
            line = re.sub(r"\+\w[\w.]*", "", plain) if is_companion else plain
            if line != plain:
                self.note(where, msg("left out the build of {0}: `stack:` chooses one", name))
            self._offer(_PipLine(requirement, where, line, bool(wanted.hashes)))

    def project(self, folder: Path, where: Position, editable: bool = False, extras: Iterable[str] = ()) -> None:
        """Add a local project, which installs itself and brings what it declares."""
        try:
            declared = declaration_in(folder)
        except RecipeError as error:
            self.note(where, msg("left out the project in {0}: {1}", folder.name, error.problems[0].what))
            return
        if declared:
            self.declared_project(declared, where, editable, extras)
        else:
            typed = ("-e " if editable else "") + os.path.relpath(folder, where.file.parent)
            self.leave_out(where, typed, msg("it has no pyproject.toml or setup.py"))

    def declared_project(
        self, declared: Declaration, where: Position, editable: bool = False, extras: Iterable[str] = ()
    ) -> None:
        """Add a project whose declaration has been read."""
        folder = declared.file.parent
        line = f"{'-e ' if editable else ''}{self.relative(folder)}" + (f"[{','.join(extras)}]" if extras else "")
        try:
            project = project_in(folder)  # a member of a workspace has its root's sources too
            if project and (declared.names_sources or project.sources or project.indexes):
                declared = declared._replace(names_sources=True)
                if self.follow(folder, tuple(extras), install=True):
                    return
        except RecipeError as error:
            self.note(where, msg("left out the project in {0}: {1}", folder.name, error.problems[0].what))
            return
        if self.can_use_pip(declared, where):
            self.named |= {canonicalize_name(declared.name)} if declared.name else set()
            self.add("pip", line)
            self.installs[line] = folder, tuple(extras)
            for text in self.declared_lines(declared):
                if requirement := Requirements([]).parse(text):
                    self._offer(_PipLine(requirement, text.where, "", False))

    def can_use_pip(self, declared: Declaration, where: Position) -> bool:
        if declared.names_sources:
            why = msg("its private packages would be sought on PyPI; name their sources under `pip:`, and then it")
            self.note(where, msg("left out the project in {0}: {1}", declared.file.parent.name, why))
        return not declared.names_sources

    def declared_lines(self, declared: Declaration) -> list[Text]:
        """Take its range of Pythons, and return its requirements."""
        self.check_room(Position(declared.file), len(declared.requires or ()))
        self.read.append(declared.file)
        with suppress(InvalidSpecifier):
            self.python_range &= SpecifierSet(declared.python)
        return list(map(ProjectFile(declared.file).text, declared.requires or ()))

    def follow(self, path: Path, extras: tuple[str, ...] = (), install: bool | None = None) -> bool:
        """Put a folder or a project's file under `project:`. Return False if that has another already."""
        spec = ProjectSpec(path=Text(str(path), Position(path)), extras=extras, install=install)
        project = read_project(spec)
        if self.followed:
            earlier, followed = self.followed
            if followed.folder != project.folder:
                return False
            extras = tuple(dict.fromkeys([*earlier.extras, *extras]))
            spec, project = replace(earlier, extras=extras, install=install or earlier.install), followed
        self.followed, self.keys["project"] = (spec, project), self.relative(Path(spec.path))
        self.read += project.read
        self.note(project.file, msg("the recipe follows this file"))
        return True


def project_in(path: Path) -> Project | None:
    """Read a folder or a project's file. None if that is no project which `project:` takes."""
    try:
        return read_project(ProjectSpec(path=Text(str(path), Position(path))))
    except RecipeError as error:
        if error.problems[0].code == "not-a-project":
            return None
        raise
