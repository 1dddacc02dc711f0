"""Setting up a Podman from conda-forge so that it keeps everything inside one folder."""

import getpass
import hashlib
import json
import os
import shutil
from pathlib import Path

from envbuild.engines.building import process_limits
from envbuild.errors import Unavailable
from envbuild.files import write_if_changed
from envbuild.quoting import shell_words

SPECS = ("podman >=5.8,<6", "runc")
_HOST_FILES = ("policy.json", "registries.conf")


def wrapper_path(home: Path) -> Path:
    return home / "bin" / "podman"


def check_rootless() -> None:
    if os.geteuid() == 0:
        return
    ranges = Path("/etc/subuid").read_text() if Path("/etc/subuid").is_file() else ""
    owners = {line.partition(":")[0] for line in ranges.splitlines()}
    if not shutil.which("newuidmap") or not owners & {getpass.getuser(), str(os.geteuid())}:
        raise Unavailable(
            "without root, Podman needs `newuidmap` and a range of user ids in /etc/subuid",
            "ask an administrator for `apt install uidmap` and\n"
            f"`usermod --add-subuids 100000-165535 --add-subgids 100000-165535 {getpass.getuser()}`",
        )


def _defaults_for_a_bare_host(prefix: Path) -> list[str]:
    """Podman needs these two files, and looks for them only in /etc and the user's home."""
    policy, registries = (shell_words(str(prefix / "etc/containers" / name)) for name in _HOST_FILES)
    no_policy, no_registries = (
        f"[ ! -e /etc/containers/{name} ] && [ ! -e ~/.config/containers/{name} ]" for name in _HOST_FILES
    )
    return [
        f"{no_registries} && export CONTAINERS_REGISTRIES_CONF=${{CONTAINERS_REGISTRIES_CONF:-{registries}}}",
        f"{no_policy} && case $1 in build|create|import|load|pull|push|run|save)",
        f'    verb=$1; shift; set -- "$verb" --signature-policy={policy} "$@" ;;',
        "esac",
    ]


def configure(prefix: Path, home: Path) -> Path:
    """Write its settings and a `podman` command that uses them; return that command."""
    # Sockets live below the run folder, and their paths must be short.
    runtime = Path(os.environ.get("XDG_RUNTIME_DIR") or "/tmp") if os.geteuid() else Path("/run")
    run = runtime / f"envbuild-{os.geteuid()}-{hashlib.sha256(bytes(home)).hexdigest()[:8]}"
    helpers = [str(prefix / folder) for folder in ("bin", "libexec/podman", "lib/podman", "libexec")]
    tables: dict[str, dict[str, dict[str, object]]] = {
        "containers.conf": {
            "containers": {"default_ulimits": process_limits(), "log_driver": "k8s-file"},
            "engine": {
                "conmon_path": [str(prefix / "bin/conmon")],
                "helper_binaries_dir": helpers,
                "runtime": "runc",
                "cgroup_manager": "cgroupfs",
                "events_logger": "none",
                "lock_type": "file",
                "tmp_dir": str(run / "libpod"),
                "image_copy_tmp_dir": str(home / "tmp"),
            },
            "engine.runtimes": {"runc": [str(prefix / "bin/runc")]},
            "network": {"network_config_dir": str(home / "networks")},
        },
        "storage.conf": {"storage": {"driver": "overlay", "graphroot": str(home / "storage"), "runroot": str(run)}},
    }
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    for name, sections in tables.items():
        lines = [
            line
            for section, values in sections.items()
            for line in (
                f"[{section}]",
                *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()),
            )
        ]
        write_if_changed(home / name, "\n".join(lines) + "\n")
    script = [
        "#!/bin/sh",
        f"export CONTAINERS_CONF={shell_words(str(home / 'containers.conf'))}",
        f"export CONTAINERS_STORAGE_CONF={shell_words(str(home / 'storage.conf'))}",
        f'export PATH="$PATH":{shell_words(str(prefix / "bin"))}:/usr/sbin:/sbin',
        "export PODMAN_IGNORE_CGROUPSV1_WARNING=1",
        *_defaults_for_a_bare_host(prefix),
        f'exec {shell_words(str(prefix / "bin/podman"))} "$@"\n',
    ]
    write_if_changed(wrapper_path(home), "\n".join(script))
    wrapper_path(home).chmod(0o755)
    return wrapper_path(home)
