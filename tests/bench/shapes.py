"""Generated tables that are large in one way only: in columns, in partitions or in commits.

Every data file is a link to the same row of longs. The partition column `p` is only in the folders' names.
"""

import io
import json
import os
import shutil
import struct
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import fastavro
import pyarrow.parquet as pq
from pyarrow import table as arrow_table

from support.tamper import avro_long

from .delta import creation, write_commit
from .files import INT, LONG, START, Table, arrow_schema

LINKS_PER_COPY = 50_000
ENTRIES_PER_BLOCK = 100
SYNC_MARKER = bytes(range(16))


@dataclass(frozen=True)
class Shape:
    columns: int = 3
    partitions: int = 1
    commits: int = 1

    @property
    def files(self) -> int:
        return max(self.partitions, self.commits, 10)


def _record(name: str, **fields: Any) -> dict[str, Any]:
    """A field is its type, or its Iceberg id and its type."""
    members = (
        {"name": key, "field-id": kind[0], "type": kind[1]} if isinstance(kind, tuple) else {"name": key, "type": kind}
        for key, kind in fields.items()
    )
    return {"type": "record", "name": name, "fields": list(members)}


def _array(items: Any) -> dict[str, Any]:
    return {"type": "array", "items": items}


class AvroMould:
    """Writes many Avro files of one schema, and encodes their header only once."""

    def __init__(self, schema: dict[str, Any]) -> None:
        self._schema, empty = fastavro.parse_schema(schema), io.BytesIO()
        fastavro.writer(empty, schema, [], "deflate", sync_marker=SYNC_MARKER)
        self.header = empty.getvalue()

    def write(self, path: Path, records: list[dict[str, Any]]) -> int:
        parts = [self.header]
        for start in range(0, len(records), ENTRIES_PER_BLOCK):
            block, plain = records[start : start + ENTRIES_PER_BLOCK], io.BytesIO()
            for record in block:
                fastavro.schemaless_writer(plain, self._schema, record)
            packed = zlib.compress(plain.getvalue(), 1)[2:-4]
            parts += avro_long(len(block)), avro_long(len(packed)), packed, SYNC_MARKER
        return path.write_bytes(b"".join(parts))


class ShapedTable(Table):
    """A Parquet folder in `home`/table. Each format adds its metadata by overriding `record`, and perhaps `publish`."""

    format = "PARQUET"
    folders: tuple[str, ...] = ()

    def __init__(self, home: Path, shape: Shape) -> None:
        super().__init__(home / "table", self.format)
        self.shape, self.files, self.commits = shape, 0, 0
        self.names = [f"c{number}" for number in range(shape.columns)]
        for folder in ("", *self.folders):
            (self.path / folder).mkdir(parents=True)
        self._template = home / "template.parquet"
        schema = arrow_schema(dict.fromkeys(self.names, LONG), with_ids=True)
        pq.write_table(arrow_table([[1]] * shape.columns, schema=schema), self._template, store_schema=False)
        self.size = self._template.stat().st_size
        self.grow(shape.commits, shape.files // shape.commits, all_readable=False)

    def grow(self, commits: int, files_each: int = 1, all_readable: bool = True) -> None:
        """Without `all_readable`, the lists of all but the last version are left out where a format has such."""
        for left in reversed(range(commits)):
            numbers = range(self.files, self.files + files_each)
            self.files, self.commits = numbers.stop, self.commits + 1
            for number in numbers:
                self._link(number)
            self.record(numbers)
            self.publish(all_readable or not left, not left)

    def _link(self, number: int) -> None:
        link = f"{self.path}/{self.relative_path(number)}"
        if number < self.shape.partitions:
            os.makedirs(os.path.dirname(link))
        if number % LINKS_PER_COPY == 0:
            self._copy = shutil.copy(self._template, link)
        else:
            os.link(self._copy, link)

    def partition(self, number: int) -> int:
        return number % self.shape.partitions

    def relative_path(self, number: int) -> str:
        return f"p={self.partition(number)}/{number}.parquet"

    def record(self, numbers: range) -> None:
        """Notes the files of commit `self.commits`."""

    def publish(self, is_readable: bool, is_newest: bool) -> None:
        """Writes what lists a whole version."""


class ShapedDelta(ShapedTable):
    """With no checkpoint."""

    format, folders = "DELTA", ("_delta_log",)

    def record(self, numbers: range) -> None:
        ones = dict.fromkeys(self.names, 1)
        stats = {"numRecords": 1, "minValues": ones, "maxValues": ones, "nullCount": dict.fromkeys(self.names, 0)}
        common = {"size": self.size, "modificationTime": 2**41, "dataChange": True, "stats": json.dumps(stats)}
        head = creation(dict.fromkeys(self.names, LONG) | {"p": INT}, ["p"], []) if self.commits == 1 else []
        adds = (
            {"add": {"path": self.relative_path(n), "partitionValues": {"p": str(self.partition(n))}} | common}
            for n in numbers
        )
        write_commit(self.path / "_delta_log", self.commits - 1, [*head, *adds])


class ShapedHudi(ShapedTable):
    """With nothing archived, and no metadata table."""

    format, folders = "HUDI", (".hoodie",)

    def _instant(self) -> str:
        return (START + timedelta(seconds=self.commits)).strftime("%Y%m%d%H%M%S000")

    def relative_path(self, number: int) -> str:
        return f"p={self.partition(number)}/{number}-0_0-1-1_{self._instant()}.parquet"

    def record(self, numbers: range) -> None:
        if self.commits == 1:
            table = {"name": "t", "type": "COPY_ON_WRITE", "version": 6, "partition.fields": "p"}
            lines = [f"hoodie.table.{key}={value}" for key, value in table.items()]
            lines += ["hoodie.populate.meta.fields=false"]
            lines += (
                f"hoodie.datasource.write.{key}=true" for key in ("hive_style_partitioning", "drop.partition.columns")
            )
            (self.path / ".hoodie/hoodie.properties").write_text("\n".join(lines) + "\n")
        written: dict[str, list[Any]] = {}
        for number in numbers:
            stat = {"path": self.relative_path(number), "numWrites": 1, "fileSizeInBytes": self.size}
            written.setdefault(f"p={self.partition(number)}", []).append(stat)
        schema = _record("t", **{name: ["null", "long"] for name in self.names}, p=["null", "int"])
        commit = {"partitionToWriteStats": written, "extraMetadata": {"schema": json.dumps(schema)}}
        (self.path / f".hoodie/{self._instant()}.commit").write_text(json.dumps(commit))


def _pairs(name: str, key_id: int, value: str) -> dict[str, Any]:
    return _array(_record(name, key=(key_id, "int"), value=(key_id + 1, value))) | {"logicalType": "map"}


class ShapedIceberg(ShapedTable):
    """Of format 1. No snapshot has expired, and no manifests were merged."""

    format, folders = "ICEBERG", ("metadata",)
    ENTRY = _record(
        "manifest_entry",
        status=(0, "int"),
        snapshot_id=(1, "long"),
        data_file=(
            2,
            _record(
                "r2",
                file_path=(100, "string"),
                file_format=(101, "string"),
                partition=(102, _record("r102", p=(1000, "int"))),
                record_count=(103, "long"),
                file_size_in_bytes=(104, "long"),
                null_value_counts=(110, _pairs("nulls", 121, "long")),
                lower_bounds=(125, _pairs("lower", 126, "bytes")),
                upper_bounds=(128, _pairs("upper", 129, "bytes")),
            ),
        ),
    )
    MANIFEST = _record(
        "manifest_file",
        manifest_path=(500, "string"),
        manifest_length=(501, "long"),
        partition_spec_id=(502, "int"),
        added_snapshot_id=(503, "long"),
        added_files_count=(504, "int"),
        existing_files_count=(505, "int"),
        deleted_files_count=(506, "int"),
    )

    def __init__(self, home: Path, shape: Shape) -> None:
        self._entries, self._lists = AvroMould(self.ENTRY), AvroMould(self.MANIFEST)
        self._manifests: list[dict[str, Any]] = []
        self._snapshots: list[dict[str, Any]] = []
        super().__init__(home, shape)

    def record(self, numbers: range) -> None:
        ids, path = range(1, len(self.names) + 1), self.path / f"metadata/{self.commits}-m0.avro"
        bounds = [{"key": key, "value": struct.pack("<q", 1)} for key in ids]
        common = {"file_format": "PARQUET", "record_count": 1, "file_size_in_bytes": self.size}
        common |= {"null_value_counts": [{"key": key, "value": 0} for key in ids]}
        common |= {"lower_bounds": bounds, "upper_bounds": bounds}
        files = (
            common | {"file_path": f"{self.path}/{self.relative_path(n)}", "partition": {"p": self.partition(n)}}
            for n in numbers
        )
        size = self._entries.write(path, [{"status": 1, "snapshot_id": self.commits, "data_file": f} for f in files])
        values = (str(path), size, 0, self.commits, len(numbers), 0, 0)
        self._manifests.append({field["name"]: v for field, v in zip(self.MANIFEST["fields"], values, strict=True)})

    def publish(self, is_readable: bool, is_newest: bool) -> None:
        listing = f"{self.path}/metadata/snap-{self.commits}.avro"
        snapshot = {"snapshot-id": self.commits, "timestamp-ms": self.commits, "manifest-list": listing}
        parent = {"parent-snapshot-id": self.commits - 1} if self.commits > 1 else {}
        self._snapshots.append(snapshot | parent | {"schema-id": 0, "summary": {"operation": "append"}})
        if is_readable:
            self._lists.write(Path(listing), self._manifests)
        if is_newest:
            (self.path / f"metadata/v{self.commits}.metadata.json").write_text(json.dumps(self._metadata()))
            (self.path / "metadata/version-hint.text").write_text(str(self.commits))

    def _metadata(self) -> dict[str, Any]:
        types = dict.fromkeys(self.names, "long") | {"p": "int"}
        fields = [{"id": i, "name": name, "type": types[name], "required": False} for i, name in enumerate(types, 1)]
        partition = {"name": "p", "transform": "identity", "source-id": len(fields), "field-id": 1000}
        return {
            "format-version": 1,
            "table-uuid": "7d1c3f0e-52a4-4b0b-9a53-0c6f1e2d4a88",
            "location": str(self.path),
            "last-updated-ms": self.commits,
            "last-column-id": len(fields),
            "current-schema-id": 0,
            "schemas": [{"type": "struct", "schema-id": 0, "fields": fields}],
            "default-spec-id": 0,
            "partition-specs": [{"spec-id": 0, "fields": [partition]}],
            "current-snapshot-id": self.commits,
            "snapshots": self._snapshots,
            "snapshot-log": [{key: s[key] for key in ("snapshot-id", "timestamp-ms")} for s in self._snapshots],
        }


def _binary_row(values: Iterable[int]) -> bytes:
    numbers = list(values)
    null_bits = bytes((len(numbers) + 71) // 64 * 8)
    return struct.pack(">i", len(numbers)) + null_bits + struct.pack(f"<{len(numbers)}q", *numbers)


class ShapedPaimon(ShapedTable):
    """An append table. No snapshot has expired, and no manifests were merged."""

    format, folders = "PAIMON", ("schema", "snapshot", "manifest")
    STATS = _record("stats", _MIN_VALUES="bytes", _MAX_VALUES="bytes", _NULL_COUNTS=_array("long"))
    FILE = _record(
        "file",
        _FILE_NAME="string",
        _FILE_SIZE="long",
        _ROW_COUNT="long",
        _VALUE_STATS=STATS,
        _SCHEMA_ID="long",
        _LEVEL="int",
    )
    ENTRY = _record("entry", _KIND="int", _PARTITION="bytes", _BUCKET="int", _FILE=FILE)
    MANIFEST = _record("manifest", _FILE_NAME="string", _NUM_ADDED_FILES="long", _NUM_DELETED_FILES="long")

    def __init__(self, home: Path, shape: Shape) -> None:
        self._entries, self._lists = AvroMould(self.ENTRY), AvroMould(self.MANIFEST)
        self._manifests: list[dict[str, Any]] = []
        super().__init__(home, shape)
        types = dict.fromkeys(self.names, "BIGINT") | {"p": "INT"}
        fields = [{"id": i, "name": name, "type": types[name]} for i, name in enumerate(types, 1)]
        schema = {"version": 3, "id": 0, "fields": fields, "partitionKeys": ["p"], "primaryKeys": []}
        (self.path / "schema/schema-0").write_text(json.dumps(schema | {"options": {"file.format": "parquet"}}))

    def relative_path(self, number: int) -> str:
        return f"p={self.partition(number)}/bucket-0/{number}.parquet"

    def _entries_of(self, numbers: range) -> Iterator[dict[str, Any]]:
        for number in numbers:
            bounds = _binary_row([1] * len(self.names) + [self.partition(number)])
            stats = {"_MIN_VALUES": bounds, "_MAX_VALUES": bounds, "_NULL_COUNTS": [0] * (len(self.names) + 1)}
            file = {"_FILE_NAME": f"{number}.parquet", "_FILE_SIZE": self.size, "_ROW_COUNT": 1, "_VALUE_STATS": stats}
            place = {"_PARTITION": _binary_row([self.partition(number)]), "_BUCKET": 0}
            yield place | {"_KIND": 0, "_FILE": file | {"_SCHEMA_ID": 0, "_LEVEL": 0}}

    def record(self, numbers: range) -> None:
        name = f"manifest-{self.commits}"
        self._entries.write(self.path / "manifest" / name, list(self._entries_of(numbers)))
        self._manifests.append({"_FILE_NAME": name, "_NUM_ADDED_FILES": len(numbers), "_NUM_DELETED_FILES": 0})

    def publish(self, is_readable: bool, is_newest: bool) -> None:
        snapshot: dict[str, Any] = {"version": 3, "id": self.commits, "schemaId": 0, "commitKind": "APPEND"}
        for kind, part in ("base", slice(-1)), ("delta", slice(-1, None)):
            name = snapshot[f"{kind}ManifestList"] = f"manifest-list-{kind}-{self.commits}"
            if is_readable:
                size = self._lists.write(self.path / "manifest" / name, self._manifests[part])
                snapshot[f"{kind}ManifestListSize"] = size
        (self.path / f"snapshot/snapshot-{self.commits}").write_text(json.dumps(snapshot))


SHAPED = {kind.format: kind for kind in (ShapedDelta, ShapedIceberg, ShapedHudi, ShapedPaimon, ShapedTable)}
