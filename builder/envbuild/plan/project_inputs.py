"""Adding a project's dependencies to a Plan, less the part that another stack replaces."""

import os
import re
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from envbuild.catalog.compat import Match
from envbuild.catalog.contribution import USER, Contribution
from envbuild.catalog.frameworks import framework_providing
from envbuild.catalog.needs import is_within
from envbuild.catalog.stacks import wheels_of_others
from envbuild.catalog.versions import never_meet, specifier_for
from envbuild.errors import Position
from envbuild.files import path_of_url
from envbuild.messages import msg
from envbuild.plan.framework import conda_spec
from envbuild.plan.inputs import Inputs
from envbuild.plan.model import CondaPlan, ProjectPlan
from envbuild.plan.project import ProjectSoftware, locked_for
from envbuild.plan.project_choices import has_same_stack
from envbuild.plan.user_pins import marker_holds
from envbuild.recipe.conda_line import conda_name
from envbuild.recipe.model import PipEntry, Recipe
from envbuild.recipe.projects.model import PackageSource
from envbuild.recipe.requirement_line import ARCHIVE_SUFFIXES, requirement_name
from envbuild.recipe.text import Text, position_of, read_text
from envbuild.secrets import holds_secret
from envbuild.text import matches_any

_WEB_LOGIN = re.compile(r"""https?://[^/\s"']+@""")


class ProjectInputs:
    def __init__(
        self, recipe: Recipe, software: ProjectSoftware, match: Match, arch: str, twin: bool, keeps_build: bool
    ) -> None:
        self.recipe, self.project, self.python, self.arch = recipe, software.project, match.python, arch
        software = self.software = software.on(match.python, arch)
        pythons = self.pythons = [match.python] if match.python else software.pythons  # a base's may be any
        selections = (locked_for(software.locked, python, arch).values() for python in pythons)
        self.locked = list({(pin.name, pin.version): pin for pins in selections for pin in pins}.values())
        self.swapped = set() if keeps_build else {pin.name for pin in self.locked if software.is_for_build(pin)}
        self.foreign = () if keeps_build else wheels_of_others("" if twin else match.stack_name)
        self.locked = [pin for pin in self.locked if pin.name in self.swapped or pin not in software.from_conda]
        self.keeps_build, self.keeps_stack = keeps_build, has_same_stack(software, match, twin)

    def _select_conda(self, framework: Iterable[str], named: Collection[str]) -> tuple[CondaPlan | None, list[str]]:
        """Return what stays of its conda packages, and their specs. Some of the others become pip's."""
        if not (self.project.conda or self.project.conda_locked):
            return None, []
        plan, specs, wheels = self.software.conda.select(
            self.software.framework_name, self.keeps_build, self.keeps_stack, set(map(conda_name, framework)), named
        )
        self.locked += wheels
        self.swapped |= {pin.name for pin in wheels}
        return plan, specs

    def _yielding_to(self, constraints: Iterable[str]) -> set[str]:
        """Return the locked packages whose version the stack or the framework rules out."""
        limits = [Requirement(text) for text in constraints]
        return {
            pin.name
            for pin in self.locked
            for limit in limits
            if canonicalize_name(limit.name) == pin.name and not is_within(pin.version, limit.specifier)
        }

    def add_to(
        self, inputs: Inputs, constraints: Iterable[str], framework_specs: Iterable[str]
    ) -> tuple[ProjectPlan, Contribution]:
        """Add its packages to those of the recipe, which come first where both name a source.

        The project's own limits on a package yield to the `constraints` of the stack and the framework.
        """
        named = {package.name for package, _ in inputs.packages}
        conda, specs = self._select_conda(framework_specs, named)
        self.loosened = self.swapped | self._yielding_to(constraints)
        assert self.recipe.project
        project, start = self.project, position_of(self.recipe.project.path, inputs.start)
        sources = [source for source in project.sources if self._applies(source.marker) and source.name not in named]
        lines = [*self._requirements({source.name for source in sources}), *map(self._source_line, sources)]
        lines += [self._built(pin.name, pin.name) for pin in self.locked if self._has_own_build(pin.name)]
        if project.is_package if self.recipe.project.install is None else self.recipe.project.install:
            lines.append(Text(f"-e {project.folder.as_uri()}", start))
        for url in (index.url for index in project.indexes if index.url.startswith("file:")):
            typed = project.portable(path_of_url(url))
            inputs.requirements.index_folders[url] = Text(typed, Position(project.file))
        earlier = set(inputs.folders)
        inputs.add_pip(lines, USER)
        self._refuse_logins(inputs)
        for line in project.constraints:
            if requirement_name(line) not in self.loosened:
                inputs.requirements.add(line, as_constraint=True)
        forced = {*map(requirement_name, self.recipe.overrides), *self.loosened}
        overrides = [line for line in project.overrides if requirement_name(line) not in forced]
        plan = ProjectPlan(
            file=project.file.name,
            read=tuple(map(str, project.read)),
            has_lock=project.has_lock,
            python=project.python,
            pythons=tuple(self.software.pythons),
            locked=tuple(self.locked),
            swapped=tuple(sorted(self.swapped)),
            loosened=tuple(sorted(self.loosened)),
            optional=tuple(sorted(filter(self.software.comes_with_build, self.swapped))),
            located=tuple(source.name for source in sources),
            private=tuple(index.name for index in self.software.indexes if index.name != "pypi"),
            overrides=inputs.parsed(line for line in overrides if not framework_providing(requirement_name(line))),
            excluded=tuple(project.excluded),
            uv_settings=project.uv_settings,
            folders=tuple(name for name in inputs.folders if name not in earlier),
            conda=conda,
        )
        return plan, Contribution(indexes=tuple(self.software.indexes), conda=(*specs, *self._python_limits(inputs)))

    def _refuse_logins(self, inputs: Inputs) -> None:
        """Refuse a login in a pyproject.toml that goes into the image with its package."""
        manifests = (path for path in self.project.read if path.name == "pyproject.toml")
        for path in (path for path in manifests if any(map(path.is_relative_to, inputs.folders.values()))):
            for number, line in enumerate(read_text(path).splitlines(), 1):
                if not line.lstrip().startswith("#") and any(map(holds_secret, _WEB_LOGIN.findall(line))):
                    what = msg("this address holds a password or token, and the file goes into the image")
                    fix = msg(
                        "move the login to ~/.netrc, or write it as `{0}`; or set `project.install: false`", "${VAR}"
                    )
                    inputs.add_problem(Text("", Position(path, number, 1)), "secret-in-image", what, fix)

    def _python_limits(self, inputs: Inputs) -> tuple[str, ...]:
        """Refuse a Python that the project rules out. Return a spec for conda, if it rules out late patch releases."""
        limits, asked = SpecifierSet(self.project.python_range), self.recipe.python
        if not self.python:
            return ()
        if asked and never_meet(limits, SpecifierSet(specifier_for(self.python))):
            where = position_of(self.project.python_range, Position(self.project.file))
            what = msg("the project needs Python {0} ({1}), not {2}", self.project.python_range, where, self.python)
            inputs.add_problem(asked.version, "pin-conflict", what, msg("set `python: {0}`", self.software.pythons[0]))
        is_decided = self.python.count(".") > 1 or limits.contains(f"{self.python}.99")
        return () if is_decided else (conda_spec("python", limits),)

    def _applies(self, marker: object) -> bool:
        return any(marker_holds(str(marker or ""), python, self.arch) for python in self.pythons)

    def _requirements(self, located: Collection[str]) -> Iterator[Text]:
        """Yield what the project declares. If it declares nothing, all that it locks is taken as asked for."""
        valid = {line for line, _ in self.software.declared}
        yield from (line for line in self.project.requirements if line not in valid)
        declared = self.software.declared
        if not (self.project.requirements or self.project.sources or self.project.is_package):
            own = (pin.name for pin in self.locked if not self.software.comes_with_build(pin.name))
            declared = [(Text(name, Position(self.project.file)), Requirement(name)) for name in dict.fromkeys(own)]
        locked = {pin.name for pin in self.locked}
        for line, wanted in declared:
            name = canonicalize_name(wanted.name)
            is_framework = name in locked and framework_providing(name) == self.software.framework_name != ""
            is_foreign = name in locked and matches_any(name, self.foreign)
            if name in located or is_framework or is_foreign or not self._applies(wanted.marker):
                continue
            yield Text(str(_at_any_version(wanted)), line.where) if name in self.loosened else line

    def _source_line(self, source: PackageSource) -> PipEntry:
        declared = (wanted for _, wanted in self.software.declared if canonicalize_name(wanted.name) == source.name)
        extras = ",".join(sorted({extra for wanted in declared for extra in wanted.extras}))
        extras, marker = extras and f"[{extras}]", source.marker and f" ; {source.marker}"
        line, limits = f"{source.name}{extras} @ {source.location}{marker}", extras + marker
        address, hash_sign, fragment = source.location.partition("#")
        if address.startswith("file:") and address.endswith(ARCHIVE_SUFFIXES):  # a path is alike in every checkout
            line = os.path.join(".", self.project.portable(path_of_url(address))) + hash_sign + fragment + limits
        if source.name in self.project.builds and not (source.editable or ".whl" in source.location):
            return self._built(source.name, line)
        return Text(f"-e {line}" if source.editable else line, Position(self.project.file))

    def _has_own_build(self, name: str) -> bool:
        files = [file for pin in self.locked if pin.name == name for file in pin.files]
        return name in self.project.builds and not any(file.endswith(".whl") for file in files)

    def _built(self, name: str, line: str) -> PipEntry:
        return replace(self.project.builds[name], name=Text(line, Position(self.project.file)))


def _at_any_version(wanted: Requirement) -> Requirement:
    loose = Requirement(str(wanted))
    loose.specifier, loose.url = SpecifierSet(), None
    return loose
