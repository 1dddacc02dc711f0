"""The last layer of a recipe with `replace:`."""

import filecmp
import os
from collections.abc import Callable

from envbuild.build.context import REPLACE_FOLDER
from envbuild.build.job import Job
from envbuild.engines.engine import Image
from envbuild.files import digest_of, replacing, write_if_changed
from envbuild.imagefs.files import ImageFiles
from envbuild.imagefs.survey import Survey
from envbuild.progress import activity
from envbuild.render.dockerfile import inputs_folder
from envbuild.replace.layer import Layer
from envbuild.replace.swapping import swap


def write_replace_layer(job: Job, build_stage: Callable[[], Image], fresh: bool = False) -> None:
    """`build_stage` builds everything before the swap; unless `fresh`, it is called only if that has changed."""
    image, expect = _unpatched(job, build_stage, fresh), job.plan.expect
    with activity("Checking the replacements"):
        files = ImageFiles(job.workspace.engine(), job.workspace.store, image)
        layer = Layer(files)
        swap(files, Survey(files, image, python=expect.python), layer, job.plan.replace)
    destination = job.context / inputs_folder(job.plan) / REPLACE_FOLDER / "layer.tar"
    with replacing(destination) as draft:
        layer.write(draft)
        # Engines notice a change by a file's time and size, so the time moves only with the content.
        if destination.exists() and filecmp.cmp(draft, destination, shallow=False):
            before = destination.stat()
            os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))


def _unpatched(job: Job, build_stage: Callable[[], Image], fresh: bool) -> Image:
    engine = job.workspace.engine()
    copied = [job.local_digests[copy.path] for copy in job.plan.copies if copy.path]
    note = job.workspace.store.folder("images") / f"{digest_of([engine.name, job.text, job.metadata, copied])}.stage"
    if not fresh and note.is_file() and (image := engine.image(note.read_text())):
        return image
    image = build_stage()
    write_if_changed(note, image.id)
    return image
