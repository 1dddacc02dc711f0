"""Running a source package's build backend in a container that has no network and nothing of this machine's."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import NamedTuple

import msgspec

from envbuild.archives import Content
from envbuild.catalog.versions import line_of
from envbuild.engines.model import ContainerSpec, Image
from envbuild.engines.protocol import Engine
from envbuild.fetch.fetcher import Fetcher
from envbuild.fetch.formats import extract_program
from envbuild.files import link_or_copy
from envbuild.lock import conda
from envbuild.lock.apt import RESOLVER_SUITE, build_helper_image
from envbuild.lock.installers import MICROMAMBA, uv_wheel
from envbuild.lock.source_files import SourceFiles
from envbuild.lock.wheels import Platform
from envbuild.messages import Line, msg
from envbuild.plan.pins import Entry

TIMEOUT_SECONDS = 900
_FILES = Path(__file__).parent / "sandbox_files"
_WORK = "/tmp/envbuild-metadata"
_GLIBC = "2.36"  # of RESOLVER_SUITE
_LOG_LINES = 40


class HookResult(NamedTuple):
    metadata: str  # the headers of a METADATA file; empty if the backend failed
    build_requires: list[str]  # what the backend asks for once it has seen the project
    log: str  # its last lines
    note: Line  # if it was stopped


class Sandbox:
    """A container for build backends: `base` (image and interpreter) if the base's Python is used, else our image."""

    def __init__(
        self, fetcher: Fetcher, engine: Callable[[], Engine], target: Platform, base: tuple[Image, str] | None = None
    ) -> None:
        self.fetcher, self.engine, self.target, self.base = fetcher, engine, target, base

    @property
    def platform(self) -> Platform:
        """What the container's wheels must fit. Our image is for the engine's architecture, to need no emulation."""
        return self.target if self.base else Platform(self.target.python, self.engine().arch, _GLIBC)

    def run_hook(
        self, source: SourceFiles, tools: Sequence[Entry], env: Mapping[str, str], stand_ins: Mapping[str, str]
    ) -> HookResult:
        """Ask the backend for the package's metadata.

        `tools` are the wheels of its build requirements, and `stand_ins` the modules to stand in for, with versions.
        """
        image, python = self.base or (self._image(), "python")
        self.fetcher.fetch(tools)
        files: dict[str, Content] = {f"wheels/{tool.file}": self.fetcher.store.path(tool.sha256) for tool in tools}
        files |= {name: _FILES / name for name in ("prepare.sh", "metadata_hook.py", "stand_ins.py")}
        files |= {f"input/{source.entry.file}": source.archive, "uv": self._uv()}
        hook_arguments = (msgspec.json.encode(stand_ins).decode(), *source.backend)
        command = ("/bin/sh", f"{_WORK}/prepare.sh", python, source.entry.file, source.entry.subdir, *hook_arguments)
        reports: dict[str, str] = {}
        log: deque[str] = deque(maxlen=_LOG_LINES)

        def on_line(line: str) -> None:
            label, _, value = line.partition(" ")
            if label in ("ENVBUILD-METADATA", "ENVBUILD-REQUIRES"):
                reports[label] = value
            elif line.strip():
                log.append(line[:500])

        with self.engine().container(ContainerSpec(image, command, user="0", workdir="/", env=env)) as box:
            box.put({f"{_WORK}/{name}": content for name, content in files.items()})
            timed_out = box.run(on_line, TIMEOUT_SECONDS) is None
        try:
            metadata = msgspec.json.decode(reports.get("ENVBUILD-METADATA", '""'), type=str)
            requires = msgspec.json.decode(reports.get("ENVBUILD-REQUIRES", "[]"), type=list[str])
        except msgspec.DecodeError:
            metadata, requires = "", []
        note: Line = msg("it was stopped after {0} s", TIMEOUT_SECONDS) if timed_out else ""
        return HookResult(metadata, requires, "\n".join(log), note)

    def _uv(self) -> Path:
        release, arch = installed_version("uv"), self.platform.arch

        def extract(destination: Path) -> None:
            self.fetcher.fetch([wheel := uv_wheel(self.fetcher, release, arch)])
            extract_program(self.fetcher.store.path(wheel.sha256), wheel.file, "uv", destination)

        return self.fetcher.store.derived(f"uv_{release}_{arch}", extract)

    def _image(self) -> Image:
        """Find or build Debian with conda-forge's build of the recipe's Python release."""
        fetcher, engine, line = self.fetcher, self.engine(), line_of(self.target.python)
        tag = f"envbuild-python:{line}-{RESOLVER_SUITE}-{engine.arch}"
        if image := engine.image(tag):
            return image
        packages = conda.pin_tools(fetcher, [f"python {line}.*", MICROMAMBA], engine.arch, _GLIBC)
        fetcher.fetch(packages.values())
        installer = packages.pop("micromamba")
        with fetcher.store.scratch() as context:
            for package in packages.values():
                link_or_copy(fetcher.store.path(package.sha256), context / "conda" / package.file)
            addresses = [f"file:///mnt/conda/{package.file}" for package in packages.values()]
            (context / "conda/packages.txt").write_bytes("\n".join(["@EXPLICIT", *addresses]).encode())
            program = context / "conda/micromamba"
            extract_program(fetcher.store.path(installer.sha256), installer.file, "micromamba", program)
            return build_helper_image(fetcher, engine, tag, context, "lock/sandbox_files/Dockerfile.j2")
