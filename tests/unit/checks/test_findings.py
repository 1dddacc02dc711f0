"""Each fault of a static check becomes a finding of its own."""

import msgspec

from envbuild.checks.findings import Fault, verdict
from envbuild.checks.report import Check
from envbuild.messages import msg


def test_a_finding_keeps_its_code_fix_and_template_and_no_control_character_or_secret():
    name = "lib\x1b[2J.so"
    faults = [
        Fault("untried", msg("{0} is untried", "https://me:secret@host/a"), msg("try it"), "a", fatal=False),
        Fault("library-missing", msg("{0} is missing", name), msg("install {0}", name), "b", missing=(name,)),
    ]
    check = msgspec.json.decode(msgspec.json.encode(verdict("links", faults, msg("all is well"))), type=Check)
    assert [(finding.code, finding.subject, finding.status, finding.fix) for finding in check.findings] == [
        ("library-missing", "b", "fail", "install lib?[2J.so"),
        ("untried", "a", "warn", "try it"),
    ]
    assert check.findings[0].missing == ("lib?[2J.so",)
    assert check.findings[0].message("detail").template == "{0} is missing"
    assert b"secret" not in msgspec.json.encode(check)
