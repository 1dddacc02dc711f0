"""A platform's published rules for images."""

import posixpath
from collections.abc import Iterator

from envbuild.catalog.targets import size_limits
from envbuild.checks.context import CheckContext
from envbuild.checks.findings import Fault, verdict
from envbuild.checks.report import Check
from envbuild.checks.static.loader_path import is_stub
from envbuild.image.inventory import all_signatures
from envbuild.image.python import on_path
from envbuild.image.scan import FILE
from envbuild.image.tree import is_below
from envbuild.messages import Message, msg
from envbuild.payload.kernel import SYSTEM_KERNELS, program_of
from envbuild.progress import size_text
from envbuild.text import abbreviate


def check_target(context: CheckContext) -> Iterator[Check]:
    target, inventory = context.target, context.inventory
    if account := target.account:
        good = msg("{0} ({1}), at home in {2}", account.name, account.spec, account.home)
        yield verdict("target-user", _user(context), good)
    if target.job_user:
        good = msg("{0} needs no shell set-up", inventory.python and inventory.python.program)
        yield verdict("target-python", _python(context), good)
        yield verdict("target-driver", _driver(context), msg("the image holds no driver"))
    if target.kernel_folder:
        yield verdict("target-kernel", _kernel(context), msg("the image's Python is registered as a kernel"))
    if target.shared_home:
        good = msg("nothing leaks in from the home, or is cached in the image")
        yield verdict("target-home", _shared_home(context), good)
    if target.mounted_over:
        good = msg("nothing lies under a folder that the platform mounts over")
        yield verdict("target-mounts", _hidden(context), good)
    if target.arch:
        good = msg("{0} suits {1} for {2}", inventory.image.arch, target.title, inventory.stack)
        yield verdict("target-arch", _arch(context), good)
    if target.max_image_bytes:
        size = context.engine.unpacked_size(inventory.image)
        good = msg("{0}, of {1} allowed", size_text(size), size_text(target.max_image_bytes))
        yield verdict("target-size", _size(context, size), good)
    if target.needs_files:
        fix = msg("start from the platform's base image: {0}", target.needs_base_image)
        absent = (path for path in target.needs_files if not context.files.real(path))
        faults = (Fault("file-missing", msg("{0} is missing", path), fix, path) for path in absent)
        yield verdict("target-files", faults, msg("the platform's own scripts are there"))


def _patch_advice(context: CheckContext) -> Message:
    return msg("run `envbuild patch IMAGE --target {0} --tag TAG`", context.expect.target)


def _user(context: CheckContext) -> Iterator[Fault]:
    files, account, fix = context.files, context.target.account, _patch_advice(context)
    assert account
    own, wanted = files.identity(context.inventory.image.user), files.identity(str(account.uid))
    if own.uid != account.uid:
        names = own.name or context.inventory.image.user or "root", context.target.title, account.name, account.spec
        yield Fault("wrong-user", msg("the image runs as {0}, and {1} starts jobs as {2} ({3})", *names), fix, "USER")
    found, asked = (wanted.name, wanted.groups[0], wanted.home), (account.name, account.gid, account.home)
    if not wanted.name:
        yield Fault("wrong-user", msg("no user has uid {0}", account.uid), fix, "/etc/passwd")
    elif found != asked:
        values = account.uid, *found, *asked
        cause = msg("uid {0} is {1}, with gid {2} and home {3}; it should be {4}, with gid {5} and {6}", *values)
        yield Fault("wrong-user", cause, fix, "/etc/passwd", fatal=found[1:] != asked[1:])
    group = next((row[0] for row in files.table("/etc/group", 4) if row[2] == str(account.gid)), "")
    if not group:
        yield Fault("wrong-user", msg("no group has gid {0}", account.gid), fix, "/etc/group")
    elif group != account.group:
        cause = msg("gid {0} is {1}, not {2}", account.gid, group, account.group)
        yield Fault("wrong-user", cause, fix, "/etc/group", fatal=False)
    if not (home := files.node(account.home)):
        yield Fault("wrong-user", msg("{0} does not exist", account.home), fix, account.home)
    elif home.uid != account.uid:
        cause = msg("{0} belongs to uid {1}, not {2}", account.home, home.uid, account.uid)
        yield Fault("wrong-user", cause, fix, account.home)


def _python(context: CheckContext) -> Iterator[Fault]:
    inventory = context.inventory
    if not inventory.python:
        yield Fault("python-missing", msg("the image has no Python"), msg("install one, and put it on PATH with ENV"))
        return
    program = inventory.python.program
    if not inventory.is_python_on_path:
        cause = msg("{0} is not what `python` or `python3` starts, and a job has no shell to activate it", program)
        yield Fault("python-missing", cause, msg("put {0} first on PATH with ENV", posixpath.dirname(program)))
    elif closed := context.files.barrier(inventory.who, program):
        cause = msg("uid {0} may not enter {1}, which holds Python", inventory.who.uid, closed)
        yield Fault("not-readable", cause, msg("install it under /opt"))


def _kernel(context: CheckContext) -> Iterator[Fault]:
    files, inventory = context.files, context.inventory
    if "ipykernel" not in inventory.distributions:
        yield Fault("kernel-missing", msg("the image's Python has no ipykernel"), msg("install ipykernel"), "ipykernel")
    folders = (context.target.kernel_folder, *SYSTEM_KERNELS)
    texts = [files.text(path) for folder in folders for path in files.glob(f"{folder}/*/kernel.json")]
    programs = (on_path(files, inventory.env, program_of(text)) for text in texts if program_of(text))
    if inventory.python and files.real(inventory.python.program) not in map(files.real, filter(None, programs)):
        cause = msg("no kernel in {0} starts {1}", folders[0], inventory.python.program)
        yield Fault("kernel-missing", cause, _patch_advice(context), folders[0])


def _shared_home(context: CheckContext) -> Iterator[Fault]:
    if not context.inventory.env.get("PYTHONNOUSERSITE"):
        cause = msg("packages in the user's ~/.local would hide the image's")
        yield Fault("variable-unset", cause, msg("set PYTHONNOUSERSITE=1 with ENV"), "PYTHONNOUSERSITE")
    for name, path in context.inventory.caches.items():
        if not is_below(path, *context.target.mounted_over):
            cause = msg("{0} is {1}, which is read-only in a job", name, path)
            yield Fault("not-writable", cause, msg("set it in the job, to a folder in /tmp"), name)


def _driver(context: CheckContext) -> Iterator[Fault]:
    folders = [folder for signature in all_signatures() for folder in signature.driver_folders]
    found = [
        path
        for path in context.files.index.elf_files
        if is_below(path, *folders) or (context.inventory.is_from_host(posixpath.basename(path)) and not is_stub(path))
    ]
    if found:
        cause = msg("the image holds a driver: {0}", abbreviate(found, 3))
        yield Fault("driver-hidden", cause, msg("remove it: the platform supplies its own"))


def _hidden(context: CheckContext) -> Iterator[Fault]:
    files, inventory = context.files, context.inventory
    python = [inventory.python.program, *inventory.python.path] if inventory.python else []
    named = [part for value in inventory.env.values() for part in value.split(":") if part.startswith("/")]
    needed = [files.real(path) for path in (*python, *inventory.in_use, *named, *inventory.image.entrypoint[:1])]
    for top in context.target.mounted_over:
        if held := [path for path in files.walk(top) if files.nodes[path].kind == FILE and files.nodes[path].size]:
            used = {path for path in needed if is_below(path, top) and any(is_below(file, path) for file in held)}
            hidden = abbreviate(sorted(used) or held, 3)
            cause = msg("{0} mounts over {1}, which hides {2}", context.target.title, top, hidden)
            yield Fault("hidden-by-mount", cause, msg("move that under /opt"), top, fatal=bool(used))


def _arch(context: CheckContext) -> Iterator[Fault]:
    found, stack, target = context.inventory.image.arch, context.inventory.stack, context.target
    if (wanted := target.arch.get(stack, found)) != found:
        cause = msg("the image is for {0}, and the {1} machines of {2} are {3}", found, stack, target.title, wanted)
        # A recipe that lists both architectures means this one for trying things out.
        yield Fault("wrong-arch", cause, msg("use the {0} image there", wanted), fatal=not context.expect.recipe)


def _size(context: CheckContext, size: int) -> Iterator[Fault]:
    for limits in size_limits(context.expect.target):
        for breach in limits.breaches(size, lambda: context.engine.layer_sizes(context.inventory.image)):
            yield Fault("image-too-large", breach.cause, breach.fix, breach.subject, breach.refused)
