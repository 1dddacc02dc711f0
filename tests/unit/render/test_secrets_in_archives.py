"""The search for a secret in compressed files, and the values that cannot be searched for."""

import bz2
import gzip
import io
import lzma
import os
import sys
import tarfile
import zipfile
import zlib

import pytest

from envbuild.render.tools import find_secrets
from envbuild.render.tools.find_secrets import CHUNK, DEEPEST, Unsearchable, is_too_short, secrets_in

SECRET = b"made-up-t0ken"
TEXT = b"words " * 100 + SECRET + b" words" * 100


def zipped(data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("first", "nothing")
        archive.writestr("second", data)
    return packed.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo("file")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def nested(data):
    return lzma.compress(tarred(zipped(gzip.compress(data))))


def appended(data):
    return gzip.compress(b"first") + gzip.compress(data) + b"trailing text"


def found(data):
    return secrets_in(io.BytesIO(data), {SECRET: "TOKEN"})


@pytest.mark.parametrize("pack", [gzip.compress, zlib.compress, bz2.compress, lzma.compress, zipped, nested, appended])
def test_a_compressed_secret_is_found(pack):
    assert SECRET not in pack(TEXT)
    assert found(pack(TEXT)) == {"TOKEN"}
    assert found(pack(TEXT.replace(SECRET, b""))) == set()
    for length in range(0, len(pack(TEXT)), 7):
        found(pack(TEXT)[:length])  # a damaged archive is no error


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped])
@pytest.mark.parametrize("filler", [bytes, os.urandom])
def test_it_is_found_across_two_pieces(pack, filler):
    assert found(pack(b"text" + filler(2 * CHUNK - 9) + SECRET)) == {"TOKEN"}


def test_what_cannot_be_read_is_not_passed(monkeypatch):
    deep = TEXT
    for _ in range(DEEPEST + 1):
        deep = gzip.compress(deep)
    packed = lzma.compress(TEXT)
    monkeypatch.setitem(sys.modules, "lzma", None)
    for data in (deep, packed, zipped(b"\x28\xb5\x2f\xfd a frame of zstd")):
        with pytest.raises(Unsearchable):
            found(data)


def test_a_short_value_is_refused_inside_the_build_too(tmp_path, monkeypatch):
    assert is_too_short("machine files.example\nlogin builder\npassword abc\n")
    assert not is_too_short("machine files.example\nlogin bob\npassword hunter2pass\n")
    monkeypatch.setattr(find_secrets, "MOUNTED", str(tmp_path))
    (tmp_path / "PIN").write_text("12345\n")
    with pytest.raises(SystemExit, match=r"not_secret: \[PIN\]"):
        find_secrets.check(["PIN"])
