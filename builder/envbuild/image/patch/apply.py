"""Putting replacements, and originals that are restored, into a layer."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from envbuild.errors import InputError, shown
from envbuild.files import file_sha256
from envbuild.image.files import ImageFiles
from envbuild.image.inventory import ImageInventory
from envbuild.image.patch.abi_check import check_abi
from envbuild.image.patch.layer import PatchLayer
from envbuild.image.patch.locate import goes_by, locate
from envbuild.image.patch.record import ORIGINALS, RECORD, Replaced, read_record, record_bytes
from envbuild.image.scan import FILE, FileNode
from envbuild.messages import msg
from envbuild.progress import say, warn
from envbuild.recipe.model import Replacement


def replace_libraries(
    held: ImageInventory, layer: PatchLayer, wanted: Sequence[tuple[Replacement, Path]], restore: Sequence[str] = ()
) -> None:
    """Put the replacements and the restored originals into the layer. `wanted` has each one's file."""
    files, record = held.tree, read_record(held.tree)
    for library in restore:
        _restore(files, layer, record, library)
    paths = [locate(held, entry.library, entry.path) for entry, _ in wanted]
    for (entry, new), path in zip(wanted, paths, strict=True):
        if path in layer.entries:
            raise InputError("bad-value", msg("{0} is named twice", path), msg("give one file for each library"))
        earlier = record.get(path)  # a second replacement is judged against the first original
        old = _original(files, earlier) if earlier else files.copy_of(path)
        replaced = _checked(held, entry, path, old, new)
        kept = earlier.original if earlier else replaced.original
        if not files.real(kept):
            layer.put(kept, old, FileNode(FILE, files.nodes[path].mode & 0o444))
        names = files.names_beside(path)
        layer.put_linked(names, new)
        record |= {name: replace(replaced, path=name, original=kept) for name in names}
    layer.put(RECORD, record_bytes(record))


def _checked(inventory: ImageInventory, entry: Replacement, path: str, old: Path, new: Path) -> Replaced:
    """Check and announce one replacement, and return its record."""
    source = shown(Path(entry.source))
    refusals, warnings = check_abi(inventory, path, old, new)
    if refusals and not entry.force:
        fix = msg("get a build that fits this image; --force (in a recipe, `force: true`) replaces it anyway")
        raise InputError("abi-mismatch", msg("{0} cannot replace {1}", source, path), *refusals, fix)
    old_sha256, new_sha256 = file_sha256(old), file_sha256(new)
    if old_sha256 == new_sha256:
        warnings.append(msg("it is the same as the original"))
    for line in (*(msg("forced, although {0}", refusal) for refusal in refusals), *warnings):
        warn(msg("{0}: {1}", source, line))
    say(msg("Replacing {0} ({1} becomes {2})", path, old_sha256[:12], new_sha256[:12]))
    return Replaced(
        library=entry.library,
        path=path,
        old_sha256=old_sha256,
        new_sha256=new_sha256,
        original=f"{ORIGINALS}/{old_sha256}",
        forced=tuple(refusals),
    )


def _original(files: ImageFiles, entry: Replaced) -> Path:
    if not files.real(entry.original) or file_sha256(copy := files.copy_of(entry.original)) != entry.old_sha256:
        what = msg("the original of {0} is no longer in the image", entry.path)
        raise InputError("file-damaged", what, msg("start from the unpatched image"))
    return copy


def _restore(files: ImageFiles, layer: PatchLayer, record: dict[str, Replaced], library: str) -> None:
    entries = [
        entry
        for path, entry in record.items()
        if library == entry.library or files.real(library) == path or goes_by(posixpath.basename(path), library)
    ]
    if not entries:
        others = ", ".join(record)
        fix = msg("these have been replaced: {0}", others) if others else msg("nothing in it has been replaced")
        raise InputError("not-replaced", msg("{0} has not been replaced in this image", library), fix)
    for entry in (entry for entry in entries if entry.path in record):
        names = files.names_beside(entry.path) or [entry.path]
        layer.put_linked(names, _original(files, entry))
        for name in names:
            record.pop(name, None)
        say(msg("Restoring {0} ({1})", entry.path, entry.old_sha256[:12]))
