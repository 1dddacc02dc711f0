"""Fitting a recipe to what its base image holds: the stack's and framework's releases, and the companions' source."""

import re
from collections.abc import Mapping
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
from envbuild.lock.resolve import LockContext, Resolver
from envbuild.messages import msg
from envbuild.plan.assemble import Planner
from envbuild.plan.model import Plan
from envbuild.plan.pins import Sections, python_versions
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
        expect = plan.expect
        return ImageInventory(files, python=plan.python, stack=expect.stack, framework=expect.framework)

    def fitted(self, planner: Planner) -> Plan:
        """Build the Plan with the base's releases, wherever the recipe says `from: base` and leaves them open."""
        recipe, choices = self.plan.recipe, self.plan.search.choices
        if recipe.stack.origin:
            choices = replace(choices, stack_version=self._stack_version())
        if recipe.framework and recipe.framework.origin:
            choices = replace(choices, framework_version=self._framework_version(), build="", companions=())
        plan = planner.plan(choices)
        if plan.python_version or not plan.packages:
            return plan
        resolver = Resolver(plan, self.resolver.context)
        resolver.resolve(["base"])
        return planner.plan(companion_choices(resolver))

    def _stack_version(self) -> str:
        found, asked = self.inventory.stack_version, self.plan.recipe.stack
        versions = (row.version for row in self.stack.releases)
        known = [version for version in versions if same_release(version, found) or starts_with(found, version)]
        version = known[-1] if found and known else found
        fits = same_release(found, asked.version) or any(starts_with(held, asked.version) for held in (version, found))
        if found and not fits:
            raise self._mismatch(asked.version, f"{self.plan.expect.stack} {found}")
        return version if re.fullmatch(r"[\w.+-]+", version, re.A) else ""

    def _framework_version(self) -> str:
        found, asked = self.inventory.framework_version, self.plan.recipe.framework
        assert asked
        if found and not (starts_with(found, asked.version) or starts_with(asked.version, found)):
            raise self._mismatch(asked.version, f"{self.plan.expect.framework} {found}")
        return found

    def _mismatch(self, asked: str, found: str) -> RecipeError:
        where = position_of(asked, Position(Path(self.plan.recipe_files[0])))
        what, fix = msg("the base holds {0}, not {1}", found, asked), msg("remove `version:`, or use another base")
        return RecipeError([Problem(where, "base-mismatch", what, fix)])

    def check(self, plan: Plan, sections: Sections, failures: Mapping[str, EnvbuildError]) -> None:
        """Raise InputError if what was resolved does not go with the base."""
        companions = plan.search.choices.companions
        if companions and not plan.python_version and isinstance(failures.get("conda"), Unsolvable):
            framework, reason = self.inventory.flavours_of(plan.expect.framework)[0], msg("conda-forge has none for it")
            raise no_companions(plan, framework.name, framework.version, companions, reason)
        if failures or plan.twin or not plan.recipe.stack.origin:
            return
        # Refuse what the check `compatibility` would fail once the image is built.
        held = {} if plan.python_version else {name: one.version for name, one in self.inventory.distributions.items()}
        waived = {waiver.subject for waiver in plan.smoke.waive if waiver.check == "compatibility"}
        for mismatch in stack_mismatches(self.inventory, self.stack, held | python_versions(sections)):
            if mismatch.is_known_bad and mismatch.distribution not in waived:
                waiver = f"{{check: compatibility, subject: {mismatch.distribution}, reason: ...}}"
                waive = msg("if you know that they work together, add {0} to `smoke.waive`", waiver)
                what = msg("{0}, which the base holds", mismatch.cause)
                raise InputError("base-mismatch", what, mismatch.fix, waive, subject=mismatch.distribution)


def base_to_fit(workspace: Workspace, plan: Plan, context: LockContext) -> VendorBase | None:
    """Return the base to read, unless the recipe takes nothing from it, or the lock has decided all of that."""
    missing = missing_sections(plan, fresh_sections(plan, context.own))
    is_asked_again = context.update.everything or context.update.names or must_read_base(plan, context.own)
    is_decided = not is_asked_again and {"base", "conda", "pip"}.isdisjoint(missing)
    if is_decided or not plan.base.image or (plan.python_version and not plan.recipe.stack.origin):
        return None
    resolver = Resolver(plan, context)
    return None if resolver.resolve(["base"]).failures else VendorBase(workspace, resolver)
