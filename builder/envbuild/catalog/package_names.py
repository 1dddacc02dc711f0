"""The shape of `package-names.yaml`."""

from pathlib import Path

from packaging.utils import canonicalize_name

from envbuild.catalog.frameworks import framework_names, load_framework
from envbuild.datafiles import Data, load_table


class PackageNames(Data):
    same: tuple[str, ...]
    modules: dict[str, str]
    conda: dict[str, str]
    conda_plumbing: tuple[str, ...]  # patterns
    conda_programs: tuple[str, ...]


def load_package_names() -> PackageNames:
    return load_table(Path(__file__).with_name("package-names.yaml"), PackageNames)


def implied_by(name: str) -> str:
    """Return the distribution that importing a dotted name needs, besides the one that provides it."""
    implied = {start: needed for row in map(load_framework, framework_names()) for start, needed in row.implied.items()}
    return next((implied[start] for start in implied if f"{name}.".startswith(f"{start}.")), "")


def distribution_of(module: str) -> str:
    """Return the distribution that provides a module, if it is known."""
    names, frameworks = load_package_names(), map(load_framework, framework_names())
    theirs = {name for framework in frameworks for name in (*framework.companions, *framework.needed_by)}
    if module in names.same or module.replace("_", "-") in theirs:
        return canonicalize_name(module)
    return names.modules.get(module, "")
