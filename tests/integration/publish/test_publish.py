"""Publishing to a real registry on loopback."""

import base64
import json
import os
import re
import subprocess

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator

from envbuild.files import file_sha256
from envbuild.project.build_records import record_build
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from envbuild.publish.evidence import REPORT_TYPE
from envbuild.publish.registry import DOCKER_LIST, DOCKER_MANIFEST
from support import registry as registries
from support.engines import on_every_engine
from support.registry import PASSWORD, USER, image_id, logged_in, plain_http, program, refuse_oci, tiny_image, vouch_for
from support.server import Handler

registry, proxy = registries.registry, registries.proxy


@pytest.fixture
def user(tmp_path, docker, proxy):
    return logged_in(docker, tmp_path, proxy.host)


def passed_tiny(project, **report):
    return vouch_for(project.engine, tiny_image(project), **report)


def built_as(project, tag, arch="amd64", inputs="", **report):
    """A tiny image that passed, with the tag, the input hash and the record that a recipe's build has."""
    variable = f"ENV ENVBUILD_INPUTS={inputs or tag.partition(':')[2].partition('-')[0]}"
    tiny_image(project, tag, arch, variable)
    if (recipe := project / f"recipes/{tag.partition(':')[0]}.yaml").exists():
        unit = BuildUnit(Workspace(project.folder), recipe, tag.rpartition("-")[2])  # `arch` may belie the tag
        record_build(unit, image_id(project.engine, tag), tag)
    return vouch_for(project.engine, tag, arch, **report)


def tiny_recipe(project, name):
    """Returns the tag of its image."""
    project.recipe(name, f"python: base\nbase: {{image: '{tiny_image(project)}'}}", start="")
    project.run("lock", name)
    return BuildUnit(Workspace(project.folder), project / f"recipes/{name}.yaml", "amd64").locked_plan.tag


def attachments(registry, name, digest):
    """The attached files, by their names."""
    index = registry.manifest(name, digest.replace(":", "-"))
    layers = [layer for each in index["manifests"] for layer in registry.manifest(name, each["digest"])["layers"]]
    assert len(layers) == 4
    return {
        layer["annotations"]["org.opencontainers.image.title"]: registry.get(f"{name}/blobs/{layer['digest']}").text
        for layer in layers
    }


@pytest.mark.parametrize("engine", ["docker", pytest.param("podman", marks=pytest.mark.heavy)], indirect=True)
def test_what_passed_is_pushed_pulled_back_and_passes_again(engine, tmp_path, registry, proxy):
    proxy.intercept = refuse_oci
    project = logged_in(engine, tmp_path, proxy.host)
    engine, to = project.engine, f"{proxy.host}/Team"
    project.recipe("trip", f"target: modelarts\nlabels: {{test: {tmp_path.name}-{os.getpid()}}}\n")
    assert "has not been built" in project.run("publish", "trip", "--to", to, status=2).stderr
    built = project.image("build", "trip")
    assert "has not been checked" in project.run("publish", "--to", to, status=1).stderr
    (to_enter,) = re.findall(r"/ORG/(\S+)", project.run("smoke").stdout)
    assert "cpu is required" in project.run("publish", "--to", to, "--require", "cpu", status=1).stderr
    planned = project.image("publish", "--to", to, "--dry-run")
    assert (planned["status"], proxy.writes) == ("planned", [])

    result = project.run("publish", "--to", to, "--json")

    (pushed,) = json.loads(result.stdout)["images"]
    tag = f"py3.11-{built['tag'].partition(':')[2]}"
    assert (
        (pushed["id"], pushed["tag"])
        == (built["id"], f"{proxy.host}/team/trip:{tag}")
        == (planned["id"], planned["tag"])
    )
    assert registry.tags("team/trip") == {tag: pushed["digest"], "latest": pushed["digest"]}
    assert to_enter == f"trip:{tag}"
    manifest = registry.manifest("team/trip", "latest")
    assert (manifest["mediaType"], manifest["config"]["digest"]) == (DOCKER_MANIFEST, built["id"])
    assert not pushed["attached"] and "refused the attachments" in result.stderr
    assert PASSWORD not in result.stdout + result.stderr

    sbom = (project / pushed["evidence"] / "sbom.cdx.json").read_text()
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(sbom) is None
    hashes = {each["hashes"][0]["content"] for each in json.loads(sbom)["components"] if "hashes" in each}
    assert hashes == {entry["sha256"] for section in project.lock("trip").values() for entry in section.values()}

    engine("rmi", built["tag"])
    assert engine("image", "inspect", built["id"], check=False).returncode
    by_digest = f"{proxy.host}/team/trip@{pushed['digest']}"
    engine("pull", *plain_http(engine), by_digest)
    engine("tag", by_digest, built["tag"])
    assert image_id(engine, built["tag"]) == built["id"]
    (job,) = project.json("smoke", "--kubernetes")["jobs"]
    assert job["spec"]["template"]["spec"]["containers"][0]["image"] == by_digest
    project.run("publish", "--to", to, "--name", "other", "--version", "2")
    ((name, other_tag),) = re.findall(r"/ORG/(\S+):(\S+)", project.run("smoke").stdout)
    assert name == "other" and other_tag in registry.tags("team/other")

    project.recipe("trip", "target: modelarts\n")
    for name in ("trip", built["tag"]):
        assert "the recipe has changed" in project.run("publish", name, "--to", to, status=2).stderr


def test_evidence_is_attached_once_and_nothing_is_sent_twice(user, registry, proxy):
    tag = passed_tiny(user)
    first = user.image("publish", tag, "--to", proxy.host)
    assert (first["status"], first["attached"]) == ("pushed", True)
    proxy.writes.clear()

    said = user.run("publish", tag, "--to", proxy.host).stdout

    assert "already there" in said and first["digest"] in said
    assert [path for path, _ in proxy.writes if "/blobs/" in path or "/manifests/sha256:" not in path] == []
    files = attachments(registry, "tiny", first["digest"])
    assert files == {path.name: path.read_text() for path in (user / first["evidence"]).iterdir()}
    assert json.loads(files["report.json"])["id"] == first["id"]
    assert user.engine("images", "--quiet", f"{proxy.host}/tiny").stdout == ""


@pytest.mark.parametrize(
    "refusal",
    [
        (403, "DENIED", "unknown manifest class for application/vnd.oci.empty.v1+json"),  # as Alibaba Cloud's ACR
        pytest.param((500, "UNKNOWN", "internal server error"), marks=pytest.mark.heavy),
    ],
)
def test_a_refused_attachment_is_a_warning(refusal, user, registry, proxy):
    proxy.intercept = lambda request: (
        request.puts_manifest() and b"vnd.oci.empty" in request.data and request.refuse(*refusal)
    )
    said = user.run("publish", passed_tiny(user), "--to", proxy.host).stderr
    assert "refused the attachments" in said and refusal[2] in said and "log in" not in said
    assert "latest" in registry.tags("tiny")


def test_a_pull_policy_and_a_web_page_are_named(user, registry, proxy):
    def unsigned(request):
        """As Harbor, for a manifest that is there."""
        is_there = "/manifests/" in request.path and registry.get(request.path.removeprefix("/v2/")).ok
        is_read = request.command in ("GET", "HEAD")
        return (
            is_there and is_read and request.refuse(412, "PROJECTPOLICYVIOLATION", "The image is not signed by cosign.")
        )

    tag, proxy.intercept = passed_tiny(user), unsigned
    assert "sign it with `cosign sign`" in user.run("publish", tag, "--to", proxy.host, status=1).stderr
    assert len(registry.tags("tiny")) == 1
    proxy.intercept = lambda request: request.reply(200, b"<html></html>", {"Content-Type": "text/html"})
    assert "answers with a web page" in user.run("publish", tag, "--to", proxy.host, status=3).stderr


@on_every_engine
def test_a_wrong_password_moves_no_tag(engine, tmp_path, registry):
    project = logged_in(engine, tmp_path, registry.host)
    project.run("publish", passed_tiny(project), "--to", registry.host)
    before = registry.tags("tiny")
    logins = tmp_path / ("auth.json" if engine.name == "podman" else "docker/config.json")
    wrong = base64.b64encode(f"{USER}:not-the-password".encode()).decode()
    logins.write_text(json.dumps({"auths": {registry.host: {"auth": wrong}}}))

    said = project.run("publish", passed_tiny(project), "--to", registry.host, status=3).stderr

    assert "refused the login" in said and f"{engine.name} login {registry.host}" in said
    assert "not-the-password" not in said and "trying again" not in said
    assert registry.tags("tiny") == before and "latest" in before


@pytest.mark.parametrize("name", ["podman", pytest.param("docker", marks=pytest.mark.heavy)])  # Docker waits 50 s
def test_a_registry_that_stops_during_a_push_moves_no_tag(name, request, tmp_path, registry, proxy):
    project = logged_in(request.getfixturevalue(name), tmp_path, proxy.host)
    project.run("publish", passed_tiny(project), "--to", proxy.host)
    before, newer = registry.tags("tiny"), passed_tiny(project)
    proxy.intercept = lambda request: request.command == "PATCH" and registry.__exit__()

    said = project.run("publish", newer, "--to", proxy.host, status=3).stderr

    assert "does not answer" in said and "run it again" in said
    proxy.intercept = lambda request: False
    with registry:
        assert registry.tags("tiny") == before
        digest = project.image("publish", newer, "--to", proxy.host)["digest"]
        assert registry.tags("tiny")["latest"] == digest != before["latest"]


def test_neither_a_transient_error_nor_a_hidden_new_repository_stops_it(user, registry, proxy):
    faults = [503]

    def misbehave(request):
        if "/manifests/" in request.path and not proxy.writes:
            return request.refuse(403, "DENIED", "there is no such repository, or it is not yours")
        return request.puts_manifest() and faults and request.reply(faults.pop())

    proxy.intercept = misbehave
    assert "trying again" in user.run("publish", passed_tiny(user), "--to", proxy.host).stderr
    assert "latest" in registry.tags("tiny")


def test_another_image_in_its_place_is_noticed(user, registry, proxy):
    user.run("publish", passed_tiny(user), "--to", proxy.host)
    before, earlier = registry.tags("tiny")["latest"], registry.get("tiny/manifests/latest").content

    def keep_the_earlier(request):
        if request.puts_manifest():
            request.data = earlier
            request.headers.replace_header("Content-Length", str(len(earlier)))

    proxy.intercept = keep_the_earlier
    assert "does not read back" in user.run("publish", passed_tiny(user), "--to", proxy.host, status=1).stderr
    assert registry.tags("tiny")["latest"] == before


def test_a_failed_image_and_a_twin_under_the_real_name_are_refused(user, registry, proxy):
    failed = passed_tiny(user, passed=False, unmet=("device",))
    assert "failed its last check (device)" in user.run("publish", failed, "--to", proxy.host, status=1).stderr
    twin = vouch_for(user.engine, tiny_image(user, lines="LABEL dev.envbuild.cpu-twin=true"))
    for arguments in ([twin], ["cuda-torch", "--cpu-twin", "--name", "cuda-torch"]):
        assert "is a CPU twin" in user.run("publish", *arguments, "--to", proxy.host, status=2).stderr
    assert proxy.writes == []
    user.run("publish", twin, "--to", proxy.host, "--name", "tiny-cpu-twin", "--floating", "dev", "--version", "1.2")
    assert set(registry.tags("tiny-cpu-twin")) == {"dev", f"1.2-{image_id(user.engine, twin)[7:19]}-amd64"}


def test_a_published_tag_gets_other_bytes_only_when_asked(user, registry, proxy):
    tag = tiny_recipe(user, "again")
    publish = ("publish", "again", "--to", proxy.host)
    built_as(user, tag)
    first = user.image(*publish)
    before = registry.tags("again")
    built_as(user, tag)
    proxy.writes.clear()

    for options in ([], ["--dry-run"]):
        said = user.run(*publish, *options, status=1).stderr
        assert first["digest"] in said and "--if-taken replace" in said
    assert proxy.writes == []

    kept = user.image(*publish, "--if-taken", "keep", "--floating", "v1", "--require", "static")
    assert (kept["status"], kept["id"], kept["attached"], kept["level"]) == ("kept", "", False, "static")
    assert registry.tags("again") == before | {"v1": first["digest"]}

    second = user.image(*publish, "--if-taken", "replace")
    assert (second["tag"], second["id"]) == (first["tag"], image_id(user.engine, tag))
    assert registry.tags("again")["latest"] == second["digest"] != first["digest"]


def test_a_published_image_is_adopted_only_if_it_is_what_its_tag_and_its_report_say(user, registry, proxy):
    tag, publish = tiny_recipe(user, "taken"), ("publish", "taken", "--to", proxy.host)
    built_as(user, tag)
    first = user.image(*publish, "--no-floating")
    report = json.loads((user / first["evidence"] / "report.json").read_text())

    def refusal(*options):
        return user.run(*publish, *options, status=1).stderr

    def push_by_hand(arch="amd64", inputs=""):
        user.engine("tag", built_as(user, tag, arch, inputs), first["tag"])
        user.engine("push", first["tag"])
        user.engine("rmi", first["tag"])

    def attach(**changes):
        user.write("report.json", json.dumps(report | changes))
        command = [program("oras"), "attach", "--plain-http", f"--artifact-type={REPORT_TYPE}", first["tag"]]
        env = os.environ | user.env
        subprocess.run([*command, f"report.json:{REPORT_TYPE}"], cwd=user.folder, env=env, check=True)

    assert "reached level static, and does not meet --require cpu" in refusal("--join", "--require", "cpu")
    push_by_hand(arch="arm64")
    assert "is not an image for amd64" in refusal("--join")
    push_by_hand(inputs="0123456789ab")
    assert "was not built from the inputs" in refusal("--join")
    push_by_hand()
    pushed = image_id(user.engine, tag)
    built_as(user, tag)
    assert "has no attached report" in refusal("--if-taken", "keep", "--require", "static")
    attach()
    assert "another image's" in refusal("--if-taken", "keep")
    attach(id=pushed, passed=False)
    assert "failed its checks" in refusal("--join")
    assert "latest" not in registry.tags("taken")


def test_architectures_from_several_machines_join_in_one_list(user, tmp_path, registry, proxy):
    proxy.intercept = refuse_oci
    bases = {arch: tiny_image(user, arch=arch) for arch in ("amd64", "arm64")}

    def release(description):
        only = {arch: {"base": {"image": tag}} for arch, tag in bases.items()}
        keys = {"description": description, "arch": list(bases), "python": "base", "base": bases["amd64"], "only": only}
        user.recipe("both", json.dumps(keys), start="")
        user.run("lock", "both")
        tags = {
            arch: BuildUnit(Workspace(user.folder), user / "recipes/both.yaml", arch).locked_plan.tag for arch in bases
        }
        return {arch: built_as(user, tag, arch) for arch, tag in tags.items()}

    def publish(*arguments, **options):
        return user.run("publish", "both", "--to", proxy.host, *arguments, **options)

    def latest():
        joined = registry.manifest("both", "latest")
        assert joined["mediaType"] == DOCKER_LIST
        members = {each["platform"]["architecture"]: each["digest"] for each in joined["manifests"]}
        return {arch: registry.manifest("both", digest)["config"]["digest"] for arch, digest in members.items()}

    first = {arch: image_id(user.engine, tag) for arch, tag in release("first").items()}
    publish()
    assert latest() == first

    second = {arch: image_id(user.engine, tag) for arch, tag in release("second").items()}
    assert "stays where it is until arm64" in publish("--arch", "amd64").stderr
    assert "no tag was moved" in publish("--join", status=1).stderr
    assert "it is not joined" in publish("--arch", "arm64", "--no-floating", "--require", "static").stderr
    assert "has no attached report" in publish("--join", "--require", "static", status=1).stderr
    assert latest() == first
    no_daemon = {"DOCKER_HOST": f"unix://{tmp_path}/nothing"}
    joined = json.loads(publish("--join", "--json", env=no_daemon).stdout)["images"][-1]
    assert latest() == second
    assert (
        registry.tags("both")[joined["tag"].rpartition(":")[2]] == joined["digest"] == registry.tags("both")["latest"]
    )
    user.engine("pull", "--platform=linux/arm64", f"{proxy.host}/both:latest")
    assert image_id(user.engine, f"{proxy.host}/both:latest") == second["arm64"]


def test_an_oci_image_reaches_a_registry_that_refuses_oci(podman, tmp_path, registry, proxy):
    proxy.intercept = refuse_oci
    project = logged_in(podman, tmp_path, proxy.host)
    project.write("Dockerfile", f"FROM scratch\nCOPY Dockerfile /\nENV PLACE={tmp_path}\nUSER 1000:100\n")
    project.engine("build", "--format=oci", "--network=none", "--tag", "was-oci:1", project.folder)
    by_hand = project.engine("push", "--tls-verify=false", "was-oci:1", f"{proxy.host}/was-oci:1", check=False)
    assert any("/manifests/" in path for path, _ in proxy.writes), by_hand.stderr

    project.run("publish", vouch_for(project.engine, "was-oci:1", target="modelarts"), "--to", proxy.host)

    assert registry.manifest("was-oci", "latest")["mediaType"] == DOCKER_MANIFEST


def test_the_report_of_an_image_whose_format_was_changed_is_known_as_its_own(containerd, tmp_path, registry):
    project = logged_in(containerd, tmp_path, registry.host)
    built_as(project, tiny_recipe(project, "converted"))
    pushed = project.image("publish", "converted", "--to", registry.host)
    assert pushed["id"] not in (pushed["digest"], registry.manifest("converted", "latest")["config"]["digest"])
    joined = project.image("publish", "converted", "--to", registry.host, "--join", "--require", "static")
    assert joined["level"] == "static"


def test_a_signature_verifies_and_a_failed_one_moves_no_tag(user, registry, proxy, server, monkeypatch):
    # Whatever cosign sent beyond loopback would go to the tests' own server, which forwards nothing.
    outside = []
    monkeypatch.setattr(Handler, "do_CONNECT", lambda request: outside.append(request.path), raising=False)
    cosign_path = program("cosign")
    program("oras")
    fenced = dict.fromkeys(["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"], server.url)
    env = fenced | {"NO_PROXY": "", "no_proxy": "", "COSIGN_PASSWORD": "key-password"}

    def cosign(*arguments):
        return subprocess.run(
            [cosign_path, *arguments], cwd=user.folder, env=os.environ | user.env | env, capture_output=True, text=True
        )

    def verify(key, digest):
        offline = ["--insecure-ignore-tlog", "--new-bundle-format=false", "--allow-http-registry"]
        return cosign("verify", *offline, "--key", key, f"{proxy.host}/tiny@{digest}")

    for name in ("ours", "theirs"):
        cosign("generate-key-pair", "--output-key-prefix", name)
    signing = ["--to", proxy.host, "--sign-key", "ours.key"]
    tag = passed_tiny(user, target="modelarts")
    wrong = user.run("publish", tag, *signing, status=2, env=env | {"COSIGN_PASSWORD": "another"})
    assert "COSIGN_PASSWORD" in wrong.stderr and proxy.writes == []

    signed = user.image("publish", tag, *signing, env=env)

    assert signed["signed"] and outside == [] and server.requests == []
    good = verify("ours.pub", signed["digest"])
    assert good.returncode == 0, good.stderr
    assert verify("theirs.pub", signed["digest"]).returncode
    proxy.intercept = lambda request: (
        request.puts_manifest() and request.path.endswith(".sig") and request.refuse(400, "MANIFEST_INVALID", "no")
    )
    assert "could not be signed" in user.run("publish", passed_tiny(user), *signing, status=1, env=env).stderr
    assert registry.tags("tiny")["latest"] == signed["digest"]
    assert outside == []


@pytest.mark.parametrize("file", ["a: b.tar", "a: b.oci.tar"])
@on_every_engine
def test_an_archive_loads_as_the_image_that_passed(file, engine_project, podman):
    project, engine = engine_project, engine_project.engine
    tag = passed_tiny(project)
    layers = engine("image", "inspect", "--format={{.RootFS.Layers}}", tag).stdout

    written = project.image("publish", tag, "--to", f"out/{file}")

    assert engine("image", "inspect", written["tag"], check=False).returncode
    assert [path.name for path in (project / "out").iterdir()] == [file]
    engine("rmi", tag)
    loader = podman if "oci" in file else engine
    with (project / written["file"]).open("rb") as archive:
        loader("load", stdin=archive)
    assert loader("image", "inspect", "--format={{.RootFS.Layers}}", written["tag"]).stdout == layers
    assert "oci" in file or image_id(engine, written["tag"]) == written["id"]


def test_a_sif_runs(docker_project):
    project = docker_project
    project.write("hello.c", '#include <stdio.h>\n#include <stdlib.h>\nint main() { puts(getenv("WORD")); }')
    subprocess.run(["gcc", "-static", "-o", "hello", "hello.c"], cwd=project.folder, check=True)
    tag = project.engine.build("hello-sif:1", project.folder, "FROM scratch\nCOPY hello /\nENV WORD=carried\n")
    said = project.run("publish", vouch_for(project.engine, tag), "--to", "hello.sif").stdout
    assert "image:" not in said  # such a file has no tag
    apptainer = program("apptainer")
    env = {"PATH": f"{apptainer.parent}:{os.environ['PATH']}", "HOME": str(project.folder)}
    ran = subprocess.run(
        [apptainer, "exec", "--no-privs", "hello.sif", "/hello"], cwd=project.folder, env=env, capture_output=True
    )
    assert ran.stdout == b"carried\n", ran.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--to", "my-team"], "does not start with a registry's host"),
        (["--to", f"http://me:{PASSWORD}@127.0.0.1/team"], "no scheme, login or tag"),
        (["--to", f"me:{PASSWORD}@127.0.0.1/team"], "holds a login"),
        (["--to", f"127.0.0.1/team?auth={PASSWORD}"], "holds a login"),
        (["--to", "127.0.0.1/team:tag"], "cannot name an organization"),
        (["--to", "a.tar", "cpu-tf115"], "a file is for one image"),
        (["--to", "a.tar", "--join"], "need a registry"),
        (["--to", "a.tar", "--floating", "a/b"], "--floating cannot be"),
        (["--to", "a.tar", "--version", "-1"], "--version cannot be"),
        (["--to", "a.tar", "--name", "A B"], "cannot name an image"),
        (["--to", "a.tar", "nothing:1"], "nor is there a local image"),
    ],
)
def test_wrong_arguments_say_what_to_write(arguments, words, docker_project):
    said = docker_project.run("publish", "cpu-torch", *arguments, status=2).stderr
    assert words in said and PASSWORD not in said


@pytest.mark.heavy
def test_after_a_swap_only_the_small_layer_is_sent(user, registry, proxy):
    for word in ("original", "mended"):
        user.write(f"{word}.c", f'const char *answer() {{ return "{word}"; }}')
        compiler = ["gcc", "-shared", "-fPIC", "-Wl,-soname,libanswer.so", "-o", f"recipes/{word}.so", f"{word}.c"]
        (user / "recipes").mkdir(exist_ok=True)
        subprocess.run(compiler, cwd=user.folder, check=True)
    recipe = "files: [{from: original.so, to: /usr/lib/libanswer.so}]\n"

    def sent_by_publish(*arguments):
        proxy.writes.clear()
        image = user.image("publish", *arguments, "--to", proxy.host)
        sbom = attachments(registry, "swap", image["digest"])["sbom.cdx.json"]
        assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(sbom) is None
        swaps = [
            [part["hashes"][0]["content"] for part in (*each["pedigree"]["ancestors"], each)]
            for each in json.loads(sbom)["components"]
            if "pedigree" in each
        ]
        return sum(size for _, size in proxy.writes), swaps

    user.recipe("swap", recipe)
    tag = user.image("build", "swap")["tag"]
    user.run("smoke")
    whole, swaps = sent_by_publish()
    assert whole > 50e6 and swaps == []
    hashes = [file_sha256(user / f"recipes/{word}.so") for word in ("original", "mended")]

    user.run("patch", tag, "--replace", "libanswer.so=recipes/mended.so", "--tag", "swap:mended")
    assert "envbuild audit swap:mended" in user.run("publish", "swap:mended", "--to", proxy.host, status=1).stderr
    user.run("audit", "swap:mended")
    after_patch, swaps = sent_by_publish("swap:mended")
    assert after_patch < 500e3 and swaps == [hashes]

    user.recipe("swap", recipe + "replace: [{library: libanswer.so, with: mended.so}]\n")
    user.run("build", "swap")
    user.run("smoke")
    after_replace, swaps = sent_by_publish()
    assert after_replace < 500e3 and swaps == [hashes]
    print(f"bytes sent: {whole}, then {after_patch} and {after_replace}")
