"""The distributions that this Python finds."""

import os
import re
import sys
from typing import Dict, List

_METADATA = re.compile(r"([^-]+)(?:-([^-]+?))?(-py.*?)?\.(dist-info|egg-info|egg)$")


def normal_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _names_in(folder: str) -> List[str]:
    return sorted(os.listdir(folder)) if os.path.isdir(folder) else []


def metadata_folder(distribution: str) -> str:
    """Return its .dist-info or .egg-info folder, or "" if it is not installed."""
    for folder in sys.path:
        for name in _names_in(folder):
            match = _METADATA.match(name)
            if match and normal_name(match.group(1)) == distribution:
                return os.path.join(folder, name)
    return ""


def installed_distributions() -> Dict[str, List[str]]:
    """Return the versions in the first folder of the search path that has each."""
    found = {}
    for folder in reversed(sys.path):
        here: Dict[str, List[str]] = {}
        for name in _names_in(folder):
            match = _METADATA.match(name)
            if match and match.group(2):
                here.setdefault(normal_name(match.group(1)), []).append(match.group(2))
        found.update(here)
    return found
