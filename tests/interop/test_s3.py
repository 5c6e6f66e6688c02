"""Tables on MinIO, written and read by real engines."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import boto3
import pyarrow as pa
import pytest
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from pyiceberg.table import StaticTable

from servers.minio import BUCKET, KEY, KMS_KEY, REGION, SECRET, key_of
from servers.store import hadoop_file
from support.program import FAILED, finish
from support.readers import delta_rs, rows_of, without_hudi_columns
from support.tables import append_parquet, open_iceberg, sample, write_config
from test_paimon_source import ID_AND_TEXT, Paimon

pytestmark = pytest.mark.servers

ROLE = "arn:aws:iam::123456789012:role/made-up"
RACERS = 8
RACE_COMMITS = 8


class Table:
    """One folder of the bucket."""

    def __init__(self, sync, minio, home):
        self.location = minio.new_folder()
        self._sync, self._minio, self._home = sync, minio, home

    def append(self, source, data):
        if source == "DELTA":
            options = self._minio.options
            write_deltalake(self.location, data, mode="append", partition_by=["city"], storage_options=options)
        else:
            options = self._minio.iceberg_options
            open_iceberg(self._home / "t", data.schema, ["city"], self.location, options).append(data)

    def sync(self, targets, *flags, **how):
        return self._sync(self.location, targets, *flags, **{"env": self._minio.options} | how)

    def iceberg(self):
        return StaticTable.from_metadata(self.location, self._minio.iceberg_options)

    def delta(self):
        return DeltaTable(self.location, storage_options=self._minio.options)

    def rows(self, target):
        if target == "ICEBERG":
            return rows_of(self.iceberg().scan().to_arrow())
        stream = QueryBuilder().register("t", self.delta()).execute("SELECT * FROM t")
        return rows_of(pa.RecordBatchReader.from_stream(stream).read_all())

    def commits(self, target):
        if target == "HUDI":
            return sum(name.endswith(".replacecommit") for name in self._minio.files(self.location + "/.hoodie"))
        return len(self.iceberg().snapshots()) if target == "ICEBERG" else self.delta().version() + 1


@pytest.fixture
def table(sync, minio, tmp_path):
    return Table(sync, minio, tmp_path)


def with_cities(data, *cities):
    column = pa.array([cities[i % len(cities)] for i in range(len(data))])
    return data.set_column(data.schema.get_field_index("city"), "city", column)


@pytest.mark.parametrize(("source", "target"), [("DELTA", "ICEBERG"), ("ICEBERG", "DELTA")])
def test_the_other_engine_reads_the_same_rows(table, source, target):
    first, second = (with_cities(sample(n, n + 8), "New York", "a+b", "50%=é", "東京") for n in (0, 8))
    table.append(source, first)
    run = table.sync(target)
    assert table.rows(target) == rows_of(first)
    assert min(run.table[key] for key in ("requests", "bytesSent", "bytesReceived")) > 0
    table.append(source, second)
    assert table.sync(target, "--verify").target(target)["mode"] == "incremental"
    assert table.rows(target) == rows_of(pa.concat_tables([first, second]))


def test_a_hudi_source(table, sync, minio, people):
    minio.upload(people, table.location)
    table.sync("DELTA,ICEBERG")
    sync(people, "DELTA")
    expected = without_hudi_columns(delta_rs(people))
    assert len(expected) == 6
    assert without_hudi_columns(table.rows("DELTA")) == without_hudi_columns(table.rows("ICEBERG")) == expected


def test_a_paimon_source(table, minio, tmp_path):
    paimon = Paimon(tmp_path)
    paimon.create(ID_AND_TEXT, {}, key="id")
    paimon.insert((1, "a"), (2, "b"))
    paimon.insert((2, "c"))
    minio.upload(paimon.path, table.location)
    table.sync("DELTA")
    assert table.rows("DELTA") == [{"id": 1, "v": "a"}, {"id": 2, "v": "c"}]


def test_a_parquet_source_with_folder_markers(table, minio, tmp_path):
    append_parquet(tmp_path / "t", sample(0, 6), ["city"])
    minio.upload(tmp_path / "t", table.location)
    for marker in ("city=NYC/", "city=LAX/", "city=SFO_$folder$"):
        minio.put(f"{table.location}/{marker}", b"")
    table.sync("DELTA,ICEBERG")
    assert table.rows("DELTA") == table.rows("ICEBERG") == rows_of(sample(0, 6))


@pytest.mark.parametrize(("source", "target"), [("DELTA", "ICEBERG"), ("ICEBERG", "DELTA")])
def test_eight_syncs_race_beside_a_writer(sync, minio, table, tally, source, target):
    arguments = ("--basepath", table.location, "--sourceformat", source, "--targets", f"{target},HUDI")
    written = Event()

    def race():
        runs, last = 0, False
        while not last:
            last = written.is_set()
            sync.run(*arguments, env=minio.options)
            runs += 1
        return runs

    table.append(source, sample(0, 1))
    for process in [sync.start(*arguments, env=minio.options) for _ in range(RACERS)]:
        finish(process)
    with ThreadPoolExecutor(RACERS) as pool:
        racers = [pool.submit(race) for _ in range(RACERS)]
        try:
            for number in range(1, RACE_COMMITS):
                table.append(source, sample(number, number + 1))
        finally:
            written.set()
        tally["racing syncs on S3"] += RACERS + sum(racer.result() for racer in racers)
    assert table.rows(target) == rows_of(sample(0, RACE_COMMITS))
    assert table.commits(target) == table.commits("HUDI") == RACE_COMMITS
    assert not [name for name in minio.files(table.location) if "/staging/" in name or name.endswith(".tmp")]
    table.sync(f"{target},HUDI", "--verify", "--deep")


@pytest.mark.parametrize(("source", "target"), [("DELTA", "ICEBERG"), ("ICEBERG", "DELTA")])
def test_s3_and_s3a_are_one_place(sync, minio, table, source, target):
    other = table.location.replace("s3://", "s3a://")
    table.append(source, sample(0, 4))
    sync(other, f"{target},HUDI", env=minio.options)
    if target == "ICEBERG":
        paths = [table.iceberg().location(), *(task.file.file_path for task in table.iceberg().scan().plan_files())]
        assert all(path.startswith(other) for path in paths)
    else:
        assert all(path.startswith("data/city=") for path in table.delta().get_add_actions()["path"].to_pylist())
    assert {each["status"] for each in table.sync(f"{target},HUDI").table["targets"]} == {"up-to-date"}
    table.append(source, sample(4, 8))
    for each in table.sync(f"{target},HUDI", "--verify").table["targets"]:
        assert (each["mode"], each["filesAdded"], each["filesRemoved"]) == ("incremental", 2, 0)
    for each in sync(other, f"{target},HUDI", "--mode", "full", env=minio.options).table["targets"]:
        assert (each["filesAdded"], each["filesRemoved"]) == (0, 0)
    assert table.rows(target) == rows_of(sample(0, 8))


def test_the_dataset_file_and_hadoop_keys(sync, minio, table, tmp_path):
    table.append("DELTA", sample(0, 4))
    location = table.location.replace("s3://", "s3a://")
    config = write_config(tmp_path, [{"tableBasePath": location}], sourceFormat="DELTA", targetFormats=["ICEBERG"])
    minio.put(f"{table.location}.yaml", config.read_bytes())
    keys = {
        "fs.s3a.endpoint": minio.url.replace("http://127.0.0.1", "localhost"),  # so the bucket is part of the host
        "fs.s3a.connection.ssl.enabled": "false",
        "fs.s3a.access.key": "of-another-bucket",
        f"fs.s3a.bucket.{BUCKET}.access.key": KEY,
        "fs.s3a.secret.key": "${env.THE_SECRET}",
        "fs.s3a.encryption.algorithm": "SSE-KMS",
        "fs.s3a.encryption.key": KMS_KEY,
    }
    sync.run("-d", f"{location}.yaml", "-p", hadoop_file(tmp_path, keys)[1], env={"THE_SECRET": SECRET})
    assert table.rows("ICEBERG") == rows_of(sample(0, 4))
    head = minio.client.head_object(Bucket=BUCKET, Key=key_of(table.location) + "/metadata/v1.metadata.json")
    assert head["ServerSideEncryption"] == "aws:kms" and head["SSEKMSKeyId"].endswith(KMS_KEY)
    assert not any(SECRET.encode() in content for content in minio.files(table.location).values())


def test_a_wrong_region_is_corrected(minio, table):
    table.append("DELTA", sample(0, 2))
    table.sync("ICEBERG", env=minio.options | {"AWS_REGION": "eu-north-1"})
    assert table.rows("ICEBERG") == rows_of(sample(0, 2))


def test_temporary_credentials_of_a_real_sts(minio, table):
    table.append("DELTA", sample(0, 2))
    role = ("--storage-option", f"role_arn={ROLE}")
    table.sync("ICEBERG", *role)
    assert table.rows("ICEBERG") == rows_of(sample(0, 2))


def test_the_permissions_in_the_manual_are_enough_on_one_folder(sync, minio, table):
    below, arn = f"{key_of(table.location)}/*", f"arn:aws:s3:::{BUCKET}"
    on_objects = ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"]
    statements = [
        {"Effect": "Allow", "Action": on_objects, "Resource": f"{arn}/{below}"},
        {
            "Effect": "Allow",
            "Action": "s3:ListBucket",
            "Resource": arn,
            "Condition": {"StringLike": {"s3:prefix": below}},
        },
    ]
    sts = boto3.client("sts", REGION, endpoint_url=minio.url, aws_access_key_id=KEY, aws_secret_access_key=SECRET)
    policy = json.dumps({"Version": "2012-10-17", "Statement": statements})
    keys = sts.assume_role(RoleArn=ROLE, RoleSessionName="test", Policy=policy)["Credentials"]
    env = minio.options | {
        "AWS_ACCESS_KEY_ID": keys["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": keys["SecretAccessKey"],
        "AWS_SESSION_TOKEN": keys["SessionToken"],
    }
    table.append("DELTA", sample(0, 2))
    table.sync("ICEBERG,HUDI", env=env)
    assert table.rows("ICEBERG") == rows_of(sample(0, 2))
    assert "403 AccessDenied" in sync(minio.new_folder(), "ICEBERG", env=env, status=FAILED).table["error"]


@pytest.mark.parametrize(
    ("location", "env", "reason"),
    [
        ("s3://tables/t", {"AWS_SECRET_ACCESS_KEY": "wrong-secret"}, "403 SignatureDoesNotMatch: "),
        ("s3://tables/t", {"AWS_ACCESS_KEY_ID": "unknown"}, "403 InvalidAccessKeyId: "),
        ("s3://missing/t", {}, "404 NoSuchBucket: "),
    ],
)
def test_a_refusal_says_where_why_and_as_whom(sync, minio, location, env, reason):
    run = sync(location, "DELTA", env=minio.options | env, status=FAILED)
    assert re.fullmatch(
        rf"{location}: cannot look it up: {reason}.+ \(credentials: the environment\)", run.table["error"]
    )
    assert "wrong-secret" not in run.stderr + run.stdout


def test_a_missing_table(table):
    assert (
        table.sync("DELTA", status=FAILED).table["error"] == f"{table.location} does not exist; check the table's path"
    )
