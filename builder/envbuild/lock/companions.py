"""Where to get the packages that are compiled against a base image's framework, so that they load with it."""

import dataclasses
import re
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from envbuild.catalog.frameworks import CONDA_BUILD, CompanionSource, Framework, framework_providing, load_framework
from envbuild.catalog.needs import is_within
from envbuild.catalog.versions import exact_version
from envbuild.errors import InputError, Unavailable
from envbuild.lock.resolve import Resolver
from envbuild.messages import Message, msg
from envbuild.plan.asked import chosen_by_recipe
from envbuild.plan.model import Plan
from envbuild.plan.pins import Choices
from envbuild.text import listing


def companion_choices(resolver: Resolver) -> Choices:
    """Add to the Plan's choices the companions that PyPI cannot give for the base's framework, and their source."""
    plan, base = resolver.plan, resolver.base_python
    assert base
    # A framework that the recipe installs replaces the base's, and has companions of its own.
    installs_framework = plan.recipe.framework and not plan.recipe.framework.origin
    replaced = {package.name for package in plan.packages if installs_framework}
    for name in sorted(filter(framework_providing, base.versions.keys() - replaced)):
        framework_name, version = framework_providing(name), base.versions[name]
        framework = load_framework(framework_name)
        from_conda = base.distributions[name].from_conda
        source = None if from_conda else _source_for(framework, version, plan.arch)
        if (source and not source.indexes) or not (needed := _needed(resolver, framework, name)):
            continue
        if not (from_conda or source):
            raise no_companions(plan, name, version, needed, msg("it is the vendor's own build"))
        if plan.expect.framework != framework_name:
            names = listing(needed), name, version
            what = msg("{0} must be built for the base's {1} {2}, which the recipe does not name", *names)
            raise InputError("missing-key", what, msg("add `framework: {name: {0}, from: base}`", framework_name))
        build = CONDA_BUILD if from_conda else version.partition("+")[2]
        return replace(plan.search.choices, build=build, companions=needed)
    return plan.search.choices


def _source_for(framework: Framework, version: str, arch: str) -> CompanionSource | None:
    release, _, label = version.partition("+")
    if not re.fullmatch(r"[\d.]+(\.post\d+)?", release):
        return None  # built from a commit between two releases
    fitting = (
        row
        for row in framework.companion_sources
        if re.fullmatch(row.label, label) and row.arch in ("", arch) and is_within(release, SpecifierSet(row.versions))
    )
    return next(fitting, None)


def _needed(resolver: Resolver, framework: Framework, distribution: str) -> tuple[str, ...]:
    """List the companions that the recipe's packages bring from PyPI, unless it says itself where they come from."""
    plan, base = resolver.plan, resolver.base_python
    assert base
    own = chosen_by_recipe(plan) | {canonicalize_name(name) for index in plan.indexes for name in index.packages}
    if not (lacking := framework.companions.keys() - base.versions.keys() - own):
        return ()
    sections, failures = resolver.resolve_pip_inputs()
    if failures:
        return ()  # the real resolution reports them
    pip = resolver.pip_resolver(hints=resolver.context.hints)
    with suppress(InputError, Unavailable), resolver.fetcher.store.scratch() as scratch:  # likewise
        request = pip.request(plan.packages, sections, scratch)
        # PyPI's companions may not accept the base's version of the framework.
        forced = [*request.overrides, f"{distribution}=={base.versions[distribution]}"]
        return tuple(
            pin.name
            for pin in pip.metadata.compile(dataclasses.replace(request, overrides=forced), scratch)
            if pin.name in lacking and not pin.url and not framework.is_pure_companion(pin.name, pin.version)
            if pip.chooser.choose(pin.name, pin.version, pin.sources, False, ()).source == "pypi"
        )
    return ()


def no_companions(plan: Plan, distribution: str, version: str, names: Sequence[str], reason: Message) -> InputError:
    name = names[0]
    ways = [msg("put the vendor's wheel of {0} under `pip:`, or its index under `indexes:`", name)]
    if entry := load_framework(framework_providing(distribution)).companion_builds.get(name):
        line = exact_version(SpecifierSet(plan.companions.get(name, "")))
        ways.append(msg("or build it, by adding to `pip:` {0}", entry.replace("TAG", f"v{line}.0" if line else "TAG")))
    what = msg("no published {0} fits the base's {1} {2}: {3}", listing(names), distribution, version, reason)
    return InputError("base-mismatch", what, *ways)
