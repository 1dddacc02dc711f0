"""What has not changed is not read again, and what has changed always is."""

import os

import pytest

from envbuild.fetch import snapshots, store
from envbuild.fetch.snapshots import restore, take_snapshot
from envbuild.fetch.store import LARGE_FILE, Store
from envbuild.messages import verbatim


@pytest.fixture
def read(monkeypatch):
    """The names of the files that are hashed."""
    names = []
    for module in (snapshots, store):
        monkeypatch.setattr(
            module, "file_sha256", lambda path, hash=module.file_sha256: names.append(path.name) or hash(path)
        )
    return names


def test_a_folder_is_read_only_where_it_has_changed(tmp_path, read, monkeypatch):
    root, kept = tmp_path / "code", Store(tmp_path / "store")
    (root / "inner").mkdir(parents=True)
    for name in ("a", "inner/b", "log"):
        (root / name).write_text("1")

    def take():
        read.clear()
        return take_snapshot(kept, root, lambda path: verbatim("logs") if path.name == "log" else "")

    first = take()
    assert take() == first and "a" in read  # they are too young to be known by their stamps
    monkeypatch.setattr(snapshots, "COARSEST_CLOCK_SECONDS", 0)
    take()
    assert (take(), read) == (first, [])
    assert [note.template for note in take().notes] == ["left out {0}: {1}"]  # a saved note can still be translated

    before = (root / "inner/b").stat()
    (root / "inner/b").unlink()
    (root / "inner/c").touch()  # so that the new file gets another inode, whatever the clock's tick
    (root / "inner/b").write_text("2")
    os.utime(root / "inner/b", ns=(before.st_atime_ns, before.st_mtime_ns))
    changed = take()
    assert [file.path for file in changed.files] == ["a", "inner", "inner/b", "inner/c"]
    assert "b" in read and "a" not in read

    for blob in kept.folder("blobs").iterdir():
        blob.unlink()
    (tmp_path / "out").mkdir()
    restore(Store(kept.root), changed, tmp_path / "out")
    assert (tmp_path / "out/inner/b").read_text() == "2"


def test_a_large_entry_is_hashed_again_once_it_has_been_written_to(tmp_path, read):
    (tmp_path / "large").write_bytes(bytes(LARGE_FILE))
    sha256 = Store(tmp_path).add(tmp_path / "large")
    read.clear()
    assert (Store(tmp_path).has(sha256), read) == (True, [])
    Store(tmp_path).path(sha256).chmod(0o644)
    Store(tmp_path).path(sha256).write_bytes(b"1" * LARGE_FILE)
    assert not Store(tmp_path).has(sha256)
