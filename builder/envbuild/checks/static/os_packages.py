"""Whether the RPM packages of an image have what they require. Slimmed images often lose some to `rpm --nodeps`."""

from collections.abc import Iterator

from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, skipped, verdict
from envbuild.checks.report import Check
from envbuild.image.rpm import DamagedDatabase, database_path, rpm_packages
from envbuild.messages import msg, plural
from envbuild.quoting import shell_words
from envbuild.text import abbreviate


def check_os_packages(context: CheckContext) -> Iterator[Check]:
    files = context.files
    if not (path := database_path(files)):
        return
    try:
        packages = rpm_packages(path, files.copy_of(path))
    except DamagedDatabase as error:
        yield verdict("os-packages", [Fault(False, str(error), msg("run `rpm --rebuilddb` in the image"))], "")
        return
    if not packages:
        yield skipped("os-packages", msg("the RPM database is empty"))
        return
    provided = {name for package in packages for name in package.provides}

    def is_met(need: str) -> bool:
        """Versions, and needs with a condition, are not judged."""
        return need in provided or need.startswith("(") or (need.startswith("/") and bool(files.real(need)))

    lacks = {package.name: [need for need in package.requires if not is_met(need)] for package in packages}
    faults = [
        Fault(False, msg("{0} lacks {1}", name, abbreviate(needs, 3)), f"`dnf install {shell_words(*needs[:3])}`")
        for name, needs in lacks.items()
        if needs
    ]
    yield verdict(
        "os-packages",
        faults,
        msg("what its {0} require is installed", plural(len(packages), "{0} RPM package", "{0} RPM packages")),
    )
