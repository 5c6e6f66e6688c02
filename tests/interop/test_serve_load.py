"""64 clients at once: flat memory, and no commit lost or doubled.

Each client makes a fixed number of requests, or goes on for XT_SERVE_SECONDS. Run that with -s to see the figures.
"""

import contextlib
import itertools
import json
import os
import re
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from support.program import SANITIZER_OPTIONS
from support.readers import iceberg_table, read
from support.serve import ASYNC, CONVERSIONS, exchange, order
from support.tables import append_delta, write_config

CLIENTS, TABLES, REQUESTS, REQUESTS_PER_COMMIT = 64, 8, 16, 16
SECONDS = float(os.environ.get("XT_SERVE_SECONDS", 0))
TARGETS = ("ICEBERG", "HUDI")
# The sanitizer would otherwise hold on to 256 MB of freed memory. It still reports any leak when the server ends.
NO_QUARANTINE = {"ASAN_OPTIONS": SANITIZER_OPTIONS["ASAN_OPTIONS"] + ":quarantine_size_mb=0:malloc_context_size=0"}


class Source:
    """A Delta table whose version N adds the row N. It writes its own commits, as delta-rs would be the bottleneck."""

    def __init__(self, path):
        self.path, self.version, self.lock = path, 0, threading.Lock()
        append_delta(path, pa.table({"id": [0]}))

    def commit(self):
        with self.lock:
            version = self.version + 1
            pq.write_table(pa.table({"id": [version]}), data := self.path / f"{version}.parquet")
            add = {"path": data.name, "size": data.stat().st_size, "partitionValues": {}, "modificationTime": 0}
            (draft := self.path / "draft").write_text(json.dumps({"add": add | {"dataChange": True}}) + "\n")
            draft.rename(self.path / f"_delta_log/{version:020}.json")
            self.version = version


def convert(connection, source, headers):
    version = source.version
    reply = exchange(connection, "POST", CONVERSIONS, order(source.path, *TARGETS), headers)
    while reply.status == 202:
        time.sleep(0.05)
        reply = exchange(connection, "GET", reply.headers["Location"], None, {})
    assert reply.status == 200, reply.text
    assert int(reply.json["sync"]["sourceVersion"]) >= version


def resident_mib(server):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1024


def test_many_clients(start_server, verify, tmp_path):
    sources = [Source(tmp_path / f"t{i}") for i in range(TABLES)]
    scheduled = write_config(tmp_path, [{"tableBasePath": s.path} for s in sources[::2]], targetFormats=TARGETS)
    keep_history = ("--max-versions", 100_000, "--max-replay", 100_000)
    flags = ("--allow", tmp_path, "-d", scheduled, "-t", 0.2, "--threads", 4, "--max-results", 2 * CLIENTS)
    server = start_server(*flags, *keep_history, env=NO_QUARANTINE)
    server.wait_for_first_round()  # a scheduled table's commits are counted from then on
    for source in sources:
        assert server.post(order(source.path, *TARGETS)).status == 200
    memory, start = [], time.monotonic()

    def run_client(client):
        source = sources[client % TABLES]
        with contextlib.closing(server.connect()) as connection:
            for turn in itertools.count():
                if time.monotonic() - start >= SECONDS if SECONDS else turn == REQUESTS:
                    return
                if (turn + client) % REQUESTS_PER_COMMIT == 0:
                    source.commit()
                convert(connection, source, ASYNC if turn % 2 else {})
                memory.append(resident_mib(server))

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(run_client, range(CLIENTS)))
    seconds, size = time.monotonic() - start, len(memory) // 4
    quarters = [statistics.median(memory[i * size : (i + 1) * size]) for i in range(4)]
    print(f"{len(memory)} conversions and {sum(s.version for s in sources)} commits in {seconds:.1f} s;", end=" ")
    print(f"resident MiB by quarter: {[round(mib, 1) for mib in quarters]}, at most {max(memory):.1f}")

    for source in sources:
        commits = source.version + 1
        for target in TARGETS:
            assert server.metric("target_commits_total", table=source.path, format=target) == commits
        assert server.metric("table_failures_total", table=source.path) == 0
        snapshots = iceberg_table(source.path).snapshots()
        assert [int(snapshot.summary["total-records"]) for snapshot in snapshots] == list(range(1, commits + 1))
        assert sorted(row["id"] for row in read("ICEBERG", source.path)) == list(range(commits))
        verify.run(source.path, "--targets", ",".join(TARGETS))
    assert quarters[3] <= 1.25 * quarters[1]
