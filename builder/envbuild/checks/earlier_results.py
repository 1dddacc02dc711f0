"""Results that envbuild 0.2.0 stored for a recipe's script, whose digest then covered only some of its files."""

from pathlib import Path

from envbuild.checks.context import own_inputs
from envbuild.checks.results import move_failures
from envbuild.fetch.store import Store
from envbuild.files import digest_of, file_sha256, walk
from envbuild.payload import own_script
from envbuild.recipe.model import SmokeSpec

_SUFFIXES = (".py", ".sh", ".yaml", ".yml", ".toml", ".cfg", ".ini")


def carry_over_failures(store: Store, image_id: str, own: SmokeSpec) -> None:
    """Keep failures while those files are the same. A pass is not kept, since other files may have changed."""
    if not own.script or not (own.code or own.data):
        return
    digest = digest_of(own_script.identity(own.script, own.args))
    if own.code:
        files = [path for path in walk(Path(own.code)) if path.suffix in _SUFFIXES and path.is_file()]
        digest = digest_of([digest, [(path.name, file_sha256(path)) for path in files]])
    move_failures(store, image_id, digest, own_inputs(own, store)["script"])
