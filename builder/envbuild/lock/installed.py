"""The Python distributions that an image holds before pip's turn: the base image's, and those of conda's packages."""

import importlib.metadata
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, NoReturn

import msgspec
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from envbuild.catalog.frameworks import release_in_conda
from envbuild.engines.model import ContainerSpec, Image
from envbuild.engines.protocol import Engine
from envbuild.errors import InputError
from envbuild.fetch.fetcher import Fetcher
from envbuild.fetch.formats import conda_tar
from envbuild.fetch.store import Store
from envbuild.files import digest_of
from envbuild.lock.legacy_metadata import lenient_requirement
from envbuild.messages import msg
from envbuild.plan.pins import Entry

_SCRIPT = Path(__file__).with_name("describe_python.py")
_METADATA_FILE = re.compile(r"site-packages/([^/-]+)-[^/]+-info/(METADATA|requires\.txt)$")


class Metadata(importlib.metadata.Distribution):
    """A distribution's metadata, from the texts of its files."""

    def __init__(self, texts: Mapping[str, str], from_conda: bool = True) -> None:
        self.texts, self.from_conda = texts, from_conda

    def read_text(self, filename: str) -> str | None:
        return self.texts.get(filename)

    def locate_file(self, path: object) -> NoReturn:
        raise FileNotFoundError(path)

    @cached_property
    def requirements(self) -> list[Requirement]:
        """Its requirements, with those of its extras. Lines that cannot be read are left out."""
        parsed = []
        for text in self.requires or ():
            with suppress(InvalidRequirement):
                parsed.append(lenient_requirement(text))
        return parsed


class CondaPackage(NamedTuple):
    name: str
    version: str
    build: str


class _Listed(msgspec.Struct):
    files: dict[str, str]
    from_conda: bool


class BasePython(msgspec.Struct, dict=True):
    """An interpreter of a base image, as describe_python.py prints it."""

    version: str
    metadata: list[_Listed]
    conda: list[CondaPackage]  # empty unless it belongs to a conda environment

    @cached_property
    def distributions(self) -> dict[str, Metadata]:
        """The first of each name on the search path."""
        found = (Metadata(listed.files, listed.from_conda) for listed in reversed(self.metadata))
        complete = (dist for dist in found if "Name" in dist.metadata and "Version" in dist.metadata)
        return {canonicalize_name(dist.metadata["Name"]): dist for dist in complete}

    @cached_property
    def versions(self) -> dict[str, str]:
        return {
            name: release_in_conda(name, dist.version) if dist.from_conda else dist.version
            for name, dist in self.distributions.items()
        }

    def as_conda_packages(self) -> list[CondaPackage]:
        """List all that is installed, with pip's distributions as `conda list` shows them."""
        from_pip = (CondaPackage(name, dist.version, "pypi_0") for name, dist in self.distributions.items())
        return list({package.name: package for package in (*from_pip, *self.conda)}.values())


def read_base_python(engine: Engine, store: Store, image: Image, python: str) -> BasePython:
    """Ask that interpreter what it holds. The answer is kept in the store."""
    script = _SCRIPT.read_text(encoding="utf-8")

    def ask(answer: Path) -> None:
        with engine.container(ContainerSpec(image, (python, "-c", script))) as box:
            output = box.output()[1]
        if not (match := re.search(r"(?ms)^PYTHON (\{.*^\})", output)):
            what = msg("the base image cannot run {0}: {1}", python, output[-300:])
            raise InputError("base-mismatch", what, msg("correct `python:`, or give it a version"))
        answer.write_text(match[1], encoding="utf-8")

    answer = store.derived(digest_of([image.content, python, script]), ask)
    return msgspec.json.decode(answer.read_bytes(), type=BasePython)


class InstalledPackages:
    """What an image holds before pip's turn. `versions` has all of it, and `in_base` the base image's part."""

    def __init__(
        self, fetcher: Fetcher, conda: Sequence[Entry], base: BasePython | None, assumed: Mapping[str, str]
    ) -> None:
        self.fetcher = fetcher
        self._metadata = dict(base.distributions) if base else {}
        self._conda = {name: entry for entry in conda for name in entry.provides}
        self.in_base = base.versions if base else {}
        from_conda = {name: release_in_conda(name, entry.provides[name]) for name, entry in self._conda.items()}
        self.versions = {**assumed, **self.in_base, **from_conda}

    def requirements(self, name: str) -> list[Requirement]:
        """Return what a distribution declares. A conda package is read only when this is asked."""
        if name not in self._metadata and name in self._conda:
            self._metadata[name] = self._read_conda_package(self._conda[name], name)
        return self._metadata[name].requirements if name in self._metadata else []

    def _read_conda_package(self, entry: Entry, name: str) -> Metadata:
        self.fetcher.fetch([entry])
        texts = {}
        with conda_tar(self.fetcher.store.path(entry.sha256), "pkg") as tar:
            for member in tar:
                found = _METADATA_FILE.search(member.name)
                if found and canonicalize_name(found[1]) == name and (stream := tar.extractfile(member)):
                    texts[found[2]] = stream.read().decode(errors="replace")
        return Metadata({"METADATA": f"Name: {name}"} | texts)
