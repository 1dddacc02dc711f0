"""Which OS package holds a library or a program."""

import re
from collections.abc import Iterable
from pathlib import Path

from envbuild.datafiles import Data, load_table
from envbuild.messages import Message, joined, msg
from envbuild.quoting import shell_words
from envbuild.text import matches_any


class OsPackages(Data):
    holds: dict[str, tuple[str, ...]]
    brings: dict[str, tuple[str, ...]]  # globs
    rpm_names: dict[str, tuple[str, ...]]
    rpm_basics: tuple[str, ...]


def load_os_packages() -> OsPackages:
    return load_table(Path(__file__).with_name("os-packages.yaml"), OsPackages)


def package_holding(file_name: str) -> str:
    """Return the Debian package that holds a file, if the table knows it."""
    table = load_os_packages()
    rows = (*table.holds.items(), *table.brings.items())
    return next((package for package, globs in rows if matches_any(file_name, globs)), "")


def rpm_providing(file_name: str) -> str:
    """Name a file as dnf takes it on any RPM system, whatever that calls the package."""
    return f"{file_name}()(64bit)" if ".so" in file_name else f"/usr/bin/{file_name}"


def rpm_names(debian_names: Iterable[str]) -> list[str]:
    table, found = load_os_packages(), list[str]()
    for name in (spec.partition("=")[0] for spec in debian_names):
        libraries = [rpm_providing(file) for file in table.holds.get(name, ()) if ".so" in file]
        found += table.rpm_names.get(name) or libraries[:1] or [re.sub("-dev$", "-devel", name)]
    return list(dict.fromkeys(found))


def install_advice(file_names: Iterable[str], uses_rpm: bool = False) -> Message:
    """Return a fix to paste, as far as the packages are known."""
    found, advice = {name: package_holding(name) for name in file_names}, []
    if uses_rpm and (wanted := list(map(rpm_providing, found))):
        return msg("`dnf install {0}` (in a recipe, `dnf: [{1}]`)", shell_words(*wanted), ", ".join(wanted))
    if packages := list(dict.fromkeys(filter(None, found.values()))):
        advice.append(msg("`apt-get install {0}` (in a recipe, `apt: [{1}]`)", " ".join(packages), ", ".join(packages)))
    if unknown := [name for name, package in found.items() if not package]:
        advice.append(msg("install the package that holds {0} (`apt-file search` names it)", ", ".join(unknown)))
    return joined(advice, "; ")
