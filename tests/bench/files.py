"""The data files of a generated table: hard links to a few hundred small Parquet files with 19 stored columns.

The 20th column is the partition, whose value is only in the folder's name. Files are known by their number.
"""

import hashlib
import os
import random
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from support.tables import METADATA_FOLDERS

TEMPLATES = 500
FILES_PER_PARTITION = 100
MOST_WITH_DATA = 1_000_000  # a larger commit is only metadata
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
    def key(self) -> str:
        """As hard to compress as the names that real writers choose."""
        digits = hashlib.md5(b"%d" % self.number).hexdigest()
        return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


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


@dataclass
class Table:
    """A table that is synced in place."""

    path: Path
    format: str

    def target_folders(self) -> list[Path]:
        others = (folder for name, folder in METADATA_FOLDERS.items() if name != self.format)
        return [folder for name in ("_xtkit", *others) if (folder := self.path / name).exists()]

    def drop_targets(self) -> None:
        for folder in self.target_folders():
            shutil.rmtree(folder)

    def rewind(self) -> None:
        """Makes the folder as it was when this object was saved."""
        self.drop_targets()


class Source(Table):
    """A generated table in `home`/table. Each format adds its metadata by overriding `record`."""

    has_field_ids = False

    def __init__(self, home: Path, files: int, table_format: str = "PARQUET") -> None:
        super().__init__(home / "table", table_format)
        self.files = files
        self._metadata_folder = self.path / METADATA_FOLDERS.get(table_format, "")
        self._metadata_folder.mkdir(parents=True)
        self.templates = write_templates(home / "templates", self.has_field_ids)
        self._next_number = 0
        self.create()
        self.commit(files)
        self._next_number += -files % FILES_PER_PARTITION
        self._first_names = set(os.listdir(self._metadata_folder))

    def commit(self, count: int, replacing: range = range(0)) -> range:
        """Adds `count` files, and returns their numbers. Removes those that `replacing` numbers."""
        added = range(self._next_number, self._next_number + count)
        self._next_number = added.stop
        for file in map(DataFile, added if count <= MOST_WITH_DATA else ()):
            link = f"{self.path}/{self.relative_path(file)}"
            if file.number == added.start or file.number % FILES_PER_PARTITION == 0:
                Path(link).parent.mkdir(parents=True, exist_ok=True)
            os.link(self.templates[file.slot].path, link)
        self.record(added, replacing)
        return added

    def rewind(self) -> None:
        """Takes back later commits. It cannot bring back a file that one of them deleted."""
        super().rewind()
        number = self._next_number
        while (partition := (self.path / self.relative_path(DataFile(number))).parent).exists():
            shutil.rmtree(partition)
            number += FILES_PER_PARTITION
        for name in set(os.listdir(self._metadata_folder)) - self._first_names:
            (self._metadata_folder / name).unlink()

    def warm_metadata(self) -> None:
        """Brings a kept table's metadata into the page cache."""
        for path in filter(Path.is_file, self._metadata_folder.iterdir()):
            with path.open("rb") as file:
                while file.read(1 << 20):
                    pass

    def relative_path(self, file: DataFile) -> str:
        return f"{file.folder}/part-00000-{file.key}.c000.snappy.parquet"

    def create(self) -> None:
        """Prepares for the first commit."""

    def record(self, added: range, removed: range) -> None:
        """A plain Parquet folder has no metadata: a file is removed by deleting it."""
        for file in map(DataFile, removed):
            (self.path / self.relative_path(file)).unlink()
