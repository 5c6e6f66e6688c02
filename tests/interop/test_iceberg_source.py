"""Iceberg sources: finding the current version, following history, and deletes that the engines here can write."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest
from deltalake import DeltaTable
from pyiceberg.table import Table
from pyiceberg.types import StringType

from support.program import FAILED, REFUSED, Program
from support.readers import delta_rs, read, rows_of
from support.spark import Spark
from support.tables import open_iceberg, sample

SYNC_MARKER_SIZE = 16


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return tmp_path / "t"


@pytest.fixture
def source(path: Path) -> Table:
    table = open_iceberg(path, sample(0, 0).schema, ["city"])
    table.append(sample(0, 4))
    return table


def local(location: str) -> Path:
    return Path(location.removeprefix("file://"))


def test_commits_are_replayed_one_by_one(sync: Program, path: Path, source: Table) -> None:
    sync(path, "DELTA")
    source.append(sample(4, 8))
    source.delete("id = 5")
    source.delete("city = 'NYC'")
    result = sync(path, "DELTA").target("DELTA")

    assert (result["mode"], result["commits"]) == ("incremental", 3)
    for version, snapshot in enumerate(source.snapshots()):
        want = source.scan(snapshot_id=snapshot.snapshot_id).to_arrow()
        assert rows_of(DeltaTable(path, version=version).to_pyarrow_table(engine="datafusion")) == rows_of(want)


def test_a_schema_change_alone_is_synced_and_a_property_is_not(sync: Program, path: Path, source: Table) -> None:
    sync(path, "DELTA")
    source.transaction().set_properties(owner="me").commit_transaction()
    assert sync(path, "DELTA").target("DELTA")["status"] == "up-to-date"

    source.update_schema().add_column("note", StringType()).commit()
    result = sync(path, "DELTA").target("DELTA")
    assert (result["commits"], result["filesAdded"]) == (1, 0)
    assert read("DELTA", path) == rows_of(source.scan().to_arrow())


def test_a_rollback_is_named_as_the_reason(sync: Program, path: Path, source: Table) -> None:
    source.append(sample(4, 8))
    sync(path, "DELTA")
    source.manage_snapshots().rollback_to_snapshot(source.snapshots()[0].snapshot_id).commit()

    assert "rolled back" in sync(path, "DELTA").target("DELTA")["reason"]
    assert read("DELTA", path) == rows_of(sample(0, 4))


def test_rivals_are_named_and_one_file_can_be_chosen(sync: Program, path: Path, source: Table) -> None:
    current = local(source.metadata_location)
    rival = current.with_name(current.name[:6] + "rival.metadata.json")
    rival.write_bytes(current.read_bytes())

    error = sync(path, "DELTA", status=REFUSED).target("DELTA")["error"]
    assert current.name in error and rival.name in error
    sync(current, "DELTA")
    assert read("DELTA", path) == rows_of(sample(0, 4))


@pytest.mark.parametrize("pattern", ["snap-*.avro", "*-m0.avro"])
def test_a_file_cut_at_a_block_boundary_is_caught(sync: Program, path: Path, source: Table, pattern: str) -> None:
    (victim,) = (path / "metadata").glob(pattern)
    content = victim.read_bytes()
    victim.write_bytes(content[: content.index(content[-SYNC_MARKER_SIZE:]) + SYNC_MARKER_SIZE])

    error = sync(path, "DELTA", status=FAILED).target("DELTA")["error"]
    assert victim.name in error and "cut short" in error
    assert not (path / "_delta_log").exists()


def test_null_counts_of_struct_members_lose_no_rows(sync: Program, spark: Spark) -> None:
    spark.sql("CREATE TABLE iceberg.db.members (id int, s struct<x: double>) USING iceberg")
    spark.sql("INSERT INTO iceberg.db.members SELECT id, if(id = 0, NULL, named_struct('x', 1d)) FROM range(2)")
    path = spark.warehouse / "db/members"
    sync(path, "DELTA")

    assert spark.read("DELTA", path, "s.x IS NULL") == [{"id": 0, "s": None}]


def delete_by_key(spark: Spark, path: Path, column: str, value: object) -> None:
    """Commits an equality delete under the table's first spec, which has no fields, so that it applies everywhere."""
    context: Any = spark.session.sparkContext
    java = context._jvm.org.apache.iceberg
    table = java.hadoop.HadoopTables(context._jsc.hadoopConfiguration()).load(str(path))
    keys = table.schema().select([column])
    ids = context._gateway.new_array(context._jvm.int, 1)
    ids[0] = keys.findField(column).fieldId()
    output = java.encryption.EncryptedFiles.plainAsEncryptedOutput(
        table.io().newOutputFile(f"{path}/data/delete-{column}-{value}.parquet")
    )
    factory = java.data.GenericAppenderFactory(table.schema(), table.specs().get(0), ids, keys, None)
    writer = factory.newEqDeleteWriter(output, java.FileFormat.PARQUET, None)
    record = java.data.GenericRecord.create(keys)
    record.setField(column, value)
    writer.write(record)
    writer.close()
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit()


def test_equality_deletes_cross_specs_and_outlive_their_column(sync: Program, spark: Spark) -> None:
    path = spark.warehouse / "db/keys"
    spark.sql("CREATE TABLE iceberg.db.keys (id int, tag string, k int) USING iceberg")
    spark.sql("ALTER TABLE iceberg.db.keys ADD PARTITION FIELD k")
    spark.sql("INSERT INTO iceberg.db.keys VALUES (1, 'a', 0), (2, 'b', 0), (3, 'a', 1), (4, NULL, 1), (9, 'z', 2)")
    sync(path, "DELTA")
    delete_by_key(spark, path, "tag", "a")
    result = sync(path, "DELTA").target("DELTA")
    assert (result["mode"], result["filesAdded"]) == ("incremental", 2)

    spark.sql("INSERT INTO iceberg.db.keys VALUES (5, 'a', 0)")
    delete_by_key(spark, path, "tag", None)
    spark.sql("ALTER TABLE iceberg.db.keys DROP COLUMN tag")
    sync(path, "DELTA")
    assert delta_rs(path) == rows_of(pa.table({"id": [2, 5, 9], "k": [0, 0, 2]}))
