"""Sending one image's layers, and confirming that the registry then holds that very image."""

from envbuild.engines.logins import without_default_store
from envbuild.engines.model import DOCKER_MANIFEST, Image, PushError
from envbuild.engines.protocol import Engine
from envbuild.errors import Failed
from envbuild.messages import msg, plural
from envbuild.progress import activity, size_text
from envbuild.publish.exporting import save_archive, skopeo_copy
from envbuild.publish.faults import with_retries
from envbuild.publish.registry import Manifest, Repository


def is_that_image(repository: Repository, manifest: Manifest, image: Image, docker_only: bool) -> bool:
    if docker_only and manifest.media_type != DOCKER_MANIFEST:
        return False
    if image.id in manifest.image_ids:
        return True
    # A change of format rewrites the configuration, and so the ID. The layers and settings must still be the same.
    found = repository.image(manifest)
    return found is not None and found.content == image.content


def upload(engine: Engine, repository: Repository, image: Image, tag: str, docker_only: bool) -> Manifest:
    reference = repository.reference(tag)
    count = len(image.layers)
    layers, size = plural(count, "{0} layer", "{0} layers"), size_text(image.size)
    with activity(msg("Pushing {0} ({1}, at most {2})", reference, layers, size), count) as task:

        def push() -> None:
            task.done = 0  # a further attempt counts those again that have arrived
            try:
                engine.push(image, reference, repository.insecure, lambda: task.advance(1))
            except PushError as error:
                raise repository.fault(msg("the push to {0} failed", repository.address), str(error)) from None

        if engine.should_push(image, repository.insecure and not (repository.is_loopback and engine.local)):
            with_retries(push)
        else:
            upload_converted(engine, repository, image, tag)
    manifest = repository.manifest(tag)
    if not manifest or not is_that_image(repository, manifest, image, docker_only):
        what = msg("{0} does not read back as the image that was pushed", reference)
        fix = msg("the registry changed it, or something else is pushing that tag; no other tag was moved")
        raise Failed("push-not-confirmed", what, fix)
    return manifest


def upload_converted(engine: Engine, repository: Repository, image: Image, tag: str) -> None:
    """Push with skopeo, which makes a Docker manifest of whatever the engine holds."""
    options = ["--format=v2s2"]
    if repository.insecure:
        options.append("--dest-tls-verify=false")
    with repository.workspace.store.scratch() as scratch:
        if repository.login_file.is_file():
            options.append(f"--dest-authfile={without_default_store(repository.login_file, repository.host, scratch)}")
        save_archive(engine, image, image.id, scratch / "image.tar")

        def once() -> None:
            place = f"docker://{repository.reference(tag)}"
            if failure := skopeo_copy(repository.workspace, scratch / "image.tar", place, options):
                raise repository.fault(msg("the push to {0} failed", repository.address), failure)

        with_retries(once)
