"""What a job finds when it starts with no shell: its variables, its user, and folders to write in."""

import re
from collections.abc import Iterator
from string import Template

from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, verdict
from envbuild.checks.report import Check
from envbuild.image.inventory import ImageInventory, matches
from envbuild.image.python import on_path
from envbuild.messages import msg
from envbuild.text import abbreviate

_SHELL_FILES = ("/etc/profile", "/etc/profile.d/*.sh", "/etc/bash.bashrc", "/etc/bashrc")
_OWN_FILES = (".bashrc", ".bash_profile", ".profile")
_SEARCH_PATHS = ("LD_LIBRARY_PATH", "PYTHONPATH")
_WORKDIR = msg("the working folder")
CACHE_VARIABLES = ("TMPDIR", "XDG_CACHE_HOME")


def check_startup(context: CheckContext) -> Iterator[Check]:
    inventory = context.inventory
    yield verdict(
        "variables", _variables(inventory), msg("no variable that a job needs depends on a shell or an entrypoint")
    )
    if context.target.shared_home:  # its user and folders are not the image's
        return
    who = inventory.who
    nameless = msg("{0} has no entry in /etc/passwd", f"uid {who.uid}" if who.uid >= 0 else inventory.image.user)
    fix = msg("add the user (useradd, or `envbuild patch --target`): frameworks and collectives look up its name")
    findings = [Fault(True, nameless, fix)] if who.uid and not who.name else []
    yield verdict("user", findings, f"{who.name or 'root'} ({who.uid}:{who.groups[0]})")
    folders = _folders(context)
    workdir_is_written = context.stack.writes_in_workdir or context.target.managed
    closed = (
        Fault(
            role != _WORKDIR or workdir_is_written,
            msg("uid {0} cannot write to {1} ({2})", who.uid, folder, role),
            msg("make {0} and give it to uid {1}", folder, who.uid),
            folder,
        )
        for folder, role in folders.items()
        if not context.files.can_write_in(who, folder)
    )
    yield verdict("folders", closed, msg("modes let uid {0} write to {1}", who.uid, ", ".join(folders)))


def _folders(context: CheckContext) -> dict[str, str]:
    inventory, target = context.inventory, context.target
    workdir = target.workdir if target.account and not target.service else inventory.image.workdir or "/"
    folders = dict.fromkeys(context.expect.writable, msg("a cache")) | {"/tmp": msg("temporary files")}
    for name in (*CACHE_VARIABLES, *inventory.signature.cache_variables):
        if (path := inventory.env.get(name, "")).startswith("/"):
            folders[path] = name
    if inventory.tree.real(f"{inventory.home}/.cache"):
        folders[f"{inventory.home}/.cache"] = msg("a cache")
    folders.setdefault(workdir, _WORKDIR)
    folders[inventory.home] = msg("its home")
    mounted = tuple(f"{top}/" for top in target.mounted_over)
    return {folder: role for folder, role in folders.items() if not f"{folder}/".startswith(mounted)}


def shell_exports(inventory: ImageInventory) -> dict[str, str]:
    """The variables that start-up files or the entrypoint export, and where."""
    tree, homes = inventory.tree, dict.fromkeys([inventory.home, "/root"])
    command = " ".join(inventory.image.entrypoint)
    found = dict.fromkeys(re.findall(r"\bexport\s+(\w+)", command), msg("the entrypoint"))
    starts = [*inventory.paths(_SHELL_FILES), *(f"{home}/{name}" for home in homes for name in _OWN_FILES)]
    ahead = [(path, path) for path in starts]
    ahead += [(on_path(tree, inventory.env, word), msg("the entrypoint")) for word in re.findall(r"[\w./-]+", command)]
    seen = {""}
    for path, start in ahead:
        if (real := path and tree.real(path)) in seen:
            continue
        seen.add(real)
        for line in tree.index.scripts.get(real, b"").decode(errors="replace").splitlines():
            word, argument = line.split(None, 1)
            if word == "export":
                found.setdefault(argument, start)
            else:
                sourced = re.sub(r"^~", "$HOME", argument.strip("\"'"))
                ahead.append((Template(sourced).safe_substitute(inventory.env, HOME=inventory.home), start))
    return found


def _variables(inventory: ImageInventory) -> Iterator[Fault]:
    signature, exported = inventory.signature, shell_exports(inventory)
    fix = msg("set it with ENV (in a recipe, `env:`): platforms start a job with no login shell and no entrypoint")
    globs = (*signature.variables, *signature.needed_variables, *_SEARCH_PATHS)
    only = {name: place for name, place in exported.items() if name not in inventory.env and matches(name, globs)}
    for place in dict.fromkeys(only.values()):
        names = sorted(
            (name for name in only if only[name] == place), key=lambda n: n not in signature.needed_variables
        )
        yield Fault(
            names[0] in signature.needed_variables, msg("only {0} sets {1}", place, abbreviate(names)), fix, place
        )
    for name in signature.needed_variables:
        if name not in inventory.env and name not in only:
            yield Fault(True, msg("{0} is not set, and {1} needs it", name, inventory.stack), fix, name)
        elif (value := inventory.env.get(name, "")).startswith("/") and not inventory.tree.real(value):
            yield Fault(
                True,
                msg("{0} is {1}, which does not exist", name, value),
                msg("point it at the installed release"),
                name,
            )
