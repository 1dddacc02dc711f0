"""An image that BuildKit has written into a folder, as an OCI layout, made the same in every build.

BuildKit's own `rewrite-timestamp` compresses every layer again at every build, and the built-in builder cannot store
its result. Here a layer is looked at once, and rewritten only if it holds a later time than the epoch.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import msgspec

from envbuild.archives import Content
from envbuild.engines.docker.layer_times import clamp_times, has_later_times
from envbuild.files import EPOCH, file_sha256, write_if_changed

_EPOCH_TEXT = datetime.fromtimestamp(EPOCH, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


class Layer(msgspec.Struct, frozen=True):
    digest: str  # of its blob
    size: int
    diff_id: str


Layers = Mapping[str, Layer]  # as they are in an image, by the digest of the blob that BuildKit made


def layers_of(notes: Path, image_ids: Iterable[str]) -> Layers:
    """Return what `note_layers` was told of these images."""
    found: dict[str, Layer] = {}
    for image_id in image_ids:
        with suppress(OSError, ValueError):
            found |= msgspec.json.decode(_note(notes, image_id).read_bytes(), type=dict[str, Layer])
    return found


def note_layers(notes: Path, image_id: str, layers: Layers) -> None:
    write_if_changed(_note(notes, image_id), msgspec.json.encode(layers))


def _note(notes: Path, image_id: str) -> Path:
    return notes / f"{image_id.removeprefix('sha256:')}.blobs"


class Layout:
    def __init__(self, folder: Path, held: Layers) -> None:
        """The engine has the `held` layers already. BuildKit sends no blob for which it finds a file."""
        self.folder, self.held = folder, held
        self.layers: dict[str, Layer] = {}
        (folder / "blobs/sha256").mkdir(parents=True)
        for digest in held:
            self._blob(digest).touch()

    def clamp(self) -> dict[str, Content]:
        """Clamp the times in the new layers, and return the members of the archive to load."""
        index = json.loads((self.folder / "index.json").read_bytes())
        entry = index["manifests"][0]
        manifest = self._read(entry)
        config = self._read(manifest["config"])
        blobs = zip(manifest["layers"], config["rootfs"]["diff_ids"], strict=True)
        made = [Layer(blob["digest"], blob["size"], diff_id) for blob, diff_id in blobs]
        inherited = set(made[: _inherited_count(config["history"])])
        self.layers = self._final_layers(made, inherited)
        final = [self.layers[layer.digest] for layer in made]
        config["rootfs"]["diff_ids"] = [layer.diff_id for layer in final]
        for blob, layer in zip(manifest["layers"], final, strict=True):
            blob.update(digest=layer.digest, size=layer.size)
        self._write(manifest["config"], config)
        self._write(entry, manifest)
        new = [layer.digest for digest, layer in self.layers.items() if digest not in self.held]
        paths = [self.folder / "oci-layout", *map(self._blob, [entry["digest"], manifest["config"]["digest"], *new])]
        return {"index.json": _encoded(index), **{path.relative_to(self.folder).as_posix(): path for path in paths}}

    def _final_layers(self, made: list[Layer], inherited: set[Layer]) -> dict[str, Layer]:
        def final(layer: Layer) -> Layer:
            return self.held.get(layer.digest) or (layer if layer in inherited else self._clamped(layer))

        largest_first = sorted(set(made), key=lambda layer: -layer.size)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return dict(zip((layer.digest for layer in largest_first), pool.map(final, largest_first), strict=True))

    def _clamped(self, layer: Layer) -> Layer:
        blob = self._blob(layer.digest)
        if not has_later_times(blob):
            return layer
        clamped = blob.with_suffix(".clamped")
        diff_id = clamp_times(blob, clamped)
        result = Layer(f"sha256:{file_sha256(clamped)}", clamped.stat().st_size, f"sha256:{diff_id}")
        clamped.replace(self._blob(result.digest))
        blob.unlink()
        return result

    def _blob(self, digest: str) -> Path:
        return self.folder.joinpath("blobs", *digest.split(":"))

    def _read(self, descriptor: Mapping[str, Any]) -> Any:
        return json.loads(self._blob(descriptor["digest"]).read_bytes())

    def _write(self, descriptor: dict[str, Any], document: object) -> None:
        data = _encoded(document)
        descriptor.update(digest=f"sha256:{hashlib.sha256(data).hexdigest()}", size=len(data))
        write_if_changed(self._blob(descriptor["digest"]), data)


def _inherited_count(history: list[dict[str, Any]]) -> int:
    """Count the base's layers, by the dates in its history. They must stay as registries and nodes have them."""
    dates = [step.get("created") for step in history if not step.get("empty_layer")]
    return max((number for number, date in enumerate(dates, 1) if date != _EPOCH_TEXT), default=0)


def _encoded(document: object) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode()
