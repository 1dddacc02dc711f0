"""The releases to try for a recipe that leaves them to its project: the project's own first, then the nearest."""

import re
from collections.abc import Iterator
from itertools import product

from msgspec.structs import replace

from envbuild.catalog.compat import Match
from envbuild.catalog.frameworks import FrameworkBuild, find_framework, load_framework
from envbuild.catalog.stacks.model import Stack
from envbuild.catalog.versions import same_line, same_release, starts_with, version_numbers
from envbuild.plan.framework import FLAVOUR, flavour_of
from envbuild.plan.pins import Choices
from envbuild.plan.project import ProjectSoftware
from envbuild.recipe.conda_line import CHANNEL
from envbuild.recipe.model import Recipe

PROJECT_BUILD, USUAL_BUILD = "project", "usual"


def choices_to_try(
    project: ProjectSoftware, recipe: Recipe, choices: Choices, stack_name: str, stack: Stack
) -> Iterator[Choices]:
    """Fill in what the choices leave open. The framework's version matters most, and the Python least."""
    said = recipe.framework
    is_same_framework = (find_framework(said.name) if said else choices.framework) == project.framework_name
    versions, stack_versions, pythons = [choices.framework_version], [choices.stack_version], [choices.python]
    if is_same_framework and project.framework and not (choices.framework_version or (said and said.origin)):
        nearest = _nearest_versions(project, stack, recipe.stack.version, project.stack == stack_name)
        versions = [*(version for version in nearest if starts_with(version, said.version if said else "")), ""]
    if project.stack == stack_name and not (choices.stack_version or recipe.stack.version or recipe.stack.origin):
        stack_versions = [project.stack_version, ""]
    is_own = not (recipe.stack.version or recipe.stack.origin) and choices.stack_version in ("", project.stack_version)
    if project.stack == stack_name and is_own and project.has_conda_framework:
        pin = project.conda.framework(project.framework_name)
        if not (pin and pin.channel == CHANNEL and choices.build in ("", PROJECT_BUILD)):
            stack_versions = [*_nearest_releases(project, stack), ""]
    if not (choices.python or recipe.python or (said and said.origin)):
        pythons = project.pythons
    for version, stack_version, python in product(versions, stack_versions, pythons):
        yield replace(choices, framework_version=version, stack_version=stack_version, python=python)


def _nearest_versions(project: ProjectSoftware, stack: Stack, release: str, is_own_stack: bool) -> list[str]:
    """List the framework's versions for that stack. A later one comes before an earlier, which lacks features."""
    wanted = project.framework_version
    pairs = [pair for pair in stack.pairs if pair.framework == project.framework_name]
    pairs = [pair for pair in pairs if any(same_release(known, release) for known in pair.stack)] or pairs
    # Wheels that hold the stack are published for each patch release.
    is_patch = any(stack.flavour_of(pair).bundled and same_line(pair.version, wanted) for pair in pairs)
    known = sorted(
        {row.version for row in pairs or load_framework(project.framework_name).releases}, key=version_numbers
    )
    later = [version for version in known if version_numbers(version) >= version_numbers(wanted)]
    ordered = [*later, *(version for version in reversed(known) if version not in later)]
    own = [wanted] if is_own_stack or is_patch or not pairs else []
    return list(dict.fromkeys([*own, *sorted(ordered, key=lambda version: not same_line(version, wanted))]))


def _nearest_releases(project: ProjectSoftware, stack: Stack) -> list[str]:
    """List the stack's releases that the framework has wheels for. An earlier one asks no more of the driver."""
    pairs = (pair for pair in stack.pairs if pair.framework == project.framework_name)
    known = {release for pair in pairs if same_line(pair.version, project.framework_version) for release in pair.stack}
    ordered, own = sorted(known, key=version_numbers), version_numbers(project.stack_version)
    earlier = [release for release in reversed(ordered) if version_numbers(release) <= own]
    nearest = [*earlier, *(release for release in ordered if release not in earlier)]
    return sorted(nearest, key=lambda release: version_numbers(release)[:1] != own[:1]) if own else []


def has_same_stack(project: ProjectSoftware, match: Match, twin: bool) -> bool:
    release = match.release.version if match.release and not twin else ""
    is_same_release = not (release and project.stack_version) or same_line(release, project.stack_version)
    return project.stack == ("cpu" if twin else match.stack_name) and is_same_release


def has_same_software(project: ProjectSoftware, match: Match, twin: bool) -> bool:
    """Whether the image has the stack and the releases that the project is locked for."""
    return has_same_stack(project, match, twin) and (not project.framework or _has_same_framework(project, match))


def _has_same_framework(project: ProjectSoftware, match: Match) -> bool:
    return (project.framework_name, project.framework_version) == (match.framework_name, match.framework_version)


def with_project_build(
    builds: list[FrameworkBuild], project: ProjectSoftware, match: Match, twin: bool, is_named: bool
) -> list[FrameworkBuild]:
    """Add the very build of the framework that the project locks, wherever it would serve.

    `is_named` says that the recipe names the stack's release.
    """
    if not (project.framework and _has_same_framework(project, match)):
        return builds
    requires = (f"{project.framework.name}=={project.framework.version}",)
    own = FrameworkBuild(name=PROJECT_BUILD, requires=requires, indexes=project.own_build_indexes())
    is_same = has_same_software(project, match, twin)
    # An empty choice means the first build, so each needs a name.
    builds = [replace(build, name=build.name or USUAL_BUILD) for build in builds or [FLAVOUR]]
    if project.has_conda_framework:
        by_conda = _from_conda(project, match, twin)
        # The stack's own build may need another release of the stack, which `choices_to_try` then finds.
        return by_conda if by_conda and is_named and not (twin or _has_wheels(match)) else [*by_conda, *builds]
    if project.conda.pins:  # conda's build would move the libraries that the project locks
        builds.sort(key=lambda build: bool(build.conda))
    if twin or not match.release:  # a build for a card runs on the CPU too, and is only larger
        return [own, *builds] if is_same else builds if project.build_index else [*builds, own]
    if not (is_same and flavour_of(match).bundled):
        return builds
    return [own, *builds] if _has_wheels(match) else [own]


def _has_wheels(match: Match) -> bool:
    rows = (pair for pair in match.stack.pairs if same_line(pair.version, match.framework_version))
    return not match.release or any(match.release.version in pair.stack for pair in rows)


def _from_conda(project: ProjectSoftware, match: Match, twin: bool) -> list[FrameworkBuild]:
    """Return conda-forge's build that the project locks if it would serve, or else that release's for the CPU."""
    if not (pin := project.conda.framework(project.framework_name)):
        return []
    is_for_cpu, release = twin or not match.release, f"{pin.name} =={pin.version}"
    if has_same_stack(project, match, twin) and pin.channel == CHANNEL and (is_for_cpu or flavour_of(match).bundled):
        # The start of a build string names the cards. The rest is held as any package's is, where it can be.
        cards = re.sub(r"(?:_|py\d|h[\da-f]{7}).*", "", pin.build)
        return [FrameworkBuild(name=PROJECT_BUILD, conda=(f"{release} {cards}*",))]
    return [FrameworkBuild(name=f"{CHANNEL}-cpu", conda=(f"{release} cpu*",))] if is_for_cpu else []
