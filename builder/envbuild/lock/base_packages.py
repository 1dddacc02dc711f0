"""A base image's Python packages as constraints: one moves only if the recipe needs that, and breaks no other."""

import dataclasses
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from envbuild.catalog.frameworks import framework_providing, load_framework
from envbuild.catalog.needs import is_within
from envbuild.catalog.signature import adapters_of
from envbuild.catalog.versions import starts_with
from envbuild.errors import InputError
from envbuild.lock.installed import InstalledPackages
from envbuild.lock.needs import undeclared_requirements
from envbuild.lock.uv import BuildFailure, Pins, ResolverRequest
from envbuild.lock.wheels import Platform
from envbuild.messages import Line, joined, msg
from envbuild.plan.user_pins import applies
from envbuild.recipe.requirement_line import requirement_name
from envbuild.text import abbreviate

Compile = Callable[[ResolverRequest], Pins]


class BasePackages:
    def __init__(self, installed: InstalledPackages, platform: Platform) -> None:
        self.installed, self.platform, self.versions = installed, platform, installed.in_base
        self.notice: Line = ""  # of the last resolution: the releases that were passed over for the base's sake

    def resolve(self, request: ResolverRequest, compile: Compile) -> Pins:
        """Resolve, moving as few of the base's packages as possible. Raises InputError if a move breaks another."""
        pins = newest = compile(request)
        if self._moved(newest):
            try:
                pins = compile(self._keeping_all_but(set(), request))
            except InputError:
                pins = self._with_fewest_moves(request, newest, compile)
        self.notice = self._passed_over(newest, pins)
        return pins

    def _moved(self, pins: Pins) -> set[str]:
        return {pin.name for pin in pins if pin.name in self.versions and not pin.is_installed}

    def _keeping_all_but(self, movable: set[str], request: ResolverRequest) -> ResolverRequest:
        return dataclasses.replace(request, protected=sorted({*request.protected, *self.versions.keys() - movable}))

    def _with_fewest_moves(self, request: ResolverRequest, newest: Pins, compile: Compile) -> Pins:
        """Resolve when some must move. Those that the recipe uses may move too; all others limit the moves."""
        forced = set(map(requirement_name, request.overrides))
        limits = {
            name: [f"{limit.name}{limit.specifier}" for limit in own if limit.name not in forced]
            for name, own in self._limits.items()
        }
        used = {pin.name for pin in newest}
        request = dataclasses.replace(
            request,
            constraints=[*request.constraints, *(text for name in limits.keys() - used for text in limits[name])],
            present_requires={name: limits[name] for name in limits.keys() & used},
        )
        try:
            pins = compile(request)
        except BuildFailure:
            raise
        except InputError as error:
            raise next(self._conflicts(request, newest, forced), error) from None
        for name in sorted(self._moved(pins)):
            if name in (moved := self._moved(pins)):
                with suppress(InputError):
                    pins = compile(self._keeping_all_but(moved - {name}, request))
        return pins

    @cached_property
    def _limits(self) -> dict[str, list[Requirement]]:
        """Each package's requirements on the others, declared or known, except those that the base itself breaks."""
        required = {name: list(self.installed.requirements(name)) for name in self.versions}
        for name, need in undeclared_requirements(self.versions):
            required[name] += [] if need.optional else [Requirement(need.requires)]
        for name in filter(framework_providing, self.versions):
            framework, version = load_framework(framework_providing(name)), self.versions[name]
            rows = (row for row in framework.releases if starts_with(version, row.version))
            required[name] += [Requirement(pin) for row in rows for pin in row.pins]
            # What is compiled against it does not always say so.
            for other in ({*framework.companions, *adapters_of(framework_providing(name))} - {name}) & required.keys():
                line = re.match(r"\d+\.\d+", version)
                if line and not framework.is_pure_companion(other, self.versions[other]):
                    required[other].append(Requirement(f"{name}=={line[0]}.*"))
        return {name: list(self._met(own)) for name, own in required.items()}

    def _met(self, requirements: list[Requirement]) -> Iterator[Requirement]:
        for requirement in requirements:
            name = canonicalize_name(requirement.name)
            is_met = name in self.versions and is_within(self.versions[name], requirement.specifier)
            if is_met and requirement.specifier and applies(requirement, self.platform.python, self.platform.arch):
                yield Requirement(f"{name}{requirement.specifier}")

    def _conflicts(self, request: ResolverRequest, pins: Pins, forced: set[str]) -> Iterator[InputError]:
        """Yield an error for each moved package that others of the base's rule out."""
        moved, versions = self._moved(pins), {pin.name: pin.version for pin in pins}
        for pin in (pin for pin in pins if pin.name in moved - forced):
            broken = {
                name: limit
                for name, limits in self._limits.items()
                for limit in reversed(limits)  # one that it declares itself is the one to show
                if name not in moved and limit.name == pin.name and not is_within(pin.release, limit.specifier)
            }
            if not broken:
                continue
            users = [f"{name} {versions[name]}".strip() for name in pin.needed_by if name in versions]
            move = pin.name, self.versions[pin.name], pin.release
            if users and not pin.is_asked_for:
                what = msg("{0} would move from {1} (base) to {2}, for {3}", *move, abbreviate(users))
            else:
                what = msg("{0} would move from {1} (base) to {2}, for the recipe", *move)
            why = [msg("the base's {0} {1} requires {2}", name, self.versions[name], broken[name]) for name in broken]
            ways = [msg("choose versions that take {0} {1}", pin.name, self.versions[pin.name])]
            if broken.keys().isdisjoint({*request.protected, *versions}):
                ways.append(msg("or add {0} under `pip:`, to move as well", ", ".join(broken)))
            ways.append(msg("or force the move with `overrides: [{0}=={1}]`", pin.name, pin.release))
            yield InputError("pin-conflict", joined([what, *why]), *ways, subject=pin.name)

    def _passed_over(self, newest: Pins, pins: Pins) -> Line:
        latest, chosen = (
            {pin.name: self.installed.versions[pin.name] if pin.is_installed else pin.version for pin in resolution}
            for resolution in (newest, pins)
        )
        kept = [f"{name} {self.versions[name]}" for name in sorted(self._moved(newest) - self._moved(pins))]
        older = (pin.name for pin in pins if pin.is_asked_for and latest.get(pin.name) not in (None, chosen[pin.name]))
        taken = [msg("{0} {1} instead of {2}", name, chosen[name], latest[name]) for name in older]
        return msg("Took {0}, to keep the base's {1}", abbreviate(taken), abbreviate(kept)) if kept and taken else ""
