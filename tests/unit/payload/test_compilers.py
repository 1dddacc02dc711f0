"""A compiler passes only if it wrote an object file."""

import pytest

from envbuild.payload import trials

IDLE_COMPILERS = {
    "nothing": "exit 0",
    "empty": 'for output; do :; done; : > "$output"',
    "text": 'for output; do :; done; seq 100 > "$output"',
    "magic": r'for output; do :; done; printf "\177ELF" > "$output"',
}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_a_real_compiler_passes(tmp_path):
    trials.compile_object("gcc", "-c", trials.write_source("one.c", "int one;"), output="one.o")
    assert (tmp_path / "one.o").stat().st_size


@pytest.mark.parametrize("writes", IDLE_COMPILERS)
def test_a_compiler_that_only_exits_with_0_fails(tmp_path, monkeypatch, writes):
    monkeypatch.setenv("CXX", script(tmp_path / "g++", IDLE_COMPILERS[writes]))
    with pytest.raises(RuntimeError, match=r"g\+\+` reported success, but wrote no object file"):
        trials.compile_cxx({})
