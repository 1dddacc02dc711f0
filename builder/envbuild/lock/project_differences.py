"""Where a lock's versions differ from those of the project's own lock, and why."""

from collections.abc import Iterator, Sequence

from envbuild.catalog.contribution import FRAMEWORK, STACK
from envbuild.catalog.frameworks import framework_providing
from envbuild.catalog.needs import INSTALLERS
from envbuild.catalog.versions import line_of
from envbuild.datafiles import Data
from envbuild.messages import Message, msg, plural, verbatim
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry, Sections, entries_of, pip_installs, python_versions
from envbuild.plan.project import locked_for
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


def compare_with_project(plan: Plan, sections: Sections) -> Comparison | None:
    """None unless the project pins something, and the Python packages are locked."""
    if not (plan.project and plan.project.locked and "pip" in sections):
        return None
    python = next((entry.version for entry in entries_of(sections, "conda") if entry.name == "python"), "")
    pins = locked_for(plan.project.locked, python or plan.project.pythons[0], plan.arch)
    locked, taken = {name: pin.version for name, pin in pins.items()}, python_versions(sections)
    entries = {entry.name: entry for entry in pip_installs(sections)}
    located = {name for name, entry in entries.items() if not entry.version or entry.source in ("file", "git")}
    differences = list(_python(plan))
    for name in sorted(locked.keys() | (taken.keys() - located if plan.project.has_lock else set())):
        before, entry = locked.get(name, ""), entries.get(name)
        after = taken.get(name, "") or (entry.source if entry else "")
        if not (entry or name in taken or python or name in plan.project.optional):
            continue  # the base's Python has it: no pin would differ from it
        if not entry and after and name in plan.project.swapped:
            after += " (conda-forge)"
        if before != after and (before or entry or name not in _with_python(sections)):
            differences.append(
                Difference(name=name, locked=before, taken=after, reason=_why(plan, name, before, after, entry))
            )
    same = len(locked.keys() - {difference.name for difference in differences})
    return Comparison(file=plan.project.file, same=same, differences=tuple(differences))


def _with_python(sections: Sections) -> set[str]:
    """Return the distributions that come with the interpreter."""
    return {
        *INSTALLERS,
        *(name for pin in entries_of(sections, "conda") if pin.layer == "python" for name in pin.provides),
    }


def _python(plan: Plan) -> Iterator[Difference]:
    assert plan.project
    named, taken = plan.project.python, line_of(plan.python_version)
    if named and taken and line_of(named) != taken:
        reason = _stack_reason(plan) if line_of(named) in plan.project.pythons else msg("the project rules it out")
        reason = msg("the recipe asks for it") if plan.recipe.python else reason
        yield Difference(name="python", locked=named, taken=taken, reason=reason)


def _stack_reason(plan: Plan) -> Message:
    expect = plan.expect
    stack = f"{expect.stack} {expect.stack_version}".strip()
    if not expect.framework:
        return msg("the stack is {0}", stack)
    framework = f"{expect.framework} {expect.framework_version}"
    if plan.twin or expect.stack == "cpu":
        return msg("the image has {0}, built for the CPU", framework)
    return msg("the image has {0}, built for {1} on {2}", framework, stack, plan.arch)


def _why(plan: Plan, name: str, before: str, after: str, entry: Entry | None) -> Message:
    assert plan.project
    asked = plan.recipe.framework
    if name in map(requirement_name, plan.recipe.overrides):
        return msg("the recipe's `overrides:` asks for that")
    if framework_providing(name) and asked and asked.version and before.partition("+")[0] != after.partition("+")[0]:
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


def comparison_lines(comparison: Comparison) -> list[Message]:
    """Say how many are the same, and list the others under their reasons."""
    same = plural(comparison.same, "{0} package is as {1} has it", "{0} packages are as {1} has them", comparison.file)
    lines = [msg("{0}; these differ:", same) if comparison.differences else same]
    for reason in dict.fromkeys(difference.reason for difference in comparison.differences):
        lines.append(msg("  {0}:", reason))
        lines += _rows([difference for difference in comparison.differences if difference.reason == reason])
    return lines


def _rows(differences: Sequence[Difference]) -> Iterator[Message]:
    width = max(len(difference.name) for difference in differences)
    for row in differences:
        yield verbatim(f"    {row.name.ljust(width)}  {row.locked or '-'} -> {row.taken or '-'}")
