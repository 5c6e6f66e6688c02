"""Packs a table into one input of fuzz-table.

Usage: tables.py CASE.tar.xz OUTPUT    packs a case of the acceptance suite, with a sync after each stage
"""

import gzip
import json
import struct
import sys
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from posixpath import relpath

Parts = list[tuple[str, bytes]]
BLOOM_KEY = b"org.apache.hudi.bloomfilter\x18"
HFILE_HEADER = struct.Struct(">8sIIqBII")
HFILE_TRAILER = b'TRABLK"$'
HFILE_TRAILER_SIZE = 4096


def join(head: str, parts: Iterable[tuple[str, bytes]]) -> bytes:
    """The form of support/xt-parts.h."""
    return head.encode() + b"".join(f"\n==> {name} <==\n".encode() + content for name, content in parts)


def split(packed: bytes) -> tuple[str, Parts]:
    head, *rest = packed.split(b"\n==> ")
    return head.decode(), [(name.decode(), content) for name, content in (part.split(b" <==\n", 1) for part in rest)]


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """Returns the number, and where it ends."""
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def without_bloom_filter(parquet: bytes) -> bytes:
    """Hudi's filter takes 430 kB of each footer."""
    start = parquet.rindex(BLOOM_KEY) + len(BLOOM_KEY)
    size, end = read_varint(parquet, start)
    footer_size = int.from_bytes(parquet[-8:-4], "little") - (end + size - start) + 1
    return parquet[:start] + b"\0" + parquet[end + size : -8] + struct.pack("<I", footer_size) + b"PAR1"


def without_gzip(hfile: bytes) -> bytes:
    """The same HFile with plain blocks, in which a changed byte fails no checksum."""
    trailer = hfile[-HFILE_TRAILER_SIZE:]
    size, at = read_varint(trailer, len(HFILE_TRAILER))
    fields, end = {}, at + size
    while at < end:
        tag, at = read_varint(trailer, at)
        value, at = read_varint(trailer, at)
        if tag & 7:
            at += value
        else:
            fields[tag >> 3] = value
    if fields.get(12) != 1:
        return hfile
    moved: dict[int, int] = {}
    out, at = b"", 0
    while at < len(hfile) - HFILE_TRAILER_SIZE:
        magic, stored, _, _, _, _, checked = HFILE_HEADER.unpack_from(hfile, at)
        plain = gzip.decompress(hfile[at + HFILE_HEADER.size : at + checked]) if checked > HFILE_HEADER.size else b""
        plain = b"" if magic == b"METABLKc" else plain  # a Bloom filter
        if magic == b"IDXROOT2":
            for old, new in moved.items():
                plain = plain.replace(struct.pack(">Q", old), struct.pack(">Q", new)) if old else plain
        moved[at] = len(out)
        out += HFILE_HEADER.pack(magic, len(plain), len(plain), -1, 0, 0, HFILE_HEADER.size + len(plain)) + plain
        at += HFILE_HEADER.size + stored
    fields |= {number: moved.get(fields[number], fields[number]) for number in (1, 2, 9, 10)} | {12: 2}
    message = b"".join(varint(number << 3) + varint(value) for number, value in fields.items())
    return out + (HFILE_TRAILER + varint(len(message)) + message).ljust(HFILE_TRAILER_SIZE - 4, b"\0") + trailer[-4:]


def log_without_gzip(log: bytes) -> bytes:
    out, at = b"", 0
    while log.startswith(b"#HUDI#", at):
        size, _, kind, count = struct.unpack_from(">QIII", log, at + 6)
        end = at + 26
        for _ in range(count):
            end += 8 + struct.unpack_from(">I", log, end + 4)[0]
        content = log[end + 8 : end + 8 + struct.unpack_from(">Q", log, end)[0]]
        content = without_gzip(content) if kind == 4 else content
        body = log[at + 14 : end] + struct.pack(">Q", len(content)) + content + bytes(4)
        out += b"#HUDI#" + struct.pack(">Q", len(body) + 8) + body + struct.pack(">Q", len(body) + 14)
        at += 14 + size
    return out + log[at:]


def open_up(stages: list[Parts]) -> list[Parts]:
    """Makes a Hudi table small and its blocks plain. Its metadata gets the new sizes, in as many bytes as the old."""
    sizes: dict[bytes, bytes] = {}

    def convert(name: str, content: bytes) -> bytes:
        if not name.endswith(".parquet") or BLOOM_KEY not in content:
            return without_gzip(content) if name.endswith(".hfile") and content else log_without_gzip(content)
        small = without_bloom_filter(content)
        old, new = varint(2 * len(content)), varint(2 * len(small))
        if len(new) < len(old):
            sizes[old] = bytes(byte | 0x80 for byte in new) + b"\0"
            sizes[b" %d," % len(content)] = b" %6d," % len(small)
        return small

    def resize(name: str, content: bytes) -> bytes:
        for old, new in sizes.items() if ".hoodie/" in name else []:
            content = content.replace(old, new)
        return content

    stages = [[(name, convert(name, content)) for name, content in stage] for stage in stages]
    return [[(name, resize(name, content)) for name, content in stage] for stage in stages]


def read_folder(folder: Path) -> Parts:
    return [(str(path.relative_to(folder)), path.read_bytes()) for path in sorted(folder.rglob("*")) if path.is_file()]


@dataclass
class Table:
    """Its options, and the files that each stage adds."""

    head: str
    stages: list[Parts]

    @property
    def format(self) -> str:
        return self.head.split("sourceformat=")[1].split()[0]

    @property
    def files(self) -> Parts:
        return [part for stage in self.stages for part in stage if not part[0].startswith("!")]

    def pack(self, after_each: Parts, at_the_end: Parts) -> bytes:
        return join(self.head, [part for stage in self.stages for part in stage + after_each] + at_the_end)


def sync(target: str) -> tuple[str, bytes]:
    return "!sync", f"targets={target}".encode()


def unpack(packed: bytes) -> Table:
    """A stage ends at each sync."""
    head, parts = split(packed)
    stages: list[Parts] = [[]]
    for part in parts:
        if part[0] == "!sync":
            stages.append([])
        else:
            stages[-1].append(part)
    return Table(head, stages[:-1])


def read_case(path: Path) -> Table:
    with tarfile.open(path) as archive:
        files = {member.name: file.read() for member in archive if (file := archive.extractfile(member))}
    case = json.loads(files["case.json"])
    root = f"/tmp/xt-tables/{path.name.removesuffix('.tar.xz')}/{case['table']}"
    flags = [flag.replace("{table}", root) for flag in case["flags"]]
    options = {name.lstrip("-").lower(): value for name, value in zip(flags[::2], flags[1::2], strict=False)}
    stages = []
    for number in range(1, len(case["stages"]) + 1):
        removed = [relpath(name, case["table"]) for name in json.loads(files[f"{number}/removed.json"])]
        prefix = f"{number}/files/"
        stage = [("!remove", "\n".join(removed).encode())] if removed else []
        stage += [
            (relpath(name.removeprefix(prefix), case["table"]), content)
            for name, content in files.items()
            if name.startswith(prefix) and not name.endswith(".crc")
        ]
        stages.append(stage)
    options = {"basepath": root, "sourceformat": case["source"], "with-stats": "true", **options}
    return Table("\n".join(f"{name}={value}" for name, value in options.items()), open_up(stages))


if __name__ == "__main__":
    table = read_case(Path(sys.argv[1]))
    Path(sys.argv[2]).write_bytes(table.pack([sync("ICEBERG" if table.format == "DELTA" else "DELTA")], []))
