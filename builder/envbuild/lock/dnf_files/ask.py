"""Commands for a base image's own dnf, which has no network. This runs there, in Python 3.6 or later."""

import json
import subprocess
import sys
from typing import Any, Dict, List

import dnf

MARKER = "ENVBUILD-ANSWER "


def _base() -> Any:
    base = dnf.Base()
    base.conf.read()
    base.conf.substitutions.update_from_etc("/")
    base.conf.cachedir = "/tmp/envbuild-dnf"
    base.conf.install_weak_deps = base.conf.zchunk = False
    base.conf.best = False  # take an earlier release where the latest cannot be installed
    return base


def _lacking(base: Any, specs: List[str]) -> List[str]:
    return [spec for spec in specs if not dnf.subject.Subject(spec).get_best_query(base.sack).installed()]


def describe(wanted: List[str]) -> Dict[str, Any]:
    base = _base()
    base.read_all_repos()
    repositories = [
        {
            "name": repo.id,
            "url": "".join(repo.baseurl[:1]),
            "keys": list(repo.gpgkey),
            "signed": bool(repo.gpgcheck),
            "optional": bool(repo.skip_if_unavailable),
        }
        for repo in base.repos.iter_enabled()
    ]
    base.fill_sack(load_available_repos=False)
    return {"repositories": repositories, "lacking": _lacking(base, wanted)}


def resolve(folders: List[str], wanted: List[str], optional: List[str], keep: Dict[str, str]) -> Dict[str, Any]:
    base = _base()
    for number, folder in enumerate(folders):
        base.repos.add_new_repo(str(number), base.conf, baseurl=["file://" + folder], skip_if_unavailable=False)
    base.fill_sack()
    available = base.sack.query().available()
    for name, version in keep.items():
        if available.filter(name=name, evr=version):
            base.sack.add_excludes(available.filter(name=name, evr__neq=version))
    unknown = []
    for spec in (*wanted, *optional):
        try:
            base.install(spec)
        except dnf.exceptions.MarkingError:
            unknown.append(spec)
    base.resolve()
    packages = [
        {
            "name": package.name,
            "version": package.evr,
            "repository": int(package.reponame),
            "location": package.location,
            "checksum": ":".join(package.returnIdSum()),
        }
        for package in base.transaction.install_set
    ]
    return {"packages": packages, "unknown": unknown}


def verify(keys: List[str], files: List[str]) -> Dict[str, Any]:
    """List the files that no key has signed. `rpmkeys` alone succeeds for a file with no signature at all."""
    for key in keys:
        subprocess.call(["rpmkeys", "--import", key])
    unsigned = []
    for file in files:
        result = subprocess.run(["rpmkeys", "--checksig", "--verbose", file], stdout=subprocess.PIPE)
        if result.returncode or b"signature" not in result.stdout.replace(file.encode(), b"").lower():
            unsigned.append(file)
    return {"unsigned": unsigned}


if __name__ == "__main__":
    try:
        answer = globals()[sys.argv[1]](**json.loads(sys.argv[2]))
    except dnf.exceptions.DepsolveError as error:
        answer = {"conflict": str(error)}
    print(MARKER + json.dumps(answer))
