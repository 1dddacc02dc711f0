"""Finding the copy of a library that is really loaded."""

import posixpath
import re
from difflib import get_close_matches

from envbuild.errors import InputError
from envbuild.image.inventory import ImageInventory
from envbuild.image.patch.record import ORIGINALS, read_record
from envbuild.image.tree import is_below
from envbuild.messages import Message, joined, msg

_WHEEL_SUFFIX = re.compile(r"-[0-9a-f]{8}(?=[.-])")  # auditwheel adds it to the libraries that it bundles


def goes_by(file: str, library: str) -> bool:
    """Tell whether a file is that library: libcudnn.so.9.1.0 and libcudnn-1a2b3c4d.so.9 both go by libcudnn.so."""
    return any(f"{name}.".startswith(f"{library}.") for name in (file, _WHEEL_SUFFIX.sub("", file)))


def locate(inventory: ImageInventory, library: str, path: str = "") -> str:
    """Return the path of the library's copy that is in use, with links followed."""
    tree = inventory.tree
    names = {file: posixpath.basename(file) for file in tree.nodes if ".so" in file and not is_below(file, ORIGINALS)}
    named = [file for file, name in names.items() if goes_by(name, library) and tree.elf(file)]
    # A forced replacement may be no library at all.
    replaced = [file for file, entry in read_record(tree).items() if entry.library == library and tree.real(file)]
    copies = sorted({*map(tree.real, named), *replaced})
    if path:
        if chosen := next(filter(tree.elf, (path, f"{path}/{library}")), ""):
            return tree.real(chosen)
        what = msg("the image has no library at {0}", path)
        raise InputError("unknown-name", what, joined([msg("it has:"), *copies], "\n  ") if copies else "")
    if not copies:
        fix = _near_names(library, sorted({name for file, name in names.items() if tree.elf(file)}))
        raise InputError("unknown-name", msg("the image has no library named {0}", library), fix)
    own = [file for file in copies if (elf := tree.elf(file)) and elf.arch == inventory.image.arch] or copies
    if set(own) <= set(tree.names_beside(own[0])):
        return own[0]
    by_name = {tree.real(found) for file in named if (found := inventory.loader.find(names[file]))}
    used = [file for file in own if file in inventory.in_use] or [file for file in own if file in by_name]
    if not used:
        what = msg("nothing shows which {0} is in use", library)
    elif set(used) <= set(tree.names_beside(used[0])):
        return used[0]
    else:
        what = msg("{0} copies of {1} are in use", len(used), library)
    fix = joined([msg("choose one with `path:` in a recipe, or with --replace PATH=FILE:"), *(used or own)], "\n  ")
    raise InputError("ambiguous-file", what, fix, subject=library)


def _near_names(library: str, known: list[str]) -> Message:
    containing = [name for name in known if library.lower().partition(".")[0] in name.lower()]
    if near := list(dict.fromkeys(get_close_matches(library, known, 5, 0.7) + containing)):
        return msg("near names: {0}", ", ".join(near[:8]))
    return msg("no name is near it; give the file's name, as in libz.so.1")
