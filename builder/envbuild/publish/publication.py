"""The images that go out under one name: those that are here, and the architectures that are built elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.plan.assemble import architectures, read_recipe
from envbuild.project.built import find_built
from envbuild.project.readiness import ci_skip_reason
from envbuild.project.unit import BuildUnit
from envbuild.project.workspace import Selection, Workspace
from envbuild.publish.candidate import Candidate, Naming, candidate_of_image, candidate_of_unit, name_of, version_of
from envbuild.publish.names import image_tag

IfTaken = Literal["refuse", "keep", "replace"]


@dataclass(frozen=True)
class PublishOptions:
    naming: Naming = field(default_factory=Naming)
    require: tuple[str, ...] = ()  # levels, or ids of checks; unset: `cpu` for a recipe with a framework
    floating: tuple[str, ...] = ("latest",)
    join: bool = False  # push no image: join those that other machines published
    sign_key: str = ""
    evidence: Path | None = None  # unset: .envbuild/evidence/
    insecure: bool = False
    dry_run: bool = False
    if_taken: IfTaken = "refuse"  # where the image's tag holds another build of the same inputs


@dataclass(frozen=True)
class RemoteArch:
    """An architecture of the recipe that this run does not push."""

    arch: str
    tag: str  # empty while its lock is incomplete
    needed: bool


@dataclass(frozen=True)
class Publication:
    recipe: str
    name: str
    version: str
    target: str
    candidates: Sequence[Candidate]
    elsewhere: Sequence[RemoteArch] = ()


def publication_of_image(workspace: Workspace, reference: str, options: PublishOptions) -> Publication:
    if options.join:
        what = msg("--join takes recipes, and {0} is an image", reference)
        raise InputError("bad-option", what, msg("name its recipe"), subject="--join")
    image = workspace.engine().require_image(reference)
    candidate = candidate_of_image(workspace, reference, image, options.naming, options.require)
    return Publication(candidate.recipe, candidate.name, candidate.version, candidate.report.target, [candidate])


def publication_of_recipe(workspace: Workspace, selection: Selection, options: PublishOptions) -> Publication:
    path, arch, twin = selection
    file, naming = read_recipe(path, workspace.project), options.naming
    first = BuildUnit(workspace, file, arch, twin)
    units = [first] if twin else [BuildUnit(workspace, file, name) for name in architectures(file)]
    if options.join:
        pushed = []
    elif arch or twin:
        pushed = [first]
    else:
        pushed = [unit for unit in units if find_built(unit)] or [first]
    candidates = [candidate_of_unit(unit, naming, options.require) for unit in pushed]
    elsewhere, here = [], {unit.plan.arch for unit in pushed}
    for unit in (unit for unit in units if unit.plan.arch not in here):
        tag = image_tag(version_of(unit, naming), unit.locked_plan.inputs, unit.plan.arch) if unit.locked_plan else ""
        elsewhere.append(RemoteArch(unit.plan.arch, tag, needed=options.join and not ci_skip_reason(unit)))
    name, version = name_of(first.plan.repository, twin, naming), version_of(units[0], naming)
    return Publication(first.plan.name, name, version, first.plan.expect.target, candidates, elsewhere)
