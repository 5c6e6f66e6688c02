"""What is particular to Glue, against the mock that checks what moto does not."""

import json

import pytest

from servers.glue import Glue
from servers.mock import Reply, serving
from servers.signature import KEY, REGION, SECRET
from support.catalogs import registration
from support.program import FAILED, USAGE
from support.tables import append_delta, sample

XTABLE = "externalCatalog.glue."
ENVIRONMENT = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_REGION": REGION}


def action(request):
    return request.headers["x-amz-target"].removeprefix("AWSGlue.")


def sent(mock, name):
    return [json.loads(request.body) for request in mock.requests if action(request) == name]


@pytest.fixture
def publish(sync, delta):
    def run(mock, targets, *flags, uri="glue://", env=ENVIRONMENT, **how):
        env = env | {"AWS_ENDPOINT_URL_GLUE": mock.url}
        return sync(delta, targets, "--catalog", uri, "--register-as", "Sales.T_{format}", *flags, env=env, **how)

    return run


@pytest.mark.parametrize(
    ("flag", "keys"),
    [
        ("--storage-option", ("fs.s3a.access.key", "fs.s3a.secret.key", "fs.s3a.endpoint.region")),
        ("--storage-option", ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION")),
        ("--catalog-option", ("client.access-key-id", "client.secret-access-key", f"{XTABLE}region")),
    ],
)
def test_credentials_and_region(publish, flag, keys):
    others = dict.fromkeys(ENVIRONMENT, "not-this-one")
    with serving(glue := Glue()) as mock:
        publish(
            mock, "ICEBERG", *(f"{flag}={k}={v}" for k, v in zip(keys, (KEY, SECRET, REGION), strict=True)), env=others
        )
    assert list(glue.databases["sales"]) == ["t_iceberg"]


def test_wrong_secret_stays_secret(publish):
    env = ENVIRONMENT | {"AWS_SECRET_ACCESS_KEY": "wrong-secret", "AWS_SESSION_TOKEN": "session-secret"}
    with serving(Glue()) as mock:
        run = publish(mock, "ICEBERG", "--verbose", env=env, status=FAILED)
    assert "InvalidSignatureException" in registration(run)["error"]
    assert "-secret" not in run.stdout + run.stderr


def test_settings_that_cannot_work(publish):
    with serving(Glue()) as mock:
        run = publish(mock, "ICEBERG", env=ENVIRONMENT | {"AWS_REGION": ""}, status=USAGE)
        assert "AWS_REGION" in registration(run)["error"]
        run = publish(
            mock, "ICEBERG", f"--catalog-option={XTABLE}credentialsProviderClass=com.acme.Vault", status=USAGE
        )
        assert "com.acme.Vault" in registration(run)["error"]
    assert not mock.requests


def test_update_names_its_catalog_and_version(publish, delta):
    with serving(glue := Glue()) as mock:
        publish(mock, "ICEBERG", uri="glue://123456789012")
        glue.databases["sales"]["t_iceberg"]["StorageDescriptor"]["Columns"][0]["Parameters"]["pii"] = "no"
        append_delta(delta, sample(10, 12), ["city"])
        publish(mock, "ICEBERG", f"--catalog-option={XTABLE}catalogId=123456789012")
    assert {json.loads(request.body)["CatalogId"] for request in mock.requests} == {"123456789012"}
    (update,) = sent(mock, "UpdateTable")
    assert (update["VersionId"], update["SkipArchive"]) == ("0", True)
    assert update["TableInput"]["StorageDescriptor"]["Columns"][0]["Parameters"] == {
        "iceberg.field.id": "1",
        "iceberg.field.optional": "true",
        "iceberg.field.current": "true",
        "pii": "no",
    }


def test_throttling_is_waited_out(publish):
    glue, throttled = Glue(), set()

    def answer(request):
        if action(request) in throttled:
            return glue(request)
        throttled.add(action(request))
        return Reply.of_json({"__type": "ThrottlingException"}, 400)

    with serving(answer) as mock:
        publish(mock, "HUDI", f"--catalog-option={XTABLE}max_partitions_per_request=1")
    assert glue.partitions["sales", "t_hudi"].keys() == {("NYC",), ("SFO",)}
    assert {len(body["PartitionInputList"]) for body in sent(mock, "BatchCreatePartition")} == {1}


@pytest.mark.parametrize(
    ("spoiled", "reply", "message"),
    [
        ("GetPartitions", {"Partitions": [], "NextToken": "again"}, "in a circle"),
        ("GetTable", {"Table": 7}, "Table"),
        (
            "BatchCreatePartition",
            {"Errors": [{"PartitionValues": ["NYC"], "ErrorDetail": {"ErrorCode": "InternalServiceException"}}]},
            '["NYC"] with InternalServiceException',
        ),
    ],
)
def test_failure_in_a_reply_that_succeeds(publish, spoiled, reply, message):
    glue = Glue()
    with serving(lambda request: Reply.of_json(reply) if action(request) == spoiled else glue(request)) as mock:
        assert message in registration(publish(mock, "HUDI", status=FAILED))["error"]
    with serving(glue) as mock:
        assert registration(publish(mock, "HUDI"))["partitionsAdded"] == 2
