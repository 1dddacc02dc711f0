"""The recipe format: what is accepted, what is refused, and how it is said."""

import codecs
import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from envbuild.catalog.schema import recipe_schema
from envbuild.errors import RecipeError
from envbuild.plan.assemble import architectures, make_plan, read_recipe
from envbuild.recipe import load, nodes, text
from envbuild.recipe.find import recipes_in, shipped_folder
from envbuild.render.dockerfile import dockerfile
from support.plans import plan_of, refusal

CLEAN = """\
description: 目标检测
arch: [arm64, amd64]
stack: {name: ascend, version: 8.3.RC1, chip: 910b}
python: 3.10
framework: {name: torch, version: 2.7.1}
apt: [git]
pip: [-r 依赖 列表.txt]
env: {MODE: 0755, FLAG: no}
user: 1000:10
"""
REQUIREMENTS = "# 数据\npandas<3\n"


def test_scalars_mean_what_was_typed(project):
    project.write("recipes/依赖 列表.txt", REQUIREMENTS)
    plan = plan_of(project, CLEAN)
    assert plan.python_version == "3.10"
    assert {each.name: each.value for each in plan.env} == {"MODE": "0755", "FLAG": "no"}
    assert (plan.account.uid, plan.account.gid) == (1000, 10)


SAVED_AS = {
    "crlf": lambda content: content.replace("\n", "\r\n").encode(),
    "bom": lambda content: codecs.BOM_UTF8 + content.encode(),
    "utf-16": lambda content: content.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda content: codecs.BOM_UTF16_BE + content.encode("utf-16-be"),
    "utf-16 with no mark": lambda content: content.encode("utf-16-le"),
    "gbk": lambda content: content.encode("gbk"),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_any_encoding_gives_the_clean_files_plan(project, saved_as):
    project.write("recipes/依赖 列表.txt", REQUIREMENTS)
    clean = plan_of(project, CLEAN)
    project.write("recipes/依赖 列表.txt", SAVED_AS[saved_as](REQUIREMENTS))
    assert plan_of(project, SAVED_AS[saved_as](CLEAN)) == clean
    assert clean.recipe.description == "目标检测"
    assert clean.packages[-1].requirement == "pandas<3"


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("ascend", "Ascend"),
        ("ascend", "CANN"),
        ("8.3.RC1", "8.3.rc1"),
        ("910b", "910B"),
        ("name: torch", "name: PyTorch"),
        ("[arm64, amd64]", "[aarch64, X86_64]"),
        ("[arm64, amd64]", "arm64"),
        ("apt: [git]", "apt: git"),
        ("apt: [git]", "apt:\n  - git\n  -\nconda:\nrun:"),
        ("apt: [git]", "x-tools: &tools [git]\napt: *tools"),
        ("env: {MODE: 0755, FLAG: no}", "x-env: &env {MODE: 0755}\nenv: {<<: *env, FLAG: no}"),
        ("pip: [-r 依赖 列表.txt]", "pip: pandas<3"),
    ],
)
def test_other_spellings_give_the_same_dockerfile(project, clean, typed):
    project.write("recipes/依赖 列表.txt", REQUIREMENTS)
    assert dockerfile(plan_of(project, CLEAN.replace(clean, typed)), {}) == dockerfile(plan_of(project, CLEAN), {})


def test_yml_and_a_chinese_name_with_spaces(project):
    project.write("recipes/我的 模型.yml", "python: 3.11\n")
    assert project.image("render", "我的 模型")["dockerfile"] == "images/我的 模型/Dockerfile"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("stack:\n\tname: cuda\n", "r.yaml:2:1: a tab"),
        ("python：3.10\n", "r.yaml:1:7: a full-width colon"),
        ("apt: [git]\npython：3.10\n", "r.yaml:2:7: a full-width colon"),
        ("stack: {name：cuda}\n", "full-width colon"),
        ("apt: [git，curl]\n", "full-width comma"),
        ("python:3.10\napt: [git]\n", "no space after the colon"),
        ("stack: {name:cuda}\n", "put a space after the colon"),
        ("", "expected `key: value` lines"),
        ("```yaml\npython: 3.9\n```\n", "r.yaml:1:1: a Markdown fence"),
        ("a: [\n", "not valid YAML"),
        ("python: 3.9\n---\npython: 3.8\n", "a second YAML document"),
        ("schema: 2\n", "a later envbuild"),
        ("run: [echo a: b]\n", "unknown key `echo a`"),
        ("network: maybe\n", "write true or false"),
        ("base: {debian: bookworm, image: x}\n", "exactly one of `debian`, `image`"),
        ("files: [{from: nowhere, to: /opt/x}]\n", "nowhere does not exist"),
        ("files: [{url: 'https://example.org/a', to: opt}]\n", "an absolute path"),
        ("replace: [{library: libx.so}]\n", "needs `with`"),
        ("pip: [numpy=1.2]\n", "write `==`"),
        ("env: {A: $HOME/x}\n", "`$HOME` in A is ambiguous"),
        ("env: {A: '${LATER}', LATER: x}\n", "not set before it"),
        ('env: {A: "one\\nRUN two"}\n', "r.yaml:1:10: `A` cannot be"),
        ("env: {A B: x}\n", "a variable name"),
        ("target: modelarts\nuser: root\n", "runs jobs as ma-user (1000:100)"),
        ("target: modelarts\nfiles: [{url: 'https://example.org/a', to: /cache/a}]\n", "mounts over /cache"),
        ("target: modelarts-v1\n", "needs a base image"),
        ("stack: {name: cuda, from: base}\n", "needs a base image"),
        ("smoke: {request: /predict}\n", "the port of the image's server is not known"),
        ("service: 8000\n", "nothing starts the image's server"),
        ("cmd: serve\nservice: {port: 8000, health_path: ping}\n", "a path such as /predict"),
        ("only: {riscv: {python: 3.9}}\n", "unknown architecture `riscv`"),
        ("only: {arm64: {pyton: 3.9}}\n", "did you mean `python`?"),
        ("extends: cpu-tf11\n", "did you mean `cpu-tf115`?"),
        ("framework: torch 9.9\n", "write `framework: {name: torch, version: 9.9}`"),
        ("framework: {name: torch==2.1}\n", "write `framework: {name: torch, version: 2.1}`"),
        ("stack: ascend:8.0.RC1\n", "write `stack: {name: ascend, version: 8.0.RC1}`"),
        ("framework: torch>=2\n", "`framework.name` cannot be 'torch>=2'"),
        ("python: [3.10, 3.11]\n", "r.yaml:1:9: `python` takes one value, not a list"),
        ("python: [3]\n", "`python.version` cannot be '3'\n  expected a version such as"),
    ],
)
def test_a_mistake_is_named(project, content, words):
    assert words in refusal(project, content)


def test_all_mistakes_come_at_once_with_positions(project):
    content = "pyhton: 3.9\nframework: tensorflw\napt: [git]\napt: [curl]\ntarget: modelart\npip: ['a b']\n"
    project.write("recipes/ocr.yaml", content)
    result = project.run("render", "ocr", "--json", status=2)
    assert [line.split(": ")[0] for line in result.stderr.splitlines()[::2]] == [
        f"recipes/ocr.yaml:{place}" for place in ("1:1", "2:12", "4:1", "5:9", "6:7")
    ]
    for words in (
        "did you mean `python`?",
        "did you mean `tensorflow`?",
        "also on line 3",
        "did you mean `modelarts`?",
    ):
        assert words in result.stderr
    assert json.loads(result.stdout)["errors"][0]["status"] == 2
    assert not (project / "images").exists()


def test_extends_merges_by_name_appends_and_removes(project):
    project.write("recipes/parent/tools/a", "")
    project.write(
        "recipes/parent/p.yaml",
        """
        base: {image: "ubuntu:22.04"}
        stack: {name: cuda, version: 12.8}
        pip: [Pandas<2, six, lxml]
        env: {A: 1, B: 2, PATH: "/p:${PATH}"}
        files: [{from: tools, to: /opt/tools}]
        run: [first]
        cmd: [a, b]
        workdir: /srv/app
        only: {arm64: {apt: [numactl]}}
        """,
    )
    child = """
        extends: parent/p.yaml
        arch: [amd64, arm64]
        base: {debian: bookworm}
        stack: cpu
        pip: [pandas>=2, {six: null}]
        env: {A: null, C: 3, PATH: "/c:${PATH}"}
        run: [second]
        cmd: python "my train.py"
        workdir: null
    """
    plan = plan_of(project, child)
    assert (plan.base.image, plan.expect.stack, plan.workdir, plan.apt) == ("", "cpu", "/workspace", ())
    assert [package.requirement for package in plan.packages] == ["lxml", "pandas>=2"]
    assert {each.name: each.value for each in plan.env} == {"B": "2", "PATH": "/c:/p", "C": "3"}
    assert [step.commands for step in plan.user_steps] == [("first",), ("second",)]
    assert plan.recipe.cmd == ("python", "my train.py")
    assert plan.copies[0].path == str(project / "recipes/parent/tools")
    assert plan_of(project, child, arch="arm64").apt == ("numactl",)


@pytest.mark.parametrize(
    ("content", "arch"),
    [("stack: ascend\ntarget: modelarts\n", "arm64"), ("stack: ascend\n", "amd64"), ("target: modelarts\n", "amd64")],
)
def test_the_default_architecture(project, content, arch):
    assert architectures(read_recipe(project.write("r.yaml", content), project.folder)) == (arch,)


def test_requirements_keep_all_their_parts(project):
    digest = "ab" * 32
    project.write("recipes/more/pins.txt", "urllib3<2\n")
    project.write("recipes/more/inner.txt", "-c pins.txt\nsix  # why\n")
    project.write(
        "recipes/requirements.txt",
        f"""\
        -i https://mirror.example/simple --trusted-host mirror.example
        --extra-index-url=https://extra.example/simple
        -r more/inner.txt
        requests[socks] >=2, <3 ; python_version < "3.12" \\
            --hash=sha256:{digest}
        git+https://git.example/tool.git@v1#subdirectory=python
        https://files.example/Simple_ITK-1.0-py3-none-any.whl
        """,
    )
    plan = plan_of(project, "pip: [-r requirements.txt]\n")
    six, requests, tool, wheel = plan.packages
    assert (six.requirement, plan.constraints, plan.trusted_hosts) == ("six", ("urllib3<2",), ("mirror.example",))
    assert (requests.requirement, requests.hashes) == ('requests[socks]<3,>=2; python_version < "3.12"', (digest,))
    assert (tool.subdir, plan.file(tool.file).ref, wheel.name) == ("python", "v1", "simple-itk")
    assert [(index.name, index.url) for index in plan.indexes] == [
        ("pypi", "https://mirror.example/simple"),
        ("index-2", "https://extra.example/simple"),
    ]


def test_a_mistake_in_a_requirements_file_has_that_files_line(project):
    project.write("recipes/q.txt", "six\n\nnumpy＝＝1\n-r q.txt\n--install-option=x\n")
    said = refusal(project, "pip: [-r q.txt]\n")
    assert "q.txt:3:1: 'numpy＝＝1' is not a requirement" in said
    assert "\n  it holds a character that is not ASCII" in said
    assert "q.txt:4:1: q.txt includes itself" in said
    assert "q.txt:5:1: the option `--install-option`" in said


BOMB = "x-0: &a0 [a, a, a, a]\n" + "".join(f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("#" * (text.MAX_FILE_BYTES + 1), "is larger than"),
        ("run: " + "[" * 100 + "]" * 100, f"more than {nodes.MAX_DEPTH} levels"),
        (BOMB, "aliases expanded"),
        ("x-a: &a [*a]\n", "no finished anchor"),
        ("extends: ./r.yaml\n", "has a cycle: r.yaml -> r.yaml"),
    ],
    ids=["size", "nesting", "aliases", "alias cycle", "extends cycle"],
)
def test_past_a_limit_comes_a_refusal(project, content, words):
    assert words in refusal(project, content)


def test_extends_has_a_depth_limit(project):
    for level in range(load.MAX_EXTENDS_DEPTH + 1):
        project.write(f"recipes/level{level}.yaml", f"extends: level{level - 1}\n" if level else "python: 3.9\n")
    assert plan_of(project, f"extends: level{load.MAX_EXTENDS_DEPTH - 1}\n").python_version == "3.9"
    assert "more than 16 deep" in refusal(project, f"extends: level{load.MAX_EXTENDS_DEPTH}\n")


SCHEMA = recipe_schema()
KEYS = st.sampled_from([*SCHEMA["properties"], "name", "version", "from", "to", "url", "git", "path", "with", "arm64"])
WORDS = st.sampled_from(
    ["3.10", "base", "cuda", "ascend", "torch", "tensorflow", "/a", "-r", "git+a", "true", "${A}", "1", "."]
)
VALUES = st.recursive(
    st.none() | WORDS | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, VALUES, max_size=4).map(yaml.safe_dump).map(str.encode) | st.binary(max_size=40))
def test_any_file_gives_a_dockerfile_or_problems_with_positions(scratch, content):
    path = scratch / "any" / "r.yaml"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    try:
        assert "\nFROM " in "\n" + dockerfile(make_plan(read_recipe(path, path.parent), path.parent), {})
    except RecipeError as error:
        assert error.problems
        assert all(isinstance(problem.where.file, Path) and problem.what for problem in error.problems)


def test_the_schema_accepts_shipped_recipes_and_refuses_mistakes(project):
    schema = json.loads(project.run("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for path in recipes_in(shipped_folder()).values():
        validator.validate(yaml.safe_load(path.read_text()))
    for wrong in (
        {"pyhton": "3.9"},
        {"stack": {"nam": "cuda"}},
        {"workdir": "relative"},
        {"only": {"arm64": {"x": 1}}},
    ):
        assert not validator.is_valid(wrong)


@pytest.mark.parametrize(
    ("parent", "child"), [("cpu-torch", "framework: pytorch"), ("ascend-torch", "stack: CANN\nframework: PyTorch")]
)
def test_an_alias_inherits_as_the_name_does(project, parent, child):
    assert plan_of(project, f"extends: {parent}\n{child}").expect == plan_of(project, f"extends: {parent}").expect


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("files: [{from: ~nouser/x, to: /a}]", "does not exist"),
        ("files: [{from: loop, to: /a}]", "is a link that leads nowhere"),
        ("pip: [-r loop]", "does not exist"),
        ("files: [{url: 'http://[bad/x', to: /a}]", "not a usable address"),
        ("indexes: ['https://host:port/simple']", "not a usable address"),
        ("secrets: [TOKEN]", "set `network: true`"),
        ("secrets: [TOKEN]\nnetwork: true\nenv: {TOKEN: a}", "remove it from `env`"),
    ],
)
def test_odd_paths_and_addresses_have_a_position(project, content, words):
    project.write("recipes/r.yaml", "").with_name("loop").symlink_to("loop")
    assert words in refusal(project, content)


def test_more_layers_than_docker_allows_are_refused_at_render(project):
    project.write("recipes/r.yaml", yaml.safe_dump({"run": [f"echo {number}" for number in range(135)]}))
    assert "layers, and Docker allows 125" in project.run("render", "r", status=2).stderr


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("name: a\ndependencies:\n\t- numpy\n", "3:1: a tab"),
        ("name: a\ndependencies:\n\xa0\xa0- numpy\n", "non-breaking"),
        ("name: a\ndependencies:\n  -\xa0numpy\n", "non-breaking"),
        ("```yaml\ndependencies:\n  - numpy\n```\n", "a Markdown fence"),
        ("name: a\nchannels: [conda-forge]\n", "no list of `dependencies`"),
        ("services: {a: b}\n", "unknown key `services`"),
        ("", "expected `key: value` lines"),
    ],
)
def test_init_names_what_is_wrong_with_an_environment_file(project, content, words):
    project.write("environment.yml", content.encode())
    assert words in project.run("init", "mine", "--from", "environment.yml", status=2).stderr
    assert not (project / "recipes/mine.yaml").exists()


ODD = st.sampled_from(
    ["~nouser/x", "http://[bad/x", "http://a:b/", "x" * 300, "\0", "..", "/", "file://a", "a://", "${A}"]
)
ODD |= st.text(max_size=5)
PLACES = [
    lambda text: {"extends": text},
    lambda text: {"files": {"from": text, "to": "/a"}},
    lambda text: {"files": {"url": text, "to": "/a"}},
    lambda text: {"files": {"git": text, "to": "/a"}},
    lambda text: {"pip": [{"git": text}, {"name": text, "build_requires": text}]},
    lambda text: {"indexes": text, "overrides": text},
    lambda text: {"stack": {"name": "ascend", "files": text}},
    lambda text: {"apt_sources": {"name": "a", "url": "http://a", "suite": "a", "key": text}},
    lambda text: {"replace": {"library": "a", "with": text}, "smoke": {"script": text, "tests": text}},
    lambda text: {"run": text, "env": {"A": text}, "cmd": text, "description": text},
]


@given(st.sampled_from(PLACES), ODD)
def test_any_text_for_a_path_or_address_gives_a_dockerfile_or_problems(fuzzed_project, place, text):
    try:
        assert "FROM " in dockerfile(plan_of(fuzzed_project, yaml.safe_dump(place(text))), {})
    except RecipeError as error:
        assert error.problems


def test_an_overridden_variable_follows_those_that_it_refers_to(project):
    project.write("recipes/parent.yaml", "env: {PATH: '/opt/a/bin:${PATH}', HERE: '${PATH}', OTHER: x}")
    plan = plan_of(project, "extends: parent\nenv: {TOOLS: /opt/tools, PATH: '${TOOLS}/bin:${PATH}'}")
    assert [variable.name for variable in plan.env] == ["OTHER", "TOOLS", "PATH", "HERE"]


def test_local_projects_of_one_name_get_folders_of_their_own(project):
    for folder, name in (("x", "a-2"), ("y", "a"), ("z", "a")):
        project.write(f"recipes/{folder}/pyproject.toml", f"[project]\nname = '{name}'")
    assert len(plan_of(project, "pip: [./x, ./y, ./z]").folders) == 3


def test_variables_that_multiply_are_refused(project):
    lines = "".join(f"  A{n + 1}: '{f'${{A{n}}}' * 4}'\n" for n in range(30))
    assert "A7 expands to more than 131,000" in refusal(project, f"env:\n  A0: abcdefgh\n{lines}")


def test_too_many_requirements_are_refused(project):
    project.write("recipes/q.txt", "".join(f"p{n}\n" for n in range(10_001)))
    assert "q.txt:10001:1: the file has more than 10,000 requirements" in refusal(project, "pip: [-r q.txt]")


def test_too_large_settings_are_refused(project):
    project.write("envbuild.yaml", "#" * 1_000_001)
    assert "envbuild.yaml is larger than 1,000,000 bytes" in project.run("list", status=2).stderr
