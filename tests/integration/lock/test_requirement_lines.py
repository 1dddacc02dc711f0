"""Lines of requirements files keep their meaning through the resolver."""

import hashlib

import pytest

from standins.packages import sdist, wheel
from support.sources import git, repository

PYPROJECT = """
[project]
name = "{}"
version = "1.0"
optional-dependencies = {{gpu = ["helper"]}}
[build-system]
requires = []
build-backend = "none"
"""


@pytest.fixture
def locked(project, server):
    """From lines to the versions that they lock. The server stands for PyPI."""
    project.env |= {"ENVBUILD_MIRROR": f"pypi={server.url}", "ENVBUILD_ONLY_SOURCES": "conda-forge,file,git,index-1"}
    wheel(server.folder / "helper", "helper", "1.0")

    def lock(lines, status=0):
        project.write("recipes/q.txt", lines)
        project.recipe("r", "pip: [-r q.txt]")
        said = project.run("lock", "r", status=status).stderr
        return said if status else {name: entry.get("version") for name, entry in project.lock("r")["pip"].items()}

    return lock


def test_extras_markers_and_subdirectories_of_repositories_and_archives(project, locked):
    address = "git+" + repository(project, "pkg", {"pyproject.toml": PYPROJECT.format("pkg")}).as_uri()
    archive = sdist(project.folder, "many", "1", {"sub/pyproject.toml": PYPROJECT.format("sub")})
    assert set(locked(f"pkg[gpu] @ {address}")) == {"pkg", "helper"}
    assert locked(f"pkg[gpu] @ {address} ; sys_platform == 'win32'") == {}
    assert locked(f"{address} ; sys_platform == 'win32'") == {}
    assert set(locked(f"{archive.as_uri()}#subdirectory=sub")) == {"sub"}
    assert project.lock("r")["pip"]["sub"]["subdir"] == "sub"
    plain = sdist(project.folder, "plain", "1", {"pyproject.toml": PYPROJECT.format("plain")})
    assert set(locked(f"../{plain.name}[gpu]")) == {"plain", "helper"}


def test_as_of_limits_the_default_branch_of_a_packages_repository(project, locked, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T12:00:00Z")
    folder = repository(project, "pkg", {"pyproject.toml": PYPROJECT.format("pkg")})
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2022-01-01T12:00:00Z")
    project.write("pkg/pyproject.toml", PYPROJECT.format("pkg").replace("1.0", "2.0"))
    git(folder, "commit", "-am", "later")
    git(folder, "branch", "fix")
    new, old = git(folder, "rev-list", "HEAD").split()

    def commit(ref, day):
        project.recipe("r", f"as_of: {day}\npip: ['git+{folder.as_uri()}{ref}']")
        said = project.run("lock", "r").stderr
        return project.lock("r")["file:pkg.git.tar"]["pkg.git.tar"]["version"], f"as it was on {day}" in said

    assert commit("", "2021-01-01") == commit("@main", "2021-01-01") == (old, True)
    assert commit("@main", "2022-01-01") == commit("@fix", "2021-01-01") == (new, False)
    assert commit("", "2019-01-01") == (old, False)


def test_no_index_takes_nothing_from_an_index(project, locked):
    wheel(project / "recipes/wheels", "helper", "0.1")
    assert locked("--no-index --find-links ./wheels\nhelper") == {"helper": "0.1"}
    wheel(project / "recipes/wheels", "needy", "1.0", requires=["helper>=1"])
    assert "helper" in locked("--no-index --find-links ./wheels\nneedy", status=2)
    assert locked("--find-links ./wheels\nneedy") == {"helper": "1.0", "needy": "1.0"}


def test_hashes_are_required_and_a_constraints_count(project, server, locked):
    own = hashlib.sha256(wheel(server.folder / "top", "top", "1.0", requires=["helper"]).read_bytes()).hexdigest()
    assert "no hash for helper 1.0" in locked(f"--require-hashes\ntop==1.0 --hash=sha256:{own}", status=2)
    project.write("recipes/c.txt", f"helper==1.0 --hash=sha256:{own}")
    assert "no file with one of the given hashes" in locked("-c c.txt\ntop", status=2)
    local = wheel(project / "recipes", "local", "1.0").name
    assert "none of the given hashes" in locked(f"{local} --hash=sha256:{own} --hash=sha256:{'0' * 64}", status=2)


def test_prefer_binary_takes_an_older_wheel(server, locked):
    for name in ("helper", "only-source"):
        sdist(
            server.folder / name,
            name.replace("-", "_"),
            "2.0",
            {"pyproject.toml": PYPROJECT.format(name).replace("1.0", "2.0")},
        )
    assert locked("helper\nonly-source") == {"helper": "2.0", "only-source": "2.0"}
    assert locked("--prefer-binary\nhelper\nonly-source") == {"helper": "1.0", "only-source": "2.0"}
