"""Running git, and storing a commit with its submodules as a tar file that repeats byte for byte."""

import os
import subprocess
from pathlib import Path

from envbuild.archives import write_tar
from envbuild.errors import InputError, Unavailable
from envbuild.fetch.store import Store
from envbuild.files import file_sha256
from envbuild.messages import msg, verbatim
from envbuild.progress import warn
from envbuild.secrets import redact


def _run(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    # A downloaded repository's settings may name programs to run.
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", *arguments]
    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    env["GIT_TERMINAL_PROMPT"] = "0"
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=env)
    except FileNotFoundError:
        raise Unavailable("program-missing", msg("git is not installed"), msg("install git"), subject="git") from None


def git_output(folder: Path, *arguments: str) -> str | None:
    """Run git in a folder. Return its output without the last line end, or None if it failed."""
    result = _run(folder, *arguments)
    return None if result.returncode else os.fsdecode(result.stdout).removesuffix("\n")


def archive_commit(store: Store, url: str, ref: str, as_of: str = "") -> tuple[str, str]:
    """Put `ref` in the store; return its commit and the entry's hash. `as_of` limits only the default branch."""
    # A local repository may have local submodules. A remote one may not reach into this machine.
    local = ("-c", "protocol.file.allow=always") if url.startswith(("/", "file:")) else ()

    def run(folder: Path, *arguments: str) -> None:
        if (result := _run(folder, "-c", "core.autocrlf=false", "-c", "core.eol=lf", *local, *arguments)).returncode:
            output = verbatim(redact(result.stderr.decode(errors="replace").strip()))
            raise Unavailable("source-unreachable", msg("{0} could not be cloned", redact(url)), output)

    with store.scratch() as scratch:
        tree, archive = scratch / "tree", scratch / "tree.tar"
        run(Path(), "clone", "--quiet", "--no-checkout", "--", url, str(tree))
        found = (git_output(tree, "rev-parse", "--verify", "-q", f"{at}{ref}^{{commit}}") for at in ("origin/", ""))
        if not (commit := next(filter(None, found), "")):
            what = msg("{0} has no branch, tag or commit `{1}`", redact(url), ref)
            raise InputError("not-at-source", what, msg("correct `ref`, or update the lock"))
        if as_of and ref in ("HEAD", git_output(tree, "symbolic-ref", "--short", "HEAD")):
            commit = _commit_on(as_of, tree, commit, redact(url))
        run(tree, "checkout", "--quiet", "--detach", commit)
        run(tree, "submodule", "update", "--quiet", "--init", "--recursive")
        with archive.open("wb") as stream:
            write_tar(stream, {".": tree})
        store.adopt(archive, sha256 := file_sha256(archive))
        return commit, sha256


def _commit_on(day: str, tree: Path, tip: str, url: str) -> str:
    """Return the branch's last commit by that day, or else its first."""
    commit = git_output(tree, "rev-list", "-1", "--first-parent", f"--before={day}T23:59:59Z", tip)
    if not commit:
        warn(msg("{0} has no commit from before {1}, so its first is taken; for another, name it", url, day))
        return git_output(tree, "rev-list", "--first-parent", "--max-parents=0", tip) or tip
    if commit != tip:
        warn(msg("{0} is taken as it was on {1}, at {2}; for a later commit, name it", url, day, commit[:12]))
    return commit
