"""The first inputs of each target, from the tables and fixtures of the repository."""

import bz2
import gzip
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import replies
from tables import Parts, Table, join, open_up, read_case, read_folder, split, sync, unpack

ROOT = Path(__file__).resolve().parents[2]
UNIT = ROOT / "tests/unit"
HUDI_FIXTURES = UNIT / "plugins/hudi/storage/fixtures"
WRITTEN = ["DELTA", "ICEBERG", "HUDI"]
SUBJECTS = b"overview\nhistory\nschema\npartitions\nfiles\nmanifests"
LARGEST_TABLE = 256 << 10
LARGEST_FILE = 24 << 10


def literals(*patterns: str) -> list[bytes]:
    """The strings in these C files, which hold every name that their parsers know."""
    sources = b"".join(path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern)))
    code = re.sub(rb"#include .*|'\\?\"'", b"", sources)
    return sorted({text for text in re.findall(rb'"((?:[^"\\\n]|\\.)*)"', code) if text})


def dictionary(*patterns: str) -> bytes:
    return b"".join(b'"%s"\n' % word for word in literals(*patterns) if re.fullmatch(rb"[!#-\[\]-~]{2,64}", word))


def unit_test_texts(*patterns: str) -> Iterator[bytes]:
    for text in literals(*(f"tests/unit/{pattern}" for pattern in patterns)):
        yield text.decode("unicode_escape", "ignore").encode("latin-1", "ignore")


@dataclass
class Seeds:
    cases: list[Path]  # of the acceptance suite
    run_table: Callable[[bytes], bytes]  # gives what fuzz-table prints

    @cached_property
    def tables(self) -> list[Table]:
        tables = [unpack(path.read_bytes()) for path in sorted((ROOT / "tests/fuzz/tables").iterdir())]
        tables += [read_case(path) for path in self.cases]
        tables.append(Table("basepath=/people\nsourceformat=HUDI", open_up([read_folder(ROOT / "examples/people")])))
        return [table for table in tables if len(table.pack([], [])) < LARGEST_TABLE]

    def files(self, wanted: Callable[[str, bytes], bool], fixtures: str) -> Iterator[bytes]:
        """The fixtures, and from each table the last file that is wanted."""
        yield from (path.read_bytes() for path in sorted(UNIT.glob(fixtures)))
        for table in self.tables:
            yield from [
                content for name, content in table.files if len(content) < LARGEST_FILE and wanted(name, content)
            ][-1:]

    def after_sync(self, table: Table, target: str) -> Parts:
        """All files after a sync of the first stage."""
        return split(self.run_table(join(table.head, [*table.stages[0], sync(target), ("!print", b"")])))[1]

    def text(self) -> Iterator[bytes]:
        yield from unit_test_texts("text/*.c")

    def json(self) -> Iterator[bytes]:
        yield from unit_test_texts("json/*.c")
        for content in self.files(lambda name, _: name.endswith(".json"), "avro/fixtures/*.jsonl"):
            yield from [content] if content.startswith(b"{\n") else content.splitlines()

    def compress(self) -> Iterator[bytes]:
        plain = b"partition=1/partition=2/partition=3/"
        lz4 = b"\x1fa\x01\x00\x07\x50aaaaa"
        zstd = b"\x28\xb5\x2f\xfd\x00\x00" + b"\x02\x00\x02a" + b"\x09\x00\x00b"
        hadoop = struct.pack(">II", 32, len(lz4)) + lz4
        snappy = b"\x09\x00a\x11\x01"
        packed = [plain, zlib.compress(plain)[2:], gzip.compress(plain, mtime=0) * 2, snappy, zstd * 2]
        for codec, content in enumerate([*packed, bz2.compress(plain, 1) * 2, lz4, hadoop * 2]):
            yield bytes([codec]) + content

    def avro(self) -> Iterator[bytes]:
        yield from unit_test_texts("avro/test-avro-schema.c")
        yield from self.files(lambda _, content: content.startswith(b"Obj\1"), "avro/fixtures/*.avro")

    def thrift(self) -> Iterator[bytes]:
        for content in self.parquet():
            if (size := int.from_bytes(content[-8:-4], "little")) < 1000:
                yield content[-8 - size : -8]
        for _, body in replies.hive_replies("/t", {"a": "b"}, ["k"]):
            yield b"\x80\x01\x00\x02" + bytes(8) + body

    def parquet(self) -> Iterator[bytes]:
        yield from self.files(lambda _, content: content.startswith(b"PAR1"), "parquet/fixtures/*")

    def roaring(self) -> Iterator[bytes]:
        for content in self.files(lambda name, _: name.endswith(".bin"), "roaring/data/*"):
            yield from [content, content[1:], content[5:-4]]
            yield b"\xd1\xd3\x39\x64" + struct.pack("<QI", 1, 0) + content
            yield b"\xd0\xd3\x39\x64" + struct.pack("<II", 1, len(content)) + content

    def names(self) -> Iterator[bytes]:
        yield b"k:HOUR:yyyy/MM/dd'T'HH,l:VALUE,s.ms:VALUE\n2024/05/01T10/l=a%2Fb/1714557600000"
        yield b"i:DAY:year=yyyy/month=MM/d,h:VALUE,d:VALUE\nyear=2024/month=05/1/1.50/__HIVE_DEFAULT_PARTITION__"
        yield b"s3a://bucket/a//b/\n../c/./d"
        yield b"{namespace}.`a``b`.{table}_{format}\nx.y"
        for name, content in self.after_sync(self.tables[-1], "ICEBERG"):
            if name.endswith(".metadata.json"):
                values = dict(re.findall(rb'"(xtkit.state|XTABLE_METADATA)":"(.*?})"', content))
                yield (values[b"xtkit.state"] + b"\n" + values[b"XTABLE_METADATA"]).replace(b'\\"', b'"')

    def settings(self) -> Iterator[bytes]:
        yield from unit_test_texts("cli/test-dataset-file.c", "text/test-properties.c")
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
            yield from re.findall(rb"```(?:yaml|xml)\n(.*?)```", page.read_bytes(), re.DOTALL)
        yield from (path.read_bytes() for path in sorted((ROOT / "tests/fuzz/settings").iterdir()))
        for seed in replies.stores():
            yield from (content for name, content in split(seed)[1] if name.startswith("/"))

    def stores(self) -> Iterator[bytes]:
        yield from replies.stores()

    def catalogs(self) -> Iterator[bytes]:
        table = unpack((ROOT / "tests/fuzz/tables/parquet-late-and-deleted-files").read_bytes())
        keys = re.findall(r"(\w+)=", table.files[0][0])
        yield from replies.catalogs(table, keys, self.after_sync(table, "ICEBERG"))

    def source(self, name: str) -> Iterator[bytes]:
        """A sync has one target, since a run should be short."""
        others = [other for other in WRITTEN if other != name]
        for turn, table in enumerate(table for table in self.tables if table.format == name):
            yield table.pack([sync(others[turn % len(others)])], [("!verify", b"deep=true")] if turn % 3 == 0 else [])
            yield table.pack([], [("!inspect", SUBJECTS)] if turn % 2 else [("!dump", b"")])

    def delta(self) -> Iterator[bytes]:
        yield from self.source("DELTA")

    def iceberg(self) -> Iterator[bytes]:
        yield from self.source("ICEBERG")

    def hudi(self) -> Iterator[bytes]:
        yield from self.source("HUDI")

    def paimon(self) -> Iterator[bytes]:
        yield from self.source("PAIMON")

    def hfile(self) -> Iterator[bytes]:
        """Single HFiles and logs, with their blocks compressed and not."""
        stored = read_folder(HUDI_FIXTURES)
        files = stored[::3] + open_up([stored])[0] + [part for table in self.tables for part in table.files]
        kinds = {len(content) // 64: (name, content) for name, content in files if ".log." in name or ".hfile" in name}
        for name, content in kinds.values():
            yield join("basepath=/t", [(Path(name).name, content), ("!dump", b"")])

    def targets(self) -> Iterator[bytes]:
        """Plain Parquet; and tables with what a sync wrote, which the next sync reads."""
        yield from self.source("PARQUET")
        growing = [table for table in self.tables if len(table.stages) > 1 and len(table.pack([], [])) < 48 << 10]
        for turn, table in enumerate(growing):
            others = [other for other in WRITTEN if other != table.format]
            target = others[turn % len(others)]
            files = self.after_sync(table, target)
            yield join(table.head, [*files, *table.stages[1], sync(target), ("!verify", b"")])
