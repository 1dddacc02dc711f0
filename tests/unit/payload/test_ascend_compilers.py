"""CANN's compiler and linker pass only if each wrote an object file."""

import os

import pytest

from envbuild.catalog.stacks.ascend.trials import compile_with_ccec
from standins import cann_tree

EXPECT = {"compile_target": "dav-c220-vec"}


@pytest.fixture(autouse=True)
def compilers(tmp_path, monkeypatch):
    cann_tree.compilers(tmp_path / "bin")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)


def test_a_kernel_is_compiled_and_linked():
    assert "dav-c220-vec" in compile_with_ccec(EXPECT)


@pytest.mark.parametrize("program", ["ccec", "ld.lld"])
def test_a_program_that_only_exits_with_0_fails(tmp_path, program):
    (tmp_path / "bin" / program).write_text("#!/bin/sh\nexit 0\n")
    with pytest.raises(RuntimeError, match=f"`{program}` reported success, but wrote no object file"):
        compile_with_ccec(EXPECT)
