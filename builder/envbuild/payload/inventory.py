"""Whether the image holds what its lock says, and whether this user can work in it."""

import glob
import os
import platform
import re
import subprocess
import sys
import tempfile
from typing import Any, Dict, List

from . import read_text
from .distributions import installed_distributions
from .messages import msg, verbatim
from .results import Finding, Result, faulty

LISTED = 12


def _normal(version: str) -> str:
    """Normalise a version: old releases say 0.04.20 or 1.0-rc1 where an index says 0.4.20 or 1.0rc1."""
    words = re.findall(r"\d+|[a-z]+", version.lower())
    return re.sub(r"(\.0)+$", "", ".".join(str(int(word)) if word.isdecimal() else word for word in words))


def _is_release(found: str, locked: str, kind: str) -> bool:
    """Compare versions. A package that is built from source may add a local label, as in 0.18.0+empty."""
    if kind == "distributions" and "+" not in locked:
        found = found.partition("+")[0]
    return _normal(found) == _normal(locked)


def _installed_debs() -> Dict[str, List[str]]:
    paragraphs = read_text("/var/lib/dpkg/status").split("\n\n")
    records = [dict(re.findall(r"(?m)^(\w+): (.*)", text)) for text in paragraphs]
    return {deb["Package"]: [deb["Version"]] for deb in records if deb.get("Status", "").endswith(" installed")}


def _installed_rpms() -> Dict[str, List[str]]:
    found: Dict[str, List[str]] = {}
    for line in subprocess.check_output(["rpm", "--query", "--all", r"--queryformat=%{NAME} %{EVR}\n"]).splitlines():
        name, _, version = line.decode(errors="replace").partition(" ")
        found.setdefault(name, []).append(re.sub("^0:", "", version))
    return found


def _installed_conda() -> Dict[str, List[str]]:
    paths = glob.glob(os.path.join(sys.prefix, "conda-meta", "*.json"))
    names = (os.path.basename(path).rsplit("-", 2) for path in paths)
    return {parts[0]: [parts[1]] for parts in names if len(parts) == 3}


def versions_check(expect: Dict[str, Any]) -> Result:
    held = {"distributions": installed_distributions(), "conda": _installed_conda(), "debs": _installed_debs()}
    if expect.get("rpms"):
        held["rpms"] = _installed_rpms()
    faults = []  # each with its package
    for kind, installed in held.items():
        for name, version in expect[kind].items():
            if name not in installed:
                faults.append((name, msg("{0} is missing", name)))
            elif version and not any(_is_release(found, version, kind) for found in installed[name]):
                faults.append((name, msg("{0} is {1}, not {2}", name, installed[name][0], version)))
    python = platform.python_version()
    if expect["python_version"] and not (python + ".").startswith(expect["python_version"] + "."):
        faults.append(("python", msg("Python is {0}, not {1}", python, expect["python_version"])))
    if faults:
        fix = msg("a `run:` command changed it; ask for it under `pip:` instead")
        findings = [Finding("not-as-locked", detail, fix, [name]) for name, detail in faults[:LISTED]]
        rest = [name for name, _ in faults[LISTED:]]
        if rest:
            detail = msg("{0} more packages differ from the lock", len(rest))
            findings.append(Finding("not-as-locked", detail, fix, rest))
        return faulty("versions", *findings)
    count = sum(len(expect[kind]) for kind in held)
    if not count:
        return Result("versions", "skip", msg("Python {0}; no lock says what this image should hold", python))
    detail = msg("Python {0}, and all {1} locked packages are at their versions", python, count)
    return Result("versions", "pass", detail)


def framework_version_check(expect: Dict[str, Any], found: str) -> Result:
    wanted = expect["framework_version"]
    if re.match(re.escape(wanted) + r"(?!\d)", found):
        return Result("framework", "pass", verbatim("{} {}".format(expect["framework"], found)))
    fix = msg("correct the version under `framework:`, or use another base image")
    detail = msg("{0} is {1}, not {2}", expect["framework"], found, wanted)
    return faulty("framework", Finding("not-as-locked", detail, fix))


def temporary_folder() -> str:
    """Return it, or "" if none can be written, as on a read-only root."""
    try:
        return tempfile.gettempdir()
    except FileNotFoundError:
        return ""


def writable_check(expect: Dict[str, Any]) -> Result:
    needed = {os.path.expanduser("~"), temporary_folder() or "/tmp", *expect["writable"]}
    folders = sorted({*needed, os.getcwd()})
    refused = []
    for folder in folders:
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            refused.append(folder)
    who = "uid {}:{}".format(os.getuid(), os.getgid())
    if refused and not needed.intersection(refused) and not expect["writes_in_workdir"]:
        fix = msg("if your job writes there, give the folder to that user")
        detail = msg("{0} cannot write to its working folder, {1}", who, refused[0])
        return faulty("writable", Finding("not-writable", detail, fix, refused, status="warn"))
    if refused:
        detail = msg("{0} cannot write to {1}", who, ", ".join(refused))
        fix = msg(
            "operator compilers and caches write there; give the folder to that user, or mount one that is writable"
        )
        return faulty("writable", Finding("not-writable", detail, fix, refused))
    return Result("writable", "pass", msg("{0} can write to {1}", who, ", ".join(folders)))
