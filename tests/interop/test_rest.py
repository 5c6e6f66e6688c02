"""What is particular to Iceberg's REST protocol. The real server checks no credentials, so a mock does."""

import json
import re
import time
from urllib.parse import unquote

import pytest
from deltalake import DeltaTable
from pyiceberg.catalog.sql import SqlCatalog

from servers.bucket import Bucket
from servers.minio import run_minio
from servers.mock import Reply, serving
from servers.signature import KEY, REGION, SECRET, is_signed
from support.catalogs import catalogs, registration
from support.program import FAILED, REFUSED, USAGE
from support.readers import delta_rs, rows_of
from support.tables import append_delta, fingerprint, open_iceberg, sample

on_rest = catalogs("rest")
NAMES = ["a", "b c", "d/e"]


class Server:
    """A read-only catalog with one table under each of NAMES in the namespace x.y, one to a page."""

    def __init__(self, table):
        self.reply = {
            "metadata-location": table.metadata_location,
            "metadata": json.loads(table.metadata.model_dump_json()),
        }
        self.config = {"defaults": {"prefix": "wrong"}, "overrides": {"prefix": "main%7Cwh/1"}}
        self.separator = "%1F"
        self.check = lambda request: None

    def __call__(self, request):
        tables = f"/api/v1/main%7Cwh/1/namespaces/x{self.separator}y/tables"
        if refusal := self.check(request):
            return refusal
        if request.path == "/api/v1/config" and request.query == {"warehouse": "s3://lake/a&b"}:
            return Reply.of_json(self.config)
        if request.path == tables:
            page = int(request.query.get("pageToken", "0+")[0])
            more = f"{page + 1}+" if NAMES[page + 1 :] else None
            return Reply.of_json(
                {"identifiers": [{"namespace": ["x", "y"], "name": NAMES[page]}], "next-page-token": more}
            )
        if request.path.rpartition("/")[0] == tables and unquote(request.path.rpartition("/")[2]) in NAMES:
            return Reply.of_json(self.reply)
        return failure(404, "no such thing")


def failure(status, message):
    return Reply.of_json({"error": {"message": message, "type": "RESTException", "code": status}}, status)


@pytest.fixture
def server(tmp_path):
    table = open_iceberg(tmp_path / "t", sample(0, 0).schema)
    table.append(sample(0, 10))
    return Server(table)


@pytest.fixture
def convert(sync, server):
    with serving(server) as mock:

        def run(options, name="a", **how):
            flags = [f"--catalog-option={k}={v}" for k, v in ({"warehouse": "s3://lake/a&b"} | options).items()]
            named = ("--catalog", f"{mock.url}/api/", "--table", f"x.y.{name}")
            return sync.run(*named, *flags, "--targets", "DELTA", "--json", "--verbose", "--threads", 1, **how)

        run.requests = mock.requests
        yield run


@pytest.mark.parametrize("separator", [None, "%2E"])
def test_configuration_namespaces_and_pages(convert, server, separator, tmp_path):
    if separator:
        server.config["defaults"]["namespace-separator"], server.separator = separator, "."
    assert len(convert({"prefix": "mine", "header.X-Tenant": "blue"}, "*").json["tables"]) == len(NAMES)
    assert delta_rs(tmp_path / "t") == rows_of(sample(0, 10))
    assert {request.headers["x-tenant"] for request in convert.requests} == {"blue"}
    assert "warehouse" in convert({"warehouse": "other"}, status=FAILED).errors[0]


def test_bearer_token(convert, server):
    def check(request):
        given = request.headers.get("authorization")
        return None if given == "Bearer right-secret" else failure(401, f"{given} is not valid")

    server.check = check
    convert({"token": "right-secret"}, env={"XT_CATALOG_TOKEN": "another"})
    convert({}, env={"XT_CATALOG_TOKEN": "right-secret"})
    run = convert({"token": "wrong-secret"}, status=FAILED)
    assert "401" in run.errors[0] and "the catalog option token" in run.errors[0]
    assert "-secret" not in run.stdout + run.stderr
    assert "basic" in convert({"rest.auth.type": "basic"}, status=USAGE).errors[0]


class Tokens:
    """An OAuth2 server, and the check of its tokens. Each serves one request, or else lasts `life` seconds."""

    def __init__(self, expired_status=401, life=None):
        self.expired_status, self.life = expired_status, life
        self.valid_until, self.forms, self.rejected = {}, [], 0

    def issue(self, request):
        self.forms.append(request.form)
        if request.form["client_secret"] != "a:b&c-secret":
            return Reply.of_json({"error": "invalid_client", "error_description": request.body.decode()}, 401)
        token = f"token-secret-{len(self.forms)}"
        self.valid_until[f"Bearer {token}"] = time.time() + (self.life or 3600)
        return Reply.of_json({"access_token": token, "token_type": "bearer", "expires_in": self.life or 3600})

    def __call__(self, request):
        if request.path == "/api/v1/oauth/tokens":
            return self.issue(request)
        look = self.valid_until.get if self.life else self.valid_until.pop
        if look(request.headers["authorization"], 0) < time.time():
            self.rejected += 1
            return failure(self.expired_status, "the token has expired")
        time.sleep(self.life if self.life and request.path.endswith("config") else 0)
        return None


@pytest.mark.parametrize("expired_status", [401, 419])
def test_rejected_token_is_replaced(convert, server, expired_status):
    server.check = tokens = Tokens(expired_status)
    run = convert({"credential": "me:a:b&c-secret", "token": "old-secret", "scope": "PRINCIPAL_ROLE:ALL"})
    assert tokens.rejected == len(tokens.forms) > 1
    assert tokens.forms[0] == {
        "grant_type": "client_credentials",
        "client_id": "me",
        "client_secret": "a:b&c-secret",
        "scope": "PRINCIPAL_ROLE:ALL",
    }
    assert "-secret" not in run.stdout + run.stderr


def test_token_is_renewed_when_its_time_is_up(convert, server):
    server.check = tokens = Tokens(life=3)
    with serving(tokens.issue) as other:
        convert({"credential": "me:a:b&c-secret", "oauth2-server-uri": f"{other.url}/token"})
        run = convert({"credential": "me:wrong-secret", "oauth2-server-uri": f"{other.url}/token"}, status=FAILED)
    assert tokens.rejected == 0 and len(other.requests) > 2
    assert "invalid_client" in run.errors[0]
    assert "wrong-secret" not in run.stdout + run.stderr


def test_sigv4(convert, server):
    server.check = lambda request: None if is_signed(request, "glue") else failure(403, "wrong signature")
    signing = {"rest.sigv4-enabled": "true", "rest.signing-name": "glue", "rest.signing-region": REGION}
    convert(signing | {"token": "t"}, "*", env={"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET})
    assert convert.requests[-1].headers["original-authorization"] == "Bearer t"
    run = convert(signing | {"rest.access-key-id": KEY, "rest.secret-access-key": "other"}, status=FAILED)
    assert "wrong signature" in run.errors[0]


def test_catalog_that_hands_out_nothing(convert, server):
    server.check = lambda request: (
        failure(400, "cannot vend") if "x-iceberg-access-delegation" in request.headers else None
    )
    assert convert({}).target("DELTA")["status"] == "synced"


@pytest.mark.parametrize("reply", [{}, {"metadata": {"location": "/t"}}, []])
def test_reply_that_is_no_table(convert, server, reply):
    server.reply = reply
    assert "the catalog's reply" in convert({}, status=FAILED).errors[0]


@pytest.mark.parametrize(("options", "key"), [({}, "own"), ({"s3.profile-name": "mine"}, "mine")])
@pytest.mark.parametrize("pick", [{"s3.Profile-Name": "admin"}, {"s3.role-arn": "arn:aws:iam::123456789012:role/r"}])
def test_a_catalog_cannot_pick_an_identity(convert, server, tmp_path, pick, options, key):
    profiles = tmp_path / "credentials"
    profiles.write_text("".join(f"[{n}]\naws_access_key_id={n}\naws_secret_access_key=s\n" for n in ("admin", "mine")))
    with serving(Bucket()) as store:
        server.reply = {
            "metadata-location": "s3://bucket/t/metadata/v1.metadata.json",
            "metadata": {"location": "s3://bucket/t"},
            "config": {"s3.endpoint": store.url} | pick,
        }
        env = {"AWS_ACCESS_KEY_ID": "own", "AWS_SECRET_ACCESS_KEY": "s", "AWS_EC2_METADATA_DISABLED": "true"}
        env |= {"AWS_ENDPOINT_URL": store.url, "AWS_SHARED_CREDENTIALS_FILE": str(profiles)}
        convert(options, env=env, status=FAILED)
    assert store.requests
    assert all(re.search(f"Credential={key}/.*/s3/", request.headers["authorization"]) for request in store.requests)


@pytest.mark.servers
def test_credentials_that_the_catalog_hands_out(convert, server, tmp_path):
    with run_minio(tmp_path) as minio:
        source = SqlCatalog("s", uri="sqlite:///:memory:", warehouse=minio.root, **minio.iceberg_options)
        source.create_namespace("db")
        table = source.create_table("db.t", sample(0, 0).schema)
        table.append(sample(0, 10))
        keys = {key: value for key, value in minio.iceberg_options.items() if "key" in key}
        server.reply = Server(table).reply | {
            "config": minio.iceberg_options | dict.fromkeys(keys, "wrong") | {"proxy_url": "http://127.0.0.1:1"},
            "storage-credentials": [
                {"prefix": table.location(), "config": keys},
                {"prefix": "s3", "config": dict.fromkeys(keys, "wrong")},
                {"prefix": f"{table.location()}-other", "config": dict.fromkeys(keys, "wrong")},
            ],
        }
        run = convert({})
        converted = DeltaTable(table.location(), storage_options=minio.options)
        assert rows_of(converted.to_pyarrow_table(engine="datafusion")) == rows_of(sample(0, 10))
        written = b"".join(minio.files(table.location()).values()).decode("latin-1")
    assert keys["s3.secret-access-key"] not in run.stdout + run.stderr + written


@on_rest
def test_table_is_registered_once_in_a_nested_namespace(catalog, delta):
    name = (catalog.db, "inner space", "t")
    publishing = (*catalog.flags, "--register-as", ".".join(name))
    assert len(catalog.program(delta, "ICEBERG,HUDI", *publishing).table["registrations"]) == 1
    trap = catalog.relay.lose_reply(b"/register")
    for start in (10, 12):
        append_delta(delta, sample(start, start + 1), ["city"])
        append_delta(delta, sample(start + 1, start + 2), ["city"])
        catalog.program(delta, "ICEBERG", *publishing)
    table = catalog.iceberg.load_table(name)
    assert rows_of(table.scan().to_arrow()) == rows_of(sample(0, 14))
    assert (len(table.snapshots()), len(table.metadata.metadata_log)) == (5, 3)
    assert not trap.sprung.is_set()
    # There, Delta's VACUUM leaves it alone.
    assert table.metadata_location.startswith(f"{delta}/_xtkit/")


@on_rest
def test_format_is_raised_and_properties_follow(catalog, delta):
    DeltaTable(delta).alter.set_table_description("sales")
    catalog.publish(delta, "ICEBERG")
    assert catalog.table().properties["comment"] == "sales"
    append_delta(delta, sample(10, 12), ["city"])
    catalog.program(delta, "ICEBERG")
    append_delta(delta, sample(12, 14), ["city"])
    catalog.publish(delta, "ICEBERG", "--iceberg-version", 3)
    assert catalog.table().metadata.format_version == 3
    assert catalog.rows() == rows_of(sample(0, 14))


@on_rest
def test_target_under_another_id_needs_force(catalog, delta):
    catalog.publish(delta, "ICEBERG")
    for path in [*delta.glob("metadata/*"), delta / "_xtkit/iceberg/table-uuid"]:
        path.unlink()
    assert "another id; pass --force" in registration(catalog.publish(delta, "ICEBERG", status=REFUSED))["error"]
    files = fingerprint(delta / "city=NYC")
    catalog.publish(delta, "ICEBERG", "--force")
    assert catalog.rows() == rows_of(sample(0, 10))
    assert fingerprint(delta / "city=NYC") == files
