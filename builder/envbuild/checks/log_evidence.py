"""What an image's files say about the causes that a log suggests. Nothing is run in the image."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from envbuild.catalog.os_packages import install_advice
from envbuild.checks.context import SmokeOptions
from envbuild.checks.report import Check
from envbuild.checks.static.loader_path import is_stub
from envbuild.checks.static.run import static_checks
from envbuild.checks.subjects import context_of_image
from envbuild.explain import Explanation, Finding
from envbuild.explain.decoding import printable
from envbuild.explain.rules import Rule
from envbuild.image.inventory import ImageInventory
from envbuild.image.python import on_path
from envbuild.messages import msg, verbatim
from envbuild.project.runs import running
from envbuild.project.workspace import Workspace
from envbuild.text import abbreviate

_AS_IT_RAN = msg("See that the job ran this image, and that its variables and mounts do not hide {what}.")


class Conclusion(NamedTuple):
    evidence: str
    cause: str = ""  # empty if the rule's stands; so with `fix`
    fix: str = ""
    likely: bool = False


def weighed_against(
    image: str, explanation: Explanation, rules: Iterable[Rule], workspace: Workspace | None
) -> Explanation:
    workspace = workspace or Workspace()
    with running(workspace):
        context = context_of_image(workspace, image, "", "", SmokeOptions(static=True))
        checks = static_checks(context)
        by_id = {rule.id: rule for rule in rules}
        findings = tuple(
            _weighed(each, by_id[each.id], context.inventory, checks) if each.id in by_id else each
            for each in explanation.findings
        )
    failed = [f"`{check.id}`" for check in checks if check.status == "fail"]
    outcome = (
        msg("fails {0}; `envbuild audit {1}` says why", ", ".join(failed), image)
        if failed
        else msg("fails no static check")
    )
    return replace(explanation, findings=findings, notes=(*explanation.notes, msg("The image {0}.", outcome)))


def _weighed(finding: Finding, rule: Rule, inventory: ImageInventory, checks: Sequence[Check]) -> Finding:
    look_up = {"library": _library, "program": _program, "module": _module}.get(rule.subject)
    if look_up and finding.subject:
        conclusion = look_up(finding.subject, rule, inventory)
    else:
        conclusion = _checked(finding, rule, [check for check in checks if check.id in rule.checks])
        if rule.subject == "package" and (held := inventory.distributions.get(canonicalize_name(finding.subject))):
            evidence = msg("It has {0} {1}. {2}", held.name, held.version, conclusion.evidence)
            conclusion = conclusion._replace(evidence=evidence)
    return replace(
        finding.with_cause(verbatim(conclusion.cause).with_arguments(printable), conclusion.likely),
        fix=printable(conclusion.fix) or finding.fix,
        evidence=printable(conclusion.evidence),
    )


def _checked(finding: Finding, rule: Rule, checks: Sequence[Check]) -> Conclusion:
    """A fault confirms a cause only if it names the same thing. Any other is shown, and decides nothing."""
    faults = [
        (check, line)
        for check in checks
        if check.status in ("fail", "warn")
        for line in check.detail.splitlines()
        if not finding.subject or _mentions(line, finding.subject)
    ]
    if faults:
        check, line = min(faults, key=lambda fault: fault[0].status != "fail")
        decides = bool(finding.subject)
        # A check's fixes are not paired with its faults, so only a lone one is known to belong to this line.
        fix = msg(" To mend that: {0}.", check.fix) if check.fix and "\n" not in check.fix else ""
        return Conclusion(msg("`{0}` finds: {1}.{2}", check.id, line, fix), likely=finding.likely and not decides)
    passed = [f"`{check.id}`" for check in checks if check.status == "pass"]
    evidence = msg("It passes {0}.", ", ".join(passed)) if passed else ""
    return Conclusion(evidence, likely=finding.likely)


def _mentions(line: str, name: str) -> bool:
    spelt_either_way = "[-_]".join(map(re.escape, re.split("[-_]", name)))
    return bool(re.search(rf"(?i)(?<![\w-]){spelt_either_way}(?![\w-])", line))


def _files_named(name: str, inventory: ImageInventory) -> list[str]:
    return sorted(path for path in inventory.tree.nodes if path.endswith(f"/{name}") and inventory.tree.real(path))


def _library(name: str, rule: Rule, inventory: ImageInventory) -> Conclusion:
    tree, loader = inventory.tree, inventory.loader
    if inventory.is_from_host(name):
        return Conclusion(
            msg("{0} does not belong in it.", name),
            msg("{0} is part of the host's driver, which was not passed in or is off the loader's path.", name),
            msg("Start the container with its cards and their driver, as `envbuild run` does. Never copy it in."),
        )
    if found := loader.find(name):
        return Conclusion(
            msg("Its loader finds {0}.", found),
            msg("The image has {0}, so the job ran another image, replaced LD_LIBRARY_PATH, or mounted over it.", name),
            _AS_IT_RAN.format(what=posixpath.dirname(found)),
            likely=True,
        )
    copies = [path for path in _files_named(name, inventory) if not is_stub(path)]
    if usable := next(filter(loader.usable, copies), ""):
        return Conclusion(
            msg("It has {0}.", usable),
            msg("{0} is in the image, but not on the loader's path.", name),
            msg("Add {0} to LD_LIBRARY_PATH with ENV (in a recipe, under `env:`).", posixpath.dirname(usable)),
        )
    for path in copies:
        if closed := tree.barrier(inventory.who, path):
            cause = msg("uid {0} may not read {1}.", inventory.who.uid, closed)
            return Conclusion(msg("It has {0}.", path), cause, msg("Open it to all users: chmod -R a+rX {0}", closed))
    if copies:
        cause = msg("{0} is damaged, or is not for {1}.", name, inventory.image.arch)
        return Conclusion(
            msg("It has {0}.", copies[0]), cause, msg("Install a whole {0} build of it.", inventory.image.arch)
        )
    stem = f"/{name.partition('.so')[0]}.so"
    others = sorted({posixpath.basename(path) for path in tree.nodes if stem in path and not is_stub(path)} - {name})
    if others:
        return Conclusion(
            msg("It has only {0}.", abbreviate(others)),
            msg("The image has another version of {0} than the one that is asked for.", name),
            rule.if_absent
            or msg("Use a build made for the image's version, or {0}.", install_advice([name], inventory.uses_rpm)),
        )
    return _absent(name, rule, msg("Add it: {0}.", install_advice([name], inventory.uses_rpm)))


def _program(name: str, rule: Rule, inventory: ImageInventory) -> Conclusion:
    if found := on_path(inventory.tree, inventory.env, name):
        return Conclusion(
            msg("Its PATH leads to {0}.", found),
            msg(
                "The image has `{0}`, so the job ran another image, replaced PATH, or lacks that file's interpreter.",
                name,
            ),
            _AS_IT_RAN.format(what=posixpath.dirname(found)),
            likely=True,
        )
    name = posixpath.basename(name)
    if copies := _files_named(f"bin/{name}", inventory):
        return Conclusion(
            msg("It has {0}.", copies[0]),
            msg("`{0}` is in the image, but not where the job looks for it.", name),
            msg(
                "Add {0} to PATH with ENV (in a recipe, under `env:`); a job reads no .bashrc.",
                posixpath.dirname(copies[0]),
            ),
        )
    return _absent(name, rule, msg("Add it: {0}.", install_advice([name], inventory.uses_rpm)))


def _module(name: str, rule: Rule, inventory: ImageInventory) -> Conclusion:
    python = inventory.python
    is_module = re.compile(rf"(.*)/{re.escape(name)}(?:\.py|(?:\.[\w-]+)?\.so|/__init__\.py)")
    folders = sorted(
        {match[1] for path in inventory.tree.nodes if name in path and (match := is_module.fullmatch(path))}
    )
    if python and (folder := next((each for each in folders if each in python.path), "")):
        return Conclusion(
            msg("{0} finds it in {1}.", python.program, folder),
            msg("The image has `{0}`, so the job ran another Python or another image, or replaced PYTHONPATH.", name),
            msg("Start the job with {0}. ", python.program) + _AS_IT_RAN.format(what=folder),
            likely=True,
        )
    # Inside another package, a file of that name is a different module.
    if installed := [folder for folder in folders if folder.endswith("-packages")]:
        return Conclusion(
            msg("It has `{0}` in {1}.", name, installed[0]),
            msg("`{0}` is installed for another Python or user, or in a folder that is not on PYTHONPATH.", name),
            msg(
                "Run the Python that {0} belongs to, or install it for this one. If it belongs to none, add it to "
                "PYTHONPATH.",
                installed[0],
            ),
        )
    return Conclusion(
        msg("None of its Pythons has `{0}`.", name),
        rule.if_absent and msg("`{0}` is not installed.", name),
        rule.if_absent,
    )


def _absent(name: str, rule: Rule, fix: str) -> Conclusion:
    return Conclusion(
        msg("It has no file named {0}.", name), msg("{0} is not in the image.", name), rule.if_absent or fix
    )
