"""The shape of an `audit.yaml`: how a stack or a framework shows in an image, and what it loads by name.

A path is a glob. `${NAME}` is one of the image's variables, and a relative path is below Python's search path.
"""

from functools import cache

import msgspec
from packaging.utils import canonicalize_name

from envbuild.catalog.frameworks import framework_folder
from envbuild.catalog.stacks import stack_folder, stack_names
from envbuild.catalog.stacks.model import HostQuery
from envbuild.datafiles import Data, load_table
from envbuild.messages import Message


class Marker(Data):
    """A file or a distribution. With `pattern`, the file's text must match, and a group gives a version."""

    file: str = ""
    pattern: str = ""
    path_pattern: str = ""  # the same, for the file's resolved path
    distribution: str = ""


class RequiredPart(Data):
    """One of the markers must show."""

    what: Message
    markers: tuple[Marker, ...]
    fix: Message
    when: tuple[Marker, ...] = ()  # unset: always
    adapter: str = ""  # the distribution whose version the stack's pairs give as `adapter`


class Preload(Data):
    """Libraries that Python code opens by path before its extension modules, which then need no search path."""

    by: str  # the file with that code
    libraries: tuple[str, ...]


class StackSignature(Data):
    installed: tuple[Marker, ...] = ()  # the first with a version gives the stack's
    wheels: tuple[Marker, ...] = ()  # or it comes as wheels, which must all show
    bundled: tuple[Marker, ...] = ()  # the framework's own build brings the stack, and gives its version
    precedence: int = 0  # among stacks that both show, as one derived from another does
    folders: tuple[str, ...] = ()  # the vendor's own; a Python module there is optional unless it is essential
    essential: tuple[str, ...] = ()  # modules and plug-ins that must load
    plugins: tuple[str, ...] = ()  # libraries that are opened by path
    preloads: tuple[Preload, ...] = ()
    stub_folders: tuple[str, ...] = ()  # names of folders whose libraries are for linking only
    driver_folders: tuple[str, ...] = ()
    fallback_driver_folders: tuple[str, ...] = ()  # the stack's own copy of the driver's libraries
    needed_variables: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()  # globs of the vendor's
    cache_variables: tuple[str, ...] = ()  # each names a folder that a job writes
    flavours: dict[str, RequiredPart] = msgspec.field(default_factory=dict)  # by framework
    parts: tuple[RequiredPart, ...] = ()
    host_card: HostQuery | None = None  # captures the architecture of each card
    gpu_libraries: tuple[str, ...] = ()  # names of those that must hold code for the card
    gpu_unlisted: tuple[str, ...] = ()  # names of those whose fat binary shows only some of their code
    gpu_lists: tuple[str, ...] = ()  # files whose names say which architectures a library has kernels for


class FrameworkSignature(Data):
    essential: tuple[str, ...] = ()  # the modules that `import` cannot do without
    plugins: tuple[str, ...] = ()  # libraries that the framework opens before them


def load_signature(stack: str) -> StackSignature:
    path = stack_folder(stack) / "audit.yaml"
    return load_table(path, StackSignature) if path.exists() else StackSignature()


def framework_signature(name: str) -> FrameworkSignature:
    path = framework_folder(name) / "audit.yaml"
    return load_table(path, FrameworkSignature) if name and path.exists() else FrameworkSignature()


@cache
def marker_file_names() -> tuple[str, ...]:
    """Return globs of the names of the files whose text some marker reads."""
    markers: list[Marker] = []
    for signature in map(load_signature, stack_names()):
        markers += [*signature.installed, *signature.wheels, *signature.bundled]
        for requirement in (*signature.flavours.values(), *signature.parts):
            markers += [*requirement.markers, *requirement.when]
    return tuple(sorted({marker.file.rpartition("/")[2] for marker in markers if marker.pattern}))


def adapters_of(framework: str) -> set[str]:
    """Return the distributions that connect it to any stack: the named adapters, and the packages that mark one."""
    parts = [part for stack in stack_names() if (part := load_signature(stack).flavours.get(framework))]
    packages = (marker.file.removesuffix("/__init__.py") for part in parts for marker in part.markers)
    marking = {canonicalize_name(name) for name in packages if name.isidentifier()}
    return {part.adapter for part in parts if part.adapter} | marking
