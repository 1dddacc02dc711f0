"""Reading a platform of a format 1 lock, which records neither the defaults that it took nor who wrote it."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from msgspec.structs import replace

from envbuild import __version__
from envbuild.catalog.contribution import FRAMEWORK, STACK
from envbuild.catalog.frameworks import load_framework
from envbuild.catalog.stacks import find_stack, load_stack, stack_folder
from envbuild.catalog.targets import load_target
from envbuild.catalog.versions import line_of, same_line
from envbuild.datafiles import read_yaml
from envbuild.lock.keys import PACKAGE_SECTIONS, inputs_hash, missing_sections, section_names, with_choices
from envbuild.plan.assemble import Planner
from envbuild.plan.model import Plan
from envbuild.plan.pins import CHOICES, Choices, Section, Sections, python_versions

EARLIER_RELEASE = "0.1.0"  # the one that asked for less than the tables do now
# In a stack's folder: the requests that such a lock may lack, each with the one that it has instead, if any.
_CHANGED_REQUESTS = "format-1.yaml"


def is_format_1(lock: Sections) -> bool:
    return bool(lock) and not (CHOICES in lock and lock[CHOICES].envbuild)


def migrated(lock: Sections, planner: Planner, trust_addresses: bool = False) -> Sections:
    """Add the choices that the pins show, and a seal if their hashes show that the recipe is unchanged.

    0.1.0 left the recipe's addresses out of its hashes. Such a section is outdated, unless `trust_addresses`.
    """
    recorded, pins = lock.get(CHOICES), {name: section for name, section in lock.items() if name != CHOICES}
    plan = planner.plan_after_edit((recorded and recorded.choices) or Choices(), recorded.inputs if recorded else "")
    if len(_matching(plan, pins, True)) < len(pins):
        others = map(planner.plan, _earlier_defaults(plan, pins, planner))
        plan = max((plan, *others), key=lambda candidate: len(_matching(candidate, pins, True)))
    matching = _matching(plan, pins, trust_addresses)
    # It may lack the OS packages altogether, if it asked for none.
    needed = set(missing_sections(plan, {}))
    may_lack = {"apt" for old in _earlier_plans(plan) if not (old.apt or old.dnf)}
    is_whole = (needed - may_lack) | pins.keys() <= matching.keys()
    is_fresh = all(name in matching and matching[name].inputs == inputs_hash(plan, name, matching) for name in needed)
    release = EARLIER_RELEASE if is_whole and not is_fresh else __version__
    return with_choices(plan, {**pins, **matching}, is_whole, release)


def lacks_addresses(plan: Plan, lock: Sections) -> bool:
    """Whether it may be 0.1.0's lock of this very recipe. It may as well be a later one, and the addresses new."""
    return is_format_1(lock) and len(_matching(plan, lock, True)) > len(_matching(plan, lock, False))


def _matching(plan: Plan, lock: Sections, trust_addresses: bool) -> dict[str, Section]:
    """Find the sections that some release made for this recipe, under hashes that cover its addresses."""
    found: dict[str, Section] = {}
    for name in (name for name in section_names(plan) if name in lock):
        for earlier in _earlier_plans(plan) if name in PACKAGE_SECTIONS else [plan]:
            whole = inputs_hash(earlier, name, found)
            if whole and lock[name].inputs in (whole, inputs_hash(earlier, name, found, not trust_addresses)):
                found[name] = replace(lock[name], inputs=whole)
                break
    return found


def _earlier_plans(plan: Plan) -> Iterator[Plan]:
    """Yield the Plan, and then the Plan without each subset of what envbuild has come to ask for."""
    yield plan
    path = stack_folder(find_stack(plan.recipe.stack.name) or "") / _CHANGED_REQUESTS
    asked = {*plan.apt, *plan.conda, *(package.requirement for package in plan.packages)}
    changes = [item for item in (read_yaml(path) if path.is_file() else {}).items() if item[0] in asked]
    own = {index.url for index in plan.recipe.indexes}
    indexes = tuple(index if index.url in own else replace(index, packages=()) for index in plan.indexes)
    plan = replace(plan, indexes=indexes)
    for count in range(len(changes) + 1):
        yield from (_undone(plan, dict(some)) for some in combinations(changes, count))


def _undone(plan: Plan, changes: Mapping[str, str]) -> Plan:
    own_apt = {*plan.recipe.apt, *plan.search.choices.apt, *load_target(plan.expect.target).apt}
    packages = []
    for package in plan.packages:
        if package.layer not in (STACK, FRAMEWORK) or package.requirement not in changes:
            packages.append(package)
        elif earlier := changes[package.requirement]:
            packages.append(replace(package, requirement=earlier))
    return replace(
        plan,
        apt=tuple(name for name in plan.apt if name in own_apt or name not in changes),
        conda=tuple(spec for spec in plan.conda if spec in plan.recipe.conda or spec not in changes),
        packages=tuple(packages),
    )


def _earlier_defaults(plan: Plan, lock: Sections, planner: Planner) -> Iterator[Choices]:
    """Yield the releases that the lock may have been made with, since defaults move as the tables grow."""
    stack = load_stack(find_stack(plan.recipe.stack.name) or "", planner.project)
    name, held = plan.expect.framework, python_versions(lock)
    releases = [row.version for row in reversed(stack.releases)]
    versions = [""]
    distributions = load_framework(name, planner.project).distributions if name else ()
    if locked := next((held[flavour].partition("+")[0] for flavour in distributions if held.get(flavour)), ""):
        pairs = [pair for pair in stack.pairs if pair.framework == name and same_line(pair.version, locked)]
        releases = [version for version in releases if any(version in pair.stack for pair in pairs)]
        versions += [line_of(locked), *(pair.version for pair in pairs)]
    said = plan.recipe.stack.version
    for release in ["", *(version for version in releases if version != said and version.startswith(said))]:
        for version in dict.fromkeys(versions):
            yield replace(plan.search.choices, stack_version=release, framework_version=version)
