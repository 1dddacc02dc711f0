"""Fitting a recipe to what its base image holds: the stack's and framework's releases, and the companions' source."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from envbuild.catalog.stacks import load_stack
from envbuild.catalog.versions import same_release, starts_with
from envbuild.errors import EnvbuildError, InputError, Position, Problem, RecipeError
from envbuild.image.files import ImageFiles
from envbuild.image.inventory import ImageInventory
from envbuild.image.pairing import stack_mismatches
from envbuild.lock.companions import companion_choices, no_companions
from envbuild.lock.conda import Unsolvable
from envbuild.lock.keys import fresh_sections, missing_sections, must_read_base
from envbuild.lock.resolve import Locking, Resolver
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import Choices, Sections, python_versions
from envbuild.progress import activity
from envbuild.project.workspace import Workspace
from envbuild.recipe.text import position_of


class VendorBase:
    def __init__(self, workspace: Workspace, resolver: Resolver) -> None:
        self.workspace, self.resolver, self.plan = workspace, resolver, resolver.plan
        self.stack = load_stack(self.plan.expect.stack, workspace.project)

    @cached_property
    def inventory(self) -> ImageInventory:
        plan, image = self.plan, self.resolver.image
        with activity(msg("Reading the files of {0}", plan.base.image)):
            files = ImageFiles(self.workspace.engine(), self.workspace.store, image)
        return ImageInventory(
            files, image, python=plan.python, stack=plan.expect.stack, framework=plan.expect.framework
        )

    def fitted(self, make: Callable[[Choices], Plan]) -> Plan:
        """The Plan, with the base's releases wherever the recipe says `from: base` and leaves them open."""
        recipe, choices = self.plan.recipe, self.plan.choices
        if recipe.stack.origin:
            choices = replace(choices, stack_version=self._stack_version())
        if recipe.framework and recipe.framework.origin:
            choices = replace(choices, framework_version=self._framework_version(), build="", companions=())
        plan = make(choices)
        if plan.python_version or not plan.packages:
            return plan
        resolver = Resolver(plan, self.workspace.fetcher(plan), self.resolver.locking)
        resolver.resolve(["base"])
        return make(companion_choices(resolver))

    def _stack_version(self) -> str:
        found, asked = self.inventory.stack_version, self.plan.recipe.stack
        known = [
            row.version
            for row in self.stack.releases
            if same_release(row.version, found) or starts_with(found, row.version)
        ]
        version = known[-1] if found and known else found
        fits = same_release(found, asked.version) or any(starts_with(each, asked.version) for each in (version, found))
        if found and not fits:
            raise RecipeError([self._differs(asked.version, f"{self.plan.expect.stack} {found}")])
        return version if re.fullmatch(r"[\w.+-]+", version, re.A) else ""

    def _framework_version(self) -> str:
        found, asked = self.inventory.framework_version, self.plan.recipe.framework
        assert asked
        if found and not (starts_with(found, asked.version) or starts_with(asked.version, found)):
            raise RecipeError([self._differs(asked.version, f"{self.plan.expect.framework} {found}")])
        return found

    def _differs(self, asked: str, found: str) -> Problem:
        where = position_of(asked, Position(Path(self.plan.recipe_files[0])))
        return Problem(
            where,
            "TODO",
            msg("the base holds {0}, not {1}", found, asked),
            msg("remove `version:`, or use another base"),
        )

    def check(self, plan: Plan, sections: Sections, failures: Mapping[str, EnvbuildError]) -> None:
        """Raises InputError if what was resolved does not go with the base."""
        if plan.choices.companions and not plan.python_version and isinstance(failures.get("conda"), Unsolvable):
            framework, reason = self.inventory.flavours_of(plan.expect.framework)[0], msg("conda-forge has none for it")
            raise no_companions(plan, framework.name, framework.version, plan.choices.companions, reason)
        if plan.recipe.stack.origin and not (failures or plan.twin):
            self._check_pairing(plan, sections)

    def _check_pairing(self, plan: Plan, sections: Sections) -> None:
        """Refuse what the check `compatibility` would fail once the image is built."""
        held = {} if plan.python_version else {name: one.version for name, one in self.inventory.distributions.items()}
        waived = {waiver.subject for waiver in plan.smoke.waive if waiver.check == "compatibility"}
        for mismatch in stack_mismatches(self.inventory, self.stack, held | python_versions(sections)):
            if mismatch.is_known_bad and mismatch.distribution not in waived:
                waiver = f"{{check: compatibility, subject: {mismatch.distribution}, reason: ...}}"
                ways = msg("{0}\nif you know that they work together, add {1} to `smoke.waive`", mismatch.fix, waiver)
                raise InputError("TODO", msg("{0}, which the base holds", mismatch.cause), ways)


def base_to_fit(workspace: Workspace, plan: Plan, locking: Locking) -> VendorBase | None:
    """None if the recipe takes nothing from a base image, or if its lock has decided all that depends on that."""
    missing = missing_sections(plan, fresh_sections(plan, locking.own))
    is_asked_again = locking.update.everything or locking.update.names or must_read_base(plan, locking.own)
    is_decided = not is_asked_again and {"base", "conda", "pip"}.isdisjoint(missing)
    if is_decided or not plan.base.image or (plan.python_version and not plan.recipe.stack.origin):
        return None
    resolver = Resolver(plan, workspace.fetcher(plan), locking)
    return None if resolver.resolve(["base"]).failures else VendorBase(workspace, resolver)
