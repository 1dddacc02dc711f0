"""What pruning removes from the store."""

from envbuild.fetch.store import Store
from envbuild.fetch.upkeep import prune


def test_a_derived_file_is_pruned_whatever_its_key(tmp_path):
    store = Store(tmp_path)
    store.derived("uv_0.13.1_amd64", lambda path: path.write_text("a program"))
    (tmp_path / "derived/notes.txt").touch()
    prune(store, (), dry_run=False)
    assert [path.name for path in (tmp_path / "derived").iterdir()] == ["notes.txt"]
