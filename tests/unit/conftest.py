"""These tests need no engine, no network beyond loopback, and no root."""

import pytest

from support.project import Project


@pytest.fixture(autouse=True)
def no_public_sources_or_engine(monkeypatch, scratch):
    monkeypatch.setenv("ENVBUILD_ONLY_SOURCES", "file,git")
    # `init` looks for a base image in any engine at hand. This one is never at hand, since this store lacks it.
    monkeypatch.setenv("ENVBUILD_ENGINE", "embedded")
    monkeypatch.setenv("ENVBUILD_CACHE", str(scratch / "unit-cache"))


@pytest.fixture(scope="session")
def fuzzed_project(tmp_path_factory):
    """One for all the examples of a property test."""
    return Project(tmp_path_factory.mktemp("fuzzed"))


@pytest.fixture(scope="session")
def docker():
    pytest.fail("a test that needs an engine belongs in tests/integration/ or tests/e2e/")


@pytest.fixture(scope="session")
def podman(docker):
    """It fails in the same way."""


@pytest.fixture(scope="session")
def containerd(docker):
    """So does this."""
