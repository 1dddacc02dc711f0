"""The checks that run nothing."""

from envbuild.imagefs.survey import Survey
from envbuild.targets import load_target
from envbuild.verify.audit.gpu import check_gpu_code
from envbuild.verify.audit.links import check_links
from envbuild.verify.audit.loader_path import check_loader_path
from envbuild.verify.audit.replaced import check_replaced
from envbuild.verify.audit.requirements import check_requirements
from envbuild.verify.audit.scene import Scene
from envbuild.verify.audit.startup import check_startup
from envbuild.verify.audit.target import check_target
from envbuild.verify.audit.versions import check_versions
from envbuild.verify.report import Check
from envbuild.verify.subject import SmokeOptions, Subject

KINDS = (
    check_loader_path,
    check_links,
    check_versions,
    check_requirements,
    check_gpu_code,
    check_startup,
    check_target,
    check_replaced,
)


def static_checks(subject: Subject, options: SmokeOptions) -> list[Check]:
    expect, target = subject.expect, load_target(subject.expect.target)
    survey = Survey(
        subject.files,
        subject.image,
        user=target.account.spec if target.account else "",
        python=expect.python,
        stack=expect.stack,
        framework=expect.framework,
    )
    scene = Scene(subject, options, subject.files, survey, target)
    return [check for kind in KINDS for check in kind(scene)]
