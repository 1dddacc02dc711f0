"""Docker with the containerd image store, where IDs, digests and builders are not what they were.

The tests marked `on_every_engine` run on it too."""

import json
import shutil

import pytest

from envbuild.publish.registry import DOCKER_MANIFEST
from support import registry as registries
from support.images import Root, new_tag
from support.project import Project
from support.registry import PASSWORD, USER, logged_in, refuse_oci, tiny_image, with_own_logins
from support.sources import on_small

registry, proxy = registries.registry, registries.proxy


def test_a_bundle_and_its_lock_work_on_every_other_engine(tmp_path, docker, containerd, podman):
    engines = [containerd, docker, podman]
    for number, (source, *others) in enumerate([engines, engines[1:] + engines[:1]]):
        here = Project(tmp_path / f"from-{number}", source)
        base = tiny_image(here, new_tag(), lines=f"ENV WORD=carried-{number}")
        recipe = f"base: {{image: '{base}'}}\npython: base"
        here.recipe("r", recipe, start="")
        here.run("cache", "export", "r", tmp_path / "bundle.tar")
        assert "version" not in here.lock("r")["base"][base]  # no registry has it, whatever digest the store gives
        assert "unchanged" in here.run("lock", "r", "--update").stdout
        source("save", "--output", tmp_path / "base.tar", base)
        for engine in others:
            there = Project(tmp_path / f"to-{number}-{engine.kind}", engine)
            shutil.copytree(here / "recipes", there / "recipes")
            there.env["ENVBUILD_CACHE"] = str(there / "store")
            assert "lacks the base image" in there.run("fetch", "r", "--locked", status=3).stderr

            engine("load", "--input", tmp_path / "base.tar")
            there.run("fetch", "r", "--locked", "--offline")
            (pinned,) = (
                name
                for name in engine("images", "--format={{.Repository}}:{{.Tag}}").stdout.split()
                if here.lock("r")["base"][base]["sha256"][:12] in name
            )
            engine("rmi", base, pinned)

            there.run("cache", "import", tmp_path / "bundle.tar")
            there.run("fetch", "r", "--locked", "--offline")
            assert f"carried-{number}" in engine("inspect", pinned).stdout


@pytest.mark.heavy
@pytest.mark.parametrize(("source", "other"), [("containerd", "podman"), ("docker", "containerd")])
def test_a_bundle_with_a_whole_base_builds_and_passes_on_another_engine(request, tmp_path, small_image, source, other):
    here, there = (Project(tmp_path / name, request.getfixturevalue(name)) for name in (source, other))
    on_small(here, small_image, "r", "pip: [six]")
    there.write("recipes/r.yaml", (here / "recipes/r.yaml").read_bytes())
    there.env["ENVBUILD_CACHE"] = str(there / "store")
    here.run("cache", "export", "r", tmp_path / "bundle.tar")
    there.run("cache", "import", tmp_path / "bundle.tar")
    assert there.image("build", "r", "--offline")["tag"] == here.image("build", "r")["tag"]
    there.run("smoke")


def test_one_name_that_holds_two_architectures(containerd_project):
    project, engine = containerd_project, containerd_project.engine
    project.write("base/Dockerfile", "FROM scratch\nARG TARGETARCH\nCOPY $TARGETARCH /own\n")
    for arch in ("amd64", "arm64"):
        project.write(f"base/{arch}", arch)
    engine("build", "--platform=linux/amd64,linux/arm64", "--tag", "localhost/both:1", project / "base")
    project.recipe("r", "base: {image: 'localhost/both:1'}\npython: base\narch: [amd64, arm64]", start="")
    project.run("lock", "r")
    amd64, arm64 = (project.lock("r", arch)["base"]["localhost/both:1"] for arch in ("amd64", "arm64"))
    assert amd64["provides"] != arm64["provides"]
    project.run("fetch", "r", "--arch", "arm64", "--locked")


def test_a_pulled_base_is_pinned_by_its_digest(containerd, tmp_path, registry):
    project = logged_in(containerd, tmp_path, registry.host)
    base = tiny_image(project, f"{registry.host}/base:1")
    project.engine("push", base)
    project.engine("rmi", base)
    project.recipe("r", f"base: {{image: '{base}'}}\npython: base", start="")
    project.run("lock", "r", env={"ENVBUILD_ONLY_SOURCES": "image"})
    assert project.lock("r")["base"][base]["version"] == registry.tags("base")["1"]


def test_a_selected_builder_does_not_get_a_local_base(containerd, small_image, tmp_path):
    small_image(containerd)
    project = Project(tmp_path / "project", with_own_logins(containerd, tmp_path))
    project.engine("buildx", "create", "--use", "--driver=remote", f"unix://{tmp_path}/no-builder")
    on_small(project, small_image, "r", f"labels: {{test: {tmp_path.parent.name}}}")
    tag = project.image("build", "r")["tag"]
    project.run("patch", tag, "--target", "modelarts", "--tag", new_tag())
    assert 'building with "default" instance' in (project / ".envbuild/logs/r-amd64.log").read_text()


HELPER = f"""#!/bin/sh
[ "$1" = get ] || {{ echo '{{}}'; exit; }}
echo '{{"Username": "{USER}", "Secret": "{PASSWORD}"}}'
"""


def test_a_credential_helper_logs_in_and_the_registry_gets_schema_2(containerd, small_image, tmp_path, registry, proxy):
    proxy.intercept = refuse_oci
    small_image(containerd)
    project = Project(tmp_path / "project", with_own_logins(containerd, tmp_path))
    on_small(project, small_image, "r", "target: modelarts")
    project.run("build", "r")
    project.run("smoke")
    assert "refused the login" in project.run("publish", "--to", proxy.host, status=3).stderr

    project.write("../bin/docker-credential-desktop", HELPER).chmod(0o755)
    project.write("../docker/config.json", json.dumps({"auths": {proxy.host: {}}, "credsStore": "desktop"}))
    project.env["PATH"] = f"{tmp_path}/bin:{project.env['PATH']}"
    assert project.image("publish", "--to", proxy.host)["status"] == "pushed"
    assert registry.manifest("r", "latest")["mediaType"] == DOCKER_MANIFEST
    assert project.image("publish", "--to", proxy.host)["status"] == "present"


def test_a_client_that_cannot_see_the_store(docker_project, tmp_path):
    """As a snap cannot see the hidden folders of a home."""
    project, store = docker_project, tmp_path / "store"
    store.mkdir()
    hide = f'mount -t tmpfs none {store} && exec {project.engine.program} "$@"'
    project.write("snap/docker", f"#!/bin/sh\nexec unshare --mount sh -c '{hide}' sh \"$@\"\n").chmod(0o755)
    base = Root(tmp_path).build(project.engine)
    env = {"ENVBUILD_CACHE": str(store), "PATH": f"{project / 'snap'}:{project.env['PATH']}"}
    patched = project.image("patch", base, "--target", "modelarts", "--tag", new_tag(), env=env)
    assert project.engine("inspect", "--format={{.Config.User}}", patched["tag"]).stdout == "1000:100\n"
