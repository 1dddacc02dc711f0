from collections.abc import Sequence

from packaging.utils import canonicalize_name

from envbuild.api._batch import Batch, RecipeName
from envbuild.datafiles import Data
from envbuild.errors import InputError, shown, suggestion
from envbuild.lock.changes import Change
from envbuild.lock.project_differences import Comparison
from envbuild.lock.resolve import Update
from envbuild.messages import msg
from envbuild.plan.asked import asked_versions
from envbuild.plan.assemble import architectures, read_recipe
from envbuild.progress import say
from envbuild.project.lock_file import with_recorded_lock
from envbuild.project.locking import lock_failure, project_comparison, update_lock
from envbuild.project.runs import as_a_run
from envbuild.project.selection import select
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from envbuild.text import abbreviate


class Locked(Data, omit_defaults=False):
    recipe: str
    platform: str
    lock: str
    changes: tuple[Change, ...]
    unlocked: tuple[str, ...]
    versions: dict[str, str]  # of Python, the framework and the packages that the recipe names
    project: Comparison | None  # with the lock of the recipe's `project:`
    failed: bool
    dry_run: bool  # nothing was written, and the other fields say what would be


@as_a_run
def lock(
    workspace: Workspace,
    recipes: Sequence[RecipeName] = (),
    *,
    everything: bool = False,
    arch: str = "",
    twin: bool = False,
    update: Sequence[str] | None = None,
    trust_pins: bool = False,
    dry_run: bool = False,
) -> Batch[Locked]:
    """Pin what is not pinned yet, for every architecture, and render again.

    `update` names pins to give up; an empty list gives up all. What cannot be resolved stays absent: see `errors`.
    `trust_pins` takes a lock that does not record the recipe's addresses as made from those.
    `dry_run` writes nothing in the project; with `update`, the changes are then what is outdated.
    """
    selections = select(workspace, recipes, everything, "render", arch, twin)
    batch: Batch[Locked] = Batch(len(selections))
    units: list[BuildUnit] = []
    for path, chosen, _ in selections:
        with batch.attempt(path.stem):
            file = read_recipe(path, workspace.project)
            arches = [chosen] if chosen or twin else architectures(file)
            units += [BuildUnit(workspace, file, name, twin) for name in arches]
    sections = (section for unit in units for section in unit.saved_sections(unit.file.path).values())
    pinned = [entry for section in sections for entry in section.entries]
    for name in update or ():
        if not any(map(Update(names=[name]).covers, pinned)):
            fix = suggestion(name, sorted({entry.name for entry in pinned}))
            raise InputError("unknown-name", msg("nothing named `{0}` is locked", name), fix)
    how = Update(everything=update is not None and not update, names=update or ())
    for before in units:
        with batch.attempt(before.plan.name):
            start = with_recorded_lock(before, trust_addresses=True, write=not dry_run) if trust_pins else before
            unit, changes, failures = update_lock(start, how, write=not dry_run)
            _notice_held(unit, how)
            if not dry_run:
                unit.render()
            locked = Locked(
                recipe=unit.plan.name,
                platform=unit.platform,
                lock=shown(unit.lock_path),
                changes=tuple(changes),
                unlocked=tuple(unit.unlocked),
                versions=asked_versions(unit.plan, unit.sections),
                project=project_comparison(unit),
                failed=bool(failures),
                dry_run=dry_run,
            )
            batch.results.append(locked)
            if failures:
                batch.errors.append((unit.plan.name, lock_failure(unit, failures)))
    return batch


def _notice_held(unit: BuildUnit, update: Update) -> None:
    if project := unit.plan.project:
        held = {pin.name for pin in project.locked}.difference(project.swapped)
        if conda := project.conda:
            held |= {canonicalize_name(pin.name) for pin in conda.locked if pin.name not in conda.left_out}
        if names := sorted(held if update.everything else held.intersection(map(canonicalize_name, update.names))):
            say(
                msg(
                    "{0} decides the version of {1}: update it with the project's own tool",
                    project.file,
                    abbreviate(names),
                )
            )
