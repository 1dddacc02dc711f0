"""YAML to a tree in which every scalar is the text that was typed, with its position."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import yaml

from envbuild.errors import Position, Problem, RecipeError
from envbuild.lookalikes import lookalikes, syntax_problems
from envbuild.messages import Message, msg
from envbuild.recipe.text import Text, read_text, too_large

MAX_DEPTH = 20
MAX_NODES = 50_000
MAX_EXPANDED_CHARACTERS = 5_000_000

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Map(dict[str, "YamlNode"]):
    def __init__(self, where: Position, content: "Mapping[str, YamlNode]") -> None:
        super().__init__(content)
        self.where = where


class Items(list["YamlNode"]):
    def __init__(self, where: Position, content: "list[YamlNode]") -> None:
        super().__init__(content)
        self.where = where


# None is an explicit `null`. A key with nothing after it is left out, as if it had not been typed.
YamlNode = Text | Map | Items | None


def read_tree(path: Path, problems: list[Problem]) -> Map:
    text = read_text(path)
    try:
        tree = _Builder(path, problems).document(yaml.parse(text, Loader=_Loader))
    except yaml.YAMLError as error:
        raise RecipeError(syntax_problems(path, text, error)) from None
    if not isinstance(tree, Map):
        what, fix = msg("expected `key: value` lines"), msg("`envbuild init NAME` writes a first recipe")
        raise RecipeError(lookalikes(path, text) or [Problem(Position(path, 1, 1), "bad-syntax", what, fix)])
    return tree


class _Builder:
    """Builds from parser events, so that depth and alias expansion are bounded before they cost anything."""

    def __init__(self, path: Path, problems: list[Problem]) -> None:
        self.path = path
        self.problems = problems
        self.anchors: dict[str, tuple[YamlNode, int, int]] = {}
        self.nodes = self.characters = 0

    def document(self, events: Iterator[yaml.Event]) -> YamlNode:
        self.events = events
        trees = []
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                first = next(events)
                if not _is_empty(first):
                    trees.append(self.node(first, 0))
                if len(trees) > 1:
                    what = msg("a second YAML document starts here")
                    raise self.refusal(event, "bad-syntax", what, msg("keep one recipe in each file"))
        return trees[0] if trees else None

    def where(self, event: yaml.Event) -> Position:
        mark = event.start_mark
        return Position(self.path, mark.line + 1, mark.column + 1) if mark else Position(self.path)

    def refusal(self, event: yaml.Event, code: str, what: Message, fix: Message) -> RecipeError:
        return RecipeError([Problem(self.where(event), code, what, fix)])

    def count(self, event: yaml.Event, nodes: int, characters: int) -> None:
        self.nodes += nodes
        self.characters += characters
        if self.nodes > MAX_NODES or self.characters > MAX_EXPANDED_CHARACTERS:
            limits = f"{MAX_NODES:,}", f"{MAX_EXPANDED_CHARACTERS:,}"
            what = msg("the file has more than {0} values or {1} characters, aliases expanded", *limits)
            fix = msg("use fewer aliases; long package lists belong in a requirements file")
            raise self.refusal(event, "too-large", what, fix)

    def node(self, event: yaml.Event, depth: int) -> YamlNode:
        if depth > MAX_DEPTH:
            raise too_large(self.where(event), msg("this is nested more than {0} levels deep", MAX_DEPTH))
        anchor = getattr(event, "anchor", None)
        if isinstance(event, yaml.AliasEvent):
            if anchor not in self.anchors:
                what = msg("`*{0}` has no finished anchor before it", anchor)
                raise self.refusal(event, "bad-syntax", what, msg("quote it if it is text"))
            node, nodes, characters = self.anchors[anchor]
            self.count(event, nodes, characters)
            return node
        nodes, characters = self.nodes, self.characters
        self.count(event, 1, len(getattr(event, "value", "")))
        if isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value in ("null", "Null", "NULL", "~")
            node = None if is_null else Text(event.value, self.where(event))
        elif isinstance(event, yaml.SequenceStartEvent):
            items = [self.node(item, depth + 1) for item in self.children() if not _is_empty(item)]
            node = Items(self.where(event), items)
        else:
            node = self.mapping(event, depth)
        if anchor:
            self.anchors[anchor] = node, self.nodes - nodes, self.characters - characters
        return node

    def children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def mapping(self, start: yaml.Event, depth: int) -> Map:
        result = Map(self.where(start), {})
        seen: dict[str, Position] = {}
        for event in self.children():
            key = self.node(event, depth + 1)
            value_event = next(self.events)
            value = self.node(value_event, depth + 1)
            if not isinstance(key, Text):
                what, fix = msg("a key must be plain text"), msg("put it in quotes")
                self.problems.append(Problem(self.where(event), "bad-syntax", what, fix))
            elif key == "<<":
                for source in value if isinstance(value, Items) else [value]:
                    if isinstance(source, Map):
                        result.update({name: item for name, item in source.items() if name not in result})
                    else:
                        what, fix = msg("`<<` takes a map"), msg("write `<<: *anchor`")
                        self.problems.append(Problem(key.where, "bad-syntax", what, fix))
            elif key in seen:
                fix = msg("it is also on line {0}; keep one", seen[key].line)
                self.problems.append(Problem(key.where, "duplicate-key", msg("duplicate key `{0}`", key), fix))
            else:
                seen[key] = key.where
                # With no space after it, a colon is part of the key: keep those, so that they get reported.
                if not _is_empty(value_event) or ":" in key or "：" in key:
                    result[key] = value
        return result


def _is_empty(event: yaml.Event) -> bool:
    return isinstance(event, yaml.ScalarEvent) and not event.value and not event.style
