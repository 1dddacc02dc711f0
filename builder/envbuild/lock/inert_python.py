"""An interpreter for uv that describes itself and runs nothing else, so that no package's code runs on this machine.

uv's own `--no-build` will not do: it passes over a release that has no wheel, and takes an older one unsaid.
"""

import os
import sys
import sysconfig
import venv
from pathlib import Path

from envbuild.fetch.store import RESOLVER_CACHE, Store
from envbuild.files import digest_of, write_if_changed

REFUSAL = "envbuild runs no package on this machine"
# Python runs a .pth file as it starts, before the program that it was given.
_GUARD = (
    "import os, sys; (sys.flags.isolated and 'get_interpreter_info' in sys.orig_argv[-1])"
    f" or (os.write(2, b'{REFUSAL}'), os._exit(1))\n"
    # uv also passes over a source release that needs a later Python than the one which would build it.
    "import platform; platform.python_version = lambda: '3.99.0'\n"
)


def inert_python(store: Store) -> Path:
    """Make the interpreter unless it is there, and return its path."""
    prefix = store.folder(RESOLVER_CACHE) / f"python-{digest_of([sys.executable, sys.version, _GUARD])[:12]}"
    scheme = "nt" if os.name == "nt" else "posix_prefix"
    paths = sysconfig.get_paths(scheme, vars={"base": str(prefix), "platbase": str(prefix)})
    guard = Path(paths["purelib"], "envbuild-guard.pth")
    with store.exclusively(prefix.name):
        if not guard.is_file():
            venv.create(prefix, clear=True, symlinks=os.name != "nt")
            write_if_changed(guard, _GUARD)
    return Path(paths["scripts"], "python.exe" if os.name == "nt" else "python")
