"""Earlier pins of Debian packages, which stay for as long as they fit with the rest."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

from debian.deb822 import Packages
from debian.debian_support import version_compare

from envbuild.fetch.fetcher import Fetcher, PinsGone
from envbuild.fetch.formats import deb_control
from envbuild.lock.debian import PackageCatalog, dependencies
from envbuild.plan.pins import Entry

_RELATIONS = {"<<": (-1,), "<=": (-1, 0), "=": (0,), ">=": (0, 1), ">>": (1,)}


class KeptDebs:
    """Earlier pins with their control fields. An archive stops listing a superseded one, so its own file is read."""

    def __init__(self, fetcher: Fetcher, catalog: PackageCatalog, pins: Iterable[Entry]) -> None:
        self.entries = {entry.name: entry for entry in pins}
        self.fields = {name: fields for name, entry in self.entries.items() if (fields := catalog.listed(entry))}
        superseded = [entry for name, entry in self.entries.items() if name not in self.fields]
        with suppress(PinsGone):
            fetcher.fetch(superseded)
        for entry in superseded:
            if fetcher.store.has(entry.sha256):
                self.fields[entry.name] = Packages(deb_control(fetcher.store.path(entry.sha256)))
            else:
                del self.entries[entry.name]

    def package_list(self) -> str:
        """Return them as an archive's Packages file."""
        paragraphs = (
            Packages({**self.fields[name], "Filename": pin.file, "Size": str(pin.size), "SHA256": pin.sha256})
            for name, pin in self.entries.items()
        )
        return "\n".join(paragraph.dump() for paragraph in paragraphs)

    def release(self, names: Collection[str]) -> bool:
        """Give up those pins, and all that are built from the same sources. False if there was none."""
        sources = {_source(self.fields[name]) for name in names if name in self.entries}
        self.entries = {name: pin for name, pin in self.entries.items() if _source(self.fields[name]) not in sources}
        return bool(sources)

    def apply_to_seed(self, catalog: PackageCatalog, newest: list[Entry]) -> list[Entry]:
        """Put the pins that fit in place of the newest packages of a seed, which exists before any apt does."""
        fields = {entry.name: catalog.package(entry.name, entry.version)[1] for entry in newest}
        moved = {_source(fields[name]) for name in fields if name not in self.entries}
        self.release([name for name in self.entries if _source(self.fields[name]) in moved])
        while True:
            chosen = fields | {name: self.fields[name] for name in self.entries if name in fields}
            if not any(self.release(names) for names in _conflicts(chosen)):
                return [self.entries.get(entry.name, entry) for entry in newest]


def _source(fields: Packages) -> str:
    return str(fields.get("Source", fields["Package"]).split()[0])


def _conflicts(chosen: Mapping[str, Packages]) -> Iterator[list[str]]:
    """Yield the two sides of each unmet dependency, and of each package that another breaks."""
    provided = {relation["name"] for fields in chosen.values() for (relation,) in fields.relations["provides"] or ()}

    def holds(name: str, limit: tuple[str, str] | None) -> bool:
        if name not in chosen or not limit:
            return name in chosen
        order = version_compare(chosen[name]["Version"], limit[1])
        return (order > 0) - (order < 0) in _RELATIONS[limit[0]]

    for name, fields in chosen.items():
        for choices in dependencies(fields):
            if not any(choice["name"] in provided or holds(choice["name"], choice["version"]) for choice in choices):
                yield [name, *(relation["name"] for relation in choices)]
        for (relation,) in fields.relations["breaks"] or ():
            if holds(relation["name"], relation["version"]):
                yield [name, relation["name"]]
