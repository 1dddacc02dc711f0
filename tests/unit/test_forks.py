"""The tests' forked commands behave as real ones do."""

import os
import subprocess

import pytest

from support.forks import PROGRAM, can_fork


@pytest.mark.parametrize(
    ("arguments", "status", "log"),
    [
        (["explain", "--json"], 0, "working\n" * 20_000 + "sh: 1: 工具: not found"),
        (["render", "nowhere"], 2, "unread\n" * 20_000),
    ],
    ids=["long input", "an error"],
)
def test_a_fork_answers_as_a_new_interpreter_does(project, arguments, status, log):
    assert can_fork(project.program, os.environ)
    forked = project.run(*arguments, status=status, input=log)
    with project.start(*arguments, stdin=subprocess.PIPE) as real:
        assert real.communicate(log) == (forked.stdout, forked.stderr)
    assert real.returncode == status


def test_other_code_gets_a_new_interpreter():
    assert not can_fork(PROGRAM, os.environ | {"PYTHONPATH": "/released"})
    assert not can_fork(["venv/bin/envbuild"], os.environ)
