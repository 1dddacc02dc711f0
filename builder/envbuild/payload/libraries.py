"""Shared libraries in this process, and opening one by name as another library would."""

import ctypes
import mmap
import os
import re
from fnmatch import fnmatchcase
from typing import List, Optional

_RTLD_DI_SERINFO, _RTLD_DI_SERINFOSIZE = 4, 5


class _SearchFolder(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("flags", ctypes.c_uint))


class _SearchInfo(ctypes.Structure):
    _fields_ = (("size", ctypes.c_size_t), ("count", ctypes.c_uint), ("first", _SearchFolder))


def mapped_files() -> List[str]:
    with open("/proc/self/maps") as maps:
        rows = [line.split(None, 5) for line in maps]
    return sorted({row[5].strip() for row in rows if len(row) == 6})


def loaded_library(name_glob: str) -> Optional[str]:
    """Return the path of a library of that name, if this process has loaded one."""
    return next((path for path in mapped_files() if fnmatchcase(os.path.basename(path), name_glob)), None)


def strings_in(path: str, pattern: str) -> List[str]:
    """Return the whole C strings of a binary that match."""
    with open(path, "rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return sorted({found.decode() for found in re.findall(pattern.encode() + rb"(?=\0)", content)})


def _search_folders(caller: str) -> List[str]:
    """List where a dlopen from that library looks: its RPATH, LD_LIBRARY_PATH, its RUNPATH, the system's."""
    dlinfo = ctypes.CDLL("libdl.so.2").dlinfo
    handle, sizes = ctypes.c_void_p(ctypes.CDLL(caller, os.RTLD_LAZY | os.RTLD_NOLOAD)._handle), _SearchInfo()
    dlinfo(handle, _RTLD_DI_SERINFOSIZE, ctypes.byref(sizes))
    buffer = ctypes.create_string_buffer(max(sizes.size, ctypes.sizeof(sizes)))
    dlinfo(handle, _RTLD_DI_SERINFOSIZE, buffer)
    dlinfo(handle, _RTLD_DI_SERINFO, buffer)
    folders = (_SearchFolder * sizes.count).from_buffer(buffer, _SearchInfo.first.offset)
    return [os.fsdecode(folder.name) for folder in folders]


def open_library(name: str, caller: Optional[str] = None) -> ctypes.CDLL:
    """Open a library as a dlopen from the library `caller` would, or raise OSError."""
    try:
        return ctypes.CDLL(name, os.RTLD_LAZY | os.RTLD_NOLOAD)
    except OSError:
        pass  # it is not loaded yet
    paths = (os.path.join(folder, name) for folder in (_search_folders(caller) if caller else ()))
    return ctypes.CDLL(next(filter(os.path.exists, paths), name), os.RTLD_LAZY)
