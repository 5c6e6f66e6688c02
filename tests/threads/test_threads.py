"""Syncs on many threads, for a build with ThreadSanitizer, whose findings fail a run. `.ci/run threads` runs this."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from bench.masked import DeletionVectors, EqualityDeletes
from bench.shapes import SHAPED, Shape
from servers.bucket import Bucket, environment
from servers.mock import serving
from support.cloud import hide_cloud_configuration
from support.paimon import Paimon
from support.program import FAILED, Program
from support.serve import order, start_server  # noqa: F401
from support.tables import append_delta, copy_example, sample, write_config

THREADS = "--threads=8"
TARGETS = "DELTA,ICEBERG,HUDI"


@pytest.fixture(scope="module")
def sync():
    hide_cloud_configuration()
    program = Program.built()
    assert b"__tsan_init" in program.path.read_bytes(), "build it with -Db_sanitize=thread"
    return program


@pytest.mark.parametrize(
    ("mode", "races"),
    [("one-lock", False), ("two-locks", True), ("no-lock", True), ("one-queue", False), ("two-queues", True)],
)
def test_a_planted_race_is_caught(sync, mode, races):
    program = sync.path.parent.parent / "xt-planted-race"
    run = subprocess.run([program, mode], capture_output=True, text=True, env={"G_SLICE": "always-malloc"})
    assert (run.returncode != 0, "data race" in run.stderr) == (races, races), run.stderr


@pytest.mark.parametrize("source", SHAPED)
def test_every_direction(sync, tmp_path, source):
    table = SHAPED[source](tmp_path, Shape(partitions=40, commits=4))
    table.grow(4, 400)
    sync(table.path, TARGETS, THREADS, "--verify", "--deep")
    table.grow(11, 3)
    sync(table.path, TARGETS, THREADS, "--max-versions=4")
    sync(table.path, TARGETS, THREADS, "--mode=full", "--force")
    sync.beside("xt-verify").run(table.path, THREADS)


@pytest.mark.parametrize("target", TARGETS.split(","))
def test_a_target_as_the_source(sync, tmp_path, target):
    table = SHAPED["PARQUET"](tmp_path, Shape(partitions=600))
    sync(table.path, target, THREADS)
    sync.beside("xt-inspect").run("files", table.path, "--format", target, "--with-stats", THREADS)


@pytest.mark.parametrize(("make", "target"), [(DeletionVectors, "ICEBERG"), (EqualityDeletes, "DELTA")])
def test_masks(sync, tmp_path, make, target):
    sync(make(tmp_path, 20_000).path, target, THREADS, "--verify")


def test_key_merges(sync, tmp_path):
    table = Paimon(tmp_path)
    table.create({"id": pa.int64(), "name": pa.string()}, {"bucket": "8"}, key="id")
    for name in "abc":
        table.insert(*((key, name) for key in range(ord(name), 200, 2)))
        sync(table.path, "DELTA,ICEBERG", THREADS, "--verify")


def test_a_task_that_fails(sync, tmp_path):
    table = SHAPED["ICEBERG"](tmp_path, Shape(commits=200))
    for manifest in 50, 51, 150:
        (table.path / f"metadata/{manifest}-m0.avro").write_text("Obj")
    sync(table.path, TARGETS, THREADS, status=FAILED)


def test_many_tables(sync, tmp_path):
    tables = [SHAPED[source](tmp_path / f"{source}{i}", Shape(commits=5)).path for source in SHAPED for i in range(3)]
    tables += (copy_example("people", tmp_path / str(i)) for i in range(3))
    datasets = [{"tableBasePath": table, "tableName": f"t{i}"} for i, table in enumerate(tables)]
    config = write_config(tmp_path, datasets, targetFormats=TARGETS.split(","))
    assert len(sync.run("-d", config, "--json", THREADS).json["tables"]) == len(tables)
    sync.beside("xt-verify").run("-d", config, "--deep", THREADS)


def test_a_remote_store(sync, tmp_path):
    bucket, names = Bucket(), "abc"
    datasets = [{"tableBasePath": f"s3://bucket/{name}", "tableName": name} for name in names]
    config = write_config(tmp_path, datasets, targetFormats=["ICEBERG", "HUDI"])
    with serving(bucket) as server:
        for commit in range(2):
            append_delta(tmp_path / "t", sample(20 * commit, 20 * commit + 20), ["id"])
            for file in filter(lambda file: file.is_file(), (tmp_path / "t").rglob("*")):
                for name in names:
                    bucket.put(f"{name}/{file.relative_to(tmp_path / 't')}", file.read_bytes())
            sync.run("-d", config, THREADS, "--verify", "--deep", env=environment(server.url))
        sync.run("-d", config, THREADS, env=environment(server.url))


def test_the_service(start_server, tmp_path):  # noqa: F811
    tables = [SHAPED["DELTA"](tmp_path / str(i), Shape(commits=3)).path for i in range(4)]
    config = write_config(tmp_path, [{"tableBasePath": table} for table in tables[:2]], targetFormats="ICEBERG")
    server = start_server("--allow", tmp_path, "-d", config, "-t", 1, THREADS)

    def be_a_client(number):
        body = order(tables[number % len(tables)], "ICEBERG", "HUDI")
        reply = server.post(body) if number % 3 else server.collect(server.submit(body))
        return reply.status, server.get("/metrics").status, server.get("/").status

    with ThreadPoolExecutor(8) as clients:
        assert set(clients.map(be_a_client, range(24))) == {(200, 200, 200)}


def test_the_service_outlives_its_last_conversion(start_server, tmp_path):  # noqa: F811
    table = SHAPED["DELTA"](tmp_path, Shape(commits=3)).path
    assert start_server("--allow", tmp_path).post(order(table, "ICEBERG")).status == 200
