"""`python -m envbuild` as a fork of a process that has imported it, since importing takes most of a command's time.

A fork is a process of its own, with the caller's variables, folder and umask, and it runs its exit handlers. But all
forks share one hash seed and find every module imported; a test of either needs `Project.start`.
"""

import atexit
import gc
import json
import os
import runpy
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

PROGRAM = (sys.executable, "-m", "envbuild")
# The interpreter, the loader or a library reads these only once, as it starts.
_READ_AT_START = ("PYTHON", "LC_", "LANG", "LD_", "TZ", "TERMINAL_WIDTH", "FORCE_COLOR", "PY_COLORS", "GITHUB_ACTIONS")
_LOADED_LATE = ("chardet", "rich.progress", "envbuild.cli.help", "envbuild.engines.docker.engine")
_FIRST_ENV = dict(os.environ)


def can_fork(program, env):
    changed = (name for name in {*env, *_FIRST_ENV} if env.get(name) != _FIRST_ENV.get(name))
    return (
        sys.platform == "linux"
        and tuple(program) == PROGRAM
        and not any(name.startswith(_READ_AT_START) for name in changed)
        and threading.current_thread() is threading.main_thread()  # the server runs one command at a time
    )


def run_forked(arguments, cwd, env, input=None):
    """Like `subprocess.run` of `PROGRAM`, with text in and out."""
    umask = os.umask(0o022)
    os.umask(umask)
    request = json.dumps([arguments, os.path.abspath(cwd), env, umask], default=os.fspath).encode()
    pipes = [os.pipe() for _ in range(4)]
    ours = [pipes[0][1], *(reading for reading, _ in pipes[1:])]
    theirs = [pipes[0][0], *(writing for _, writing in pipes[1:])]  # stdin, stdout, stderr, the exit status
    socket.send_fds(_server(), [request], theirs)
    for descriptor in theirs:
        os.close(descriptor)
    with ThreadPoolExecutor(4) as pool:
        pool.submit(_write, ours[0], input or "")
        stdout, stderr, status = pool.map(_read, ours[1:])
    return subprocess.CompletedProcess([*PROGRAM, *arguments], int(status), stdout, stderr)


def _write(descriptor, text):
    with suppress(BrokenPipeError), open(descriptor, "w") as stream:
        stream.write(text)


def _read(descriptor):
    with open(descriptor) as stream:
        return stream.read()


@cache
def _server():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        # Python fits its streams to the kind of file that it starts with, so these are pipes, as a command's are.
        process = subprocess.Popen(
            [sys.executable, "-m", __name__, str(theirs.fileno())],
            cwd=Path(__file__).parents[1],
            env=_FIRST_ENV,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[theirs.fileno()],
        )
    atexit.register(process.communicate)
    atexit.register(ours.close)
    assert ours.recv(16) == b"ready", process.stderr.read().decode()
    return ours


def _preload():
    """Import every command, and read the shipped tables, which no variable or project changes."""
    from envbuild.catalog.frameworks import framework_names, load_framework
    from envbuild.catalog.stacks import load_stack, stack_modules, stack_names
    from envbuild.cli import application
    from envbuild.explain import Reader

    application([])
    for module in (*_LOADED_LATE, *stack_modules("steps")):
        import_module(module)
    for name in stack_names():
        load_stack(name)
    for name in framework_names():
        load_framework(name)
    Reader()
    gc.freeze()  # or each fork would copy every page as it looks for garbage


def _serve(requests):
    """Fork for each request. Return only in a fork, with the request and its three streams."""
    requests.send(b"ready")
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, 1 << 20, 4)
        if not request:
            sys.exit()
        *streams, status = descriptors
        if not (pid := os.fork()):
            os.close(status)
            return json.loads(request), streams
        for descriptor in streams:
            os.close(descriptor)
        _write(status, str(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])))


def _end_at_once(statuses):
    """Once threads and exit handlers are done, Python frees every module, which takes a fork as long as its work."""
    for status in statuses:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


def _main():
    atexit.register(_end_at_once, statuses := [])  # before the libraries' own, so that it runs after them
    _preload()
    with socket.socket(fileno=int(sys.argv[1])) as requests:
        (arguments, cwd, env, umask), streams = _serve(requests)
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(cwd)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(env)
    sys.path[0], sys.argv[1:] = cwd, arguments
    try:
        runpy.run_module("envbuild", run_name="__main__", alter_sys=True)
    except SystemExit as end:
        statuses += [end.code] if isinstance(end.code, int) else []
        raise


if __name__ == "__main__":
    _main()
