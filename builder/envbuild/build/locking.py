"""Bringing a job's lock file up to date."""

from contextlib import suppress

from envbuild.build.job import Job
from envbuild.errors import EnvbuildError, InputError, Unavailable
from envbuild.files import digest_of, write_if_changed
from envbuild.lock.changes import Change, changes_between
from envbuild.lock.fetch import Vanished
from envbuild.lock.freshness import section_names
from envbuild.lock.model import Lock, Sections, lock_text, read_lock
from envbuild.lock.resolve import Resolver, Update


def lock_job(job: Job, update: Update) -> tuple[list[Change], list[EnvbuildError]]:
    """Write every entry that can be resolved. Returns what changed, and why any section is still absent."""
    workspace, plan = job.workspace, job.plan
    with workspace.store.exclusively(digest_of(["lock", job.lock_path])):
        before = job.locked(job.file.path)
        starting_pins = [*_imported(job), *(job.locked(parent) for parent in job.file.chain[1:])]
        resolver = Resolver(plan, workspace.fetcher(plan), workspace.engine, update)
        sections, failures = resolver.resolve(before, starting_pins, _neighbours(job))
        # What could not be resolved again stays as it was, so that its pins are there for the next attempt.
        after = {name: before[name] for name in section_names(plan) if name in before} | sections
        if after != before:
            platforms = read_lock(job.lock_path).platforms | {plan.platform: after}
            write_if_changed(job.lock_path, lock_text(Lock(platforms=platforms)))
    job.settle(sections)
    return changes_between(before, after), failures


def incomplete(job: Job, failures: list[EnvbuildError]) -> EnvbuildError:
    if gone := next((failure for failure in failures if isinstance(failure, Vanished)), None):
        return gone
    missing = ", ".join(job.unlocked) or "an update"
    kind = InputError if any(isinstance(failure, InputError) for failure in failures) else Unavailable
    return kind(
        f"the lock of {job.plan.image_name} ({job.plan.arch}) lacks {missing}",
        "\n".join(dict.fromkeys(map(str, failures))),
    )


def _imported(job: Job) -> list[Sections]:
    """What `cache import` brought."""
    lock = read_lock(job.workspace.store.root / "locks" / f"{job.plan.name}.lock")
    return [lock.platforms.get(job.plan.platform, {})]


def _neighbours(job: Job) -> list[Sections]:
    found: list[Sections] = []
    for path in dict.fromkeys(
        [job.lock_path, job.file.path.with_suffix(".lock"), *sorted(job.lock_path.parent.glob("*.lock"))]
    ):
        with suppress(InputError):  # another recipe's lock, or another tool's, is no concern here
            found += read_lock(path).platforms.values()
    # A user's own file may differ from a neighbour's of the same name.
    return [{name: section for name, section in each.items() if not name.startswith("file:")} for each in found]
