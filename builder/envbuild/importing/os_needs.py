"""The OS packages that a project's Python packages need. Its author's machine had them, so its files seldom say."""

from packaging.specifiers import SpecifierSet

from envbuild.catalog.needs import load_needs
from envbuild.catalog.os_packages import package_holding
from envbuild.catalog.versions import never_meet
from envbuild.importing.draft import Draft
from envbuild.messages import msg
from envbuild.text import listing


def add_os_needs(draft: Draft) -> None:
    for need in load_needs().needs:
        files = (*need.libraries, *need.linked, *need.programs[:1])
        packages = [name for name in map(package_holding, files) if name and name not in draft.keys.get("apt", ())]
        if need.optional or need.stack or need.fix or not packages:
            continue
        versions = SpecifierSet(need.versions)
        is_of_old_releases = any(bound.operator.startswith("<") for bound in versions)
        for name in sorted(draft.named.intersection(need.of)):
            limit = draft.limits.get(name, SpecifierSet())
            may_be_old = "as_of" in draft.keys or any(bound.operator[0] in "<=~" for bound in limit)
            if not never_meet(limit, versions) and (may_be_old or not is_of_old_releases):
                draft.keys["apt"] = list(dict.fromkeys([*draft.keys.get("apt", ()), *packages]))
                draft.remark(msg("added {0}, which {1} needs", listing(packages), name))
                break
