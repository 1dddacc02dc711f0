"""Signing with cosign and the user's key. Nothing goes to a public transparency log: the image may be private."""

import os
from pathlib import Path

from envbuild.errors import InputError
from envbuild.messages import msg, verbatim
from envbuild.project.workspace import Workspace
from envbuild.publish.faults import with_retries
from envbuild.publish.programs import run_program
from envbuild.publish.registry import Repository
from envbuild.secrets import remember

# Later releases look up Sigstore's services and write OCI bundles unless they are told not to.
_LATER_OPTIONS = ("--use-signing-config", "--new-bundle-format")


def check_key(workspace: Workspace, key: str) -> None:
    """Try the key before the upload, so that a wrong key or password costs no time."""
    remember(os.environ.get("COSIGN_PASSWORD", ""))
    if "PRIVATE KEY" in key:
        fix = msg("name its file, or a variable that holds it: env://NAME")
        raise InputError("secret-exposed", msg("--sign-key holds a key itself"), fix, subject="--sign-key")
    if "://" not in key and not Path(key).is_file():
        fix = msg("`cosign generate-key-pair` makes one")
        raise InputError("file-missing", msg("there is no key file {0}", key), fix)
    result = run_program(workspace, "cosign", ["public-key", f"--key={key}"])
    if result.returncode:
        said = "".join(result.stderr.decode(errors="replace").strip().splitlines()[-1:])
        fix = msg("COSIGN_PASSWORD must hold its password")
        raise InputError("bad-signing-key", msg("cosign cannot use the key {0}", key), verbatim(said), fix)


def sign(repository: Repository, digest: str, key: str, docker_only: bool) -> None:
    workspace = repository.workspace
    usage = run_program(workspace, "cosign", ["sign", "--help"])
    arguments = ["sign", "--yes", f"--key={key}", "--tlog-upload=false"]
    arguments += [f"{option}=false" for option in _LATER_OPTIONS if option.encode() in usage.stdout + usage.stderr]
    arguments += ["--allow-insecure-registry"] if repository.insecure else []
    arguments += ["--allow-http-registry"] if repository.plain_http else []
    arguments += [f"--registry-cacert={repository.authority}"] if repository.authority else []
    with workspace.store.scratch() as scratch:
        env = {"COSIGN_DOCKER_MEDIA_TYPES": "1"} if docker_only else {}
        if repository.login_file.is_file():
            (scratch / "config.json").symlink_to(repository.login_file.absolute())
            env["DOCKER_CONFIG"] = str(scratch)

        def once() -> None:
            result = run_program(workspace, "cosign", [*arguments, repository.reference(digest)], env)
            if result.returncode:
                what = msg("{0} could not be signed", repository.reference(digest))
                raise repository.fault(what, result.stderr.decode(errors="replace"))

        with_retries(once)
