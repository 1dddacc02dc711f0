"""What may name an image, as registries and engines have it."""

import re

from envbuild.files import digest_of

NAME_PART = r"[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*"
_REFERENCE = re.compile(rf"(?:[\w.-]+(?::\d+)?/)?{NAME_PART}(?:/{NAME_PART})*(?::\w[\w.-]{{0,127}})?", re.A)


def is_name(text: str) -> bool:
    return bool(re.fullmatch(NAME_PART, text))


def is_reference(text: str) -> bool:
    """Return whether it has the form `[HOST/]NAME[:TAG]`."""
    return bool(_REFERENCE.fullmatch(text))


def repository_for(recipe_name: str) -> str:
    """Turn a recipe's name, which may be any file's stem, into a valid image name."""
    name = recipe_name.lower()
    # Doubled separators are valid, but are folded: images that exist have their names by this rule.
    if is_name(name) and not re.search("__|--", name):
        return name
    plain = re.sub(r"[^a-z0-9]+", "-", name).strip("-")
    if recipe_name.isascii() and plain:
        return plain
    return f"{plain or 'image'}-{digest_of(recipe_name)[:6]}"


def inputs_in(tag: str) -> str:
    """Return the input hash in a built image's NAME:HASH-ARCH, or in a published one's VERSION-HASH-ARCH."""
    return re.split("[:-]", tag.rpartition("-")[0])[-1]


def local_base_name(image_id: str) -> str:
    """Name a base by its ID. BuildKit takes no image ID after FROM, and no registry is asked for `localhost/`."""
    return f"localhost/envbuild-base:{image_id.removeprefix('sha256:')[:12]}"
