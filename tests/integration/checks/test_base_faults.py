"""Faults that a vendor's image already has, and findings that a recipe waives."""

import json

import pytest

from standins.native import library
from standins.packages import wheel
from support.images import with_wheels
from support.project import checks, has
from support.wheels import real_wheel


@pytest.fixture(scope="module")
def base(docker, small_image, cache, tmp_path_factory):
    """`viewer` and `reader` lack a library, `healthy` does not yet, and requests lacks all that it requires."""
    folder = tmp_path_factory.mktemp("base")
    gone, kept = library(folder / "libgone.so.1"), library(folder / "libkept.so.1")
    library(folder / "libcuda.so.1")
    wheels = [real_wheel(cache, "requests==2.25.1")]
    for name, needed in (("viewer", gone), ("reader", gone), ("healthy", kept)):
        module = library(folder / f"{name}.so", f"void *PyInit_{name}(void) {{ return 0; }}", needed)
        wheels.append(wheel(folder, name, "1", {f"{name}.so": module}))
    return with_wheels(docker, small_image(docker), folder, wheels, "COPY libkept.so.1 libcuda.so.1 /usr/lib/")


def built(project, base, text):
    project.recipe("r", f"base: {{image: '{base}'}}\npython: base\n{text}", start="")
    return project.image("build", "r")["tag"]


def test_a_fault_of_the_base_in_what_the_recipe_does_not_use_only_warns(docker_project, base):
    project = docker_project
    tag = built(project, base, "")
    assert "libgone.so.1" in project.engine("run", "--rm", tag, "python", "-c", "import viewer", check=False).stderr
    found = checks(project.image("smoke"))
    has(found["links"], "warn", "viewer needs libgone.so.1", "already had this, and the recipe does not use viewer")
    has(found["requirements"], "warn", "requests 2.25.1 requires idna", "the base image already had this")
    has(found["driver-libraries"], "warn", "libcuda.so.1", "the base image already had this")


def test_one_that_the_recipe_uses_or_causes_fails_until_it_is_waived(docker_project, base):
    project = docker_project
    wheel(project / "recipes", "app", "1", requires=["reader"])
    text = "pip: [./app-1-py3-none-any.whl]\nrun: [rm /usr/lib/libkept.so.1]\n"
    built(project, base, text)
    said = project.run("smoke", "--reports", "out", status=1).stdout
    findings = checks(json.loads((project / "out/r-amd64/report.json").read_text()))["links"]["findings"]
    assert {one["subject"]: one["status"] for one in findings} == {
        "reader": "fail",
        "healthy": "fail",
        "viewer": "warn",
    }
    assert '- {check: links, subject: "reader"}' in said

    waivers = (
        "{check: links, subject: reader, reason: only for plots}, {check: links, subject: healthy, reason: unused}"
    )
    built(project, base, f"{text}smoke: {{waive: [{waivers}, {{check: links, subject: other, reason: old}}]}}")
    done = project.run("smoke")
    assert "waived for reader: only for plots" in done.stdout and "with 2 findings waived" in done.stdout
    assert "`smoke.waive` names `other`, for which `links` did not fail" in done.stderr
    project.run("publish", "r", "--to", "r.tar", "--evidence", "evidence")
    for name in ("report.json", "report.xml", "report.md"):
        assert "only for plots" in next((project / "evidence").glob(f"*/{name}")).read_text()

    built(project, base, text)
    assert "(links)" in project.run("publish", "r", "--to", "again.tar", status=1).stderr
