"""Controls without xt-sync: each reader returns the rows of a table that the format's own engine wrote."""

import pytest

from support.readers import read, rows_of
from support.tables import APPENDERS, append_delta, append_iceberg, open_iceberg, sample


def current_metadata(table):
    return open_iceberg(table, sample(0, 0).schema).metadata_location.removeprefix("file://")


@pytest.mark.parametrize("table_format", ["DELTA", "ICEBERG"])
def test_readers_return_what_was_written(tmp_path, table_format):
    table = tmp_path / "t"
    APPENDERS[table_format](table, sample(0, 5), ["city"])
    APPENDERS[table_format](table, sample(5, 10), ["city"])
    path = current_metadata(table) if table_format == "ICEBERG" else table
    assert read(table_format, path) == rows_of(sample(0, 10))
    assert read(table_format, path, "id >= 7") == rows_of(sample(7, 10))


def test_spark_reads_all_three_formats(spark, people, tmp_path):
    append_delta(tmp_path / "delta", sample(0, 10), ["city"])
    append_iceberg(tmp_path / "iceberg", sample(0, 10), ["city"])
    assert spark.read("DELTA", tmp_path / "delta") == rows_of(sample(0, 10))
    assert spark.read("ICEBERG", current_metadata(tmp_path / "iceberg"), "id < 3") == rows_of(sample(0, 3))
    assert sorted(row["name"] for row in spark.read("HUDI", people, "city = 'NYC'")) == ["Andrew", "John"]


def test_spark_runs_sql(spark, tmp_path):
    append_delta(tmp_path / "t", sample(0, 10))
    spark.sql(f"DELETE FROM delta.`{tmp_path / 't'}` WHERE id >= 4")
    assert read("DELTA", tmp_path / "t") == rows_of(sample(0, 4))
