"""Which entries of a lock its tool would install, and on which Pythons and machines.

Markers are not combined as formulas, since the choice between two locked versions needs their negations too. The lock
is walked once for each Linux environment that its markers can tell apart, and the results are written as new markers.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from envbuild.arch import MACHINES
from envbuild.messages import msg
from envbuild.recipe.projects.model import LockedPackage, PackageSource, Project, ProjectFile, refusal
from envbuild.secrets import redact

_LINUX = {
    "os_name": "posix",
    "sys_platform": "linux",
    "platform_system": "Linux",
    "platform_release": "0",
    "platform_version": "",
    "implementation_name": "cpython",
    "platform_python_implementation": "CPython",
}
_EXTRA = re.compile(r"""\bextra\s*(==|!=)\s*["']([^"']*)["']""")


class Environment(NamedTuple):
    python: str  # stands for all releases up to the next environment's
    machine: str


class Edge(NamedTuple):
    """A dependency of the project, or of a locked package."""

    name: str  # normalized
    specifier: SpecifierSet = SpecifierSet()
    extras: frozenset[str] = frozenset()
    marker: str = ""  # `extra` in it is about the package that depends
    origin: str = ""  # the index or address that it insists on


@dataclass(eq=False)
class LockEntry:
    name: str  # normalized
    version: str
    marker: str = ""  # where the lock says so itself
    python: SpecifierSet = field(default_factory=SpecifierSet)
    dependencies: list[Edge] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    hashes: tuple[str, ...] = ()
    origin: str = ""  # as an Edge would name it
    is_explicit: bool = False  # only for an Edge that names its origin
    location: str = ""  # as in a PackageSource; empty if it is from an index
    editable: bool = False


Selection = dict[LockEntry, str]  # each with its marker


def select(
    file: ProjectFile, entries: Sequence[LockEntry], roots: Sequence[Edge] | None = None, extras: Collection[str] = ()
) -> Selection:
    """Select what `roots` lead to. With None, the entries' own markers decide. `extras` are the project's."""
    by_name = defaultdict(list)
    for entry in entries:
        by_name[entry.name].append(entry)
    edges = [*(roots or ()), *(edge for entry in entries for edge in entry.dependencies)]
    limits = [*(edge.marker for edge in edges), *(entry.marker for entry in entries)]
    limits += [str(entry.python) for entry in entries if len(by_name[entry.name]) > 1]
    environments, own = _environments(limits), frozenset(map(canonicalize_name, extras))
    places = defaultdict(set)
    try:
        for environment in environments:
            if roots is None:
                chosen = {entry.name: entry for entry in entries if _holds(entry.marker, environment, own)}
            else:
                chosen = _walk(by_name, [edge for edge in roots if _holds(edge.marker, environment, own)], environment)
            for entry in chosen.values():
                places[entry].add(environment)
    except (ValueError, KeyError) as error:  # a marker that is not valid
        raise file.unreadable(redact(str(error).splitlines()[0])) from None
    return {entry: _marker_for(places[entry], environments) for entry in entries if entry in places}


def without_extras(marker: str, extras: Collection[str]) -> str | None:
    """Decide a marker's tests of the project's extras. None if it then holds nowhere."""
    if not _EXTRA.search(marker):
        return marker
    environments, own = _environments([marker]), frozenset(map(canonicalize_name, extras))
    places = {environment for environment in environments if _holds(marker, environment, own)}
    return _marker_for(places, environments) if places else None


def python_limits(file: ProjectFile, markers: Sequence[str]) -> SpecifierSet:
    """Return the range of Pythons on which one of a lock's environments is Linux. Refuse a lock with none."""
    environments = _environments(markers)
    starts = list(dict.fromkeys(environment.python for environment in environments))
    try:
        places = [place for place in environments if any(_holds(marker, place, frozenset()) for marker in markers)]
    except (ValueError, KeyError) as error:
        raise file.unreadable(redact(str(error).splitlines()[0])) from None
    if not (inside := sorted(starts.index(place.python) for place in places)):
        what = msg("it is not for Linux, but only for: {0}", "; ".join(markers))
        fix = msg("add Linux to the project's `environments`, and write the lock again with its own tool")
        raise refusal(None, file.path, "bad-project-lock", what, fix)
    lower = [f">={starts[inside[0]]}"] if inside[0] else []
    upper = [f"<{start}" for start in starts[inside[-1] + 1 :][:1]]
    return SpecifierSet(",".join(limit.removesuffix(".0") for limit in [*lower, *upper]))


def all_of(*markers: str) -> str:
    given = [marker for marker in markers if marker]
    return " and ".join(f"({marker})" for marker in given) if len(given) > 1 else "".join(given)


def add_selection(project: Project, file: ProjectFile, selection: Selection, indexes: Mapping[str, str]) -> None:
    """Make that file the project's lock. `indexes` gives the name of the index of each origin."""
    project.file, project.read = file.path, [*project.read, file.path]
    for entry, marker in selection.items():
        if not re.fullmatch(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?", entry.name):
            raise file.unreadable(msg("{0} is no package's name", repr(redact(entry.name)[:120])))
        if entry.location:
            project.sources.append(PackageSource(entry.name, entry.location, marker, entry.editable))
            continue
        if not (version := _version(entry)):
            what = msg("{0} is locked at `{1}`, which is no exact version", entry.name, redact(entry.version))
            fix = msg("write the lock again with its own tool")
            raise refusal(file.text(entry.name), file.path, "bad-project-lock", what, fix)
        index = indexes.get(entry.origin, "")
        project.locked.append(
            LockedPackage(
                name=entry.name,
                version=str(version),
                marker=marker,
                index="" if index == "pypi" else index,
                files=entry.files,
                hashes=entry.hashes,
            )
        )


def sha256_of(digest: str) -> str:
    """Return the digits of `sha256:…`. Empty for another algorithm: such a file is pinned by its version alone."""
    found = re.fullmatch(r"(?:sha256:)?([0-9a-f]{64})", digest.lower())
    return found[1] if found else ""


def _walk(by_name: Mapping[str, list[LockEntry]], roots: list[Edge], environment: Environment) -> dict[str, LockEntry]:
    """Choose an entry for each name that is reached, again and again until the choices agree with what they reach."""
    chosen: dict[str, LockEntry] = {}
    for _ in range(1 + sum(len(entries) - 1 for entries in by_name.values())):
        incoming: dict[str, list[Edge]] = defaultdict(list)
        asked: dict[str, frozenset[str]] = {}
        pending = list(roots)
        for edge in pending:
            if edge.name not in by_name:  # old tools left out setuptools and the like
                continue
            incoming[edge.name].append(edge)
            if edge.name not in asked or not edge.extras <= asked[edge.name]:
                extras = asked[edge.name] = asked.get(edge.name, frozenset()) | edge.extras
                entry = chosen.setdefault(edge.name, _best(by_name[edge.name], [edge], environment))
                pending += [inner for inner in entry.dependencies if _holds(inner.marker, environment, extras)]
        earlier, chosen = chosen, {name: _best(by_name[name], edges, environment) for name, edges in incoming.items()}
        if chosen == earlier:
            break
    return chosen


def _best(entries: list[LockEntry], edges: list[Edge], environment: Environment) -> LockEntry:
    def rank(entry: LockEntry) -> tuple[int, int, bool, bool, Version]:
        version = _version(entry) or Version("0")
        return (
            sum(edge.origin == entry.origin for edge in edges if edge.origin),
            sum(edge.specifier.contains(version, prereleases=True) for edge in edges),
            entry.python.contains(environment.python),
            not entry.is_explicit,
            version,
        )

    return max(entries, key=rank) if len(entries) > 1 else entries[0]


def _version(entry: LockEntry) -> Version | None:
    try:
        return Version(entry.version)
    except InvalidVersion:
        return None


@lru_cache(maxsize=4096)
def _holds(marker: str, environment: Environment, extras: frozenset[str]) -> bool:
    def decided(test: re.Match[str]) -> str:
        return 'os_name != ""' if (canonicalize_name(test[2]) in extras) == (test[1] == "==") else 'os_name == ""'

    python, machine = environment
    values = dict.fromkeys(("python_full_version", "implementation_version"), python)
    values |= {"python_version": python.rpartition(".")[0], "platform_machine": machine}
    return not marker or _parsed(_EXTRA.sub(decided, marker)).evaluate(_LINUX | values)


_parsed = lru_cache(maxsize=1024)(Marker)


def _environments(limits: Iterable[str]) -> list[Environment]:
    """List an environment for each release of Python at which one of these markers or specifiers may change."""
    starts = {(6, 0)}
    for line, patch in re.findall(r"(?<![\d.])3\.(\d\d?)\b(?:\.(\d\d?))?", " ".join(set(limits))):
        minor, micro = int(line), int(patch or 0)
        starts |= {(minor, 0), (minor, micro), (minor, micro + 1), (minor + 1, 0)}
    pythons = [f"3.{minor}.{micro}" for minor, micro in sorted(starts) if minor >= 6]
    return [Environment(python, machine) for machine in MACHINES.values() for python in pythons]


def _marker_for(places: Collection[Environment], environments: list[Environment]) -> str:
    ranges = {
        machine: list(_python_ranges(places, list(own)))
        for machine, own in groupby(environments, lambda environment: environment.machine)
    }
    terms, *others = ranges.values()
    if any(other != terms for other in others):
        terms = [[f'platform_machine == "{machine}"', *tests] for machine, own in ranges.items() for tests in own]
    return " or ".join(" and ".join(tests) for tests in terms)


def _python_ranges(places: Collection[Environment], environments: list[Environment]) -> Iterator[list[str]]:
    """Yield the tests for each unbroken run of Pythons that is among `places`."""
    runs = [(inside, next(run).python) for inside, run in groupby(environments, places.__contains__)]
    for number, (inside, start) in enumerate(runs):
        if inside:
            lower = [f'python_full_version >= "{start}"'] if number else []
            yield lower + [f'python_full_version < "{end}"' for _, end in runs[number + 1 : number + 2]]
