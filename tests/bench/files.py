"""The data files of a generated table: hard links to a few hundred small Parquet files with 19 stored columns.

The 20th column is the partition, whose value is only in the folder's name. Files are known by their number.
"""

import os
import random
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

TEMPLATES = 500
FILES_PER_PARTITION = 100
PARTITION_COLUMN = "region"
START = datetime(2021, 1, 1, tzinfo=timezone.utc)


@dataclass(frozen=True)
class Kind:
    """A column type, as each format names it."""

    arrow: pa.DataType
    delta: str
    avro: Any
    draw: Callable[[random.Random], Any]


LONG = Kind(pa.int64(), "long", "long", lambda rng: rng.getrandbits(36))
INT = Kind(pa.int32(), "integer", "int", lambda rng: rng.randrange(-50_000, 50_000))
DOUBLE = Kind(pa.float64(), "double", "double", lambda rng: rng.uniform(-180, 180))
STRING = Kind(pa.string(), "string", "string", lambda rng: rng.randbytes(rng.randrange(3, 13)).hex())
DATE = Kind(
    pa.date32(),
    "date",
    {"type": "int", "logicalType": "date"},
    lambda rng: date(2021, 1, 1) + timedelta(days=rng.randrange(1500)),
)
TIMESTAMP = Kind(
    pa.timestamp("us", "UTC"),
    "timestamp",
    {"type": "long", "logicalType": "timestamp-micros"},
    lambda rng: START + timedelta(milliseconds=rng.getrandbits(37)),
)
DECIMAL = Kind(
    pa.decimal128(12, 2),
    "decimal(12,2)",
    {"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2},
    lambda rng: Decimal(rng.getrandbits(27)).scaleb(-2),
)

STORED = {
    f"{name}_{i}": kind
    for name, kind, count in [
        ("counter", LONG, 4),
        ("code", INT, 3),
        ("measure", DOUBLE, 3),
        ("label", STRING, 3),
        ("day", DATE, 2),
        ("moment", TIMESTAMP, 2),
        ("amount", DECIMAL, 2),
    ]
    for i in range(count)
}
COLUMNS = STORED | {PARTITION_COLUMN: STRING}


@dataclass(frozen=True)
class Template:
    path: Path
    size: int
    rows: pa.Table


@dataclass(frozen=True)
class DataFile:
    number: int

    @property
    def slot(self) -> int:
        """Which template it is a link to."""
        return self.number % TEMPLATES

    @property
    def partition(self) -> str:
        return f"r{self.number // FILES_PER_PARTITION:06}"

    @property
    def folder(self) -> str:
        return f"{PARTITION_COLUMN}={self.partition}"

    @property
    def key(self) -> uuid.UUID:
        """As hard to compress as the names that real writers choose."""
        return uuid.uuid5(uuid.NAMESPACE_OID, str(self.number))


def arrow_schema(columns: dict[str, Kind], with_ids: bool) -> pa.Schema:
    return pa.schema(
        pa.field(name, kind.arrow, metadata={"PARQUET:field_id": str(position)} if with_ids else None)
        for position, (name, kind) in enumerate(columns.items(), 1)
    )


def write_templates(folder: Path, with_ids: bool) -> list[Template]:
    """The same rows on every run. A tenth of the values are null, but never a whole column."""
    folder.mkdir(parents=True)
    schema, rng, templates = arrow_schema(STORED, with_ids), random.Random(0), []
    for slot in range(TEMPLATES):
        count = rng.randrange(5, 15)
        columns = {
            name: [None if row and rng.random() < 0.1 else kind.draw(rng) for row in range(count)]
            for name, kind in STORED.items()
        }
        path, rows = folder / f"{slot}.parquet", pa.table(columns, schema)
        pq.write_table(rows, path, store_schema=False, use_dictionary=False, store_decimal_as_integer=with_ids)
        templates.append(Template(path, path.stat().st_size, rows))
    return templates


class Source:
    """A generated table in `home`/table. Each format adds its metadata by overriding `record`."""

    has_field_ids = False

    def __init__(self, home: Path) -> None:
        self.path = home / "table"
        self.path.mkdir(parents=True)
        self.templates = write_templates(home / "templates", self.has_field_ids)
        self._next_number = 0

    def commit(self, count: int, replacing: range = range(0)) -> range:
        """Adds `count` files, and removes those that one earlier commit returned."""
        added = range(self._next_number, self._next_number + count)
        self._next_number = added.stop
        for file in map(DataFile, added):
            link = f"{self.path}/{self.relative_path(file)}"
            if file.number == added.start or file.number % FILES_PER_PARTITION == 0:
                Path(link).parent.mkdir(parents=True, exist_ok=True)
            os.link(self.templates[file.slot].path, link)
        self.record(added, replacing)
        return added

    def relative_path(self, file: DataFile) -> str:
        return f"{file.folder}/part-00000-{file.key}.c000.snappy.parquet"

    def record(self, added: range, removed: range) -> None:
        """A plain Parquet folder has no metadata: a file is removed by deleting it."""
        for file in map(DataFile, removed):
            (self.path / self.relative_path(file)).unlink()
