"""Programs from conda-forge that envbuild runs on the host, installed into its own cache."""

import platform
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from envbuild.arch import CONDA_SUBDIRS, host_arch
from envbuild.errors import Unavailable
from envbuild.files import remove, write_if_changed
from envbuild.lock import conda
from envbuild.lock.fetch import Fetcher
from envbuild.lock.model import Entry
from envbuild.store.blobs import Store


def pins_path(store: Store, name: str) -> Path:
    return store.root / "programs" / f"{name}-{host_arch()}.json"


def program_pins(fetcher: Fetcher, name: str, specs: Sequence[str]) -> list[Entry]:
    """Solved once, then kept, so that `cache export` can carry the same files across an air gap."""
    path = pins_path(fetcher.store, name)
    if not path.is_file():
        if sys.platform != "linux" or host_arch() not in CONDA_SUBDIRS:
            raise Unavailable(f"envbuild can fetch {name} only on Linux", f"install {name} yourself")
        records = conda.solve(fetcher, specs, host_arch(), platform.libc_ver()[1] or "2.17")
        write_if_changed(path, msgspec.json.encode([conda.entry_of(record) for record in records]))
    return msgspec.json.decode(path.read_bytes(), type=list[Entry])


def install_program(fetcher: Fetcher, name: str, specs: Sequence[str]) -> Path:
    """Returns the folder that holds its bin/."""
    prefix = fetcher.store.root / "programs" / name
    with fetcher.store.exclusively(f"program-{name}"):
        if not (prefix / ".complete").exists():
            remove(prefix)
            conda.install_on_host(fetcher, program_pins(fetcher, name, specs), prefix)
            (prefix / ".complete").touch()
    return prefix
