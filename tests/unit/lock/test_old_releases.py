"""Old metadata, and releases that cannot be had, with the real uv on an index in a folder."""

import pytest
from packaging.requirements import Requirement

from envbuild.lock import uv
from envbuild.lock.legacy_metadata import lenient_requirement
from envbuild.lock.nearest import nearest
from envbuild.lock.sandbox import Sandbox
from envbuild.lock.settings import ResolveSettings
from envbuild.lock.source_metadata import SourceMetadata
from envbuild.lock.wheels import Platform
from envbuild.project.workspace import Workspace
from standins.packages import sdist, wheel


class Index:
    def __init__(self, project):
        self.project, self.folder = project, project / "index"

    def add(self, name, version, **details):
        return self.listed(wheel(self.folder / name, name, version, **details))

    def listed(self, file):
        links = (f'<a href="{path.name}">{path.name}</a>' for path in file.parent.glob("*-*"))
        (file.parent / "index.html").write_text("".join(links))
        return file

    def metadata(self):
        sandbox = Sandbox(Workspace(self.project.folder).fetcher(), None, Platform("3.9.1", "amd64", "2.36"))
        return SourceMetadata(sandbox, ResolveSettings(places={"old": "r.yaml:2"}), {})

    def resolve(self, *lines):
        pins = self.metadata().compile(uv.ResolverRequest({"user": lines}), self.project.folder)
        return {pin.name: pin.release for pin in pins}

    def advice(self, *lines):
        with pytest.raises(uv.NoSolution) as caught:
            self.resolve(*lines)
        return caught.value.fix.removeprefix(caught.value.explanation).strip().splitlines()


@pytest.fixture
def index(project, monkeypatch):
    monkeypatch.setenv("ENVBUILD_MIRROR", f"pypi={(project / 'index').as_uri()}")
    return Index(project)


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ("pytz (>=2011k)", "pytz>=2011"),
        ("pytz (>dev)", "pytz"),
        ('numpy (>=1.19.*) ; python_version >= "3.7"', 'numpy>=1.19; python_version >= "3.7"'),
        ("a[b] (>=7.2.0<8.0.0)", "a[b]<8.0.0,>=7.2.0"),
        ("a (>='1.2', !=1.3x, !=1.4.*)", "a!=1.4.*,>=1.2"),
        ("a (1.2)", "a==1.2.*"),
        ("a~=1", "a>=1"),
        ("a>=1.9+cu111", "a>=1.9"),
        ("a; python_version < 3.4 and extra == 'py2'", 'a; python_version < "3.4" and extra == "py2"'),
    ],
)
def test_an_old_requirement_is_mended(line, mended):
    assert str(lenient_requirement(line)) == mended


@pytest.mark.parametrize("line", ["", "-r other.txt", "a b c", "a; nonsense"])
def test_what_was_never_a_requirement_is_refused(line):
    with pytest.raises(ValueError):
        lenient_requirement(line)


@pytest.mark.parametrize("line", ["old==2.0", "old", "old @ {url}", "{url}"])
def test_a_release_with_old_metadata_is_neither_refused_nor_passed_over(index, line):
    index.add("old", "1.0")
    url = index.add("old", "2.0", requires=["zones (>=2011k)"]).as_uri()
    index.add("zones", "2020.1")
    assert index.resolve(line.format(url=url)) == {"old": "2.0", "zones": "2020.1"}


def test_a_release_whose_metadata_is_beyond_repair_is_passed_over(index):
    index.add("old", "1.0")
    index.add("old", "2.0", requires=["no such thing"])
    assert index.resolve("old") == {"old": "1.0"}
    with pytest.raises(uv.NoSolution, match="invalid metadata") as caught:
        index.resolve("old==2.0")
    assert "WARN" not in caught.value.fix


@pytest.mark.parametrize(
    ("wanted", "found"),
    [("1.2.3", "1.2.5"), ("1.2.9", "1.2.6"), ("1.3", "1.10"), ("0.1", "1.2.1"), ("3", "2.0"), ("*", "2.0")],
)
def test_the_nearest_is_of_the_same_line_and_rather_later(wanted, found):
    assert nearest(wanted, ["2.0", "1.10", "1.2.6", "1.2.5", "1.2.1"]) == found


def test_a_release_that_is_gone_leads_to_the_nearest(index):
    index.add("old", "1.0.3")
    index.add("old", "2.0")
    index.add("user", "1.0", requires=["inner==0.9"])
    index.add("inner", "1.0")
    assert index.advice("old==1.0.2") == [
        "no index has old==1.0.2",
        "write `old==1.0.3` at r.yaml:2, the nearest release that will install",
    ]
    assert "write `overrides: [inner==1.0]`" in index.advice("user")[1]


def test_condas_name_for_a_package_leads_to_pypis(index):
    index.add("msgpack", "1.0.2")
    assert "write `msgpack==1.0.2`" in index.advice("msgpack-python==1.0.2")[1]
    assert "write `python: 3.6`" in index.advice("python==3.6.12")[1]


def test_a_release_for_other_platforms_leads_to_those(index):
    for tag in ("cp36-cp36m-manylinux1_x86_64", "cp37-cp37m-manylinux1_x86_64", "cp39-cp39-manylinux2014_aarch64"):
        index.add("old", "1.0", tag=tag)
    index.listed(sdist(index.folder / "old", "old", "1.1", {}))
    index.add("old", "1.2", tag="cp39-cp39-manylinux1_x86_64")
    assert index.advice("old==1.0") == [
        "old==1.0 has no wheel for Python 3.9 on amd64",
        "write `python: 3.7`, the nearest Python that has one",
        "or write `arch: arm64`, for which it has one",
        "or write `old==1.2` at r.yaml:2, the nearest release that will install",
    ]


def test_a_release_that_has_lost_its_wheels_leads_to_no_other_platform(index):
    index.listed(sdist(index.folder / "old", "old", "1.0", {}))
    index.add("old", "1.2", tag="cp39-cp39-manylinux1_x86_64")
    assert index.metadata().nearest.advice(Requirement("old==1.0"), needs_wheel=True).splitlines()[1:] == [
        "write `old==1.2` at r.yaml:2, the nearest release that will install"
    ]


def test_only_a_release_with_wheels_elsewhere_is_warned_of_before_it_is_compiled(index):
    index.add("old", "1.0", tag="cp37-cp37m-manylinux1_x86_64")
    for version in ("1.0", "1.1"):
        index.listed(sdist(index.folder / "old", "old", version, {}))
    releases = index.metadata().nearest
    assert "write `python: 3.7`" in releases.for_source_build("old", "1.0")
    assert not releases.for_source_build("old", "1.1")


def test_a_pin_that_another_package_rules_out_leads_to_the_nearest_that_it_allows(index):
    for version in ("1.13", "1.14", "1.16", "1.17"):
        index.add("old", version)
    index.add("user", "1.0", requires=["old>=1.16,<2"])
    assert index.advice("user", "old==1.13") == [
        "write `old==1.16` at r.yaml:2, the nearest release that will install",
        "or keep it regardless, as pip once did: `overrides: [old==1.13]`",
    ]
