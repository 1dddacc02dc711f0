"""Reading a recipe file with all that it extends."""

from pathlib import Path
from typing import NoReturn, cast

from envbuild.arch import MACHINES, canonical_arch
from envbuild.errors import InputError, Position, Problem, RecipeError, suggestion
from envbuild.messages import Line, Message, msg
from envbuild.recipe.convert import Converter, expand_shorthand
from envbuild.recipe.find import find_recipe, shipped_folder
from envbuild.recipe.merge import IsAlias, merge
from envbuild.recipe.model import Recipe
from envbuild.recipe.nodes import Map, YamlNode, read_tree
from envbuild.recipe.shapes import Kind
from envbuild.recipe.text import Text, position_of

MAX_EXTENDS_DEPTH = 16


class RecipeFile:
    """A recipe as written. `problems` holds its mistakes; what was wrong is left out of the typed recipes."""

    def __init__(self, path: Path, project: Path, is_alias: IsAlias) -> None:
        self._is_alias = is_alias
        self.path = path
        self.name = path.stem
        self.problems: list[Problem] = []
        if not self.name.isprintable() or "<" in self.name:  # it is written into comments, labels and paths
            raise InputError("bad-name", msg("{0} cannot name a recipe", repr(self.name)), msg("rename the file"))
        self.chain: list[Path] = []  # this file, then what it extends
        self._layers: list[tuple[Map, dict[str, Map]]] = []  # the furthest ancestor first
        self._read(path, project)
        self.common = self._convert("")
        special = {arch for _, only in self._layers for arch in only}
        self._by_arch = {arch: self._convert(arch) for arch in special}

    def for_arch(self, arch: str) -> Recipe:
        return self._by_arch.get(arch, self.common)

    def own_values(self, arch: str) -> dict[str, list[YamlNode]]:
        """Return what its files say, by key. Shipped recipes that a user's extends are left out, being envbuild's."""
        values: dict[str, list[YamlNode]] = {}
        for path, (keys, only) in zip(reversed(self.chain), self._layers, strict=True):
            if path.parent == shipped_folder().resolve() != self.path.parent:
                values["extends"] = [Text(path.stem, Position(path))]
                continue
            for key, value in (*keys.items(), *only.get(arch, {}).items()):
                values.setdefault(str(key), []).append(value)
        return values

    def _read(self, path: Path, project: Path) -> None:
        self.chain.append(path)
        tree = read_tree(path, self.problems)
        for key in [key for key in tree if key.startswith("x-")]:  # a place for anchors
            del tree[key]
        only, parent = tree.pop("only", None), tree.pop("extends", None)
        self._layers.insert(0, (self._expand(tree), self._only(only)))
        if parent is None:
            return
        if not isinstance(parent, Text):
            self._stop(parent.where, "bad-extends", msg("`extends` takes one recipe"), msg("write its name or path"))
        try:
            found = find_recipe(parent, project, named_in=path)
        except InputError as error:
            self._stop(parent.where, error.code, error.what, error.fix)
        if found in self.chain:
            what = msg("`extends` has a cycle: {0}", " -> ".join(link.name for link in [*self.chain, found]))
            self._stop(parent.where, "bad-extends", what, msg("remove one of these links"))
        if len(self.chain) > MAX_EXTENDS_DEPTH:
            what = msg("`extends` goes more than {0} deep", MAX_EXTENDS_DEPTH)
            self._stop(parent.where, "bad-extends", what, msg("join some recipes"))
        self._read(found, project)

    def _stop(self, where: Position, code: str, what: Message, fix: Line) -> NoReturn:
        raise RecipeError([*self.problems, Problem(where, code, what, fix)]) from None

    def _expand(self, tree: Map) -> Map:
        return cast(Map, expand_shorthand(tree, Kind(Recipe), "", self.problems))

    def _only(self, only: YamlNode) -> dict[str, Map]:
        if only is None:
            return {}
        if not isinstance(only, Map) or not all(isinstance(keys, Map) for keys in only.values()):
            what, fix = msg("`only` takes keys by architecture"), msg("write `only: {arm64: {…}}`")
            self.problems.append(Problem(only.where, "bad-value", what, fix))
            return {}
        result = {}
        for name, keys in only.items():
            assert isinstance(keys, Map)
            where = position_of(name, only.where)
            if canonical_arch(name) not in MACHINES:
                what = msg("unknown architecture `{0}`", name)
                self.problems.append(Problem(where, "unknown-name", what, suggestion(name, MACHINES)))
            for key in keys.keys() & {"arch", "extends"}:
                what = msg("`{0}` cannot differ by architecture", key)
                self.problems.append(Problem(where, "bad-value", what, msg("move it out of `only`")))
            result[canonical_arch(name)] = self._expand(keys)
        return result

    def _convert(self, arch: str) -> Recipe:
        tree = Map(Position(self.path, 1, 1), {})
        for keys, only in self._layers:
            tree = merge(tree, keys, self._is_alias)
            if arch in only:
                tree = merge(tree, only[arch], self._is_alias)
        recipe: Recipe = Converter(self.problems).section(tree, Recipe, "")
        return recipe
