"""A base that is someone else's image: pinning it, and finding out what it holds."""

import re
from pathlib import Path

from envbuild.engines.model import ContainerSpec, Image
from envbuild.engines.protocol import Engine
from envbuild.errors import Failed, InputError, Unavailable
from envbuild.fetch.clients import APT_SOURCE_FILES, apt_addresses
from envbuild.fetch.fetcher import Fetcher
from envbuild.fetch.sources import Sources
from envbuild.fetch.store import Store
from envbuild.image_names import local_base_name
from envbuild.lock.apt import System, binary_key
from envbuild.messages import msg
from envbuild.plan.pins import Entry, pinned_reference
from envbuild.progress import activity

SOURCE = "image"


class NoApt(InputError):
    """The base has another package manager, or none."""


def pin_image(engine: Engine, sources: Sources, reference: str, arch: str, fresh: bool) -> Entry:
    image = engine.image(reference, arch)
    digest = _digest(engine, sources, image, reference) if image else ""
    if not image or image.arch != arch or (fresh and digest):
        image = _pull(engine, sources, reference, arch)
        digest = _digest(engine, sources, image, reference)
    sha256 = image.id.removeprefix("sha256:")
    return Entry(name=reference, version=digest, source=SOURCE, sha256=sha256, provides={"content": image.content})


def saved_base(store: Store, entry: Entry) -> Path:
    """Where `cache import` leaves it."""
    return store.root / "bases" / f"{entry.sha256}.tar"


def pinned_image(engine: Engine, fetcher: Fetcher, entry: Entry, arch: str) -> Image:
    """The very image that the lock names, loaded or pulled if need be. From then on it has `local_name`."""
    name = local_name(entry, arch)
    if image := engine.image(name, arch):
        return image
    image = _held(engine, entry, arch)
    if not image and saved_base(fetcher.store, entry).is_file():
        image = engine.require_image(engine.load(saved_base(fetcher.store, entry)), arch)
    if not image and not entry.version:
        what = msg(
            "{0} lacks the base image that the lock pins: {1}, with ID {2}", engine.name, entry.name, entry.sha256[:12]
        )
        raise Unavailable(
            "TODO",
            what,
            msg("`{0} load` it, or take the present one: `envbuild lock --update {1}`", engine.name, entry.name),
        )
    image = image or _pull(engine, fetcher.sources, pinned_reference(entry), arch)
    engine.tag(image, name)
    return image


def local_name(entry: Entry, arch: str) -> str:
    """One ID may stand for several architectures."""
    return f"{local_base_name(entry.sha256)}-{arch}"


def _held(engine: Engine, entry: Entry, arch: str) -> Image | None:
    """An ID means another thing in containerd's image store than elsewhere, so an image is also known by content."""
    image = engine.image(f"sha256:{entry.sha256}", arch)
    if not image and entry.version:
        image = engine.image(pinned_reference(entry), arch)
    if image and image.arch == arch:
        return image
    image = engine.image(entry.name, arch)
    return image if image and image.content == entry.provides.get("content") else None


def _pull(engine: Engine, sources: Sources, reference: str, arch: str) -> Image:
    fix = msg("`{0} load` it from a file, or use `base: {debian: bookworm}`, which needs no registry", engine.name)
    try:
        sources.check(SOURCE)
    except Unavailable as error:
        raise Unavailable(
            "TODO", msg("{0} has no {1} for {2}, and {3}", engine.name, reference, arch, error.what), fix
        ) from None
    try:
        with activity(msg("Pulling {0}", reference)):
            engine.pull(reference, arch)
    except Failed as error:
        raise Unavailable("TODO", f"{error.what}: {error.fix[-300:]}", fix) from None
    if (image := engine.require_image(reference, arch)).arch != arch:
        raise InputError(
            "TODO",
            msg("{0} is for {1}, not {2}", reference, image.arch, arch),
            msg("choose another base, or change `arch:`"),
        )
    return image


def _digest(engine: Engine, sources: Sources, image: Image, reference: str) -> str:
    """By which a registry has it. Empty for an image that was built or loaded here."""
    if "@" in reference:
        return reference.partition("@")[2]
    repository = re.sub(r":[^/:]*$", "", reference)
    named = (each.partition("@") for each in image.digests if not each.startswith("localhost/"))
    digest = next((digest for name, _, digest in named if name.endswith(repository.rpartition("/")[2])), "")
    return digest if digest and engine.is_in_registry(f"{repository}@{digest}", sources.allows(SOURCE)) else ""


def read_system(engine: Engine, sources: Sources, image: Image, reference: str) -> System:
    with engine.container(ContainerSpec(image)) as box:
        release = dict(re.findall(r'(?m)^(\w+)="?([^"\n]*)', box.read_text("/etc/os-release")))
        status = box.read_text("/var/lib/dpkg/status")
        keys = [key for path in ("/usr/share/keyrings", "/etc/apt") for key in box.read(path).items()]
    lists = [data.decode(errors="replace") for name, data in keys if name.endswith(APT_SOURCE_FILES)]
    sources.from_base |= dict(reversed(list(apt_addresses("\n".join(lists)))))
    suite = release.get("UBUNTU_CODENAME") or release.get("VERSION_CODENAME")
    if not status or not suite:
        what = msg("{0} ({1}) has no apt", reference, release.get("PRETTY_NAME", "of unknown make"))
        raise NoApt(
            "TODO", what, msg("remove `apt:`; conda-forge has many system libraries, and `conda:` works on any base")
        )
    distribution = "ubuntu" if "UBUNTU_CODENAME" in release else "debian"
    return System(distribution, suite, status, b"".join(binary_key(data) for _, data in keys))


def read_glibc(engine: Engine, image: Image) -> str:
    with engine.container(ContainerSpec(image, ("/bin/sh", "-c", "getconf GNU_LIBC_VERSION || ldd --version"))) as box:
        listed = re.search(r"(?ms)^Package: libc6$.*?^Version: (2\.\d+)", box.read_text("/var/lib/dpkg/status"))
        found = listed or (engine.can_run(image.arch) and re.search(r"\b(2\.\d+)\b", box.output()[1]))
    return found[1] if found else "2.17"  # the oldest that wheels are still built for
