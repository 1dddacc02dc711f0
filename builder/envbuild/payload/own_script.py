"""The recipe's own script: which files go with it, what identifies it, and how it travels in a job's arguments."""

import base64
import glob
import hashlib
import json
import os
import re
import zlib
from typing import Dict, List, Sequence, Set

_IMPORT = re.compile(rb"(?m)^[ \t]*(?:from|import)[ \t]+(\w+)")


def script_files(script: str) -> Dict[str, str]:
    """Find the modules beside a script, and the packages there that they import, by their relative paths."""
    folder = os.path.dirname(os.path.abspath(script))
    top = glob.escape(folder)
    found = sorted({*glob.glob(os.path.join(top, "*.py")), os.path.abspath(script)})
    seen: Set[bytes] = set()
    for path in found:  # it grows
        for name in sorted(set(_IMPORT.findall(_read(path) if os.path.isfile(path) else b"")) - seen):
            seen.add(name)
            found += sorted(glob.glob(os.path.join(top, name.decode(), "**", "*.py"), recursive=True))
    return {os.path.relpath(path, folder).replace(os.sep, "/"): path for path in sorted(found) if os.path.isfile(path)}


def _read(path: str) -> bytes:
    with open(path, "rb") as stream:
        return stream.read()


def identity(script: str, arguments: Sequence[str]) -> List[str]:
    """Hash its files, then each argument. A platform adds arguments, and they may hold secrets."""
    script = os.path.abspath(script)
    files = [
        (path == script, os.fsencode(name).hex(), hashlib.sha256(_read(path)).hexdigest())
        for name, path in script_files(script).items()
    ]
    return [hashlib.sha256(os.fsencode(text)).hexdigest()[:16] for text in (json.dumps(files), *arguments)]


def pack(script: str, arguments: Sequence[str]) -> str:
    """Encode a script with its files, as text that no shell or cluster interprets."""
    files = {name: base64.b64encode(_read(path)).decode() for name, path in script_files(script).items()}
    content = {"command": [os.path.basename(script), *arguments], "files": files}
    return base64.b64encode(zlib.compress(json.dumps(content).encode(), 9)).decode()


def unpack(text: str, folder: str) -> List[str]:
    """Write the files into the folder, and return the script and its arguments."""
    content = json.loads(zlib.decompress(base64.b64decode(text)).decode())
    for name, data in content["files"].items():
        path = os.path.join(folder, *(part for part in name.split("/") if part != ".."))
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as stream:
            stream.write(base64.b64decode(data))
    return [os.path.join(folder, content["command"][0]), *content["command"][1:]]
