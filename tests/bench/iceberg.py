"""A generated Iceberg table of format 2.

pyiceberg takes minutes to write a million entries. So it writes one manifest, of the templates, and real manifests
reuse its header and its encoded statistics.
"""

import io
import json
import time
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fastavro
import pyarrow.parquet as pq
from pyiceberg.io.pyarrow import (
    PyArrowFileIO,
    compute_statistics_plan,
    data_file_statistics_from_parquet_metadata,
    parquet_path_to_id_mapping,
    pyarrow_to_schema,
)
from pyiceberg.manifest import DataFile as IcebergFile
from pyiceberg.manifest import (
    DataFileContent,
    FileFormat,
    ManifestContent,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    PartitionFieldSummary,
    write_manifest,
    write_manifest_list,
)
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.table.metadata import new_table_metadata
from pyiceberg.table.sorting import UNSORTED_SORT_ORDER
from pyiceberg.transforms import IdentityTransform
from pyiceberg.typedef import Record

from .files import COLUMNS, PARTITION_COLUMN, DataFile, Source, Template, arrow_schema

SCHEMA = pyarrow_to_schema(arrow_schema(COLUMNS, with_ids=True))
SPEC = PartitionSpec(PartitionField(len(COLUMNS), 1000, IdentityTransform(), PARTITION_COLUMN))
ENTRIES_PER_MANIFEST = 20_000  # about 8 MB
ENTRIES_PER_BLOCK = 100
KEPT_SNAPSHOTS = 100
SYNC_MARKER_BYTES = 16


def _encode(schema: Any, value: Any) -> bytes:
    sink = io.BytesIO()
    fastavro.schemaless_writer(sink, schema, value)
    return sink.getvalue()


def _record(fields: list[Any]) -> Any:
    return fastavro.parse_schema({"type": "record", "name": "part_of_an_entry", "fields": fields})


def _template_entry(template: Template) -> ManifestEntry:
    statistics = data_file_statistics_from_parquet_metadata(
        pq.read_metadata(template.path), compute_statistics_plan(SCHEMA, {}), parquet_path_to_id_mapping(SCHEMA)
    )
    file = IcebergFile.from_args(
        content=DataFileContent.DATA,
        file_path=str(template.path),
        file_format=FileFormat.PARQUET,
        partition=Record(""),
        file_size_in_bytes=template.size,
        **statistics.to_serialized_dict(),
    )
    return ManifestEntry.from_args(status=ManifestEntryStatus.ADDED, data_file=file)


class ManifestMould:
    """Writes manifests whose entries differ from the templates' only up to the partition."""

    def __init__(self, path: Path, templates: list[Template]) -> None:
        with write_manifest(2, SPEC, SCHEMA, PyArrowFileIO().new_output(str(path)), 1, "deflate") as writer:
            for template in templates:
                writer.add(_template_entry(template))
        content = path.read_bytes()
        self._marker = content[-SYNC_MARKER_BYTES:]
        self._header = content[: content.index(self._marker) + SYNC_MARKER_BYTES]
        reader: Any = fastavro.reader(io.BytesIO(content))
        *entry_fields, data_file = json.loads(reader.metadata["avro.schema"])["fields"]
        file_fields = data_file["type"]["fields"]
        split = [field["name"] for field in file_fields].index("partition") + 1
        self._head, tail = _record(entry_fields + file_fields[:split]), _record(file_fields[split:])
        self._tails = [_encode(tail, entry["data_file"]) for entry in reader]

    def entry(self, file: DataFile, location: str, state: dict[str, int]) -> bytes:
        head = {"content": 0, "file_path": location, "file_format": "PARQUET"}
        return (
            _encode(self._head, state | head | {"partition": {PARTITION_COLUMN: file.partition}})
            + self._tails[file.slot]
        )

    def write(self, path: Path, entries: list[bytes]) -> None:
        with path.open("wb") as out:
            out.write(self._header)
            for start in range(0, len(entries), ENTRIES_PER_BLOCK):
                block = entries[start : start + ENTRIES_PER_BLOCK]
                deflated = zlib.compress(b"".join(block), 1)[2:-4]  # Avro leaves out zlib's header and checksum
                out.write(_encode("long", len(block)) + _encode("bytes", deflated) + self._marker)


class IcebergSource(Source):
    """A snapshot's id is also its sequence number, and the version of its metadata file."""

    has_field_ids = True

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self._folder = self.path / "metadata"
        self._folder.mkdir()
        self._mould = ManifestMould(home / "templates/manifest.avro", self.templates)
        self._metadata = json.loads(
            new_table_metadata(SCHEMA, SPEC, UNSORTED_SORT_ORDER, str(self.path)).model_dump_json()
        )
        self._snapshot = 0
        self._live: dict[range, list[ManifestFile]] = {}

    def relative_path(self, file: DataFile) -> str:
        return f"data/{file.folder}/00000-0-{file.key}-00001.parquet"

    def record(self, added: range, removed: range) -> None:
        self._snapshot += 1
        state = {"status": ManifestEntryStatus.ADDED.value, "snapshot_id": self._snapshot}
        self._live[added] = list(self._write_manifests(added, state))
        manifests: list[ManifestFile] = []
        if removed:
            since = self._live.pop(removed)[0].sequence_number
            state |= {
                "status": ManifestEntryStatus.DELETED.value,
                "sequence_number": since,
                "file_sequence_number": since,
            }
            manifests += self._write_manifests(removed, state)
        manifests += (manifest for group in self._live.values() for manifest in group)
        listing = str(self._folder / f"snap-{self._snapshot}-{uuid.uuid4()}.avro")
        parent = self._snapshot - 1 or None
        output = PyArrowFileIO().new_output(listing)
        with write_manifest_list(2, output, self._snapshot, parent, self._snapshot, "deflate") as writer:
            writer.add_manifests(manifests)
        self._publish(listing, "overwrite" if removed else "append")

    def _write_manifests(self, numbers: range, state: dict[str, int]) -> Iterator[ManifestFile]:
        kind = ManifestEntryStatus(state["status"]).name.lower()
        for start in range(0, len(numbers), ENTRIES_PER_MANIFEST):
            files = [DataFile(number) for number in numbers[start : start + ENTRIES_PER_MANIFEST]]
            path = self._folder / f"{uuid.uuid4()}-m0.avro"
            self._mould.write(
                path, [self._mould.entry(f, f"{self.path}/{self.relative_path(f)}", state) for f in files]
            )
            counts = {f"{k}_{unit}_count": 0 for k in ("added", "existing", "deleted") for unit in ("files", "rows")}
            counts[f"{kind}_files_count"] = len(files)
            counts[f"{kind}_rows_count"] = sum(self.templates[file.slot].rows.num_rows for file in files)
            summary = PartitionFieldSummary(False, False, files[0].partition.encode(), files[-1].partition.encode())
            yield ManifestFile.from_args(
                2,
                manifest_path=str(path),
                manifest_length=path.stat().st_size,
                partition_spec_id=SPEC.spec_id,
                content=ManifestContent.DATA,
                sequence_number=self._snapshot,
                min_sequence_number=self._snapshot,
                added_snapshot_id=self._snapshot,
                partitions=[summary],
                **counts,
            )

    def _publish(self, listing: str, operation: str) -> None:
        now = time.time_ns() // 1_000_000
        stamp = {"snapshot-id": self._snapshot, "timestamp-ms": now}
        snapshot = stamp | {
            "sequence-number": self._snapshot,
            "manifest-list": listing,
            "summary": {"operation": operation},
            "schema-id": SCHEMA.schema_id,
        }
        if self._snapshot > 1:
            snapshot["parent-snapshot-id"] = self._snapshot - 1
        self._metadata |= {
            "last-sequence-number": self._snapshot,
            "last-updated-ms": now,
            "current-snapshot-id": self._snapshot,
            "refs": {"main": {"type": "branch", "snapshot-id": self._snapshot}},
            "snapshots": [*self._metadata["snapshots"], snapshot][-KEPT_SNAPSHOTS:],
            "snapshot-log": [*self._metadata["snapshot-log"], stamp][-KEPT_SNAPSHOTS:],
        }
        (self._folder / f"v{self._snapshot}.metadata.json").write_text(json.dumps(self._metadata))
        (self._folder / "version-hint.text").write_text(str(self._snapshot))
        (self._folder / f"v{self._snapshot - KEPT_SNAPSHOTS}.metadata.json").unlink(missing_ok=True)
