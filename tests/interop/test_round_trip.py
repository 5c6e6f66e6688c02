"""A target, used as the source of another, gives the same files, counts and bounds.

The last hop is always to Iceberg and reads no footer, so pyiceberg shows what the format in the middle carried.
XT_ROUND_TRIPS sets the number of random tables for each way.
"""

import os
import random

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from pyiceberg.conversions import from_bytes

from support.random_tables import RandomTable
from support.readers import delta_rs, iceberg_table, rows_of
from support.tables import APPENDERS

SEEDS = range(int(os.environ.get("XT_ROUND_TRIPS", "12")))
WAYS = [("ICEBERG", "DELTA"), ("ICEBERG", "HUDI"), ("DELTA", "HUDI"), ("PARQUET", "DELTA"), ("PARQUET", "HUDI")]
SHORTEST_CUT = 15


def leaves(name, column):
    """Each primitive column outside lists and maps, null wherever a struct around it is."""
    if pa.types.is_struct(column.type):
        for index, member in enumerate(column.type):
            yield from leaves(f"{name}.{member.name}", pc.struct_field(column, [index]))
    elif not pa.types.is_nested(column.type):
        yield name, column


def true_bounds(column):
    """As pyiceberg shows bounds: dates and timestamps as numbers."""
    if pa.types.is_temporal(column.type):
        column = column.cast(pa.int32() if pa.types.is_date(column.type) else pa.int64())
    values = column.drop_null().to_pylist()
    return (min(values), max(values)) if values else None


def may_be_missing(kind, ways, is_upper):
    """Delta keeps no bounds of booleans and bytes. Floats have no safe maximum if the writer does not count NaN."""
    if "DELTA" in ways and (pa.types.is_boolean(kind) or pa.types.is_binary(kind)):
        return True
    return pa.types.is_floating(kind) and is_upper


def assert_bound(kind, got, want, ways, is_upper):
    if got is None:
        assert may_be_missing(kind, ways, is_upper)
    elif got != want:
        assert got > want if is_upper else got < want
        if pa.types.is_timestamp(kind):
            # Delta keeps milliseconds, and before 1970 its writers cut in either direction.
            assert "DELTA" in ways and abs(got - want) < (2000 if want < 0 else 1000)
        else:
            assert (
                isinstance(got, str | bytes)
                and got[:-1][: SHORTEST_CUT - 1] == want[: len(got) - 1][: SHORTEST_CUT - 1]
            )
            assert len(want.encode() if isinstance(want, str) else want) > SHORTEST_CUT


def assert_entry(schema, entry, ways):
    data = pq.ParquetFile(entry.file_path.removeprefix("file://")).read()
    assert entry.record_count == data.num_rows
    for name, column in (leaf for top in data.column_names for leaf in leaves(top, data[top])):
        field = schema.find_field(name)
        if not may_be_missing(column.type, ways, False):
            assert entry.null_value_counts[field.field_id] == column.null_count, name
        for want, bounds in zip(true_bounds(column) or (), (entry.lower_bounds, entry.upper_bounds), strict=False):
            raw = (bounds or {}).get(field.field_id)
            got = None if raw is None else from_bytes(field.field_type, raw)
            assert_bound(column.type, got, want, ways, bounds is entry.upper_bounds)


def round_trip(sync, tmp_path, seed, source, middle):
    """Writes a random table, and syncs it to the middle format. Returns its folder, data files and rows."""
    table, spec = tmp_path / "t", RandomTable.make(random.Random(seed))
    parts = [spec.rows(12) for _ in range(3)]
    for number, part in enumerate(parts):
        APPENDERS[source](table, part, spec.partition_by)
        if number == 1:
            first = sync(table, middle, "--sourceformat", source, status=None)
    files = {file for file in table.rglob("*.parquet") if not {"_delta_log", "_xtkit"} & set(file.parts)}
    if first.status and middle == "HUDI" and source != "ICEBERG" and spec.partition_by:
        # These writers escape folder names unlike Hudi, and the files lack the values.
        assert first.target(middle)["status"] == "refused"
        assert any("%" in str(file) for file in files)
        return None
    sync(table, middle, "--sourceformat", source)
    return table, files, rows_of(pa.concat_tables(parts))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("source", "middle"), WAYS)
def test_files_counts_and_bounds_survive(sync, tmp_path, tally, source, middle, seed):
    if not (made := round_trip(sync, tmp_path, seed, source, middle)):
        tally["round trips that Hudi refused"] += 1
        return
    table, files, _ = made
    sync(table, "ICEBERG", "--sourceformat", middle, "--targetpath", tmp_path / "end", "--stats", "source")
    end = iceberg_table(tmp_path / "end")
    entries = [task.file for task in end.scan().plan_files()]
    assert sorted(entry.file_path.removeprefix("file://") for entry in entries) == sorted(map(str, files))
    for entry in entries:
        assert_entry(end.schema(), entry, (source, middle))
    tally["round trips"] += 1


@pytest.mark.parametrize("seed", SEEDS)
def test_rows_survive_from_delta_through_iceberg(sync, tmp_path, seed):
    table, _, rows = round_trip(sync, tmp_path, seed, "DELTA", "ICEBERG")
    sync(table, "DELTA", "--sourceformat", "ICEBERG", "--targetpath", tmp_path / "end", "--stats", "source")
    assert delta_rs(tmp_path / "end") == rows
