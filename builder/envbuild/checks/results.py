"""All that is known of an image. Results are kept by check and by the check's inputs, so no run erases another's."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from envbuild.checks.registry import CHECKS, check_kind
from envbuild.checks.report import Check, Report, Timing
from envbuild.checks.waivers import with_waivers
from envbuild.datafiles import Data
from envbuild.fetch.store import Store
from envbuild.files import digest_of, write_if_changed
from envbuild.recipe.model import Waiver

CheckInputs = Mapping[str, str]  # digests or short values, by the names in the registry
OTHER_SCRIPT = "other"  # as an input: a job ran a script that is not the recipe's


class Standing(Data):
    """How much a run saw. Its results replace only those of runs that saw no more."""

    against_recipe: bool = True  # false for an audit, which has to guess what the image is meant to be
    on_cards: bool = False

    def covers(self, other: "Standing") -> bool:
        return self.against_recipe >= other.against_recipe and self.on_cards >= other.on_cards


class Result(Data, forbid_unknown_fields=False):
    check: Check
    inputs: dict[str, str]
    standing: Standing = Standing()

    def holds_for(self, inputs: CheckInputs) -> bool:
        return all(inputs.get(name, value) == value for name, value in self.inputs.items())

    def replaces(self, earlier: "Result") -> bool:
        if earlier.check.id != self.check.id or not earlier.holds_for(self.inputs):
            return False
        # A check that looked at nothing says nothing against one that did.
        if self.check.status == "skip" and earlier.check.status != "skip":
            return False
        return self.standing.covers(earlier.standing)


class ImageResults(Data, omit_defaults=False, forbid_unknown_fields=False):
    format: int = 2  # as a report's
    results: tuple[Result, ...] = ()  # oldest first
    last_inputs: dict[str, str] = msgspec.field(default_factory=dict)
    timings: dict[str, Timing] = msgspec.field(default_factory=dict)

    def with_run(self, report: Report, inputs: CheckInputs, standing: Standing) -> "ImageResults":
        results = list(self.results)
        for check in (check for check in report.checks if check_kind(check.id).lasting):
            own = {name: inputs[name] for name in check_kind(check.id).inputs if name in inputs}
            if OTHER_SCRIPT not in own.values():
                result = Result(check=check, inputs=own, standing=standing)
                results = [*(each for each in results if not result.replaces(each)), result]
        last = self.last_inputs | {name: value for name, value in inputs.items() if value != OTHER_SCRIPT}
        return ImageResults(results=tuple(results), last_inputs=last, timings=self.timings | report.timings)

    def current(self, inputs: CheckInputs, against_recipe: bool, waivers: Sequence[Waiver]) -> tuple[Check, ...]:
        """Each check's failure if it has one, else its fullest result. An input that is not given is as last time."""
        wanted = {**self.last_inputs, **inputs}
        holding = [each for each in self.results if each.holds_for(wanted) or each.holds_for(wanted | {"gpu": ""})]
        holding = [replace(each, check=with_waivers(each.check, waivers)) for each in holding]
        counting = [
            each for each in holding if each.check.status == "fail" or each.standing.against_recipe >= against_recipe
        ]
        chosen = {each.check.id: each.check for each in sorted(counting, key=_weight)}
        return (*(chosen.pop(name) for name in CHECKS if name in chosen), *chosen.values())


def _weight(result: Result) -> tuple[bool, ...]:
    status, standing = result.check.status, result.standing
    return status == "fail", status != "skip", standing.on_cards, standing.against_recipe


def _path(store: Store, folder: str, image_id: str) -> Path:
    return store.root / folder / f"{image_id.removeprefix('sha256:')}.json"


def record_run(store: Store, report: Report, inputs: CheckInputs, standing: Standing) -> None:
    with store.exclusively(digest_of(["results", report.id])):
        results = load_results(store, report.id).with_run(report, inputs, standing)
        write_if_changed(_path(store, "results", report.id), msgspec.json.encode(results))
        write_if_changed(_path(store, "reports", report.id), msgspec.json.encode(report))


def load_report(store: Store, image_id: str) -> Report | None:
    """The last run's report of that very image."""
    try:
        return msgspec.json.decode(_path(store, "reports", image_id).read_bytes(), type=Report)
    except (OSError, msgspec.DecodeError):
        return None


def load_results(store: Store, image_id: str) -> ImageResults:
    try:
        return msgspec.json.decode(_path(store, "results", image_id).read_bytes(), type=ImageResults)
    except (OSError, msgspec.DecodeError):
        # A store may hold a report alone. It does not say what its inputs were, so it holds for any.
        report = load_report(store, image_id)
        if not report:
            return ImageResults()
        on_cards = any(check.id == "train-device" and check.status != "skip" for check in report.checks)
        return ImageResults().with_run(report, {}, Standing(against_recipe=bool(report.recipe), on_cards=on_cards))
