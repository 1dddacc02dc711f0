"""The Plans that `lock` tries where a recipe leaves its Python or its framework's release or build open."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from envbuild.catalog.contribution import FRAMEWORK
from envbuild.catalog.frameworks import load_framework
from envbuild.catalog.pythons import preferred_pythons
from envbuild.catalog.versions import line_of, same_line, version_numbers
from envbuild.errors import InputError, Unavailable
from envbuild.lock.preview import Preview, main_distribution
from envbuild.plan.assemble import Planner
from envbuild.plan.model import Plan

MAX_PYTHONS, MAX_RELEASES = 4, 8


class Candidate(NamedTuple):
    plan: Plan
    rejection: InputError | None = None  # the preview's, which saves a real resolution
    is_last_resort: bool = False  # the preview accepted nothing


@dataclass(frozen=True)
class Candidates:
    """The likeliest comes first, and at least one is not rejected. Each is worked out only when it is reached."""

    planner: Planner
    current: Plan
    preview: Preview | None  # None where there is no Python to choose for
    keeps_python: bool = False  # the current one is locked already, so it comes first

    def __iter__(self) -> Iterator[Candidate]:
        likeliest, found = self.current, False
        if self.preview:
            with suppress(Unavailable):  # the real resolution reports it
                plans = self._by_python(self.preview)
                likeliest = plans[0]
                for candidate in self._previewed(self.preview, plans):
                    found = found or not candidate.rejection
                    yield candidate
        if not found:
            for release in (likeliest, *self._next_release(likeliest)):
                yield from (Candidate(plan, is_last_resort=True) for plan in self._by_build(release))

    def _by_python(self, preview: Preview) -> list[Plan]:
        """Make a Plan for each Python, those with the most wheels first."""
        current, recipe = self.current, self.current.recipe
        reset = {"python": "", "build": "", "companions": (), "apt": ()}
        if current.search.framework_is_open:  # otherwise no other release is looked for, so the locked one stays
            reset |= {"framework_version": ""} | ({} if recipe.stack.origin else {"stack_version": ""})
        if recipe.python or current.real_versions:
            return [self.planner.replan(current, **reset)]
        wanted = {
            package.name: Requirement(package.requirement).specifier
            for package in current.packages
            if package.requirement and package.layer != FRAMEWORK and not (package.file or package.build)
        }
        pythons = preferred_pythons(recipe.as_of)
        if project := current.project:
            if line_of(project.python) == current.python_version:
                return [self.planner.replan(current, **reset | {"python": current.python_version})]
            own = (pin for pin in project.locked if pin.name not in project.swapped and not pin.index)
            wanted |= {pin.name: SpecifierSet(f"=={pin.version}") for pin in own}
            usual = [] if project.python else [python for python in pythons if python in project.pythons]
            pythons = list(dict.fromkeys([*usual, *project.pythons]))
        lacking = preview.without_wheels({name: limit for name, limit in wanted.items() if limit or recipe.as_of})
        first = current.python_version if self.keeps_python else ""
        pythons = sorted(pythons, key=lambda python: (python != first, len(lacking[python])))
        plans = ((python, self.planner.replan(current, **reset | {"python": python})) for python in pythons)
        accepted = [plan for python, plan in plans if plan.search.choices.python == python]  # others lack the framework
        if project and not current.search.framework_is_open:  # no other release is taken for a Python's sake
            accepted = [plan for plan in accepted if plan.expect.framework_version == current.expect.framework_version]
        return accepted[:MAX_PYTHONS] or [self.planner.replan(current, **reset)]

    def _previewed(self, preview: Preview, plans: list[Plan]) -> Iterator[Candidate]:
        """Yield each Python's candidates. One that would build what a later one has a wheel for comes last."""
        postponed = []
        for place, plan in enumerate(plans, 1):
            try:
                versions = preview.versions(plan)
            except InputError as error:
                yield Candidate(plan, error)
                continue
            releases = map(Candidate, self._by_release(preview, plan, versions))
            if _others_have_wheels(preview, versions, plan, plans[place:]):
                postponed.append(releases)
            else:
                yield from releases
        for releases in postponed:
            yield from releases

    def _by_release(self, preview: Preview, start: Plan, versions: Mapping[str, str]) -> Iterator[Plan]:
        """Yield the builds of the framework's release that PyPI gives, then those of each earlier line."""
        search, ruled_out = start.search, list[str]()
        if not search.framework_is_open:
            yield from self._by_build(start, companions=_companions(start, versions))
            return
        name = main_distribution(start)
        # conda-forge leaves out some patch releases, and a twin or a CPU image seldom depends on one.
        is_exact = not search.builds or start.recipe.as_of or {name, *start.companions} & search.pin_positions.keys()
        while len(ruled_out) < MAX_RELEASES:
            version = versions[name]
            for spelt in [*([version] if is_exact else []), *([line_of(version)] if search.builds else [])]:
                plan = self.planner.replan(start, framework_version=spelt, companions=_companions(start, versions))
                if same_line(plan.expect.framework_version, version) and plan.python_version == start.python_version:
                    yield from self._by_build(plan, companions=_companions(plan, versions))
            ruled_out.append(f"{name}!={line_of(version)}.*")
            try:
                versions = preview.versions(start, ruled_out)
            except InputError:
                return

    def _by_build(self, plan: Plan, **changes: object) -> Iterator[Plan]:
        only_build = "" if plan.python_version else plan.search.choices.build  # that of the base's framework
        for build in plan.search.builds or [only_build]:
            yield self.planner.replan(plan, build=build, **changes)

    def _next_release(self, plan: Plan) -> list[Plan]:
        """Old releases vanish from indexes. If only `as_of` chose this one, the next is the nearest."""
        asked = plan.recipe.framework
        if not (plan.search.framework_is_open and plan.recipe.as_of) or (asked and asked.version):
            return []
        own = version_numbers(plan.expect.framework_version)[:2]
        rows = load_framework(plan.expect.framework).releases
        later = next((row.version for row in rows if version_numbers(row.version)[:2] > own), "")
        plan = self.planner.replan(plan, framework_version=later)
        return [plan] if later and same_line(plan.expect.framework_version, later) else []


def _companions(plan: Plan, versions: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(name for name in plan.companions if name in versions)


def _others_have_wheels(preview: Preview, versions: Mapping[str, str], plan: Plan, others: Sequence[Plan]) -> bool:
    if not others:
        return False
    lacking = preview.without_wheels({name: SpecifierSet(f"=={exact}") for name, exact in versions.items() if exact})
    return any(set(lacking[plan.python_version]) - set(lacking[other.python_version]) for other in others)
