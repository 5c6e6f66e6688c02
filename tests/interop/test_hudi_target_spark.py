"""Spark reads the Hudi target, with data skipping on."""

import shutil
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from support.program import Program
from support.readers import rows_of, without_hudi_columns
from support.spark import Spark
from support.tables import append_delta, append_iceberg, sample


def ids(spark: Spark, table: Path, where: str = "true", as_of: str | None = None) -> list[int]:
    frame = spark.frame("HUDI", table, {"as.of.instant": as_of} if as_of else None)
    return sorted(row.id for row in frame.where(where).select("id").collect())


def instants(table: Path) -> list[str]:
    return sorted(file.stem for file in table.glob(".hoodie/*.replacecommit"))


def write(table: Path, path: str, **columns: object) -> None:
    (table / path).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), table / path)


def test_hive_folders_and_time_travel(sync: Program, spark: Spark, tmp_path: Path) -> None:
    append_delta(tmp_path, sample(0, 6), partition_by=["city"])
    sync(tmp_path, "HUDI", "--sourceformat", "DELTA")
    DeltaTable(tmp_path).delete("id < 2")
    sync(tmp_path, "HUDI", "--sourceformat", "DELTA")
    assert spark.read("HUDI", tmp_path) == rows_of(sample(2, 6))
    assert ids(spark, tmp_path, "city = 'SFO'", as_of=instants(tmp_path)[0]) == [1, 3, 5]


def test_folder_column(sync: Program, spark: Spark, tmp_path: Path) -> None:
    table = tmp_path / "t"
    append_iceberg(table, sample(0, 4), partition_by=["city"])
    sync(table, "HUDI")
    assert without_hudi_columns(spark.read("HUDI", table)) == rows_of(sample(0, 4))
    assert ids(spark, table, "city = 'NYC'") == [0, 2]


def test_a_level_above_the_partitions(sync: Program, spark: Spark, tmp_path: Path) -> None:
    table = tmp_path / "t"
    write(table, "k=1/a.parquet", id=[1])
    write(table, "k=2/b.parquet", id=[2])
    sync(table, "HUDI", "--sourceformat", "PARQUET", "--targetpath", tmp_path)
    assert ids(spark, tmp_path, "k = 2") == [2]


def test_padded_folders_and_shared_names(sync: Program, spark: Spark, tmp_path: Path) -> None:
    """The second file takes the statistics from the first, since Spark would apply one file's to both."""
    for month in (7, 8):
        write(tmp_path, f"month={month:02}/data.parquet", id=[month])
        sync(tmp_path, "HUDI", "--sourceformat", "PARQUET")
    assert ids(spark, tmp_path, "month = 7 AND id = 7") == [7]
    assert ids(spark, tmp_path, "id IN (8)") == [8]


def test_statistics_skip_files(sync: Program, spark: Spark, tmp_path: Path) -> None:
    """Spark would fail if it opened the file that is overwritten with junk."""
    for name, value in (("a", 1), ("b", 2)):
        amounts = pa.array([Decimal(value) / 4], pa.decimal128(38, 18))
        write(tmp_path, f"{name}.parquet", id=[value], text=[name], amount=amounts, parts=[[value]])
    sync(tmp_path, "HUDI", "--sourceformat", "PARQUET")
    (tmp_path / "b.parquet").write_bytes(b"junk")
    for where in ("id = 1 AND parts IS NOT NULL", "text = 'a'", "amount <= 0.25"):
        assert ids(spark, tmp_path, where) == [1], where


def test_nan_is_above_every_maximum(sync: Program, spark: Spark, tmp_path: Path) -> None:
    """The footer has no bounds for it, or Spark would skip the row group by itself."""
    rows = pa.table({"id": [1, 2], "real": [7.0, float("nan")]})
    pq.write_table(rows, tmp_path / "a.parquet", write_statistics=["id"])
    sync(tmp_path, "HUDI", "--sourceformat", "PARQUET")
    assert ids(spark, tmp_path, "real = 7") == [1]
    assert ids(spark, tmp_path, "real = double('NaN')") == [2]


def test_a_column_without_bounds_leaves_the_others_to_skip(sync: Program, spark: Spark, tmp_path: Path) -> None:
    """INT96 timestamps have no bounds in the footer."""
    for start in (0, 2):
        pq.write_table(sample(start, start + 2), tmp_path / f"{start}.parquet", use_deprecated_int96_timestamps=True)
    sync(tmp_path, "HUDI", "--sourceformat", "PARQUET")
    (tmp_path / "2.parquet").write_bytes(b"junk")
    assert ids(spark, tmp_path, "id < 2 AND seen > '2023-11-14 22:13:20'") == [1]


def test_names_that_differ_in_case(sync: Program, spark: Spark, tmp_path: Path) -> None:
    write(tmp_path, "a.parquet", id=[1], part=[{"x": 1}])
    write(tmp_path, "b.parquet", ID=[2], part=[{"X": 2}])
    sync(tmp_path, "HUDI", "--sourceformat", "PARQUET")
    assert ids(spark, tmp_path, "part.x = 2") == [2]
    assert ids(spark, tmp_path, "id = 2") == [2]


def test_an_added_column_is_null_in_older_files(sync: Program, spark: Spark, tmp_path: Path) -> None:
    write(tmp_path, "a.parquet", id=[1])
    sync(tmp_path, "HUDI", "--sourceformat", "PARQUET")
    write(tmp_path, "b.parquet", id=[2], extra=[5])
    run = sync(tmp_path, "HUDI", "--sourceformat", "PARQUET")
    assert run.target("HUDI")["filesAdded"] == 1
    assert ids(spark, tmp_path, "extra IS NULL AND id < 9") == [1]


def test_a_rewritten_file_has_new_statistics(sync: Program, spark: Spark, tmp_path: Path) -> None:
    for values in ([1], [7, 8]):
        write(tmp_path, "a.parquet", id=values)
        sync(tmp_path, "HUDI", "--sourceformat", "PARQUET")
    assert ids(spark, tmp_path, "id > 1") == [7, 8]


def test_restored_files_are_visible_again(sync: Program, spark: Spark, tmp_path: Path) -> None:
    append_delta(tmp_path, sample(0, 2))
    sync(tmp_path, "HUDI", "--sourceformat", "DELTA")
    write_deltalake(tmp_path, sample(2, 4), mode="overwrite")
    DeltaTable(tmp_path).restore(0)
    sync(tmp_path, "HUDI", "--sourceformat", "DELTA")
    assert ids(spark, tmp_path, "id >= 0") == [0, 1]


def test_after_archiving(sync: Program, spark: Spark, tmp_path: Path) -> None:
    append_delta(tmp_path, sample(0, 4))
    sync(tmp_path, "HUDI", "--sourceformat", "DELTA")
    (first,) = instants(tmp_path)
    DeltaTable(tmp_path).delete("id < 2")
    for start in range(4, 10):
        append_delta(tmp_path, sample(start, start + 1))
    sync(tmp_path, "HUDI", "--sourceformat", "DELTA", "--max-versions", 4)
    assert ids(spark, tmp_path, "id >= 0") == list(range(2, 10))
    with pytest.raises((Py4JJavaError, PySparkException), match="[Cc]leaner"):
        ids(spark, tmp_path, as_of=first)


def test_vacuum_leaves_the_target_readable(sync: Program, spark: Spark, tmp_path: Path) -> None:
    append_delta(tmp_path, sample(0, 2))
    write_deltalake(tmp_path, sample(2, 4), mode="overwrite")
    sync(tmp_path, "HUDI", "--sourceformat", "DELTA")
    DeltaTable(tmp_path).vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)
    shutil.rmtree(tmp_path / "_delta_log")
    assert ids(spark, tmp_path) == [2, 3]
