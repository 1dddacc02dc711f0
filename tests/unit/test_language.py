"""Chinese: what is translated, what never is, and that the catalog has no gaps."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from envbuild import language
from envbuild.checks.report import Check
from envbuild.cli import COMMANDS
from support.project import REPOSITORY

ZH = {"ENVBUILD_LANG": "zh"}
CHINESE = re.compile("[\u4e00-\u9fff]")
LOGGED = "ImportError: libGL.so.1: cannot open shared object file: No such file or directory"


@pytest.fixture
def chinese(monkeypatch):
    monkeypatch.setenv("ENVBUILD_LANG", "zh")
    language._templates.cache_clear()
    yield
    language._templates.cache_clear()


def check_catalog(root):
    return subprocess.run([sys.executable, root / "scripts/messages", "--check"], capture_output=True, text=True)


def test_every_message_has_a_translation():
    done = check_catalog(REPOSITORY)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_new_message_with_no_translation_fails(tmp_path):
    shutil.copytree(REPOSITORY / "scripts", tmp_path / "scripts")
    shutil.copytree(REPOSITORY / "builder/envbuild/locale", tmp_path / "builder/envbuild/locale")
    (tmp_path / "builder/envbuild/new.py").write_text('raise InputError(f"{name} is upside down")')
    done = check_catalog(tmp_path)
    assert done.returncode == 1
    assert "no translation: {0} is upside down" in done.stderr


@pytest.mark.parametrize(
    ("env", "is_chinese"),
    [
        ({"ENVBUILD_LANG": "", "LC_ALL": "zh_CN.UTF-8"}, True),
        ({"ENVBUILD_LANG": "zh", "LC_ALL": "C.UTF-8"}, True),
        ({"ENVBUILD_LANG": "en", "LC_ALL": "zh_CN.UTF-8"}, False),
        ({"ENVBUILD_LANG": "fr"}, False),
    ],
)
def test_the_variable_wins_over_the_locale(project, env, is_chinese):
    shown = project.run("schema", "--help", env=env | {"LANGUAGE": "", "PYTHONUTF8": "1"}).stdout
    assert bool(CHINESE.search(shown)) == is_chinese


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_is_whole_and_has_no_english_sentence(project, command):
    shown = project.run(*command.split(), "--help", env=ZH | {"COLUMNS": "80"}).stdout
    assert CHINESE.search(shown)
    assert "…" not in shown.replace("STACK,…", "")
    assert not re.findall(r" (?:the|this|of|for|with|is) ", shown)


def test_an_error_keeps_its_place_and_names(project):
    project.write("recipes/r.yaml", "pipp: [a]")
    said = project.run("render", "r", status=2, env=ZH).stderr
    assert said == "recipes/r.yaml:1:1: 未知的键 `pipp`\n  是否想写 `pip`？\n"
    assert "没有这个选项：--arc（是否想用" in project.run("build", "--arc", status=2, env=ZH).stderr


def test_json_is_the_same_in_every_language(project):
    project.write("recipes/r.yaml", "pipp: [a]")
    project.write("job.log", LOGGED)
    for arguments, status in ((["render", "r"], 2), (["explain", "job.log"], 0), (["list"], 2)):
        english, chinese = (project.run(*arguments, "--json", status=status, env=env).stdout for env in ({}, ZH))
        assert json.loads(english) == json.loads(chinese)


def test_explain_quotes_the_log_as_it_is(project):
    project.write("job.log", f"{LOGGED}\nTraining completed.\n")
    lines = project.run("explain", "job.log", env=ZH).stdout.splitlines()
    assert lines[0] == f"第 1 行：{LOGGED}"
    assert lines[1].startswith("  原因：镜像缺少 libGL.so.1")
    assert lines[-1].startswith("第 2 行：`Training completed.` 并不表示成功")


def test_a_result_keeps_what_the_image_printed(chinese):
    detail = f"opencv-python (import cv2): {LOGGED}\nthe image is for the CPU"
    first, printed, fix = Check(id="imports", status="fail", detail=detail, fix="run `envbuild lock`").shown_lines()
    assert first.endswith(LOGGED)
    assert (printed, fix) == ("the image is for the CPU", "解决办法：运行 `envbuild lock`")


@pytest.mark.parametrize(
    "text",
    [
        "cannot open shared object file",
        "MindSpore on Ascend 910B, for ModelArts",
        "E: Unable to locate package libfoo",
        "fatal: could not read from remote repository",
        "{0} and {braces}",
    ],
)
def test_the_words_of_other_programs_stay(chinese, text):
    assert language.translated(text) == text
