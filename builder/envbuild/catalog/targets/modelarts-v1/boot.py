"""The base image's script downloads the code from a bucket, so a simulated job does the rest without it."""

from collections.abc import Callable
from pathlib import PurePosixPath

from envbuild.errors import Failed, InputError
from envbuild.messages import msg
from envbuild.progress import say, warn

SCRIPT = "/home/work/run_train.sh"
DOWNLOADER = "/home/work/modelarts-downloader.py"
SCHEME, NEWER_SCHEME = "s3://", "obs://"  # every downloader understands the first


def stand_in(command: list[str], code_folder: str, read: Callable[[str], str]) -> list[str]:
    """Return the command that replaces the platform's script. `read` gives a file of the image."""
    if SCRIPT not in command[:2]:
        return []
    words = command[command.index(SCRIPT) + 1 :]
    if not read(SCRIPT):
        fix = msg("build it on one of the platform's own base images")
        raise Failed("needs-base-image", msg("the image has no {0}", SCRIPT), fix)
    from_bucket = bool(words) and "://" in words[0]
    if len(words) < (3 if from_bucket else 1):
        fix = msg("give it the code's bucket folder, FOLDER/SCRIPT.py and a log file")
        raise InputError("bad-boot-command", msg("{0} lacks arguments", SCRIPT), fix)
    _check_scheme(words[0], read(DOWNLOADER))
    say(msg("{0} needs a bucket, so it is not run: the code is copied in and started without it", SCRIPT))
    if not from_bucket:
        return words
    return ["envbuild-launch", "python", str(PurePosixPath(code_folder, words[1])), *words[3:]]


def _check_scheme(address: str, downloader: str) -> None:
    if not address.startswith(NEWER_SCHEME) or NEWER_SCHEME in downloader:
        return
    fix = msg("write {0}{1}: the same bucket and folder", SCHEME, address.removeprefix(NEWER_SCHEME))
    if SCHEME in downloader:
        what = msg("this image's {0} knows {1} and never mentions {2}", DOWNLOADER, SCHEME, NEWER_SCHEME)
        raise Failed("bad-boot-command", what, fix)
    warn(msg("older base images understand only {0}; if the download fails, {1}", SCHEME, fix))
