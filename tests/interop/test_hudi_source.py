"""Tables that Hudi writes on Spark: after a sync, the targets return the rows that Hudi itself reads."""

import itertools
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest

from support.program import FAILED, REFUSED
from support.readers import delta_rs, pyiceberg

WRITE = "hoodie.datasource.write."
STEPS = ("insert.shuffle", "upsert.shuffle", "delete.shuffle", "finalize.write", "markers.delete", "simple.index")
SMALL = {f"hoodie.{step}.parallelism": "1" for step in STEPS} | {
    "hoodie.embed.timeline.server": "false",
    "hoodie.metadata.enable": "false",
    "hoodie.parquet.small.file.limit": "0",
    "hoodie.table.name": "t",
    WRITE + "recordkey.field": "id",
}
MERGE_ON_READ = {WRITE + "table.type": "MERGE_ON_READ", "hoodie.compact.inline": "false"}
ORDERED = {WRITE + "precombine.field": "ts", "hoodie.payload.ordering.field": "ts"}
PARQUET_BLOCKS = {"hoodie.logfile.data.block.format": "parquet"}
NESTED = (
    "id int not null, ts long, a string, b decimal(9,2), day date, at timestamp, "
    "box struct<w: int, tags: array<string>>, scores map<string, array<double>>, _hoodie_is_deleted boolean"
)


def version(number: int) -> dict[str, str]:
    return {"hoodie.write.table.version": str(number)}


def payload(name: str) -> dict[str, str]:
    return {WRITE + "payload.class": f"org.apache.hudi.common.model.{name}"}


def mode(name: str) -> dict[str, str]:
    return {"hoodie.write.record.merge.mode": name}


class Hudi:
    """A table, and the options that all its writes share."""

    def __init__(self, session: Any, path: Path, schema: str, options: dict[str, str]) -> None:
        self.session, self.path, self.schema, self.options = session, path, schema, SMALL | options

    def write(self, operation: str, rows: list[tuple], options: dict[str, str] | None = None) -> None:
        settings = self.options | {WRITE + "operation": operation} | (options or {})
        frame = self.session.createDataFrame(rows, self.schema)
        frame.write.format("hudi").options(**settings).mode("append").save(f"file:{self.path}")


def nested_row(key: int, ts: int, step: int, deleted: bool = False) -> tuple:
    """Each step leaves other columns null."""
    boxes = [(step, [f"t{key}", "x"]), (None, []), (key, None)]
    values = [
        f"a{key}-{step}",
        Decimal(key - 50 * step) / 100,
        date(1969, 12, 28 + step),
        datetime(2024, 1, 1 + step, microsecond=key, tzinfo=timezone.utc),
        boxes[(key + step) % 3],
        {f"k{step}": [0.5, -0.0], "empty": []} if key % 2 else {},
    ]
    return (key, ts, *(None if (key + i) % 4 == step else value for i, value in enumerate(values)), deleted)


def write_every_order(table: Hudi) -> None:
    """Gives each key its own sequence of updates and deletes, whose ordering values lie around the base row's 100."""
    first = [None, (50, False), (300, False), (50, True), (300, True)]
    second = [None, (20, False), (200, False), (400, False), (20, True), (200, True)]
    plans = list(enumerate(itertools.product(first, [False, True], second)))
    table.write("insert", [nested_row(key, 100, 0) for key, _ in plans])
    table.write("upsert", [nested_row(key, plan[0][0], 1, plan[0][1]) for key, plan in plans if plan[0]])
    table.write("delete", [nested_row(key, 150, 2) for key, plan in plans if plan[1]])
    table.write("upsert", [nested_row(key, plan[2][0], 3, plan[2][1]) for key, plan in plans if plan[2]])


def assert_same_rows(spark: Any, table: Hudi) -> None:
    rows = spark.rows(spark.session.read.format("hudi").load(str(table.path)))
    assert rows
    assert delta_rs(table.path) == rows
    assert pyiceberg(table.path) == rows


MERGES = {
    "commit time": mode("COMMIT_TIME_ORDERING"),
    "event time in Parquet blocks": mode("EVENT_TIME_ORDERING") | PARQUET_BLOCKS,
    "partial update": payload("PartialUpdateAvroPayload"),
    "non-defaults": payload("OverwriteNonDefaultsWithLatestAvroPayload"),
    "partial update in version 8": payload("PartialUpdateAvroPayload") | version(8),
    "non-defaults in version 8": payload("OverwriteNonDefaultsWithLatestAvroPayload") | version(8),
    "event time in version 6": payload("DefaultHoodieRecordPayload") | version(6),
    "commit time in version 6": payload("OverwriteWithLatestAvroPayload") | version(6),
}


@pytest.mark.parametrize("merge", MERGES)
def test_logs_merge_as_in_hudi(sync, spark, tmp_path, merge):
    table = Hudi(spark.session, tmp_path / "t", NESTED, MERGE_ON_READ | ORDERED | MERGES[merge])
    write_every_order(table)
    sync(table.path, "ICEBERG,DELTA")
    assert_same_rows(spark, table)


def test_each_commit_is_replayed_and_logs_can_be_left_out(sync, spark, tmp_path):
    options = MERGE_ON_READ | ORDERED | {WRITE + "partitionpath.field": "city", "hoodie.metadata.enable": "true"}
    table = Hudi(spark.session, tmp_path / "t", "id int, ts long, city string", options)
    table.write("insert", [(1, 1, "Oslo"), (2, 1, "Oslo"), (3, 1, "Lima"), (4, 1, None), (5, 1, None)])
    sync(table.path, "ICEBERG,DELTA")
    table.write("upsert", [(1, 2, "Oslo"), (6, 2, "Pune")])
    table.write("delete", [(3, 3, "Lima")])
    result = sync(table.path, "ICEBERG,DELTA").target("DELTA")
    assert (result["mode"], result["commits"]) == ("incremental", 2)
    assert_same_rows(spark, table)

    run = sync(table.path, "DELTA", "--view", "read-optimized", "--targetpath", tmp_path / "optimized")
    assert any("leaves out 2 log files" in warning for warning in run.warnings)
    assert sorted((row["id"], row["ts"]) for row in delta_rs(tmp_path / "optimized")) == [
        *((key, 1) for key in range(1, 6)),
        (6, 2),
    ]


def test_a_missing_live_file_fails(sync, people):
    (victim,) = people.glob("city=NYC/*.parquet")
    victim.unlink()
    run = sync(people, "DELTA", status=FAILED)
    assert victim.name in run.errors[0]
    assert not list(people.glob("_delta_log/*.json"))


def test_a_newer_table_version_is_refused(sync, people):
    properties = people / ".hoodie/hoodie.properties"
    properties.write_text(properties.read_text().replace("hoodie.table.version=6", "hoodie.table.version=10"))
    assert "too new" in sync(people, "DELTA", status=REFUSED).errors[0]
