"""Images of envbuild 0.1.0 and 0.2.0, which kept no record of a build. The image itself says what it was made from."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from envbuild.catalog.contribution import PAYLOAD_HOME
from envbuild.engines.model import ContainerSpec, Image
from envbuild.engines.protocol import Container, Engine
from envbuild.files import digest_of
from envbuild.image.patch.record import ORIGINALS, RECORD
from envbuild.image_names import inputs_in
from envbuild.lock.model import Lock
from envbuild.messages import Message, msg
from envbuild.plan.labels import INPUTS_VARIABLE, LABEL_PREFIX
from envbuild.plan.own_request import FILE, RECIPE_KEY, file_key
from envbuild.project.build_records import describe_changes, pin_digests
from envbuild.project.unit import BuildUnit
from envbuild.render.metadata import recorded_recipe
from envbuild.render.rendering import present_text
from envbuild.text import abbreviate


def changes_since(unit: BuildUnit, engine: Engine, image: Image, tag: str) -> list[Message] | None:
    """Say why it is not the unit's image; empty if it is. None if no such release left it so under that tag."""
    if image.env.get(INPUTS_VARIABLE) != inputs_in(tag) or not _ends_as_built(engine, image):
        return None
    with engine.container(ContainerSpec(image)) as box:
        try:
            lock = msgspec.json.decode(box.read_text(f"{PAYLOAD_HOME}/recipe.lock"), type=Lock)
            recipe = msgspec.json.decode(box.read_text(f"{PAYLOAD_HOME}/recipe.json"), type=dict[str, Any])
        except msgspec.DecodeError:
            return None
        if lock.format != 1 or unit.platform not in lock.platforms:
            return None
        before, now = _comparable(recipe), _comparable(msgspec.to_builtins(unit.plan.recipe, enc_hook=str))
        if not unit.unlocked:
            before, now = before | pin_digests(lock.platforms[unit.platform]), now | pin_digests(unit.sections)
        return describe_changes(unit, before, now) or list(_changed_files(unit, box, inputs_in(tag)))


def _ends_as_built(engine: Engine, image: Image) -> bool:
    """Whether its last step is envbuild's. `docker commit`, or a build on top of it, would have added one."""
    return f"{LABEL_PREFIX}reproducible" in next((layer.step for layer in engine.layer_sizes(image)), "")


def _comparable(recipe: dict[str, Any]) -> dict[str, Any]:
    recipe = dict(json.loads(json.dumps(recorded_recipe(recipe))))
    recipe |= {"env": list(recipe.get("env", {}).items()), "not_secret": None}
    return {RECIPE_KEY + key: value for key, value in recipe.items()}


def _changed_files(unit: BuildUnit, box: Container, inputs: str) -> Iterator[Message]:
    """Compute the input hash with that release's Dockerfile. It is the same only if the local files are."""
    tables = list(unit.workspace.project.glob("compat/*.yaml"))
    if not unit.snapshots and not tables:
        return
    parent = Path(PAYLOAD_HOME).parent.as_posix()
    files = {f"{parent}/{name}": content for name, content in box.read(PAYLOAD_HOME).items()}
    metadata = {
        path.removeprefix(f"{PAYLOAD_HOME}/"): content
        for path, content in files.items()
        if path != RECORD and not path.startswith(f"{ORIGINALS}/")
    }
    digests = [snapshot.digest for snapshot in unit.snapshots.values()]
    for dockerfile in (unit.earlier_dockerfile, *unit.built_dockerfiles):
        if digest_of([present_text(dockerfile), metadata, digests])[:12] == inputs:
            newer = [path for path in tables if path.stat().st_mtime > dockerfile.stat().st_mtime]
            yield from describe_changes(unit, {}, {file_key(path, unit.file.path): "edited" for path in newer})
            return
    names = [file_key(Path(path), unit.file.path).removeprefix(FILE) for path in (*unit.snapshots, *map(str, tables))]
    yield msg("one of its files has changed ({0}), or the Dockerfile that shows otherwise is gone", abbreviate(names))
