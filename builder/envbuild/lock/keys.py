"""Which sections a Plan needs, and whether a lock's still answer it. Pure: no network, engine or file."""

from collections.abc import Iterator

from msgspec.structs import replace

from envbuild.catalog.contribution import FileInput, Package
from envbuild.files import digest_of
from envbuild.plan.model import Plan
from envbuild.plan.pins import NATIVE, Entry, Section, Sections, file_section
from envbuild.secrets import identity_of, without_login


def section_names(plan: Plan) -> Iterator[str]:
    """In the order in which they depend on each other."""
    yield from (file_section(file.name) for file in plan.files)
    yield "base"
    wants = {"apt": plan.apt or plan.dnf, "conda": plan.python_version or plan.conda, "pip": plan.packages}
    yield from (name for name, wanted in wants.items() if wanted)
    if wants["conda"] or wants["pip"]:
        yield "tools"
    if plan.arch == "arm64" and plan.python_version:
        yield NATIVE


def prerequisites(plan: Plan, name: str) -> list[str]:
    needs_base = [] if plan.base.glibc else ["base"]
    if name == "apt":
        return ["base", *(file_section(source.key) for source in plan.os_sources if source.key)]
    if name == "conda":
        return needs_base if plan.python_version else ["base"]
    if name == NATIVE:
        return ["conda", "tools"]
    if name == "pip":
        interpreter = [*needs_base, "conda"] if plan.python_version else ["base", *(["conda"] if plan.conda else [])]
        return [*interpreter, *(file_section(package.file) for package in plan.packages if package.file)]
    return []


def inputs_hash(plan: Plan, name: str, resolved: Sections) -> str | None:
    """None while a section that it depends on is not resolved."""
    return _hash(plan, name, resolved, _declared(plan, name))


def hash_without_addresses(plan: Plan, name: str, resolved: Sections) -> str | None:
    """As envbuild 0.1.0 wrote it. It is `inputs_hash` wherever the recipe declares no address."""
    return _hash(plan, name, resolved, [])


def _hash(plan: Plan, name: str, resolved: Sections, declared: list[object]) -> str | None:
    needed = prerequisites(plan, name)
    if not all(each in resolved for each in needed):
        return None
    # Python packages depend on the Python packages that conda brings, not on its other libraries.
    earlier = [entry.sha256 for each in needed for entry in resolved[each].entries if _matters(name, each, entry)]
    return digest_of([_request(plan, name), earlier, *declared])[:16]


def _matters(name: str, earlier: str, entry: Entry) -> bool:
    if (name, earlier) == (NATIVE, "conda"):
        return entry.name == "python"
    return (name, earlier) != ("pip", "conda") or entry.name == "python" or bool(entry.provides)


def _request(plan: Plan, name: str) -> object:
    if name == "base":
        return plan.arch, plan.base.debian, plan.base.image
    if name == "apt":
        sources = [(s.name, s.suite, s.components, s.priority, s.trusted) for s in plan.apt_sources]
        return plan.arch, plan.apt, sources, *plan.dnf, *((s.name, s.trusted) for s in plan.dnf_sources)
    if name == "conda":
        python = plan.python_version or plan.python
        return plan.arch, plan.base.glibc, python, plan.conda, *_starting_point(plan, bool(plan.conda))
    if name in ("tools", NATIVE):
        return plan.arch
    if name == "pip":
        packages = [_unnamed(plan, package) for package in plan.packages]
        indexes = [(index.name, index.flat, *index.packages) for index in plan.indexes if index.name != "pypi"]
        limits = plan.constraints, plan.overrides, plan.excluded, plan.protected, plan.resolver_options
        return plan.arch, plan.base.glibc, plan.python, packages, indexes, limits, *_starting_point(plan, True)
    file = plan.file(name.removeprefix("file:"))
    if file.where_to_get:  # the same bytes, wherever they are found
        return file.name, file.sha256
    return file.name, file.sha256, without_login(file.url or file.git), file.ref, *filter(None, [plan.day_of(file)])


def _starting_point(plan: Plan, matters: bool) -> list[object]:
    return [each for each in (plan.recipe.as_of, plan.real_versions) if each and matters]


def _declared(plan: Plan, name: str) -> list[object]:
    """The rest of a request: addresses as the recipe declares them, and so never a mirror's; and pip's finer points."""
    parts: dict[str, object] = {}
    if name == "apt":
        parts["addresses"] = [plan.addresses[each.name] for each in plan.os_sources if each.name in plan.addresses]
    elif name == "pip":
        parts["addresses"] = [plan.addresses[each.name] for each in plan.indexes if each.name in plan.addresses]
        parts["repositories"] = [package for package in plan.packages if package != _unnamed(plan, package)]
        parts |= {"flags": plan.pip_flags, "hashes": plan.constraint_hashes}
    elif name.startswith("file:"):
        parts["address"] = _file_address(plan.file(name.removeprefix("file:")))
    return [(key, value) for key, value in parts.items() if value]


def _file_address(file: FileInput) -> str:
    return file.declared if file.where_to_get else identity_of(file.url or file.git).partition("?")[2]


def _unnamed(plan: Plan, package: Package) -> Package:
    if package.file and plan.file(package.file).git:
        return replace(package, name="", requirement="", extras=(), marker="")
    return package


def fresh_sections(plan: Plan, sections: Sections) -> Sections:
    """Those that answer the Plan. One whose hash lacks the addresses is taken on trust, under its whole hash."""
    resolved: dict[str, Section] = {}
    for name in (name for name in section_names(plan) if name in sections):
        wanted = inputs_hash(plan, name, resolved)
        if wanted and (sections[name].inputs == wanted or is_unverified(plan, name, sections, resolved)):
            resolved[name] = replace(sections[name], inputs=wanted)
    return resolved


def is_unverified(plan: Plan, name: str, sections: Sections, resolved: Sections) -> bool:
    """Its hash lacks the addresses that the recipe declares, so its pins may have come from others."""
    if name not in sections or not _declared(plan, name):
        return False
    return sections[name].inputs == hash_without_addresses(plan, name, resolved)


def missing_sections(plan: Plan, resolved: Sections) -> list[str]:
    return [name for name in section_names(plan) if name not in resolved and name != NATIVE]
