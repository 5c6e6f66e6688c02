"""Azure's credentials, addresses and directories, on Azurite and by a mock in front of it."""

import base64
import re
import time
from dataclasses import replace

import pytest

from servers.azurite import ACCOUNT, CONTAINER, HOST, KEY, account_sas
from servers.guard import SECRET, Guard
from servers.mock import Reply, serving
from servers.proxy import forward
from servers.store import hadoop_file
from support.conformance import conformance
from support.program import FAILED, REFUSED, USAGE
from support.readers import delta_rs, rows_of
from support.tables import append_parquet, sample

pytestmark = pytest.mark.servers

RESOURCE = "https://storage.azure.com/"
CLIENT = {"client_id": "app", "grant_type": "client_credentials"}
CLIENT_SECRET = f"{SECRET}~&+client"
WRONG_KEY = base64.b64encode(b"wrong").decode()
BLOB_HOST = HOST.replace(".dfs.", ".blob.")


def refusal(status, code, message=""):
    body = f"<Error><Code>{code}</Code><Message>{message}\nRequestId:1</Message></Error>"
    return Reply(status, body.encode(), {"x-ms-error-code": code})


class Azure(Guard):
    """Entra, an instance's metadata service and App Service's agent, on one port. Azurite checks keys and SAS."""

    def defaults(self):
        env = {"AZURE_AUTHORITY_HOST": "URL", "AZURE_POD_IDENTITY_AUTHORITY_HOST": "URL"}
        return {"azure_endpoint": f"URL/{ACCOUNT}"}, env

    def _client(self, request):
        wanted = {
            "/tenant/oauth2/v2.0/token": {"scope": f"{RESOURCE}.default"},
            "/tenant/oauth2/token": {"resource": RESOURCE},
        }
        common = CLIENT | wanted.get(request.path, {"tenant": "unknown"})
        assertion = {
            "client_assertion": (self.home / "federated").read_text(),
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        }
        if request.form == common | assertion:
            self.file("federated", f"{SECRET}-federated-{len(self.issued)}")  # as Kubernetes replaces it
            return "workload"
        return request.form == common | {"client_secret": CLIENT_SECRET} and "client"

    def _managed(self, request):
        now = time.time()
        query, end = request.query, {"expires_on": str(int(now) + self.lifetime + 1)}
        which = "".join(f"-{name}={query[name]}" for name in query.keys() - {"api-version", "resource"})
        if request.path == "/agent":
            allowed = request.headers.get("x-identity-header") == f"{SECRET}-agent"
            owner, allowed = "agent", allowed and query["api-version"] == "2019-08-01"
            self.rounding = 1 - now % 1
        else:
            owner, allowed = (
                "machine",
                request.headers.get("metadata") == "true" and query["api-version"] == "2018-02-01",
            )
            end["expires_in"] = str(self.lifetime)
        if not allowed or query["resource"] != RESOURCE:
            return Reply.of_json({"error": "invalid_request", "error_description": str(request.headers)}, 400)
        return Reply.of_json({"access_token": self.issue(owner + which)} | end)

    def __call__(self, request):
        if request.path in ("/agent", "/metadata/identity/oauth2/token"):
            return self._managed(request)
        if request.path.endswith("/token"):
            if owner := self._client(request):
                return Reply.of_json({"access_token": self.issue(owner), "expires_in": self.lifetime})
            return Reply.of_json({"error": "invalid_client", "error_description": f"Bad {request.form}"}, 401)
        authorization = request.headers.get("authorization", "")
        if not authorization.startswith("Bearer "):
            return self.pass_on(request, self.store.url, "key" if authorization else "sas")
        if not (owner := self.owner_of(authorization)):
            self.refusals += 1
            return refusal(401, "InvalidAuthenticationInfo", f"Server failed to authenticate {authorization}")
        headers = {name: value for name, value in request.headers.items() if name != "authorization"}
        target = f"{request.target}{'&' if request.query else '?'}{account_sas()}"
        return self.pass_on(replace(request, target=target, headers=headers), self.store.url, owner)


@pytest.fixture
def azure(sync, azurite, delta):
    azure = Azure(sync, azurite, delta)
    azure.file("federated", f"{SECRET}-federated")
    with serving(azure) as server:
        azure.url, azure.requests = server.url, server.requests
        yield azure


def hadoop_oauth(provider, **values):
    prefix = "fs.azure.account.oauth"
    keys = {f"{prefix}2.{name.replace('_', '.')}.{HOST}": value for name, value in values.items()}
    return keys | {
        "fs.azure.account.auth.type": "SharedKey",
        f"fs.azure.account.auth.type.{HOST}": "OAuth",
        f"{prefix}.provider.type": f"org.apache.hadoop.fs.azurebfs.oauth2.{provider}TokenProvider",
    }


APP = {"AZURE_CLIENT_ID": "app", "AZURE_TENANT_ID": "tenant"}
WITH_SECRET = APP | {"AZURE_CLIENT_SECRET": CLIENT_SECRET}
WORKLOAD = APP | {"AZURE_FEDERATED_TOKEN_FILE": "HOME/federated"}
AGENT = {"IDENTITY_ENDPOINT": "URL/agent", "IDENTITY_HEADER": f"{SECRET}-agent"}
BAD_KEY = {"AZURE_STORAGE_KEY": WRONG_KEY}
WITH_KEY = {"account_key": KEY}
CONNECTION = f"DefaultEndpointsProtocol=http;AccountName={ACCOUNT};AccountKey={KEY};BlobEndpoint=URL/{ACCOUNT};"
HADOOP_CLIENT = {"client_id": "app", "client_secret": CLIENT_SECRET, "client_endpoint": "URL/tenant/oauth2/token"}


@pytest.mark.parametrize(
    ("options", "env", "owner"),
    [
        ({}, {}, "machine"),
        ({}, APP, "machine-client_id=app"),
        ({"msi_resource_id": "/a/b"}, AGENT, "agent-mi_res_id=/a/b"),
        ({}, WORKLOAD | AGENT, "workload"),
        ({}, WITH_SECRET, "client"),
        ({}, WITH_SECRET | BAD_KEY | {"AZURE_STORAGE_ACCOUNT": "other"}, "client"),
        ({}, WITH_SECRET | {"AZURE_STORAGE_SAS_TOKEN": f"?{account_sas()}"}, "sas"),
        ({"azure_endpoint": ""}, {"AZURE_STORAGE_CONNECTION_STRING": CONNECTION}, "key"),
        ({f"fs.azure.account.key.{BLOB_HOST}": KEY, "fs.azure.account.key": WRONG_KEY}, BAD_KEY, "key"),
        ({f"fs.azure.sas.{CONTAINER}.{BLOB_HOST}": account_sas()}, BAD_KEY, "sas"),
        ({"fs.azure.account.auth.type": "SAS", "fs.azure.sas.fixed.token": account_sas()}, BAD_KEY, "sas"),
        (hadoop_oauth("ClientCreds", **HADOOP_CLIENT), BAD_KEY, "client"),
        (hadoop_oauth("WorkloadIdentity", token_file="HOME/federated", msi_tenant="tenant"), APP, "workload"),
        (hadoop_oauth("Msi", client_id="other"), WITH_SECRET, "machine-client_id=other"),
        (WITH_SECRET | {"fs.azure.account.key": WRONG_KEY}, BAD_KEY, "client"),
        ({"azure_storage_token": f"{SECRET}-given", "token": "not ours"}, BAD_KEY, "given"),
        (
            {f"adls.sas-token.{HOST}": account_sas(), "adls.sas-token.other": "sig=1", "account_key": WRONG_KEY},
            {},
            "sas",
        ),
    ],
)
def test_each_source_of_credentials_in_its_order(azure, options, env, owner):
    run = azure.sync(options, env)
    assert set(azure.used) == {owner} and len(azure.issued) <= 2
    assert KEY not in run.stderr + run.stdout and "sig=" not in run.stderr + run.stdout


@pytest.mark.parametrize("env", [{}, AGENT, WITH_SECRET, WORKLOAD], ids=["machine", "agent", "client", "workload"])
def test_tokens_are_renewed(azure, env):
    azure.assert_renews({}, env)


@pytest.mark.parametrize(
    ("options", "env", "status", "words"),
    [
        ({}, BAD_KEY, FAILED, r"403 Auth.* \(credentials: the shared key in the environment\)"),
        ({"sas_token": account_sas("rl")}, {}, FAILED, r"403 Auth.*Mismatch.* the SAS in the storage options\)"),
        ({"bearer_token": f"{SECRET}-old"}, {}, FAILED, "401 InvalidAuthenticationInfo.* the token in the storage"),
        ({}, APP | {"AZURE_CLIENT_SECRET": SECRET}, FAILED, r"401 invalid_client: .*'client_secret': '\*\*\*'"),
        ({}, WORKLOAD | {"AZURE_TENANT_ID": "other"}, FAILED, "the workload identity in the environment gives no"),
        ({}, AGENT | {"IDENTITY_HEADER": SECRET}, FAILED, f"no credentials for the Azure account {ACCOUNT}"),
        ({"client_secret": SECRET}, {}, USAGE, "the client's id, its tenant or its secret is not set"),
        ({"account_key": f"{SECRET}!"}, {}, USAGE, "it is not in base64"),
        ({"sas_token": SECRET}, {}, USAGE, "it is not a query"),
        ({"azure_endpoint": f"URL/{ACCOUNT}?sig={SECRET}"}, {}, USAGE, "give a SAS as sas_token"),
        (hadoop_oauth("UserPassword"), {}, USAGE, "must be ClientCredsTokenProvider"),
    ],
)
def test_credentials_that_fail(azure, options, env, status, words):
    assert re.search(words, error := azure.error(options, env, status)), error


def test_a_quoted_sas_is_hidden(azure):
    azure.intercept = lambda request: refusal(403, "AuthenticationFailed", f"Not {request.query['sig']}")
    assert "403 AuthenticationFailed" in azure.error({"sas_token": f"sv=1&sig={SECRET}+a%2Fb="})
    assert azure.requests[0].query["sig"] == f"{SECRET}+a/b="


def test_a_missing_container_is_no_empty_table(azure):
    azure.table = f"abfss://missing@{HOST}/t"
    assert re.search(f"{azure.table}.*404 ContainerNotFound.*the shared key", azure.error(WITH_KEY))


@pytest.mark.parametrize(
    ("origin", "host"),
    [
        (f"abfs://c@{HOST}", BLOB_HOST),
        (f"wasb://c@{BLOB_HOST}", BLOB_HOST),
        ("wasbs://c@a.blob.core.chinacloudapi.cn", "a.blob.core.chinacloudapi.cn"),
        ("abfss://w@onelake.dfs.fabric.microsoft.com", "onelake.blob.fabric.microsoft.com"),
        ("abfss://c", "named.blob.core.windows.net"),
        ("abfss://c@a.dfs.core.windows.net.example", None),
    ],
)
def test_a_location_leads_to_the_blob_api_over_tls(azure, origin, host):
    """The proxy is told the address, and connects to nothing."""
    azure.table = f"{origin}/t"
    with serving(lambda request: Reply(403)) as proxy:
        options = {"azure_endpoint": "", "proxy_url": proxy.url, "account_name": "named", "skip_signature": "true"}
        error = azure.error(options, status=FAILED if host else USAGE)
    assert {request.target for request in proxy.requests} == ({f"{host}:443"} if host else set())
    assert host or "is not a host of Azure Storage" in error


@pytest.mark.parametrize("scheme", ["abfs", "wasbs"])
def test_directory_entries_are_folders(sync, azurite, tmp_path, scheme):
    table, flags = azurite.new_folder().replace("abfss", scheme), hadoop_file(tmp_path, azurite.options)
    append_parquet(tmp_path / "t", sample(0, 6), ["city"])
    azurite.upload(tmp_path / "t", table)
    for folder in ("", "/city=NYC", "/city=SFO", "/city=NYC/empty.parquet", "/_delta_log", "/metadata"):
        azurite.mark_folder(table + folder)
    sync(table, "DELTA,ICEBERG", "--verify", *flags)
    copy = azurite.download(table, tmp_path / "copy")
    assert delta_rs(copy) == rows_of(sample(0, 6))
    assert f'"location":"{table}"' in (copy / "metadata/v1.metadata.json").read_text()
    assert "it is not a regular file" in sync.run("-d", f"{table}/city=SFO", *flags, status=None).stderr


def test_a_listing_is_read_page_by_page(azure):
    def shorten(request):
        short = replace(request, target=request.target + "&maxresults=1" * ("maxresults" not in request.query))
        return forward(short, azure.store.url) if request.query.get("comp") == "list" else None

    azure.store.put(f"{azure.table}/_delta_log/.first", b"x")
    azure.intercept = shorten
    azure.sync({"sas_token": account_sas()})
    assert any("marker" in request.query for request in azure.requests)


def test_a_server_without_the_condition_is_refused(azure):
    def drop_condition(request):
        headers = {name: value for name, value in request.headers.items() if name != "if-none-match"}
        return forward(replace(request, headers=headers), azure.store.url)

    azure.intercept = drop_condition
    assert "single-writer" in azure.error({"sas_token": account_sas()}, status=REFUSED)


def test_blocks_that_a_winner_discarded_are_a_lost_race(sync, azure):
    def discard(request):
        is_ours = request.query.get("comp") == "blocklist" and request.path.endswith("/file")
        return refusal(400, "InvalidBlockList") if is_ours else None

    azure.intercept = discard
    done = conformance(
        sync, azure.table, WITH_KEY | {"azure_endpoint": f"{azure.url}/{ACCOUNT}"}, "test_only_the_first*"
    )
    assert done.returncode == 0 and "[       OK ]" in done.stdout, done.stdout
