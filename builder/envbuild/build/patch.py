"""Adding one layer to any image."""

from collections.abc import Sequence
from pathlib import Path

from envbuild.catalog.targets import load_target
from envbuild.engines.model import BuildRequest, Image
from envbuild.errors import InputError
from envbuild.files import digest_of, file_sha256
from envbuild.image.files import ImageFiles
from envbuild.image.inventory import ImageInventory
from envbuild.image.patch.apply import replace_libraries
from envbuild.image.patch.layer import PatchLayer
from envbuild.image.patch.target_user import add_target_user
from envbuild.image_names import local_base_name
from envbuild.messages import msg
from envbuild.plan.labels import INPUTS_VARIABLE, LABEL_PREFIX
from envbuild.progress import activity
from envbuild.project.workspace import Workspace
from envbuild.recipe.model import Replacement
from envbuild.templates import render_template


def patch_image(
    workspace: Workspace, reference: str, tag: str, replace: Sequence[Replacement], restore: Sequence[str], target: str
) -> Image:
    engine, store, platform = workspace.engine(), workspace.store, load_target(target)
    base = engine.require_image(reference)
    if base.on_build:
        what = msg("{0} has ONBUILD steps, which adding a layer would run", reference)
        raise InputError("base-has-onbuild", what, msg("patch an image built from it"))
    with activity(msg("Reading the files of {0}", reference)):
        files = ImageFiles(engine, store, base)
    inventory, layer = ImageInventory(files), PatchLayer(files)
    # A server's command may name its files by relative paths.
    workdir = base.workdir if platform.service and base.workdir not in ("", "/") else platform.workdir
    with store.scratch() as context, store.scratch() as copies:
        if replace or restore:
            replace_libraries(inventory, layer, [(entry, Path(entry.source)) for entry in replace], restore)
        variables = add_target_user(inventory, layer, platform, workdir, copies) if platform.account else {}
        layer.write(context / "layer.tar")
        if INPUTS_VARIABLE in base.env:  # or a job's report would be taken for one of the unpatched image
            variables[INPUTS_VARIABLE] = digest_of([base.id, file_sha256(context / "layer.tar")])[:12]
        base_name = base.tags[0] if base.tags else local_base_name(base.id)
        if not base.tags:
            engine.tag(base, base_name)
        dockerfile = render_template(
            "build/patch.Dockerfile.j2",
            base=base_name,
            platform=platform,
            workdir=workdir,
            labels={f"{LABEL_PREFIX}target": target},
            variables=variables,
        )
        (context / "Dockerfile").write_text(dockerfile, encoding="utf-8")
        with activity(msg("Adding the layer with {0}", engine.name)):
            request = BuildRequest(context, context / "Dockerfile", tag, base.arch, local_base=True, streamed=True)
            return engine.build(request)
