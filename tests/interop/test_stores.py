"""What must hold on every store, against a real server of each kind."""

import pytest
from deltalake import DeltaTable

from servers.hdfs import NAME_SERVICE
from servers.mock import serving
from servers.proxy import FAULTS, Unreliable
from servers.store import hadoop_file, iceberg_rows
from support.conformance import conformance
from support.program import finish
from support.readers import delta_rs, rows_of
from support.tables import APPENDERS, copy_example, sample
from support.targets import commit_count

pytestmark = pytest.mark.servers

# The fixtures that give a servers.store.Store.
STORES = ["minio", "gcs", "azurite", "hdfs"]


@pytest.fixture(params=STORES)
def store(request):
    return request.getfixturevalue(request.param)


def conform(sync, store, options):
    done = conformance(sync, store.new_folder(), options)
    assert done.returncode == 0 and "[       OK ]" in done.stdout, done.stdout


def test_conformance(sync, store):
    conform(sync, store, store.options)


def test_conformance_through_an_unreliable_proxy(sync, store, tally):
    unreliable = Unreliable()
    with serving(unreliable) as proxy:
        conform(sync, store, store.options | {"proxy_url": proxy.url})
    assert unreliable.faults.keys() == set(FAULTS)
    tally["requests spoilt by the proxy"] += unreliable.faults.total()


def assert_targets_hold(sync, store, table, targets, rows, scratch):
    """Real readers judge a download. Only Spark reads Hudi, so that is read as the Iceberg table made from it."""
    copy = store.download(table, scratch / "copy")
    if "DELTA" in targets:
        assert delta_rs(copy) == rows
    if "ICEBERG" in targets:
        assert iceberg_rows(copy, table, copy) == rows
    flags = ("--sourceformat", "HUDI", "--targetpath", scratch / "hudi", *hadoop_file(scratch, store.options))
    sync(table, "ICEBERG", *flags)
    assert iceberg_rows(scratch / "hudi", table, copy) == rows
    return copy


@pytest.mark.parametrize("faulty", [False, True], ids=["direct", "unreliable"])
@pytest.mark.parametrize(("source", "targets"), [("DELTA", "ICEBERG,HUDI"), ("PARQUET", "DELTA,ICEBERG,HUDI")])
def test_every_commit_arrives_once(sync, store, tmp_path, tally, source, targets, faulty):
    local, table, commits, unreliable = tmp_path / "t", store.new_folder() + "/a b+é", 4, Unreliable()
    with serving(unreliable) as proxy:
        flags = hadoop_file(tmp_path, store.options | ({"proxy_url": proxy.url} if faulty else {}))
        for number in range(commits):
            before = set(local.rglob("*"))
            APPENDERS[source](local, sample(4 * number, 4 * number + 4), ["city"])
            for file in sorted(set(local.rglob("*")) - before, reverse=True):
                if file.is_file():
                    store.put(f"{table}/{file.relative_to(local)}", file.read_bytes())
            run = sync(table, targets, "--sourceformat", source, *flags)
            assert [target["commits"] for target in run.table["targets"]] == [1] * len(targets.split(","))
        assert {target["status"] for target in sync(table, targets, *flags).table["targets"]} == {"up-to-date"}
        sync.beside("xt-verify").run(table, "--targets", targets, "--deep", *flags)
    copy = assert_targets_hold(sync, store, table, targets, rows_of(sample(0, 4 * commits)), tmp_path)
    assert len(list(copy.glob("metadata/v*.metadata.json"))) == commit_count("HUDI", copy) == commits
    assert not list(copy.rglob("*.tmp")) and not list(copy.glob("_xtkit/*/staging/*"))
    assert unreliable.faults.keys() == (set(FAULTS) if faulty else set())
    tally["requests spoilt by the proxy"] += unreliable.faults.total()


@pytest.mark.parametrize("store", ["gcs", "azurite", "hdfs"], indirect=True)  # test_s3.py has a race beside a writer
def test_syncs_that_race_commit_once(sync, store, tmp_path):
    local, table, commits, flags = tmp_path / "t", store.new_folder(), 2, hadoop_file(tmp_path, store.options)
    for number in range(commits):
        APPENDERS["DELTA"](local, sample(4 * number, 4 * number + 4), ["city"])
        store.upload(local, table)
        arguments = ("--basepath", table, "--sourceformat", "DELTA", "--targets", "ICEBERG,HUDI", *flags)
        for racer in [sync.start(*arguments) for _ in range(8)]:
            finish(racer)
    copy = assert_targets_hold(sync, store, table, "ICEBERG", rows_of(sample(0, 4 * commits)), tmp_path)
    assert len(list(copy.glob("metadata/v*.metadata.json"))) == commit_count("HUDI", copy) == commits
    assert not list(copy.rglob("*.tmp")) and not list(copy.glob("_xtkit/*/staging/*"))


@pytest.mark.parametrize("source", ["DELTA", "ICEBERG", "HUDI"])
def test_nothing_new_takes_six_requests_for_each_format(sync, store, source, tmp_path):
    local, table = copy_example("people", tmp_path) if source == "HUDI" else tmp_path / "t", store.new_folder()
    for number in range(0 if source == "HUDI" else 4):
        APPENDERS[source](local, sample(2 * number, 2 * number + 2), ["city"])
        if (source, number) == ("DELTA", 1):
            DeltaTable(local).create_checkpoint()
    store.upload(local, table)
    # The active namenode comes first, since a standby's refusal would count as one more request.
    flags = hadoop_file(tmp_path, store.options | {f"dfs.ha.namenodes.{NAME_SERVICE}": "nn2, nn1"})
    # The Iceberg table's data files stay on the local disk, where no Hudi table in the store can name them.
    others = {"DELTA": ["ICEBERG", "HUDI"], "ICEBERG": ["DELTA"], "HUDI": ["DELTA", "ICEBERG"]}[source]
    sync(table, ",".join(others), *flags)
    for targets in {*others, ",".join(others)}:
        run = sync(table, targets, *flags)
        assert run.json["status"] == "up-to-date"
        assert run.table["requests"] <= 6 * len({source, *targets.split(",")}), targets
