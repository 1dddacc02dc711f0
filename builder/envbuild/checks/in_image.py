"""The checks that run inside the image: envbuild-smoke, and the recipe's own script and tests."""

import subprocess
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from msgspec.structs import replace

from envbuild.archives import Content
from envbuild.catalog.contribution import PAYLOAD_HOME
from envbuild.catalog.stacks.host import Cards
from envbuild.checks.context import CheckContext, import_options
from envbuild.checks.job_log import InImageReport, read_log
from envbuild.checks.report import Check
from envbuild.checks.start import cluster_of, started_as_a_job
from envbuild.checks.static.gpu import named_card
from envbuild.explain import findings_in
from envbuild.image.gpu_code import card_target, is_comparable
from envbuild.messages import msg
from envbuild.payload.own_script import script_files
from envbuild.render.metadata import payload_files
from envbuild.secrets import redact
from envbuild.simulate.boot import expanded
from envbuild.simulate.node import VISITING_FILES

GRACE_SECONDS = 20  # for envbuild-smoke to report that its own time ran out


def payload_of(context: CheckContext) -> tuple[str, dict[str, Content]]:
    """Its folder in a container, and the files to put there if the image lacks them."""
    if context.has_payload:
        return PAYLOAD_HOME, {}
    files = payload_files(context.expect, VISITING_FILES)
    return VISITING_FILES, {f"{VISITING_FILES}/{name}": content for name, content in files.items()}


@contextmanager
def running_payload(context: CheckContext, cards: Cards) -> Iterator[Callable[[], InImageReport]]:
    """envbuild-smoke runs while the block does. The yielded function waits for its report."""
    home, payload = payload_of(context)
    options = context.options
    command = [context.expect.python, home, "smoke", f"--timeout={options.timeout}", f"--processes={options.processes}"]
    if card := _card_to_compile_for(context):
        command.append(f"--gpu={card}")
    command += import_options(context.own)
    if context.own.script:
        script, files = _script(context)
        payload |= files
        command += script
    tail: deque[str] = deque(maxlen=15)
    # The container goes first, which ends the thread too.
    with ThreadPoolExecutor(1) as pool, started_as_a_job(context, tuple(command), cards) as box:
        if payload:
            box.put(payload)
        running = pool.submit(box.run, tail.append, options.timeout + GRACE_SECONDS)
        yield lambda: _report(running.result(), tail, options.timeout)


def _report(status: int | None, tail: Collection[str], timeout: float) -> InImageReport:
    if reports := read_log(tail).reports:
        ended = Check(id="start", status="pass", detail=msg("envbuild-smoke ran to its end"))
        return replace(reports[-1], checks=(ended, *map(explained, reports[-1].checks)))
    what = (
        msg("did not end within {0} s", f"{timeout:g}")
        if status is None
        else msg("ended with status {0} and no report", status)
    )
    failure = Check(id="start", status="fail", detail=redact("\n".join([f"envbuild-smoke {what}", *tail])))
    return InImageReport(checks=(explained(failure),))


def _script(context: CheckContext) -> tuple[list[str], dict[str, Content]]:
    """The options that run it, and the files that it takes. It gets the arguments that `run` would give it."""
    own, cluster = context.own, cluster_of(context)
    script = Path(own.script)
    arguments = [expanded(word, cluster.variables(0)) for word in own.args]
    arguments += cluster.layout.arguments(data=bool(own.data), output=bool(own.data))
    options = [f"--code={cluster.code}"] if own.code else []
    if own.code and script.is_relative_to(own.code):
        return [*options, "--script", f"{cluster.code}/{script.relative_to(own.code).as_posix()}", *arguments], {}
    folder = f"{VISITING_FILES}/own"
    files: dict[str, Content] = {f"{folder}/{name}": Path(path) for name, path in script_files(own.script).items()}
    return [*options, "--script", f"{folder}/{script.name}", *arguments], files


def _card_to_compile_for(context: CheckContext) -> str:
    """Another maker's card is left to the check `gpu-code`."""
    card, own = context.options.gpu and named_card(context.options.gpu), context.expect.compile_target
    return card if card and card_target(own) and is_comparable([own], card) else ""


def explained(check: Check) -> Check:
    check = replace(check, detail=redact(check.detail))
    if check.status != "fail" or check.fix:
        return check
    return replace(check, fix="\n".join(f"{each.cause} {each.fix}" for each in findings_in(check.detail.splitlines())))


def run_own_tests(context: CheckContext, cards: Cards) -> Check:
    engine, name = context.engine, Path(context.own.tests).name
    waiting = (context.expect.python, "-c", f"import time; time.sleep({context.options.timeout + GRACE_SECONDS})")
    with started_as_a_job(context, waiting, cards) as box, context.store.scratch() as scratch:
        box.start()
        results = scratch / "results.xml"
        command = [sys.executable, "-B", "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "-o", "addopts="]
        command += [f"--hosts={engine.name}://{box.name}", f"--junit-xml={results}", context.own.tests]
        try:
            run = subprocess.run(
                command, env=engine.env, capture_output=True, errors="replace", timeout=context.options.timeout
            )
        except subprocess.TimeoutExpired:
            return Check(
                id="tests",
                status="fail",
                detail=msg("{0} did not end within {1} s", name, f"{context.options.timeout:g}"),
            )
        cases = ElementTree.parse(results).findall(".//testcase") if results.exists() else []
    passed = sum(not len(case) for case in cases)
    if run.returncode:
        return Check(
            id="tests", status="fail", detail=redact("\n".join([name, *(run.stdout + run.stderr).splitlines()[-20:]]))
        )
    return Check(
        id="tests",
        status="pass" if passed else "skip",
        detail=msg("{0}: {1} of {2} tests passed", name, passed, len(cases)),
    )
