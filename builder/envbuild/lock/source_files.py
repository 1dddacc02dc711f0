"""What the files of a source package say about building it. Nothing of the package is run."""

import ast
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from email import message_from_bytes, message_from_string
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

import msgspec
from packaging.utils import canonicalize_name
from packaging.version import Version

from envbuild.archives import refusing_damage
from envbuild.catalog.frameworks import framework_names, load_framework
from envbuild.catalog.needs import load_needs
from envbuild.errors import InputError
from envbuild.lock.installed import Metadata
from envbuild.lock.legacy_metadata import lenient_requirement, lenient_specifier
from envbuild.messages import msg
from envbuild.plan.pins import FOLDER, NEEDS_FRAMEWORK, Entry
from envbuild.recipe.declaration import parse_python, setup_arguments
from envbuild.recipe.requirement_line import requirement_name
from envbuild.text import matches_any

DEFAULT_BUILD_REQUIRES = ("setuptools", "wheel")
_READ = re.compile(r"pyproject\.toml|setup\.py|PKG-INFO|requirements\.txt|(src/)?[^/]+\.egg-info/requires\.txt")
_WHEEL_METADATA = re.compile(r"[^/]+\.dist-info/METADATA")
MAX_TEXT_BYTES = 10**7
_EXTRA = re.compile(r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?")
FOLDER_ARCHIVE = "folder.tar"  # a local project, packed
_OTHER_RELEASE = msg("use another release")


class CoreMetadata(msgspec.Struct):
    """What a resolver needs to know of a release."""

    name: str
    version: str
    requires: Sequence[str] = ()  # those of an extra have its marker
    extras: Sequence[str] = ()
    python: str = ""


class _Project(msgspec.Struct, rename="kebab"):
    name: str
    version: str = ""
    dependencies: list[str] | None = None
    optional_dependencies: dict[str, list[str]] = {}
    requires_python: str = ""
    dynamic: list[str] = []


class SourceFiles:
    """The files of the source archive that `entry` pins. `read_archive` fills in `names` and `texts`."""

    def __init__(self, archive: Path, entry: Entry) -> None:
        self.archive, self.entry, self.is_sdist = archive, entry, entry.source not in ("git", FOLDER)
        self.title = entry.name if entry.source == FOLDER else entry.file
        self.names: list[str] = []
        self.texts: dict[str, bytes] = {}

    @cached_property
    def pyproject(self) -> dict[str, dict[str, object]]:
        try:
            return dict(msgspec.toml.decode(self.texts.get("pyproject.toml", b"")))
        except (msgspec.DecodeError, UnicodeError) as error:
            what = msg("the pyproject.toml of {0} cannot be read: {1}", self.title, error)
            raise InputError("bad-package", what, _OTHER_RELEASE) from None

    @cached_property
    def setup(self) -> dict[str, object]:
        return setup_arguments(self.texts.get("setup.py", b"")) or {}

    @cached_property
    def imports(self) -> list[str]:
        """What setup.py imports before it does anything."""
        tree, found = parse_python(self.texts.get("setup.py", b"")), []
        for node in tree.body if tree else ():
            if isinstance(node, ast.Import):
                found += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module:
                found.append(node.module)
        own = {name.partition("/")[0].removesuffix(".py") for name in self.names}
        return [top for name in found if (top := name.partition(".")[0]) not in own]

    @property
    def backend(self) -> list[str]:
        """The build backend's name, then the folders that hold it."""
        system = self.pyproject.get("build-system", {})
        name = system.get("build-backend", "setuptools.build_meta:__legacy__")
        return [str(name), *_texts(system.get("backend-path"))]

    @cached_property
    def _project(self) -> CoreMetadata | None:
        """The `[project]` table, if it fixes the requirements. Its version may be empty."""
        with suppress(ValueError, msgspec.ValidationError):
            project = msgspec.convert(self.pyproject.get("project"), _Project)
            is_poetrys = project.dependencies is None and "poetry" in self.pyproject.get("tool", {})
            if not (is_poetrys or {"dependencies", "optional-dependencies"} & set(project.dynamic)):
                extras = project.optional_dependencies
                optional = [_for_extra(text, extra) for extra, texts in extras.items() for text in texts]
                requires = [*(project.dependencies or ()), *optional]
                return CoreMetadata(project.name, project.version, requires, list(extras), project.requires_python)
        return None

    @property
    def has_static_requirements(self) -> bool:
        return self._project is not None

    @cached_property
    def static_metadata(self) -> CoreMetadata | None:
        """The metadata that no build may change: a `[project]` table (PEP 621), or a static PKG-INFO (PEP 643)."""
        if self._project and (metadata := _normalized(self._project)):
            return metadata
        text = self.texts.get("PKG-INFO", b"").decode(errors="replace")
        headers = message_from_string(text)
        dynamic = {str(field).lower() for field in headers.get_all("Dynamic", ())}
        is_binding = re.fullmatch(r"2\.([2-9]|\d\d+)", str(headers["Metadata-Version"]))
        if self.is_sdist and is_binding and not dynamic & {"requires-dist", "provides-extra", "requires-python"}:
            return parse_metadata(text)
        return None

    @property
    def declared_tools(self) -> list[str]:
        system = self.pyproject.get("build-system", {})
        requires = _texts(system.get("requires", DEFAULT_BUILD_REQUIRES))
        # Before 70.1, setuptools asks for `wheel` only once the build has begun.
        return [*requires, "wheel"] if "setuptools" in str(system.get("build-backend", "setuptools")) else requires

    @property
    def undeclared_tools(self) -> list[str]:
        """What setup.py imports, and its `setup_requires`, which a build with no network cannot download."""
        known = load_needs().build_imports
        return [*_texts(self.setup.get("setup_requires")), *(known[name] for name in self.imports if name in known)]

    @property
    def imports_framework(self) -> bool:
        """Whether setup.py imports a framework without declaring it, and so expects the installed one."""
        declared = set(map(requirement_name, self.declared_tools))
        return any(is_framework_module(name) and name not in declared for name in self.imports)

    @property
    def build_needs(self) -> tuple[str, ...]:
        settings = (self.texts.get("setup.py", b"") + self.texts.get("pyproject.toml", b"")).decode(errors="replace")
        names = {PurePosixPath(name).name for name in self.names}
        languages = [
            language.name
            for language in load_needs().languages
            if re.search(language.declared_by, settings) and any(matches_any(name, language.files) for name in names)
        ]
        return (*languages, *([NEEDS_FRAMEWORK] if self.imports_framework else []))

    @property
    def records_requirements(self) -> bool:
        """Whether `recorded_metadata` is more than a guess."""
        has_egg_info = self.is_sdist and any(name.endswith(".egg-info/PKG-INFO") for name in self.names)
        is_listed = b"\nRequires-Dist:" in self.texts.get("PKG-INFO", b"")
        return bool(self._project) or has_egg_info or is_listed or self.setup.get("install_requires") is not None

    def recorded_metadata(self) -> CoreMetadata:
        """Return the metadata as it was where the archive was made, or as the package's files spell it out."""
        headers = message_from_bytes(self.texts.get("PKG-INFO", b""))
        name = self.pyproject.get("project", {}).get("name") or headers["Name"] or self.setup.get("name")
        name, version = name or self.entry.name, headers["Version"] or self.setup.get("version") or "0"
        requires = self._project.requires if self._project else self._recorded_requirements()
        if metadata := _normalized(CoreMetadata(str(name), str(version), requires, extras_in(requires))):
            return metadata
        what = msg("{0} records a name, version or requirement that is not valid", self.title)
        raise InputError("bad-package", what, _OTHER_RELEASE)

    def _recorded_requirements(self) -> list[str]:
        if not self.is_sdist and self.setup.get("install_requires") is not None:  # a checkout's egg-info may be stale
            return _texts(self.setup["install_requires"])
        if found := message_from_bytes(self.texts.get("PKG-INFO", b"")).get_all("Requires-Dist"):
            return list(map(str, found))
        if recorded := next((text for name, text in self.texts.items() if name.endswith("/requires.txt")), None):
            texts = {"METADATA": f"Name: {self.title}", "requires.txt": recorded.decode(errors="replace")}
            return Metadata(texts).requires or []
        if "install_requires" in self.setup and self.setup["install_requires"] is None:
            return self.requirements_in("requirements.txt")
        return _texts(self.setup.get("install_requires"))

    def requirements_in(self, name: str) -> list[str]:
        lines = self.texts.get(name, b"").decode(errors="replace").splitlines()
        return [text for line in lines if re.match(r"\w", text := line.partition("#")[0].strip())]


def parse_metadata(text: str) -> CoreMetadata | None:
    """Parse a METADATA or PKG-INFO file. None if it is not valid."""
    headers = message_from_string(text)
    name, version, python = (str(headers.get(key, "")) for key in ("Name", "Version", "Requires-Python"))
    requires, extras = (list(map(str, headers.get_all(key, ()))) for key in ("Requires-Dist", "Provides-Extra"))
    return _normalized(CoreMetadata(name, version, requires, extras, python))


def wheel_metadata(path: Path) -> CoreMetadata | None:
    """Read a wheel's METADATA. None if it has none that is valid."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as wheel:
        for name in filter(_WHEEL_METADATA.fullmatch, wheel.namelist()):
            with wheel.open(name) as stream:
                return parse_metadata(stream.read(MAX_TEXT_BYTES).decode(errors="replace"))
    return None


def _normalized(metadata: CoreMetadata) -> CoreMetadata | None:
    """Return it in normal form, with old spellings mended; None if any part is beyond that."""
    try:
        return CoreMetadata(
            canonicalize_name(metadata.name, validate=True),
            str(Version(metadata.version)),
            [str(lenient_requirement(text)) for text in metadata.requires],
            sorted({canonicalize_name(extra) for extra in metadata.extras if _EXTRA.fullmatch(extra)}),
            str(lenient_specifier(metadata.python)),
        )
    except ValueError:
        return None


def extras_in(requirements: Iterable[str]) -> list[str]:
    return sorted({extra for text in requirements for extra in re.findall(r"""extra == ["'](.*?)["']""", text)})


def _for_extra(text: str, extra: str) -> str:
    requirement = lenient_requirement(text)
    condition, requirement.marker = requirement.marker, None
    return f"{requirement} ; " + (f"({condition}) and " if condition else "") + f'extra == "{extra}"'


def is_framework_module(name: str) -> bool:
    return any(name == (load_framework(framework).module or framework) for framework in framework_names())


def _texts(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list | tuple) else []


def read_archive(path: Path, entry: Entry, also: str = "") -> SourceFiles:
    """Read the files that describe a source package, and the file `also`."""
    source, below = SourceFiles(path, entry), PurePosixPath(entry.subdir).parts

    def add(member: str, open_member: Callable[[], IO[bytes] | None]) -> None:
        # A source archive has one folder at the top. A repository or a local folder has none.
        parts = PurePosixPath(member).parts[source.is_sdist :]
        if parts[: len(below)] != below or not (name := "/".join(parts[len(below) :])):
            return
        source.names.append(name)
        if (name == also or _READ.fullmatch(name)) and (stream := open_member()):
            source.texts[name] = stream.read(MAX_TEXT_BYTES + 1)
            if len(source.texts[name]) > MAX_TEXT_BYTES:
                what = msg("the {0} of {1} is larger than {2} bytes", name, source.title, f"{MAX_TEXT_BYTES:,}")
                raise InputError("too-large", what, _OTHER_RELEASE, subject=source.title)

    with refusing_damage(source.title):
        if tarfile.is_tarfile(path):
            with tarfile.open(path) as tar:
                for member in tar:
                    with suppress(KeyError, RecursionError):  # a link that leads to no file of the archive
                        add(member.name, partial(tar.extractfile, member))
        else:
            with zipfile.ZipFile(path) as zipped:
                for name in zipped.namelist():
                    add(name, partial(zipped.open, name))
    return source
