"""Builds of one project that own the same module: one is kept, and the others are left out."""

import dataclasses
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress

from envbuild.catalog.contribution import FRAMEWORK, STACK
from envbuild.catalog.needs import build_ranks, load_needs, serves_for
from envbuild.errors import InputError
from envbuild.lock.uv import Pins, ResolvedPackage, ResolverRequest
from envbuild.messages import joined, msg
from envbuild.plan.model import Plan
from envbuild.progress import say, warn
from envbuild.recipe.requirement_line import requirement_name

Compile = Callable[[ResolverRequest], Pins]


def choose_builds(plan: Plan, pins: Pins, present: Collection[str]) -> dict[str, str]:
    """Return the builds to leave out, each with the one that is kept. `present` ones are in the image already."""
    declared = {package.name for package in plan.packages} & {pin.name for pin in pins if pin.is_asked_for}
    named = {requirement_name(line if isinstance(line, str) else line.name) for line in plan.recipe.pip}
    named |= {package.name for package in plan.packages if package.layer in (STACK, FRAMEWORK)}
    located = {pin.name for pin in pins if pin.url and not pin.is_installed}
    named = (named & declared) | located

    def precedence(name: str) -> tuple[bool, bool, int, bool]:
        return name in named, name in present, -build_ranks(name)[name], name in declared

    def must_stay(name: str, kept: str) -> bool:
        """What is installed cannot be taken out, so it is no reason to refuse what the user asks for."""
        is_wanted = name in named or (name in declared and not serves_for(kept, name))
        return name in (kept, *present, *located) or (kept in present and is_wanted)

    left_out: dict[str, str] = {}
    for builds in _builds_among({*(pin.name for pin in pins), *present}):
        kept = max(builds, key=precedence)  # of equals, the table's first
        left_out |= {name: kept for name in builds if not must_stay(name, kept)}
    return left_out


def _builds_among(names: Collection[str]) -> Iterator[list[str]]:
    for ranks in load_needs().builds.values():
        if builds := [name for name in build_ranks(ranks[0][0]) if name in names]:
            yield builds


def at_one_version(
    request: ResolverRequest, pins: Pins, left_out: Mapping[str, str], fixed: Collection[str], compile: Compile
) -> tuple[ResolverRequest, Pins]:
    """Give each kept build a version that those who require the others accept too, if it is not `fixed`."""
    for kept in sorted(set(left_out.values()).difference(fixed)):
        names = [kept, *(name for name in left_out if left_out[name] == kept)]
        versions = dict.fromkeys(pin.version for name in names for pin in pins if pin.name == name)
        for version in versions if len(versions) > 1 and all(versions) else ():
            same = [f"{name}=={version}" for name in names]
            stricter = dataclasses.replace(request, constraints=[*request.constraints, *same])
            with suppress(InputError):
                pins, request = compile(stricter), stricter
                break
    return request, pins


def without_rivals(pins: Pins, left_out: Mapping[str, str]) -> Pins:
    """Drop those builds and what only they need. Whoever needed one now needs the build that is kept."""

    def with_users(pin: ResolvedPackage) -> ResolvedPackage:
        users = (user for other in pins if left_out.get(other.name) == pin.name for user in other.needed_by)
        return pin._replace(needed_by=tuple(dict.fromkeys([*pin.needed_by, *users])))

    rest, gone = [with_users(pin) for pin in pins], set(left_out)
    while orphans := {pin.name for pin in rest if _is_needed_only_by(pin, gone)} - gone:
        gone |= orphans
    return [pin for pin in rest if pin.name not in gone]


def _is_needed_only_by(pin: ResolvedPackage, users: set[str]) -> bool:
    real = {user for user in pin.needed_by if user.startswith("-r ") or not user.startswith("-")}  # no constraints
    return bool(real) and real <= users


def report_builds(left_out: Mapping[str, str]) -> None:
    for name, kept in left_out.items():
        what = msg("Left out {0}, since {1} is another build of it", name, kept)
        if serves_for(kept, name):
            say(what)
        else:
            warn(joined([what, msg("{0} has less in it; if a job needs the rest, list {1} in its place", kept, name)]))
