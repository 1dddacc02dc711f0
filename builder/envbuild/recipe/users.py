"""Docker's USER, in a recipe's terms."""

import re


def is_root(user: str) -> bool:
    return user.partition(":")[0] in ("", "0", "root")


def recipe_user(user: str) -> str:
    """Drop the group, unless it is UID:GID, the only form in which `user:` takes one."""
    return user if re.fullmatch(r"\d+:\d+", user) else user.partition(":")[0]
