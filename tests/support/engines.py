"""Real engines in private folders, which leave the host's network and firewall alone."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

DEBIAN_CLIENT = Path("/usr/bin/docker")  # a newer client on the PATH may lack buildx
DAEMON = Path("/usr/sbin/dockerd")


class Engine:
    """`env` makes envbuild, and the engine's own command, use this engine."""

    def __init__(self, name, program, env):
        self.name = name
        self.program = str(program)
        self.env = {"ENVBUILD_ENGINE": name, "PATH": f"{Path(program).parent}:{os.environ['PATH']}", **env}

    def __call__(self, *arguments, check=True, **options):
        options = {"capture_output": True, "text": True} | options
        result = subprocess.run([self.program, *map(str, arguments)], env=os.environ | self.env, **options)
        assert not (check and result.returncode), result.stderr
        return result

    def run(self, image, *command, options=()):
        """The output of a command in a new container."""
        return self("run", "--rm", "--pull=never", "--network=none", *options, image, *command).stdout

    def build(self, tag, folder, dockerfile):
        """An image that envbuild did not make."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, "Dockerfile").write_text(dockerfile)
        extra = ["--pull=never", "--format=docker"] if self.name == "podman" else []
        self("build", "--network=none", *extra, "--tag", tag, folder)
        return tag

    def containers_from(self, image):
        return self("ps", "--all", "--quiet", f"--filter=ancestor={image}").stdout.split()


def docker_at(host, folder):
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    if not (folder / "bin/docker").exists():
        (folder / "bin/docker").symlink_to(DEBIAN_CLIENT)
    env = {"DOCKER_HOST": host, "DOCKER_CONFIG": str(folder / "client"), "DOCKER_BUILDKIT": "1"}
    return Engine("docker", folder / "bin/docker", env)


@contextmanager
def docker_daemon(folder, wrapper=(), arguments=()):
    """`folder` must be a short path: it holds sockets. The engine's `daemon` is the process."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "daemon.json").write_text("{}")
    engine = docker_at(f"unix://{folder}/sock", folder)
    places = {"config-file": "daemon.json", "data-root": "data", "exec-root": "exec", "pidfile": "pid"}
    command = [*wrapper, DAEMON, *(f"--{option}={folder / name}" for option, name in places.items()), *arguments]
    command += [
        f"--host=unix://{folder}/sock",
        "--bridge=none",
        "--iptables=false",
        "--ip-forward=false",
        "--ip-masq=false",
    ]
    with (folder / "log").open("w") as log:
        engine.daemon = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
    try:
        wait_until(lambda: engine("version", check=False).returncode == 0, lambda: (folder / "log").read_text())
        yield engine
    finally:
        engine.daemon.terminate()
        engine.daemon.wait(60)
        remove_with_mounts(folder)


def remove_with_mounts(folder):
    mounted = [line.split()[1] for line in Path("/proc/mounts").read_text().splitlines()]
    for path in sorted((path for path in mounted if path.startswith(f"{folder}/")), reverse=True):
        subprocess.run(["umount", "--lazy", path], capture_output=True)
    shutil.rmtree(folder, ignore_errors=True)


def wait_until(condition, explanation=lambda: "", seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"waited {seconds} s in vain. {explanation()}"
        time.sleep(0.1)
