"""Starting the checks inside an image, the way that its target starts a job."""

from collections.abc import Iterator
from contextlib import contextmanager

from envbuild.engines.containers import Container, ContainerSpec, container
from envbuild.verify.subject import Subject


@contextmanager
def started_as_a_job(subject: Subject, command: tuple[str, ...], options: tuple[str, ...]) -> Iterator[Container]:
    """`options` pass the cards. The container is created; the caller runs it."""
    with container(subject.engine, ContainerSpec(subject.image, command, options=options)) as box:
        yield box
