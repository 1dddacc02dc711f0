"""Print this Python's version, its distributions' metadata and its conda packages. It runs alone, in a base image."""

import glob
import json
import os
import platform
import re
import sys
from typing import Dict, Iterator

_HEADER = re.compile(r"(?m)^(?:Name|Version|Requires-Dist): .*")


def _text(path: str) -> str:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, encoding="utf-8", errors="replace") as stream:
        return stream.read()


def _metadata_paths() -> Iterator[str]:
    """Yield them in the order of the search path. Of two versions in one folder, the later name comes first."""
    for folder in filter(None, sys.path):
        for pattern in ("*.dist-info", "*.egg-info", "EGG-INFO"):
            yield from sorted(glob.glob(os.path.join(glob.escape(folder), pattern)), reverse=True)


def _metadata(path: str) -> Dict[str, str]:
    text = _text(path + "/METADATA") or _text(path + "/PKG-INFO") or _text(path)
    headers = "\n".join(_HEADER.findall(text.partition("\n\n")[0]))
    return {"METADATA": headers, "requires.txt": _text(path + "/requires.txt")}


def main() -> None:
    records = sorted(glob.glob(os.path.join(glob.escape(sys.prefix), "conda-meta", "*-*-*.json")))
    from_conda = {name for path in records for name in re.findall(r'site-packages/([^/"]+-info)[/"]', _text(path))}
    distributions = [
        {"files": _metadata(path), "from_conda": os.path.basename(path) in from_conda} for path in _metadata_paths()
    ]
    conda = [os.path.basename(path)[: -len(".json")].rsplit("-", 2) for path in records]
    answer = {"version": platform.python_version(), "metadata": distributions, "conda": conda}
    print("PYTHON " + json.dumps(answer, indent=1))  # one line could be longer than an engine passes on


if __name__ == "__main__":
    main()
