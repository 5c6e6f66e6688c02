"""On a remote store latency is the cost: how many requests a sync makes, and how many at once."""

import json
import re
import threading
from collections import Counter

import pytest
from deltalake import DeltaTable

from servers.bucket import Bucket, environment
from servers.mock import serving
from servers.proxy import Slow
from support.tables import append_delta, append_parquet, copy_example, open_iceberg, sample

TABLE = "s3://bucket/t"
FORMATS = ("DELTA", "ICEBERG", "HUDI")


class Remote:
    def __init__(self, sync, home):
        self.bucket, self.gates, self.slow = Bucket(), [], Slow(self._answer, 0)
        self._sync, self._home = sync, home

    def _answer(self, request):
        for gate in self.gates:
            gate(request)
        return self.bucket(request)

    def sync(self, targets, *flags, **how):
        self.requests.clear()
        self.slow.company.clear()
        return self._sync(TABLE, targets, *flags, env=environment(self.url), **how)

    def append(self, source, data, partition_by=()):
        if source == "DELTA":
            append_delta(self._home / "t", data, partition_by)
            self.upload_new(self._home / "t")
        else:
            options = {"s3.endpoint": self.url, "s3.region": "us-east-1", "s3.anonymous": "true"}
            open_iceberg(self._home / "t", data.schema, partition_by, TABLE, options).append(data)

    def upload_new(self, local):
        for file in local.rglob("*"):
            if file.is_file() and (key := f"t/{file.relative_to(local)}") not in self.bucket.objects:
                self.bucket.put(key, file.read_bytes())

    def delete(self, part):
        key = max(key for key in self.bucket.objects if part in key)
        self.bucket.delete(key)
        return key


@pytest.fixture
def remote(sync, tmp_path):
    remote = Remote(sync, tmp_path)
    with serving(remote.slow) as server:
        remote.url, remote.requests = server.url, server.requests
        yield remote


def assert_cheap_when_nothing_is_new(remote, source):
    others = [name for name in FORMATS if name != source]
    for targets in (others[:1], others[1:], others, list(FORMATS)):
        for flags in ((), ("--sourceformat", source)):
            run = remote.sync(",".join(targets), *flags)
            assert run.table["sourceFormat"] == source
            assert {target["status"] for target in run.table["targets"]} == {"up-to-date"}
            asked = [f"{request.method} {request.target}" for request in remote.requests]
            assert run.table["requests"] == len(asked) <= 6 * len({source, *targets}), "\n".join(asked)


@pytest.mark.parametrize("commits", [1, 12])
@pytest.mark.parametrize("source", ["DELTA", "ICEBERG"])
def test_nothing_new_takes_six_requests_for_each_format(remote, source, commits):
    for number in range(commits):
        remote.append(source, sample(2 * number, 2 * number + 2), ["city"])
        if number in (0, commits - 1):
            remote.sync(",".join(FORMATS), "--sourceformat", source)
    assert_cheap_when_nothing_is_new(remote, source)


def test_nothing_new_in_a_hudi_source(remote, tmp_path):
    remote.upload_new(copy_example("people", tmp_path))
    remote.sync("DELTA,ICEBERG")
    assert_cheap_when_nothing_is_new(remote, "HUDI")


def test_nothing_new_in_a_delta_source_with_a_large_checkpoint(remote, tmp_path):
    append_delta(tmp_path / "t", sample(0, 1500), ["id"])
    DeltaTable(tmp_path / "t").create_checkpoint()
    assert next(tmp_path.glob("t/_delta_log/*.parquet")).stat().st_size > 100_000
    remote.upload_new(tmp_path / "t")
    remote.sync("ICEBERG,HUDI")
    assert_cheap_when_nothing_is_new(remote, "DELTA")


def test_nothing_new_is_reported_as_on_the_long_way(remote, delta):
    remote.upload_new(delta)
    first, again = (remote.sync("ICEBERG,HUDI").table for _ in range(2))
    for key in ("name", "basePath", "sourceFormat", "sourceVersion"):
        assert again[key] == first[key]
    for before, after in zip(first["targets"], again["targets"], strict=True):
        assert after["versionBefore"] == after["versionAfter"] == before["versionAfter"]
        assert (after["format"], after["path"], after["mode"]) == (before["format"], before["path"], "none")


@pytest.mark.parametrize("lost", ["version-hint", "/snap-", "-m0.avro", "/files/files-", "index.json"])
def test_damage_is_still_found_when_nothing_is_new(remote, delta, lost):
    remote.upload_new(delta)
    remote.sync("ICEBERG,HUDI")
    key = remote.delete(lost)
    run = remote.sync("ICEBERG,HUDI")
    assert key in remote.bucket.objects or "damaged" in json.dumps(run.table)
    assert_cheap_when_nothing_is_new(remote, "DELTA")


@pytest.mark.parametrize("append", [append_parquet, append_delta])
def test_each_footer_takes_one_request(remote, tmp_path, append):
    append(tmp_path / "t", sample(0, 40), ["id"])
    remote.upload_new(tmp_path / "t")
    remote.sync("ICEBERG,HUDI")
    reads = Counter(request.path for request in remote.requests if request.path.endswith(".parquet"))
    assert list(reads.values()) == [1] * 40


class Gate:
    """Holds back the requests that match until `width` of them wait together."""

    def __init__(self, pattern, width):
        self.pattern, self.width, self.opened = pattern, width, threading.Event()
        self.was_full = False
        self._waiting = []

    def __call__(self, request):
        if re.search(self.pattern, request.target) and not self.opened.is_set():
            self._waiting.append(request)
            self.was_full |= len(self._waiting) >= self.width
            if not self.was_full:
                self.opened.wait(60)
            self.opened.set()


def assert_in_flight(remote, source, patterns, width):
    remote.gates += [Gate(pattern, width) for pattern in patterns]
    option = () if width == 64 else ("--storage-option", f"parallel_requests={width}")
    remote.sync("HUDI", "--threads", "1", "--sourceformat", source, "--dry-run", *option)
    assert all(gate.was_full for gate in remote.gates)
    assert max(count for _, count in remote.slow.company) == width


@pytest.mark.parametrize("width", [64, 5, 100])
def test_listings_and_footers_are_in_flight_together(remote, tmp_path, width):
    append_parquet(tmp_path / "t", sample(0, width + 20), ["id"])
    remote.upload_new(tmp_path / "t")
    assert_in_flight(remote, "PARQUET", ["prefix=t%2Fid", r"\.parquet"], width)


def test_log_files_are_in_flight_together(remote):
    remote.append("DELTA", sample(0, 1))
    for version in range(1, 100):
        remote.bucket.put(f"t/_delta_log/{version:020}.json", b'{"commitInfo":{}}\n')
    assert_in_flight(remote, "DELTA", [r"[1-9]\d(?<!99)\.json"], 64)


def test_manifests_are_in_flight_together(remote):
    for number in range(8):
        remote.append("ICEBERG", sample(number, number + 1))
    assert_in_flight(remote, "ICEBERG", [r"-m0\.avro"], 6)
