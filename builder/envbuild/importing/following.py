"""Writing `project:`, with the extra or group that fits the stack. What the project itself says is not copied."""

from msgspec.structs import replace
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from envbuild.catalog.frameworks import find_framework
from envbuild.catalog.versions import line_of, same_line, starts_with
from envbuild.importing.draft import Draft
from envbuild.importing.stack import decided_stack, settle_stack
from envbuild.messages import msg
from envbuild.plan.project import ProjectSoftware
from envbuild.plan.project_variants import Variant, Variants
from envbuild.recipe.model import ProjectSpec, Recipe
from envbuild.recipe.projects.model import Project
from envbuild.text import abbreviate


def write_project(draft: Draft, spec: ProjectSpec, project: Project, parent: Recipe | None, arch: str) -> None:
    for line, (folder, extras) in draft.installs.items():
        if folder == project.folder:  # another file installs it too
            draft.keys["pip"].remove(line)
            spec = replace(spec, extras=tuple(dict.fromkeys([*spec.extras, *extras])), install=True)
    said = draft.keys.get("framework", {}).get("name") or (parent and parent.framework and parent.framework.name)
    framework = find_framework(said or "") or draft.imported_framework()
    variants = Variants(spec, arch, framework)
    own = variants.default
    settle_stack(draft, parent, own.software.framework_name or framework, own.stack, variants.cards())
    chosen = variants.best(*decided_stack(draft, parent))
    software = chosen.software
    if framework and not (said or software.framework_name):
        draft.framework(framework)
        draft.note(project.folder, msg("added {0}, which the code imports and the project does not list", framework))
    keys: dict[str, object] = {"path": draft.keys["project"]}
    for key, names in {"extras": chosen.spec.extras, "groups": chosen.spec.groups}.items():
        keys |= {key: list(map(str, names))} if names else {}
    keys |= {} if spec.install in (None, project.is_package) else {"install": spec.install}
    draft.keys["project"] = keys if len(keys) > 1 else keys["path"]
    draft.limits |= {canonicalize_name(wanted.name): wanted.specifier for _, wanted in software.declared}
    draft.limits |= {name: SpecifierSet(f"=={pin.version}") for name, pin in software.pins.items()}
    draft.named |= {*software.names, *software.pins}
    _name_selection(draft, variants, chosen)
    _name_differences(draft, chosen, parent)


def _name_selection(draft: Draft, variants: Variants, chosen: Variant) -> None:
    file, (extras, groups) = variants.project.file, variants.left_out(chosen)
    if chosen.name and chosen.spec.extras:
        draft.note(file, msg("took the extra `{0}`, which suits the recipe's stack and framework", chosen.name))
    elif chosen.name:
        draft.note(file, msg("took the group `{0}`, which suits the recipe's stack and framework", chosen.name))
    if extras:
        draft.note(file, msg("left out the extras {0}; `project.extras` takes them", abbreviate(extras, 12)))
    if groups:
        draft.note(file, msg("left out the groups {0}; `project.groups` takes them", abbreviate(groups, 12)))


def _name_differences(draft: Draft, chosen: Variant, parent: Recipe | None) -> None:
    """Say what an extended recipe or a base decides against the project."""
    software, (stack, release) = chosen.software, decided_stack(draft, parent)
    own, held = draft.keys.get("framework", {}), parent and parent.framework
    name, version = (held.name, held.version) if held and not own else (own.get("name"), own.get("version", ""))
    pairs = []
    is_other = release and software.stack_version and not same_line(release, software.stack_version)
    is_own = chosen.stack == software.stack and (stack == chosen.stack or not chosen.name)
    if software.stack and is_own and (stack != software.stack or is_other):
        pairs.append((f"{stack} {release}", f"{software.stack} {software.stack_version}"))
    if name and software.framework_name:
        is_same = not software.framework_version or starts_with(software.framework_version, version)
        if find_framework(name) != software.framework_name or not is_same:
            pairs.append((f"{name} {version}", f"{software.framework_name} {software.framework_version}"))
    for taken, wanted in [*pairs, *_other_python(draft, software, parent)]:
        what = msg("the recipe has {0} in place of the project's {1}", taken.strip(), wanted.strip())
        draft.note(software.project.file, what)


def _other_python(draft: Draft, software: ProjectSoftware, parent: Recipe | None) -> list[tuple[str, str]]:
    """Return the extended recipe's Python and the project's, if they differ. One that the project forbids gives way."""
    python = parent.python.version.replace("base", "") if parent and parent.python else ""
    if "python" in draft.keys or not python:
        return []
    if line_of(python) not in software.pythons:
        draft.keys["python"] = software.python
        what = msg("set `python: {0}`, since the project does not allow the extended {1}", software.python, python)
        draft.note(software.project.file, what)
    elif software.project.python and line_of(python) != software.python:
        return [(f"Python {python}", f"Python {software.python}")]
    return []
