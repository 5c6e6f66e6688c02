"""A generated Iceberg table of format 2.

pyiceberg takes minutes to write a million entries. So it writes one manifest, of the templates, and real manifests
reuse its header and its encoded statistics.
"""

import io
import json
import time
import uuid
import zlib
from collections.abc import Sequence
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
from pyiceberg.schema import Schema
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
ADDED, EXISTING, DELETED = ManifestEntryStatus.ADDED, ManifestEntryStatus.EXISTING, ManifestEntryStatus.DELETED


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
    return ManifestEntry.from_args(status=ADDED, data_file=file)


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


class Snapshots:
    """The metadata files of a table. A snapshot's id is also its sequence number, and the version of its file."""

    def __init__(self, table: Path, schema: Schema, spec: PartitionSpec) -> None:
        self.folder = table / "metadata"
        self.next = 1
        self._metadata = json.loads(new_table_metadata(schema, spec, UNSORTED_SORT_ORDER, str(table)).model_dump_json())

    def publish(self, manifests: list[ManifestFile], operation: str) -> None:
        now, listing = time.time_ns() // 1_000_000, str(self.folder / f"snap-{self.next}-{uuid.uuid4()}.avro")
        output = PyArrowFileIO().new_output(listing)
        with write_manifest_list(2, output, self.next, self.next - 1 or None, self.next, "deflate") as writer:
            writer.add_manifests(manifests)
        stamp = {"snapshot-id": self.next, "timestamp-ms": now}
        snapshot = stamp | {
            "sequence-number": self.next,
            "manifest-list": listing,
            "summary": {"operation": operation},
            "schema-id": self._metadata["current-schema-id"],
        }
        if self.next > 1:
            snapshot["parent-snapshot-id"] = self.next - 1
        self._metadata |= {
            "last-sequence-number": self.next,
            "last-updated-ms": now,
            "current-snapshot-id": self.next,
            "refs": {"main": {"type": "branch", "snapshot-id": self.next}},
            "snapshots": [*self._metadata["snapshots"], snapshot][-KEPT_SNAPSHOTS:],
            "snapshot-log": [*self._metadata["snapshot-log"], stamp][-KEPT_SNAPSHOTS:],
        }
        (self.folder / f"v{self.next}.metadata.json").write_text(json.dumps(self._metadata))
        (self.folder / f"v{self.next - KEPT_SNAPSHOTS}.metadata.json").unlink(missing_ok=True)
        self.next += 1
        self.write_hint()

    def write_hint(self) -> None:
        (self.folder / "version-hint.text").write_text(str(self.next - 1))


class IcebergSource(Source):
    has_field_ids = True

    def __init__(self, home: Path, files: int) -> None:
        super().__init__(home, files, "ICEBERG")

    def create(self) -> None:
        self._mould = ManifestMould(self.templates[0].path.with_name("manifest.avro"), self.templates)
        self._snapshots = Snapshots(self.path, SCHEMA, SPEC)
        self._live: list[tuple[Sequence[int], ManifestFile]] = []  # each manifest, and its live files

    def rewind(self) -> None:
        super().rewind()
        self._snapshots.write_hint()

    def relative_path(self, file: DataFile) -> str:
        return f"data/{file.folder}/00000-0-{file.key}-00001.parquet"

    def record(self, added: range, removed: range) -> None:
        """Like Iceberg, rewrites the manifests that hold a removed file."""
        live = []
        for start in range(0, len(added), ENTRIES_PER_MANIFEST):
            numbers: Sequence[int] = added[start : start + ENTRIES_PER_MANIFEST]
            live.append((numbers, self._write_manifest(dict.fromkeys(numbers, ADDED), self._snapshots.next)))
        for numbers, manifest in self._live:
            if numbers and removed and numbers[0] < removed.stop and removed.start <= numbers[-1]:
                statuses = {number: DELETED if number in removed else EXISTING for number in numbers}
                kept = [number for number in numbers if number not in removed]
                live.append((kept, self._write_manifest(statuses, manifest.min_sequence_number)))
            elif numbers:
                live.append((numbers, manifest))
        self._live = live
        operation = "append" if not removed else "overwrite" if added else "delete"
        self._snapshots.publish([manifest for _, manifest in live], operation)

    def _write_manifest(self, statuses: dict[int, ManifestEntryStatus], since: int) -> ManifestFile:
        """`since` is the snapshot that added the files."""
        snapshot, path = self._snapshots.next, self._metadata_folder / f"{uuid.uuid4()}-m0.avro"
        counts = {
            f"{status.name.lower()}_{unit}_count": 0 for status in ManifestEntryStatus for unit in ("files", "rows")
        }
        entries = []
        for number, status in statuses.items():
            file = DataFile(number)
            state = {"status": status.value, "snapshot_id": since if status == EXISTING else snapshot}
            if status != ADDED:
                state |= {"sequence_number": since, "file_sequence_number": since}
            entries.append(self._mould.entry(file, f"{self.path}/{self.relative_path(file)}", state))
            counts[f"{status.name.lower()}_files_count"] += 1
            counts[f"{status.name.lower()}_rows_count"] += self.templates[file.slot].rows.num_rows
        self._mould.write(path, entries)
        lowest, highest = (DataFile(end(statuses)).partition.encode() for end in (min, max))
        return ManifestFile.from_args(
            2,
            manifest_path=str(path),
            manifest_length=path.stat().st_size,
            partition_spec_id=SPEC.spec_id,
            content=ManifestContent.DATA,
            sequence_number=snapshot,
            min_sequence_number=since,
            added_snapshot_id=snapshot,
            partitions=[PartitionFieldSummary(False, False, lowest, highest)],
            **counts,
        )
