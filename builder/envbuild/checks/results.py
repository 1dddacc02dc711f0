"""All that is known of an image. Results are kept by check and by the check's inputs, so no run erases another's."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from envbuild.checks.context import own_inputs
from envbuild.checks.registry import CHECKS, check_kind
from envbuild.checks.report import Check, Report, Timing, from_format_1
from envbuild.checks.waivers import with_waivers
from envbuild.datafiles import Data
from envbuild.errors import InputError, shown
from envbuild.fetch.store import Store
from envbuild.files import digest_of, file_sha256, walk, write_if_changed
from envbuild.messages import msg
from envbuild.payload import own_script
from envbuild.recipe.model import SmokeSpec, Waiver

CheckInputs = Mapping[str, str]  # digests or short values, by the names in the registry
OTHER_SCRIPT = "other"  # as an input: a job ran a script that is not the recipe's
_FORMAT_1_SUFFIXES = (".py", ".sh", ".yaml", ".yml", ".toml", ".cfg", ".ini")


class RunScope(Data):
    """How much a run saw. Its results replace only those of runs that saw no more."""

    against_recipe: bool = True  # false for an audit, which has to guess what the image is meant to be
    on_cards: bool = False

    def covers(self, other: "RunScope") -> bool:
        return self.against_recipe >= other.against_recipe and self.on_cards >= other.on_cards


class Result(Data, forbid_unknown_fields=False):
    check: Check
    inputs: dict[str, str]
    scope: RunScope = msgspec.field(default=RunScope(), name="standing")

    def holds_for(self, inputs: CheckInputs) -> bool:
        return all(inputs.get(name, value) == value for name, value in self.inputs.items())

    def replaces(self, earlier: "Result") -> bool:
        if earlier.check.id != self.check.id or not earlier.holds_for(self.inputs):
            return False
        # A check that looked at nothing says nothing against one that did.
        if self.check.status == "skip" and earlier.check.status != "skip":
            return False
        return self.scope.covers(earlier.scope)


class ImageResults(Data, omit_defaults=False, forbid_unknown_fields=False):
    format: int = 2  # as a report's
    results: tuple[Result, ...] = ()  # oldest first
    last_inputs: dict[str, str] = msgspec.field(default_factory=dict)
    timings: dict[str, Timing] = msgspec.field(default_factory=dict)

    def with_run(self, report: Report, inputs: CheckInputs, scope: RunScope) -> "ImageResults":
        results = list(self.results)
        for check in (check for check in report.checks if check_kind(check.id).lasting):
            own = {name: inputs[name] for name in check_kind(check.id).inputs if name in inputs}
            if OTHER_SCRIPT not in own.values():
                result = Result(check=check, inputs=own, scope=scope)
                results = [*(kept for kept in results if not result.replaces(kept)), result]
        last = self.last_inputs | {name: value for name, value in inputs.items() if value != OTHER_SCRIPT}
        return ImageResults(results=tuple(results), last_inputs=last, timings=self.timings | report.timings)

    def current(self, inputs: CheckInputs, against_recipe: bool, waivers: Sequence[Waiver]) -> tuple[Check, ...]:
        """Return each check's failure, or else its fullest result. An input that is not given is as last time."""
        wanted = {**self.last_inputs, **inputs}
        holding = [kept for kept in self.results if kept.holds_for(wanted) or kept.holds_for(wanted | {"gpu": ""})]
        holding = [replace(kept, check=with_waivers(kept.check, waivers)) for kept in holding]
        counting = [
            kept for kept in holding if kept.check.status == "fail" or kept.scope.against_recipe >= against_recipe
        ]
        chosen = {kept.check.id: kept.check for kept in sorted(counting, key=_weight)}
        return (*(chosen.pop(name) for name in CHECKS if name in chosen), *chosen.values())


def _weight(result: Result) -> tuple[bool, ...]:
    status, scope = result.check.status, result.scope
    return status == "fail", status != "skip", scope.on_cards, scope.against_recipe


def _path(store: Store, folder: str, image_id: str) -> Path:
    return store.root / folder / f"{image_id.removeprefix('sha256:')}.json"


def record_run(store: Store, report: Report, inputs: CheckInputs, scope: RunScope) -> None:
    with store.exclusively(digest_of(["results", report.id])):
        results = load_results(store, report.id).with_run(report, inputs, scope)
        write_if_changed(_path(store, "results", report.id), msgspec.json.encode(results))
        write_if_changed(_path(store, "reports", report.id), msgspec.json.encode(report))


def load_report(store: Store, image_id: str) -> Report | None:
    """Return the last run's report of that very image."""
    try:
        return msgspec.json.decode(_path(store, "reports", image_id).read_bytes(), type=Report)
    except (OSError, msgspec.DecodeError):
        return None


def load_results(store: Store, image_id: str) -> ImageResults:
    path = _path(store, "results", image_id)
    if not path.exists():
        report = load_report(store, image_id)
        return _from_report_alone(report) if report else ImageResults()
    try:
        found = msgspec.json.decode(path.read_bytes(), type=ImageResults)
    except msgspec.DecodeError as error:
        fix = msg(
            "restore it; or remove it and the image, and build and check that again, since it may have held a failure"
        )
        raise InputError("file-damaged", msg("{0} is damaged: {1}", shown(path), error), fix) from None
    return found if found.format > 1 else replace(found, format=2, results=tuple(map(_migrated, found.results)))


def _migrated(result: Result) -> Result:
    added = {"request": ""} if result.check.id == "service" else {}  # format 1 knew no `smoke.request`
    return replace(result, check=from_format_1(result.check), inputs=result.inputs | added)


def _from_report_alone(report: Report) -> ImageResults:
    """Read a report of 0.1.0, which names no script or tests. So their failure holds for any, and a pass for none."""
    on_cards = any(check.id == "train-device" and check.status != "skip" for check in report.checks)
    found = ImageResults().with_run(report, {}, RunScope(against_recipe=bool(report.recipe), on_cards=on_cards))
    results = (
        replace(one, inputs={one.check.id: "unknown"})
        if one.check.id in ("script", "tests") and one.check.status != "fail"
        else one
        for one in map(_migrated, found.results)
    )
    return replace(found, results=tuple(results))


def carry_over_failures(store: Store, image_id: str, own: SmokeSpec) -> None:
    """Keep a script's failures from 0.2.0, whose digest covered only some of its files, while those are the same.

    A pass is not kept, since other files may have changed.
    """
    if not own.script or not (own.code or own.data):
        return
    script_before, script_now = digest_of(own_script.identity(own.script, own.args)), own_inputs(own, store)["script"]
    if own.code:
        files = [path for path in walk(Path(own.code)) if path.suffix in _FORMAT_1_SUFFIXES and path.is_file()]
        script_before = digest_of([script_before, [(path.name, file_sha256(path)) for path in files]])

    def moved(result: Result) -> Result:
        is_meant = result.check.status == "fail" and result.inputs.get("script") == script_before
        return replace(result, inputs=result.inputs | {"script": script_now}) if is_meant else result

    with store.exclusively(digest_of(["results", image_id])):
        found = load_results(store, image_id)
        if (results := tuple(map(moved, found.results))) != found.results:
            write_if_changed(_path(store, "results", image_id), msgspec.json.encode(replace(found, results=results)))
