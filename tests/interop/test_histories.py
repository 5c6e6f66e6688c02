"""Seeded random histories, written by delta-rs, pyiceberg and Spark, and synced at random points.

XT_HISTORIES and XT_HISTORY_STEPS make the run longer.
"""

import os
import random
import shutil

import pytest

from support.histories import DeltaHistory, IcebergHistory
from support.spark_histories import SparkHistory
from support.targets import target_rows

SEEDS = range(int(os.environ.get("XT_HISTORIES", "4")))
STEPS = int(os.environ.get("XT_HISTORY_STEPS", "25"))
HISTORIES = {"DELTA": (DeltaHistory, ["ICEBERG", "HUDI"]), "ICEBERG": (IcebergHistory, ["DELTA", "HUDI"])}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("source", HISTORIES)
def test_incremental_equals_fresh_and_the_source(sync, tmp_path, tally, source, seed):
    make, targets = HISTORIES[source]
    table, fresh, chance = tmp_path / "t", tmp_path / "fresh", random.Random(seed)
    history = make(table, chance)
    for step in range(STEPS):
        history.take_a_step()
        if step < STEPS - 1 and chance.random() < 0.55:
            continue
        rows = history.rows()
        due = targets if step == STEPS - 1 else chance.sample(targets, chance.randint(1, len(targets)))
        sync(table, ",".join(due), "--sourceformat", source, "--max-versions", chance.choice([2, 100]))
        for target in due:
            assert target_rows(sync, target, table) == rows, f"{target} after {history.steps}"
        # A full comparison with the source finds nothing that the replay left different.
        for target in sync(table, ",".join(due), "--sourceformat", source, "--mode", "full").table["targets"]:
            assert target["status"] == "up-to-date", f"{target} after {history.steps}"
        shutil.rmtree(fresh, ignore_errors=True)
        sync(table, targets[0], "--sourceformat", source, "--targetpath", fresh)
        assert target_rows(sync, targets[0], fresh) == rows, f"a fresh sync after {history.steps}"
        tally["syncs of random histories"] += 1


@pytest.mark.parametrize("seed", SEEDS[: max(2, len(SEEDS) // 4)])
@pytest.mark.parametrize(("source", "target"), [("DELTA", "ICEBERG"), ("ICEBERG", "DELTA")])
def test_with_deletes_and_renames(sync, spark, tmp_path, tally, source, target, seed):
    history = SparkHistory(spark, source, tmp_path / "t", seed)
    table, fresh, flags = (
        history.path,
        tmp_path / "fresh",
        ("--sourceformat", source, "--iceberg-version", 2 + seed % 2),
    )
    sync(table, target, *flags)
    for step in range(STEPS // 3, 0, -1):
        history.take_a_step()
        if step > 1 and history.chance.random() < 0.5:
            continue
        rows = history.rows()
        sync(table, target, *flags)
        assert spark.read(target, table) == target_rows(sync, target, table) == rows, history.steps
        assert sync(table, target, *flags, "--mode", "full").table["status"] == "up-to-date", history.steps
        shutil.rmtree(fresh, ignore_errors=True)
        sync(table, target, *flags, "--targetpath", fresh)
        assert target_rows(sync, target, fresh) == rows, f"a fresh sync after {history.steps}"
        tally["syncs of random histories"] += 1
