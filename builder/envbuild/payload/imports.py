"""The check `imports`: what was asked for imports after the framework, in one process, as in a job."""

import re
import time
from typing import Any, Dict, Iterator, List, Mapping, NamedTuple, Sequence, Tuple

from .evidence import about, check, missing_driver_library
from .importer import Importer
from .messages import msg
from .modules import Import, imports_of, is_for_an_extra

SHOWN = 8
GENERAL_FIX = msg(
    "mend it, or remove the package; a recipe can leave a module out with `smoke: {imports: {skip: [NAME]}}`"
)


class ImportFault(NamedTuple):
    wanted: Import
    error: str
    vital: bool
    after: str = ""  # the module without which it imports


def wanted_imports(asked: Mapping[str, Any]) -> List[Import]:
    imports = []
    for name in asked["distributions"]:
        own = imports_of(name)
        imports += own
        if own and name in asked["exercises"]:
            imports.append(Import(name, own[0].module, True, code=asked["exercises"][name]))
    imports += [Import(name, name, True) for name in asked["modules"]]
    exempt = tuple(name + "." for name in asked["exempt"])
    return [each for each in imports if not (each.module + ".").startswith(exempt)]


class ImportRun:
    def __init__(self, expect: Mapping[str, Any], importer: Importer, has_card: bool) -> None:
        self.asked, self.importer, self.has_card = expect["imports"], importer, has_card
        module = expect["framework_module"]
        self.first = [Import(module, module, False)] if module else []
        self.framework_error = ""
        self.imported: List[Import] = []
        self.excused: Dict[str, str] = {}  # by distribution
        self.faults: Dict[str, ImportFault] = {}
        self.placed: Dict[str, Tuple[str, str]] = {}  # by the error in the shared process

    def run(self, imports: Sequence[Import]) -> None:
        for wanted, error, earlier in self._together(imports):
            name = wanted.distribution
            if not error:
                self.imported.append(wanted)
            elif name in self.excused or (name in self.faults and (self.faults[name].vital or not wanted.vital)):
                continue  # one finding for one package
            elif self._excuse(error):
                self.excused[name] = self._excuse(error)
            elif not self._lacks_only_an_extra(wanted, error):
                self.faults[name] = self._fault(wanted, error, earlier)
        # Below a namespace no one module need be vital, but some module must import.
        working = {each.distribution for each in self.imported if not each.command}.union(self.excused)
        for name, fault in self.faults.items():
            if name not in working and not (fault.wanted.vital or fault.wanted.command):
                self.faults[name] = fault._replace(vital=True)

    def _together(self, imports: Sequence[Import]) -> Iterator[Tuple[Import, str, List[Import]]]:
        """Each with its error, and what its process had imported by then. After a crash a new process goes on."""
        ahead = list(imports)
        while ahead:
            errors = self.importer.errors([*self.first, *ahead])
            if self.first and errors[0]:  # the training step reports that
                self.framework_error, self.first = errors[0], []
                continue
            errors = errors[len(self.first) :]
            for number, error in enumerate(errors):
                yield ahead[number], error, [each for each, failed in zip(ahead[:number], errors) if not failed]
            del ahead[: len(errors)]
            if time.monotonic() > self.importer.deadline:
                yield from ((each, errors[-1], []) for each in ahead)
                return

    def _excuse(self, error: str) -> str:
        if error == self.framework_error:
            return msg("the framework")
        if self.has_card:
            return ""
        said = any(re.search(pattern, error) for pattern in self.asked["no_card_errors"])
        return missing_driver_library(error, self.asked) or (msg("the card") if said else "")

    def _lacks_only_an_extra(self, wanted: Import, error: str) -> bool:
        missing = re.search(r"No module named '(\w+)", error)
        is_side = bool(wanted.command) or not wanted.vital
        return bool(is_side and missing and is_for_an_extra(wanted.distribution, missing.group(1)))

    def _fault(self, wanted: Import, error: str, earlier: List[Import]) -> ImportFault:
        if not wanted.vital:
            return ImportFault(wanted, error, False)
        if error not in self.placed:
            self.placed[error] = self._place(wanted, error, earlier)
        error, after = self.placed[error]
        # Two packages of a stranger's image may never meet in one job.
        meet = not after or self.asked["used_together"] or after in (each.module for each in self.first)
        return ImportFault(wanted, error, meet, after)

    def _place(self, wanted: Import, error: str, earlier: List[Import]) -> Tuple[str, str]:
        """Its own error, since a failed import spoils later ones; and the module that it clashes with, if any."""
        own_error = self._error_after(self.first, wanted)
        if own_error:
            return own_error, self.first[0].module if self.first and not self._error_after([], wanted) else ""
        works, fails = 0, len(earlier) + 1  # after so many of the earlier ones
        while fails - works > 1:
            middle = (works + fails) // 2
            if self._error_after([*self.first, *earlier[:middle]], wanted):
                fails = middle
            else:
                works = middle
        return error, earlier[works].module if works < len(earlier) else msg("an import that failed")

    def _error_after(self, earlier: List[Import], wanted: Import) -> str:
        return self.importer.errors([*earlier, wanted])[-1]


def _title(wanted: Import) -> str:
    if wanted.code:
        return msg("{0} (on first use)", wanted.distribution)
    if wanted.command:
        return msg("{0} (its command {1})", wanted.distribution, wanted.command)
    same = wanted.module == wanted.distribution
    return wanted.module if same else msg("{0} (import {1})", wanted.distribution, wanted.module)


def _fault_lines(faults: Sequence[ImportFault]) -> List[str]:
    """One for each cause."""
    by_cause: Dict[str, List[str]] = {}
    for fault in faults:
        cause = msg("only after {0}: {1}", fault.after, fault.error) if fault.after else fault.error
        by_cause.setdefault(cause, []).append(_title(fault.wanted))
    lines = ["{}: {}".format(", ".join(titles), cause) for cause, titles in by_cause.items()]
    return lines if len(lines) <= SHOWN else [*lines[:SHOWN], msg("and {0} more", len(lines) - SHOWN)]


def imports_check(expect: Mapping[str, Any], importer: Importer, has_card: bool) -> Dict[str, str]:
    imports = wanted_imports(expect["imports"])
    if not imports:
        return check("imports", "skip", msg("no Python package was asked for besides the framework"))
    run = ImportRun(expect, importer, has_card)
    run.run(imports)
    untried = ", ".join("{} (needs {})".format(*item) for item in run.excused.items())
    notes = [msg("not tried: ") + untried] if untried else []
    faults = sorted(run.faults.values(), key=lambda fault: not fault.vital)
    if faults:
        fixes = [
            msg("import {0} before {1}, or take both from one source", fault.wanted.module, fault.after)
            for fault in faults
            if fault.after
        ]
        detail = "\n".join([*_fault_lines(faults), *notes])
        result = check("imports", "fail" if faults[0].vital else "warn", detail, "\n".join([*fixes, GENERAL_FIX]))
        return about([fault.wanted.distribution for fault in faults if fault.vital], result)
    names = sorted({each.distribution for each in run.imported}.difference(run.excused))
    shown = ", ".join(names[:SHOWN]) + (msg(" and {0} more", len(names) - SHOWN) if len(names) > SHOWN else "")
    done = [msg("imported in one process: ") + shown] if names else []
    return check("imports", "pass" if names else "skip", "; ".join([*done, *notes]))
