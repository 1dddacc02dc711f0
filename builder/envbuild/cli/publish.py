from pathlib import Path
from typing import Annotated

import typer

from envbuild.api._publish import publish
from envbuild.cli import options
from envbuild.cli.output import conclude, print_text
from envbuild.errors import InputError
from envbuild.messages import msg
from envbuild.project.workspace import Workspace
from envbuild.publish.candidate import Naming
from envbuild.publish.exporting import file_format
from envbuild.publish.publication import IfTaken, PublishOptions
from envbuild.publish.publisher import Published

_WORDS = {
    "present": msg("already there"),
    "kept": msg("holds an earlier build, which stays"),
    "planned": msg("would be published"),
}


def command(
    to: Annotated[
        str, typer.Option(metavar="REGISTRY/ORG|FILE", help="A registry, or a file: .tar, .oci.tar or .sif.")
    ],
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RECIPE|IMAGE]...", help="Unset: those of the last build.", autocompletion=options.recipe_names
        ),
    ] = None,
    everything: options.All = False,
    arch: Annotated[str, typer.Option("--arch", metavar="ARCH", help="Only this one. Unset: all built here.")] = "",
    twin: options.Twin = False,
    require: options.Require = None,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="Its name there. Unset: its own.")] = "",
    version: Annotated[str, typer.Option(metavar="TEXT", help="The readable start of its tag.")] = "",
    floating: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="A tag to move once all is done. Unset: latest.")
    ] = None,
    no_floating: Annotated[bool, typer.Option("--no-floating", help="Move no floating tag.")] = False,
    join: Annotated[
        bool, typer.Option("--join", help="Push no image: join the architectures that other machines published.")
    ] = False,
    if_taken: Annotated[
        IfTaken, typer.Option(help="What to do if its tag holds another build of the same inputs.")
    ] = "refuse",
    sign_key: Annotated[
        str, typer.Option(metavar="KEY", envvar="ENVBUILD_SIGN_KEY", help="Sign with this cosign key.")
    ] = "",
    evidence: Annotated[
        Path | None, typer.Option(file_okay=False, help="Where the SBOM and report go. Unset: .envbuild/evidence.")
    ] = None,
    insecure: Annotated[bool, typer.Option("--insecure", help="Allow plain HTTP or an unknown certificate.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check everything, and change nothing.")] = False,
    engine: options.EngineName = None,
    as_json: options.Json = False,
) -> None:
    """Push or export exactly the image that passed, with its SBOM and report.

    Example: envbuild publish my-model --to registry.example.com/my-team
    """
    if floating and no_floating:
        raise InputError("TODO", msg("--floating and --no-floating contradict each other"), msg("give one of them"))
    how = PublishOptions(
        naming=Naming(name, version),
        require=tuple(require or ()),
        floating=() if no_floating else tuple(floating or PublishOptions.floating),
        join=join,
        sign_key=sign_key,
        evidence=evidence,
        insecure=insecure,
        dry_run=dry_run,
        if_taken=if_taken,
    )
    workspace = Workspace(engine=engine)
    batch = publish(workspace, names or (), to=to, everything=everything, arch=arch, twin=twin, options=how)
    conclude(batch, "images", as_json, lambda rows: _show(rows, dry_run))


def _show(rows: list[Published], dry_run: bool) -> None:
    for row in rows:
        facts = [_WORDS.get(row.status, row.status)]
        if row.level:
            facts.append(msg("level {0}", row.level))
        if row.signed:
            facts.append("signed")
        print_text(f"{row.file or row.tag}: {', '.join(facts)}")
        details = [
            ("digest", row.digest),
            ("image", row.tag if file_format(row.file) not in ("", "sif") else ""),  # the name that loading gives it
            ("evidence", msg("{0}, and attached", row.evidence) if row.attached else row.evidence),
            *((msg("would move") if dry_run else "also", reference) for reference in row.floating),
        ]
        for title, text in details:
            if text:
                print_text(f"  {title}: {text}")
