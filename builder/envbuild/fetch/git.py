"""A git commit, submodules included, as a tar file that repeats byte for byte."""

import os
import subprocess
from pathlib import Path

from envbuild.archives import write_tar
from envbuild.errors import InputError, Unavailable
from envbuild.fetch.store import Store
from envbuild.files import file_sha256
from envbuild.messages import msg
from envbuild.progress import warn
from envbuild.secrets import redact


def archive_commit(store: Store, url: str, ref: str, as_of: str = "") -> tuple[str, str]:
    """Put `ref` in the store; return its commit and the entry's hash. `as_of` limits only the default branch."""
    # A local repository may have local submodules. A remote one may not reach into this machine.
    local = ("-c", "protocol.file.allow=always") if url.startswith(("/", "file:")) else ()
    with store.scratch() as scratch:
        tree = scratch / "tree"

        def git(*arguments: str) -> subprocess.CompletedProcess[str]:
            command = ["git", "-c", "core.autocrlf=false", "-c", "core.eol=lf", *local, *arguments]
            env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
            try:
                return subprocess.run(command, capture_output=True, text=True, env=env | {"GIT_TERMINAL_PROMPT": "0"})
            except FileNotFoundError:
                raise Unavailable(
                    "TODO", msg("git is not installed"), msg("install it; a recipe with git sources needs it")
                ) from None

        def must(*arguments: str) -> None:
            if (result := git(*arguments)).returncode:
                raise Unavailable("TODO", redact(msg("{0} could not be cloned", url)), redact(result.stderr.strip()))

        must("clone", "--quiet", "--no-checkout", "--", url, str(tree))
        found = (
            git("-C", str(tree), "rev-parse", "--verify", "-q", f"{name}^{{commit}}") for name in (f"origin/{ref}", ref)
        )
        if not (commit := next((result.stdout.strip() for result in found if not result.returncode), "")):
            raise InputError(
                "TODO",
                redact(msg("{0} has no branch, tag or commit `{1}`", url, ref)),
                msg("correct `ref`, or update the lock"),
            )
        if as_of and ref in ("HEAD", git("-C", str(tree), "symbolic-ref", "--short", "HEAD").stdout.strip()):
            last = git("-C", str(tree), "rev-list", "-1", "--first-parent", f"--before={as_of}T23:59:59Z", commit)
            if not (then := last.stdout.strip()):
                commit = git("-C", str(tree), "rev-list", "--first-parent", commit).stdout.split()[-1]
                warn(
                    msg(
                        "{0} has no commit from before {1}, so its first is taken; for another, name it",
                        redact(url),
                        as_of,
                    )
                )
            elif then != commit:
                warn(
                    msg(
                        "{0} is taken as it was on {1}, at {2}; for a later commit, name it",
                        redact(url),
                        as_of,
                        then[:12],
                    )
                )
                commit = then
        must("-C", str(tree), "checkout", "--quiet", "--detach", commit)
        must("-C", str(tree), "submodule", "update", "--quiet", "--init", "--recursive")
        return commit, _stored(store, tree, scratch / "tree.tar")


def _stored(store: Store, tree: Path, archive: Path) -> str:
    with archive.open("wb") as stream:
        write_tar(stream, {".": tree})
    sha256 = file_sha256(archive)
    store.adopt(archive, sha256)
    return sha256
