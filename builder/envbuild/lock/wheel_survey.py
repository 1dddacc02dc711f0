"""Which Pythons have wheels for a set of requirements."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from packaging.specifiers import SpecifierSet
from packaging.tags import Tag
from packaging.utils import parse_wheel_filename
from packaging.version import Version

from envbuild.fetch.fetcher import PARALLEL_DOWNLOADS, Fetcher
from envbuild.fetch.pypi import offered
from envbuild.lock.wheels import Platform, WheelChooser, is_later


class WheelSurvey:
    def __init__(self, fetcher: Fetcher, pythons: Sequence[str], arch: str, glibc: str, as_of: str) -> None:
        self.fetcher, self.as_of = fetcher, as_of
        self.choosers = {python: WheelChooser(fetcher, Platform(python, arch, glibc)) for python in pythons}
        self.served: dict[str, dict[Version, set[str]]] = {}  # the Pythons that each release has a wheel for

    def lacking(self, wanted: Mapping[str, SpecifierSet]) -> dict[str, list[str]]:
        """Return, for each Python, the distributions that it would have to build while some other would not."""
        unread = [name for name in wanted if name not in self.served]
        with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
            self.served |= zip(unread, pool.map(self._read, unread), strict=True)
        served = {
            name: {python for version in specifier.filter(self.served[name]) for python in self.served[name][version]}
            for name, specifier in wanted.items()
        }
        return {
            python: [name for name in wanted if served[name] and python not in served[name]] for python in self.choosers
        }

    def _read(self, name: str) -> dict[Version, set[str]]:
        def is_for_linux(file_name: str) -> bool:
            return file_name.endswith("-any.whl") or (file_name.endswith(".whl") and "manylinux" in file_name)

        found: dict[Version, set[Tag]] = {}
        for file in offered(self.fetcher.http, self.fetcher.address("pypi"), False, name, is_for_linux):
            with suppress(ValueError):
                _, version, _, tags = parse_wheel_filename(file.filename)
                if not is_later(file, self.as_of):
                    found.setdefault(version, set()).update(tags)
        return {
            version: {python for python, chooser in self.choosers.items() if chooser.takes(tags)}
            for version, tags in found.items()
        }
