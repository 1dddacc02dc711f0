"""What to write instead, when the channel has no build of a wanted conda package."""

from collections.abc import Sequence

import rattler
from rattler import RepoDataRecord

from envbuild.catalog.frameworks import load_framework
from envbuild.catalog.versions import line_of, same_line
from envbuild.lock.nearest import nearest, other_python
from envbuild.lock.settings import alternatives
from envbuild.messages import Line, joined, msg
from envbuild.plan.model import Plan
from envbuild.recipe.conda_line import conda_name, match_spec
from envbuild.recipe.text import Text


def conda_advice(plan: Plan, line: str, builds: Sequence[RepoDataRecord], python: str) -> Line:
    """Say that none of the package's builds meets the line, and what to write. Empty if one does."""
    spec, name = match_spec(line), conda_name(line)
    own = next((text for text in plan.recipe.conda if text == line and isinstance(text, Text)), None)
    matching = [build for build in builds if spec.matches(build)]
    if any(_runs_on(build, python) for build in matching):
        return ""
    ways: list[Line] = []
    if matching:
        what = msg("conda-forge has no build of `{0}` for Python {1} on {2}", line, line_of(python), plan.arch)
        ways.append(other_python(python, lambda other: any(_runs_on(build, other) for build in matching)))
    else:
        what = msg("conda-forge has no `{0}` for {1}", line, plan.arch)
    versions = {str(build.version) for build in builds if _runs_on(build, python) and not build.version.is_dev}
    if version := nearest(spec.version or "", sorted(versions, reverse=True)):
        if own:
            ways.append(msg("write `{0}` at {1}, the nearest release that it has", f"{name}={version}", own.where))
        elif key := _key_for(plan, name, version):
            ways.append(msg("write `{0}`, the nearest release that it has", key))
    elif own and not builds:
        ways.append(msg("check the name at {0}; a package of another channel may be on PyPI, for `pip:`", own.where))
    return joined([what, alternatives(ways)]) if any(ways) else ""


def _key_for(plan: Plan, name: str, version: str) -> str:
    """Return the recipe's line that chooses the version of a package that `conda:` does not name, if it has one."""
    if name == "python":
        return f"python: {version if same_line(version, plan.python_version) else line_of(version)}"
    framework = plan.expect.framework
    is_framework = framework and name in (framework, *load_framework(framework).aliases)
    return f"framework: {{name: {framework}, version: {version}}}" if is_framework else ""


def _runs_on(build: RepoDataRecord, python: str) -> bool:
    limits = (match_spec(line).version for line in build.depends if conda_name(line) == "python")
    latest = rattler.Version(python if python.count(".") > 1 else f"{python}.99")
    return all(rattler.VersionSpec(limit).matches(latest) for limit in limits if limit)
