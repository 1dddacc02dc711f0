"""This repository's own workflows."""

import re

import yaml

from support.project import REPOSITORY


def test_every_file_with_heavy_tests_is_in_one_weekly_job():
    workflow, tests = yaml.safe_load((REPOSITORY / ".github/workflows/heavy.yml").read_text()), REPOSITORY / "tests"
    listed = " ".join(workflow["jobs"]["test"]["strategy"]["matrix"]["files"]).split()
    marked = [path for path in tests.rglob("test_*.py") if re.search(r"mark\.heavy\b", path.read_text())]
    assert sorted(listed) == sorted(path.relative_to(tests).as_posix() for path in marked)
