"""xt-verify names each fault that is planted in a target, and its remedy mends it.

Some are no fault in some format. Delta's readers widen a timestamp bound by a millisecond themselves. In Hudi, a file
is its own file group and so cannot be doubled, its partition is its folder, and its columns have no ids.
"""

import copy
import re
import shutil
import struct
from urllib.parse import quote

import pyarrow as pa
import pytest

from support import tamper
from support.paimon import Paimon
from support.program import FAILED
from support.readers import read, rows_of
from support.tables import append_delta, append_iceberg, open_iceberg, sample

ROWS = sample(0, 10).append_column("other", pa.array(range(100, 110), pa.int64()))
NYC_LAST_SEEN = 1_700_000_000_000_000 + 8 * 1_000_001
CUT_TO_MILLIS = NYC_LAST_SEEN // 1000 * 1000


def findings_of(verify, table, target, *flags):
    """Asserts that the target differs, and returns its findings and its remedy."""
    run = verify.run(table, "--json", "--targets", target, *flags, status=FAILED)
    check = run.table["formats"][1]
    assert (check["format"], check["verdict"]) == (target, "differs"), check
    return check["findings"], check["remedy"]


def assert_named_and_mended(sync, verify, table, target, kind, *, file=None, column=None, deep=False):
    findings, remedy = findings_of(verify, table, target, *["--deep"] * deep)
    named = [finding for finding in findings if finding["kind"] == kind and finding["column"] == column]
    assert named, findings
    assert file is None or [finding["file"] for finding in named] == [str(file)]
    text = verify.run(table, "--deep", status=FAILED).stdout
    assert kind in text and str(file or "") in text and remedy in text
    sync(table, target, *re.search(r"run xt-sync([^,]*)", remedy)[1].split())
    verify.run(table, "--deep")


def nyc_file(table):
    (file,) = table.rglob("city=NYC/*.parquet")
    return file


def stray_copy(table):
    return shutil.copy(nyc_file(table), nyc_file(table).with_name("stray.parquet"))


@pytest.fixture
def table(tmp_path):
    return tmp_path / "t"


def synced(sync, verify, table, target):
    (append_delta if target == "ICEBERG" else append_iceberg)(table, ROWS, ["city"])
    sync(table, target)
    verify.run(table, "--deep")
    return nyc_file(table)


def set_upper_bound(entry, field_id, value):
    next(pair for pair in entry["upper_bounds"] if pair["key"] == field_id)["value"] = struct.pack("<q", value)


def with_path(entry, path):
    return copy.deepcopy(entry) | {"data_file": entry["data_file"] | {"file_path": f"file:{path}"}}


# Each gets the list of entries, that of the NYC file, and the table.
ICEBERG_FAULTS = {
    "missing-file": lambda entries, nyc, table: entries.remove(nyc),
    "extra-file": lambda entries, nyc, table: entries.append(with_path(nyc, stray_copy(table))),
    "doubled-file": lambda entries, nyc, table: entries.append(nyc),
    "row-count": lambda entries, nyc, table: nyc["data_file"].update(record_count=0),
    "file-size": lambda entries, nyc, table: nyc["data_file"].update(file_size_in_bytes=7),
    "partition-value": lambda entries, nyc, table: nyc["data_file"]["partition"].update(city="LAX"),
    "bound": lambda entries, nyc, table: set_upper_bound(nyc["data_file"], 4, CUT_TO_MILLIS),
}
DELTA_FAULTS = {
    "missing-file": lambda actions, nyc, table: actions.remove(nyc),
    "extra-file": lambda actions, nyc, table: actions.append(
        {"add": nyc["add"] | {"path": str(stray_copy(table).relative_to(table))}}
    ),
    "doubled-file": lambda actions, nyc, table: actions.append(
        {"add": nyc["add"] | {"path": "file://" + quote(str(nyc_file(table)), safe="/=")}}
    ),
    "row-count": lambda actions, nyc, table: nyc["add"]["stats"].update(numRecords=0),
    "file-size": lambda actions, nyc, table: nyc["add"].update(size=7),
    "partition-value": lambda actions, nyc, table: nyc["add"]["partitionValues"].update(city="LAX"),
    "bound": lambda actions, nyc, table: nyc["add"]["stats"]["maxValues"].update(seen="2023-11-14T22:13:27.000Z"),
    "null-count": lambda actions, nyc, table: nyc["add"]["stats"]["nullCount"].update(score=0),
}
COLUMNS = {"partition-value": "city", "bound": "seen", "null-count": "score"}


@pytest.mark.parametrize(
    ("target", "kind"), [*(("ICEBERG", kind) for kind in ICEBERG_FAULTS), *(("DELTA", kind) for kind in DELTA_FAULTS)]
)
def test_a_wrong_entry(sync, verify, table, target, kind):
    file = synced(sync, verify, table, target)
    faults, edit = (
        (ICEBERG_FAULTS, tamper.edit_iceberg_entries) if target == "ICEBERG" else (DELTA_FAULTS, tamper.edit_delta_log)
    )
    edit(table, lambda entries: faults[kind](entries, next(e for e in entries if file.name in str(e)), table))
    file = file.with_name("stray.parquet") if kind == "extra-file" else file
    deep = kind in ("bound", "null-count")
    if deep:
        verify.run(table)
    assert_named_and_mended(sync, verify, table, target, kind, file=file, column=COLUMNS.get(kind), deep=deep)
    assert read(target, table) == rows_of(ROWS)


def test_rows_are_added_up_by_partition(sync, verify, table):
    file = synced(sync, verify, table, "DELTA")
    tamper.edit_delta_log(
        table,
        lambda actions: next(a for a in actions if file.name in str(a))["add"]["partitionValues"].update(city="SFO"),
    )
    findings, _ = findings_of(verify, table, "DELTA")
    assert [finding["text"] for finding in findings if finding["kind"] == "partition-rows"] == [
        "the partition city=NYC has 0 rows, but 5 in the source",
        "the partition city=SFO has 10 rows, but 5 in the source",
    ]


def test_a_maximum_cut_to_the_millisecond_is_no_fault_in_delta(sync, verify, table):
    file = synced(sync, verify, table, "DELTA")
    tamper.edit_delta_log(
        table,
        lambda actions: next(a for a in actions if file.name in str(a))["add"]["stats"]["maxValues"].update(
            seen="2023-11-14T22:13:28.000Z"
        ),
    )
    verify.run(table, "--deep")


def logged_in_hudi(sync, table, rows):
    """Returns a file whose statistics are alone in a log file."""
    append_iceberg(table, rows.slice(0, 1))
    sync(table, "HUDI")
    earlier = set(table.glob("data/*.parquet"))
    append_iceberg(table, rows)
    sync(table, "HUDI")
    (file,) = set(table.glob("data/*.parquet")) - earlier
    return file


def test_a_maximum_cut_to_the_millisecond_in_hudi(sync, verify, table):
    file = logged_in_hudi(sync, table, ROWS.slice(0, 9))
    tamper.patch_hudi_statistics(table, tamper.avro_long(NYC_LAST_SEEN), tamper.avro_long(CUT_TO_MILLIS))
    assert_named_and_mended(sync, verify, table, "HUDI", "bound", file=file, column="seen", deep=True)


def test_a_row_count_of_0_in_hudi(sync, verify, table):
    file = logged_in_hudi(sync, table, pa.table({"id": range(61)}))
    present = tamper.avro_long(1)  # the union's branch
    tamper.patch_hudi_statistics(table, present + tamper.avro_long(61), present + tamper.avro_long(0))
    assert_named_and_mended(sync, verify, table, "HUDI", "row-count", file=file)


def skip_a_commit_in_hudi(sync, table):
    sync(table, "DELTA", "--targetpath", table.parent / "aside")
    tamper.claim_version_in_hudi(table, table.parent / "aside")


def test_a_missing_file_in_hudi(sync, verify, table):
    first = synced(sync, verify, table, "HUDI")
    append_iceberg(table, ROWS.slice(0, 1))
    skip_a_commit_in_hudi(sync, table)
    (file,) = set(table.rglob("city=NYC/*.parquet")) - {first}
    assert_named_and_mended(sync, verify, table, "HUDI", "missing-file", file=file)


def test_an_extra_file_in_hudi(sync, verify, table):
    file = synced(sync, verify, table, "HUDI")
    open_iceberg(table, ROWS.schema).delete("city = 'NYC'")
    skip_a_commit_in_hudi(sync, table)
    assert_named_and_mended(sync, verify, table, "HUDI", "extra-file", file=file)


@pytest.fixture
def keyed(tmp_path):
    """A Paimon table with a primary key, in which the next insert of key 1 masks a row."""
    paimon = Paimon(tmp_path / "warehouse")
    paimon.create({"id": pa.int32(), "v": pa.string()}, {"bucket": "1"}, key="id")
    paimon.insert((1, "old"), (2, "kept"))
    return paimon


@pytest.mark.parametrize("target", ["DELTA", "ICEBERG"])
def test_a_lost_delete(sync, verify, keyed, target):
    (file,) = keyed.path.rglob("*.parquet")
    keyed.insert((1, "new"))
    sync(keyed.path, target)
    verify.run(keyed.path, "--deep")
    if target == "DELTA":
        tamper.edit_delta_log(
            keyed.path, lambda actions: [a["add"].pop("deletionVector", 0) for a in actions if "add" in a]
        )
    else:
        tamper.edit_iceberg_entries(keyed.path, list.clear, content=1)
    assert len(read(target, keyed.path)) == 3
    assert_named_and_mended(sync, verify, keyed.path, target, "deletes", file=file)
    assert read(target, keyed.path) == keyed.rows()


def test_a_lost_delete_in_hudi(sync, verify, keyed):
    (file,) = keyed.path.rglob("*.parquet")
    sync(keyed.path, "HUDI")
    keyed.insert((1, "new"))
    skip_a_commit_in_hudi(sync, keyed.path)
    findings, _ = findings_of(verify, keyed.path, "HUDI")
    assert [finding["file"] for finding in findings if finding["kind"] == "deletes"] == [str(file)]


def swap(fields, key):
    first, second = (field for field in fields if field["name"] in ("id", "other"))
    first[key], second[key] = second[key], first[key]


def test_swapped_field_ids_in_iceberg(sync, verify, table):
    synced(sync, verify, table, "ICEBERG")
    tamper.edit_json(tamper.iceberg_metadata(table), lambda metadata: swap(metadata["schemas"][-1]["fields"], "id"))
    assert_named_and_mended(sync, verify, table, "ICEBERG", "column-id", column="other", deep=True)
    assert read("ICEBERG", table) == rows_of(ROWS)


def test_swapped_field_ids_in_delta(sync, verify, table):
    append_iceberg(table, ROWS, ["city"])
    open_iceberg(table, ROWS.schema).update_schema().rename_column("name", "title").commit()
    sync(table, "DELTA")
    verify.run(table, "--deep")
    right = read("DELTA", table)
    tamper.edit_delta_log(
        table,
        lambda actions: swap(
            next(a for a in actions if "metaData" in a)["metaData"]["schemaString"]["fields"], "metadata"
        ),
    )
    assert read("DELTA", table) != right
    assert_named_and_mended(sync, verify, table, "DELTA", "column-id", column="other", deep=True)
    assert read("DELTA", table) == right


def test_another_type(sync, verify, table):
    synced(sync, verify, table, "ICEBERG")
    tamper.edit_json(
        tamper.iceberg_metadata(table), lambda metadata: metadata["schemas"][-1]["fields"][3].update(type="timestamp")
    )
    assert_named_and_mended(sync, verify, table, "ICEBERG", "schema", column="seen")


@pytest.mark.parametrize("target", ["DELTA", "ICEBERG", "HUDI"])
@pytest.mark.parametrize("kind", ["missing-data", "broken-data"])
def test_a_data_file_that_is_deleted_or_cut(sync, verify, table, target, kind):
    file = synced(sync, verify, table, target)
    if kind == "missing-data":
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[:-20])
    findings, remedy = findings_of(verify, table, target, "--deep")
    assert [(finding["kind"], finding["file"]) for finding in findings] == [(kind, str(file))]
    assert remedy.startswith("mend the source")
