"""What a copied folder leaves behind."""

import pytest

from envbuild.project.ignored import mark_as_output
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace


def copied(project, recipe, name="recipes/r.yaml"):
    (snapshot,) = BuildUnit(Workspace(project.folder), project.write(name, recipe)).snapshots.values()
    return {file.path for file in snapshot.files if not file.is_folder}


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        ("src/account.json\n**/*.pem", {"app.py"}),
        ("*\n!src/app.py", {"app.py"}),
        ("src\n**/*.pem", {"app.py", "account.json"}),
    ],
)
def test_the_projects_dockerignore_holds_for_a_folder_below_it(project, lines, kept):
    for name in ("app.py", "account.json", "keys/a.pem"):
        project.write(f"src/{name}", "")
    assert len(copied(project, "files: [{from: ../src, to: /app}]")) == 3
    project.write(".dockerignore", lines)
    assert copied(project, "files: [{from: ../src, to: /app}]") == kept


def test_recipes_and_files_of_variables_stay_out(project):
    for name in ("app.py", "prod.env", ".envrc", ".env.local", ".env.example", "recipes/other.yaml", "config.yaml"):
        project.write(name, "")
    project.write("plain.txt", "six")
    project.write("private.txt", "--index-url https://me:made-up@host.example/simple")
    recipe = "pip: [-r ../plain.txt, -r ../private.txt]\nfiles: [{from: .., to: /app}]"
    assert copied(project, recipe, "envs/r.yaml") == {"app.py", ".env.example", "config.yaml", "plain.txt"}


def test_gitignore_holds_for_a_projects_source_and_not_for_files(project):
    for name in ("setup.py", "weights/a.pt", "out/log"):
        project.write(name, "")
    project.write(".gitignore", "weights/\n*.pt")
    mark_as_output(project / "out")
    assert copied(project, "pip: [..]") == {"setup.py", ".gitignore"}
    assert copied(project, "files: [{from: ../weights, to: /w}]") == {"a.pt"}
    assert copied(project, "files: [{from: ../out, to: /w}]") == {"log"}
    assert copied(project, "pip: [..]\nfiles: [{from: .., to: /app}]") == {"setup.py", ".gitignore", "weights/a.pt"}


def test_an_edit_to_a_gitignore_that_stays_out_is_seen(project, monkeypatch):
    monkeypatch.setattr("envbuild.fetch.snapshots.COARSEST_CLOCK_SECONDS", -1)
    for name in ("setup.py", "key.pem"):
        project.write(f"mine/{name}", "")
    project.write("mine/.gitignore", ".gitignore")
    assert copied(project, "pip: [../mine]") == {"setup.py", "key.pem"}
    project.write("mine/.gitignore", ".gitignore\n*.pem")
    assert copied(project, "pip: [../mine]") == {"setup.py"}
