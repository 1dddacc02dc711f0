"""An edit runs with no build, and a shell works in the user's own folder."""

import os

import pytest

from support.sources import on_small

SETUP = """from setuptools import setup, Extension
setup(name="mine", version="1", package_dir={{"": "{root}"}}, packages=["mine"], py_modules=["solo"], {more}
      entry_points={{"console_scripts": ["mine=mine:main"]}})"""
MAIN = """def main():
    import pkgutil, solo
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    [__import__("mine." + name) for name in names]
    print("{word}", solo.WORD, *names)
"""
EXTENSION = """#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_fast"};
PyMODINIT_FUNC PyInit__fast(void) { return PyModule_Create(&module); }"""
# It keeps only the right to read the tests' interpreter and to reach the engine.
AS_4242 = "setpriv --reuid=4242 --regid=4242 --clear-groups --inh-caps=+dac_override --ambient-caps=+dac_override"


def write_source(project, root, word):
    project.write(f"{root}/mine/__init__.py", MAIN.format(word=word))
    project.write(f"{root}/solo.py", f"WORD = '{word}'")


@pytest.mark.heavy
@pytest.mark.parametrize(("line", "root"), [("-e ..", "."), ("..", "src")])
def test_edited_source_runs_with_no_build(engine_project, small_image, line, root):
    project = engine_project
    more = f"ext_modules=[Extension('mine._fast', ['{root}/mine/fast.c'])],"
    project.write("setup.py", SETUP.format(root=root, more=more))
    project.write(f"{root}/mine/fast.c", EXTENSION)
    old = project.write(f"{root}/mine/old.py", "")
    write_source(project, root, "one")
    recipe = project.recipe("live", f"pip: ['{line}']\nuser: trainer")
    project.run("build", "live")

    def both_ways(*options):
        ran = project.run(
            "run",
            "live",
            "--code=.",
            "--output=out",
            *options,
            "--",
            "mine; python -c 'import mine; mine.main()'; date > $JOB_OUTPUT/a",
        )
        (said,) = set(ran.stdout.splitlines())
        return said, "older source" in ran.stderr

    assert both_ways() == both_ways() == ("one one _fast old", False)
    assert project.image("build", "live")["up_to_date"]  # the job's output is no source
    write_source(project, root, "two")
    project.write(f"{root}/mine/new/__init__.py", "")
    assert both_ways() == ("two two _fast new old", True)
    old.unlink()
    assert both_ways() == ("two two _fast new", True)
    assert "mine/old.py" in project.run("smoke", "live", status=2).stderr

    edit = f"sed -i s/two/three/ {root}/solo.py {root}/mine/__init__.py"
    said = project.run("shell", "live", "--code=.", input=f"mine; {edit}; mine; python -c 'import mine._fast'").stdout
    assert said.splitlines() == ["two two _fast new", "three three _fast new"]
    assert not list((project / root / "mine").glob("*.so"))
    mine = project.write(f"{root}/mine/_fast.cpython-311-x86_64-linux-gnu.so", "compiled for the host")
    project.write(".gitignore", "*.so")
    assert project.run("shell", "live", "--code=.", input="mine").stdout == "three three _fast new\n"
    assert mine.read_text() == "compiled for the host"

    def refusal():
        said = project.run("run", "live", "--", "mine", status=2).stderr
        assert "solo.py" not in said
        return said

    project.write(f"{root}/mine/fast.c", EXTENSION + "\n")
    assert "mine/fast.c" in refusal()
    recipe.write_text(recipe.read_text() + "\nenv: {A: b}")
    assert "the recipe has changed (env)" in refusal()


@pytest.mark.heavy
def test_a_read_only_image_gets_edited_source_too(engine_project, small_image):
    project = engine_project
    project.write("setup.py", SETUP.format(root="src", more=""))
    write_source(project, "src", "one")
    on_small(project, small_image, "live-pure", "pip: [-e ..]")
    project.run("build", "live-pure")
    write_source(project, "src", "two")
    assert project.run("run", "live-pure", "--target=slurm", "--", "mine").stdout == "two two\n"


def test_a_job_is_told_what_it_did_not_get_and_what_it_loses(docker_project, small_image):
    project = docker_project
    for name in ("train.py", "kept.txt", "weights/a.pt", "lib/data/rows", "lib/a.py"):
        project.write(name, "")
    project.write(".gitignore", "weights/")
    job = "find . -type f | sort; mkdir -p runs/1 __pycache__; touch runs/1/a __pycache__/a lib/b.pt train.py"
    ran = project.run("run", small_image(project.engine), "--code=.", "--data=lib/data", "--output=out", "--", job)
    assert ran.stdout.split() == ["./.gitignore", "./kept.txt", "./lib/a.py", "./train.py"]
    assert "not copied: weights." in ran.stderr
    assert "wrote lib/b.pt, runs/, train.py beside its code" in ran.stderr


def test_what_a_shell_makes_belongs_to_the_caller(docker_project, small_image, tmp_path):
    project, image = docker_project, small_image(docker_project.engine)
    code = project.write('a, "b"/train.py', "").parent
    os.chown(code, 4242, 4242)
    project.program, project.env["ENVBUILD_CACHE"] = [*AS_4242.split(), *project.program], str(tmp_path / "cache")
    said = project.run("shell", image, "--code", code.name, input="touch mine ~/a && id -un").stdout
    assert said == "you\n"
    project.run("shell", image, "--code", code.name, "--user=root", input="mkdir roots && touch roots/a")
    owners = {str(path.relative_to(code)): path.stat().st_uid for path in code.rglob("*")}
    assert owners == {"train.py": 0, "mine": 4242, "roots": 4242, "roots/a": 4242}


def test_a_shell_gets_a_copy_where_the_engine_sees_another_folder(docker_project, small_image):
    project, image = docker_project, small_image(docker_project.engine)
    (project / "code").mkdir()
    hidden = 'mount -t tmpfs none code && touch code/a.py && exec "$@"'
    project.program = ["unshare", "--mount", "sh", "-c", hidden, "sh", *project.program]
    ran = project.run("shell", image, "--code=code", input="ls; touch lost")
    assert ran.stdout == "a.py\n"
    assert "cannot mount code" in ran.stderr and "wrote lost" in ran.stderr
