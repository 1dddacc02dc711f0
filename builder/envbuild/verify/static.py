"""The checks that run nothing."""

from envbuild.verify.report import Check
from envbuild.verify.subject import SmokeOptions, Subject


def static_checks(subject: Subject, options: SmokeOptions) -> list[Check]:
    found, wanted = subject.image.arch, subject.expect.arch
    if found != wanted:
        return [Check(id="arch", status="fail", detail=f"the image is for {found}, not {wanted}")]
    return [Check(id="arch", status="pass", detail=f"linux/{found}")]
