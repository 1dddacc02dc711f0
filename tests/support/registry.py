"""Debian's docker-registry on loopback with a password, and a proxy in front of it that watches or refuses."""

import http.client
import json
import socket
import subprocess
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import requests

from envbuild.checks.report import Check, Report
from envbuild.checks.results import RunScope, record_run
from envbuild.fetch.store import Store, default_cache
from envbuild.lock.programs import install_program
from envbuild.project.workspace import Workspace
from support.engines import Engine, wait_until
from support.project import Project

USER, PASSWORD = "tester", "open-sesame-7731"
ANY_MANIFEST = ", ".join(
    f"application/vnd.{kind}+json"
    for kind in (
        "docker.distribution.manifest.v2",
        "docker.distribution.manifest.list.v2",
        "oci.image.manifest.v1",
        "oci.image.index.v1",
    )
)


class Registry:
    def __init__(self, folder):
        folder.mkdir(parents=True)
        self.folder = folder
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.host = f"127.0.0.1:{free.getsockname()[1]}"
        subprocess.run(["htpasswd", "-cbB", "-C4", folder / "users", USER, PASSWORD], check=True, capture_output=True)
        settings = {
            "version": 0.1,
            "storage": {"filesystem": {"rootdirectory": str(folder / "data")}},
            "http": {"addr": self.host, "relativeurls": True, "secret": "the same after a restart"},
            "auth": {"htpasswd": {"realm": "tests", "path": str(folder / "users")}},
        }
        (folder / "config.yml").write_text(json.dumps(settings))

    def __enter__(self):
        with (self.folder / "log").open("a") as log:
            command = ["docker-registry", "serve", self.folder / "config.yml"]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_until(self._answers, (self.folder / "log").read_text)
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        try:
            return self.get("").ok
        except requests.ConnectionError:
            return False

    def get(self, path):
        return requests.get(f"http://{self.host}/v2/{path}", auth=(USER, PASSWORD), headers={"Accept": ANY_MANIFEST})

    def manifest(self, name, reference):
        return self.get(f"{name}/manifests/{reference}").json()

    def tags(self, name):
        """Digests by tag, without the tags that hold attachments and signatures."""
        tags = [tag for tag in self.get(f"{name}/tags/list").json().get("tags") or () if not tag.startswith("sha256-")]
        return {tag: self.get(f"{name}/manifests/{tag}").headers["Docker-Content-Digest"] for tag in tags}


class _Forwarder(BaseHTTPRequestHandler):
    protocol_version = default_request_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            chunks.append(chunk)
        return b"".join(chunks)

    def forward(self):
        self.data = self.body()
        if self.command != "GET" and self.command != "HEAD" and "Authorization" in self.headers:
            self.server.writes.append((self.path, len(self.data)))
        if self.server.intercept(self):
            return
        headers = {name: ", ".join(self.headers.get_all(name)) for name in self.headers if name != "Transfer-Encoding"}
        upstream = http.client.HTTPConnection(self.server.registry.host)
        upstream.request(self.command, self.path, self.data, headers)  # if it is down, the client is hung up on
        answer = upstream.getresponse()
        self.reply(answer.status, answer.read(), answer.getheaders())

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = forward

    def reply(self, status, body=b"", headers=()):
        self.send_response_only(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            if name != "Transfer-Encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        return True

    def refuse(self, status, code, message):
        body = json.dumps({"errors": [{"code": code, "message": message}]}).encode()
        return self.reply(status, body, {"Content-Type": "application/json"})

    def puts_manifest(self):
        return self.command == "PUT" and "/manifests/" in self.path

    def log_message(self, *arguments):
        pass


def refuse_oci(request):
    """As SWR is reported to."""
    is_oci = b"vnd.oci." in request.data or "vnd.oci." in request.headers.get("Content-Type", "")
    message = "Invalid image, fail to parse 'manifest.json'"
    return request.puts_manifest() and is_oci and request.refuse(400, "MANIFEST_INVALID", message)


@contextmanager
def proxy_to(registry):
    """Its `intercept` may answer a request itself; `writes` holds the path and size of all that was sent."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Forwarder) as server:
        server.registry, server.writes, server.intercept = registry, [], lambda request: False
        server.host = f"127.0.0.1:{server.server_port}"
        server.handle_error = lambda *arguments: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def registry(tmp_path):
    with Registry(tmp_path / "registry") as running:
        yield running


@pytest.fixture
def proxy(registry):
    with proxy_to(registry) as running:
        yield running


def with_own_logins(engine, folder):
    """The same engine, keeping its logins and settings in this folder."""
    private = {"DOCKER_CONFIG": str(folder / "docker"), "REGISTRY_AUTH_FILE": str(folder / "auth.json")}
    if engine.kind == "containerd":
        (folder / "docker").mkdir(exist_ok=True)
        (folder / "docker/cli-plugins").symlink_to(Path(engine.env["DOCKER_CONFIG"], "cli-plugins"))
    return Engine(engine.name, engine.program, engine.env | private, engine.kind)


def plain_http(engine):
    return ["--tls-verify=false"] * (engine.name == "podman")


def logged_in(engine, folder, host):
    """A project whose engine has logged in there."""
    engine = with_own_logins(engine, folder)
    engine("login", *plain_http(engine), "--username", USER, "--password-stdin", host, input=PASSWORD)
    return Project(folder / "project", engine)


def program(name):
    return install_program(Workspace().fetcher(), name, [name]) / "bin" / name


def tiny_image(project, tag="", arch="amd64", lines="", content=None):
    """One file on no base, for tests of the registry's side. Returns its tag."""
    engine, unique = project.engine, uuid.uuid4().hex
    tag, folder = tag or f"tiny:v{unique[:8]}", project.folder.parent / unique
    folder.mkdir()
    (folder / "content").write_bytes(content or unique.encode())
    (folder / "Dockerfile").write_text(f"FROM scratch\nCOPY content /\n{lines}\n")
    form = ["--format=docker"] * (engine.name == "podman")
    engine("build", "--network=none", *form, f"--platform=linux/{arch}", "--tag", tag, folder)
    return tag


def image_id(engine, reference):
    return "sha256:" + engine("image", "inspect", "--format={{.Id}}", reference).stdout.strip().removeprefix("sha256:")


def vouch_for(engine, tag, arch="amd64", **changes):
    """Store a made-up report, since nothing in a tiny image can be checked. Returns the tag."""
    fields = {"recipe": "", "tag": tag, "id": image_id(engine, tag), "arch": arch, "level": "static", "passed": True}
    checks = (Check(id="arch", status="pass", detail="written by a test"),)
    record_run(Store(default_cache()), Report(**fields | changes, required=("static",), checks=checks), {}, RunScope())
    return tag
