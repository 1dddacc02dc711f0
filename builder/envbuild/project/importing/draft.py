"""A recipe in the making: what each of a project's files has told, and what could not be carried over."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from envbuild.catalog.frameworks import find_framework, framework_names, framework_providing, load_framework
from envbuild.catalog.stacks import load_stack, stack_names
from envbuild.catalog.versions import exact_version, line_of, version_numbers
from envbuild.errors import Position, Problem, RecipeError
from envbuild.recipe.declaration import declaration_in
from envbuild.recipe.requirement_line import Wanted
from envbuild.recipe.requirements import Requirements, logical_lines
from envbuild.recipe.text import Text, local_path
from envbuild.secrets import holds_secret, redact

OLDEST_PYTHON = [3, 6]
_INDEX_OPTIONS = ("-i", "-f", "--index-url", "--extra-index-url", "--find-links")


@dataclass
class FromLine:
    """A Dockerfile's base, if it is no plain system, and what the later lines show of it."""

    where: Position
    reference: str
    arch: str = ""
    user: str = ""
    uses_python: bool = False
    installs_python: bool = False
    makes_environment: bool = False
    python: str = ""  # of the environment that its commands or its PATH name


class Draft:
    def __init__(self, destination: Path) -> None:
        self.destination = destination  # the new recipe's folder
        self.keys: dict[str, Any] = {}
        self.notes: list[str] = []
        self.read: list[Path] = []  # the files that say what the project needs
        self.named: set[str] = set()  # distributions
        self.limits: dict[str, SpecifierSet] = {}  # on some of those
        self.from_line: FromLine | None = None
        self.framework_range = SpecifierSet()
        self.python_range = SpecifierSet()

    def note(self, where: Position | Path, what: str) -> None:
        self.notes.append(redact(f"{where if isinstance(where, Position) else Position(where)}: {what}"))

    def add(self, key: str, item: Any) -> None:
        if item not in self.keys.setdefault(key, []):
            self.keys[key].append(item)

    def relative(self, path: Path) -> str:
        text = Path(os.path.relpath(path, self.destination)).as_posix()
        return text if text.startswith(".") else f"./{text}"

    def python(self, version: str, where: Position) -> None:
        """conda-forge lacks some patch releases, and nothing depends on one."""
        if version_numbers(version)[:2] >= OLDEST_PYTHON:
            self.keys["python"] = line_of(version)
        elif version != "3":
            self.note(where, f"left out Python {version}: an image has 3.6 or later")

    def stack_sign(self, kind: str, text: str, own_version: str = "") -> bool:
        """Whether the text is a sign of some stack. `kind` is a field of Signs."""
        match = re.search if kind == "builds" else re.fullmatch
        for name in stack_names():
            signs = load_stack(name).signs
            if found := next(filter(None, (match(pattern, text) for pattern in getattr(signs, kind))), None):
                version = version_in(found) or (own_version if text in signs.versioned else "")
                stack = self.keys.setdefault("stack", {"name": name})
                if stack["name"] == name and "." in version:
                    stack.setdefault("version", line_of(version))
                return True
        return False

    def framework(self, name: str, version: str = "") -> bool:
        """False if the project has another one already."""
        framework = self.keys.setdefault("framework", {"name": name})
        if framework["name"] == name and version:
            framework.setdefault("version", version)
        return bool(framework["name"] == name)

    def takes_over(self, requirement: Requirement, where: Position) -> bool:
        """Whether `stack:` or `framework:` stands for it, so that it needs no line of its own."""
        name = canonicalize_name(requirement.name)
        self.named.add(name)
        self.limits[name] = requirement.specifier
        version = exact_version(requirement.specifier)
        is_stacks = self.stack_sign("packages", name, version)
        if not (framework := framework_providing(name) or find_framework(name)):
            if is_stacks:
                self._adapter(name, version)
            return is_stacks
        for build in (*requirement.extras, *(each.version.partition("+")[2] for each in requirement.specifier)):
            self.stack_sign("builds", build)
        if not self.framework(framework, version):
            self.note(
                where, f"`{requirement}` is a second framework: it is installed, and `smoke` does not train with it"
            )
            return False
        if not version:
            self.framework_range &= requirement.specifier
        return True

    def _adapter(self, name: str, version: str) -> None:
        """An adapter's version says which releases of the stack and the framework it is for."""
        stack = load_stack(self.keys["stack"]["name"])
        for pair in reversed(stack.pairs):
            flavour = stack.flavours[pair.flavour or pair.framework]
            if any(text.startswith(f"{name}==") for part in flavour.parts for text in part.requires):
                self.framework(pair.framework)
                if pair.adapter == version:
                    self.framework(pair.framework, pair.version)
                    self.keys["stack"].setdefault("version", pair.stack[-1])
            elif name.replace("-", "_") in (each.partition(".")[0] for each in flavour.probe.imports):
                self.framework(pair.framework, line_of(pair.version))

    def requirements_file(self, path: Path) -> None:
        if path not in self.read:
            self.read.append(path)
            for line in logical_lines(path):
                self.pip_line(Text(" ".join(line.split()), line.where))

    def pip_line(self, line: Text) -> None:
        problems: list[Problem] = []
        parsed = Requirements(problems)
        parsed.add(line)
        plain = re.sub(r"(^|\s)#.*", "", line).strip()
        if parsed.files:
            self._include(plain, parsed)
        elif problems or holds_secret(plain):
            reason = problems[0].what if problems else "it holds a password or token; use ${VAR}"
            self.note(line.where, f"left out `{plain}`: {reason}")
        elif parsed.wanted:
            self._requirement(plain, parsed.wanted[0])
        elif plain.startswith(_INDEX_OPTIONS) and self._is_the_frameworks(parsed):
            self.note(line.where, f"left out `{plain}`: `stack:` and `framework:` choose that index")
        elif plain:
            for typed in parsed.index_folders.values():
                plain = plain.removesuffix(typed) + self.relative(local_path(typed))
            self.add("pip", plain)

    def _is_the_frameworks(self, parsed: Requirements) -> bool:
        known = [
            index.url
            for name in framework_names()
            for build in load_framework(name).cpu_builds
            for index in build.indexes
        ]
        for index in parsed.indexes:
            if any(index.url.startswith(url.rpartition("/")[0]) for url in known):
                self.stack_sign("builds", re.sub(r"/(\w+\.html)?$", "", index.url))
                return True
        return False

    def _include(self, plain: str, parsed: Requirements) -> None:
        """A file stays a file, unless some of it belongs under other keys or has to be left out."""
        path = parsed.files[0]
        if plain.startswith(("-c", "--constraint")):
            self.add("pip", f"-c {os.path.relpath(path, self.destination)}")
            return
        trial = Draft(self.destination)
        trial.read = list(self.read)
        trial.requirements_file(path)
        if trial.notes or trial.keys.keys() - {"pip"}:
            self.requirements_file(path)
        elif path not in self.read:
            self.read.append(path)
            self.named |= trial.named
            self.limits |= trial.limits
            self.add("pip", f"-r {os.path.relpath(path, self.destination)}")

    def _requirement(self, plain: str, wanted: Wanted) -> None:
        requirement, location = wanted.requirement, wanted.location
        if wanted.is_folder and (os.path.isdir(location) or not location.startswith("/")):
            self.project(local_path(location), wanted.where, wanted.editable, wanted.extras)
        elif not wanted.ref and location.startswith(("file:", "/")):
            self._from_another_machine(plain, wanted)
        elif location:
            self.named |= {canonicalize_name(requirement.name)} if requirement else set()
            self.add(
                "pip", plain if "://" in location else plain.replace(location, self.relative(local_path(location)))
            )
        elif requirement and not (_is_for_linux(requirement) and self.takes_over(requirement, wanted.where)):
            # The build follows the stack.
            is_companion = any(
                requirement.name.lower() in load_framework(name).companions for name in framework_names()
            )
            self.add("pip", re.sub(r"\+\w[\w.]*", "", plain) if is_companion else plain)

    def _from_another_machine(self, plain: str, wanted: Wanted) -> None:
        """`pip freeze` writes so what conda has installed."""
        if wanted.requirement:
            self.note(
                wanted.where, f"left out the address of {wanted.requirement.name}: it is a path of another machine"
            )
            self.pip_line(Text(wanted.requirement.name, wanted.where))
        else:
            self.note(wanted.where, f"left out `{plain}`: it is a path of another machine")

    def project(self, folder: Path, where: Position, editable: bool = False, extras: Iterable[str] = ()) -> None:
        """It installs itself, and brings what it declares."""
        try:
            declared = declaration_in(folder)
        except RecipeError as error:
            self.note(where, f"left out the project in {folder.name}: {error.problems[0].what}")
            return
        if not declared:
            typed = "-e " * editable + os.path.relpath(folder, where.file.parent)
            self.note(where, f"left out `{typed}`: it has no pyproject.toml or setup.py")
            return
        self.read.append(declared.file)
        self.named |= {canonicalize_name(declared.name)} if declared.name else set()
        extra = f"[{','.join(extras)}]" if extras else ""
        self.add("pip", f"{'-e ' * editable}{self.relative(folder)}{extra}")
        for text in declared.requires or ():
            if (requirement := Requirements([]).parse(Text(text, where))) and _is_for_linux(requirement):
                self.takes_over(requirement, where)

    def implied_framework(self) -> str:
        """The one that the named packages need."""
        for name in framework_names():
            framework = load_framework(name)
            if self.named.intersection([*framework.companions, *framework.needed_by]):
                return name
        return ""


def version_in(sign: re.Match[str]) -> str:
    """A build's name leaves out the dot: 118 is 11.8."""
    version = sign[1] if sign.groups() else ""
    return f"{version[:-1]}.{version[-1]}" if version.isdecimal() and len(version) > 1 else version


def _is_for_linux(requirement: Requirement) -> bool:
    marker = requirement.marker
    return not marker or marker.evaluate(
        {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}
    )
