"""Whether replaced libraries are still in place, and are the ones that get loaded."""

import posixpath
from collections.abc import Iterator, Sequence

from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, skipped, verdict
from envbuild.checks.report import Check
from envbuild.files import file_sha256
from envbuild.image.files import ImageFiles
from envbuild.image.patch.locate import goes_by
from envbuild.image.patch.record import Replaced, read_record
from envbuild.image.tree import Tree
from envbuild.messages import joined, msg


def check_replaced(context: CheckContext) -> Iterator[Check]:
    files, faults = context.files, []
    record = read_record(files)
    for path, entry in record.items():
        if not files.real(path) or file_sha256(files.copy_of(path)) != entry.new_sha256:
            cause = msg("{0} is no longer the replacement {1}", path, entry.new_sha256[:12])
            fix = msg("a later layer changed it; replace it again, last")
            faults.append(Fault("replacement-lost", cause, fix, path))
        if stale := _original_under_soname(files, entry):
            cause = msg("programs ask for {0}, which is still the original of {1}", stale, path)
            faults.append(Fault("replacement-unused", cause, msg("replace it under that name too"), stale))
        for refusal in entry.forced:
            cause = msg("{0} was forced, although {1}", path, refusal)
            faults.append(Fault("replacement-forced", cause, msg("get a build that fits"), path, fatal=False))
    if record:
        hashes = (msg("{0} has the new hash {1}", path, entry.new_sha256[:12]) for path, entry in record.items())
        yield verdict("replaced", faults, joined(hashes, "; "))


def _original_under_soname(files: ImageFiles, entry: Replaced) -> str:
    elf = files.elf(entry.path)
    other = elf and elf.soname and files.real(posixpath.join(posixpath.dirname(entry.path), elf.soname))
    if not other or other == entry.path or entry.old_sha256 == entry.new_sha256:
        return ""
    return other if file_sha256(files.copy_of(other)) == entry.old_sha256 else ""


def check_replaced_loaded(tree: Tree, loaded: Sequence[str]) -> Iterator[Check]:
    """Compare the replacements with the files that the training step had mapped."""
    record, faults = read_record(tree), []
    for path, entry in record.items():
        for other in loaded:
            if path not in loaded and goes_by(posixpath.basename(other), entry.library):
                cause = msg("the step loaded {0}, not the replaced {1}", other, path)
                faults.append(Fault("replacement-unused", cause, msg("replace that copy: `path: {0}`", other), other))
    if (used := sorted(record.keys() & loaded)) or faults:
        yield verdict("replaced-loaded", faults, msg("the step loaded {0}", ", ".join(used)))
    elif record:
        libraries = ", ".join(entry.library for entry in record.values())
        yield skipped("replaced-loaded", msg("no step here loaded {0}", libraries))
