"""Writing a first recipe: blank, or from other recipes, a project's files, its folder, or an image."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet

from envbuild.arch import MACHINES, canonical_arch
from envbuild.catalog.frameworks import find_framework, framework_names, load_framework
from envbuild.catalog.pythons import preferred_pythons
from envbuild.catalog.schema import recipe_schema
from envbuild.catalog.versions import never_meet, specifier_for
from envbuild.engines.model import Image
from envbuild.errors import InputError, Problem, RecipeError, Unavailable, shown
from envbuild.files import write_if_changed
from envbuild.image_names import is_reference
from envbuild.importing.base import contents_in_name, guess_contents, keep_user, read_contents, use_as_base
from envbuild.importing.draft import Draft, FromLine
from envbuild.importing.files import is_recipe, read_file, read_folder
from envbuild.importing.history import last_changed
from envbuild.importing.os_needs import add_os_needs
from envbuild.messages import msg
from envbuild.plan.assemble import make_plan, read_recipe
from envbuild.plan.model import Plan
from envbuild.project.selection import recipe_or_image
from envbuild.project.workspace import SCHEMA_FILE, Workspace
from envbuild.recipe.find import shipped_folder
from envbuild.recipe.model import Recipe
from envbuild.recipe.nodes import Items, Map, read_tree
from envbuild.recipe.text import position_of
from envbuild.templates import render_template
from envbuild.text import listing

_ORDER = (
    "extends",
    "arch",
    "base",
    "stack",
    "python",
    "framework",
    "as_of",
    "apt",
    "dnf",
    "conda",
    "indexes",
    "pip",
    "env",
    "files",
)


def write_recipe(workspace: Workspace, path: Path, sources: Sequence[Path | str]) -> list[str]:
    """Returns what could not be carried over. What it writes can be rendered."""
    draft = Draft(path.parent, partial(_image_at_hand, workspace))
    if sources:
        _read_sources(draft, workspace, sources)
    else:
        draft.keys = {
            "python": "3.11",
            "framework": {"name": next(n for n in framework_names() if load_framework(n).default)},
        }
    had_folder = path.parent.exists()
    try:
        _write_until_sound(draft, workspace, path)
        if sources and not draft.keys.keys() & {"extends", "base", "stack", "framework", "apt", "conda", "pip"}:
            what = msg("{0} names no package", ", ".join(map(str, sources))) + (
                msg(" that can be carried over") if draft.notes else ""
            )
            raise InputError(
                "TODO", what, "\n".join([*draft.notes[:10], msg("leave out --from to start a blank recipe")])
            )
    except BaseException:
        path.unlink(missing_ok=True)
        if not had_folder and path.parent.exists():
            path.parent.rmdir()
        raise
    write_if_changed(path.parent / SCHEMA_FILE, json.dumps(recipe_schema(), separators=(",", ":")) + "\n")
    return list(dict.fromkeys(draft.notes))


def _image_at_hand(workspace: Workspace, reference: str) -> Image | None:
    with suppress(Unavailable):  # `init` needs no engine
        return workspace.image_at_hand(reference) if is_reference(reference.partition("@")[0]) else None
    return None


def _read_sources(draft: Draft, workspace: Workspace, sources: Sequence[Path | str]) -> None:
    parent, image, folders = None, None, []
    for source in sources:
        here = workspace.project / source
        found = here.resolve() if os.path.isdir(here) else recipe_or_image(workspace, source)
        if isinstance(found, Image):
            image = str(source), found
        elif found.is_dir():
            folders.append(found)
            read_folder(draft, found)
        elif not is_recipe(found):
            read_file(draft, found)
        elif parent:
            raise InputError(
                "TODO", msg("a recipe extends one other, and --from names two"), msg("let one of them extend the other")
            )
        else:
            parent = _extend(draft, workspace, found)
    python = parent.python.version if parent and parent.python else ""
    arches = [image[1].arch if image else "", draft.from_line.arch if draft.from_line else ""]
    arches += parent.arch if parent else ()
    arch = next((arch for arch in map(canonical_arch, arches) if arch in MACHINES), "amd64")
    draft.finish("" if python == "base" else python, arch)
    if "framework" not in draft.keys and (implied := draft.implied_framework()):
        draft.framework(implied)
    if image:
        use_as_base(draft, image[0], read_contents(workspace, *image))
    elif draft.from_line:
        _keep_from_line(draft, workspace, draft.from_line, parent)
    if draft.keys.get("framework", {}).get("from"):
        draft.framework_range = SpecifierSet()
    if "dnf" in draft.keys and "base" not in draft.keys:
        draft.notes.append(
            msg("left out {0}: on Debian, name their equals under `apt:`", listing(draft.keys.pop("dnf")))
        )
    if draft.base_workdir and "workdir" not in draft.keys:
        if parent and (parent.workdir or parent.target != "generic"):
            draft.notes.append(
                msg("left out the working folder {0}: {1} has its own", draft.base_workdir, draft.keys["extends"])
            )
        else:
            draft.keys["workdir"] = draft.base_workdir
    if parent:
        _yield_to(draft, parent)
    if not image:
        _date(draft, folders)
    _framework_range(draft, parent)
    if "base" not in draft.keys and not (parent and parent.base.image):  # another base may have them, or no apt
        add_os_needs(draft)


def _keep_from_line(draft: Draft, workspace: Workspace, line: FromLine, parent: Recipe | None) -> None:
    named, is_named = contents_in_name(line.reference), is_reference(line.reference.partition("@")[0])
    if parent and (parent.stack.name != "cpu" or parent.framework or parent.base.image):
        if named.stack or named.framework or parent.base.image or not is_named:
            draft.note(
                line.where, msg("left out the base {0}: {1} takes its place", line.reference, draft.keys["extends"])
            )
        else:
            draft.keys["base"] = {"image": line.reference}
        if "base" in draft.keys and not parent.user and parent.target == "generic":
            keep_user(draft, line.image.user if line.image else "")
        elif line.user:
            draft.note(line.where, msg("left out `USER {0}`: set `user:` if the job needs it", line.user))
        return
    if not is_named:
        fix = msg("give its ARG a default, or name the image with another --from")
        raise RecipeError([Problem(line.where, "TODO", msg("`FROM {0}` names no image", line.reference), fix)])
    image = line.image
    contents = read_contents(workspace, line.reference, image) if image else guess_contents(draft, line)
    if line.installs_python and not contents.framework and ("python" in draft.keys or not named.python):
        contents = contents._replace(python="")
    elif line.python and not (image or line.installs_python or line.makes_environment):
        contents = contents._replace(python=line.python)
    use_as_base(draft, line.reference, contents)


def _extend(draft: Draft, workspace: Workspace, path: Path) -> Recipe:
    file = read_recipe(path, workspace.project)
    if file.problems:
        raise RecipeError(file.problems)
    by_name = path.parent in (draft.destination.resolve(), shipped_folder().resolve())
    draft.keys["extends"] = path.stem if by_name else os.path.relpath(path, draft.destination)
    return file.common


def _yield_to(draft: Draft, parent: Recipe) -> None:
    """The recipe that is extended says where the project is to run; the project's own files say where it once did."""
    own = {
        "stack": parent.stack.name != "cpu" or parent.framework,
        "framework": parent.framework,
        "python": parent.python,
    }
    for key in (key for key, value in own.items() if value and key in draft.keys):
        value = draft.keys.pop(key)
        said = " ".join(value.values()) if isinstance(value, dict) else f"Python {value}"
        if key == "framework" and parent.framework and find_framework(parent.framework.name) != value["name"]:
            draft.notes.append(
                msg("the project needs {0}, and {1} has {2}", said, draft.keys["extends"], parent.framework.name)
            )
        elif not isinstance(value, dict) or "version" in value or key == "stack":
            draft.notes.append(msg("left out the project's {0}: {1} has its own {2}", said, draft.keys["extends"], key))


def _date(draft: Draft, folders: list[Path]) -> None:
    days = [last_changed(path.parent, [path.name]) for path in draft.read]
    days = days or [last_changed(folder, ["*.py"]) for folder in folders]
    if days and all(days):
        draft.keys["as_of"] = max(days)
        fix = msg("for current packages, remove it and run `envbuild lock NAME --update`")
        draft.notes.append(msg("`as_of: {0}` is from the project's git history; {1}", max(days), fix))


def _framework_range(draft: Draft, parent: Recipe | None) -> None:
    """`framework:` takes one version. A range stays a pin, unless the stack's build has another name."""
    wanted, own = draft.framework_range, draft.keys.get("framework", {})
    name = own.get("name") or (parent and parent.framework and find_framework(parent.framework.name))
    if not wanted or not name or "version" in own:
        return
    framework = load_framework(name)
    if len(framework.distributions) == 1:
        draft.keys["pip"] = [f"{framework.distributions[0]}{wanted}", *draft.keys.get("pip", ())]
        return
    rows = [row for row in framework.releases if not never_meet(wanted, SpecifierSet(specifier_for(row.version)))]
    rows = [row for row in rows if row.released <= draft.keys.get("as_of", "9")] or rows[:1]
    if own and rows:
        own["version"] = rows[-1].version


def _write_until_sound(draft: Draft, workspace: Workspace, path: Path) -> None:
    """Each line that `render` would refuse is loosened or left out, with a note."""
    while True:
        commands = draft.keys.keys() & {"cmd", "entrypoint"}  # an empty one removes the base's
        keys = {key: draft.keys[key] for key in (*_ORDER, *draft.keys) if draft.keys.get(key) or key in commands}
        text = render_template("importing/recipe.yaml.j2", schema=SCHEMA_FILE, keys={"description": path.stem} | keys)
        write_if_changed(path, text)
        try:
            plan = make_plan(read_recipe(path, workspace.project), workspace.project)
        except RecipeError as error:
            if not any(
                _repair(draft, path, problem)
                for problem in sorted(error.problems, key=lambda each: "came out" not in each.what)
            ):
                raise
        else:
            if not _choose_python(draft, plan):
                draft.keys = keys
                return


def _choose_python(draft: Draft, plan: Plan) -> bool:
    wanted, draft.python_range = draft.python_range, SpecifierSet()
    if plan.recipe.python or wanted.contains(f"{plan.python_version}.99"):
        return False
    fitting = [python for python in preferred_pythons(plan.recipe.as_of) if wanted.contains(f"{python}.99")]
    draft.keys |= {"python": fitting[0]} if fitting else {}
    return bool(fitting)


def _repair(draft: Draft, path: Path, problem: Problem) -> bool:
    tree = read_tree(path, [])
    above = [key for key in tree if position_of(key, tree.where).line <= problem.where.line]
    if problem.where.file != path or not above or above[-1] not in draft.keys or above[-1] == "extends":
        return False
    key, node = str(above[-1]), tree[above[-1]]
    why = re.sub(rf" \({re.escape(shown(path))}[:\d]*\)", "", problem.what)
    stack: dict[str, Any] = draft.keys.get("stack", {})
    framework: dict[str, Any] = draft.keys.get("framework", {})
    if key in ("stack", "framework") and "from" in stack and framework and "from" not in framework:
        # What the base holds is given, so what is installed on it yields.
        if "version" in framework and key == "framework":
            draft.notes.append(
                msg("left out version {0} of {1}: {2}", framework.pop("version"), framework["name"], why)
            )
        elif draft.keys.get("python") == "base" or isinstance(draft.keys.get("python"), dict):
            del draft.keys["python"]
            draft.notes.append(msg("the base's Python is not used: {0}", why))
        else:
            del draft.keys["framework"]
            draft.notes.append(msg("left out `framework:`: {0}", why))
        return True
    if key == "framework" and "version" in stack:  # the framework's release matters more to the code
        key = "stack"
    value = draft.keys[key]
    if isinstance(node, Items) and isinstance(value, list) and key not in ("cmd", "entrypoint"):
        number = sum(item is not None and item.where.line <= problem.where.line for item in node) - 1
        item = value.pop(number)
        if " conflicts with " in why:
            value.insert(number, re.split(r"[<>=!~ ]", item)[0])
        draft.notes.append(msg("left out {0}`{1}`: {2}", "the version of " * (" conflicts with " in why), item, why))
    elif key in ("stack", "framework") and "version" in value:
        draft.notes.append(msg("left out version {0} of {1}: {2}", value.pop("version"), value["name"], why))
    elif key == "env" and isinstance(node, Map):
        name = [each for each in node if position_of(each, node.where).line <= problem.where.line][-1]
        del value[name]
        draft.notes.append(msg("left out the variable {0}: {1}", name, why))
    elif key == "framework" and "stack" not in draft.keys:
        return False
    else:
        draft.keys.pop(key := "stack" if key == "framework" else key)
        draft.notes = [note for note in draft.notes if not note.startswith(f"`{key}: ")]
        draft.notes.append(msg("left out `{0}:`: {1}", key, why))
    return True
