"""Readers skip files by the statistics that we write: a query succeeds though a file that it must skip is gone."""

import pyarrow.parquet as pq
import pytest

from support.readers import READERS, duckdb_delta, iceberg_table, rows_of
from support.tables import APPENDERS, sample

DIRECTIONS = [("DELTA", "ICEBERG"), ("ICEBERG", "DELTA"), ("PARQUET", "ICEBERG"), ("PARQUET", "DELTA")]
# Each selects the row with id 12, from the second of three files.
BY_TIME = "seen > '2023-11-14T22:13:32+00:00' AND seen < '2023-11-14T22:13:33+00:00'"
FILTERS = ["id = 12", "name = 'name-0012'", BY_TIME]


def three_files(sync, table, source, target):
    for start in (0, 10, 20):
        APPENDERS[source](table, sample(start, start + 10))
    sync(table, target)


@pytest.mark.parametrize(("source", "target"), DIRECTIONS)
def test_a_skipped_file_is_never_opened(sync, tmp_path, source, target):
    table = tmp_path / "t"
    three_files(sync, table, source, target)
    for file in list(table.rglob("*.parquet")):
        if file.parent.name != "_delta_log" and 12 not in pq.read_table(file)["id"].to_pylist():
            file.unlink()
    for reader in READERS[target]:
        for where in FILTERS:
            if (reader, where) == (duckdb_delta, BY_TIME):
                continue  # DuckDB skips nothing by a timestamp in tables that delta-rs wrote either.
            assert reader(table, where) == rows_of(sample(12, 13)), (reader.__name__, where)
        with pytest.raises(Exception, match=r"(?i)no such file|not found"):
            reader(table, "id = 2")


def test_iceberg_plans_one_file_of_three(sync, tmp_path):
    three_files(sync, tmp_path / "t", "DELTA", "ICEBERG")
    table = iceberg_table(tmp_path / "t")
    assert len(table.scan().plan_files()) == 3
    assert [len(table.scan(where).plan_files()) for where in FILTERS] == [1] * len(FILTERS)
    assert len(table.scan("score < 2.5").plan_files()) == 1
    assert table.scan("id IS NULL").plan_files() == []


@pytest.mark.parametrize("target", READERS)
def test_a_hudi_source_gets_statistics_from_footers(sync, people, target):
    sync(people, target)
    next(people.glob("city=SEA/*.parquet")).unlink()
    for reader in READERS[target]:
        assert [row["name"] for row in reader(people, "age > 35")] == ["Andrew"], reader.__name__
