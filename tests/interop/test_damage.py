"""Every metadata file is cut, and has bytes flipped. XT_DAMAGE=N makes the sweep denser, and XT_DAMAGE_SEED another."""

import pyarrow as pa
import pytest
from deltalake import DeltaTable

from bench.shapes import Shape, ShapedDelta
from support.damage import add_hadoop_checksums
from support.paimon import Paimon
from support.program import FAILED, REFUSED
from support.readers import read, rows_of
from support.spark_histories import SparkHistory
from support.sweep import Sweep
from support.tables import append_delta, append_iceberg, append_parquet, open_iceberg, sample
from support.tamper import edit_delta_log
from test_hudi_source import MERGE_ON_READ, ORDERED, Hudi


def sweep_source(sync, tally, table, source, commit=None):
    """On the first sync, and on the one after `commit`."""
    sweep = Sweep(sync, table, source, "ICEBERG" if source == "DELTA" else "DELTA", tally)
    sweep.damage_the_source()
    if commit:
        commit()
        sweep.damage_the_source()
    assert not sweep.faults, "\n".join(sweep.faults)


def test_a_delta_source(sync, tally, delta):
    DeltaTable(delta).create_checkpoint()
    append_delta(delta, sample(10, 20), ["city"])
    sweep_source(sync, tally, delta, "DELTA", lambda: DeltaTable(delta).delete("id in (3, 12)"))


def test_an_iceberg_source(sync, tally, tmp_path):
    append_iceberg(tmp_path / "t", sample(0, 10), ["city"])
    table = open_iceberg(tmp_path / "t", sample(0, 1).schema)
    sweep_source(sync, tally, tmp_path / "t", "ICEBERG", lambda: table.append(sample(10, 20)))


def test_a_hudi_source(sync, tally, people):
    sweep_source(sync, tally, people, "HUDI")


def test_a_paimon_source(sync, tally, tmp_path):
    table = Paimon(tmp_path)
    table.create({"id": pa.int64(), "name": pa.string()}, {}, key="id")
    table.insert((1, "a"), (2, "b"), (3, "c"))
    sweep_source(sync, tally, table.path, "PAIMON", lambda: table.insert((2, "B"), (4, "d")))


def test_a_parquet_folder(sync, tally, tmp_path):
    append_parquet(tmp_path / "t", sample(0, 10), ["city"])
    sweep_source(
        sync, tally, tmp_path / "t", "PARQUET", lambda: append_parquet(tmp_path / "t", sample(10, 20), ["city"])
    )


@pytest.mark.parametrize("target", ["DELTA", "ICEBERG", "HUDI"])
def test_a_target(sync, tally, tmp_path, target):
    table = tmp_path / "t"
    for commit in range(3):
        if commit:
            sync(table, target, "--sourceformat", "PARQUET")
        append_parquet(table, sample(10 * commit, 10 * commit + 10), ["city"])
    min(table.glob("city=NYC/*")).unlink()
    sweep = Sweep(sync, table, "PARQUET", target, tally)
    sweep.damage_the_target()
    assert not sweep.faults, "\n".join(sweep.faults)


def test_folders_are_listed_if_hudis_metadata_table_is_cut(sync, people):
    (log,) = people.glob(".hoodie/metadata/files/.*.log.2_*")
    log.write_bytes(b"")
    run = sync(people, "DELTA")
    assert run.target("DELTA")["rowsAdded"] == 6
    assert any(log.name in warning for warning in run.warnings)


def test_checksums_are_checked_across_the_chunks_of_a_large_commit(sync, tmp_path):
    table = ShapedDelta(tmp_path, Shape(columns=1000, partitions=30))
    commit = table.path / f"_delta_log/{0:020}.json"
    add_hadoop_checksums(commit)
    whole = commit.read_bytes()
    assert len(whole) > 1 << 20
    commit.write_bytes(whole.replace(b"/22.parquet", b"/23.parquet"))
    (message,) = sync(table.path, "ICEBERG", status=FAILED).errors
    assert f"{commit}: it is cut short or damaged, as it fails Hadoop's checksums in .{commit.name}.crc" in message
    commit.write_bytes(whole)
    assert sync(table.path, "ICEBERG").target("ICEBERG")["filesAdded"] == 30


def test_a_hint_with_stale_checksums_does_no_harm(sync, delta):
    """delta-rs replaces Spark's hint, and leaves the checksums."""
    for commit in 1, 2:
        append_delta(delta, sample(10 * commit, 10 * commit + 10), ["city"])
        DeltaTable(delta).create_checkpoint()
        if commit == 1:
            add_hadoop_checksums(delta / "_delta_log/_last_checkpoint")
    assert sync(delta, "ICEBERG").target("ICEBERG")["rowsAdded"] == 30


def test_a_target_that_fails_its_checksums_is_not_taken_for_the_source(sync, delta):
    sync(delta, "ICEBERG")
    (file,) = delta.glob("metadata/*.metadata.json")
    add_hadoop_checksums(file)
    file.write_bytes(file.read_bytes()[:-1])
    assert sync(delta, "HUDI").target("HUDI")["rowsAdded"] == 10


def test_force_rebuilds_a_target_that_cannot_be_read(sync, delta):
    sync(delta, "ICEBERG")
    (manifest,) = delta.rglob("*-m0.avro")
    manifest.write_bytes(manifest.read_bytes().replace(b"deflate", b"deflata", 1))
    assert manifest.name in sync(delta, "ICEBERG", "--mode", "full", status=REFUSED).errors[0]
    sync(delta, "ICEBERG", "--mode", "full", "--force")
    assert read("ICEBERG", delta) == rows_of(sample(0, 10))


def test_a_count_that_is_wrong_can_be_overruled(sync, delta):
    edit_delta_log(delta, lambda actions: actions.pop())
    assert "seems cut short" in sync(delta, "ICEBERG", status=REFUSED).errors[0]
    assert sync(delta, "ICEBERG", "--accept", "summary-mismatch").target("ICEBERG")["filesAdded"] == 1


def drop_hadoop_checksums(table):
    """As on an object store."""
    for file in table.rglob(".*.crc"):
        file.unlink()


@pytest.mark.parametrize("source", ["DELTA", "ICEBERG"])
def test_deletes_by_spark(sync, spark, tally, tmp_path, source):
    """The first sync meets Hadoop's checksums, and the next only what the format itself has."""
    history = SparkHistory(spark, source, tmp_path / "t", seed=9001)
    history.delete()

    def commit():
        history.update()
        drop_hadoop_checksums(history.path)

    sweep_source(sync, tally, history.path, source, commit)


def test_logs_by_hudi(sync, spark, tally, tmp_path):
    options = MERGE_ON_READ | ORDERED | {"hoodie.metadata.enable": "true"}
    table = Hudi(spark.session, tmp_path / "t", "id int, ts long, name string", options)
    table.write("insert", [(1, 1, "a"), (2, 1, "b"), (3, 1, "c")])

    def commit():
        table.write("upsert", [(1, 2, "A"), (2, 0, "late")])
        drop_hadoop_checksums(table.path)

    sweep_source(sync, tally, table.path, "HUDI", commit)
