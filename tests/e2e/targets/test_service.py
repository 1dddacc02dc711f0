"""The check `service` and the target `modelarts-inference`, with a real small server."""

import signal
import socket
from contextlib import suppress

import pytest
import requests

from support.engines import wait_until
from support.project import Project, checks, has

NO_DRIVER = "libcuda.so.1: cannot open shared object file"
SERVER = """
import http.server, json, os, signal, sys
settings = {"host": "0.0.0.0", "port": "8080", "health": "/health", "term": "exit"}
settings.update(word.split("=") for word in sys.argv[1:])
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path == settings["health"] else 404)
        self.end_headers()
        self.wfile.write(b"uid %d" % os.getuid())
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert self.headers["Content-Type"] == "application/json"
        if "raises" in asked:
            print("libcuda.so.1: cannot open shared object file", flush=True)
            raise RuntimeError(asked["raises"])
        self.send_response(asked.get("status", 200))
        self.end_headers()
        self.wfile.write(json.dumps({"label": asked["text"]}).encode())
if settings["term"] != "default":
    signal.signal(signal.SIGTERM, lambda *_: settings["term"] == "exit" and sys.exit())
if "quiet" in settings:
    Handler.log_message = lambda *_: None
http.server.HTTPServer((settings["host"], int(settings["port"])), Handler).serve_forever()
"""


def built(project, command, more="target: modelarts-inference"):
    project.write("recipes/serve.py", SERVER)
    project.recipe("r", f"files: [{{from: serve.py, to: /opt/}}]\ncmd: {command}\n{more}")
    return project.image("build", "r")["tag"]


@pytest.mark.parametrize(
    "engine",
    ["docker", *(pytest.param(name, marks=pytest.mark.heavy) for name in ("containerd", "podman"))],
    indirect=True,
)
def test_a_server_that_keeps_the_rules_passes(engine_project):
    built(engine_project, "python /opt/serve.py")
    has(checks(engine_project.image("smoke"))["service"], "pass", "GET /health answered", "SIGTERM stopped it")


@pytest.fixture(scope="module")
def server_image(docker, scratch):
    return built(Project(scratch / "service", docker), "python /opt/serve.py")


@pytest.mark.parametrize(
    ("command", "status", "reason"),
    [
        ("exec python /opt/serve.py port=8000", "fail", "it listens on port 8000, not on 8080"),
        ("exec python /opt/serve.py host=127.0.0.1", "fail", "only for callers inside the container"),
        ("exec python /opt/serve.py health=/ping", "warn", "it has no health check: GET /health gives status 404"),
        ("exec python /opt/serve.py term=ignore", "warn", "it ignores SIGTERM: it was still running"),
        ("exec python /opt/serve.py term=default", "warn", "it ignores SIGTERM: its first process, python, has no"),
        ("python /opt/serve.py; true", "warn", "its first process, sh, has no handler"),
        ("exec python -c 'import absent'", "fail", "ended with status 1 before it answered"),
        (f"echo '{NO_DRIVER}'; exec python -c 'import absent'", "fail", "No module named 'absent'"),
        (f"exec python -c 'raise OSError(\"{NO_DRIVER}\")'", "skip", "needs a card"),
        ("exec python /opt/serve.py quiet=1", "warn", "it printed nothing"),
    ],
)
def test_each_broken_rule_is_named(docker_project, server_image, command, status, reason):
    project = docker_project
    tag = project.engine.build("localhost/server:1", project / "image", f"FROM {server_image}\nCMD {command}\n")
    found = checks(project.image("audit", tag, "--timeout=6", status=int(status == "fail")))["service"]
    assert (found["status"], reason in found["detail"]) == (status, True), found


def test_the_recipe_names_the_port_the_health_path_and_a_real_request(docker_project):
    project = docker_project
    more = (
        "target: modelarts-inference\nservice: {port: 9000, health_path: /ping}\nsmoke: {request: {path: /predict, %s}}"
    )

    def service(request, status=0):
        built(project, "python /opt/serve.py port=9000 health=/ping", more % request)
        return checks(project.image("smoke", "r", status=status))["service"]

    has(service("""body: '{"text": "猫"}', expect: 猫"""), "pass", "GET /ping answered", "POST /predict answered")
    project.run("publish", "r", "--to", "r.tar")
    built(project, "python /opt/serve.py port=9000 health=/ping", more % """body: '{"raises": "no model"}'""")
    assert "present service" in project.run("publish", "r", "--to", "again.tar", status=1).stderr
    has(service("""body: '{"raises": "no model"}'""", 1), "fail", "gets no HTTP answer", "RuntimeError: no model")
    has(service("""body: '{"text": "dog"}', expect: cat""", 1), "fail", "lacks `cat`", '{"label": "dog"}')
    has(service("""body: '{"text": "", "status": 500}'""", 1), "fail", "POST /predict gives status 500")


def test_a_healthcheck_is_dockers_and_is_tried_on_any_target(docker_project):
    project = docker_project
    more = "expose: [9000]\nhealthcheck: {test: 'test -e $FLAG', interval: 1m30s, retries: 2}\nenv: {FLAG: /opt/%s}"
    tag = built(project, "python /opt/serve.py port=9000", more % "serve.py")
    told = project.engine("inspect", "--format={{.Config.Healthcheck.Interval}} {{.Config.ExposedPorts}}", tag).stdout
    assert told == "1m30s map[9000/tcp:{}]\n"
    has(checks(project.image("smoke"))["service"], "pass", "its health check passed")
    built(project, "python /opt/serve.py port=9000", more % "absent")
    has(checks(project.image("smoke", "--timeout=6", status=1))["service"], "fail", "health check ends with status 1")
    built(project, "python /opt/serve.py", "healthcheck: {test: sleep 3, timeout: 1s}")
    has(checks(project.image("smoke", "--timeout=6", status=1))["service"], "fail", "does not end within 1 s")


def test_patch_keeps_a_servers_folder_and_run_serves_it(docker_project, small_image):
    project = docker_project
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    project.write("image/serve.py", SERVER)
    command = f'["python", "serve.py", "host=127.0.0.1", "port={port}"]'
    lines = f"FROM {small_image(project.engine)}\nWORKDIR /app\nCOPY serve.py .\nCMD {command}\n"
    project.engine.build("localhost/server:2", project / "image", lines)
    project.run("patch", "localhost/server:2", "--target=modelarts-inference", "--tag=localhost/server:3")

    def answer():
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health", timeout=10).text

    with project.start("run", "localhost/server:3", "--network=host") as serving:
        try:
            wait_until(answer, seconds=30)
            assert answer() == "uid 1000"
        finally:
            serving.send_signal(signal.SIGINT)
        assert "Serving with: python serve.py" in serving.communicate()[1]
    assert project.engine.containers_from("localhost/server:3") == []
