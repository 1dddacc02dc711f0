"""Where a lock's versions differ from those of the project's own lock, and why."""

from collections.abc import Iterator, Sequence

from envbuild.arch import CONDA_SUBDIRS
from envbuild.catalog.contribution import FRAMEWORK, STACK
from envbuild.catalog.frameworks import CONDA_BUILD, conda_distribution, framework_providing
from envbuild.catalog.needs import INSTALLERS, build_in_place_of
from envbuild.catalog.versions import line_of, starts_with
from envbuild.datafiles import Data
from envbuild.lock.installed import BasePython
from envbuild.lock.project_conda_pins import NOT_IN_CHANNEL
from envbuild.messages import Message, msg, plural, verbatim
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry, Sections, conda_distributions, entries_of, pip_installs
from envbuild.plan.project import locked_for
from envbuild.plan.project_conda import as_wheel
from envbuild.recipe.conda_line import CHANNEL, conda_name
from envbuild.recipe.projects.model import LockedConda
from envbuild.recipe.requirement_line import requirement_name


class Difference(Data, omit_defaults=False):
    name: str
    locked: str  # in the project's lock; empty if that has none
    taken: str  # empty if the image has none
    reason: Message


class Comparison(Data, omit_defaults=False):
    file: str
    same: int  # how many packages are as it locks them
    differences: tuple[Difference, ...]


def compare_with_project(plan: Plan, sections: Sections, base: BasePython | None) -> Comparison:
    """Compare a whole lock. `base` is the image's Python, if that is its base's."""
    assert plan.project
    conda = entries_of(sections, "conda")
    python = base.version if base else next(entry.version for entry in conda if entry.name == "python")
    locked = {name: pin.version for name, pin in locked_for(plan.project.locked, python, plan.arch).items()}
    by_conda = plan.project.conda.locked if plan.project.conda else ()
    # pip has only taken these over, and they are compared as conda's.
    for pin in (as_wheel(pin) for pin in by_conda):
        if pin in plan.project.locked:
            locked.pop(pin.name, "")
    entries = {entry.name: entry for entry in pip_installs(sections)}
    # A build of the framework is told by its source too; any other package's version says enough.
    taken = {
        name: f"{version} ({source})" if name in plan.project.swapped else version
        for source, versions in (("base", base.versions if base else {}), (CONDA_BUILD, conda_distributions(sections)))
        for name, version in versions.items()
    }
    taken |= {name: entry.version or entry.source for name, entry in entries.items()}
    with_python = {*INSTALLERS, *(name for entry in conda if entry.layer == "python" for name in entry.provides)}
    added = {name for name in conda_distributions(sections) if name not in with_python and not by_conda}
    added |= {name for name, entry in entries.items() if entry.version and name not in plan.project.located}
    differences = list(_python(plan, line_of(python)))
    for name in sorted(locked.keys() | (added if plan.project.has_lock else set())):
        if (before := locked.get(name, "")) != (after := taken.get(name, "")):
            reason = _why(plan, name, before, after, entries.get(name))
            if base and name not in {*entries, *plan.project.swapped} and after == base.versions.get(name):
                reason = msg("the base's other packages need that version")
            if kept := build_in_place_of(name, taken):
                reason = msg("{0} is another build of it, and they would write over each other", kept)
            before = before or (conda_distributions(sections).get(name, "") if by_conda else "")  # pip writes over it
            differences.append(Difference(name=name, locked=before, taken=after, reason=reason))
    same = len(locked.keys() - {difference.name for difference in differences})
    listed = {difference.name for difference in differences if difference.locked}
    of_conda = [row for row in _conda_differences(plan, conda, base) if row.name not in listed] if by_conda else []
    same += len({pin.name for pin in by_conda} - listed - {row.name for row in of_conda})
    return Comparison(file=plan.project.file, same=same, differences=(*differences, *of_conda))


def _conda_differences(plan: Plan, conda: Sequence[Entry], base: BasePython | None) -> Iterator[Difference]:
    assert plan.project and plan.project.conda
    pins, entries = {pin.name: pin for pin in plan.project.conda.locked}, {entry.name: entry for entry in conda}
    held = {package.name: f"{package.version} {package.build}" for package in base.conda} if base else {}
    for name in sorted(pins.keys() | entries.keys()):
        pin, entry = pins.get(name), entries.get(name)
        before = f"{pin.version} {pin.build}" if pin else ""
        build = entry.file.rpartition("-")[2].removesuffix(".conda").removesuffix(".tar.bz2") if entry else ""
        after = f"{entry.version} {build}" if entry else held.get(name, "")
        if before != after or (pin and entry and pin.channel != CHANNEL):
            reason = msg("the base has that version") if name in held else _why_in_conda(plan, name, pin, entry)
            yield Difference(name=name, locked=before, taken=after, reason=reason)


def _why_in_conda(plan: Plan, name: str, pin: LockedConda | None, entry: Entry | None) -> Message:
    assert plan.project and plan.project.conda
    conda = plan.project.conda
    if name in map(conda_name, plan.recipe.conda) or (not entry and name in conda.also_in_pip):
        return msg("the recipe asks for it")
    if not pin:
        if entry and entry.reason:
            return msg("the conda packages that differ need it")
        if name == "pip":
            return msg("every image has it")
        is_build = conda_distribution(name)
        return _stack_reason(plan) if is_build else msg("it is asked for, and {0} does not have it", plan.project.file)
    if name in conda.compiled and not pin.on_pypi:
        return msg("it loads only with conda's build of {0}; name its wheel under `pip:`", plan.expect.framework)
    if pin.channel != CHANNEL:
        return msg("conda packages come from conda-forge, not from `{0}`", pin.channel)
    if name in (*conda.left_out, *conda.rebuilt) or (name in conda.optional and not entry):
        return _stack_reason(plan)
    if pin.platform != CONDA_SUBDIRS[plan.arch]:
        return msg("{0} has no packages for {1}", plan.project.file, plan.arch)
    is_other_python = not starts_with(plan.project.python, plan.python_version)
    if is_other_python and {name, *map(conda_name, pin.depends)} & {"python_abi", "cpython"}:
        return msg("the image has Python {0}", plan.python_version)
    if not entry:
        return msg("conda-forge (or its mirror here) lacks it, or what needed it has moved")
    if entry.reason == NOT_IN_CHANNEL:
        return msg("conda-forge (or its mirror here) lacks the locked build")
    return msg("forced, since {0}", entry.reason) if entry.reason else msg("it goes with the others that have moved")


def _python(plan: Plan, taken: str) -> Iterator[Difference]:
    assert plan.project
    if (named := plan.project.python) and line_of(named) != taken:
        reason = _stack_reason(plan) if line_of(named) in plan.project.pythons else msg("the project rules it out")
        reason = msg("the recipe asks for it") if plan.recipe.python else reason
        yield Difference(name="python", locked=named, taken=taken, reason=reason)


def _stack_reason(plan: Plan) -> Message:
    expect = plan.expect
    stack = f"{expect.stack} {expect.stack_version}".strip()
    if not expect.framework:
        return msg("the stack is {0}", stack)
    if plan.twin or expect.stack == "cpu":
        return msg(
            "the image has {0}, built for the CPU and Python {1}", expect.framework, plan.python_version or "(base)"
        )
    framework = f"{expect.framework} {expect.framework_version}"
    return msg("the image has {0}, built for {1} on {2}", framework, stack, plan.arch)


def _why(plan: Plan, name: str, before: str, after: str, entry: Entry | None) -> Message:
    assert plan.project
    asked = plan.recipe.framework
    if name in map(requirement_name, plan.recipe.overrides):
        return msg("the recipe's `overrides:` asks for that")
    if (
        framework_providing(name)
        and asked
        and asked.version
        and not starts_with(before.partition("+")[0], asked.version)
    ):
        return msg("the recipe's `framework:` asks for {0}", asked.version)
    if name in plan.project.swapped or not entry or (not before and entry.layer in (STACK, FRAMEWORK)):
        return _stack_reason(plan)
    if before and plan.real_versions.get(name) == after:
        return msg("the real image has that version")
    if before:
        return (
            msg("forced, since {0}", entry.reason) if entry.reason else msg("it goes with the others that have moved")
        )
    if entry.reason:
        return msg("{0} needs it", entry.reason)
    return msg("it is asked for, and {0} does not have it", plan.project.file)


def comparison_lines(comparison: Comparison | None) -> list[Message]:
    """Say how many are the same, and list the others under their reasons."""
    if not comparison:
        return []
    same = plural(comparison.same, "{0} package is as {1} has it", "{0} packages are as {1} has them", comparison.file)
    lines = [msg("{0}; these differ:", same) if comparison.differences else same]
    for reason in dict.fromkeys(difference.reason for difference in comparison.differences):
        lines.append(msg("  {0}:", reason))
        lines += _rows([difference for difference in comparison.differences if difference.reason == reason])
    return lines


def _rows(differences: Sequence[Difference]) -> Iterator[Message]:
    """Yield a row for each move, and one line each for what is left out and what is added."""
    moved = [row for row in differences if row.locked and row.taken]
    for row in moved:
        yield verbatim(f"    {row.name.ljust(max(len(other.name) for other in moved))}  {row.locked} -> {row.taken}")
    if gone := [row.name for row in differences if not row.taken]:
        yield msg("    {0}", msg("left out: {0}", ", ".join(gone)))
    if added := [f"{row.name} {row.taken}" for row in differences if not row.locked]:
        yield msg("    {0}", msg("added: {0}", ", ".join(added)))
