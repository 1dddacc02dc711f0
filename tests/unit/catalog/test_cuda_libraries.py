"""A CUDA release whose libraries cannot be installed gives no image that lacks them."""

import pytest


@pytest.mark.parametrize(
    "text",
    ["stack: {name: cuda, version: 9.0}", "base: {image: 'own:1'}\npython: base\nstack: {name: cuda, version: 10.2}"],
)
def test_with_no_framework_it_is_refused(project, text):
    project.recipe("r", text, start="")
    assert "`from: base`" in project.run("render", "r", status=2).stderr


def test_a_base_may_hold_them(project):
    project.recipe("r", "base: {image: 'own:1'}\npython: base\nstack: {name: cuda, version: 9.0, from: base}", start="")
    project.run("render", "r")
