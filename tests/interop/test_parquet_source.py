"""A folder of Parquet files as the source."""

import datetime
import os
import shutil
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from support.program import FAILED, REFUSED, Program
from support.readers import iceberg_table, read, rows_of
from support.spark import Spark
from support.tables import append_delta, fingerprint, sample

BOTH = "DELTA,ICEBERG"


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    return tmp_path / "t"


def write(folder: Path, name: str, columns: Any, **options: Any) -> Path:
    file = folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), file, **options)
    return file


def assert_rows(folder: Path, rows: list[dict[str, Any]]) -> None:
    for table_format in BOTH.split(","):
        assert read(table_format, folder) == rows_of(rows)


def columns_of(folder: Path) -> list[str]:
    names = [field.name for field in DeltaTable(folder).schema().fields]
    assert names == [field.name for field in iceberg_table(folder).schema().fields]
    return names


def test_columns_keep_their_places(sync: Program, folder: Path) -> None:
    write(folder, "k=1/m.parquet", {"a": [1]})
    os.utime(write(folder, "k=1/z.parquet", {"b": ["x"], "a": [2]}), (1, 1))
    sync(folder, BOTH)
    assert columns_of(folder) == ["a", "b", "k"]
    write(folder, "k=0/a.parquet", {"c": [0.5], "b": ["y"]})
    sync(folder, BOTH)
    assert columns_of(folder) == ["a", "b", "k", "c"]
    assert read("DELTA", folder, "c = 0.5") == [{"a": None, "b": "y", "c": 0.5, "k": 0}]


def test_conflicting_types_name_both_files(sync: Program, folder: Path) -> None:
    first = write(folder, "a.parquet", {"point": [{"x": 1}]})
    second = write(folder, "b.parquet", {"point": [{"x": "one"}]})
    before = fingerprint(folder)
    stderr = sync(folder, BOTH, status=REFUSED).stderr
    assert "point.x" in stderr and str(first) in stderr and str(second) in stderr
    assert fingerprint(folder) == before


def test_partition_types_are_sparks(sync: Program, spark: Spark, folder: Path, tmp_path: Path) -> None:
    values = {
        "i": ["07", "-1"],
        "l": ["1", "3000000000"],
        "big": ["5", "12345678901234567890123"],
        "f": ["1.5", "2"],
        "mixed": ["1.5", "3000000000"],
        "d": ["2024-02-29", "__HIVE_DEFAULT_PARTITION__"],
        "ts": ["2024-02-29 10%3A00%3A00.5", "2024-03-01"],
        "iso": ["2024-02-29T10%3A00%3A00", "2024-02-29T11%3A00%3A00"],
        "b": ["true", "false"],
        "a%2Eb": ["a%2Fb", "50%25"],
    }
    for n in range(2):
        write(folder, "/".join(f"{name}={texts[n]}" for name, texts in values.items()) + "/f.parquet", {"id": [n]})
    target = tmp_path / "target"
    sync(folder, "DELTA", "--targetpath", target)
    plain, synced = spark.frame("PARQUET", folder), spark.frame("DELTA", target)
    assert synced.dtypes == plain.dtypes
    assert spark.rows(synced) == spark.rows(plain)


def test_a_spec_covers_bare_folders(sync: Program, folder: Path) -> None:
    moment = datetime.datetime(2024, 5, 1, 23, tzinfo=datetime.timezone.utc)
    write(folder, "Oslo/2024/05/01/f.parquet", {"ts": [moment]})
    write(folder, "metadata/2024/05/02/f.parquet", {"ts": [moment + datetime.timedelta(hours=1)]})
    for _ in range(2):
        sync(folder, BOTH, "--partitionspec", "city:VALUE,ts:DAY:yyyy/MM/dd")
    assert [str(field.transform) for field in iceberg_table(folder).spec().fields] == ["identity", "day"]
    assert_rows(folder, [{"city": "Oslo", "ts": moment}, {"city": "metadata", "ts": moment.replace(day=2, hour=0)}])


def test_a_partition_named_metadata_is_data(sync: Program, folder: Path) -> None:
    write(folder, "metadata/f.parquet", {"id": [1]})
    sync(folder, BOTH, "--partitionspec", "kind:VALUE")
    write(folder, "logs/f.parquet", {"id": [2]})
    assert sync(folder, BOTH, "--partitionspec", "kind:VALUE").target("ICEBERG")["filesAdded"] == 1
    assert_rows(folder, [{"id": 1, "kind": "metadata"}, {"id": 2, "kind": "logs"}])


def test_counts_and_bounds_cover_all_row_groups(sync: Program, folder: Path) -> None:
    prices = pa.array([Decimal("1.50"), None, Decimal("-3.00"), Decimal("0.10"), None], pa.decimal128(7, 2))
    write(folder, "f.parquet", {"id": [5, 6, -1, 9, 2], "price": prices}, row_group_size=2)
    sync(folder, "DELTA")
    (file,) = pa.table(DeltaTable(folder).get_add_actions(flatten=True)).to_pylist()
    assert (file["num_records"], file["min.id"], file["max.id"]) == (5, -1, 9)
    assert (file["min.price"], file["max.price"], file["null_count.price"]) == (Decimal("-3"), Decimal("1.5"), 2)


def test_a_later_sync_is_one_commit_of_the_changes(sync: Program, folder: Path) -> None:
    for name, number in [("kept", 1), ("deleted", 2), ("rewritten", 3)]:
        write(folder, f"{name}.parquet", {"id": [number]})
    sync(folder, BOTH)
    (folder / "deleted.parquet").unlink()
    write(folder, "rewritten.parquet", {"id": [4]})
    write(folder, "added.parquet", {"id": [5]})
    run = sync(folder, BOTH)
    for table_format in BOTH.split(","):
        result = run.target(table_format)
        assert [result[key] for key in ("mode", "commits", "filesAdded", "filesRemoved")] == ["incremental", 1, 2, 2]
        assert read(table_format, folder, "id = 4") == [{"id": 4}]
    assert_rows(folder, [{"id": 1}, {"id": 4}, {"id": 5}])


def test_a_later_sync_reads_only_new_footers(sync: Program, folder: Path) -> None:
    old = write(folder, "old.parquet", {"id": [1]})
    sync(folder, BOTH)
    content, times = old.read_bytes(), old.stat()
    old.write_bytes(bytes(len(content)))
    os.utime(old, ns=(times.st_atime_ns, times.st_mtime_ns))
    write(folder, "new.parquet", {"id": [2]})
    assert sync(folder, BOTH).target("DELTA")["filesAdded"] == 1
    old.write_bytes(content)
    assert_rows(folder, [{"id": 1}, {"id": 2}])


def test_targets_that_stand_at_different_listings(sync: Program, folder: Path) -> None:
    first = write(folder, "a.parquet", {"id": [1]})
    sync(folder, BOTH)
    write(folder, "b.parquet", {"id": [2]})
    sync(folder, "DELTA")
    first.unlink()
    write(folder, "c.parquet", {"id": [3]})
    run = sync(folder, BOTH)
    assert (run.target("DELTA")["filesAdded"], run.target("ICEBERG")["filesAdded"]) == (1, 2)
    assert_rows(folder, [{"id": 2}, {"id": 3}])


def test_a_partition_column_changes_its_type(sync: Program, folder: Path) -> None:
    write(folder, "k=07/f.parquet", {"id": [1]})
    sync(folder, BOTH)
    write(folder, "k=x/f.parquet", {"id": [2]})
    sync(folder, BOTH)
    assert_rows(folder, [{"id": 1, "k": "07"}, {"id": 2, "k": "x"}])


@pytest.mark.parametrize("damage", ["lost", "cut"])
def test_a_rewrite_is_seen_without_the_last_listing(sync: Program, folder: Path, damage: str) -> None:
    write(folder, "f.parquet", {"id": [1]})
    sync(folder, "DELTA")
    for memo in (file for file in (folder / "_xtkit").rglob("*") if file.is_file()):
        memo.unlink() if damage == "lost" else memo.write_bytes(memo.read_bytes()[:-3])
    write(folder, "f.parquet", {"id": [2]})
    result = sync(folder, "DELTA").target("DELTA")
    assert result["mode"] == "full" and "listing" in result["reason"]
    assert read("DELTA", folder, "id = 2") == [{"id": 2}]


def test_checkpoints_are_never_data(sync: Program, folder: Path) -> None:
    write(folder, "a.parquet", {"id": [1]})
    sync(folder, BOTH)
    DeltaTable(folder).create_checkpoint()
    assert {target["status"] for target in sync(folder, BOTH).table["targets"]} == {"up-to-date"}


@pytest.mark.parametrize("length", [0, 3, -5, None])
def test_a_bad_file_is_named_and_nothing_is_committed(sync: Program, folder: Path, length: int | None) -> None:
    good = write(folder, "a.parquet", {"id": [1]})
    sync(folder, BOTH)
    write(folder, "b.parquet", {"id": [2]})
    bad = folder / "c.parquet"
    bad.write_bytes(b"id\n1\n2\n3\n4\n5\n6\n" if length is None else good.read_bytes()[:length])
    before = fingerprint(folder)
    assert str(bad) in sync(folder, BOTH, status=FAILED).stderr
    assert fingerprint(folder) == before


@pytest.mark.parametrize("target", ["DELTA", "ICEBERG", "HUDI"])
def test_a_footer_that_is_damaged_after_its_schema(sync: Program, folder: Path, target: str) -> None:
    write(folder, "a.parquet", {"id": [1]})
    sync(folder, target)
    bad = write(folder, "b.parquet", {"id": [2]})
    whole = bad.read_bytes()
    bad.write_bytes(whole[:-9] + b"\xff" + whole[-8:])
    before = fingerprint(folder)
    message = sync(folder, target, status=FAILED).stderr
    assert f"{bad}: the Parquet footer is damaged" in message and "restore the file" in message
    assert fingerprint(folder) == before


def test_an_empty_listing_needs_consent(sync: Program, folder: Path) -> None:
    write(folder, "k=1/a.parquet", {"id": [1]})
    sync(folder, BOTH)
    shutil.rmtree(folder / "k=1")
    assert "--accept empty-listing" in sync(folder, BOTH, "--sourceformat", "PARQUET", status=REFUSED).stderr
    assert DeltaTable(folder).version() == 0
    sync(folder, BOTH, "--sourceformat", "PARQUET", "--accept", "empty-listing")
    assert_rows(folder, [])
    assert (columns_of(folder), DeltaTable(folder).metadata().partition_columns) == (["id", "k"], ["k"])
    write(folder, "k=2/a.parquet", {"id": [2]})
    sync(folder, BOTH)
    assert_rows(folder, [{"id": 2, "k": 2}])


def test_a_folder_that_never_had_files(sync: Program, folder: Path) -> None:
    assert str(folder) in sync(folder, BOTH, "--sourceformat", "PARQUET", status=FAILED).stderr
    folder.mkdir()
    assert "no data files" in sync(folder, BOTH, "--sourceformat", "PARQUET", status=REFUSED).stderr
    assert not list(folder.iterdir())


def test_icebergs_folder_is_mentioned_once(sync: Program, folder: Path, tmp_path: Path) -> None:
    def mentions(*arguments: Any) -> int:
        return sum("--targetpath" in warning for warning in sync(folder, *arguments).warnings)

    write(folder, "a.parquet", {"id": [1]})
    assert mentions("DELTA") == 0
    assert mentions("ICEBERG", "--targetpath", tmp_path / "elsewhere") == 0
    assert mentions(BOTH) == 1
    write(folder, "b.parquet", {"id": [2]})
    assert mentions(BOTH) == 0


@pytest.mark.parametrize("below", [".", "inner"])
def test_a_native_table_is_not_plain_parquet(sync: Program, folder: Path, below: str) -> None:
    append_delta(folder / below, sample(0, 3))
    flags = ("--sourceformat", "PARQUET")
    assert "--sourceformat DELTA" in sync(folder, "ICEBERG", *flags, status=REFUSED).stderr
    sync(folder, "ICEBERG", *flags, "--accept", "native-table")
    assert read("ICEBERG", folder) == rows_of(sample(0, 3))
