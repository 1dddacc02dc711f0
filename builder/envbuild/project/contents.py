"""What an image or a lock holds, in one form, so that any two can be compared."""

import json
import shlex
from typing import NamedTuple

from envbuild.engines.model import Image
from envbuild.image.files import ImageFiles
from envbuild.image.inventory import ImageInventory
from envbuild.image.packages import conda_packages, os_packages
from envbuild.image.space import file_sizes
from envbuild.messages import msg
from envbuild.plan.labels import INPUTS_VARIABLE
from envbuild.plan.pins import Sections, entries_of, python_versions


class Contents(NamedTuple):
    versions: dict[str, dict[str, str]]  # by kind, then by name; they may hold secrets
    files: dict[str, int] | None = None  # sizes; a lock has none


def lock_contents(sections: Sections) -> Contents:
    def versions(*names: str) -> dict[str, str]:
        return {entry.name: entry.version for name in names for entry in entries_of(sections, name) if entry.file}

    found = {"python": {name: version or msg("from source") for name, version in python_versions(sections).items()}}
    found["conda"] = versions("conda")
    bases = {entry.name: entry.version or entry.sha256[:12] for entry in entries_of(sections, "base") if not entry.file}
    # The lock does not list what a base image holds.
    found |= {"base": bases, msg("added os"): versions("apt")} if bases else {"os": versions("base", "apt")}
    files = [entry for name in sections if name.startswith("file:") for entry in sections[name].entries]
    return Contents(found | {"download": {entry.name: entry.version or entry.sha256[:12] for entry in files}})


def image_contents(files: ImageFiles, image: Image) -> Contents:
    settings = {"arch": image.arch, "user": image.user, "workdir": image.workdir}
    settings |= {"entrypoint": shlex.join(image.entrypoint), "cmd": shlex.join(image.cmd)}
    settings["expose"] = " ".join(map(str, sorted(image.ports)))
    settings["healthcheck"] = json.dumps(image.healthcheck, sort_keys=True) if image.healthcheck else ""
    versions = {
        "python": {name: held.version for name, held in ImageInventory(files).distributions.items()},
        "conda": {package.name: package.version for package in conda_packages(files)},
        "os": {package.name: package.version for package in os_packages(files)},
        "variable": {name: value or '""' for name, value in image.env.items() if name != INPUTS_VARIABLE},
        "setting": {name: value for name, value in settings.items() if value},
    }
    return Contents(versions, file_sizes(files))
