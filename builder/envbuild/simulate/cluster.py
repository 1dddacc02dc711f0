"""The nodes of a simulated job: their names, addresses, variables and rank table."""

from dataclasses import dataclass
from functools import cached_property
from ipaddress import IPv4Address

from envbuild.catalog.targets.job import JobLayout, RankTable, load_job_layout
from envbuild.templates import render_template

JOB_NAME = "rehearsal"
MAX_NODES, MAX_CARDS = 64, 64


@dataclass(frozen=True)
class Cluster:
    target: str
    stack: str
    nodes: int = 1
    cards: int = 1  # on each node
    code_name: str = "code"

    @cached_property
    def layout(self) -> JobLayout:
        return load_job_layout(self.target)

    @property
    def code(self) -> str:
        return self.layout.code.format(code_name=self.code_name)

    @property
    def rank_table(self) -> RankTable | None:
        table = self.layout.rank_table
        return table if table and self.stack not in table.not_for else None

    def address(self, index: int) -> str:
        """Return a loopback address: the nodes share one network namespace, which holds nothing else."""
        return str(IPv4Address("127.0.0.1") + index)

    def name(self, index: int) -> str:
        return self.layout.node_name.format(job=JOB_NAME, index=index)

    def host(self, index: int) -> str:
        return self.layout.host_name.format(job=JOB_NAME, index=index)

    def addresses(self) -> dict[str, str]:
        """Map each node's names to its address."""
        nodes = range(self.nodes)
        return {name: self.address(index) for index in nodes for name in (self.host(index), self.name(index))}

    def variables(self, index: int) -> dict[str, str]:
        found = self._filled(self.layout.variables, index)
        for other in range(self.nodes):
            found |= self._filled(self.layout.variables_for_each_node, other)
        return found | (self.rank_table.variables if self.rank_table else {})

    def _filled(self, variables: dict[str, str], index: int) -> dict[str, str]:
        facts = {
            "job": JOB_NAME,
            "index": index,
            "nodes": self.nodes,
            "cards": self.cards,
            "node": self.name(index),
            "host": self.host(index),
            "hosts": ",".join(map(self.host, range(self.nodes))),
            "address": self.address(index),
            "code": self.code,
            "data": self.layout.data,
            "output": self.layout.output,
        }
        return {name.format(**facts): text.format(**facts) for name, text in variables.items()}

    def files(self) -> dict[str, bytes]:
        if not (table := self.rank_table):
            return {}
        return {table.file: render_template(f"catalog/targets/{table.template}", cluster=self).encode()}
