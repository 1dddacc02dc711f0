"""A Dockerfile: its base, the packages that it installs, its variables, files and command."""

import graphlib
import re
import shlex
from pathlib import Path, PurePosixPath

from envbuild.errors import Position, Problem, RecipeError
from envbuild.importing.base import contents_in_name
from envbuild.importing.copies import Copies, in_folder
from envbuild.importing.draft import NO_KEY, NOT_KNOWN, SECRET, Draft, FromLine
from envbuild.importing.hiding import is_secret
from envbuild.importing.instructions import Instruction, read_instructions
from envbuild.importing.run_commands import RunReader
from envbuild.importing.shell import UNKNOWN, Command, Expander, reference
from envbuild.messages import Message, msg
from envbuild.recipe.users import is_root

_PLAIN_BASES = re.compile(r"scratch|ubuntu|debian|buildpack-deps|python|\w*conda3?|miniforge3|mambaforge|micromamba")
_OWN_VARIABLES = re.compile(r"DEBIAN_FRONTEND|PATH|LD_LIBRARY_PATH|PIP_\w+|CONDA_\w+|\w*_(?i:proxy)")


def is_dockerfile(path: Path) -> bool:
    return bool(re.search(r"(?i)(^|[._-])(dockerfile|containerfile)($|[._-])", path.name))


class DockerfileReader:
    def __init__(self, draft: Draft, path: Path, context: Path) -> None:
        self.draft, self.path = draft, path
        self.copies = Copies(draft, path, context)
        self.runs = RunReader(draft, self.copies)
        self.expand = Expander(self._lookup, Position(path))
        self.global_args: dict[str, str | None] = {}  # those before the first FROM
        self.args: dict[str, str | None] = {}  # None if it has no default
        self.env: dict[str, str] = {}
        self.carried_env: dict[str, str] = {}
        self.secrets: set[str] = set()  # variables whose values are never expanded
        self.base: FromLine | None = None
        self.workdir: PurePosixPath | None = PurePosixPath("/")  # None while it is that of a base that is not here
        self.shell = ["/bin/sh", "-c"]
        self.user = "root"
        self.stage_has_cmd = False

    def read(self) -> None:
        self.draft.read.append(self.path)
        stage = self._last_stage(read_instructions(self.path))
        self.global_args, self.args = self.args, {}
        for number, instruction in enumerate(stage):
            if instruction.name == "FROM" and number:  # of a stage that builds on the last
                self.stage_has_cmd = False
            else:
                self._read(instruction)
        self._write_env()
        self.copies.finish()
        self.runs.finish()
        if not self.base:
            self.draft.base_workdir = "/"

    def _read(self, instruction: Instruction) -> None:
        readers = {"FROM": self._from, "ARG": self._arg, "ENV": self._env, "RUN": self._run, "WORKDIR": self._workdir}
        readers |= {"COPY": self._copy, "ADD": self._copy, "CMD": self._command, "ENTRYPOINT": self._command}
        readers |= {"EXPOSE": self._expose, "HEALTHCHECK": self._healthcheck, "USER": self._user}
        readers |= {"LABEL": self._label, "SHELL": self._shell}
        self.expand.where = where = instruction.where
        if instruction.name in ("VOLUME", "STOPSIGNAL", "MAINTAINER", "ONBUILD"):
            self.draft.leave_out(where, instruction.name, NO_KEY)
        elif instruction.name not in readers:
            self.draft.note(where, msg("left out this line: it starts with no instruction"))
        else:
            try:
                readers[instruction.name](instruction)
            except ValueError:
                self._leave_out(instruction, "", msg("it cannot be split into words; is a quote left open?"))

    def _last_stage(self, instructions: list[Instruction]) -> list[Instruction]:
        """Return the last stage, after those that it starts from. Reads the ARGs before them, which FROM uses."""
        stages: dict[str, list[Instruction]] = {}
        current: list[Instruction] = []
        for instruction in instructions:
            if instruction.name == "FROM":
                self.expand.where = instruction.where
                typed, *rest = instruction.value.split() or [""]
                image = self.expand.value(typed).replace(UNKNOWN, "$")
                flags = {name: list(map(self.expand.value, values)) for name, values in instruction.flags.items()}
                current = [*stages.get(image.lower(), ()), instruction._replace(value=image, flags=flags)]
                stages["".join(rest[1:]).lower()] = current
            elif instruction.name == "ARG" and not stages:
                self._read(instruction)
            else:
                current.append(instruction)
        return current

    def _lookup(self, name: str) -> str | None:
        if name in self.secrets:
            return reference(name)
        if name in self.env or name in self.args:
            return self.env.get(name, self.args.get(name))
        base = self.base
        return reference(name) if name == "PATH" or (base and (not base.image or name in base.image.env)) else None

    def _leave_out(self, instruction: Instruction, what: str, why: Message) -> None:
        self.draft.leave_out(instruction.where, f"{instruction.name} {what}".replace(UNKNOWN, "$"), why)

    def _from(self, instruction: Instruction) -> None:
        draft, image = self.draft, instruction.value
        name, _, tag = image.rpartition("/")[2].partition("@")[0].partition(":")
        named = contents_in_name(image)
        if _PLAIN_BASES.fullmatch(name) and not (named.stack_version or named.framework):
            if python := re.search(r"py(?:thon)?[:_]?(3\.\d+)", f"{name}:{tag}"):
                draft.python(python[1], instruction.where)
            what = msg("the image starts from Debian, not from {0}; `base:` would keep that", image)
            draft.note(instruction.where, what)
            self.runs.is_ubuntu = name == "ubuntu"
            return
        platform = re.match(r"linux/(\w+)", "".join(instruction.flags.get("platform", ())))
        found = draft.image_at_hand(image)
        self.base = draft.from_line = FromLine(instruction.where, image, found, platform[1] if platform else "")
        self.workdir = PurePosixPath("/", found.workdir) if found else None
        self.user = (found and found.user) or "root"

    def _user(self, instruction: Instruction) -> None:
        self.user = self.expand.value(instruction.value)
        if UNKNOWN in self.user:
            self._leave_out(instruction, self.user, NOT_KNOWN)
        elif self.base:
            self.base.user = self.user
        else:
            self._leave_out(instruction, self.user, msg("set `user:` if the job needs it"))

    def _shell(self, instruction: Instruction) -> None:
        self.shell = instruction.array or self.shell

    def _pairs(self, instruction: Instruction) -> dict[str, str]:
        """Return the names and values of ENV or LABEL. All are expanded before any is set."""
        name, *rest = instruction.value.split(None, 1)
        if "=" not in name:
            return {self.expand.value(name): self.expand.value("".join(rest))}
        return dict(word.split("=", 1) for word in self.expand.words(instruction.value))

    def _is_secret(self, name: str, value: str) -> bool:
        return is_secret(name, value.replace(UNKNOWN, "$"))

    def _arg(self, instruction: Instruction) -> None:
        for word in self.expand.words(instruction.value):
            name, equals, value = word.partition("=")
            self.args[name] = value if equals else self.global_args.get(name, self.args.get(name))
            if self._is_secret(name, value):
                self.secrets.add(name)
                self._leave_out(instruction, name, msg("its default may hold a secret"))

    def _env(self, instruction: Instruction) -> None:
        for name, value in self._pairs(instruction).items():
            self.env[name] = value
            self.carried_env.pop(name, None)
            if name == "PATH" and self.base and (found := re.match(r"/[^:]+/envs/[\w.-]+/bin", value)):
                self.base.python = "" if UNKNOWN in found[0] else f"{found[0]}/python3"
            names = re.findall(rf"{UNKNOWN}\{{([^}}]*)\}}", value)
            if self._is_secret(name, value) or self.secrets.intersection(names):
                self.secrets.add(name)
                self._leave_out(instruction, name, SECRET)
            elif _OWN_VARIABLES.fullmatch(name):
                self._leave_out(instruction, name, msg("it belongs to that base image or that build"))
            elif not (re.fullmatch(r"[A-Za-z_]\w*", name, re.A) and all(map(self._is_of_base, names))):
                self._leave_out(instruction, name, NOT_KNOWN)
            else:
                self.carried_env[name] = value
                is_guarded = f"{name}:+" in instruction.value
                is_set = self.base and self.base.image and name in self.base.image.env
                if value.endswith(f":{reference(name)}") and not (is_set or is_guarded):
                    what = msg("if the base sets no {0}, the final `:` (the working folder) is left out", name)
                    self.draft.note(instruction.where, what)

    def _is_of_base(self, name: str) -> bool:
        """Whether `${NAME}` in a recipe has the value that it has here."""
        is_settable = bool(self.base) or name.endswith("PATH")
        return is_settable and name.isidentifier() and name != "PATH" and name not in self.args

    def _write_env(self) -> None:
        """Write `env:`, with each use of a base's variable before the line that overrides it."""
        env = self.carried_env
        users = {name: [user for user in env if user != name and reference(name) in env[user]] for name in env}
        try:
            for name in graphlib.TopologicalSorter(users).static_order():
                self.draft.keys.setdefault("env", {})[name] = env[name].replace("$", "$$").replace(UNKNOWN, "$")
        except graphlib.CycleError as error:
            what = msg("these variables each take the base's value of another: {0}", ", ".join(error.args[1][1:]))
            fix = msg("write one of the values out")
            raise RecipeError([Problem(Position(self.path), "bad-dockerfile", what, fix)]) from None

    def _label(self, instruction: Instruction) -> None:
        for name, value in self._pairs(instruction).items():
            self.draft.keys.setdefault("labels", {}).pop(name, None)
            if self._is_secret(name, value):
                self._leave_out(instruction, name, msg("it may hold a secret"))
            elif UNKNOWN in value:
                self._leave_out(instruction, name, NOT_KNOWN)
            elif not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/-]*", name):
                self._leave_out(instruction, name, msg("a recipe's labels cannot have that name"))
            else:
                self.draft.keys["labels"][name] = value

    def _folder_for(self, instruction: Instruction, path: str) -> PurePosixPath:
        """Return the folder that a path starts from."""
        if not self.workdir and not path.startswith("/"):
            what = msg("it is a guess that `{0}` starts from /, since the base is not here", path)
            self.draft.note(instruction.where, what)
        return self.workdir or PurePosixPath("/")

    def _workdir(self, instruction: Instruction) -> None:
        path = self.expand.value(instruction.value)
        is_known = UNKNOWN not in path
        self.workdir = in_folder(self._folder_for(instruction, path), path) if is_known else PurePosixPath("/", path)
        if UNKNOWN in str(self.workdir):
            self.draft.keys.pop("workdir", None)
            self._leave_out(instruction, path, NOT_KNOWN)
        else:
            self.draft.keys["workdir"] = str(self.workdir)

    def _expose(self, instruction: Instruction) -> None:
        for port in self.expand.value(instruction.value).split():
            if re.fullmatch(r"[1-9]\d{0,4}(/tcp|/udp)?", port):
                self.draft.add("expose", port)
            else:
                self._leave_out(instruction, port, msg("it is not one port"))

    def _healthcheck(self, instruction: Instruction) -> None:
        test = "".join(instruction.value.split(None, 1)[1:])
        test = shlex.join(instruction._replace(value=test).array or ()) or test
        self.draft.keys.pop("healthcheck", None)
        if self._is_secret("", test):
            self._leave_out(instruction, "", SECRET)
        elif test:
            self.draft.keys["healthcheck"] = {"test": test}
            for name, values in instruction.flags.items():
                if name in ("interval", "timeout", "start-period", "retries") and values[-1].isalnum():
                    self.draft.keys["healthcheck"][name.replace("-", "_")] = values[-1]
                else:
                    self._leave_out(instruction, f"--{name}={values[-1]}", NO_KEY)
        elif self.base:
            self._leave_out(instruction, "NONE", msg("a recipe cannot remove its base's health check"))

    def _copy(self, instruction: Instruction) -> None:
        array = instruction.array
        words = list(map(self.expand.value, array)) if array else self.expand.words(instruction.value)
        destination = "".join(words[-1:])
        folder = self._folder_for(instruction, destination.replace(UNKNOWN, "/"))
        if UNKNOWN in "".join([*words, str(folder / destination)]):
            self._leave_out(instruction, " ".join(words), NOT_KNOWN)
        else:
            self.copies.add(instruction, words, folder)

    def _command(self, instruction: Instruction) -> None:
        keys, array = self.draft.keys, instruction.array
        words = [*self.shell, instruction.value] if array is None else array
        self.stage_has_cmd |= instruction.name == "CMD"
        if not self.stage_has_cmd:  # an ENTRYPOINT ends the CMD of an earlier stage
            keys.pop("cmd", None)
        if self._is_secret("", " ".join(words)):
            keys.pop(instruction.name.lower(), None)
            self._leave_out(instruction, "", SECRET)
        else:
            keys[instruction.name.lower()] = words

    def _run(self, instruction: Instruction) -> None:
        folder = self.workdir or PurePosixPath("/")
        self.copies.mounts = {}
        for text in instruction.flags.get("mount", ()):
            mount = dict(re.findall(r"(?:^|,)(\w+)=([^,]*)", self.expand.value(text)))
            if mount.get("type", "bind") == "bind" and "from" not in mount:
                target = mount.get("target") or mount.get("dst") or mount.get("destination", "")
                source = mount.get("source") or mount.get("src", "")
                self.copies.mounts[in_folder(folder, target)] = self.copies.in_context(source)
        variables = {"HOME": "/root" if is_root(self.user) else reference("HOME")}
        variables |= self.base.image.env if self.base and self.base.image else {}
        variables |= {name: value for name, value in (self.args | self.env).items() if value is not None}
        variables |= {name: reference(name) for name in self.secrets.intersection(variables)}
        self.expand.lookup = lambda name: variables[name] if name == "HOME" else self._lookup(name)
        try:
            commands = [Command(array)] if (array := instruction.array) else self.expand.commands(instruction.value)
        finally:
            self.expand.lookup = self._lookup
        self.runs.read(commands, instruction.where, folder, variables)
