"""The real cards that a job gets, and what it needs where it gets none."""

from pathlib import Path
from string import Template

from envbuild.catalog.stacks import load_stack, stack_names
from envbuild.catalog.stacks.host import Cards, find_cards
from envbuild.engines.model import Image
from envbuild.engines.protocol import Engine
from envbuild.messages import msg
from envbuild.progress import say
from envbuild.simulate.cluster import Cluster


def env_without_driver(project: Path, image: Image, labelled: str) -> dict[str, str]:
    """Return variables that let the framework import with no card. An unlabelled image's own show its stack."""
    env: dict[str, str] = {}
    for name in stack_names():
        stack = load_stack(name, project)
        folders = (Template(folder).safe_substitute(image.env) for folder in stack.stub_folders(image.arch))
        if stubs := [folder for folder in folders if "$" not in folder]:
            env["LD_LIBRARY_PATH"] = ":".join(filter(None, [image.env.get("LD_LIBRARY_PATH"), *stubs]))
        if stubs or name == labelled:
            for flavour in stack.flavours.values():
                env |= flavour.probe.cpu_env
    return env


def share_cards(
    project: Path, engine: Engine, image: Image, cluster: Cluster, wanted: tuple[int, ...]
) -> tuple[tuple[int, ...], list[Cards]]:
    """Return the real cards that the job gets, and each node's share."""
    host, needed = load_stack(cluster.stack, project).host, cluster.nodes * cluster.cards
    usable = engine.has_host_cards and image.arch == engine.arch
    found = find_cards(host, wanted).numbers if usable or wanted else ()
    if len(found) < needed:
        if host.cards:
            say(msg("The job gets no real card: it asks for {0}, and this machine has {1}", needed, len(found)))
        return (), [Cards()] * cluster.nodes
    shares = [found[start : start + cluster.cards] for start in range(0, needed, cluster.cards)]
    return found[:needed], [find_cards(host, share) for share in shares]
