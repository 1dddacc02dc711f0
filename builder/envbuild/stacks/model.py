"""The shape of a stack's `data.yaml`, and the choice that its `steps.py` is given."""

import msgspec

from envbuild.datafiles import Data
from envbuild.plan import Base, FileInput, Probe
from envbuild.recipe.model import Index


class Release(Data):
    version: str
    source: str
    python: str = ""  # a version specifier; empty means that nothing is known against any
    os: tuple[str, ...] = ()  # `ubuntu:22.04`; on any other, a warning
    chips: tuple[str, ...] = ()
    driver: str = ""  # the one that the vendor pairs it with
    driver_minimum: str = ""
    settings: dict[str, str] = msgspec.field(default_factory=dict)  # for the stack's own steps


class Wheel(Data):
    """A wheel that no index has."""

    distribution: str
    file: str
    pattern: str = ""
    url: str = ""
    sha256: str = ""


class Part(Data):
    """Packages of a flavour. Text may hold {version}, {spec}, {adapter}, {stack}, {machine}, {cp} and settings."""

    arch: str = ""
    requires: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    conda: tuple[str, ...] = ()
    indexes: tuple[Index, ...] = ()
    wheels: tuple[Wheel, ...] = ()


class Flavour(Data):
    """One way to get a framework on a stack."""

    parts: tuple[Part, ...] = ()
    bundled: bool = False  # its wheels hold the stack's libraries
    twin: str = ""  # the CPU twin's requirement, if it is not the framework's usual one
    probe: Probe = Probe()


class Pair(Data):
    """A framework release that is known to work with these releases of the stack."""

    framework: str
    version: str
    stack: tuple[str, ...]
    source: str
    flavour: str = ""  # unset: the framework's name
    adapter: str = ""
    python: str = ""
    arch: tuple[str, ...] = ()
    chips: tuple[str, ...] = ()


class Driver(Data):
    pattern: str  # captures the version
    file: str = ""
    command: tuple[str, ...] = ()


class Host(Data):
    """What a machine with these cards has, and what a container needs of it."""

    cards: str = ""  # the device file of card number {n}
    first_card: int = 0  # the {n} of card 0
    control: tuple[str, ...] = ()  # device files that every job needs
    optional: tuple[str, ...] = ()  # globs, passed on where they exist
    mounts: tuple[str, ...] = ()  # read-only, at the same path, where they exist
    libraries: tuple[str, ...] = ()  # globs of what the driver supplies, so no image should
    driver: Driver | None = None
    toolkit_device: str = ""  # a CDI name: the vendor's container toolkit passes the cards and the driver
    kubernetes_resource: str = ""


class Stack(Data):
    title: str
    aliases: tuple[str, ...] = ()
    arch: tuple[str, ...] = ("amd64", "arm64")
    licence: str = ""  # what must be accepted before its installers run
    where_to_get: str = ""
    default_chip: str = ""
    chip_aliases: dict[str, str] = msgspec.field(default_factory=dict)
    libraries: tuple[str, ...] = ()  # globs of its libraries' file names
    host: Host = Host()
    releases: tuple[Release, ...] = ()  # oldest first
    flavours: dict[str, Flavour] = msgspec.field(default_factory=dict)
    pairs: tuple[Pair, ...] = ()  # oldest first


class Choice(Data):
    """The release to install, and where."""

    name: str
    stack: Stack
    release: Release
    chip: str
    arch: str
    base: Base
    python: str  # the interpreter's path
    flavour: str  # empty with no framework
    install: bool  # false when the base image or the framework's wheels hold the stack
    from_base: bool

    def vendor_file(self, name: str, url: str = "", pattern: str = "", **headers: str) -> FileInput:
        return FileInput(
            name=name, source=self.name, url=url, pattern=pattern, headers=headers, where_to_get=self.stack.where_to_get
        )
