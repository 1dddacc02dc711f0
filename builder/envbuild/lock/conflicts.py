"""Conflicts that a lock shows before anything is built."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, combinations

from envbuild.catalog.frameworks import load_framework
from envbuild.catalog.needs import INSTALLERS, load_needs
from envbuild.fetch.store import Store
from envbuild.messages import Message, joined, msg
from envbuild.plan.model import Plan
from envbuild.plan.pins import Entry, Sections, entries_of, pip_installs

_STRAY = re.compile(r"(tests?|docs?|examples?|benchmarks?|scripts?|tools|samples?)/|(setup|conftest)\.py$")
_NAMESPACE_BYTES = 400  # each package of a namespace brings a short `__init__.py` of its own wording


def is_own_code(path: str, size: int) -> bool:
    """Whether a package would miss that file, given by its path below site-packages."""
    is_marker = path.endswith("__init__.py") and size < _NAMESPACE_BYTES
    return bool(re.search(r"\.(py|so[.\d]*)$", path)) and not is_marker and not _STRAY.match(path)


def companion_warnings(plan: Plan, sections: Sections) -> Iterator[Message]:
    """Warn of a companion from another source than the framework, which would fail at its first operator."""
    if not plan.companions or (plan.recipe.framework and plan.recipe.framework.origin):  # a base's are fitted to it
        return
    sources = {name: entry.source for entry in entries_of(sections, "conda") for name in entry.provides}
    sources |= {entry.name: entry.source for entry in pip_installs(sections)}
    framework = load_framework(plan.expect.framework)
    own = next((sources[name] for name in framework.distributions if name in sources), msg("the base image"))
    built = {package.name for package in plan.packages if package.build or package.file}
    for name in (name for name in plan.companions if sources.get(name, own) != own and name not in built):
        origins = name, sources[name], plan.expect.framework, own
        what = msg("{0} comes from {1} and {2} from {3}, so they may not load together", *origins)
        yield joined([what, msg("run `envbuild lock --update`, or name the vendor's wheel of {0} under `pip:`", name)])


def conflict_warnings(sections: Sections, store: Store, decided: Collection[str] = ()) -> Iterator[Message]:
    """Warn of packages that write over each other. Those that a project has `decided` are meant to replace conda's."""
    wheels = pip_installs(sections)
    from_conda = {name: entry for entry in entries_of(sections, "conda") for name in entry.provides}
    for entry in wheels:
        if (other := from_conda.get(entry.name)) and entry.name not in (*INSTALLERS, *decided):
            versions = entry.name, other.name, other.version, entry.version
            what = msg("{0} comes from both conda ({1} {2}) and PyPI ({3})", *versions)
            yield joined([what, msg("ask for a version that suits all under `conda:`")])
    names = {entry.name for entry in wheels}
    shared = _shared_files(wheels, store)
    builds = {module: tuple(chain(*ranks)) for module, ranks in load_needs().builds.items()}
    for module, rivals in (load_needs().rivals | builds).items():
        for pair in combinations(sorted(names.union(from_conda).intersection(rivals)), 2):
            if names.intersection(pair):
                shared[pair] = msg("the module {0}", module)
    fix = msg("keep one, and if a package requires the other, put `NAME; python_version < '0'` under `overrides:`")
    for pair, owned in shared.items():
        yield joined([msg("{0} and {1} both own {2}, and one will write over the other", *pair, owned), fix])


def _shared_files(wheels: list[Entry], store: Store) -> dict[tuple[str, str], str]:
    """Return, for each pair of downloaded wheels, one file that they both hold with different contents."""
    owners: dict[str, dict[int, str]] = defaultdict(dict)
    for entry in sorted(wheels, key=lambda entry: entry.name):
        if entry.file.endswith(".whl") and store.path(entry.sha256).exists():
            with suppress(zipfile.BadZipFile), zipfile.ZipFile(store.path(entry.sha256)) as wheel:
                for member in wheel.infolist():
                    if is_own_code(member.filename, member.file_size):
                        owners[member.filename].setdefault(member.CRC, entry.name)
    return {pair: path for path, names in owners.items() for pair in combinations(names.values(), 2)}
