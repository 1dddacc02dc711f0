"""Faults that end a job, and so must end as neither a warning nor a skip."""

from standins.packages import sdist, wheel
from support.images import SITE, Root
from support.project import checks, has
from support.sources import on_small

NO_DRIVER = "libcuda.so.1: cannot open shared object file"
WITH_OWN_INDEX = "pypi,conda-forge,debian,debian-security,index-1"


def test_a_framework_that_logs_the_missing_driver_and_crashes_fails(docker_project, small_image):
    project, site = docker_project, "/opt/python/lib/python3.11/site-packages"
    project.write(
        "image/tensorflow/__init__.py", f"import os\nos.write(2, b'W dso_loader: {NO_DRIVER}\\n')\nos.abort()"
    )
    project.write("image/tensorflow/python/platform/build_info.py", "is_cuda_build = True")
    project.write("image/tensorflow-2.15.0.dist-info/METADATA", "Name: tensorflow\nVersion: 2.15.0\n")
    dockerfile = f"FROM {small_image(project.engine)}\nCOPY . {site}/\n"
    image = project.engine.build("localhost/crashing:1", project / "image", dockerfile)
    found = checks(project.image("audit", image, "--stack=cuda", status=1))
    assert found["train-cpu"]["status"] == "fail", found["train-cpu"]


def test_a_script_that_skips_in_an_image_for_the_cpu_has_not_passed(docker_project, small_image):
    project = docker_project
    on_small(project, small_image, "r", "smoke: {script: job.py}")
    project.write("recipes/job.py", "print('SKIP: the data is missing')\nraise SystemExit(77)")
    project.run("build", "r")
    project.run("smoke")
    refusal = project.run("publish", "r", "--to=r.tar", "--dry-run", status=1).stderr
    assert "no pass for the recipe's present script" in refusal


def test_a_package_below_a_namespace_fails_if_none_of_its_modules_imports(docker_project, small_image):
    project = docker_project
    wheel(project / "wheels", "maker-loader-v2", "1.0", {"maker/loader/__init__.py": "1 / 0"})
    wheel(project / "wheels", "maker-more", "1.0", {"maker/broken/__init__.py": "1 / 0", "maker/fine/__init__.py": ""})
    project.env["ENVBUILD_ONLY_SOURCES"] = WITH_OWN_INDEX
    on_small(project, small_image, "r", "pip: [--no-index, --find-links ../wheels, maker-loader-v2, maker-more]")
    project.run("build", "r")
    imports = checks(project.image("smoke", status=1))["imports"]
    assert [finding["subject"] for finding in imports["findings"] if finding["status"] == "fail"] == ["maker-loader-v2"]


def test_a_dependency_whose_build_requires_more_than_it_recorded_fails(docker_project):
    project = docker_project
    built = wheel(project / "real", "inner", "1.0", requires=["absent"])
    backend = f"""import os, shutil
def build_wheel(folder, *rest, **more):
    if not os.path.exists("/only-in-the-image"):
        raise SystemExit("sh: nvcc: not found")
    return os.path.basename(shutil.copy({built.name!r}, folder))
"""
    record = "Metadata-Version: 2.1\nName: inner\nVersion: 1.0\n"
    files = {"PKG-INFO": record, "inner.egg-info/PKG-INFO": record, "own.py": backend, built.name: built.read_bytes()}
    files["pyproject.toml"] = "[build-system]\nrequires = []\nbuild-backend = 'own'\nbackend-path = ['.']\n"
    sdist(project / "wheels", "inner", "1.0", files)
    wheel(project / "wheels", "outer", "1.0", requires=["inner"])
    project.env["ENVBUILD_ONLY_SOURCES"] = WITH_OWN_INDEX
    project.recipe("r", "run: [touch /only-in-the-image, pip: [outer]]\npip: [--no-index, --find-links ../wheels]")
    assert "the requirements that it records are taken" in project.run("build", "r").stderr
    has(checks(project.image("smoke", status=1))["requirements"], "fail", "inner 1.0 requires absent")


def test_a_vendors_build_that_another_has_written_over_is_no_longer_that(docker_project, tmp_path):
    root, core = Root(tmp_path).python(), "tensorflow/python/_pywrap_tensorflow_internal.so"
    root.write(f"{SITE}/tensorflow/__init__.py")
    for name, padding in (("tensorflow-rocm", 20_000), ("tensorflow", 1)):
        root.library(f"{SITE}/{core}", f"char code[{padding}] = {{1}};")
        root.distribution(name, "2.14.0", files=["tensorflow/__init__.py", core])
    image = root.build(docker_project.engine, "ENV PATH=/usr/local/bin")
    ran = docker_project.image("audit", image, "--static", "--stack=rocm", status=1)
    has(checks(ran)["flavour"], "fail", "cannot use rocm cards")
