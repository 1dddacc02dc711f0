"""Where this project has published its images."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from envbuild.files import write_if_changed
from envbuild.project.workspace import Workspace
from envbuild.publish.publication import Publication
from envbuild.publish.publisher import Published

_RECORD = "published.json"


class PublishedAs(NamedTuple):
    """Whole references. Each is empty if it is not known."""

    by_tag: str
    by_digest: str


def published_as(workspace: Workspace, local_tag: str) -> PublishedAs:
    """Return where this project last published that image."""
    named, _, digest = _records(workspace).get(local_tag, "").partition("@")
    repository = re.sub(r":[^:/]*$", "", named)
    return PublishedAs(named if named != repository else "", digest and f"{repository}@{digest}")


def _records(workspace: Workspace) -> dict[str, str]:
    try:
        return msgspec.json.decode((workspace.project / ".envbuild" / _RECORD).read_bytes(), type=dict[str, str])
    except (OSError, msgspec.DecodeError):
        return {}


def record_published(workspace: Workspace, publication: Publication, rows: Sequence[Published]) -> None:
    places = {row.id: f"{row.tag}@{row.digest}" for row in rows}
    added = {one.local_tag: places[one.image.id] for one in publication.candidates if one.image.id in places}
    write_if_changed(workspace.private(_RECORD), json.dumps(_records(workspace) | added))
