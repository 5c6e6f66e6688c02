"""Tables that pypaimon wrote as the source. Its own reader says which rows are right."""

import datetime
import json
import random
import shutil
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import DeltaTable
from pypaimon.schema.data_types import AtomicType
from pypaimon.schema.schema_change import SchemaChange

from support.paimon import Paimon
from support.program import REFUSED, Program, Run
from support.readers import delta_rs, read

BOTH = "DELTA,ICEBERG"
ID_AND_TEXT = {"id": pa.int32(), "v": pa.string()}


@pytest.fixture
def paimon(tmp_path: Path) -> Paimon:
    return Paimon(tmp_path / "warehouse")


def sync_and_compare(sync: Program, paimon: Paimon, *flags: str) -> Run:
    run, rows = sync(paimon.path, BOTH, *flags), paimon.rows()
    assert rows
    for table_format in BOTH.split(","):
        assert read(table_format, paimon.path) == rows
    return run


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"partition.legacy-name": "false"},
        {"partition.default-name": "none", "data-file.path-directory": "data"},
        {"data-file.external-paths": "file://{outside}", "data-file.external-paths.strategy": "round-robin"},
    ],
    ids=["legacy", "cast", "renamed", "external"],
)
def test_partition_folders(sync: Program, paimon: Paimon, tmp_path: Path, options: dict[str, str]) -> None:
    keys = {"day": pa.date32(), "ts": pa.timestamp("us"), "b": pa.bool_(), "d": pa.decimal128(9, 2), "s": pa.string()}
    options = {name: value.format(outside=tmp_path / "outside") for name, value in options.items()}
    paimon.create({"id": pa.int32()} | keys, options, by=list(keys))
    paimon.insert(
        (1, datetime.date(2024, 5, 1), datetime.datetime(2024, 5, 1, 10), True, Decimal("1.50"), "a b"),
        (2, datetime.date(1969, 1, 1), datetime.datetime(2024, 5, 1, 1, 2, 3, 120000), False, Decimal("-3.00"), "é"),
        (3, None, None, None, None, None),
    )
    sync(paimon.path, "ICEBERG")
    assert read("ICEBERG", paimon.path) == paimon.rows()


def test_folders_of_older_python_writers(sync: Program, paimon: Paimon) -> None:
    paimon.create({"id": pa.int32(), "day": pa.date32()}, {}, by=["day"])
    day = datetime.date(2024, 5, 1)
    paimon.insert((1, day))
    (paimon.path / "day=19844").rename(paimon.path / "day=2024-05-01")
    paimon.insert((2, day))
    sync(paimon.path, "DELTA")
    assert read("DELTA", paimon.path) == [{"day": day, "id": 1}, {"day": day, "id": 2}]


def test_statistics_follow_each_files_schema(sync: Program, paimon: Paimon) -> None:
    paimon.create({"a": pa.int32(), "b": pa.int32(), "v": pa.string()}, {"metadata.stats-mode": "full"})
    paimon.insert((1, 10, "x"), (2, 20, None))
    paimon.alter(SchemaChange.drop_column("a"))
    paimon.alter(SchemaChange.add_column("c", AtomicType("INT")))
    paimon.insert((30, "y", 300))
    sync_and_compare(sync, paimon, "--stats", "source")
    files = pa.table(DeltaTable(paimon.path).get_add_actions(flatten=True)).sort_by("min.b").to_pylist()
    names = ("min.b", "max.b", "null_count.v", "max.c", "null_count.c")
    assert [[file[name] for name in names] for file in files] == [[10, 20, 1, None, 2], [30, 30, 0, 300, 0]]


def test_one_commit_for_each_snapshot(sync: Program, paimon: Paimon) -> None:
    paimon.create(ID_AND_TEXT, {})
    paimon.insert((1, "a"))
    sync(paimon.path, BOTH)
    paimon.insert((2, "b"))
    paimon.insert((3, "c"), overwrite=True)
    paimon.alter(SchemaChange.add_column("w", AtomicType("INT")))
    (paimon.path / "snapshot/LATEST").write_text("1")
    result = sync(paimon.path, BOTH).target("DELTA")
    assert [result[key] for key in ("mode", "commits", "filesAdded", "filesRemoved")] == ["incremental", 3, 2, 2]
    assert read("ICEBERG", paimon.path) == read("DELTA", paimon.path) == [{"id": 3, "v": "c", "w": None}]
    assert len(DeltaTable(paimon.path, version=1).file_uris()) == 2


def test_a_rollback_whose_snapshot_id_is_used_again(sync: Program, paimon: Paimon) -> None:
    paimon.create(ID_AND_TEXT, {})
    paimon.insert((1, "a"))
    paimon.insert((2, "b"))
    sync(paimon.path, BOTH)
    paimon.catalog.get_table("db.t").rollback_to(1)
    paimon.insert((3, "c"))
    assert "rolled back" in sync_and_compare(sync, paimon).target("DELTA")["reason"]


def test_a_table_made_again(sync: Program, paimon: Paimon, tmp_path: Path) -> None:
    target = tmp_path / "target"
    for row in (1, "a"), (2, "b"):
        shutil.rmtree(paimon.path, ignore_errors=True)
        paimon.create(ID_AND_TEXT, {})
        paimon.insert(row)
        run = sync(paimon.path, "DELTA", "--targetpath", target)
    assert "recreated" in run.target("DELTA")["reason"]
    assert delta_rs(target) == [{"id": 2, "v": "b"}]


@pytest.mark.parametrize("options", [{}, {"sequence.field": "s"}], ids=["sequence-number", "sequence-field"])
def test_random_upserts(sync: Program, paimon: Paimon, options: dict[str, str]) -> None:
    generator = random.Random(4)
    columns = {"name": pa.string(), "n": pa.int64(), "k": pa.int32(), "s": pa.int32()}
    paimon.create(columns, options, by=["k"], key="name n k")
    for _ in range(4):
        for _ in range(2):
            start = generator.randrange(60)
            keys = generator.sample(range(start, start + 40), 25)
            paimon.insert(*((f"a key of many bytes {n // 9:02}", n, n % 2, generator.randrange(5)) for n in keys))
        sync_and_compare(sync, paimon)
    assert sync(paimon.path, BOTH, "--mode", "full").target("DELTA")["filesAdded"] == 0


def test_rows_that_no_file_holds_are_refused_unless_left_out(sync: Program, paimon: Paimon) -> None:
    paimon.create(ID_AND_TEXT, {"merge-engine": "partial-update", "bucket": "1"}, key="id")
    paimon.insert((1, "a"))
    paimon.insert((1, None))
    assert "sys.compact" in sync(paimon.path, BOTH, status=REFUSED).stderr
    run = sync(paimon.path, BOTH, "--view", "read-optimized")
    assert any("left out 2 data files" in warning for warning in run.warnings)
    assert read("DELTA", paimon.path) == []


def test_values_that_paimon_casts_are_refused(sync: Program, paimon: Paimon) -> None:
    paimon.create({"id": pa.int32(), "n": pa.int32()}, {})
    paimon.insert((1, 2))
    sync(paimon.path, BOTH)
    paimon.alter(SchemaChange.update_column_type("n", AtomicType("STRING")))
    assert "column n has changed its type" in sync(paimon.path, BOTH, status=REFUSED).stderr
    paimon.insert((1, "two"), overwrite=True)
    sync_and_compare(sync, paimon)


def test_structs_of_nulls_are_mentioned_for_old_writers(sync: Program, paimon: Paimon) -> None:
    def mentioned() -> bool:
        return any("struct of nulls" in warning for warning in sync_and_compare(sync, paimon).warnings)

    paimon.create({"id": pa.int32(), "r": pa.struct({"x": pa.int32()})}, {})
    paimon.insert((1, {"x": None}), (2, None))
    assert not mentioned()
    file = paimon.path / "snapshot/snapshot-1"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"baseManifestListSize": None}))
    assert mentioned()
