"""A project's conda packages as limits for the solver: as few as possible move, and each as little."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from rattler import BuildString, MatchSpec, PackageRecord, RepoDataRecord, Version, VersionSpec
from rattler.exceptions import InvalidMatchSpecError, SolverError

from envbuild.arch import CONDA_SUBDIRS
from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.plan.model import CondaPlan, Plan
from envbuild.recipe.conda_line import CHANNEL, conda_name
from envbuild.recipe.projects.model import LockedConda
from envbuild.text import abbreviate

NOT_IN_CHANNEL = "not in the channel"  # an entry's reason
MAX_VERSIONS = 12  # of each locked package, in the search
Records = list[RepoDataRecord]
Solve = Callable[[list[str], list[str], Records], Records]  # with those limits, those specs too, and of those records


class _Limit(NamedTuple):
    name: str
    spec: str


class CondaPins:
    """The locked packages that stay, beside what the channel has of them."""

    def __init__(
        self, plan: Plan, builds_of: Callable[[str], Iterable[RepoDataRecord]], fixed: Collection[str]
    ) -> None:
        """`builds_of` lists what the channel has of a package. Those that are `fixed` come from elsewhere."""
        assert plan.project
        self.file, self.conda = plan.project.file, plan.project.conda or CondaPlan()
        self.platform, self.builds_of, self.fixed = CONDA_SUBDIRS[plan.arch], builds_of, set(fixed)
        self.python = plan.python_version
        self.pins = {pin.name: pin for pin in self.conda.locked if pin.name not in {*self.conda.left_out, *fixed}}
        self.builds = {name: self._usable(name) for name in self.pins}
        self.same = {name: record for name, pin in self.pins.items() if (record := self._same_build(pin))}
        self.versions = {
            name: _by_distance(pin.version, (record.version for record in self.builds[name]))[:MAX_VERSIONS]
            for name, pin in self.pins.items()
        }

    def _usable(self, name: str) -> Records:
        """List a package's builds, less those for another Python."""
        if not self.python:
            return list(self.builds_of(name))
        if name == "python":
            return [row for row in self.builds_of(name) if f"{row.version}.".startswith(f"{self.python}.")]
        return [row for row in self.builds_of(name) if all(_allows(line, self.python) for line in row.depends)]

    def _same_build(self, pin: LockedConda) -> RepoDataRecord | None:
        """Return the channel's record of that build, with the dependencies that it had: a channel patches them."""
        if pin.channel != CHANNEL or pin.name in self.conda.rebuilt:
            return None
        same = (
            row for row in self.builds_of(pin.name) if (str(row.version), str(row.build)) == (pin.version, pin.build)
        )
        if not (record := min(same, key=lambda row: row.file_name != pin.file, default=None)):
            return None
        is_same_file = record.file_name == pin.file and (pin.is_noarch or pin.platform == self.platform)
        if is_same_file and record.sha256 and pin.sha256 not in ("", record.sha256.hex()):
            what = msg("{0} from `{1}` is not the file that {2} pins", pin.file, CHANNEL, self.file)
            raise InputError("hash-mismatch", what, msg("its sha256 is {0}", record.sha256.hex()))
        if pin.platform == self.platform:
            # conda-lock keeps only one of several lines for a package, so the channel's own stay where they agree.
            needs = set(map(_name, pin.depends))
            lines = [line for line in record.depends if _name(line) in needs and not self._rules_out(line)]
            known = set(map(_name, lines))
            record.depends = [*lines, *(line for line in pin.depends if _name(line) not in known and _parsed(line))]
            record.constrains = [line for line in record.constrains if not self._rules_out(line)]
        record.depends = [line for line in record.depends if _name(line) not in {*self.fixed, *self.conda.from_pip}]
        return record if not self.python or all(_allows(line, self.python) for line in record.depends) else None

    def _rules_out(self, line: str) -> bool:
        """Whether the project's own package of that name fails the line."""
        pin, spec = self.pins.get(_name(line)), _parsed(line)
        if not (pin and spec):
            return False
        return not spec.matches(PackageRecord(pin.name, pin.version, BuildString(pin.build), 0, self.platform))

    def preferred(self) -> dict[str, RepoDataRecord]:
        """Return the locked build of each, or else the last build of the nearest version."""
        nearest = {
            name: max((row for row in self.builds[name] if str(row.version) == versions[0]), key=_build_order)
            for name, versions in self.versions.items()
            if versions and name not in self.conda.rebuilt
        }
        return nearest | self.same

    def candidates(self, records: Records) -> Records:
        """List a solution, the builds near the lock, and all that they need. The whole channel is too slow."""
        found, seen = [*records, *self.same.values()], set(self.fixed)
        pending = {*self.pins, *(record.name.normalized for record in records)}
        while pending := pending - seen:
            seen.add(name := pending.pop())
            if name in self.pins:
                rows = [row for row in self.builds[name] if str(row.version) in self.versions[name]]
            else:
                rows = self._usable(name)
            found += rows
            pending |= {_name(line) for row in rows for line in row.depends if not line.startswith("__")}
        return sorted({row.file_name: row for row in reversed(found)}.values(), key=lambda row: row.file_name)

    def reasons(self, records: Records) -> dict[str, str]:
        """Say why each has moved, or else which packages need one that the lock does not have."""
        taken = {record.name.normalized: record for record in records}
        users: dict[str, set[str]] = {}
        for name, record in taken.items():
            for line in record.depends:
                users.setdefault(_name(line), set()).add(name)
        locked = {pin.name for pin in self.conda.locked}
        added = {name: abbreviate(sorted(users.get(name, ())), 3) for name in taken if locked and name not in locked}
        return added | {name: self._why(name, taken) for name in taken if name in self.pins}

    def _why(self, name: str, taken: Mapping[str, RepoDataRecord]) -> str:
        if not (same := self.same.get(name)):
            pin = self.pins[name]
            is_sought = pin.channel == CHANNEL and pin.platform == self.platform and name not in self.conda.rebuilt
            return NOT_IN_CHANNEL if is_sought else ""
        if taken[name].file_name == same.file_name:
            return ""
        locked = (line for line in same.depends if _name(line) in self.pins)
        if lacking := [line for line in locked if not any(map(MatchSpec(line).matches, self.builds[_name(line)]))]:
            return f"its locked build needs {lacking[0]}, which the channel lacks"
        for user, record in sorted(taken.items()):
            for line in (line for line in (*record.depends, *record.constrains) if _name(line) == name):
                if not MatchSpec(line).matches(same):
                    return f"{user} {record.version} needs {line}"
        held = (line for line in (*same.depends, *same.constrains) if _name(line) in taken)
        unmet = (line for line in held if not MatchSpec(line).matches(taken[_name(line)]))
        return next((f"its locked build needs {line}" for line in unmet), "")


class Search:
    """Adds one limit after another to a solution. `limits` and `specs` say what holds."""

    def __init__(self, pins: CondaPins, records: Records, limits: list[str], solve: Solve) -> None:
        self.pins, self.records, self.solve = pins, records, solve
        self.limits, self.specs = list(limits), list[str]()
        self.candidates: Records = []

    def hold(self) -> None:
        """Hold Python and the packages that the user's code sees before libraries, and versions before builds."""
        pins, same, versions = self.pins.pins, self.pins.same, self.pins.versions
        names = sorted((name for name in pins if name in same or versions[name]), key=lambda n: (n != "python", n))
        builds = [_Limit(name, f"{name} =={pins[name].version} {pins[name].build}") for name in names if name in same]
        if len(builds) == len(names) and self._try(builds):
            return
        seen = [name for name in names if name in ("python", *self.pins.conda.wanted)]
        held: set[str] = set()
        for group in (seen, [name for name in names if name not in seen]):
            own = [name for name in group if name in same or versions[name][0] == pins[name].version]
            held |= self._add([_among(name, [pins[name].version]) for name in own])
            for name in (name for name in group if name not in held):
                self._add_nearest(name, [version for version in versions[name] if version != pins[name].version])
        settled = {row.name.normalized: row.version for row in self.records if row.name.normalized in pins}
        self._add([limit for limit in builds if limit.name in held and _goes_with(same[limit.name], settled)])

    def _add(self, limits: list[_Limit]) -> set[str]:
        """Add each limit that can hold with the earlier ones, and return their packages."""
        holds_all = self._try(limits)
        return {limit.name for limit in limits if holds_all or self._try([limit])}

    def _add_nearest(self, name: str, versions: list[str]) -> None:
        if not versions or self._try([_among(name, versions[:1])]) or not self._try([_among(name, versions)]):
            return
        while taken := next((str(row.version) for row in self.records if row.name.normalized == name), ""):
            nearer = versions[1 : versions.index(taken)] if taken in versions else []
            if not (nearer and self._try([_among(name, nearer)])):
                self._try([_among(name, [taken])])
                return

    def _try(self, limits: list[_Limit]) -> bool:
        """Add these limits if they can hold. What the solution meets already needs no new one."""
        wanted, taken = self.pins.conda.wanted, {record.name.normalized: record for record in self.records}
        specs = [*self.specs, *(spec for name, spec in limits if name in wanted)]
        others = [*self.limits, *(spec for name, spec in limits if name not in wanted)]
        if not all(
            MatchSpec(spec).matches(taken[name]) if name in taken else name not in wanted for name, spec in limits
        ):
            self.candidates = self.candidates or self.pins.candidates(self.records)
            try:
                self.records = self.solve(others, specs, self.candidates)
            except SolverError:
                return False
        self.limits, self.specs = others, specs
        return True


_name = cache(conda_name)


def _among(name: str, versions: Sequence[str]) -> _Limit:
    return _Limit(name, f"{name} {'|'.join(f'=={version}' for version in versions)}")


def _parsed(line: str) -> MatchSpec | None:
    try:
        return MatchSpec(line)
    except InvalidMatchSpecError:
        return None


@cache
def _allows(line: str, python: str) -> bool:
    """Whether a dependency leaves room for that Python. Limits on patch releases are left to the solver."""
    if _name(line) not in ("python", "python_abi") or not (spec := _parsed(line)) or not spec.version:
        return True
    start = ".".join(python.split(".")[:2])
    return any(VersionSpec(spec.version).matches(Version(f"{start}.{patch}")) for patch in range(40))


def _goes_with(record: RepoDataRecord, versions: Mapping[str, Version]) -> bool:
    """Whether its dependencies allow those versions. Asking this saves a solution that would fail."""
    limits = ((_name(line), MatchSpec(line).version) for line in record.depends if _name(line) in versions)
    return all(VersionSpec(limit).matches(versions[name]) for name, limit in limits if limit)


def _build_order(record: RepoDataRecord) -> tuple[bool, int, str]:
    return not record.track_features, record.build_number, record.file_name


def _by_distance(locked: str, versions: Iterable[Version]) -> list[str]:
    """Sort by line and major version. Within those, a later one comes before an earlier, which lacks features."""
    own, known = Version(locked), sorted({str(version): version for version in versions}.values())
    ordered = [*(str(one) for one in known if one >= own), *(str(one) for one in reversed(known) if one < own)]
    return sorted(ordered, key=lambda version: [version.split(".")[:n] != locked.split(".")[:n] for n in (1, 2)])
