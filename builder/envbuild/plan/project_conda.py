"""A project's conda packages: what they tell of its stack and framework, and those that a Plan keeps."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from envbuild.arch import CONDA_SUBDIRS
from envbuild.catalog import stacks
from envbuild.catalog.frameworks import conda_distribution, framework_providing, load_framework
from envbuild.plan.model import CondaPlan
from envbuild.recipe.conda_line import conda_name, match_spec, pip_specifier
from envbuild.recipe.projects.model import LockedConda, LockedPackage, Project
from envbuild.recipe.text import Text


def needs_of(pin: LockedConda) -> set[str]:
    return set(map(conda_name, pin.depends))


def is_python_package(pin: LockedConda) -> bool:
    return "python" in needs_of(pin)


def as_wheel(pin: LockedConda) -> LockedPackage:
    return LockedPackage(
        name=conda_distribution(pin.name) or canonicalize_name(pin.on_pypi or pin.name), version=pin.version
    )


class CondaPackages:
    """Those for one architecture. A project that lacks it gives those of another."""

    def __init__(self, project: Project, arch: str) -> None:
        self.project = project
        platforms = [pin.platform for pin in project.conda_locked] or [CONDA_SUBDIRS[arch]]
        platform = CONDA_SUBDIRS[arch] if CONDA_SUBDIRS[arch] in platforms else platforms[0]
        self.pins = {pin.name: pin for pin in project.conda_locked if pin.platform == platform}
        self.lines = list(dict.fromkeys(line for line, only in project.conda if only in ("", platform)))
        self.needs = {name: needs_of(pin) for name, pin in self.pins.items()}

    @cached_property
    def asked(self) -> set[str]:
        """The names that the project declares. A lock alone shows those that no other package needs."""
        return set(map(conda_name, self.lines)) or self.pins.keys() - set().union(*self.needs.values())

    def _reached(self, names: Iterable[str], without: Collection[str] = ()) -> set[str]:
        reached, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) in self.pins and name not in reached and name not in without:
                reached.add(name)
                pending += self.needs[name]
        return reached

    def framework(self, name: str) -> LockedConda | None:
        return next((self.pins[own] for own in load_framework(name).conda_names if own in self.pins), None)

    def wheels(self) -> list[LockedPackage]:
        """List the locked frameworks and their companions by pip's names, under which the tables know them."""
        return list(
            {pin.name: pin for pin in (as_wheel(self.pins[n]) for n in self.pins if conda_distribution(n))}.values()
        )

    def requirements(self) -> Iterator[tuple[Text, Requirement]]:
        """Yield the declared frameworks and companions that no lock has, as pip's requirements."""
        for line in self.lines:
            if (name := conda_distribution(conda_name(line))) and conda_name(line) not in self.pins:
                text = f"{name}{pip_specifier(match_spec(line).version or '') or ''}"
                yield Text(text, line.where), Requirement(text)

    def stack(self) -> tuple[str, str] | None:
        """Return the stack, by the framework's build or else by what the project's own packages are built for."""
        builds = {conda_name(line): match_spec(line).build or "" for line in self.lines if not self.pins}
        builds |= {name: pin.build for name, pin in self.pins.items()}
        own = [build for name, build in builds.items() if framework_providing(conda_distribution(name))]
        if any(re.search(r"(?<![a-z])cpu", build) for build in own):
            return "cpu", ""
        versions = {conda_name(line): _line_in(line) for line in self.lines}
        versions |= {name: pin.version for name, pin in self.pins.items()}
        # Some libraries bring a part of a stack into any environment.
        used = [name for name in builds if name in self.asked or "python" in self.needs.get(name, ())]
        near = {*used, *(need for name in used for need in self.needs.get(name, ()))}
        found = [stacks.stack_by_sign("builds", build.rstrip("*")) for build in (*own, *map(builds.__getitem__, used))]
        found += [stacks.stack_by_sign("packages", name, versions.get(name, "")) for name in sorted(near)]
        found += [stacks.stack_by_sign("packages", name) for name in self.project.system if not self.pins]
        signs = list(filter(None, found))
        return next((sign for sign in signs if sign[1]), next(iter(signs), None))

    def select(
        self, framework: str, keeps_build: bool, keeps_stack: bool, others: Collection[str], by_pip: Collection[str]
    ) -> tuple[CondaPlan, list[str], list[LockedPackage]]:
        """Return what the image keeps, the specs that ask for that, and the packages that pip takes over.

        `others` are the conda packages of the image's own framework, and `by_pip` those under the recipe's `pip:`.
        """
        names = {*self.pins, *map(conda_name, self.lines)}
        table = load_framework(framework) if framework else None
        parts = {*table.conda_names, *table.conda_brings, *table.companions, *table.brings} if table else set()
        is_locked = bool(framework and self.framework(framework))
        build = (set() if keeps_build else parts) if is_locked else parts - self.pins.keys()
        gone = build | {name for name in names if not keeps_stack and stacks.is_vendors_conda_package(name)}
        rebuilt = {
            name
            for name, pin in self.pins.items()
            if (not pin.is_noarch and self.needs[name] & gone)
            or (not keeps_stack and stacks.stack_by_sign("builds", pin.build))
        }
        # Python packages stay, since the user's code or the framework's other build may import them.
        imported = {name for name in self.pins if "python" in self.needs[name] and name not in rebuilt}
        loose = self.pins.keys() - self._reached(self.asked)
        staying = self._reached({*self.asked, *imported, *loose}, gone)
        is_from_pip = bool(build) and parts.isdisjoint(others)
        # What is compiled against conda's build of the framework does not load with a wheel of it.
        compiled = {name for name in staying & rebuilt if is_from_pip and self.needs[name] & build}
        staying = self._reached({*self.asked, *imported, *loose}, gone | compiled)
        plan = CondaPlan(
            locked=tuple(self.pins.values()),
            left_out=tuple(sorted(self.pins.keys() & (gone | rebuilt) - staying)),
            optional=tuple(sorted(self.pins.keys() - staying - gone - rebuilt)),
            compiled=tuple(sorted(compiled)),
            rebuilt=tuple(sorted(rebuilt & staying)),
            wanted=tuple(sorted(staying & {*self.asked, *imported, *loose})),
            from_pip=tuple(sorted({*(build if is_from_pip else ()), *compiled})),
            also_in_pip=tuple(sorted(name for name in staying if as_wheel(self.pins[name]).name in by_pip)),
        )
        unlocked = [line for line in self.lines if conda_name(line) not in {*self.pins, *gone, "python"}]
        # The same name on PyPI may be a stranger's, so only the lock can say which package it is there.
        wheels = [as_wheel(self.pins[name]) for name in sorted(compiled) if self.pins[name].on_pypi]
        return plan, [*sorted(self.asked & staying - {"python"}), *unlocked], wheels


def _line_in(line: str) -> str:
    """Return the start of the versions that a spec allows, if they all have the same."""
    found = re.fullmatch(r"[\w.-]+ =*(\d+\.\d+)[\d.*]*( .*)?", line)
    return found[1] if found else ""
