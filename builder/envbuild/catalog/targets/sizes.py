"""A platform's or a registry's limits on an image's size. Sizes are unpacked ones: an engine knows no others."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from envbuild.datafiles import Data
from envbuild.messages import Message, msg
from envbuild.progress import size_text


class TooLarge(NamedTuple):
    refused: bool  # or else only advised against
    cause: Message
    fix: Message
    subject: str


class SizeLimits(Data):
    title: Message
    max_image_bytes: int = 0
    advised_image_bytes: int = 0
    max_layer_bytes: int = 0
    advised_layer_bytes: int = 0

    def breaches(self, size: int, layers: Callable[[], Sequence[tuple[int, str]]]) -> Iterator[TooLarge]:
        """Yield each limit that is exceeded. `layers` gives their sizes and steps, and is called only if needed."""
        found, fix = size_text(size), msg("leave out data, installers and caches")
        if 0 < (limit := self.max_image_bytes) < size:
            cause = msg("the image is {0}, and {1} takes {2}", found, self.title, size_text(limit))
            yield TooLarge(True, cause, fix, "image")
        elif 0 < (limit := self.advised_image_bytes) < size:
            cause = msg("the image is {0}; at most {1} is advised", found, size_text(limit))
            yield TooLarge(False, cause, fix, "image")
        if not 0 < (self.advised_layer_bytes or self.max_layer_bytes) < size:
            return
        largest, step = max(layers(), default=(0, ""))
        found, fix = size_text(largest), msg("split this step into several: {0}", step[:200])
        if 0 < (limit := self.max_layer_bytes) < largest:
            cause = msg("a layer is {0}, and {1} takes {2}", found, self.title, size_text(limit))
            yield TooLarge(True, cause, fix, "layer")
        elif 0 < (limit := self.advised_layer_bytes) < largest:
            cause = msg("a layer is {0}, and {1} may refuse over {2}", found, self.title, size_text(limit))
            yield TooLarge(False, cause, fix, "layer")
