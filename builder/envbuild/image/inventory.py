"""What an image holds: its Python, its framework and its stack, and what they would load."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from glob import escape

from packaging.utils import canonicalize_name

from envbuild.catalog.frameworks import framework_names, load_framework
from envbuild.catalog.needs import INSTALLERS
from envbuild.catalog.signature import Marker, StackSignature, framework_signature, load_signature
from envbuild.catalog.stacks import load_stack, stack_names
from envbuild.engines.model import Image
from envbuild.image.loader import Loader, LoadResult, Process
from envbuild.image.python import Distribution, PythonInstall, interpreters, on_path
from envbuild.image.rpm import database_path
from envbuild.image.tree import Tree, is_below


def matches(name: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)


class ImageInventory:
    """Whatever is not given is recognised."""

    def __init__(
        self,
        tree: Tree,
        image: Image,
        *,
        user: str = "",
        python: str = "",
        stack: str = "",
        framework: str | None = None,
    ) -> None:
        self.tree, self.image, self.env = tree, image, image.env
        self.who = tree.identity(user or image.user)
        self.home = self.env.get("HOME") or self.who.home
        self.loader = Loader(tree, image.arch, self.env, self.who)
        self.python = self._choose_python(python)
        self.distributions = self.python.distributions if self.python else {}
        self.framework = self._recognise_framework() if framework is None else framework
        self.stack = stack or self._recognise_stack()
        self.signature = load_signature(self.stack)

    def _choose_python(self, given: str) -> PythonInstall | None:
        """The first that has a framework, or else the first Python 3."""
        path = given and on_path(self.tree, self.env, given)
        programs = [path] if path and self.tree.elf(path) else interpreters(self.tree, self.env)
        pythons = [PythonInstall(self.tree, self.env, program, self.home) for program in programs]
        known = {name for framework in framework_names() for name in load_framework(framework).distributions}
        return max(pythons, key=lambda each: (bool(known & each.distributions.keys()), each.version[:1]), default=None)

    def flavours_of(self, framework: str) -> list[Distribution]:
        names = load_framework(framework).distributions if framework else ()
        return [self.distributions[name] for name in names if name in self.distributions]

    def _recognise_framework(self) -> str:
        """Of several, the one that has an accelerator's build or adapter."""
        flavours = [load_signature(stack).flavours for stack in stack_names()]
        return max(
            (name for name in reversed(framework_names()) if self.flavours_of(name)),
            key=lambda name: any(self.seen(each[name].markers) is not None for each in flavours if name in each),
            default="",
        )

    def _recognise_stack(self) -> str:
        def rank(name: str) -> tuple[bool, bool, int]:
            signature = load_signature(name)
            installed = self.seen(signature.installed) is not None or self._is_in_wheels(signature)
            bundled = self.seen(signature.bundled) is not None
            return installed, bundled, signature.precedence if installed or bundled else -(name != "cpu")

        return max(stack_names(), key=rank)

    def _is_in_wheels(self, signature: StackSignature) -> bool:
        """A stray wheel, or all of them left behind by a framework that cannot use them, make no stack."""
        flavour = signature.flavours.get(self.framework)
        markers = [(marker,) for marker in signature.wheels] + ([flavour.markers] if flavour else [])
        return bool(signature.wheels) and all(self.seen(each) is not None for each in markers)

    @cached_property
    def installed_on_purpose(self) -> list[str]:
        """What an installer was asked for, and what nothing else requires. The framework and the stack are left out."""
        required = {
            canonicalize_name(re.split(r"[^\w.-]", text)[0])
            for each in self.distributions.values()
            for text in each.requires
            if "extra ==" not in text
        }
        adapters = [flavour.adapter for flavour in self.signature.flavours.values()]
        left_out = {*INSTALLERS, *adapters, *(each.name for each in self.flavours_of(self.framework))}
        return [
            name
            for name, each in self.distributions.items()
            if (each.requested and each.installer in ("pip", "uv")) or name not in required
            if name not in left_out and not self.is_vendors(each.location)
        ]

    @cached_property
    def uses_rpm(self) -> bool:
        return bool(database_path(self.tree)) and not self.tree.real("/var/lib/dpkg/status")

    @cached_property
    def bundled(self) -> bool:
        return self.seen(self.signature.bundled) is not None

    @cached_property
    def stack_version(self) -> str:
        return self.seen((*self.signature.bundled, *self.signature.installed, *self.signature.wheels)) or ""

    @cached_property
    def framework_version(self) -> str:
        """Without the build's own suffixes."""
        found = (re.match(r"\d+(\.\d+){0,2}", each.version) for each in self.flavours_of(self.framework))
        return next((match[0] for match in found if match), "")

    def paths(self, patterns: Iterable[str]) -> list[str]:
        found = []
        for pattern in patterns:
            if all(self.env.get(name) for name in re.findall(r"\$\{(\w+)\}", pattern)):
                whole = re.sub(r"\$\{(\w+)\}", lambda match: escape(self.env[match[1]]), pattern)
                tops = [""] if whole.startswith("/") else self.python.path if self.python else []
                found += [path for top in tops for path in self.tree.glob(f"{escape(top)}/{whole}")]
        return found

    def seen(self, markers: Iterable[Marker]) -> str | None:
        """None if no marker shows; else the first version that one gives, which may be empty."""
        versions = []
        for marker in markers:
            if marker.distribution in self.distributions:
                versions.append("")
            for path in self.paths([marker.file] if marker.file else []):
                text = self.tree.text(path) if marker.pattern else self.tree.real(path)
                if match := re.search(marker.pattern or marker.path_pattern, text, re.M):
                    versions.append(match[1] if match.groups() else "")
        return next(filter(None, versions), "") if versions else None

    def owner_of(self, path: str) -> str:
        """The distribution that a file belongs to, or else its top-level package. Empty for a file of neither."""
        return self._owners.get(path, "")

    @cached_property
    def _owners(self) -> dict[str, str]:
        if not self.python:
            return {}
        packages = {module.path: module.name.partition(".")[0] for module in self.python.modules}
        return packages | {path: name for name, files in self.python.recorded.items() for path in files}

    def is_vendors(self, path: str) -> bool:
        """Whether it lies in one of the stack's own folders."""
        return any(is_below(self.tree.real(path), folder) for folder in self._vendor_folders)

    @cached_property
    def _vendor_folders(self) -> list[str]:
        return [self.tree.real(folder) for folder in self.paths(self.signature.folders)]

    def is_from_host(self, name: str) -> bool:
        return matches(name, self.host_libraries)

    @cached_property
    def host_libraries(self) -> list[str]:
        """Any vendor's driver libraries, but not those of another stack that some stack ships in its images."""
        stacks = [load_stack(name) for name in stack_names()]
        shipped = {glob for stack in stacks for glob in stack.libraries if glob not in stack.host.libraries}
        others = (glob for stack in stacks for glob in stack.host.libraries if glob not in shipped)
        return [*load_stack(self.stack).host.libraries, *others]

    def _declared(self, kind: str) -> list[str]:
        tables: list[object] = [self.signature, framework_signature(self.framework)]
        return [path for table in tables for path in self.paths(getattr(table, kind)) if self.tree.elf(path)]

    @cached_property
    def essential(self) -> list[str]:
        return self._declared("essential")

    @cached_property
    def plugins(self) -> list[str]:
        preloaded = (glob for each in self.signature.preloads if self.paths([each.by]) for glob in each.libraries)
        return [*filter(self.tree.elf, self.paths(preloaded)), *self._declared("plugins")]

    @cached_property
    def process(self) -> Process:
        """Python, just started."""
        return Process(self.loader, self.python.program if self.python else "")

    @cached_property
    def first_loads(self) -> dict[str, LoadResult]:
        """Each module and plug-in, as the first thing that Python opens."""
        modules = [module.path for module in self.python.modules] if self.python else []
        roots = {self.tree.real(path): path for path in (*self.essential, *self.plugins, *modules)}
        return {real: self.process.fork().load(path) for real, path in roots.items() if self.loader.usable(path)}

    @cached_property
    def warm(self) -> Process:
        """Python, once the framework and all else that can be imported has been."""
        process = self.process.fork()
        failed = [path for path in (*self.plugins, *self.first_loads) if self._fails(process, path)]
        modules = {module.path for module in self.python.modules} if self.python else set()
        for path in failed:
            # A package may open the library beside its module first, as torchaudio does.
            for need in process.fork().load(path).unmet if path in modules else ():
                self._fails(process, f"{posixpath.dirname(path)}/{need.name}")
            self._fails(process, path)
        return process

    def loads_on_its_host(self, outcome: LoadResult) -> bool:
        """It lacks nothing but what the host's driver supplies."""
        return all(self.is_from_host(need.name) for need in outcome.unmet)

    def _fails(self, process: Process, path: str) -> bool:
        if not self.loader.usable(path):
            return False
        outcome = process.load(path)
        if self.loads_on_its_host(outcome):
            process.assume_loaded(outcome)
            return False
        return True

    @cached_property
    def in_use(self) -> set[str]:
        loads = [self.process.start, *self.first_loads.values()]
        return {path for outcome in loads for path in outcome.objects}


def all_signatures() -> list[StackSignature]:
    return [load_signature(name) for name in stack_names()]
