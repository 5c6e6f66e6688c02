"""What readers see of a Delta target beyond its newest rows: history, checkpoints, ownership and repairs."""

import datetime
import json
import os
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, QueryBuilder
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.typedef import Record

from support.program import REFUSED, Program
from support.readers import Rows, duckdb_delta, read, rows_of
from support.spark import Spark
from support.tables import append_delta, append_iceberg, append_parquet, fingerprint, open_iceberg, sample

LOG = "_delta_log"


def actions(table: Path, version: int, kind: str) -> list[Any]:
    lines = map(json.loads, (table / LOG / f"{version:020}.json").read_text().splitlines())
    return [line[kind] for line in lines if kind in line]


def rows_at(table: Path, version: int) -> Rows:
    stream = QueryBuilder().register("t", DeltaTable(table, version=version)).execute("SELECT * FROM t")
    return rows_of(pa.RecordBatchReader.from_stream(stream).read_all())


def grow(sync: Program, table: Path, versions: range) -> None:
    """Gives the target these versions, with two rows each."""
    for version in versions:
        append_parquet(table, sample(2 * version, 2 * version + 2), ["city"])
        sync(table, "DELTA")


def test_each_source_commit_is_a_version(sync: Program, tmp_path: Path) -> None:
    table = tmp_path / "t"
    append_iceberg(table, sample(0, 4), ["city"])
    sync(table, "DELTA")
    append_iceberg(table, sample(4, 8))
    open_iceberg(table, sample(0, 0).schema).delete("city = 'SFO'")
    assert sync(table, "DELTA").target("DELTA")["mode"] == "incremental"
    history = list(DeltaTable(table).history())
    assert [commit["operation"] for commit in history] == ["DELETE", "WRITE", "WRITE"]
    assert history[1]["operationParameters"] == {"mode": "Append"}
    assert rows_at(table, 1) == rows_of(sample(0, 8))
    assert [row["id"] for row in read("DELTA", table)] == [0, 2, 4, 6]


def test_checkpoints_replace_expired_commits(sync: Program, tmp_path: Path) -> None:
    table = tmp_path / "t"
    grow(sync, table, range(11))
    for path in (table / LOG).iterdir():
        os.utime(path, (1, 1))
    grow(sync, table, range(11, 21))
    assert min(path.name for path in (table / LOG).iterdir()) == f"{10:020}.checkpoint.parquet"
    assert json.loads((table / LOG / "_last_checkpoint").read_text())["version"] == 20
    assert read("DELTA", table) == rows_of(sample(0, 42))
    assert rows_at(table, 10) == rows_of(sample(0, 22))
    assert sorted(pa.table(DeltaTable(table).get_add_actions(flatten=True))["min.id"].to_pylist()) == list(range(42))


@pytest.mark.parametrize("hint", [None, "", '{"version":99,"size":1}', '{"version":3,"size":1}'])
def test_the_hint_is_repaired(sync: Program, tmp_path: Path, hint: str | None) -> None:
    table = tmp_path / "t"
    grow(sync, table, range(11))
    path = table / LOG / "_last_checkpoint"
    right = path.read_text()
    path.unlink()
    if hint is not None:
        path.write_text(hint)
    assert sync(table, "DELTA").target("DELTA")["status"] == "up-to-date"
    assert path.read_text() == right


def test_properties_and_checkpoints_of_others_are_kept(sync: Program, tmp_path: Path) -> None:
    table = tmp_path / "t"
    grow(sync, table, range(1))
    DeltaTable(table).alter.set_table_properties({"team": "maps"}, raise_if_not_exists=False)
    DeltaTable(table).create_checkpoint()
    before = fingerprint(table)
    assert sync(table, "DELTA").target("DELTA")["status"] == "up-to-date"
    assert fingerprint(table) == before
    grow(sync, table, range(1, 2))
    assert DeltaTable(table).metadata().configuration["team"] == "maps"
    assert read("DELTA", table) == rows_of(sample(0, 4))


def test_a_foreign_write_is_refused_until_forced(sync: Program, tmp_path: Path) -> None:
    table = tmp_path / "t"
    append_iceberg(table, sample(0, 4))
    sync(table, "DELTA")
    append_delta(table, sample(100, 102))
    (message,) = sync(table, "DELTA", "--sourceformat", "ICEBERG", status=REFUSED).errors
    assert "version 1 (WRITE)" in message
    sync(table, "DELTA", "--sourceformat", "ICEBERG", "--force")
    assert read("DELTA", table) == rows_of(sample(0, 4))


def test_a_damaged_log_is_rebuilt_under_its_id(sync: Program, tmp_path: Path) -> None:
    table = tmp_path / "t"
    grow(sync, table, range(3))
    table_id = DeltaTable(table).metadata().id
    (table / LOG / f"{1:020}.json").unlink()
    assert "damaged" in sync(table, "DELTA").target("DELTA")["reason"]
    assert DeltaTable(table).metadata().id == table_id
    assert read("DELTA", table) == rows_of(sample(0, 6))


def test_an_empty_string_ends_the_partitioning(sync: Program, tmp_path: Path) -> None:
    table = tmp_path / "t"
    append_iceberg(table, sample(0, 4), ["city"])
    sync(table, "DELTA")
    assert DeltaTable(table).metadata().partition_columns == ["city"]
    odd = sample(4, 5).set_column(4, "city", pa.array([""]))
    append_iceberg(table, odd)
    sync(table, "DELTA")
    assert DeltaTable(table).metadata().partition_columns == []
    assert read("DELTA", table) == rows_of(pa.concat_tables([sample(0, 4), odd]))
    assert sorted(add["dataChange"] for add in actions(table, 1, "add")) == [False, False, True]


def test_a_type_that_delta_lacks_is_refused(sync: Program, tmp_path: Path) -> None:
    table = tmp_path / "t"
    append_iceberg(table, pa.table({"at": pa.array([1], pa.time64("us"))}))
    (message,) = sync(table, "DELTA", status=REFUSED).errors
    assert "column at has the type time" in message
    assert not (table / LOG).exists()


@pytest.mark.parametrize(
    ("column", "reader"),
    [
        (pa.StructArray.from_arrays([pa.array([1])], ["a.b"]), "duckdb"),
        (pa.array([{"id": 1}, None], pa.struct([pa.field("id", pa.int32(), nullable=False)])), "delta-rs"),
    ],
)
def test_readers_that_fail_are_named(sync: Program, tmp_path: Path, column: pa.Array, reader: str) -> None:
    table = tmp_path / "t"
    table.mkdir()
    pq.write_table(pa.table({"c": column}), table / "a.parquet")
    sync(table, "DELTA", "--readers", reader, status=REFUSED)
    (warning,) = sync(table, "DELTA", "--readers", "spark").warnings
    assert reader in warning


def write_as_xtable(table: Path, added_column: dict[str, Any], value_of: dict[str, str], seconds: bool) -> None:
    """A Delta log over the table's files with XTable's habits: paths with no escapes, and bounds cut to seconds."""
    watermark = {"XTABLE_METADATA": '{"lastInstantSynced":"2024-05-01T10:15:30Z","version":0}'}
    types = {"id": "long", "name": "string", "score": "double", "seen": "timestamp", "city": "string"}
    fields = [{"name": name, "type": kind, "nullable": True, "metadata": {}} for name, kind in types.items()]
    lines: list[Any] = [
        {"commitInfo": {"operation": "UPDATE", "tags": watermark}},
        {"protocol": {"minReaderVersion": 1, "minWriterVersion": 4}},
        {
            "metaData": {
                "id": "595a68b0-661b-4d81-a3ca-9a87cc648bfa",
                "format": {"provider": "parquet", "options": {}},
                "schemaString": json.dumps({"type": "struct", "fields": [*fields, added_column]}),
                "partitionColumns": list(value_of),
                "configuration": watermark,
            }
        },
    ]
    for path in table.rglob("*.parquet"):
        rows = pq.ParquetFile(path).read()
        stats: dict[str, Any] = {"numRecords": rows.num_rows}
        if seconds:
            stats["maxValues"] = {"seen": max(rows["seen"].to_pylist()).strftime("%Y-%m-%d %H:%M:%S")}
        entry = {"path": str(path.relative_to(table)), "size": path.stat().st_size, "stats": json.dumps(stats)}
        lines.append({"add": entry | {"partitionValues": value_of, "modificationTime": 0, "dataChange": True}})
    (table / LOG).mkdir()
    (table / LOG / f"{0:020}.json").write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize("fault", [None, "seconds", "path"])
def test_xtables_table_is_continued(sync: Program, tmp_path: Path, fault: str | None) -> None:
    table = tmp_path / "t"
    flags = ("--sourceformat", "PARQUET", "--partitionspec", "seen:DAY:yyyy-MM-dd")
    first = table / "2023-11-14" / ("a b.parquet" if fault == "path" else "a.parquet")
    first.parent.mkdir(parents=True)
    pq.write_table(sample(0, 4), first)
    name = "xtable_partition_col_DAY_seen"
    generated = {"delta.generationExpression": "CAST(seen as DATE)"}
    column = {"name": name, "type": "date", "nullable": True, "metadata": generated}
    write_as_xtable(table, column, {name: "2023-11-14"}, seconds=fault == "seconds")
    pq.write_table(sample(4, 6), first.with_name("b.parquet"))

    sync(table, "DELTA", *flags)
    metadata = DeltaTable(table).metadata()
    assert (metadata.id, metadata.partition_columns) == ("595a68b0-661b-4d81-a3ca-9a87cc648bfa", [name])
    assert [add["partitionValues"] for add in actions(table, 1, "add")] == [{name: "2023-11-14"}] * (2 if fault else 1)
    assert [row["id"] for row in read("DELTA", table, "seen = '2023-11-14T22:13:23.000003Z'")] == [3]
    first.unlink()
    sync(table, "DELTA", *flags)
    assert [row["id"] for row in read("DELTA", table)] == [4, 5]


def test_stored_vectors_survive_a_checkpoint(sync: Program, spark: Spark, tmp_path: Path) -> None:
    table = tmp_path / "t"
    properties = {"format-version": "2", "write.delete.mode": "merge-on-read"}
    spark.session.conf.set("spark.sql.catalog.vectors", "org.apache.iceberg.spark.SparkCatalog")
    spark.session.conf.set("spark.sql.catalog.vectors.type", "hadoop")
    spark.session.conf.set("spark.sql.catalog.vectors.warehouse", str(tmp_path))
    writer = spark.session.range(3000).coalesce(1).writeTo("vectors.t").using("iceberg")
    for key, value in properties.items():
        writer = writer.tableProperty(key, value)
    writer.create()
    sync(table, "DELTA")
    spark.sql("DELETE FROM vectors.t WHERE id % 3 = 1")
    assert "deletion vectors" in " ".join(sync(table, "DELTA").warnings)
    for version in range(2, 12):
        spark.sql(f"DELETE FROM vectors.t WHERE id % 3000 = {3 * version}")
    sync(table, "DELTA")
    assert actions(table, 11, "remove")[0]["deletionVector"] == actions(table, 10, "add")[0]["deletionVector"]
    assert actions(table, 11, "add")[0]["deletionVector"]["storageType"] == "u"
    assert (table / LOG / f"{10:020}.checkpoint.parquet").exists()
    want = spark.read("ICEBERG", table)
    assert len(want) == 1990
    assert read("DELTA", table) == spark.read("DELTA", table) == want


def test_the_sources_comment_comes_and_goes(sync: Program, tmp_path: Path) -> None:
    table = tmp_path / "t"
    source = open_iceberg(table, sample(0, 1).schema)
    source.transaction().set_properties(comment="people").commit_transaction()
    sync(table, "DELTA")
    assert DeltaTable(table).metadata().description == "people"
    source.transaction().remove_properties("comment").commit_transaction()
    sync(table, "DELTA")
    assert DeltaTable(table).metadata().description is None


def test_a_zoneless_timestamp_stored_as_int96(sync: Program, verify: Program, tmp_path: Path) -> None:
    table, moment = tmp_path / "t", datetime.datetime(2024, 5, 1, 10)
    rows = pa.table({"at": pa.array([moment], pa.timestamp("us"))})
    append_iceberg(table, rows)
    sync(table, "DELTA")
    assert "timestamp_ntz" in DeltaTable(table).schema().to_json()
    (plain,) = table.glob("data/*.parquet")
    source = open_iceberg(table, rows.schema)
    pq.write_table(rows.cast(source.schema().as_arrow()), table / "old.parquet", use_deprecated_int96_timestamps=True)
    with source.transaction() as change, change.update_snapshot().fast_append() as append:
        size = (table / "old.parquet").stat().st_size
        fields = {
            "file_format": FileFormat.PARQUET,
            "partition": Record(),
            "record_count": 1,
            "content": DataFileContent.DATA,
        }
        file = DataFile.from_args(file_path=str(table / "old.parquet"), file_size_in_bytes=size, **fields)
        file.spec_id = 0
        append.append_data_file(file)
    assert any("INT96" in warning for warning in sync(table, "DELTA").warnings)
    assert "timestamp_ntz" not in DeltaTable(table).schema().to_json()
    assert [json.loads(add["stats"]) for add in actions(table, 1, "add") if plain.name in add["path"]] == [
        {"numRecords": 1}
    ]
    assert duckdb_delta(table) == [{"at": moment.replace(tzinfo=datetime.timezone.utc)}] * 2
    verify.run(table, "--deep")
