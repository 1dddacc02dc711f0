from contextlib import nullcontext
from pathlib import Path

from envbuild.api._batch import RecipeName
from envbuild.datafiles import Data
from envbuild.fetch import upkeep
from envbuild.project.in_use import pinned_hashes
from envbuild.project.runs import alone_with_store, as_a_run
from envbuild.project.workspace import Workspace


class Tally(Data):
    files: int
    bytes: int


def cache_size(workspace: Workspace) -> dict[str, int]:
    """Return the bytes in each of the store's folders."""
    return upkeep.sizes(workspace.store)


def cache_prune(workspace: Workspace, *, everything: bool = False, dry_run: bool = False) -> Tally:
    """Remove downloads that are named by no lock that has used this store. Images and reports stay."""
    with nullcontext() if dry_run else alone_with_store(workspace):
        files, size = upkeep.prune(workspace.store, () if everything else pinned_hashes(workspace), dry_run)
    return Tally(files=files, bytes=size)


@as_a_run
def cache_export(
    workspace: Workspace, recipe: RecipeName, file: Path, *, arch: str = "", twin: bool = False, locked: bool = False
) -> Tally:
    """Write all that a machine with no network needs, beside the recipe, to build this image."""
    from envbuild.project.bundle import export_bundle
    from envbuild.project.unit import BuildUnit

    files = export_bundle(BuildUnit(workspace, workspace.find(recipe), arch, twin), file, locked)
    return Tally(files=files, bytes=file.stat().st_size)


@as_a_run
def cache_import(workspace: Workspace, file: Path) -> Tally:
    """Fill the store from a file that `cache_export` wrote."""
    from envbuild.project.bundle import import_bundle

    return Tally(files=import_bundle(workspace.store, file), bytes=file.stat().st_size)
