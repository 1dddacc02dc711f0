"""Where this node stands in a job, by the variables that platforms set. The targets' `job.yaml` files name those."""

import os
import re
from typing import Dict, List, Mapping, NamedTuple, Optional, Sequence

Names = Mapping[str, Sequence[str]]  # as in LaunchNames
Env = Mapping[str, str]
DEFAULT_PORT = 29500


class LaunchError(Exception):
    pass


class Card(NamedTuple):
    rank: int
    physical_id: str
    address: str


class Node(NamedTuple):
    name: str  # empty where a rank table gives none
    server: str
    cards: List[Card]  # a card's position here is its logical id


class Task(NamedTuple):
    """One of a job's processes, which a cluster's own launcher may have started."""

    rank: int
    world: int
    local_rank: int
    local_count: int
    node: int
    node_count: int
    first_host: str  # empty if nothing names it
    port: int


def first_set(env: Env, *names: str) -> str:
    return next((env[name] for name in names if env.get(name)), "")


def number_in(env: Env, *names: str) -> Optional[int]:
    name = next((name for name in names if env.get(name)), None)
    if name and not env[name].strip().isdecimal():
        raise LaunchError("{} is `{}`, which is not a number".format(name, env[name]))
    return int(env[name]) if name else None


def nodes_without_table(env: Env, names: Names, cards: int) -> List[Node]:
    count = number_in(env, *names["node_count"]) or 1
    return [Node("", "", [Card(node * cards + card, str(card), "") for card in range(cards)]) for node in range(count)]


def own_index(nodes: List[Node], env: Env, names: Names) -> int:
    if len(nodes) == 1:
        return 0
    name = first_set(env, *names["node_name"])
    candidates = [[index for index, node in enumerate(nodes) if name and node.name == name]]
    for variable in names["node_address"]:
        address = env.get(variable)
        candidates.append([index for index, node in enumerate(nodes) if address and node.server == address])
    for found in candidates:
        if len(found) == 1:
            return found[0]
    index = number_in(env, *names["node_index"])
    if index is None or index >= len(nodes):
        what = "this node{} is none of the job's {} nodes".format(name and " ({})".format(name), len(nodes))
        raise LaunchError("{}\n  set NODE_RANK to a number from 0 to {}".format(what, len(nodes) - 1))
    return index


def _first_host(nodes: List[Node], env: Env, names: Names) -> str:
    if len(nodes) == 1:
        return "127.0.0.1"
    # A pod's name comes before the table's address, which is that of the machine under it.
    named = re.split("[,:]", first_set(env, *names["hosts"]))[0]
    return named or next((node.server for node in nodes if any(card.rank == 0 for card in node.cards)), "")


def job_home(env: Env, names: Names) -> str:
    """Return the first of the platform's folders that this user can write."""
    places = [env.get(name[1:]) if name.startswith("$") else name for name in names["homes"]]
    places += [env.get("HOME"), os.getcwd()]
    return next((place for place in places if place and os.access(place, os.W_OK)), env.get("TMPDIR") or "/tmp")


def rank_variables(nodes: List[Node], own: int, logical: int, env: Env, names: Names) -> Dict[str, str]:
    """Return the rank variables for one card of this node."""
    cards, world, first = nodes[own].cards, sum(len(node.cards) for node in nodes), _first_host(nodes, env, names)
    task = Task(cards[logical].rank, world, logical, len(cards), own, len(nodes), first, DEFAULT_PORT)
    return task_variables(task, len(cards), env, names)


def meeting_place(task: Task, env: Env) -> Dict[str, str]:
    address = env.get("MASTER_ADDR") or task.first_host
    if not address:
        raise LaunchError("the job has several nodes, and nothing names the first\n  set MASTER_ADDR")
    return {"MASTER_ADDR": address, "MASTER_PORT": env.get("MASTER_PORT") or str(task.port)}


def task_variables(task: Task, cards: int, env: Env, names: Names) -> Dict[str, str]:
    """Return the variables that every launcher sets. The task sees `cards` cards: 1 where each is given its own."""
    variables = {
        "RANK": task.rank,
        "WORLD_SIZE": task.world,
        "LOCAL_RANK": task.local_rank % cards if cards else task.local_rank,
        "LOCAL_WORLD_SIZE": task.local_count,
        "GROUP_RANK": task.node,
        "JOB_ID": first_set(env, "JOB_ID", *names["job_id"]) or "job",
    }
    return {**{name: str(value) for name, value in variables.items()}, **meeting_place(task, env)}
