"""What MinIO cannot show: the sources of credentials, TLS, proxies, and servers that misbehave."""

import base64
import contextlib
import datetime
import json
import re
import select
import signal
import socket
import socketserver
import threading
import time
from dataclasses import replace

import pytest
from botocore.auth import S3SigV4Auth, SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from deltalake import write_deltalake

from servers.bucket import Bucket, refusal
from servers.mock import Reply, serving
from servers.proxy import forward
from support.program import FAILED, REFUSED, USAGE, finish
from support.tables import sample

TABLE = "s3://bucket/t"
ROLE = "arn:aws:iam::123456789012:role/made-up"
OWN_KEYS = {"AWS_ACCESS_KEY_ID": "own", "AWS_SECRET_ACCESS_KEY": "secret/of+own"}
# Every secret of these tests matches this.
SECRETS = re.compile(r"(secret|token)(/|%2F)of")


def signer_of(request, kind=S3SigV4Auth, service="s3"):
    """The access key, if botocore arrives at the same signature."""
    pattern = r"AWS4-HMAC-SHA256 Credential=(.+?)/\d+/(.+?)/.+ SignedHeaders=(.+), Signature=(.+)"
    if not (match := re.fullmatch(pattern, request.headers.get("authorization", ""))):
        return None
    key, region, names, signature = match.groups()
    headers = {name: request.headers[name] for name in names.split(";")}
    same = AWSRequest(request.method, f"http://{headers['host']}{request.target}", headers, request.body)
    same.context["timestamp"] = headers["x-amz-date"]
    auth = kind(Credentials(key, f"secret/of+{key}"), service, region)
    is_right = auth.signature(auth.string_to_sign(same, auth.canonical_request(same)), same) == signature
    has_token = headers.get("x-amz-security-token") == (f"token/of+{key}" if "-" in key else None)
    return key if is_right and has_token else None


class Cloud:
    """S3, STS, a container's agent and an instance's metadata service, on one port."""

    def __init__(self, sync, home):
        self.bucket, self.signers, self.issued, self.forms = Bucket(), [], {}, []
        self.lifetime = 3600.0
        self.intercept = lambda request: None  # may give a reply in the bucket's place, or False for none at all
        self._sync, self._home = sync, home

    def issue(self, kind):
        key, end = f"{kind}-{len(self.issued)}", time.time() + self.lifetime
        self.issued[key] = end
        expiration = datetime.datetime.fromtimestamp(end, datetime.timezone.utc).isoformat()
        return {
            "AccessKeyId": key,
            "SecretAccessKey": f"secret/of+{key}",
            "Token": f"token/of+{key}",
            "Expiration": expiration,
        }

    def _sts(self, request):
        form, action = request.form, request.form["Action"]
        self.forms.append(form)
        who = (
            signer_of(request, SigV4Auth, "sts")
            if action == "AssumeRole"
            else form["WebIdentityToken"].removeprefix("token/of+")
        )
        if who in (None, "stranger"):
            error = f"<Code>AccessDenied</Code><Message>bad {form.get('WebIdentityToken')}</Message>"
            return Reply(403, f"<ErrorResponse><Error>{error}</Error></ErrorResponse>".encode())
        fields = self.issue(f"role.{who}")
        inner = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items()).replace(
            "Token>", "SessionToken>"
        )
        return Reply(200, f"<R><{action}Result><Credentials>{inner}</Credentials></{action}Result></R>".encode())

    def _instance(self, request):
        if request.method == "PUT" and "x-aws-ec2-metadata-token-ttl-seconds" in request.headers:
            return Reply(200, b"token/of+session")
        if request.headers.get("x-aws-ec2-metadata-token") != "token/of+session":
            return Reply(401)
        role = request.path.removeprefix("/latest/meta-data/iam/security-credentials/")
        return Reply.of_json(self.issue(role)) if role else Reply(200, b"instance\n")

    def __call__(self, request):
        if request.path == "/":
            return self._sts(request)
        if request.path.startswith("/latest/"):
            return self._instance(request)
        if request.path == "/agent":
            allowed = request.headers.get("authorization") == "token/of+agent"
            return Reply.of_json(self.issue("container")) if allowed else Reply(403)
        self.signers.append(signer := signer_of(request))
        if not signer and "authorization" in request.headers:
            return refusal(403, "SignatureDoesNotMatch")
        if self.issued.get(signer, 1e99) < time.time():
            return refusal(400, "ExpiredToken")
        reply = self.intercept(request)
        return self.bucket(request) if reply is None else reply or None

    def file(self, name, text):
        (self._home / name).write_text(text)
        return str(self._home / name)

    def start(self, env=OWN_KEYS, *flags, **options):
        pairs = [word for pair in options.items() for word in ("--storage-option", "{}={}".format(*pair))]
        arguments = ("--basepath", TABLE, "--targets", "ICEBERG", "--json", "--verbose", *flags, *pairs)
        return self._sync.start(*arguments, env={"AWS_ENDPOINT_URL": self.url} | env)

    def sync(self, *arguments, status=0, **options):
        run = finish(self.start(*arguments, **options), status)
        stored = b"".join(each.content for each in self.bucket.objects.values()).decode("latin-1")
        assert not SECRETS.search(run.stdout + run.stderr + stored)
        assert status != 0 or "t/metadata/v1.metadata.json" in self.bucket.objects
        return run

    def error(self, *arguments, status=FAILED, **options):
        return "\n".join(self.sync(*arguments, status=status, **options).errors)


@pytest.fixture
def cloud(sync, delta, tmp_path):
    cloud = Cloud(sync, tmp_path)
    cloud.bucket.upload(delta, "t")
    with serving(cloud) as server:
        cloud.url, cloud.requests = server.url, server.requests
        yield cloud


def keys_of(name):
    return f"aws_access_key_id = {name}\naws_secret_access_key = secret/of+{name}\n"


CONFIG = f"""
[default]
region = eu-west-1
[profile keys]
{keys_of("overridden")}
[profile  role]
role_arn = {ROLE}
source_profile = keys
external_id = a&b
[profile chained]
role_arn = {ROLE}
source_profile = role
[profile onmachine]
role_arn = {ROLE}
credential_source = Ec2InstanceMetadata
[profile web]
role_arn = {ROLE}
web_identity_token_file = HOME/token
[profile process]
credential_process = cat "HOME/of process.json"
[profile broken]
credential_process = sh -c "echo secret/of+broken; exit 3"
[profile circle]
role_arn = {ROLE}
source_profile = circle
[profile sso]
sso_account_id = 1
"""


@pytest.fixture
def machine(cloud, tmp_path):
    """An environment with an instance's role, and profiles to choose from."""
    cloud.file("token", "token/of+pod\n")
    process = {"Version": 1, "AccessKeyId": "process", "SecretAccessKey": "secret/of+process"}
    cloud.file("of process.json", json.dumps(process))
    return {
        "AWS_CONFIG_FILE": cloud.file("config", CONFIG.replace("HOME", str(tmp_path))),
        "AWS_SHARED_CREDENTIALS_FILE": cloud.file("credentials", f"; a comment\n[keys]\n{keys_of('keys')}"),
        "AWS_EC2_METADATA_DISABLED": "false",
        "AWS_EC2_METADATA_SERVICE_ENDPOINT": cloud.url,
    }


AGENT = {"AWS_CONTAINER_CREDENTIALS_FULL_URI": "{url}/agent", "AWS_CONTAINER_AUTHORIZATION_TOKEN": "token/of+agent"}
POD = {"AWS_ROLE_ARN": ROLE, "AWS_WEB_IDENTITY_TOKEN_FILE": "{home}/token"}
SOURCES = {
    "instance": ({}, {}, "instance-0"),
    "container": (AGENT, {}, "container-0"),
    "web identity": (AGENT | POD, {}, "role.pod-0"),
    "environment": (AGENT | POD | OWN_KEYS | {"AWS_PROFILE": "keys"}, {}, "own"),
    "profile": (AGENT | {"AWS_PROFILE": "keys"}, {}, "keys"),
    "profile in an option": (OWN_KEYS, {"profile": "keys"}, "keys"),
    "role": ({"AWS_PROFILE": "role"}, {}, "role.keys-0"),
    "role after role": ({"AWS_PROFILE": "chained"}, {}, "role.role.keys-0-1"),
    "role of an instance": ({"AWS_PROFILE": "onmachine"}, {}, "role.instance-0-1"),
    "web identity of a profile": ({"AWS_PROFILE": "web"}, {}, "role.pod-0"),
    "process": ({"AWS_PROFILE": "process"}, {}, "process"),
    "options": (OWN_KEYS, {"AWS_ACCESS_KEY_ID": "given", "aws_secret_access_key": "secret/of+given"}, "given"),
    "role in an option": (OWN_KEYS, {"role_arn": ROLE}, "role.own-0"),
    "catalog": (
        OWN_KEYS,
        {"s3.access-key-id": "a-1", "s3.secret-access-key": "secret/of+a-1", "s3.session-token": "token/of+a-1"},
        "a-1",
    ),
    "Hadoop": (OWN_KEYS, {"fs.s3a.access.key": "hadoop", "fs.s3a.secret.key": "secret/of+hadoop"}, "hadoop"),
    "anonymous": (OWN_KEYS, {"skip_signature": "true"}, None),
}


@pytest.mark.parametrize(("env", "options", "signer"), SOURCES.values(), ids=SOURCES)
def test_each_source_of_credentials_in_its_order(cloud, machine, tmp_path, env, options, signer):
    env = {name: value.format(url=cloud.url, home=tmp_path) for name, value in env.items()}
    cloud.sync(machine | env, **options)
    assert set(cloud.signers) == {signer}
    assert all(form["RoleArn"] == ROLE for form in cloud.forms)


def test_the_profile_gives_the_region_and_the_external_id(cloud, machine):
    cloud.sync(machine | {"AWS_PROFILE": "role"})
    assert cloud.forms[0]["ExternalId"] == "a&b"
    cloud.requests.clear()
    cloud.sync(machine)
    assert "/eu-west-1/s3/" in cloud.requests[-1].headers["authorization"]


@pytest.mark.parametrize(
    ("env", "status", "words"),
    [
        ({"AWS_EC2_METADATA_DISABLED": "true"}, FAILED, "no AWS credentials are in the options, the environment or"),
        ({"AWS_PROFILE": "broken"}, FAILED, 'of the profile "broken" gives no credentials: it ended with status 3'),
        ({"AWS_PROFILE": "absent"}, USAGE, '"absent" is in neither the config nor the credentials file'),
        ({"AWS_PROFILE": "circle"}, USAGE, "leads in a circle"),
        ({"AWS_PROFILE": "sso"}, USAGE, "aws configure export-credentials --profile sso"),
        ({"AWS_ACCESS_KEY_ID": "alone"}, USAGE, "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"),
        (OWN_KEYS | {"AWS_SESSION_TOKEN": "token/of+a\r\nx: y"}, USAGE, "x-amz-security-token holds a line break"),
        (OWN_KEYS | {"AWS_REGION": "a/b"}, USAGE, "the AWS region must be a name"),
        (OWN_KEYS | {"AWS_ENDPOINT_URL": "http://me:secret%2Fof@127.0.0.1:1"}, USAGE, "without a user or password"),
    ],
)
def test_credentials_that_cannot_be_had(cloud, machine, env, status, words):
    assert words in cloud.error(machine | env, status=status)
    assert not cloud.signers


def test_a_service_that_quotes_the_request_shows_no_secret(cloud):
    env = {"AWS_ROLE_ARN": ROLE, "AWS_WEB_IDENTITY_TOKEN_FILE": cloud.file("token", "token/of+stranger")}
    assert f"the role {ROLE} through a web identity gives no credentials" in (error := cloud.error(env))
    assert error.endswith("403 AccessDenied: bad ***")
    cloud.intercept = lambda request: refusal(403, "AccessDenied", f"not {request.headers['x-amz-security-token']}")
    error = cloud.error(OWN_KEYS, role_arn=ROLE)
    assert error.endswith(f"403 AccessDenied: not *** (credentials: the role {ROLE} through the environment)")


@pytest.mark.parametrize(
    "location",
    [
        "s3a://key:secret%2Fof@bucket/t",
        "s3://bucket/t?X-Amz-Signature=secret%2Fof",
        "abfss://c@account/t?sv=1&sig=secret%2Fof",
    ],
)
def test_a_password_in_a_location_is_not_repeated(sync, location):
    run = sync.run("--basepath", location, "--targets", "DELTA", "--json", status=USAGE)
    assert "password" in run.stderr and not SECRETS.search(run.stdout + run.stderr)


def test_credentials_are_renewed_before_they_end(cloud, machine):
    cloud.lifetime = 2
    cloud.intercept = lambda request: time.sleep(0.1)
    cloud.sync(machine)
    assert len(set(cloud.signers)) > 1 and len(cloud.issued) < len(cloud.signers) / 3


@pytest.mark.parametrize("method", ["GET", "HEAD", "PUT"])
def test_credentials_that_the_server_calls_expired_are_renewed(cloud, machine, method):
    def revoke(request):
        if request.method == method and len(cloud.issued) == 1:
            cloud.issued["instance-0"] = 0
            return refusal(400, "ExpiredToken")
        return None

    cloud.intercept = revoke
    cloud.sync(machine)
    assert list(dict.fromkeys(cloud.signers)) == ["instance-0", "instance-1"]


def test_a_redirect_takes_no_credentials_to_another_host(cloud):
    with serving(lambda request: Reply(404)) as other:
        cloud.intercept = lambda request: Reply(307, headers={"location": other.url + request.target})
        assert "307" in cloud.error()
    assert not other.requests


def test_the_bucket_tells_its_region(cloud):
    moved = refusal(301, "PermanentRedirect", headers={"x-amz-bucket-region": "ap-south-1"})
    cloud.intercept = lambda request: None if "/ap-south-1/" in request.headers["authorization"] else moved
    cloud.sync()
    assert sum("/us-east-1/" in request.headers["authorization"] for request in cloud.requests) == 1


def test_a_customers_key_goes_with_all_content(cloud):
    key = base64.b64encode(b"k" * 32).decode()
    cloud.sync(server_side_encryption="SSE-C", sse_customer_key_base64=key, request_payer="true")
    for request in cloud.requests:
        has_content = request.method != "DELETE" and "list-type" not in request.query
        assert request.headers.get("x-amz-server-side-encryption-customer-key") == (key if has_content else None)
        assert request.headers["x-amz-request-payer"] == "requester"


@pytest.mark.parametrize("answer", ["ignores", "501"])
def test_a_server_without_the_condition_needs_a_single_writer(cloud, answer):
    def unconditional(request):
        if "if-none-match" not in request.headers:
            return None
        return refusal(501, "NotImplemented") if answer == "501" else cloud.bucket(replace(request, headers={}))

    cloud.intercept, before = unconditional, set(cloud.bucket.objects)
    assert "pass --accept single-writer" in cloud.error(status=REFUSED)
    assert set(cloud.bucket.objects) == before
    (warning,) = (
        text for text in cloud.sync(OWN_KEYS, "--accept", "single-writer").warnings if "single-writer" in text
    )
    assert "s3://bucket cannot create a file only if it is absent" in warning


@pytest.mark.parametrize(("arrives", "puts"), [(True, 1), (False, 2)])
def test_a_commit_without_a_reply_is_looked_up_first(cloud, arrives, puts):
    commit = []

    def lose_the_first(request):
        if request.path.endswith("/v1.metadata.json") and (commit or request.method == "PUT"):
            commit.append(request.method)
            if len(commit) == 1:
                if arrives:
                    cloud.bucket(request)
                return False
        return None

    cloud.intercept = lose_the_first
    assert cloud.sync().target("ICEBERG")["commits"] == 1
    assert commit[:2] == ["PUT", "HEAD"] and commit.count("PUT") == puts


@pytest.mark.parametrize("failing", ["part", "completion"])
def test_a_failed_upload_is_aborted(cloud, tmp_path, failing):
    def fail(request):
        if not request.path.endswith("/v1.metadata.json") or "uploadId" not in request.query:
            return None
        if failing == "completion" and request.method == "POST":
            return Reply(200, b"<Error><Code>InternalError</Code></Error>")
        return refusal(403, "AccessDenied") if failing == "part" and request.query.get("partNumber") == "2" else None

    write_deltalake(tmp_path / "wordy", sample(0, 1), description="x" * (9 << 20))
    cloud.bucket, cloud.intercept = Bucket(), fail
    cloud.bucket.upload(tmp_path / "wordy", "t")
    assert ("AccessDenied" if failing == "part" else "InternalError") in cloud.error(max_retries=1)
    assert not cloud.bucket.uploads and "t/metadata/v1.metadata.json" not in cloud.bucket.objects
    cloud.intercept = lambda request: None
    cloud.sync()


def test_throttling_waits_as_asked_and_ends(cloud):
    times = []
    slow_down = refusal(503, "SlowDown", "Please reduce your request rate.", {"retry-after": "1"})
    cloud.intercept = lambda request: times.append(time.monotonic()) or slow_down
    assert "cannot look it up: 503" in cloud.error(OWN_KEYS, "--mode", "full", max_retries=2)
    assert [request.method for request in cloud.requests].count("HEAD") == 3
    assert min(times[1] - times[0], times[2] - times[1]) >= 1


def test_a_silent_server_times_out_and_a_signal_ends_the_wait(cloud):
    released = threading.Event()
    cloud.intercept = lambda request: released.wait(200) and False
    assert cloud.error(OWN_KEYS, "--mode", "full", timeout="1s", max_retries=0).endswith("no answer for 1 s")
    cloud.requests.clear()
    process = cloud.start(timeout="10m")
    while not cloud.requests:
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    assert "interrupted" in process.communicate(timeout=100)[1]
    released.set()


@pytest.mark.parametrize(
    "body",
    [
        b"<html>Sign in to the network</html>",
        b"<ListBucketResult><Contents><Key>t/a</Key>",
        b"<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>",
        b"<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>x</NextContinuationToken>"
        b"</ListBucketResult>",
        b"<ListBucketResult><Contents><Key>t/a</Key><Size>-1</Size></Contents></ListBucketResult>",
        b"<ListBucketResult><Contents><Key>t/a</Key><Size>1</Size>"
        b"<LastModified>-290308-12-21T19:59:05.224192Z</LastModified></Contents></ListBucketResult>",
    ],
    ids=["page", "cut", "no token", "same token", "size", "time"],
)
def test_a_bad_listing_is_not_taken_for_an_empty_one(cloud, body):
    cloud.intercept = lambda request: Reply(200, body) if "list-type" in request.query else None
    assert "is the endpoint right?" in cloud.error()


def test_a_server_that_ignores_ranges_is_not_believed(cloud):
    cloud.bucket.put("t/_delta_log/00000000000000000001.json", b'{"commitInfo":{}}\n' * 1000)
    cloud.intercept = lambda request: cloud.bucket(replace(request, headers={})) if request.method == "GET" else None
    assert "has more than the range that was asked for" in cloud.error()


@pytest.mark.parametrize("setting", ["ca_file", "AWS_CA_BUNDLE", "SSL_CERT_FILE"])
def test_tls_is_verified(cloud, authority, setting):
    ca_file, context = authority
    with serving(cloud, context) as server:
        assert "certificate of its authority in the option ca_file" in cloud.error(endpoint_url=server.url)
        other_name = server.url.replace("127.0.0.1", "localhost")
        assert "host name" in cloud.error(endpoint_url=other_name, ca_file=ca_file)
        assert not server.requests
        env, options = ({}, {setting: ca_file}) if setting == "ca_file" else ({setting: ca_file}, {})
        cloud.sync(OWN_KEYS | env, endpoint_url=server.url, **options)


class Tunnel(socketserver.StreamRequestHandler):
    """A proxy for CONNECT to loopback, which wants a password."""

    def handle(self):
        lines = list(iter(lambda: self.rfile.readline().decode().strip(), ""))
        if f"Proxy-Authorization: Basic {base64.b64encode(b'me:secret/of+proxy').decode()}" not in lines:
            self.wfile.write(b"HTTP/1.1 407 -\r\nContent-Length: 0\r\n\r\n")
            return
        port = int(re.fullmatch(r"CONNECT 127\.0\.0\.1:(\d+) HTTP/1\.1", lines[0])[1])
        self.server.tunnels.append(port)
        with socket.create_connection(("127.0.0.1", port)) as far, contextlib.suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 -\r\n\r\n")
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


def test_tls_through_a_proxy_reuses_its_connections(cloud, authority):
    with serving(cloud, authority[1]) as server, socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.tunnels, address = [], f"127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        options = {"endpoint_url": server.url, "ca_file": authority[0]}
        assert "the proxy answered 407" in cloud.error(**options, proxy_url=f"http://me:secret%2Fof+wrong@{address}")
        cloud.sync(OWN_KEYS | {"https_proxy": f"http://me:secret%2Fof+proxy@{address}"}, **options)
        proxy.shutdown()
    assert 0 < len(proxy.tunnels) < len(server.requests) / 3


def test_hadoops_proxy_serves_s3_but_not_the_instance(cloud, machine):
    with serving(forward) as proxy:
        cloud.sync(machine, **{"fs.s3a.proxy.host": "127.0.0.1", "fs.s3a.proxy.port": proxy.url.rpartition(":")[2]})
    assert len(proxy.requests) == len(cloud.signers) and set(cloud.signers) == {"instance-0"}


def test_a_local_table_does_not_load_libcurl(sync, delta):
    assert "libcurl" not in (loaded := sync(delta, "ICEBERG", env={"LD_DEBUG": "files"}).stderr)
    assert "libxt-delta.so" in loaded
