"""envbuild-launch: start a command once for each card of this node, with its rank, device id and working folder."""

import argparse
import importlib
import os
import shutil
import signal
import sys
from typing import Any, Dict, List

from . import HOME, nodes, read_json
from .cards import count_cards
from .ranks import STOPPING, Start, Supervisor, say

NOT_FOUND, NOT_STARTED = 127, 3


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="envbuild-launch",
        description=__doc__,
        epilog="Example: envbuild-launch python train.py --epochs 3",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--rank-table", metavar="PATH", help="a file or its folder; unset: the job's own; '': use none")
    add("--wait", type=float, default=600, metavar="SECONDS", help="for the rank table (600)")
    add("--cards", type=int, default=0, help="processes on this node, where there is no rank table")
    add("--same-folder", action="store_true", help="keep every rank in the present folder")
    add("--grace", type=float, default=15, metavar="SECONDS", help="between asking ranks to stop and killing them (15)")
    add("command", nargs=argparse.REMAINDER, help="a program, or a .py file, and its arguments")
    return parser


def _runnable_anywhere(command: List[str]) -> List[str]:
    """Make the paths of the program and its script absolute, since ranks start in other folders."""
    program, *rest = [sys.executable, *command] if command[0].endswith(".py") else command
    if os.path.basename(program).startswith(("python", "bash", "sh")):
        for index, word in enumerate(rest):
            if word in ("-m", "-c"):
                break
            if os.path.isfile(word):
                rest[index] = os.path.abspath(word)
                break
    return [os.path.abspath(program) if "/" in program else program, *rest]


def _start(card: nodes.Card, command: List[str], variables: Dict[str, str], folder: str, plugins: List[Any]) -> Start:
    for plugin in plugins:
        variables.update(plugin.card_variables(card, variables))
    say("rank {} of {} on device {}, in {}".format(card.rank, variables["WORLD_SIZE"], variables["LOCAL_RANK"], folder))
    return Start(card.rank, command, variables, folder)


def _starts(asked: argparse.Namespace, command: List[str]) -> List[Start]:
    env: Dict[str, str] = dict(os.environ, PYTHONUNBUFFERED="1")
    settings = read_json(os.path.join(HOME, "launch.json"))
    # A stack's launch.py reads its kind of rank table, and adds the variables that its software wants.
    names, plugins = settings["names"], [importlib.import_module(name) for name in settings["plugins"]]
    reader = next((plugin for plugin in plugins if plugin.find_table(env, names)), plugins[0])
    place = reader.find_table(env, names) if asked.rank_table is None else asked.rank_table
    home = nodes.job_home(env, names)
    if place:
        say("waiting up to {:g} s for the rank table in {}".format(asked.wait, place))
        job = reader.read_table(place, asked.wait, env, home)
    else:
        reader.drop_table(env)
        found = (importlib.import_module(name).find_task(env) for name in settings["task_plugins"])
        task = next(filter(None, found), None)
        if task and task.world > task.node_count:
            env.update(nodes.task_variables(task, count_cards(), env, names))
            return [_start(nodes.Card(task.rank, env["LOCAL_RANK"], ""), command, env, os.getcwd(), plugins)]
        if task and task.node_count > 1:  # one task on each node, which starts a rank for each card
            env.update(nodes.meeting_place(task, env), NNODES=str(task.node_count), NODE_RANK=str(task.rank))
        elif task and "NNODES" not in env:
            env.setdefault("MASTER_PORT", str(task.port))
        count = asked.cards or nodes.number_in(env, *names["cards_per_node"]) or count_cards() or 1
        job = nodes.nodes_without_table(env, names, count)
    own = nodes.own_index(job, env, names)
    cards = job[own].cards
    if not cards or asked.cards not in (0, len(cards)):
        what = "the rank table gives this node {} cards".format(len(cards))
        raise nodes.LaunchError(what + "\n  --rank-table '' ignores it")
    apart = place and not asked.same_folder
    if apart and "-m" in command:
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [os.getcwd(), env.get("PYTHONPATH")]))
    starts = []
    for logical, card in enumerate(cards):
        # Operator compilers write to the working folder, and ranks that share one spoil each other's files.
        folder = os.path.join(home, "workspace", "device{}".format(logical)) if apart else os.getcwd()
        os.makedirs(folder, exist_ok=True)
        variables = dict(env, PWD=folder, **nodes.rank_variables(job, own, logical, env, names))
        starts.append(_start(card, command, variables, folder, plugins))
    return starts


def main(arguments: List[str]) -> int:
    parser = _parser()
    asked = parser.parse_args(arguments)
    words = asked.command[1:] if asked.command[:1] == ["--"] else asked.command
    if not words or asked.cards < 0:
        parser.error("--cards cannot be negative" if words else "name the command to start")
    command = _runnable_anywhere(words)
    if not shutil.which(command[0]):
        say("error: {}: command not found".format(words[0]))
        return NOT_FOUND
    for number in STOPPING:  # a container's first process ignores signals for which it has no handler
        signal.signal(number, lambda number, frame: sys.exit(128 + number))
    try:
        return Supervisor(asked.grace).run(_starts(asked, command))
    except (nodes.LaunchError, OSError) as error:
        say("error: {}".format(error))
        return NOT_STARTED
