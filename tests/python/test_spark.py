"""The package in a PySpark job, on a cluster of two executors that are processes of their own."""

import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyspark
import pytest

import xtkit
import xtkit.spark
from lake import PATIENCE, PYTHON, glue_options
from servers.glue import Glue
from servers.mock import Reply, serving
from servers.signature import SECRET
from support.readers import delta_rs, pyiceberg, rows_of
from support.spark import Spark
from support.tables import APPENDERS, append_delta, fingerprint, sample, write_config
from xtkit.spark import sync_all

pytestmark = pytest.mark.spark

BOTH = ["DELTA", "ICEBERG"]
FIRST_COMMITS = ["_delta_log/00000000000000000000.json", "metadata/v1.metadata.json"]
COLUMNS = (
    "struct<table:string,format:string,status:string,error:string,source_format:string,source_version:string,"
    "path:string,mode:string,reason:string,version_before:bigint,version_after:bigint,commits:bigint,"
    "files_added:bigint,files_removed:bigint,rows_added:bigint,rows_removed:bigint,seconds:double,dry_run:boolean,"
    "registered_as:array<string>,verdict:string,warnings:array<string>>"
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A SPARK_HOME, in which the executors keep their logs and the driver its events."""
    folder = tmp_path_factory.mktemp("spark-home")
    for name in ("bin", "jars", "python"):
        (folder / name).symlink_to(Path(pyspark.__file__).with_name(name))
    (folder / "RELEASE").touch()
    (folder / "events").mkdir()
    return folder


@pytest.fixture(scope="module")
def cluster(home, tmp_path_factory):
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.eventLog.enabled": True,
        "spark.eventLog.dir": str(home / "events"),
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.scheduler.maxRegisteredResourcesWaitingTime": f"{PATIENCE}s",
        "spark.cores.max": 2,
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"HOME": str(home), "SCALA_VERSION": "2.12", "LOCAL_HOSTNAME": "127.0.0.1"}.items():
            patch.setenv(f"SPARK_{name}", value)
        spark = Spark(tmp_path_factory.mktemp("spark"), settings, PYTHON)
    yield spark
    spark.stop()


@pytest.fixture
def session(cluster, request):
    cluster.session.sparkContext.setJobGroup(request.node.name, "")
    return cluster.session


@pytest.fixture
def task_ends(session, home, request):
    """Gives Spark's own record of each attempt at a task of this test's first job."""

    def read():
        session.sparkContext._jsc.sc().listenerBus().waitUntilEmpty(PATIENCE * 1000)
        (log,) = (home / "events").glob("app-*")
        events = [json.loads(line) for line in log.read_text().split("\n")[:-1]]
        jobs = (event for event in events if event["Event"] == "SparkListenerJobStart")
        stages = next(job for job in jobs if job["Properties"].get("spark.jobGroup.id") == request.node.name)
        ends = (event for event in events if event["Event"] == "SparkListenerTaskEnd")
        return [end["Task Info"] for end in ends if end["Stage ID"] in stages["Stage IDs"]]

    return read


def statuses(frame):
    return [(Path(row.table).name, row.format, row.status) for row in frame.collect()]


def test_a_job_writes_hudi_syncs_it_and_reads_the_same_rows(cluster, tmp_path):
    table = tmp_path / "people"
    options = {
        "hoodie.table.name": "people",
        "hoodie.datasource.write.recordkey.field": "id",
        "hoodie.datasource.write.partitionpath.field": "city",
        "hoodie.datasource.write.hive_style_partitioning": "true",
        "hoodie.embed.timeline.server": "false",
        "hoodie.metadata.enable": "false",
    }

    def upsert(values):
        frame = cluster.session.sql(f"SELECT * FROM VALUES {values} AS people(id, name, city)").coalesce(1)
        frame.write.format("hudi").options(**options).mode("append").save(f"file:{table}")
        return xtkit.sync(table, targets=BOTH)

    assert upsert("(1, 'Ann', 'NYC'), (2, 'Bob', 'SFO')").target("DELTA").rows_added == 2
    assert [target.mode for target in upsert("(2, 'Bea', 'SFO'), (3, 'Cy', 'ORD')").targets] == ["incremental"] * 2
    rows = cluster.read("HUDI", table)
    assert sorted((row["id"], row["name"]) for row in rows) == [(1, "Ann"), (2, "Bea"), (3, "Cy")]
    assert cluster.read("DELTA", table) == rows
    assert cluster.read("ICEBERG", table) == rows


def test_200_tables_with_one_broken(session, task_ends, tmp_path):
    names, broken, datasets = [f"t{i}" for i in range(200)], "t117", []
    for i, name in enumerate(names):
        APPENDERS["DELTA" if i % 2 else "PARQUET"](tmp_path / name, sample(i, i + 3))
        datasets.append({"tableBasePath": tmp_path / name, "targetFormats": ["ICEBERG", "HUDI"] if i % 2 else None})
    log = tmp_path / broken / FIRST_COMMITS[0]
    log.write_bytes(log.read_bytes()[:-40])
    untouched = fingerprint(tmp_path / broken)

    frame = sync_all(session, write_config(tmp_path, datasets, targetFormats=BOTH))

    assert frame.schema.simpleString() == COLUMNS
    assert statuses(frame) == [
        (name, target, "failed" if name == broken else "synced")
        for name, dataset in zip(names, datasets, strict=True)
        for target in dataset["targetFormats"] or BOTH
    ]
    errors = [row.error for row in frame.where("error IS NOT NULL").collect()]
    assert len(errors) == 2 and all(log.name in error for error in errors)
    assert fingerprint(tmp_path / broken) == untouched
    assert {task["Executor ID"] for task in task_ends()} == {"0", "1"}
    for i, name in enumerate(names):
        if name != broken:
            assert pyiceberg(tmp_path / name, "true") == rows_of(sample(i, i + 3))
    assert delta_rs(tmp_path / "t198", "true") == rows_of(sample(198, 201))


def test_using_the_frame_syncs_nothing_again(session, delta, monkeypatch):
    monkeypatch.chdir(delta.parent)
    frame = sync_all(session, [{"tableBasePath": "delta", "targetFormats": "ICEBERG"}], verify=True)
    assert pyiceberg(delta, "true") == rows_of(sample(0, 10))
    append_delta(delta, sample(10, 12), ["city"])
    before = fingerprint(delta)
    for _ in range(2):
        (row,) = frame.collect()
        assert (row.table, row.status, row.rows_added, row.verdict) == (str(delta), "synced", 10, "agrees")
    assert fingerprint(delta) == before


def test_a_task_that_is_killed_at_a_commit_is_retried_without_harm(session, task_ends, lake, tmp_path, monkeypatch):
    tables = [lake.add_parquet(f"t{i}", sample(i, i + 3)) for i in range(3)]
    pid_file, once = tmp_path / "pid", threading.Lock()

    def tell_pid_first(*arguments, **keywords):
        from xtkit.spark import _sync_share  # the worker's, which is not replaced

        pid_file.write_text(str(os.getpid()))
        return _sync_share(*arguments, **keywords)

    def kill_worker(request, reply):
        if request.method == "PUT" and request.path.endswith(f"t1/{FIRST_COMMITS[0]}") and once.acquire(False):
            os.kill(int(pid_file.read_text()), signal.SIGKILL)

    monkeypatch.setattr(xtkit.spark, "_sync_share", tell_pid_first)
    lake.after = kill_worker
    config = {"targetFormats": BOTH, "datasets": [{"tableBasePath": table} for table in tables]}
    rows = statuses(sync_all(session, config, tasks=1, storage_options=lake.options))

    assert [task["Failed"] for task in task_ends()] == [True, False]
    assert [status for _, _, status in rows[:3] + rows[4:]] == ["up-to-date"] * 3 + ["synced"] * 2
    assert rows[3][2] in ("up-to-date", "synced")
    for i, table in enumerate(tables):
        assert lake.commits(f"t{i}") == FIRST_COMMITS
        assert lake.read_delta(table) == rows_of(sample(i, i + 3))
        assert xtkit.verify(table, BOTH, deep=True, storage_options=lake.options).ok


def test_two_copies_of_a_task_commit_once(session, lake):
    """As with speculation, which Spark never does within one host. Both copies have planned before either commits."""
    table, both_there, answers = lake.add_parquet("t", sample(0, 3)), threading.Barrier(2), []

    def is_commit(request):
        return request.method == "PUT" and request.path.endswith(FIRST_COMMITS[0])

    lake.holds = lambda request: is_commit(request) and both_there.wait(PATIENCE) < 0
    lake.after = lambda request, reply: is_commit(request) and answers.append(reply.status)
    config = [{"tableBasePath": table, "targetFormats": BOTH, "storageOptions": lake.options}]
    with ThreadPoolExecutor(2) as pool:
        rows = [row for frame in pool.map(lambda _: sync_all(session, config), range(2)) for row in frame.collect()]

    assert sorted(answers) == [200, 412]
    for target in BOTH:
        assert sorted(row.status for row in rows if row.format == target) == ["synced", "up-to-date"]
    assert lake.commits("t") == FIRST_COMMITS
    assert lake.read_delta(table) == rows_of(sample(0, 3))
    assert xtkit.verify(table, BOTH, deep=True, storage_options=lake.options).ok


def test_a_file_on_a_store_and_secrets_that_show_nowhere(session, task_ends, home, lake, caplog, capfd):
    """One table has its keys in the file. The file, and the other tables, go by the session's Hadoop settings."""
    keys_used = {}
    lake.after = lambda request, reply: keys_used.update({request.path: request.headers["authorization"]})
    datasets = [
        {"tableBasePath": lake.add_parquet("own", sample(0, 3)), "storageOptions": lake.options},
        {"tableBasePath": lake.add_parquet("shared", sample(0, 3))},
        {"tableBasePath": "s3://lake/absent", "storageOptions": lake.options},
    ]
    lake.put("fleet.yaml", json.dumps({"targetFormats": "DELTA", "datasets": datasets}).encode())
    settings = {"access.key": "key-of-spark", "secret.key": SECRET, "endpoint": lake.url, "path.style.access": "true"}
    hadoop = session.sparkContext._jsc.hadoopConfiguration()
    try:
        for key, value in settings.items():
            hadoop.set(f"fs.s3a.{key}", value)
        session.sparkContext.setLogLevel("INFO")
        with caplog.at_level("DEBUG", "xtkit"):
            frame = sync_all(session, "s3://lake/fleet.yaml")
        rows = frame.collect()
    finally:
        session.sparkContext.setLogLevel("OFF")
        for key in settings:
            hadoop.unset(f"fs.s3a.{key}")

    assert [row.status for row in rows] == ["synced", "synced", "failed"]
    assert "made-up-key" in keys_used[f"/lake/own/{FIRST_COMMITS[0]}"]
    assert "key-of-spark" in keys_used[f"/lake/shared/{FIRST_COMMITS[0]}"]
    assert len(task_ends()) == 3
    frame.explain(extended=True)
    logs = [path.read_text() for path in [*home.glob("work/*/*/std*"), *home.glob("events/app-*")]]
    assert len(logs) == 5
    assert not any(SECRET in text for text in [*logs, repr(rows), caplog.text, *capfd.readouterr()])


def test_defaults_of_spark_and_hadoop_are_no_settings(session):
    """Spark's default endpoint would win over AWS_ENDPOINT_URL."""
    assert session.sparkContext._jsc.hadoopConfiguration().get("fs.s3a.retry.limit")
    assert [key for key in xtkit.spark._hadoop_settings(session) if "s3a" in key] == []


def test_namespaces_and_entries_in_catalogs(session, delta, people):
    def config_for(url, **dataset):
        return {"catalog": "glue://", "catalogOptions": glue_options(url), "targetFormats": "ICEBERG", **dataset}

    glue = Glue()
    glue.CreateDatabase({"DatabaseInput": {"Name": "db"}})
    entry = {"Name": "sales", "StorageDescriptor": {"Location": f"file://{delta}"}}
    glue.CreateTable({"DatabaseName": "db", "TableInput": entry | {"Parameters": {"table_type": "DELTA"}}})
    with serving(glue) as up, serving(lambda request: Reply(503)) as down:
        datasets = [
            config_for(down.url, table="gone.*"),
            config_for(up.url, table="db.*", registerAs="db.{table}_{format}"),
            config_for(down.url, tableBasePath=people, registerAs="db.people"),
        ]
        rows = {row.table: row for row in sync_all(session, datasets).collect()}

    assert {table: row.status for table, row in rows.items()} == {
        "db.sales": "synced",
        str(people): "failed",
        "gone.*": "failed",
    }
    assert rows["db.sales"].registered_as == ["db.sales_iceberg"]
    assert rows[str(people)].commits == 1 and "db.people in glue://" in rows[str(people)].error
    assert rows["gone.*"].format == "ICEBERG" and "503" in rows["gone.*"].error


def test_a_target_that_differs_is_a_failed_row(session, people):
    xtkit.sync(people, BOTH)
    log = people / FIRST_COMMITS[0]
    log.write_text(log.read_text().replace('\\"age\\":31', '\\"age\\":11'))
    frame = sync_all(session, [{"tableBasePath": people, "targetFormats": BOTH}], verify=True, deep=True)
    delta, iceberg = frame.collect()
    assert (delta.status, delta.verdict) == ("failed", "differs") and "maximum of age" in delta.error
    assert (iceberg.status, iceberg.verdict, iceberg.error) == ("up-to-date", "agrees", None)


def test_names_stay_text_and_flags_win(session, tmp_path, caplog):
    table = tmp_path / 'a: "b" #c\\ \n\x85\u2028 é😀'
    APPENDERS["PARQUET"](table, sample(0, 3))
    config = {"owner": "me", "dryRun": False, "datasets": [{"tableBasePath": table, "targetFormats": {"DELTA"}}]}
    (row,) = sync_all(session, config, dry_run=True).collect()
    assert (row.table, row.status, row.dry_run, row.rows_added) == (str(table), "synced", True, 3)
    assert not (table / "_delta_log").exists()
    assert "config, top level: unknown key 'owner' is ignored" in caplog.text


@pytest.mark.parametrize(
    ("mistake", "in_dict", "in_file"),
    [
        ({"partitonSpec": "a:VALUE"}, "config, dataset 2: unknown key", "config.yaml, line 4: unknown key"),
        ({"mode": "fast"}, 'config, dataset 2: mode: "fast"', 'config.yaml, line 4: mode: "fast"'),
    ],
)
def test_a_mistake_stops_all_before_any_table_is_synced(session, delta, tmp_path, mistake, in_dict, in_file):
    datasets, before = [{"tableBasePath": delta}, {"tableBasePath": delta, **mistake}], fingerprint(delta)
    with pytest.raises(xtkit.UsageError, match=in_dict):
        sync_all(session, {"targetFormats": ["ICEBERG"], "datasets": datasets})
    with pytest.raises(xtkit.UsageError, match=in_file):
        sync_all(session, write_config(tmp_path, datasets, targetFormats="ICEBERG"))
    assert fingerprint(delta) == before
