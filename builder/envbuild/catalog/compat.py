"""Which releases go together. Known bad is a problem that names what would work; unknown is a warning."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from msgspec.structs import replace
from packaging.specifiers import SpecifierSet

from envbuild.catalog.frameworks import Framework, FrameworkRelease, find_framework, framework_names, load_framework
from envbuild.catalog.pairing import pairing, releases_of
from envbuild.catalog.pythons import PYTHONS, preferred_pythons
from envbuild.catalog.stacks import find_stack, load_stack, stack_names
from envbuild.catalog.stacks.model import CompatRow, Release, Stack
from envbuild.catalog.versions import runs_on, same_line, same_release, starts_with, version_numbers
from envbuild.errors import Position, Problem, suggestion
from envbuild.messages import Message, joined, msg
from envbuild.recipe.model import FrameworkSpec, PythonSpec, StackSpec
from envbuild.recipe.text import position_of
from envbuild.text import listing

Row = TypeVar("Row", Release, CompatRow, FrameworkRelease)


class Match(NamedTuple):
    stack_name: str
    stack: Stack
    release: Release | None
    chip: str
    framework_name: str
    framework: Framework | None
    framework_version: str
    framework_release: FrameworkRelease | None
    pair: CompatRow | None
    python: str  # empty for the base image's


def _nearest(rows: Sequence[Row], version: str) -> Row:
    """Return the row that shares most of the version's start; the latest of those."""
    numbers = version_numbers(version)
    return max(reversed(rows), key=lambda row: sum(takewhile(bool, map(eq, version_numbers(row.version), numbers))))


def _for_nearest_release(pairs: Sequence[CompatRow], version: str) -> list[CompatRow]:
    """Return the pairs of the stack's last release before that version, or else of its first after it."""
    known = sorted({release for pair in pairs for release in pair.stack}, key=version_numbers)
    earlier = [release for release in known if version_numbers(release) <= version_numbers(version)]
    nearest = earlier[-1] if earlier else known[0]
    return [pair for pair in pairs if nearest in pair.stack]


class VersionRequest(NamedTuple):
    """What a recipe asks for, or what an image was found to hold."""

    stack: StackSpec
    framework: FrameworkSpec | None
    python: PythonSpec | None = None
    as_of: str = ""
    pins: Mapping[str, SpecifierSet] = MappingProxyType({})  # the user's own, by distribution
    is_chosen: bool = False  # the framework's version is one that `lock` chose
    is_built: bool = False  # a project's lock shows that the framework has a build for this release of the stack


class Matcher:
    def __init__(self, request: VersionRequest, file: Path, project: Path | None) -> None:
        self.request = request
        self.start = Position(file, 1, 1)
        self.project = project
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []

    def _refuse(self, at: object, code: str, what: Message, *fixes: Message) -> None:
        self.problems.append(Problem(position_of(at, self.start), code, what, joined(fixes)))

    def _warn(self, at: object, what: Message) -> None:
        fix = msg("it may work: `envbuild smoke` tries the image")
        self.warnings.append(Problem(position_of(at, self.start), "untried", what, fix))

    def match(self, arch: str, base_os: str, twin: bool) -> Match | None:
        """Choose the releases for the request. A twin takes those of the real image, whose architecture is `arch`."""
        wanted, asked = self.request.stack, self.request.framework
        name = find_stack(wanted.name)
        framework_name = find_framework(asked.name) if asked else ""
        if name is None:
            fix = suggestion(wanted.name, stack_names())
            self._refuse(wanted.name, "unknown-name", msg("unknown stack `{0}`", wanted.name), fix)
        if asked and framework_name is None:
            fix = suggestion(asked.name, framework_names())
            self._refuse(asked.name, "unknown-name", msg("unknown framework `{0}`", asked.name), fix)
        if name is None or framework_name is None:
            return None
        stack = load_stack(name, self.project)
        if arch not in stack.arch:
            fix = msg("set `arch: [{0}]`", listing(stack.arch))
            self._refuse(wanted.name, "not-available", msg("{0} has no build for {1}", name, arch), fix)
            return None
        framework = load_framework(framework_name, self.project) if framework_name else None
        chip = stack.chip_aliases.get(wanted.chip.lower(), wanted.chip.lower())
        release = self._release(name, stack) if wanted.version and stack.releases else None
        pair = self._pair(name, stack, release, framework_name, arch, chip) if framework and stack.releases else None
        if self.problems:
            return None
        if stack.releases and not release:
            suited = [row for row in stack.releases if chip in row.chips] or stack.releases
            release = _nearest(stack.releases, pair.stack[-1]) if pair else suited[-1]
        version, row = self._framework_release(framework_name, framework, pair) if framework else ("", None)
        if release:
            chip = self._chip(name, stack, release, pair, chip)
            bundled = pair and stack.flavour_of(pair).bundled
            if release.os and base_os and base_os not in release.os and not (bundled or twin):
                title, systems = f"{name} {release.version}", listing(release.os)
                self._warn(wanted.name, msg("{0} is made for {1}, and is untried on {2}", title, systems, base_os))
        if asked and row and not release and not asked.origin and arch not in row.cpu_arch:
            what = msg("{0} {1} has no CPU build for {2}", framework_name, version, arch)
            self._refuse(
                asked.version or asked.name, "not-available", what, msg("set `arch: [{0}]`", listing(row.cpu_arch))
            )
        match = Match(name, stack, release, chip, framework_name, framework, version, row, pair, "")
        return match._replace(python=self._python(match))

    def _release(self, name: str, stack: Stack) -> Release:
        version = self.request.stack.version
        if known := [row for row in stack.releases if same_release(row.version, version)]:
            return known[-1]
        self._warn(version, msg("nothing is known of {0} {1}", name, version))
        like = _nearest(stack.releases, version)
        # Vendors write a release candidate as its neighbours do; file names depend on it.
        spelt = re.sub(r"rc(?=\d)", "rc" if "rc" in like.version else "RC", version.lower())
        return Release(version=spelt, source="", settings=like.settings)

    def _pair(
        self, name: str, stack: Stack, release: Release | None, framework: str, arch: str, chip: str
    ) -> CompatRow | None:
        asked = self.request.framework
        assert asked
        at = asked.version or asked.name
        pairs = [pair for pair in stack.pairs if pair.framework == framework]
        if broken := next((pair for pair in pairs if (pair.flavour or framework) not in stack.flavours), None):
            what = msg("compat/{0}.yaml names the unknown flavour `{1}`", name, broken.flavour)
            self._refuse(at, "unknown-name", what, msg("choose from: {0}", listing(stack.flavours)))
            return None
        if not (pairs := [pair for pair in pairs if not pair.arch or arch in pair.arch]):
            others = listing(pair.framework for pair in stack.pairs if not pair.arch or arch in pair.arch)
            what = msg("{0} has no build for {1} on {2}", framework, name, arch)
            self._refuse(asked.name, "not-available", what, msg("there it has: {0}", others))
            return None
        of_version = [pair for pair in pairs if starts_with(pair.version, asked.version)]
        of_release = [pair for pair in pairs if not release or release.version in pair.stack]
        if fitting := [pair for pair in of_version if pair in of_release]:
            python = self.request.python.version if self.request.python else ""
            return max(reversed(fitting), key=lambda pair: self._suits(stack, pair, python, chip))
        line = [pair for pair in pairs if asked.version and same_line(pair.version, asked.version)]
        candidates = of_version or line or pairs
        like = _nearest(_for_nearest_release(candidates, release.version) if release else candidates, asked.version)
        oldest = min(version_numbers(pair.version)[:2] for pair in pairs)
        too_old = asked.version and version_numbers(asked.version)[:2] < oldest
        known = release.version if release and release.source else ""
        clashes = known and line and pairing(stack, pairs, of_version or line, known).is_known_bad
        title = f"{name} {release.version}" if release else name
        if not (asked.origin or self.request.is_built) and (clashes or too_old):
            versions = listing(pair.version for pair in of_release or pairs)
            fixes = [msg("{0} goes with {1} {2}", title if of_release else name, framework, versions)]
            if line:
                fixes.append(msg("{0} goes with {1} {2}", f"{framework} {like.version}", name, releases_of(line)))
            what = msg("{0} {1} does not work with {2}", framework, asked.version, title)
            self._refuse(at, "incompatible", what, *fixes)
            return None
        version = like.version if of_version else asked.version
        # Wheels that hold the stack hold the same one in each patch release.
        if patched := [pair for pair in line if pair in of_release and stack.flavour_of(pair).bundled]:
            like = patched[-1]
        elif not self.request.is_built:
            self._warn(at, msg("{0} is untried with {1}", f"{framework} {version}", title))
        if of_version and not patched:
            return like
        adapter = like.adapter.replace(like.version, version).partition(".post")[0]
        return replace(like, version=version, adapter=adapter, python="", chips=())

    def _suits(self, stack: Stack, pair: CompatRow, python: str, chip: str) -> tuple[bool, bool]:
        chips = pair.chips or _nearest(stack.releases, pair.stack[-1]).chips
        framework = load_framework(pair.framework, self.project)
        rows = [row for row in framework.releases if starts_with(pair.version, row.version)]
        limits = [pair.python, *(row.python for row in rows)]
        fits_python = python == "base" or all(runs_on(limit, python) for limit in limits)
        pins, as_of = self.request.pins, self.request.as_of
        adapters = [pins[name] for name in stack.wheels if name in pins and pair.adapter]
        is_wanted = all(framework.is_wanted(row, pair.version, pins, as_of) for row in rows[-1:])
        is_wanted &= all(pin.contains(pair.adapter) for pin in adapters)
        return fits_python and (not chip or not chips or chip in chips), is_wanted

    def _framework_release(
        self, name: str, framework: Framework, pair: CompatRow | None
    ) -> tuple[str, FrameworkRelease | None]:
        asked = self.request.framework
        assert asked
        version = pair.version if pair else asked.version
        rows = framework.releases_like(version)
        if not rows:
            if not (pair or asked.origin):
                self._warn(asked.version, msg("nothing is known of {0} {1}", name, version))
            return version, None
        python = self.request.python.version.replace("base", "") if self.request.python else ""
        row, pins, as_of = rows[-1], self.request.pins, self.request.as_of
        if "." not in version:
            wanted = [row for row in rows if framework.is_wanted(row, row.version, pins, as_of)]
            row = max(reversed(rows), key=lambda row: (runs_on(row.python, python), row in wanted))
        if as_of and row.released > as_of and not (asked.origin or self.request.is_chosen):
            what = msg("{0} {1} came out on {2}, after this day", name, row.version, row.released)
            fix = msg("remove `as_of:`, or choose an earlier {0}", name)
            self._refuse(self.request.as_of, "released-after-as-of", what, fix)
        return (version if "." in version or asked.origin else row.version), row

    def _chip(self, name: str, stack: Stack, release: Release, pair: CompatRow | None, chip: str) -> str:
        chips = (pair and pair.chips) or release.chips
        if not chip:
            return chips[0] if chips and stack.default_chip not in ("", *chips) else stack.default_chip
        at = self.request.stack.chip
        if not (having := [row.version for row in stack.releases if chip in row.chips]):
            known = (chip for row in stack.releases for chip in row.chips)
            self._warn(at, msg("nothing is known of the chip `{0}` (known: {1})", chip, listing(known)))
        elif chips and chip not in chips:
            fix = msg("it supports {0}; for {1}, choose {2} {3}", listing(chips), chip, name, listing(having))
            what = msg("{0} {1} does not support the chip {2}", name, release.version, chip)
            self._refuse(at, "incompatible", what, fix)
        return chip

    def _python(self, match: Match) -> str:
        framework = f"{match.framework_name} {match.framework_version}"
        limits = {
            framework: match.framework_release and match.framework_release.python,
            msg("{0} for {1}", framework, match.stack_name): match.pair and match.pair.python,
            f"{match.stack_name} {match.release and match.release.version}": match.release and match.release.python,
        }
        working = [python for python in PYTHONS if all(runs_on(limit or "", python) for limit in limits.values())]
        asked = self.request.python
        if not asked:
            if self.request.framework and self.request.framework.origin:
                return ""
            preferred = preferred_pythons(self.request.as_of)
            return next((python for python in preferred if python in working), preferred[0])
        if asked.path or asked.version == "base":
            return ""
        for subject, limit in limits.items():
            if limit and not runs_on(limit, asked.version):
                what = msg("{0} has no build for Python {1}", subject, asked.version)
                fix = _python_fix(match, asked.version, limit, working, is_framework=subject == framework)
                self._refuse(asked.version, "not-available", what, fix)
                break
        return asked.version


def _python_fix(match: Match, asked: str, limit: str, working: list[str], is_framework: bool) -> Message:
    """Say which Pythons the limit allows, the nearest that works, and which framework runs on the one asked for."""
    allowed = _span([python for python in PYTHONS if runs_on(limit, python)] or [limit])
    nearest = min(working, key=lambda python: abs(version_numbers(python)[1] - version_numbers(asked)[1]), default="")
    rows = match.framework.releases if match.framework and is_framework else ()
    others, name = [row.version for row in rows if runs_on(row.python, asked)], match.framework_name
    if nearest and others:
        return msg("it runs on Python {0}; set `python: {1}`, or choose {2} {3}", allowed, nearest, name, _span(others))
    if others:
        return msg("it runs on Python {0}; choose {1} {2}", allowed, name, _span(others))
    if nearest:
        return msg("it runs on Python {0}; set `python: {1}`", allowed, nearest)
    return msg("it runs on Python {0}", allowed)


def _span(versions: list[str]) -> str:
    return msg("{0} to {1}", versions[0], versions[-1]) if versions[1:] else versions[0]
