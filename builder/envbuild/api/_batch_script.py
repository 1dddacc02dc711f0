from envbuild.api._batch import RecipeName
from envbuild.catalog.stacks import load_stack
from envbuild.checks.batch_script import smoke_script
from envbuild.checks.context import SmokeOptions
from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.project.built import present_tag
from envbuild.project.selection import select
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from envbuild.publish.records import published_as


def batch_script(
    workspace: Workspace,
    recipe: RecipeName = "",
    *,
    arch: str = "",
    twin: bool = False,
    image: str = "",
    resource: str = "",
    options: SmokeOptions = SmokeOptions(),
) -> str:
    """Write a script for `sbatch`, whose log `import_report` reads. With no recipe named: that of the last build."""
    first, *others = select(workspace, [recipe] if recipe else [], False, "build", arch, twin)
    if others:
        what = msg("a script is for one recipe, not {0}", 1 + len(others))
        raise InputError("bad-option", what, msg("name one"), subject="--sbatch")
    unit = BuildUnit(workspace, *first)
    reference = image or published_as(workspace, present_tag(unit)).by_digest
    stack = load_stack(unit.plan.expect.stack, workspace.project)
    return smoke_script(unit.plan, stack, reference, unit.arguments, resource, options)
