"""`init --from` carries a line over with its meaning, or names it with its place."""

import itertools
import subprocess
import tarfile
from pathlib import Path

import pytest
import yaml
from pip._internal.commands import create_command

from envbuild import api
from envbuild.errors import InputError, Position
from envbuild.importing.shell import Expander
from envbuild.recipe.requirement_line import PIP_OPTIONS

INDEX = "https://index.example/simple"
TOKEN = "hf_" + "hunter" * 6
HASH = "--hash=sha256:" + "a" * 64


def started(project, files, *sources):
    for name, content in files.items():
        project.write(name, content)
    result = api.init(api.Workspace(project.folder), "mine", sources or list(files)[:1])
    assert result.problems == ()
    return yaml.safe_load((project / "recipes/mine.yaml").read_text()), "\n".join(result.notes)


def from_lines(project, lines, base="python:3.11", files=None):
    """The lines start at line 2. A last one installs lmdb, so that there is always a recipe."""
    recipe, notes = started(project, {"Dockerfile": f"FROM {base}\n{lines}\nRUN pip install lmdb\n", **(files or {})})
    recipe["pip"].remove("lmdb")
    return recipe, notes


def assert_named(notes, place, words):
    assert any(place in note and words in note for note in notes.splitlines()), notes


def test_the_table_agrees_with_pip_on_which_options_take_a_value():
    options = create_command("install").parser.option_list_all
    pips = {name: option.takes_value() for option in options for name in str(option).split("/")}
    ours = {name: long in PIP_OPTIONS.with_value for name, long in PIP_OPTIONS.long_names.items() if name in pips}
    assert len(ours) > 60
    assert ours == {name: pips[name] for name in ours}


@pytest.mark.parametrize(
    ("line", "pip", "named"),
    [
        ("pip install six  # needed for the data loader", ["six"], ""),
        ("pip install --progress-bar off --root-user-action ignore -qU attrs >/dev/null 2>&1", ["attrs"], ""),
        ("pip install 'six>=1' https://files.example/a.zip#egg=a", ["six>=1", "https://files.example/a.zip#egg=a"], ""),
        ("pip install zope.password==4.3.1", ["zope.password==4.3.1"], ""),
        ("pip install six>=1.2", ["six"], "> =1.2"),
        (f"pip config set global.index-url {INDEX} && pip install corp", [f"--index-url {INDEX}", "corp"], "index-url"),
        (f"pip install -i{INDEX} corp", [f"--index-url {INDEX}", "corp"], "holds for all"),
        (f"PIP_INDEX_URL={INDEX} pip install corp", [f"--index-url {INDEX}", "corp"], "holds for all"),
        (f"export PIP_EXTRA_INDEX_URL={INDEX}; pip install corp", [f"--extra-index-url {INDEX}", "corp"], ""),
        ("pip install -i $MIRROR corp", ["--index-url ${MIRROR}", "corp"], "MIRROR"),
        ("pip install --pre six", ["--pre", "six"], "holds for all"),
        ("pip install --no-deps six", ["six"], "--no-deps"),
        ("pip install --no-build-isolation six", ["six"], "--no-build-isolation"),
        ("pip install -t vendor six", ["six"], "--target vendor"),
        ("CMAKE_ARGS=-DA=1 pip install six", ["six"], "CMAKE_ARGS"),
        ("pip install --brand-new value six", [], "--brand-new"),
        ("pip download install six", [], "pip download"),
        ("pip install six || pip install attrs", ["six"], "pip install attrs"),
        ("pip install six || true", ["six"], ""),
        ("[ -f a ] && pip install six; pip install attrs", ["attrs"], "pip install six"),
        ("if true; then pip install six; pip install idna; fi && pip install attrs", ["attrs"], "pip install idna"),
        ("pip install $(cat list; echo more) `echo six`", [], "cat list"),
        ("pip install six | tee log", [], "tee log"),
        ("echo ';' pip install six", [], "echo"),
        ("V=1 && pip install six==$V", [], "six==${V}"),
        ("git clone https://git.example/a && cd a && pip install -r needs.txt", [], "needs.txt"),
        ("--mount=type=bind,source=needs.txt,target=/n.txt pip install -r /n.txt", ["-r ../needs.txt"], ""),
        ("pip install six \\\n\n  # why\n  attrs", ["six", "attrs"], ""),
        ("cat <<EOF >a\nRUN pip install six\nEOF", [], "cat"),
        ("echo 'a <<EOF'\nRUN pip install six\nEOF", ["six"], "echo"),
        ("pip install 'six", [], "quote"),
    ],
)
def test_pip_commands(project, line, pip, named):
    recipe, notes = from_lines(project, f"RUN {line}", files={"needs.txt": "idna"})
    assert recipe["pip"] == pip
    if named:
        assert_named(notes, "Dockerfile:2:", named)
    else:
        assert "Dockerfile:2:" not in notes


def test_words_are_split_as_the_shell_splits_them():
    pieces = ["-a", " ", "'b c'", '"d $V"', "$V", "${V}x", "''", "#e", "\\ ", "';'", '"\\"\\n"', "'$V'", "\\$", "\\;"]
    lines = ["printf '[%s]' z " + "".join(three) for three in itertools.product(pieces, repeat=3)]
    script = "\necho\n".join(lines)
    shells = subprocess.run(["sh"], input=script, env={"V": " 1 ;'2 "}, text=True, capture_output=True).stdout
    for line, expected in zip(lines, shells.splitlines(), strict=True):
        (command,) = Expander({"V": " 1 ;'2 "}.get, Position(Path())).commands(line)
        assert "".join(f"[{word}]" for word in command.words[2:]) == expected, line


@pytest.mark.parametrize("lines", [f"ENV PIP_INDEX_URL={INDEX}", f"ARG PIP_INDEX_URL={INDEX}", "COPY pip.conf /etc"])
def test_an_index_that_pip_is_set_up_with_is_kept(project, lines):
    recipe, _ = from_lines(project, lines, files={"pip.conf": f"[global]\nindex-url = {INDEX}"})
    assert recipe["pip"] == [f"--index-url {INDEX}"]


def test_a_second_index_does_not_replace_the_first(project):
    recipe, _ = from_lines(project, f"RUN pip install -i {INDEX} a && pip install -i {INDEX}2 b")
    assert recipe["pip"] == [f"--index-url {INDEX}", "a", f"--extra-index-url {INDEX}2", "b"]


@pytest.mark.parametrize(
    ("base", "line", "apt", "named"),
    [
        ("debian", "apt-get install -y git  # needed for the build", ["git"], "recommend"),
        ("debian", "apt-get -qqy -o A::b=c install nginx=1.22.1-9 2>&1", ["nginx=1.22.1-9"], "A::b=c"),
        ("ubuntu", "apt-get install -y nginx=1.18.0-6ubuntu14", ["nginx"], "1.18.0-6ubuntu14"),
        ("debian", "apt-get install -y git vim- ./a.deb", ["git"], "vim-"),
        ("debian", "apt-get install --brand-new value git", None, "--brand-new"),
    ],
)
def test_apt_commands(project, base, line, apt, named):
    recipe, notes = from_lines(project, f"RUN {line}", base)
    assert recipe.get("apt") == apt
    assert_named(notes, "Dockerfile:2:", named)


@pytest.mark.parametrize(
    ("lines", "key", "value"),
    [
        ("ENV PYTHONPATH=/app:$PYTHONPATH:/libs", "env", {"PYTHONPATH": "/app:${PYTHONPATH}:/libs"}),
        ("ENV A=1\nENV A=2 B=$A C='$A' D=${E:-x}${A:+y}", "env", {"A": "2", "B": "1", "C": "$$A", "D": "xy"}),
        ("ENV A=1\nARG A=2\nENV B $A  and more", "env", {"A": "1", "B": "1  and more"}),
        ('LABEL team="a b" version=1', "labels", {"team": "a b", "version": "1"}),
        ("ENTRYPOINT []", "entrypoint", []),
        ('SHELL ["/bin/bash", "-lc"]\nCMD train', "cmd", ["/bin/bash", "-lc", "train"]),
        ("COPY run.sh .\nCMD ./run.sh", "workdir", "/"),
        ("COPY --chmod=755 run.sh /opt/", "run", ["chmod 755 /opt/run.sh"]),
        ("COPY *.sh /opt/", "files", [{"from": "../run.sh", "to": "/opt/"}]),
        ("COPY ../run.sh /opt/", "files", [{"from": "../run.sh", "to": "/opt/"}]),
        ("ADD m.tar.gz /opt/", "files", [{"from": "../m.tar.gz", "to": "/opt", "unpack": True}]),
        ("COPY m.tar.gz /opt/", "files", [{"from": "../m.tar.gz", "to": "/opt/"}]),
        ("COPY src /app\nRUN cd /app && rm -f *.key 'a b'", "run", ["rm -rf /app/*.key", "rm -rf '/app/a b'"]),
    ],
)
def test_other_instructions(project, lines, key, value):
    with tarfile.open(project / "m.tar.gz", "w:gz") as tar:
        tar.add(project.write("src/a.key", "k"), "a")
    assert from_lines(project, lines, files={"run.sh": "true"})[0][key] == value


@pytest.mark.parametrize("to", ["/root/deploy.key", "/root", "/root/.ssh/", "/tmp/"])
def test_a_file_that_is_removed_again_is_not_copied(project, to):
    lines = f"COPY deploy.key {to}\nRUN true && rm -rf /tmp/* /root/deploy.key ~/.ssh /usr/share/doc"
    recipe, notes = from_lines(project, lines, files={"deploy.key": "k"})
    assert "files" not in recipe
    assert_named(notes, "Dockerfile:2:", "deploy.key")
    assert_named(notes, "Dockerfile:3:", "/usr/share/doc")


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("COPY src/* /app/", ".dockerignore"),
        ("COPY src /app", "Dockerfile.dockerignore"),
        ("COPY --exclude=*.key src /a", "x"),
    ],
)
def test_nothing_is_copied_that_docker_may_have_ignored(project, line, rules):
    recipe, notes = from_lines(project, line, files={"src/a.key": "k", rules: "**/*.key"})
    assert "files" not in recipe
    assert_named(notes, "Dockerfile:2:", "left out `COPY")


@pytest.mark.parametrize(
    "lines",
    [
        f"ARG HF_TOKEN={TOKEN}\nENV HUB=$HF_TOKEN\nRUN fetch --token $HF_TOKEN\nLABEL a=$HUB\nWORKDIR /$HUB",
        "ARG DB_PASSWORD=hunter2\nARG B=x$DB_PASSWORD\nENV DSN=$B\nRUN mysql -p$DB_PASSWORD $B",
        "ENV DSN=${DB_PASSWORD:-hunter2}\nRUN mysql -p${DB_PASSWORD:-hunter2}",
        "ENV DB_PASSWORD hunter2\nRUN pip install $DB_PASSWORD && apt-get install $DB_PASSWORD",
        "RUN login --password 'a hunter2' && DB_PWD=hunter2 make && curl -u me:hunter2 localhost",
        f"RUN echo {'x' * 80} {TOKEN}",
        f'CMD ["serve", "--api-key", "hunter2"]\nENTRYPOINT run {TOKEN}\nLABEL a={TOKEN}',
        "HEALTHCHECK CMD curl -H 'Authorization: Bearer hunter2' localhost\nONBUILD ENV PASSWORD hunter2",
        "RUN pip install git+https://me:hunter2@git.example/a && pip install -i https://me:a/hunter2@index.example b",
        "ADD https://files.example/a?token=hunter2 /a\nRUN conda install -c https://c.example/t/hunter2/main a",
    ],
)
def test_no_secret_of_a_dockerfile_is_written_or_printed(project, lines):
    recipe, notes = from_lines(project, lines)
    assert "hunter" not in f"{recipe}{notes}".lower()
    assert "Dockerfile:2:" in notes


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("environment.yml", f"dependencies: [six]\nvariables: {{HUB: {TOKEN}, DB_PASSWORD: hunter2}}"),
        ("environment.yml", "dependencies: [six]\nchannels: ['https://c.example/t/hunter2/main']"),
        ("requirements.txt", f"six\nDB_PASSWORD=hunter2\nhttps://files.example/{TOKEN}/a.zip"),
        ("requirements.txt", "six\n-i https://index.example/t/hunter2/simple"),
    ],
)
def test_no_secret_of_another_file_is_written_or_printed(project, name, content):
    recipe, notes = started(project, {name: content})
    assert "hunter" not in f"{recipe}{notes}"
    assert f"{name}:2:" in notes


def test_no_secret_of_a_followed_project_is_written_or_printed(project):
    content = "project.dependencies = ['six']\ntool.uv.index-url = 'https://me:hunter2@index.example'"
    assert "hunter" not in str(started(project, {"pyproject.toml": content}))


def test_an_index_keeps_its_place_without_its_login(project):
    recipe, _ = from_lines(project, "ARG TOKEN=hunter2\nRUN pip install -i https://me:$TOKEN@index.example corp")
    assert recipe["pip"] == ["--index-url https://me:${TOKEN}@index.example", "corp"]


def test_what_is_not_known_of_a_base_that_is_not_here_is_named(project):
    lines = 'WORKDIR /app\nENV CPATH="/a${CPATH:+:${CPATH}}" MODE=${MODE:-fast}'
    recipe, notes = from_lines(project, lines, "registry.invalid/team/a:1")
    assert recipe["env"] == {"CPATH": "/a:${CPATH}"}
    assert_named(notes, "Dockerfile:3:", "ENV MODE")
    assert_named(notes, "Dockerfile:1:", "LANG")
    assert "working folder" not in notes


PROJECT = "[project]\nname = 'ocr'\nversion = '1'\ndependencies = [{}]\n"


def test_a_folder_gives_both_its_requirements_and_its_dependencies(project):
    files = {"setup.py": "setup(install_requires=['six', 'attrs'])", "requirements.txt": "pytest"}
    assert started(project, files, ".")[0]["pip"] == ["pytest", "six", "attrs"]


def test_a_project_that_installs_itself_keeps_the_index_of_its_requirements(project):
    files = {
        "setup.py": "setup(name='ocr', install_requires=read(), scripts=[])",
        "requirements.txt": f"-i {INDEX}\nsix",
    }
    recipe, notes = started(project, files, ".")
    assert recipe["pip"] == ["-e ..", f"--index-url {INDEX}"]
    assert "requirements.txt: took only" in notes


@pytest.mark.parametrize(
    ("change", "pip"),
    [
        ("", ["six"]),
        ("reqs += ['attrs']", ["-e .."]),
        ("reqs.append('attrs')", ["-e .."]),
        ("if a: reqs = []", ["-e .."]),
    ],
)
def test_a_list_that_setup_py_changes_is_left_to_its_build(project, change, pip):
    content = f"reqs = ['six']\n{change}\nsetup(name='ocr', install_requires=reqs)"
    assert started(project, {"setup.py": content})[0]["pip"] == pip


@pytest.mark.parametrize(
    ("second", "named"),
    [("torch==2.3.0", "torch==2.3.0"), ("torch>=2.3", "torch>=2.3"), (f"torch==2.1.0 {HASH}", "hashes")],
)
def test_what_the_framework_does_not_take_is_named(project, second, named):
    recipe, notes = started(project, {"a.txt": "torch==2.1.0", "b.txt": f"six\n{second}"}, "a.txt", "b.txt")
    assert recipe["framework"]["version"] == "2.1.0"
    assert_named(notes, "b.txt:2:", named)


def test_markers_are_judged_for_the_images_python(project):
    lines = "torch==2.3.0; python_version>='3.9'\ntorch==2.1.0; python_version<'3.9'"
    files = {"needs.txt": lines, "environment.yml": "dependencies: [python=3.8]"}
    recipe, notes = started(project, files, *files)
    assert (recipe["python"], recipe["framework"]["version"]) == ("3.8", "2.1.0")
    assert "torch" not in notes


def test_condas_selectors_and_short_forms(project):
    content = """\
        dependencies:
          - pywin32  # [win]
          - sel(linux): libaio
          - sel(osx): appnope
          - uvloop  # [not win]
          - pip: -r req.txt
          - npm: [left-pad]
    """
    recipe, notes = started(project, {"environment.yml": content, "req.txt": "six"})
    assert (recipe["conda"], recipe["pip"]) == (["libaio", "uvloop"], ["-r ../req.txt"])
    for line, words in {2: "pywin32", 4: "appnope", 7: "npm"}.items():
        assert_named(notes, f"environment.yml:{line}:", words)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("pyproject.toml", "a = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("pyproject.toml", "a." * 100_000 + "a = 1", "more than 1,000 parts"),
        ("pyproject.toml", "```toml\n[project]\n```", "pyproject.toml:1:1: a Markdown fence"),
        ("pyproject.toml", "[project]\n# \u00a0\nname\u00a0= 'a'", "pyproject.toml:3:5: a non-breaking"),
        ("setup.cfg", "[metadata]\nhunter2", "setup.cfg:2: cannot be read"),
        ("Dockerfile", "FROM debian\nARG A=a\n" + "ARG A=$A$A$A$A\n" * 30, "expand to more than"),
        ("Dockerfile", "FROM debian\nCMD " + "[" * 100_000, "over 50,000 characters"),
        ("Dockerfile", "FROM debian\n" + "RUN a <<A\n" * 60_000, "over 2,000 instructions"),
        ("pyproject.toml", PROJECT.format("'a'," * 10_001), "more than 10,000"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_input_is_refused_with_its_cause(project, name, content, words):
    with pytest.raises(InputError, match=words) as caught:
        started(project, {name: content})
    assert "hunter2" not in str(caught.value)


def test_odd_input_within_the_limits_is_read(project):
    chain = {f"{number}.txt": f"-r {number + 1}.txt" for number in range(30)} | {"30.txt": "torch==2.1.0"}
    files = {
        "setup.py": "setup(name='ocr', version=" + "+".join("1" * 900) + ", install_requires=['six'])",
        "Dockerfile": "FROM debian\nCMD " + "[" * 20_000 + "\n# <<A" * 60_000,
    }
    recipe, _ = started(project, files | chain, *files, "0.txt")
    assert (recipe["pip"], recipe["cmd"][0], recipe["framework"]["name"]) == (["six"], "/bin/sh", "torch")


def test_conda_lines_in_any_spelling_are_carried(project):
    lines = {
        "graphviz=13.*": "graphviz=13.*",
        "ffmpeg==4.2": "ffmpeg==4.2",
        "conda-forge/linux-64::sox >= 14, <15": "sox>=14,<15",
        "geos[version='>=3.8']": "geos>=3.8",
        "proj=6.*|7.*": "proj 6.*|7.*",
        "hdf5 1.10.* mpi_*": "hdf5 1.10.* mpi_*",
        "libblas=*=*mkl": "libblas * *mkl",
        "gdal 3.0.4 py37h4b180d9_10": "gdal=3.0.4",
    }
    content = "dependencies:\n" + "".join(f'- "{line}"\n' for line in [*lines, "broken>>1"])
    recipe, notes = started(project, {"environment.yml": content})
    assert recipe["conda"] == list(lines.values())
    assert_named(notes, "environment.yml:10:", "broken>>1")
