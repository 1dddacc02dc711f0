"""`.gitignore` means what it does to git."""

import tempfile

from hypothesis import example, given, settings
from hypothesis import strategies as st

from envbuild.project.ignored import mark_as_output
from envbuild.simulate.code import CodeFolder
from support.project import Project
from support.sources import git

FILES = ("a.py", "b.log", "#c", "sub/a.py", "sub/b.log", "sub/data", "sub/deep/b.log", "data/a.py", "data/sub/b.log")
GLOBS = "* */ ** *.log *.py /*.py /* sub sub/ /sub sub/* sub/** sub/**/ sub/*/ **/b.log "
GLOBS += "sub/**/b.log data/ deep [ab].* \\#c #c [a"
LINES = st.lists(
    st.builds("{}{}{}".format, *map(st.sampled_from, (("", "!"), GLOBS.split(), ("", " ", "\r")))), max_size=4
)


def copied(project, folder="."):
    code = CodeFolder((project / folder).resolve(), project.folder)
    return {name for name, path in code.files.items() if path.is_file() and not name.endswith("ignore")}


@settings(max_examples=settings.default.max_examples // 5)
@given(LINES, LINES)
@example(["*", "!*/", "!*.py"], [])
@example(["*.log"], ["!deep/"])
@example(["sub/**", "!sub/a.py"], [])
def test_the_same_files_are_ignored_as_by_git(top, nested):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        for name in FILES:
            project.write(name, "")
        project.write(".gitignore", "\n".join(top).encode())
        project.write("sub/.gitignore", "\n".join(nested).encode())
        git(folder, "init", "--template=")
        listed = git(folder, "ls-files", "--others", "--exclude-per-directory=.gitignore").split()
        assert copied(project) == {name for name in listed if name in FILES}


def test_what_git_tracks_is_copied(project):
    for name in ("mine/data/__init__.py", "mine/data/big.bin"):
        project.write(name, "")
    project.write(".gitignore", "data/")
    git(project, "init")
    assert copied(project) == set()
    git(project, "add", "--force", "mine/data/__init__.py")
    assert copied(project) == {"mine/data/__init__.py"}


def test_rules_from_above_hold_unless_they_name_the_folder_or_it_is_a_repository(project):
    for folder in ("code", "build", "clone"):
        project.write(f"{folder}/a.py", "")
        project.write(f"{folder}/a.log", "")
    project.write(".gitignore", "*.log\nbuild/")
    git(project / "clone", "init")
    assert copied(project, "code") == {"a.py"}
    assert copied(project, "build") == copied(project, "clone") == {"a.py", "a.log"}
    assert copied(project) == {"code/a.py", "clone/a.py", "clone/a.log"}


def test_envbuildignore_has_the_last_word(project):
    for name in ("weights/a.pt", "other.pt", "mine/_version.py", "notes.md", "out/a"):
        project.write(name, "")
    project.write(".gitignore", "*.pt\nweights/")
    project.write("mine/.gitignore", "_version.py")
    mark_as_output(project / "out")
    assert copied(project) == {"notes.md"}
    project.write(".envbuildignore", "!weights/\n!mine/_version.py\n*.md")
    assert copied(project) == {"weights/a.pt", "mine/_version.py"}
