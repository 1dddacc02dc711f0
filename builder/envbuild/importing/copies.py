"""What a Dockerfile's COPY and ADD put in the image, and what its `rm` takes out again."""

import glob
import os
import posixpath
import re
import shlex
import tarfile
import zlib
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from envbuild.errors import Position
from envbuild.importing.draft import Draft
from envbuild.importing.instructions import Instruction
from envbuild.messages import Line, msg
from envbuild.recipe.text import real_path

_WILDCARD = r"(\*|\?|\[[\w!.-]+\])"


class _Copy(NamedTuple):
    source: Path
    places: tuple[PurePosixPath, ...]  # two for a file whose destination may be a folder of the base
    where: Position
    entry: dict[str, Any]  # for `files:`; empty if it is not carried over
    chmod: str = ""


def in_folder(folder: PurePosixPath, path: str) -> PurePosixPath:
    """Return the absolute path in the image, without `..`."""
    return PurePosixPath("/", posixpath.normpath(folder / path).lstrip("/"))


class Copies:
    def __init__(self, draft: Draft, dockerfile: Path, context: Path) -> None:
        self.draft, self.dockerfile, self.context = draft, dockerfile, context
        self.copies: list[_Copy] = []
        self.mounts: dict[PurePosixPath, Path] = {}  # of the RUN that is being read
        self.removed: list[PurePosixPath] = []  # patterns for parts of copied folders

    def in_context(self, typed: str) -> Path:
        return self.context / in_folder(PurePosixPath("/"), typed).relative_to("/")

    def add(self, instruction: Instruction, words: list[str], workdir: PurePosixPath) -> None:
        """Carry over one COPY or ADD."""
        *typed, destination = words or [""]
        where, said = instruction.where, " ".join([instruction.name, *words])
        matches = [self._matches(source) for source in typed]
        if "from" in instruction.flags or not matches or not all(matches):
            self.draft.leave_out(where, said, msg("it is no file of this folder"))
            return
        sources = [path for paths in matches for path in paths]
        self.draft.count(where, len(sources))
        place = in_folder(workdir, destination)
        is_folder = destination.endswith("/") or len(sources) > 1 or workdir.is_relative_to(place)
        for source in sources:
            entry: dict[str, Any] = {"from": self.draft.relative(source), "to": str(place)}
            places: tuple[PurePosixPath, ...] = (place,)
            if instruction.name == "ADD" and _is_tar(source):
                entry["unpack"] = True
            elif source.is_file() and is_folder:
                entry["to"], places = posixpath.join(place, ""), (place / source.name,)
            elif source.is_file() and place.name != source.name:
                places = (place, place / source.name)
            copy = _Copy(source, places, where, entry)
            if why := self._obstacle(instruction, source, has_wildcard=bool(re.search(_WILDCARD, "".join(typed)))):
                self.draft.leave_out(where, said, why)
                copy = copy._replace(entry={})
            self.copies.append(self._with_flags(copy, instruction) if copy.entry else copy)
            if any(_starts_alike(pattern, places[0]) for pattern in self.removed):
                self.draft.note(where, msg("an earlier `rm` now runs after this copy, as all of `run:` does; check it"))

    def _matches(self, typed: str) -> list[Path]:
        """Return the files that a source names. A link that leads out of the context names none."""
        paths = [self.context]
        for part in self.in_context(typed).relative_to(self.context).parts:
            names = [part, f".{part}"] if part.startswith("*") else [part]  # Docker's `*` matches a leading dot too
            paths = [path / found for path in paths for name in names for found in glob.glob(name, root_dir=path)]
        context = real_path(self.context)
        return sorted(path for path in paths if path.exists() and real_path(path).is_relative_to(context))

    def _obstacle(self, instruction: Instruction, source: Path, has_wildcard: bool) -> Line:
        """Say why a `files:` entry could bring other files than Docker does. Empty if it would not."""
        if unknown := sorted(instruction.flags.keys() - {"chmod", "chown", "link"}):
            return msg("a recipe has nothing like `--{0}`", unknown[0])
        if instruction.name == "ADD" and source.suffix in (".zst", ".tzst"):
            return msg("`files:` cannot unpack zstd")
        own = self.dockerfile.with_name(f"{self.dockerfile.name}.dockerignore")
        rules = own if own.is_file() else self.context / ".dockerignore"
        is_in_project = self.context.is_relative_to(self.draft.destination.parent)
        is_read = rules != own and (source == self.context or is_in_project)
        if rules.is_file() and (has_wildcard or (source.is_dir() and not is_read)):
            return msg("{0} would not apply to it; name what the image needs under `files:`", rules.name)
        return ""

    def _with_flags(self, copy: _Copy, instruction: Instruction) -> _Copy:
        for owner in instruction.flags.get("chown", ()):
            why = msg("root owns what is copied, except in the user's home and working folder")
            self.draft.leave_out(copy.where, f"--chown={owner}", why)
        for mode in instruction.flags.get("chmod", ()):
            if re.fullmatch(r"[0-7]{3,4}", mode) and _is_one_file(copy) and len(copy.places) == 1:
                return copy._replace(chmod=shlex.join(["chmod", mode, str(copy.places[0])]))
            self.draft.leave_out(copy.where, f"--chmod={mode}", msg("put a `chmod` under `run:`"))
        return copy

    def local(self, place: PurePosixPath) -> Path | None:
        """Return the file of this machine that the build would have found at that place."""
        sources = [(top, copy.source) for copy in self.copies for top in copy.places]
        for top, source in reversed([*sources, *self.mounts.items()]):
            if place.is_relative_to(top) and os.path.exists(path := source / place.relative_to(top)):
                return path
        return None

    def remove(self, pattern: PurePosixPath, where: Position) -> bool:
        """Carry over an `rm` of what was copied. False if it names nothing of that."""
        gone = [copy for copy in self.copies if any(_covers(pattern, place) for place in copy.places)]
        self.copies = [copy for copy in self.copies if copy not in gone]
        for copy in (copy for copy in gone if copy.entry):
            name = os.path.relpath(copy.source, self.context)
            self.draft.note(copy.where, msg("left out the copy of {0}: line {1} removes it", name, where.line))
        folders = [copy.places[0] for copy in self.copies if copy.entry and not _is_one_file(copy)]
        if is_part := any(_is_inside(pattern, folder) for folder in folders):
            self.removed.append(pattern)
            what = msg("`run:` removes {0}, and a layer still holds it; name it in .dockerignore", pattern)
            self.draft.note(where, what)
        return bool(gone) or is_part

    def finish(self) -> None:
        """Write `files:`, and the commands that go with it."""
        for copy in self.copies:
            if copy.entry:
                self.draft.keys.setdefault("files", []).append(copy.entry)
            if copy.chmod:
                self.draft.add("run", copy.chmod)
        for pattern in self.removed:
            pieces = re.split(_WILDCARD, str(pattern))
            quoted = (piece if number % 2 or not piece else shlex.quote(piece) for number, piece in enumerate(pieces))
            self.draft.add("run", f"rm -rf {''.join(quoted)}")


def _is_one_file(copy: _Copy) -> bool:
    return copy.source.is_file() and "unpack" not in copy.entry


def _starts_alike(pattern: PurePosixPath, place: PurePosixPath) -> bool:
    """Whether their common parts match. As in a shell, a wildcard matches no leading dot."""
    pairs = zip(pattern.parts, place.parts, strict=False)
    return all(fnmatchcase(name, part) and (part.startswith(".") or not name.startswith(".")) for part, name in pairs)


def _covers(pattern: PurePosixPath, place: PurePosixPath) -> bool:
    return len(pattern.parts) <= len(place.parts) and _starts_alike(pattern, place)


def _is_inside(pattern: PurePosixPath, place: PurePosixPath) -> bool:
    return len(pattern.parts) > len(place.parts) and _starts_alike(pattern, place)


def _is_tar(path: Path) -> bool:
    """Whether ADD would unpack it, which goes by its content and not its name."""
    with suppress(OSError, EOFError, zlib.error):
        return path.is_file() and tarfile.is_tarfile(path)
    return False
