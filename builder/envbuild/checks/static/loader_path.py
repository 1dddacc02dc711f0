"""What lies on the loader's path and should not: other versions, drivers, stubs, other architectures."""

import posixpath
from collections.abc import Iterator

from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, verdict
from envbuild.checks.report import Check
from envbuild.checks.static.links import label, required
from envbuild.image.inventory import ImageInventory, all_signatures
from envbuild.image.loader import Shadow
from envbuild.image.tree import is_below
from envbuild.messages import msg
from envbuild.text import abbreviate


def check_loader_path(context: CheckContext) -> Iterator[Check]:
    inventory, wanted = context.inventory, context.expect.arch
    findings = list(_foreign(inventory))
    if inventory.image.arch != wanted:
        findings.append(
            Fault(True, msg("the image is for {0}, not {1}", inventory.image.arch, wanted), msg("build it again"))
        )
    yield verdict("arch", findings, f"linux/{inventory.image.arch}")
    yield verdict("shadowed", _shadowed(inventory), msg("LD_LIBRARY_PATH hides no library behind another version"))
    yield verdict(
        "driver-libraries", _drivers(inventory), msg("no driver, stub or compat library is on the loader's path")
    )


def _foreign(inventory: ImageInventory) -> Iterator[Fault]:
    """Toolkits hold code for cards and for cross-compiling, so only what would be loaded counts."""
    tree, arch, python = inventory.tree, inventory.image.arch, inventory.python
    modules = [module.path for module in python.modules] if python else []
    on_path = [f"{top}/{name}" for top in inventory.loader.library_path for name in tree.names_in(top) if ".so" in name]
    plugins = [path for path in inventory.plugins if not _has_usable_twin(inventory, path)]
    programs = [python.program] if python else []
    elf_files = {
        path: tree.elf(path) for path in (*programs, "/bin/sh", *inventory.essential, *modules, *plugins, *on_path)
    }
    wrong = {path: elf for path, elf in elf_files.items() if elf and (elf.arch != arch or elf.damage)}
    vital = {*programs, "/bin/sh", *inventory.essential, *plugins, *required(inventory, set(wrong))}
    for path, elf in wrong.items():
        fault = (
            msg("is damaged: {0}", elf.damage)
            if elf.damage
            else msg("is for {0}, and the image is for {1}", elf.arch, arch)
        )
        yield Fault(
            path in vital,
            f"{path} {fault}",
            msg("install a whole {0} build of it", arch),
            inventory.owner_of(path) or path,
        )


def _has_usable_twin(inventory: ImageInventory, path: str) -> bool:
    name = posixpath.basename(path)
    return any(each.endswith(f"/{name}") and inventory.loader.usable(each) for each in inventory.plugins)


def _shadowed(inventory: ImageInventory) -> Iterator[Fault]:
    roots: dict[Shadow, list[str]] = {}
    for path, outcome in inventory.first_loads.items():
        for shadow in outcome.shadows:
            roots.setdefault(shadow, []).append(path)
    lacking = {shadow: _lacking(inventory, shadow) for shadow in roots}
    vital = required(inventory, {path for shadow, paths in roots.items() if lacking[shadow] for path in paths})
    told = set()
    for shadow in sorted(roots, key=lambda shadow: not lacking[shadow]):
        if (key := (shadow.found, shadow.meant, package := inventory.owner_of(shadow.by))) not in told:
            told.add(key)
            cause = msg("{0} gets {1} instead of {2}", label(inventory, roots[shadow][0]), shadow.found, shadow.meant)
            cause += (
                msg(", and it lacks {0}", abbreviate(lacking[shadow], 2))
                if lacking[shadow]
                else msg(", which differs from it")
            )
            fix = msg("take {0} off LD_LIBRARY_PATH, or remove its {1}", posixpath.dirname(shadow.found), shadow.name)
            yield Fault(
                bool(lacking[shadow] and vital.intersection(roots[shadow])), cause, fix, package or shadow.found
            )


def _lacking(inventory: ImageInventory, shadow: Shadow) -> list[str]:
    """What the hidden copy would have given its user."""
    loader, elf_files = inventory.loader, inventory.tree.index.elf_files
    absent = loader.undefined(elf_files[shadow.by].imported(), [shadow.found])
    versions = {version for name, version in elf_files[shadow.by].needed_versions if name == shadow.name}
    lost_versions = versions.difference(elf_files[shadow.found].versions) if elf_files[shadow.found].versions else set()
    return sorted(set(absent) - set(loader.undefined(absent, [shadow.meant])) | lost_versions)


def is_stub(path: str) -> bool:
    return any(name in signature.stub_folders for signature in all_signatures() for name in path.split("/")[:-1])


def _fallbacks_before_driver(inventory: ImageInventory, fallbacks: list[str]) -> Iterator[Fault]:
    """The stack's own copy of the driver is harmless behind the host's. Vendors also put it first, so that warns."""
    for folder in inventory.loader.library_path:
        if any(is_below(folder, mounted) for mounted in inventory.signature.driver_folders):
            return
        if any(is_below(inventory.tree.real(folder), fallback) for fallback in fallbacks):
            cause = msg("{0} holds the stack's own copy of driver libraries, which hides the host's", folder)
            yield Fault(False, cause, msg("put it after the host's driver folders on LD_LIBRARY_PATH"))


def _drivers(inventory: ImageInventory) -> Iterator[Fault]:
    tree, loader = inventory.tree, inventory.loader
    searched = [f"{top}/{name}" for top in (*loader.library_path, *loader.system) for name in tree.names_in(top)]
    fallbacks = [tree.real(folder) for folder in inventory.paths(inventory.signature.fallback_driver_folders)]
    yield from _fallbacks_before_driver(inventory, fallbacks)
    by_folder: dict[str, set[str]] = {}
    for path in filter(loader.usable, [*searched, *(path for cached in loader.cache.values() for path in cached)]):
        folder, name = posixpath.split(path)
        if any(is_below(tree.real(path), fallback) for fallback in fallbacks):
            continue
        if inventory.is_from_host(name) or (inventory.is_vendors(path) and is_stub(tree.real(path))):
            by_folder.setdefault(tree.real(folder), set()).add(path)
    for folder, found in by_folder.items():
        stubs = any(is_stub(tree.real(path)) for path in found)
        names = abbreviate(sorted({posixpath.basename(path) for path in found}), 3)
        fix = msg("remove them, or take {0} off LD_LIBRARY_PATH and ld.so.conf", folder)
        if stubs and found.isdisjoint(searched):
            # Official images do this on purpose; a container toolkit puts the real driver ahead of them in the cache.
            cause = msg(
                "{0} is in ld.so.cache and holds stub or compat libraries, which a host's driver must precede", folder
            )
            yield Fault(False, f"{cause}: {names}", fix, folder)
        else:
            kind = msg("stub or compat") if stubs else "driver"
            cause = msg("{0} is on the loader's path and holds {1} libraries, which can hide the host's", folder, kind)
            yield Fault(True, f"{cause}: {names}", fix, folder)
