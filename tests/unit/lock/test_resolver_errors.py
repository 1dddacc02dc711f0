"""What the resolvers make of a failure, and of a source package's records, with no index."""

from datetime import datetime
from types import SimpleNamespace

import pytest

from envbuild.lock import uv
from envbuild.lock.settings import ResolveSettings, resolver_advice
from envbuild.lock.source_files import SourceFiles
from envbuild.lock.source_metadata import SourceMetadata
from envbuild.lock.wheels import Platform
from envbuild.plan.pins import Entry

PLATFORM = Platform("3.11.0", "amd64", "2.36")


def test_advice_names_only_what_the_user_has_set():
    output = "numpy==1.0 requires Python<3"
    force = "or force a version under `overrides:`"
    assert resolver_advice(ResolveSettings(), output).splitlines() == ["remove one of the packages named above", force]
    advice = resolver_advice(ResolveSettings(places={"numpy": "r.yaml:1"}, sets_python=True), output)
    assert advice.splitlines() == ["loosen the version of numpy (r.yaml:1)", force, "or choose another `python:`"]


def test_a_failed_build_gets_its_advice_whatever_its_log_says():
    error = uv.failed_build("old==1.0", "NameError", PLATFORM, ResolveSettings())
    assert (error.code, error.subject) == ("source-build-failed", "old==1.0")
    assert "build_requires" in error.fix and "set `as_of:`" in error.fix


@pytest.mark.parametrize(("year", "later_days"), [(2021, {"gone": "2021-01-01"}), (2019, {})])
def test_a_package_with_no_file_of_that_day_is_tried_once_more_at_its_earliest(monkeypatch, tmp_path, year, later_days):
    tried = []

    def refuse(fetcher, platform, request, scratch, settings):
        tried.append(dict(request.later_days))
        raise uv._error("Because there are no versions of gone and you require it", platform, settings)

    monkeypatch.setattr(uv, "compile_pins", refuse)
    file = SimpleNamespace(upload_time=datetime(year, 1, 1), is_yanked=False)
    sandbox = SimpleNamespace(fetcher=SimpleNamespace(offered=lambda *_: [file]), target=PLATFORM)
    with pytest.raises(uv.NoSolution):
        SourceMetadata(sandbox, ResolveSettings(as_of="2020-01-01"), {}).compile(uv.ResolverRequest({}), tmp_path)
    assert tried == ([{}, later_days] if later_days else [{}])


def test_an_egg_info_gives_requirements_with_their_extras_and_markers(tmp_path):
    requires = b'six\n\n[:python_version < "3"]\nenum34\n\n[plot:os_name == "posix"]\npillow>=5\n'
    texts = {"PKG-INFO": b"Name: old\nVersion: 1.0\n", "old.egg-info/requires.txt": requires}
    source = SourceFiles(tmp_path / "archive", Entry(name="old", source="pypi", file="old-1.0.tar.gz", sha256=""))
    source.names, source.texts = list(texts), texts
    metadata = source.recorded_metadata()
    assert metadata.extras == ["plot"]
    assert metadata.requires == [
        "six",
        'enum34; python_version < "3"',
        'pillow>=5; os_name == "posix" and extra == "plot"',
    ]
