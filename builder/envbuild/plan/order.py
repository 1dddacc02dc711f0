"""An image's steps in layer order. The Dockerfile, the build context and the progress of a build all follow this."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from envbuild.catalog.contribution import (
    FRAMEWORK,
    PAYLOAD_HOME,
    SOURCES,
    STACK,
    USER,
    Package,
    ShellStep,
    SourceBuild,
    Variable,
)
from envbuild.errors import Position, Problem, RecipeError
from envbuild.messages import msg
from envbuild.payload.accounts import HOME_LINK
from envbuild.plan.layers import with_own_layers
from envbuild.plan.model import Copy, PackageLayer, Plan
from envbuild.plan.pins import FOLDER, NEEDS_FRAMEWORK, Entry, Sections, entries_of, file_section, is_rpm, mounted_name
from envbuild.plan.steps import (
    AddRunUser,
    BootstrapDebian,
    BuildFromSource,
    CopyFiles,
    InstallConda,
    InstallDebs,
    InstallRpms,
    InstallWheels,
    RunShell,
    RunStep,
    SetVariables,
    SourceArchive,
    Step,
    WriteLoginProfile,
)

MAX_LAYERS = 125
_LAYER_TITLES = {
    STACK: msg("Python packages that the stack needs"),
    FRAMEWORK: msg("The framework"),
    USER: msg("Your Python packages"),
}


def steps_of(plan: Plan, sections: Sections) -> tuple[Step, ...]:
    return tuple(with_own_layers(list(_in_order(plan, sections))))


def check_layer_count(plan: Plan, steps: Iterable[Step], base_layers: int = 0) -> None:
    # Beside the steps, the metadata and the working folder make a layer each, and so do replaced libraries.
    count = base_layers + sum(not isinstance(step, SetVariables) for step in steps) + 2 + bool(plan.replace)
    if count > MAX_LAYERS:
        where = Position(Path(plan.recipe_files[0]), 1, 1)
        what = msg("the image would have {0} layers, and Docker allows {1}", count, MAX_LAYERS)
        fix = msg("each entry of `files` and `run` makes one: copy a folder for many files, and join commands with &&")
        raise RecipeError([Problem(where, "TODO", what, fix)])


def _in_order(plan: Plan, sections: Sections) -> Iterator[Step]:
    """From rarely to often changed. Python precedes the OS packages, so that more recipes share it."""
    if plan.base.debian:
        title = msg("Debian {0}, from its essential packages", plan.base.debian)
        unlocked = () if "base" in sections else (msg("the base"),)
        yield BootstrapDebian(name="base", title=title, inputs=entries_of(sections, "base"), unlocked=unlocked)
    yield from _python(plan, sections)
    if (plan.apt or plan.dnf) and "apt" not in sections:
        yield (InstallRpms if plan.dnf else InstallDebs)(
            name="apt", title=msg("OS packages"), unlocked=plan.apt + plan.dnf
        )
    elif (plan.apt or plan.dnf) and (entries := sections["apt"].entries):  # the base may hold them all
        yield (InstallRpms if is_rpm(entries[0]) else InstallDebs)(name="apt", title=msg("OS packages"), inputs=entries)
    yield from _packages(plan, sections, STACK)
    yield from (_shell(plan, step, sections) for step in plan.stack_steps if step.after == STACK and step.commands)
    yield SetVariables(variables=plan.stack_env)
    yield from _packages(plan, sections, FRAMEWORK)
    yield from (_shell(plan, step, sections) for step in plan.stack_steps if step.after == FRAMEWORK and step.commands)
    yield AddRunUser(
        name="accounts",
        title=msg("The run user, and the folders that a job writes to"),
        account=plan.account,
        workdir=plan.workdir,
        caches=plan.expect.writable,
    )
    yield SetVariables(variables=plan.env)
    yield WriteLoginProfile(
        name="login",
        title=msg("A login shell resets PATH, and `su -` and ssh drop all variables"),
        path=last_variables(plan)[-1].value,
        variables=tuple(dict.fromkeys(each.name for each in (*plan.stack_env, *plan.env) if each.name != "PATH")),
    )
    yield from _packages(plan, sections, USER)
    for number, copy in enumerate(plan.copies, 1):
        entry = next(iter(entries_of(sections, file_section(copy.file))), None)
        yield CopyFiles(name=f"files-{number}", copy=copy, entry=entry, owner=_owner(plan, copy))
    yield from _folders(plan, sections, USER)
    for step in plan.user_steps:
        if isinstance(step, PackageLayer):
            yield from _packages(plan, sections, step.name)
            yield from _folders(plan, sections, step.name)
        else:
            yield _shell(plan, step, sections, imports_framework=True)


def last_variables(plan: Plan) -> tuple[Variable, ...]:
    """They are set after all steps, which run as root and must not find the user's programs."""
    defaults = {"PYTHONUNBUFFERED": "1", "LANG": "C.UTF-8"}
    home = (plan.account.home or HOME_LINK) if plan.account else "/root"
    own = {variable.name for variable in plan.env}
    return (
        *(Variable(name=name, value=value) for name, value in defaults.items() if name not in own),
        Variable(name="PATH", value=f"{home}/.local/bin:{PAYLOAD_HOME}/bin", prepend=True),
    )


def _owner(plan: Plan, copy: Copy) -> str:
    """What lies in the user's home or working folder is the user's."""
    if not plan.account:
        return ""
    own_folders = [folder for folder in (plan.account.home, plan.workdir) if folder not in ("", "/")]
    return plan.account.spec if any(map(PurePosixPath(copy.to).is_relative_to, own_folders)) else ""


def _shell(plan: Plan, step: ShellStep, sections: Sections, imports_framework: bool = False) -> RunShell:
    return RunShell(
        name=step.name,
        title=step.title,
        commands=step.commands,
        secrets=step.secrets,
        searched=tuple(name for name in step.secrets if name not in plan.recipe.not_secret),
        inputs=tuple(entry for name in step.files for entry in entries_of(sections, file_section(name))),
        unlocked=tuple(name for name in step.files if file_section(name) not in sections),
        imports_framework=imports_framework,
    )


def _python(plan: Plan, sections: Sections) -> Iterator[Step]:
    titles = {"python": msg("Python {0}, from conda-forge", plan.python_version), "conda": msg("conda-forge packages")}
    base_python = "" if plan.python_version else plan.python
    if {"conda", "tools"} <= sections.keys():
        for name, title in titles.items():
            if entries := tuple(entry for entry in sections["conda"].entries if entry.layer == name):
                files = tuple(map(mounted_name, entries))
                yield InstallConda(name=name, title=title, inputs=entries, packages=files, base_python=base_python)
    elif plan.python_version:
        wanted = (f"python={plan.python_version}", *plan.conda)
        yield InstallConda(name="python", title=titles["python"], packages=wanted, unlocked=wanted)
    elif wanted := plan.conda:
        yield InstallConda(
            name="conda", title=titles["conda"], packages=wanted, unlocked=wanted, base_python=base_python
        )
    if plan.python.startswith("/"):
        folder = str(PurePosixPath(plan.python).parent)
        yield SetVariables(variables=(Variable(name="PATH", value=folder, prepend=True),))


def _packages(plan: Plan, sections: Sections, layer: str) -> Iterator[RunStep]:
    title = _LAYER_TITLES.get(layer, msg("Python packages that follow the commands above"))
    if {"pip", "tools"} <= sections.keys():
        return _pinned_packages(plan, sections["pip"].entries, layer, title)
    return _wanted_packages(plan, sections, layer, title)


def _pinned_packages(plan: Plan, pinned: tuple[Entry, ...], layer: str, title: str) -> Iterator[RunStep]:
    entries = [entry for entry in pinned if entry.layer == layer and entry.source != FOLDER]
    wheels = [entry for entry in entries if entry.file.endswith(".whl")]
    archives = [
        (entry, plan.source_package(entry.name, entry.file, entry.subdir)) for entry in entries if entry not in wheels
    ]
    inputs, quick, slow = list(wheels), [], []
    for entry, package in sorted(archives, key=lambda pair: plan.packages.index(pair[1]) if pair[1] else -1):
        if package and _is_editable(plan, package):
            continue  # it is built once its source is in place
        tools = [tool for tool in pinned if tool.builds == entry.name]
        build = build_of(plan, entry)
        source = SourceArchive(file=entry.file, subdir=entry.subdir, build_requires=_pins(tools), build=build)
        # A build that the recipe spells out may take minutes, so it gets a layer of its own, in the recipe's order.
        if package or entry.build_needs:
            step = BuildFromSource(
                name=f"source-{entry.name}",
                title=f"{entry.name} {entry.version}".strip() + msg(", built from source"),
                inputs=(entry, *tools),
                source=source,
                imports_framework=layer != STACK,
            )
            slow.append(step)
        else:
            quick.append(source)
            inputs += [each for each in (entry, *tools) if each.file not in {held.file for held in inputs}]
    if inputs:
        yield InstallWheels(
            name=layer,
            title=title,
            inputs=tuple(inputs),
            requirements=_pins(wheels),
            sources=tuple(quick),
            imports_framework=bool(quick) and layer != STACK,
        )
    yield from slow


def _folders(plan: Plan, sections: Sections, layer: str) -> Iterator[RunStep]:
    """Local projects and editable repositories. They follow all other packages, since they change most often."""
    is_locked = {"pip", "tools"} <= sections.keys()
    pinned = sections["pip"].entries if is_locked else ()
    for package in plan.packages:
        is_editable = _is_editable(plan, package)
        if package.layer != layer or not (package.folder or (is_editable and is_locked)):
            continue
        entry = next((each for each in pinned if _is_pin_of(each, package)), None)
        if is_locked and not entry:
            continue  # its marker leaves it out
        tools = tuple(tool for tool in pinned if entry and tool.builds == entry.name)
        build = build_of(plan, entry) if entry else SourceBuild()
        if is_editable:
            build = replace(build, env={**build.env, "ENVBUILD_EDITABLE": "1"})
        name = package.folder or (entry.name if entry else "")
        yield BuildFromSource(
            name=f"folder-{name}" if package.folder else f"source-{name}",
            title=msg("{0}, built from its folder", name),
            inputs=tools,
            unlocked=() if entry else (name,),
            source=SourceArchive(
                file=_source_folder(package), subdir=package.subdir, build_requires=_pins(tools), build=build
            ),
            imports_framework=True,
        )


def _is_pin_of(entry: Entry, package: Package) -> bool:
    if package.folder:
        return (entry.source, entry.path) == (FOLDER, package.folder)
    return (entry.file, entry.subdir) == (package.file, package.subdir)


def _source_folder(package: Package) -> str:
    return f"{SOURCES}/{package.folder or package.file.removesuffix('.git.tar')}"


def _is_editable(plan: Plan, package: Package) -> bool:
    return f"{_source_folder(package)}/{package.subdir}".rstrip("/") in plan.editable


def build_of(plan: Plan, entry: Entry) -> SourceBuild:
    package = plan.source_package(entry.name, entry.file or entry.path, entry.subdir)
    build = package.build if package and package.build else SourceBuild()
    return replace(build, isolation=False) if NEEDS_FRAMEWORK in entry.build_needs else build


def _pins(entries: Iterable[Entry]) -> tuple[str, ...]:
    return tuple(f"{entry.name}=={entry.version}" for entry in entries)


def _wanted_packages(plan: Plan, sections: Sections, layer: str, title: str) -> Iterator[RunStep]:
    """The steps as they will be, with what is asked for in place of the pins."""
    packages = [package for package in plan.packages if package.layer == layer and not package.folder]
    if wanted := tuple(_wanted(plan, package) for package in packages if not package.build):
        yield InstallWheels(
            name=layer,
            title=title,
            requirements=wanted,
            known_files=tuple(entry for each in packages for entry in entries_of(sections, file_section(each.file))),
            unlocked=(msg("the exact files, and what they depend on"),),
        )
    for number, package in enumerate(packages, 1):
        if build := package.build:
            name = package.requirement or package.file
            yield BuildFromSource(
                name=f"source-{number}",
                title=msg("{0}, built from source", name),
                source=SourceArchive(
                    file=name, subdir=package.subdir, build_requires=build.build_requires, build=build
                ),
                unlocked=(name,),
                imports_framework=True,
            )


def _wanted(plan: Plan, package: Package) -> str:
    """With the limits that the framework and the stack put on it."""
    if package.file.endswith(".whl"):
        return "==".join(package.file.split("-")[:2])
    if package.file or package.requirement.lower() != package.name:
        return package.file or package.requirement
    limits = [found[1] for text in plan.constraints if (found := re.fullmatch(rf"{package.name}([<>=!~].*)", text))]
    return package.requirement + ",".join(dict.fromkeys(limits))
