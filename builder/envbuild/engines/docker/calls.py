"""What every call through the SDK needs: its errors as envbuild's, and its chunks as a stream."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from docker.errors import APIError, DockerException
from requests import RequestException
from urllib3.exceptions import HTTPError

from envbuild.engines.protocol import Engine
from envbuild.files import CHUNK
from envbuild.messages import Message

SDK_ERRORS = (DockerException, RequestException, HTTPError)


def message_of(error: Exception) -> str:
    return str(error.explanation if isinstance(error, APIError) else error)


@contextmanager
def failing_as(engine: Engine, what: Message) -> Iterator[None]:
    try:
        yield
    except SDK_ERRORS as error:
        raise engine.error(what, message_of(error)) from None


def stream_of(chunks: Iterable[bytes]) -> IO[bytes]:
    return io.BufferedReader(_ChunkReader(iter(chunks)), CHUNK)


class _ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks = chunks
        self.rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.rest = self.rest or memoryview(next(self.chunks, b""))
        count = min(len(buffer), len(self.rest))
        buffer[:count], self.rest = self.rest[:count], self.rest[count:]
        return count
