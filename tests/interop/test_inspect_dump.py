"""xt-inspect dump, against fastavro, pyarrow and pyiceberg, and against the rows that were written."""

import datetime
import io
import json
import random
import struct
from decimal import Decimal

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from support.paimon import Paimon
from support.program import DONE, FAILED, REFUSED, USAGE
from support.tables import append_delta, append_iceberg, open_iceberg, sample

# By column: its type, a value, and how a dump spells that.
VALUES = {
    "b": (pa.bool_(), True, True),
    "i": (pa.int32(), -7, -7),
    "l": (pa.int64(), 2**60 + 1, 2**60 + 1),
    "f": (pa.float32(), 0.1, 0.1),
    "price": (pa.decimal128(30, 2), Decimal("-1234567890123456789012.50"), "-1234567890123456789012.50"),
    "day": (pa.date32(), datetime.date(1969, 12, 31), "1969-12-31"),
    "ts": (pa.timestamp("us"), datetime.datetime(1969, 5, 1, 10, 0, 0, 1), "1969-05-01T10:00:00.000001"),
    "s": (pa.string(), 'é"x', 'é"x'),
    "raw": (pa.binary(), b"\x00\x7f", "007f"),
}
ROW = pa.table({name: pa.array([value], kind) for name, (kind, value, _) in VALUES.items()})
SHOWN = {name: shown for name, (_, _, shown) in VALUES.items()}


@pytest.fixture
def dump(inspect):
    """Returns the kind of a file, and its records."""

    def run(file):
        header, *records = inspect.run("dump", file, "--json").records
        return header["kind"], records

    return run


def only(folder, pattern):
    (file,) = folder.glob(pattern)
    return file


def read_avro(file):
    with file.open("rb") as stream:
        return list(fastavro.reader(stream))


def without_nulls(value, kind):
    """A value of pyarrow's as a dump has it."""
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {f.name: without_nulls(value[f.name], f.type) for f in kind if value[f.name] is not None}
    if pa.types.is_map(kind) and kind.key_type == pa.string():
        return {key: without_nulls(item, kind.item_type) for key, item in value}
    if pa.types.is_map(kind):
        return [{"key": key} | ({} if item is None else {"value": item}) for key, item in value]
    return [without_nulls(item, kind.value_type) for item in value] if pa.types.is_list(kind) else value


def rows_of_parquet(file):
    table = pq.read_table(file)
    return [without_nulls(row, pa.struct(table.schema)) for row in table.to_pylist()]


def test_iceberg_files(inspect, dump, tmp_path):
    append_iceberg(tmp_path / "t", ROW, ["day", "s", "ts"])
    folder, partition = tmp_path / "t/metadata", {name: SHOWN[name] for name in ("day", "s", "ts")}
    metadata = max(folder.glob("*.metadata.json"))
    assert dump(metadata) == ("iceberg-metadata", [json.loads(metadata.read_text())])

    manifest = only(folder, "*-m0.avro")
    kind, (entry,) = dump(manifest)
    file, (theirs,) = entry["data_file"], read_avro(manifest)
    assert (kind, entry["snapshot_id"]) == ("iceberg-manifest", theirs["snapshot_id"])
    assert file["lower_bounds"] == file["upper_bounds"] == SHOWN
    assert file["partition"] == partition
    schema = open_iceberg(tmp_path / "t", ROW.schema).schema()
    sizes = theirs["data_file"]["column_sizes"]
    assert file["column_sizes"] == {schema.find_column_name(pair["key"]): pair["value"] for pair in sizes}

    listing = only(folder, "snap-*.avro")
    kind, (ours,) = dump(listing)
    assert kind == "iceberg-manifest-list"
    assert [field["lower_bound"] for field in ours["partitions"]] == list(partition.values())
    assert ours | {"partitions": None} == read_avro(listing)[0] | {"partitions": None}

    (tmp_path / "a/b/c").mkdir(parents=True)
    run = inspect.run("dump", listing.rename(tmp_path / "a/b/c/moved"), "--json")
    assert run.records[1]["partitions"][0]["lower_bound"] == "ffffffff"
    assert "hexadecimal" in run.warnings[0]


def test_a_manifest_without_a_schema_takes_its_tables(dump, tmp_path):
    append_iceberg(tmp_path / "t", ROW)
    manifest = only(tmp_path, "t/metadata/*-m0.avro")
    reader = fastavro.reader(io.BytesIO(manifest.read_bytes()))
    with manifest.open("wb") as out:
        fastavro.writer(out, reader.writer_schema, list(reader))
    assert dump(manifest)[1][0]["data_file"]["lower_bounds"] == SHOWN


def test_delta_files(inspect, dump, delta):
    def expand(action):
        ((name, body),) = action.items()
        return {name: body | {key: json.loads(body[key]) for key in ("stats", "schemaString") if body.get(key)}}

    commit = delta / f"_delta_log/{0:020}.json"
    actions = [expand(json.loads(line)) for line in commit.read_text().splitlines()]
    assert dump(commit) == ("delta-commit", actions)
    indented = inspect.run("dump", commit).stdout
    assert json.loads(f"[{indented.replace(chr(10) + '{', ',{')}]")[1:] == actions

    DeltaTable(delta).delete("city = 'NYC'")
    DeltaTable(delta).create_checkpoint()
    checkpoint = only(delta, "_delta_log/*.parquet")
    assert dump(checkpoint) == ("delta-checkpoint", [expand(row) for row in rows_of_parquet(checkpoint)])
    hint = delta / "_delta_log/_last_checkpoint"
    assert dump(hint) == ("delta-last-checkpoint", [json.loads(hint.read_text())])


def test_nested_parquet_rows(dump, tmp_path):
    chance = random.Random(7)
    member = pa.struct({"n": pa.int32(), "tags": pa.list_(pa.list_(pa.string()))})
    kind = pa.struct({"by_name": pa.map_(pa.string(), pa.list_(member)), "by_number": pa.map_(pa.int32(), pa.int32())})

    def make(kind):
        count = range(chance.randrange(3))
        if chance.random() < 0.2:
            return None
        if pa.types.is_struct(kind):
            return {field.name: make(field.type) for field in kind}
        if pa.types.is_map(kind):
            return [(str(i) if kind.key_type == pa.string() else i, make(kind.item_type)) for i in count]
        if pa.types.is_list(kind):
            return [make(kind.value_type) for _ in count]
        return "text" if kind == pa.string() else chance.randrange(99)

    file = tmp_path / "_sidecars/a.parquet"
    file.parent.mkdir()
    pq.write_table(pa.table({"x": pa.array([make(kind) for _ in range(300)], kind)}), file, row_group_size=70)
    assert dump(file) == ("delta-sidecar", rows_of_parquet(file))


def test_parquet_footer(inspect, tmp_path):
    more = {
        "ns": (pa.timestamp("ns", "UTC"), -1, "1969-12-31T23:59:59.999999999Z"),
        "t": (pa.time32("ms"), 3_600_001, "01:00:00.001"),
        "u": (pa.uint64(), 2**64 - 1, 2**64 - 1),
    }
    table = pa.table({name: pa.array([value, None] * 2, kind) for name, (kind, value, _) in (VALUES | more).items()})
    pq.write_table(table.replace_schema_metadata({"who": "me"}), tmp_path / "f", row_group_size=2)
    header, *groups = inspect.run("dump", tmp_path / "f", "--json").records
    theirs = pq.read_metadata(tmp_path / "f")
    assert (header["kind"], header["rows"], header["created_by"]) == ("parquet-footer", 4, theirs.created_by)
    assert header["metadata"]["who"] == "me"
    assert [(field["name"], field["type"]) for field in header["schema"]] == [
        (c.name, c.physical_type) for c in theirs.schema
    ]
    assert len(groups) == 2
    for index, group in enumerate(groups):
        assert {c["path"]: c["max"] for c in group["columns"]} == SHOWN | {name: v[2] for name, v in more.items()}
        chunks = [theirs.row_group(index).column(i) for i in range(theirs.num_columns)]
        assert [(c["bytes"], c["nulls"]) for c in group["columns"]] == [(c.total_compressed_size, 1) for c in chunks]


def test_paimon_files(dump, tmp_path):
    names = ["i", "l", "price", "day", "ts", "s"]
    paimon = Paimon(tmp_path)
    paimon.create({name: VALUES[name][0] for name in names}, {"metadata.stats-mode": "full"}, by=["day"], key="day s")
    paimon.insert([VALUES[name][1] for name in names])
    for kind, file in (("snapshot", "snapshot/snapshot-1"), ("schema", "schema/schema-0")):
        assert dump(paimon.path / file) == (f"paimon-{kind}", [json.loads((paimon.path / file).read_text())])
    delta_list = json.loads((paimon.path / "snapshot/snapshot-1").read_text())["deltaManifestList"]
    kind, (listed,) = dump(paimon.path / "manifest" / delta_list)
    assert (kind, listed["_PARTITION_STATS"]["_MIN_VALUES"]) == ("paimon-manifest-list", {"day": SHOWN["day"]})
    manifest = paimon.path / "manifest" / listed["_FILE_NAME"]
    kind, (entry,) = dump(manifest)
    assert (kind, entry["_PARTITION"]) == ("paimon-manifest", {"day": SHOWN["day"]})
    assert entry["_FILE"]["_FILE_NAME"] == read_avro(manifest)[0]["_FILE"]["_FILE_NAME"]
    assert entry["_FILE"]["_MIN_KEY"] == {"s": SHOWN["s"]}
    assert entry["_FILE"]["_VALUE_STATS"]["_MAX_VALUES"] == {name: SHOWN[name] for name in names}


def test_deletion_vectors(sync, dump, tmp_path):
    paimon = Paimon(tmp_path)
    paimon.create({"id": pa.int32()}, {"bucket": "1"}, key="id")
    replaced = list(range(0, 140_000, 2))
    paimon.insert(*((i,) for i in range(140_000)))
    paimon.insert(*((i,) for i in replaced))
    sync(paimon.path, "DELTA,ICEBERG", "--iceberg-version", 3)
    for kind, pattern in (("delta-deletion-vectors", "*.bin"), ("iceberg-puffin", "*.puffin")):
        found, parts = dump(only(paimon.path, f"_xtkit/**/{pattern}"))
        assert (found, [part["cardinality"] for part in parts]) == (kind, [len(replaced)] * 2)
        assert [position for part in parts for position in part["positions"]] == replaced


def test_hudi_files(sync, dump, people, delta):
    commit = only(people, ".hoodie/*.commit")
    assert dump(commit) == ("hudi-instant", [json.loads(commit.read_text())])
    assert dump(only(people, ".hoodie/*.requested")) == ("hudi-instant", [])
    assert dump(people / ".hoodie/hoodie.properties")[1][0]["hoodie.table.partition.fields"] == "city"
    kind, (block, *entries) = dump(only(people, ".hoodie/metadata/files/.*.log.2_*"))
    assert (kind, block["block"], block["header"]["INSTANT_TIME"]) == ("hudi-log", "HFILE_DATA_BLOCK", commit.stem)
    listed = {f"{e['key']}/{name}": f["size"] for e in entries for name, f in e["record"]["filesystemMetadata"].items()}
    assert {str(f.relative_to(people)): f.stat().st_size for f in people.glob("*/*.parquet")}.items() <= listed.items()

    sync(delta, "HUDI")
    kind, entries = dump(only(delta, ".hoodie/metadata/column_stats/*.hfile"))
    stats = [entry["record"]["ColumnStatsMetadata"] for entry in entries]
    assert kind == "hudi-hfile"
    assert sorted((s["minValue"], s["maxValue"]) for s in stats if s and s["columnName"] == "id") == [(0, 8), (1, 9)]


def encode(schema, record):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, record)
    return out.getvalue()


def sized(content):
    return struct.pack(">i", len(content)) + content


def log_block(kind, content, schema=None):
    headers = {0: b"1"} | ({2: json.dumps(schema).encode()} if schema else {})
    body = struct.pack(">iii", 1, kind, len(headers)) + b"".join(
        struct.pack(">i", k) + sized(v) for k, v in headers.items()
    )
    body += struct.pack(">q", len(content)) + content + struct.pack(">i", 0)
    return b"#HUDI#" + struct.pack(">q", len(body) + 8) + body + struct.pack(">q", len(body) + 14)


def avro_block(schema, records):
    return log_block(
        3, struct.pack(">ii", 3, len(records)) + b"".join(sized(encode(schema, r)) for r in records), schema
    )


def record(name, **fields):
    return {"type": "record", "name": name, "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


def test_each_kind_of_log_block(dump, tmp_path):
    schema = record("r", day={"type": "int", "logicalType": "date"})
    deletes = {
        "type": "array",
        "items": record("d", key=["null", "string"], at=["null", "string"], by=["null", "boolean", "int"]),
    }
    rows = io.BytesIO()
    pq.write_table(ROW, rows)
    (tmp_path / "log").write_bytes(
        avro_block(schema, [{"day": -1}])
        + log_block(1, struct.pack(">i", 3) + sized(encode(deletes, [{"key": "k", "at": "p", "by": 5}])))
        + log_block(5, rows.getvalue(), schema)
        + log_block(0, b"")
        + b"#HUDI#torn"
    )
    assert [part.get("block", part) for part in dump(tmp_path / "log")[1]] == [
        *("AVRO_DATA_BLOCK", {"record": {"day": "1969-12-31"}}),
        *("DELETE_BLOCK", {"delete": {"recordKey": "k", "partitionPath": "p", "orderingVal": 5}}),
        *("PARQUET_DATA_BLOCK", {"record": SHOWN}),
        *("COMMAND_BLOCK", "CORRUPT_BLOCK"),
    ]


@pytest.mark.parametrize("layout", [1, 2])
def test_the_history_goes_on_into_hudis_archive(inspect, dump, people, layout):
    writes = {"type": "map", "values": {"type": "array", "items": record("w", path="string", numWrites="long")}}
    schema = record("m", partitionToWriteStats=writes, operationType="string")
    metadata = {
        "partitionToWriteStats": {"p": [{"path": "p/a_1_2.parquet", "numWrites": 3}]},
        "operationType": "INSERT",
    }
    times = ["20200101000000000", "20200102000000000"]
    if layout == 1:
        file = people / ".hoodie/archived/.commits_.archive.1_1-0-1"
        file.parent.mkdir(exist_ok=True)
        entry = record("e", commitTime="string", actionType="string", actionState="string", hoodieCommitMetadata=schema)
        common = {"actionType": "commit", "hoodieCommitMetadata": metadata}
        states = [{"commitTime": t, "actionState": s} | common for t in times for s in ("INFLIGHT", "COMPLETED")]
        file.write_bytes(avro_block(entry, states))
        assert [part["record"] for part in dump(file)[1][1:]] == states
    else:
        file = people / f".hoodie/timeline/history/{times[0]}_{times[1]}_0.parquet"
        file.parent.mkdir(parents=True)
        commit = only(people, ".hoodie/*.commit")
        commit.rename(people / f".hoodie/timeline/{commit.stem}_{commit.name}")
        with (people / ".hoodie/hoodie.properties").open("a") as properties:
            properties.write("hoodie.table.version=8\nhoodie.timeline.layout.version=2\n")
        content = io.BytesIO()
        fastavro.writer(content, schema, [metadata])
        pq.write_table(
            pa.table({"instantTime": times, "action": ["commit"] * 2, "metadata": [content.getvalue()] * 2}), file
        )
        assert dump(file) == (
            "hudi-history",
            [{"instantTime": t, "action": "commit", "metadata": metadata} for t in times],
        )
    file.with_name(file.name.replace("_0.", "_1.").replace(".1_", ".2_")).write_text("damaged")
    run = inspect.run("history", people, "--json")
    assert [(v["version"], v["operation"], v["rowsAdded"]) for v in run.records[1:]] == [
        (t, "commit INSERT", 3) for t in times[::-1]
    ]
    assert "leaves out" in run.warnings[0]


def test_damaged_files_are_named(sync, inspect, tmp_path):
    table = tmp_path / "t"
    append_delta(table, sample(0, 4), ["city"])
    DeltaTable(table).create_checkpoint()
    sync(table, "ICEBERG,HUDI")
    chance = random.Random(3)
    patterns = ["_delta_log/*.json", "_delta_log/*.parquet", "**/snap-*.avro", "**/*-m0.avro", "metadata/*.json"]
    for pattern in [*patterns, ".hoodie/*.replacecommit", ".hoodie/metadata/files/*.hfile", "city=NYC/*.parquet"]:
        file = only(table, pattern)
        content = file.read_bytes()
        file.write_bytes(content[:-9])
        assert str(file) in inspect.run("dump", file, status=FAILED).errors[0]
        for _ in range(4):
            at = chance.randrange(len(content))
            file.write_bytes(content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :])
            run = inspect.run("dump", file, "--json", status=None)
            assert run.records if run.status == DONE else str(file) in run.errors[0]
        file.write_bytes(content)


def test_what_is_no_metadata_file(inspect, tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    assert "no metadata file" in inspect.run("dump", tmp_path / "notes.txt", status=REFUSED).errors[0]
    assert "is a folder" in inspect.run("dump", tmp_path, status=USAGE).errors[0]
    inspect.run("dump", tmp_path / "missing", status=FAILED)
