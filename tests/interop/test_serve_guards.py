"""What xt-serve will not do: for whom, and where."""

import base64
import socket
import ssl
from pathlib import Path

import pyarrow as pa
import pytest

from servers.bucket import Bucket, environment
from servers.mock import serving
from support.program import USAGE
from support.readers import read, rows_of
from support.serve import ASYNC, CONVERSIONS, TOKEN, order, until
from support.tables import append_delta, fingerprint, open_iceberg, sample, write_config

FORBIDDEN = (403, "Forbidden")
BEARER = {"Authorization": f"Bearer {TOKEN}"}
WITH_TOKEN = {"XT_SERVE_TOKEN": TOKEN}


@pytest.fixture
def inside(tmp_path):
    """The allowed folder. The fixture `delta` lies outside it."""
    append_delta(tmp_path / "in/t", sample(0, 3))
    return tmp_path / "in"


@pytest.fixture
def own_network():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("it binds a fixed or public address, so it needs a network of its own: scripts/test --servers")


def test_without_allow_nothing_is_touched(start_server, delta):
    before, server = fingerprint(delta), start_server()
    assert server.post(order(delta)).fault == server.post(order(delta), ASYNC).fault == FORBIDDEN
    assert "without --allow" in server.log and fingerprint(delta) == before


def test_no_way_of_naming_leads_outside(start_server, inside, delta, tmp_path):
    (inside / "link").symlink_to(delta)
    append_delta(tmp_path / "in-not/t", sample(0, 3))
    before, server = fingerprint(tmp_path), start_server("--allow", inside, "--allow", tmp_path / "a,b")
    for body in [
        order(delta),
        order(f"file://{delta}"),
        order(f"{inside}/../delta"),
        order(inside / "link"),
        order(tmp_path / "in-not/t"),
        order(tmp_path / "a"),
        order(tmp_path / "absent"),
        order("s3://bucket/t"),
        order(inside / "t", source_data_path=tmp_path / "out"),
        order(inside / "t", configurations={"target-path": inside / "link/out"}),
    ]:
        assert server.post(body).fault == server.post(body, ASYNC).fault == FORBIDDEN, body
    assert fingerprint(tmp_path) == before
    assert server.post(order(f"{inside}/x/../t")).status == 200
    assert server.post(order(tmp_path / "a,b/t")).fault == (422, "NoSuchTable")


def test_a_targets_folder_cannot_be_a_link_to_outside(start_server, inside, tmp_path):
    (tmp_path / "out").mkdir()
    (inside / "t/metadata").symlink_to(tmp_path / "out")
    assert start_server("--allow", inside).post(order(inside / "t")).fault == FORBIDDEN
    assert not list((tmp_path / "out").iterdir())


def test_metadata_cannot_lead_outside(start_server, inside, tmp_path):
    table = open_iceberg(inside / "ice", pa.schema({"id": pa.int64()}))
    table.transaction().set_properties({"write.data.path": f"file://{tmp_path}/out"}).commit_transaction()
    table.append(pa.table({"id": [1]}))
    server = start_server("--allow", inside)
    body = order(inside / "ice", "DELTA")
    assert server.post(body).fault == server.collect(server.submit(body)).fault == FORBIDDEN
    assert not list(inside.glob("ice/_delta_log/*.json"))
    assert start_server("--allow", inside, "--allow", tmp_path / "out").post(body).status == 200


@pytest.mark.parametrize("way", ["file://{out}/a.parquet", "../../out/a.parquet", "link/a.parquet"])
def test_a_data_file_cannot_lie_outside(start_server, inside, tmp_path, way):
    (out := tmp_path / "out").mkdir()
    (inside / "t/link").symlink_to(out)
    data = next(inside.glob("t/*.parquet"))
    data.rename(out / "a.parquet")
    log = next(inside.glob("t/_delta_log/*.json"))
    log.write_text(log.read_text().replace(data.name, way.format(out=out)))
    assert start_server("--allow", inside).post(order(inside / "t")).fault == FORBIDDEN
    assert not list(inside.glob("t/metadata/*.json"))


def test_a_request_cannot_reconfigure_the_server(start_server, delta, tmp_path):
    bucket = Bucket()
    bucket.upload(delta, "t")
    with serving(bucket) as store, serving(Bucket()) as other:
        server = start_server("--allow", "s3://bucket/t", "--verbose", env=environment(store.url))
        for key, value in {
            "hadoopConfig": "/etc/hostname",
            "HADOOP_CONFIG": "/etc/hostname",
            "storage.fs.s3a.endpoint": other.url,
            "storage-option": f"fs.s3a.endpoint={other.url}",
            "storageOptions": f"credential_process=touch {tmp_path}/ran",
            "catalog": other.url,
            "catalog.uri": other.url,
            "register-as": "db.other",
            "basepath": "/etc",
            "force": "true",
            "retention": "0000",
            "dry-run": "true",
        }.items():
            reply = server.post(order("s3://bucket/t", configurations={key: value}))
            assert reply.fault == FORBIDDEN and key in reply.text and value not in reply.text
        assert not store.requests

        ignored = {
            "fs.s3a.endpoint": other.url,
            "AWS_ENDPOINT_URL": other.url,
            "fs.s3a.secret.key": "a-clients-secret",
            "credential_process": f"touch {tmp_path}/ran",
        }
        reply = server.post(order("s3a://bucket/t", configurations=ignored))
        assert reply.json["ignored-configurations"] == list(ignored)
        assert server.post(order("s3://other/t")).fault == server.post(order("s3://bucket/t/../u")).fault == FORBIDDEN
    assert any(key.startswith("t/metadata/") for key in bucket.objects)
    assert not other.requests and not (tmp_path / "ran").exists()
    assert "a-clients-secret" not in reply.text + server.log + server.get("/").text


def test_a_file_alone_allows_just_its_own_tables_and_no_request(start_server, inside, delta, tmp_path):
    tables = [{"tableBasePath": inside / "t", "targetPath": tmp_path / "out"}]
    server = start_server("-d", write_config(tmp_path, tables, targetFormats="ICEBERG"), "-t", 0.05)
    server.wait_for("Sync is successful")
    assert read("ICEBERG", tmp_path / "out") == rows_of(sample(0, 3))
    assert server.post(order(inside / "t")).fault == FORBIDDEN

    write_config(tmp_path, [*tables, {"tableBasePath": delta}], targetFormats="ICEBERG")
    server.wait_for("outside the allowed locations")
    assert not (delta / "metadata").exists()


def test_allow_holds_for_the_files_tables_too(start_server, inside, delta, tmp_path):
    tables = [{"tableBasePath": inside / "t"}, {"tableBasePath": delta}]
    server = start_server("--allow", inside, "-d", write_config(tmp_path, tables, targetFormats="ICEBERG"))
    until(lambda: server.metric("table_failing", table=delta))
    server.wait_for("Sync is successful")
    assert "outside the allowed locations" in server.get("/").text and not (delta / "metadata").exists()


def test_tables_of_a_catalog_need_allow(sync, tmp_path):
    config = write_config(tmp_path, [{"table": "db.*", "catalog": tmp_path}], targetFormats="DELTA")
    assert "--allow" in sync.beside("xt-serve").run("-d", config, "--port", 0, status=USAGE).stderr


def test_without_a_token_other_sites_are_turned_away(start_server, delta, tmp_path):
    server = start_server("--allow", tmp_path)
    for host in ("rebound.example", f"localhost.example:{server.port}", "127.0.0.1.example", "0.0.0.0", "[::]:80", ""):
        assert server.post(order(delta), {"Host": host}).fault == FORBIDDEN
        assert server.get("/", {"Host": host}).fault == server.get("/metrics", {"Host": host}).fault == FORBIDDEN
    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        assert server.post(order(delta), {"Origin": origin}).fault == FORBIDDEN
    for kind in ("text/plain", "text/plain; application/json", "application/x-www-form-urlencoded"):
        assert server.post(order(delta), {"Content-Type": kind}).fault == (415, "UnsupportedMediaType")
    assert server.post(b"{}").fault == (415, "UnsupportedMediaType")
    assert not (delta / "metadata").exists()

    for host in (f"localhost:{server.port}", "LOCALHOST", "[::1]:9000", "[::1]", "127.0.0.2:9000"):
        assert server.get("/", {"Host": host}).status == 200
    assert server.post(order(delta), {"Content-Type": "Application/JSON; charset=utf-8"}).status == 200


@pytest.mark.parametrize("way", ["file", "variable"])
def test_a_token_guards_all_that_tells_of_tables(start_server, delta, tmp_path, way):
    (tmp_path / "token").write_text(f"{TOKEN}\n")
    flags, env = (["--token-file", tmp_path / "token"], {}) if way == "file" else ([], WITH_TOKEN)
    server = start_server("--allow", tmp_path, "--verbose", *flags, env=env)
    password = {"Authorization": "Basic " + base64.b64encode(f"anyone:{TOKEN}".encode()).decode()}
    wrong = ["", "Bearer", "Bearer ", TOKEN, f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}0", "Basic !", "Basic Og=="]
    for headers in [{}, *({"Authorization": value} for value in wrong)]:
        replies = [server.get(path, headers) for path in ("/", "/metrics", f"{CONVERSIONS}/id")]
        for reply in [*replies, server.post(order(delta), headers)]:
            assert reply.fault == (401, "Unauthorized") and reply.headers["WWW-Authenticate"]
    # A browser sends a password by itself, whichever page asks.
    assert server.post(order(delta), password).status == 401
    assert not (delta / "metadata").exists()

    assert server.get("/healthz").status == server.get("/", password).status == 200
    assert server.post(order(delta), BEARER | {"Host": "xt.example"}).status == 200
    assert TOKEN[:-1] not in server.log + server.get("/", BEARER).text + server.get("/metrics", BEARER).text


def test_programs_that_the_server_starts_do_not_inherit_the_token(start_server, tmp_path):
    (tmp_path / "aws").write_text(f"[default]\ncredential_process = sh -c 'env > {tmp_path}/seen'\n")
    server = start_server("--allow", "s3://bucket", env=WITH_TOKEN | {"AWS_CONFIG_FILE": str(tmp_path / "aws")})
    server.post(order("s3://bucket/t"), BEARER)
    assert "AWS_CONFIG_FILE" in (tmp_path / "seen").read_text() and TOKEN not in (tmp_path / "seen").read_text()


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        (["--token", TOKEN], {}),
        ([f"--token={TOKEN}"], {}),
        (["--token-file", TOKEN], {}),
        (["--token-file", "/dev/null"], {}),
        ([], {"XT_SERVE_TOKEN": ""}),
        ([], {"XT_SERVE_TOKEN": TOKEN[:15]}),
        ([], {"XT_SERVE_TOKEN": f"{TOKEN} {TOKEN}"}),
    ],
)
def test_a_token_that_is_weak_or_misplaced_is_an_error_that_does_not_show_it(sync, flags, env):
    run = sync.beside("xt-serve").run("--port", 0, *flags, env=env, status=USAGE)
    assert "token" in run.stderr and TOKEN[:15] not in run.stderr


def test_https(start_server, authority, delta, tmp_path):
    keys = Path(authority[0]).parent
    server = start_server("--allow", tmp_path, "--tls-cert", keys / "cert.pem", "--tls-key", keys / "key.pem")
    server.tls = ssl.create_default_context(cafile=authority[0])
    assert server.url.startswith("https://") and server.post(order(delta)).status == 200


@pytest.mark.servers
def test_it_listens_on_loopback_and_8080_by_default(own_network, start_server):
    assert start_server(port=None).url == "http://127.0.0.1:8080"
    with socket.socket() as client:
        assert client.connect_ex(("127.0.0.2", 8080)) != 0


@pytest.mark.servers
def test_any_other_address_needs_a_token(own_network, start_server, sync):
    for address in ("0.0.0.0", "::", "192.0.2.1"):
        assert "needs a token" in sync.beside("xt-serve").run("--bind", address, status=USAGE).stderr
    server = start_server("--bind", "0.0.0.0", env=WITH_TOKEN)
    server.url = f"http://127.0.0.2:{server.port}"
    assert (server.get("/metrics").status, server.get("/metrics", BEARER).status) == (401, 200)
