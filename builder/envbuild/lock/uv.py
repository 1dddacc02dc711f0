"""Running uv's resolver, for another Python and architecture than the host's."""

import os
import re
import subprocess
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import tomli_w
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version
from uv import find_uv_bin

from envbuild.catalog.versions import line_of
from envbuild.errors import InputError, Unavailable
from envbuild.fetch.fetcher import Fetcher
from envbuild.fetch.pypi import offered
from envbuild.fetch.store import RESOLVER_CACHE
from envbuild.lock.advice import resolver_advice
from envbuild.lock.inert_python import REFUSAL, inert_python
from envbuild.lock.source_files import CoreMetadata, extras_in
from envbuild.lock.wheels import Platform
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.recipe.model import Index
from envbuild.secrets import redact, without_login

_PIN = re.compile(r"(?m)^([\w.-]+)(\[.*?\])?(?:==(\S+)| @ (\S+))(?:[ \t]+# via (.*))?(?:\n\s+# from (\S+))?")
_BUILD_FAULT = re.compile(r"Failed to (?:download and )?build\s+`([\w.-]+)(?:==([^`]+)|\s+@)")
_FIRST_BUILD_TOOLS = "2019-10-15"  # earlier ones have no working PEP 517 backend
_NO_DATE = re.compile(r"`([\w.-]+?)-\d[^`]*` is missing an upload date")
_NETWORK_FAULT = re.compile(r"Failed to fetch|error sending request|Request failed|HTTP status|\b40[13] [UF]")


@dataclass
class ResolverRequest:
    groups: Mapping[str, Sequence[str]]  # requirements, by a name that the answer refers back to
    constraints: Sequence[str] = ()
    overrides: Sequence[str] = ()
    excluded: Sequence[str] = ()
    preferred: Mapping[str, str] = field(default_factory=dict)
    present: Mapping[str, str] = field(default_factory=dict)  # in the image already
    present_requires: Mapping[str, Sequence[str]] = field(default_factory=dict)  # what the resolver is to see of them
    protected: Sequence[str] = ()  # present, and not to be replaced
    options: Sequence[str] = ()
    undated: Sequence[str] = ()  # distributions that `as_of` does not limit
    later_days: Mapping[str, str] = field(default_factory=dict)  # and those that have a day of their own
    metadata: Mapping[tuple[str, str], CoreMetadata] = field(default_factory=dict)  # by name and version


class BuildFailure(InputError):
    """A source package could not be asked what it requires."""


class MetadataNeeded(BuildFailure):
    """The resolver has stopped at a release whose requirements only its build backend can tell."""

    def __init__(self, name: str, version: str) -> None:
        super().__init__(
            "TODO", msg("the requirements of {0} {1} cannot be read", name, version), msg("ask for another version")
        )
        self.name, self.version = name, version


class ResolvedPackage(NamedTuple):
    name: str
    version: str
    url: str  # for a requirement that named a file or folder
    needed_by: tuple[str, ...]  # groups as `-r NAME.in`, and distributions
    sources: list[str]  # where to look for its files, in order
    has_extras: bool
    is_installed: bool  # it is the very one that the image holds already

    @property
    def release(self) -> str:
        """Its version, also where only a wheel's name gives that."""
        file = unquote(self.url).rpartition("/")[2]
        return str(parse_wheel_filename(file)[1]) if file.endswith(".whl") else self.version

    @property
    def is_asked_for(self) -> bool:
        return any(user.startswith("-r ") for user in self.needed_by)


def _sources(fetcher: Fetcher) -> list[str]:
    names = [*(index.name for index in (fetcher.plan.indexes if fetcher.plan else ())), "pypi"]
    no_index = fetcher.plan and "--no-index" in fetcher.plan.pip_flags
    return [name for name in names if fetcher.is_flat(name) or not no_index]


def index_order(fetcher: Fetcher, name: str) -> list[str]:
    """The sources in which to look for a package's files, in the resolver's order."""
    ranks = {"pypi": 3}
    for index in fetcher.plan.indexes if fetcher.plan else ():
        is_own = canonicalize_name(name) in map(canonicalize_name, index.packages)
        ranks.setdefault(index.name, 0 if is_own else 1 if index.flat else 4 if index.packages else 2)
    return sorted(_sources(fetcher), key=ranks.__getitem__)


def compile_pins(
    fetcher: Fetcher, platform: Platform, request: ResolverRequest, scratch: Path
) -> list[ResolvedPackage]:
    if not any(request.groups.values()):
        return []
    indexes = fetcher.plan.indexes if fetcher.plan else ()
    no_index = bool(fetcher.plan and "--no-index" in fetcher.plan.pip_flags)
    addresses = {name: fetcher.address(name) for name in _sources(fetcher)}
    flat = [name for name in addresses if fetcher.is_flat(name)]
    # uv passes over an index that refuses the login, and would take a stranger's package of the same name instead.
    for name in addresses.keys() - {"pypi"}:
        offered(fetcher.http, addresses[name], name in flat, "pip", lambda file_name: False)
    marked = {name: _marked(version) for name, version in request.present.items() if _is_version(version)}
    stubs = _write_stubs(scratch / "present", marked, request.present_requires)
    preferred = {
        name: marked[name] if version == request.present.get(name) else version
        for name, version in request.preferred.items()
        if _is_version(version)
    }
    held = [f"{name} @ {stubs[name].as_uri()}" for name in request.protected if name in stubs]
    lists = {
        "constraints": [*request.constraints, *held],
        "overrides": request.overrides,
        "excludes": request.excluded,
        "output-file": [f"{name}=={version}" for name, version in preferred.items()],
    }
    command = [
        find_uv_bin(),
        "pip",
        "compile",
        "--config-file=uv.toml",
        "--no-header",
        "--no-strip-extras",
        "--no-progress",
        "--color=never",
    ]
    command += ["--annotation-style=line", "--emit-index-annotation", "--index-strategy=unsafe-first-match"]
    command += [
        "--no-python-downloads",
        "--no-sources",
        "--no-build-isolation",
        "--python",
        str(inert_python(fetcher.store)),
        "--cache-dir",
        str(fetcher.store.folder(RESOLVER_CACHE) / "cache"),
    ]
    command += ["--python-version", platform.python, "--python-platform", platform.for_uv, *request.options]
    command += [f"--allow-insecure-host={host}" for host in fetcher.http.trusted_hosts]
    for name, lines in lists.items():
        (scratch / f"{name}.txt").write_text("\n".join(lines), encoding="utf-8")
        if lines:
            command.append(f"--{name}={name}.txt")
    for name, lines in request.groups.items():
        (scratch / f"{name}.in").write_text("\n".join(lines), encoding="utf-8")
        if lines:
            command.append(f"{name}.in")
    env = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
    env["UV_NO_WRAP"] = "1"
    # An index that is for certain packages comes after PyPI, since its copies of others may be years old.
    limited = [index for index in indexes if index.packages and not (index.flat or no_index)]
    last = ["pypi", *(index.name for index in limited)]
    order = [*(name for name in addresses if name not in (*last, *flat)), *last]
    if no_index:
        command.append("--no-index")
    # Addresses go in a private file and in variables, since a command line shows its passwords to every user.
    settings = _settings(fetcher, request, {} if no_index else {name: addresses[name] for name in order})
    (scratch / "uv.toml").write_text(tomli_w.dumps(settings), encoding="utf-8")
    pages = [*(f"{addresses[name]}/" for name in flat), *_project_pages(fetcher, limited)]
    env["UV_FIND_LINKS"] = ",".join([(scratch / "present").as_uri(), *pages])
    env |= {"SSL_CERT_FILE": fetcher.http.ca_bundle, "ALL_PROXY": fetcher.http.proxy or env.get("ALL_PROXY", "")}
    result = subprocess.run(
        command, cwd=scratch, env={k: v for k, v in env.items() if v}, capture_output=True, errors="replace"
    )
    # An index may date only some projects. uv passes over the others, and might take PyPI's of the same name.
    if undated := set(map(canonicalize_name, _NO_DATE.findall(result.stderr))) - set(request.undated):
        return compile_pins(fetcher, platform, replace(request, undated=[*request.undated, *undated]), scratch)
    if result.returncode:
        raise _refusal(result.stderr, platform, fetcher.plan)
    by_address = {without_login(address): name for name, address in addresses.items()}
    own_index = {canonicalize_name(name): [index.name] for index in limited for name in index.packages}
    pins: dict[str, ResolvedPackage] = {}
    for name, extras, version, url, via, index in _PIN.findall(result.stdout):
        found_in = by_address.get(without_login(index).rstrip("/"), "pypi")
        likeliest = [*own_index.get(canonicalize_name(name), ()), *flat, found_in, *addresses]
        sources = [source for source in dict.fromkeys(likeliest) if source in addresses]
        is_installed = name in stubs and (version == marked[name] or unquote(url) == unquote(stubs[name].as_uri()))
        version = request.present[name] if version and is_installed else version
        users = tuple(via.split(", "))
        pin = ResolvedPackage(canonicalize_name(name), version, url, users, sources, bool(extras), is_installed)
        if same := pins.get(pin.name):  # uv may give an extra a line of its own
            pin = pin._replace(needed_by=same.needed_by + users, has_extras=same.has_extras or pin.has_extras)
        pins[pin.name] = pin
    return list(pins.values())


def _settings(fetcher: Fetcher, request: ResolverRequest, indexes: Mapping[str, str]) -> dict[str, Any]:
    listed: dict[str, dict[str, Any]] = {name: {"url": address} for name, address in indexes.items()}
    for last in list(listed.values())[-1:]:
        last["default"] = True
    settings: dict[str, Any] = {
        "index": list(listed.values()),
        "dependency-metadata": [
            {"name": name, "version": version, "requires-dist": list(metadata.requires)}
            | {"provides-extra": list(metadata.extras)}
            | ({"requires-python": metadata.python} if metadata.python else {})
            for (name, version), metadata in request.metadata.items()
        ],
    }
    if as_of := fetcher.plan and fetcher.plan.recipe.as_of:
        settings["exclude-newer"] = _end_of(as_of)
        settings["exclude-newer-package"] = {
            **{name: _end_of(day) for name, day in own_days(as_of, request.later_days).items()},
            **dict.fromkeys(request.undated, False),
        }
        names = [re.split(r"[^\w.-]", text)[0] for texts in request.groups.values() for text in texts]
        for name in (name for name in listed if not fetcher.has_dates(name, names)):
            listed[name]["exclude-newer"] = False  # or uv would take every file for too new; see lock/dates.py
    return settings


def own_days(as_of: str, later_days: Mapping[str, str]) -> dict[str, str]:
    """The distributions that may be later than `as_of`, each with its last day."""
    return {**dict.fromkeys(("setuptools", "wheel"), max(as_of, _FIRST_BUILD_TOOLS)), **later_days}


def _end_of(day: str) -> str:
    return f"{day}T23:59:59Z"


def _project_pages(fetcher: Fetcher, indexes: Sequence[Index]) -> list[str]:
    """uv cannot tie a package to an index, but it takes a package's own page there as a page of links."""
    return [
        f"{fetcher.address(index.name)}/{name}/"
        for index in indexes
        for name in map(canonicalize_name, index.packages)
        if offered(fetcher.http, fetcher.address(index.name), False, name, bool)
    ]


def _refusal(stderr: str, platform: Platform, plan: Plan | None) -> Exception:
    said = redact("\n".join(line for line in stderr.splitlines() if line.strip() and not line.startswith("warning:")))
    said = re.sub(r" Consider using `exclude-newer.*", "", said).replace("`exclude-newer`", "`as_of`")
    built = _BUILD_FAULT.search(said)
    if built and REFUSAL in said:
        return MetadataNeeded(canonicalize_name(built[1]), built[2]) if built[2] else asked_by_address(built[1])
    if _NETWORK_FAULT.search(said):
        return Unavailable(
            "TODO",
            msg("a Python package index could not be read"),
            msg("{0}\ncheck the network, mirror and login", said[-3000:]),
        )
    if built:
        return build_failure(said, platform, plan)
    return InputError("TODO", _unresolved(platform), f"{said[-3000:]}\n{resolver_advice(plan, said[-3000:])}")


def asked_by_address(name: str) -> InputError:
    return InputError(
        "TODO",
        msg("a package asks for {0} by its address", name),
        msg("list that file under `pip:`, so that it is pinned"),
    )


def build_failure(log: str, platform: Platform, plan: Plan | None) -> BuildFailure:
    """A build's log is long, and says at its start whose it is and at its end what went wrong."""
    lines = redact(log).splitlines()
    excerpt = "\n".join([lines[0], "...", *lines[-12:]] if len(lines) > 14 else lines)
    return BuildFailure("TODO", _unresolved(platform), f"{excerpt}\n{resolver_advice(plan, excerpt)}")


def _unresolved(platform: Platform) -> str:
    return msg("the Python packages cannot be resolved for Python {0} on {1}", line_of(platform.python), platform.arch)


def _is_version(text: str) -> bool:
    try:
        Version(text)
    except InvalidVersion:
        return False
    return True


def _marked(version: str) -> str:
    """A stub's version meets the same requirements as the real one's, and can be told from it."""
    parsed = Version(version)
    return str(parsed) if parsed.local else f"{parsed}+installed"


def _write_stubs(folder: Path, versions: Mapping[str, str], requires: Mapping[str, Sequence[str]]) -> dict[str, Path]:
    """Wheels with nothing but metadata, which tell the resolver what the image already holds."""
    folder.mkdir(exist_ok=True)
    stubs = {}
    for name, version in versions.items():
        stem, own = f"{name.replace('-', '_')}-{version}", requires.get(name, ())
        extras = extras_in(own)
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        lines += [*(f"Provides-Extra: {extra}" for extra in extras), *(f"Requires-Dist: {text}" for text in own)]
        stubs[name] = folder / f"{stem}-py3-none-any.whl"
        with zipfile.ZipFile(stubs[name], "w") as wheel:
            wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join([*lines, ""]))
            wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    return stubs
