"""The Plan: what an image is made of, as plain data that knows nothing of Dockerfiles or engines."""

from typing import Any

import msgspec
from msgspec.structs import replace

from envbuild.catalog.contribution import FRAMEWORK, STACK, USER, Account, Base, FileInput, Package, ShellStep, Variable
from envbuild.catalog.expectation import Expectation
from envbuild.datafiles import Data
from envbuild.files import digest_of
from envbuild.image_names import repository_for
from envbuild.messages import Message
from envbuild.plan.pins import Choices
from envbuild.recipe.model import AptSource, DnfSource, Healthcheck, Index, Recipe, Replacement, SmokeSpec
from envbuild.recipe.projects.model import LockedConda, LockedPackage


def platform_key(arch: str, twin: bool) -> str:
    return f"{arch}-cpu-twin" if twin else arch


class PackageLayer(Data):
    name: str


class Copy(Data):
    to: str
    path: str = ""
    name: str = ""  # of `path`, as it was typed
    is_folder: bool = False
    file: str = ""
    unpack: bool = False

    @property
    def is_renamed(self) -> bool:
        """Whether `to` names the file itself, unless the image has a folder there."""
        return not (self.unpack or self.is_folder or self.to.endswith("/"))


class CondaPlan(Data):
    """A project's conda packages. Those that it declares are in `Plan.conda` too."""

    locked: tuple[LockedConda, ...] = ()
    left_out: tuple[str, ...] = ()  # those of another build or stack
    compiled: tuple[str, ...] = ()  # and of these, those that load only with conda's build of the framework
    optional: tuple[str, ...] = ()  # the libraries that only they need, which stay if something else does
    rebuilt: tuple[str, ...] = ()  # those that stay, but are compiled against what is left out
    wanted: tuple[str, ...] = ()  # those that stay even if nothing needs them
    also_in_pip: tuple[str, ...] = ()  # those that `pip:` names, and so supplies if the channel has none
    from_pip: tuple[str, ...] = ()  # what conda must take as installed


class ProjectPlan(Data):
    """What the resolver needs of the recipe's project, beyond the packages that it declares."""

    file: str = ""  # the name of its lock, or of the file that declares them
    read: tuple[str, ...] = ()
    has_lock: bool = False
    python: str = ""  # the one that it names
    pythons: tuple[str, ...] = ()  # those that it allows, the best first
    locked: tuple[LockedPackage, ...] = ()  # that may apply; with no lock, its exact framework and companions
    swapped: tuple[str, ...] = ()  # those of them that belong to a build of the framework that the image does not have
    optional: tuple[str, ...] = ()  # and of these, those that stay only if something needs them
    loosened: tuple[str, ...] = ()  # those whose version the project no longer limits, for the stack's sake
    located: tuple[str, ...] = ()  # the packages that it takes from a repository, an address or a folder
    private: tuple[str, ...] = ()  # the names of its own indexes
    overrides: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    uv_settings: dict[str, Any] = msgspec.field(default_factory=dict)
    folders: tuple[str, ...] = ()  # itself and its local packages, by Package.folder
    conda: CondaPlan | None = None

    @property
    def digest(self) -> str:
        """A hash of what decides the pins, alike in any checkout."""
        return digest_of(replace(self, file="", read=(), pythons=()))[:16]


class SearchState(Data):
    """What was chosen where the recipe is silent, and what `lock` may still choose."""

    choices: Choices  # those that have taken effect
    all_choices: Choices  # with the defaults that were taken, so that they stay when the tables grow
    framework_is_open: bool  # `lock` may take an earlier release, or another patch release
    builds: tuple[str, ...]  # the sources that may have the framework, where there is a choice
    pin_positions: dict[str, str]  # where the user limits the version of each distribution


class RequestHashes(Data):
    """Hashes of what the user asks for. A lock records them, to tell whether it is out of date."""

    packages: str  # of the packages, on which some choices depend
    software: str  # of the stack, framework, Python and day, on which all choices depend
    request: str  # of all that the user's own files ask of the lock, without anything that envbuild adds
    sources: dict[str, str]  # of each key of the recipe, each requirements file and each of the project's tables


class Plan(Data):
    name: str
    arch: str
    twin: bool
    recipe: Recipe  # as the user wrote it, for this architecture
    recipe_files: tuple[str, ...]  # the recipe, what it extends, and its requirements files
    base: Base
    python_version: str  # empty when the interpreter is the base image's
    python: str
    apt: tuple[str, ...]
    needed_apt: tuple[str, ...]  # those of them that are there only for `Choices.os_files`
    apt_sources: tuple[AptSource, ...]  # `key` names a FileInput
    dnf: tuple[str, ...]
    dnf_sources: tuple[DnfSource, ...]  # likewise
    conda: tuple[str, ...]
    packages: tuple[Package, ...]
    constraints: tuple[str, ...]
    preferred: dict[str, str]
    overrides: tuple[str, ...]
    excluded: tuple[str, ...]  # other flavours of the framework, which nothing may pull in
    protected: tuple[str, ...]  # distributions that conda or the base holds, which nothing may replace
    indexes: tuple[Index, ...]
    addresses: dict[str, str]  # those that the user declared for indexes and apt sources, by name; no credentials
    trusted_hosts: tuple[str, ...]
    pip_flags: tuple[str, ...]  # --no-index, --prefer-binary, --require-hashes
    constraint_hashes: dict[str, tuple[str, ...]]
    resolver_options: tuple[str, ...]
    files: tuple[FileInput, ...]
    licence: str
    stack_steps: tuple[ShellStep, ...]
    stack_env: tuple[Variable, ...]
    stack_parts: tuple[str, ...]  # the optional ones
    build_env: dict[str, str]
    account: Account | None
    workdir: str
    env: tuple[Variable, ...]
    ports: tuple[str, ...]
    healthcheck: Healthcheck | None
    entrypoint: tuple[str, ...] | None  # None leaves the base image's, here and in `command`
    command: tuple[str, ...] | None
    copies: tuple[Copy, ...]
    user_steps: tuple[ShellStep | PackageLayer, ...]
    replace: tuple[Replacement, ...]  # `source` is a whole path
    smoke: SmokeSpec  # whole paths too
    expect: Expectation
    description: str
    network: bool  # whether `run:` commands have one
    secrets: tuple[str, ...]
    warnings: tuple[Message, ...]
    framework_pins: tuple[str, ...]  # those of `constraints` that hold for this release alone
    conda_virtual: dict[str, str]  # virtual packages that the job's machine will have
    companions: dict[str, str]  # version specifiers for what is compiled against the framework
    foreign: tuple[str, ...]  # globs of distributions that serve only other stacks' cards
    real_versions: dict[str, str]  # for a twin: what the real image's lock holds
    redirects: str  # for a twin: the folder of the modules that stand in for the adapter
    folders: dict[str, str]  # the whole paths of the local packages, by Package.folder
    editable: tuple[str, ...]  # the folders of the image from which packages are imported
    project: ProjectPlan | None
    search: SearchState
    hashes: RequestHashes

    @property
    def platform(self) -> str:
        """Its key in the lock."""
        return platform_key(self.arch, self.twin)

    @property
    def image_name(self) -> str:
        return f"{self.name}-cpu-twin" if self.twin else self.name

    @property
    def repository(self) -> str:
        return repository_for(self.image_name)

    @property
    def local_paths(self) -> tuple[str, ...]:
        """The files and folders of this machine that go into the image with no pin in the lock."""
        paths = [*(copy.path for copy in self.copies if copy.path), *(entry.source for entry in self.replace)]
        return tuple(dict.fromkeys(paths))

    @property
    def os_sources(self) -> tuple[AptSource | DnfSource, ...]:
        return *self.apt_sources, *self.dnf_sources

    def declared_address(self, source: str) -> str:
        """Return the URL of one of this Plan's indexes or repositories; empty for any other source."""
        sources: list[Index | AptSource | DnfSource] = [*self.indexes, *self.os_sources]
        return next((known.url for known in sources if known.name == source), "")

    @property
    def layers(self) -> tuple[str, ...]:
        return STACK, FRAMEWORK, USER, *(step.name for step in self.user_steps if isinstance(step, PackageLayer))

    def day_of(self, file: FileInput) -> str:
        """Return the `as_of` day that limits a package's repository. A local repository has no limit."""
        is_package = any(package.file == file.name for package in self.packages)
        return self.recipe.as_of if file.git and is_package and not file.path else ""

    def file(self, name: str) -> FileInput:
        return next(file for file in self.files if file.name == name)

    def source_package(self, name: str, file: str, subdir: str) -> Package | None:
        """Find the entry that asked for this distribution to be built in its own way."""
        for package in self.packages:
            located = package.file or package.folder
            same = (located, package.subdir) == (file, subdir) if located else package.name == name
            if package.build and same:
                return package
        return None
