"""The syntax of one line of a requirements file, and pip's options. `packaging` parses the requirement itself."""

import getopt
import re
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from envbuild.errors import InputError, Position
from envbuild.messages import Message, msg, verbatim
from envbuild.recipe.text import Text, address_fault
from envbuild.secrets import redact, shown_value

ARCHIVE_SUFFIXES = (".whl", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip")
INDEX_OPTIONS = ("--index-url", "--extra-index-url", "--find-links")
_NAMED_LOCATION = re.compile(r"[\w.-]+\s*(?:\[[^\]]*\])?\s*@")
Options = list[tuple[str, str]]  # each by its long name, with its value


class OptionTable:
    """A program's options, each written `--long` or `-s/--long`, with a final `=` if it takes a value.

    A recipe can hold those that are `kept`. Of the others, those that are `lost` change what is installed.
    """

    def __init__(self, kept: str = "", harmless: str = "", lost: str = "") -> None:
        self.kept, self.lost = (re.findall(r"--[\w-]+", text) for text in (kept, lost))
        options = re.findall(r"(?:(-\w)/)?(--[\w-]+)(=?)", f"{kept} {harmless} {lost}")
        self.long_names: dict[str, str] = {name: long for short, long, _ in options for name in (short, long) if name}
        self.with_value = {long for _, long, equals in options if equals}
        self._shorts = "".join(short[1] + (equals and ":") for short, _, equals in options if short)
        self._longs = [long[2:] + equals for _, long, equals in options]

    def parse(self, words: list[str]) -> tuple[Options, list[str]]:
        """Split a command line into options, by their long names, and operands. Raises GetoptError."""
        options, operands = [], []
        while words:  # gnu_getopt would do this, but it heeds the host's POSIXLY_CORRECT
            found, rest = getopt.getopt(words, self._shorts, self._longs)
            options += [(self.long_names[name], value) for name, value in found]
            operands += rest[:1]
            words = rest[1:]
        return options, operands


# With those of `uv pip install` that are common in Dockerfiles.
PIP_OPTIONS = OptionTable(
    kept="-r/--requirement= -c/--constraint= -e/--editable= -i/--index-url= --extra-index-url= -f/--find-links= "
    "--trusted-host= --no-binary= --only-binary= --hash= --pre --no-index --prefer-binary --require-hashes",
    harmless="-U/--upgrade --upgrade-strategy= --force-reinstall -I/--ignore-installed --break-system-packages "
    "--compile --no-compile --no-warn-script-location --no-warn-conflicts --progress-bar= --root-user-action= "
    "--no-clean -v/--verbose -q/--quiet --no-input --proxy= --retries= --resume-retries= --timeout= "
    "--default-timeout= --exists-action= --cache-dir= --no-cache-dir --disable-pip-version-check --no-color "
    "--no-python-version-warning --use-pep517 --check-build-dependencies --isolated --require-virtualenv "
    "--system --no-cache --compile-bytecode --link-mode= --no-progress",
    lost="--no-deps --no-dependencies --no-build-isolation --no-use-pep517 --ignore-requires-python --user "
    "-t/--target= --root= --prefix= --src= --python= --platform= --python-version= --implementation= --abi= "
    "-C/--config-settings= --global-option= --install-option= --build-option= --use-feature= --use-deprecated= "
    "--cert= --client-cert= --keyring-provider= --log= --report= --group= --index-strategy=",
)


class LineError(InputError):
    """A mistake in one line. The caller knows where that line stands."""

    def __init__(self, what: Message, fix: Message, code: str = "bad-requirement") -> None:
        super().__init__(code, what.with_arguments(redact), fix)


class Wanted(NamedTuple):
    requirement: Requirement | None  # None for a source archive or repository that is named by its location alone
    where: Position
    hashes: tuple[str, ...] = ()
    location: str = ""  # the address or path of one file, or of a repository
    ref: str = ""  # set for a repository
    subdir: str = ""
    extras: tuple[str, ...] = ()  # these two, where there is no requirement to hold them
    marker: str = ""
    is_folder: bool = False  # `location` is a local project
    editable: bool = False


def split_options(line: str) -> tuple[str, Options]:
    """Split a line into its requirement, if any, and its options. A path may hold spaces and backslashes."""
    words, *pieces = re.split(r"(?:^|(?<=\s))(?=--?[A-Za-z])", line)
    return words.strip(), [_option(piece.strip()) for piece in pieces]


def _option(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"(--[^\s=]+|-.)[\s=]*(.*)", text, re.S)
    assert match
    name, value = PIP_OPTIONS.long_names.get(match[1]) or match[1], match[2]
    longer = [option for option in PIP_OPTIONS.kept if option.startswith(name)]
    if name not in longer and len(longer) != 1:  # pip takes any start of a name that is not ambiguous
        fix = msg("remove it; build options go in a `pip` entry's `env`")
        raise LineError(msg("the option `{0}` is not supported", name), fix)
    name = name if name in longer else longer[0]
    if len(value) > 1 and value[0] in "'\"" and value[-1] == value[0]:
        value = value[1:-1]
    if name not in PIP_OPTIONS.with_value and value:
        raise LineError(msg("`{0}` takes no value", name), msg("put each requirement on a line of its own"))
    if name in PIP_OPTIONS.with_value and not value:
        raise LineError(msg("`{0}` needs a value", name), msg("complete or remove the line"))
    return name, value


def parse_requirement(text: str) -> Requirement:
    try:
        return Requirement(text)
    except (InvalidRequirement, RecursionError) as error:
        if not text.isascii():
            fix = msg("it holds a character that is not ASCII; look for full-width punctuation")
        elif re.search(r"[\w\]]=\d", text):
            fix = msg("write `==` for an exact version")
        else:
            fix = verbatim(str(error).splitlines()[0])
        raise LineError(msg("{0} is not a requirement", repr(shown_value("", text)[:120])), fix) from None


def parse_wanted(words: Text, options: Options) -> Wanted:
    hashes = tuple(_hash(name, value) for name, value in options)
    # An address may hold a semicolon, so there a space must follow the one that starts the marker.
    location, _, marker = words.partition("; " if "://" in words else ";")
    location, extras = _without_extras(location.strip())
    if _NAMED_LOCATION.match(words):
        requirement = parse_requirement(re.sub(r"(?<=\S); ", " ; ", words, count=1))
        location, requirement.url = requirement.url or "", None
        wanted = Wanted(requirement, words.where, hashes)
    elif re.match(r"[\w+]+://|git\+|[.~/]|\$\{", location) or location.endswith(ARCHIVE_SUFFIXES):
        limits = parse_requirement(f"name{extras} ; {marker}" if marker else f"name{extras}")
        wanted = Wanted(None, words.where, hashes, extras=tuple(sorted(limits.extras)), marker=str(limits.marker or ""))
    else:
        return Wanted(parse_requirement(words), words.where, hashes)
    return _located(wanted, location)


def _hash(option: str, value: str) -> str:
    if option != "--hash":
        raise LineError(msg("`{0}` has no effect after a requirement", option), msg("put it on a line of its own"))
    if not re.fullmatch(r"sha256:[0-9a-fA-F]{64}", value):
        fix = msg("write `sha256:` and 64 digits")
        raise LineError(msg("`--hash={0}`: only sha256 hashes are supported", value[:80]), fix)
    return value.removeprefix("sha256:").lower()


def _without_extras(location: str) -> tuple[str, str]:
    before, bracket, extras = location.rpartition("[")
    return (before, bracket + extras) if bracket and re.fullmatch(r"[\w.,\s-]*\]", extras) else (location, "")


def _located(wanted: Wanted, location: str) -> Wanted:
    address, _, text = location.partition("#")
    if "://" in address and (fault := address_fault(address)):
        raise LineError(msg("`{0}` is not a usable address: {1}", address, fault), msg("correct it"), "bad-address")
    fragment = {name: values[0] for name, values in parse_qs(text).items()}
    name, subdir = fragment.pop("egg", ""), fragment.pop("subdirectory", "")
    if not re.fullmatch(r"(?!/)(?!.*\.\.)[\w./ -]*", subdir):
        raise LineError(msg("the subdirectory `{0}` is not valid", subdir), msg("name a folder inside the package"))
    hashes = tuple(_hash("--hash", f"{algorithm}:{digest}") for algorithm, digest in fragment.items())
    wanted = wanted._replace(subdir=subdir, hashes=wanted.hashes or hashes)
    if address.startswith("git+"):
        wanted = _repository(wanted, address.removeprefix("git+"))
    elif re.match(r"[.~/]", address) and not address.endswith(ARCHIVE_SUFFIXES):
        wanted = wanted._replace(location=Text(address, wanted.where), is_folder=True)
    elif address.startswith("file:///") and not address.endswith(ARCHIVE_SUFFIXES):
        wanted = wanted._replace(location=Text(unquote(address.removeprefix("file://")), wanted.where), is_folder=True)
    else:
        name = _distribution_of_file(address) or name
        wanted = wanted._replace(location=Text(address, wanted.where))
    if wanted.requirement or not name:
        return wanted
    requirement = parse_requirement(f"{name} ; {wanted.marker}" if wanted.marker else name)
    requirement.extras |= set(wanted.extras)
    return wanted._replace(requirement=requirement, extras=(), marker="")


def _repository(wanted: Wanted, address: str) -> Wanted:
    if "://" not in address:
        fix = msg("write git+ssh://git@HOST/PATH or git+https://HOST/PATH")
        raise LineError(msg("`git+{0}` has no scheme", address), fix, "bad-address")
    if wanted.hashes:
        raise LineError(msg("a repository has no hash"), msg("remove it; the lock pins the commit"))
    parts = urlsplit(address)
    path, _, ref = parts.path.rpartition("@") if "@" in parts.path else (parts.path, "", "HEAD")
    if not ref or ref.startswith("-"):
        raise LineError(msg("the git ref `{0}` is not valid", ref), msg("name a branch, tag or commit after `@`"))
    url = f"{parts.scheme}://{parts.netloc}{path}" + (parts.query and f"?{parts.query}")
    return wanted._replace(location=Text(url, wanted.where), ref=unquote(ref))


def _distribution_of_file(address: str) -> str:
    """Return the distribution that a wheel's name gives. Empty for a source archive, whose name need not tell."""
    if system := re.match(r"(hg|svn|bzr)\+", address):
        fix = msg("name a source archive or a `git+` address")
        raise LineError(msg("`{0}` repositories are not supported", system[0]), fix)
    name = file_name(address)
    if not name.endswith(ARCHIVE_SUFFIXES):
        fix = msg("name a wheel, a source archive, a `git+` address, or a folder as ./NAME")
        raise LineError(msg("`{0}` is not a package file", address), fix)
    try:
        return parse_wheel_filename(name)[0] if name.endswith(".whl") else ""
    except InvalidWheelFilename as error:
        raise LineError(verbatim(error), msg("keep the name that the wheel was published with")) from None


def file_name(location: str) -> str:
    """Return the last part of an address or path."""
    if "://" in location:
        path = unquote(re.split("[?#]", location)[0].partition("://")[2].partition("/")[2])
    else:
        path = location.replace("\\", "/")
    return path.rstrip("/").rpartition("/")[2]


def requirement_name(text: str) -> str:
    """Return the normalized name at the start of a requirement, even if the rest is not valid."""
    return canonicalize_name(re.split(r"[^\w.-]", text.strip())[0])
