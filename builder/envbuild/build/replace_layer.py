"""The last layer of a recipe with `replace:`."""

import filecmp
import os
from collections.abc import Callable
from pathlib import Path

from envbuild.engines.model import Image
from envbuild.fetch.snapshots import stored_file
from envbuild.files import atomic_write, digest_of, write_if_changed
from envbuild.image.files import ImageFiles
from envbuild.image.inventory import ImageInventory
from envbuild.image.patch.apply import replace_libraries
from envbuild.image.patch.layer import PatchLayer
from envbuild.messages import msg
from envbuild.plan.locked import LockedPlan
from envbuild.progress import activity
from envbuild.project.workspace import Workspace
from envbuild.render.context import REPLACE_FOLDER
from envbuild.render.instructions import inputs_folder


def write_replace_layer(
    workspace: Workspace, locked: LockedPlan, context: Path, build_stage: Callable[[], Image], fresh: bool
) -> None:
    """Write the layer into the context. `build_stage` builds all that comes before it, if that changed or `fresh`."""
    plan, store = locked.plan, workspace.store
    image = _unpatched(workspace, locked, build_stage, fresh)
    taken = [(entry, locked.snapshots[entry.source]) for entry in plan.replace]
    wanted = [(entry, stored_file(store, snapshot.files[0], snapshot)) for entry, snapshot in taken]
    with activity(msg("Checking the replacements")):
        files = ImageFiles(workspace.engine(), store, image, locked.plan.python)
        layer = PatchLayer(files)
        replace_libraries(ImageInventory(files, python=plan.expect.python), layer, wanted)
    destination = context / inputs_folder(plan) / REPLACE_FOLDER / "layer.tar"
    with atomic_write(destination) as draft:
        layer.write(draft)
        # Engines notice a change by a file's time and size, so the time moves only with the content.
        if destination.exists() and filecmp.cmp(draft, destination, shallow=False):
            before = destination.stat()
            os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))


def _unpatched(workspace: Workspace, locked: LockedPlan, build_stage: Callable[[], Image], fresh: bool) -> Image:
    """Return the stage before the replacement. It keeps its tag, so that the next library needs only one build."""
    engine = workspace.engine()
    copied = [locked.snapshots[copy.path].digest for copy in locked.plan.copies if copy.path]
    key = digest_of([engine.name, locked.dockerfile, dict(locked.metadata), copied])
    note = workspace.store.folder("images") / f"{key}.stage"
    if not fresh and note.is_file() and (image := engine.image(note.read_text())):
        return image
    image = build_stage()
    write_if_changed(note, image.id)
    return image
