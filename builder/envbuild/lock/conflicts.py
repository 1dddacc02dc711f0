"""Conflicts that a lock shows before anything is built."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from envbuild.catalog.frameworks import load_framework
from envbuild.catalog.needs import INSTALLERS, load_needs
from envbuild.fetch.store import Store
from envbuild.messages import msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry, Sections, entries_of, pip_installs

_STRAY = re.compile(r"(tests?|docs?|examples?|benchmarks?|scripts?|tools|samples?)/|(setup|conftest)\.py$")
_NAMESPACE_BYTES = 400  # each package of a namespace brings a short `__init__.py` of its own wording


def is_own_code(path: str, size: int) -> bool:
    """Whether a package would miss that file, given by its path below site-packages."""
    is_marker = path.endswith("__init__.py") and size < _NAMESPACE_BYTES
    return bool(re.search(r"\.(py|so[.\d]*)$", path)) and not is_marker and not _STRAY.match(path)


def companion_warnings(plan: Plan, sections: Sections) -> Iterator[str]:
    """A companion that was compiled against another build of the framework fails at its first operator."""
    if not plan.companions or (plan.recipe.framework and plan.recipe.framework.origin):  # a base's are fitted to it
        return
    sources = {name: entry.source for entry in entries_of(sections, "conda") for name in entry.provides}
    sources |= {entry.name: entry.source for entry in pip_installs(sections)}
    framework = load_framework(plan.expect.framework)
    own = next((sources[name] for name in framework.distributions if name in sources), msg("the base image"))
    built = {package.name for package in plan.packages if package.build or package.file}
    for name in (name for name in plan.companions if sources.get(name, own) != own and name not in built):
        yield (
            msg(
                "{0} comes from {1} and {2} from {3}, so they may not load together; run `envbuild lock --update`, "
                "or name the vendor's wheel of {0} under `pip:`",
                name,
                sources[name],
                plan.expect.framework,
                own,
            )
        )


def conflict_warnings(sections: Sections, store: Store) -> Iterator[str]:
    wheels = pip_installs(sections)
    from_conda = {name: entry for entry in entries_of(sections, "conda") for name in entry.provides}
    for entry in wheels:
        if (other := from_conda.get(entry.name)) and entry.name not in INSTALLERS:
            yield (
                msg(
                    "{0} comes from both conda ({1} {2}) and PyPI ({3}); ask for a version that suits all under "
                    "`conda:`",
                    entry.name,
                    other.name,
                    other.version,
                    entry.version,
                )
            )
    names = {entry.name for entry in wheels}
    shared = _shared_files(wheels, store)
    for module, rivals in load_needs().rivals.items():
        for pair in combinations(sorted(names.union(from_conda).intersection(rivals)), 2):
            if names.intersection(pair):
                shared[pair] = msg("the module {0}", module)
    for (one, other_name), what in shared.items():
        yield (
            msg(
                "{0} and {1} both own {2}, and one will write over the other; keep one, and if a package requires "
                "the other, put `NAME; python_version < '0'` under `overrides:`",
                one,
                other_name,
                what,
            )
        )


def _shared_files(wheels: list[Entry], store: Store) -> dict[tuple[str, str], str]:
    """One for each two of those that have been downloaded."""
    owners: dict[str, dict[int, str]] = defaultdict(dict)
    for entry in sorted(wheels, key=lambda entry: entry.name):
        if entry.file.endswith(".whl") and store.path(entry.sha256).exists():
            with suppress(zipfile.BadZipFile), zipfile.ZipFile(store.path(entry.sha256)) as wheel:
                for member in wheel.infolist():
                    if is_own_code(member.filename, member.file_size):
                        owners[member.filename].setdefault(member.CRC, entry.name)
    return {pair: path for path, names in owners.items() for pair in combinations(names.values(), 2)}
