"""A Dockerfile gives the same image through Docker and through `init` and `build`, or `init` named the difference."""

import json
import os
import tarfile

import pytest
import yaml

from envbuild import api
from support.engines import opened
from support.images import new_tag
from support.wheels import real_wheel

BASE = 'WORKDIR /srv/app\nENV LANG=zh_CN.GB18030 FROM_BASE=base\nRUN echo "print(42)" >app.py\nCMD ["python", "app.py"]'
# What envbuild sets in every image.
OWN_VARIABLES = ("PATH", "ENVBUILD_INPUTS")
# Of a package, only its name and version count: pip and uv write other records and bytecode.
LIST_FILES = """
import hashlib, json, os, importlib.metadata as metadata
found = {f"package {package.name}": package.version for package in metadata.distributions()}
for top in ("/srv", "/usr/local/bin", "/tmp", "/root/keys"):
    for folder, _, names in os.walk(top):
        for path in (os.path.join(folder, name) for name in names):
            found[path] = [oct(os.stat(path).st_mode), hashlib.sha256(open(path, "rb").read()).hexdigest()]
print(json.dumps(found))
"""
# Each with what may differ, and the line whose note must say so.
DOCKERFILES = {
    "variables": (
        r"""
        ARG MODE=fast UNSET
        ENV A=1 SPACED="a  b" ESCAPED=a\ b\$c QUOTED='$A "x"' EMPTY=""
        ENV A=2 OLD=$A DEFAULT=${UNSET:-d} SET=${MODE:+s} INNER="<${MODE}> \"q\" \d"
        ENV LEGACY it is   $MODE
        ENV PYTHONPATH=/app:$PYTHONPATH:/libs FROM_BASE=more:$FROM_BASE
        ENV AGAIN=$FROM_BASE
        ENV HF_TOKEN=hunter22hunter22
        LABEL team="a b" mode=$MODE
        EXPOSE 8000 53/udp
        ENTRYPOINT ["python"]
        """,
        {"env HF_TOKEN": 9},
    ),
    "files": (
        """
        COPY run.sh /usr/local/bin
        COPY --chmod=750 run.sh tools/
        COPY run.sh renamed
        ADD model.tar.gz /srv/models/
        COPY model.tar.gz *.sh /srv/kept/
        WORKDIR ../code
        COPY src .
        COPY deploy.key /root/keys/
        RUN true && rm -rf /tmp/* /root/keys/deploy.key ./*.pem
        RUN echo made >made
        CMD python main.py "$HOME"
        """,
        {"/srv/code/made": 12},
    ),
    "packages": (
        """
        COPY wheels /tmp/wheels
        RUN pip config set global.no-index true && pip install -f/tmp/wheels --progress-bar off six 2>&1  # or attrs
        RUN pip install -qf /tmp/wheels idna || pip install -f /tmp/wheels attrs
        RUN if false; then true; pip install -f /tmp/wheels attrs; fi; rm -r /tmp/wheels
        """,
        {},
    ),
}


def described(engine, tag):
    config = json.loads(engine("inspect", tag).stdout)[0]["Config"]
    found = json.loads(engine.run(tag, "-c", LIST_FILES, options=["--entrypoint=python"]))
    found |= {key: config.get(key) or None for key in ("WorkingDir", "Cmd", "Entrypoint", "ExposedPorts", "User")}
    variables = dict(variable.split("=", 1) for variable in config["Env"])
    found |= {f"env {name}": value for name, value in variables.items() if name not in OWN_VARIABLES}
    found |= {f"label {name}": value for name, value in config["Labels"].items() if "." not in name}
    return found | {"User": (found["User"] or "0:0").replace("root", "0:0")}


@pytest.fixture(scope="module")
def base(docker, small_image, tmp_path_factory):
    return docker.build(new_tag(), tmp_path_factory.mktemp("base"), f"FROM {small_image(docker)}\n{BASE}\n")


@pytest.mark.heavy
@pytest.mark.parametrize("name", DOCKERFILES)
def test_init_gives_what_docker_gives(docker_project, base, cache, name):
    project, (lines, allowed) = docker_project, DOCKERFILES[name]
    project.env["ENVBUILD_ONLY_SOURCES"] = os.environ["ENVBUILD_ONLY_SOURCES"] + ",index-1"  # the folder of wheels
    for path in ("run.sh", "deploy.key", "src/main.py", "src/lib/a.py", "src/private.pem"):
        project.write(path, f"# {path}\n")
    with tarfile.open(project / "model.tar.gz", "w:gz") as tar:
        tar.add(project / "src/lib", "model")
    for pin in ("six==1.16.0", "idna==3.10", "attrs==24.2.0") if name == "packages" else ():
        wheel = real_wheel(cache, pin)
        project.write(f"wheels/{wheel.name}", wheel.read_bytes())
    dockers = described(project.engine, project.engine.build(new_tag(), project.folder, f"FROM {base}\n{lines}"))

    notes = "\n".join(project.json("init", name, "--from", "Dockerfile")["notes"])
    ours = described(project.engine, project.image("build", name)["tag"])

    differences = {
        key: (dockers.get(key), ours.get(key)) for key in dockers | ours if dockers.get(key) != ours.get(key)
    }
    assert differences.keys() == allowed.keys(), differences
    for line in allowed.values():
        assert f"Dockerfile:{line}:1: left out" in notes


@pytest.mark.heavy
@pytest.mark.parametrize("source", ["image", "Dockerfile"])
def test_a_base_keeps_its_working_folder_and_language(docker_project, base, monkeypatch, source):
    project = docker_project
    opened(project, monkeypatch)
    project.write("Dockerfile", f"FROM {base}\n")
    api.init(api.Workspace(project.folder), "r", [base if source == "image" else source])
    recipe = yaml.safe_load((project / "recipes/r.yaml").read_text())
    assert (recipe["workdir"], recipe["env"]) == ("/srv/app", {"LANG": "zh_CN.GB18030"})
