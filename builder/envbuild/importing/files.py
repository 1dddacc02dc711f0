"""Telling what kind of file or folder `init` was given, and reading it into a Draft."""

import re
from contextlib import suppress
from pathlib import Path

from envbuild.catalog.frameworks import framework_names, load_framework
from envbuild.catalog.package_names import distribution_of
from envbuild.errors import InputError, Position, RecipeError, shown
from envbuild.importing.conda_files import environment_in, is_package_list, read_environment, read_package_list
from envbuild.importing.dockerfile import DockerfileReader, is_dockerfile
from envbuild.importing.draft import Draft
from envbuild.importing.imports import imported_modules
from envbuild.messages import msg
from envbuild.recipe.declaration import DECLARING_FILES, Declaration, declaration_in, read_declaration
from envbuild.recipe.find import SUFFIXES
from envbuild.recipe.requirement_line import INDEX_OPTIONS
from envbuild.recipe.text import Text
from envbuild.text import abbreviate

_ENVIRONMENTS = ("environment.y*ml", "env.y*ml", "conda.y*ml", "conda[-_]env*.y*ml")
_FOREIGN_FILES = ("Pipfile", "Pipfile.lock", "poetry.lock", "uv.lock", "pdm.lock", "pylock.toml", "pixi.toml")


def is_recipe(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in SUFFIXES and environment_in(path) is None


def read_file(draft: Draft, path: Path) -> None:
    if path.suffix.lower() in SUFFIXES and (tree := environment_in(path)):
        read_environment(draft, tree)
    elif is_dockerfile(path):
        # One in docker/ or docker/NAME/ is usually built from the folder above those.
        own = [folder for folder in path.parents[:2] if re.fullmatch(r"(?i)\.?docker", folder.name)]
        context = own[0].parent if own else path.parent
        DockerfileReader(draft, path, context).read()
    elif path.name in DECLARING_FILES or path.suffix.lower() == ".toml":
        if not (declared := read_declaration(path)):
            fix = msg("name the project's folder, or its requirements")
            raise InputError("nothing-to-import", msg("{0} declares no Python project", shown(path)), fix)
        _take_dependencies(draft, declared)
    elif is_package_list(path):
        read_package_list(draft, path)
    else:
        draft.requirements_file(path)


def _take_dependencies(draft: Draft, declared: Declaration) -> None:
    path = declared.file
    if declared.requires is None:
        draft.note(path, msg("only the project's build can say what it needs, so the project installs itself"))
        draft.project(path.parent, Position(path))
        return
    draft.dependencies(declared)
    if declared.extras:
        draft.note(path, msg("left out the optional groups {0}", abbreviate(declared.extras, 12)))


def read_folder(draft: Draft, folder: Path) -> None:
    """Read the first of: its conda environment, the package, its requirements, a Dockerfile, its imports."""
    declared = declaration_in(folder)
    environments = [path for glob in _ENVIRONMENTS for path in sorted(folder.glob(glob)) if environment_in(path)]
    requirements = [path for path in sorted(folder.glob("*.txt")) if re.fullmatch(r"(?i)requirements?\.txt", path.name)]
    others = [*filter(_is_package_list, sorted(folder.glob("*.txt"))), *filter(Path.is_file, [folder / "Dockerfile"])]
    is_package = declared and (declared.has_commands or (folder / "src").is_dir() or not requirements)
    if environments:
        read_file(draft, environments[0])
    elif declared and is_package and declared.requires != ():
        draft.declared_project(declared, Position(declared.file))
        if declared.requires is None:  # most such projects read it from there
            _take_stack_and_indexes(draft, requirements)
    elif requirements or others:
        read_file(draft, [*requirements, *others][0])
        if declared and declared.requires and declared.file not in draft.read:
            _take_dependencies(draft, declared)
    listed = [declared.file] if declared and declared.requires != () else []
    listed += [*environments, *requirements, *others, *sorted(folder.glob("requirements*/*.txt"))]
    listed += [*sorted(folder.glob("requirements?*.txt")), *sorted(folder.glob("Dockerfile?*"))]
    if unread := [path.relative_to(folder).as_posix() for path in dict.fromkeys(listed) if path not in draft.read]:
        draft.note(folder, msg("did not read {0}; to add one, name it with another --from", abbreviate(unread)))
    if locks := [name for name in _FOREIGN_FILES if (folder / name).is_file()]:
        draft.note(folder, msg("did not read {0}; for its pins, export it as a requirements file", abbreviate(locks)))
    _read_imports(draft, folder, is_all=not any(path.is_relative_to(folder) for path in draft.read))


def _is_package_list(path: Path) -> bool:
    with suppress(RecipeError):  # some other text, or data
        return is_package_list(path)
    return False


def _take_stack_and_indexes(draft: Draft, requirements: list[Path]) -> None:
    other = Draft(draft.destination)
    for path in requirements:
        other.requirements_file(path)
        draft.note(path, msg("took only its stack, framework and indexes: the project's build says what else it needs"))
    for line in other.keys.get("pip", ()):
        if line.startswith(INDEX_OPTIONS):
            draft.add("pip", line)
    draft.notes += other.notes
    draft.keys = {key: value for key, value in other.keys.items() if key in ("stack", "framework")} | draft.keys
    draft.read += other.read
    draft.conditional += [wanted._replace(line="") for wanted in other.conditional]
    draft.named |= other.named


def _read_imports(draft: Draft, folder: Path, is_all: bool) -> None:
    """Take the framework and the stack from the project's imports, and with `is_all` the other packages too."""
    modules = imported_modules(folder)
    by_module = {load_framework(name).module or name: name for name in framework_names()}
    used = [by_module[name] for name, _ in modules.most_common() if name in by_module]
    if used and "framework" not in draft.keys:
        draft.framework(used[0])
    rest = [name for name in sorted(modules) if name not in by_module and not draft.detect_stack("modules", name)]
    if not is_all or not modules:
        return
    draft.note(folder, msg("it has no file that names its packages, so they are taken from its imports"))
    for name in filter(None, map(distribution_of, rest)):
        draft.pip_line(Text(name, Position(folder)))
    if unknown := [name for name in rest if not distribution_of(name)]:
        what = msg("left out {0}, which it imports: add their packages under `pip:`", abbreviate(unknown, 20))
        draft.note(folder, what)
