"""Keeping a project's credentials out of the recipe and the notes that `init` writes."""

import re
from collections.abc import Sequence

from envbuild.recipe.text import address_fault
from envbuild.secrets import credentials_in, holds_secret, may_have_token_in_path, names_credential, shown_value

# An address whose password has a slash in it is malformed, and its login is no less private.
_ODD_LOGIN = re.compile(r"(?<=://)[^\s/:]*:(?!\d+/)[^\s/@]*/[^\s@]{0,200}@")


def is_secret(name: str, value: str) -> bool:
    """Whether a value may be a credential. Stricter than a recipe's check, since nobody has read this value yet."""
    has_login = holds_secret(value) or bool(_ODD_LOGIN.search(value))
    return bool(value) and (has_login or names_credential(name) or bool(credentials_in(name, value)))


def has_token_in_path(url: str) -> bool:
    return not address_fault(url) and may_have_token_in_path(re.sub(r"\$\{\w+\}", "0", url))


def hidden(text: str) -> str:
    """Hide the credentials in a piece of the project's text."""
    text = _ODD_LOGIN.sub("***@", text)
    return shown_value("", re.sub(r"(://[^/\s]*/)[^\s`]*", _without_token, text))


def _without_token(url: re.Match[str]) -> str:
    return f"{url[1]}***" if has_token_in_path(f"https{url[0]}") else url[0]


def hidden_words(words: Sequence[str]) -> str:
    """Join a command's words. A credential is hidden first, while it is still clear where it ends."""
    shown = []
    for before, word in zip(["", *words], words, strict=False):
        name, equals, value = word.partition("=")
        is_login = before in ("-u", "--user") and ":" in word
        if is_login or (before.startswith("--") and "=" not in before and _is_written_out(before, word)):
            word = "***"
        elif equals and re.fullmatch(r"[\w.-]+", name) and _is_written_out(name, value):
            word = f"{name}=***"
        shown.append(word)
    return " ".join(shown)


def _is_written_out(name: str, value: str) -> bool:
    return not value.startswith(("$", "-", "=")) and names_credential(name)
