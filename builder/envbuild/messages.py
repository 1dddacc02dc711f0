"""Messages, and their text in the user's language.

They are translated where they are shown, so JSON, locks and reports are the same in every language. A template is
looked up whole in the gettext catalog. Its arguments stay as they are, unless they are messages themselves.
"""

import gettext
import os
import re
from functools import cache
from pathlib import Path
from typing import Literal

from envbuild.payload.messages import Message, filled, joined, message_from, msg, plural, verbatim

__all__ = ["Line", "Message", "is_english", "joined", "message_from", "msg", "plural", "translated", "verbatim"]

Line = Message | Literal[""]  # a message, or none
_CHINESE = "[\u3001-\u9fff\uff01-\uff1f]"  # characters and punctuation
_FULL_WIDTH = {"; ": "；", ": ": "：", ", ": "，"}


@cache
def _catalog() -> gettext.NullTranslations:
    languages = [os.environ["ENVBUILD_LANG"]] if os.environ.get("ENVBUILD_LANG") else None
    return gettext.translation("envbuild", Path(__file__).with_name("locale"), languages, fallback=True)


def is_english() -> bool:
    return not _catalog().info()


def translated(text: str) -> str:
    """Return a message in the user's language, and any other text as it is."""
    if not isinstance(text, Message) or not text.template or is_english():
        return text
    arguments = {name: translated(value) for name, value in text.arguments.items()}
    template = _catalog().gettext(text.template)
    for name, words in arguments.items():
        if words != text.arguments[name]:
            template = _fitted(template, rf"\{{{name}\}}", words)
    return filled(template, arguments)


def _fitted(template: str, field: str, words: str) -> str:
    """Suit the spaces and punctuation around a field to the Chinese words that will fill it."""
    if re.match(_CHINESE, words):
        template = re.sub(rf"(?<={_CHINESE}) (?={field})", "", template)
    if re.match(_CHINESE, words[-1:]):
        template = re.sub(rf"(?<={field}) (?={'[^ ]' if words.endswith('。') else _CHINESE})", "", template)
    return re.sub(rf"(?<={field})[;:,] (?=\{{)", lambda mark: _FULL_WIDTH[mark[0]], template)
