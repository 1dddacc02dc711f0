"""Telling what kind of file or folder `init` was given, and reading it into a Draft."""

import re
from contextlib import suppress
from pathlib import Path

from envbuild.catalog.frameworks import framework_names, load_framework
from envbuild.catalog.package_names import distribution_of, implied_by
from envbuild.catalog.stacks import stack_by_sign
from envbuild.errors import InputError, Position, RecipeError, shown
from envbuild.importing.conda_files import environment_in, is_package_list, read_environment, read_package_list
from envbuild.importing.dockerfile import DockerfileReader, is_dockerfile
from envbuild.importing.draft import Draft, project_in
from envbuild.messages import msg
from envbuild.recipe.declaration import DECLARING_FILES, Declaration, declaration_in, read_declaration
from envbuild.recipe.find import SUFFIXES
from envbuild.recipe.projects import project_files
from envbuild.recipe.projects.model import Project
from envbuild.recipe.requirement_line import INDEX_OPTIONS
from envbuild.recipe.text import Text
from envbuild.text import abbreviate

_ENVIRONMENTS = ("environment.y*ml", "env.y*ml", "conda.y*ml", "conda[-_]env*.y*ml")


def is_recipe(path: Path) -> bool:
    is_yaml = path.is_file() and path.suffix.lower() in SUFFIXES
    return is_yaml and path not in project_files(path.parent) and environment_in(path) is None


def is_locked(project: Project) -> bool:
    return "lock" in project.file.name


def _project_in(draft: Draft, path: Path) -> Project | None:
    """Read a project, unless the recipe follows another."""
    project = project_in(path)
    return project if not (project and draft.followed) or draft.followed[1].folder == project.folder else None


def _follow_file(draft: Draft, path: Path) -> bool:
    """Follow the file's folder if that leads to the file, so that a lock beside it counts."""
    if path.name in DECLARING_FILES and (declared := read_declaration(path)):
        draft.check_room(Position(path), len(declared.requires or ()))
    with suppress(RecipeError):  # another lock's faults are no concern here
        if (project := _project_in(draft, path.parent)) and path in project.read:
            return draft.follow(path.parent)
    if path.name in DECLARING_FILES and not _project_in(draft, path):
        return False
    if not draft.follow(path):
        what = msg("a recipe follows one project, and {0} is a second", shown(path))
        raise InputError("bad-option", what, msg("name its folder, to install it as a package"))
    return True


def read_file(draft: Draft, path: Path) -> None:
    if path in project_files(path.parent) and _follow_file(draft, path):
        return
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
        draft.project(path.parent, Position(path), editable=True)
    elif draft.can_use_pip(declared, Position(path)):
        for line in draft.declared_lines(declared):
            draft.pip_line(line)
        if declared.extras:
            draft.note(path, msg("left out the optional groups {0}", abbreviate(declared.extras, 12)))


def _lists_in(folder: Path) -> tuple[list[Path], list[Path], list[Path]]:
    """Find a folder's conda environments, its requirements, and its other lists of packages."""
    environments = [path for glob in _ENVIRONMENTS for path in sorted(folder.glob(glob))]
    requirements = [path for path in sorted(folder.glob("*.txt")) if re.fullmatch(r"(?i)requirements?\.txt", path.name)]
    others = [*filter(_is_package_list, sorted(folder.glob("*.txt"))), *filter(Path.is_file, [folder / "Dockerfile"])]
    return environments, requirements, others


def read_folder(draft: Draft, folder: Path) -> None:
    """Read the first of: its lock, its conda environment, the project, its requirements, a Dockerfile."""
    declared, project = declaration_in(folder), _project_in(draft, folder)
    environments, requirements, others = _lists_in(folder)
    is_package = not requirements or bool(declared and (declared.has_commands or (folder / "src").is_dir()))
    is_declared = bool(project and declared and declared.file == project.file)
    is_empty = bool(declared and declared.requires == ())
    if project and is_locked(project):
        draft.follow(folder)
    elif environment := next(filter(environment_in, environments), None):
        read_file(draft, environment)
    elif project and is_package and not (is_declared and is_empty and (requirements or not project.extras)):
        draft.follow(folder)
    elif declared and is_package and not is_empty:
        draft.declared_project(declared, Position(declared.file), editable=True)
        if declared.requires is None:  # most such projects read it from there
            _take_stack_and_indexes(draft, requirements)
    elif requirements or others:
        read_file(draft, [*requirements, *others][0])
        if declared and declared.requires and declared.file not in draft.read:
            draft.follow(folder, install=False) if is_declared else _take_dependencies(draft, declared)


def name_unread(draft: Draft, folder: Path) -> None:
    declared = declaration_in(folder)
    listed = [declared.file] if declared and declared.requires != () else []
    listed += [path for paths in _lists_in(folder) for path in paths] + sorted(folder.glob("requirements*/*.txt"))
    listed += [*sorted(folder.glob("requirements?*.txt")), *sorted(folder.glob("Dockerfile?*"))]
    rivals = [path for path in project_files(folder) if path.name not in DECLARING_FILES]
    lists, locks = (
        [path.relative_to(folder).as_posix() for path in dict.fromkeys(paths) if path not in draft.read]
        for paths in (listed, rivals)
    )
    if lists:
        draft.note(folder, msg("did not read {0}; to add one, name it with another --from", abbreviate(lists)))
    if locks:
        draft.note(folder, msg("did not read {0}; to follow one, name it under `project:`", abbreviate(locks)))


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
    draft.hints += other.hints
    draft.conditional += [wanted._replace(line="") for wanted in other.conditional]
    draft.named |= other.named


def read_imports(draft: Draft, folder: Path) -> None:
    """Take the packages from the code's imports."""
    imports = [entry for entry in draft.code.imports if not entry.is_indented and folder in entry.where.file.parents]
    frameworks = {load_framework(name).module or name for name in framework_names()}
    modules = sorted({entry.module for entry in imports} - frameworks)
    rest = [name for name in modules if not stack_by_sign("modules", name)]
    if imports:
        draft.note(folder, msg("it has no file that names its packages, so they are taken from its imports"))
    for name in filter(None, [*map(distribution_of, rest), *sorted({implied_by(entry.name) for entry in imports})]):
        draft.pip_line(Text(name, Position(folder)))
    if unknown := [name for name in rest if not distribution_of(name)]:
        what = msg("left out {0}, which it imports: add their packages under `pip:`", abbreviate(unknown, 20))
        draft.note(folder, what)
