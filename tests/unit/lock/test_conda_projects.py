"""Projects of pixi and conda-lock: what is read of them, and what the real rattler keeps on a channel in a folder."""

import hashlib
import json

import pytest
import yaml

from envbuild.errors import InputError
from envbuild.lock import conda
from envbuild.lock.keys import inputs_hash
from envbuild.lock.project_differences import compare_with_project
from envbuild.plan.pins import Section
from envbuild.project.workspace import Workspace
from support.plans import plan_of, refusal

PYTHON = ["python >=3.11,<3.12.0a0"]
# Each build, with what it depends on.
BUILDS = {
    "python-3.11.2-0": [],
    "python-3.11.9-0": [],
    "pip-25.0-0": ["python"],
    "jpeg-8-0": [],
    "jpeg-8-1": [],
    "jpeg-9-0": [],
    "pillow-10.0-0": [*PYTHON, "jpeg 8.*"],
    "pillow-11.0-0": [*PYTHON, "jpeg 8.*"],
    "pillow-11.2-0": [*PYTHON, "jpeg 9.*"],
    "pillow-12.0-0": [*PYTHON, "jpeg 9.*"],
    "tool-1.0-0": [],
    "tool-2.0-0": [],
    "sympy-1.13-0": ["python"],
    "timm-1.0.15-0": ["python", "pytorch"],
    "magic-1.0-0": [],
    "cuda-version-12.6-0": [],
    "pytorch-2.7.1-cuda126_0": [*PYTHON, "__cuda", "cuda-version 12.6.*", "magic", "sympy"],
    "pytorch-2.7.1-cpu_0": [*PYTHON, "sympy"],
}
PLAIN = ["python-3.11.2-0", "pip-25.0-0", "jpeg-8-0", "pillow-11.0-0", "tool-1.0-0"]
CUDA = [*PLAIN, "sympy-1.13-0", "timm-1.0.15-0", "magic-1.0-0", "cuda-version-12.6-0", "pytorch-2.7.1-cuda126_0"]
WORKSPACE = '[workspace]\nchannels = ["conda-forge"]\nplatforms = ["linux-64"]\n'


def sha256(stem):
    return hashlib.sha256(stem.encode()).hexdigest()


def address(stem, channels=None):
    subdir = "noarch" if "python" in BUILDS.get(stem, ()) else "linux-64"
    return f"https://conda.example/{(channels or {}).get(stem, 'conda-forge')}/{subdir}/{stem}.conda"


def pixi_lock(project, stems, channels=None, pypi=(), **others):
    def environment(stems):
        listed = [*({"conda": address(stem, channels)} for stem in stems), *({"pypi": row["pypi"]} for row in pypi)]
        return {"channels": [{"url": "https://conda.example/conda-forge/"}], "packages": {"linux-64": listed}}

    packages = [
        {"conda": address(stem, channels), "sha256": sha256(stem), "depends": list(BUILDS.get(stem, ()))}
        for stem in sorted({*stems, *(stem for more in others.values() for stem in more)})
    ]
    environments = {name: environment(own) for name, own in {"default": stems, **others}.items()}
    lock = {"version": 6, "environments": environments, "packages": [*packages, *pypi]}
    project.write("pixi.lock", yaml.safe_dump(lock, sort_keys=False))


@pytest.fixture
def solve(project, monkeypatch):
    """Return the builds that a recipe gets, and the reason for each difference."""

    def solve(recipe="", without=(), changes=None):
        records = {}
        for stem in BUILDS.keys() - set(without):
            fields = dict(zip(("name", "version", "build"), stem.rsplit("-", 2), strict=True))
            fields |= {"build_number": int(stem[-1]), "depends": BUILDS[stem], "sha256": sha256(stem)}
            records[f"{stem}.conda"] = fields | (changes or {}).get(stem, {})
        channel = project / f"channel-{len(list(project.folder.glob('channel-*')))}"
        for subdir, own in {"linux-64": records, "linux-aarch64": records, "noarch": {}}.items():
            project.write(f"{channel.name}/{subdir}/repodata.json", json.dumps({"packages.conda": own}))
        monkeypatch.setenv("ENVBUILD_MIRROR", f"conda-forge={channel.as_uri()}")
        plan = plan_of(project, f"project: ..\n{recipe}")
        specs, fetcher = [f"python {plan.python_version}.*", *plan.conda], Workspace(project.folder).fetcher()
        found, reasons = conda._solve(fetcher, specs, plan.arch, "2.36", (), False, plan, list(conda._from_pip(plan)))
        entries = [conda._entry_of(record, reason=reasons.get(record.name.normalized, "")) for record in found]
        comparison = compare_with_project(plan, {"conda": Section(inputs="", entries=tuple(entries))}, None)
        stems = {entry.file.removesuffix(".conda") for entry in entries}
        return stems, {row.name: row.reason for row in comparison.differences}

    return solve


def software(plan):
    return plan.expect.stack, plan.expect.stack_version, plan.expect.framework_version, plan.python_version


def test_the_very_builds_are_kept_although_the_channel_has_later_ones_or_has_patched_them(project, solve):
    pixi_lock(project, PLAIN)
    assert solve() == (set(PLAIN), {})
    assert solve(changes={"pillow-11.0-0": {"depends": [*PYTHON, "jpeg 9.*", "magic"]}}) == (set(PLAIN), {})


def test_another_file_of_the_same_name_is_refused(project, solve):
    pixi_lock(project, PLAIN)
    with pytest.raises(InputError, match=r"tool-1\.0-0\.conda") as error:
        solve(changes={"tool-1.0-0": {"sha256": "0" * 64}})
    assert error.value.code == "hash-mismatch"


def test_what_the_channel_lacks_leads_to_the_nearest_and_the_rest_stays(project, solve):
    pixi_lock(project, PLAIN)
    stems, reasons = solve(without=["jpeg-8-0"])
    assert stems - set(PLAIN) == {"jpeg-8-1"} and list(reasons) == ["jpeg"]
    stems, reasons = solve(without=["pillow-11.0-0"])
    assert stems - set(PLAIN) == {"pillow-11.2-0", "jpeg-9-0"}
    assert "lacks the locked build" in reasons["pillow"]
    assert reasons["jpeg"] == "forced, since pillow 11.2 needs jpeg 9.*"


def test_a_package_that_the_channel_has_no_version_of_can_come_from_pip(project, solve):
    pixi_lock(project, [*PLAIN, "rare-1.5-0"])
    with pytest.raises(conda.Unsolvable, match=r"rare==1\.5; if PyPI"):
        solve()
    assert solve("pip: [rare]") == (set(PLAIN), {"rare": "the recipe asks for it"})


def test_the_recipe_another_channel_and_another_architecture_each_have_their_reason(project, solve):
    pixi_lock(project, PLAIN, channels={"tool-1.0-0": "main"})
    assert solve() == (set(PLAIN), {"tool": "conda packages come from conda-forge, not from `main`"})
    assert solve("conda: [tool=2]")[1] == {"tool": "the recipe asks for it"}
    stems, reasons = solve("arch: [arm64]", without=["jpeg-8-0"])
    assert stems - set(PLAIN) == {"jpeg-8-1"} and reasons["jpeg"] == "pixi.lock has no packages for arm64"


def test_a_recipe_of_one_line_has_the_locks_stack_and_its_build_of_the_framework(project, solve):
    pixi_lock(project, CUDA)
    assert software(plan_of(project, "project: ..")) == ("cuda", "12.6", "2.7.1", "3.11")
    assert solve() == (set(CUDA), {})


def test_another_stack_swaps_only_the_accelerators_part(project, solve):
    pixi_lock(project, CUDA)
    rest = {*PLAIN, "sympy-1.13-0", "timm-1.0.15-0"}
    stems, reasons = solve("stack: cpu")
    assert stems == {*rest, "pytorch-2.7.1-cpu_0"}
    assert reasons == dict.fromkeys(
        ["cuda-version", "magic", "pytorch"], "the image has torch, built for the CPU and Python 3.11"
    )
    assert solve("stack: rocm")[0] == rest  # timm does not bring conda's pytorch back


def test_a_framework_from_another_channel_comes_from_the_stacks_wheels(project, solve):
    pixi_lock(project, CUDA, channels={"pytorch-2.7.1-cuda126_0": "pytorch"})
    plan = plan_of(project, "project: ..")
    assert software(plan) == ("cuda", "12.6", "2.7.1", "3.11") and plan.packages[0].requirement == "torch==2.7.1"
    assert "not from `pytorch`" in solve()[1]["pytorch"]


def test_groups_names_one_environment_and_a_change_of_it_outdates_the_lock(project):
    def digest(recipe="project: .."):
        return inputs_hash(plan_of(project, recipe), "conda", {})

    pixi_lock(project, PLAIN, gpu=CUDA)
    before = digest()
    assert software(plan_of(project, "project: {path: .., groups: [gpu]}"))[0] == "cuda"
    assert "one of pixi's environments" in refusal(project, "project: {path: .., groups: [gpu, default]}")
    assert "gpu" in refusal(project, "project: {path: .., groups: [gpus]}")
    pixi_lock(project, PLAIN, gpu=PLAIN)
    assert digest() == before
    pixi_lock(project, [*PLAIN[:-1], "tool-2.0-0"])
    assert digest() != before


def test_the_locks_python_packages_keep_their_files_and_commits(project):
    wheel = {"pypi": "https://files.example/six-1.16.0-py3-none-any.whl", "name": "six", "version": "1.16.0"}
    git = {"pypi": f"git+https://git.example/kit.git?branch=next#{'a' * 40}", "name": "kit", "version": "1"}
    pixi_lock(project, PLAIN, pypi=[wheel | {"sha256": sha256("six")}, git])
    project.write("pyproject.toml", '[project]\nname = "app"\n[tool.pixi.workspace]\nplatforms = ["linux-64"]')
    plan = plan_of(project, "project: ..")
    assert [pin.files for pin in plan.project.locked] == [{"six-1.16.0-py3-none-any.whl": sha256("six")}]
    assert [(file.git, file.ref) for file in plan.files] == [("https://git.example/kit.git", "a" * 40)]


def test_a_framework_that_the_project_has_from_pip_is_sought_as_a_wheel_first(project):
    wheel = {"pypi": "https://files.example/torch-2.7.1-py3-none-any.whl", "name": "torch", "version": "2.7.1+cu126"}
    pixi_lock(project, PLAIN, pypi=[wheel])
    assert plan_of(project, "project: ..\nstack: cpu").search.builds[:2] == ("pytorch-cpu", "conda-forge")


def test_an_early_pixi_lock_is_read(project, solve):
    pixi_lock(project, PLAIN)
    lock = yaml.safe_load((project / "pixi.lock").read_text())
    for row, stem in zip(lock["packages"], sorted(PLAIN), strict=True):
        row |= dict(zip(("name", "version", "build"), stem.rsplit("-", 2), strict=True))
        row |= {"kind": "conda", "subdir": row["conda"].split("/")[-2], "url": row.pop("conda")}
    project.write("pixi.lock", yaml.safe_dump(lock | {"version": 4}))
    assert solve() == (set(PLAIN), {})


def test_conda_locks_categories_are_groups(project, solve):
    def entry(stem, category):
        name, version, _ = stem.rsplit("-", 2)
        needs = dict(line.partition(" ")[::2] for line in BUILDS[stem])
        fields = {"name": name, "version": version, "manager": "conda", "platform": "linux-64", "url": address(stem)}
        return fields | {"dependencies": needs, "hash": {"sha256": sha256(stem)}, "category": category}

    packages = [*(entry(stem, "main") for stem in PLAIN), entry("magic-1.0-0", "dev")]
    project.write("conda-lock.yml", yaml.safe_dump({"version": 1, "metadata": {}, "package": packages}))
    assert solve() == (set(PLAIN), {})
    assert "magic" in plan_of(project, "project: {path: .., groups: [dev]}").conda


MANIFEST = """
[dependencies]
python = "3.12.*"
pytorch = "2.7.*"
ffmpeg = "*"
[pypi-dependencies]
timm = "==1.0.15"
[target.linux-64.dependencies]
ffmpeg = {version = "7.*", build = "gpl*"}
[target.win-64.dependencies]
pywin32 = "*"
[feature.gpu]
system-requirements = {cuda = "12"}
pypi-dependencies = {rich = {version = ">=13", extras = ["jupyter"]}}
[environments]
gpu = ["gpu"]
"""


@pytest.mark.parametrize("name", ["pixi.toml", "pyproject.toml"])
def test_a_manifest_with_no_lock_gives_its_pins_features_and_targets(project, name):
    text = WORKSPACE + MANIFEST
    project.write(name, text if name == "pixi.toml" else f"\n{text}".replace("\n[", "\n[tool.pixi."))
    plan = plan_of(project, "project: ..")
    assert software(plan) == ("cpu", "", "2.7", "3.12")
    assert plan.conda[-1] == "ffmpeg 7.* gpl*" and "pywin32" not in plan.conda
    assert "timm==1.0.15" in [package.requirement for package in plan.packages]
    plan = plan_of(project, "project: {path: .., groups: [gpu]}")
    assert plan.expect.stack == "cuda" and plan.conda == ("ffmpeg 7.* gpl*",)
    assert "rich[jupyter]>=13" in [package.requirement for package in plan.packages]


@pytest.mark.parametrize(
    "name, text, words",
    [
        ("pixi.lock", "<<<<<<< HEAD\nversion: 6", "cannot be read"),
        ("pixi.lock", "version: 99", "cannot be read"),
        ("pixi.lock", "", "cannot be read"),
        ("conda-lock.yml", "package: 3", "cannot be read"),
        ("conda-lock.yml", "a: [", "cannot be read"),
        ("pixi.toml", "[dependencies]\nnumpy = 1", "cannot be read"),
        ("pixi.toml", '[dependencies]\nnumpy = ">>1"', "pixi.toml:2"),
        ("pixi.toml", '[dependencies]\nkit = {path = "kit"}', "comes from no channel"),
        ("pixi.toml", '[environments]\ndefault = ["gone"]', "`gone` does not exist"),
    ],
)
def test_a_faulty_file_is_named(project, name, text, words):
    project.write(name, text)
    assert words in refusal(project, "project: ..")
