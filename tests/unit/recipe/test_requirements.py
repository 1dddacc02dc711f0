"""Requirement lines, against pip's own reading of them."""

from urllib.parse import unquote

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from packaging.utils import canonicalize_name
from pip._internal.index.collector import LinkCollector
from pip._internal.index.package_finder import PackageFinder
from pip._internal.models.search_scope import SearchScope
from pip._internal.models.selection_prefs import SelectionPreferences
from pip._internal.req.constructors import install_req_from_parsed_requirement
from pip._internal.req.req_file import parse_requirements
from pip._internal.vcs.git import Git

from envbuild.errors import Position, RecipeError
from envbuild.recipe.requirements import Requirements
from envbuild.recipe.text import Text
from support.plans import plan_of, refusal

A, B = "a" * 64, "b" * 64
# Forms from public projects' requirements files, with their hosts changed.
REQUIREMENTS = f"""
numpy
Pillow>=7.1.2  # a comment
torch==1.13.1+cu117
opencv_python_headless ~= 4.5
scikit-image (>=0.19, <0.22)
protobuf!=4.21.*,>=3.19.5,<5
tensorflow-macos; platform_machine == "arm64" and sys_platform=='darwin'
dataclasses;python_version<"3.7"
transformers[sentencepiece, torch]>=4.31.0
triton===2.0.0.post1
certifi==2024.2.2 \\\n    --hash=sha256:{A} \\\n    --hash sha256:{B}
hugging\\\nface-hub
git+https://git.example/openai/CLIP.git
git+https://git.example/cocodataset/cocoapi.git#subdirectory=PythonAPI
git+https://git.example/NVIDIA/dllogger@v1.0.0#egg=dllogger
git+https://git.example/a/b.git@release/2.1#egg=b&subdirectory=python
git+ssh://git@git.example/team/private.git@0123abc
git+https://git.example/a/b.git ; sys_platform == 'win32'
-e git+https://git.example/CompVis/taming-transformers.git@master#egg=taming-transformers
peft @ git+https://git.example/huggingface/peft.git@e536616
pkg[gpu] @ git+https://git.example/a/pkg.git@main ; sys_platform=='win32'
pkg@git+https://git.example/a/pkg.git
https://files.example/flash_attn-2.5.8+cu122torch2.3-cp311-cp311-linux_x86_64.whl; platform_system == "Linux"
https://files.example/cu117/torch-1.13.1%2Bcu117-cp310-cp310-linux_x86_64.whl#sha256={A}
https://files.example/archive/main.zip
https://files.example/archive/v1.tar.gz#subdirectory=python
https://files.example/en_core_web_sm-3.0.0.tar.gz#egg=en_core_web_sm
en-core-web-sm @ https://files.example/en_core_web_sm-3.7.1-py3-none-any.whl?download=1
own[fast] @ https://files.example/own-1.0.tar.gz --hash=sha256:{A}
./own-1.0-py3-none-any.whl[fast]
own-1.0-py3-none-any.whl; python_version >= "3.8"
"""
OPTIONS = """
-i https://one.example/simple
-ihttps://one.example/simple
--index-url=https://one.example/simple --trusted-host one.example
--index-url 'https://two.example/simple'
--extra-index-url https://one.example/whl/cu118 --extra-index-url https://two.example/whl
--extra-index https://one.example/whl/cpu
--trusted-host one.example -f https://one.example/whl/torch_stable.html
--no-index --find-links https://one.example/wheels
--find-links https://one.example/wheels --no-index
--pre --extra-index-url https://one.example/nightly
--prefer-binary
"""


def cases(text):
    return [case.replace("\\\0", "\\\n") for case in text.replace("\\\n", "\\\0").strip().split("\n")]


def ours(path):
    found = Requirements([])
    found.add(Text(f"-r {path.name}", Position(path)))
    assert found.problems == []
    return found


@pytest.mark.parametrize("line", cases(REQUIREMENTS))
def test_a_requirement_means_what_it_does_to_pip(project, monkeypatch, line):
    monkeypatch.chdir(project.folder)
    project.write("own-1.0-py3-none-any.whl", "")
    path = project.write("requirements.txt", line.encode())
    (theirs,) = map(install_req_from_parsed_requirement, parse_requirements(str(path), session=None))
    (wanted,) = ours(path).wanted
    named, link = wanted.requirement, theirs.link

    assert canonicalize_name(named.name if named else "") == canonicalize_name(theirs.name or "")
    assert set(named.extras if named else wanted.extras) == set(theirs.extras)
    assert str((named.marker if named else wanted.marker) or "") == str(theirs.markers or "")
    assert wanted.subdir == ((link and link.subdirectory_fragment) or "")
    assert list(wanted.hashes) == theirs.hash_options.get("sha256", [link.hash] if link and link.hash else [])
    if not link:
        assert (str(named.specifier), wanted.location) == (str(theirs.specifier), "")
    elif link.is_vcs:
        url, ref, _ = Git.get_url_rev_and_auth(link.url_without_fragment)
        assert (wanted.location, wanted.ref) == (url, ref or "HEAD")
    elif link.is_file:
        assert str(project / wanted.location) == link.file_path
    else:
        assert unquote(wanted.location) == unquote(link.url_without_fragment)


class Session:
    """It notes what pip's parser tells a session."""

    def __init__(self):
        self.trusted = []

    def add_trusted_host(self, host, source):
        self.trusted.append(host)

    def update_index_urls(self, urls):
        pass


@pytest.mark.parametrize("lines", [*cases(OPTIONS), "-i https://one.example/simple\n-i https://two.example/simple"])
def test_options_mean_what_they_do_to_pip(project, lines):
    path, session = project.write("requirements.txt", lines.encode()), Session()
    collector = LinkCollector(session, SearchScope([], [], False))
    finder = PackageFinder.create(collector, SelectionPreferences(allow_yanked=False))
    assert list(parse_requirements(str(path), session=session, finder=finder)) == []
    found = ours(path)

    assert [index.url for index in found.indexes if index.flat] == finder.find_links
    assert [index.url for index in found.indexes if not index.flat] == finder.index_urls
    assert found.trusted_hosts == session.trusted
    assert ("--no-index" in found.flags) == finder.search_scope.no_index
    assert ("--prefer-binary" in found.flags) == finder.prefer_binary
    assert bool(found.resolver_options) == ("--pre " in lines)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("numpy -i https://one.example/simple", "`--index-url` has no effect after a requirement"),
        ("apex --global-option=--cuda_ext", "`--global-option` is not supported"),
        ("pkg --config-settings a=b", "`--config-settings` is not supported"),
        ("--use-feature=fast-deps", "`--use-feature` is not supported"),
        ("-i https://one.example/simple numpy", "holds a space"),
        ("--pre torch", "`--pre` takes no value"),
        (f"--hash=sha256:{A}", "belongs after a requirement"),
        ("six --hash=md5:00", "only sha256"),
        ("https://files.example/a-1.tar.gz#md5=00", "only sha256"),
        ("hg+https://hg.example/a#egg=a", "`hg+` repositories are not supported"),
        ("git+git@git.example:a/b.git", "has no scheme"),
        (f"git+https://git.example/a --hash=sha256:{A}", "a repository has no hash"),
        ("-r https://files.example/requirements.txt", "cannot read an address"),
        ("-e .", "is not a Python project"),
        ("a @ http://[bad/a-1.tar.gz", "not a usable address"),
    ],
)
def test_what_cannot_keep_its_meaning_is_refused_by_name(project, line, words):
    project.write("recipes/q.txt", line.encode())
    said = refusal(project, "pip: [-r q.txt]")
    assert "q.txt:1:1" in said and words in said


PIECES = st.sampled_from(
    [
        *[
            "a",
            "1.0",
            "==",
            " ",
            "@",
            ";",
            "; ",
            "[",
            "]",
            "#",
            "egg=",
            "subdirectory=",
            "&",
            "?",
            "/",
            "..",
            "~x",
            "\\",
            "\n",
        ],
        *["-r", "-c", "-e", "-f", "-i", "--hash=", "--no-binary", "=", "'", "git+", "https://", "file://", "${V}", ":"],
        *[".whl", ".zip", "os_name<'a'", "\0", "%", "，", "(" * 400, "x" * 300],
    ]
)


@given(st.lists(PIECES | st.text(max_size=2), max_size=8).map("".join))
@example("-f ~nouser/x")
@example("-r " + "x" * 300)
@example("a;" + "(" * 2000)
def test_any_line_gives_a_plan_or_problems(fuzzed_project, text):
    fuzzed_project.write("recipes/q.txt", text.encode())
    try:
        assert plan_of(fuzzed_project, "pip: [-r q.txt]").name == "r"
    except RecipeError as error:
        assert all(problem.what and problem.fix for problem in error.problems)
