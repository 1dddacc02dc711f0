"""Someone else's image as a recipe's base: what it holds, as read from its files or as guessed from its name."""

import re
from functools import partial
from typing import NamedTuple

from envbuild.arch import MACHINES, canonical_arch
from envbuild.catalog.frameworks import find_framework, load_framework
from envbuild.catalog.stacks import load_stack, stack_names, version_in
from envbuild.catalog.versions import specifier_for, starts_with
from envbuild.engines.model import Image
from envbuild.image.files import ImageFiles
from envbuild.image.inventory import ImageInventory
from envbuild.importing.draft import Draft, FromLine
from envbuild.messages import joined, msg
from envbuild.progress import activity
from envbuild.project.workspace import Workspace
from envbuild.recipe.users import is_root, recipe_user

_RPM_SYSTEMS = r"(^|/)(centos|rockylinux|almalinux|fedora|amazonlinux|openeuler|euleros|ubi\d*)([:@]|$)"


class BaseContents(NamedTuple):
    """What a base image holds. A field is empty if the image lacks that, or if it is not known."""

    arch: str = ""
    python: str = ""  # a path, or `base`
    stack: str = ""
    stack_version: str = ""
    framework: str = ""
    framework_version: str = ""
    user: str = ""
    chip: str = ""
    workdir: str = ""
    lang: str = ""


def read_contents(workspace: Workspace, reference: str, image: Image) -> BaseContents:
    with activity(msg("Reading the files of {0}", reference)):
        held = ImageInventory(ImageFiles(workspace.engine(), workspace.store, image))
    python = held.python.program if held.python and held.python.version.startswith("3.") else ""
    return BaseContents(
        arch=image.arch,
        python=python,
        stack="" if held.stack == "cpu" else held.stack,
        stack_version=held.stack_version,
        framework=held.framework if python else "",
        framework_version=held.framework_version,
        user=image.user,
        workdir=image.workdir or "/",
        lang=image.env.get("LANG", ""),
    )


def contents_in_name(reference: str) -> BaseContents:
    """Return what an image's name alone says that it holds."""
    whole = reference.partition("@")[0].lower()
    name, _, tag = whole.rpartition("/")[2].partition(":")
    words = re.split(r"[-_:]", f"{name}:{tag}".replace("x86_64", "amd64"))
    stack, stack_version = _stack_in(whole)
    framework, framework_version = _framework_in(name, tag)
    chips = {chip: chip for chip in load_stack(stack).chips} | load_stack(stack).chip_aliases if stack else {}
    return BaseContents(
        arch=next((arch for arch in map(canonical_arch, words) if arch in MACHINES), ""),
        python="base" if framework or re.search(r"(?<![a-z])(py(thon)?|cp)[_-]?3", f"{name}:{tag}") else "",
        stack=stack,
        stack_version=stack_version,
        framework=framework,
        framework_version=framework_version,
        chip=next((chips[word] for word in words if word in chips), ""),
    )


def _stack_in(reference: str) -> tuple[str, str]:
    """Return the stack and version that an image's name shows, preferring a sign with a version."""
    found = [
        (name, version_in(match))
        for name in stack_names()
        for pattern in load_stack(name).signs.images
        if (match := re.search(pattern, reference))
    ]
    return max(found, key=lambda sign: bool(sign[1]), default=("", ""))


def _framework_in(name: str, tag: str) -> tuple[str, str]:
    # A release has one digit before its first dot, which tells it from a vendor's YEAR.MONTH.
    release = r"v?(\d\.\d+(?:\.\d+)?)"
    for word, version in re.findall(rf"([a-z]+)(?:_release)?[_:-]?{release}", f"{name}:{tag}"):
        if framework := find_framework(word):
            return framework, version
    if framework := next(filter(None, map(find_framework, re.findall(r"[a-z]+", name))), None):
        found = re.match(release, tag)
        return framework, found[1] if found else ""
    return next(filter(None, map(find_framework, re.findall(r"[a-z]+", tag))), ""), ""


def guess_contents(draft: Draft, line: FromLine) -> BaseContents:
    """Guess what a base holds from its name, and from what the Dockerfile uses without installing it."""
    found = contents_in_name(line.reference)
    bare_images = load_stack(found.stack).signs.bare_images if found.stack else (_RPM_SYSTEMS,)
    is_bare = any(re.search(pattern, line.reference.lower()) for pattern in bare_images)
    if not (is_bare or line.installs_python):
        found = found._replace(python=found.python or ("base" if line.uses_python else ""))
        needed = draft.keys.get("framework", {}).get("name", "")
        is_installed = needed and draft.named.intersection([needed, *load_framework(needed).distributions])
        if needed and not (found.framework or is_installed) and (found.stack or line.uses_python):
            found = found._replace(python="base", framework=needed)
    if found.framework and not found.stack:
        found = found._replace(stack=draft.keys.get("stack", {}).get("name", ""))
    parts = [found.python and "Python", f"{found.stack} {found.stack_version}".strip()]
    parts.append(f"{found.framework} {found.framework_version}".strip())
    fix = msg("to have its files read, pull it, delete the recipe and run `init` again")
    held, note = ", ".join(filter(None, parts)), partial(draft.note, line.where)
    if held:
        what = msg("it is a guess that {0} holds {1}, since the image is not here", line.reference, held)
    else:
        what = msg("it is a guess that {0} holds only an OS, since the image is not here", line.reference)
    note(joined([what, fix]))
    if "workdir" not in draft.keys:
        note(msg("left out the base's working folder, which is not known; set `workdir:` if it matters"))
    if "LANG" not in draft.keys.get("env", ()):
        note(msg("left out the base's LANG, which is not known; set it under `env:` if it matters"))
    return found._replace(arch=line.arch or found.arch)


def use_as_base(draft: Draft, reference: str, contents: BaseContents) -> None:
    """Make the image the recipe's base, so that what it holds is checked and not installed again."""
    keys, framework = draft.keys, contents.framework
    keys["base"] = {"image": reference}
    if contents.arch:
        keys["arch"] = [contents.arch]
    if contents.python:
        keys["python"] = "base" if contents.python == "base" else {"path": contents.python}
    if contents.stack:
        keys["stack"] = _from_base(contents.stack, contents.stack_version, contents.chip)
    elif framework and "stack" in keys:
        stack = keys.pop("stack")["name"]
        draft.remark(msg("left out the project's {0}: the {1} in {2} is for the CPU", stack, framework, reference))
    if framework:
        own = keys.get("framework", {})
        version = own.get("version", "")
        if own and own["name"] != framework:
            draft.add("pip", load_framework(own["name"]).distributions[0] + (version and specifier_for(version)))
            draft.remark(msg("{0} is a second framework: `smoke` trains with the base's {1}", own["name"], framework))
        elif not starts_with(contents.framework_version, version):
            fix = msg("to install that one, set it under `framework:` and remove `from: base`")
            draft.remark(joined([msg("left out the project's {0} {1}: the base has its own", framework, version), fix]))
        keys["framework"] = _from_base(framework, contents.framework_version)
    draft.base_workdir = contents.workdir
    if contents.lang not in ("", "C.UTF-8"):  # which an image gets if its recipe sets none
        keys.setdefault("env", {}).setdefault("LANG", contents.lang.replace("$", "$$"))
    keep_user(draft, contents.user)


def keep_user(draft: Draft, of_base: str) -> None:
    """Set `user:` to the last USER, else the base's. On a base that may have another, even root must be named."""
    line = draft.from_line
    user = (line and line.user) or of_base
    if not is_root(user):
        draft.keys["user"] = recipe_user(user)
        if recipe_user(user) != user:
            draft.remark(msg("left out the group of `USER {0}`: to keep it, set `user: UID:GID`", user))
    elif user and not (is_root(of_base) and (not line or line.image)):
        draft.keys["user"] = "root"


def _from_base(name: str, version: str, chip: str = "") -> dict[str, str]:
    keys = {"name": name, "version": version, "chip": chip, "from": "base"}
    return {key: value for key, value in keys.items() if value}
