"""inspect: each subject gives what xt-inspect prints, typed, and a few records at a time."""

import dataclasses
import json
import threading
from datetime import datetime, timedelta, timezone

import pytest
from deltalake import write_deltalake

import xtkit
from lake import output_of, start
from support.program import Program
from support.tables import append_delta, sample
from xtkit import _call

MANY = 3 * _call._MAX_WAITING


@pytest.fixture
def many(delta):
    """A log that lists more files than wait for the caller at a time."""
    add = {"partitionValues": {"city": "x"}, "size": 9, "modificationTime": 0, "dataChange": True}
    lines = (json.dumps({"add": {"path": f"{i}.parquet", "stats": '{"numRecords":1}', **add}}) for i in range(MANY - 2))
    (delta / "_delta_log/00000000000000000001.json").write_text("\n".join(lines))
    return delta


def as_json(value):
    if dataclasses.is_dataclass(value):
        return {name.replace("_", ""): as_json(member) for name, member in vars(value).items()}
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if isinstance(value, dict):
        return {key.lower().replace("_", ""): as_json(member) for key, member in value.items()}
    return list(map(as_json, value)) if isinstance(value, tuple | list) else value


def known(value):
    if isinstance(value, dict):
        return {key: known(member) for key, member in value.items() if member not in (None, [], {})}
    return list(map(known, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("table_format", ["DELTA", "ICEBERG", "HUDI"])
@pytest.mark.parametrize("subject", ["history", "schema", "partitions", "files", "manifests"])
def test_records_are_the_programs(delta, subject, table_format):
    xtkit.sync(delta, ["ICEBERG", "HUDI"])
    options, flags = ({"with_stats": True}, ["--with-stats"]) if subject == "files" else ({}, [])
    printed = Program.built().beside("xt-inspect").run(subject, delta, "--json", "--format", table_format, *flags)
    records = list(xtkit.inspect(delta, subject, format=table_format, **options))
    assert records
    assert sorted(known(as_json(records)), key=lambda record: record.get("path", "")) == sorted(
        known(as_json(printed.records)), key=lambda record: record.get("path", "")
    )


def test_overview(delta):
    xtkit.sync(delta, "ICEBERG")
    append_delta(delta, sample(10, 12), ["city"])
    overview = xtkit.inspect(delta)
    assert (overview.source.format, overview.source.rows, overview.source.partitioning) == ("DELTA", 12, ("city",))
    assert [column.name for column in overview.source.schema] == sample(0, 0).column_names
    assert (overview.target("iceberg").rows, overview.target("iceberg").behind) == (10, 1)
    printed = Program.built().beside("xt-inspect").run(delta, "--json")
    assert known(as_json([overview.source, *overview.targets])) == known(as_json(printed.records))


def test_versions_times_and_partitions(delta):
    write_deltalake(delta, sample(10, 11).append_column("more", [[1]]), mode="append", schema_mode="merge")
    column, file = xtkit.inspect(delta, "diff", since=0)
    assert column == xtkit.TableChange("column-added", "more", None, "long")
    assert (type(file), file.change, file.rows_after, file.values) == (
        xtkit.FileChange,
        "file-added",
        1,
        {"city": "NYC"},
    )
    newest = next(xtkit.inspect(delta, "history")).time.astimezone(timezone(timedelta(hours=-8)))
    assert sum(file.rows for file in xtkit.inspect(delta, "files", at=newest, partition="city=NYC")) == 6
    assert sum(file.rows for file in xtkit.inspect(delta, "files", at=0, partition="city=NYC")) == 5


def test_check_dump_and_plugins(delta):
    target, sizes = xtkit.inspect(delta, "check", targets=["ICEBERG"])
    assert (type(target), target.format, target.status) == (xtkit.TargetCheck, "ICEBERG", "possible")
    assert (sizes.from_, sizes.below, sizes.files) == (0, 4096, 2)
    assert sum("add" in record for record in xtkit.inspect(next(delta.glob("_delta_log/*.json")), "dump")) == 2
    assert {plugin.name for plugin in xtkit.inspect(subject="plugins") if not plugin.error} >= {"DELTA", "S3", "GLUE"}


def test_errors_come_from_the_call_itself(delta):
    with pytest.raises(xtkit.FailedError, match="absent"):
        xtkit.inspect(delta / "absent", "files")
    (delta / "notes").write_text("no metadata")
    with pytest.raises(xtkit.RefusedError, match="no metadata file"):
        xtkit.inspect(delta / "notes", "dump")
    with pytest.raises(xtkit.UsageError, match="is missing"):
        xtkit.inspect(delta, "diff")
    with pytest.raises(xtkit.UsageError, match="'rows' is not one of"):
        xtkit.inspect(delta, "rows")
    with pytest.raises(TypeError, match="'partition'"):
        xtkit.inspect(delta, "history", partition="city=NYC")


def test_a_long_listing_waits_for_its_reader(many):
    records = xtkit.inspect(many, "files")
    (call,) = _call._running
    paths = set()
    for file in records:
        assert call.items.qsize() < _call._MAX_WAITING + 1000  # the rest are events
        paths.add(file.path)
    assert len(paths) == MANY


def test_a_listing_that_is_dropped_stops(many):
    next(xtkit.inspect(many, "files"))
    xtkit.inspect(many, "files")
    assert not _call._running


def test_a_listing_that_is_cancelled_does_not_pass_for_whole(many):
    records = xtkit.inspect(many, "files", cancel=(cancel := threading.Event()))
    cancel.set()
    with pytest.raises(xtkit.CancelledError):
        list(records)


def test_an_open_listing_holds_up_neither_a_fork_nor_the_exit(many):
    script = """
        import os, sys, xtkit
        records = xtkit.inspect(sys.argv[1], "files")
        child = os.fork()
        if child:
            os.waitpid(child, 0)
        print(len(list(records)))
        left_open = xtkit.inspect(sys.argv[1], "files")
    """
    assert output_of(start(script, many)) == [str(MANY)] * 2
