"""Reading a recipe file with all that it extends."""

from pathlib import Path
from typing import NamedTuple, NoReturn, cast

from envbuild.arch import MACHINES, canonical_arch
from envbuild.errors import InputError, Position, Problem, RecipeError, suggestion
from envbuild.messages import Line, Message, msg
from envbuild.recipe.convert import Converter, expand_shorthand
from envbuild.recipe.find import find_recipe, shipped_folder
from envbuild.recipe.merge import IsAlias, merge, removed_names
from envbuild.recipe.model import Recipe
from envbuild.recipe.nodes import Items, Map, YamlNode, read_tree
from envbuild.recipe.shapes import Kind
from envbuild.recipe.text import Text, position_of

MAX_EXTENDS_DEPTH = 16
MAX_EXTENDED = 64


class _Layer(NamedTuple):
    """What one file says."""

    keys: Map
    only: dict[str, Map]
    parents: list[Path]


class RecipeFile:
    """A recipe as written. `problems` holds its mistakes; what was wrong is left out of the typed recipes."""

    def __init__(self, path: Path, project: Path, is_alias: IsAlias, tree: Map | None = None) -> None:
        """`tree` stands in for the text of a file that is yet to be written."""
        self._is_alias = is_alias
        self._project = project
        self.path = path
        self.name = path.stem
        self.problems: list[Problem] = []
        if not self.name.isprintable() or "<" in self.name:  # it is written into comments, labels and paths
            raise InputError("bad-name", msg("{0} cannot name a recipe", repr(self.name)), msg("rename the file"))
        self._layers: dict[Path, _Layer] = {}  # each is laid over those before it
        self._read([path], read_tree(path, self.problems) if tree is None else tree)
        self.chain = list(reversed(self._layers))  # this file, then all that it extends; the first to set a key wins
        self.common = self._convert("")
        special = {arch for layer in self._layers.values() for arch in layer.only}
        self._by_arch = {arch: self._convert(arch) for arch in special}

    def for_arch(self, arch: str) -> Recipe:
        return self._by_arch.get(arch, self.common)

    def removed(self, key: str, arch: str) -> set[str]:
        """Return the names that any of its files removes from that key's list."""
        maps = (keys for layer in self._layers.values() for keys in (layer.keys, layer.only.get(arch)) if keys)
        return {name for keys in maps for name in removed_names(keys.get(key))}

    def own_values(self, arch: str) -> dict[str, list[YamlNode]]:
        """Return what its files say, by key. Shipped recipes that a user's extends are left out, being envbuild's."""
        shipped = shipped_folder().resolve()
        own = {path: layer for path, layer in self._layers.items() if not path.parent == shipped != self.path.parent}
        named = {parent for layer in own.values() for parent in layer.parents}
        values: dict[str, list[YamlNode]] = {}
        for path, layer in self._layers.items():
            if path in own:
                for key, value in (*layer.keys.items(), *layer.only.get(arch, {}).items()):
                    values.setdefault(str(key), []).append(value)
            elif path in named:
                values.setdefault("extends", [])
                for earlier in values.values():  # it may override any of them, so its place counts
                    earlier.append(Text(path.stem, Position(path)))
        return values

    def _read(self, trail: list[Path], tree: Map) -> None:
        """Add the last file of `trail`, after those of its ancestors that are not there yet."""
        for key in [key for key in tree if key.startswith("x-")]:  # a place for anchors
            del tree[key]
        only, extends = tree.pop("only", None), tree.pop("extends", None)
        layer = _Layer(self._expand(tree), self._only(only), [])
        for name in extends if isinstance(extends, Items) else [extends]:
            if name is not None:
                layer.parents.append(self._read_parent(trail, name))
        self._layers[trail[-1]] = layer

    def _read_parent(self, trail: list[Path], name: Text | Map | Items) -> Path:
        if not isinstance(name, Text):
            what = msg("`extends` takes a recipe or a list of recipes")
            self._stop(name.where, "bad-extends", what, msg("write each one's name or path"))
        try:
            found = find_recipe(name, self._project, named_in=trail[-1])
        except InputError as error:
            self._stop(name.where, error.code, error.what, error.fix)
        if found in self._layers:
            return found
        if found in trail:
            what = msg("`extends` has a cycle: {0}", " -> ".join(link.name for link in [*trail, found]))
            self._stop(name.where, "bad-extends", what, msg("remove one of these links"))
        if len(trail) > MAX_EXTENDS_DEPTH:
            what = msg("`extends` goes more than {0} deep", MAX_EXTENDS_DEPTH)
            self._stop(name.where, "bad-extends", what, msg("join some recipes"))
        if len(trail) + len(self._layers) > MAX_EXTENDED:
            what = msg("`extends` leads to more than {0} recipes", MAX_EXTENDED)
            self._stop(name.where, "bad-extends", what, msg("join some recipes"))
        self._read([*trail, found], read_tree(found, self.problems))
        return found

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
        for keys, only, _ in self._layers.values():
            tree = merge(tree, keys, self._is_alias)
            if arch in only:
                tree = merge(tree, only[arch], self._is_alias)
        recipe: Recipe = Converter(self.problems).section(tree, Recipe, "")
        return recipe
