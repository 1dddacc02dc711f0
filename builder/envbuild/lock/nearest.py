"""What to write instead, when no file of a wanted release will install: the nearest release, Python or architecture."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.tags import Tag
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from envbuild.arch import MACHINES
from envbuild.catalog.frameworks import framework_providing
from envbuild.catalog.package_names import load_package_names
from envbuild.catalog.pythons import preferred_pythons
from envbuild.catalog.versions import exact_version, line_of, never_meet, version_numbers
from envbuild.fetch.fetcher import Fetcher
from envbuild.lock.legacy_metadata import lenient_specifier
from envbuild.lock.settings import ResolveSettings, alternatives
from envbuild.lock.uv import index_order
from envbuild.lock.wheels import Platform, WheelChooser
from envbuild.messages import Line, Message, joined, msg
from envbuild.plan.user_pins import applies

T = TypeVar("T")
_DEPENDED_ON = re.compile(r"depends? on ([\w.-]+(?:,?[<>=!~]=?\d[\w.+!*]*)+)")


def nearest(wanted: str, others: Iterable[T], text: Callable[[T], str] = str) -> T | None:
    """Return the version that shares most leading numbers with the wanted one: the next later, or else the last."""
    own = version_numbers(wanted)

    def distance(other: T) -> tuple[int, bool, list[int]]:
        numbers = version_numbers(text(other))
        shared = next((place for place, pair in enumerate(zip(own, numbers, strict=False)) if len(set(pair)) > 1), 99)
        is_earlier = numbers < own or not own
        return -shared, is_earlier, [-number for number in numbers] if is_earlier else numbers

    return min(others, key=distance, default=None)


def other_python(python: str, will_do: Callable[[str], bool]) -> Line:
    """Advise the nearest Python for which that holds, if there is one."""
    found = nearest(line_of(python), filter(will_do, preferred_pythons()))
    return msg("write `python: {0}`, the nearest Python that has one", found) if found else ""


def _depended_on(output: str) -> list[str]:
    """Return the requirements of packages that the resolver's output quotes."""
    return [text.rstrip(".") for text in _DEPENDED_ON.findall(output)]


class _File(NamedTuple):
    tags: Collection[Tag]  # none for a source archive
    python: str  # its Requires-Python
    day: str  # empty if the index does not say
    is_yanked: bool


def _has_linux_wheel(files: Iterable[_File]) -> bool:
    return any("linux" in tag.platform for file in files for tag in file.tags)


class NearestReleases:
    """Advice from the indexes' own lists of files, for one platform."""

    def __init__(self, fetcher: Fetcher, platform: Platform, settings: ResolveSettings) -> None:
        self.fetcher, self.platform, self.settings = fetcher, platform, settings
        self._releases: dict[str, dict[Version, list[_File]]] = {}
        self._choosers: dict[Platform, WheelChooser] = {}

    def for_missing(self, lines: Iterable[str], output: str, present: Collection[str]) -> Line:
        """Advise on each requirement that no file meets, among those that the resolver's output names."""
        wanted: dict[str, Requirement] = {}
        for requirement in self._named([*lines, *_depended_on(output)], output):
            if requirement.name not in present:
                wanted.setdefault(requirement.name, requirement)
        return joined(self.advice(requirement) for requirement in wanted.values())

    def for_conflicts(self, lines: Iterable[str], output: str) -> Line:
        """Advise on each exact pin of the user's that another package rules out. pip allowed that until 2020."""
        needs, advice = list(self._named(_depended_on(output), output)), []
        for pin in self._named(lines, output):
            limits = SpecifierSet(",".join(str(need.specifier) for need in needs if need.name == pin.name))
            is_users = pin.name in self.settings.places and exact_version(pin.specifier)
            if is_users and never_meet(pin.specifier, limits) and (way := self._other_release(pin, False, limits)):
                keep = msg("keep it regardless, as pip once did: `overrides: [{0}]`", f"{pin.name}{pin.specifier}")
                advice.append(alternatives([way, keep]))
        return joined(advice)

    def for_source_build(self, name: str, version: str) -> Line:
        """Advise on a release that would be compiled here, though it has wheels for another Python or architecture."""
        files = self._read(name).get(Version(version), ())
        return self.advice(Requirement(f"{name}=={version}"), needs_wheel=True) if _has_linux_wheel(files) else ""

    def _named(self, lines: Iterable[str], output: str) -> Iterator[Requirement]:
        """Yield the lines that limit a package which the output names, each with its name in normal form."""
        words = set(re.findall(r"[a-z0-9][a-z0-9-]*", output))
        for line in lines:
            with suppress(ValueError):  # a file or folder
                wanted = Requirement(line)
                wanted.name = canonicalize_name(wanted.name)
                if (
                    wanted.name in words
                    and wanted.specifier
                    and applies(wanted, self.platform.python, self.platform.arch)
                ):
                    yield wanted

    def advice(self, wanted: Requirement, needs_wheel: bool = False) -> Line:
        """Say that no file meets the requirement, and what to write. Empty if one does, or if nothing is near."""
        name, here, as_of = wanted.name, self.platform, self.settings.as_of
        releases = self._read(name)
        files = [file for version in wanted.specifier.filter(releases, prereleases=True) for file in releases[version]]
        usable = self._usable(files, here, needs_wheel)
        if any(map(self._is_in_time, usable)):
            return ""
        title, python = f"{name}{wanted.specifier}", line_of(here.python)
        if usable:
            what = msg("{0} has no file for this image from before {1}", title, as_of)
            ways: list[Line] = [msg("write `as_of: {0}`, the day of its first", min(file.day for file in usable))]
        elif files:
            what = msg("{0} has no wheel for Python {1} on {2}", title, python, here.arch)
            ways = list(self._other_platforms(files, needs_wheel))
        else:
            what, ways = msg("no index has {0}", title), [self._from_conda_list(wanted)]
        ways.append(self._other_release(wanted, needs_wheel, SpecifierSet()))
        return joined([what, alternatives(ways)]) if any(ways) else ""

    def _from_conda_list(self, wanted: Requirement) -> Line:
        """Many a requirements.txt was copied from `conda list`."""
        if wanted.name == "python" and (version := exact_version(wanted.specifier)):
            return msg("remove it from `pip:`, and write `python: {0}`", line_of(version))
        name = load_package_names().conda.get(wanted.name)
        if not (name and any(wanted.specifier.filter(self._read(name)))):
            return ""
        return msg("write `{0}`: {1} is conda's name for it", f"{name}{wanted.specifier}", wanted.name)

    def _other_platforms(self, files: Sequence[_File], needs_wheel: bool) -> Iterator[Line]:
        here = self.platform
        needs_wheel = needs_wheel or any(file.tags for file in files)

        def serves(platform: Platform) -> bool:
            return bool(self._usable(files, platform, needs_wheel))

        yield other_python(here.python, lambda python: serves(here._replace(python=f"{python}.99")))
        for arch in (arch for arch in MACHINES if serves(here._replace(arch=arch))):
            yield msg("write `arch: {0}`, for which it has one", arch)

    def _other_release(self, wanted: Requirement, needs_wheel: bool, within: SpecifierSet) -> Line:
        releases = self._read(wanted.name)
        # The source of a compiled package seldom builds on a Python that it has no wheel for.
        needs_wheel = needs_wheel or any(map(_has_linux_wheel, releases.values()))
        days = {
            version: min(file.day for file in usable)
            for version, files in releases.items()
            if version in within
            and not version.is_prerelease
            and (usable := [file for file in self._usable(files, self.platform, needs_wheel) if not file.is_yanked])
        }
        as_of = self.settings.as_of
        in_time = [version for version, day in days.items() if not as_of or day <= as_of]
        found = nearest(min(wanted.specifier, key=str).version, in_time or days, lambda version: version.public)
        if not found:
            return ""
        way = self._line(wanted.name, found.public)
        return way if in_time else msg("{0}, and `as_of: {1}`", way, days[found])

    def _line(self, name: str, version: str) -> Message:
        if place := self.settings.places.get(name):
            return msg("write `{0}` at {1}, the nearest release that will install", f"{name}=={version}", place)
        line = f"overrides: [{name}=={version}]"
        if self.settings.framework and framework_providing(name) == self.settings.framework:
            line = f"framework: {{name: {self.settings.framework}, version: {version}}}"
        return msg("write `{0}`, the nearest release that will install", line)

    def _is_in_time(self, file: _File) -> bool:
        return not self.settings.as_of or file.day <= self.settings.as_of

    def _usable(self, files: Iterable[_File], platform: Platform, needs_wheel: bool) -> list[_File]:
        chooser = self._choosers.setdefault(platform, WheelChooser(self.fetcher, platform))
        fitting = (file for file in files if (chooser.takes(file.tags) if file.tags else not needs_wheel))
        return [file for file in fitting if lenient_specifier(file.python).contains(platform.python)]

    def _read(self, name: str) -> dict[Version, list[_File]]:
        if name not in self._releases:
            releases = defaultdict(list)
            for file in (
                file for index in index_order(self.settings, name) for file in self.fetcher.offered(index, name)
            ):
                with suppress(ValueError):
                    if file.filename.endswith(".whl"):
                        owner, version, _, tags = parse_wheel_filename(file.filename)
                    else:
                        (owner, version), tags = parse_sdist_filename(file.filename), frozenset()
                    day = file.upload_time.date().isoformat() if file.upload_time else ""
                    if owner == name:  # a page of links has other projects too
                        releases[version].append(_File(tags, file.requires_python or "", day, file.is_yanked))
            self._releases[name] = dict(releases)
        return self._releases[name]
