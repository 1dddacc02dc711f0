"""What `lock` shows."""


def test_the_framework_and_the_users_packages_are_shown_by_a_first_lock_and_by_later_ones(project):
    project.write("recipes/r.yaml", "extends: cpu-torch\n")
    first = project.run("lock", "r").stdout.splitlines()
    conda = project.lock("r")["conda"]
    python, torch = conda["python"]["version"], conda["pytorch"]["provides"]["torch"]
    assert first[0] == "recipes/r.lock (amd64): changed" and first[1].endswith(" entries added")
    assert first[2:] == [f"  versions: python {python}, torch {torch}"]
    assert project.run("lock", "r").stdout.splitlines() == ["recipes/r.lock (amd64): unchanged", first[2]]
    assert project.json("lock", "r")["locks"][0]["versions"] == {"python": python, "torch": torch}


def test_a_failed_lock_does_not_end_as_a_success_would(project):
    project.write("recipes/r.yaml", "extends: cpu-torch\npip: [six]\n")
    shown = "recipes/r.lock (amd64): FAILED; "
    assert project.run("lock", "r", status=3).stdout == shown + "only the pins that could be resolved are saved\n"
    assert project.run("lock", "r", status=3).stdout == shown + "the lock is as it was\n"


def test_a_dry_run_shows_what_lock_then_does_and_writes_nothing(project):
    recipe = project.write("recipes/r.yaml", "extends: cpu-torch\n")
    failing = project.write("recipes/s.yaml", "extends: cpu-torch\npip: [six]\n")
    assert project.run("lock", "r", "--dry-run").stdout.startswith("recipes/r.lock (amd64): would change\n")
    assert "would be saved" in project.run("lock", "s", "--dry-run", status=3).stdout
    project.run("lock", "r", "--dry-run", "--trust-pins")
    project.run("lock", "r", "--dry-run", "--cpu-twin", status=3)
    (dry,) = project.json("lock", "r", "--dry-run")["locks"]
    assert set(project.folder.rglob("*")) == {recipe.parent, recipe, failing}
    assert dry["dry_run"] and project.json("lock", "r")["locks"] == [dry | {"dry_run": False}]


def test_a_lock_that_could_pin_nothing_writes_no_file(project):
    project.write("recipes/r.yaml", "framework: torch\n")
    assert project.run("lock", "r", status=3).stdout.endswith("FAILED; the lock is as it was\n")
    assert not (project / "recipes/r.lock").exists()


def test_a_reason_has_its_fix_indented_below_it(project):
    project.write("recipes/r.yaml", "extends: cpu-torch\npip: [six]\n")
    lines = project.run("lock", "r", status=3).stderr
    error = lines[lines.index("error: the lock of r (amd64) lacks pip") :].splitlines()
    assert [len(line) - len(line.lstrip()) for line in error[:3]] == [0, 2, 4]
