"""Whether the RPM packages of an image have what they require. Slimmed images often lose some to `rpm --nodeps`."""

from collections.abc import Iterator

from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, skipped, verdict
from envbuild.checks.report import Check
from envbuild.image.rpm import DamagedDatabase, database_path, rpm_packages
from envbuild.messages import msg, plural, verbatim
from envbuild.quoting import shell_words
from envbuild.text import abbreviate


def check_os_packages(context: CheckContext) -> Iterator[Check]:
    files = context.files
    if not (path := database_path(files)):
        return
    try:
        packages = rpm_packages(path, files.copy_of(path))
    except DamagedDatabase as error:
        yield verdict("os-packages", [Fault(error.code, error.what, error.fix, fatal=False)], error.what)
        return
    if not packages:
        yield skipped("os-packages", msg("the RPM database is empty"))
        return
    provided = {name for package in packages for name in package.provides}

    def is_met(need: str) -> bool:
        """Go by the name alone. A need with a condition counts as met."""
        return need in provided or need.startswith("(") or (need.startswith("/") and bool(files.real(need)))

    faults = []
    for package in packages:
        if needs := [need for need in package.requires if not is_met(need)]:
            cause = msg("{0} lacks {1}", package.name, abbreviate(needs, 3))
            fix = verbatim(f"`dnf install {shell_words(*needs[:3])}`")
            faults.append(Fault("requirement-unmet", cause, fix, fatal=False))
    good = plural(len(packages), "{0} RPM package has what it requires", "{0} RPM packages have what they require")
    yield verdict("os-packages", faults, good)
