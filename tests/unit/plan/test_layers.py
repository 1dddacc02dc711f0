"""However many packages a recipe lists, its layers stay few, and each package is installed once."""

from hypothesis import given
from hypothesis import strategies as st

from envbuild.plan.layers import LARGE_BYTES, LAYER_BUDGET, MAX_SHARED_BYTES, with_own_layers
from envbuild.plan.pins import Entry
from envbuild.plan.steps import InstallWheels, RunShell

SIZES = st.sampled_from([1, LARGE_BYTES - 1, LARGE_BYTES, MAX_SHARED_BYTES + 1])


@given(st.lists(SIZES, min_size=1, max_size=200), st.sampled_from([0, 10, 100]))
def test_layers_are_few_and_small_and_lose_nothing(sizes, others):
    entries = [
        Entry(name=f"p{number}", version="1", source="a", file=f"p{number}.whl", size=size, sha256="")
        for number, size in enumerate(sizes)
    ]
    pins = tuple(f"{entry.name}==1" for entry in entries)
    commands = [RunShell(name=f"run-{number}", title="", commands=("true",)) for number in range(others)]
    steps = list(
        with_own_layers([InstallWheels(name="all", title="", inputs=tuple(entries), requirements=pins), *commands])
    )
    assert len(steps) <= max(LAYER_BUDGET, others + 1)
    assert len({step.name for step in steps}) == len(steps)
    wheels = [step for step in steps if isinstance(step, InstallWheels)]
    assert sorted(pin for step in wheels for pin in step.requirements) == sorted(pins)
    assert all(len(step.inputs) == len(step.requirements) for step in wheels)
    if len(steps) < LAYER_BUDGET:
        assert all(len(step.inputs) == 1 or sum(e.size for e in step.inputs) <= MAX_SHARED_BYTES for step in wheels)
