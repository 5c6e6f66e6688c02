"""What the tests of the package share: a bucket that can hold requests back, and scripts in their own process."""

import subprocess
import tempfile
import textwrap
import threading
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder

from servers.bucket import Bucket
from servers.mock import Reply, Request
from servers.signature import KEY, REGION, SECRET
from support.readers import Rows, rows_of
from support.tables import append_parquet

PYTHON = str(Path(__file__).with_name("python.sh"))
PATIENCE = 240  # seconds


class Lake(Bucket):
    """A request that it `holds` sets `arrived`, and waits for `released`. `after` sees each reply before it goes."""

    def __init__(self) -> None:
        super().__init__()
        self.url = ""
        self.arrived, self.released = threading.Event(), threading.Event()
        self.holds: Callable[[Request], bool] = lambda request: False
        self.after: Callable[[Request, Reply], object] = lambda request, reply: None

    def __call__(self, request: Request) -> Reply:
        if self.holds(request):
            self.arrived.set()
            self.released.wait()
        reply = super().__call__(request)
        self.after(request, reply)
        return reply

    @property
    def options(self) -> dict[str, str]:
        """For delta-rs and xtkit alike. A request that is held never times out."""
        return {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "made-up-key",
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_REGION": "us-east-1",
            "AWS_ALLOW_HTTP": "true",
            "timeout": "60m",
        }

    def add_parquet(self, name: str, rows: pa.Table) -> str:
        with tempfile.TemporaryDirectory() as folder:
            append_parquet(Path(folder), rows)
            self.upload(Path(folder), name)
        return f"s3://lake/{name}"

    def read_delta(self, location: str) -> Rows:
        query = QueryBuilder().register("t", DeltaTable(location, storage_options=self.options))
        return rows_of(pa.RecordBatchReader.from_stream(query.execute("SELECT * FROM t")).read_all())

    def commits(self, name: str) -> list[str]:
        """The files that are a version of the Delta or the Iceberg target."""
        keys = (key.removeprefix(f"{name}/") for key in self.objects if key.startswith(f"{name}/"))
        return sorted(key for key in keys if key.endswith(".json") and key.startswith(("_delta_log/", "metadata/")))


def glue_options(url: str) -> dict[str, str | int]:
    identity = {"glue.region": REGION, "glue.access-key-id": KEY, "glue.secret-access-key": SECRET}
    return {**identity, "glue.endpoint": url, "max_retries": 0}


def start(script: str, *arguments: object) -> "subprocess.Popen[str]":
    """Python 3.12 warns of a fork among threads."""
    command = [PYTHON, "-u", "-W", "ignore::DeprecationWarning", "-c", textwrap.dedent(script), *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def output_of(process: "subprocess.Popen[str]") -> list[str]:
    """The lines of a script, which must end well and leave standard error empty."""
    try:
        stdout, stderr = process.communicate(timeout=PATIENCE)
    finally:
        process.kill()
    assert (process.returncode, stderr) == (0, ""), stderr
    return stdout.splitlines()
