"""A base image's packages, framework and stack are kept, and what is added fits them."""

import os

import pytest

from standins.packages import wheel
from support.images import with_wheels
from support.project import checks, has
from support.wheels import real_wheel

# requests 2.25.1 requires urllib3<1.27. types-requests requires urllib3>=2 from its release 2.31.0.7.
HELD = ("requests==2.25.1", "urllib3==1.26.20", "idna==2.10", "chardet==4.0.0", "certifi==2024.8.30")
NEWER = "types-requests==2.32.0.20240712"


@pytest.fixture(scope="module")
def base(docker, small_image, cache, tmp_path_factory):
    """With as much metadata as a large image has: over 1 MB."""
    folder, long = tmp_path_factory.mktemp("base"), [f"{'x' * 200}{n}; extra == 'all'" for n in range(3000)]
    wheels = [real_wheel(cache, requirement) for requirement in HELD]
    wheels += [wheel(folder, name, "1", requires=long) for name in ("wordy", "wordier")]
    return with_wheels(docker, small_image(docker), folder, wheels)


def recipe(project, base, text):
    project.recipe("r", f"base: {{image: '{base}'}}\npython: base\n{text}", start="")


def versions(project, section="pip"):
    return {name: entry["version"] for name, entry in project.lock("r")[section].items()}


def moves(project):
    (locked,) = project.json("lock", "r")["locks"]
    return {one["name"]: (one["before"], one["after"]) for one in locked["changes"] if "(base)" in str(one)}


def test_an_earlier_release_is_taken_to_keep_the_bases_package(docker_project, base):
    recipe(docker_project, base, "pip: [types-requests]")
    said = docker_project.run("lock", "r").stderr
    assert "Took types-requests 2.31.0.6 instead of" in said and "to keep the base's urllib3 1.26.20" in said
    assert versions(docker_project).keys() == {"types-requests", "types-urllib3"}


def test_a_move_that_breaks_another_package_is_refused_and_each_way_out_works(docker_project, base):
    project = docker_project
    recipe(project, base, f"pip: [{NEWER}]")
    said = project.run("lock", "r", status=2).stderr
    assert "urllib3 would move from 1.26.20 (base) to 2." in said and "for types-requests 2.32.0.20240712" in said
    assert "the base's requests 2.25.1 requires urllib3<1.27" in said
    assert "add requests under `pip:`" in said and "pip" not in project.lock("r")

    recipe(project, base, f"pip: [{NEWER}, requests]")
    assert {name: before for name, (before, _) in moves(project).items()} == {
        "requests": "2.25.1 (base)",
        "urllib3": "1.26.20 (base)",
    }
    recipe(project, base, f"pip: [{NEWER}]\noverrides: [urllib3==2.2.3]")
    assert {name: after for name, (_, after) in moves(project).items()} == {"requests": "2.25.1 (base)"}
    assert versions(project)["urllib3"] == "2.2.3"


def test_an_extra_of_the_bases_package_is_installed_and_checked(docker_project, base):
    project = docker_project
    recipe(project, base, "pip: ['requests[socks]']\nrun: [python -m pip uninstall --yes pysocks]")
    project.run("build", "r")
    assert versions(project).keys() == {"pysocks"}
    found = checks(project.image("smoke", status=1))
    has(found["requirements"], "fail", "requests[socks] 2.25.1 requires PySocks", "not installed")


def test_an_extra_of_condas_package_is_installed(project, server):
    wheel(server.folder / "links", "user", "1", requires=["fsspec[tqdm]"])
    project.recipe("r", "conda: [fsspec]\npip: [../../served/links/user-1-py3-none-any.whl]")
    project.run("lock", "r")
    assert "fsspec" in versions(project, "conda")
    assert versions(project).keys() == {"user", "tqdm"}


@pytest.fixture(scope="module")
def with_torch(docker, small_image, tmp_path_factory):
    """A function from the version of a stand-in torch to a base that holds it, with an adapter that does not say so."""

    def build(version):
        folder = tmp_path_factory.mktemp("torch")
        wheels = [wheel(folder, "torch", version), wheel(folder, "torch-npu", "1")]
        return with_wheels(docker, small_image(docker), folder, wheels)

    return build


def test_a_vendors_own_torch_keeps_its_adapter_and_gets_no_foreign_companion(docker_project, with_torch):
    project, base = docker_project, with_torch("2.4.1+das.opt1")
    wheel(project / "recipes", "needs-vision", "1", requires=["torchvision"])
    wanted = "needs_vision-1-py3-none-any.whl"
    recipe(project, base, f"framework: {{name: torch, from: base}}\npip: [./{wanted}]")
    said = project.run("lock", "r", status=2).stderr
    assert "no published torchvision fits the base's torch 2.4.1+das.opt1" in said and "ref: v0.19.0" in said

    own = wheel(project / "recipes", "torchvision", "0.19.1+das.opt1", requires=["torch==2.4.1"])
    recipe(project, base, f"framework: {{name: torch, from: base}}\npip: [./{wanted}, ./{own.name}]")
    project.run("lock", "r")
    assert versions(project) == {"needs-vision": "1", "torchvision": "0.19.1+das.opt1"}

    other = wheel(project / "recipes", "torch", "2.8.0")
    recipe(project, base, f"pip: [./{other.name}]")
    said = project.run("lock", "r", status=2).stderr
    assert "torch would move from 2.4.1+das.opt1 (base) to 2.8.0" in said and "the base's torch-npu 1 requires" in said

    recipe(
        project, base, f"pip: [./{wanted}, '--find-links {project / 'empty'}']\nframework: {{name: torch, from: base}}"
    )
    (project / "empty").mkdir()
    project.env["ENVBUILD_ONLY_SOURCES"] = os.environ["ENVBUILD_ONLY_SOURCES"] + ",index-1"
    assert "no published torchvision" in project.run("lock", "r", status=2).stderr

    recipe(project, base, "framework: {name: torch, version: 2.7, from: base}\npip: [six]")
    assert "r.yaml:3:35: the base holds torch 2.4.1, not 2.7" in project.run("lock", "r", status=2).stderr


@pytest.mark.heavy
def test_an_override_lets_the_recipes_framework_replace_the_bases(docker_project, with_torch):
    project, base = docker_project, with_torch("2.4.1+das.opt1")
    text = "stack: {name: cuda, version: 12.6}\nframework: {name: torch, version: 2.7.1}\n"
    recipe(project, base, text)
    assert "force the move with `overrides: [torch==2.7.1]`" in project.run("lock", "r", status=2).stderr
    recipe(project, base, text + "overrides: [torch==2.7.1]")
    assert moves(project) == {"torch": ("2.4.1+das.opt1 (base)", "2.7.1")}


def test_a_companion_comes_from_the_index_that_the_bases_torch_is_from(docker_project, with_torch, server):
    project = docker_project
    wheel(server.folder / "torchvision", "torchvision", "0.19.1+cu121", requires=["torch==2.4.1+cu121"])
    project.write("envbuild.yaml", f"mirrors: {{pytorch-cu121: '{server.url}'}}")
    project.env["ENVBUILD_ONLY_SOURCES"] = os.environ["ENVBUILD_ONLY_SOURCES"] + ",pytorch-cu121"
    base = with_torch("2.4.1+cu121")
    recipe(project, base, "pip: [torchvision==0.19.1]")
    assert "add `framework: {name: torch, from: base}`" in project.run("lock", "r", status=2).stderr
    recipe(project, base, "framework: {name: torch, from: base}\npip: [torchvision]")
    project.run("lock", "r")
    assert versions(project) == {"torchvision": "0.19.1+cu121"}
    assert ": unchanged\n" in project.run("lock", "r").stdout


def test_conda_does_not_write_over_what_pip_put_in_the_base(docker_project, base):
    recipe(docker_project, base, "conda: [requests, six]")
    docker_project.run("lock", "r")
    assert versions(docker_project, "conda").keys() == {"six"}


@pytest.fixture(scope="module")
def cann_base(docker, small_image, tmp_path_factory):
    """Only the file by which CANN's release is known."""
    info = "/usr/local/Ascend/ascend-toolkit/latest/x86_64-linux/ascend_toolkit_install.info"
    lines = f"FROM {small_image(docker)}\nRUN mkdir -p $(dirname {info}) && echo version=8.0.0 > {info}\n"
    return docker.build("localhost/cann-base:1", tmp_path_factory.mktemp("cann"), lines)


def test_an_adapter_that_does_not_suit_the_bases_stack_is_refused(docker_project, cann_base):
    project = docker_project
    adapter = wheel(project / "recipes", "torch-npu", "2.9.0")
    text = f"stack: {{name: ascend, from: base}}\nframework: {{name: torch, from: base}}\npip: [./{adapter.name}]\n"
    recipe(project, cann_base, text)
    said = project.run("lock", "r", status=2).stderr
    assert "torch-npu 2.9.0 does not go with ascend 8.0.0, which the base holds" in said
    assert not (project / "recipes/r.lock").exists()
    recipe(project, cann_base, text + "smoke: {waive: [{check: compatibility, subject: torch-npu, reason: patched}]}")
    project.run("lock", "r")
    assert '"stack_version": "8.0.0"' in (project / "recipes/r.lock").read_text()


def test_another_release_of_the_bases_stack_is_refused(docker_project, cann_base):
    recipe(docker_project, cann_base, "stack: {name: ascend, version: 8.5.0, from: base}")
    assert "the base holds ascend 8.0.0, not 8.5.0" in docker_project.run("lock", "r", status=2).stderr


def test_another_version_of_what_the_base_holds_is_refused_though_no_pin_moves(docker_project, with_torch):
    project, base = docker_project, with_torch("2.4.1+cu121")
    recipe(project, base, "framework: {name: torch, from: base}")
    project.run("lock", "r")
    recipe(project, base, "framework: {name: torch, version: 2.7, from: base}")
    assert "is out of date (choices)" in project.run("build", "r", "--locked", status=2).stderr
    assert "the base holds torch 2.4.1, not 2.7" in project.run("build", "r", status=2).stderr
