"""A built wheel, made to import from its source folder."""

import os
import zipfile

import pytest

from envbuild.render.tools import editable_wheel
from standins.packages import wheel


def test_modules_come_from_the_source_and_what_was_compiled_goes_beside_them(project, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    monkeypatch.setattr(os, "utime", lambda *arguments: None)  # it would reach folders above the test's own
    for folder in ("src", "build/lib"):
        project.write(f"{folder}/mine/__init__.py", "A = 1")
    project.write("mine/README", "")
    built = wheel(project / "dist", "mine", "1", {"mine/__init__.py": "A = 1", "mine/fast.so": "ELF", "top.so": "ELF"})
    editable_wheel.main(str(built), str(project.folder))
    with zipfile.ZipFile(built) as archive:
        assert archive.read("__editable__.mine-1.pth").decode() == f"{project / 'src'}\n"
        assert [name for name in archive.namelist() if "mine-1" not in name] == ["top.so"]
        recorded = [line.partition(",")[0] for line in archive.read("mine-1.dist-info/RECORD").decode().split()]
        assert recorded == sorted(archive.namelist())
    assert (project / "src/mine/fast.so").read_text() == "ELF"


def test_a_package_whose_folder_has_another_name_is_refused(project):
    project.write("lib/__init__.py", "")
    with pytest.raises(SystemExit, match="remove the `-e`"):
        editable_wheel.main(str(wheel(project / "dist", "mine", "1")), str(project.folder))
