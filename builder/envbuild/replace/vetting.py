"""Whether a file can stand in for a library of an image."""

import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from envbuild.imagefs.elf import MAGIC, Elf, defined_symbols, read_elf
from envbuild.imagefs.loader import Outcome
from envbuild.imagefs.survey import Survey

_OTHER_FORMATS = {b"PK": "a zip archive", b"\x1f\x8b": "a gzip archive", b"MZ": "a Windows file", b"<": "a web page"}
_FROM_THE_LINKER = {"_init", "_fini", "_end", "_edata", "__bss_start"}


class Verdict(NamedTuple):
    refusals: list[str]
    warnings: list[str]


def few(names: Sequence[str], limit: int = 5) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")


def _read(file: Path) -> tuple[Elf, set[str]]:
    size = file.stat().st_size
    with file.open("rb") as stream:
        if not (start := stream.read(512)).startswith(MAGIC):
            start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
            kind = next((name for magic, name in _OTHER_FORMATS.items() if start.startswith(magic)), "no ELF file")
            return Elf("unknown", damage=f"it is {kind if size else 'empty'}"), set()
        elf = read_elf(stream, size)
        return elf, set() if elf.damage else defined_symbols(stream, size)


def vet(survey: Survey, path: str, old_file: Path, new_file: Path) -> Verdict:
    (old, old_symbols), (new, new_symbols) = _read(old_file), _read(new_file)
    if new.damage:
        return Verdict([f"it is not a whole shared library: {new.damage}"], [])
    if new.arch != survey.image.arch:
        return Verdict([f"it is for {new.arch}, and the image is for {survey.image.arch}"], [])
    if not new.shared:
        return Verdict(["it is a program or an object file, not a shared library"], [])
    verdict = Verdict([], [])
    if (new.soname or posixpath.basename(path)) != (old.soname or posixpath.basename(path)):
        verdict.refusals.append(f"its soname is {new.soname or 'unset'}, and the old one's is {old.soname or 'unset'}")
    _vet_needs(survey, path, old, new, verdict)
    lost = old_symbols - new_symbols - _FROM_THE_LINKER
    for user, elf in _users(survey, path, old):
        if taken := sorted(lost.intersection(elf.imported())):
            verdict.refusals.append(f"it lacks {few(taken)}, which {user} takes from the old one")
        wanted = {version for name, version in elf.needed_versions if name == old.soname}
        if versions := sorted(wanted.intersection(old.versions).difference(new.versions)):
            verdict.refusals.append(f"it lacks the symbol version {few(versions)}, which {user} needs")
    if lost and not verdict.refusals:
        verdict.warnings.append(f"it lacks {few(sorted(lost))}; nothing in the image links to that, but dlsym may ask")
    return Verdict(verdict.refusals[:12], verdict.warnings)


def _load(survey: Survey, path: str, elf: Elf) -> Outcome:
    """Where the old one is loaded now, so that it inherits the same search path."""
    process = survey.warm.fork()
    if present := process.names.get(path):
        process.rpath = present.rpath[len(survey.loader.own_folders(present.elf.rpath, present.origin)) :]
    return process.load(path, instead=elf)


def _vet_needs(survey: Survey, path: str, old: Elf, new: Elf, verdict: Verdict) -> None:
    outcome = _load(survey, path, new)
    before = {(need.name, need.version) for need in _load(survey, path, old).unmet}
    for need in outcome.unmet:
        if survey.is_from_host(need.name):
            continue
        who = "it" if need.by == path else need.by
        if need.version:
            fault = f"{who} needs {need.version} of {need.name}, which {need.found} does not have"
        else:
            fault = f"{who} needs {need.name}, which the loader will not find in the image"
        if (need.name, need.version) in before:
            verdict.warnings.append(f"{fault}; the same is true of the old one")
        else:
            verdict.refusals.append(fault)
    if not outcome.unmet:
        providers = [each for each in (*outcome.objects, *survey.process.start.objects) if each != path]
        absent = survey.loader.undefined(set(new.imported()) - set(old.imported()), providers)
        if nowhere := absent and survey.loader.undefined(absent, survey.in_use - {path}):
            verdict.refusals.append(f"it needs {few(nowhere)}, which no library loaded with it defines")


def _users(survey: Survey, path: str, old: Elf) -> Iterator[tuple[str, Elf]]:
    """What links to this very copy, and what is loaded along with it and may use it unlinked."""
    loads = [outcome for outcome in survey.first_loads.values() if path in outcome.objects]
    beside = {each for outcome in loads for each in outcome.objects}
    tree = survey.tree
    for user, elf in tree.index.elves.items():
        names = [name for name in elf.needed if name in (old.soname, posixpath.basename(path))]
        if user == path or elf.arch != old.arch or not (names or user in beside):
            continue
        loaded = survey.process.fork().load(user)
        if names and (path in loaded.objects or any(need.name in names for need in loaded.unmet) or user in beside):
            yield user, elf
        elif not names:
            others = [each for each in (*loaded.objects, *survey.process.start.objects) if each != path]
            unlinked = "\n".join(survey.loader.undefined(elf.imported(), others))
            yield user, Elf(elf.arch, imports=unlinked.encode("latin-1"))
