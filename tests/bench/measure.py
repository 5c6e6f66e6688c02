"""Times xt-sync, and the native engines that it is compared with."""

import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from deltalake import DeltaTable

from support.program import SANITIZER_OPTIONS
from support.readers import duckdb_connection

from .files import PARTITION_COLUMN

# A sanitizer's finding fails the run. Nothing is set that would slow a release.
ENVIRONMENT = os.environ | {name: SANITIZER_OPTIONS[name] for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS")}


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Sync:
    program: Path
    table: Path
    source: str
    targets: str
    flags: list[str]

    def measure(self, added: int, removed: int = 0) -> Cost:
        """Runs one sync, and checks that every target gained and lost that many files."""
        command = [str(self.program), "--json", "--strict", *self.flags]
        command += ["--basepath", str(self.table), "--sourceformat", self.source, "--targets", self.targets]
        # A child's peak memory starts at its parent's, so the small GNU time stands between this process and it.
        with tempfile.NamedTemporaryFile("r") as peak:
            cpu_before, start = _cpu_of_children(), time.perf_counter()
            timed = ["time", "-f", "%M", "-o", peak.name, *command]
            done = subprocess.run(timed, capture_output=True, text=True, env=ENVIRONMENT)
            seconds, cpu_seconds = time.perf_counter() - start, _cpu_of_children() - cpu_before
            if done.returncode:
                raise RuntimeError(f"xt-sync exited with status {done.returncode}: {done.stderr}")
            cost = Cost(seconds, cpu_seconds, int(peak.read()) / 1024)
        for target in json.loads(done.stdout)["tables"][0]["targets"]:
            if (target["filesAdded"], target["filesRemoved"]) != (added, removed):
                raise RuntimeError(f"expected {added} files added and {removed} removed, but got {target}")
        return cost


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _delta_files(table: Path) -> object:
    return DeltaTable(table).get_add_actions(flatten=True)


def _iceberg_files(table: Path) -> object:
    return duckdb_connection().execute("SELECT sum(record_count) FROM iceberg_metadata(?)", [str(table)]).fetchall()


def _footers(table: Path) -> object:
    pattern = f"{table}/{PARTITION_COLUMN}=*/*.parquet"
    return duckdb_connection().execute("SELECT max(stats_max) FROM parquet_metadata(?)", [pattern]).fetchall()


YARDSTICKS: dict[str, tuple[str, Callable[[Path], object]]] = {
    "DELTA": ("delta-rs lists the files and their statistics", _delta_files),
    "ICEBERG": ("DuckDB lists the files", _iceberg_files),
    "HUDI": ("DuckDB reads the footers", _footers),
    "PARQUET": ("DuckDB reads the footers", _footers),
}


def time_yardstick(source: str, table: Path) -> float:
    """Seconds that a native engine, already started and on all cores, takes to read the metadata: the best of two."""
    duckdb_connection().execute(f"SET threads = {len(os.sched_getaffinity(0))}")
    times = []
    for _ in range(2):
        start = time.perf_counter()
        YARDSTICKS[source][1](table)
        times.append(time.perf_counter() - start)
    return min(times)
