"""What a terminal and a pipe show of work under way."""

import io
import os
import re
import subprocess
import sys

import pytest
from rich.console import Console

from envbuild import progress
from envbuild.build.step_display import StepDisplay
from envbuild.engines.build_log import run_instructions
from envbuild.messages import verbatim
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from envbuild.text import display_width
from support.project import REPOSITORY


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_lines_break_between_words_and_commands_stay_whole(monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    text = "  the lock lacks something important; run `envbuild lock my-model --cpu-twin` once more"
    lines = progress.wrapped(text, Terminal()).splitlines()
    assert " ".join(lines).split() == text.split()
    assert [line for line in lines if len(line) > 30] == ["  `envbuild lock my-model --cpu-twin`"]
    assert progress.wrapped(text, io.StringIO()) == text


def test_chinese_lines_fill_the_width_and_no_more(monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    text = "错误：" + "锁文件已过期，" * 8
    lines = progress.wrapped(text, Terminal()).splitlines()
    assert "".join(map(str.strip, lines)) == text
    assert all(26 < display_width(line) <= 30 for line in lines[:-1])


def test_a_heartbeat_gives_the_steps_own_time_unless_a_job_has_the_terminal():
    program = """
import sys, time
from envbuild import progress
progress.start_heartbeat(0.05)
with progress.heartbeat_paused():
    print("job starts", file=sys.stderr)
    time.sleep(0.3)
    print("job ends", file=sys.stderr)
with progress.under_way(progress.Task("Locking", started=time.monotonic() - 1000)), progress.activity("Solving"):
    sys.stdin.read()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        lines = []
        while not lines or b"[Solving" not in lines[-1]:
            lines.append(process.stderr.readline())
            assert lines[-1], lines
        process.communicate()
    assert lines[lines.index(b"job starts" + os.linesep.encode()) + 1].startswith(b"job ends")
    assert re.fullmatch(rb"  \[Solving: still running after \d s]\s+", lines[-1])


def test_a_terminal_has_one_live_line_whose_bar_is_never_full(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "50")
    with progress.activity(verbatim("Outer")), progress.activity(verbatim("Downloading " + "x" * 80), 10) as task:
        task.advance(10)
        Console(file=(shown := io.StringIO())).print(progress._live_line())
    assert re.fullmatch(r"Downloading x+….*99%  \d s\n", shown.getvalue())


@pytest.fixture
def locked(project):
    recipe = project.write(
        "recipes/r.yaml", """{extends: cpu-torch, run: ['echo "$HOME" a', 'echo "$HOME" b', make]}"""
    )
    project.write("recipes/r.lock", (REPOSITORY / "recipes/cpu-torch.lock").read_bytes())
    return BuildUnit(Workspace(project.folder), recipe).locked_plan


def buildkit_log(runs):
    """It lists cached steps in any order, expands variables, and repeats a heading."""
    headings = [f"#{place} [stage-1 {place}/20] RUN {run.replace('$HOME', '/root')}" for place, run in enumerate(runs)]
    for place in reversed(range(len(runs) - 3)):
        yield from (headings[place], f"#{place} CACHED", "")
    for place in range(len(runs) - 3, len(runs)):
        yield from (headings[place], f"#{place} ...", "#30 [internal] load build context", "#30 CACHED")
        yield from (headings[place], f"#{place} 0.1 CACHED", f"#{place} DONE 0.2s")


def buildah_log(runs):
    for place, run in enumerate(runs):
        cached = [f"--> Using cache {'ab' * 32}"] if place < len(runs) - 3 else ["some output"]
        yield from (f"[2/2] STEP {place}/20: RUN {run}", *cached, "--> abababababab")
        yield from (f"[2/2] STEP {place}/20: ENV A=1", f"--> Using cache {'cd' * 32}", "--> cdcdcdcdcdcd")


@pytest.mark.parametrize("log", [buildkit_log, buildah_log])
def test_each_step_has_one_line_in_the_dockerfiles_order(locked, log, capsys):
    runs = [run.replace("\\\n", "") for run in run_instructions(locked.dockerfile)]
    with StepDisplay(locked) as steps:
        assert len(steps.titles) == len(runs)
        for line in [*log(runs), *log(runs)]:  # as with `replace:`
            steps.read(line)
    outcomes = ["cached"] * (len(runs) - 3) + ["time"] * 3
    expected = [f"  {title} ({outcome})" for title, outcome in zip(steps.titles, outcomes, strict=True)]
    assert re.sub(r"\([\d.]+ s\)", "(time)", capsys.readouterr().err).splitlines() == expected
