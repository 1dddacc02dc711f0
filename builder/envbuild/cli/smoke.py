from pathlib import Path
from typing import Annotated, Any

import typer
import yaml

from envbuild.api._batch import Batch
from envbuild.api._inspect import size
from envbuild.api._remote_jobs import batch_script, console_entries, kubernetes_jobs
from envbuild.api._smoke import import_report, smoke
from envbuild.catalog.targets.job import load_job_layout
from envbuild.checks.context import SmokeOptions
from envbuild.checks.formats import append_summary, as_markdown, write_report
from envbuild.checks.job_log import COMMON_START
from envbuild.checks.page import PAGE_FILE, as_page
from envbuild.checks.report import Report
from envbuild.cli import options
from envbuild.cli.output import conclude, print_text
from envbuild.cli.reports import Verbose, print_reports
from envbuild.errors import InputError
from envbuild.explain.decoding import lines_with
from envbuild.files import write_if_changed
from envbuild.messages import msg
from envbuild.progress import say
from envbuild.project.workspace import Workspace


def command(
    recipes: options.Recipes = None,
    everything: options.All = False,
    arch: options.Arch = "",
    twin: options.Twin = False,
    require: options.Require = None,
    devices: options.Devices = "",
    processes: Annotated[
        int, typer.Option(min=0, help="With no card, try the framework's collectives over this many CPU processes.")
    ] = 0,
    timeout: options.Timeout = 900,
    gpu: Annotated[
        str, typer.Option(metavar="ARCH", help="Look for compiled code, and compile kernels, for this card.")
    ] = "",
    log: Annotated[
        Path | None,
        typer.Option("--import", exists=True, dir_okay=False, help="Read envbuild-smoke's output from a job's log."),
    ] = None,
    kubernetes: Annotated[
        bool, typer.Option("--kubernetes", help="Run nothing: print a Job whose log --import reads.")
    ] = False,
    sbatch: Annotated[
        bool, typer.Option("--sbatch", help="Run nothing: print a script for a cluster, whose log --import reads.")
    ] = False,
    image: Annotated[
        str, typer.Option(metavar="REF", help="What the Job or script pulls. Unset: what `publish` last pushed.")
    ] = "",
    resource: Annotated[
        str, typer.Option(metavar="NAME", help="The device resource that it asks for. Unset: the vendor's.")
    ] = "",
    reports: Annotated[
        Path | None, typer.Option(file_okay=False, help="Write each report here as JSON, JUnit, Markdown and HTML.")
    ] = None,
    summary: Annotated[Path | None, typer.Option(dir_okay=False, help="Add the Markdown to this file.")] = None,
    verbose: Verbose = False,
    engine: options.EngineName = None,
    as_json: options.Json = False,
) -> None:
    """Check a built image and train in it, as its own user. With no recipe named: those of the last build.

    Example: envbuild smoke my-model --require device --devices 0,1
    """
    workspace, names = Workspace(engine=engine), recipes or []
    how = SmokeOptions(tuple(require or ()), options.card_numbers(devices), processes, timeout, gpu)
    if sbatch:
        if log or reports or summary or kubernetes or everything or len(names) > 1:
            what = msg("--sbatch prints one recipe's script, and does nothing else")
            raise InputError("bad-option", what, msg("submit it, then use --import"), subject="--sbatch")
        script = batch_script(
            workspace, "".join(names), arch=arch, twin=twin, image=image, resource=resource, options=how
        )
        conclude(Batch(1, [{"script": script}]), "jobs", as_json, lambda _: print(script, end=""))
        return
    if kubernetes:
        if log or reports or summary:
            what = msg("--kubernetes runs nothing, so there is no report yet")
            raise InputError("bad-option", what, msg("apply the Job, then use --import"), subject="--kubernetes")
        jobs = kubernetes_jobs(
            workspace, names, everything=everything, arch=arch, twin=twin, image=image, resource=resource, options=how
        )
        conclude(Batch(1, jobs.results, jobs.errors), "jobs", as_json, _show_jobs)  # no table among the YAML
        return
    if image or resource:
        fix = msg("add --kubernetes or --sbatch, or use `envbuild audit IMAGE`")
        what = msg("--image and --resource describe a Job")
        raise InputError("bad-option", what, fix, subject="--image" if image else "--resource")
    if log:
        report = import_report(workspace, lines_with(COMMON_START, log), names[0] if names else "", options=how)
        batch = Batch(1, [report])
    else:
        batch = smoke(workspace, names, everything=everything, arch=arch, twin=twin, options=how)
    for report in batch.results:
        if summary:
            append_summary(summary, as_markdown(report))
        if reports:
            folder = reports / f"{report.tag.partition(':')[0]}-{report.arch}"
            write_report(report, folder)
            sizes = size(workspace, report.tag)
            write_if_changed(folder / PAGE_FILE, as_page(report, sizes.total, sizes.folders))

    def show(results: list[Report]) -> None:
        print_reports(results, verbose)
        built = [] if recipes or everything else [path for path, _, _ in workspace.recall("build")]
        named: dict[str, Path | str] = {path.stem: path for path in built}
        named |= {Path(name).stem: name for name in names}
        for report in (result for result in results if result.passed and not result.twin):
            recipe, layout = named.get(report.recipe, report.recipe), load_job_layout(report.target)
            for line in console_entries(workspace, recipe, report.arch) if layout.console else ():
                print_text(line)
            if layout.batch_script and not log:
                print_text(msg("To prove it on the cluster, submit this; `envbuild smoke --sbatch` prints it alone:"))
                print("\n" + batch_script(workspace, recipe, arch=report.arch, options=how))

    conclude(batch, "images", as_json, show, failed=not all(report.passed for report in batch.results))


def _show_jobs(jobs: list[dict[str, Any]]) -> None:
    print(yaml.safe_dump_all(jobs, sort_keys=False), end="")
    for name in (job["metadata"]["name"] for job in jobs):
        command = f"kubectl logs job/{name} > job.log && envbuild smoke --import job.log --require device"
        say(msg("Once it has ended: {0}", command))
