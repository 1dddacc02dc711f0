"""Messages as data: a template and its arguments. It lies here since the checks inside an image make them too."""

import re
from typing import Any, Callable, Dict, Iterable, Mapping, Tuple

_FIELD = re.compile(r"\{(\w+)\}")
_MAX_DEPTH = 20


class Message(str):
    """Its text is the English. `{0}` or `{name}` in the template stands for an argument; other braces are text."""

    template = ""
    arguments: Mapping[str, str] = {}

    def __new__(cls, template: str, arguments: Mapping[str, object]) -> "Message":
        texts = {name: value if isinstance(value, Message) else str(value) for name, value in arguments.items()}
        message = super().__new__(cls, filled(template, texts))
        message.template, message.arguments = str(template), texts
        return message

    def __getnewargs__(self) -> Tuple[str, Mapping[str, str]]:  # type: ignore[override]
        return self.template, self.arguments

    def with_arguments(self, change: Callable[[str], str]) -> "Message":
        """Apply a function, such as one that hides secrets, to every argument that is not itself a message."""
        arguments = {
            name: value.with_arguments(change) if isinstance(value, Message) else change(value)
            for name, value in self.arguments.items()
        }
        return Message(self.template, arguments)

    def as_data(self) -> Dict[str, Any]:
        """Return it as plain JSON data, which `message_from` reads."""
        arguments = {
            name: value.as_data() if isinstance(value, Message) else value for name, value in self.arguments.items()
        }
        return {"template": self.template, "arguments": arguments}


def filled(template: str, arguments: Mapping[str, str]) -> str:
    return _FIELD.sub(lambda field: arguments.get(field.group(1), field.group(0)), template)


def msg(template: str, *arguments: object) -> Message:
    """Make a message of a whole sentence. The template must be a literal, so that it can be extracted."""
    return Message(template, {str(place): value for place, value in enumerate(arguments)})


def plural(count: int, one: str, many: str, *arguments: object) -> Message:
    """Like `msg`, with the count as `{0}`."""
    return msg(one if count == 1 else many, "{:,}".format(count), *arguments)


def verbatim(text: object) -> Message:
    """Wrap someone else's words, or a bare name, where a message is wanted."""
    return text if isinstance(text, Message) else Message("{0}", {"0": text})


def joined(parts: Iterable[str], separator: str = "\n") -> Message:
    """Join messages, each of which is translated alone. Empty parts are left out."""
    kept = {str(place): part for place, part in enumerate(filter(None, parts))}
    return Message(separator.join("{" + name + "}" for name in kept), kept)


def message_from(text: str, data: Any) -> Message:
    """Restore a stored message. If the data is absent, or does not give that text, the text stands as it is."""

    def restored(node: Any, depth: int) -> str:
        if isinstance(node, str):
            return node
        template, length = node["template"], 0
        arguments: Dict[str, str] = {}
        if depth > _MAX_DEPTH or not template.replace("\n", "").isprintable():
            raise ValueError
        for name in filter(node["arguments"].__contains__, _FIELD.findall(template)):
            if name not in arguments:
                arguments[name] = restored(node["arguments"][name], depth + 1)
            length += len(arguments[name])
            if length > len(text):  # a few nested fields can stand for gigabytes
                raise ValueError
        return Message(template, arguments)

    try:
        message = restored(data, 0)
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        return verbatim(text)
    return verbatim(message if message == text else text)
