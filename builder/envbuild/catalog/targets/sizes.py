"""A platform's or a registry's limits on an image's size. Sizes are unpacked ones: an engine knows no others."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from envbuild.datafiles import Data
from envbuild.messages import msg
from envbuild.progress import size_text


class TooLarge(NamedTuple):
    refused: bool  # or else only advised against
    cause: str
    fix: str
    subject: str


class SizeLimits(Data):
    title: str
    max_image_bytes: int = 0
    advised_image_bytes: int = 0
    max_layer_bytes: int = 0
    advised_layer_bytes: int = 0

    def breaches(self, size: int, layers: Callable[[], Sequence[tuple[int, str]]]) -> Iterator[TooLarge]:
        """`layers` gives each layer's size and step, and is asked only if one could be too large."""
        image, fix = msg("the image is {0}", size_text(size)), msg("leave out data, installers and caches")
        if 0 < self.max_image_bytes < size:
            yield TooLarge(
                True, msg("{0}, and {1} takes {2}", image, self.title, size_text(self.max_image_bytes)), fix, "image"
            )
        elif 0 < self.advised_image_bytes < size:
            yield TooLarge(
                False, msg("{0}; at most {1} is advised", image, size_text(self.advised_image_bytes)), fix, "image"
            )
        if not 0 < (self.advised_layer_bytes or self.max_layer_bytes) < size:
            return
        largest, step = max(layers(), default=(0, ""))
        layer, fix = msg("a layer is {0}", size_text(largest)), msg("split this step into several: {0}", step[:200])
        if 0 < self.max_layer_bytes < largest:
            yield TooLarge(
                True, msg("{0}, and {1} takes {2}", layer, self.title, size_text(self.max_layer_bytes)), fix, "layer"
            )
        elif 0 < self.advised_layer_bytes < largest:
            yield TooLarge(
                False,
                msg("{0}, and {1} may refuse over {2}", layer, self.title, size_text(self.advised_layer_bytes)),
                fix,
                "layer",
            )
