import posixpath
from collections.abc import Sequence
from pathlib import Path

from envbuild.build.model import Built
from envbuild.build.patch import patch_image
from envbuild.catalog.targets import require_target
from envbuild.errors import InputError
from envbuild.image_names import is_reference
from envbuild.messages import msg
from envbuild.plan.labels import read_labels
from envbuild.project.runs import as_a_run
from envbuild.project.workspace import Workspace
from envbuild.recipe.model import Replacement


def replacement(text: str, force: bool = False) -> Replacement:
    """Read `LIB=FILE`, where LIB is a library's name or its whole path in the image."""
    library, _, source = text.partition("=")
    if not (library and source) or ("/" in library and not library.startswith("/")):
        fix = msg("give LIB=FILE, as in libexample.so=fixes/libexample.so")
        raise InputError("bad-option", msg("--replace cannot be `{0}`", text), fix)
    path, source = library if "/" in library else "", str(Path(source).expanduser())
    return Replacement(library=posixpath.basename(library), source=source, path=path, force=force)


@as_a_run
def patch(
    workspace: Workspace,
    image: str,
    tag: str,
    *,
    replace: Sequence[Replacement] = (),
    restore: Sequence[str] = (),
    target: str = "",
) -> Built:
    """Add one layer to any image: replaced or restored libraries, and a target's user. Nothing in it is run."""
    platform = require_target(target or "generic")
    if not (replace or restore or platform.account):
        fix = msg("give --replace LIB=FILE, --restore LIB, or a --target platform")
        raise InputError("bad-option", msg("there is nothing to change"), fix)
    if not is_reference(tag):
        fix = msg("give NAME:TAG, with the name in lower case")
        raise InputError("bad-name", msg("`{0}` cannot name an image", tag), fix)
    for entry in replace:
        if not Path(entry.source).is_file():
            fix = msg("name the file to put in place of {0}", entry.library)
            raise InputError("file-missing", msg("{0} is not a file", entry.source), fix)
    built = patch_image(workspace, image, tag, replace, restore, target.lower() or "generic")
    labels = read_labels(built.labels)
    return Built(recipe=labels.recipe, tag=tag, id=built.id, arch=built.arch, twin=labels.twin)
