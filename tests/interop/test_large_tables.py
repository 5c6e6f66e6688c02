"""What only a large table takes: clustered and sliced manifests, and Hudi base files that keep their blocks."""

import gzip
import struct
from collections import Counter

import pytest

from bench.delta import DeltaSource
from bench.files import FILES_PER_PARTITION, DataFile
from support.readers import duckdb_connection, iceberg_table


def iceberg_entries(path):
    query = """SELECT manifest_path, file_path, record_count FROM iceberg_metadata(?) WHERE status <> 'DELETED'"""
    return duckdb_connection().execute(query, [str(path)]).fetchall()


def check_manifests(source, numbers):
    """The entries are those files, and the list says of each manifest what it holds. Returns the list."""
    entries, table = iceberg_entries(source.path), iceberg_table(source.path)
    files = map(DataFile, numbers)
    assert sorted((path, rows) for _, path, rows in entries) == sorted(
        (f"{source.path}/{source.relative_path(file)}", source.templates[file.slot].rows.num_rows) for file in files
    )
    manifests = table.current_snapshot().manifests(table.io)
    for manifest in manifests:
        own = [(path, rows) for place, path, rows in entries if place == manifest.manifest_path]
        partitions = [path.split("/")[-2].partition("=")[2].encode() for path, _ in own]
        assert manifest.added_files_count + manifest.existing_files_count == len(own)
        assert manifest.added_rows_count + manifest.existing_rows_count == sum(rows for _, rows in own)
        assert manifest.partitions[0].lower_bound <= min(partitions)
        assert manifest.partitions[0].upper_bound >= max(partitions)
    return manifests


def test_manifests_are_clustered_and_a_removal_rewrites_one(sync, tmp_path):
    source = DeltaSource(tmp_path, 40_000)
    sync(source.path, "ICEBERG", "--threads=4")
    before = check_manifests(source, range(source.files))
    low, high = sorted((m.partitions[0].lower_bound, m.partitions[0].upper_bound) for m in before)
    assert low[1] < high[0]
    assert 7 << 20 <= max(manifest.manifest_length for manifest in before) <= 8.1 * 2**20

    removed = range(10 * FILES_PER_PARTITION, 11 * FILES_PER_PARTITION)
    source.commit(0, replacing=removed)
    assert sync(source.path, "ICEBERG", "--threads=4").target("ICEBERG")["mode"] == "incremental"
    after = check_manifests(source, (number for number in range(source.files) if number not in removed))
    assert len({m.manifest_path for m in before} & {m.manifest_path for m in after}) == 1
    assert sum(manifest.deleted_files_count for manifest in after) == len(removed)


def read_hfile(path):
    """Its data blocks as they are stored, its records, and the number of records that its trailer gives."""
    content, at, blocks, records = path.read_bytes(), 0, [], []
    while content.startswith(b"DATABLK*", at):
        stored, checked = struct.unpack_from(">i17xi", content, at + 8)
        blocks.append(content[at : at + 33 + stored])
        at, payload, inner = at + 33 + stored, gzip.decompress(blocks[-1][33:checked]), 0
        while inner < len(payload):
            key, value = struct.unpack_from(">ii", payload, inner)
            records.append(payload[inner + 10 : inner + 8 + key + value])
            inner += 8 + key + value + 1
    trailer, numbers = iter(content[-4096 + 8 :]), []
    while len(numbers) < 15:  # its length, then a tag and a value for each field up to the seventh
        number = shift = 0
        while (byte := next(trailer)) >= 0x80:
            number, shift = number | (byte & 0x7F) << shift, shift + 7
        numbers.append(number | byte << shift)
    return blocks, records, numbers[-1]


def newest_stats(source):
    return read_hfile(max(source.path.glob(".hoodie/metadata/column_stats/*.hfile")))


@pytest.mark.parametrize("removed", [range(700, 800), range(5, 4000, 1500)])
def test_a_new_hudi_base_keeps_the_blocks_that_no_commit_touched(sync, verify, tmp_path, removed):
    source = DeltaSource(tmp_path, 4000)
    sync(source.path, "HUDI")
    first_blocks, _, _ = newest_stats(source)
    source.commit(3, replacing=removed)
    sync(source.path, "HUDI")
    source.commit(0)
    sync(source.path, "HUDI", "--max-versions=1")
    blocks, records, count = newest_stats(source)
    assert 0.2 < len(set(blocks) & set(first_blocks)) / len(blocks) < 1
    assert records == sorted(records) and count == len(records)
    verify(source.path, "HUDI", "--deep")

    source.drop_targets()
    sync(source.path, "HUDI")
    assert Counter(records) == Counter(newest_stats(source)[1])
