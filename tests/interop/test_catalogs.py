"""What holds for every catalog."""

import json
import subprocess
import threading

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from support.catalogs import Rest, on_catalogs_that_compare, on_every_catalog, registration
from support.program import BEHIND, FAILED, REFUSED, USAGE, finish
from support.readers import delta_rs, iceberg_table, read, rows_of
from support.tables import append_delta, append_iceberg, fingerprint, sample

SHORT_HISTORY = ("--max-versions", 1, "--retention", 0)


def overwrite(table, data):
    write_deltalake(table, data, mode="overwrite", partition_by=["city"])


def age(folder, seconds=7200):
    subprocess.run(["find", folder, "-type", "f", "-exec", "touch", "-d", f"-{seconds} sec", "{}", "+"], check=True)


def versions(table):
    return sorted(int(path.name[1:].split(".")[0]) for path in table.glob("metadata/v*.metadata.json"))


@on_every_catalog
def test_table_is_converted_by_name(catalog, tmp_path):
    table = catalog.create_iceberg("t", tmp_path / "t", sample(0, 10))
    assert catalog.convert("t", "DELTA").table["sourceFormat"] == "ICEBERG"
    assert delta_rs(tmp_path / "t") == rows_of(sample(0, 10))

    table.append(sample(10, 15))
    # A failed commit leaves a file that would pass for the newest, if the folder decided.
    (tmp_path / "t/metadata/00099-left-over.metadata.json").write_text("{")
    assert catalog.convert("t", "DELTA").target("DELTA")["mode"] == "incremental"
    assert delta_rs(tmp_path / "t") == rows_of(sample(0, 15))
    assert "no such table" in catalog.convert("missing", "DELTA", status=FAILED).errors[0]


@on_every_catalog
def test_delta_is_published_as_iceberg(catalog, delta):
    assert registration(catalog.publish(delta, "ICEBERG"))["status"] == "synced"
    assert catalog.rows() == rows_of(sample(0, 10))
    first = catalog.table()
    assert registration(catalog.publish(delta, "ICEBERG"))["status"] == "up-to-date"
    assert catalog.table().metadata_location == first.metadata_location

    append_delta(delta, sample(10, 15), ["city"])
    catalog.publish(delta, "ICEBERG")
    assert catalog.rows() == rows_of(sample(0, 15))

    wider = sample(15, 17).append_column("extra", pa.array([1, 2], pa.int32()))
    write_deltalake(delta, wider, mode="append", schema_mode="merge")
    catalog.publish(delta, "ICEBERG")
    assert catalog.rows() == delta_rs(delta)
    assert catalog.table().schema().column_names[-1] == "extra"
    assert catalog.table().metadata.table_uuid == first.metadata.table_uuid
    assert catalog.table().scan(snapshot_id=first.metadata.current_snapshot_id).to_arrow().num_rows == 10
    assert registration(catalog.publish(delta, "ICEBERG"))["status"] == "up-to-date"


@on_every_catalog
def test_entry_follows_new_types_and_partitions(catalog, delta):
    catalog.publish(delta, "ICEBERG")
    write_deltalake(delta, sample(0, 4), mode="overwrite", schema_mode="overwrite", partition_by=["name"])
    catalog.publish(delta, "ICEBERG")
    assert catalog.rows() == rows_of(sample(0, 4))
    assert [field.name for field in catalog.table().spec().fields] == ["name"]

    other = pa.table({"id": [{"é": [1.5]}], "price": pa.array([3], pa.decimal128(9, 2)), "name": ["x"]})
    write_deltalake(delta, other, mode="overwrite", schema_mode="overwrite")
    catalog.publish(delta, "ICEBERG")
    assert catalog.rows() == rows_of(other)
    assert registration(catalog.publish(delta, "ICEBERG"))["status"] == "up-to-date"


@on_every_catalog
def test_rebuilt_target_is_published_without_force(catalog, delta):
    catalog.publish(delta, "ICEBERG")
    next(delta.glob("_xtkit/iceberg/snap-*")).unlink()
    catalog.publish(delta, "ICEBERG")
    assert catalog.rows() == rows_of(sample(0, 10))


@on_every_catalog
def test_dry_run_writes_nothing(catalog, delta):
    catalog.publish(delta, "ICEBERG", "--dry-run")
    catalog.program(delta, "ICEBERG")
    before = fingerprint(delta)
    assert registration(catalog.publish(delta, "ICEBERG", "--dry-run"))["status"] == "synced"
    assert not catalog.iceberg.table_exists((catalog.db, "t_iceberg"))
    assert fingerprint(delta) == before


@on_every_catalog
def test_catalog_that_was_down_is_repaired(catalog, delta):
    catalog.publish(delta, "ICEBERG")
    append_delta(delta, sample(10, 15), ["city"])
    catalog.relay.is_down = True
    run = catalog.publish(delta, "ICEBERG", status=FAILED)
    assert (run.target("ICEBERG")["status"], registration(run)["status"]) == ("synced", "failed")
    assert read("ICEBERG", delta) == rows_of(sample(0, 15))
    assert catalog.rows() == rows_of(sample(0, 10))

    catalog.relay.is_down = False
    run = catalog.publish(delta, "ICEBERG")
    assert (run.target("ICEBERG")["status"], registration(run)["status"]) == ("up-to-date", "synced")
    assert catalog.rows() == rows_of(sample(0, 15))


@on_every_catalog
def test_upkeep_spares_what_the_catalog_points_to(catalog, delta):
    for start in (10, 20):
        overwrite(delta, sample(start, start + 4))
        catalog.publish(delta, "ICEBERG", *SHORT_HISTORY)
    for start in (30, 40, 50):
        age(delta / "metadata")
        overwrite(delta, sample(start, start + 4))
        run = catalog.program(delta, "ICEBERG", *SHORT_HISTORY)
    assert catalog.rows() == rows_of(sample(20, 24))
    assert versions(delta) == [2, 3, 4, 5]
    assert "may point to it" in run.warnings[0]

    catalog.publish(delta, "ICEBERG", *SHORT_HISTORY)
    age(delta / "metadata")
    overwrite(delta, sample(60, 64))
    catalog.publish(delta, "ICEBERG", *SHORT_HISTORY)
    assert catalog.rows() == rows_of(sample(60, 64))
    assert len(catalog.table().snapshots()) == 1
    assert versions(delta) == [5, 6]
    assert len(list(delta.glob("_xtkit/iceberg/snap-*"))) == 2


@on_every_catalog
def test_entry_of_another_table_needs_force(catalog, delta, tmp_path):
    catalog.create_iceberg("t_iceberg", tmp_path / "other", sample(50, 53))
    files = fingerprint(tmp_path / "other")
    assert "belongs to another table" in registration(catalog.publish(delta, "ICEBERG", status=REFUSED))["error"]
    assert catalog.rows() == rows_of(sample(50, 53))

    catalog.publish(delta, "ICEBERG", "--force")
    assert catalog.rows() == rows_of(sample(0, 10))
    assert fingerprint(tmp_path / "other") == files


@on_every_catalog
@pytest.mark.parametrize("change", ["rows", "schema", "tag"])
def test_commit_through_the_catalog_needs_force(catalog, delta, change):
    catalog.publish(delta, "ICEBERG")
    table = catalog.table()
    if change == "rows":
        table.delete("city = 'NYC'")
    elif change == "schema":
        table.update_schema().rename_column("name", "label").commit()
    else:
        table.manage_snapshots().create_tag(table.metadata.current_snapshot_id, "audit").commit()
    append_delta(delta, sample(10, 12), ["city"])
    error = registration(catalog.publish(delta, "ICEBERG", status=REFUSED))["error"]
    assert "the catalog" in error and "--force" in error
    assert catalog.table().metadata_location == table.metadata_location

    catalog.publish(delta, "ICEBERG", "--force")
    assert catalog.rows() == rows_of(sample(0, 12))


@on_every_catalog
def test_property_set_through_the_catalog_lasts_or_is_reported(catalog, delta):
    catalog.publish(delta, "ICEBERG")
    catalog.table().transaction().set_properties(tier="gold").commit_transaction()
    append_delta(delta, sample(10, 12), ["city"])
    run = catalog.publish(delta, "ICEBERG")
    assert catalog.rows() == rows_of(sample(0, 12))
    if isinstance(catalog, Rest):
        assert (catalog.table().properties["tier"], run.warnings) == ("gold", [])
    else:
        assert run.warnings[0].endswith(": tier")


@on_every_catalog
def test_catalogs_own_files_do_not_pass_for_versions(catalog, delta):
    catalog.publish(delta, "ICEBERG")
    copy = (delta / "metadata/v1.metadata.json").read_text()
    for number in ("00001", "00002", "00007"):
        (delta / f"metadata/{number}-0b8f6c2e.metadata.json").write_text(copy)
    (delta / "metadata/version-hint.text").unlink()
    append_delta(delta, sample(10, 12), ["city"])
    assert catalog.publish(delta, "ICEBERG").target("ICEBERG")["mode"] == "incremental"
    assert versions(delta) == [1, 2]
    assert catalog.rows() == read("ICEBERG", delta) == rows_of(sample(0, 12))


@on_every_catalog
def test_target_that_xtable_made_through_the_catalog_is_taken_over(catalog, delta):
    watermark = {"lastInstantSynced": "2024-01-01T00:00:00Z", "instantsToConsiderForNextSync": [], "version": 0}
    marks = {"XTABLE_METADATA": json.dumps(watermark | {"sourceTableFormat": "DELTA", "sourceIdentifier": "0"})}
    write_deltalake(delta.parent / "plain", sample(0, 10))
    delta = delta.parent / "plain"
    catalog.iceberg.create_namespace(catalog.db)
    table = catalog.iceberg.create_table(
        (catalog.db, "t_iceberg"), sample(0, 0).schema, f"file://{delta}", properties=marks
    )
    table.add_files(DeltaTable(delta).file_uris(), snapshot_properties=marks)
    append_delta(delta, sample(10, 12))
    assert "--register-as" in catalog.program(delta, "ICEBERG", status=REFUSED).errors[0]

    for stop in (12, 14):
        catalog.publish(delta, "ICEBERG")
        assert catalog.rows() == read("ICEBERG", delta) == rows_of(sample(0, stop))
        append_delta(delta, sample(stop, stop + 2))
    assert catalog.table().metadata.table_uuid == table.metadata.table_uuid
    assert catalog.table().snapshot_by_id(table.metadata.current_snapshot_id)


@on_catalogs_that_compare
def test_slow_publisher_does_not_move_the_table_back(catalog, delta):
    catalog.publish(delta, "ICEBERG")
    append_delta(delta, sample(10, 12), ["city"])
    trap = catalog.relay.hold(catalog.change_marker)
    slow = catalog.program.start(*catalog.publishing(delta, "ICEBERG"), "--verbose")
    trap.wait()
    append_delta(delta, sample(12, 14), ["city"])
    catalog.publish(delta, "ICEBERG")
    trap.release()
    assert "publishing again" in finish(slow).stderr
    assert catalog.rows() == rows_of(sample(0, 14))


@on_catalogs_that_compare
def test_racing_publishers_only_move_the_table_forward(catalog, delta):
    seen, done = [0], threading.Event()

    def watch():
        while not done.wait(0.05):
            seen.append(catalog.table().metadata.last_sequence_number)

    for racer in [catalog.program.start(*catalog.publishing(delta, "ICEBERG")) for _ in range(3)]:
        finish(racer)
    watcher, racers = threading.Thread(target=watch), []
    watcher.start()
    try:
        for start in range(10, 16):
            append_delta(delta, sample(start, start + 1), ["city"])
            racers.append(catalog.program.start(*catalog.publishing(delta, "ICEBERG")))
        for racer in racers:
            finish(racer)
    finally:
        done.set()
        watcher.join()
    assert seen == sorted(seen)
    assert catalog.rows() == rows_of(sample(0, 16))


@on_every_catalog
def test_lost_reply_is_looked_up(catalog, delta):
    catalog.publish(delta, "ICEBERG")
    append_delta(delta, sample(10, 12), ["city"])
    trap = catalog.relay.lose_reply(catalog.commit_marker)
    assert registration(catalog.publish(delta, "ICEBERG"))["status"] == "synced"
    assert trap.sprung.is_set()
    assert catalog.rows() == rows_of(sample(0, 12))


@on_every_catalog
def test_whole_namespace(catalog, delta, tmp_path):
    assert catalog.convert("*", "DELTA", status=FAILED).errors
    names = [f"s{number}" for number in range(5)]
    for number, name in enumerate(names):
        catalog.create_iceberg(name, tmp_path / name, sample(number, number + 2))
    catalog.publish(delta, "ICEBERG")  # a target, which must not become a source
    assert [table["name"] for table in catalog.convert("*", "DELTA").json["tables"]] == names
    for number, name in enumerate(names):
        assert delta_rs(tmp_path / name) == rows_of(sample(number, number + 2))


@on_every_catalog
def test_verify_and_inspect_by_name(catalog, verify, inspect, tmp_path):
    table = catalog.create_iceberg("t", tmp_path / "t", sample(0, 10))
    catalog.convert("t", "DELTA")
    named = [*catalog.flags, "--table", f"{catalog.db}.t", "--json"]
    verified = verify.run(*named).table
    assert [(one["format"], one["verdict"]) for one in verified["formats"]] == [
        ("ICEBERG", "agrees"),
        ("DELTA", "agrees"),
    ]
    table.append(sample(10, 12))
    verify.run(*named, status=BEHIND)
    assert [(one["format"], one["rows"]) for one in inspect.run(*named).records] == [("ICEBERG", 12), ("DELTA", 10)]


def test_hadoop_warehouse(sync, delta, tmp_path):
    warehouse = tmp_path / "warehouse"
    append_iceberg(warehouse / "a/b/t", sample(0, 5))
    append_delta(warehouse / "a/b/u", sample(5, 8))
    sync.run("--catalog", warehouse, "--table", "a.b.t", "--targets", "DELTA")
    assert delta_rs(warehouse / "a/b/t") == rows_of(sample(0, 5))
    run = sync.run("--catalog", warehouse, "--table", "a.b.*", "--targets", "HUDI", "--json")
    assert [table["sourceFormat"] for table in run.json["tables"]] == ["ICEBERG", "DELTA"]
    assert sync.run("--catalog", warehouse, "--table", "a.`..`.t", "--targets", "DELTA", status=USAGE).errors

    publishing = ("--catalog", warehouse, "--register-as", "a.v")
    assert "--targetpath" in registration(sync(delta, "ICEBERG", *publishing, status=REFUSED))["error"]
    sync(delta, "ICEBERG", *publishing, "--targetpath", warehouse / "a/v")
    assert iceberg_table(warehouse / "a/v").scan().to_arrow().num_rows == 10
