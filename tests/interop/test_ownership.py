"""Metadata that no sync wrote is never overwritten."""

from pathlib import Path

import pytest
from deltalake import DeltaTable
from pyiceberg.catalog.sql import SqlCatalog

from support.program import REFUSED
from support.readers import iceberg_table, read, rows_of
from support.tables import APPENDERS, append_delta, append_iceberg, copy_example, fingerprint, sample


def refused(sync, table, target, *flags, watched):
    before = fingerprint(watched)
    run = sync(table, target, *flags, status=REFUSED)
    assert fingerprint(watched) == before
    (message,) = run.errors
    return message


@pytest.mark.parametrize("flags", [[], ["--force"]])
@pytest.mark.parametrize("target", ["DELTA", "ICEBERG", "HUDI"])
def test_a_native_table_is_no_target(sync, tmp_path, target, flags):
    native = copy_example("people", tmp_path) if target == "HUDI" else tmp_path / "native"
    if target != "HUDI":
        APPENDERS[target](native, sample(0, 3))
    APPENDERS["PARQUET"](tmp_path / "t", sample(0, 10))
    assert f"native {target} table" in refused(
        sync, tmp_path / "t", target, "--targetpath", native, *flags, watched=native
    )


def test_a_target_cannot_be_synced_back_over_its_source(sync, delta):
    sync(delta, "ICEBERG")
    assert "native DELTA table" in refused(sync, delta, "DELTA", "--sourceformat", "ICEBERG", watched=delta)


def test_the_target_of_another_table(sync, delta, tmp_path):
    append_delta(tmp_path / "other", sample(20, 22))
    flags = ["--targetpath", tmp_path / "out"]
    sync(delta, "ICEBERG", *flags)
    assert "another table" in refused(sync, tmp_path / "other", "ICEBERG", *flags, watched=tmp_path / "out")


@pytest.mark.parametrize("foreign", ["append", "delete"])
def test_a_foreign_commit_on_a_delta_target(sync, tmp_path, foreign):
    table = tmp_path / "t"
    append_iceberg(table, sample(0, 10), ["city"])
    sync(table, "DELTA")
    if foreign == "append":
        append_delta(table, sample(50, 52), ["city"])
    else:
        DeltaTable(table).delete("city = 'NYC'")
    assert "--force" in refused(sync, table, "DELTA", "--sourceformat", "ICEBERG", watched=table)
    sync(table, "DELTA", "--force")
    assert read("DELTA", table) == rows_of(sample(0, 10))
    assert sync(table, "DELTA").json["status"] == "up-to-date"


def test_a_foreign_commit_on_an_iceberg_target(sync, delta, tmp_path):
    sync(delta, "ICEBERG")
    catalog = SqlCatalog("foreign", uri=f"sqlite:///{tmp_path}/catalog.db")
    catalog.create_namespace("db")
    target = catalog.register_table("db.t", iceberg_table(delta).metadata_location)
    target.delete("city = 'NYC'")
    # pyiceberg commits only through a catalog. This is what an engine that commits by path does instead.
    Path(target.metadata_location).rename(delta / "metadata/v2.metadata.json")
    (delta / "metadata/version-hint.text").write_text("2")
    assert "--force" in refused(sync, delta, "ICEBERG", "--sourceformat", "DELTA", watched=delta)
    sync(delta, "ICEBERG", "--force")
    assert read("ICEBERG", delta) == rows_of(sample(0, 10))
