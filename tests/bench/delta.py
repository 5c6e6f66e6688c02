"""A generated Delta table. The commits and the first checkpoint are written here, later checkpoints by delta-rs."""

import json
import time
import uuid
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable

from .files import COLUMNS, MOST_WITH_DATA, PARTITION_COLUMN, DataFile, Kind, Source

CHECKPOINT_INTERVAL = 10
ROW_GROUP_ROWS = 100_000
TEXT, NUMBER, PAIRS = pa.string(), pa.int64(), pa.map_(pa.string(), pa.string())
ENTRY = {"path": TEXT, "partitionValues": PAIRS, "size": NUMBER, "dataChange": pa.bool_()}
CHECKPOINT_SCHEMA = pa.schema(
    {
        "add": pa.struct(ENTRY | {"modificationTime": NUMBER, "stats": TEXT}),
        "remove": pa.struct(ENTRY | {"deletionTimestamp": NUMBER}),
        "metaData": pa.struct(
            {
                "id": TEXT,
                "format": pa.struct({"provider": TEXT, "options": PAIRS}),
                "schemaString": TEXT,
                "partitionColumns": pa.list_(TEXT),
                "configuration": PAIRS,
                "createdTime": NUMBER,
            }
        ),
        "protocol": pa.struct({"minReaderVersion": pa.int32(), "minWriterVersion": pa.int32()}),
    }
)


def _as_json(value: Decimal | date) -> float | str:
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%S.%f")[:-3] + "Z"
    return value.isoformat() if isinstance(value, date) else float(value)


def _dumps(document: Any) -> str:
    return json.dumps(document, separators=(",", ":"), default=_as_json)


def _statistics(rows: pa.Table) -> str:
    values = {name: rows[name].drop_null().to_pylist() for name in rows.column_names}
    return _dumps(
        {
            "numRecords": rows.num_rows,
            "minValues": {name: min(column) for name, column in values.items()},
            "maxValues": {name: max(column) for name, column in values.items()},
            "nullCount": {name: rows[name].null_count for name in values},
        }
    )


def creation(columns: dict[str, Kind], partitioned_by: list[str], features: list[str]) -> list[dict[str, Any]]:
    """The actions that start a table."""
    fields = [{"name": name, "type": kind.delta, "nullable": True, "metadata": {}} for name, kind in columns.items()]
    with_features = {
        "minReaderVersion": 3,
        "minWriterVersion": 7,
        "readerFeatures": features,
        "writerFeatures": features,
    }
    metadata = {
        "id": str(uuid.uuid4()),
        "createdTime": time.time_ns() // 1_000_000,
        "format": {"provider": "parquet", "options": {}},
        "schemaString": _dumps({"type": "struct", "fields": fields}),
        "partitionColumns": partitioned_by,
        "configuration": {},
    }
    return [
        {"protocol": with_features if features else {"minReaderVersion": 1, "minWriterVersion": 2}},
        {"metaData": metadata},
    ]


def write_commit(log: Path, version: int, actions: Iterable[dict[str, Any]]) -> None:
    (log / f"{version:020}.json").write_text("".join(_dumps(action) + "\n" for action in actions))


class DeltaSource(Source):
    """Starts as a checkpoint whose earlier log has expired. As in Spark's, its entries are in no order."""

    def __init__(self, home: Path, files: int) -> None:
        super().__init__(home, files, "DELTA")

    def create(self) -> None:
        self._statistics = [_statistics(template.rows) for template in self.templates]
        self._version = CHECKPOINT_INTERVAL

    def record(self, added: range, removed: range) -> None:
        is_first = self._version == CHECKPOINT_INTERVAL
        if is_first:
            self._write_checkpoint(added)
        write_commit(self._metadata_folder, self._version, self._actions(range(0) if is_first else added, removed))
        if not is_first and self._version % CHECKPOINT_INTERVAL == 0:
            DeltaTable(self.path).create_checkpoint()
        self._version += 1

    def _write_checkpoint(self, numbers: range) -> None:
        path = self._metadata_folder / f"{self._version:020}.checkpoint.parquet"
        order = np.random.default_rng(0).permutation(np.arange(numbers.start, numbers.stop))
        head = pa.Table.from_pylist(creation(COLUMNS, [PARTITION_COLUMN], []), CHECKPOINT_SCHEMA)
        codec = "snappy" if len(order) <= MOST_WITH_DATA else "zstd"  # which saves gigabytes
        with pq.ParquetWriter(path, head.schema, compression=codec, use_dictionary=False, store_schema=False) as out:
            for start in range(0, len(order), ROW_GROUP_ROWS):
                adds = self._add_rows(order[start : start + ROW_GROUP_ROWS].tolist())
                out.write_table(pa.concat_tables([adds, head]) if start == 0 else adds)
        hint = {"version": self._version, "size": len(order) + len(head)}
        (self._metadata_folder / "_last_checkpoint").write_text(_dumps(hint))

    def _add_rows(self, numbers: list[int]) -> pa.Table:
        """Built by column, which takes a fifth of the time."""
        files, count = [DataFile(number) for number in numbers], len(numbers)
        slots = pa.array([file.slot for file in files])
        partitions = (np.arange(count + 1), pa.repeat(PARTITION_COLUMN, count), [file.partition for file in files])
        members = [
            pa.array([self.relative_path(file) for file in files]),
            pa.MapArray.from_arrays(*partitions),
            pa.array([template.size for template in self.templates]).take(slots),
            pa.repeat(False, count),
            pa.repeat(time.time_ns() // 1_000_000, count),
            pa.array(self._statistics).take(slots),
        ]
        add, *others = CHECKPOINT_SCHEMA
        columns = [
            pa.StructArray.from_arrays(members, fields=list(add.type)),
            *(pa.nulls(count, f.type) for f in others),
        ]
        return pa.table(columns, schema=CHECKPOINT_SCHEMA)

    def _actions(self, added: range, removed: range) -> Iterator[dict[str, Any]]:
        now = time.time_ns() // 1_000_000
        mode = "Overwrite" if removed else "Append"
        yield {"commitInfo": {"timestamp": now, "operation": "WRITE", "operationParameters": {"mode": mode}}}
        for file in map(DataFile, removed):
            yield {"remove": self._entry(file) | {"deletionTimestamp": now, "extendedFileMetadata": True}}
        for file in map(DataFile, added):
            yield {"add": self._entry(file) | {"modificationTime": now, "stats": self._statistics[file.slot]}}

    def _entry(self, file: DataFile) -> dict[str, Any]:
        return {
            "path": self.relative_path(file),
            "partitionValues": {PARTITION_COLUMN: file.partition},
            "size": self.templates[file.slot].size,
            "dataChange": True,
        }
