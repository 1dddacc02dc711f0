"""The boot command: one line for a shell, as it would be typed into the platform's console."""

import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from envbuild.catalog.targets.job import boot_stand_in
from envbuild.messages import msg
from envbuild.payload.messages import filled
from envbuild.progress import warn
from envbuild.quoting import shell_words
from envbuild.simulate.cluster import Cluster

# A container's first process ignores signals for which it has no handler, its own abort() included.
_FIRST_PROCESS = """trap 'exec 2>/dev/null; kill -TERM $job' TERM INT HUP
"$(command -v bash || echo sh)" -c "$1" & job=$!
until wait $job; status=$?; ! kill -0 $job 2>/dev/null; do :; done
exit $status"""


class Boot(NamedTuple):
    line: str
    needs_launcher: bool = False  # it stands in for a script of the base image

    def command(self, arguments: Sequence[str]) -> tuple[str, ...]:
        return "/bin/sh", "-c", _FIRST_PROCESS, "sh", " ".join([self.line, *map(shell_words, arguments)])


def boot_command(
    words: Sequence[str], cluster: Cluster, has_code: bool, read: Callable[[str], str], has_network: bool = False
) -> Boot:
    """Make the boot command of one shell line, or of a program and its arguments. `read` gives an image's file."""
    variables = cluster.variables(0)
    line = words[0].strip() if len(words) == 1 else " ".join(_quoted(word, variables) for word in words)
    code_folder = str(PurePosixPath(cluster.code).parent)
    instead = boot_stand_in(cluster.target, _split(line), code_folder, read)
    if not has_network:
        _warn_of_buckets(shell_words(*instead) if instead else line, cluster)
    if instead:
        return Boot(shell_words(*instead), needs_launcher=instead[0] == "envbuild-launch")
    ways_to_name_it = [code_folder + "/", *(name for name, value in variables.items() if value == code_folder)]
    if has_code and not any(way in line for way in ways_to_name_it):
        as_typed = filled(cluster.layout.code_as_typed, {"code_name": cluster.code_name}) or cluster.code
        line = f"cd {_quoted(as_typed, variables)} && {line}"
    return Boot(line)


def _quoted(word: str, variables: Collection[str]) -> str:
    """Quote a word, but for one of the platform's variables at its start or at the start of an option's value."""
    if found := _variable_in(word, variables):
        return word[: found.start("rest")] + (shell_words(found["rest"]) if found["rest"] else "")
    return shell_words(word)


def expanded(word: str, variables: Mapping[str, str]) -> str:
    """Return a word as a job's program would get it."""
    found = _variable_in(word, variables)
    return found["option"] + variables[found["braced"] or found["bare"]] + found["rest"] if found else word


def _variable_in(word: str, variables: Collection[str]) -> re.Match[str] | None:
    if not (names := "|".join(map(re.escape, variables))):
        return None
    reference = rf"\$(?:\{{(?P<braced>{names})\}}|(?P<bare>{names})\b)"
    return re.fullmatch(rf"(?P<option>(?:--[\w-]+=)?){reference}(?P<rest>.*)", word, re.S)


def _split(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError:
        return []  # the shell will say what is wrong


def _warn_of_buckets(line: str, cluster: Cluster) -> None:
    schemes = "|".join(map(re.escape, cluster.layout.bucket_schemes))
    if schemes and (bucket := re.search(rf"\b(?:{schemes})://[^\s'\"]*", line)):
        url = bucket[0]
        warn(msg("a simulated job has no network, so {0} is out of reach; pass folders with --data and --output", url))
