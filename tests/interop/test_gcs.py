"""Google's credentials and failures, by a mock in front of fake-gcs-server."""

import base64
import datetime
import hashlib
import json
import subprocess
import time
from dataclasses import replace

import pytest

from servers.guard import SECRET, Guard
from servers.mock import Reply, serving
from servers.proxy import forward
from support.conformance import conformance
from support.program import FAILED, REFUSED, USAGE

pytestmark = pytest.mark.servers

EMAIL = "etl@made-up.iam.gserviceaccount.com"
STORAGE_SCOPE = "https://www.googleapis.com/auth/devstorage.read_write"
CLOUD_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
USER = {"client_id": "gcloud", "client_secret": f"{SECRET}+client", "refresh_token": f"1//{SECRET}+refresh"}
POOL = {"audience": "//iam.googleapis.com/pools/made-up", "subject_token_type": "urn:ietf:params:oauth:token-type:jwt"}
ON_MACHINE = {"NO_GCE_CHECK": "false"}


def decoded(text):
    assert not set(text) & set("+/=")
    return base64.urlsafe_b64decode(text + "==")


def refusal(status, reason, message):
    return Reply.of_json({"error": {"code": status, "message": message, "errors": [{"reason": reason}]}}, status)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for name in ("own", "other"):
        subprocess.run(["openssl", "genrsa", "-out", folder / name, "2048"], check=True, capture_output=True)
    return folder


class Google(Guard):
    """The token server, STS, IAM and a machine's metadata server, on one port."""

    def defaults(self):
        return {"google_base_url": "URL"}, {"GCE_METADATA_HOST": self.url.removeprefix("http://")}

    def _signed_scope(self, jwt):
        header, claims, signature = jwt.split(".")
        (self.home / "signature").write_bytes(decoded(signature))
        check = ["openssl", "dgst", "-sha256", "-prverify", self.keys / "own", "-signature", self.home / "signature"]
        is_signed = subprocess.run(check, input=f"{header}.{claims}".encode(), capture_output=True).returncode == 0
        said = json.loads(decoded(claims))
        is_right = (
            json.loads(decoded(header)) == {"alg": "RS256", "typ": "JWT", "kid": "key-1"}
            and (said["iss"], said["aud"]) == (EMAIL, "https://oauth2.googleapis.com/token")
            and said["iat"] <= time.time() < said["exp"] <= said["iat"] + 3600
        )
        return said["scope"] if is_signed and is_right else None

    def _asker(self, request):
        form, owners = request.form, {STORAGE_SCOPE: "", CLOUD_SCOPE: "wide-"}
        if request.path == "/computeMetadata/v1/instance/service-accounts/default/token":
            return request.headers.get("metadata-flavor") == "Google" and "machine"
        if request.headers.get("content-type") != "application/x-www-form-urlencoded":
            return None
        if form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer":
            return (scope := self._signed_scope(form["assertion"])) and owners[scope] + "account"
        if form == USER | {"grant_type": "refresh_token"}:
            return "user"
        exchange = POOL | {
            "grant_type": "urn:ietf:params:oauth:grant-type:token-exchange",
            "requested_token_type": "urn:ietf:params:oauth:token-type:access_token",
            "subject_token": f"{SECRET}-subject",
        }
        return exchange.items() <= form.items() and owners[form["scope"]] + "pool"

    def _impersonate(self, request):
        owner = self.owner_of(request.headers.get("authorization", ""))
        if owner not in ("user", "wide-account", "wide-pool") or json.loads(request.body)["scope"] != [STORAGE_SCOPE]:
            return refusal(403, "forbidden", "Permission 'iam.serviceAccounts.getAccessToken' denied")
        end = datetime.datetime.fromtimestamp(time.time() + self.lifetime, datetime.timezone.utc)
        return Reply.of_json({"accessToken": self.issue(f"via-{owner}"), "expireTime": f"{end:%FT%T.%f}Z"})

    def __call__(self, request):
        if request.path.endswith("/token"):
            if owner := self._asker(request):
                return Reply.of_json({"access_token": self.issue(owner), "expires_in": self.lifetime})
            return Reply.of_json({"error": "invalid_grant", "error_description": f"Bad {request.form}"}, 400)
        if request.path.endswith(":generateAccessToken"):
            return self._impersonate(request)
        if request.path == "/subject":
            return Reply.of_json({"value": f"{SECRET}-subject"}) if request.headers.get("x-key") == "1" else Reply(403)
        if owner := self.owner_of(request.headers["authorization"]) if "authorization" in request.headers else "anyone":
            return self.pass_on(request, self.store.url, owner)
        self.refusals += 1
        return refusal(401, "authError", f"Invalid Credentials {request.headers['authorization']}")

    def write_credentials(self):
        token_uri, acting = {"token_uri": f"{self.url}/token"}, f"{self.url}/v1/{EMAIL}:generateAccessToken"
        account = {"type": "service_account", "client_email": EMAIL, "private_key_id": "key-1"} | token_uri
        user = {"type": "authorized_user", "quota_project_id": "payer"} | USER | token_uri
        pool = {"type": "external_account", "token_url": f"{self.url}/v1/token"} | POOL
        in_file = {"credential_source": {"file": self.file("subject", f"{SECRET}-subject\n")}}
        at_url = {
            "url": f"{self.url}/subject",
            "headers": {"X-Key": "1"},
            "format": {"subject_token_field_name": "value"},
        }
        documents = {
            "account": account | {"private_key": (self.keys / "own").read_text()},
            "stranger": account | {"private_key": (self.keys / "other").read_text()},
            "broken": account | {"private_key": SECRET},
            "gcloud/application_default_credentials.json": user,
            "revoked": user | {"refresh_token": f"1//{SECRET}+revoked"},
            "pool": pool | in_file,
            "pool-at-url": pool | {"credential_source": at_url, "service_account_impersonation_url": acting},
            "pool-of-aws": pool | {"credential_source": {"environment_id": "aws1", "url": f"{self.url}/subject"}},
            "acting": {
                "type": "impersonated_service_account",
                "source_credentials": user,
                "service_account_impersonation_url": acting,
            },
        }
        for name, document in documents.items():
            self.file(name, json.dumps(document))


@pytest.fixture
def google(sync, gcs, delta, keys):
    google = Google(sync, gcs, delta)
    with serving(google) as server:
        google.url, google.requests, google.keys = server.url, server.requests, keys
        google.write_credentials()
        yield google


def default_file(name):
    return {"GOOGLE_APPLICATION_CREDENTIALS": f"HOME/{name}"}


GCLOUD = {"CLOUDSDK_CONFIG": "HOME/gcloud"}
GIVEN = {"google_bearer_token": f"{SECRET}-given"}
HADOOP_USER = {f"fs.gs.auth.{name.replace('_', '.')}": value for name, value in USER.items()}
HADOOP_FILE = {"google.cloud.auth.service.account.json.keyfile": "HOME/account"}


@pytest.mark.parametrize(
    ("options", "env", "owner"),
    [
        ({}, ON_MACHINE, "machine"),
        ({}, ON_MACHINE | GCLOUD, "user"),
        ({}, GCLOUD | default_file("account"), "account"),
        ({}, default_file("pool"), "pool"),
        ({}, default_file("pool-at-url"), "via-wide-pool"),
        ({}, default_file("acting"), "via-user"),
        (HADOOP_FILE, default_file("pool"), "account"),
        (HADOOP_FILE | {"fs.gs.auth.type": "COMPUTE_ENGINE"}, ON_MACHINE | GCLOUD, "machine"),
        (HADOOP_USER | {"fs.gs.auth.type": "USER_CREDENTIALS", "fs.gs.token.server.url": "URL/token"}, {}, "user"),
        (HADOOP_FILE | {"GOOGLE_SERVICE_ACCOUNT": "HOME/pool"}, {}, "pool"),
        ({"gcs.oauth2.token": f"{SECRET}-given", "google_service_account": "HOME/pool"}, {}, "given"),
        ({"skip_signature": "true"}, GCLOUD, "anyone"),
        ({"google_base_url": ""}, GCLOUD | {"STORAGE_EMULATOR_HOST": "URL"}, "anyone"),
    ],
)
def test_each_source_of_credentials_in_its_order(google, options, env, owner):
    google.sync(options, env)
    assert set(google.used) == {owner} and len(google.issued) <= 3


def test_a_key_in_the_settings(google, keys):
    google.sync({"service_account_key": (google.home / "account").read_text()})
    prefix, key = "fs.gs.auth.service.account.", (keys / "own").read_text().replace("\n", "\\n")
    parts = {f"{prefix}email": EMAIL, f"{prefix}private.key.id": "key-1", f"{prefix}private.key": key}
    google.sync(parts | {"fs.gs.token.server.url": "URL/token"})
    assert set(google.used) == {"account"} and len(google.issued) == 3


@pytest.mark.parametrize("env", [ON_MACHINE, GCLOUD, *map(default_file, ["account", "pool", "acting"])])
def test_tokens_are_renewed(google, env):
    google.assert_renews({}, env)


@pytest.mark.parametrize(
    ("options", "env", "status", "words"),
    [
        ({}, {}, FAILED, "there are no Google credentials; set GOOGLE_APPLICATION_CREDENTIALS"),
        ({}, default_file("missing"), FAILED, "No such file"),
        ({}, default_file("stranger"), FAILED, "400 invalid_grant: Bad {'grant_type'"),
        ({}, default_file("revoked"), FAILED, "'refresh_token': '***'"),
        ({}, default_file("broken"), USAGE, "private_key is not an RSA key"),
        ({}, default_file("subject"), USAGE, "it is not JSON whose type is service_account"),
        ({}, default_file("pool-of-aws"), USAGE, "must be a file or a URL"),
        ({"service_account": json.dumps({"private_key": SECRET})}, {}, USAGE, "holds JSON"),
        ({"fs.gs.auth.type": "ACCESS_TOKEN_PROVIDER"}, {}, USAGE, "needs a Java class"),
        ({"bearer_token": f"{SECRET}-old"}, {}, FAILED, "Bearer *** (credentials: the token in the settings)"),
    ],
)
def test_credentials_that_cannot_be_had(google, options, env, status, words):
    assert words in google.error(options, env, status)
    assert not google.used


def test_a_refused_download_says_where_why_and_as_whom(google):
    denial = Reply(403, b"etl does not have storage.objects.get access.", {"x-guploader-uploadid": "1"})
    google.intercept = lambda request: denial if request.query.get("alt") == "media" else None
    error = google.error({}, default_file("account"))
    assert f"{google.table}/_delta_log/" in error
    assert f"403: etl does not have storage.objects.get access (credentials: the file {google.home}/account)" in error


def test_a_missing_bucket_is_no_empty_table(google):
    google.table = "gs://missing/t"
    assert "404 notFound" in google.error(GIVEN)
    google.intercept = lambda request: refusal(404, "notFound", "The specified bucket does not exist.")
    assert (error := google.error(GIVEN)).startswith("gs://missing/t")
    assert error.endswith("The specified bucket does not exist (credentials: the token in the settings)")


def test_payers_and_a_customers_key_go_with_the_requests(google):
    key = b"k" * 32
    google.sync({"gcs.user-project": "a b", "fs.gs.encryption.key": base64.b64encode(key).decode()}, GCLOUD)
    for request in (request for request in google.requests if "/b/" in request.path):
        assert (request.query["userProject"], request.headers["x-goog-user-project"]) == ("a b", "payer")
        if "media" in request.query.values():
            assert base64.b64decode(request.headers["x-goog-encryption-key"]) == key
            assert base64.b64decode(request.headers["x-goog-encryption-key-sha256"]) == hashlib.sha256(key).digest()


def test_a_server_without_the_condition_is_refused(google):
    def drop_condition(request):
        return forward(replace(request, target=request.target.replace("&ifGenerationMatch=0", "")), google.store.url)

    google.intercept = drop_condition
    assert "single-writer" in google.error(GIVEN, status=REFUSED)


@pytest.mark.parametrize("body", [b"<html>Sign in</html>", b"{}", b'{"kind":"storage#objects","items":[{"name":"a"}]}'])
def test_a_bad_listing_is_not_taken_for_an_empty_one(google, body):
    google.intercept = lambda request: Reply(200, body) if "prefix" in request.query else None
    assert "is the endpoint right?" in google.error(GIVEN)


def test_a_broken_upload_resumes_where_the_server_says(sync, google):
    """The emulator cannot tell how far an upload is, so the mock keeps the first bytes as Google would."""
    kept, starts, size = {}, [], 5 << 20

    def break_once(request):
        session, span = request.query.get("upload_id"), request.headers.get("content-range", "")
        if session not in kept:
            if session and len(request.body) > size:
                kept[session] = request.body[:size]
                return False
            return None
        if span.startswith("bytes */"):
            return Reply(308, headers={"range": f"bytes=0-{size - 1}"})
        starts.append(span.partition("-")[0])
        whole = kept[session] + request.body
        headers = {"content-range": f"bytes 0-{len(whole) - 1}/{len(whole)}"}
        return forward(replace(request, body=whole, headers=headers), google.store.url)

    google.intercept = break_once
    done = conformance(sync, google.table, GIVEN | {"google_base_url": google.url}, "test_a_large_file*")
    assert done.returncode == 0, done.stdout
    assert starts == [f"bytes {size}"] * 2


def test_a_failed_upload_is_cancelled(sync, google):
    google.intercept = lambda request: refusal(403, "forbidden", "No") if len(request.body) > 1 << 20 else None
    done = conformance(sync, google.table, GIVEN | {"google_base_url": google.url}, "test_a_large_file*")
    assert "403 forbidden: No" in done.stdout
    refused, last = google.requests[-2:]
    assert (last.method, last.query["upload_id"]) == ("DELETE", refused.query["upload_id"])
