"""The search for defaults, with stand-ins for PyPI and for the resolver."""

from collections import defaultdict

import pytest

from envbuild.catalog.versions import line_of
from envbuild.errors import InputError, Unavailable
from envbuild.lock.candidates import Candidates
from envbuild.lock.defaults import first_that_resolves
from envbuild.lock.resolve import Resolution
from envbuild.lock.uv import BuildFailure
from envbuild.messages import msg
from envbuild.plan.assemble import Planner, read_recipe
from envbuild.plan.pins import Choices

OPEN_TORCH = "python: 3.11\nframework: torch\npip: [six]"
OLD_CUDA = "python: 3.9\nstack: {name: cuda, version: '11.3'}\nframework: {name: torch, version: 1.11.0}"
CONFLICT = InputError("conflict", msg("a: b conflict"), msg("loosen it"))


class FakePypi:
    def __init__(self, torch=(), rejects=None, wheels=None):
        self.torch, self.rejects, self.wheels, self.asked = torch, rejects or {}, wheels or {}, []

    def versions(self, plan, ruled_out=()):
        self.asked.append(plan.python_version)
        if error := self.rejects.get(plan.python_version) or self.rejects.get("*"):
            raise error
        left = [version for version in self.torch if f"torch!={line_of(version)}.*" not in ruled_out]
        if self.torch and not left:
            raise CONFLICT
        return dict.fromkeys(self.wheels, "1.0") | ({"torch": left[0]} if left else {})

    def without_wheels(self, wanted):
        limited = {name: pythons for name, pythons in self.wheels.items() if name in wanted}
        lacking = defaultdict(lambda: list(limited))
        for python in {python for pythons in limited.values() for python in pythons}:
            lacking[python] = [name for name, pythons in limited.items() if python not in pythons]
        return lacking


def summary(plan):
    return plan.python_version, plan.expect.framework_version, plan.search.choices.build


@pytest.fixture
def candidates(project):
    def make(text, pypi, **options):
        planner = Planner(read_recipe(project.write("recipes/r.yaml", text), project.folder), project.folder)
        return Candidates(planner, planner.plan(Choices()), pypi, **options)

    return make


def search(candidates, error_for):
    """Return the Plan that is chosen, its failures, and all that the resolver was given."""
    tried = []

    def resolve(plan):
        tried.append(summary(plan))
        return Resolution({}, {"pip": error} if (error := error_for(plan)) else {})

    plan, resolution = first_that_resolves(candidates, resolve, candidates.current.python_version)
    return plan, resolution.failures, tried


def conflict(plan):
    return InputError("conflict", msg("no solution for Python {0}", plan.python_version), msg("loosen it"))


def test_a_default_that_resolves_is_taken_in_silence_and_nothing_else_is_asked(candidates, capsys):
    listed = candidates("pip: [six]", pypi := FakePypi())
    plan, failures, tried = search(listed, lambda plan: None)
    assert (plan.python_version, failures, len(tried)) == (listed.current.python_version, {}, 1)
    assert (pypi.asked, capsys.readouterr().err) == ([plan.python_version], "")


def test_the_python_with_wheels_comes_first_unless_another_is_locked(candidates):
    pypi = FakePypi(wheels={"old": ["3.9"]})
    assert next(iter(candidates("pip: [old==1.0]", pypi))).plan.python_version == "3.9"
    pypi.asked.clear()
    locked = candidates("pip: [old==1.0]", pypi, keeps_python=True)
    next(iter(locked))
    assert pypi.asked[0] == locked.current.python_version


def test_a_python_that_would_build_an_indirect_package_comes_later(candidates):
    listed = candidates("pip: [six]", FakePypi(wheels={"indirect": ["3.10"]}))
    pythons = [candidate.plan.python_version for candidate in listed]
    assert pythons[0] == "3.10" and pythons.count(listed.current.python_version) == 1


def test_what_the_preview_rejects_is_never_resolved_and_is_named(candidates, capsys):
    usual = candidates("pip: [six]", None).current.python_version
    plan, _, tried = search(candidates("pip: [six]", FakePypi(rejects={usual: CONFLICT})), lambda plan: None)
    assert tried == [summary(plan)] and plan.python_version != usual
    assert capsys.readouterr().err == f"Chose Python {plan.python_version}\n  not Python {usual}: a: b conflict\n"


def test_every_build_of_a_release_is_tried_before_an_earlier_release(candidates):
    listed = candidates(OPEN_TORCH, FakePypi(torch=["2.6.0", "2.5.1"]))
    plan, failures, tried = search(listed, lambda plan: plan.expect.framework_version != "2.5" and conflict(plan))
    assert (plan.expect.framework_version, failures) == ("2.5", {})
    assert tried[:-1] == [("3.11", "2.6", build) for build in plan.search.builds]


def test_if_all_fail_the_first_error_is_shown_with_the_others(candidates):
    plan, failures, tried = search(candidates("pip: [six]", FakePypi()), conflict)
    assert summary(plan) == tried[0] and len(tried) == 4
    others = [f"  Python {python}: no solution for Python {python}" for python, _, _ in tried[1:]]
    assert failures["pip"].fix.splitlines() == ["loosen it", "also tried:", *others]


def test_no_other_python_is_tried_when_the_network_is_down(candidates):
    down = Unavailable("source-unreachable", msg("no answer"))
    for pypi in (FakePypi(), FakePypi(rejects={"*": down}), None):
        _, failures, tried = search(candidates("pip: [six]", pypi), lambda plan: down)
        assert (failures, len(tried)) == ({"pip": down}, 1)


def test_a_build_whose_index_is_unreachable_yields_to_the_next(candidates, capsys):
    down = Unavailable("source-unreachable", msg("no answer"))
    plan, failures, tried = search(candidates(OLD_CUDA, FakePypi()), lambda plan: plan.indexes and down)
    assert (plan.search.choices.build, failures, len(tried)) == ("conda-forge", {}, 2)
    assert "Chose Python 3.9 and torch 1.11.0 from conda-forge" in capsys.readouterr().err


def test_a_source_build_that_stopped_the_preview_is_the_error(candidates):
    unbuildable = BuildFailure.__new__(BuildFailure)
    InputError.__init__(unbuildable, "build-failed", msg("it does not build"))
    _, failures, _ = search(candidates(OPEN_TORCH, FakePypi(rejects={"*": unbuildable})), conflict)
    assert failures == {"pip": unbuildable}


@pytest.mark.parametrize(("framework", "last"), [("torch", "1.0"), ("{name: torch, version: 0.4}", "0.4")])
def test_the_next_release_is_the_last_resort_only_if_the_day_chose_this_one(candidates, framework, last):
    listed = candidates(f"framework: {framework}\nas_of: 2018-05-25", FakePypi(rejects={"*": CONFLICT}))
    _, _, tried = search(listed, conflict)
    assert (line_of(tried[0][1]), line_of(tried[-1][1])) == ("0.4", last)
