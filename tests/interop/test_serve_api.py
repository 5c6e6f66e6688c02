"""xt-serve converts tables for the clients of XTable's specification and of its server."""

import json
import shutil

import fastavro
import pyarrow as pa
import pytest
from deltalake import DeltaTable, Schema
from pyiceberg.schema import Schema as IcebergSchema

from support.paimon import Paimon
from support.program import FAILED, ROOT, USAGE
from support.readers import iceberg_table, pyiceberg, read, rows_of
from support.serve import ASYNC, CONVERSIONS, order
from support.tables import APPENDERS, append_delta, append_iceberg, append_parquet, copy_example, sample

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def server(start_server, tmp_path):
    return start_server("--allow", tmp_path)


def make_source(source, folder):
    """Returns the table, and its ids."""
    if source == "HUDI":
        return copy_example("people", folder), [1, 2, 3, 4, 5, 6]
    if source == "PAIMON":
        table = Paimon(folder)
        table.create({"id": pa.int64(), "name": pa.string()}, {})
        table.insert((1, "a"), (2, "b"))
        return table.path, [1, 2]
    APPENDERS[source](folder / "t", sample(0, 4))
    return folder / "t", [0, 1, 2, 3]


@pytest.mark.parametrize("source", ["HUDI", "ICEBERG", "DELTA", "PAIMON", "PARQUET"])
def test_every_source_converts(server, tmp_path, source):
    table, ids = make_source(source, tmp_path)
    targets = [target for target in ("ICEBERG", "DELTA") if target != source]
    reply = server.post(order(table, *targets, source_format=source, source_table_name="t"))
    assert reply.status == 200, reply.text
    assert [entry["target-format"] for entry in reply.json["conversions"]] == targets
    for target in targets:
        assert sorted(row["id"] for row in read(target, table)) == ids


def test_paths_and_schemas_are_those_that_engines_read(server, tmp_path):
    table = tmp_path / "t"
    for start in (0, 5):
        append_parquet(table, sample(start, start + 5))
        reply = server.post(order(table, "HUDI", "DELTA", "ICEBERG"))
    assert reply.json["convertedTables"] == reply.json["conversions"]
    hudi, delta, iceberg = reply.json["conversions"]

    assert pyiceberg(iceberg["target-metadata-path"]) == rows_of(sample(0, 10))
    assert iceberg["target-metadata-path"].endswith(".metadata.json")
    assert IcebergSchema.model_validate_json(iceberg["target-schema"]) == iceberg_table(table).schema()
    assert delta["target-metadata-path"] == f"{table}/_delta_log"
    assert Schema.from_json(delta["target-schema"]) == DeltaTable(table).schema()
    assert hudi["target-metadata-path"] == f"{table}/.hoodie"
    names = [field["name"] for field in fastavro.parse_schema(json.loads(hudi["target-schema"]))["fields"]]
    assert [name for name in names if not name.startswith("_hoodie")] == sample(0, 1).column_names


def test_a_client_of_xtables_server_gets_its_targets_in_the_data_path(server, tmp_path):
    table = tmp_path / "t"
    append_iceberg(table, sample(0, 4))
    body = order(table, "DELTA", "ICEBERG", source_format="ICEBERG", source_table_name="t", configurations=None)
    delta, own = server.post(body | {"source-data-path": table / "data"}).json["convertedTables"]
    assert delta["target-metadata-path"] == f"{table}/data/_delta_log"
    assert read("DELTA", table / "data") == pyiceberg(own["target-metadata-path"]) == rows_of(sample(0, 4))


def test_slashes_that_xtables_clients_may_add(server, delta):
    for path in (f"/{CONVERSIONS}", f"{CONVERSIONS}/"):
        assert server.request("POST", path, order(delta)).status == 200
    assert server.collect("/" + server.submit(order(delta))).status == 200


def test_configurations_count_and_unknown_ones_are_named(server, people, tmp_path):
    settings = {"partition-spec": "city:VALUE", "target-path": tmp_path / "out", "iceberg-version": "3", "owner": "x"}
    reply = server.post(order(people, configurations=settings | {"verify": "true"}))
    assert reply.json["ignored-configurations"] == ["owner"]
    assert reply.json["sync"]["verification"]
    table = iceberg_table(tmp_path / "out")
    assert (table.format_version, [field.name for field in table.spec().fields]) == (3, ["city"])


def test_the_servers_flags_win(start_server, delta, tmp_path):
    server = start_server("--allow", tmp_path, "--iceberg-version", 2)
    assert server.post(order(delta, configurations={"iceberg-version": "3"})).status == 200
    assert iceberg_table(delta).format_version == 2


def test_an_asynchronous_conversion_is_polled(server, delta):
    queued = server.post(order(delta), {"Prefer": "wait=5, Respond-Async"})
    assert (queued.status, queued.headers["Preference-Applied"]) == (202, "respond-async")
    assert queued.headers["Location"] == f"{CONVERSIONS}/{queued.json['conversion-id']}"
    done = server.collect(queued.headers["Location"])
    assert pyiceberg(done.json["conversions"][0]["target-metadata-path"]) == rows_of(sample(0, 10))
    assert server.get(queued.headers["Location"]).text == done.text
    assert server.get(f"{CONVERSIONS}/no-such-id").fault == (404, "NotFound")


def test_a_failed_target_is_an_error_that_tells_of_the_others(server, delta):
    (delta / ".hoodie").write_text("a file in the way")
    reply = server.post(order(delta, "ICEBERG", "HUDI"))
    assert reply.fault == (500, "SyncFailed") and reply.json["message"].startswith("HUDI: ")
    assert [target["status"] for target in reply.json["sync"]["targets"]] == ["synced", "failed"]
    assert server.collect(server.submit(order(delta, "HUDI"))).fault == (500, "SyncFailed")
    assert "error: " in server.log


def test_a_refused_target_is_not_worth_a_retry(server, delta):
    append_iceberg(delta, sample(0, 3))
    reply = server.post(order(delta, source_format="DELTA"))
    assert reply.fault == (422, "SyncRefused") and "native ICEBERG table" in reply.json["message"]


def test_a_missing_plugin_fails_its_target(start_server, build, delta, tmp_path):
    (plugins := tmp_path / "plugins").mkdir()
    for name in ("delta", "iceberg"):
        shutil.copy(next((build / "plugins").rglob(f"libxt-{name}.so")), plugins)
    server = start_server("--allow", tmp_path, env={"XT_PLUGIN_PATH": str(plugins)})
    assert server.post(order(delta, "ICEBERG", "HUDI")).fault == (500, "SyncFailed")


def test_mistakes_are_named(server, delta, tmp_path):
    (tmp_path / "empty").mkdir()
    for body, fault, words in [
        (b"", (400, "BadRequest"), "no JSON object"),
        (b"[]", (400, "BadRequest"), "no JSON object"),
        (b'{"a":' * 9000, (400, "BadRequest"), "no JSON object"),
        (b'{"source-table-path": "\xff"}', (400, "BadRequest"), ""),
        ({"target-formats": ["ICEBERG"]}, (400, "BadRequest"), "source-table-path"),
        (order(delta, target_formats="ICEBERG"), (400, "BadRequest"), "target-formats"),
        (order(delta, configurations={"mode": 1}), (400, "BadRequest"), "mode"),
        (order(delta, target_formats=[]), (422, "InvalidValue"), "target-formats"),
        (order(delta, "ORC"), (422, "InvalidValue"), "ORC"),
        (order(delta, "ICEBERG,HUDI"), (422, "InvalidValue"), "one format"),
        (order(delta, "PAIMON"), (422, "InvalidValue"), "not written"),
        (order(delta, "DELTA"), (422, "InvalidValue"), "own format"),
        (order(delta, configurations={"partition-spec": "a:b"}), (422, "InvalidValue"), "partition-spec"),
        (order("delta"), (422, "InvalidValue"), "absolute"),
        (order(f"{delta}\0/x"), (422, "InvalidValue"), "NUL"),
        (order(tmp_path / "gone"), (422, "NoSuchTable"), "does not exist"),
        (order(tmp_path / "empty"), (422, "NoSuchTable"), "no table"),
        (order(delta, source_format="HUDI"), (422, "NoSuchTable"), "DELTA"),
    ]:
        reply = server.post(body, JSON)
        assert reply.fault == fault and words in reply.json["message"], reply.text
    assert not (delta / "metadata").exists()
    assert server.samples("table_failing") == []


def test_routes(server):
    assert server.get("/healthz").json == {"status": "ok"}
    assert server.request("HEAD", "/").status == 200
    assert server.get("/openapi.yaml").text == (ROOT / "cli/serve/openapi.yaml").read_text()
    for path in ("/nothing", "/healthz/", f"{CONVERSIONS}/a/b", "/../etc/passwd"):
        assert server.get(path).fault == (404, "NotFound")
    for method, path, allowed in [("GET", CONVERSIONS, "POST"), ("POST", "/", "GET, HEAD")]:
        reply = server.request(method, path)
        assert (reply.fault, reply.headers["Allow"]) == ((405, "MethodNotAllowed"), allowed)


def test_json_gives_a_document_for_each_sync_with_news(start_server, delta, tmp_path):
    server = start_server("--allow", tmp_path, "--json")
    for headers in ({}, {}, ASYNC):
        server.post(order(delta), headers)
    server.stop()
    (document,) = (json.loads(line) for line in server.log.splitlines() if line.startswith("{"))
    assert document["tables"][0]["status"] == "synced"


def test_each_commit_of_the_source_arrives(server, delta):
    server.post(order(delta))
    for start in (10, 12):
        append_delta(delta, sample(start, start + 2), ["city"])
    assert server.post(order(delta)).json["sync"]["targets"][0]["commits"] == 2
    assert read("ICEBERG", delta) == rows_of(sample(0, 14))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--port", "65536"], "--port"),
        (["--max-queue", "0"], "--max-queue"),
        (["--bind", "example.invalid"], "not an IP address"),
        (["--allow", ""], "empty"),
        (["--allow", "/a", "/b"], "its own --allow"),
        (["--basepath", "/a"], "unknown flag"),
        (["--dry-run"], "unknown flag"),
        (["--tls-cert", "/dev/null"], "go together"),
        (["--port", "0", "--tls-cert", "/dev/null", "--tls-key", "/dev/null"], "PEM"),
        (["-d", "/no/such/file"], "--datasetconfig"),
    ],
)
def test_wrong_usage_stops_it_at_once(sync, flags, words):
    assert words in sync.beside("xt-serve").run(*flags, status=USAGE).stderr


def test_a_port_in_use_is_named(server, sync):
    run = sync.beside("xt-serve").run("--port", server.port, status=FAILED)
    assert f"cannot listen on {server.url}" in run.stderr
