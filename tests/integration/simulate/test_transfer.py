"""A job gets all of its data, and nothing that it wrote is lost on the way back."""


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text().strip() for path in found}


def test_output_that_cannot_take_its_place_is_kept_beside_it(engine_project, small_image):
    project = engine_project
    for name in ("model/old", "logs", "best.pt", "replaced", "step-1/weights"):
        project.write(f"out/{name}", "earlier")
    (project / "out/latest").symlink_to("step-1")
    job = """cd $JOB_OUTPUT && mkdir logs latest && ln -s /etc/passwd best.pt
    for name in model logs/a latest/weights replaced same; do echo new > $name; done; echo $NODE_RANK > shard"""
    ran = project.run("run", small_image(project.engine), "--nodes=2", "--output=out", "--", job)
    (first,), (second,) = (list((project / "out").glob(f"node-{node}-*")) for node in (0, 1))
    blocked = dict.fromkeys(("model", "logs/a", "latest/weights"), "new")
    assert (files_in(first), files_in(second)) == (blocked, blocked | {"shard": "1"})
    assert first.name in ran.stderr and second.name in ran.stderr
    assert {name: text for name, text in files_in(project / "out").items() if not name.startswith("node-")} == {
        **dict.fromkeys(("model/old", "logs", "best.pt", "step-1/weights"), "earlier"),
        "replaced": "new",
        "same": "new",
        "shard": "0",
    }


def test_links_in_the_data_are_followed_at_any_depth(engine_project, small_image):
    project = engine_project
    for name in ("data/train/own", "pool/file", "pool/folder/inner", "code/lib/own.py"):
        project.write(name, "rows\n")
    links = {"data/train/file": "pool/file", "data/train/folder": "pool/folder", "pool/folder/far": "pool/file"}
    links |= {"pool/folder/loop": "pool/folder", "data/train/gone": "absent", "code/lib/shared.py": "pool/file"}
    for link, target in links.items():
        (project / link).symlink_to(project / target)
    (project / "code/lib/near.py").symlink_to("own.py")
    job = "cd $JOB_DATA/train && cat own file folder/inner folder/far"
    ran = project.run("run", small_image(project.engine), "--code=code", "--data=data", "--", job)
    assert ran.stdout.count("rows") == 4
    assert "code/lib/shared.py" in ran.stderr and "near.py" not in ran.stderr
