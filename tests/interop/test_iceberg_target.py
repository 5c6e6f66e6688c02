"""What Iceberg's engines see in a target beyond its rows: history, upkeep, ownership and format 3."""

import datetime
import json
import os
import shutil
import time
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import Table

from support.program import REFUSED, USAGE, Program
from support.readers import duckdb_iceberg, iceberg_table, read, rows_of
from support.spark import Spark
from support.tables import append_delta, append_parquet, fingerprint, sample
from support.tamper import edit_json, iceberg_metadata


@pytest.fixture
def table(tmp_path: Path) -> Path:
    return tmp_path / "t"


def operations(table: Path) -> list[str]:
    return [snapshot.summary.operation.value for snapshot in iceberg_table(table).snapshots() if snapshot.summary]


def manifests(table: Path) -> set[str]:
    target = iceberg_table(table)
    return {manifest.manifest_path for manifest in target.snapshots()[-1].manifests(target.io)}


def needed_files(table: Path) -> set[str]:
    """The lists and manifests of all snapshots."""
    target = iceberg_table(table)
    lists = {snapshot.manifest_list for snapshot in target.snapshots()}
    return lists | {entry.manifest_path for snapshot in target.snapshots() for entry in snapshot.manifests(target.io)}


class Stranger:
    """Changes a target with pyiceberg, and publishes the result as its next version."""

    def __init__(self, table: Path) -> None:
        self._folder = table / "metadata"
        catalog = SqlCatalog("other", uri="sqlite:///:memory:")
        catalog.create_namespace("db")
        self._table = catalog.register_table("db.t", iceberg_table(table).metadata_location)

    def __enter__(self) -> Table:
        return self._table

    def __exit__(self, *_: object) -> None:
        hint = self._folder / "version-hint.text"
        version = int(hint.read_text()) + 1
        shutil.move(self._table.refresh().metadata_location, self._folder / f"v{version}.metadata.json")
        hint.write_text(str(version))


def test_each_commit_keeps_its_kind_and_its_rows(sync: Program, table: Path) -> None:
    append_delta(table, sample(0, 4), ["city"])
    sync(table, "ICEBERG")
    append_delta(table, sample(4, 8), ["city"])
    DeltaTable(table).optimize.compact()
    DeltaTable(table).delete("city = 'SFO'")
    DeltaTable(table).delete("id = 0")
    sync(table, "ICEBERG")

    assert operations(table) == ["append", "append", "replace", "delete", "overwrite"]
    target = iceberg_table(table)
    for version, snapshot in enumerate(target.snapshots()):
        want = rows_of(DeltaTable(table, version=version).to_pyarrow_table(engine="datafusion"))
        assert rows_of(target.scan(snapshot_id=snapshot.snapshot_id).to_arrow()) == want
        assert snapshot.summary and snapshot.summary["total-records"] == str(len(want))


def test_readers_skip_files_by_bounds_and_partitions(sync: Program, table: Path) -> None:
    for start in (0, 10, 20):
        append_delta(table, sample(start, start + 10), ["city"])
    sync(table, "ICEBERG")
    target = iceberg_table(table)

    for where, files in [("id = 10", 1), ("name >= 'name-0020'", 2), ("city = 'NYC'", 3), ("score < 0", 0)]:
        assert len(list(target.scan(where).plan_files())) == files, where


def test_a_removal_rewrites_only_the_manifest_that_holds_the_file(sync: Program, table: Path) -> None:
    for city in ("A", "B", "C"):
        append_delta(table, pa.table({"id": [1], "city": [city]}), ["city"])
        sync(table, "ICEBERG")
    before = manifests(table)
    DeltaTable(table).delete("city = 'B'")
    sync(table, "ICEBERG")

    assert len(before - manifests(table)) == 1
    assert [row["city"] for row in read("ICEBERG", table)] == ["A", "C"]


def test_upkeep_bounds_manifests_snapshots_and_files(sync: Program, table: Path) -> None:
    append_delta(table, sample(0, 1))
    sync(table, "ICEBERG")
    with Stranger(table) as other:
        other.manage_snapshots().create_tag(other.snapshots()[0].snapshot_id, "first").commit()
    for i in range(1, 25):
        append_delta(table, sample(i, i + 1))
    sync(table, "ICEBERG", "--max-versions", 3)

    target = iceberg_table(table)
    assert read("ICEBERG", table) == rows_of(sample(0, 25))
    assert len(manifests(table)) < 10
    assert len(target.snapshots()) == 4
    assert rows_of(target.scan().use_ref("first").to_arrow()) == rows_of(sample(0, 1))
    assert {str(path) for path in table.rglob("*.avro")} == needed_files(table)

    versions = sorted((table / "metadata").glob("v*.json"))
    assert len(versions) == 26, "a version file stays for an hour"
    for path in versions:
        os.utime(path, (time.time() - 7200,) * 2)
    append_delta(table, sample(25, 26))
    sync(table, "ICEBERG", "--max-versions", 3)
    assert {path.name for path in (table / "metadata").glob("v*.json")} == {f"v{n}.metadata.json" for n in (25, 26, 27)}


def test_retention_expires_snapshots(sync: Program, table: Path) -> None:
    for i in range(3):
        append_parquet(table, sample(i, i + 1))
        sync(table, "ICEBERG", "--retention", 0)

    assert len(iceberg_table(table).snapshots()) == 1
    assert {str(path) for path in table.rglob("*.avro")} == needed_files(table)
    assert read("ICEBERG", table) == rows_of(sample(0, 3))


def test_properties_of_others_are_kept(sync: Program, table: Path) -> None:
    append_delta(table, sample(0, 2))
    sync(table, "ICEBERG")
    with Stranger(table) as other:
        other.transaction().set_properties(owner="analytics").commit_transaction()
    append_delta(table, sample(2, 4))

    assert sync(table, "ICEBERG").target("ICEBERG")["mode"] == "incremental"
    assert iceberg_table(table).properties["owner"] == "analytics"
    assert iceberg_table(table).properties["gc.enabled"] == "false"


@pytest.mark.parametrize("change", ["append", "rollback", "schema", "partitioning"])
def test_a_foreign_commit_is_refused_until_forced(sync: Program, table: Path, change: str) -> None:
    for start in (0, 2):
        append_delta(table, sample(start, start + 2))
        sync(table, "ICEBERG")
    with Stranger(table) as other:
        if change == "append":
            other.append(sample(50, 51))
        elif change == "rollback":
            other.manage_snapshots().rollback_to_snapshot(other.snapshots()[0].snapshot_id).commit()
        elif change == "schema":
            other.update_schema().rename_column("name", "label").commit()
        else:
            other.update_spec().add_identity("city").commit()
    before = fingerprint(table)

    assert "--force" in sync(table, "ICEBERG", status=REFUSED).target("ICEBERG")["error"]
    assert fingerprint(table) == before
    sync(table, "ICEBERG", "--force")
    assert read("ICEBERG", table) == rows_of(sample(0, 4))


@pytest.mark.parametrize("victim", ["_xtkit/iceberg/snap-*.avro", "_xtkit/iceberg/*-m0.avro", "metadata/v*.json"])
@pytest.mark.parametrize("harm", ["delete", "cut"])
def test_a_damaged_target_is_rebuilt_under_its_id(sync: Program, table: Path, victim: str, harm: str) -> None:
    append_delta(table, sample(0, 4), ["city"])
    sync(table, "ICEBERG")
    uuid = iceberg_table(table).metadata.table_uuid
    (path,) = table.glob(victim)
    if harm == "delete":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[:-30])
    sync(table, "ICEBERG")

    assert read("ICEBERG", table) == rows_of(sample(0, 4))
    assert iceberg_table(table).metadata.table_uuid == uuid


@pytest.mark.parametrize(("state", "reason"), [(None, "taken over from XTable"), ("{", "sync state is damaged")])
def test_a_target_without_a_usable_state(sync: Program, table: Path, state: str | None, reason: str) -> None:
    def replace_state(metadata):
        del metadata["properties"]["xtkit.state"]
        if state:
            metadata["properties"]["xtkit.state"] = state

    append_delta(table, sample(0, 4))
    sync(table, "ICEBERG")
    edit_json(iceberg_metadata(table), replace_state)
    assert reason in sync(table, "ICEBERG").target("ICEBERG")["reason"]
    assert read("ICEBERG", table) == rows_of(sample(0, 4))
    assert sync(table, "ICEBERG").json["status"] == "up-to-date"


def test_a_stale_hint_is_mended(sync: Program, table: Path) -> None:
    for start in (0, 2):
        append_delta(table, sample(start, start + 2))
        sync(table, "ICEBERG")
    (table / "metadata/version-hint.text").write_text("1")

    assert sync(table, "ICEBERG").target("ICEBERG")["status"] == "up-to-date"
    assert read("ICEBERG", table) == rows_of(sample(0, 4))


def test_schema_and_partitioning_change_in_place(sync: Program, table: Path) -> None:
    append_delta(table, sample(0, 2), ["city"])
    sync(table, "ICEBERG")
    wider = sample(2, 4).drop_columns("name").append_column("extra", pa.array([1, 2]))
    write_deltalake(table, wider, mode="overwrite", schema_mode="overwrite", partition_by=["extra"])
    DeltaTable(table).alter.set_table_description("people")
    sync(table, "ICEBERG")

    target = iceberg_table(table)
    assert {field.name: field.field_id for field in target.schema().fields} == {
        "id": 1, "score": 3, "seen": 4, "city": 5, "extra": 6
    }  # fmt: skip
    assert [field.name for field in target.spec().fields] == ["extra"]
    assert target.properties["comment"] == "people"
    assert read("ICEBERG", table) == rows_of(wider)
    assert rows_of(target.scan(snapshot_id=target.snapshots()[0].snapshot_id).to_arrow()) == rows_of(sample(0, 2))


def test_snapshots_that_would_read_wrongly_are_dropped(sync: Program, table: Path) -> None:
    append_delta(table, pa.table({"a": [1]}))
    sync(table, "ICEBERG")
    with Stranger(table) as other:
        other.manage_snapshots().create_tag(other.snapshots()[0].snapshot_id, "first").commit()
    write_deltalake(table, pa.table({"a": ["x"]}), mode="overwrite", schema_mode="overwrite")

    assert "tags" in sync(table, "ICEBERG", status=REFUSED).target("ICEBERG")["error"]
    assert any("earlier snapshots" in warning for warning in sync(table, "ICEBERG", "--force").warnings)
    assert len(iceberg_table(table).snapshots()) == 1
    assert read("ICEBERG", table) == [{"a": "x"}]


@pytest.mark.parametrize("folder", ["a b", "100%", "x%20y", "a#b", "why?", "é+ü"])
def test_odd_folder_names(sync: Program, tmp_path: Path, folder: str) -> None:
    append_parquet(tmp_path / folder, sample(0, 3))
    sync(tmp_path / folder, "ICEBERG")

    assert read("ICEBERG", tmp_path / folder, "id > 0") == rows_of(sample(1, 3))


@pytest.mark.parametrize(
    ("column", "risk"),
    [
        (pa.array([1], pa.timestamp("ms", "UTC")), "millisecond-timestamps"),
        (pa.array([2**32 - 1], pa.uint32()), "unsigned-integers"),
    ],
)
def test_what_spark_would_read_wrongly_is_refused(sync: Program, table: Path, column: pa.Array, risk: str) -> None:
    append_parquet(table, pa.table({"c": column}))

    assert f"--accept {risk}" in sync(table, "ICEBERG", status=REFUSED).target("ICEBERG")["error"]
    assert not (table / "metadata").exists()
    assert sync(table, "ICEBERG", "--accept", risk).warnings


def test_the_ids_of_files_are_the_tables(sync: Program, table: Path) -> None:
    schema = pa.schema([pa.field(name, pa.int64(), metadata={"PARQUET:field_id": n}) for name, n in ("a2", "b1")])
    table.mkdir()
    pq.write_table(pa.table({"a": [1], "b": [2]}, schema), table / "with.parquet")
    pq.write_table(pa.table({"a": [3], "b": [4]}), table / "without.parquet")
    sync(table, "ICEBERG")

    assert read("ICEBERG", table) == [{"a": 1, "b": 2}, {"a": 3, "b": 4}]


def test_a_required_member_is_null_where_its_struct_is(sync: Program, table: Path) -> None:
    place = pa.struct([pa.field("zip", pa.int32(), nullable=False)])
    append_parquet(table, pa.table({"id": [1, 2], "place": pa.array([{"zip": 7}, None], place)}))
    warnings = sync(table, "ICEBERG").warnings

    assert not iceberg_table(table).schema().find_field("place.zip").required
    assert duckdb_iceberg(table, "place.zip IS NULL") == [{"id": 2, "place": None}]
    assert any("pyiceberg" in warning and "place.zip" in warning for warning in warnings)


def test_format_versions(sync: Program, table: Path) -> None:
    append_delta(table, sample(0, 2))
    sync(table, "ICEBERG", "--iceberg-version", 4, status=USAGE)
    sync(table, "ICEBERG")
    append_delta(table, sample(2, 5))
    sync(table, "ICEBERG", "--iceberg-version", 3)

    metadata = json.loads(Path(iceberg_table(table).metadata_location).read_text())
    assert (metadata["format-version"], metadata["next-row-id"]) == (3, 5)
    assert read("ICEBERG", table) == rows_of(sample(0, 5))
    sync(table, "ICEBERG", "--iceberg-version", 2, status=REFUSED)


@pytest.mark.parametrize("version", [2, 3])
def test_masks_change_and_go(sync: Program, spark: Spark, table: Path, version: int) -> None:
    delta = f"delta.`{table}`"
    spark.sql(
        f"CREATE TABLE {delta} USING delta PARTITIONED BY (k) TBLPROPERTIES (delta.enableDeletionVectors = true) "
        "AS SELECT id, id % 2 AS k FROM range(10)"
    )
    for statement, delete_files in [
        (f"DELETE FROM {delta} WHERE id < 2", 2),
        (f"DELETE FROM {delta} WHERE id = 4", 2),
        (f"DELETE FROM {delta} WHERE k = 1", 1),
    ]:
        spark.sql(statement)
        sync(table, "ICEBERG", "--iceberg-version", version, "--max-versions", 1)
        assert read("ICEBERG", table) == spark.read("ICEBERG", table) == spark.read("DELTA", table)
        assert len(iceberg_table(table).inspect.delete_files()) == delete_files
    assert len(list(table.glob("_xtkit/iceberg/*-d*.p*"))) == 1


def test_spark_aggregates_increments_and_cleans_up(sync: Program, spark: Spark) -> None:
    table = spark.warehouse / "db/aggregates"
    seen = datetime.datetime(2024, 5, 1, 10, 0, 0, 123456, datetime.timezone.utc)
    row = {"seen": seen, "blob": b"\xff" * 20, "price": Decimal("1.50"), "real": float("nan"), "text": "z" * 40}
    append_delta(table, pa.Table.from_pylist([row, row | {"real": 1.0}]))
    sync(table, "ICEBERG")
    append_delta(table, pa.Table.from_pylist([row | {"real": 2.0}] * 3))
    sync(table, "ICEBERG")

    for column, value in rows_of([row])[0].items():
        assert spark.rows(spark.frame("ICEBERG", table).selectExpr(f"max({column}) AS m")) == [{"m": value}]
    first = str(iceberg_table(table).snapshots()[0].snapshot_id)
    assert spark.frame("ICEBERG", table, {"start-snapshot-id": first}).count() == 3
    with pytest.raises(Exception, match="GC is disabled"):
        spark.sql("CALL iceberg.system.remove_orphan_files('db.aggregates')")

    spark.sql("CALL iceberg.system.rewrite_manifests('db.aggregates')")
    DeltaTable(table).delete("real = 2.0")
    assert sync(table, "ICEBERG").target("ICEBERG")["mode"] == "incremental"
    assert spark.read("ICEBERG", table) == read("DELTA", table)
