"""Starting the checks inside an image, the way that its target starts a job."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from envbuild.archives import Content
from envbuild.catalog.stacks.host import Cards
from envbuild.checks.context import CheckContext
from envbuild.engines.model import ContainerSpec
from envbuild.engines.protocol import Container
from envbuild.errors import InputError, shown
from envbuild.messages import msg
from envbuild.simulate.cluster import Cluster
from envbuild.simulate.node import node
from envbuild.simulate.transfer import folder_members, with_data


def cluster_of(context: CheckContext) -> Cluster:
    return Cluster(context.expect.target, context.expect.stack, code_name=Path(context.own.code).name or "code")


@contextmanager
def started_as_a_job(
    context: CheckContext, command: tuple[str, ...], cards: Cards, env: Mapping[str, str] | None = None
) -> Iterator[Container]:
    """Create the container, with the recipe's `smoke.code` and `smoke.data`; the caller runs it."""
    own, cluster = context.own, cluster_of(context)
    spec = ContainerSpec(context.image, command, cards=cards, env=env or {})
    files: dict[str, Content] = {}
    if own.code:
        files = folder_members(Path(own.code), cluster.code, [Path(own.data)])
    if own.data:
        if not Path(own.data).is_dir():
            what = msg("`smoke.data` names {0}, which is not a folder", shown(Path(own.data)))
            raise InputError("file-missing", what, msg("put the data there"))
        spec, data = with_data(context.engine, spec, cluster, Path(own.data), [])
        files |= data
    as_a_node = context.target.managed or files
    with node(context.engine, spec, cluster, 0, files) if as_a_node else context.engine.container(spec) as box:
        yield box
