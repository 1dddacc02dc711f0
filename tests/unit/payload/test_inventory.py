import pytest

from envbuild.payload import inventory


@pytest.mark.parametrize(
    ("held", "locked", "status"),
    [
        ("0.04.20", "0.4.20", "pass"),
        ("1.0-RC1", "1.0rc1", "pass"),
        ("2.0", "2", "pass"),
        ("1.10", "1.1", "fail"),
        ("0.18.0+empty", "0.18.0", "pass"),
        ("2.7.1+cu126", "2.7.1+cpu", "fail"),
    ],
)
def test_a_version_is_the_same_however_it_is_spelt(monkeypatch, held, locked, status):
    monkeypatch.setattr(inventory, "installed_distributions", lambda: {"one": [held]})
    expect = {"distributions": {"one": locked}, "conda": {}, "debs": {}, "python_version": ""}
    assert inventory.versions_check(expect).status == status


@pytest.mark.parametrize(("found", "status"), [("2.4.1+cpu", "pass"), ("2.7.1", "fail"), ("2.41", "fail")])
def test_the_imported_framework_must_be_of_the_release_asked_for(found, status):
    result = inventory.framework_version_check({"framework": "torch", "framework_version": "2.4"}, found)
    assert (result.status, found in result.text) == (status, True)
