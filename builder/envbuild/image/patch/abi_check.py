"""Whether a file can stand in for a library of an image."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from envbuild.image.elf import MAGIC, Elf, defined_symbols, read_elf
from envbuild.image.inventory import ImageInventory
from envbuild.image.loader import LoadResult
from envbuild.messages import Line, Message, msg
from envbuild.text import abbreviate

_OTHER_FORMATS = {
    b"PK": msg("it is a zip archive"),
    b"\x1f\x8b": msg("it is a gzip archive"),
    b"MZ": msg("it is a Windows file"),
    b"<": msg("it is a web page"),
}
_FROM_THE_LINKER = {"_init", "_fini", "_end", "_edata", "__bss_start"}


class Verdict(NamedTuple):
    refusals: list[Message]
    warnings: list[Message]


def _read(file: Path) -> tuple[Elf, set[str], Line]:
    """Return the file, the symbols that it defines, and what is wrong with it."""
    size = file.stat().st_size
    with file.open("rb") as stream:
        if not (start := stream.read(512)).startswith(MAGIC):
            start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
            kinds = (kind for magic, kind in _OTHER_FORMATS.items() if start.startswith(magic))
            return Elf("unknown"), set(), next(kinds, msg("it is no ELF file") if size else msg("it is empty"))
        elf = read_elf(stream, size)
        return (elf, set(), elf.damage.reason) if elf.damage else (elf, defined_symbols(stream, size), "")


def check_abi(inventory: ImageInventory, path: str, old_file: Path, new_file: Path) -> Verdict:
    (old, old_symbols, _), (new, new_symbols, damage) = _read(old_file), _read(new_file)
    if damage:
        return Verdict([msg("it is not a whole shared library: {0}", damage)], [])
    if new.arch != inventory.image.arch:
        return Verdict([msg("it is for {0}, and the image is for {1}", new.arch, inventory.image.arch)], [])
    if not new.shared:
        return Verdict([msg("it is a program or an object file, not a shared library")], [])
    verdict = Verdict([], [])
    if (new.soname or posixpath.basename(path)) != (old.soname or posixpath.basename(path)):
        sonames = (elf.soname or msg("unset") for elf in (new, old))
        verdict.refusals.append(msg("its soname is {0}, and the old one's is {1}", *sonames))
    _check_needs(inventory, path, old, new, verdict)
    lost = old_symbols - new_symbols - _FROM_THE_LINKER
    for user, elf in _users(inventory, path, old):
        if taken := sorted(lost.intersection(elf.imported())):
            verdict.refusals.append(msg("it lacks {0}, which {1} takes from the old one", abbreviate(taken), user))
        wanted = {version for name, version in elf.needed_versions if name == old.soname}
        if versions := sorted(wanted.intersection(old.versions).difference(new.versions)):
            verdict.refusals.append(msg("it lacks the symbol version {0}, which {1} needs", abbreviate(versions), user))
    if lost and not verdict.refusals:
        names = abbreviate(sorted(lost))
        verdict.warnings.append(msg("it lacks {0}; nothing in the image links to that, but dlsym may ask", names))
    return Verdict(verdict.refusals[:12], verdict.warnings)


def _load(inventory: ImageInventory, path: str, elf: Elf) -> LoadResult:
    """Load it where the old one is loaded now, so that it inherits the same search path."""
    process = inventory.warm.fork()
    if present := process.names.get(path):
        process.rpath = present.rpath[len(inventory.loader.own_folders(present.elf.rpath, present.origin)) :]
    return process.load(path, instead=elf)


def _check_needs(inventory: ImageInventory, path: str, old: Elf, new: Elf, verdict: Verdict) -> None:
    outcome = _load(inventory, path, new)
    before = {(need.name, need.version) for need in _load(inventory, path, old).unmet}
    for need in inventory.unmet_on_host(outcome):
        who = msg("the new library") if need.by == path else need.by
        if need.version:
            fault = msg("{0} needs {1} of {2}, which {3} does not have", who, need.version, need.name, need.found)
        else:
            fault = msg("{0} needs {1}, which the loader will not find in the image", who, need.name)
        if (need.name, need.version) in before:
            verdict.warnings.append(msg("{0}; the same is true of the old one", fault))
        else:
            verdict.refusals.append(fault)
    if not outcome.unmet:
        providers = [other for other in (*outcome.objects, *inventory.process.start.objects) if other != path]
        absent = inventory.loader.undefined(set(new.imported()) - set(old.imported()), providers)
        if nowhere := absent and inventory.loader.undefined(absent, inventory.in_use - {path}):
            verdict.refusals.append(msg("it needs {0}, which no library loaded with it defines", abbreviate(nowhere)))


def _users(inventory: ImageInventory, path: str, old: Elf) -> Iterator[tuple[str, Elf]]:
    """Yield what links to this very copy, and what is loaded along with it and may use it unlinked."""
    loads = [outcome for outcome in inventory.first_loads.values() if path in outcome.objects]
    beside = {other for outcome in loads for other in outcome.objects}
    tree = inventory.tree
    for user, elf in tree.index.elf_files.items():
        names = [name for name in elf.needed if name in (old.soname, posixpath.basename(path))]
        if user == path or elf.arch != old.arch or not (names or user in beside):
            continue
        loaded = inventory.process.fork().load(user)
        if names and (path in loaded.objects or any(need.name in names for need in loaded.unmet) or user in beside):
            yield user, elf
        elif not names:
            others = [other for other in (*loaded.objects, *inventory.process.start.objects) if other != path]
            unlinked = "\n".join(inventory.loader.undefined(elf.imported(), others))
            yield user, Elf(elf.arch, imports=unlinked.encode("latin-1"))
