"""One quoting function for each syntax that users' text is written into."""

import json
import re
import shlex
from collections.abc import Iterable

import yaml

# `$$`, a reference, or something that only looks like one.
VARIABLE_SYNTAX = re.compile(r"\$\$|\$\{([A-Za-z_]\w*)\}|\$[A-Za-z_{]\w*", re.A)


def shell_words(*words: str) -> str:
    return shlex.join(words)


def dockerfile_escape(text: str) -> str:
    """Escape text for the inside of a double-quoted ENV or LABEL value. The syntax has no way to hold a line break."""
    if "\n" in text or "\r" in text:
        raise ValueError("a Dockerfile value cannot hold a line break")
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$")


def dockerfile_string(text: str) -> str:
    return f'"{dockerfile_escape(text)}"'


def dockerfile_variable(value: str, before: str = "") -> str:
    """Quote a recipe's value, whose `${NAME}` stays a reference. It goes in front of the search path `before`."""
    text, end = "", 0
    for match in VARIABLE_SYNTAX.finditer(value):
        text += dockerfile_escape(value[end : match.start()])
        text += match[0] if match[1] else dockerfile_escape(match[0].replace("$$", "$"))
        end = match.end()
    text += dockerfile_escape(value[end:])
    if before:
        text += f"${{{before}:+:${before}}}"
    return f'"{text}"'


def dockerfile_array(words: Iterable[str]) -> str:
    """Write the JSON form of RUN, CMD and ENTRYPOINT. `<` is escaped so that nothing looks like a here-document."""
    return json.dumps(list(words), ensure_ascii=False).replace("<", "\\u003c")


def dockerfile_comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.splitlines() or [""])


def json_text(value: object) -> str:
    """Write JSON. For strings and lists of them, that is also TOML and YAML."""
    return json.dumps(value, ensure_ascii=False)


def yaml_text(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=120).rstrip("\n")
