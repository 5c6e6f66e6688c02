"""Delta tables that delta-rs wrote, as sources."""

import copy
from pathlib import Path

import pytest
from deltalake import DeltaTable

from support.program import FAILED, REFUSED, Program
from support.readers import iceberg_table, read, rows_of
from support.tables import append_delta, sample
from support.tamper import edit_delta_log


def test_a_long_last_line_needs_no_newline(sync: Program, tmp_path: Path) -> None:
    table = tmp_path / "t"
    append_delta(table, sample(0, 4))
    commit = table / "_delta_log" / f"{0:020}.json"
    *others, add = sorted(commit.read_text().splitlines(), key=lambda line: line.startswith('{"add"'))
    commit.write_text("\n".join([*others, add[:-1] + " " * 2_000_000 + "}"]))
    sync(table, "ICEBERG")
    assert read("ICEBERG", table) == rows_of(sample(0, 4))


def test_commits_keep_their_kind(sync: Program, tmp_path: Path) -> None:
    table = tmp_path / "t"
    append_delta(table, sample(0, 4), ["city"])
    sync(table, "ICEBERG")
    append_delta(table, sample(4, 8), ["city"])
    DeltaTable(table).optimize.compact()
    DeltaTable(table).create_checkpoint()
    DeltaTable(table).delete("city = 'SFO'")
    assert sync(table, "ICEBERG").target("ICEBERG")["mode"] == "incremental"
    kinds = [snapshot.summary.operation.value for snapshot in iceberg_table(table).snapshots() if snapshot.summary]
    assert kinds == ["append", "append", "replace", "delete"]
    assert [row["id"] for row in read("ICEBERG", table)] == [0, 2, 4, 6]


@pytest.mark.parametrize("as_struct", [False, True])
def test_a_cleaned_log_is_read_from_its_checkpoint(sync: Program, tmp_path: Path, as_struct: bool) -> None:
    table = tmp_path / "t"
    append_delta(table, sample(0, 4))
    sync(table, "ICEBERG")
    DeltaTable(table).alter.set_table_properties(
        {
            "delta.checkpoint.writeStatsAsStruct": str(as_struct).lower(),
            "delta.checkpoint.writeStatsAsJson": str(not as_struct).lower(),
        }
    )
    append_delta(table, sample(4, 8))
    DeltaTable(table).create_checkpoint()
    for version in range(2):
        (table / "_delta_log" / f"{version:020}.json").unlink()
    assert "no longer holds" in sync(table, "ICEBERG", "--stats", "source").target("ICEBERG")["reason"]
    assert read("ICEBERG", table) == rows_of(sample(0, 8))
    assert len(list(iceberg_table(table).scan("id = 2").plan_files())) == 1


def test_a_cut_checkpoint_is_an_error(sync: Program, tmp_path: Path) -> None:
    table = tmp_path / "t"
    append_delta(table, sample(0, 4))
    DeltaTable(table).create_checkpoint()
    (checkpoint,) = (table / "_delta_log").glob("*.parquet")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    (message,) = sync(table, "ICEBERG", status=FAILED).errors
    assert str(checkpoint) in message


@pytest.mark.parametrize("differs", [False, True])
def test_two_metadata_actions_in_a_commit_must_agree(sync, tmp_path, differs):
    def add_second(actions):
        second = copy.deepcopy(next(action for action in actions if "metaData" in action))
        if differs:
            second["metaData"]["schemaString"]["fields"].pop()
        actions.append(second)

    table = tmp_path / "t"
    append_delta(table, sample(0, 4))
    edit_delta_log(table, add_second)
    if differs:
        (message,) = sync(table, "ICEBERG", status=REFUSED).errors
        assert f"{0:020}.json" in message and "second, different metaData" in message
        DeltaTable(table).alter.set_table_properties({"delta.appendOnly": "false"})
    sync(table, "ICEBERG", "--mode", "full")
    assert read("ICEBERG", table) == read("DELTA", table)
