"""`unpack` gives what `unzip` and `tar` give, or refuses."""

import os
import random
import shutil
import subprocess
import tarfile
import zipfile

import pytest

from envbuild.archives import unpack
from envbuild.errors import InputError
from envbuild.lock.source_files import read_archive
from envbuild.plan.pins import Entry
from support.project import Project

needs_zip = pytest.mark.skipif(not (shutil.which("zip") and shutil.which("unzip")), reason="Info-ZIP is not installed")


@pytest.fixture
def tree(tmp_path):
    folder = Project(tmp_path / "tree")
    folder.write("lib/libfoo.so.1.2", "a library " * 100)
    (folder / "lib/libfoo.so.1").symlink_to("libfoo.so.1.2")
    folder.write("run.sh", "#!/bin/sh\n").chmod(0o755)
    folder.write("数据/模型.txt", "weights")
    (folder / "empty").mkdir()
    return folder.folder


def contents(folder):
    def described(path):
        if path.is_symlink():
            return os.readlink(path)
        return path.is_dir() or (path.read_bytes(), bool(path.stat().st_mode & 0o100))

    return {path.relative_to(folder).as_posix(): described(path) for path in folder.rglob("*")}


def unpacked(archive):
    unpack(archive, archive.with_name("ours"), archive.name)
    return contents(archive.with_name("ours"))


@pytest.mark.parametrize(
    "command", [pytest.param("zip -qry ../a.zip .", marks=needs_zip), "tar cf ../a.tar .", "tar czf ../a.tgz ."]
)
def test_what_the_real_tools_pack_comes_back_whole(tree, command):
    subprocess.run(command, shell=True, cwd=tree, check=True)
    assert unpacked(next(tree.parent.glob("a.*"))) == contents(tree)


def windows_zip(path, name):
    """Its name has no UTF-8 flag."""
    with zipfile.ZipFile(path, "w") as archive:
        member = zipfile.ZipInfo("#" * len(name))
        member.create_system = 0
        archive.writestr(member, "text")
    path.write_bytes(path.read_bytes().replace(b"#" * len(name), name))
    return path


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_chinese_names_with_no_flag_are_read(tmp_path, encoding):
    assert list(unpacked(windows_zip(tmp_path / "a.zip", "字典.txt".encode(encoding)))) == ["字典.txt"]


@needs_zip
def test_backslashes_are_read_as_unzip_reads_them(tmp_path):
    archive = windows_zip(tmp_path / "a.zip", b"sub\\win.txt")
    subprocess.run(["unzip", "-q", archive, "-d", tmp_path / "theirs"], capture_output=True)
    assert unpacked(archive) == contents(tmp_path / "theirs") == {"sub": True, "sub/win.txt": (b"text", False)}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tar cf - run.sh lib | head -c 1200 > ../a.tar", "cut short"),
        ("tar czf - . | head -c -6 > ../a.tgz", "cannot be unpacked"),
        pytest.param("zip -qr -P made-up ../a.zip .", "has a password", marks=needs_zip),
        pytest.param("ln -s ../../x lib/out && zip -qry ../a.zip .", "leads outside", marks=needs_zip),
        pytest.param("touch ../x && zip -q ../a.zip ../x", "leads outside", marks=needs_zip),
    ],
)
def test_what_cannot_be_unpacked_whole_is_refused(tree, command, message):
    subprocess.run(command, shell=True, cwd=tree, check=True)
    with pytest.raises(InputError, match=message):
        unpacked(next(tree.parent.glob("a.*")))


@pytest.mark.parametrize("compression", ["xz", "bz2"])
def test_damage_inside_a_compressed_tar_is_named(tree, compression):
    (tree / "setup.py").write_text(random.Random(0).randbytes(150_000).hex())
    archive = tree.parent / f"a.tar.{compression}"
    with tarfile.open(archive, f"w:{compression}", **({"compresslevel": 1} if compression == "bz2" else {})) as tar:
        tar.add(tree, "a-1")
    data = archive.read_bytes()
    archive.write_bytes(data[:-9000] + b"\xff" * 5000 + data[-4000:])
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_archive(archive, Entry(name="a", version="1", source="pypi", file=archive.name, sha256=""))
    with pytest.raises(InputError, match="cannot be unpacked"):
        unpacked(archive)


def test_deflate64_is_refused_by_name(tmp_path):
    archive = windows_zip(tmp_path / "a.zip", b"large.bin")
    data = bytearray(archive.read_bytes())
    data[data.index(b"PK\x01\x02") + 10] = 9
    archive.write_bytes(data)
    with pytest.raises(InputError, match="Deflate64"):
        unpacked(archive)
