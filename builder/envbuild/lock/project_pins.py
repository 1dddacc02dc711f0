"""A project's lock as constraints: a version moves only where the stack or the recipe forces it, and then says why."""

import dataclasses
import re
from collections.abc import Callable, Collection
from contextlib import suppress

from packaging.version import Version

from envbuild.catalog.contribution import USER
from envbuild.catalog.versions import line_of
from envbuild.errors import InputError
from envbuild.lock.uv import BuildFailure, Pins, ResolvedPackage, ResolverRequest
from envbuild.lock.wheels import Platform
from envbuild.messages import msg
from envbuild.plan.model import Plan, ProjectPlan
from envbuild.plan.project import locked_for
from envbuild.recipe.projects.model import LockedPackage
from envbuild.text import abbreviate

Compile = Callable[[ResolverRequest], Pins]
MAX_REASON = 300  # characters


class ProjectPins:
    """With no project, it changes nothing."""

    def __init__(self, plan: Plan, platform: Platform) -> None:
        self.project = plan.project or ProjectPlan()
        if plan.project and line_of(platform.python) not in plan.project.pythons:
            what = msg("{0} rules out the base's Python {1}", plan.project.file, platform.python)
            raise InputError("pin-conflict", what, msg("set `python: {0}`", plan.project.pythons[0]))
        self.locked = locked_for(self.project.locked, platform.python, platform.arch)
        # A twin follows the real image, whose stack may have moved some.
        self.held = {
            name: plan.real_versions.get(name, pin.version)
            for name, pin in self.locked.items()
            if name not in self.project.swapped
        }
        self.reasons: dict[str, str] = {}  # the resolver's own words, for those that have moved

    def added_to(self, request: ResolverRequest) -> ResolverRequest:
        """Ask for all that is locked, as the project's tool would install it, and prefer those versions."""
        names = [name for name in self.locked if name not in self.project.optional and self.project.has_lock]
        swapped = {name: pin.version.partition("+")[0] for name, pin in self.locked.items() if name not in self.held}
        return dataclasses.replace(
            request,
            groups={**request.groups, USER: [*request.groups[USER], *names]},
            preferred={**swapped, **request.preferred, **self.held},
            settings=self.project.uv_settings,
        )

    def resolve(self, request: ResolverRequest, compile: Compile) -> Pins:
        """Resolve with the locked versions. Failing that, move as few as possible, and each as little."""
        if not self.held:
            return compile(request)
        try:
            return compile(self._holding_all_but((), request))
        except BuildFailure:
            raise
        except InputError:
            pins = compile(dataclasses.replace(request, preferred={**request.preferred, **self.held}))
        reasons = {}
        for name in sorted(self._moved(pins)):
            if name in (moved := self._moved(pins)):
                try:
                    pins = compile(self._holding_all_but(moved - {name}, request))
                except InputError as error:
                    reasons[name] = _reason(error, f"{name}=={self.held[name]}")
        pins = self._nearest(self._holding_all_but(self._moved(pins), request), pins, compile)
        self.reasons |= {name: reasons.get(name, "") for name in self._moved(pins)}
        # The next resolution, for one more package, starts from these.
        self.held |= {pin.name: pin.release for pin in pins if pin.name in self.reasons and pin.release}
        return pins

    def _moved(self, pins: Pins) -> set[str]:
        return {pin.name for pin in pins if pin.name in self.held and not self._is_at(pin, self.held[pin.name])}

    @staticmethod
    def _is_at(pin: ResolvedPackage, version: str) -> bool:
        return version in (pin.release, pin.release.partition("+")[0])

    def _holding_all_but(self, movable: Collection[str], request: ResolverRequest) -> ResolverRequest:
        exact = [f"{name}=={version}" for name, version in self.held.items() if name not in movable]
        return dataclasses.replace(request, constraints=[*request.constraints, *exact])

    def _nearest(self, request: ResolverRequest, pins: Pins, compile: Compile) -> Pins:
        """The resolver takes the newest release that will do. Where that is after the locked one, take the earliest."""
        moved = self._moved(pins)
        versions = {pin.name: pin.version for pin in pins if pin.name in moved and pin.version}
        later = {name for name, version in versions.items() if Version(version) > Version(self.held[name])}
        if not later:
            return pins
        earliest = dataclasses.replace(
            request,
            constraints=[
                *request.constraints,
                *(f"{name}>{self.held[name].partition('+')[0]}" for name in sorted(later)),
            ],
            preferred={pin.name: pin.version for pin in pins if pin.version and pin.name not in later},
            options=[*request.options, "--resolution=lowest-direct"],
        )
        with suppress(InputError):
            return compile(earliest)
        return pins

    def reason_for(self, pin: ResolvedPackage) -> str:
        """Say why it has moved, or else which packages need one that the lock does not have."""
        if not self.project.has_lock or pin.name in self.locked:
            return self.reasons.get(pin.name, "")
        names = [name for name in pin.needed_by if name and not name.startswith("-")]
        return abbreviate(names, 3) if names else ""  # an empty Message would be written, unlike the default

    def locked_release(self, pin: ResolvedPackage) -> LockedPackage | None:
        """Return the lock's entry, if its files are those to take. Another stack's index has other files."""
        locked = self.locked.get(pin.name)
        is_same = locked and locked.version == pin.version and not (pin.name in self.project.swapped and locked.index)
        return locked if is_same else None

    def sources_of(self, pin: ResolvedPackage) -> list[str]:
        """Keep a package to the project's own index, so that no stranger's of that name is taken in its place."""
        index = self.locked[pin.name].index if pin.name in self.locked else ""
        if index in self.project.private and pin.name not in self.project.swapped:
            return [index]
        return sorted(pin.sources, key=lambda source: source != (index or "pypi")) if self.locked else pin.sources


def _reason(error: InputError, pin: str) -> str:
    """Return the start of the resolver's explanation, less any address, and the pin that failed."""
    text = " ".join((getattr(error, "explanation", "") or error.what).split())
    text = re.sub(r"\+installed| ?(?:@ )?\w+://\S+", "", text)
    text = re.sub(rf" and (you require )?{re.escape(pin)}(?=,)", "", text)
    return re.split(r",? we can conclude|\. hint:", text.partition("Because ")[2] or text)[0][:MAX_REASON]
