"""A file that only claims to be a bundle is refused before it is read."""

import io
import tarfile

import pytest

from envbuild.errors import InputError
from envbuild.fetch.store import Store
from envbuild.project import bundle


@pytest.mark.parametrize(
    "members",
    [
        {"envbuild-bundle.json": b'{"format": 1, "files": {}}' + b" " * 300_000},
        {"envbuild-bundle.json": b"[" * 100_000},
        {"envbuild-bundle.json": b'{"format": 1, "files": {}}', "blobs/" + "0" * 64: b"unlisted"},
    ],
    ids=["a large list", "a deep list", "an unlisted member"],
)
def test_it_is_refused_with_nothing_written(tmp_path, monkeypatch, members):
    with tarfile.open(tmp_path / "bundle", "w:gz") as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    monkeypatch.setattr(bundle, "MAX_CONTENTS_BYTES", 200_000)
    monkeypatch.setattr(bundle.shutil, "copyfileobj", lambda *_: pytest.fail("a member was written"))
    with pytest.raises(InputError, match="not an envbuild bundle"):
        bundle.import_bundle(Store(tmp_path), tmp_path / "bundle")
