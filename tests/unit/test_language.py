"""Messages: their templates and codes, what is translated, what never is, and that the catalog has no gaps."""

import ast
import json
import re
import runpy
import shutil
import subprocess
import sys
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envbuild import messages
from envbuild.cli import COMMANDS
from envbuild.messages import Message, joined, message_from, msg, plural, translated, verbatim
from support import source
from support.project import REPOSITORY

ZH = {"ENVBUILD_LANG": "zh"}
CHINESE = re.compile("[\u4e00-\u9fff]")
FIELD = re.compile(r"\{(\w+)\}")
LOGGED = "ImportError: libGL.so.1: cannot open shared object file: No such file or directory"
# "cached" and "{0} files" are templates themselves.
AWKWARD = ("model files", "dry run", "cached", "{0} files", "{", "}}", "{1}", "%s", "100%", r"C:\1\g<0>\n", "模型 文件")


@pytest.fixture
def language(request, monkeypatch):
    name = getattr(request, "param", "zh")
    monkeypatch.setenv("ENVBUILD_LANG", name)
    messages._catalog.cache_clear()
    yield name
    messages._catalog.cache_clear()


@cache
def templates():
    return runpy.run_path(str(REPOSITORY / "scripts/messages"))["templates"]()


def message_calls():
    """Yield the place, the templates and the arguments of each `msg` and `plural`."""
    for path, call in source.nodes(ast.Call):
        name, place = getattr(call.func, "id", ""), f"{path.relative_to(REPOSITORY)}:{call.lineno}"
        if name == "plural":
            yield place, call.args[1:3], [call.args[0], *call.args[3:]]
        elif name == "msg" and path.name != "messages.py":
            yield place, call.args[:1], call.args[1:]


@pytest.mark.parametrize("language", ["en", "zh"], indirect=True)
def test_every_template_leaves_its_arguments_unchanged(language):
    assert len(templates()) > 1000
    for template in templates():
        names = dict.fromkeys(FIELD.findall(template))
        marked = translated(Message(template, {name: f"\0{name}\0" for name in names})).split("\0")
        assert set(marked[1::2]) == set(names), template
        for start in range(len(AWKWARD)):
            arguments = {name: AWKWARD[(start + place) % len(AWKWARD)] for place, name in enumerate(names)}
            expected = "".join(arguments[part] if place % 2 else part for place, part in enumerate(marked))
            message = Message(template, arguments)
            assert translated(message) == expected
            assert translated(message_from(str(message), json.loads(json.dumps(message.as_data())))) == expected


def test_a_message_among_the_arguments_is_translated_and_plain_text_is_not(language):
    assert translated(joined([msg("cached"), "cached", verbatim("cached")], " ")) == "已缓存 cached cached"
    assert translated(plural(2000, "{0} file, {1}", "{0} files, {1}", "cached")) == "2,000 个文件，cached"
    assert translated("cached") == "cached"


def test_punctuation_suits_the_words_around_it(language):
    cached, sentence = msg("cached"), msg("Missing command.")
    assert translated(joined([cached, "a; b", "c"], "; ")) == "已缓存；a; b; c"
    assert translated(msg("{0}: {1}", "r.yaml:1:1", cached)) == "r.yaml:1:1: 已缓存"
    assert translated(joined([sentence, "a b"], " ")) == f"{translated(sentence)}a b"
    assert translated(msg("{0} and {1}", cached, cached)) == "已缓存和已缓存"
    assert translated(msg("{0} and {1}", "模型", "文件")) == "模型 和 文件"


def test_each_template_is_a_whole_literal_with_a_field_for_each_argument():
    faults = []
    for place, nodes, arguments in message_calls():
        texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
        if len(texts) != len(nodes):
            faults.append(f"{place}: not a literal")
            continue
        fields = {int(name) for text in texts for name in FIELD.findall(text) if name.isdecimal()}
        is_counted = not any(isinstance(argument, ast.Starred) for argument in arguments)
        if is_counted and fields | ({0} if len(texts) == 2 else set()) != set(range(len(arguments))):
            faults.append(f"{place}: its fields are not its arguments")
        # A template with no words, such as "  {0}", only lays others out.
        for text in (text for text in texts if re.search("[A-Za-z]", FIELD.sub("", text))):
            if text != text.strip():
                faults.append(f"{place}: space at an end")
            if text not in templates():
                faults.append(f"{place}: Babel does not find it")
    assert faults == []


def test_troubleshooting_explains_each_code_once_and_no_other():
    page = (REPOSITORY / "docs/troubleshooting.md").read_text()
    listed = re.findall(r"(?m)^\| `([^`]*)` \| \S.*\. \|$", page.partition("\n## Codes\n")[2])
    assert sorted(listed) == sorted(set(source.codes()))
    assert [code for code in listed if not re.fullmatch(r"[a-z]+(-[a-z0-9]+){0,3}", code)] == []


def test_a_failed_lock_has_the_code_of_its_cause(project):
    project.write("recipes/r.yaml", "pip: [six]")
    (error,) = project.json("lock", "r", status=3, env={"ENVBUILD_ONLY_SOURCES": "file"})["errors"]
    assert error["code"] == "source-not-allowed"


def nested(depth, template):
    data = "x"
    for _ in range(depth):
        data = {"template": template, "arguments": {"0": data}}
    return data


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("cached", None),
        ("cached", "cached"),
        ("cached", {"template": 1, "arguments": {}}),
        ("cached", {"template": "cached", "arguments": None}),
        ("cached", {"template": "{0}", "arguments": {"0": ["cached"]}}),
        pytest.param("it failed", {"template": "cached", "arguments": {}}, id="other-words"),
        pytest.param("x", nested(5000, "{0}"), id="deep"),
        pytest.param("x" * 1000, nested(15, "{0}" * 1000), id="huge"),
        pytest.param("\x1b[2J", {"template": "\x1b[2J", "arguments": {}}, id="escape"),
    ],
)
def test_a_logs_bad_data_leaves_its_text_as_an_argument(language, text, data):
    message = message_from(text, data)
    assert translated(message) == text
    assert message.with_arguments(lambda argument: "hidden") == "hidden"


JSON = st.recursive(
    st.sampled_from([None, 1, "", "x", "{0}", "{0}{0}", "{0.__class__}", "cached"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["template", "arguments", "0"]), inner),
    max_leaves=10,
)


@given(st.sampled_from(["", "x", "xx", "{0}", "cached"]), JSON)
def test_no_data_changes_a_logs_text(text, data):
    assert message_from(text, data) == text


def check_catalog(root):
    return subprocess.run([sys.executable, root / "scripts/messages", "--check"], capture_output=True, text=True)


def test_every_message_has_a_translation():
    done = check_catalog(REPOSITORY)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_new_message_with_no_translation_fails(tmp_path):
    shutil.copytree(REPOSITORY / "scripts", tmp_path / "scripts")
    shutil.copytree(REPOSITORY / "builder/envbuild/locale", tmp_path / "builder/envbuild/locale")
    (tmp_path / "builder/envbuild/new.py").write_text('say(msg("{0} is upside down", name))')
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
    shown = project.run(*command.split(), "-h", env=ZH | {"COLUMNS": "80"}).stdout
    assert CHINESE.search(shown)
    assert "…" not in shown.replace("STACK,…", "")
    assert not re.findall(r" (?:the|this|of|for|with|is) ", shown)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("build --arc", ["没有这个选项：--arc", "`--arch`"]),
        ("biuld", ["没有这个命令：biuld", "`build`"]),
        ("cache prun", ["没有这个命令：prun", "`prune`"]),
        ("build --arch", ["选项 --arch 需要一个值"]),
        ("build --all=yes", ["选项 --all 不接受值"]),
        ("diff one", ["必须提供", "B"]),
        ("cache import nowhere", ["请给出一个已存在的文件"]),
        ("publish --to a.tar --if-taken some", ["--if-taken", "可选：refuse, keep, replace"]),
        ("size any --top 0", ["--top", "请给出不小于 1 的数"]),
    ],
)
def test_usage_errors_are_translated(project, line, words):
    said = project.run(*line.split(), status=2, env=ZH).stderr
    assert all(word in said for word in words), said


@pytest.mark.parametrize(("line", "status"), [("build -h", 0), ("biuld", 2)])
def test_the_usage_line_is_translated(project, line, status):
    result = project.run(*line.split(), status=status, env=ZH)
    assert "用法：envbuild " in result.stdout + result.stderr


def test_diff_translates_its_own_words(project):
    base = {"name": "base:1", "source": "image", "sha256": "0" * 64}
    for name, version in (("a", "1"), ("b", "")):
        pin = {"name": "own", "version": version, "source": "pypi", "file": "own", "sha256": "1" * 64}
        entries = {"base": base, "apt": pin | {"version": name}, "pip": pin}
        sections = {section: {"inputs": "0", "entries": [entry]} for section, entry in entries.items()}
        project.write(f"{name}.lock", json.dumps({"format": 2, "platforms": {"amd64": sections}}))
    shown = project.run("diff", "a.lock", "b.lock", env=ZH).stdout
    assert "来自源码" in shown and "新增的系统包" in shown, shown
    assert {row["kind"] for row in project.json("diff", "a.lock", "b.lock")["differences"]} == {"python", "added os"}


def test_an_error_keeps_its_place_its_names_and_its_code(project):
    project.write("recipes/r.yaml", "pipp: [a]")
    said = project.run("render", "r", status=2, env=ZH).stderr
    assert said == "recipes/r.yaml:1:1: 未知的键 `pipp` [unknown-key]\n  是否想写 `pip`？\n"


@pytest.mark.parametrize("name", ["model files", "test run", "stale"])
def test_the_users_names_and_values_stay(project, name):
    project.write("recipes/r.yaml", f"files: [{{from: {name}, to: /opt/m}}]\ndescription: {name}")
    said = project.run("render", "r", status=2, env=ZH).stderr
    assert CHINESE.search(said) and name in said
    project.write("recipes/r.yaml", f"description: {name}")
    assert re.search(rf"(?m)^r .*  {name}$", project.run("list", env=ZH).stdout)


def test_diff_shows_values_as_they_are(project):
    locks = [json.loads((REPOSITORY / "recipes/cpu-torch.lock").read_text()) for _ in range(2)]
    locks[1]["platforms"]["amd64"]["conda"]["entries"][0]["version"] = "stale"
    paths = [project.write(f"{place}.lock", json.dumps(lock)) for place, lock in enumerate(locks)]
    assert project.run("diff", *paths, "--arch=amd64", env=ZH).stdout.endswith("->  stale\n")


def test_a_json_error_has_its_code_and_its_problems(project):
    project.write("recipes/r.yaml", "python: 3.11\npipp: [a]")
    (error,) = project.json("render", "r", status=2)["errors"]
    assert error.keys() == {"code", "subject", "message", "fix", "status", "problems"}
    assert (error["code"], error["subject"], error["status"]) == ("invalid-recipe", "recipes/r.yaml", 2)
    place = {"file": "recipes/r.yaml", "line": 2, "column": 1}
    words = {"message": "unknown key `pipp`", "fix": "did you mean `pip`?"}
    assert error["problems"] == [place | {"code": "unknown-key", "subject": "pipp"} | words]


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
