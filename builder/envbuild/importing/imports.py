"""What a project's code imports, for a project that declares too little."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

MAX_FILES = 5000
_SKIPPED = re.compile(r"\..*|__pycache__|site-packages|node_modules|build|dist|docs?|tests?|third_party|venv")
# Line by line, since old code need not parse. What is indented is often optional.
_IMPORT = re.compile(rb"(?m)^(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+(\w[\w., \t]*))")


def _python_files(folder: Path) -> Iterator[Path]:
    for top, folders, names in os.walk(folder):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in folders
        folders[:] = sorted(name for name in folders if not is_environment and not _SKIPPED.fullmatch(name))
        yield from (path for name in sorted(names) if name.endswith(".py") and (path := Path(top, name)).is_file())


def imported_modules(folder: Path) -> Counter[str]:
    """Count the lines that import each module, leaving out the project's own and the standard library."""
    files = list(islice(_python_files(folder), MAX_FILES))
    own = {part for path in files for part in path.relative_to(folder).with_suffix("").parts}
    found: Counter[str] = Counter()
    for path in (path for path in files if path.name != "setup.py"):
        for origin, listed in _IMPORT.findall(path.read_bytes()):
            found.update(re.split(r"[.\s]", name.strip())[0] for name in (origin or listed).decode().split(","))
    own |= {"", *sys.stdlib_module_names}
    return Counter({name: count for name, count in found.items() if name not in own})
