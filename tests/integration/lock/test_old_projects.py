"""Old releases from PyPI, and what adding a package does to conda's pins."""

import pytest

from support.project import checks, has


@pytest.mark.heavy
def test_old_metadata_locks_builds_and_passes(docker_project):
    project = docker_project
    project.recipe("old", "python: 3.7\npip: [pandas==0.24.2, celery==4.4.0, uvicorn==0.14.0]", start="")
    project.run("build", "old")
    assert project.lock("old")["pip"].keys() >= {"pandas", "pytz", "click"}
    has(checks(project.json("smoke", "old")["images"][0])["requirements"], "pass")


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("older", "six", "words"),
    [
        ("2.0", "1.17.0", "Took added 2.0 instead of 2.1, to keep conda's six 1.17.0"),
        ("1.0", "1.16.0", "conda's six 1.17.0 cannot stay, now that the recipe has added 2.1"),
    ],
)
def test_an_added_package_moves_a_pin_of_condas_only_if_it_must(project, index, older, six, words):
    index("added", older, requires=["six"])
    index("added", "2.1", requires=["six<1.17"])
    index("six", "1.16.0")
    mirror = {"ENVBUILD_MIRROR": project.env.pop("ENVBUILD_MIRROR")}  # the installer comes from the real PyPI
    project.recipe("r", "conda: [six=1.17.0]")
    project.run("lock", "r")
    project.recipe("r", "conda: [six]\npip: [added]")
    assert words in project.run("lock", "r", env=mirror).stderr
    lock = project.lock("r")
    assert (lock["conda"] | lock["pip"])["six"]["version"] == six
