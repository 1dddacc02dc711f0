"""conda's environment.yml, and the lists that `conda list --explicit` and `--export` write."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from envbuild.catalog.frameworks import framework_names, load_framework
from envbuild.catalog.package_names import distribution_of, load_package_names
from envbuild.errors import Position, Problem, RecipeError
from envbuild.importing.draft import NO_KEY, SECRET, Draft
from envbuild.importing.hiding import is_secret
from envbuild.lookalikes import lookalikes
from envbuild.messages import msg
from envbuild.recipe.conda_line import conda_name, match_spec, pip_specifier
from envbuild.recipe.nodes import Items, Map, YamlNode, read_tree
from envbuild.recipe.requirements import logical_lines
from envbuild.recipe.text import Text, position_of, read_text
from envbuild.text import abbreviate

_ONE_VERSION = re.compile(r"(?:==)?(\d[\w.+!]*?)(\.\*)?")
_FILE = re.compile(r"\S*/([\w.-]+)-([^-/]+)-([^-/]+?)(?:\.tar\.bz2|\.conda)(?:#\w+)?", re.A)
_EXPORTED = re.compile(r"[\w.-]+=\d[\w.+!]*=\w\S*")
_OWN_CHANNELS = ("conda-forge", "nodefaults")
_KEYS = ("name", "prefix", "channels", "dependencies", "variables")
_IS_LINUX = {"linux": True, "linux64": True, "unix": True, "win": False, "win32": False, "win64": False, "osx": False}


class _Package(NamedTuple):
    name: str
    version: str
    build: str
    limits: str
    channel: str
    where: Position


def environment_in(path: Path) -> Map | None:
    """Read a conda environment. None for YAML of another kind. Raises RecipeError if it cannot be read whole."""
    problems: list[Problem] = []
    tree = read_tree(path, problems)
    if "dependencies" not in tree and not tree.keys() & {"name", "channels", "prefix"}:
        return None
    problems += lookalikes(path, read_text(path))
    if not problems and not isinstance(tree.get("dependencies"), Items):
        what, fix = msg("it has no list of `dependencies`"), msg("give each package a `- NAME` line")
        problems.append(Problem(tree.where, "missing-key", what, fix))
    if problems:
        raise RecipeError(problems)
    return tree


def is_package_list(path: Path) -> bool:
    lines = [line.strip() for line in logical_lines(path) if line.strip()]
    return bool(lines) and (lines[0] == "@EXPLICIT" or all(map(_EXPORTED.fullmatch, lines)))


def read_package_list(draft: Draft, path: Path) -> None:
    draft.read.append(path)
    lines = [Text(line.strip(), line.where) for line in logical_lines(path) if line.strip() not in ("", "@EXPLICIT")]
    read_conda_packages(draft, path, lines)


def read_environment(draft: Draft, tree: Map) -> None:
    draft.read.append(tree.where.file)
    channels, dependencies, variables = (tree.get(key) for key in ("channels", "dependencies", "variables"))
    for channel in channels if isinstance(channels, Items) else ():
        if isinstance(channel, Text) and channel not in _OWN_CHANNELS:
            what = msg("left out the channel `{0}`: packages come from conda-forge and PyPI", channel)
            draft.note(channel.where, what)
    for key in (key for key in tree if key not in _KEYS):
        draft.leave_out(position_of(key, tree.where), key, NO_KEY)
    lines = read_text(tree.where.file).split("\n")
    entries = list(_entries(draft, dependencies, "conda", lines))
    read_conda_packages(draft, tree.where.file, [text for installer, text in entries if installer == "conda"])
    for line in (text for installer, text in entries if installer == "pip"):
        draft.pip_line(Text(re.sub(r"^-r\s*file:", "-r ", line), line.where))
    if variables is not None and not isinstance(variables, Map):
        draft.leave_out(variables.where, "variables", msg("it is not a map of names to values"))
    for name, value in variables.items() if isinstance(variables, Map) else ():
        if not isinstance(value, Text):
            draft.leave_out(position_of(name, tree.where), name, msg("its value is not text"))
        elif is_secret(name, value):
            draft.leave_out(value.where, name, SECRET)
        else:
            draft.keys.setdefault("env", {})[str(name)] = value.replace("$", "$$")


def _entries(draft: Draft, node: YamlNode, installer: str, lines: list[str]) -> Iterator[tuple[str, Text]]:
    """Yield the dependencies that are for Linux, each with `conda` or `pip`."""
    if isinstance(node, Text):
        comment = re.search(r"\s#\s*\[([^][]*)\]\s*$", "".join(lines[node.where.line - 1 : node.where.line]))
        if not comment or _is_selected(draft, comment[1], node):
            yield installer, node
    elif isinstance(node, Items):
        for item in node:
            yield from _entries(draft, item, installer, lines)
    elif isinstance(node, Map):
        for key, value in node.items():
            if key == "pip":
                yield from _entries(draft, value, "pip", lines)
            elif selector := re.fullmatch(r"sel\((.*)\)", key):
                entries = _entries(draft, value, installer, lines)
                yield from (entry for entry in entries if _is_selected(draft, selector[1], entry[1]))
            else:
                draft.leave_out(node.where, key, msg("it is neither a package nor a list for pip"))


def _is_selected(draft: Draft, selector: str, line: Text) -> bool:
    """Judge a selector such as `win`, `not osx` or `linux or osx`."""
    terms = [(term.startswith("not "), term.removeprefix("not ")) for term in selector.strip().split(" or ")]
    if not all(name in _IS_LINUX for _, name in terms):
        draft.note(line.where, msg("`{0}` is kept, though its selector `{1}` is not understood", line, selector))
    elif not any(_IS_LINUX[name] != is_negated for is_negated, name in terms):
        draft.leave_out(line.where, line, msg("it is for another system"))
        return False
    return True


def read_conda_packages(draft: Draft, path: Path, lines: list[Text]) -> None:
    draft.count(Position(path), len(lines))
    packages = [package for line in lines if (package := _parsed(draft, line))]
    # A list of all that one machine had names builds of a channel that is not ours, down to its C libraries.
    is_export = sum(bool(package.build) for package in packages) > max(len(packages) / 2, 5)
    names, plumbing, libraries = load_package_names(), [], []
    for package in packages:
        name = package.name
        if name == "python" and package.version:
            draft.python(package.version.rstrip(".*"), package.where)
        elif name == "python":
            draft.python_range &= SpecifierSet(_specifier(package, False))
        elif _is_taken_over(draft, package):
            continue
        elif any(re.fullmatch(pattern, name) for pattern in names.conda_plumbing):
            plumbing.append(name)
        elif _comes_from_pypi(package, is_export):
            if pip_specifier(package.limits) is None:
                draft.note(
                    package.where, msg("left out the versions `{0}` of {1}: pip cannot say that", package.limits, name)
                )
            draft.pip_line(Text(names.conda.get(name, name) + _specifier(package, is_export), package.where))
        elif is_export and name not in names.conda_programs:
            libraries.append(name)
        else:
            _conda(draft, package._replace(version="", build="", limits="") if is_export else package)
    if plumbing:
        what = msg("left out {0}: these come with Python, or belong to another system", abbreviate(plumbing, 12))
        draft.note(path, what)
    if libraries:
        draft.note(path, msg("left out the libraries {0}: wheels hold their own", abbreviate(libraries, 100)))


def _parsed(draft: Draft, line: Text) -> _Package | None:
    if found := _FILE.fullmatch(line):
        return _Package(found[1].lower(), found[2], found[3], "", "", line.where)
    try:
        spec = match_spec(line.strip())
    except ValueError:
        draft.leave_out(line.where, line, msg("it is not a conda package"))
        return None
    version, limits = "", "" if spec.version in (None, "*") else str(spec.version)
    if one := _ONE_VERSION.fullmatch(limits):  # rattler spells `=1.2` with a star too
        version = one[1] + (".*" if re.search(rf"{re.escape(one[1])}\.?\*", line) else "")
        limits = limits if f"=={version}" in line.replace(" ", "") and not one[2] else ""
    channel = spec.channel.name if spec.channel else ""
    return _Package(conda_name(str(spec)), version, spec.build or "", limits, channel or "", line.where)


def _specifier(package: _Package, is_exact: bool) -> str:
    """Return its versions in pip's spelling, or nothing. To conda, `=1.2` means any 1.2.x."""
    version = package.version.rstrip(".*")
    is_renamed = package.name in load_package_names().conda
    is_whole = (is_exact or version.count(".") > 1) and not is_renamed and "*" not in package.version
    return str(pip_specifier(f"=={version}{'' if is_whole else '.*'}" if version else package.limits) or "")


def _is_taken_over(draft: Draft, package: _Package) -> bool:
    name = package.name.strip("_.-") or "unnamed"
    stem = re.sub(r"-(cpu|gpu|base)$", "", name)
    is_framework = any(stem in (known, *load_framework(known).aliases) for known in framework_names())
    if is_framework:
        draft.detect_stack("packages", name)
        draft.detect_stack("builds", package.build)
        if package.build:
            draft.note(package.where, msg("left out the build `{0}` of {1}: `stack:` chooses one", package.build, name))
    return draft.takes_over(Requirement((stem if is_framework else name) + _specifier(package, False)), package.where)


def _comes_from_pypi(package: _Package, is_export: bool) -> bool:
    if any(package.name in (*row.companions, *row.pins_for_conda) for row in map(load_framework, framework_names())):
        return True  # `lock` takes it from wherever the framework comes
    if is_export and not Draft(Path()).detect_stack("builds", package.name):  # such a build exists only for conda
        return bool(re.match(r"(np\d+)?py", package.build)) and package.name not in load_package_names().conda_programs
    return package.channel not in ("", *_OWN_CHANNELS) and bool(distribution_of(package.name.replace("-", "_")))


def _conda(draft: Draft, package: _Package) -> None:
    name, version, build, limits, channel, where = package
    is_variant = "*" in build or not version  # such as `*mkl`, which any channel may have
    if build and not is_variant:
        draft.note(where, msg("left out the build `{0}` of {1}: it belongs to one machine", build, name))
    if channel not in ("", *_OWN_CHANNELS):
        draft.note(where, msg("{0} is taken from conda-forge, not from `{1}`", name, channel))
    versions = limits or (version and f"={version}")
    line = f"{name} {versions}" if versions[:1].isdigit() else name + versions
    draft.add("conda", f"{name} {limits or version or '*'} {build}" if build and is_variant else line)
