"""Settling what a recipe leaves open: its Python, its framework's release and build, and what source builds need."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from envbuild.catalog.contribution import FRAMEWORK
from envbuild.catalog.frameworks import framework_providing, load_framework
from envbuild.catalog.pythons import preferred_pythons
from envbuild.catalog.versions import line_of, same_line, specifier_for, version_numbers
from envbuild.errors import EnvbuildError, InputError, Unavailable
from envbuild.fetch.fetcher import Fetcher
from envbuild.lock.conda import Unsolvable
from envbuild.lock.installed import InstalledPackages
from envbuild.lock.keys import fresh_sections, missing_sections, prerequisites
from envbuild.lock.needs import build_packages
from envbuild.lock.pip import PipResolver
from envbuild.lock.resolve import Locking, Resolution, Resolver
from envbuild.lock.sandbox import Sandbox
from envbuild.lock.uv import BuildFailure
from envbuild.lock.wheel_survey import WheelSurvey
from envbuild.lock.wheels import Platform
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import Choices, entries_of, pip_installs, python_versions
from envbuild.progress import activity, say
from envbuild.text import matches_any

MAX_PYTHONS, MAX_RELEASES, MAX_ATTEMPTS = 4, 8, 20
_SEARCHED = ("conda", "pip")


class Defaults:
    def __init__(self, make: Callable[[Choices], Plan], fetcher: Callable[[Plan], Fetcher], locking: Locking) -> None:
        self.make, self.fetcher, self.locking = make, fetcher, locking
        self.passed_over: list[str] = []
        self.unbuildable: BuildFailure | None = None

    def settle(self, plan: Plan) -> tuple[Plan, Resolution]:
        if self._is_answered(plan):
            resolver = self._resolver(plan)
            resolution = resolver.resolve()
            if not resolver.project_changed:
                return plan, resolution
        plan, resolution = self._search(plan)
        if framework := _framework_to_adopt(plan, resolution):
            say(msg("Taking {0} as the framework, since PyPI's build of it is for other cards", framework))
            plan, resolution = self._search(self.make(Choices(framework=framework, debian=plan.choices.debian)))
        if "pip" in resolution.sections:
            self._resolver(plan).follow_pip(resolution.sections)
            plan = self.make(
                replace(plan.choices, apt=build_packages(self.make(replace(plan.choices, apt=())), resolution.sections))
            )
        sections, failures = self._resolver(plan).resolve()
        return plan, Resolution(sections, failures | resolution.failures)

    def _resolver(self, plan: Plan) -> Resolver:
        return Resolver(plan, self.fetcher(plan), self.locking)

    def _is_answered(self, plan: Plan) -> bool:
        locking = self.locking
        known = (locking.own, *locking.starting_pins, *locking.neighbours)
        lacking = (set(missing_sections(plan, fresh_sections(plan, each))) & set(_SEARCHED) for each in known)
        return not locking.update.everything and not all(lacking)

    def _search(self, current: Plan) -> tuple[Plan, Resolution]:
        """The first candidate that resolves; or else the likeliest, with all that was tried."""
        failed: list[tuple[Plan, Resolution]] = []
        unreachable: dict[str, EnvbuildError] = {}  # by build
        self.passed_over, self.unbuildable = [], None
        for plan in self._candidates(current):
            if plan.choices.build in unreachable:
                continue
            resolution = self._resolver(plan).resolve([*prerequisites(plan, "pip"), "pip"])
            if not (
                failure := next((resolution.failures[name] for name in _SEARCHED if name in resolution.failures), None)
            ):
                if failed or plan.python_version != current.python_version:
                    say(
                        msg("Chose {0}", _described(plan))
                        + "".join(msg("\n  not {0}", line) for line in self.passed_over[:3])
                    )
                return plan, resolution
            failed.append((plan, resolution))
            self.passed_over.append(f"{_described(plan)}: {failure.what}")
            if isinstance(failure, Unavailable) and not isinstance(failure, Unsolvable):
                if len(plan.builds) < 2 or not plan.indexes:
                    break  # no choice gets round the network
                unreachable[plan.choices.build] = failure
            if len(failed) == MAX_ATTEMPTS:
                break
        plan, (sections, failures) = failed[0]
        if self.unbuildable and "pip" in failures:  # the rest follows from a default that was never put to the test
            failures = {**failures, "pip": self.unbuildable}
        own = (_described(plan), _described(replace(plan, choices=Choices())))
        others = [line for line in self.passed_over if line.partition(":")[0] not in own]
        untried = [failure for build, failure in unreachable.items() if build != plan.choices.build]
        errors = {name: _with_attempts(error, untried, others) for name, error in failures.items()}
        return plan, Resolution(sections, errors)

    def _candidates(self, current: Plan) -> Iterator[Plan]:
        """A quick resolution against PyPI alone says which are worth a real one. There is always one."""
        resolver = self._resolver(current)
        likeliest, found = current, False
        needed = [name for name in prerequisites(current, "pip") if name != "conda"]
        if current.python_version and not resolver.resolve(needed).failures:
            with suppress(Unavailable):  # the real resolution reports it
                survey = WheelSurvey(
                    resolver.fetcher, preferred_pythons(), current.arch, resolver.glibc, current.recipe.as_of
                )
                bases = self._by_python(current, survey)
                likeliest, second_best = bases[0], []
                for number, base in enumerate(bases):
                    if (versions := self._trial(base, current, [])) is None:
                        continue
                    if _others_have_wheels(survey, versions, base, bases[number + 1 :]):
                        second_best.append((base, versions))
                        continue
                    for plan in self._by_release(base, current, versions):
                        found = True
                        yield plan
                for base, versions in second_best:
                    for plan in self._by_release(base, current, versions):
                        found = True
                        yield plan
        if found:
            self.unbuildable = None
        else:
            yield from self._by_build(likeliest)
            yield from self._next_release(likeliest)

    def _next_release(self, plan: Plan) -> Iterator[Plan]:
        """Old releases vanish from indexes. If only `as_of` chose this one, the next is the nearest."""
        asked = plan.recipe.framework
        if not (plan.framework_is_open and plan.recipe.as_of) or (asked and asked.version):
            return
        own = version_numbers(plan.expect.framework_version)[:2]
        rows = load_framework(plan.expect.framework).releases
        if later := next((row.version for row in rows if version_numbers(row.version)[:2] > own), ""):
            plan = self.make(replace(plan.choices, framework_version=later))
            if same_line(plan.expect.framework_version, later):
                yield from self._by_build(plan)

    def _by_python(self, current: Plan, survey: WheelSurvey) -> list[Plan]:
        """Those with the most wheels first, after one that is locked already."""
        base_stack = current.choices.stack_version if current.recipe.stack.origin else ""
        plain = replace(current.choices, python="", build="", companions=(), apt=())
        if current.framework_is_open:  # otherwise there is no search for another release, so the locked one stays
            plain = replace(plain, framework_version="", stack_version=base_stack)
        if current.recipe.python or current.real_versions:
            return [self.make(plain)]
        wanted = {
            package.name: Requirement(package.requirement).specifier
            for package in current.packages
            if package.requirement and package.layer != FRAMEWORK and not (package.file or package.build)
        }
        lacking = survey.lacking({name: each for name, each in wanted.items() if each or current.recipe.as_of})
        is_locked = "conda" in self.locking.own and not self.locking.update.everything
        pythons = sorted(
            preferred_pythons(current.recipe.as_of),
            key=lambda python: (not (is_locked and python == current.python_version), len(lacking[python])),
        )
        plans = [self.make(replace(plain, python=python)) for python in pythons]
        return [plan for plan in plans if plan.choices.python][:MAX_PYTHONS] or [self.make(plain)]

    def _by_release(self, base: Plan, current: Plan, versions: Mapping[str, str] | None) -> Iterator[Plan]:
        ruled_out: list[str] = []
        while versions is not None and len(ruled_out) < MAX_RELEASES:
            choices = replace(base.choices, companions=tuple(name for name in base.companions if name in versions))
            if not base.framework_is_open:
                yield from self._by_build(self.make(choices))
                return
            version = versions[name := _distribution(base)]
            # conda-forge leaves out some patch releases, and a twin or a CPU image seldom depends on one.
            is_meant = not base.builds or base.recipe.as_of or {name, *base.companions} & base.places.keys()
            for spelt in [*([version] if is_meant else []), *([line_of(version)] if base.builds else [])]:
                plan = self.make(replace(choices, framework_version=spelt))
                if same_line(plan.expect.framework_version, version) and plan.python_version == base.python_version:
                    companions = tuple(name for name in plan.companions if name in versions)
                    yield from self._by_build(self.make(replace(plan.choices, companions=companions)))
            ruled_out.append(f"{name}!={line_of(version)}.*")
            versions = self._trial(base, current, ruled_out)

    def _by_build(self, plan: Plan) -> Iterator[Plan]:
        for build in plan.builds or [plan.choices.build if not plan.python_version else ""]:
            yield self.make(replace(plan.choices, build=build))

    def _trial(self, plan: Plan, current: Plan, ruled_out: Sequence[str]) -> dict[str, str] | None:
        """The versions that PyPI gives. A framework whose release is settled stands there as a name and a version."""
        packages = [package for package in plan.packages if package.layer != FRAMEWORK]
        is_open, version = plan.framework_is_open, plan.expect.framework_version
        if not (plan.expect.framework or not plan.recipe.python) or not (packages or is_open):
            return {}
        name = _distribution(plan) if plan.expect.framework else ""
        # The vendor's own index has no say in this.
        plain = replace(plan, indexes=tuple(index for index in plan.indexes if name not in index.packages))
        if is_open:
            plain = replace(plain, companions={})
        resolver, locking = self._resolver(plain), self.locking
        sections = resolver.resolve([each for each in prerequisites(plan, "pip") if each != "conda"]).sections
        earlier = {} if locking.update.everything else next(filter(None, (locking.own, *locking.starting_pins)), {})
        # Markers ask for a least patch release, and conda-forge's is a late one.
        python = plan.python_version + ("" if plan.python_version.count(".") > 1 else ".99")
        present = {name: version} if name and not is_open else {}
        pip = PipResolver(
            resolver.fetcher,
            plain,
            Sandbox(resolver.fetcher, locking.engine, Platform(python, plan.arch, resolver.glibc)),
            InstalledPackages(resolver.fetcher, assumed=present),
            entries_of(earlier, "pip"),
            locking.snapshots,
        )
        with activity(msg("Trying Python {0}", plan.python_version)), resolver.fetcher.store.scratch() as scratch:
            try:
                request = pip.request(packages, sections, scratch)
                request = dataclasses.replace(
                    request, protected=list(present), excluded=[each for each in request.excluded if each != name]
                )
                if is_open:
                    request.groups = {**request.groups, FRAMEWORK: [f"{name}{_open_range(plan)}", *ruled_out]}
                    request.constraints = [text for text in request.constraints if text not in plan.framework_pins]
                    before = python_versions(earlier).get(name) or current.expect.framework_version
                    request.preferred = {**request.preferred, **({name: before} if before.count(".") > 1 else {})}
                return {pin.name: pin.version for pin in pip.metadata.compile(request, scratch)}
            except InputError as error:
                if not ruled_out:
                    self.passed_over.append(f"{_described(plan)}: {error.what}")
                    if isinstance(error, BuildFailure):
                        self.unbuildable = self.unbuildable or error
                return None


def _distribution(plan: Plan) -> str:
    return load_framework(plan.expect.framework).distributions[0]


def _open_range(plan: Plan) -> str:
    """Up to the line of its default, and within what the recipe says."""
    major, minor = [*version_numbers(plan.expect.framework_version), 0][:2]
    said = plan.recipe.framework.version if plan.recipe.framework else ""
    return f"<{major}.{minor + 1}" + (said and f",{specifier_for(said)}")


def _others_have_wheels(survey: WheelSurvey, versions: Mapping[str, str], plan: Plan, others: Sequence[Plan]) -> bool:
    if not others:
        return False
    lacking = survey.lacking({name: SpecifierSet(f"=={version}") for name, version in versions.items() if version})
    own = lacking[plan.python_version]
    return any(set(own) - set(lacking[other.python_version]) for other in others)


def _framework_to_adopt(plan: Plan, resolution: Resolution) -> str:
    """One that only other packages ask for, if it has brought another stack's wheels."""
    names = [entry.name for entry in pip_installs(resolution.sections)]
    named = {package.name for package in plan.packages}
    if plan.expect.framework or not plan.python_version:
        return ""
    if not any(matches_any(name, plan.foreign) and name not in named for name in names):
        return ""
    return next(filter(None, map(framework_providing, names)), "")


def _described(plan: Plan) -> str:
    framework = (
        msg(" and {0} {1}", plan.expect.framework, plan.expect.framework_version) if plan.expect.framework else ""
    )
    return f"Python {plan.python_version}{framework}" + (
        msg(" from {0}", plan.choices.build) if plan.choices.build else ""
    )


def _with_attempts(error: EnvbuildError, untried: Sequence[EnvbuildError], others: Sequence[str]) -> EnvbuildError:
    for failure in untried:
        error.fix += msg(
            "\nor let envbuild reach another build of the framework: {0}\n  {1}", failure.what, failure.fix
        )
    if others:
        error.fix += msg("\nalso tried:") + "".join(f"\n  {line[:220]}" for line in list(dict.fromkeys(others))[:6])
    return error
