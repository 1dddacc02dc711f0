"""A base that is someone else's image: pinning it, and finding out what it holds."""

import fnmatch
import re
from collections.abc import Iterable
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
from envbuild.messages import msg, verbatim
from envbuild.plan.pins import Entry, pinned_reference
from envbuild.progress import activity

SOURCE = "image"
_DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class NoApt(InputError):
    """The base has another package manager, or none."""


def pin_image(engine: Engine, sources: Sources, reference: str, arch: str, fresh: bool) -> Entry:
    image = engine.image(reference, arch)
    digest = _registry_digest(engine, sources, image, reference) if image else ""
    if not image or image.arch != arch or (fresh and digest):
        image = _pull(engine, sources, reference, arch)
        digest = _registry_digest(engine, sources, image, reference)
    sha256 = image.id.removeprefix("sha256:")
    return Entry(name=reference, version=digest, source=SOURCE, sha256=sha256, provides={"content": image.content})


def saved_base(store: Store, entry: Entry) -> Path:
    """Return the file in which `cache import` leaves a base image."""
    return store.root / "bases" / f"{entry.sha256}.tar"


def pinned_image(engine: Engine, fetcher: Fetcher, entry: Entry, arch: str) -> Image:
    """Return the very image that the lock names, loading or pulling it if need be, and tag it with `local_name`."""
    name = local_name(entry, arch)
    if image := engine.image(name, arch):
        return image
    image = _find_in_engine(engine, entry, arch)
    if not image and saved_base(fetcher.store, entry).is_file():
        image = engine.require_image(engine.load(saved_base(fetcher.store, entry)), arch)
    if not image and not entry.version:
        pin = entry.name, entry.sha256[:12]
        what = msg("{0} lacks the base image that the lock pins: {1}, with ID {2}", engine.name, *pin)
        fix = msg("`{0} load` it, or take the present one: `envbuild lock --update {1}`", engine.name, entry.name)
        raise Unavailable("base-missing", what, fix, subject=entry.name)
    image = image or _pull(engine, fetcher.sources, pinned_reference(entry), arch)
    engine.tag(image, name)
    return image


def local_name(entry: Entry, arch: str) -> str:
    """Return the engine's name for a pinned base. One ID may stand for several architectures."""
    return f"{local_base_name(entry.sha256)}-{arch}"


def _find_in_engine(engine: Engine, entry: Entry, arch: str) -> Image | None:
    """Look for the image by ID, by digest, then by content, since an ID means another thing in containerd's store."""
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
        what = msg("{0} has no {1} for {2}, and {3}", engine.name, reference, arch, error.what)
        raise Unavailable("base-missing", what, fix, subject=reference) from None
    try:
        with activity(msg("Pulling {0}", reference)):
            engine.pull(reference, arch)
    except Failed as error:
        raise Unavailable("base-missing", error.what, verbatim(error.fix[-300:]), fix, subject=reference) from None
    if (image := engine.require_image(reference, arch)).arch != arch:
        what = msg("{0} is for {1}, not {2}", reference, image.arch, arch)
        raise InputError("base-mismatch", what, msg("choose another base, or change `arch:`"))
    return image


def _registry_digest(engine: Engine, sources: Sources, image: Image, reference: str) -> str:
    """Return the digest by which a registry has the image. It is empty for one that was built or loaded here."""
    if "@" in reference:
        return reference.partition("@")[2]
    repository = re.sub(r":[^/:]*$", "", reference)
    named = (text.partition("@") for text in image.digests if not text.startswith("localhost/"))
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
        what = msg("{0} ({1}) has no apt", reference, release.get("PRETTY_NAME") or msg("an unknown system"))
        fix = msg("remove `apt:`; conda-forge has many system libraries, and `conda:` works on any base")
        raise NoApt("base-mismatch", what, fix)
    distribution = "ubuntu" if "UBUNTU_CODENAME" in release else "debian"
    return System(distribution, suite, status, b"".join(binary_key(data) for _, data in keys))


def lacking_files(engine: Engine, image: Image, files: Iterable[str]) -> list[str]:
    """Return the libraries that the image's loader would not find, and the programs that are not on its PATH."""
    with engine.container(ContainerSpec(image)) as box:
        cached = box.read_text("/etc/ld.so.cache").replace("/", "\0").split("\0")

        def is_in(variable: str, file: str) -> bool:
            folders = image.env.get(variable, _DEFAULT_PATH if variable == "PATH" else "").split(":")
            return any(box.read(f"{folder}/{file}") for folder in folders if folder.startswith("/"))

        def has(file: str) -> bool:
            if ".so" not in file:
                return is_in("PATH", file)
            return bool(fnmatch.filter(cached, file)) or is_in("LD_LIBRARY_PATH", file)

        return [file for file in files if not has(file)]


def read_glibc(engine: Engine, image: Image) -> str:
    with engine.container(ContainerSpec(image, ("/bin/sh", "-c", "getconf GNU_LIBC_VERSION || ldd --version"))) as box:
        listed = re.search(r"(?ms)^Package: libc6$.*?^Version: (2\.\d+)", box.read_text("/var/lib/dpkg/status"))
        found = listed or (engine.can_run(image.arch) and re.search(r"\b(2\.\d+)\b", box.output()[1]))
    return found[1] if found else "2.17"  # the oldest that wheels are still built for
