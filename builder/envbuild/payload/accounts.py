"""Give an image its run user, whoever held those ids before, and folders that the user can write."""

import argparse
import os
import stat
from typing import List, NamedTuple, Optional, Tuple

Rows = List[List[str]]
FIRST_ID = 1000
HOME_LINK = "/opt/envbuild-home"  # a Dockerfile must name the home on PATH before this script has looked it up


class User(NamedTuple):
    name: str
    uid: int
    gid: int
    home: str


def _rows(text: str, width: int) -> Rows:
    return [(line.split(":") + [""] * width)[: max(width, line.count(":") + 1)] for line in text.splitlines() if line]


def _text(rows: Rows) -> str:
    return "".join(":".join(row) + "\n" for row in rows)


def _free_id(rows: Rows) -> int:
    taken = {row[2] for row in rows}
    return next(number for number in range(FIRST_ID, 1 << 31) if str(number) not in taken)


def _put_first(rows: Rows, new: List[str]) -> Rows:
    """Insert a row before any with the same id, so that look-ups by id find it and the other keeps its name."""
    others = [row for row in rows if row[0] != new[0]]
    place = next((index for index, row in enumerate(others) if row[2] == new[2]), len(others))
    return [*others[:place], new, *others[place:]]


def with_user(
    passwd: str,
    group: str,
    name: str = "",
    uid: Optional[int] = None,
    gid: Optional[int] = None,
    group_name: str = "",
    home: str = "",
) -> Tuple[str, str, User]:
    """Return /etc/passwd and /etc/group with that user in them. What is not given is kept, or chosen."""
    users, groups = _rows(passwd, 7), _rows(group, 4)
    known = next((row for row in users if (row[0] == name if name else row[2] == str(uid))), None)
    if uid is None:
        uid = int(known[2]) if known else _free_id(users)
    if gid is None:
        gid = int(known[3]) if known else uid
    name = name or (known[0] if known else "user{}".format(uid))
    home = home or (known[5] if known else "/home/" + name)
    holder = next((row for row in groups if (row[0] == group_name if group_name else row[2] == str(gid))), None)
    group_name = group_name or (
        holder[0] if holder else name if all(row[0] != name for row in groups) else "group{}".format(gid)
    )
    shell = known[6] if known and known[6].endswith("sh") else "/bin/bash"
    row = [name, "x", str(uid), str(gid), known[4] if known else "", home, shell]
    if row != next((other for other in users if other[2] == str(uid)), None):
        users = _put_first(users, row)
    group_row = [group_name, "x", str(gid), holder[3] if holder else ""]
    if group_row != next((other for other in groups if other[2] == str(gid)), None):
        groups = _put_first(groups, group_row)
    return _text(users), _text(groups), User(name, uid, gid, home)


def _read(path: str) -> str:
    if not os.path.exists(path):
        return ""
    with open(path, encoding="utf-8", errors="surrogateescape") as stream:
        return stream.read()


def _write(path: str, text: str) -> None:
    if text != _read(path):
        with open(path, "w", encoding="utf-8", errors="surrogateescape") as stream:
            stream.write(text)


def _hand_over(folder: str, user: User, whole: bool) -> None:
    if os.stat(folder).st_uid == user.uid:
        return
    os.chown(folder, user.uid, user.gid)
    for parent, folders, files in os.walk(folder) if whole else ():
        for name in folders + files:
            os.lchown(os.path.join(parent, name), user.uid, user.gid)


def _follow_renumbering(old_uid: int, user: User) -> None:
    """Give the new ids to the user's folders and private files. Changing the rest would copy them into the layer."""
    for parent, folders, files in os.walk("/"):
        folders[:] = [name for name in folders if not os.path.ismount(os.path.join(parent, name))]
        for name in folders + files:
            status = os.lstat(os.path.join(parent, name))
            is_private = status.st_mode >> 6 & 0o5 != status.st_mode & 0o5
            if status.st_uid == old_uid and (is_private or stat.S_ISDIR(status.st_mode)):
                os.lchown(os.path.join(parent, name), user.uid, user.gid)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--name", "--group", "--home"):
        parser.add_argument(option, default="")
    parser.add_argument("--uid", type=int)
    parser.add_argument("--gid", type=int)
    parser.add_argument("--workdir", required=True)
    parser.add_argument("--cache", action="append", default=[], help="a folder that any user may write")
    asked = parser.parse_args()
    user = None
    if asked.name or asked.uid is not None:
        old_uids = {row[0]: row[2] for row in _rows(_read("/etc/passwd"), 7)}
        passwd, group, user = with_user(
            _read("/etc/passwd"), _read("/etc/group"), asked.name, asked.uid, asked.gid, asked.group, asked.home
        )
        _write("/etc/passwd", passwd)
        _write("/etc/group", group)
        shadow = _read("/etc/shadow")
        if shadow and not any(row[0] == user.name for row in _rows(shadow, 1)):
            _write("/etc/shadow", shadow + user.name + ":!:::::::\n")
        # A system account's home may be / or /usr/sbin, which it must not come to own.
        if not os.path.exists(user.home) or user.home.startswith("/home/"):
            os.makedirs(user.home, mode=0o750, exist_ok=True)
            _hand_over(user.home, user, whole=True)
        if not asked.home:
            if os.path.islink(HOME_LINK):
                os.remove(HOME_LINK)
            os.makedirs(os.path.dirname(HOME_LINK), exist_ok=True)
            os.symlink(user.home, HOME_LINK)
        old_uid = old_uids.get(user.name)
        if old_uid and all(row[2] != old_uid for row in _rows(passwd, 7)):
            _follow_renumbering(int(old_uid), user)
    for folder in [asked.workdir, *asked.cache]:
        is_new = not os.path.exists(folder)
        os.makedirs(folder, exist_ok=True)
        if folder in asked.cache or (is_new and not user):
            os.chmod(folder, 0o1777)
        elif user and (is_new or folder.count("/") > 1 or not os.listdir(folder)):
            _hand_over(folder, user, whole=False)


if __name__ == "__main__":
    main()
