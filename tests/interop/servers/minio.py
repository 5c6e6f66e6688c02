"""MinIO, with one bucket."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import boto3

from .process import answers, free_port, installed, running
from .store import Store, key_of

KEY, SECRET, REGION, BUCKET = "made-up-key", "made-up-secret-4711", "us-east-1", "tables"
KMS_KEY = "table-key"


class Minio(Store):
    def __init__(self, url: str) -> None:
        self.url = url
        self.root = f"s3://{BUCKET}"
        self.options = {
            "AWS_ENDPOINT_URL": url,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_REGION": REGION,
            "AWS_ALLOW_HTTP": "true",
        }
        self.iceberg_options = {
            "s3.endpoint": url,
            "s3.access-key-id": KEY,
            "s3.secret-access-key": SECRET,
            "s3.region": REGION,
        }
        self.client = boto3.client("s3", REGION, endpoint_url=url, aws_access_key_id=KEY, aws_secret_access_key=SECRET)

    def put(self, location: str, content: bytes) -> None:
        self.client.put_object(Bucket=BUCKET, Key=key_of(location), Body=content)

    def files(self, folder: str) -> dict[str, bytes]:
        prefix = key_of(folder) + "/"
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=prefix)
        return {
            key.removeprefix(prefix): self.client.get_object(Bucket=BUCKET, Key=key)["Body"].read()
            for key in (item["Key"] for page in pages for item in page.get("Contents", []))
            if not key.endswith("/")
        }


@contextlib.contextmanager
def run_minio(folder: Path) -> Iterator[Minio]:
    port = free_port()
    command = [installed("minio") / "bin/minio", "server", "data", f"--address=127.0.0.1:{port}", "--certs-dir=certs"]
    env = {
        "MINIO_ROOT_USER": KEY,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_SITE_REGION": REGION,
        "MINIO_DOMAIN": "localhost",
        "MINIO_KMS_SECRET_KEY": f"{KMS_KEY}:{'A' * 43}=",
        "MINIO_API_ODIRECT": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_UPDATE": "off",
    }
    with running(command, folder, lambda: answers(port, "/minio/health/cluster"), env):
        minio = Minio(f"http://127.0.0.1:{port}")
        minio.client.create_bucket(Bucket=BUCKET)
        yield minio
