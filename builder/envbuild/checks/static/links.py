"""Whether Python's extension modules and the stack's plug-ins find the libraries that they need."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, skipped, verdict
from envbuild.checks.report import Check
from envbuild.checks.static.late_libraries import LateLibrary, late_libraries
from envbuild.checks.static.library_fixes import missing_library_fix
from envbuild.image.inventory import ImageInventory
from envbuild.image.loader import LoadResult, Need
from envbuild.messages import msg
from envbuild.text import abbreviate

_OF_NO_USE_IN_A_JOB = ("_tkinter",)


def check_links(context: CheckContext) -> Iterator[Check]:
    inventory = context.inventory
    if not inventory.first_loads and not inventory.process.start.objects:
        yield skipped("links", msg("the image has no Python or plug-in that this user could load"))
        return
    loads = final_loads(inventory)
    absent = {need.name for outcome in loads.values() for need in outcome.unmet if inventory.is_from_host(need.name)}
    late = list(late_libraries(inventory, context.expect.imports.distributions))
    good = msg("{0} extension modules and plug-ins find their libraries", len(loads) + len(late))
    if absent:
        good += msg("; the host's driver supplies {0}", abbreviate(sorted(absent)))
    faults = [*_unmet(inventory, loads, late), *_undefined(inventory, loads, late), *_unreadable(inventory)]
    yield verdict("links", faults, good)


def final_loads(inventory: ImageInventory) -> dict[str, LoadResult]:
    """What fails alone may rely on the framework, or on its own package, having been imported first."""
    modules = inventory.python.modules if inventory.python else []
    unused = {module.path for module in modules if module.name in _OF_NO_USE_IN_A_JOB}
    return {
        path: inventory.warm.fork().load(path) if outcome.unmet else outcome
        for path, outcome in inventory.first_loads.items()
        if path not in unused
    }


def required(inventory: ImageInventory, broken: set[str]) -> set[str]:
    """The framework's own modules, and those of a package in which none works. Any other may be a mere option."""
    packages = defaultdict(set)
    for module in inventory.python.modules if inventory.python else ():
        if not module.standard and not inventory.is_vendors(module.path):
            packages[module.name.partition(".")[0]].add(module.path)
    whole = {path for paths in packages.values() if paths <= broken for path in paths}
    return broken & {*map(inventory.tree.real, inventory.essential), *whole}


def label(inventory: ImageInventory, path: str) -> str:
    return next(
        (each.name for each in (inventory.python.modules if inventory.python else ()) if each.path == path), path
    )


class _Root(NamedTuple):
    """Something that a job opens."""

    path: str
    outcome: LoadResult
    title: str
    vital: bool
    without: str = ""
    option_of: str = ""  # the distribution, if this is one of its optional libraries


class _Gap(NamedTuple):
    """A library, or a version of its symbols, that is missing."""

    need: Need
    root: _Root  # the most vital of those that lack it
    titles: dict[str, None]  # of them all, in order
    package: str  # the one that is at fault, if any is


def _roots(
    inventory: ImageInventory, loads: dict[str, LoadResult], late: list[LateLibrary], broken: set[str]
) -> list[_Root]:
    """Those that are broken, the vital ones first."""
    vital = {inventory.python.program if inventory.python else "", *required(inventory, broken)}
    roots = [_Root(path, outcome, label(inventory, path), path in vital) for path, outcome in loads.items()]
    roots += [
        _Root(
            each.path,
            each.outcome,
            msg("{0}'s {1}", each.distribution, posixpath.basename(each.path)),
            each.vital,
            each.without,
            "" if each.vital else each.distribution,
        )
        for each in late
    ]
    return sorted((root for root in roots if root.path in broken), key=lambda root: not root.vital)


def _unmet(inventory: ImageInventory, loads: dict[str, LoadResult], late: list[LateLibrary]) -> Iterator[Fault]:
    """One fault for the libraries that the same modules lack, and one for all of a distribution's options."""
    if inventory.python:
        loads = {**loads, inventory.python.program: inventory.process.start}
    outcomes = {**loads, **{each.path: each.outcome for each in late}}
    needs = {
        path: [need for need in each.unmet if not inventory.is_from_host(need.name)] for path, each in outcomes.items()
    }
    gaps: dict[tuple[str, str, str], _Gap] = {}
    for root in _roots(inventory, loads, late, {path for path in needs if needs[path]}):
        for need in needs[root.path]:
            package = inventory.owner_of(need.by) or inventory.owner_of(root.path)
            gaps.setdefault((need.name, need.version, package), _Gap(need, root, {}, package)).titles[root.title] = None
    groups: dict[tuple[str, str, str], list[_Gap]] = defaultdict(list)
    for gap in gaps.values():
        groups[gap.root.option_of or gap.root.path, gap.need.version and gap.need.name, gap.package].append(gap)
    for group in groups.values():
        yield _fault(inventory, group)


def _fault(inventory: ImageInventory, gaps: list[_Gap]) -> Fault:
    need, root, titles, package = gaps[0]
    who = abbreviate(list(titles), 2) + ("" if root.vital else " (optional)")
    if all(gap.need.by != root.path for gap in gaps):
        who += msg(", through {0},", posixpath.basename(need.by))
    without = f": {root.without}" if root.without else ""
    if need.version:
        versions = abbreviate([gap.need.version for gap in gaps], 3)
        cause = msg("{0} needs {1} of {2}, which {3} lacks{4}", who, versions, need.name, need.found, without)
        fix = msg("use a newer {0} (or base image), or a build made for this one", need.name)
        return Fault(root.vital, cause, fix, package or root.path)
    names = [gap.need.name for gap in gaps]
    cause = msg("{0} needs {1}, which the loader will not find{2}", who, abbreviate(names), without)
    return Fault(root.vital, cause, missing_library_fix(inventory, root.path, names), package or root.path)


def _undefined(inventory: ImageInventory, loads: dict[str, LoadResult], late: list[LateLibrary]) -> Iterator[Fault]:
    """A package may open a library for all to see in a way that no file tells, so a symbol must be nowhere to fail."""
    loader, start = inventory.loader, list(inventory.process.start.objects)
    in_use = [*inventory.in_use, *(path for each in late for path in each.outcome.objects)]
    outcomes = {**loads, **{each.path: each.outcome for each in late if each.vital}}
    absent: dict[str, list[str]] = {path: [] for path in start}
    for outcome in (outcome for outcome in outcomes.values() if not outcome.unmet):
        for each in (each for each in outcome.objects.values() if each.path not in absent):
            names = loader.undefined(each.elf.imported(), [*start, *outcome.objects])
            absent[each.path] = names and loader.undefined(names, in_use)
    broken = {path for path, each in outcomes.items() if not each.unmet and any(absent[name] for name in each.objects)}
    roots, told = _roots(inventory, loads, late, broken), set()
    # A vendor's libraries may count on its driver's symbols without linking it.
    doubtful = {path for root in roots if root.vital for path in root.outcome.objects if not inventory.is_vendors(path)}
    nowhere = set(loader.defined_nowhere(name for path in doubtful for name in absent[path]))
    for root in roots:
        for path in (path for path in root.outcome.objects if absent[path] and path not in told):
            told.add(path)
            certain = [name for name in absent[path] if name in nowhere]
            cause = msg(
                "{0}: nothing defines {1}, which {2} needs", root.title, abbreviate(certain or absent[path], 2), path
            )
            fix = msg("it was built against another version of a library; install a matching build")
            yield Fault(root.vital and bool(certain), cause, fix, inventory.owner_of(path) or path)


def _unreadable(inventory: ImageInventory) -> Iterator[Fault]:
    paths = [*inventory.essential, *inventory.plugins, *([inventory.python.program] if inventory.python else [])]
    for closed in filter(None, (inventory.tree.barrier(inventory.who, path) for path in paths)):
        fix = msg("open it to all users: chmod -R a+rX {0}", closed)
        yield Fault(True, msg("uid {0} may not read {1}", inventory.who.uid, closed), fix, closed)
