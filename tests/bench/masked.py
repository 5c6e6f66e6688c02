"""Tables of 100 large files from which one row in a hundred is deleted.

The keys are dealt out to the files in turn, so that no bound spares a file from being read.
"""

import struct
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.io.pyarrow import PyArrowFileIO, pyarrow_to_schema
from pyiceberg.manifest import DataFile as IcebergFile
from pyiceberg.manifest import (
    DataFileContent,
    FileFormat,
    ManifestContent,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    ManifestWriterV2,
)
from pyiceberg.partitioning import UNPARTITIONED_PARTITION_SPEC
from pyiceberg.typedef import Record
from pyroaring import BitMap64

from .delta import creation, write_commit
from .files import DOUBLE, LONG, Table, arrow_schema
from .iceberg import Snapshots

FILES = 100
ONE_IN = 100
COLUMNS = {"id": LONG, "measure": DOUBLE}
SCHEMA = arrow_schema(COLUMNS, with_ids=True)
VECTOR_MAGIC = struct.pack("<i", 1681511377)


class MaskedTable(Table):
    """Has the keys from 0 to `rows` - 1. Key K is row K // 100 of file K % 100."""

    def __init__(self, home: Path, rows: int, table_format: str) -> None:
        super().__init__(home / "table", table_format)
        self.path.mkdir(parents=True)
        self.deleted = np.random.default_rng(0).choice(rows, rows // ONE_IN, replace=False)
        self.live_count_and_sum = (rows - len(self.deleted), rows * (rows - 1) // 2 - int(self.deleted.sum()))
        self.data_files = [self.path / f"part-{number}.parquet" for number in range(FILES)]
        for number, path in enumerate(self.data_files):
            keys = np.arange(number, rows, FILES)
            pq.write_table(pa.table([keys, np.sqrt(keys)], schema=SCHEMA), path, store_schema=False)


class DeletionVectors(MaskedTable):
    def __init__(self, home: Path, rows: int) -> None:
        super().__init__(home, rows, "DELTA")
        (log := self.path / "_delta_log").mkdir()
        write_commit(log, 0, [*creation(COLUMNS, [], ["deletionVectors"]), *self._adds()])

    def _adds(self) -> Iterator[dict[str, Any]]:
        for number, path in enumerate(self.data_files):
            positions = BitMap64((self.deleted[self.deleted % FILES == number] // FILES).tolist())
            vector, place = VECTOR_MAGIC + positions.serialize(), self.path / f"deletion_vector_{uuid.uuid4()}.bin"
            place.write_bytes(struct.pack(">bi", 1, len(vector)) + vector + struct.pack(">I", zlib.crc32(vector)))
            where = {"storageType": "p", "pathOrInlineDv": place.as_uri(), "offset": 1}
            yield {
                "add": {
                    "path": path.name,
                    "partitionValues": {},
                    "size": path.stat().st_size,
                    "modificationTime": path.stat().st_mtime_ns // 1_000_000,
                    "dataChange": True,
                    "stats": f'{{"numRecords":{pq.read_metadata(path).num_rows},"tightBounds":false}}',
                    "deletionVector": where | {"sizeInBytes": len(vector), "cardinality": len(positions)},
                }
            }


class DeleteManifestWriter(ManifestWriterV2):
    def content(self) -> ManifestContent:
        return ManifestContent.DELETES

    @property
    def _meta(self) -> dict[str, str]:
        return super()._meta | {"content": "deletes"}


class EqualityDeletes(MaskedTable):
    def __init__(self, home: Path, rows: int) -> None:
        super().__init__(home, rows, "ICEBERG")
        snapshots = Snapshots(self.path, pyarrow_to_schema(SCHEMA), UNPARTITIONED_PARTITION_SPEC)
        snapshots.folder.mkdir()
        data = _write_manifest(snapshots, self.data_files, DataFileContent.DATA)
        snapshots.publish([data], "append")
        keys = self.path / "deletes.parquet"
        pq.write_table(pa.table([self.deleted], schema=SCHEMA.remove(1)), keys, store_schema=False)
        snapshots.publish([_write_manifest(snapshots, [keys], DataFileContent.EQUALITY_DELETES), data], "delete")


def _write_manifest(snapshots: Snapshots, paths: list[Path], content: DataFileContent) -> ManifestFile:
    holds_data = content == DataFileContent.DATA
    output = PyArrowFileIO().new_output(str(snapshots.folder / f"{uuid.uuid4()}-m0.avro"))
    kind = ManifestWriterV2 if holds_data else DeleteManifestWriter
    with kind(UNPARTITIONED_PARTITION_SPEC, pyarrow_to_schema(SCHEMA), output, snapshots.next, "deflate") as writer:
        for path in paths:
            file = IcebergFile.from_args(
                content=content,
                file_path=str(path),
                file_format=FileFormat.PARQUET,
                partition=Record(),
                record_count=pq.read_metadata(path).num_rows,
                file_size_in_bytes=path.stat().st_size,
                equality_ids=None if holds_data else [1],
            )
            writer.add(ManifestEntry.from_args(status=ManifestEntryStatus.ADDED, data_file=file))
    return writer.to_manifest_file()
