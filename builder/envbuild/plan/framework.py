"""What the chosen framework adds to a Plan: its flavour for the stack, or its CPU build."""

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from envbuild.arch import MACHINES
from envbuild.catalog.compat import Match
from envbuild.catalog.contribution import FRAMEWORK, Contribution, Package
from envbuild.catalog.expectation import Expectation
from envbuild.catalog.frameworks import FrameworkBuild, framework_providing
from envbuild.catalog.needs import is_within
from envbuild.catalog.stacks import load_stack
from envbuild.catalog.stacks.model import Flavour, Part
from envbuild.catalog.versions import line_of, same_line, specifier_for
from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.recipe.model import Index
from envbuild.recipe.requirement_line import requirement_name

FLAVOUR = FrameworkBuild(name="")


def flavour_of(match: Match) -> Flavour:
    return match.stack.flavours[match.pair.flavour or match.pair.framework] if match.pair else Flavour()


def builds_of(match: Match, arch: str, twin: bool) -> list[FrameworkBuild]:
    """List the framework's builds in the order that they are tried. Empty if the stack's flavour is the only one."""
    assert match.framework
    if twin and flavour_of(match).twin:
        return [FrameworkBuild(name="", requires=(flavour_of(match).twin,))]
    if match.pair and not twin:
        version = match.release.version if match.release else ""
        others = [row for row in flavour_of(match).fallbacks if is_within(version, SpecifierSet(row.stack_versions))]
        return [FLAVOUR, *others] if others and match.python else []
    builds = [
        build
        for build in match.framework.cpu_builds
        if build.arch in ("", arch)
        and is_within(match.framework_version, SpecifierSet(build.versions))
        and (twin or not build.twin_only)
    ]
    return builds or [FrameworkBuild(name="", requires=match.framework.cpu_requires, conda=match.framework.cpu_conda)]


def framework_contribution(match: Match, arch: str, build: FrameworkBuild | None) -> Contribution:
    assert match.framework
    flavour, pins = flavour_of(match), match.framework_release.pins if match.framework_release else ()
    if build and (build.requires or build.conda):
        parts = [Part(requires=build.requires, conda=build.conda, indexes=build.indexes)]
    elif not (parts := [part for part in flavour.parts if _applies(part, arch, match.framework_version)]):
        release = match.framework_name, match.framework_version
        what = msg("{0} {1} for {2} comes only in the vendor's image", *release, match.stack_name)
        raise InputError("needs-base-image", what, msg("set `base: {image: …}`, and `from: base` on the framework"))
    fields = _template_fields(match, arch)
    requirements = [text.format_map(fields) for part in parts for text in part.requires]
    packages = [Package(layer=FRAMEWORK, name=requirement_name(text), requirement=text) for text in requirements]
    files = []
    for wheel in (wheel for part in parts for wheel in part.wheels):
        if not match.python:
            what = msg("the {0} wheel is for one Python version", wheel.distribution)
            raise InputError("missing-key", what, msg("set `python:` to a version"))
        name, url, pattern = (text.format_map(fields) for text in (wheel.file, wheel.url, wheel.pattern))
        file = match.stack.vendor_file(match.stack_name, name, url, pattern)
        files.append(replace(file, sha256=wheel.sha256 or file.sha256))
        packages.append(Package(layer=FRAMEWORK, name=wheel.distribution, file=files[-1].name))
    conda = tuple(text.format_map(fields) for part in parts for text in part.conda)
    if conda:
        conda += tuple(pin for pin in pins if Requirement(pin).name in match.framework.pins_for_conda)
    if match.python:
        conda += tuple(pin for part in parts for pin in part.conda_pins)
    return Contribution(
        apt=(*match.framework.apt, *(name for part in parts for name in part.apt)),
        packages=tuple(packages),
        conda=conda,
        preferred=match.pair.preferred if match.pair else {},
        constraints=(*pins, *(text.format_map(fields) for part in parts for text in part.constraints)),
        indexes=tuple(filled_index(index, fields) for part in parts for index in part.indexes),
        files=tuple(files),
    )


def with_own_requirement(match: Match, arch: str, build: FrameworkBuild, twin: bool) -> Contribution:
    """Return what that build adds, with all that the stack's flavour adds beside the framework itself."""
    own = framework_contribution(match, arch, build)
    if twin or not match.pair:
        return own
    usual = framework_contribution(match, arch, None)
    others = (package for package in usual.packages if not framework_providing(package.name))
    return replace(own, apt=usual.apt, packages=(*own.packages, *others))


def release_on_pypi(expect: Expectation) -> str:
    """Return the stack's release that PyPI's build of that framework holds, if it is another than the image's."""
    stack = load_stack(expect.stack or "cpu")
    for pair in stack.pairs:
        flavour = stack.flavour_of(pair)
        is_same = pair.framework == expect.framework and same_line(pair.version, expect.framework_version)
        if is_same and flavour.bundled and not any(part.indexes for part in flavour.parts):
            return "" if expect.stack_version in pair.stack else pair.stack[-1]
    return ""


def filled_index(index: Index, fields: dict[str, str]) -> Index:
    return replace(index, name=index.name.format_map(fields), url=index.url.format_map(fields))


def _applies(part: Part, arch: str, version: str) -> bool:
    return part.arch in ("", arch) and (not part.versions or is_within(version, SpecifierSet(part.versions)))


def _template_fields(match: Match, arch: str) -> dict[str, str]:
    version = match.framework_version
    tag = "cp" + "".join(match.python.split(".")[:2])
    return {
        "version": version,
        "spec": specifier_for(version),
        "line": line_of(version),
        "adapter": match.pair.adapter if match.pair else "",
        "stack": match.release.version if match.release else "",
        "chip": match.chip or "all",
        "machine": MACHINES[arch],
        "cp": f"{tag}-{tag}m" if tag in ("cp36", "cp37") else f"{tag}-{tag}",
    }


def conda_spec(name: str, *specifiers: SpecifierSet | str) -> str:
    """Spell pip's version specifiers as conda does, which knows no builds by a local version."""
    limits = [limit for specifier in specifiers for limit in sorted(SpecifierSet(str(specifier)), key=str)]
    words = [
        limit.version if limit.operator == "==" and limit.version.endswith("*") else str(limit).partition("+")[0]
        for limit in limits
        if limit.operator != "==="
    ]
    return f"{name} {','.join(dict.fromkeys(words))}".strip()
