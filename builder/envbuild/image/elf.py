"""What the dynamic loader reads of an ELF file.

Records are parsed with pyelftools' structures. Its ELFFile builds them anew for each file and parses symbols one by
one, which takes longer than the image takes to arrive; so they are built once, and symbol tables are read in bulk.
"""

import struct
from array import array
from collections.abc import Iterator
from functools import cache
from typing import IO, Any, NamedTuple

import msgspec
from elftools.construct import ConstructError
from elftools.elf.structs import ELFStructs

from envbuild.image import gpu_code
from envbuild.messages import Message, msg

MAGIC = b"\x7fELF"
_ARCHES = {"EM_X86_64": "amd64", "EM_AARCH64": "arm64"}
_MAX_TABLE, _MAX_NAME = 1 << 26, 1 << 14
_STRINGS_IN_MEMORY = 1 << 24  # a larger table is read a name at a time
_SHT_DYNSYM, _SHT_GNU_HASH = 11, 0x6FFFFFF6
_SHN_ABS, _STB_LOCAL, _STB_GLOBAL = 0xFFF1, 0, 1
_VER_FLG_WEAK, _DF_1_PIE = 2, 0x08000000


class Damage(NamedTuple):
    size: int
    needed_size: int  # by its headers; 0 unless the file is cut off

    @property
    def reason(self) -> Message:
        if not self.needed_size:
            return msg("its tables make no sense")
        return msg("it is cut off: it has {0} bytes, and its headers speak of {1}", *(f"{size:,}" for size in self))


class Elf(msgspec.Struct, array_like=True):
    arch: str
    shared: bool = False  # dlopen would take it
    damage: Damage | None = None
    soname: str = ""
    needed: tuple[str, ...] = ()
    rpath: str = ""
    runpath: str = ""
    versions: tuple[str, ...] = ()  # that it defines
    needed_versions: tuple[tuple[str, str], ...] = ()  # a library, and a version of its symbols
    imports: bytes = b""  # the names that must be found elsewhere, a line each
    exports: bytes = b""  # the `symbol_hash` of each name that it defines, as 32-bit numbers
    gpu_code: tuple[str, ...] = ()

    def imported(self) -> list[str]:
        return self.imports.decode("latin-1").split("\n") if self.imports else []

    def exported(self) -> set[int]:
        return {number | 1 for number in array("I", self.exports)}


@cache
def symbol_hash(name: str) -> int:
    """Return the GNU hash, which a library already holds for each of its symbols; it keeps the last bit for itself."""
    number = 5381
    for letter in name:
        number = number * 33 + ord(letter) & 0xFFFFFFFF
    return number | 1


@cache
def _structs(little_endian: bool, bits: int) -> Any:
    structs: Any = ELFStructs(little_endian=little_endian, elfclass=bits)
    structs.create_basic_structs()
    structs.create_advanced_structs()
    return structs


def read_elf(stream: IO[bytes], size: int) -> Elf:
    """Parse an ELF file. Any bytes give a result; `damage` says what is wrong with them."""
    reader = _Reader(stream, size)
    try:
        reader.read()
    except (ConstructError, struct.error, ValueError, LookupError, OverflowError):
        return Elf(reader.elf.arch, damage=Damage(size, reader.needed_size))
    return reader.elf


def defined_symbols(stream: IO[bytes], size: int) -> set[str]:
    """Return the names that a file defines. It must be one that `read_elf` found sound."""
    reader = _Reader(stream, size)
    reader.read()
    return set(reader.symbols(defined=True))


class _Reader:
    def __init__(self, stream: IO[bytes], size: int) -> None:
        self.stream, self.size, self.needed_size = stream, size, 0
        self.elf = Elf("unknown")
        self.strings = self.symbol_table = b""

    def take(self, offset: int, length: int) -> bytes:
        if offset + length > self.size:
            self.needed_size = min(offset + length, 1 << 63)  # the index stores it in 64 bits
        if self.needed_size or not 0 <= length <= _MAX_TABLE:
            raise ValueError(length)
        self.stream.seek(offset)
        return self.stream.read(length)

    def record(self, kind: Any, offset: int) -> Any:
        return kind.parse(self.take(offset, kind.sizeof()))

    def text(self, offset: int) -> str:
        if self.strings:
            return self.strings[offset : self.strings.index(0, offset)].decode("latin-1")
        self.stream.seek(self.strings_at + offset)
        return self.stream.read(_MAX_NAME).partition(b"\0")[0].decode("latin-1")

    def place(self, address: int) -> int:
        for load in self.loads:
            if 0 <= address - load.p_vaddr < load.p_filesz:
                return int(address - load.p_vaddr + load.p_offset)
        raise ValueError(address)

    def read(self) -> None:
        start = self.take(0, 64)
        bits, little_endian = 32 * start[4], start[5] == 1
        if bits not in (32, 64):
            raise ValueError(bits)
        self.structs = structs = _structs(little_endian, bits)
        header = structs.Elf_Ehdr.parse(start)
        machine = str(header.e_machine)
        if bits != 64 or not little_endian:
            self.elf.arch = f"{machine.removeprefix('EM_').lower()} ({bits}-bit)"
            return
        self.elf.arch = _ARCHES.get(machine, machine.removeprefix("EM_").lower())
        if header.e_type not in ("ET_DYN", "ET_EXEC") or machine not in _ARCHES:
            return
        segments = [self.record(structs.Elf_Phdr, header.e_phoff + n * 56) for n in range(header.e_phnum)]
        self.loads = [part for part in segments if part.p_type == "PT_LOAD"]
        for load in self.loads:
            self.take(load.p_offset + load.p_filesz, 0)
        if dynamic := next((part for part in segments if part.p_type == "PT_DYNAMIC" and part.p_filesz), None):
            self.read_dynamic(dynamic, header.e_type == "ET_DYN")
            self.read_sections(header)

    def read_dynamic(self, segment: Any, relocatable: bool) -> None:
        entries = []
        for offset in range(segment.p_offset, segment.p_offset + min(segment.p_filesz, 1 << 16), 16):
            if (entry := self.record(self.structs.Elf_Dyn, offset)).d_tag == "DT_NULL":
                break
            entries.append((entry.d_tag, entry.d_val))
        tags, elf = dict(entries), self.elf
        self.strings_at = self.place(tags["DT_STRTAB"])
        if tags["DT_STRSZ"] <= _STRINGS_IN_MEMORY:
            self.strings = self.take(self.strings_at, tags["DT_STRSZ"])
        elf.shared = relocatable and not tags.get("DT_FLAGS_1", 0) & _DF_1_PIE
        elf.needed = tuple(self.text(value) for tag, value in entries if tag == "DT_NEEDED")
        elf.soname, elf.rpath, elf.runpath = (
            self.text(tags[tag]) if tag in tags else "" for tag in ("DT_SONAME", "DT_RPATH", "DT_RUNPATH")
        )
        structs = self.structs
        if "DT_VERDEF" in tags:
            elf.versions = tuple(
                self.text(self.record(structs.Elf_Verdaux, at + entry.vd_aux).vda_name)
                for at, entry in self.chain(structs.Elf_Verdef, self.place(tags["DT_VERDEF"]), "vd_next")
            )
        if "DT_VERNEED" in tags:
            elf.needed_versions = tuple(
                (self.text(entry.vn_file), self.text(version.vna_name))
                for at, entry in self.chain(structs.Elf_Verneed, self.place(tags["DT_VERNEED"]), "vn_next")
                for _, version in self.chain(structs.Elf_Vernaux, at + entry.vn_aux, "vna_next")
                if not version.vna_flags & _VER_FLG_WEAK
            )

    def chain(self, kind: Any, offset: int, link: str) -> Iterator[tuple[int, Any]]:
        for _ in range(1000):
            yield offset, (record := self.record(kind, offset))
            if not record[link]:
                return
            offset += record[link]

    def read_sections(self, header: Any) -> None:
        if not header.e_shnum:
            return
        sections = list(struct.iter_unpack("<II16xQQ24x", self.take(header.e_shoff, header.e_shnum * 64)))
        names = self.take(*sections[header.e_shstrndx][2:])
        code: set[str] = set()
        hashes = b""
        for name, kind, offset, size in sections:
            if kind == _SHT_DYNSYM:
                self.symbol_table = self.take(offset, size)
            elif kind == _SHT_GNU_HASH:
                hashes = self.take(offset, size)
            elif names[name : names.find(0, name)] in gpu_code.SECTIONS:
                code |= gpu_code.targets_in(self.stream, offset, min(size, self.size - offset))
        self.elf.gpu_code = tuple(sorted(code))
        self.elf.imports = "\n".join(self.symbols(defined=False)).encode("latin-1")
        if hashes:
            buckets, first, bloom = struct.unpack_from("<III", hashes)
            self.elf.exports = hashes[16 + bloom * 8 + buckets * 4 :][: (len(self.symbol_table) // 24 - first) * 4]
            array("I", self.elf.exports)  # raises unless it is whole
        else:
            self.elf.exports = array("I", map(symbol_hash, self.symbols(defined=True))).tobytes()

    def symbols(self, defined: bool) -> list[str]:
        rows = struct.iter_unpack("<IBxH16x", self.symbol_table)
        if defined:
            return [self.text(n) for n, info, at in rows if at not in (0, _SHN_ABS) and info >> 4 != _STB_LOCAL]
        return [self.text(name) for name, info, at in rows if not at and info >> 4 == _STB_GLOBAL]
