"""A generated copy-on-write Hudi table of version 6, without a metadata table or Hudi's own five columns."""

import json
import zlib
from collections import defaultdict, deque
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from .files import COLUMNS, PARTITION_COLUMN, DataFile, Source

NAME = "bench"
ACTIVE_INSTANTS = 30
PROPERTIES = {
    "hoodie.table.name": NAME,
    "hoodie.table.type": "COPY_ON_WRITE",
    "hoodie.table.version": 6,
    "hoodie.table.checksum": zlib.crc32(f".{NAME}".encode()),
    "hoodie.table.base.file.format": "PARQUET",
    "hoodie.table.partition.fields": PARTITION_COLUMN,
    "hoodie.table.recordkey.fields": next(iter(COLUMNS)),
    "hoodie.table.keygenerator.class": "org.apache.hudi.keygen.SimpleKeyGenerator",
    "hoodie.table.timeline.timezone": "UTC",
    "hoodie.timeline.layout.version": 1,
    "hoodie.archivelog.folder": "archived",
    "hoodie.populate.meta.fields": "false",
    "hoodie.datasource.write.hive_style_partitioning": "true",
    "hoodie.datasource.write.drop.partition.columns": "true",
}
SCHEMA = {
    "type": "record",
    "name": f"{NAME}_record",
    "fields": [{"name": name, "type": ["null", kind.avro], "default": None} for name, kind in COLUMNS.items()],
}


def _file_id(file: DataFile) -> str:
    return f"{file.key}-0"


class HudiSource(Source):
    def __init__(self, home: Path, files: int) -> None:
        super().__init__(home, files, "HUDI")

    def create(self) -> None:
        self._timeline = self._metadata_folder
        lines = (f"{key}={value}\n" for key, value in PROPERTIES.items())
        (self._timeline / "hoodie.properties").write_text("".join(lines))
        self._time = datetime.now(timezone.utc) - timedelta(hours=1)
        self._active: deque[tuple[str, range]] = deque()  # each instant, and the files that it replaced

    @property
    def _instant(self) -> str:
        """Of the commit that is being written."""
        return self._time.strftime("%Y%m%d%H%M%S000")

    def relative_path(self, file: DataFile) -> str:
        return f"{file.folder}/{_file_id(file)}_0-1-1_{self._instant}.parquet"

    def record(self, added: range, removed: range) -> None:
        written, replaced = defaultdict(list), defaultdict(list)
        for file in map(DataFile, added):
            written[file.folder].append(self._write_stat(file))
        for file in map(DataFile, removed):
            replaced[file.folder].append(_file_id(file))
        for folder in written:
            marker = self.path / folder / ".hoodie_partition_metadata"
            if not marker.exists():
                marker.write_text(f"commitTime={self._instant}\npartitionDepth=1\n")
        commit = {"partitionToWriteStats": written, "compacted": False, "extraMetadata": {"schema": json.dumps(SCHEMA)}}
        if removed:
            commit |= {"operationType": "INSERT_OVERWRITE", "partitionToReplaceFileIds": replaced}
            self._publish("replacecommit", ("replacecommit.requested", "replacecommit.inflight"), commit)
        else:
            self._publish("commit", ("commit.requested", "inflight"), commit | {"operationType": "BULK_INSERT"})
        self._active.append((self._instant, removed))
        self._time += timedelta(seconds=1)
        if len(self._active) > ACTIVE_INSTANTS:
            self._retire(*self._active.popleft())

    def _write_stat(self, file: DataFile) -> dict[str, Any]:
        template = self.templates[file.slot]
        return {
            "fileId": _file_id(file),
            "path": self.relative_path(file),
            "partitionPath": file.folder,
            "prevCommit": "null",
            "numWrites": template.rows.num_rows,
            "numInserts": template.rows.num_rows,
            "totalWriteBytes": template.size,
            "fileSizeInBytes": template.size,
        }

    def _publish(self, action: str, pending_states: tuple[str, str], commit: dict[str, Any]) -> None:
        for state in pending_states:
            (self._timeline / f"{self._instant}.{state}").touch()
        (self._timeline / f"{self._instant}.{action}").write_text(json.dumps(commit, indent=2))

    def _retire(self, instant: str, replaced: range) -> None:
        """Leaves what Hudi's cleaner and archiver would: neither the instant, nor the files that it replaced."""
        for file in map(DataFile, replaced):
            next((self.path / file.folder).glob(f"{_file_id(file)}_*")).unlink()
        for state in self._timeline.glob(f"{instant}.*"):
            state.unlink()
