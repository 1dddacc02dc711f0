"""One recipe for one platform in one project: its Plan, its lock, and where its files go."""

import shutil
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import MappingProxyType

from envbuild.errors import RecipeError, shown
from envbuild.fetch.snapshots import take_snapshot
from envbuild.lock.keys import fresh_sections, is_sealed, missing_sections, must_read_base, usable_sections
from envbuild.lock.local_files import has_changed
from envbuild.lock.migration import is_format_1, migrated
from envbuild.lock.model import read_lock
from envbuild.plan.assemble import Planner, architectures, platform_arch, read_recipe
from envbuild.plan.locked import LockedPlan, Snapshot
from envbuild.plan.model import Plan, platform_key
from envbuild.plan.order import check_layer_count, steps_of
from envbuild.plan.pins import CHOICES, Choices, Sections, python_versions
from envbuild.project.exclusions import Exclusions
from envbuild.project.workspace import Workspace
from envbuild.quoting import shell_words
from envbuild.recipe.find import shipped_folder
from envbuild.recipe.load import RecipeFile
from envbuild.render.instructions import inputs_folder
from envbuild.render.rendering import OWN_DOCKERFILE, present_text, rendered_text, write_rendering


class BuildUnit:
    """One recipe for one platform. It reads its lock once; after locking, `with_lock` gives the unit that goes on."""

    def __init__(
        self,
        workspace: Workspace,
        recipe: Path | RecipeFile,
        arch: str = "",
        twin: bool = False,
        plan: Plan | None = None,
        lock: Sections | None = None,
    ) -> None:
        self.workspace = workspace
        self.file = recipe if isinstance(recipe, RecipeFile) else read_recipe(recipe, workspace.project)
        self.lock_path = self._writable_lock(self.file.path)
        self.arch, real_arch = platform_arch(self.file, arch, twin)
        self.twin = twin
        # Those whose lock a twin may follow, the likeliest first.
        self.real_architectures = list(dict.fromkeys([real_arch, *architectures(self.file)])) if self.twin else []
        self.platform = platform_key(self.arch, self.twin)
        self.lock = self.in_current_format(self.saved_sections(self.file.path) if lock is None else lock)
        self.plan = plan or self.plan_for(self.lock)
        # A twin depends on the host, so it is no part of the committed rendering.
        folder = workspace.project / ".envbuild" / "twins" if twin else workspace.images_folder
        self.context = folder / self.plan.name
        is_default = self.plan.twin or self.plan.arch == architectures(self.file)[0]
        self.dockerfile = self.context / ("Dockerfile" if is_default else f"Dockerfile.{self.plan.arch}")

    @property
    def arguments(self) -> str:
        """How a command names this unit."""
        by_name = self.lock_path.parent == self.workspace.project / "recipes"
        recipe = shell_words(self.plan.name if by_name else shown(self.file.path))
        return f"{recipe} --cpu-twin" if self.plan.twin else f"{recipe} --arch {self.plan.arch}"

    def _writable_lock(self, recipe: Path) -> Path:
        """Return where a recipe's lock is written. A shipped lock is read-only, so changes to it go in the project."""
        in_project = self.workspace.project / "recipes" / f"{recipe.stem}.lock"
        return in_project if recipe.parent == shipped_folder().resolve() else recipe.with_suffix(".lock")

    def in_current_format(self, lock: Sections, trust_addresses: bool = False) -> Sections:
        return migrated(lock, self.planner, trust_addresses) if is_format_1(lock) else lock

    def plan_for(self, lock: Sections) -> Plan:
        """Build the Plan with the choices that a lock records, as far as they still hold."""
        if not (recorded := lock.get(CHOICES)):
            return self.planner.plan(Choices())
        choices = recorded.choices or Choices()
        plan = self.planner.plan(choices)
        # Where the recipe has only become looser or more exact, the lock is up to date, and the choices stay.
        if plan.hashes.software != recorded.software and lock.keys() - fresh_sections(plan, lock).keys() != {CHOICES}:
            return self.planner.plan(Choices(debian=choices.debian))
        if plan.hashes.packages == recorded.inputs or is_sealed(plan, lock):
            return plan
        return self.planner.plan_after_edit(choices, recorded.inputs)

    @cached_property
    def planner(self) -> Planner:
        """A twin's follows the real image, wherever that has an up-to-date lock."""
        inputs = self.file, self.workspace.project, self.arch, self.twin
        for arch in self.real_architectures:
            if self.saved_sections(self.file.path, arch):
                with suppress(RecipeError):  # the twin's own plan says what is wrong, if it matters there
                    real = BuildUnit(self.workspace, self.file, arch)
                    if "pip" in real.sections:
                        versions = {name: held for name, held in python_versions(real.sections).items() if held}
                        return Planner(*inputs, real.plan.search.all_choices, versions)
        return Planner(*inputs)

    def saved_sections(self, recipe: Path, platform: str = "") -> Sections:
        """Read this platform's sections, or another's, from a recipe's lock, fresh or not."""
        for path in dict.fromkeys([self._writable_lock(recipe), recipe.with_suffix(".lock")]):
            if sections := read_lock(path).platforms.get(platform or self.platform):
                return sections
        return {}

    @cached_property
    def sections(self) -> Sections:
        """The part of the lock that is up to date with the recipe and its local files."""
        fresh = usable_sections(self.plan, self.lock)
        changed = [name for name in fresh if any(has_changed(self.plan, name, pin) for pin in fresh[name].entries)]
        return fresh_sections(self.plan, {name: fresh[name] for name in fresh if name not in changed})

    @property
    def behind(self) -> list[str]:
        """The sections that this envbuild would resolve from another request than the release that wrote them."""
        saved = {name: section.inputs for name, section in self.lock.items()}
        return [name for name, section in self.sections.items() if saved.get(name) != section.inputs]

    def with_lock(self, lock: Sections, plan: Plan | None = None) -> "BuildUnit":
        """Return this unit with another lock. Unless it is given, the Plan is made with that lock's choices."""
        return BuildUnit(self.workspace, self.file, self.arch, self.twin, plan, lock)

    @property
    def unlocked(self) -> list[str]:
        return missing_sections(self.plan, self.sections) + ([CHOICES] if must_read_base(self.plan, self.lock) else [])

    @cached_property
    def text(self) -> str:
        check_layer_count(self.plan, steps_of(self.plan, self.sections))
        return rendered_text(self.plan, self.sections)

    def render(self, force: bool = False) -> bool:
        if self.plan.twin:
            self.workspace.private()
        if present_text(self.dockerfile) != self.text:
            self.keep_earlier_dockerfile()
        return write_rendering(self.dockerfile, self.text, force or self.plan.twin)

    @property
    def built_dockerfiles(self) -> tuple[Path, Path]:
        """The copy that the last build took, and the rendering."""
        return self.context / inputs_folder(self.plan) / OWN_DOCKERFILE, self.dockerfile

    @property
    def earlier_dockerfile(self) -> Path:
        return self.workspace.project / ".envbuild" / "earlier" / f"{self.plan.image_name}-{self.arch}.Dockerfile"

    def keep_earlier_dockerfile(self) -> None:
        """Save the Dockerfile of a release with lock format 1, which shows whether its image has the same files."""
        source = next(filter(Path.is_file, self.built_dockerfiles), None)
        if source and not self.earlier_dockerfile.exists() and is_format_1(self.saved_sections(self.file.path)):
            self.workspace.private("earlier").mkdir(exist_ok=True)
            shutil.copy2(source, self.earlier_dockerfile)

    @cached_property
    def snapshots(self) -> dict[str, Snapshot]:
        """The local files that go into the image. They are read once, here."""
        workspace, plan = self.workspace, self.plan
        rules = {path: Exclusions(workspace, plan, Path(path)) for path in plan.local_paths}
        return {path: take_snapshot(workspace.store, Path(path), rule.reason, rule.key) for path, rule in rules.items()}

    @cached_property
    def locked_plan(self) -> LockedPlan | None:
        """All that goes into the image; None while the lock is incomplete."""
        from envbuild.render.metadata import metadata_files

        if self.unlocked:
            return None
        plan = self.plan
        return LockedPlan(
            plan=plan,
            sections=MappingProxyType(dict(self.sections)),
            snapshots=MappingProxyType(self.snapshots),
            steps=steps_of(plan, self.sections),
            dockerfile=self.text,
            metadata=MappingProxyType(metadata_files(plan, self.sections)),
        )
