"""The stack, the framework and the Python of a recipe, with the lock's choices where the recipe is silent."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace
from packaging.specifiers import SpecifierSet

from envbuild.catalog import stacks
from envbuild.catalog.compat import Match, Matcher, VersionRequest
from envbuild.catalog.contribution import Base, Contribution
from envbuild.catalog.frameworks import CONDA_BUILD, Framework, FrameworkBuild
from envbuild.catalog.stacks.model import StackSelection
from envbuild.catalog.versions import exact_version, same_release, specifier_for, starts_with
from envbuild.errors import InputError, Position, Problem, suggestion
from envbuild.messages import msg, verbatim
from envbuild.plan.framework import (
    builds_of,
    conda_spec,
    filled_index,
    flavour_of,
    framework_contribution,
    with_own_requirement,
)
from envbuild.plan.model import SearchState
from envbuild.plan.pins import Choices
from envbuild.plan.project import ProjectSoftware
from envbuild.plan.project_choices import PROJECT_BUILD, choices_to_try, has_same_software, with_project_build
from envbuild.plan.twin import twin_of_stack
from envbuild.plan.user_pins import RequiredPin, applies, conda_pins, conflicts, specifiers_by_name, user_pins
from envbuild.recipe.model import FrameworkSpec, PythonSpec, Recipe, StackSpec
from envbuild.recipe.text import Text, position_of


def _narrows(chosen: str, said: StackSpec | FrameworkSpec) -> bool:
    return chosen != said.version and starts_with(chosen, said.version)


class Software:
    """Matches releases for one image. For a twin, `real_arch` is that of the image that it stands for."""

    def __init__(
        self,
        recipe: Recipe,
        file: Path,
        project: Path | None,
        arch: str,
        real_arch: str,
        twin: bool,
        followed: ProjectSoftware | None = None,
    ) -> None:
        self.recipe, self.file, self.project, self.followed = recipe, file, project, followed
        self.arch, self.real_arch, self.twin = arch, real_arch, twin
        self.start = Position(file, 1, 1)
        self.asked = [
            *user_pins(recipe, self.start),
            *conda_pins(recipe, self.start),
            *(followed.limits() if followed else ()),
        ]
        self.pins = specifiers_by_name(pin for pin in self.asked if applies(pin.requirement, "", real_arch))
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self.choices = Choices()
        self.builds: list[FrameworkBuild] = []
        self.companions: dict[str, str] = {}
        self.parts: tuple[str, ...] = ()
        self.keeps_build = False  # the image has the very build that the project locks

    def match(self, base_os: str, choices: Choices) -> Match | None:
        """Find releases that go together. A choice counts only where the recipe is silent."""
        wanted = self.recipe.framework
        is_within = _narrows(choices.framework_version, wanted) if wanted else choices.framework
        self.choices = replace(
            choices,
            python="" if self.recipe.python or (wanted and wanted.origin) else choices.python,
            framework="" if wanted else choices.framework,
            framework_version=choices.framework_version if is_within else "",
            stack_version=choices.stack_version if _narrows(choices.stack_version, self.recipe.stack) else "",
            chip="" if self.recipe.stack.chip else choices.chip,
        )
        matcher, match = self._following(self.followed, base_os) if self.followed else self._attempt(base_os)
        self.problems += matcher.problems
        self.warnings += matcher.warnings
        if match:
            self.parts = self._optional_parts(match)
        return match

    def _following(self, followed: ProjectSoftware, base_os: str) -> tuple[Matcher, Match | None]:
        """Take the project's releases where nothing else decides, or else the nearest that go together."""
        choices, name = self.choices, stacks.find_stack(self.recipe.stack.name)
        choices = replace(choices, python=choices.python if choices.python in followed.pythons else "")
        if not self.recipe.framework:
            choices = replace(choices, framework=followed.framework_name or choices.framework)
        stack = stacks.load_stack(name, self.project) if name else None
        tries = list(choices_to_try(followed, self.recipe, choices, name, stack)) if name and stack else [choices]
        for self.choices in [*tries, tries[0]]:  # if none will do, the problems are those of the project's own
            matcher, match = self._attempt(base_os)
            if match and not matcher.problems:
                break
        return matcher, match

    def _optional_parts(self, match: Match) -> tuple[str, ...]:
        known = match.stack.optional_parts
        for typed in (typed for typed in self.recipe.stack.parts if typed.lower() not in known):
            fix = suggestion(typed, known) if known else msg("remove `with:`")
            what = msg("{0} has no optional part `{1}`", match.stack_name, typed)
            self.problems.append(Problem(position_of(typed, self.start), "unknown-name", what, fix))
        wanted = {*(typed.lower() for typed in self.recipe.stack.parts), *flavour_of(match).needs_parts}
        return tuple(name for name in known if name in wanted)

    def _attempt(self, base_os: str) -> tuple[Matcher, Match | None]:
        recipe, choices = self.recipe, self.choices
        framework = recipe.framework or (FrameworkSpec(name=choices.framework) if choices.framework else None)
        python = PythonSpec(version=choices.python) if choices.python else recipe.python
        stack = replace(
            recipe.stack, version=choices.stack_version or recipe.stack.version, chip=choices.chip or recipe.stack.chip
        )

        def with_version(version: str) -> tuple[Matcher, Match | None]:
            asked = framework
            if asked and version:
                asked = replace(asked, version=Text(version, position_of(asked.version or asked.name, self.start)))
            is_chosen = bool(version) and version == choices.framework_version
            request = VersionRequest(stack, asked, python, recipe.as_of, self.pins, is_chosen)
            if own := self.followed:
                held = stacks.find_stack(stack.name), stack.version, asked and asked.version
                is_built = bool(stack.version) and held == (own.stack, own.stack_version, own.framework_version)
                request = request._replace(pins=own.adapter_pins() | self.pins, is_built=is_built)
            matcher = Matcher(request, self.file, self.project)
            return matcher, matcher.match(self.real_arch, base_os, self.twin)

        matcher, match = with_version(choices.framework_version)
        if not (framework and match and match.framework) or framework.origin:
            return matcher, match
        # The user's own pin says which of the releases that `framework:` allows is meant.
        pinned = exact_version(self.pins.get(match.framework.distributions[0], SpecifierSet()))
        found = match.framework_version
        is_other = pinned and not (starts_with(pinned, found) or same_release(found, pinned))
        return with_version(pinned) if is_other and starts_with(pinned, framework.version) else (matcher, match)

    def search_state(self, match: Match, debian: str, follows_real_image: bool) -> SearchState:
        return SearchState(
            choices=self.choices,
            all_choices=replace(self._with_defaults(match), debian=debian),
            framework_is_open=self._is_open(match) and not follows_real_image,
            builds=tuple(build.name for build in self.builds),
            pin_positions={pin.name: str(pin.where) for pin in self.asked if pin.requirement.specifier},
        )

    def _with_defaults(self, match: Match) -> Choices:
        """Fill in the choices from the tables' defaults, which say nothing of what a base holds."""
        stack, framework, choices = self.recipe.stack, self.recipe.framework, self.choices
        if match.release and not stack.origin:
            choices = replace(choices, stack_version=choices.stack_version or match.release.version)
        if not (framework and framework.origin):
            choices = replace(choices, framework_version=choices.framework_version or match.framework_version)
        if self.builds and choices.build not in (build.name for build in self.builds):
            choices = replace(choices, build=self.builds[0].name)
        python = "" if self.recipe.python else match.python
        return replace(choices, python=python, chip="" if stack.chip else match.chip)

    def _is_open(self, match: Match) -> bool:
        """Whether `lock` may choose the framework's release. A vendor's adapter is for one, which the tables name."""
        asked = self.recipe.framework
        if not match.framework or (asked and (asked.origin or asked.version.count(".") > 1)):
            return False
        if self.followed and self.followed.framework and self.followed.framework_name == match.framework_name:
            return False
        return not match.pair or flavour_of(match).bundled

    def contributions(self, match: Match, base: Base, python: str) -> tuple[Contribution, Contribution]:
        """Return what the stack and the framework add to the Plan."""
        stack = framework = Contribution()
        where = position_of(self.recipe.stack.name, self.start)
        try:
            framework = self._framework(match, self.real_arch, False)
            stack = self._stack(match, base, python)
        except InputError as error:
            if not self.twin:
                self.problems.append(Problem(where, error.code, error.what, error.fix))
        pins = [pin for pin in self.asked if applies(pin.requirement, match.python, self.real_arch)]
        self.problems += conflicts(pins, self._required_pins(match, stack, framework))
        if self.twin:
            stack = twin_of_stack(match, stack, framework, python)
            with suppress(InputError):
                framework = self._framework(match, self.arch, True)
            if match.python:
                pins_of_conda = (pin for part in flavour_of(match).parts for pin in part.conda_pins)
                framework = replace(framework, conda=(*framework.conda, *pins_of_conda))
        self.warnings += [Problem(where, "stack-warning", verbatim(text)) for text in stack.warnings]
        return stack, framework

    def _framework(self, match: Match, arch: str, twin: bool) -> Contribution:
        followed = self.followed and self.followed.on(match.python, arch)
        self.keeps_build = bool(followed and has_same_software(followed, match, twin))
        if not match.framework:
            return Contribution()
        if match.framework_release:
            self.companions = match.framework.companion_limits(match.framework_release, self.pins)
        if self.recipe.framework and self.recipe.framework.origin:
            self.keeps_build = False
            return self._companions_for_base(match.framework)
        self.builds = builds_of(match, arch, twin)
        if followed:
            self.builds = with_project_build(self.builds, followed, match, twin, bool(self.recipe.stack.version))
        build = next((row for row in self.builds if row.name == self.choices.build), next(iter(self.builds), None))
        if (followed and followed.has_conda_framework) or any(row.name == PROJECT_BUILD for row in self.builds):
            self.keeps_build = bool(build and build.name == PROJECT_BUILD)
        if build and build.name == PROJECT_BUILD:
            return with_own_requirement(match, arch, build, twin)
        framework = framework_contribution(match, arch, build)
        if not (build and build.conda):
            return framework
        # PyPI's are compiled against PyPI's build of the framework.
        names = [name for name in self.companions if name in self.pins or name in self.choices.companions]
        specs = (conda_spec(name, self.companions[name], "" if twin else self.pins.get(name, "")) for name in names)
        return replace(framework, conda=(*framework.conda, *specs))

    def _companions_for_base(self, framework: Framework) -> Contribution:
        """Add the companions of a base's framework. The choice `build` is conda's, or its local version label."""
        label, names = self.choices.build, self.choices.companions
        if label == CONDA_BUILD:
            specs = (conda_spec(name, self.companions.get(name, ""), self.pins.get(name, "")) for name in names)
            return Contribution(conda=tuple(specs))
        sources = (row for row in framework.companion_sources if row.indexes and re.fullmatch(row.label, label))
        indexes = (index for row in sources for index in row.indexes if names)
        return Contribution(indexes=tuple(filled_index(index, {"label": label}) for index in indexes))

    def _stack(self, match: Match, base: Base, python: str) -> Contribution:
        if not match.release:
            return Contribution()
        selection = StackSelection(
            name=match.stack_name,
            stack=match.stack,
            release=match.release,
            chip=match.chip,
            arch=self.real_arch,
            base=base,
            python=python,
            flavour=(match.pair.flavour or match.pair.framework) if match.pair else "",
            install=not self.recipe.stack.origin and not flavour_of(match).bundled,
            from_base=bool(self.recipe.stack.origin),
            framework=match.framework_name,
            framework_version=match.framework_version,
            parts=self.parts,
        )
        return stacks.contribute(match.stack_name, selection)

    def _required_pins(self, match: Match, stack: Contribution, framework: Contribution) -> Iterator[RequiredPin]:
        wanted, asked = self.recipe.stack, self.recipe.framework
        title = f"{match.stack_name} {match.release.version if match.release else ''}".strip()
        for text in (*stack.constraints, *match.stack.chip(match.chip).constraints):
            yield RequiredPin(text, title, position_of(wanted.version or wanted.name, self.start))
        if not match.framework or not match.framework_version[:1].isdigit() or (asked and asked.origin):
            return
        texts = [package.requirement for package in framework.packages if package.requirement]
        texts.append(match.framework.distributions[0] + specifier_for(match.framework_version))
        texts += [*framework.constraints, *(name + limit for name, limit in self.companions.items())]
        where = position_of(asked and (asked.version or asked.name), self.start)
        yield from (RequiredPin(text, f"{match.framework_name} {match.framework_version}", where) for text in texts)
