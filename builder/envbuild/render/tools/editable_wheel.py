"""Turn a built wheel into one that imports its modules from their source folder. This runs inside images.

usage: editable_wheel.py WHEEL FOLDER

It works on the wheel, since many backends that old Pythons can run have no `build_editable`.
"""

import base64
import csv
import hashlib
import io
import os
import sys
import zipfile
from typing import Dict, List, Optional

Files = Dict[str, bytes]  # by their paths in the wheel


def is_same(path: str, content: bytes) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as stream:
        return stream.read() == content


def import_root(source: str, top: str, files: Files) -> Optional[str]:
    """Find the folder that holds the top-level module `top`: that with most of its files, then the nearest."""
    found = []
    for folder, folders, names in os.walk(source):
        if top in folders or top in names:
            same = sum(is_same(os.path.join(folder, name), content) for name, content in files.items())
            if same:
                found.append((-same, folder.count("/"), folder))
    return min(found)[2] if found else None


def add_generated(root: str, files: Files, wheel: zipfile.ZipFile) -> None:
    """Put what the build made, such as extension modules, beside the source."""
    epoch = int(os.environ["SOURCE_DATE_EPOCH"])
    for name, content in files.items():
        path = os.path.join(root, name)
        if not os.path.lexists(path) or (name.endswith(".so") and not is_same(path, content)):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as stream:
                stream.write(content)
            os.chmod(path, 0o755 if wheel.getinfo(name).external_attr >> 16 & 0o100 else 0o644)
            while path != "/":
                os.utime(path, (epoch, epoch))
                path = os.path.dirname(path)


def record(files: Files, own_name: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, content in sorted(files.items()):
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        rows.writerow([name, "", ""] if name == own_name else [name, "sha256=" + digest, len(content)])
    return text.getvalue().encode()


def main(path: str, source: str) -> None:
    with zipfile.ZipFile(path) as wheel:
        members = {member.filename: member for member in wheel.infolist() if not member.is_dir()}
        files = {name: wheel.read(name) for name in members}
        tops = sorted({name.partition("/")[0] for name in files})
        info = next(top for top in tops if top.endswith(".dist-info"))
        roots: List[str] = []
        modules = []
        for top in (top for top in tops if not top.endswith((".dist-info", ".data", ".pth"))):
            own = {name: content for name, content in files.items() if name.partition("/")[0] == top}
            root = import_root(source, top, own)
            if root:
                add_generated(root, own, wheel)
                roots.append(root)
                modules.append(top.partition(".")[0])
                files = {name: content for name, content in files.items() if name not in own}
            elif top + "/__init__.py" in own:
                sys.exit("{} has no folder named {}, so it cannot be editable; remove the `-e`".format(source, top))
    files["__editable__." + info[: -len("dist-info")] + "pth"] = os.fsencode("\n".join([*sorted(set(roots)), ""]))
    files.setdefault(info + "/top_level.txt", "\n".join([*modules, ""]).encode())  # `smoke` imports these
    files[info + "/RECORD"] = record(files, info + "/RECORD")
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            wheel.writestr(members.get(name, name), content)


if __name__ == "__main__":
    main(sys.argv[1], os.path.normpath(sys.argv[2]))
