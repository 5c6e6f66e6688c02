"""A generated Delta table. The commits are written here, and the checkpoints by delta-rs."""

import json
import time
import uuid
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable

from .files import COLUMNS, PARTITION_COLUMN, DataFile, Source

CHECKPOINT_INTERVAL = 10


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


def _creation(now: int) -> Iterator[dict[str, Any]]:
    fields = [{"name": name, "type": kind.delta, "nullable": True, "metadata": {}} for name, kind in COLUMNS.items()]
    yield {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}
    yield {
        "metaData": {
            "id": str(uuid.uuid4()),
            "createdTime": now,
            "format": {"provider": "parquet", "options": {}},
            "schemaString": _dumps({"type": "struct", "fields": fields}),
            "partitionColumns": [PARTITION_COLUMN],
            "configuration": {},
        }
    }


class DeltaSource(Source):
    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self._statistics = [_statistics(template.rows) for template in self.templates]
        self._version = 0
        (self.path / "_delta_log").mkdir()

    def record(self, added: range, removed: range) -> None:
        with (self.path / f"_delta_log/{self._version:020}.json").open("w") as log:
            log.writelines(_dumps(action) + "\n" for action in self._actions(added, removed))
        if self._version % CHECKPOINT_INTERVAL == 0:
            DeltaTable(self.path).create_checkpoint()
        self._version += 1

    def _actions(self, added: range, removed: range) -> Iterator[dict[str, Any]]:
        now = time.time_ns() // 1_000_000
        mode = "Overwrite" if removed else "Append"
        yield {"commitInfo": {"timestamp": now, "operation": "WRITE", "operationParameters": {"mode": mode}}}
        if self._version == 0:
            yield from _creation(now)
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
