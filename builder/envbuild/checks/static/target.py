"""A platform's published rules for images."""

import posixpath
from collections.abc import Iterator
from functools import partial

from envbuild.catalog.targets import size_limits
from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, verdict
from envbuild.checks.report import Check
from envbuild.checks.static.loader_path import is_stub
from envbuild.checks.static.startup import CACHE_VARIABLES
from envbuild.image.inventory import all_signatures
from envbuild.image.python import on_path
from envbuild.image.scan import FILE
from envbuild.image.tree import is_below
from envbuild.messages import msg
from envbuild.payload.kernel import SYSTEM_KERNELS, program_of
from envbuild.progress import size_text
from envbuild.text import abbreviate


def check_target(context: CheckContext) -> Iterator[Check]:
    target, image = context.target, context.inventory.image
    if account := target.account:
        yield verdict(
            "target-user", _user(context), msg("{0} ({1}), at home in {2}", account.name, account.spec, account.home)
        )
    if target.job_user:
        python = context.inventory.python
        yield verdict("target-python", _python(context), msg("{0} needs no shell set-up", python and python.program))
        yield verdict("target-driver", _driver(context), msg("the image holds no driver"))
    if target.kernel_folder:
        yield verdict("target-kernel", _kernel(context), msg("the image's Python is registered as a kernel"))
    if target.shared_home:
        yield verdict(
            "target-home", _shared_home(context), msg("nothing leaks in from the home, or is cached in the image")
        )
    if target.mounted_over:
        yield verdict(
            "target-mounts", _hidden(context), msg("nothing lies under a folder that the platform mounts over")
        )
    if target.arch:
        yield verdict(
            "target-arch",
            _arch(context),
            msg("{0} suits {1} for {2}", image.arch, target.title, context.inventory.stack),
        )
    if target.max_image_bytes:
        size, layers = context.engine.unpacked_size(image), partial(context.engine.layer_sizes, image)
        breaches = (each for limits in size_limits(context.expect.target) for each in limits.breaches(size, layers))
        good = msg("{0}, of {1} allowed", size_text(size), size_text(target.max_image_bytes))
        yield verdict("target-size", (Fault(*each) for each in breaches), good)
    if target.needs_files:
        fix = msg("start from the platform's base image: {0}", target.needs_base_image)
        absent = (
            Fault(True, msg("{0} is missing", path), fix, path)
            for path in target.needs_files
            if not context.files.real(path)
        )
        yield verdict("target-files", absent, msg("the platform's own scripts are there"))


def _user(context: CheckContext) -> Iterator[Fault]:
    files, account, title = context.files, context.target.account, context.target.title
    assert account
    fix = msg("run `envbuild patch IMAGE --target {0} --tag TAG`", context.expect.target)
    own, wanted = files.identity(context.inventory.image.user), files.identity(str(account.uid))
    if own.uid != account.uid:
        cause = msg("the image runs as {0}", own.name or context.inventory.image.user or "root")
        yield Fault(
            True, msg("{0}, and {1} starts jobs as {2} ({3})", cause, title, account.name, account.spec), fix, "USER"
        )
    if not wanted.name:
        yield Fault(True, msg("no user has uid {0}", account.uid), fix, "/etc/passwd")
    elif (wanted.name, wanted.groups[0], wanted.home) != (account.name, account.gid, account.home):
        cause = msg(
            "uid {0} is {1}, with gid {2} and home {3}", account.uid, wanted.name, wanted.groups[0], wanted.home
        )
        fatal = (wanted.groups[0], wanted.home) != (account.gid, account.home)
        yield Fault(
            fatal,
            msg("{0}; it should be {1}, with gid {2} and {3}", cause, account.name, account.gid, account.home),
            fix,
            "/etc/passwd",
        )
    group = next((row[0] for row in files.table("/etc/group", 4) if row[2] == str(account.gid)), "")
    if group != account.group:
        yield Fault(
            not group,
            msg("gid {0} is {1}, not {2}", account.gid, group or "no group", account.group),
            fix,
            "/etc/group",
        )
    if not (home := files.node(account.home)):
        yield Fault(True, msg("{0} does not exist", account.home), fix, account.home)
    elif home.uid != account.uid:
        yield Fault(
            True, msg("{0} belongs to uid {1}, not {2}", account.home, home.uid, account.uid), fix, account.home
        )


def _python(context: CheckContext) -> Iterator[Fault]:
    inventory = context.inventory
    if not (python := inventory.python):
        yield Fault(True, msg("the image has no Python"), msg("install one, and put it on PATH with ENV"))
    elif python.program not in (on_path(context.files, inventory.env, name) for name in ("python", "python3")):
        cause = msg(
            "{0} is not what `python` or `python3` starts, and a job has no shell to activate it", python.program
        )
        yield Fault(True, cause, msg("put {0} first on PATH with ENV", posixpath.dirname(python.program)))
    elif closed := context.files.barrier(inventory.who, python.program):
        yield Fault(
            True,
            msg("uid {0} may not enter {1}, which holds Python", inventory.who.uid, closed),
            msg("install it under /opt"),
        )


def _kernel(context: CheckContext) -> Iterator[Fault]:
    files, inventory = context.files, context.inventory
    if "ipykernel" not in inventory.distributions:
        yield Fault(True, msg("the image's Python has no ipykernel"), msg("install ipykernel"), "ipykernel")
    folders = (context.target.kernel_folder, *SYSTEM_KERNELS)
    texts = [files.text(path) for folder in folders for path in files.glob(f"{folder}/*/kernel.json")]
    programs = (on_path(files, inventory.env, program_of(text)) for text in texts if program_of(text))
    if inventory.python and files.real(inventory.python.program) not in map(files.real, filter(None, programs)):
        fix = msg("run `envbuild patch IMAGE --target {0} --tag TAG`", context.expect.target)
        yield Fault(True, msg("no kernel in {0} starts {1}", folders[0], inventory.python.program), fix, folders[0])


def _shared_home(context: CheckContext) -> Iterator[Fault]:
    env = context.inventory.env
    if not env.get("PYTHONNOUSERSITE"):
        yield Fault(
            True,
            msg("packages in the user's ~/.local would hide the image's"),
            msg("set PYTHONNOUSERSITE=1 with ENV"),
            "PYTHONNOUSERSITE",
        )
    for name in (*CACHE_VARIABLES, *context.inventory.signature.cache_variables):
        path = env.get(name, "")
        if path.startswith("/") and not any(is_below(path, top) for top in context.target.mounted_over):
            yield Fault(
                True,
                msg("{0} is {1}, which is read-only in a job", name, path),
                msg("set it in the job, to a folder in /tmp"),
                name,
            )


def _driver(context: CheckContext) -> Iterator[Fault]:
    folders = [folder for signature in all_signatures() for folder in signature.driver_folders]
    found = [
        path
        for path in context.files.index.elf_files
        if any(is_below(path, folder) for folder in folders)
        or (context.inventory.is_from_host(posixpath.basename(path)) and not is_stub(path))
    ]
    if found:
        yield Fault(
            True,
            msg("the image holds a driver: {0}", abbreviate(found, 3)),
            msg("remove it: the platform supplies its own"),
        )


def _hidden(context: CheckContext) -> Iterator[Fault]:
    files, inventory = context.files, context.inventory
    python = [inventory.python.program, *inventory.python.path] if inventory.python else []
    named = [part for value in inventory.env.values() for part in value.split(":") if part.startswith("/")]
    needed = [files.real(path) for path in (*python, *inventory.in_use, *named, *inventory.image.entrypoint[:1])]
    for top in context.target.mounted_over:
        if held := [path for path in files.walk(top) if files.nodes[path].kind == FILE and files.nodes[path].size]:
            used = [path for path in needed if is_below(path, top) and any(is_below(each, path) for each in held)]
            cause = msg(
                "{0} mounts over {1}, which hides {2}",
                context.target.title,
                top,
                abbreviate(sorted(set(used)) or held, 3),
            )
            yield Fault(bool(used), cause, msg("move that under /opt"), top)


def _arch(context: CheckContext) -> Iterator[Fault]:
    found, stack = context.inventory.image.arch, context.inventory.stack
    if (wanted := context.target.arch.get(stack, found)) != found:
        # A recipe that lists both architectures means this one for trying things out.
        cause = msg(
            "the image is for {0}, and the {1} machines of {2} are {3}", found, stack, context.target.title, wanted
        )
        yield Fault(not context.expect.recipe, cause, msg("use the {0} image there", wanted))
