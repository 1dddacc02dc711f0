"""PyPI's package never takes the place of a private one unsaid."""

import os

import pytest

from standins.packages import wheel
from support.server import serve


@pytest.fixture
def private(project, index, tmp_path):
    index("tool", "9.0")
    project.env["ENVBUILD_ONLY_SOURCES"] = os.environ["ENVBUILD_ONLY_SOURCES"] + ",corp,pip-extra-index"
    with serve(tmp_path / "private") as server:
        wheel(server.folder / "tool", "tool", "0.1")
        yield server


def locked_version(project):
    project.run("lock", "r")
    return project.lock("r")["pip"]["tool"]["version"]


def test_an_index_that_refuses_the_resolver_is_not_passed_over(project, private):
    project.recipe("r", f"pip: [tool]\nindexes: [{{name: corp, url: '{private.url}'}}]")
    private.intercept = lambda request: "X-Key" not in request.headers and request.reply(403)
    assert "`corp` refuses every request" in project.run("lock", "r", status=3).stderr
    settings = project.write("envbuild.yaml", "headers: {127.0.0.1: {X-Key: a}}")
    assert "cannot send it `headers`" in project.run("lock", "r", status=3).stderr
    settings.unlink()
    # An object store answers so for what it lacks.
    private.intercept = lambda request: "tool" not in request.path and request.reply(403)
    assert locked_version(project) == "0.1"


def test_pips_extra_index_is_named_if_it_has_another_package_of_that_name(project, private, server):
    project.recipe("r", "pip: [tool]")
    project.env["PIP_EXTRA_INDEX_URL"] = private.url
    assert "has another tool than PyPI" in project.run("lock", "r", status=2).stderr
    project.env["PIP_EXTRA_INDEX_URL"] = server.url.replace("127.0.0.1", "localhost")  # a mirror
    assert locked_version(project) == "9.0"
