"""Finding the copy of a library that is really loaded."""

import posixpath
import re
from difflib import get_close_matches

from envbuild.errors import InputError
from envbuild.image.inventory import ImageInventory
from envbuild.image.patch.record import ORIGINALS, read_record
from envbuild.image.tree import is_below
from envbuild.messages import msg

_WHEEL_SUFFIX = re.compile(r"-[0-9a-f]{8}(?=[.-])")  # auditwheel adds it to the libraries that it bundles


def goes_by(file: str, library: str) -> bool:
    """libcudnn.so.9.1.0 and libcudnn-1a2b3c4d.so.9 both go by libcudnn.so."""
    return any(f"{name}.".startswith(f"{library}.") for name in (file, _WHEEL_SUFFIX.sub("", file)))


def locate(inventory: ImageInventory, library: str, path: str = "") -> str:
    """Its path, with links followed."""
    tree = inventory.tree
    names = {each: posixpath.basename(each) for each in tree.nodes if ".so" in each and not is_below(each, ORIGINALS)}
    named = [each for each, name in names.items() if goes_by(name, library) and tree.elf(each)]
    # A forced replacement may be no library at all.
    replaced = [each for each, entry in read_record(tree).items() if entry.library == library and tree.real(each)]
    copies = sorted({*map(tree.real, named), *replaced})
    if path:
        chosen = next((each for each in (path, f"{path}/{library}") if tree.elf(each)), "")
        if not chosen:
            raise InputError(
                "TODO", msg("the image has no library at {0}", path), _listing(msg("it has"), copies) if copies else ""
            )
        return tree.real(chosen)
    if not copies:
        known = sorted({name for each, name in names.items() if tree.elf(each)})
        near = [name for name in known if library.lower().partition(".")[0] in name.lower()]
        near = list(dict.fromkeys(get_close_matches(library, known, 5, 0.7) + near))[:8]
        fix = (
            msg("near names: {0}", ", ".join(near))
            if near
            else msg("no name is near it; give the file's name, as in libz.so.1")
        )
        raise InputError("TODO", msg("the image has no library named {0}", library), fix)
    own = [each for each in copies if (elf := tree.elf(each)) and elf.arch == inventory.image.arch] or copies
    if set(own) <= set(tree.names_beside(own[0])):
        return own[0]
    by_name = {tree.real(found) for each in named if (found := inventory.loader.find(names[each]))}
    used = [each for each in own if each in inventory.in_use] or [each for each in own if each in by_name]
    if used and set(used) <= set(tree.names_beside(used[0])):
        return used[0]
    what = (
        msg("{0} copies of {1} are in use", len(used), library)
        if used
        else msg("nothing shows which {0} is in use", library)
    )
    raise InputError(
        "TODO", what, _listing(msg("choose one with `path:` in a recipe, or with --replace PATH=FILE"), used or own)
    )


def _listing(title: str, paths: list[str]) -> str:
    return "\n  ".join([f"{title}:", *paths])
