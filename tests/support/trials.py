"""Running envbuild-smoke in an image that has been changed first."""

import json

from msgspec.structs import replace

from envbuild.checks.job_log import logged_check, read_log
from envbuild.render.metadata import payload_files
from support.plans import expectation


def on_the_host(result):
    """A result from inside an image, after its way through a log."""
    return logged_check(json.loads(json.dumps(result.as_data())))


def after(engine, image, damage, command="envbuild-smoke", options=()):
    """The checks, once root has done that in a container."""
    arguments = "run", "--rm", "--pull=never", "--network=none", "--user=0", *options, image
    result = engine(*arguments, "sh", "-ec", f"{damage}\n{command}", check=False)
    (report,) = read_log(result.stdout.splitlines()).reports
    assert result.returncode == any(check.status == "fail" for check in report.checks)
    return {check.id: {"status": check.status, "detail": check.detail, "fix": check.fix} for check in report.checks}


def visiting(project, recipe, **changes):
    """Options and a command that run the checks of a shipped recipe in another image."""
    expect = replace(expectation(recipe), python_version="", framework_version="", writable=(), **changes)
    for name, content in payload_files(expect).items():
        project.write(f"check/{name}", content)
    return {"command": "python /check smoke", "options": [f"--volume={project / 'check'}:/check:ro"]}
