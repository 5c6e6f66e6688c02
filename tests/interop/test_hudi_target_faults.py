"""A crash at every write of the Hudi commits that take the most steps. test_faults.py has the plain ones."""

import shutil
from pathlib import Path

import pytest
from deltalake import DeltaTable, write_deltalake

from support.program import ROOT, Program
from support.readers import delta_rs, rows_of
from support.tables import append_delta, append_iceberg, open_iceberg, sample
from support.targets import target_rows
from test_faults import Scenario, faulted_states

XTABLE = ROOT / "tests/unit/plugins/hudi/storage/fixtures/xtable"


def restore(sync: Program, table: Path) -> Scenario:
    """The commit that replaced the file is the newest, so the timeline needs a filler."""
    append_delta(table, sample(0, 2))
    sync(table, "HUDI")
    write_deltalake(table, sample(2, 4), mode="overwrite")
    sync(table, "HUDI")
    DeltaTable(table).restore(0)
    return Scenario("DELTA", [rows_of(sample(2, 4)), rows_of(sample(0, 2))], {})


def first_files(sync: Program, table: Path) -> Scenario:
    """They lie in `data`, which changes the partition fields."""
    open_iceberg(table, sample(0, 2).schema)
    sync(table, "HUDI")
    append_iceberg(table, sample(0, 2))
    return Scenario("ICEBERG", [[], rows_of(sample(0, 2))], {})


def repartition(sync: Program, table: Path) -> Scenario:
    """There is no table while it is rebuilt."""
    append_delta(table, sample(0, 2))
    sync(table, "HUDI")
    write_deltalake(table, sample(2, 4), mode="overwrite", schema_mode="overwrite", partition_by=["city"])
    return Scenario("DELTA", [rows_of(sample(0, 2)), None, rows_of(sample(2, 4))], {})


def takeover(sync: Program, table: Path) -> Scenario:
    shutil.copytree(XTABLE, table)
    before = delta_rs(table)
    DeltaTable(table).delete("city = 'SFO'")
    return Scenario("DELTA", [before, delta_rs(table)], {})


@pytest.mark.parametrize("prepare", [restore, first_files, repartition, takeover])
def test_a_crash_leaves_an_old_or_a_new_version(sync, tmp_path, tally, prepare):
    table = tmp_path / "t"
    scenario = prepare(sync, table)
    for number, _, _ in faulted_states(sync, scenario, "HUDI", table, ("lost-answer", "for-good")):
        exists = (table / ".hoodie/hoodie.properties").exists()
        assert (target_rows(sync, "HUDI", table) if exists else None) in scenario.versions, number
        run = sync(table, "HUDI", "--sourceformat", scenario.source)
        assert not any("damaged" in warning for warning in run.warnings), number
        assert target_rows(sync, "HUDI", table) == scenario.versions[-1], number
        tally["store faults tried"] += 1


def test_taking_over_keeps_the_timeline_and_the_entries(sync, tmp_path):
    table = Path(shutil.copytree(XTABLE, tmp_path / "t"))
    (inherited,) = table.glob(".hoodie/*.replacecommit")
    result = sync(table, "HUDI", "--sourceformat", "DELTA").target("HUDI")
    assert (result["commits"], result["filesAdded"], result["filesRemoved"]) == (1, 0, 0)
    assert inherited.exists()
    assert target_rows(sync, "HUDI", table) == delta_rs(table)
