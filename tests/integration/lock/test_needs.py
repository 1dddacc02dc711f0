"""What `lock` adds or says, on PyPI's real metadata."""

import gzip

import pytest

from envbuild.catalog.os_packages import load_os_packages
from envbuild.project.workspace import Workspace
from standins.packages import wheel
from support.project import checks, has


def test_an_undeclared_requirement_is_added(project):
    project.recipe("old", "pip: [pandas==2.0.3]")
    result = project.run("lock", "old")
    assert "Added numpy<2, which pandas needs" in result.stderr and "warning" not in result.stderr
    assert project.lock("old")["pip"]["numpy"]["version"].startswith("1.")


def test_what_cannot_be_added_is_warned_of(project):
    packages = "pandas==2.0.3, numpy>=2, opencv-python, opencv-python-headless, pytesseract, moxing<1"
    project.recipe("many", f"pip: [{packages}]")
    warnings = project.run("lock", "many").stderr
    for words in (
        "pandas 2.0.3 needs numpy<2",
        "add `apt: [libgl1, libglib2.0-0]`\n  or use opencv-python-headless instead",
        "add `apt: [tesseract-ocr]`",
        "PyPI's moxing is another project",
        "opencv-python and opencv-python-headless both own the module cv2",
    ):
        assert words in warnings


def test_the_advice_for_two_owners_works(project):
    recipe = "pip: [albucore==0.0.20, opencv-contrib-python-headless]\n"
    project.recipe("both", recipe)
    assert "both own" in project.run("lock", "both").stderr
    project.recipe("both", recipe + """overrides: ["opencv-python-headless; python_version < '0'"]""")
    assert "warning" not in project.run("lock", "both").stderr
    assert "opencv-python-headless" not in project.lock("both")["pip"]


def test_a_package_from_conda_and_pypi(project):
    project.recipe("twice", "conda: [six==1.17.0]\npip: [six==1.16.0]")
    assert "six comes from both conda (six 1.17.0) and PyPI (1.16.0)" in project.run("lock", "twice").stderr


def test_a_recipe_s_packages_are_imported_and_their_files_compared(docker_project):
    project = docker_project
    files = {"one": "import absent_module", "two": ""}
    for name, code in files.items():
        wheel(project / "recipes", name, "1.0", files={f"{name}.py": code, "shared.py": f"owner = {name!r}"})
    recipe = "pip: [one-1.0-py3-none-any.whl, two-1.0-py3-none-any.whl]\n"
    project.recipe("own", recipe)
    assert "one and two both own shared.py" in project.run("build", "own").stderr
    has(checks(project.image("smoke", "own", status=1))["imports"], "fail", "one: ModuleNotFoundError")
    project.recipe("own", recipe + "smoke: {imports: {skip: [one], add: [json]}}")
    project.run("build", "own")
    has(checks(project.image("smoke", "own"))["imports"], "pass", "json, ", "two")


@pytest.mark.heavy
def test_debian_s_packages_hold_what_the_table_says(project):
    fetcher = Workspace(project.folder).fetcher()
    index = fetcher.http.download(f"{fetcher.address('debian')}/dists/bookworm/main/Contents-amd64.gz")
    claims = {(name, package) for package, names in load_os_packages().holds.items() for name in names}
    with gzip.open(fetcher.store.path(index), "rt") as lines:
        for path, packages in (line.rsplit(None, 1) for line in lines):
            claims -= {(path.rpartition("/")[2], each.rpartition("/")[2]) for each in packages.split(",")}
    assert not claims
