"""The commands of a Dockerfile's RUN: what pip, apt, dnf and conda install, and what `rm` removes."""

import configparser
import getopt
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from envbuild.catalog.stacks import wheels_of_others
from envbuild.errors import Position
from envbuild.importing.conda_files import environment_in, read_conda_packages, read_environment
from envbuild.importing.copies import Copies, in_folder
from envbuild.importing.draft import NOT_KNOWN, Draft, FromLine
from envbuild.importing.hiding import hidden_words
from envbuild.importing.shell import UNKNOWN, Command
from envbuild.messages import Message, msg
from envbuild.recipe.requirement_line import ARCHIVE_SUFFIXES, INDEX_OPTIONS, PIP_OPTIONS, Options, OptionTable
from envbuild.recipe.text import Text, read_text
from envbuild.text import matches_any

_APT_OPTIONS = OptionTable(
    kept="--no-install-recommends",
    harmless="-y/--yes --assume-yes --force-yes -q/--quiet --silent -f/--fix-broken -m/--fix-missing --ignore-missing "
    "--reinstall --no-install-suggests --allow-downgrades --allow-change-held-packages --allow-unauthenticated "
    "--allow-releaseinfo-change --allow-insecure-repositories --purge --auto-remove -V/--verbose-versions",
    lost="-o/--option= -t/--target-release= -c/--config-file= --install-recommends --install-suggests --no-upgrade",
)
_DNF_OPTIONS = OptionTable(
    harmless="-y/--assumeyes -q/--quiet -v/--verbose -b/--best --nobest --refresh --nogpgcheck --allowerasing --nodocs",
    lost="--setopt= --enablerepo= --disablerepo= --repo= --releasever= -x/--exclude= --skip-broken",
)
_CONDA_OPTIONS = OptionTable(
    kept="-f/--file=",
    harmless="-y/--yes -q/--quiet -v/--verbose -a/--all --json --prune --copy --force-reinstall --freeze-installed "
    "--solver= --override-channels --strict-channel-priority --no-default-packages",
    lost="-c/--channel= -n/--name= -p/--prefix= --no-deps --only-deps",
)
_RM_OPTIONS = OptionTable(harmless="-r/--recursive -R/--recursive -f/--force -v/--verbose -d/--dir")
_OS_PACKAGE = {
    "apt": re.compile(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+](?<!\.deb)(=[A-Za-z0-9.+:~*-]+)?"),
    "dnf": re.compile(r"[A-Za-z0-9][A-Za-z0-9+._:~^()-]*(?<!\.rpm)"),
}
# These leave nothing that a job could see.
_CHORE = re.compile(
    r"(true|:|set( [-+]\w+| pipefail)+)$|(apt|apt-get) (-\S+ )*(update|clean|autoclean)\b"
    r"|(yum|dnf|microdnf|conda|mamba|micromamba) (-\S+ )*(clean|makecache)\b|pip[\d.]* cache "
)
_CACHE = re.compile(r"(/var/lib/apt|/var/cache|/var/tmp|/tmp|/root/\.cache)(/.*)?")
_INSTALLS_PYTHON = re.compile(
    r"(?i)\b(apt|apt-get|yum|dnf) [^;]{0,80}?install [^;]{0,2000}?\bpython[\d.]*(-pip)?(\s|;|$)"
    r"|(miniconda|anaconda|miniforge|mambaforge)\S{0,80}\.sh|\bpython-3\S{0,80}\.t(gz|ar)"
    r"|\b(conda|mamba) (env )?create |uv python install"
)
_PUT_UNDER_RUN = msg("if the image needs it, put it under `run:`")


class _NotUnderstood(Exception):
    """The whole command is left out. The argument is the message that says why."""


class RunReader:
    def __init__(self, draft: Draft, copies: Copies) -> None:
        self.draft, self.copies = draft, copies
        self.where = Position(copies.dockerfile)
        self.folder = PurePosixPath("/")
        self.variables: dict[str, str] = {}
        self.is_ubuntu = False  # and is replaced by Debian
        self.pip_config: dict[str, str] = {}  # from `pip config set`, by the option's name
        self.pip_commands: list[tuple[Position, set[str]]] = []  # each with its options that choose packages

    def read(self, commands: list[Command], where: Position, folder: PurePosixPath, variables: dict[str, str]) -> None:
        """Carry over the commands of one RUN, and note the others."""
        self.where, self.folder, self.variables = where, folder, dict(variables)
        if self.draft.from_line:
            _note_python(self.draft.from_line, "; ".join(" ".join(command.words) for command in commands))
        for command in commands:
            outputs = [word for name in command.outputs for word in (">", name)]
            try:
                self._command(command)
            except _NotUnderstood as reason:
                self._leave_out([*command.words, *outputs], reason.args[0])
            else:
                if outputs:
                    self._leave_out(outputs, msg("to the shell, that writes a file; a version's `>` needs quotes"))

    def finish(self) -> None:
        for where, options in self.pip_commands:
            for option in sorted(options):
                if any(option not in others for _, others in self.pip_commands):
                    self.draft.note(where, msg("`{0}` now holds for all of the recipe's packages", option))

    def _note(self, what: Message) -> None:
        self.draft.note(self.where, what)

    def _leave_out(self, words: Sequence[str], why: Message) -> None:
        self.draft.leave_out(self.where, hidden_words([word.replace(UNKNOWN, "$") for word in words]), why)

    def _command(self, command: Command) -> None:
        words = list(command.words)
        assigned: dict[str, str] = {}
        while words and (words[0] in ("sudo", "env", "export") or re.match(r"\w+=", words[0])):
            name, equals, value = words.pop(0).partition("=")
            assigned |= {name: value} if equals else {}
        if words[1:2] == ["-m"] and re.fullmatch(r"(.*/)?python[\d.]*", words[0]):
            del words[:2]
        elif words[:2] == ["uv", "pip"]:
            del words[0]
        program, arguments = os.path.basename("".join(words[:1])), words[1:]
        if _CHORE.match(" ".join([program, *arguments])) and (command.is_simple or not arguments):
            return
        if not command.is_simple:
            raise _NotUnderstood(_PUT_UNDER_RUN)
        if not words:
            self.variables |= assigned
        elif re.fullmatch(r"pip[\d.]*", program):
            self._pip(arguments, self.variables | assigned)
        elif program in ("apt", "apt-get"):
            self._apt(arguments)
        elif program in ("yum", "dnf", "microdnf") and self.draft.from_line:
            self._os_packages("dnf", self._parse(_DNF_OPTIONS, arguments, "install")[1])
        elif program in ("conda", "mamba", "micromamba"):
            self._conda(arguments)
        elif program == "cd":
            self.folder = self._place(arguments[-1] if arguments else "~") or PurePosixPath("/", UNKNOWN)
        elif program == "rm":
            self._rm(arguments)
        else:
            raise _NotUnderstood(_PUT_UNDER_RUN)
        for name, value in assigned.items():
            if name != "DEBIAN_FRONTEND" and not _pip_option(name):
                self._leave_out([f"{name}={value}"], msg("a package's build takes variables from its entry's `env`"))

    def _parse(self, table: OptionTable, arguments: list[str], *actions: str) -> tuple[Options, list[str]]:
        """Return the options that a recipe can hold, and the operands after the action. Notes the other options."""
        if actions and not any(action.split()[-1] in arguments for action in actions):
            raise _NotUnderstood(_PUT_UNDER_RUN)
        try:
            options, operands = table.parse(arguments)
        except getopt.GetoptError as error:  # the next word may be its value, or a package
            option = f"-{error.opt}" if len(error.opt) == 1 else f"--{error.opt}"
            raise _NotUnderstood(msg("the option `{0}` is not understood", option)) from None
        if actions:
            action = next((words for words in map(str.split, actions) if operands[: len(words)] == words), None)
            if not action:
                raise _NotUnderstood(_PUT_UNDER_RUN)
            del operands[: len(action)]
        for name, value in options:
            if name in table.lost and value != "conda-forge":
                self._leave_out([name, value], msg("a recipe installs these packages without that option"))
        return [(name, value) for name, value in options if name in table.kept], operands

    def _place(self, typed: str) -> PurePosixPath | None:
        """Return a path in the image. None if only a build could tell."""
        place = in_folder(self.folder, re.sub(r"^~(?=/|$)", lambda _: self.variables["HOME"], typed))
        return None if UNKNOWN in str(place) else place

    def _local(self, typed: str) -> Path | None:
        path = self.copies.local(place) if (place := self._place(typed)) else None
        if not path:
            self._leave_out([typed], msg("it is no file that was copied from this folder"))
        return path

    def _rm(self, arguments: list[str]) -> None:
        others = []
        for typed in self._parse(_RM_OPTIONS, arguments)[1]:
            self.draft.count(self.where)
            place = self._place(typed)
            if not (place and (self.copies.remove(place, self.where) or _CACHE.fullmatch(str(place)))):
                others.append(typed)
        if others:
            self._leave_out(["rm", *others], _PUT_UNDER_RUN)

    def _apt(self, arguments: list[str]) -> None:
        options, packages = self._parse(_APT_OPTIONS, arguments, "install")
        if self._os_packages("apt", packages) and not options:
            self._note(msg("left out what these packages only recommend; add what you need under `apt:`"))

    def _os_packages(self, key: str, words: list[str]) -> bool:
        """Add OS packages under that key. Return whether any was carried over."""
        self.draft.count(self.where, len(words))
        carried = False
        for word in words:
            name = word.partition("=")[0]
            if not _OS_PACKAGE[key].fullmatch(word):
                self._leave_out([word], msg("it is not the plain name of a package"))
            elif python := re.fullmatch(r"python(3\.\d+)", name):
                self.draft.python(python[1], self.where)
            elif re.search(r"^(lib)?python|-\d+-\d+$", name) or matches_any(name, wheels_of_others("")):
                self._leave_out([word], msg("`python:` or `stack:` brings it"))
            else:
                if self.is_ubuntu and name != word:
                    self._note(msg("left out the version of `{0}`: it is Ubuntu's, not Debian's", word))
                self.draft.add(key, name if self.is_ubuntu else word)
                carried = True
        return carried

    def _pip(self, arguments: list[str], variables: Mapping[str, str]) -> None:
        if "config" in arguments[:2]:
            setting = [word for word in arguments if word not in ("--global", "--site", "--user")][1:]
            if len(setting) != 3 or setting[0] != "set" or not (option := _pip_option(f"pip.{setting[1]}")):
                raise _NotUnderstood(_PUT_UNDER_RUN)
            self.pip_config[option] = setting[2]
            self._note(msg("pip's `{0}` applies to the recipe's packages, and is not set in the image", setting[1]))
            return
        options, packages = self._parse(PIP_OPTIONS, arguments, "install")
        options = [*self._pip_settings(variables, overridden={"--index-url"}.intersection(dict(options))), *options]
        self.pip_commands.append((self.where, {"--pre", "--no-index", "--index-url"}.intersection(dict(options))))
        if tools := [word for word in packages if word in ("pip", "setuptools", "wheel")]:
            self._leave_out(tools, msg("a recipe's packages are installed without them"))
        for option, word in [*options, *(("", word) for word in packages if word not in tools)]:
            if line := self._pip_line(option, word):
                self.draft.pip_line(Text(line, self.where))

    def _pip_settings(self, variables: Mapping[str, str], overridden: set[str]) -> Options:
        """Return the options that pip would take from a copied pip.conf, from `pip config` and from its variables."""
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        for name in ("/etc/pip.conf", "~/.pip/pip.conf", "~/.config/pip/pip.conf"):
            if (place := self._place(name)) and (path := self.copies.local(place)):
                try:
                    parser.read_string(read_text(path))
                except configparser.Error:
                    raise _NotUnderstood(msg("{0} cannot be read, and may name its index", path.name)) from None
        settings = {_pip_option(f"pip.{part}.{key}"): value for part in parser for key, value in parser[part].items()}
        settings |= self.pip_config | {_pip_option(name): value for name, value in variables.items()}
        options: Options = []
        for option, value in settings.items():
            is_flag = option not in PIP_OPTIONS.with_value
            if option in overridden or (is_flag and value.lower() in ("0", "false", "no", "off")):
                continue
            if option in PIP_OPTIONS.kept:
                options += [(option, "")] if is_flag else [(option, word) for word in value.split()]
            elif option in PIP_OPTIONS.lost:
                self._leave_out([option], msg("a recipe installs these packages without that option"))
        return options

    def _pip_line(self, option: str, word: str) -> str:
        """Turn an option or operand into a line of requirements beside the Dockerfile. Empty if it was left out."""
        if UNKNOWN in word:
            if option in INDEX_OPTIONS or re.match(r"[^:]*https?://", word):  # as a rule, a login
                word = word.replace(UNKNOWN, "$")
                if "$" not in re.sub(r"\$\{\w+\}", "", word):
                    self._note(msg("the variables in `{0}` now come from the machine that locks", word))
                    return f"{option} {word}".strip()
            if option in INDEX_OPTIONS:
                return f"{option} {self.draft.index_variable(word, self.where)}"
            self._leave_out([option, word], NOT_KNOWN)
            return ""
        path, bracket, extras = word.partition("[")
        is_path = option in ("--requirement", "--constraint", "--editable", "--find-links") or (
            not option and (re.match(r"[.~]|[^@;]*/", path) or path.endswith(ARCHIVE_SUFFIXES))
        )
        if is_path and "://" not in word:
            if not (local := self._local(path)):
                return ""
            word = f"./{Path(os.path.relpath(local, self.where.file.parent)).as_posix()}{bracket}{extras}"
        return f"{option} {word}".strip()

    def _conda(self, arguments: list[str]) -> None:
        files, specs = self._parse(_CONDA_OPTIONS, arguments, "install", "create", "env create", "env update")
        if "env" in arguments[:1]:
            if specs:
                raise _NotUnderstood(_PUT_UNDER_RUN)
            files = files or [("--file", "environment.yml")]
        lines = [Text(word.replace(UNKNOWN, "$"), self.where) for word in specs]
        read_conda_packages(self.draft, self.where.file, lines)
        for path in filter(None, (self._local(name) for _, name in files)):
            if path.suffix in (".yml", ".yaml") and path.is_file() and (tree := environment_in(path)):
                read_environment(self.draft, tree)
            else:
                self._leave_out([path.name], msg("name that file with --from"))


def _pip_option(setting: str) -> str:
    """Return the option that a variable or a `pip.SECTION.KEY` sets. Empty if it sets none."""
    name = re.fullmatch(r"(?:PIP_|UV_|pip\.(?:global|install)\.)([\w-]+)", setting)
    option = f"--{name[1].lower().replace('_', '-')}" if name else ""
    option = {"--default-index": "--index-url", "--index": "--extra-index-url"}.get(option, option)  # uv's names
    return option if option in PIP_OPTIONS.long_names.values() else ""


def _note_python(base: FromLine, command: str) -> None:
    """Record whether the build installs a Python before it uses one, or uses the base's."""
    if _INSTALLS_PYTHON.search(command):
        base.installs_python = base.installs_python or not base.uses_python
    elif found := re.search(r"(?<!\S)(/\S+/bin/)?(?:pip[\d.]*|python[\d.]* -m pip|conda) .{0,200}install ", command):
        base.uses_python = True
        if found[1] not in (None, "/usr/bin/", "/usr/local/bin/") and "conda " not in found[0]:
            base.python = f"{found[1]}python3"
    base.makes_environment |= bool(re.search(r"(-m|uv) venv |virtualenv |(conda|mamba) (env )?create ", command))
