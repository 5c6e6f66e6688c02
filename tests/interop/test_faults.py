"""A commit is all or nothing: the store fails at operation 1, 2, 3 ... of a sync, until the sync gets through."""

import itertools
import re
import shutil
from dataclasses import dataclass

import pytest
from deltalake import DeltaTable

from support.program import Program
from support.readers import rows_of
from support.tables import APPENDERS, fingerprint, open_iceberg, sample
from support.targets import commit_count, target_rows, unsettled_markers

FAULTS = [
    ("error", "once"),
    ("error", "for-good"),
    ("lost-answer", "once"),
    ("lost-answer", "for-good"),
    ("full-disk", "for-good"),
]
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
UPKEEP = {"retention": 0, "max-versions": 2}


@dataclass
class Scenario:
    """A table that is due for a sync, and the rows of each version that its target may show, the newest last."""

    source: str
    versions: list
    options: dict


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name}", value)]


def first_sync(sync, target, table):
    """The Delta target gets a Parquet source, whose sync also stores a listing."""
    source = "PARQUET" if target == "DELTA" else "DELTA"
    APPENDERS[source](table, sample(0, 4), ["city"])
    return Scenario(source, [None, rows_of(sample(0, 4))], {})


def add_and_remove(sync, target, table):
    source = "ICEBERG" if target == "DELTA" else "DELTA"
    APPENDERS[source](table, sample(0, 4), ["city"])
    sync(table, target)
    APPENDERS[source](table, sample(4, 5), ["city"])
    (DeltaTable(table) if source == "DELTA" else open_iceberg(table, None)).delete("city = 'SFO'")
    left = [row for row in rows_of(sample(0, 5)) if row["city"] != "SFO"]
    return Scenario(source, [rows_of(sample(0, 4)), rows_of(sample(0, 5)), left], {})


def with_upkeep(sync, target, table):
    """The eleventh commit is the one that checkpoints or compacts."""
    source = "PARQUET" if target == "DELTA" else "DELTA"
    for number in range(11):
        if number:
            sync(table, target, *flags(UPKEEP))
        APPENDERS[source](table, sample(number, number + 1), ["city"])
    return Scenario(source, [rows_of(sample(0, 10)), rows_of(sample(0, 11))], UPKEEP)


def commit_ids(table):
    folders = ("metadata", "_delta_log", ".hoodie", "_xtkit")
    return {found for folder in folders for file in (table / folder).rglob("*") for found in UUID.findall(file.name)}


def shape(table):
    """The names of the files, without the ids and instants that differ from run to run."""
    return tuple(sorted(re.sub(r"[1-9]\d{9,}", "#", UUID.sub("#", name)) for name in fingerprint(table)))


def faulted_states(sync, scenario, target, table, fault):
    """Leaves the table as each fault in turn does, and yields the number of the operation and the sync's result."""
    faulty = Program(sync.path.parents[1] / "tests/faults/xt-faulty-sync")
    options = {"basepath": table, "sourceformat": scenario.source, "targets": target} | scenario.options
    saved = table.with_name("saved")
    shutil.rmtree(saved, ignore_errors=True)
    shutil.copytree(table, saved)
    before = fingerprint(table)
    for number in itertools.count(1):
        answer = faulty.run(*fault, number, *itertools.chain(*options.items())).json
        written = fingerprint(table) != before
        if answer["struck"]:
            yield number, answer["result"], written
        if written:
            shutil.rmtree(table)
            shutil.copytree(saved, table)
        if not answer["struck"]:
            assert answer["result"]["status"] == "synced"
            return


def clean_outcome(sync, scenario, target, table):
    """How many commits, and how many new commit ids in file names, a sync without a fault ends with."""
    saved = shutil.copytree(table, table.with_name("clean"))
    old_ids = commit_ids(table)
    sync(table, target, "--sourceformat", scenario.source, *flags(scenario.options))
    outcome = commit_count(target, table), len(commit_ids(table) - old_ids)
    shutil.rmtree(table)
    saved.rename(table)
    return outcome


@pytest.mark.parametrize("prepare", [first_sync, add_and_remove, with_upkeep])
@pytest.mark.parametrize("target", ["ICEBERG", "DELTA", "HUDI"])
def test_every_fault_leaves_an_old_or_a_new_version(sync, tmp_path, tally, target, prepare):
    table = tmp_path / "t"
    scenario = prepare(sync, target, table)
    commits, most_ids = clean_outcome(sync, scenario, target, table)
    old_ids, seen = commit_ids(table), set()
    for fault in FAULTS:
        tried = 0
        for number, result, written in faulted_states(sync, scenario, target, table, fault):
            where = f"{fault} at operation {number}: {result}"
            tried += 1
            assert result["status"] in ("synced", "failed"), where
            assert result["status"] == "synced" or "injected fault" in result["targets"][0]["error"], where
            if not written:
                assert result["status"] == "failed", where
                continue
            # Most faults leave the same files as an earlier one, and reading them takes far longer than the fault.
            if (state := (result["status"], shape(table))) in seen:
                continue
            seen.add(state)
            allowed = scenario.versions[-1:] if result["status"] == "synced" else scenario.versions
            assert target_rows(sync, target, table) in allowed, where
            sync(table, target, "--sourceformat", scenario.source, *flags(scenario.options))
            assert target_rows(sync, target, table) == scenario.versions[-1], where
            assert not unsettled_markers(table), where
            assert len(commit_ids(table) - old_ids) <= max(most_ids, len(scenario.versions) - 1), where
            assert scenario.options or commit_count(target, table) == commits, where
        assert tried >= 3
        tally["store faults tried"] += tried
    tally["distinct states after a fault"] += len(seen)


@pytest.mark.parametrize("prepare", [first_sync, add_and_remove])
def test_spark_reads_hudi_after_a_crash_at_each_publish(sync, spark, tmp_path, tally, prepare):
    table = tmp_path / "t"
    scenario = prepare(sync, "HUDI", table)
    seen = set()
    for number, _, _ in faulted_states(sync, scenario, "HUDI", table, ("lost-answer", "for-good")):
        visible = shape(table / ".hoodie")
        if visible in seen or not (table / ".hoodie/hoodie.properties").exists():
            continue
        seen.add(visible)
        assert spark.read("HUDI", table) in [rows or [] for rows in scenario.versions], f"operation {number}"
    assert seen
    tally["Hudi crash states read by Spark"] += len(seen)
