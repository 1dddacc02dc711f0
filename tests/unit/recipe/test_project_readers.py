"""What the readers take from the files of Poetry, PDM and Pipenv. The texts have the shapes that those tools write."""

import json

import pytest
from packaging.specifiers import SpecifierSet

from envbuild.errors import RecipeError
from envbuild.plan.project import locked_for
from envbuild.recipe.model import ProjectSpec
from envbuild.recipe.projects import project_files, read_project
from envbuild.recipe.projects.indexes import NO_PACKAGE

SHA, COMMIT = "a" * 64, "c" * 40
BACKEND = '[build-system]\nrequires = ["poetry-core"]\nbuild-backend = "poetry.core.masonry.api"\n'


@pytest.fixture
def read(tmp_path):
    def read(files, path=".", **selection):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return read_project(ProjectSpec(path=str(tmp_path / path), **selection))

    return read


@pytest.fixture
def refused(read):
    def refused(files, **selection):
        with pytest.raises(RecipeError) as caught:
            read(files, **selection)
        (problem,) = caught.value.problems
        return problem

    return refused


def pins(project, python="3.11", arch="amd64"):
    return {name: pin.version for name, pin in locked_for(project.locked, python, arch).items()}


def indexes(project):
    return [(index.name, index.packages) for index in project.indexes]


def locations(project):
    return {source.name: "-e " * source.editable + source.location for source in project.sources}


def entry(name, version="1.0", rest=""):
    return f'[[package]]\nname = "{name}"\nversion = "{version}"\n{rest}\n'


def poetry(dependencies="", rest="", python="^3.7"):
    return f'[tool.poetry]\nname = "app"\n[tool.poetry.dependencies]\npython = "{python}"\n{dependencies}\n{rest}\n'


def poetry_lock(*entries, version="2.0", rest=""):
    return "".join(entries) + f'[metadata]\nlock-version = "{version}"\n{rest}'


def source(name, rest="", tool="tool.poetry."):
    return f'[[{tool}source]]\nname = "{name}"\nurl = "https://{name}.example/simple"\n{rest}\n'


def legacy(name):
    return f'[package.source]\ntype = "legacy"\nurl = "https://{name}.example/simple"\nreference = "{name}"'


POETRY = poetry(
    'Web = {version = "^1.0", extras = ["all"]}\nplot = {version = "*", optional = true}\n'
    'num = [{version = "1.0", python = "<3.10"}, {version = "^2", python = ">=3.10"}]',
    '[tool.poetry.extras]\nPlots = ["plot"]\n[tool.poetry.dev-dependencies]\ntester = "*"',
)
WEB = """[package.dependencies]
num = "*"
setuptools = "*"
pytz = ">=2011k"
old = {version = "*", markers = "python_full_version <= \\"3.9.2\\""}
older = {version = "*", python = "<3.8"}
win = {version = "*", markers = "sys_platform == \\"win32\\" and platform_release >= \\"9.0\\""}
arm = {version = "*", markers = "platform_machine == \\"aarch64\\""}
h2 = {version = "*", optional = true}
socks = {version = "*", optional = true, markers = "extra == \\"socks\\""}
[package.extras]
all = ["web[http2]"]
http2 = ["h2 (>=1,<2)"]
socks = ["socks"]
"""
WALKED = [
    entry("Web", rest=WEB),
    entry("num"),
    entry("num", "2.0"),
    entry("old", rest='[package.dependencies]\nleaf = "*"\nweb = "*"'),
    entry("tester", rest='[package.dependencies]\nleaf = "*"\nweb = {version = "*", extras = ["socks"]}'),
    *map(entry, ["pytz", "older", "win", "arm", "h2", "socks", "leaf", "plot"]),
]
MAIN = {"web": "1.0", "num": "2.0", "pytz": "1.0", "h2": "1.0"}


@pytest.mark.parametrize("version", ["1.1", "2.0"])
def test_an_older_poetry_lock_is_walked_with_its_markers(read, version):
    files = {"pyproject.toml": POETRY, "poetry.lock": poetry_lock(*WALKED, version=version)}
    project = read(files)
    assert project.file.name == "poetry.lock" and project.python_range == ">=3.7,<4.0"
    assert pins(project) == MAIN and pins(project, arch="arm64") == MAIN | {"arm": "1.0"}
    assert pins(project, "3.9.3") == MAIN | {"num": "1.0"}
    assert pins(project, "3.9.2").keys() - MAIN.keys() == {"old", "leaf"}
    assert pins(project, "3.7").keys() - MAIN.keys() == {"old", "older", "leaf"}
    assert pins(read(files, extras=("plots",))).keys() - MAIN.keys() == {"plot"}
    assert pins(read(files, groups=("dev",))).keys() - MAIN.keys() == {"tester", "leaf", "socks"}


def test_of_two_locked_versions_the_one_that_suits_every_dependent_is_taken(read):
    entries = [
        entry("num"),
        entry("num", "2.0"),
        entry("num", "3.0", 'python-versions = ">=3.12"'),
        entry("top", rest='[package.dependencies]\nnum = {version = "<2", markers = "python_version < \\"3.9\\""}'),
    ]
    project = read({"pyproject.toml": poetry('num = "*"\ntop = "*"'), "poetry.lock": poetry_lock(*entries)})
    assert [pins(project, python)["num"] for python in ("3.8", "3.11", "3.12")] == ["1.0", "2.0", "3.0"]


def test_the_build_from_an_explicit_source_is_taken_only_where_it_is_named(read):
    declared = """torch = [{version = "2.1", source = "gpu", markers = "platform_machine == 'x86_64'"},
        {version = "2.1", markers = "platform_machine != 'x86_64'"}]"""
    lock = poetry_lock(entry("torch", "2.1"), entry("torch", "2.1+cu118", legacy("gpu")))
    project = read({"pyproject.toml": poetry(declared, source("gpu", 'priority = "explicit"')), "poetry.lock": lock})
    assert (pins(project), pins(project, arch="arm64")) == ({"torch": "2.1+cu118"}, {"torch": "2.1"})
    assert [pin.index for pin in project.locked] == ["", "gpu"] and indexes(project) == [("gpu", ("torch",))]


def test_format_2_1_says_itself_what_each_group_and_extra_needs(read):
    pyproject = """[project]
name = "app"
requires-python = ">=3.9"
license = {file = "missing"}
dependencies = ["web"]
optional-dependencies = {gpu = ["torch"], cpu = ["torch"]}
[dependency-groups]
test = ["tester"]
"""
    entries = [
        entry("web", rest='groups = ["main"]'),
        entry("tester", rest='groups = ["test"]'),
        entry("leaf", rest="""groups = ["main", "test"]\nmarkers = {main = 'python_version < "3.10"'}"""),
        entry("torch", "2.1+cpu", """groups = ["main"]\nmarkers = 'extra == "cpu" and extra != "gpu"'"""),
        entry("torch", "2.1", """groups = ["main"]\nmarkers = 'extra == "gpu"'"""),
    ]
    files = {"pyproject.toml": pyproject, "poetry.lock": poetry_lock(*entries, version="2.1")}
    assert pins(read(files)) == {"web": "1.0"} and pins(read(files), "3.9").keys() == {"web", "leaf"}
    assert pins(read(files, groups=("test",))).keys() == {"web", "tester", "leaf"}
    assert pins(read(files, extras=("cpu",)))["torch"] == "2.1+cpu"
    assert pins(read(files, extras=("cpu", "gpu")))["torch"] == "2.1"


def test_poetrys_hashes_are_found_in_every_format_and_md5_is_left_out(read):
    listed = f'[{{file = "a.whl", hash = "sha256:{SHA}"}}, {{file = "a.zip", hash = "md5:{"b" * 32}"}}]'
    for lock in (
        poetry_lock(entry("a-b", rest=f"files = {listed}")),
        poetry_lock(entry("a-b"), version="1.1", rest=f'[metadata.files]\n"A.b" = {listed}'),
    ):
        assert read({"pyproject.toml": poetry('a-b = "*"'), "poetry.lock": lock}).locked[0].files == {"a.whl": SHA}
    oldest = entry("a-b") + f'[metadata.hashes]\na-b = ["{SHA}"]'
    assert read({"poetry.lock": oldest}).locked[0].hashes == (SHA,)


def test_poetrys_repositories_addresses_and_paths(read, tmp_path):
    declared = """repo = {git = "git@git.example:org/repo.git", branch = "next", subdirectory = "py", extras = ["x"]}
far = {url = "https://files.example/far-1.0.tar.gz"}
lib = {path = "lib", develop = true}"""
    inner = poetry('inner = {path = "../inner"}').replace('"app"', '"lib"')
    files = {"pyproject.toml": poetry(declared), "lib/pyproject.toml": inner, "inner/setup.py": ""}
    wanted = {
        "repo": "git+ssh://git@git.example/org/repo.git@next#subdirectory=py",
        "far": "https://files.example/far-1.0.tar.gz",
        "lib": f"-e {tmp_path.as_uri()}/lib",
        "inner": f"{tmp_path.as_uri()}/inner",
    }
    assert locations(read(files)) == wanted and read(files).requirements == ["repo[x]", "far", "lib"]
    git = f'url = "git@git.example:org/repo.git"\nreference = "next"\nresolved_reference = "{COMMIT}"'
    hashed = f'files = [{{file = "far-1.0.tar.gz", hash = "sha256:{SHA}"}}]'
    folder = '[package.source]\ntype = "directory"\nurl = '
    files["poetry.lock"] = poetry_lock(
        entry("repo", rest=f'[package.source]\ntype = "git"\n{git}\nsubdirectory = "py"'),
        entry("far", rest=f'{hashed}\n[package.source]\ntype = "url"\nurl = "{wanted["far"]}"'),
        entry("lib", rest=f'develop = true\n[package.dependencies]\ninner = {{path = "../inner"}}\n{folder}"lib"'),
        entry("inner", rest=f'{folder}"inner"'),
    )
    pinned = {"repo": wanted["repo"].replace("next", COMMIT), "far": f"{wanted['far']}#sha256={SHA}"}
    assert locations(read(files)) == wanted | pinned


@pytest.mark.parametrize(
    ("sources", "named", "wanted"),
    [
        (source("own"), False, [("pypi", ())]),
        (source("own"), True, [("own", ())]),
        (source("own", "default = true"), True, [("pypi", ())]),
        (source("own") + '[[tool.poetry.source]]\nname = "PyPI"', False, [("own", ())]),
        ('[[tool.poetry.source]]\nname = "PyPI"\n' + source("own"), False, [("own", (NO_PACKAGE,))]),
        (source("own", 'priority = "supplemental"'), False, [("own", (NO_PACKAGE,))]),
        (source("own", "secondary = true"), True, [("own", ("a",))]),
        (source("own", 'priority = "explicit"'), True, [("own", ("a",))]),
        (source("own", 'priority = "explicit"'), False, []),
    ],
)
def test_poetrys_sources_keep_their_priority(read, sources, named, wanted):
    declared = 'a = {version = "*", source = "Own"}' if named else 'a = "*"'
    assert indexes(read({"pyproject.toml": poetry(declared, sources)})) == wanted


def test_a_lock_says_whether_a_primary_source_stands_for_pypi(read):
    files = {"pyproject.toml": poetry('a = "*"\nb = "*"', source("own"))}
    mirrored = read(
        files | {"poetry.lock": poetry_lock(entry("a", rest=legacy("own")), entry("b", rest=legacy("own")))}
    )
    assert indexes(mirrored) == [("pypi", ())] and [pin.index for pin in mirrored.locked] == ["", ""]
    mixed = read({"poetry.lock": poetry_lock(entry("a", rest=legacy("own")), entry("b"))})
    assert indexes(mixed) == [("own", ("a",))] and [pin.index for pin in mixed.locked] == ["own", ""]


@pytest.mark.parametrize(
    ("constraint", "allowed", "ruled_out"),
    [
        ("^3.7", ["3.7.0", "3.13.1"], ["3.6.9"]),
        ("3.9", ["3.9.18"], ["3.10.0"]),
        ("3.10.12", ["3.10.12"], ["3.10.13"]),
        ("~2.7 || ^3.7", ["3.7.0"], ["3.6.15"]),
        ("~3.8 || ~3.11", ["3.8.1", "3.11.1"], ["3.9.1", "3.10.0", "3.12.0"]),
        (">=3.9,<3.9.7 || >3.9.7,<4", ["3.9.6", "3.9.8"], ["3.9.7"]),
        (">=3.8,!=3.9.*", ["3.8.1", "3.10.0"], ["3.9.1"]),
    ],
)
def test_poetrys_constraints_become_specifiers(read, constraint, allowed, ruled_out):
    limits = SpecifierSet(read({"pyproject.toml": poetry(python=constraint)}).python_range)
    assert list(limits.filter(allowed + ruled_out)) == allowed


def test_with_no_lock_poetrys_extras_choose_among_sources(read):
    declared = """torch = [{version = "^2", source = "gpu", markers = "extra == 'gpu'"},
        {version = "^1", markers = "extra != 'gpu' and python_version >= '3.9'"}]"""
    rest = "[tool.poetry.extras]\ngpu = []\n" + source("gpu", 'priority = "explicit"')
    files = {"pyproject.toml": poetry(declared, rest)}
    assert read(files).requirements == ['torch<2,>=1 ; python_full_version >= "3.9.0"'] and not read(files).indexes
    project = read(files, extras=("gpu",))
    assert project.requirements == ["torch<3,>=2"] and indexes(project) == [("gpu", ("torch",))]
    assert project.requirements[0].where.line == 5


@pytest.mark.parametrize(
    ("settings", "file", "is_package"),
    [
        ("", "train.py", False),
        ("", "app/__init__.py", True),
        ("", "src/app/core.py", True),
        ("package-mode = false", "app/__init__.py", False),
        ('readme = "README.md"', "app/__init__.py", False),
        ('packages = [{include = "core", from = "lib"}]', "lib/core/__init__.py", True),
        ('packages = [{include = "core"}]', "app/__init__.py", False),
    ],
)
def test_a_poetry_project_is_a_package_only_if_poetry_could_install_it(read, settings, file, is_package):
    pyproject = poetry(rest=BACKEND).replace("\n", f"\n{settings}\n", 1)
    assert read({"pyproject.toml": pyproject, file: ""}).is_package == is_package


PDM = """[project]
name = "app"
requires-python = ">=3.8"
dependencies = ["web[http2]", "lib @ file:///${PROJECT_ROOT}/lib"]
optional-dependencies = {plots = ["plot"]}
[tool.pdm]
dev-dependencies = {test = ["tester", "-e file:///${PROJECT_ROOT}/tools"]}
"""
OLD_PDM_LOCK = "".join(
    [
        entry("web", rest="""dependencies = ["pytz>=2011k", 'old; python_version < "3.10"', "setuptools"]"""),
        entry("web", rest='extras = ["http2"]\ndependencies = ["h2<2,>=1", "web==1.0"]'),
        entry("web", rest='extras = ["socks"]\ndependencies = ["socks", "web==1.0"]'),
        entry("tester", rest='dependencies = ["web[socks]"]'),
        entry("lib", rest='path = "./lib"\ndependencies = ["repo @ git+https://git.example/repo.git@next"]'),
        entry("repo", rest=f'git = "https://git.example/repo.git"\nref = "next"\nrevision = "{COMMIT}"'),
        entry("helpers", rest='editable = true\npath = "./tools"'),
        *map(entry, ["pytz", "old", "h2", "socks", "plot"]),
        '[metadata]\nlock_version = "4.1"\n[metadata.files]\n',
        f'"web 1.0" = [{{url = "https://own.example/files/web-1.0.zip", hash = "sha256:{SHA}"}}]',
    ]
)


def test_an_older_pdm_lock_is_walked_too(read, tmp_path):
    files = {"pyproject.toml": PDM + source("own", tool="tool.pdm."), "pdm.lock": OLD_PDM_LOCK}
    project, main = read(files), {"web", "pytz", "h2"}
    assert pins(project).keys() == main and pins(project, "3.9").keys() == main | {"old"}
    assert (project.locked[0].files, project.locked[0].index) == ({"web-1.0.zip": SHA}, "own")
    assert locations(project) == {
        "lib": f"{tmp_path.as_uri()}/lib",
        "repo": f"git+https://git.example/repo.git@{COMMIT}",
    }
    assert project.requirements == ["web[http2]", "lib"] and project.is_package
    project = read(files, extras=("plots",), groups=("test",))
    assert pins(project).keys() == main | {"plot", "tester", "socks"}
    assert locations(project)["helpers"] == f"-e {tmp_path.as_uri()}/tools"


NEW_PDM_LOCK = "".join(
    [
        '[metadata]\ngroups = ["default", "plots"]\nstrategy = ["inherit_metadata"]\nlock_version = "4.5.0"\n',
        '[[metadata.targets]]\nrequires_python = ">=3.9,<3.11"\n[[metadata.targets]]\nrequires_python = "==3.11.*"\n',
        entry("web", rest=f'groups = ["default"]\nfiles = [{{file = "web-1.0.zip", hash = "sha256:{SHA}"}}]'),
        entry("web", rest='extras = ["http2"]\ngroups = ["default"]\nmarker = \'python_version < "3.10"\''),
        entry("num", rest='groups = ["default"]\nmarker = \'python_version < "3.11"\''),
        entry("num", "2.0+cu118", 'groups = ["default"]\nmarker = \'python_version >= "3.11"\''),
        entry("corp-a", rest='groups = ["default", "plots"]'),
        entry("unwanted", rest='groups = ["default"]'),
        entry("plot", rest='groups = ["plots"]'),
    ]
)


def test_a_newer_pdm_lock_has_groups_markers_and_targets(read, refused):
    settings = 'distribution = false\nresolution = {excludes = ["Unwanted"], overrides = {num = "2.0", web = ">=1"}}\n'
    settings += source("corp", 'include_packages = ["corp-*"]', "tool.pdm.") + source("gpu", tool="tool.pdm.")
    files = {"pyproject.toml": PDM + settings.replace("gpu.example/simple", "gpu.example/cu118")}
    project = read(files | {"pdm.lock": NEW_PDM_LOCK})
    assert pins(project) == {"web": "1.0", "num": "2.0+cu118", "corp-a": "1.0"} and pins(project, "3.9")["num"] == "1.0"
    assert [pin.index for pin in project.locked] == ["", "", "gpu", "corp"]
    assert indexes(project) == [("corp", ("corp-a",)), ("gpu", ())]
    assert list(SpecifierSet(project.python_range).filter(["3.8", "3.9", "3.11.4", "3.12"])) == ["3.9", "3.11.4"]
    assert (project.overrides, project.excluded, project.is_package) == (["num==2.0", "web>=1"], ["unwanted"], False)
    assert "plot" in pins(read({}, extras=("plots",)))
    assert "pdm lock -G :all" in refused({}, groups=("test",)).fix


def test_pdm_with_no_lock(read, tmp_path):
    own = 'include_packages = ["corp-*"]\nusername = "${USER}"\npassword = "${TOKEN}"'
    pyproject = PDM + source("pypi", tool="tool.pdm.") + source("corp", own, "tool.pdm.")
    project = read({"pyproject.toml": pyproject}, groups=("test",))
    assert project.requirements == ["web[http2]", "lib", "tester", f"-e {tmp_path.as_uri()}/tools"]
    assert locations(project) == {"lib": f"{tmp_path.as_uri()}/lib"}
    assert indexes(project) == [("pypi", ()), ("corp", ())]  # so that PyPI cannot supply an indirect corp-b
    assert project.indexes[1].url == "https://${USER}:${TOKEN}@corp.example/simple"


PIPFILE = f"""{source("mirror", tool="")}
[[source]]
name = "corp"
url = "https://$USER:${{TOKEN}}@corp.example/simple"
[packages]
web = {{version = ">=1", extras = ["http2"], sys_platform = "== 'linux'"}}
corp-a = {{version = "*", index = "corp"}}
repo = {{git = "https://git.example/repo.git", ref = "next", editable = true}}
e1839a8 = {{path = ".", editable = true}}
[dev-packages]
tester = "*"
[docs]
sphinx = "==7"
[requires]
python_version = "3.9"
"""


def pipfile_lock(default, **categories):
    return json.dumps({"_meta": {"pipfile-spec": 6, "sources": []}, "default": default, **categories})


def test_a_pipfile_with_no_lock(read):
    project = read({"Pipfile": PIPFILE, "pyproject.toml": "[tool.black]"}, groups=("docs",))
    assert project.requirements == ["web[http2]>=1 ; sys_platform == 'linux'", "corp-a", "repo", "sphinx==7"]
    assert locations(project) == {"repo": "git+https://git.example/repo.git@next"}
    assert indexes(project) == [("pypi", ()), ("corp", ("corp-a",))] and project.is_package and project.python == "3.9"
    assert project.indexes[1].url == "https://${USER}:${TOKEN}@corp.example/simple"


def test_pipenvs_categories_are_groups(read, refused):
    default = {
        "web": {"version": "==1.0", "hashes": [f"sha256:{SHA}", "md5:" + "b" * 32], "index": "mirror"},
        "corp-a": {"version": "==1.0", "index": "corp", "markers": "python_version < '3.10'"},
        "repo": {"git": "https://git.example/repo.git", "ref": COMMIT, "editable": True},
        "e1839a8": {"path": ".", "editable": True},
    }
    develop = {"tester": {"version": "==1.0"}, "web": {"version": "==2.0"}}
    project = read({"Pipfile": PIPFILE, "Pipfile.lock": pipfile_lock(default, develop=develop)})
    assert [(pin.name, pin.index, pin.hashes) for pin in project.locked] == [
        ("web", "", (SHA,)),
        ("corp-a", "corp", ()),
    ]
    assert locations(project) == {"repo": f"git+https://git.example/repo.git@{COMMIT}"} and project.is_package
    assert pins(read({}, groups=("dev",))) == {"web": "1.0", "tester": "1.0"}
    assert "locked without `docs`" in refused({}, groups=("docs",)).what


def test_a_range_in_a_pipfile_lock(read, refused):
    hashes = {"hashes": [f"sha256:{SHA}"]}
    project = read({"Pipfile.lock": pipfile_lock({"a": {"version": ">=0.4", **hashes}, "b": {"version": ">=1"}})})
    assert pins(project) == {"a": "0.4"} and project.locked[0].hashes == (SHA,) and "b>=1" in project.requirements
    assert "no exact version" in refused({"Pipfile.lock": pipfile_lock({"a": {"version": "*", **hashes}})}).what


A = poetry('a = "*"')
LOGIN = "https://me:hunter22@git.example"


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"pyproject.toml": A, "poetry.lock": "<<<<<<< HEAD\n" + poetry_lock(entry("a"))}, "bad-syntax"),
        ({"pyproject.toml": A, "poetry.lock": entry("a")}, "bad-syntax"),
        ({"pyproject.toml": A, "poetry.lock": poetry_lock(entry("a"), version="3.0")}, "bad-project-lock"),
        ({"pyproject.toml": A, "poetry.lock": poetry_lock(entry("a", "^1"))}, "bad-project-lock"),
        (
            {"pyproject.toml": A, "poetry.lock": poetry_lock(entry("a", rest="groups=['main']\nmarkers='x'"))},
            "bad-syntax",
        ),
        ({"pyproject.toml": "[tool.black]", "poetry.lock": poetry_lock(entry("a"))}, "not-a-project"),
        ({"pyproject.toml": poetry('a = "one"')}, "bad-syntax"),
        ({"pyproject.toml": poetry("a = 1")}, "bad-syntax"),
        ({"pyproject.toml": poetry('a = {version = "*", markers = "x y"}')}, "bad-syntax"),
        ({"pyproject.toml": poetry(f'a = {{url = "{LOGIN}:[x"}}')}, "bad-syntax"),
        ({"pyproject.toml": poetry('a = {version = "*", source = "absent"}')}, "unknown-name"),
        ({"pyproject.toml": A + f'[[tool.poetry.source]]\nname = "x"\nurl = "{LOGIN}:port"'}, "bad-address"),
        ({"pyproject.toml": PDM, "pdm.lock": entry("a")}, "bad-syntax"),
        ({"pyproject.toml": PDM, "pdm.lock": entry("web", "") + "[metadata]"}, "bad-project-lock"),
        ({"Pipfile.lock": '{"_meta": {'}, "bad-syntax"),
        ({"pyproject.toml": '[project]\ndynamic = ["dependencies"]', "pdm.lock": OLD_PDM_LOCK}, "bad-project-lock"),
        ({"Pipfile.lock": "{}"}, "bad-syntax"),
        ({"Pipfile.lock": pipfile_lock({"a\n--pre": {"version": "==1"}})}, "bad-syntax"),
        ({"Pipfile": "[packages]\na = 1"}, "bad-syntax"),
        ({"Pipfile": f'[packages]\na = {{index = "{LOGIN}"}}'}, "unknown-name"),
    ],
)
def test_a_damaged_file_gets_an_error_with_no_password(refused, files, code):
    problem = refused(files)
    assert problem.code == code and "hunter22" not in str(problem)


def test_locks_come_first_and_a_pyproject_goes_to_its_own_tool(read, tmp_path):
    standard = '[project]\nname = "app"\ndependencies = ["a"]\n'
    assert read({"pyproject.toml": standard + "[tool.pdm.resolution]\nexcludes = ['b']"}).excluded == ["b"]
    assert not read({"pyproject.toml": standard + "[tool.pdm.version]\nsource = 'scm'"}).is_package
    assert not read({"pyproject.toml": standard + BACKEND}).is_package and read({"app.py": ""}).is_package
    assert pins(read({"poetry.lock": poetry_lock(entry("a"))}, path="pyproject.toml")) == {"a": "1.0"}
    order = ["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock", "Pipfile", "pyproject.toml"]
    for name in order:
        (tmp_path / name).touch()
    assert [path.name for path in project_files(tmp_path)] == order
