"""An image's layers in order, each with its own inputs. The Dockerfile and the build context both follow this."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from envbuild.files import digest_of, file_sha256
from envbuild.lock.freshness import entries_of, file_section
from envbuild.lock.model import Entry, Sections
from envbuild.plan import (
    FRAMEWORK,
    PYTHON_PREFIX,
    STACK,
    USER,
    Copy,
    PackageLayer,
    Plan,
    Step,
    Variable,
)
from envbuild.quoting import shell_words

TOOLS = "/mnt/tools"
_PACKAGE = Path(__file__).parents[1]
_SCRIPTS = _PACKAGE / "render" / "tools"


class Toolbox(NamedTuple):
    scripts: tuple[Path, ...]
    program: str = ""  # from the lock's `tools`


TOOLBOXES = {
    "dpkg": Toolbox(tuple(_SCRIPTS / name for name in ("bootstrap.sh", "install-debs.sh", "tidy-dpkg.sh"))),
    "conda": Toolbox((_SCRIPTS / "install-conda.sh", _SCRIPTS / "bytecode.py"), "micromamba"),
    "pip": Toolbox(
        tuple(
            _SCRIPTS / name
            for name in ("install-wheels.sh", "install-source.sh", "uv.sh", "build_wheel.py", "bytecode.py")
        ),
        "uv",
    ),
    "accounts": Toolbox((_PACKAGE / "payload" / "accounts.py",)),
}
_LAYER_TITLES = {
    STACK: "Python packages that the stack needs",
    FRAMEWORK: "The framework",
    USER: "Your Python packages",
}

Command = str | tuple[str, ...]  # shell text, or words to quote


class Run(NamedTuple):
    name: str
    title: str
    commands: tuple[Command, ...]
    inputs: tuple[Entry, ...] = ()
    toolbox: str = ""
    listed: tuple[str, ...] = ()  # for a comment, where the commands do not show the versions
    unlocked: tuple[str, ...] = ()  # what the lock lacks for it


class Place(NamedTuple):
    name: str
    copy: Copy
    entry: Entry | None
    owner: str


class Env(NamedTuple):
    variables: tuple[Variable, ...]


Layer = Run | Place | Env


def mounted_name(entry: Entry) -> str:
    """bzip2 takes longer than all the rest of installing Python, so the host undoes it, once."""
    return entry.file.removesuffix(".bz2") if entry.source == "conda-forge" else entry.file


def inputs_digest(run: Run, sections: Sections) -> str:
    """It changes when anything that the step mounts does."""
    box = TOOLBOXES.get(run.toolbox, Toolbox(()))
    program = [entry.sha256 for entry in entries_of(sections, "tools") if entry.name == box.program]
    return digest_of([[(entry.file, entry.sha256) for entry in run.inputs], program, _scripts_digest(box)])[:16]


@cache
def _scripts_digest(box: Toolbox) -> list[str]:
    return [file_sha256(script) for script in box.scripts]


def bootstrap_layer(plan: Plan, sections: Sections) -> Run:
    return _debs(
        "base", f"Debian {plan.base.debian}, from its essential packages", "bootstrap.sh", sections, ("the base",)
    )


def layers(plan: Plan, sections: Sections) -> Iterator[Layer]:
    """From rarely to often changed. Python precedes the OS packages, so that more recipes share it."""
    if plan.python_version:
        yield from _conda(plan, sections)
        yield Env((Variable(name="PATH", value=f"{PYTHON_PREFIX}/bin", prepend=True),))
    elif plan.python.startswith("/"):
        yield Env((Variable(name="PATH", value=str(PurePosixPath(plan.python).parent), prepend=True),))
    if plan.apt:
        yield _debs("apt", "OS packages", "install-debs.sh", sections, plan.apt)
    yield from _packages(plan, sections, STACK)
    yield from (_step(step, sections) for step in plan.stack_steps)
    yield Env(plan.stack_env)
    yield from _packages(plan, sections, FRAMEWORK)
    yield _accounts(plan)
    yield Env(plan.env)
    yield from _packages(plan, sections, USER)
    for number, copy in enumerate(plan.copies, 1):
        entry = next(iter(entries_of(sections, file_section(copy.file))), None)
        account = plan.account
        at_home = account and any(
            PurePosixPath(copy.to).is_relative_to(top) for top in (account.home, plan.workdir) if top[1:]
        )
        yield Place(f"files-{number}", copy, entry, account.spec if account and at_home else "")
    for step in plan.user_steps:
        yield from _packages(plan, sections, step.name) if isinstance(step, PackageLayer) else [_step(step, sections)]


def _debs(name: str, title: str, script: str, sections: Sections, wanted: tuple[str, ...]) -> Run:
    entries = entries_of(sections, name)
    listed = tuple(f"{entry.name}={entry.version}" for entry in entries)
    commands = (f"sh {TOOLS}/{script}",) if entries else ()  # the base may hold them all
    return Run(name, title, commands, entries, "dpkg", listed, () if name in sections else wanted)


def _conda(plan: Plan, sections: Sections) -> Iterator[Run]:
    if not {"conda", "tools"} <= sections.keys():
        yield Run("python", "Python, from conda-forge", (), unlocked=(f"python {plan.python_version}", *plan.conda))
        return
    for name, title in (
        ("python", f"Python {plan.python_version}, from conda-forge"),
        ("conda", "conda-forge packages"),
    ):
        if entries := tuple(entry for entry in sections["conda"].entries if entry.layer == name):
            command = ("sh", f"{TOOLS}/install-conda.sh", *map(mounted_name, entries))
            yield Run(name, title, (command,), entries, "conda")


def _packages(plan: Plan, sections: Sections, layer: str) -> Iterator[Run]:
    title = _LAYER_TITLES.get(layer, "Python packages that follow the commands above")
    if not {"pip", "tools"} <= sections.keys():
        if wanted := tuple(package.requirement or package.file for package in plan.packages if package.layer == layer):
            yield Run(layer, title, (), unlocked=wanted)
        return
    pinned = sections["pip"].entries
    entries = [entry for entry in pinned if entry.layer == layer]
    wheels = [entry for entry in entries if entry.file.endswith(".whl")]
    archives = [
        (entry, plan.source_package(entry.name, entry.file, entry.subdir)) for entry in entries if entry not in wheels
    ]
    commands: list[Command] = [("sh", f"{TOOLS}/install-wheels.sh", plan.python, *map(_pin, wheels))] if wheels else []
    inputs = list(wheels)
    # A build that the recipe spells out may take minutes, so it gets a layer of its own, in the recipe's order.
    separate = []
    for entry, package in sorted(archives, key=lambda pair: plan.packages.index(pair[1]) if pair[1] else -1):
        tools = [tool for tool in pinned if tool.builds == entry.name]
        build = package.build if package else None
        variables = ("env", *(f"{name}={value}" for name, value in build.env.items())) if build and build.env else ()
        isolation = "shared" if build and not build.isolation else "isolated"
        script = "sh", f"{TOOLS}/install-source.sh", plan.python, isolation, entry.file, entry.subdir or "."
        command = (*variables, *script, *map(_pin, tools))
        if package:
            heading = f"{entry.name} {entry.version}".strip() + ", built from source"
            separate.append(Run(f"source-{entry.name}", heading, (command,), (entry, *tools), "pip"))
        else:
            commands.append(command)
            inputs += [each for each in (entry, *tools) if each.file not in {held.file for held in inputs}]
    if commands:
        yield Run(layer, title, tuple(commands), tuple(inputs), "pip")
    yield from separate


def _pin(entry: Entry) -> str:
    return f"{entry.name}=={entry.version}"


def _step(step: Step, sections: Sections) -> Run:
    unlocked = tuple(name for name in step.files if file_section(name) not in sections)
    inputs = tuple(entry for name in step.files for entry in entries_of(sections, file_section(name)))
    listed = tuple(f"{entry.file} sha256:{entry.sha256}" for entry in inputs)
    return Run(step.name, step.title, step.commands, inputs, "", listed, unlocked)


def _accounts(plan: Plan) -> Run:
    words = [plan.python, "-B", f"{TOOLS}/accounts.py", "--workdir", plan.workdir]
    if account := plan.account:
        options = {
            "name": account.name,
            "uid": account.uid,
            "group": account.group,
            "gid": account.gid,
            "home": account.home,
        }
        words += [
            word for name, value in options.items() if value not in ("", None) for word in (f"--{name}", str(value))
        ]
    words += [word for folder in plan.expect.writable for word in ("--cache", folder)]
    return Run(
        "accounts", "The run user, and the folders that a job writes to", (shell_words(*words),), toolbox="accounts"
    )
