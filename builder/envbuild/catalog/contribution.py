"""What a stack, a framework or a target adds to an image."""

import msgspec

from envbuild.datafiles import Data
from envbuild.messages import Line, Message
from envbuild.quoting import shell_words
from envbuild.recipe.model import AptSource, Index

PYTHON_PREFIX = "/opt/python"
PAYLOAD_HOME = "/opt/envbuild"
SOURCES = "/opt/src"  # where the source of a local or editable package stays
INPUTS = "/mnt/inputs"  # where a step finds its files
# Python packages are installed in these layers, in this order, and then in one layer for each `run: {pip: …}`.
STACK, FRAMEWORK, USER = "stack", "framework", "packages"


class PublishedZip(Data):
    """An archive that holds a vendor file. Its publisher gives a hash for it, and none for the file itself."""

    name: str
    url: str
    sha256: str


class FileInput(Data):
    """One file, or one git repository, that the lock pins."""

    name: str
    source: str = "file"  # the name that mirror settings know it by
    url: str = ""
    path: str = ""
    sha256: str = ""
    headers: dict[str, str] = msgspec.field(default_factory=dict)
    pattern: str = ""  # other names that the vendor gives the same file
    where_to_get: Line = ""  # set for vendor files, which are also looked for in the vendor folder
    git: str = ""
    ref: str = ""
    zip: PublishedZip | None = None
    declared: str = ""  # where the recipe says that a vendor file is, less any credentials

    @property
    def mounted(self) -> str:
        """Return its path in a step that names it."""
        return f"{INPUTS}/{self.name}"


class SourceBuild(Data):
    env: dict[str, str] = msgspec.field(default_factory=dict)
    build_requires: tuple[str, ...] = ()
    isolation: bool = True
    requires_from: str = ""


class Package(Data):
    """A Python distribution that is asked for."""

    layer: str
    name: str = ""  # empty until a repository or source archive has been read
    requirement: str = ""
    hashes: tuple[str, ...] = ()
    file: str = ""  # the FileInput that holds it, if no index does
    subdir: str = ""
    build: SourceBuild | None = None
    extras: tuple[str, ...] = ()  # these two, where there is no requirement to hold them
    marker: str = ""
    folder: str = ""  # for a local folder: its name below SOURCES
    declaration: str = ""  # and a hash of the files in which it says what it needs


class ShellStep(Data):
    name: str
    title: Line  # says what the step does
    commands: tuple[str, ...]
    files: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    after: str = STACK  # for a stack's step: the layer of Python packages that it follows


def or_fail(command: str, message: str, show: str = "") -> str:
    """Wrap a step's command so that its failure prints `message`, and then the output of the command `show`."""
    report = "; ".join(filter(None, [shell_words("echo", message), show]))
    return f"{command} || {{ {report}; false; }} >&2"


class Variable(Data):
    """`value` is in the recipe's syntax. With `prepend`, it goes in front of what a search path already holds."""

    name: str
    value: str
    prepend: bool = False


class Account(Data):
    name: str = ""
    uid: int | None = None
    gid: int | None = None
    group: str = ""
    home: str = ""

    @property
    def spec(self) -> str:
        """Spell the account as Docker's USER takes it."""
        if self.uid is None:
            return self.name
        return str(self.uid) if self.gid is None else f"{self.uid}:{self.gid}"


class Base(Data):
    debian: str = ""
    image: str = ""
    glibc: str = ""  # where the name alone tells


class Contribution(Data):
    """What a stack or a framework adds."""

    apt: tuple[str, ...] = ()
    apt_sources: tuple[AptSource, ...] = ()
    conda: tuple[str, ...] = ()
    packages: tuple[Package, ...] = ()
    constraints: tuple[str, ...] = ()
    preferred: dict[str, str] = msgspec.field(default_factory=dict)  # versions that yield to what a recipe needs
    indexes: tuple[Index, ...] = ()
    files: tuple[FileInput, ...] = ()
    steps: tuple[ShellStep, ...] = ()
    env: tuple[Variable, ...] = ()
    build_env: dict[str, str] = msgspec.field(default_factory=dict)  # for source builds and `run:` alone
    writable: tuple[str, ...] = ()
    warnings: tuple[Message, ...] = ()

    def __add__(self, other: "Contribution") -> "Contribution":
        both = {name: (getattr(self, name), getattr(other, name)) for name in self.__struct_fields__}
        return Contribution(**{name: a | b if isinstance(a, dict) else a + b for name, (a, b) in both.items()})
