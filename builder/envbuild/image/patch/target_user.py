"""Making someone else's image start as a target's user."""

import posixpath
from pathlib import Path

from msgspec.structs import replace

from envbuild.catalog.targets.kernel import kernel_file, kernel_text
from envbuild.catalog.targets.model import Target
from envbuild.image.files import ImageFiles
from envbuild.image.inventory import ImageInventory
from envbuild.image.patch.layer import PatchLayer
from envbuild.image.python import DEFAULT_PATH
from envbuild.image.scan import FILE, FOLDER, FileNode
from envbuild.image.tree import ENTER, Identity, parents
from envbuild.messages import msg
from envbuild.payload.accounts import with_user
from envbuild.progress import say, warn


def add_target_user(
    inventory: ImageInventory, layer: PatchLayer, target: Target, workdir: str, scratch: Path
) -> dict[str, str]:
    """Add the user and its folders to the layer. Return the variables to set."""
    files, account = inventory.tree, target.account
    assert account
    tables = files.text("/etc/passwd"), files.text("/etc/group")
    passwd, group, user = with_user(*tables, account.name, account.uid, account.gid, account.group, account.home)
    layer.put("/etc/passwd", passwd.encode(errors="surrogateescape"))
    layer.put("/etc/group", group.encode(errors="surrogateescape"))
    who = Identity(user.uid, (user.gid,), user.name, user.home)
    say(msg("Jobs will run as {0} ({1}) in {2}", user.name, account.spec, workdir))
    _open_python_folders(files, inventory, layer, who)
    caches = [path for name, path in inventory.caches.items() if name in inventory.signature.cache_variables]
    for folder in ("/tmp", *caches):
        if not files.real(folder) or not files.can_write_in(who, folder):
            layer.put(posixpath.normpath(folder), None, FileNode(FOLDER, 0o1777))
    _chown_home(files, layer, who, scratch)
    if target.kernel_folder:
        _register_kernel(inventory, layer, target, who)
    variables = {"HOME": user.home} if inventory.env.get("HOME", user.home) != user.home else {}
    if "PYTHONUNBUFFERED" not in inventory.env:
        variables["PYTHONUNBUFFERED"] = "1"
    if (python := inventory.python) and not inventory.is_python_on_path:
        variables["PATH"] = f"{posixpath.dirname(python.program)}:{inventory.env.get('PATH', DEFAULT_PATH)}"
    return variables


def _register_kernel(inventory: ImageInventory, layer: PatchLayer, target: Target, who: Identity) -> None:
    if not inventory.python or "ipykernel" not in inventory.distributions:
        warn(msg("the image's Python has no ipykernel, so a notebook cannot use it; install that, and patch again"))
        return
    path = kernel_file(target)
    for folder in (folder for folder in parents(path) if folder.startswith(f"{who.home}/")):
        layer.put(folder, None, FileNode(FOLDER, 0o755, who.uid, who.groups[0]))
    text = kernel_text(inventory.python.program, inventory.framework)
    layer.put(path, text.encode(), FileNode(FILE, 0o644, who.uid, who.groups[0]))


def _chown_home(files: ImageFiles, layer: PatchLayer, who: Identity, scratch: Path) -> None:
    """Give the user its home. A layer cannot change an owner alone, so files of another owner are copied."""
    home = files.real(who.home)
    if not home:
        layer.put(who.home, None, FileNode(FOLDER, 0o750, who.uid, who.groups[0]))
        return
    foreign = {path: node for path in (home, *files.walk(home)) if (node := files.nodes[path]).uid != who.uid}
    copies = files.copy_many({path for path, node in foreign.items() if node.kind == FILE}, scratch)
    for path, node in foreign.items():
        if node.kind in (FILE, FOLDER):
            content = layer.entries[path][1] if path in layer.entries else copies.get(path)
            layer.put(path, content, replace(node, uid=who.uid, gid=who.groups[0], mode=node.mode & 0o1777))


def _open_python_folders(files: ImageFiles, inventory: ImageInventory, layer: PatchLayer, who: Identity) -> None:
    """Let the user reach a Python that lies in a closed folder, such as /root."""
    needed = [inventory.python.program, *inventory.python.path] if inventory.python else []
    for folder in sorted({folder for path in needed for folder in parents(files.real(path))}):
        node = files.nodes[folder]
        if not node.mode & ENTER and node.uid != who.uid and node.gid not in who.groups:
            warn(msg("{0} holds Python, so every user may now pass through it", folder))
            layer.put(folder, None, replace(node, mode=node.mode | ENTER))
