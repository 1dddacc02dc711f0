"""What runs inside images, in Python 3.6 syntax. It imports nothing else of envbuild."""

import json
import os
from typing import Any, Dict

# In an image: the folder that holds expect.json and the `envbuild` package. `python HOME NAME` runs that module.
HOME = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
EXPECT_FILE = os.path.join(HOME, "expect.json")


def read_json(path: str) -> Any:
    with open(path, encoding="utf-8") as stream:
        return json.load(stream)


def read_text(path: str) -> str:
    """Return a file's text, or "" if it is absent or closed to this user."""
    try:
        with open(path, encoding="utf-8", errors="replace") as stream:
            return stream.read()
    except OSError:
        return ""


def facts_file(folder: str, rank: int = 0) -> str:
    """Return the file in which a child process leaves what it saw."""
    return os.path.join(folder, "facts-{}.json".format(rank))


def write_facts(facts: Dict[str, Any], folder: str, rank: int = 0) -> None:
    with open(facts_file(folder, rank), "w") as stream:
        json.dump(facts, stream)
