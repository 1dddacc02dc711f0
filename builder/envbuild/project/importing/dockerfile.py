"""A Dockerfile: its base, the packages that it installs, its variables, files and command."""

import io
import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dockerfile_parse import DockerfileParser

from envbuild.catalog.stacks import wheels_of_others
from envbuild.errors import Position
from envbuild.project.importing.base import contents_in_name
from envbuild.project.importing.conda_files import environment_in, read_conda_specs, read_environment
from envbuild.project.importing.draft import Draft, FromLine
from envbuild.recipe.text import Text, read_text
from envbuild.secrets import holds_secret, may_hold_secret, names_credential
from envbuild.text import matches_any

_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})")
_HERE_DOCUMENT = re.compile(r"""(?ms)(?<!<)<<-?\s*(["']?)([A-Za-z_]\w*)\1[^\n]*\n.*?^\s*\2\s*$""")
_PLAIN_BASES = re.compile(r"scratch|ubuntu|debian|buildpack-deps|python|\w*conda3?|miniforge3|mambaforge|micromamba")
_INSTALLS_PYTHON = re.compile(
    r"(?i)\b(apt|apt-get|yum|dnf) [^;&]*install [^;&]*\bpython[\d.]*(-pip)?(\s|;|&|$)"
    r"|(miniconda|anaconda|miniforge|mambaforge)\S*\.sh|\bpython-3\S*\.t(gz|ar)"
    r"|\b(conda|mamba) (env )?create |uv python install"
)
_CHORES = re.compile(
    r"(apt(-get)?|yum|dnf|conda|mamba|pip3?) (-\S+ )*"
    r"(update|upgrade|clean|autoremove|autoclean|(make)?cache|config|init)\b"
    r"|rm (-\S+ )*(/var/(lib/apt|cache)|/tmp|(~|/root)/\.cache)|set [-+]|true$|ldconfig$"
    r"|(ln|update-alternatives) .*python"
)
_WITH_VALUE = {
    "-r",
    "--requirement",
    "-c",
    "--constraint",
    "-e",
    "--editable",
    "-i",
    "--index-url",
    "--extra-index-url",
}
_WITH_VALUE |= {"-f", "--find-links", "--trusted-host", "--no-binary", "--only-binary"}
_OTHERS_WITH_VALUE = {"-o", "-t", "--target", "--timeout", "--default-timeout", "--retries", "--cache-dir", "--prefix"}
_OTHERS_WITH_VALUE |= {"-c", "--channel", "-n", "--name", "-p"}
_OWN_VARIABLES = re.compile(r"DEBIAN_FRONTEND|PATH|LD_LIBRARY_PATH|PIP_\w+|CONDA_\w+|\w*_(?i:proxy)")


class _Instruction(NamedTuple):
    name: str
    value: str
    where: Position


def is_dockerfile(path: Path) -> bool:
    return bool(re.search(r"(?i)(^|[._-])(dockerfile|containerfile)($|[._-])", path.name))


class DockerfileReader:
    def __init__(self, draft: Draft, path: Path, context: Path) -> None:
        self.draft, self.path, self.context = draft, path, context
        self.variables: dict[str, str] = {}
        self.empty: set[str] = set()  # ARGs whose default is the empty text
        self.workdir = PurePosixPath("/")
        self.copied: dict[PurePosixPath, Path] = {}

    def read(self) -> None:
        self.draft.read.append(self.path)
        steps = {"FROM": self._from, "ARG": self._arg, "ENV": self._env, "RUN": self._run, "WORKDIR": self._workdir}
        steps |= {"COPY": self._copy, "ADD": self._copy, "CMD": self._command, "ENTRYPOINT": self._command}
        steps |= {"EXPOSE": self._expose, "HEALTHCHECK": self._healthcheck, "USER": self._user}
        for each in self._last_stage(list(self._instructions())):
            if each.name in steps:
                steps[each.name](each)
            elif each.name not in ("COMMENT", "LABEL", "MAINTAINER", "SHELL"):
                self._leave_out(each, f"{each.name} {each.value}", "a recipe has no use for it, or another key")

    def _instructions(self) -> Iterator[_Instruction]:
        # The parser would take a here-document's lines for instructions.
        text = _HERE_DOCUMENT.sub(lambda found: "<<" + "\n" * found[0].count("\n"), read_text(self.path))
        for each in DockerfileParser(fileobj=io.BytesIO(text.encode()), env_replace=False).structure:
            yield _Instruction(each["instruction"], each["value"], Position(self.path, each["startline"] + 1, 1))

    def _last_stage(self, instructions: list[_Instruction]) -> list[_Instruction]:
        """With the stages that it starts from. The ARGs that precede them all are read here, since FROM uses them."""
        stages: dict[str, list[_Instruction]] = {}
        current: list[_Instruction] = []
        for each in instructions:
            if each.name == "FROM":
                image, *rest = [word for word in each.value.split() if not word.startswith("--")] or [""]
                current = list(stages.get(self._base_name(image).lower(), [each]))
                stages["".join(rest[1:]).lower()] = current
            elif each.name == "ARG" and not stages:
                self._arg(each)
            else:
                current.append(each)
        return current

    def _expanded(self, text: str) -> str:
        return _VARIABLE.sub(lambda found: self.variables.get(found[1] or found[2]) or found[3] or found[0], text)

    def _base_name(self, typed: str) -> str:
        """A variable with no default stays as it is."""
        text = self._expanded(typed.replace('"', ""))
        return _VARIABLE.sub(lambda found: "" if (found[1] or found[2]) in self.empty else found[0], text)

    def _leave_out(self, instruction: _Instruction, what: str, why: str) -> None:
        self.draft.note(instruction.where, f"left out `{' '.join(what.split())[:100]}`: {why}")

    def _from(self, instruction: _Instruction) -> None:
        draft = self.draft
        image = self._base_name(next((word for word in instruction.value.split() if not word.startswith("--")), ""))
        name, _, tag = image.rpartition("/")[2].partition("@")[0].partition(":")
        named = contents_in_name(image)
        if _PLAIN_BASES.fullmatch(name) and not (named.stack_version or named.framework):
            if python := re.search(r"py(?:thon)?[:_]?(3\.\d+)", f"{name}:{tag}"):
                draft.python(python[1], instruction.where)
            draft.note(instruction.where, f"the image starts from Debian, not from {image}; `base:` would keep that")
            return
        platform = re.search(r"--platform=linux/(\w+)", self._expanded(instruction.value))
        draft.from_line = FromLine(instruction.where, image, platform[1] if platform else "")

    def _user(self, instruction: _Instruction) -> None:
        if self.draft.from_line:
            self.draft.from_line.user = self._expanded(instruction.value)
        else:
            self._leave_out(instruction, f"USER {instruction.value}", "a recipe has no use for it, or another key")

    def _pairs(self, instruction: _Instruction) -> dict[str, str]:
        name, _, rest = instruction.value.replace("\t", " ").partition(" ")
        if "=" not in name and instruction.name == "ENV":
            return {name: rest.strip().strip('"')}
        return {word.partition("=")[0]: word.partition("=")[2] for word in _words(instruction.value)}

    def _arg(self, instruction: _Instruction) -> None:
        self.variables |= {name: self._expanded(value) for name, value in self._pairs(instruction).items() if value}
        self.empty |= {word[:-1] for word in _words(instruction.value) if word.endswith("=")}

    def _env(self, instruction: _Instruction) -> None:
        for name, typed in self._pairs(instruction).items():
            value = re.sub(rf":?\$\{{?{name}\b\}}?:?", "", self._expanded(typed))
            self.variables[name] = value
            if name == "PATH" and self.draft.from_line and (found := re.match(r"/[^:$]+/envs/[^:$/]+/bin", value)):
                self.draft.from_line.python = f"{found[0]}/python3"
            if holds_secret(value) or may_hold_secret(name, value) or names_credential(name):
                self._leave_out(instruction, f"ENV {name}", "it may hold a secret; set it when the job starts")
            elif "$" in value or _OWN_VARIABLES.fullmatch(name):
                self._leave_out(instruction, f"ENV {name}", "it belongs to that base image or that build")
            else:
                self.draft.keys.setdefault("env", {})[name] = value

    def _workdir(self, instruction: _Instruction) -> None:
        self.workdir /= self._expanded(instruction.value).strip('"')
        self.draft.keys["workdir"] = str(self.workdir)

    def _expose(self, instruction: _Instruction) -> None:
        for port in self._expanded(instruction.value).split():
            if re.fullmatch(r"[1-9]\d{0,4}(/tcp|/udp)?", port):
                self.draft.keys.setdefault("expose", []).append(port)
            else:
                self._leave_out(instruction, f"EXPOSE {port}", "it is not one port")

    def _healthcheck(self, instruction: _Instruction) -> None:
        options, _, test = instruction.value.partition("CMD ")
        self.draft.keys.pop("healthcheck", None)
        if test:  # or it is NONE
            found = re.findall(r"--(interval|timeout|start-period|retries)=(\w+)", options)
            settings = {name.replace("-", "_"): value for name, value in found}
            self.draft.keys["healthcheck"] = {"test": shlex.join(_array(test) or ()) or test.strip(), **settings}

    def _copy(self, instruction: _Instruction) -> None:
        words = [self._expanded(word) for word in _array(instruction.value) or _words(instruction.value)]
        *sources, destination = [word for word in words if not word.startswith("--")] or [""]
        paths = [self.context / source.lstrip("/") for source in sources]
        if not paths or any(word.startswith("--from") for word in words) or not all(path.exists() for path in paths):
            self._leave_out(instruction, f"{instruction.name} {instruction.value}", "it is no file of this folder")
            return
        place = self.workdir / destination
        for path in paths:
            into = path.is_file() and (destination.endswith(("/", ".")) or len(paths) > 1)
            self.copied[place / path.name if into else place] = path
            self.draft.add(
                "files",
                {"from": self.draft.relative(path), "to": f"{place}/".replace("//", "/") if into else str(place)},
            )

    def _command(self, instruction: _Instruction) -> None:
        self.draft.keys[instruction.name.lower()] = _array(instruction.value) or ["/bin/sh", "-c", instruction.value]

    def _run(self, instruction: _Instruction) -> None:
        text = re.sub(r"^(--\S+\s+)*", "", self._expanded(instruction.value))
        folder, base = self.workdir, self.draft.from_line
        if base:
            _note_python(base, text)
        for words in [_array(text)] if _array(text) else _commands(text):
            line = re.sub(r"^(sudo |\w+=\S* )*(\S*/)?(python[\d.]* -m |uv )?", "", " ".join(words))
            arguments = words[words.index("install") + 1 :] if "install" in words else []
            if line.startswith("cd "):
                folder /= words[-1]
            elif "$" in line or "`" in line or {"|", "<<"} & set(words):
                self._leave_out(instruction, " ".join(words), "if the image needs it, put it under `run:`")
            elif re.match(r"apt(-get)? .*install ", line):
                self._os_packages(instruction, "apt", arguments)
            elif base and re.match(r"(yum|dnf) (.* )?install ", line):
                self._os_packages(instruction, "dnf", arguments)
            elif re.match(r"pip[\d.]* .*install ", line):
                self._pip(instruction, arguments, folder)
            elif re.match(r"(conda|mamba|micromamba) (install|create|env) ", line):
                self._conda(instruction, words, folder)
            elif not _CHORES.match(line):
                self._leave_out(instruction, " ".join(words), "if the image needs it, put it under `run:`")

    def _os_packages(self, instruction: _Instruction, key: str, arguments: list[str]) -> None:
        for name in (word.partition("=")[0] for option, word in _options(arguments, set()) if not option):
            if python := re.fullmatch(r"python(3\.\d+)", name):
                self.draft.python(python[1], instruction.where)
            elif (
                re.match(r"(lib)?python", name)
                or matches_any(name, wheels_of_others(""))
                or re.search(r"-\d+-\d+$", name)
            ):
                self._leave_out(instruction, name, "`python:` or `stack:` brings it")
            else:
                self.draft.add(key, name)

    def _local(self, typed: str, folder: PurePosixPath) -> Path:
        """The file of this machine that the build would have found there."""
        place = folder / typed
        for top in sorted(self.copied, key=lambda top: -len(top.parts)):
            if place.is_relative_to(top):
                return self.copied[top] / place.relative_to(top)
        return self.context / typed.lstrip("/")

    def _pip(self, instruction: _Instruction, arguments: list[str], folder: PurePosixPath) -> None:
        for option, word in _options(arguments, _WITH_VALUE):
            is_path = option in ("-r", "--requirement", "-c", "--constraint") or word.startswith((".", "/"))
            if is_path:
                path, bracket, extras = word.partition("[")
                local = self._local(path, folder)
                word = f"./{Path(os.path.relpath(local, self.path.parent)).as_posix()}{bracket}{extras}"
            if word not in ("pip", "setuptools", "wheel"):
                self.draft.pip_line(Text(f"{option} {word}".strip(), instruction.where))

    def _conda(self, instruction: _Instruction, words: list[str], folder: PurePosixPath) -> None:
        start = next(
            (number for number, word in enumerate(words) if word in ("install", "create", "update")), len(words)
        )
        found = list(_options(words[start + 1 :], {"-f", "--file"}))
        read_conda_specs(self.draft, [Text(word, instruction.where) for option, word in found if not option])
        for path in (self._local(word, folder) for option, word in found if option):
            if path.suffix in (".yml", ".yaml") and path.is_file() and (tree := environment_in(path)):
                read_environment(self.draft, tree)
            else:
                self._leave_out(instruction, path.name, "name that file with --from")


def _note_python(base: FromLine, command: str) -> None:
    """Whether the build installs a Python before it uses one, or uses the base's."""
    if _INSTALLS_PYTHON.search(command):
        base.installs_python = base.installs_python or not base.uses_python
    elif found := re.search(r"(?<!\S)(/\S+/bin/)?(?:pip[\d.]*|python[\d.]* -m pip|conda) .*install ", command):
        base.uses_python = True
        if found[1] not in (None, "/usr/bin/", "/usr/local/bin/") and "conda " not in found[0]:
            base.python = f"{found[1]}python3"
    base.makes_environment |= bool(re.search(r"(-m|uv) venv |virtualenv |(conda|mamba) (env )?create ", command))


def _array(text: str) -> list[str]:
    with suppress(ValueError):
        if isinstance(found := json.loads(text), list):
            return list(map(str, found))
    return []


def _words(text: str, punctuation: str = "") -> list[str]:
    lexer = shlex.shlex(text, posix=True, punctuation_chars=punctuation or False)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:  # a quote is left open
        return text.split()


def _commands(text: str) -> Iterator[list[str]]:
    command: list[str] = []
    for word in [*_words(text, "&|;"), ";"]:
        if word not in ("&&", "||", ";"):
            command.append(word)
        elif command:
            yield command
            command = []


def _options(arguments: list[str], kept: set[str]) -> Iterator[tuple[str, str]]:
    """Each operand, with no option; and each of the options that are `kept`, with its value."""
    words = iter(arguments)
    for word in words:
        option, equals, value = word.partition("=")
        if not word.startswith("-"):
            yield "", word
        elif option in kept | _OTHERS_WITH_VALUE:
            value = value if equals else next(words, "")
            if option in kept:
                yield option, value
