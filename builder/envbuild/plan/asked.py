"""The Python distributions that a recipe asks for by name, as against those that only come with them."""

from packaging.requirements import Requirement

from envbuild.catalog.contribution import FRAMEWORK, STACK, Package
from envbuild.catalog.frameworks import framework_providing
from envbuild.catalog.needs import build_in_place_of
from envbuild.plan.model import Plan
from envbuild.plan.pins import Sections, entries_of, pip_installs, python_versions
from envbuild.plan.user_pins import applies
from envbuild.recipe.conda_line import conda_name
from envbuild.recipe.requirement_line import requirement_name


def _name_of(package: Package, sections: Sections) -> str:
    """Return its distribution's name, which for a file or a folder is in the lock."""
    place = package.file or package.folder, package.subdir
    pinned = (entry.name for entry in pip_installs(sections) if (entry.file or entry.path, entry.subdir) == place)
    return package.name or next(pinned, "")


def chosen_by_recipe(plan: Plan) -> set[str]:
    """Return the distributions whose very file, build or version the recipe insists on."""
    forced = set(map(requirement_name, plan.overrides))
    return forced | {package.name for package in plan.packages if package.file or package.build}


def asked_extras(plan: Plan, sections: Sections) -> dict[str, tuple[str, ...]]:
    """Return the extras that are asked of each distribution. A line whose marker may leave it out is not counted."""
    extras: dict[str, tuple[str, ...]] = {}
    for package in plan.packages:
        requirement = Requirement(package.requirement) if package.requirement else None
        own = {*package.extras, *(requirement.extras if requirement else ())}
        if own and not package.marker and (not requirement or applies(requirement, plan.python_version, plan.arch)):
            name = _name_of(package, sections)
            extras[name] = tuple(sorted(own.union(extras.get(name, ()))))
    return extras


def asked_distributions(plan: Plan, sections: Sections) -> list[str]:
    """List them in the recipe's order, without the framework's and the stack's, which have checks of their own."""
    by_conda = {entry.name: entry.provides for entry in entries_of(sections, "conda")}
    names = [name for spec in plan.recipe.conda for name in by_conda.get(conda_name(spec), ())]
    names += [_name_of(package, sections) for package in plan.packages if package.layer not in (STACK, FRAMEWORK)]
    own = {package.name for package in plan.packages if package.layer == FRAMEWORK}.union(plan.protected)
    own -= plan.companions.keys()
    locked = python_versions(sections)
    names = [build_in_place_of(name, locked) or name for name in names]
    return [name for name in dict.fromkeys(names) if name and name not in own]


def asked_versions(plan: Plan, sections: Sections) -> dict[str, str]:
    """Return the locked versions of Python, the framework, and every package that the recipe names."""
    distributions, recipe = python_versions(sections), plan.recipe
    conda = {entry.name: entry.version for entry in entries_of(sections, "conda")}
    system = {entry.name: entry.version for name in ("base", "apt") for entry in entries_of(sections, name)}
    versions = {"python": conda["python"]} if "python" in conda else {}
    if framework := plan.expect.framework:
        locked = {name: version for name, version in distributions.items() if framework_providing(name) == framework}
        versions |= locked or {framework: f"{plan.expect.framework_version} (base)".lstrip()}
    versions |= {name: conda[name] for name in map(conda_name, recipe.conda) if name in conda}
    with_marker = {package.name for package in plan.packages if package.marker or ";" in package.requirement}
    for name in asked_distributions(plan, sections):
        if name in distributions or not (plan.python_version or name in with_marker):
            versions[name] = distributions.get(name, "(base)")
    system_names = (name.partition("=")[0] for name in (*recipe.apt, *recipe.dnf))
    return versions | {name: system[name] for name in system_names if name in system and name not in versions}
