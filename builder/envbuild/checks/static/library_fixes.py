"""What to do about libraries that the loader will not find."""

import posixpath
from collections.abc import Sequence

from envbuild.catalog.needs import load_needs
from envbuild.catalog.os_packages import install_advice, package_holding
from envbuild.image.inventory import ImageInventory, matches
from envbuild.messages import msg


def missing_library_fix(inventory: ImageInventory, user: str, names: Sequence[str]) -> str:
    """`user` is the path of the module that lacks them."""
    table = load_needs()
    own = {name: _fix_in_place(inventory, name) or _known_fix(name) for name in names}
    fixes = [*own.values(), install_advice((name for name in names if not own[name]), inventory.uses_rpm)]
    recorded = inventory.python.recorded if inventory.python else {}
    for need in table.needs:
        if need.instead and set(need.linked) & set(names) and any(user in recorded.get(name, ()) for name in need.of):
            fixes.append(msg("or use {0} instead", need.instead))
    return "; ".join(dict.fromkeys(filter(None, fixes)))


def _known_fix(name: str) -> str:
    return next((fix for glob, fix in load_needs().library_fixes.items() if matches(name, [glob])), "")


def _fix_in_place(inventory: ImageInventory, name: str) -> str:
    """For a library that the image holds."""
    tree = inventory.tree
    for path in (each for each in tree.nodes if each.endswith(f"/{name}") and tree.real(each)):
        elf = tree.elf(path)
        if not elf or elf.damage:
            return msg("{0} is no whole library; install it again", path)
        if elf.arch != inventory.image.arch:
            return msg("{0} is for {1}; install the {2} build", path, elf.arch, inventory.image.arch)
        if closed := tree.barrier(inventory.who, path):
            return msg("uid {0} may not read {1}; open it to all users (chmod -R a+rX)", inventory.who.uid, closed)
        if package_holding(name) and "-packages/" in path:
            continue  # another package's private copy
        return msg("add {0} to LD_LIBRARY_PATH with ENV, or to ld.so.conf and run ldconfig", posixpath.dirname(path))
    return ""
