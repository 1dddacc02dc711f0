from collections.abc import Sequence
from pathlib import Path

from envbuild.api._batch import Batch, RecipeName
from envbuild.arch import canonical_arch
from envbuild.checks.registry import check_requirement_names
from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.project.runs import as_a_run
from envbuild.project.selection import recipe_or_image, select
from envbuild.project.workspace import Selection, Workspace
from envbuild.publish.candidate import Naming
from envbuild.publish.exporting import file_format
from envbuild.publish.names import MAX_VERSION, checked_tag, parse_destination
from envbuild.publish.publication import PublishOptions, publication_of_image, publication_of_recipe
from envbuild.publish.publisher import Published, Publisher, to_file
from envbuild.publish.records import record_published
from envbuild.publish.signing import check_key

__all__ = ["Naming", "PublishOptions", "Published", "publish"]


@as_a_run
def publish(
    workspace: Workspace,
    names: Sequence[RecipeName] = (),
    *,
    to: str | Path,
    everything: bool = False,
    arch: str = "",
    twin: bool = False,
    options: PublishOptions | None = None,
) -> Batch[Published]:
    """Push or export exactly what passed. Each name is a recipe or an image; `to` is REGISTRY/ORG or a file."""
    options, to = options or PublishOptions(), str(to)
    destination = None if file_format(to) else parse_destination(to)
    subjects: Sequence[Selection | str] = [_recipe_or_image(workspace, name, arch, twin) for name in names]
    if everything or not names:
        subjects = select(workspace, (), everything, "build", arch, twin)
    _check_options(workspace, options, len(subjects), is_file=not destination)
    batch: Batch[Published] = Batch(len(subjects))
    for subject in subjects:
        with batch.attempt(subject if isinstance(subject, str) else subject[0].stem):
            if isinstance(subject, str):
                publication = publication_of_image(workspace, subject, options)
            else:
                publication = publication_of_recipe(workspace, subject, options)
            if not destination:
                batch.results.append(to_file(workspace, publication.candidates[0], Path(to).absolute(), options))
                continue
            rows = Publisher(workspace, publication, destination, options).run()
            batch.results += rows
            if not options.dry_run:
                record_published(workspace, publication, rows)
    return batch


def _check_options(workspace: Workspace, options: PublishOptions, count: int, is_file: bool) -> None:
    check_requirement_names(options.require)
    for tag in options.floating:
        checked_tag(tag, "--floating")
    if options.naming.version:
        checked_tag(options.naming.version, "--version", MAX_VERSION)
    one_recipe = msg("name one recipe")
    if count > 1 and is_file:
        raise InputError("bad-option", msg("a file is for one image, not {0}", count), one_recipe, subject="--to")
    if count > 1 and options.naming.name:
        raise InputError("bad-option", msg("--name is for one image, not {0}", count), one_recipe, subject="--name")
    if is_file and (options.join or options.sign_key):
        what = msg("--join and --sign-key need a registry")
        raise InputError("bad-option", what, msg("`cosign sign-blob` signs a file"), subject="--to")
    if options.sign_key:
        check_key(workspace, options.sign_key)


def _recipe_or_image(workspace: Workspace, name: RecipeName, arch: str, twin: bool) -> Selection | str:
    found = recipe_or_image(workspace, name)
    if isinstance(found, Path):
        return found, arch, twin
    if arch and canonical_arch(arch) != found.arch:
        raise InputError("wrong-arch", msg("{0} is for {1}, not {2}", name, found.arch, arch), msg("leave out --arch"))
    return str(name)
