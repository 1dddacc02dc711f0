"""Sequences of the real commands against a simple model: nothing that failed or is stale is ever published."""

import os
import random

import pytest

from envbuild import api
from envbuild.errors import EnvbuildError
from envbuild.render import metadata
from support.project import checks
from support.sources import on_small

SCRIPTS = {"good": "print(1)", "also good": "print(2)", "bad": "raise SystemExit(1)"}
READ_SETTINGS = "import json; assert json.load(open('settings.json'))\n"


class Walk:
    """The model: the images and scripts that `passed`, and the images whose log or last check failed.

    An image is a state of the recipe and the release that built it.
    """

    def __init__(self, project, small_image, seed, monkeypatch):
        self.project, self.small_image, self.seed, self.monkeypatch = project, small_image, seed, monkeypatch
        self.random = random.Random(seed)
        self.recipe, self.release, self.script, self.settings = "one", 1, "good", "1"
        self.round = []
        self.tags, self.moved, self.passed, self.failed, self.last_failed = {}, set(), set(), set(), set()
        self.write()

    @property
    def workspace(self):
        return api.Workspace(self.project.folder)

    @property
    def image(self):
        """The one that the recipe's name stands for."""
        return max((each for each in self.tags.keys() - self.moved if each[0] == self.recipe), default=None)

    @property
    def works(self):
        return self.script != "bad" and self.settings != "0"

    def write(self):
        label = f"{self.recipe}-{self.seed}-{os.getpid()}"
        smoke = "smoke: {script: code/own.py, code: code}"
        on_small(self.project, self.small_image, "r", f"labels: {{walk: {label}}}\n{smoke}")
        self.project.write("recipes/code/own.py", READ_SETTINGS + SCRIPTS[self.script])
        self.project.write("recipes/code/settings.json", self.settings)

    def edit_recipe(self):
        self.recipe = "one" if self.recipe == "two" else "two"
        self.write()

    def edit_script(self):
        self.script = self.random.choice([name for name in SCRIPTS if name != self.script])
        self.write()

    def edit_code(self):
        self.settings = self.random.choice([text for text in "012" if text != self.settings])
        self.write()

    def upgrade(self):
        """A release whose commands in the image differ, and so do its tags."""
        self.release += 1
        self.monkeypatch.setattr(metadata, "_ENTRY", metadata._ENTRY + b"# a later release\n")

    def move_tag(self):
        engine, tag = self.project.engine, self.tags[self.image]
        engine("tag", tag, f"localhost/kept:{tag.partition(':')[2]}")
        container = engine("create", "--pull=never", tag).stdout.strip()
        engine("commit", container, tag)
        engine("rm", container)
        self.moved.add(self.image)

    def build(self):
        (built,) = api.build(self.workspace, ["r"]).results
        image = self.recipe, self.release
        assert built.up_to_date == (image == self.image)
        self.tags[image] = built.tag
        self.moved.discard(image)  # the engine's cache gives the same ID again

    def note(self, report, passes):
        assert (report.passed, report.tag) == (passes, self.tags[self.image])
        self.last_failed = self.last_failed - {self.image} if passes else self.last_failed | {self.image}

    def smoke(self):
        self.note(api.smoke(self.workspace, ["r"]).results[0], self.works)
        if self.works:
            self.passed.add((self.image, self.script, self.settings))

    def audit(self):
        self.note(api.audit(self.workspace, self.tags[self.image], options=api.SmokeOptions(static=True)), True)

    def job_log(self, *arguments):
        command = "run", "--rm", "--pull=never", "--network=none", self.tags[self.image], "envbuild-smoke", *arguments
        return self.project.engine(*command, check=False).stdout.splitlines()

    def import_without_script(self):
        self.note(api.import_report(self.workspace, self.job_log(), "r"), True)
        self.failed.discard(self.image)

    def import_cut_off(self):
        self.note(api.import_report(self.workspace, self.job_log() + self.job_log()[:-1], "r"), False)
        self.failed.add(self.image)

    def step(self):
        """Each kind comes once in a round, in any order."""
        if not self.round:
            self.round = ["edit_recipe", "edit_script", "edit_code", "upgrade", "move_tag", "build", "audit"]
            self.round += ["smoke"] * 4 + ["import_without_script", "import_cut_off"]
            self.random.shuffle(self.round)
        name = self.round.pop() if self.image else "build"
        getattr(self, name)()
        return name

    def is_published(self, name):
        file = self.project / "out.tar"
        try:
            api.publish(self.workspace, [name], to=file, options=api.PublishOptions(dry_run=True))
        except EnvbuildError:
            return False
        return True

    def should_be_published(self, image):
        is_bad = image in self.failed | self.last_failed | self.moved
        return (image, self.script, self.settings) in self.passed and image[0] == self.recipe and not is_bad


@pytest.mark.parametrize("seed", [2, *(pytest.param(seed, marks=pytest.mark.heavy) for seed in (1, 3))])
def test_only_what_has_a_current_pass_is_published(docker_project, small_image, monkeypatch, seed):
    for name, value in docker_project.env.items():
        monkeypatch.setenv(name, value)
    walk, steps, verdicts = Walk(docker_project, small_image, seed, monkeypatch), [], set()
    for _ in range(28):
        steps.append(walk.step())
        expected = {tag: walk.should_be_published(image) for image, tag in walk.tags.items()}
        expected["r"] = walk.should_be_published(walk.image)
        if walk.image:
            docker_project.engine("tag", walk.tags[walk.image], "localhost/renamed:1")
            expected["localhost/renamed:1"] = expected["r"]
            verdicts.add((expected["r"], walk.image[1] < walk.release))
        assert {name: walk.is_published(name) for name in expected} == expected, steps
    assert {(True, True), (False, True), (False, False)} <= verdicts, steps


def test_a_tag_counts_only_for_the_image_that_was_built(engine_project, small_image):
    project, engine = engine_project, engine_project.engine
    on_small(project, small_image, "r", f"labels: {{test: {os.getpid()}}}")
    built = project.image("build", "r")
    assert engine.run(built["tag"], "printenv", "ENVBUILD_INPUTS").strip() in built["tag"]  # its base has another
    engine("tag", built["tag"], "localhost/kept:1")
    edited = engine.build("localhost/edited:1", project / "edited", f"FROM {built['tag']}\nRUN touch /edited")
    for other in (edited, small_image(engine)):
        engine("tag", other, built["tag"])
        for command in (["smoke"], ["run", "r", "true"], ["publish", "r", "--to", "r.tar"]):
            assert "is not the image that envbuild recorded" in project.run(*command, status=2).stderr
        again = project.image("build", "r")
        assert not again["up_to_date"] and "edited" not in engine.run(again["tag"], "ls", "/")


def test_the_kubernetes_job_runs_the_recipes_script(docker_project, small_image):
    project = docker_project
    on_small(project, small_image, "r", f"labels: {{job: {os.getpid()}}}\nsmoke: {{script: own.py}}")
    project.write("recipes/own.py", "")
    tag = project.image("build", "r")["tag"]
    (job,) = project.json("smoke", "--kubernetes", "--image", "any")["jobs"]
    arguments = job["spec"]["template"]["spec"]["containers"][0]["args"]
    project.write("job.log", project.engine.run(tag, "envbuild-smoke", *arguments))
    project.run("smoke", "--import", "job.log")
    project.run("publish", "--to", "r.tar", "--dry-run")


def test_a_log_counts_for_the_recipes_script_only_if_it_ran_that(docker_project, small_image):
    project = docker_project
    on_small(project, small_image, "r", f"labels: {{test: {os.getpid()}}}\nsmoke: {{script: own.py, args: ['$(A)']}}")
    project.write("recipes/own.py", "import sys\nassert sys.argv[1] == '$(A)'")
    project.write("other/own.py", "")
    tag = project.image("build", "r")["tag"]

    def imported(folder, *options, status=0):
        run = "run", "--rm", "--pull=never", "--network=none", f"--volume={project / folder}:/code:ro", *options, tag
        ran = project.engine(*run, "envbuild-smoke", "--script", "/code/own.py", "$(A)", "--data_url=/d", check=False)
        assert "Traceback" not in ran.stderr
        project.write("job.log", ran.stdout)
        return checks(project.image("smoke", "--import", "job.log", status=status))

    assert imported("other")["script"]["status"] == "pass"
    assert "no pass for the recipe's present script" in project.run("publish", "--to", "r.tar", status=1).stderr
    assert "cannot write to /root, /tmp" in imported("recipes", "--read-only", status=1)["writable"]["detail"]
    imported("recipes")
    project.run("publish", "--to", "r.tar", "--dry-run")
