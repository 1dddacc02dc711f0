"""Setting up a Podman from conda-forge so that it keeps everything inside one folder."""

import getpass
import hashlib
import os
import shutil
from pathlib import Path

from envbuild.arch import host_root
from envbuild.engines.detect import probe_podman
from envbuild.engines.protocol import Engine
from envbuild.errors import Unavailable
from envbuild.files import write_if_changed
from envbuild.messages import msg
from envbuild.templates import render_template

PROGRAM = "podman"
SPECS = ("podman >=5.8,<6", "runc", "crun")


def wrapper_path(home: Path) -> Path:
    return home / "bin" / "podman"


def check_rootless() -> None:
    if os.geteuid() == 0:
        return
    check_user_namespaces()
    ranges = Path("/etc/subuid").read_text() if Path("/etc/subuid").is_file() else ""
    owners = {line.partition(":")[0] for line in ranges.splitlines()}
    if not shutil.which("newuidmap") or not owners & {getpass.getuser(), str(os.geteuid())}:
        what = msg("without root, Podman needs `newuidmap` and a range of user ids in /etc/subuid")
        command = f"usermod --add-subuids 100000-165535 --add-subgids 100000-165535 {getpass.getuser()}"
        raise Unavailable("no-rootless", what, msg("ask an administrator for `apt install uidmap` and `{0}`", command))


def check_user_namespaces() -> None:
    """Refuse a system that grants them only to programs with an AppArmor profile, as Ubuntu does from 23.10."""
    limit = host_root() / "proc/sys/kernel/apparmor_restrict_unprivileged_userns"
    if os.geteuid() and limit.is_file() and limit.read_text().strip() == "1":
        what = msg("this system lets only its own programs make user namespaces, so a fetched Podman cannot run")
        fix = msg("ask an administrator for `apt install podman`, which envbuild then uses")
        raise Unavailable("no-rootless", what, fix)


def embedded_engine(prefix: Path, home: Path) -> Engine:
    try:
        return probe_podman(str(_configure(prefix, home)), embedded=True)
    except Unavailable:
        check_user_namespaces()
        raise


def _configure(prefix: Path, home: Path) -> Path:
    """Write its settings and a `podman` command that uses them; return that command."""
    from envbuild.engines.podman.buildah import process_limits  # Windows cannot import it

    # Sockets live below the run folder, and their paths must be short.
    runtime = Path(os.environ.get("XDG_RUNTIME_DIR") or "/tmp") if os.geteuid() else Path("/run")
    run = runtime / f"envbuild-{os.geteuid()}-{hashlib.sha256(bytes(home)).hexdigest()[:8]}"
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    places = {"prefix": str(prefix), "home": str(home), "run": str(run)}
    for name in ("containers.conf", "storage.conf"):
        write_if_changed(home / name, render_template(f"engines/podman/{name}.j2", **places, limits=process_limits()))
    write_if_changed(wrapper_path(home), render_template("engines/podman/wrapper.sh.j2", **places))
    wrapper_path(home).chmod(0o755)
    return wrapper_path(home)
