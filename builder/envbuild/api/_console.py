from envbuild.api._batch import RecipeName
from envbuild.messages import Message
from envbuild.project.build_records import inputs_in
from envbuild.project.built import present_tag
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Workspace
from envbuild.publish.candidate import Naming, version_of
from envbuild.publish.names import image_tag
from envbuild.publish.records import published_as
from envbuild.simulate.console import console_lines


def console_entries(workspace: Workspace, recipe: RecipeName, arch: str) -> list[Message]:
    """Say what to enter in the target's console. The image is named as `publish` named it, or else as it will."""
    unit = BuildUnit(workspace, workspace.find(recipe), arch)
    plan, tag = unit.plan, present_tag(unit)
    if not tag:
        return []
    planned = f"{plan.repository}:{image_tag(version_of(unit, Naming()), inputs_in(tag), arch)}"
    image = published_as(workspace, tag).by_tag or planned
    return console_lines(plan.expect.target, arch, image, plan.expect.service)
