"""`render --standalone`: the engine's own command builds the folder, with a network and no envbuild."""

import os

import pytest

from standins.packages import wheel
from support import registry as registries
from support.project import checks
from support.registry import logged_in
from support.sources import on_small

registry = registries.registry


def plain_build(project, downloader, *options, **how):
    extra = ["--pull=never", "--format=docker"] if project.engine.name == "podman" else []
    options = (
        "--network=host",
        f"--build-arg=DOWNLOADER={downloader}",
        "--tag=localhost/standalone:1",
        *extra,
        *options,
    )
    return project.engine("build", *options, project / "context", **how)


def test_the_pinned_files_are_downloaded_and_a_wrong_byte_fails(engine_project, small_image, server):
    project, small = engine_project, small_image(engine_project.engine)
    project.env["ENVBUILD_ONLY_SOURCES"] = os.environ["ENVBUILD_ONLY_SOURCES"] + ",own"
    served = wheel(server.folder / "first/one", "one", "1.0")
    project.write("recipes/note.txt", "local")
    recipe = f"pip: [one]\nindexes: [{{name: own, url: '{server.url}/first', packages: [one]}}]\n"
    on_small(project, small_image, "r", recipe + "files: [{from: note.txt, to: /opt/}]")
    project.run("render", "r", "--standalone", "context")
    assert not list((project / "context").rglob("*.whl"))
    plain_build(project, small)
    show = "import one; print(one.__version__, open('/opt/note.txt').read())"
    assert project.engine.run("localhost/standalone:1", "python", "-c", show) == "1.0 local\n"

    changed = server.folder / "second/one" / served.name
    changed.parent.mkdir(parents=True)
    changed.write_bytes(served.read_bytes().replace(b"'1.0'", b"'1.1'"))
    failed = plain_build(project, small, f"--build-arg=MIRRORS=own={server.url}/second", check=False)
    assert failed.returncode
    assert f"{served.name} is not the pinned file" in failed.stderr


def test_only_the_pinned_base_gives_the_input_hash(docker, small_image, tmp_path, registry):
    project = logged_in(docker, tmp_path, registry.host)
    engine, small, pushed = project.engine, small_image(docker), f"{registry.host}/team/base:1"
    project.env["ENVBUILD_ONLY_SOURCES"] = f"{os.environ['ENVBUILD_ONLY_SOURCES']},{registry.host}"
    engine.build(pushed, tmp_path / "base", f"FROM {small}\nRUN echo {tmp_path} > /mark")
    on_small(project, small_image, "local", "")
    engine("push", pushed)
    project.recipe("pulled", start=f"base: {{image: '{pushed}'}}\npython: base\n")

    def imported(name, *options, status):
        plain_build(project, small, *options)
        project.write("job.log", engine.run("localhost/standalone:1", "envbuild-smoke"))
        return project.run("smoke", name, "--import", "job.log", status=status).stderr

    project.run("build", "local", "pulled")
    assert "will not take" in project.run("render", "local", "--standalone", "context").stderr
    assert "inputs another-base-" in imported("local", status=2)
    project.run("render", "pulled", "--standalone", "context")
    imported("pulled", status=0)
    assert "inputs another-base-" in imported("pulled", f"--build-arg=BASE={small}", status=2)


@pytest.mark.parametrize("address", ["http://me:${WORD}@HOST", "http://HOST/t/hunter22"])
def test_what_needs_a_login_goes_in_the_folder_and_the_login_does_not(project, server, address):
    project.env |= {"ENVBUILD_ONLY_SOURCES": os.environ["ENVBUILD_ONLY_SOURCES"] + ",own", "WORD": "hunter22"}
    served = wheel(server.folder / address.partition("HOST")[2].strip("/") / "one", "one", "1.0")
    url = address.replace("HOST", server.url.removeprefix("http://"))
    project.recipe("r", f"pip: [one]\nindexes: [{{name: own, url: '{url}', packages: [one]}}]")
    assert project.json("render", "r", "--standalone", "context")["contexts"][0]["bundled"] == [served.name]
    assert not [
        path for path in (project / "context").rglob("*") if path.is_file() and b"hunter22" in path.read_bytes()
    ]


def test_a_folder_with_a_dockerfile_of_the_users_is_refused(project):
    project.write("Dockerfile", "FROM mine")
    assert "would be written over" in project.run("render", "cpu-torch", "--standalone", ".", status=2).stderr
    assert (project / "Dockerfile").read_text() == "FROM mine"


def test_writing_it_again_keeps_edits_the_folders_mode_and_the_tag(project):
    project.recipe("r", "files: [{from: .., to: /app}]")
    (project / "context").mkdir(mode=0o700)
    project.write("context/notes.txt", "mine")
    project.run("render", "r", "--standalone", "context")
    written = (project / "context/Dockerfile").read_text()
    project.run("render", "r", "--standalone", "context")
    assert (project / "context/Dockerfile").read_text() == written  # it holds the input hash
    assert (project / "context").stat().st_mode & 0o777 == 0o700
    mine = project.write("context/inputs/mine.txt", "mine")
    assert "would be written over" in project.run("render", "r", "--standalone", "context", status=2).stderr
    assert mine.exists()


@pytest.mark.heavy
def test_a_whole_recipe_gives_the_same_packages_and_passes_the_audit(docker_project, small_image, torch_image):
    project = docker_project
    project.run("render", "cpu-torch", "--standalone", "context")
    plain_build(project, small_image(project.engine))
    report = project.image("audit", "localhost/standalone:1")
    assert checks(report)["train-cpu"]["status"] == "pass"
    assert project.json("diff", torch_image, "localhost/standalone:1")["differences"] == []
