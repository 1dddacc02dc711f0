"""Python imports this as it starts, where the root is read-only and many jobs share one home."""

import os
from typing import Sequence


def prepare(caches: Sequence[str], job_ids: Sequence[str]) -> None:
    """Give each job caches of its own on the node's disk: their databases do not survive sharing over NFS."""
    # Frameworks ask for the user's name, and the image has no entry for this uid.
    os.environ.setdefault("USER", "user{}".format(os.getuid()))
    job = next(filter(None, map(os.environ.get, job_ids)), "shell")
    root = os.path.join(os.environ.get("TMPDIR") or "/tmp", "envbuild-{}-{}".format(os.getuid(), job))
    for name in (name for name in caches if name not in os.environ):
        folder = os.path.join(root, name.lower())
        try:
            os.makedirs(root, 0o700, exist_ok=True)
            if os.stat(root).st_uid == os.getuid():  # compiled code is loaded from there
                os.makedirs(folder, exist_ok=True)
                os.environ[name] = folder
        except OSError:
            pass  # the software then takes its own default
