"""A report as JSON for programs, JUnit for CI systems, and Markdown for people."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import msgspec

from envbuild.checks.report import Check, Report
from envbuild.files import write_if_changed
from envbuild.messages import msg

UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")  # XML has no way to hold these
LEVEL_MEANINGS = {
    "none": msg("nothing is proven"),
    "static": msg("its files were checked, and no training step passed"),
    "cpu": msg("it trained on the CPU; training on an accelerator is not proven"),
    "device": msg("it trained on the accelerator"),
}


def markdown_text(text: str) -> str:
    """Escape anyone's text for a table's cell."""
    escaped = re.sub(r"[\\`*_\[\]<>|&~$@#]", r"\\\g<0>", UNPRINTABLE.sub("", text))
    return "<br>".join(escaped.splitlines())


def _checks(report: Report) -> list[Check]:
    """Return the checks, with any unmet requirement as a failed one: it fails a report in which none failed."""
    detail = f"the image reached level {report.level}, and {', '.join(report.unmet)} is required"
    return [*report.checks, *([Check(id="required", status="fail", detail=detail)] if report.unmet else [])]


def as_json(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(report)).decode() + "\n"


def as_junit(report: Report) -> str:
    checks = _checks(report)
    statuses = [check.status for check in checks]
    counts = {"tests": len(checks), "failures": statuses.count("fail"), "errors": 0, "skipped": statuses.count("skip")}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", {key: str(n) for key, n in counts.items()}, name=report.tag)
    properties = ElementTree.SubElement(suite, "properties")
    facts = {"image": report.id, "level": report.level, "cpu-twin": str(report.twin).lower()}
    if report.unproven:
        facts["unproven"] = report.unproven
    facts |= {f"waived {c.id} {subject}": reason for c in report.checks for subject, reason in c.waivers.items()}
    for name, value in facts.items():
        ElementTree.SubElement(properties, "property", name=name, value=value)
    for check in checks:
        case = ElementTree.SubElement(suite, "testcase", classname=report.tag, name=check.id)
        if kind := {"fail": "failure", "skip": "skipped"}.get(check.status):
            ElementTree.SubElement(case, kind, message=check.detail.partition("\n")[0]).text = str(check.explanation())
        else:
            ElementTree.SubElement(case, "system-out").text = f"{check.status}: {check.explanation()}"
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + UNPRINTABLE.sub("", ElementTree.tostring(root, "unicode"))


def as_markdown(report: Report) -> str:
    lines = [
        f"### {markdown_text(report.tag)}: {markdown_text(report.verdict)}",
        "",
        f"Level **{report.level}**: {LEVEL_MEANINGS[report.level]}. Image `{report.id}`."
        + (" It is a CPU twin: no vendor part is in it." if report.twin else ""),
        "",
        "| Check | Result | Detail |",
        "|---|---|---|",
        *(f"| {markdown_text(c.id)} | {c.status} | {markdown_text(c.explanation())} |" for c in _checks(report)),
    ]
    if report.unproven:
        lines += ["", markdown_text(report.unproven)]
    return "\n".join(lines) + "\n\n"


class Format(NamedTuple):
    file: str
    media_type: str
    text: Callable[[Report], str]


FORMATS = (
    Format("report.json", "application/vnd.envbuild.report+json", as_json),
    Format("report.xml", "application/xml", as_junit),
    Format("report.md", "text/markdown", as_markdown),
)


def write_report(report: Report, folder: Path) -> None:
    for form in FORMATS:
        write_if_changed(folder / form.file, form.text(report))


def append_summary(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as stream:
        stream.write(text)
