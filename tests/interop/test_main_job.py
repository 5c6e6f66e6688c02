"""The main job in each direction, as real engines read it."""

import pytest

from support.program import SUCCESS
from support.readers import read, rows_of, without_hudi_columns
from support.tables import APPENDERS, fingerprint, sample

DIRECTIONS = [("DELTA", "ICEBERG"), ("ICEBERG", "DELTA"), ("PARQUET", "ICEBERG"), ("PARQUET", "DELTA")]
PEOPLE = ["Andrew", "Bob", "Charlie", "Emily", "John", "Michael"]
XTABLE_FLAGS = ["--sourceformat", "HUDI", "--targets", "ICEBERG,DELTA", "--partitionspec", "city:VALUE"]


def test_xtables_command_line(sync, people):
    source = fingerprint(people)
    run = sync.run("--basepath", people, *XTABLE_FLAGS)
    assert (run.stdout, run.stderr) == (SUCCESS + "ICEBERG,DELTA\n", "")
    assert source.items() <= fingerprint(people).items()
    for target in ("ICEBERG", "DELTA"):
        assert sorted(row["name"] for row in read(target, people)) == PEOPLE
        assert sorted(row["name"] for row in read(target, people, "city = 'NYC'")) == ["Andrew", "John"]

    synced = fingerprint(people)
    assert sync.run("--basepath", people, *XTABLE_FLAGS).stdout == run.stdout
    assert fingerprint(people) == synced


def test_spark_reads_the_same_rows_in_all_three_formats(sync, spark, people):
    sync.run("--basepath", people, *XTABLE_FLAGS)
    rows = spark.read("HUDI", people)
    assert len(rows) == len(PEOPLE)
    assert spark.read("ICEBERG", people) == rows
    assert spark.read("DELTA", people) == rows


@pytest.mark.parametrize("partition_by", [[], ["city"]], ids=["flat", "partitioned"])
@pytest.mark.parametrize(("source", "target"), DIRECTIONS)
def test_first_sync_then_nothing_new_then_more(sync, tmp_path, source, target, partition_by):
    table, files = tmp_path / "t", 2 if partition_by else 1
    APPENDERS[source](table, sample(0, 10), partition_by)
    before = fingerprint(table)
    first = sync(table, target).target(target)
    assert (first["status"], first["mode"], first["filesAdded"], first["rowsAdded"]) == ("synced", "full", files, 10)
    assert before.items() <= fingerprint(table).items()
    assert read(target, table) == rows_of(sample(0, 10))

    before = fingerprint(table)
    assert sync(table, target).target(target)["status"] == "up-to-date"
    assert fingerprint(table) == before

    APPENDERS[source](table, sample(10, 14), partition_by)
    third = sync(table, target).target(target)
    assert (third["filesAdded"], third["filesRemoved"], third["rowsAdded"]) == (files, 0, 4)
    assert read(target, table) == rows_of(sample(0, 14))
    assert read(target, table, "city = 'SFO' AND id > 11") == rows_of(sample(13, 14))


@pytest.mark.parametrize("source", APPENDERS)
def test_spark_reads_the_hudi_target(sync, spark, tmp_path, source):
    table = tmp_path / "t"
    APPENDERS[source](table, sample(0, 10), ["city"])
    assert "hoodie.metadata.enable" in sync(table, "HUDI").stderr
    APPENDERS[source](table, sample(10, 14), ["city"])
    sync(table, "HUDI")
    before = fingerprint(table)
    assert sync(table, "HUDI").json["status"] == "up-to-date"
    assert fingerprint(table) == before
    assert without_hudi_columns(spark.read("HUDI", table)) == rows_of(sample(0, 14))
