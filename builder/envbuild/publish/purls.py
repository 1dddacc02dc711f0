"""Naming a package so that vulnerability scanners match it against their advisories."""

from collections.abc import Mapping

from packageurl import PackageURL

from envbuild.image.packages import InstalledPackage
from envbuild.plan.pins import Entry

_NAMESPACES = {"rhel": "redhat", "opensuse-leap": "opensuse"}  # where it is not the ID in os-release


def package_url(package: InstalledPackage, system: Mapping[str, str], pin: Entry | None) -> PackageURL:
    """Make a package's URL. `system` is the image's os-release; Grype reads `distro` and `upstream`."""
    if package.kind == "conda":
        qualifiers = {"build": package.build} | ({"channel": pin.source, "subdir": pin.path} if pin else {})
        return PackageURL("conda", None, package.name, package.version, qualifiers)
    if package.kind not in ("deb", "rpm"):
        return PackageURL(package.kind, None, package.name, package.version)
    name, version = system.get("ID", ""), package.version
    release = system.get("VERSION_ID") or system.get("VERSION_CODENAME", "")
    qualifiers = {"arch": package.arch, "distro": "-".join(filter(None, [name, release]))}
    if package.kind == "rpm":
        qualifiers["epoch"], _, version = version.rpartition(":")
        qualifiers["upstream"] = package.source_name and f"{package.source_name}-{package.source_version}.src.rpm"
    elif package.source_version != version:
        qualifiers["upstream"] = f"{package.source_name}@{package.source_version}"
    elif package.source_name != package.name:
        qualifiers["upstream"] = package.source_name
    return PackageURL(package.kind, _NAMESPACES.get(name, name.lower()) or None, package.name, version, qualifiers)


def trivy_properties(package: InstalledPackage) -> dict[str, str]:
    """Return the properties from which Trivy takes an OS package's source. It does not read that in the URL."""
    if not package.source_name:
        return {}
    epoch, _, version = package.source_version.rpartition(":")
    if package.kind == "rpm":  # a file's name holds no epoch
        epoch = package.version.rpartition(":")[0]
    version, _, release = version.rpartition("-") if "-" in version else (version, "", "")
    values = {"SrcName": package.source_name, "SrcEpoch": epoch, "SrcVersion": version, "SrcRelease": release}
    return {f"aquasecurity:trivy:{name}": value for name, value in values.items() if value}
